//! Template declarations, specialisations and instantiations (C++17 17.5, 17.7, 17.9).

use oxcl_ast::{Argument, Function, FunctionFlags, Linkage, Parent, QualType, RecordId, TemplateId, Term};
use oxcl_base::{List, Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::{
    SpecifierWords as W,
    class::ClassKey,
    path::{Mode, Path},
};
use crate::{
    Sema,
    check::{Tag, TagUse},
    cxx::{
        access::Friend,
        class::ClassFlags,
        keyword::Keyword as X,
        lookup::{Qualifier, Wanted},
        replay::SavedId,
        template::{Arguments, HeadId, Source, TemplateKind},
    },
    keyword::Keyword as K,
    parse::{Declarator, Place, Specifiers, Statements},
    scope::{Entity, Horizon, NameKind, ScopeId, Sort},
    tokens::{Cursor, Parse, SyntaxError},
};

/// What stands before a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intro {
    None,
    /// `template <parameters>`, and the place after it.
    Head(HeadId, SavedId),
    /// `template <>`.
    Specialization,
    /// `template`.
    Instantiation,
}

impl Sema<'_, '_> {
    pub(super) fn template_declaration(&mut self, place: Place) -> Parse<()> {
        if place == Place::Block {
            error!(self, self.span(), "a template cannot be declared inside a function");
            return Err(SyntaxError);
        }
        let (outer, is_extern) = (self.cpp.here.first_head.take(), self.eat_keyword(K::Extern));
        self.cpp.here.is_extern_template = is_extern;
        let parsed = self.template_intro().and_then(|intro| match self.keyword() {
            Some(K::Cxx(X::Using)) => self.alias_template(intro),
            _ if self.at_class_template() => self.class_template(intro),
            _ => self.simple_declaration(place, intro, &mut Statements::new()),
        });
        self.cpp.here.first_head = outer;
        self.refuse_unexpanded(self.previous());
        parsed
    }

    /// A member of a class template has one head for each template around it, and perhaps its own.
    fn template_intro(&mut self) -> Parse<Intro> {
        let mut intro = Intro::Instantiation;
        while self.eat_cxx(X::Template) && self.at(T::Less) {
            if self.peek(1).kind == T::Greater {
                (0..2).for_each(|_| _ = self.bump());
                intro = Intro::Specialization;
                continue;
            }
            let (head, start) = (self.template_head()?, self.save());
            self.cpp.here.first_head.get_or_insert((head, start));
            intro = Intro::Head(head, start);
        }
        Ok(intro)
    }

    /// Notes the declaration at hand with the class template that it defines a member of.
    pub(super) fn add_outside_definition(&mut self, class: RecordId, name: Name) {
        let classes = std::iter::successors(Some(class), |&it| {
            if let Parent::Record(outer) = self.unit.types[it].origin.parent { Some(outer) } else { None }
        });
        let template = classes.filter_map(|record| self.class(record).pattern.as_ref()?.template).last();
        if let Some((template, (head, start))) = template.zip(self.cpp.here.first_head) {
            let source = self.source(head, start);
            self.cpp.templates[template].outside.push((name, source));
        }
    }

    /// The definition of the class template that has this dependent type. That of a member template is parsed only now.
    pub(in crate::cxx) fn pattern_of(&mut self, ty: QualType) -> Option<RecordId> {
        let ty = self.unit.types.canonical(ty).unqualified();
        if !self.cpp.pattern_classes.contains_key(&ty)
            && let Some(Term::Specialization(Argument::Template(template), written)) = self.unit.types.term_of(ty)
            && let TemplateKind::Class(tag) = self.cpp.templates[template].kind
            && let Some(source) =
                self.cpp.templates[template].definition.filter(|source| self.cpp.heads[source.head].own == written)
        {
            let own = Arguments::from_slice(self.unit.types.arguments(written));
            let pack = |it| {
                if self.unit.types.expansion_pattern(it).is_some() {
                    Argument::Pack(self.unit.types.intern_arguments(&[it]))
                } else {
                    it
                }
            };
            let bound: Arguments = own.into_iter().map(pack).collect();
            let oxcl_ast::Template { name, span, .. } = self.unit.types[template];
            let key = ClassKey {
                tag,
                is_class: self.cpp.templates[template].starts_private,
                attributes: Vec::new(),
                span,
                start: None,
            };
            _ = self.apart(|this| {
                this.trapping(|this| {
                    this.replay(template, source, &bound, |this| {
                        this.pattern_class(key, name, span, ty, Some(template))
                    })
                })
            });
        }
        self.cpp.pattern_classes.get(&ty).copied()
    }

    /// Whether this template is a member of an instance, and so has been checked with the template that holds it.
    pub(super) fn is_rechecked(&self, head: HeadId) -> bool {
        self.scopes[self.cpp.heads[head].scope].is_templated
    }

