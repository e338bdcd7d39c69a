//! Questions about types: `sizeof`, `_Alignof`, `vec_step`, `offsetof`, `typeof` and static assertions.

use oxcl_ast::{ExprId, ExprKind, QualType, TypeKind};
use oxcl_base::{Name, Span};

use super::Designator;
use crate::Sema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Size,
    Align,
    VecStep,
}

impl Measure {
    fn spelling(self) -> &'static str {
        ["sizeof", "alignof", "vec_step"][self as usize]
    }
}

impl Sema<'_, '_> {
    /// `size_t`.
    pub(crate) fn size_type(&self) -> QualType {
        QualType::scalar(self.unit.types.size_type())
    }

    pub(crate) fn size_literal(&mut self, value: u64, span: Span) -> ExprId {
        let scalar = self.unit.types.size_type();
        self.int_literal(scalar.wrap(value), QualType::scalar(scalar), span)
    }

    pub(crate) fn build_measure(&mut self, measure: Measure, ty: QualType, span: Span) -> ExprId {
        if self.unit.types.is_dependent(ty) {
            return self.dependent_operation(measure.spelling(), Some(ty), &[], span);
        }
        let ty = self.unit.types.referent(ty).unwrap_or(ty);
        let value = match (measure, self.unit.types.kind(ty)) {
            (_, TypeKind::Error) => return self.error_expr(span),
            (Measure::VecStep, TypeKind::Vector(_, len)) => len.next_power_of_two().into(),
            (Measure::VecStep, TypeKind::Scalar(_) | TypeKind::Enum(_) | TypeKind::Void) => 1,
            (Measure::VecStep, _) => return invalid!(self, span, "'vec_step' needs a scalar or a vector, not {}", ty),
            (Measure::Align, TypeKind::Array(element, _)) if self.require_complete(element, span, "this operand") => {
                self.unit.types.align(ty).into()
            }
            _ if !self.require_complete(ty, span, "this operand") => return self.error_expr(span),
            (Measure::Size, _) => self.unit.types.size(ty),
            (Measure::Align, _) => self.unit.types.align(ty).into(),
        };
        self.size_literal(value, span)
    }

    pub(crate) fn build_measure_of(&mut self, measure: Measure, operand: ExprId, span: Span) -> ExprId {
        if self.is_dependent(operand) {
            return self.dependent_operation(measure.spelling(), None, &[operand], span);
        }
        let declared = match self.unit[operand].kind {
            ExprKind::Member { field, .. } if self.unit.types[field].bits.is_some() => {
                return invalid!(self, span, "a bit-field has no size or alignment of its own");
            }
            ExprKind::Var(var) => self.unit[var].align,
            ExprKind::Member { field, .. } => self.members.alignment(field),
            _ => None,
        };
        match (measure, declared) {
            (Measure::Align, Some(align)) => self.size_literal(align.into(), span),
            _ => {
                let ty = self.type_of_operand(operand);
                self.build_measure(measure, ty, span)
            }
        }
    }

    /// The type of an operand that is not evaluated.
    pub(crate) fn type_of_operand(&mut self, operand: ExprId) -> QualType {
        let operand =
            if self.pending(operand).is_some() && !self.is_dependent(operand) { self.rvalue(operand) } else { operand };
        self.ty(operand)
    }

    pub(crate) fn build_offsetof(&mut self, ty: QualType, path: &[Designator], span: Span) -> ExprId {
        if self.unit.types.is_dependent(ty) {
            return self.dependent_operation("__builtin_offsetof", Some(ty), &[], span);
        }
        let pointer = self.unit.types.pointer_to(ty.in_space(oxcl_base::AddressSpace::Global));
        let null = self.prvalue(ExprKind::Zero, pointer, span);
        let mut place = self.build_prefix(super::Prefix::Deref, null, span);
        for &step in path {
            place = match step {
                Designator::Field(name, at) => self.build_member(place, false, name, at),
                Designator::Range(index, _) => self.build_index(place, index, span),
            };
        }
        let address = self.build_address(place, span);
        let offset = self.build_cast(self.size_type(), address, span);
        self.try_integer(offset).map_or(offset, |offset| self.size_literal(offset as u64, span))
    }

    pub(crate) fn check_static_assertion(&mut self, condition: ExprId, message: Option<Name>) {
        if self.integer_constant(condition, "a static assertion") == Some(0) {
            self.refuse_assertion(self.span_of(condition), message);
        }
    }

    pub(crate) fn refuse_assertion(&mut self, span: Span, message: Option<Name>) {
        let message = message.map(|message| self.session.names.text(message)).filter(|message| !message.is_empty());
        let message = message.map(|message| format!(": {message}")).unwrap_or_default();
        error!(self, span, "static assertion failed{message}");
    }
}
