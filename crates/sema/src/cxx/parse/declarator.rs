//! What C++ adds to declarators (C++17 11).

use oxcl_ast::{
    Argument, QualType, Qualifiers, Receiver, Reference, Role, Scalar, Signature, Storage, Term, TypeKind, Var,
    VarFlags, VarId,
};
use oxcl_base::{AddressSpace, List, Name, Span};
use oxcl_preprocess::TokenKind as T;
use smallvec::SmallVec;

use super::{SpecifierWords, path::Mode};
use crate::{
    Sema,
    cxx::{check::Noexcept, keyword::Keyword as X, lookup::Qualifier, pack::Element},
    keyword::Keyword as K,
    parse::{Declarator, Naming, Place, Specifiers},
    scope::{Entity, NameKind, ScopeId, ScopeKind, Sort},
    tokens::{Cursor, Parse},
};

#[derive(Clone, Copy, Default)]
pub(crate) struct DeclaratorExtras {
    pub(in crate::cxx) qualifier: Option<Qualifier>,
    pub role: Role,
    /// What a conversion function gives.
    pub target: Option<QualType>,
    pub arguments: Option<List<Argument>>,
    pub arguments_at: Option<Cursor>,
    pub is_pack: bool,
    pub may_initialize: bool,
    /// Of the function that it declares.
    pub function: FunctionExtras,
}

/// What stands after the parameters of a function.
#[derive(Clone, Copy, Default)]
pub(crate) struct FunctionExtras {
    /// The scope of the parameters, in which the body goes on.
    pub scope: Option<ScopeId>,
    pub receiver: Receiver,
    pub(in crate::cxx) noexcept: Option<Noexcept>,
    pub trailing: Option<QualType>,
    pub is_mutable: bool,
}

type Parameters = SmallVec<[VarId; 16]>;

impl Sema<'_, '_> {
    /// The class of a `Class::*` that begins here, which is consumed.
    pub(crate) fn member_pointer_class(&mut self) -> Option<QualType> {
        let is_path =
            self.at(T::ColonColon) || (self.at_name() && matches!(self.peek(1).kind, T::ColonColon | T::Less));
        let ends_in_star = is_path
            && self.looking_ahead(|this| {
                while this.eat(T::ColonColon) || this.eat(T::Ident) || (this.at(T::Less) && this.skip_angles()) {
                    if this.at(T::ColonColon) && this.peek(1).kind == T::Star {
                        return true;
                    }
                }
                false
            });
        let path = ends_in_star.then(|| self.path(Mode::Type).ok())??;
        self.eat(T::Star);
        Some(if let Some(Qualifier::Type(class)) = path.qualifier {
            class
        } else {
            self.invalid_type(path.span, "only a class has members to point to".to_owned())
        })
    }

    /// The `*`, `&` and `&&` of a conversion function's type, or of the type after `new`.
    pub(super) fn pointer_operators(&mut self, mut ty: QualType) -> Parse<QualType> {
        loop {
            let span = self.span();
            ty = match self.token().kind {
                T::Star => self.build_pointer(ty, span),
                T::Amp => self.build_reference(ty, Reference::LValue, span),
                T::AmpAmp => self.build_reference(ty, Reference::RValue, span),
                _ => return Ok(ty),
            };
            self.bump();
            let qualifiers = self.plain_qualifiers();
            ty = self.limit_depth(ty, span).qualified(qualifiers);
        }
    }

    fn plain_qualifiers(&mut self) -> Qualifiers {
        let mut qualifiers = Qualifiers::NONE;
        while let Some(keyword) =
            self.keyword().filter(|it| it.is_qualifier() && !matches!(it, K::Attribute | K::Access(_)))
        {
            self.qualifier(keyword, &mut qualifiers);
        }
        qualifiers
    }

