//! Class specifiers (C++17 12, 13).

use oxcl_ast::{Parent, QualType, RecordId, TemplateId};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::{
    SpecifierWords,
    path::{Mode, Path},
};
use crate::{
    Sema,
    check::{Tag, TagUse},
    cxx::{
        class::{ClassFlags, Pattern},
        keyword::Keyword as X,
        lookup::Wanted,
    },
    keyword::Keyword as K,
    parse::{Attribute, Place, Specifiers, Statements},
    scope::{Entity, Horizon, NameKind, ScopeKind, Visibility},
    tokens::{Parse, SyntaxError},
};

/// `struct`, `class` or `union`, and the attributes after it.
pub(super) struct ClassKey {
    pub tag: Tag,
    pub is_class: bool,
    pub attributes: Vec<Attribute>,
    pub span: Span,
    /// Where it begins, if it has attributes.
    pub start: Option<crate::tokens::Cursor>,
}

impl Sema<'_, '_> {
    pub(super) fn at_class_key(&self) -> bool {
        matches!(self.keyword(), Some(K::Struct | K::Union | K::Cxx(X::Class)))
    }

    pub(super) fn class_key(&mut self) -> Parse<ClassKey> {
        let (tag, is_class) = (if self.at_keyword(K::Union) { Tag::Union } else { Tag::Struct }, self.at_cxx(X::Class));
        let (start, span, mut attributes) = (self.cursor(), self.bump(), Vec::new());
        self.attributes(&mut attributes)?;
        while self.at_keyword(K::Alignas) {
            let span = self.bump();
            self.alignment_specifier(span, &mut attributes)?;
            self.attributes(&mut attributes)?;
        }
        Ok(ClassKey {
            tag,
            is_class,
            attributes,
            span,
            start: (self.cursor().index() > start.index() + 1).then_some(start),
        })
    }

    pub(in crate::cxx) fn class_attributes(&mut self) -> Parse<Vec<Attribute>> {
        self.class_key().map(|key| key.attributes)
    }

    /// After a class key or `enum`, what the name that follows is used for.
    pub(super) fn class_use(&mut self) -> TagUse {
        self.looking_ahead(|this| {
            this.eat(T::ColonColon);
            while this.at_name() {
                this.bump();
                if this.at(T::Less) && !this.skip_angles() {
                    // A comparison among the arguments hides their end, so look for the body instead.
                    return if this.next_separator() == T::Semi && !this.reaches_brace() {
                        TagUse::Declaration
                    } else {
                        TagUse::Definition
                    };
                }
                if !this.eat(T::ColonColon) {
                    break;
                }
                this.eat_cxx(X::Template);
            }
            if this.at_word("final") && matches!(this.peek(1).kind, T::LBrace | T::Colon) {
                return TagUse::Definition;
            }
            match this.token().kind {
                T::LBrace | T::Colon => TagUse::Definition,
                T::Semi => TagUse::Declaration,
                _ => TagUse::Reference,
            }
        })
    }

    fn reaches_brace(&mut self) -> bool {
        while !matches!(self.token().kind, T::LBrace | T::Semi | T::Eof) {
            self.skip_balanced();
        }
        self.at(T::LBrace)
    }

    pub(crate) fn class_specifier(&mut self, place: Place, specifiers: &mut Specifiers) -> Parse<QualType> {
        let key = self.class_key()?;
        let usage = match self.class_use() {
            _ if specifiers.words.contains(SpecifierWords::FRIEND) => TagUse::Reference,
            TagUse::Declaration if !matches!(place, Place::File | Place::Block | Place::Field) => TagUse::Reference,
            usage => usage,
        };
        specifiers.declares_tag = usage != TagUse::Reference;
        if usage == TagUse::Reference {
            return self.elaborated_type(key.tag);
        }
        let outer = self.scopes.current();
        let path = if self.at(T::LBrace) || self.at(T::Colon) { None } else { Some(self.path(Mode::Declaration)?) };
        let ty = self.declared_class(key, path, usage);
        self.scopes.leave_to(outer);
        if usage == TagUse::Definition && ty.is_ok() {
            self.after_tag_body(place)?;
        }
        ty
    }

