//! Declarations of variables, fields and types (C++17 10, 11.5, 12.2).

use oxcl_ast::{ExprId, Origin, Parent, QualType, RecordId, Role, Term, TypeKind, VarFlags, VarId};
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
        let place = if self.scopes[self.declaring_scope()].record().is_some() { Place::Field } else { Place::File };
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
        let (outer, class) = (self.scopes.current(), self.scopes[self.declaring_scope()].record());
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
    fn check_same_deduction(&mut self, name: Name, first: &mut Option<oxcl_ast::QualType>) {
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
        let owner = match self.scopes[self.declaring_scope()].record() {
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
        let class = self.scopes[self.declaring_scope()].record();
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
            if !self.scopes[self.scopes.current()].is_templated {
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
        let is_lazy = is_member
            && has_init
            && self.scopes[self.scopes.current()].is_templated
            && self.unit.types.layout(declarator.ty).is_some();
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

    pub(super) fn at_structured_binding(&mut self) -> bool {
        let bracket = usize::from(matches!(self.token().kind, T::Amp | T::AmpAmp));
        (if bracket == 0 { self.token() } else { self.peek(1) }).kind == T::LBracket
            && self.peek(bracket + 1).kind == T::Ident
    }

    /// `auto [a, b] = value` (11.5).
    pub(super) fn structured_binding(
        &mut self,
        specifiers: &Specifiers,
        given: Option<ExprId>,
        out: &mut Statements,
    ) -> Parse<()> {
        let mut ty = self.pointer_operators(specifiers.ty)?;
        let (open, mut names) = (self.bump(), vec![self.name("a name")?]);
        while self.eat(T::Comma) {
            names.push(self.name("a name")?);
        }
        let span = open.to(self.close(T::RBracket, open)?);
        let initializer = if let Some(value) = given {
            Some((Form::Copy, smallvec::smallvec![value]))
        } else {
            self.cxx_initializer()?
        };
        let Some((form, args)) =
            initializer.filter(|_| self.placeholder(ty) == Some(Term::Auto(false)) && specifiers.storage.is_none())
        else {
            error!(self, span, "a structured binding is declared with 'auto' and an initializer, and no storage class");
            return Err(SyntaxError);
        };
        if let [array] = args[..]
            && self.unit.types.referent(ty).is_none()
            && self.unit.types.element(self.ty(array)).is_some()
        {
            ty = self.ty(array).without_space().qualified(ty.qualifiers());
        }
        let whole = self.declare_hidden(ty, Some((form, &args)), span, out);
        let parts = self.decompose(whole, names.len(), span, out);
        for (index, (name, span)) in names.into_iter().enumerate() {
            if let Some((_, earlier)) = self.earlier_declaration(name) {
                self.redefinition(name, span, earlier, "");
            }
            self.scopes.declare(
                NameKind::Ordinary,
                name,
                span,
                parts.get(index).copied().unwrap_or(Entity::Var(whole)),
            );
        }
        Ok(())
    }

    /// The parts of an array, a vector, a tuple or a class. None if it is dependent or wrong.
    fn decompose(&mut self, whole: VarId, count: usize, span: Span, out: &mut Statements) -> Vec<Entity> {
        let declared = self.unit[whole].ty;
        let ty = self.unit.types.referent(declared).unwrap_or(declared);
        let elements = |len: u64| {
            (0..len.min(count as u64 + 1) as u32).map(|index| Entity::Part(whole, Part::Element(index))).collect()
        };
        let parts: Vec<_> = match self.unit.types.kind(ty) {
            _ if ty.is_error() || self.unit.types.is_dependent(ty) => return Vec::new(),
            TypeKind::Array(_, len) => elements(len.unwrap_or(0)),
            TypeKind::Vector(_, len) => elements(len.into()),
            TypeKind::Record(mut record) if self.require_complete(ty, span, "this object") => {
                match self.tuple_size(ty, span) {
                    Some(len) if len == count => {
                        (0..len).map(|index| self.tuple_part(whole, ty, index, span, out)).collect()
                    }
                    Some(len) => elements(len as u64),
                    None => {
                        let types = &self.unit.types;
                        while types[record].fields.iter().all(|&field| types[field].is_base)
                            && let Some(base) =
                                self.class(record).bases.iter().find(|base| types.data_size(types[base.field].ty) > 0)
                        {
                            record = base.record;
                        }
                        types[record]
                            .fields
                            .iter()
                            .filter(|&&field| !types[field].is_base)
                            .map(|&field| Entity::Part(whole, Part::Field(field)))
                            .collect()
                    }
                }
            }
            _ => Vec::new(),
        };
        if parts.len() != count {
            error!(self, span, "{} does not come apart into {count} names", ty.unqualified());
            self.invalidate(whole);
        }
        parts
    }

    /// `std::name<arguments>::member`.
    fn standard_member(
        &mut self,
        name: &str,
        arguments: &[oxcl_ast::Argument],
        member: &str,
        span: Span,
    ) -> Option<Entity> {
        let Entity::Template(template) = self.standard_name(name)? else { return None };
        let (written, member) = (self.unit.types.intern_arguments(arguments), self.intern(member));
        let Entity::Type(class) = self.specialize(template, written, span)? else { return None };
        self.try_complete(class, span);
        self.lookup_member(self.unit.types.record(class)?, member).first()
    }

    fn tuple_size(&mut self, ty: QualType, span: Span) -> Option<usize> {
        let tuple = oxcl_ast::Argument::Type(self.unit.types.canonical(ty).unqualified());
        let value = self.standard_member("tuple_size", &[tuple], "value", span)?;
        let value = self.entity_expression(value, Name::EMPTY, span);
        self.integer_constant(value, "the size of a tuple").map(|len| len as usize)
    }

    /// A reference to `get<index>(whole)`.
    fn tuple_part(&mut self, whole: VarId, ty: QualType, index: usize, span: Span, out: &mut Statements) -> Entity {
        use oxcl_ast::{Argument, Category, Reference};
        let position = Argument::Value(QualType::scalar(self.unit.types.size_type()), index as u64);
        let (name, written, object) =
            (self.intern("get"), self.unit.types.intern_arguments(&[position]), self.build_var(whole, span));
        if !matches!(self.unit.types.kind(self.unit[whole].ty), TypeKind::Reference(_, Reference::LValue)) {
            self.unit[object].category = Category::XValue;
        }
        let found = self.unit.types.record(ty).map(|record| self.lookup_member(record, name)).unwrap_or_default();
        let (owner, args) = if found.is_empty() { (None, &[object][..]) } else { (Some(object), &[][..]) };
        let callee = self.candidates_expression(name, found, Some(written), owner, owner.is_none(), span);
        let value = self.build_call(callee, args, span);
        let element = match self.standard_member(
            "tuple_element",
            &[position, Argument::Type(self.unit.types.canonical(ty).unqualified())],
            "type",
            span,
        ) {
            Some(Entity::Type(element)) => self.qualify(element, ty.qualifiers().cvr(), span),
            _ => self.invalid_type(span, text!(self, "'std::tuple_element' gives no type for {}", ty.unqualified())),
        };
        let reference = self.build_reference(
            element,
            if self.unit[value].category == Category::LValue { Reference::LValue } else { Reference::RValue },
            span,
        );
        Entity::Part(self.declare_hidden(reference, Some((Form::Copy, &[value])), span, out), Part::Whole(element))
    }
}