    /// The declared name, if one stands here. After a qualified one, its scope's names are in sight.
    pub(crate) fn declarator_id(&mut self, declarator: &mut Declarator, naming: Naming) -> Parse<bool> {
        if naming == Naming::Optional
            && self.at(T::Ellipsis)
            && (self.peek(1).kind != T::RParen || self.cpp.here.pack_uses.len() > self.cpp.here.pattern_uses)
        {
            self.bump();
            declarator.cxx.is_pack = true;
        }
        let is_constructor = declarator.cxx.role == Role::Constructor && self.at_constructor();
        declarator.cxx.role = Role::Free;
        if is_constructor {
            declarator.span = self.bump();
            if self.at(T::Less) {
                self.skip_angles();
            }
            (declarator.name, declarator.cxx.role) = (self.cpp.words.constructor, Role::Constructor);
            return Ok(true);
        }
        if naming != Naming::Required || !(self.at(T::Tilde) || self.at_long_path()) {
            return Ok(false);
        }
        let path = self.path(Mode::Declaration)?;
        (declarator.name, declarator.span) = (path.name, path.span);
        let extras = &mut declarator.cxx;
        (extras.qualifier, extras.role, extras.arguments, extras.arguments_at) =
            (path.qualifier, path.role, path.written(), path.arguments.map(|it| it.1));
        extras.target = (path.role == Role::Conversion).then_some(path.target);
        if path.is_invalid || !path.qualifier.is_none_or(|qualifier| self.enter_qualifier(qualifier, path.span)) {
            return Err(crate::tokens::SyntaxError);
        }
        let class = self.declaring_class().map(|record| self.class_type(record));
        if path.role == Role::Destructor
            && !class.is_some_and(|class| self.unit.types.same(class, path.target))
            && !path.target.is_error()
        {
            error!(self, path.span, "a destructor is named after its own class");
        }
        Ok(true)
    }

    /// Returns whether there is such a scope to declare into.
    pub(super) fn enter_qualifier(&mut self, qualifier: Qualifier, span: Span) -> bool {
        let scope = match qualifier {
            Qualifier::Namespace(scope) => Some(scope),
            Qualifier::Type(ty) => {
                self.unit.types.record(ty).or_else(|| self.pattern_of(ty)).and_then(|record| self.class(record).scope)
            }
        };
        let is_friend = self.in_pattern() && self.declaring_class().is_some();
        match scope {
            Some(scope) => {
                self.enter_view(scope);
                // The scope may have been in sight already, but it must be the innermost.
                if self.declaring_scope() != scope && !self.scopes.encloses(scope, self.declaring_scope()) {
                    self.scopes.enter_view(scope);
                }
            }
            None if is_friend => {}
            None => {
                _ = error!(
                    self,
                    span, "the name before '::' is no class that has been defined with these template arguments"
                )
            }
        }
        scope.is_some() || is_friend
    }

    pub(crate) fn cxx_function_layer(&mut self) -> Parse<(List<VarId>, bool, FunctionExtras)> {
        let (open, outer, class) = (self.bump(), self.scopes.current(), self.declaring_class());
        self.scopes.enter(ScopeKind::Prototype);
        let mut extras = FunctionExtras { scope: Some(self.scopes.current()), ..FunctionExtras::default() };
        let mut params = Parameters::new();
        let first_auto = self.cpp.here.auto_parameter.take();
        let parsed = self.cxx_parameters(outer, first_auto, &mut params).and_then(|variadic| {
            self.close(T::RParen, open)?;
            self.function_suffix(class, &mut extras).map(|()| variadic)
        });
        self.cpp.here.auto_parameter = first_auto;
        self.scopes.leave_to(outer);
        Ok((self.unit.var_lists.add(params), parsed?, extras))
    }

