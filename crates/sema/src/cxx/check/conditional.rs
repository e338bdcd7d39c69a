//! The conditional operator (C++17 8.16).

use oxcl_ast::{Category, ExprId, ExprKind, QualType, TypeKind};
use oxcl_base::Span;

use crate::{Sema, check::Purpose};

impl Sema<'_, '_> {
    /// The expression, or its operands for the rules of C.
    pub(crate) fn cxx_conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        at: Span,
    ) -> Result<ExprId, [ExprId; 3]> {
        let (span, operands) = (self.span_over(condition, otherwise), [condition, then, otherwise]);
        if self.any_dependent(&operands) {
            return Ok(self.dependent_operation("?", None, &operands, span));
        }
        if self.unit.types.is_vector(self.ty(condition))
            || operands.iter().any(|&it| self.is_error(it) || self.pending(it).is_some())
        {
            return Err(operands);
        }
        let condition = self.condition_value(condition);
        let Some([then, otherwise]) = self.matched_classes([then, otherwise]).filter(|_| !self.is_error(condition))
        else {
            return Ok(if self.is_error(condition) {
                condition
            } else {
                self.refuse_operands("?:", then, otherwise, at)
            });
        };
        let (a, b) = (self.unit[then], self.unit[otherwise]);
        let same_type = self.unit.types.same(a.ty, b.ty);
        if same_type
            && a.is_place()
            && a.category == b.category
            && a.ty.space() == b.ty.space()
            && self.is_addressable(then)
            && self.is_addressable(otherwise)
        {
            return Ok(self.add_expr(
                ExprKind::Conditional { condition, then, otherwise },
                a.ty.qualified(b.ty.qualifiers()),
                a.category,
                span,
            ));
        }
        let ty = match self.unit.types.kind(a.ty) {
            TypeKind::Scalar(_) | TypeKind::Enum(_) | TypeKind::Record(_) if same_type => Some(a.ty.unqualified()),
            _ if self.is_scoped_enum(a.ty) || self.is_scoped_enum(b.ty) => {
                return Ok(self.refuse_operands("?:", then, otherwise, at));
            }
            _ => self.composite_pointer(then, otherwise),
        };
        let Some(ty) = ty else {
            let [then, otherwise] = [then, otherwise].map(|it| self.rvalue(it)).map(|it| self.promote(it));
            return Err([condition, then, otherwise]);
        };
        let [then, otherwise] = [then, otherwise].map(|branch| self.convert(branch, ty, Purpose::Initialize));
        let ty = if self.is_error(then) || self.is_error(otherwise) { QualType::ERROR } else { ty };
        Ok(self.add_expr(ExprKind::Conditional { condition, then, otherwise }, ty, Category::PrValue, span))
    }

    /// Where a class meets another type, exactly one must convert to the other, or both to numbers.
    fn matched_classes(&mut self, branches: [ExprId; 2]) -> Option<[ExprId; 2]> {
        let [a, b] = branches;
        if self.unit.types.same(self.ty(a), self.ty(b))
            || branches.iter().all(|&it| self.unit.types.record(self.ty(it)).is_none())
        {
            return Some(branches);
        }
        let target = |this: &mut Self, from: ExprId, to: ExprId| {
            let is_base = this.derivation(this.ty(from), this.ty(to)).is_some();
            let ty = this.decayed(this.ty(to));
            (is_base
                || (this.derivation(this.ty(to), this.ty(from)).is_none() && this.sequence(from, ty, true).is_some()))
            .then_some((ty, is_base))
        };
        let apply = |this: &mut Self, from: ExprId, (ty, is_base)| match is_base && this.unit[from].is_place() {
            true => this.convert_to_base(from, ty, true),
            false => this.convert(from, ty, Purpose::Initialize),
        };
        match (target(self, a, b), target(self, b, a)) {
            (Some(way), None) => Some([apply(self, a, way), b]),
            (None, Some(way)) => Some([a, apply(self, b, way)]),
            (Some(_), Some(_)) => None,
            (None, None) => Some([self.only_conversion(a, |_, _| true)?, self.only_conversion(b, |_, _| true)?]),
        }
    }
}
