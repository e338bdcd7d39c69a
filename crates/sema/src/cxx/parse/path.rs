//! Qualified names and template-ids, looked up as they are read (C++17 8.1.4, 17.2).

use oxcl_ast::{Argument, QualType, Role, Term, TypeKind};
use oxcl_base::{List, Name, Span};
use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    cxx::{
        PackId,
        check::TRANSFORMS,
        keyword::Keyword as X,
        lookup::{Found, Qualifier, Wanted},
    },
    keyword::Keyword as K,
    parse::Place,
    scope::{Entity, ScopeId, Scopes, Sort},
    tokens::{Cursor, Parse, SyntaxError},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Expression,
    /// A dependent name is a type, as after `typename`.
    Type,
    /// The last name is being declared, so its template arguments are left as they are.
    Declaration,
    /// After `.` or `->` on an object of this type.
    Member(QualType),
}

#[derive(Clone)]
pub(super) struct Path {
    pub qualifier: Option<Qualifier>,
    pub name: Name,
    /// Of the last name.
    pub span: Span,
    pub role: Role,
    /// What a conversion function gives, or a destructor destroys.
    pub target: QualType,
    pub found: Found,
    /// Those that have not been applied: a function template's, or a declared name's. And where they begin.
    pub arguments: Option<(List<Argument>, Cursor)>,
    /// Something wrong with it has been reported.
    pub is_invalid: bool,
    /// It ends in `::`, before the `*` of a pointer to a member.
    pub is_member_pointer: bool,
}

/// A path that was read to decide what begins here, kept so that it is not read twice.
pub(crate) struct PathCache {
    key: (usize, ScopeId),
    path: Option<Path>,
    end: Cursor,
    pack_uses: Vec<PackId>,
}

impl Path {
    fn new(qualifier: Option<Qualifier>, name: Name, span: Span) -> Self {
        let (role, found, arguments, is_invalid, is_member_pointer) = Default::default();
        Self { qualifier, name, span, role, target: QualType::ERROR, found, arguments, is_invalid, is_member_pointer }
    }

    pub fn ty(&self) -> Option<QualType> {
        if let Some(Entity::Type(ty)) = self.found.first().filter(|_| self.role == Role::Free) {
            Some(ty)
        } else {
            None
        }
    }

    pub fn written(&self) -> Option<List<Argument>> {
        self.arguments.map(|(list, _)| list)
    }
}

impl Sema<'_, '_> {
    /// Whether what begins here is more than one identifier.
    pub(super) fn at_long_path(&mut self) -> bool {
        match self.keyword() {
            Some(K::Cxx(keyword)) => matches!(keyword, X::Typename | X::Decltype | X::Operator),
            Some(_) => false,
            None if self.at(T::ColonColon) => {
                let next = self.peek(1);
                !matches!(self.keyword_of(next), Some(K::Cxx(X::New | X::Delete)))
            }
            None => {
                self.at(T::Ident)
                    && (matches!(self.peek(1).kind, T::ColonColon | T::Less) || self.at_transform().is_some())
            }
        }
    }

    fn at_transform(&mut self) -> Option<usize> {
        let spelling = self.session.names.bytes(self.token().name);
        TRANSFORMS.iter().position(|row| row.0.as_bytes() == spelling).filter(|_| self.peek(1).kind == T::LParen)
    }

    /// The path that begins here and the place after it, without consuming it. `None` after a syntax error.
    pub(super) fn peek_path(&mut self) -> Option<(Path, Cursor)> {
        let key = (self.cursor().index(), self.scopes.current());
        if self.cpp.path_cache.as_ref().is_none_or(|cache| cache.key != key) {
            let (start, uses) = (self.cursor(), self.cpp.here.pack_uses.len());
            let path = self.nested(|this| this.read_path(Mode::Expression)).ok();
            let pack_uses = self.cpp.here.pack_uses.split_off(uses.min(self.cpp.here.pack_uses.len()));
            self.cpp.path_cache = Some(PathCache { key, path, end: self.cursor(), pack_uses });
            self.rewind(start);
        }
        self.cpp.path_cache.as_ref().and_then(|cache| Some((cache.path.clone()?, cache.end)))
    }