    fn alias_template(&mut self, intro: Intro) -> Parse<()> {
        let (_, (name, span), saved) = (self.bump(), self.name("a name")?, self.save());
        let Intro::Head(head, _) = intro else {
            error!(self, span, "an alias template cannot be specialized");
            return Err(SyntaxError);
        };
        let source = self.source(head, saved);
        if self.is_rechecked(head) && !self.declares_into_pattern() {
            while !matches!(self.token().kind, T::Semi | T::RBrace | T::Eof) {
                self.skip_balanced();
            }
        } else {
            self.aliased_type()?;
        }
        if self.declares_into_pattern() {
            self.bind_unknown(name, span, Some(Sort::TypeTemplate));
        } else {
            let template = self.primary_template(TemplateKind::Alias, head, name, span, self.declaring_scope())?;
            self.cpp.templates[template].definition.get_or_insert(source);
        }
        self.expect_semicolon("after an alias")
    }

    /// The template that this head and name declare in `scope`, for the first time or again.
    fn primary_template(
        &mut self,
        kind: TemplateKind,
        head: HeadId,
        name: Name,
        span: Span,
        scope: ScopeId,
    ) -> Parse<TemplateId> {
        let earlier = self.scopes.bindings_in(scope, name, Horizon::NONE).next().map(|it| (it.entity, it.span));
        match earlier {
            None => {
                self.check_parameter_order(head);
                let template = self.new_template(kind, head, name, span, self.parent_of(scope));
                self.scopes.declare_in(scope, NameKind::Ordinary, name, span, Entity::Template(template));
                Ok(template)
            }
            Some((Entity::Template(id), _))
                if self.cpp.templates[id].kind == kind && self.has_same_parameters(id, head) =>
            {
                self.adopt_defaults(id, head);
                Ok(id)
            }
            Some((_, at)) => {
                self.redefinition(name, span, at, " as another kind of template, or with other parameters");
                Err(SyntaxError)
            }
        }
    }

    /// Where arguments are not deduced, each must have one place to go (17.1).
    fn check_parameter_order(&mut self, head: HeadId) {
        let fault = self.cpp.heads[head].parameters.array_windows().find_map(|[before, after]| match () {
            () if before.is_pack => Some((before.span, "a pack must be the last parameter of this template")),
            () if before.default.is_some() && after.default.is_none() && !after.is_pack => {
                Some((after.span, "this parameter needs a default, as the one before it has"))
            }
            () => None,
        });
        if let Some((span, message)) = fault {
            error!(self, span, "{message}");
        }
    }

    /// The template that a specialisation names.
    fn specialized_template(&mut self, name: Name, qualifier: Option<Qualifier>, span: Span) -> Parse<TemplateId> {
        let found = match qualifier {
            Some(qualifier) => self.lookup_qualified(qualifier, name, Wanted::Anything),
            None => self.lookup_unqualified(name, Wanted::Anything),
        };
        match found.first() {
            Some(Entity::Template(id))
                if matches!(self.cpp.templates[id].kind, TemplateKind::Class(_) | TemplateKind::Variable) =>
            {
                Ok(id)
            }
            _ => {
                error!(self, span, "{} is not a class or variable template", name);
                Err(SyntaxError)
            }
        }
    }

    /// The partial specialisation of `template` with these written arguments, for the first time or again.
    fn partial_specialization(
        &mut self,
        template: TemplateId,
        head: HeadId,
        (written, at): (List<Argument>, Cursor),
        span: Span,
    ) -> Parse<TemplateId> {
        let list = Arguments::from_slice(self.unit.types.arguments(written));
        let completed = self.written_arguments(template, &list, span).map_err(|()| SyntaxError)?.unwrap_or(written);
        let (specialized, info) = (self.flattened(completed), &self.cpp.templates[template]);
        if let Some(&known) = info
            .partials
            .iter()
            .find(|&&it| self.cpp.templates[it].specialized == specialized && self.has_same_parameters(it, head))
        {
            return Ok(known);
        }
        if specialized == self.cpp.heads[info.head].own
            && self.has_same_parameters(template, head)
            && !self.is_rechecked(head)
            && self.cpp.heads[head].own == written
        {
            error!(self, span, "this partial specialization is no more special than its template");
        }
        let oxcl_ast::Template { name, parent, .. } = self.unit.types[template];
        let (partial, saved) = (
            self.new_template(self.cpp.templates[template].kind, head, name, span, parent),
            self.save_at(at, self.scopes.current()),
        );
        (self.cpp.templates[partial].declaration, self.cpp.templates[partial].specialized) =
            (Some(self.source(head, saved)), specialized);
        self.cpp.templates[template].partials.push(partial);
        Ok(partial)
    }

