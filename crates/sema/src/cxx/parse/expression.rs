//! The expressions that C++ adds (C++17 8).

use oxcl_ast::{Argument, ExprId, ExprKind, QualType, Role, Term, TypeKind};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::path::{Mode, Path};
use crate::{
    Sema,
    check::Pending,
    cxx::{
        check::{CastKind, TRAITS},
        keyword::Keyword as X,
        lookup::{Found, Qualifier},
    },
    index::Usage,
    keyword::Keyword as K,
    parse::{Arguments, Place},
    scope::Entity,
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    /// A primary expression that begins with a name, `::`, `[` or a keyword of C++ or of a type.
    pub(crate) fn cxx_primary(&mut self) -> Parse<ExprId> {
        let span = self.span();
        match self.keyword() {
            None if self.at(T::LBracket) => self.nested(Self::lambda),
            None if self.at(T::ColonColon) && !self.at_long_path() => self.nested(Self::new_expression),
            None | Some(K::Cxx(X::Typename | X::Decltype | X::Operator)) => self.id_expression(),
            Some(K::Cxx(X::This)) => Ok((self.bump(), self.build_this(span)).1),
            Some(K::Cxx(X::Nullptr)) => {
                let ty = self.unit.types.intern(TypeKind::NullPointer);
                Ok((self.bump(), self.prvalue(ExprKind::Zero, ty, span)).1)
            }
            Some(K::Cxx(X::Cast(kind))) => self.nested(|this| this.named_cast(kind)),
            Some(K::Cxx(X::Noexcept)) => self.nested(Self::noexcept_expression),
            Some(K::Cxx(X::New)) => self.nested(Self::new_expression),
            Some(K::Cxx(keyword @ (X::Delete | X::DynamicCast | X::Throw | X::Typeid))) => {
                let missing = match keyword {
                    X::Delete => "heap, and so no 'delete'",
                    X::Throw => "exceptions",
                    _ => "run-time type information",
                };
                error!(self, span, "C++ for OpenCL has no {missing}");
                Err(SyntaxError)
            }
            Some(keyword) if keyword.begins_type() && matches!(self.peek(1).kind, T::LParen | T::LBrace) => {
                let ty = self.specifiers(Place::TypeName)?.ty;
                self.construction(ty, span)
            }
            Some(_) => Err(self.expected("an expression")),
        }
    }

    /// Whether the operator here is the `>` after template arguments, or that of a fold.
    #[inline]
    pub(crate) fn ends_operand(&mut self) -> bool {
        let is_angle = matches!(self.token().kind, T::Greater | T::Shr) && self.cpp.here.angle == Some(self.nesting);
        is_angle || self.peek(1).kind == T::Ellipsis
    }

    /// What follows the `:` of `?:`, one level deeper than the condition.
    pub(crate) fn last_operand(&mut self) -> Parse<ExprId> {
        let outer = self.cpp.here.angle;
        if outer == Some(self.nesting - 1) {
            self.cpp.here.angle = Some(self.nesting);
        }
        let operand = self.assignment_expression();
        self.cpp.here.angle = outer;
        operand
    }

    /// `.*` and `->*` bind more tightly than any other binary operator.
    #[inline]
    pub(crate) fn member_pointer_operators(&mut self, mut left: ExprId) -> Parse<ExprId> {
        while matches!(self.token().kind, T::DotStar | T::ArrowStar) {
            self.count_operator()?;
            let (is_arrow, at, right) = (self.at(T::ArrowStar), self.bump(), self.cast_expression()?);
            left = self.build_member_access(left, right, is_arrow, at);
        }
        Ok(left)
    }

    /// After `(T)`, whether what follows makes a vector literal if `T` turns out to be a vector.
    pub(crate) fn at_dependent_vector_literal(&mut self, ty: QualType) -> bool {
        self.unit.types.is_dependent(ty)
            && self.at(T::LParen)
            && self.looking_ahead(|this| (this.bump(), this.skip_initializer(), this.at(T::Comma)).2)
    }

    fn id_expression(&mut self) -> Parse<ExprId> {
        let start = self.span();
        let path = self.path(Mode::Expression)?;
        if let Some(ty) = self.path_type(&path) {
            if !matches!(self.token().kind, T::LParen | T::LBrace) {
                if !ty.is_error() {
                    error!(self, start, "expected an expression, found the type {}", ty);
                }
                return Err(SyntaxError);
            }
            return self.construction(ty, start);
        }
        let (name, qualifier, span, written) = (path.name, path.qualifier, self.since(start), path.written());
        let is_open = qualifier.is_none() && self.at(T::LParen);
        if let Some(entity) = path.found.first() {
            self.index_entity(name, path.span, entity, Usage::Reference);
        }
        Ok(match path.found.first() {
            _ if path.is_invalid => self.error_expr(span),
            _ if path.is_member_pointer || matches!(path.role, Role::Constructor | Role::Destructor) => {
                invalid!(self, span, "this name cannot stand in an expression")
            }
            Some(_) => {
                let found = self.narrowed_to_conversion(path);
                if found.is_empty() {
                    invalid!(self, span, "there is no such conversion function")
                } else {
                    self.build_found(found, name, written, is_open, span)
                }
            }
            None if is_open => match self.session.names.bytes(name) {
                b"__builtin_addressof" => match self.nested(Self::arguments)?[..] {
                    [operand] if self.is_dependent(operand) => self.dependent_operation("&", None, &[operand], span),
                    [operand] => self.build_address(operand, self.since(span)),
                    _ => invalid!(self, span, "{} takes one argument", name),
                },
                spelling if let Some(index) = TRAITS.iter().position(|row| row.0.as_bytes() == spelling) => {
                    self.nested(|this| this.trait_operands(index, span))?
                }
                _ => self.candidates_expression(name, Found::default(), written, None, true, span),
            },
            None => (self.refuse_missing(&path), self.error_expr(span)).1,
        })
    }

    /// All conversion functions go by one name, of which `operator T` means some.
    fn narrowed_to_conversion(&mut self, path: Path) -> Found {
        let mut found = path.found;
        if path.role == Role::Conversion && !self.unit.types.is_dependent(path.target) {
            for member in &mut found.members {
                if let Entity::Template(id) = member.entity {
                    member.entity =
                        self.deduce_conversion(id, path.target, path.span).map_or(member.entity, Entity::Function);
                }
            }
            let target = self.unit.types.canonical(path.target);
            found.members.retain(|it| match it.entity {
                Entity::Function(id) => self.unit.types.canonical(self.result_type(id)) == target,
                _ => true,
            });
        }
        found
    }

    fn trait_operands(&mut self, index: usize, span: Span) -> Parse<ExprId> {
        let (open, mut types) = (self.bump(), Vec::new());
        while !self.at(T::RParen) {
            self.list_element(Self::type_name, |_, ty, _| types.push(ty))?;
            if !self.eat(T::Comma) {
                break;
            }
        }
        let span = span.to(self.close(T::RParen, open)?);
        Ok(self.build_trait(index, &types, span))
    }

    /// The `(...)` or `{...}` after a type.
    fn construction(&mut self, ty: QualType, start: Span) -> Parse<ExprId> {
        let args: Arguments =
            if self.at(T::LBrace) { smallvec::smallvec![self.braced_list()?] } else { self.nested(Self::arguments)? };
        Ok(self.build_construction(ty, &args, self.since(start)))
    }

    fn named_cast(&mut self, kind: CastKind) -> Parse<ExprId> {
        let (start, angle) = (self.bump(), self.open(T::Less)?);
        let ty = self.type_name()?;
        self.close_angle(angle)?;
        let open = self.open(T::LParen)?;
        let operand = self.expression()?;
        let span = start.to(self.close(T::RParen, open)?);
        Ok(self.build_named_cast(kind, ty, operand, span))
    }

    fn noexcept_expression(&mut self) -> Parse<ExprId> {
        let (start, open) = (self.bump(), self.open(T::LParen)?);
        let operand = self.unevaluated(Self::expression)?;
        let span = start.to(self.close(T::RParen, open)?);
        if self.is_dependent(operand) || self.is_error(operand) {
            return Ok(if self.is_error(operand) {
                operand
            } else {
                self.dependent_operation("noexcept", None, &[operand], span)
            });
        }
        let operand = if self.unit.types.record(self.ty(operand)).is_some() {
            self.unevaluated(|this| this.materialize(operand))
        } else {
            operand
        };
        let holds = self.never_throws(operand);
        Ok(self.int_literal(holds.into(), QualType::BOOL, span))
    }

    fn new_expression(&mut self) -> Parse<ExprId> {
        let (start, is_global) = (self.span(), self.eat(T::ColonColon));
        if !self.at_cxx(X::New) {
            return self.cxx_primary();
        }
        self.bump();
        let placement =
            if self.at(T::LParen) && !self.at_parenthesized_type_id() { self.arguments()? } else { Arguments::new() };
        let mut ty = if self.at(T::LParen) {
            self.parenthesized_type()?.0
        } else {
            let specifiers = self.specifiers(Place::TypeName)?;
            self.pointer_operators(specifiers.ty)?
        };
        let mut lengths = Vec::new();
        while self.at(T::LBracket) {
            let open = self.bump();
            lengths.push((self.expression()?, self.close(T::RBracket, open)?));
        }
        lengths.into_iter().rev().for_each(|(len, span)| ty = self.build_array(ty, Some(len), span));
        let initializer = if self.at(T::Eq) { None } else { self.cxx_initializer()? };
        Ok(self.build_new(
            ty,
            &placement,
            initializer.as_ref().map(|(_, args)| &args[..]),
            is_global,
            self.since(start),
        ))
    }

    /// `sizeof...(pack)`, after the `sizeof`.
    pub(crate) fn pack_size(&mut self, start: Span) -> Parse<ExprId> {
        let (_, open, (name, at)) = (self.bump(), self.open(T::LParen)?, self.name("a parameter pack")?);
        let span = start.to(self.close(T::RParen, open)?);
        let Some(pack) = self.pack_named(name) else {
            return Ok(invalid!(self, at, "{} is not a parameter pack", name));
        };
        let elements = &self.cpp.packs[pack].elements;
        let Some(open) = elements.iter().find(|element| element.is_open).map(|element| element.entity) else {
            return Ok(self.size_literal(elements.len() as u64, span));
        };
        let operand = match open {
            Entity::Type(ty) => self.unit.types.term_of(ty).unwrap_or(Term::Name(name)),
            Entity::Unknown(term, _) => self.unit.types[term],
            Entity::Var(var) => self.parameter_position(var).map_or(Term::Name(name), Term::FunctionParameter),
            _ => Term::Name(name),
        };
        let operand = Argument::Term(self.unit.types.intern_term(operand));
        let operands = self.unit.types.intern_arguments(&[operand]);
        Ok(self.dependent_expr(Term::Operation("sizeof...", operands), span))
    }

    /// `&Class::field`, after the `&`, if that is what follows.
    pub(crate) fn member_address(&mut self, start: Span) -> Option<ExprId> {
        let (path, end) = self.at_long_path().then(|| self.peek_path())??;
        let Some(Entity::Field(field)) =
            path.found.first().filter(|_| matches!(path.qualifier, Some(Qualifier::Type(_))))
        else {
            return None;
        };
        if matches!(end.token().kind, T::Dot | T::Arrow | T::LBracket | T::LParen | T::PlusPlus | T::MinusMinus) {
            return None;
        }
        self.path(Mode::Expression).ok()?;
        self.check_named_access(path.found.members[0], path.found.naming, path.name, path.span);
        Some(self.member_pointer(field, self.since(start)))
    }

    /// What follows `.` or `->`, at `at`.
    pub(crate) fn member_access(&mut self, base: ExprId, is_arrow: bool, at: Span) -> Parse<ExprId> {
        let object = if is_arrow && !self.is_dependent(base) { self.arrow_object(base, at) } else { base };
        let ty = self.ty(object);
        let is_class = self.unit.types.record(ty).is_some();
        if self.at_name()
            && !is_class
            && !self.is_dependent(object)
            && !ty.is_error()
            && self.peek(1).kind != T::ColonColon
        {
            let (name, span) = self.name("a member's name")?;
            self.index_member_lookup(name, ty);
            let object = if self.pending(object).is_some() { self.rvalue(object) } else { object };
            let member = self.build_member(object, false, name, span);
            self.index_member(name, span, member);
            return Ok(member);
        }
        let is_usable = !is_class
            || self.class(self.unit.types.record(ty).ok_or(SyntaxError)?).scope.is_some()
            || self.require_complete(ty, at, "the object of this member");
        self.index_member_lookup(self.token().name, ty);
        let unknown = self.unit.types.dependent(Term::Name(Name::EMPTY));
        let path = self.path(Mode::Member(if !is_usable {
            QualType::ERROR
        } else if self.is_dependent(object) {
            unknown
        } else {
            ty.unqualified()
        }))?;
        let (name, written, span) = (path.name, path.written(), self.span_of(base).to(path.span));
        if path.is_invalid || !is_usable || ty.is_error() {
            return Ok(self.error_expr(span));
        }
        if self.is_dependent(object)
            || matches!(path.found.first(), Some(Entity::Unknown(..)))
            || self.unit.types.is_dependent(path.target)
        {
            let member = self.dependent_expr(Term::Name(name), path.span);
            return Ok(self.dependent_operation(if is_arrow { "->" } else { "." }, None, &[base, member], span));
        }
        if path.role == Role::Destructor {
            if self.derivation(ty, path.target).is_none() {
                return Ok(if path.target.is_error() {
                    self.error_expr(span)
                } else {
                    invalid!(self, path.span, "the object is not a {}", path.target)
                });
            }
            let object = if is_class { self.materialize(object) } else { object };
            let object = self.convert_to_base(object, path.target, true);
            return Ok(self.add_pending(Pending::Destructor(object), span));
        }
        let (at, qualifier) = (path.span, path.qualifier);
        let found = self.narrowed_to_conversion(path);
        if found.is_empty() {
            match self.unit.types.record(ty).filter(|_| self.cpp.here.trap.is_none()) {
                Some(record) => self.no_such_field(record, name, at),
                None => _ = error!(self, at, "{} has no member called {}", ty.unqualified(), name),
            }
            return Ok(self.error_expr(span));
        }
        if !self.is_unambiguous(&found, name, at) {
            return Ok(self.error_expr(span));
        }
        let object = match qualifier {
            Some(Qualifier::Type(base)) if self.unit.types.record(base).is_some() => {
                let place = self.materialize(object);
                self.convert_to_base(place, base, true)
            }
            _ => object,
        };
        let member =
            if self.is_error(object) { object } else { self.build_found_member(object, found, name, written, at) };
        self.index_member(name, at, member);
        Ok(member)
    }

    /// `12_km`, which calls `operator""_km`.
    pub(crate) fn user_literal(&mut self, literal: Name, span: Span) -> Option<ExprId> {
        let split = self.session.names.bytes(literal).iter().position(|&byte| byte == b'_')?;
        let text = self.session.names.text(literal).into_owned();
        let (digits, name) = (self.intern(text.get(..split)?), self.intern(&format!("operator\"\"{}", &text[split..])));
        let (value, found) =
            (self.build_number(digits, span), self.lookup_unqualified(name, crate::cxx::lookup::Wanted::NonMember));
        let scalar = if self.unit.types.is_integer(self.ty(value)) {
            oxcl_ast::Scalar::ULongLong
        } else {
            oxcl_ast::Scalar::LongDouble
        };
        let ty = QualType::scalar(scalar);
        let takes_value = |entity| {
            let Entity::Function(id) = entity else { return false };
            self.declared_signature(id)
                .is_some_and(|it| self.unit.types.list(it.params).iter().any(|&it| self.unit.types.same(it, ty)))
        };
        // An operator takes the value, or else the characters: as template arguments, or as a string (5.13.8).
        let (characters, argument) = match found.first() {
            _ if self.is_error(value) => (None, Some(value)),
            _ if found.members.iter().any(|it| takes_value(it.entity)) => (None, Some(self.convert_scalar(value, ty))),
            Some(Entity::Template(_)) => {
                let character = |byte: u8| oxcl_ast::Argument::Value(QualType::CHAR, byte.into());
                let characters: Vec<_> = text[..split].bytes().map(character).collect();
                (Some(self.unit.types.intern_arguments(&characters)), None)
            }
            _ => (None, Some(self.build_string(digits, span))),
        };
        let callee = self.candidates_expression(name, found, characters, None, false, span);
        Some(self.build_call(callee, argument.as_slice(), span))
    }
}