    pub(super) fn path(&mut self, mode: Mode) -> Parse<Path> {
        let key = (self.cursor().index(), self.scopes.current());
        match self.cpp.path_cache.take_if(|cache| cache.key == key) {
            Some(cache) if mode == Mode::Expression => {
                self.rewind(cache.end);
                self.cpp.here.pack_uses.extend(cache.pack_uses);
                cache.path.ok_or(SyntaxError)
            }
            _ => self.read_path(mode),
        }
    }

    fn read_path(&mut self, mut mode: Mode) -> Parse<Path> {
        if self.eat_cxx(X::Typename) {
            mode = Mode::Type;
        }
        let mut path = Path::new(None, Name::EMPTY, self.span());
        if self.at_cxx(X::Decltype) || (self.at_name() && self.at_transform().is_some()) {
            path.found = Found::of(Entity::Type(self.nested(Self::computed_type)?));
        } else if self.at(T::ColonColon) {
            path.found = Found::of(Entity::Namespace(Scopes::FILE));
        } else {
            path = self.path_step(None, Name::EMPTY, mode)?;
        }
        while path.role == Role::Free && self.eat(T::ColonColon) {
            let qualifier = self.as_qualifier(&path);
            if self.at(T::Star) {
                return Ok(Path { is_member_pointer: true, ..Path::new(Some(qualifier), Name::EMPTY, path.span) });
            }
            path = self.path_step(Some(qualifier), path.name, mode)?;
        }
        Ok(path)
    }

    /// `decltype(...)`, or a trait that gives a type.
    fn computed_type(&mut self) -> Parse<QualType> {
        let (transform, span) = (self.at_transform(), self.bump());
        let open = self.open(T::LParen)?;
        let ty = match transform.map(|index| TRANSFORMS[index]) {
            Some((name, apply)) => match self.type_name()? {
                operand if self.unit.types.is_dependent(operand) => {
                    let operands =
                        self.unit.types.intern_arguments(&[Argument::Type(self.unit.types.canonical(operand))]);
                    self.unit.types.dependent(Term::Operation(name, operands))
                }
                operand if operand.is_error() => operand,
                operand => apply(self, operand, span),
            },
            None if self.at_cxx(X::Auto) && self.peek(1).kind == T::RParen => {
                self.bump();
                self.unit.types.dependent(Term::Auto(true))
            }
            None => self.unevaluated(|this| this.expression().map(|operand| this.declared_type(operand)))?,
        };
        self.close(T::RParen, open)?;
        Ok(ty)
    }

    fn as_qualifier(&mut self, path: &Path) -> Qualifier {
        let Path { name, span, .. } = *path;
        let ty = match path.found.first() {
            _ if path.is_invalid || !self.is_unambiguous(&path.found, name, span) => QualType::ERROR,
            Some(Entity::Namespace(scope)) => return Qualifier::Namespace(scope),
            Some(Entity::Type(ty)) => {
                self.check_named_access(path.found.members[0], path.found.naming, name, span);
                self.index_entity(name, span, Entity::Type(ty), crate::index::Usage::Reference);
                ty
            }
            Some(_) => self.invalid_type(span, text!(self, "{} needs its template arguments before '::'", name)),
            None if path.qualifier.is_some() => self.refuse_missing(path),
            None => self.invalid_type(span, text!(self, "{} is not a class, a namespace or an enumeration", name)),
        };
        let is_valid = match self.unit.types.kind(ty) {
            TypeKind::Record(record) => {
                self.try_complete(ty, span);
                self.class(record).scope.is_some() || self.require_complete(ty, span, "the name before '::'")
            }
            TypeKind::Enum(_) | TypeKind::Dependent(_) | TypeKind::Error => true,
            // `p->T::~T()` is allowed of any type.
            _ => self.at(T::Tilde) || self.invalid_type(span, text!(self, "{} has no members", ty)) != QualType::ERROR,
        };
        Qualifier::Type(if is_valid { self.unit.types.canonical(ty).unqualified() } else { QualType::ERROR })
    }