    fn define_template(&mut self, template: TemplateId, source: Source, span: Span) -> Parse<()> {
        if self.cpp.templates[template].definition.replace(source).is_some() {
            self.redefinition(self.unit.types[template].name, span, self.unit.types[template].span, "");
            return Err(SyntaxError);
        }
        Ok(())
    }

    fn at_class_template(&mut self) -> bool {
        self.looking_ahead(|this| {
            this.eat_cxx(X::Specifier(W::FRIEND));
            this.at_class_key()
                && this.trapping(|this| this.class_key().is_ok()).unwrap_or(true)
                && this.class_use() != TagUse::Reference
        })
    }

    fn class_template(&mut self, intro: Intro) -> Parse<()> {
        let befriender = self.declaring_class().filter(|_| self.eat_cxx(X::Specifier(W::FRIEND)));
        let (key, usage) = (self.class_key()?, self.class_use());
        let held = self.cpp.here.held_access.replace(Vec::new());
        let path = self.path(if intro == Intro::Instantiation { Mode::Type } else { Mode::Declaration });
        self.cpp.here.held_access = held;
        let path = path?;
        match (intro, befriender) {
            _ if path.is_invalid => return Err(SyntaxError),
            (Intro::Instantiation, _) => {
                let ty = self.required_type(&path);
                if !self.cpp.here.is_extern_template {
                    self.instantiate_members(ty, path.span);
                }
            }
            (Intro::Head(head, _), Some(class)) => self.befriend_template(class, head, key.tag, &path)?,
            (Intro::Head(head, _), None) => self.class_under_head(head, key, &path, usage)?,
            _ if let Some(written) = path.written() => {
                let template = self.specialized_template(path.name, path.qualifier, path.span)?;
                let Some(Entity::Type(ty)) = self.specialize(template, written, path.span) else {
                    return Err(SyntaxError);
                };
                let record = self.unit.types.record(ty).ok_or(SyntaxError)?;
                if self.class(record).instance.is_some() {
                    error!(self, path.span, "{} is specialized after it has been instantiated", ty);
                    return Err(SyntaxError);
                }
                self.class_mut(record).flags |= ClassFlags::SPECIALIZED;
                self.define_class(record, key, path.span, usage)?;
            }
            _ => {
                if let Some(record) = path.ty().and_then(|ty| self.unit.types.record(ty)) {
                    self.class_mut(record).deferred = None;
                }
                self.declared_class(key, Some(path), usage)?;
            }
        }
        self.expect_semicolon("after a class")
    }

    fn befriend_template(&mut self, class: RecordId, head: HeadId, tag: Tag, path: &Path) -> Parse<()> {
        let template = match (path.found.first(), path.ty().and_then(|ty| self.template_of(ty))) {
            _ if self.class(class).pattern.is_some() => return Ok(()),
            (Some(Entity::Template(id)), _) | (_, Some(Argument::Template(id))) => id,
            _ => {
                self.primary_template(TemplateKind::Class(tag), head, path.name, path.span, self.nearest_namespace())?
            }
        };
        self.class_mut(class).friends.push(Friend::Template(template));
        Ok(())
    }

    /// A class template, a partial specialisation, or a member class of a template outside it.
    fn class_under_head(&mut self, head: HeadId, key: ClassKey, path: &Path, usage: TagUse) -> Parse<()> {
        let Path { name, span, qualifier, .. } = *path;
        if !qualifier.is_none_or(|qualifier| self.enter_qualifier(qualifier, span)) {
            return Err(SyntaxError);
        }
        if self.declares_into_pattern() {
            return self.class_within_pattern(head, key, path, usage);
        }
        let primary = match path.arguments {
            Some(_) => self.specialized_template(name, qualifier, span)?,
            None => self.primary_template(TemplateKind::Class(key.tag), head, name, span, self.declaring_scope())?,
        };
        let (template, written) = match path.arguments {
            Some(arguments) => self
                .partial_specialization(primary, head, arguments, span)
                .map(|it| (it, self.cpp.templates[it].specialized))?,
            None => (primary, self.cpp.heads[head].own),
        };
        if usage != TagUse::Definition {
            return Ok(());
        }
        let saved = self.save();
        self.define_template(template, self.source(head, saved), span)?;
        self.cpp.templates[template].starts_private = key.is_class;
        self.cpp.templates[template].key = key.start.map(|start| self.save_at(start, self.scopes.current()));
        if self.is_rechecked(head) {
            self.skip_definition(false);
            return self.attributes(&mut Vec::new());
        }
        let ty = self.unit.types.dependent(Term::Specialization(Argument::Template(primary), written));
        self.pattern_class(key, name, span, ty, Some(template))
    }