    /// `struct Name` in a declaration of something else. An unknown name is declared by it.
    pub(super) fn elaborated_type(&mut self, tag: Tag) -> Parse<QualType> {
        if !self.at_name() || self.at_long_path() {
            return self.type_path();
        }
        let (name, span) = (self.token().name, self.bump());
        match self.lookup_unqualified(name, Wanted::Scope).first() {
            Some(Entity::Type(ty)) => Ok(ty),
            Some(_) => Ok(self.invalid_type(span, text!(self, "{} is not a class", name))),
            None if tag == Tag::Enum => {
                Ok(self.invalid_type(span, text!(self, "the enumeration {} has not been declared", name)))
            }
            None if self.in_pattern() => Ok(self.unit.types.dependent(oxcl_ast::Term::Name(name))),
            None => {
                let holds_classes = |&id: &crate::scope::ScopeId| {
                    !matches!(self.scopes[id].kind, ScopeKind::Class | ScopeKind::Prototype | ScopeKind::Template)
                };
                let scope = self
                    .scopes
                    .outwards(self.scopes.current())
                    .find(holds_classes)
                    .unwrap_or(crate::scope::Scopes::FILE);
                let record = self.new_class(tag, name, span, self.parent_of(scope));
                self.scopes.declare_in(
                    self.scopes[scope].view.unwrap_or(scope),
                    NameKind::Tag,
                    name,
                    span,
                    Entity::Type(self.class_type(record)),
                );
                Ok(self.class_type(record))
            }
        }
    }

    /// What the scope being declared into already has as a class or an enumeration called `name`.
    pub(super) fn earlier_tag(&mut self, name: Name, span: Span) -> Result<Option<QualType>, ()> {
        let scope = self.declaring_scope();
        let is_injected = self.scopes[scope].record().is_some_and(|record| self.unit.types[record].name == name);
        let mut bindings = self.scopes.bindings_in(scope, name, Horizon::NONE).filter(|_| !name.is_empty());
        let earlier = bindings.find(|it| {
            matches!(it.entity, Entity::Type(_) | Entity::Template(_) | Entity::Namespace(_))
                && !self.is_overloadable(it.entity)
        });
        let earlier = earlier.map(|it| (it.entity, it.kind, it.span));
        drop(bindings);
        match earlier.or_else(|| {
            self.earlier_declaration(name)
                .filter(|it| it.1.is_none() && !name.is_empty())
                .map(|it| (it.0, NameKind::Ordinary, it.1))
        }) {
            None => Ok(None),
            Some((Entity::Type(ty), kind, _))
                if !is_injected
                    && (kind == NameKind::Tag
                        || self.unit.types.record(ty).is_some_and(|it| self.unit.types[it].name == name)) =>
            {
                Ok(Some(self.unit.types.canonical(ty)))
            }
            Some((.., at)) => {
                self.redefinition(name, span, at, " as a different kind of thing");
                Err(())
            }
        }
    }

    pub(super) fn declared_class(&mut self, key: ClassKey, path: Option<Path>, usage: TagUse) -> Parse<QualType> {
        let (name, span, qualifier) =
            path.as_ref().map_or((Name::EMPTY, key.span, None), |path| (path.name, path.span, path.qualifier));
        if path.as_ref().is_some_and(|path| path.arguments.is_some()) {
            error!(self, span, "a specialization needs 'template <>' before it");
            return Err(SyntaxError);
        }
        if !qualifier.is_none_or(|qualifier| self.enter_qualifier(qualifier, span)) {
            return Err(SyntaxError);
        }
        if self.in_pattern() {
            let Entity::Type(ty) = self.bind_unknown(name, span, None) else { return Err(SyntaxError) };
            if let Some(class) = qualifier.and(self.declaring_class()) {
                self.add_outside_definition(class, name);
            }
            return if usage == TagUse::Definition {
                self.pattern_class(key, name, span, ty, None).map(|()| ty)
            } else {
                Ok(ty)
            };
        }
        let earlier = self.earlier_tag(name, span).map_err(|()| SyntaxError)?;
        let record = match earlier
            .map(|ty| self.unit.types.record(ty).filter(|&it| self.unit.types[it].is_union == (key.tag == Tag::Union)))
        {
            Some(Some(record)) => record,
            None if qualifier.is_none() => {
                let record = self.new_class(key.tag, name, span, self.current_parent());
                if !name.is_empty() {
                    self.bind(NameKind::Tag, name, span, Entity::Type(self.class_type(record)));
                }
                record
            }
            _ => {
                error!(self, span, "{} has not been declared as this kind of class", name);
                return Err(SyntaxError);
            }
        };
        self.define_class(record, key, span, usage).map(|()| self.class_type(record))
    }

    pub(super) fn define_class(&mut self, record: RecordId, key: ClassKey, span: Span, usage: TagUse) -> Parse<()> {
        self.members.early_attributes.entry(record).or_default().extend(key.attributes);
        if usage != TagUse::Definition {
            return Ok(());
        }
        let oxcl_ast::Record { name, span: earlier, origin, .. } = self.unit.types[record];
        if self.class(record).flags.contains(ClassFlags::BEGUN) || self.class(record).deferred.is_some() {
            self.redefinition(name, span, earlier, "");
            self.skip_definition(false);
            return Ok(());
        }
        self.unit.types[record].span = span;
        let is_member = matches!(origin.parent, Parent::Record(_)) && !name.is_empty() && origin.template.is_none();
        if is_member && self.in_template() {
            self.class_mut(record).deferred = Some((self.save(), key.is_class));
            self.skip_definition(false);
            return self.attributes(&mut Vec::new());
        }
        self.class_definition(record, key.is_class)
    }