    /// Reports that a qualified name is not in its scope.
    pub(super) fn refuse_missing(&mut self, path: &Path) -> QualType {
        match path.qualifier {
            _ if path.is_invalid => {}
            Some(Qualifier::Type(ty)) => {
                if self.cpp.here.trap.is_some()
                    || !self.unit.types.record(ty).is_some_and(|record| self.members.is_damaged(record))
                {
                    error!(self, path.span, "{} has no member called {}", ty, path.name);
                }
            }
            Some(Qualifier::Namespace(scope)) => match self.scopes[scope].owner {
                Some(oxcl_ast::Parent::Namespace(id)) => {
                    _ = error!(
                        self,
                        path.span, "the namespace {} has no member called {}", self.unit.types[id].name, path.name
                    )
                }
                _ => _ = self.undeclared(path.name, path.span, false),
            },
            None => _ = self.undeclared(path.name, path.span, false),
        }
        QualType::ERROR
    }

    /// One name, with its template arguments. `previous` is the name before its `::`.
    fn path_step(&mut self, qualifier: Option<Qualifier>, previous: Name, mode: Mode) -> Parse<Path> {
        let has_template = self.eat_cxx(X::Template);
        let mut path = self.unqualified_id(qualifier, mode)?;
        let owner = match (qualifier, mode) {
            (Some(Qualifier::Type(ty)), _) | (None, Mode::Member(ty)) => Some(ty),
            _ => None,
        };
        let class_name = owner.and_then(|ty| self.unit.types.record(ty)).map(|record| self.unit.types[record].name);
        let repeats_class =
            qualifier.is_some() && owner.is_some() && (path.name == previous || Some(path.name) == class_name);
        if repeats_class
            && mode != Mode::Type
            && matches!(self.token().kind, T::LParen | T::Semi | T::Comma | T::Ellipsis)
        {
            (path.role, path.name) = (Role::Constructor, self.cpp.words.constructor);
        }
        path.is_invalid |= owner.is_some_and(QualType::is_error);
        let wanted = if self.at(T::ColonColon) { Wanted::Scope } else { Wanted::Anything };
        let class = match (owner, mode) {
            (Some(ty), Mode::Declaration) if self.unit.types.is_dependent(ty) => self.pattern_of(ty),
            _ => owner.and_then(|ty| self.class_of(ty)),
        };
        path.found = match (qualifier, class) {
            _ if path.is_invalid || path.role == Role::Destructor => Found::default(),
            (_, Some(record)) => self.search_members(record, path.name, wanted),
            (Some(qualifier), None) => self.lookup_qualified(qualifier, path.name, wanted),
            (None, None) if owner.is_some() => Found::default(),
            (None, None) => self.lookup_unqualified(path.name, wanted),
        };
        if path.found.is_empty()
            && qualifier.is_none()
            && owner.is_some()
            && !has_template
            && self.at_member_qualifier()
        {
            path.found = self.lookup_unqualified(path.name, Wanted::Scope);
        }
        if path.role == Role::Free && (mode != Mode::Declaration || self.at(T::ColonColon) || self.at(T::Less)) {
            self.index_path_step(path.name, path.span, path.found.first(), matches!(mode, Mode::Member(_)));
        }
        let unknown_owner = owner.filter(|&ty| self.unit.types.is_dependent(ty) && path.found.is_empty());
        let is_guessed = (unknown_owner.is_some() && qualifier.is_none())
            || path.is_invalid
            || (class.is_some() && self.in_pattern());
        if self.at(T::Less)
            && (has_template
                || self.names_template(&path.found, mode)
                || (is_guessed && self.at_likely_arguments(path.name)))
        {
            let start = self.cursor();
            path.arguments = self.template_arguments()?.map(|list| (list, start));
            path.is_invalid |= path.arguments.is_none();
        }
        let is_last = !self.at(T::ColonColon);
        if let Some(owner) = unknown_owner {
            let sort = if has_template || path.arguments.is_some() {
                Some(Sort::ValueTemplate)
            } else {
                (is_last && mode != Mode::Type).then_some(Sort::Value)
            };
            let sort =
                if sort == Some(Sort::ValueTemplate) && (mode == Mode::Type || !is_last || path.arguments.is_none()) {
                    Some(Sort::TypeTemplate)
                } else {
                    sort
                };
            path.found = Found::of(
                self.unknown_entity(Term::Member(self.unit.types.canonical(owner).unqualified(), path.name), sort),
            );
        }
        if !(is_last && mode == Mode::Declaration) {
            self.apply_arguments(&mut path);
        }
        Ok(path)
    }