    /// Returns whether they end in `...`.
    fn cxx_parameters(&mut self, outer: ScopeId, mut next_auto: Option<u16>, params: &mut Parameters) -> Parse<bool> {
        let mut is_more = !self.at(T::RParen);
        while is_more && !self.at(T::Ellipsis) {
            let (start, has_auto) = (self.pattern_start(), next_auto.is_some() && self.parameter_has_auto().is_some());
            let (specifiers, declarator) = self.parameter(next_auto)?;
            if declarator.cxx.is_pack {
                self.parameter_pack(start, &declarator, next_auto, params)?;
            } else if !(params.is_empty()
                && self.at(T::RParen)
                && declarator.name.is_empty()
                && self.unit.types.canonical(declarator.ty) == QualType::VOID)
            {
                let param = self.add_parameter(&specifiers, &declarator, params);
                if self.eat(T::Eq) {
                    let saved = self.save_at(self.cursor(), outer);
                    self.cpp.default_arguments.insert(param, saved);
                    self.skip_initializer();
                }
            }
            next_auto = next_auto.map(|index| index + u16::from(has_auto));
            is_more = self.eat(T::Comma);
        }
        Ok(self.eat(T::Ellipsis))
    }

    pub(super) fn parameter(&mut self, auto: Option<u16>) -> Parse<(Specifiers, Declarator)> {
        let uses = self.cpp.here.pack_uses.len();
        self.cpp.here.auto_parameter = auto;
        let specifiers = self.specifiers(Place::Parameter);
        self.cpp.here.auto_parameter = None;
        let (specifiers, outer) = (specifiers?, std::mem::replace(&mut self.cpp.here.pattern_uses, uses));
        let declarator = self.declarator(&specifiers, Naming::Optional);
        self.cpp.here.pattern_uses = outer;
        Ok((specifiers, declarator?))
    }

    fn add_parameter(&mut self, specifiers: &Specifiers, declarator: &Declarator, params: &mut Parameters) -> VarId {
        let ty = match self.unit.types.term_of(declarator.ty) {
            _ if self.unit.types.is_void(declarator.ty) => {
                self.invalid_type(declarator.span, "a parameter cannot have type 'void'".to_owned())
            }
            _ if self.has_placeholder(declarator.ty) => {
                self.invalid_type(declarator.span, "only a lambda's parameter can have a deduced type".to_owned())
            }
            Some(Term::Array(..)) => self.decayed(declarator.ty),
            _ => declarator.ty,
        };
        let param = self.declare_parameter(specifiers, &Declarator { ty, ..declarator.clone() });
        self.unit[param].origin.ordinal = params.len() as u32;
        params.push(param);
        param
    }

    fn parameter_pack(
        &mut self,
        start: crate::cxx::pack::PatternStart,
        pattern: &Declarator,
        auto: Option<u16>,
        params: &mut Parameters,
    ) -> Parse<()> {
        let mut elements = Vec::new();
        self.expand(start, pattern.span, |this, is_open| {
            let (specifiers, declarator) = this.parameter(auto)?;
            let param = this.add_parameter(&specifiers, &Declarator { name: Name::EMPTY, ..declarator }, params);
            this.unit[param].name = pattern.name;
            this.unit[param].flags |=
                VarFlags::MAYBE_UNUSED | if is_open { VarFlags::DEPENDENT } else { VarFlags::empty() };
            elements.push(Element { entity: Entity::Var(param), is_open });
            Ok(())
        })?;
        if !pattern.name.is_empty() {
            let pack = self.new_pack(pattern.name, Some(Sort::Value), elements);
            self.scopes.declare(NameKind::Ordinary, pattern.name, pattern.span, pack);
        }
        Ok(())
    }

