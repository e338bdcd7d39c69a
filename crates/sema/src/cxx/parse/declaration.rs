//! Declarations of variables, fields and types (C++17 10, 12.2).

use oxcl_ast::{ExprId, Origin, Parent, QualType, RecordId, Role, Term, VarFlags, VarId};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::{Intro, SpecifierWords as W};
use crate::{
    Sema,
    check::FieldDeclaration,
    cxx::{access::Friend, check::Form, class::Late, keyword::Keyword as X},
    keyword::Keyword as K,
    parse::{Arguments, Declarator, Naming, Place, Specifiers, Statements, StorageClass},
    scope::{Entity, NameKind, Part, Sort},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    /// Any declaration, in a namespace, a class or a block.
    pub(crate) fn cxx_declaration(&mut self, place: Place, out: &mut Statements) -> Parse<()> {
        let (outer, next) = (self.scopes.current(), self.peek(1));
        let parsed = match (self.keyword(), self.keyword_of(next)) {
            (Some(K::StaticAssert), _) => self.cxx_static_assertion(),
            (Some(K::Cxx(X::Using)), _) => self.using_declaration(),
            (Some(K::Cxx(X::Namespace)), _) | (Some(K::Inline), Some(K::Cxx(X::Namespace))) => {
                self.nested(|this| this.namespace(place))
            }
            (Some(K::Cxx(X::Template)), _) | (Some(K::Extern), Some(K::Cxx(X::Template))) => {
                self.nested(|this| this.template_declaration(place))
            }
            (Some(K::Extern), _) if next.kind == T::Str => self.nested(Self::linkage_specification),
            _ => self.simple_declaration(place, Intro::None, out),
        };
        self.scopes.leave_to(outer);
        if place == Place::File {
            self.cpp.here.temporaries.clear();
        }
        parsed
    }

    /// A member's definition outside its class template, parsed again for one instance of that.
    pub(in crate::cxx) fn outside_definition(&mut self) -> Parse<()> {
        self.cxx_declaration(Place::File, &mut Statements::new())
    }

    fn cxx_static_assertion(&mut self) -> Parse<()> {
        let (_, open, start) = (self.bump(), self.open(T::LParen)?, self.span());
        let holds = self.constant_condition("a static assertion")?;
        let span = self.since(start);
        let message = if self.eat(T::Comma) { Some(self.string_bytes()?) } else { None };
        self.close(T::RParen, open)?;
        // In a template it fails only for an instance.
        if holds == Some(false) && !self.in_pattern() {
            self.refuse_assertion(span, message);
        }
        self.expect_semicolon("after a static assertion")
    }

    /// A constant that is converted to `bool`. `None` if it is dependent or wrong.
    pub(in crate::cxx) fn constant_condition(&mut self, what: &str) -> Parse<Option<bool>> {
        self.unevaluated(|this| {
            let value = this.nested(Self::conditional_expression)?;
            let value = this.condition_value(value);
            Ok(this.integer_constant(value, what).map(|value| value != 0))
        })
    }

    /// Specifiers and a declarator. Faults of access in them are held, as a member or a friend may have the right.
    fn holding_access<R>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parse<R>,
        is_excused: impl FnOnce(&mut Self, &R) -> bool,
    ) -> Parse<R> {
        let outer = self.cpp.here.held_access.replace(Vec::new());
        let parsed = parse(self);
        let held = std::mem::replace(&mut self.cpp.here.held_access, outer).unwrap_or_default();
        if !held.is_empty() && !parsed.as_ref().is_ok_and(|parsed| is_excused(self, parsed)) {
            held.into_iter().for_each(|diagnostic| _ = self.report(diagnostic));
        }
        parsed
    }

    fn may_have_rights(&self, declarator: &Declarator) -> bool {
        declarator.cxx.qualifier.is_some()
            || self
                .cpp
                .classes
                .iter()
                .any(|class| class.friend_functions.iter().any(|friend| friend.0 == declarator.name))
    }

    /// What follows `template <...>`, up to the body or the initialiser.
    pub(in crate::cxx) fn templated_declarator(&mut self) -> Parse<(Specifiers, Declarator)> {
        let place = if self.declaring_class().is_some() { Place::Field } else { Place::File };
        let parse = |this: &mut Self| {
            let specifiers = this.specifiers(place)?;
            let declarator = this.declarator(&specifiers, Naming::Required)?;
            Ok((specifiers, declarator))
        };
        self.holding_access(parse, |this, (_, declarator)| this.may_have_rights(declarator))
    }

    pub(super) fn simple_declaration(&mut self, place: Place, intro: Intro, out: &mut Statements) -> Parse<()> {
        if place != Place::Block && self.at_deduction_guide() {
            return self.deduction_guide(intro);
        }
        let (outer, class) = (self.scopes.current(), self.declaring_class());
        let first = |this: &mut Self| {
            let specifiers = this.specifiers(place)?;
            let has_declarator = !this.at(T::Semi) && !this.at_structured_binding();
            let declarator = has_declarator.then(|| this.next_declarator(place, &specifiers)).transpose()?;
            Ok((specifiers, declarator))
        };
        let is_excused = |this: &mut Self, (_, declarator): &(_, Option<Declarator>)| {
            matches!(intro, Intro::Instantiation | Intro::Specialization)
                || declarator.as_ref().is_some_and(|it| this.may_have_rights(it))
        };
        let (specifiers, declarator) =
            if place == Place::File { self.holding_access(first, is_excused)? } else { first(self)? };
        let Some(mut declarator) = declarator else {
            if self.eat(T::Semi) {
                self.declare_without_declarator(&specifiers, class, out);
                return Ok(());
            }
            self.structured_binding(&specifiers, None, out)?;
            return self.expect_semicolon("after a declaration");
        };
        let mut deduced = None;
        loop {
            if specifiers.storage == Some(StorageClass::Typedef) {
                self.declare_typedef(&specifiers, &declarator);
            } else if self.is_function(declarator.ty) || (declarator.params.is_some() && declarator.ty.is_error()) {
                class.inspect(|&class| self.check_constructor_form(class, &specifiers, &declarator));
                if self.function_declaration(place, &specifiers, &declarator, intro, class)? {
                    return Ok(());
                }
            } else {
                let is_deduced = declarator.ty == specifiers.ty && self.has_placeholder(declarator.ty);
                let name = declarator.name;
                self.object_declaration(&specifiers, declarator, intro, out)?;
                if is_deduced && place == Place::Block {
                    self.check_same_deduction(name, &mut deduced);
                }
            }
            self.scopes.leave_to(outer);
            if !self.eat(T::Comma) {
                return self.expect_semicolon("after a declaration");
            }
            declarator = self.next_declarator(place, &specifiers)?;
        }
    }

    /// The variables of one `auto` declaration have one type (10.1.7.4). `first` is that of the first.
    fn check_same_deduction(&mut self, name: Name, first: &mut Option<QualType>) {
        let Some(Entity::Var(var)) = self.scopes.find_here(NameKind::Ordinary, name).map(|it| it.entity) else {
            return;
        };
        let (ty, span, types) = (self.unit[var].ty.unqualified(), self.unit[var].span, &self.unit.types);
        if !ty.is_error() && !types.is_dependent(ty) && !types.same(*first.get_or_insert(ty), ty) {
            error!(self, span, "'auto' is {} here, but another type earlier in this declaration", ty);
        }
    }

    fn check_constructor_form(&mut self, class: RecordId, specifiers: &Specifiers, declarator: &Declarator) {
        let types = &self.unit.types;
        let params = types.signature(declarator.ty).map_or(&[][..], |signature| types.list(signature.params));
        if declarator.cxx.role == Role::Constructor {
            if matches!(*params, [only] if types.record(only) == Some(class)) {
                error!(self, declarator.span, "a copy constructor must take a reference");
            }
        } else if declarator.name == types[class].name
            && !declarator.name.is_empty()
            && !specifiers.words.intersects(W::FRIEND | W::NO_TYPE)
        {
            error!(self, declarator.span, "a constructor has no result type");
        }
    }

    fn next_declarator(&mut self, place: Place, specifiers: &Specifiers) -> Parse<Declarator> {
        let naming = if place == Place::Field && self.at(T::Colon) { Naming::Abstract } else { Naming::Required };
        self.declarator(specifiers, naming)
    }

    fn declare_without_declarator(&mut self, specifiers: &Specifiers, class: Option<RecordId>, out: &mut Statements) {
        let (ty, span) = (specifiers.ty, specifiers.span);
        let inner = self.unit.types.record(ty).or_else(|| self.cpp.pattern_classes.get(&ty).copied());
        let anonymous = inner.filter(|&it| {
            specifiers.declares_tag
                && self.unit.types[it].name.is_empty()
                && specifiers.storage != Some(StorageClass::Typedef)
        });
        match (class, anonymous) {
            (Some(class), _) if specifiers.words.contains(W::FRIEND) => {
                self.class_mut(class).friends.extend(inner.map(Friend::Class))
            }
            (_, Some(inner)) if self.in_pattern() => {
                for (name, entity) in
                    self.class(inner).scope.map(|scope| self.scopes.names_in(scope)).unwrap_or_default()
                {
                    self.bind(NameKind::Ordinary, name, span, entity);
                }
            }
            (Some(class), Some(_)) => {
                let field = self.append_field(
                    class,
                    FieldDeclaration::new(Name::EMPTY, span, ty),
                    self.class(class).visibility,
                    false,
                );
                self.bind_field(field, &Entity::Field);
            }
            (None, Some(inner)) if self.unit.types[inner].is_union => {
                let var = self.declare_hidden(ty, None, span, out);
                self.unit.types[inner]
                    .fields
                    .clone()
                    .into_iter()
                    .for_each(|field| self.bind_field(field, &|field| Entity::Part(var, Part::Field(field))));
            }
            _ => self.declare_nothing(specifiers),
        }
    }

    /// Binds the name of a member of a template's definition, of which nothing but the name is known.
    pub(super) fn bind_unknown(&mut self, name: Name, span: Span, sort: Option<Sort>) -> Entity {
        let owner = match self.declaring_class() {
            Some(record) => self.class_type(record),
            None => self
                .unit
                .types
                .dependent(Term::Parameter { depth: u16::MAX, index: self.declaring_scope().index() as u16 }),
        };
        let unique = if name.is_empty() {
            self.intern(&format!("(unnamed {})", self.unit.types.records.len() + self.unit.types.enums.len()))
        } else {
            name
        };
        let entity = self.unknown_entity(Term::Member(owner, unique), sort);
        *self.cpp.template_names.get_mut(name) |= matches!(sort, Some(Sort::TypeTemplate | Sort::ValueTemplate));
        if !name.is_empty() {
            self.bind(if sort.is_none() { NameKind::Tag } else { NameKind::Ordinary }, name, span, entity);
        }
        entity
    }

    /// Whether what is declared here belongs to a class within a template's definition.
    pub(super) fn declares_into_pattern(&self) -> bool {
        self.scopes[self.declaring_scope()].depth > 0
    }

    fn object_declaration(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        intro: Intro,
        out: &mut Statements,
    ) -> Parse<()> {
        if declarator.cxx.role != Role::Free || specifiers.words.contains(W::NO_TYPE) {
            error!(self, declarator.span, "this declaration names no type, and declares no function");
            return Err(SyntaxError);
        }
        let class = self.declaring_class();
        let is_qualified = declarator.cxx.qualifier.is_some();
        match class {
            Some(class) if self.declares_into_pattern() => {
                if is_qualified {
                    self.add_outside_definition(class, declarator.name);
                } else {
                    self.bind_unknown(
                        declarator.name,
                        declarator.span,
                        Some(if intro == Intro::None { Sort::Value } else { Sort::ValueTemplate }),
                    );
                }
                // The initialiser may name members that are still to come.
                if self.eat(T::Colon) || matches!(self.token().kind, T::Eq | T::LBrace | T::LParen) {
                    self.skip_initializer();
                }
                Ok(())
            }
            _ if matches!(intro, Intro::Head(..)) || declarator.cxx.arguments.is_some() => {
                self.variable_template(specifiers, &declarator, intro)
            }
            Some(class) if !is_qualified && specifiers.storage.is_none() => self.field(class, specifiers, declarator),
            _ => self
                .cxx_variable_declaration(specifiers, &declarator, None, None, out)
                .map(|it| self.watch_variable(it)),
        }
    }

    fn field(&mut self, class: RecordId, specifiers: &Specifiers, mut declarator: Declarator) -> Parse<()> {
        let width = if self.eat(T::Colon) { Some(self.conditional_expression()?) } else { None };
        self.attributes(&mut declarator.attributes)?;
        if self.has_placeholder(declarator.ty)
            || specifiers.words.intersects(W::CONSTEXPR | W::EXPLICIT | W::FRIEND)
            || specifiers.inline.is_some()
        {
            declarator.ty = self.invalid_type(
                declarator.span,
                "only a static member can be 'constexpr' or 'inline', or have a deduced type".to_owned(),
            );
        }
        let declaration = self.check_field(specifiers, &declarator, width);
        let field = self.append_field(class, declaration, self.class(class).visibility, false);
        if !declarator.name.is_empty() {
            self.bind_field(field, &Entity::Field);
        }
        if specifiers.words.contains(W::MUTABLE) {
            self.cpp.mutable_fields.insert(field);
        }
        if matches!(self.token().kind, T::Eq | T::LBrace) {
            let saved = self.save();
            self.cpp.default_initializers.insert(field, saved);
            self.skip_initializer();
            if !self.in_template() {
                self.cpp.here.late.push(Late::Initializer(field));
            }
        }
        Ok(())
    }

    /// `= value`, `= {...}`, `(...)`, `{...}`, or nothing.
    pub(in crate::cxx) fn cxx_initializer(&mut self) -> Parse<Option<(Form, Arguments)>> {
        Ok(Some(match self.token().kind {
            T::Eq => {
                self.bump();
                (Form::Copy, smallvec::smallvec![self.initializer()?])
            }
            T::LBrace => (Form::Direct, smallvec::smallvec![self.braced_list()?]),
            T::LParen => (Form::Direct, self.nested(Self::arguments)?),
            _ => return Ok(None),
        }))
    }

    /// A variable with its initialiser, which is `given` in a range `for`.
    pub(super) fn cxx_variable_declaration(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        given: Option<ExprId>,
        instance: Option<Origin>,
        out: &mut Statements,
    ) -> Parse<VarId> {
        let given = given.map(|value| (Form::Copy, smallvec::smallvec![value]));
        if self.has_placeholder(declarator.ty) || given.is_some() {
            let initializer = if given.is_some() {
                given
            } else {
                self.cxx_initializer().inspect_err(|_| _ = self.scopes.lost.insert(declarator.name))?
            };
            let (form, args) = initializer.as_ref().map_or((Form::Direct, &[][..]), |(form, args)| (*form, &args[..]));
            let ty = if self.has_placeholder(declarator.ty) {
                self.deduce_placeholder(declarator.ty, args, form, declarator.span)
            } else {
                declarator.ty
            };
            let var = self.declare_cxx_variable(
                specifiers,
                &Declarator { ty, ..declarator.clone() },
                initializer.is_some(),
                instance,
            );
            self.initialize_cxx_variable(var, initializer.is_some().then_some((form, args)), out);
            return Ok(var);
        }
        let has_init = matches!(self.token().kind, T::Eq | T::LBrace | T::LParen);
        let var = self.declare_cxx_variable(specifiers, declarator, has_init, instance);
        let is_member = matches!(self.unit[var].origin.parent, Parent::Record(_)) && instance.is_none();
        let is_lazy = is_member && has_init && self.in_template() && self.unit.types.layout(declarator.ty).is_some();
        if is_lazy && declarator.cxx.qualifier.is_none() && !self.unit[var].flags.contains(VarFlags::INVALID) {
            let saved = self.save();
            self.cpp.lazy_variables.insert(var, saved);
            self.skip_initializer();
            return Ok(var);
        }
        self.initializer_of(var, out).map(|()| var)
    }

    fn initializer_of(&mut self, var: VarId, out: &mut Statements) -> Parse<()> {
        let initializer = self.cxx_initializer().inspect_err(|_| self.invalidate(var))?;
        self.initialize_cxx_variable(var, initializer.as_ref().map(|(form, args)| (*form, &args[..])), out);
        Ok(())
    }

    pub(in crate::cxx) fn variable_initializer(&mut self, var: VarId) -> Parse<()> {
        self.initializer_of(var, &mut Statements::new())
    }

    pub(in crate::cxx) fn variable_of_template(&mut self, origin: Origin) -> Parse<VarId> {
        let (specifiers, declarator) = self.templated_declarator()?;
        self.cxx_variable_declaration(&specifiers, &declarator, None, Some(origin), &mut Statements::new())
    }
}