    fn class_within_pattern(&mut self, head: HeadId, key: ClassKey, path: &Path, usage: TagUse) -> Parse<()> {
        let class = self.declaring_class();
        let is_template = path.qualifier.is_none() || self.cpp.here.first_head.is_some_and(|(first, _)| first != head);
        let ty = match self.bind_unknown(path.name, path.span, is_template.then_some(Sort::TypeTemplate)) {
            Entity::Unknown(term, _) => self.unit.types.dependent(Term::Specialization(
                Argument::Term(term),
                path.written().unwrap_or(self.cpp.heads[head].own),
            )),
            Entity::Type(ty) => ty,
            _ => return Err(SyntaxError),
        };
        if let Some(class) = path.qualifier.and(class) {
            self.add_outside_definition(class, path.name);
        }
        if usage == TagUse::Definition { self.pattern_class(key, path.name, path.span, ty, None) } else { Ok(()) }
    }

    pub(super) fn variable_template(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        intro: Intro,
    ) -> Parse<()> {
        let (name, span, extras) = (declarator.name, declarator.span, declarator.cxx);
        let Intro::Head(head, start) = intro else {
            let template = self.specialized_template(name, extras.qualifier, span)?;
            let written = Arguments::from_slice(self.unit.types.arguments(extras.arguments.unwrap_or_default()));
            let arguments = self.written_arguments(template, &written, span).ok().flatten().ok_or(SyntaxError)?;
            if intro == Intro::Instantiation {
                return self
                    .specialize(template, extras.arguments.unwrap_or_default(), span)
                    .map(drop)
                    .ok_or(SyntaxError);
            }
            if intro == Intro::None || self.cpp.instances.contains_key(&(template, arguments)) {
                error!(self, span, "a specialization needs 'template <>', and must come before the first use");
                return Err(SyntaxError);
            }
            let origin = self.origin_of_instance(template, arguments);
            return self
                .cxx_variable_declaration(specifiers, declarator, None, Some(origin), &mut Statements::new())
                .map(drop);
        };
        let template = match extras.arguments.zip(extras.arguments_at) {
            Some(arguments) => self
                .specialized_template(name, extras.qualifier, span)
                .and_then(|it| self.partial_specialization(it, head, arguments, span))?,
            None => self.primary_template(TemplateKind::Variable, head, name, span, self.declaring_scope())?,
        };
        // A static member that its class only declares gets its definition later.
        if extras.qualifier.is_some() {
            self.cpp.templates[template].definition = None;
        }
        self.define_template(template, self.source(head, start), span)?;
        if self.is_rechecked(head) {
            self.skip_initializer();
            return Ok(());
        }
        self.cxx_initializer().map(drop)
    }

    pub(super) fn at_deduction_guide(&mut self) -> bool {
        let distance = usize::from(self.at_cxx(X::Specifier(W::EXPLICIT)));
        self.peek(distance + 1).kind == T::LParen
            && self.looking_ahead(|this| {
                this.eat_cxx(X::Specifier(W::EXPLICIT));
                this.at_name() && this.bump() != Span::NONE && (this.skip_balanced(), this.at(T::Arrow)).1
            })
    }

    /// `Name(parameters) -> Name<arguments>;`, which is kept as a function that returns that class.
    pub(super) fn deduction_guide(&mut self, intro: Intro) -> Parse<()> {
        self.eat_cxx(X::Specifier(W::EXPLICIT));
        let (name, span) = self.name("a class template")?;
        let (start, declarator) = (self.save(), self.nameless_declarator()?);
        if !self.declares_into_pattern() {
            let class = self.specialized_template(name, None, span)?;
            let id = self.add_function(Function::new(
                name,
                span,
                declarator.ty,
                Linkage::Inline,
                FunctionFlags::OVERLOADABLE,
            ));
            self.adopt_declarator(id, &declarator, true);
            let guide = match intro {
                Intro::Head(head, _) => Entity::Template(self.nameless_template(id, head, start)),
                _ => Entity::Function(id),
            };
            self.cpp.templates[class].guides.push(guide);
        }
        self.expect_semicolon("after a deduction guide")
    }

    /// The template of a generic lambda or a deduction guide, whose declarator is at `start`.
    pub(super) fn nameless_template(
        &mut self,
        prototype: oxcl_ast::FunctionId,
        head: HeadId,
        start: SavedId,
    ) -> TemplateId {
        let Function { name, span, origin, declared, .. } = self.unit[prototype];
        let (template, source) =
            (self.new_template(TemplateKind::Function, head, name, span, origin.parent), self.source(head, start));
        self.unit.types[template].pattern = self.unit.types.canonical(declared);
        let info = &mut self.cpp.templates[template];
        (info.declaration, info.definition, info.prototype, info.is_nameless) =
            (Some(source), Some(source), Some(prototype), true);
        template
    }
}
