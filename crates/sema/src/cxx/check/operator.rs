//! Operators, which classes and enumerations may overload (C++17 16.3.1.2, 16.5, 16.6).

use oxcl_ast::{BinaryOp, Category, ExprId, ExprKind, QualType, Reference, TypeKind};
use oxcl_base::{AddressSpace, Span};

use super::{
    Form,
    overload::{Call, Choice, Set},
};
use crate::{
    Sema,
    check::{Infix, Prefix, Purpose},
    cxx::{class::ClassFlags, lookup::Wanted},
};

/// What overload resolution made of an operator.
enum Outcome {
    /// A call, or an error.
    Done(ExprId),
    /// The built-in operator, with operands that are no longer classes if they could be converted.
    Builtin([ExprId; 2]),
}

impl Infix {
    pub(in crate::cxx) fn spelling(self) -> &'static str {
        match self {
            Self::Binary(op) => op.spelling(),
            Self::Logical(op) => op.spelling(),
            Self::Assign => "=",
            Self::Update(op) => ["+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="][op as usize],
            Self::Comma => ",",
        }
    }
}

impl Sema<'_, '_> {
    #[inline]
    fn may_overload(&self, operand: ExprId) -> bool {
        matches!(self.kind_of(operand), TypeKind::Record(_) | TypeKind::Enum(_))
    }