    pub(super) fn function_suffix(
        &mut self,
        class: Option<oxcl_ast::RecordId>,
        extras: &mut FunctionExtras,
    ) -> Parse<()> {
        while let Some(K::Cxx(X::Specifier(word))) = self.keyword().filter(|_| self.cpp.here.is_lambda_declarator) {
            extras.is_mutable |= word == SpecifierWords::MUTABLE;
            self.bump();
        }
        extras.receiver.qualifiers = self.plain_qualifiers().without(Qualifiers::RESTRICT);
        extras.receiver.reference = [(T::Amp, Reference::LValue), (T::AmpAmp, Reference::RValue)]
            .into_iter()
            .find(|it| self.eat(it.0))
            .map(|it| it.1);
        if self.at_cxx(X::Noexcept) || self.at(T::Arrow) {
            self.scopes.enter(ScopeKind::Block);
            class.inspect(|&record| self.declare_unevaluated_this(record, extras.receiver.qualifiers));
        }
        if self.eat_cxx(X::Throw) {
            extras.noexcept = Some(if self.peek(1).kind == T::RParen { Noexcept::Yes } else { Noexcept::No });
            self.skip_balanced();
        } else if self.eat_cxx(X::Noexcept) {
            extras.noexcept = Some(Noexcept::Yes);
            if self.at(T::LParen) {
                extras.noexcept = Some(Noexcept::Later(self.looking_ahead(|this| (this.bump(), this.save()).1)));
                self.skip_balanced();
            }
        }
        while self.at_standard_attribute() || (self.cpp.here.is_lambda_declarator && self.at_keyword(K::Attribute)) {
            self.attributes(&mut Vec::new())?;
        }
        if self.eat(T::Arrow) {
            extras.trailing = Some(self.type_name()?);
        }
        Ok(())
    }

    /// `this` may be named after a method's parameters, before there is a method to own it.
    fn declare_unevaluated_this(&mut self, record: oxcl_ast::RecordId, qualifiers: Qualifiers) {
        let object = self.class_type(record).with_qualifiers(qualifiers);
        let ty = self.unit.types.pointer_to(self.with_pointee_space(object)).in_space(AddressSpace::Private);
        let this = self.unit.vars.push_and_get_key(Var::new(self.cpp.words.this, Span::NONE, ty, Storage::Parameter));
        self.scopes.declare(NameKind::Ordinary, self.cpp.words.this, Span::NONE, Entity::Var(this));
    }

    pub(crate) fn cxx_function_type(
        &mut self,
        written: QualType,
        params: List<VarId>,
        variadic: bool,
        extras: FunctionExtras,
        name: Span,
    ) -> QualType {
        let types = &self.unit.types;
        let result = extras.trailing.unwrap_or(written);
        if extras.trailing.is_some()
            && (types.term_of(written) != Some(Term::Auto(false)) || written.qualifiers() != Qualifiers::NONE)
        {
            return self.invalid_type(name, "a function with '->' must begin with plain 'auto'".to_owned());
        }
        if matches!(
            types.kind(result),
            TypeKind::Array(..) | TypeKind::Function(_) | TypeKind::Image(_) | TypeKind::Pipe(..)
        ) {
            return self.invalid_type(name, text!(self, "a function cannot return {}", result));
        }
        if types.scalar(result) == Some(Scalar::Half) {
            self.require_half(name, "declaring function return value of", result);
        }
        // A template argument or `decltype` may bring an address space that nobody wrote.
        if result.space().is_some_and(|space| space != AddressSpace::Private) && !self.in_template() {
            error!(self, name, "a function's result cannot have an address space");
        }
        let mut list = SmallVec::<[QualType; 16]>::new();
        for index in 0..params.len() {
            let Var { ty, flags, .. } = self.unit[self.unit[params][index]];
            let pattern = Term::Expansion(Argument::Type(self.unit.types.canonical(ty).unqualified()));
            list.push(if flags.contains(VarFlags::DEPENDENT) && !ty.is_error() {
                self.unit.types.dependent(pattern)
            } else {
                ty.unqualified()
            });
        }
        let params = self.unit.types.intern_list(&list);
        self.unit.types.intern(TypeKind::Function(Signature {
            result: result.without_space(),
            params,
            variadic,
            receiver: extras.receiver,
        }))
    }
}