    /// Checks a class whose type `ty` depends on template parameters.
    pub(super) fn pattern_class(
        &mut self,
        key: ClassKey,
        name: Name,
        span: Span,
        ty: QualType,
        template: Option<TemplateId>,
    ) -> Parse<()> {
        let record = self.new_class(key.tag, name, span, self.current_parent());
        self.class_mut(record).pattern = Some(Box::new(Pattern { ty, template, constructors: Vec::new() }));
        self.cpp.pattern_classes.insert(ty, record);
        self.class_definition(record, key.is_class)
    }

    /// From just after the class's name to the attributes after its `}`.
    pub(in crate::cxx) fn class_definition(&mut self, record: RecordId, is_class: bool) -> Parse<()> {
        let (outer, held, packing) = (self.scopes.current(), self.cpp.here.held_access.take(), self.pragmas.packing);
        let parent = match self.unit.types[record].origin.parent {
            Parent::Record(parent) => self.class(parent).scope,
            Parent::Namespace(id) => Some(self.cpp.namespace_scopes[id]),
            _ => None,
        };
        parent.inspect(|&scope| self.enter_view(scope));
        self.open_class(record, is_class);
        self.cpp.here.open_classes += 1;
        let (is_extern_c, mut attributes) = (
            std::mem::take(&mut self.cpp.here.is_extern_c),
            self.members.early_attributes.remove(&record).unwrap_or_default(),
        );
        let parsed =
            self.nested(|this| this.class_body(record, is_class)).and_then(|()| self.attributes(&mut attributes));
        if parsed.is_err() {
            self.members.mark_damaged(record);
        }
        self.complete_class(record, &attributes, packing);
        self.scopes.leave_to(outer);
        self.cpp.here.open_classes -= 1;
        if self.cpp.here.open_classes == 0 {
            self.check_late_parts();
        }
        (self.cpp.here.held_access, self.cpp.here.is_extern_c) = (held, is_extern_c);
        parsed
    }

    fn class_body(&mut self, record: RecordId, is_class: bool) -> Parse<()> {
        if self.at_word("final") {
            self.bump();
            self.class_mut(record).flags |= ClassFlags::FINAL;
        }
        let (default, mut bases) = (if is_class { Visibility::Private } else { Visibility::Public }, Vec::new());
        while self.eat(if self.at(T::Colon) { T::Colon } else { T::Comma }) {
            self.list_element(|this| this.base_specifier(default), |_, base, _| bases.push(base))?;
        }
        bases
            .into_iter()
            .for_each(|(ty, visibility, is_dependent, span)| self.add_base(record, ty, visibility, is_dependent, span));
        self.set_visibility(record, default);
        let (open, scope) = (self.open(T::LBrace)?, self.scopes.current());
        while !self.at(T::RBrace) && !self.at_end() {
            let start = self.cursor();
            self.operators = 0;
            if self.member(record).is_err() {
                self.scopes.leave_to(scope);
                self.skip_construct(start);
                self.members.mark_damaged(record);
            }
        }
        self.close(T::RBrace, open).map(drop)
    }

    fn visibility(&mut self) -> Option<Visibility> {
        Some(match self.keyword()? {
            K::Cxx(X::Public) => Visibility::Public,
            K::Cxx(X::Protected) => Visibility::Protected,
            K::Private if self.is_spelled(self.token().name, "private") => Visibility::Private,
            _ => return None,
        })
    }

    fn base_specifier(&mut self, mut visibility: Visibility) -> Parse<(QualType, Visibility, bool, Span)> {
        self.attributes(&mut Vec::new())?;
        while self.visibility().is_some() || self.at_cxx(X::Virtual) {
            match self.visibility() {
                Some(written) => visibility = written,
                None => _ = error!(self, self.span(), "virtual base classes are not supported"),
            }
            self.bump();
        }
        let (start, names) = (self.span(), self.cpp.here.dependent_names);
        let ty = self.type_path()?;
        Ok((ty, visibility, self.cpp.here.dependent_names != names, self.since(start)))
    }

    fn member(&mut self, record: RecordId) -> Parse<()> {
        while self.eat_keyword(K::Extension) {}
        if let Some(visibility) = self.visibility().filter(|_| self.peek(1).kind == T::Colon) {
            (0..2).for_each(|_| _ = self.bump());
            self.set_visibility(record, visibility);
        } else if self.at(T::Pragma) {
            self.pragma_outside_function();
        } else if !self.eat(T::Semi) {
            self.cxx_declaration(Place::Field, &mut Statements::new())?;
        }
        Ok(())
    }
}