    /// After `object.name`, whether that name is a class before `::`.
    fn at_member_qualifier(&mut self) -> bool {
        let start = self.cursor();
        let is_qualifier = self.at(T::ColonColon) || (self.at(T::Less) && self.skip_angles() && self.at(T::ColonColon));
        self.rewind(start);
        is_qualifier
    }

    /// Where the object's type is not known yet, whether `name<` is a template with its arguments.
    fn at_likely_arguments(&mut self, name: Name) -> bool {
        let start = self.cursor();
        let is_likely = self.cpp.template_names.get(name)
            && self.skip_angles()
            && matches!(self.token().kind, T::LParen | T::ColonColon);
        self.rewind(start);
        is_likely
    }

    fn names_template(&self, found: &Found, mode: Mode) -> bool {
        found.members.iter().any(|member| match member.entity {
            Entity::Template(_) | Entity::Unknown(_, Sort::TypeTemplate | Sort::ValueTemplate) => true,
            Entity::Type(ty) => member.class.is_some() && self.template_of(ty).is_some(),
            _ => mode == Mode::Declaration,
        })
    }

    /// Replaces a template and its arguments by what they name, unless only a call can tell.
    fn apply_arguments(&mut self, path: &mut Path) {
        let (Some((written, _)), Some(member)) = (path.arguments, path.found.members.first().copied()) else { return };
        let (template, sort) = match member.entity {
            _ if self.is_overloadable(member.entity) || path.is_invalid => return,
            Entity::Template(id) => (Some(Argument::Template(id)), None),
            Entity::Type(ty) => (self.template_of(ty), None),
            Entity::Unknown(term, sort) => {
                (Some(Argument::Term(term)), (sort != Sort::TypeTemplate).then_some(Sort::Value))
            }
            _ => (None, None),
        };
        let entity = match template {
            Some(Argument::Template(id)) => self.specialize(id, written, path.span),
            Some(template) => Some(self.unknown_entity(Term::Specialization(template, written), sort)),
            None => {
                error!(self, path.span, "{} is not a template", path.name);
                None
            }
        };
        // The injected name of a base is reached by any class, wherever it was found.
        let class = member.class.filter(|_| !matches!(member.entity, Entity::Type(_)));
        let makes_type = matches!(template, Some(Argument::Template(id)) if self.cpp.templates[id].kind.makes_types());
        path.is_invalid |= entity.is_none();
        path.found.is_ambiguous = false;
        path.found.members = entity
            .or(makes_type.then_some(Entity::Type(QualType::ERROR)))
            .map(|entity| crate::cxx::lookup::Member { entity, class, ..member })
            .into_iter()
            .collect();
        path.arguments = None;
    }

    fn unqualified_id(&mut self, qualifier: Option<Qualifier>, mode: Mode) -> Parse<Path> {
        let mut path = Path::new(qualifier, self.token().name, self.span());
        if self.eat(T::Tilde) {
            (path.role, path.name) = (Role::Destructor, self.cpp.words.destructor);
            path.target = self.destroyed_type(qualifier, mode)?;
        } else if self.eat_cxx(X::Operator) {
            self.operator_name(&mut path)?;
        } else {
            self.name("a name")?;
        }
        path.span = self.since(path.span);
        Ok(path)
    }

