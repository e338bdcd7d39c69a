//! Operands that are never evaluated, on which conversions and overloads are tried.

use oxcl_ast::{Category, ExprId, ExprKind, QualType, Reference, TypeKind};
use oxcl_base::Span;

use crate::{Sema, check::Pending};

impl Sema<'_, '_> {
    /// An expression of this type and category, which is never evaluated.
    pub(in crate::cxx) fn value_of_type(&mut self, ty: QualType, category: Category, span: Span) -> ExprId {
        let ty = if category == Category::PrValue { ty.unqualified() } else { ty };
        self.add_expr(ExprKind::Error, ty, category, span)
    }

    /// An expression like the result of a function that returns `ty`.
    pub(in crate::cxx) fn result_of_type(&mut self, ty: QualType, span: Span) -> ExprId {
        match self.unit.types.kind(ty) {
            TypeKind::Reference(referent, Reference::LValue) => self.value_of_type(referent, Category::LValue, span),
            TypeKind::Reference(referent, _) => self.value_of_type(referent, Category::XValue, span),
            _ => self.value_of_type(ty, Category::PrValue, span),
        }
    }

    /// A copy of an operand to try something on, since conversions change some nodes in place.
    pub(in crate::cxx) fn stand_in(&mut self, expr: ExprId) -> ExprId {
        let node = self.unit[expr];
        match (self.pending(expr).cloned(), node.kind) {
            (Some(Pending::Braces(items)), _) => {
                let copies: Vec<_> = (0..items.len()).map(|index| self.stand_in(self.unit[items][index])).collect();
                let (copies, original) = (self.unit.expr_lists.add(copies), self.original_list(items));
                self.cpp.list_originals.insert(copies, original);
                self.add_pending(Pending::Braces(copies), node.span)
            }
            (Some(Pending::Designated { path, value }), _) => {
                let value = self.stand_in(value);
                self.add_pending(Pending::Designated { path, value }, node.span)
            }
            (_, ExprKind::Conditional { .. } | ExprKind::Comma(..)) if node.is_place() => {
                self.value_of_type(node.ty, node.category, node.span)
            }
            _ => self.unit.exprs.push_and_get_key(node),
        }
    }
}
