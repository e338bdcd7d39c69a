//! Implicit conversions to types that are not classes (C++17 7).

use oxcl_ast::{Cast, Category, ExprId, ExprKind, QualType, Scalar, TypeKind};

use super::{Form, Traits};
use crate::{
    Sema,
    check::{Purpose, contains},
    cxx::class::ClassFlags,
    scope::Entity,
};

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn copy_initialize(&mut self, arg: ExprId, to: QualType, purpose: Purpose) -> ExprId {
        match (self.kind_of(arg), self.unit.types.kind(to)) {
            (TypeKind::Scalar(_), TypeKind::Scalar(_)) => self.convert_as_in_c(arg, to, purpose),
            _ => self.initialize_object(to, &[arg], Form::Copy, purpose, self.span_of(arg)),
        }
    }

    pub(super) fn convert_value(&mut self, arg: ExprId, to: QualType, form: Form, purpose: Purpose) -> ExprId {
        use TypeKind::{Enum, MemberPointer, NullPointer, Pointer};
        let arg = if self.unit.types.record(self.ty(arg)).is_some() {
            self.user_conversion(arg, to, form, purpose)
        } else {
            arg
        };
        let value = self.rvalue(arg);
        let (from, span) = (self.ty(value), self.span_of(value));
        if self.is_error(value) || self.unit.types.same(from, to) {
            return value;
        }
        let is_viable = self.standard_sequence(value, to).is_some();
        match (self.unit.types.kind(from), self.unit.types.kind(to)) {
            (NullPointer, TypeKind::Scalar(Scalar::Bool)) if form == Form::Direct => {
                self.constant_after(value, ExprKind::Int(0), to)
            }
            (NullPointer, _) | (_, NullPointer | MemberPointer(..)) if is_viable && self.is_null_pointer(value) => {
                self.constant_after(value, ExprKind::Zero, to)
            }
            (Pointer(a), Pointer(b)) if is_viable => self.upcast_pointer(value, a, b, to, true),
            (MemberPointer(..), _) if is_viable => self.convert_member_pointer(value, to),
            // C's message names both address spaces, and where each came from.
            (Pointer(a), Pointer(b)) if !contains(b.space(), a.space()) || self.changes_nested_space(a, b) => {
                self.convert_as_in_c(value, to, purpose)
            }
            (Pointer(_), Pointer(_)) => {
                let action = self.describe_conversion(value, to, purpose);
                let diagnostic = error!(self, span, "{action} needs a cast in C++");
                crate::check::note_parameter(diagnostic, purpose);
                self.error_expr(span)
            }
            (Enum(_), _) if !is_viable => self.refuse_conversion(value, to, purpose),
            (_, TypeKind::Atomic(_) | TypeKind::Opaque(_)) => self.convert_as_in_c(value, to, purpose),
            _ if is_viable => self.convert_as_in_c(value, to, purpose),
            _ => self.refuse_conversion(value, to, purpose),
        }
    }

    fn changes_nested_space(&self, a: QualType, b: QualType) -> bool {
        let types = &self.unit.types;
        types
            .pointee(a)
            .zip(types.pointee(b))
            .is_some_and(|(a, b)| a.space() != b.space() || self.changes_nested_space(a, b))
    }

    /// A constant of type `to`, once `value` has had its effects.
    fn constant_after(&mut self, value: ExprId, kind: ExprKind, to: QualType) -> ExprId {
        let span = self.span_of(value);
        let constant = self.prvalue(kind, to, span);
        match self.unit[value].kind {
            ExprKind::Zero | ExprKind::Int(_) | ExprKind::Cast(Cast::Load, _) => constant,
            _ => self.prvalue(ExprKind::Comma(value, constant), to, span),
        }
    }

    /// Converts a pointer to `from` into `ty`, a pointer to `to`, which may be a base of it.
    pub(super) fn upcast_pointer(
        &mut self,
        value: ExprId,
        from: QualType,
        to: QualType,
        ty: QualType,
        is_checked: bool,
    ) -> ExprId {
        if self.derivation(from, to).is_none_or(|distance| distance == 0) {
            return self.cast_node(Cast::Pointer, value, ty);
        }
        match self.usable_base_path(from, to, is_checked, self.span_of(value)) {
            Some(path) => self.rebased_pointer(value, self.path_offset(&path), ty),
            None => self.error_expr(self.span_of(value)),
        }
    }

    /// A pointer to a member as the integer that it is.
    pub(super) fn member_pointer_bits(&mut self, value: ExprId) -> ExprId {
        self.cast_node(Cast::Reinterpret, value, self.size_type())
    }

    /// To `bool`, or to a member of a derived class.
    fn convert_member_pointer(&mut self, value: ExprId, to: QualType) -> ExprId {
        let (from, span, bits) = (self.kind_of(value), self.span_of(value), self.member_pointer_bits(value));
        let (TypeKind::MemberPointer(_, base), TypeKind::MemberPointer(_, derived)) = (from, self.unit.types.kind(to))
        else {
            return self.convert_scalar(bits, to);
        };
        let Some(path) = self.usable_base_path(derived, base, true, span) else { return self.error_expr(span) };
        let offset = self.size_literal(self.path_offset(&path) as u64, span);
        let moved = self.with_value(bits, |this, read| {
            let (tested, kept, zero) = (read(this), read(this), this.size_literal(0, span));
            let sum = this.build_binary(oxcl_ast::BinaryOp::Add, kept, offset, span);
            this.build_conditional(tested, sum, zero, span)
        });
        self.cast_node(Cast::Reinterpret, moved, to)
    }

    /// Contextual conversion to `bool`, for the types that C does not have.
    pub(crate) fn cxx_condition(&mut self, value: ExprId) -> Option<ExprId> {
        let is_special =
            matches!(self.kind_of(value), TypeKind::Record(_) | TypeKind::NullPointer | TypeKind::MemberPointer(..))
                || self.is_scoped_enum(self.ty(value));
        is_special.then(|| self.convert_value(value, QualType::BOOL, Form::Direct, Purpose::Initialize))
    }

    /// The types that a class converts to implicitly, without templates.
    pub(super) fn conversion_targets(&mut self, arg: ExprId) -> Vec<QualType> {
        let mut targets = Vec::new();
        for member in self.conversion_functions(self.ty(arg)) {
            if let Entity::Function(id) = member.entity
                && !self.info(id).traits.contains(Traits::EXPLICIT)
                && self.object_sequence(arg, id).is_some()
            {
                let result = self.known_result(id, self.span_of(arg));
                targets.push(self.unit.types.canonical(result));
            }
        }
        targets
    }

    /// Converts a class to the one type that it can become among those that `accepts` (7/5).
    pub(crate) fn only_conversion(&mut self, arg: ExprId, accepts: impl Fn(&Self, QualType) -> bool) -> Option<ExprId> {
        self.unit.types.record(self.ty(arg))?;
        let mut targets = self.conversion_targets(arg);
        targets.iter_mut().for_each(|ty| *ty = self.decayed(self.unit.types.referent(*ty).unwrap_or(*ty)));
        targets.retain(|&ty| self.unit.types.record(ty).is_none() && accepts(self, ty));
        targets.dedup();
        if let [only] = targets[..] {
            Some(self.convert_value(arg, only, Form::Copy, Purpose::Initialize))
        } else {
            None
        }
    }

    /// An operand that is to be an integer, which a class may become.
    #[inline]
    pub(crate) fn integer_operand(&mut self, arg: ExprId) -> ExprId {
        let converted =
            if self.cxx { self.only_conversion(arg, |this, ty| this.unit.types.is_integer(ty)) } else { None };
        self.rvalue(converted.unwrap_or(arg))
    }

    /// The value of a place that an operator gave, without going through its address. `None` for any other.
    pub(crate) fn operator_value(&mut self, place: ExprId) -> Option<ExprId> {
        let expr = self.unit[place];
        if self.unit.types.is_aggregate(expr.ty) || self.is_function(expr.ty) {
            let copies =
                self.unit.types.record(expr.ty).is_some() && self.has_class_flag(expr.ty, ClassFlags::OWN_COPY);
            return copies.then(|| self.copy_initialize(place, expr.ty.unqualified(), Purpose::Initialize));
        }
        let kind = match expr.kind {
            ExprKind::Assign { .. } | ExprKind::Update { .. } => expr.kind,
            ExprKind::Comma(first, second) => ExprKind::Comma(first, self.rvalue(second)),
            ExprKind::Conditional { condition, then, otherwise } => {
                ExprKind::Conditional { condition, then: self.rvalue(then), otherwise: self.rvalue(otherwise) }
            }
            _ => return None,
        };
        self.unit[place] = oxcl_ast::Expr { kind, ty: expr.ty.unqualified(), category: Category::PrValue, ..expr };
        Some(place)
    }

    /// A discarded class is still destroyed, and a discarded assignment needs no address.
    pub(crate) fn cxx_discard(&mut self, value: ExprId) -> Option<ExprId> {
        let expr = self.unit[value];
        match (expr.kind, self.unit.types.record(expr.ty)) {
            (_, Some(_))
                if !expr.is_place()
                    && self.cpp.here.unevaluated == 0
                    && self.has_class_flag(expr.ty, ClassFlags::OWN_DESTRUCTION) =>
            {
                Some(self.materialize(value))
            }
            (_, Some(_)) => Some(value),
            (ExprKind::Assign { .. } | ExprKind::Update { .. }, _) if expr.is_place() => self.operator_value(value),
            _ => None,
        }
    }
}