    /// `builtin` gives the operand types of the built-in operator for operands of two types, if there is one.
    fn resolve_operator(
        &mut self,
        operator: &'static str,
        operands: &[ExprId],
        at: Span,
        span: Span,
        builtin: impl Fn(&mut Self, QualType, QualType) -> Option<[QualType; 2]>,
    ) -> Outcome {
        let mut pair = [operands[0], operands[operands.len() - 1]];
        if operands.iter().any(|&operand| self.is_error(operand)) {
            return Outcome::Done(self.error_expr(span));
        }
        if self.any_dependent(operands) {
            return Outcome::Done(self.dependent_operation(operator, None, operands, span));
        }
        if !operands.iter().any(|&operand| self.may_overload(operand)) {
            return Outcome::Builtin(pair);
        }
        let (name, mut set) = (self.intern(&format!("operator{operator}")), Set::default());
        let naming = self.unit.types.record(self.ty(pair[0]));
        if let Some(record) = naming {
            self.try_complete(self.ty(pair[0]), at);
            for member in self.lookup_member(record, name).members {
                self.consider(&mut set, member, Call::new(Some(pair[0]), &operands[1..], span));
            }
        }
        if operator != "[]" {
            let mut others = self.lookup_unqualified(name, Wanted::NonMember).members;
            self.add_associated(name, operands, &mut others);
            others.into_iter().for_each(|member| self.consider(&mut set, member, Call::new(None, operands, span)));
        }
        if operands.iter().all(|&operand| self.unit.types.record(self.ty(operand)).is_none()) {
            // With no class among the operands, only a function that takes an enumeration competes.
            let takes_enum = |id| {
                self.declared_signature(id).is_some_and(|it| {
                    self.unit.types.list(it.params).iter().any(|&ty| {
                        matches!(self.unit.types.kind(self.unit.types.referent(ty).unwrap_or(ty)), TypeKind::Enum(_))
                    })
                })
            };
            set.retain(|candidate| candidate.function.is_some_and(takes_enum));
            if set.is_empty() {
                return Outcome::Builtin(pair);
            }
        }
        let has_functions = !set.has_no_candidates();
        let [firsts, seconds] = pair.map(|operand| self.operand_types(operand));
        for (&a, &b) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
            if let Some(types) = builtin(self, a, b).filter(|_| operands.len() == 2 || a == b) {
                self.consider_builtin(&mut set, types, operands);
            }
        }
        match self.choose(&set) {
            Choice::Best(best) => match best.function {
                Some(function) if best.member.class.is_some() => {
                    self.check_named_access(best.member, naming, name, at);
                    Outcome::Done(self.call_chosen(function, Some(pair[0]), &operands[1..], span))
                }
                Some(function) => Outcome::Done(self.call_chosen(function, None, operands, span)),
                None => {
                    for (operand, ty) in pair.iter_mut().zip(best.operands).take(operands.len()) {
                        if self.unit.types.record(self.ty(*operand)).is_some() {
                            let value = self.convert(*operand, ty, Purpose::Initialize);
                            *operand = self.referred(value, ty);
                        }
                    }
                    Outcome::Builtin(pair)
                }
            },
            Choice::None
                if !has_functions
                    || matches!(operator, "," | "&&" | "||" | "!")
                    || (operator, operands.len()) == ("&", 1) =>
            {
                Outcome::Builtin(pair)
            }
            failure => Outcome::Done(self.refuse_choice(
                failure,
                &set,
                &format!("the operator '{operator}'"),
                Call::new(None, operands, span),
                at,
            )),
        }
    }

    /// The types that an operand could have for a built-in operator. An lvalue's is a reference.
    fn operand_types(&mut self, operand: ExprId) -> Vec<QualType> {
        let ty = self.unit.types.canonical(self.ty(operand));
        match self.unit[operand].category {
            _ if self.unit.types.record(ty).is_some() => self.conversion_targets(operand),
            Category::LValue if self.is_addressable(operand) => {
                vec![self.unit.types.intern(TypeKind::Reference(ty, Reference::LValue))]
            }
            _ => vec![ty.unqualified()],
        }
    }

    /// The type in which a built-in operator takes the value of such an operand.
    fn value_operand(&mut self, ty: QualType) -> Option<QualType> {
        let ty = self.decayed(self.unit.types.referent(ty).unwrap_or(ty));
        match self.unit.types.kind(ty) {
            TypeKind::Vector(..) | TypeKind::Pointer(_) | TypeKind::NullPointer => Some(ty),
            _ if self.is_scoped_enum(ty) => Some(ty),
            _ => self.promoted_scalar(ty).map(QualType::scalar),
        }
    }

    fn binary_operands(&mut self, op: Infix, a: QualType, b: QualType) -> Option<[QualType; 2]> {
        let bare = |ty| self.unit.types.referent(ty).unwrap_or(ty).unqualified();
        match op {
            Infix::Binary(op)
                if op.is_comparison()
                    && bare(a) == bare(b)
                    && matches!(self.unit.types.kind(bare(a)), TypeKind::Enum(_)) =>
            {
                Some([bare(a); 2])
            }
            Infix::Binary(op) => {
                let (a, b) = (self.value_operand(a)?, self.value_operand(b)?);
                let is_pointer = |ty| matches!(self.unit.types.kind(ty), TypeKind::Pointer(_) | TypeKind::NullPointer);
                let takes_pointers = op.is_comparison() || matches!(op, BinaryOp::Add | BinaryOp::Sub);
                let is_valid = if is_pointer(a) || is_pointer(b) {
                    takes_pointers
                } else {
                    self.operation_type(op, a, b).is_some()
                };
                (is_valid && !self.is_scoped_enum(a) && !self.is_scoped_enum(b)).then_some([a, b])
            }
            Infix::Update(_) if !matches!(self.unit.types.kind(bare(a)), TypeKind::Enum(_)) => {
                Some([a, self.value_operand(b)?])
            }
            _ => None,
        }
    }

    pub(crate) fn cxx_infix(&mut self, op: Infix, left: ExprId, right: ExprId, at: Span) -> ExprId {
        let span = self.span_over(left, right);
        let is_plain = |operand| matches!(self.kind_of(operand), TypeKind::Scalar(_) | TypeKind::Vector(..));
        let [left, right] = match op {
            _ if is_plain(left) && is_plain(right) => [left, right],
            Infix::Assign if !self.any_dependent(&[left, right]) && !self.is_error(right) => match self.kind_of(left) {
                TypeKind::Record(_) => return self.assign_class(left, right, at, span),
                _ => [left, right],
            },
            _ => match self
                .resolve_operator(op.spelling(), &[left, right], at, span, |this, a, b| this.binary_operands(op, a, b))
            {
                Outcome::Done(result) => return result,
                Outcome::Builtin(pair) => match self.builtin_operands(op, pair, at) {
                    Ok(pair) => pair,
                    Err(result) => return result,
                },
            },
        };
        let result = match op {
            Infix::Binary(op) => return self.build_binary(op, left, right, at),
            Infix::Logical(op) => return self.build_logical(op, left, right, at),
            Infix::Comma => {
                let (left, right) =
                    (self.discard(left), if self.pending(right).is_some() { self.rvalue(right) } else { right });
                return self.add_expr(ExprKind::Comma(left, right), self.ty(right), self.unit[right].category, span);
            }
            Infix::Assign => self.build_assignment(left, right, at),
            Infix::Update(op) => self.build_update(op, left, right, at),
        };
        self.as_target(result)
    }

    /// An assignment or a prefix step gives its target.
    fn as_target(&mut self, result: ExprId) -> ExprId {
        if let ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } = self.unit[result].kind {
            let ty = self.ty(target);
            (self.unit[result].ty, self.unit[result].category) = (ty, Category::LValue);
        }
        result
    }

    /// Brings the operands of a built-in operator to types that C knows. Fails with an error if there are none.
    fn builtin_operands(&mut self, op: Infix, pair: [ExprId; 2], at: Span) -> Result<[ExprId; 2], ExprId> {
        use TypeKind::{Enum, MemberPointer, NullPointer, Pointer};
        let [left, right] = pair;
        let has_scoped = pair.iter().any(|&operand| self.is_scoped_enum(self.ty(operand)));
        let compares = matches!(op, Infix::Binary(op) if op.is_comparison());
        let [a, b] = pair.map(|operand| self.decayed(self.ty(operand))).map(|ty| self.unit.types.kind(ty));
        match (op, a, b) {
            (Infix::Comma | Infix::Assign, ..) => Ok(pair),
            (Infix::Logical(_), ..) => Ok(pair.map(|operand| self.cxx_condition(operand).unwrap_or(operand))),
            (_, Enum(_), Enum(_)) if compares && a == b => Ok(pair.map(|operand| self.rvalue(operand))),
            (Infix::Update(_), Enum(_), _) => Err(self.refuse_operands(op.spelling(), left, right, at)),
            _ if has_scoped => Err(self.refuse_operands(op.spelling(), left, right, at)),
            (Infix::Update(_), ..) => Ok([left, self.promote_enum(right)]),
            (_, Pointer(_), Pointer(_))
            | (_, MemberPointer(..) | NullPointer, _)
            | (_, _, MemberPointer(..) | NullPointer)
                if compares =>
            {
                let Some(ty) = self.composite_pointer(left, right) else { return Ok(pair) };
                let pair = pair.map(|operand| self.convert(operand, ty, Purpose::Initialize));
                Ok(if self.unit.types.pointee(ty).is_some() {
                    pair
                } else {
                    pair.map(|operand| self.member_pointer_bits(operand))
                })
            }
            _ => Ok(pair.map(|operand| self.promote_enum(operand))),
        }
    }

    fn promote_enum(&mut self, operand: ExprId) -> ExprId {
        if !matches!(self.kind_of(operand), TypeKind::Enum(_)) {
            return operand;
        }
        let value = self.rvalue(operand);
        self.promote(value)
    }

    /// The type that two pointers, or a pointer and a null, both convert to (8/4).
    pub(super) fn composite_pointer(&mut self, left: ExprId, right: ExprId) -> Option<QualType> {
        let [a, b] = [left, right].map(|operand| self.decayed(self.ty(operand)));
        let widened = |this: &mut Self, ty: QualType, other: QualType| match this
            .unit
            .types
            .pointee(ty)
            .zip(this.unit.types.pointee(other))
        {
            Some((own, theirs)) => {
                let space =
                    if crate::check::contains(theirs.space(), own.space()) { theirs.space() } else { own.space() };
                let pointee = own.qualified(theirs.qualifiers().cvr());
                this.unit.types.pointer_to(space.map_or(pointee, |space| pointee.in_space(space)))
            }
            None => ty,
        };
        [widened(self, a, b), widened(self, b, a)].into_iter().find(|&ty| {
            matches!(
                self.unit.types.kind(ty),
                TypeKind::Pointer(_) | TypeKind::MemberPointer(..) | TypeKind::NullPointer
            ) && [left, right].into_iter().all(|operand| self.standard_sequence(operand, ty).is_some())
        })
    }

    fn assign_class(&mut self, target: ExprId, source: ExprId, at: Span, span: Span) -> ExprId {
        let ty = self.ty(target);
        self.try_complete(ty, at);
        let is_plain = !self.has_class_flag(ty, ClassFlags::OWN_ASSIGNMENT | ClassFlags::OWN_COPY)
            && self.unit[target].category == Category::LValue
            && ty.space() != Some(AddressSpace::Constant)
            && !ty.is_const()
            && !ty.is_volatile()
            && self.unit.types.same(self.ty(source), ty);
        if !is_plain {
            return self.member_operator("=", target, &[source], at, span);
        }
        match self.initialize_object(ty.unqualified(), &[source], Form::Copy, Purpose::Assign(target), span) {
            value if self.is_error(value) => value,
            value => {
                let value = if self.has_class_flag(ty, ClassFlags::OWN_DESTRUCTION) && !self.unit[source].is_place() {
                    let place = self.materialize(value);
                    self.cast_node(oxcl_ast::Cast::Load, place, ty)
                } else {
                    value
                };
                self.lvalue(ExprKind::Assign { target, value }, ty, span)
            }
        }
    }

    pub(crate) fn cxx_prefix(&mut self, op: Prefix, operand: ExprId, at: Span) -> ExprId {
        let span = at.to(self.span_of(operand));
        let builtin = |this: &mut Self, ty: QualType, _| match op {
            Prefix::AddressOf | Prefix::Not => None,
            Prefix::Step(_) => this
                .unit
                .types
                .referent(ty)
                .filter(|&it| !matches!(this.unit.types.kind(it), TypeKind::Enum(_)))
                .map(|_| [ty; 2]),
            _ => this
                .value_operand(ty)
                .filter(|&ty| this.unit.types.pointee(ty).is_some() == (op == Prefix::Deref))
                .map(|ty| [ty; 2]),
        };
        let operand = match self.resolve_operator(op.spelling(), &[operand], at, span, builtin) {
            Outcome::Done(result) => return result,
            Outcome::Builtin([operand, _]) => self.single_function(operand),
        };
        let operand = match op {
            Prefix::Not => self.cxx_condition(operand).unwrap_or(operand),
            Prefix::Plus | Prefix::Minus | Prefix::Complement if self.is_scoped_enum(self.ty(operand)) => {
                return invalid!(self, span, "a scoped enumeration is not a number: cast it first");
            }
            Prefix::Plus
                if self
                    .unit
                    .types
                    .pointee(self.ty(operand))
                    .or(self.unit.types.element(self.ty(operand)))
                    .is_some() =>
            {
                return self.rvalue(operand);
            }
            Prefix::Deref
                if self
                    .unit
                    .types
                    .pointee(self.ty(operand))
                    .is_some_and(|pointee| self.unit.types.is_void(pointee)) =>
            {
                return invalid!(self, span, "a pointer to 'void' cannot be dereferenced");
            }
            _ => operand,
        };
        let result = self.builtin_prefix(op, operand, at);
        if matches!(op, Prefix::Step(_)) { self.as_target(result) } else { result }
    }

    /// The postfix `++` or `--`, unless it is the built-in one on the operand as it is.
    pub(crate) fn cxx_postfix(&mut self, op: BinaryOp, operand: ExprId, at: Span) -> Result<ExprId, ExprId> {
        if !self.may_overload(operand) && !self.is_dependent(operand) {
            return Err(operand);
        }
        let (zero, span) = (self.int_literal(0, QualType::INT, at), self.span_of(operand).to(at));
        let builtin = |this: &mut Self, ty: QualType, _| {
            this.unit
                .types
                .referent(ty)
                .filter(|&it| !matches!(this.unit.types.kind(it), TypeKind::Enum(_)))
                .map(|_| [ty, QualType::INT])
        };
        match self.resolve_operator(Prefix::Step(op).spelling(), &[operand, zero], at, span, builtin) {
            Outcome::Done(result) => Ok(result),
            Outcome::Builtin([operand, _]) => Err(operand),
        }
    }

    /// The subscript, or the operands of the built-in one.
    pub(crate) fn cxx_index(&mut self, base: ExprId, index: ExprId, at: Span) -> Result<ExprId, [ExprId; 2]> {
        let span = self.span_of(base).to(at);
        let builtin = |this: &mut Self, a, b| {
            let (a, b) = (this.value_operand(a)?, this.value_operand(b)?);
            let is_valid = this.unit.types.is_integer(b)
                && !this.is_scoped_enum(b)
                && (this.unit.types.pointee(a).is_some() || this.unit.types.is_vector(a));
            is_valid.then_some([
                a,
                if this.unit.types.is_vector(a) { b } else { QualType::scalar(this.unit.types.size_type().mask()) },
            ])
        };
        match self.resolve_operator("[]", &[base, index], at, span, builtin) {
            Outcome::Done(result) => Ok(result),
            Outcome::Builtin([_, index]) if self.is_scoped_enum(self.ty(index)) => {
                Ok(invalid!(self, at, "a scoped enumeration is not a subscript: cast it first"))
            }
            Outcome::Builtin(pair) => Err(pair),
        }
    }

    /// `left .* right` or `left ->* right`.
    pub(crate) fn build_member_access(&mut self, left: ExprId, right: ExprId, is_arrow: bool, at: Span) -> ExprId {
        let span = self.span_over(left, right);
        if self.any_dependent(&[left, right]) {
            return self.dependent_operation(if is_arrow { "->*" } else { ".*" }, None, &[left, right], span);
        }
        if is_arrow
            && let Outcome::Done(result) = self.resolve_operator("->*", &[left, right], at, span, |_, _, _| None)
        {
            return result;
        }
        let (object, pointer) = (
            if is_arrow { self.build_prefix(Prefix::Deref, left, at) } else { self.materialize(left) },
            self.rvalue(right),
        );
        match self.kind_of(pointer) {
            _ if self.is_error(object) || self.is_error(pointer) => self.error_expr(span),
            TypeKind::MemberPointer(member, class)
                if !self.is_function(member) && self.derivation(self.ty(object), class).is_some() =>
            {
                let oxcl_ast::Expr { ty, category, .. } = self.unit[object];
                let (object, bits, one) = (
                    self.convert_to_base(object, class, true),
                    self.member_pointer_bits(pointer),
                    self.size_literal(1, span),
                );
                let (start, offset, ty) = (
                    self.address_of(object, span),
                    self.build_binary(BinaryOp::Sub, bits, one, at),
                    member.qualified(ty.qualifiers()),
                );
                let pointer_type = self.unit.types.pointer_to(ty);
                let address = self.moved_pointer(start, offset, pointer_type);
                self.add_expr(ExprKind::Deref(address), ty, category, span)
            }
            _ => self.refuse_operands(if is_arrow { "->*" } else { ".*" }, left, pointer, at),
        }
    }
}
