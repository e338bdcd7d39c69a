//! Assignment, and the operators that update an object (C99 6.5.2.4, 6.5.3.1, 6.5.16).

use oxcl_ast::{BinaryOp, Category, ExprId, ExprKind, QualType, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Span};

use super::Purpose;
use crate::Sema;

impl Sema<'_, '_> {
    /// `target` if it can be written to, and otherwise an error, which is reported at `at`.
    #[inline]
    pub(crate) fn modifiable(&mut self, target: ExprId, at: Span) -> ExprId {
        let expr = &self.unit[target];
        let is_plain = expr.category == Category::LValue
            && !expr.ty.is_const()
            && expr.ty.space() != Some(AddressSpace::Constant)
            && !matches!(expr.kind, ExprKind::Swizzle { .. })
            && matches!(
                self.kind_of(target),
                TypeKind::Scalar(Scalar::Int | Scalar::UInt | Scalar::Float) | TypeKind::Vector(..)
            );
        if is_plain { target } else { self.check_modifiable(target, at) }
    }

    fn check_modifiable(&mut self, target: ExprId, at: Span) -> ExprId {
        let expr = self.unit[target];
        let types = &self.unit.types;
        let problem = match (expr.kind, types.kind(expr.ty)) {
            (_, TypeKind::Error) => return target,
            _ if expr.category != Category::LValue => "it is a value, not an object".to_owned(),
            (ExprKind::Member { field, .. }, _) if types[field].captures.is_some() && expr.ty.is_const() => {
                "it is a captured copy".to_owned()
            }
            _ if expr.ty.space() == Some(AddressSpace::Constant) => "it is in the constant address space".to_owned(),
            _ if expr.ty.is_const() => text!(self, "its type {} is const", expr.ty),
            (ExprKind::Swizzle { lanes, .. }, TypeKind::Vector(_, len))
                if (1..len).any(|i| (0..i).any(|j| lanes.get(i) == lanes.get(j))) =>
            {
                "it names a component twice".to_owned()
            }
            (_, TypeKind::Array(..)) => "it is an array".to_owned(),
            (_, TypeKind::Record(record)) if types[record].has_const_field => {
                text!(self, "{} has a const field", expr.ty)
            }
            (_, TypeKind::Atomic(_)) => "an atomic object is changed only by functions such as atomic_store".to_owned(),
            _ if self.is_handle(expr.ty) => {
                text!(self, "an object of type {} keeps its first value", expr.ty)
            }
            (_, TypeKind::Scalar(Scalar::Half)) if !self.require_half(at, "storing a value of", expr.ty) => {
                return self.error_expr(expr.span);
            }
            _ if self.require_complete(expr.ty, at, "the target of this assignment") => return target,
            _ => return self.error_expr(expr.span),
        };
        let declaration = if let ExprKind::Var(var) = expr.kind { Some(self.unit[var].span) } else { None };
        let diagnostic = error!(self, at, "cannot modify this expression: {problem}");
        diagnostic.label(expr.span, "");
        if let Some(declaration) = declaration {
            diagnostic.note(declaration, "it is declared here");
        }
        self.error_expr(expr.span)
    }

    pub(crate) fn build_assignment(&mut self, target: ExprId, value: ExprId, at: Span) -> ExprId {
        let span = self.span_over(target, value);
        if self.is_error(value) {
            return value;
        }
        let target = self.modifiable(target, at);
        let ty = self.ty(target);
        let value = self.convert(value, ty, Purpose::Assign(target));
        if self.is_error(value) { value } else { self.prvalue(ExprKind::Assign { target, value }, ty, span) }
    }

    pub(crate) fn build_update(&mut self, op: BinaryOp, target: ExprId, value: ExprId, at: Span) -> ExprId {
        let span = self.span_over(target, value);
        let value = self.rvalue(value);
        if self.is_error(value) {
            return value;
        }
        let target = self.modifiable(target, at);
        let types = &self.unit.types;
        let ty = self.ty(target).unqualified();
        let value = match (self.type_for_operands(op, target, value), types.pointee(ty)) {
            (Some(operation), _) if types.is_vector(operation) == types.is_vector(ty) => {
                self.as_operand(value, operation)
            }
            (_, Some(pointee)) if matches!(op, BinaryOp::Add | BinaryOp::Sub) && types.is_integer(self.ty(value)) => {
                if !self.require_stride(pointee, at) {
                    return self.error_expr(span);
                }
                value
            }
            _ => return self.refuse_operands(&format!("{}=", op.spelling()), target, value, at),
        };
        self.arithmetic_node(ExprKind::Update { op, target, value, postfix: false }, op, value, ty, span)
    }

    pub(crate) fn build_postfix(&mut self, op: BinaryOp, target: ExprId, at: Span) -> ExprId {
        let result = if self.cxx { self.cxx_postfix(op, target, at) } else { Err(target) };
        result.unwrap_or_else(|target| self.build_step(op, target, true, at, self.span_of(target).to(at)))
    }

    /// `++` or `--`.
    pub(super) fn build_step(&mut self, op: BinaryOp, target: ExprId, postfix: bool, at: Span, span: Span) -> ExprId {
        let target = self.modifiable(target, at);
        let ty = self.ty(target).unqualified();
        let one = self.int_literal(1, QualType::INT, at);
        let value = match self.unit.types.kind(ty) {
            TypeKind::Error => return target,
            TypeKind::Pointer(pointee) if !self.require_stride(pointee, at) => return self.error_expr(span),
            TypeKind::Pointer(_) => one,
            TypeKind::Vector(element, _) if element.is_integer() => self.as_operand(one, ty),
            TypeKind::Scalar(Scalar::Bool) | TypeKind::Enum(_) if self.cxx => return self.refuse_step(op, ty, at),
            TypeKind::Scalar(_) | TypeKind::Enum(_) => {
                self.as_operand(one, self.operation_type(op, ty, QualType::INT).unwrap_or(QualType::INT))
            }
            _ => return self.refuse_step(op, ty, at),
        };
        self.prvalue(ExprKind::Update { op, target, value, postfix }, ty, span)
    }

    fn refuse_step(&mut self, op: BinaryOp, ty: QualType, at: Span) -> ExprId {
        let verb = if op == BinaryOp::Add { "increment" } else { "decrement" };
        invalid!(self, at, "cannot {verb} a value of type {}", ty)
    }
}
