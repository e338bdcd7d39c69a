//! The conditional operator (C99 6.5.15; OpenCL C 3.0, "Ternary Selection Operator").

use oxcl_ast::{Cast, ExprId, ExprKind, QualType, Scalar, StmtKind, TypeKind};
use oxcl_base::{AddressSpace, Span};

use super::{binary::wider, convert::Pointees};
use crate::Sema;

impl Sema<'_, '_> {
    pub(crate) fn build_conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, at: Span) -> ExprId {
        let span = self.span_over(condition, otherwise);
        let operands = if self.cxx {
            self.cxx_conditional(condition, then, otherwise, at)
        } else {
            Err([condition, then, otherwise])
        };
        let [condition, then, otherwise] = match operands {
            Ok(result) => return result,
            Err(operands) => operands.map(|operand| self.rvalue(operand)),
        };
        if self.is_error(condition) || self.is_error(then) || self.is_error(otherwise) {
            return self.error_expr(span);
        }
        if self.unit.types.lanes(self.ty(condition)).is_some_and(|(element, _)| element.is_float()) && !self.cxx {
            error!(self, at, "the condition of '?:' cannot be of the floating-point type {}", condition)
                .help("compare it with zero");
            return self.error_expr(span);
        }
        let (condition, branches) = match self.kind_of(condition) {
            TypeKind::Vector(element, len) => (condition, self.lane_branches(element, len, then, otherwise, at)),
            _ => (self.condition_value(condition), self.unify_branches(then, otherwise, at)),
        };
        match branches {
            Some((then, otherwise)) if !self.is_error(condition) => {
                self.prvalue(ExprKind::Conditional { condition, then, otherwise }, self.ty(then), span)
            }
            _ => self.error_expr(span),
        }
    }

    /// GNU's `value ?: otherwise`, which evaluates `value` once.
    pub(crate) fn build_fallback(&mut self, value: ExprId, otherwise: ExprId, at: Span) -> ExprId {
        let value = self.rvalue(value);
        let span = self.span_over(value, otherwise);
        if let Some(constant) = self.try_integer(value) {
            let again = self.int_literal(constant as u64, self.ty(value), span);
            return self.build_conditional(value, again, otherwise, at);
        }
        let ty = self.ty(value).in_space(AddressSpace::Private);
        let var = self.hidden_var(ty, value, span);
        let (condition, then) = (self.lvalue(ExprKind::Var(var), ty, span), self.lvalue(ExprKind::Var(var), ty, span));
        let result = self.build_conditional(condition, then, otherwise, at);
        let declaration = self.add_stmt(StmtKind::Declare(var), span);
        let body = self.unit.stmt_lists.add([declaration]);
        self.prvalue(ExprKind::Statements { body, result: Some(result) }, self.ty(result), span)
    }

    fn lane_branches(
        &mut self,
        mask: Scalar,
        len: u16,
        then: ExprId,
        otherwise: ExprId,
        at: Span,
    ) -> Option<(ExprId, ExprId)> {
        let (a, b) = (self.ty(then), self.ty(otherwise));
        let ty = match (self.unit.types.scalar(a), self.unit.types.scalar(b)) {
            (Some(a), Some(b)) => Some(self.unit.types.vector_of(wider(a, b), len)),
            _ => self.common_vector_type(a, b),
        };
        let Some(ty) = ty else { return self.refuse_branches(then, otherwise, at) };
        if self.unit.types.lanes(ty).is_some_and(|(element, lanes)| (element.bytes(), lanes) != (mask.bytes(), len)) {
            let condition = self.unit.types.vector_of(mask, len);
            error!(
                self,
                at, "the condition {} and the result {} must have as many lanes, of the same size", condition, ty
            );
            return None;
        }
        Some((self.as_operand(then, ty), self.as_operand(otherwise, ty)))
    }

    fn unify_branches(&mut self, then: ExprId, otherwise: ExprId, at: Span) -> Option<(ExprId, ExprId)> {
        use TypeKind::{Block, Pointer, Void};
        let (a, b) = (self.ty(then), self.ty(otherwise));
        if let Some(ty) = self.type_for_operands(oxcl_ast::BinaryOp::Add, then, otherwise) {
            return Some((self.as_operand(then, ty), self.as_operand(otherwise, ty)));
        }
        let types = &self.unit.types;
        let (a_integer, b_integer) = (types.is_integer(a), types.is_integer(b));
        match (types.kind(a), types.kind(b)) {
            (Block(_), _) | (_, Block(_)) => {
                error!(self, self.span_of(then), "'?:' cannot choose between values of type {}", a);
                None
            }
            _ if types.same(a, b) => Some((then, otherwise)),
            (Void, _) | (_, Void) if !self.cxx => Some((
                self.cast_node(Cast::ToVoid, then, QualType::VOID),
                self.cast_node(Cast::ToVoid, otherwise, QualType::VOID),
            )),
            (Pointer(_), _) if self.is_null_pointer(otherwise) => {
                Some((then, self.prvalue(ExprKind::Zero, a, self.span_of(otherwise))))
            }
            (_, Pointer(_)) if self.is_null_pointer(then) => {
                Some((self.prvalue(ExprKind::Zero, b, self.span_of(then)), otherwise))
            }
            (Pointer(a), Pointer(b)) => self.unify_pointer_branches(then, a, otherwise, b, at),
            (Pointer(_), _) | (_, Pointer(_)) if (a_integer || b_integer) && !self.cxx => {
                warning!(
                    self,
                    ConditionalTypeMismatch,
                    at,
                    "'?:' chooses between a pointer and an integer: {} and {}",
                    a,
                    b
                );
                Some(match a_integer {
                    true => (self.cast_node(Cast::IntToPointer, then, b), otherwise),
                    false => (then, self.cast_node(Cast::IntToPointer, otherwise, a)),
                })
            }
            _ => self.refuse_branches(then, otherwise, at),
        }
    }

    fn unify_pointer_branches(
        &mut self,
        then: ExprId,
        a: QualType,
        otherwise: ExprId,
        b: QualType,
        at: Span,
    ) -> Option<(ExprId, ExprId)> {
        let space = self.common_space(then, otherwise, at)?;
        let pointee = match self.relate_pointees(a, b) {
            Pointees::Compatible => a,
            Pointees::Void => QualType::VOID,
            _ => {
                warning!(
                    self,
                    PointerTypeMismatch,
                    at,
                    "'?:' chooses between pointers of different types, {} and {}",
                    then,
                    otherwise
                );
                QualType::VOID
            }
        };
        let ty =
            self.unit.types.pointer_to(pointee.with_qualifiers(a.qualifiers().union(b.qualifiers())).in_space(space));
        Some((self.as_pointer(then, ty), self.as_pointer(otherwise, ty)))
    }

    fn refuse_branches(&mut self, then: ExprId, otherwise: ExprId, at: Span) -> Option<(ExprId, ExprId)> {
        self.refuse_operands("?:", then, otherwise, at);
        None
    }
}