    /// The type after `~`. The name of the class at hand needs no lookup.
    fn destroyed_type(&mut self, qualifier: Option<Qualifier>, mode: Mode) -> Parse<QualType> {
        let class = match (qualifier, mode) {
            (Some(Qualifier::Type(ty)), _) | (_, Mode::Member(ty)) => Some(ty),
            _ => self.declaring_class().map(|record| self.class_type(record)),
        };
        let is_own = |ty| {
            self.unit.types.is_dependent(ty)
                || self.unit.types.record(ty).is_some_and(|record| self.unit.types[record].name == self.token().name)
        };
        let Some(class) = class.filter(|&ty| self.at_name() && is_own(ty)) else { return self.type_path() };
        self.bump();
        if self.at(T::Less) {
            self.template_arguments()?;
        }
        Ok(class)
    }

    fn operator_name(&mut self, path: &mut Path) -> Parse<()> {
        let (token, next) = (self.token(), self.peek(1).kind);
        let (spelling, len) = match (token.kind, next) {
            (T::LParen, T::RParen) => ("()".to_owned(), 2),
            (T::LBracket, T::RBracket) => ("[]".to_owned(), 2),
            (T::Str, T::Ident) => (
                format!("\"\"{}", {
                    let suffix = self.peek(1).name;
                    self.session.names.text(suffix)
                }),
                2,
            ),
            (T::Str, _) => (self.session.names.text(token.name).into_owned(), 1),
            (T::Ident, _) if self.at_cxx(X::New) || self.at_cxx(X::Delete) => {
                let (word, is_array) = (self.session.names.text(token.name), next == T::LBracket);
                (format!(" {word}{}", if is_array { "[]" } else { "" }), if is_array { 3 } else { 1 })
            }
            (T::Tilde | T::Bang | T::PlusPlus | T::MinusMinus | T::Arrow | T::ArrowStar, _) => {
                (token.kind.spelling().to_owned(), 1)
            }
            (kind, _) if crate::parse::infix(kind).is_some() => (kind.spelling().to_owned(), 1),
            _ => {
                let specifiers = self.specifiers(Place::TypeName)?;
                path.target = self.pointer_operators(specifiers.ty)?;
                (path.role, path.name) = (Role::Conversion, self.cpp.words.conversion);
                return Ok(());
            }
        };
        (0..len).for_each(|_| _ = self.bump());
        path.name = self.intern(&format!("operator{spelling}"));
        Ok(())
    }

    /// A name that must be a type.
    pub(super) fn type_path(&mut self) -> Parse<QualType> {
        let path = self.path(Mode::Type)?;
        Ok(self.required_type(&path))
    }

    pub(super) fn required_type(&mut self, path: &Path) -> QualType {
        self.path_type(path).unwrap_or_else(|| self.refuse_as_type(path))
    }

    /// The type that a path names, if it names one. A class template's name stands for a type to be deduced.
    pub(super) fn path_type(&mut self, path: &Path) -> Option<QualType> {
        let ty = match path.found.first().filter(|_| path.role == Role::Free)? {
            Entity::Type(ty) => ty,
            Entity::Template(id) if self.cpp.templates[id].kind.makes_types() => {
                self.unit.types.dependent(Term::Deduced(id))
            }
            Entity::Unknown(term, Sort::TypeTemplate) => self.unit.types.intern(TypeKind::Dependent(term)),
            _ => return None,
        };
        self.check_named_access(path.found.members[0], path.found.naming, path.name, path.span);
        self.index_entity(path.name, path.span, Entity::Type(ty), crate::index::Usage::Reference);
        Some(if self.is_unambiguous(&path.found, path.name, path.span) { ty } else { QualType::ERROR })
    }

    pub(super) fn refuse_as_type(&mut self, path: &Path) -> QualType {
        match (path.found.first(), path.qualifier) {
            _ if path.is_invalid => QualType::ERROR,
            (None, None) => self.unknown_type(path.name, path.span),
            (None, Some(_)) => self.refuse_missing(path),
            (Some(Entity::Unknown(..)), Some(_)) => {
                error!(self, path.span, "{} depends on a template parameter, so it is not taken for a type", path.name)
                    .help("write 'typename' before the whole name");
                QualType::ERROR
            }
            (Some(_), _) => self.invalid_type(path.span, text!(self, "{} is not a type", path.name)),
        }
    }
}
