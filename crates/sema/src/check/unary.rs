//! Prefix operators (C99 6.5.3).

use oxcl_ast::{BinaryOp, Cast, Category, ExprFlags, ExprId, ExprKind, FunctionFlags, TypeKind, UnaryOp};
use oxcl_base::Span;

use crate::Sema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    Plus,
    Minus,
    Complement,
    Not,
    Deref,
    AddressOf,
    /// `++` or `--`.
    Step(BinaryOp),
}

impl Prefix {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Complement => "~",
            Self::Not => "!",
            Self::Deref => "*",
            Self::AddressOf => "&",
            Self::Step(BinaryOp::Add) => "++",
            Self::Step(_) => "--",
        }
    }
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn build_prefix(&mut self, op: Prefix, operand: ExprId, at: Span) -> ExprId {
        if self.cxx { self.cxx_prefix(op, operand, at) } else { self.builtin_prefix(op, operand, at) }
    }

    pub(crate) fn builtin_prefix(&mut self, op: Prefix, operand: ExprId, at: Span) -> ExprId {
        let span = at.to(self.span_of(operand));
        let operand = match op {
            Prefix::AddressOf => return self.build_address(operand, span),
            Prefix::Step(op) => return self.build_step(op, operand, false, at, span),
            _ => self.rvalue(operand),
        };
        let element = self.unit.types.lanes(self.ty(operand)).map(|(element, _)| element);
        match (op, self.kind_of(operand)) {
            (_, TypeKind::Error) => operand,
            (Prefix::Deref, TypeKind::Pointer(pointee)) => self.lvalue(ExprKind::Deref(operand), pointee, span),
            (Prefix::Not, kind) if self.allows_logic(operand) => {
                let operand = if let TypeKind::Vector(..) = kind { operand } else { self.condition_value(operand) };
                let ty = self.comparison_type(self.ty(operand));
                self.prvalue(ExprKind::Unary(UnaryOp::Not, operand), ty, span)
            }
            (Prefix::Plus, _) if element.is_some() => {
                let operand = self.promote(operand);
                self.prvalue(ExprKind::Cast(Cast::Identity, operand), self.ty(operand), span)
            }
            (Prefix::Minus, _) if element.is_some() => self.build_sign_change(UnaryOp::Negate, operand, span),
            (Prefix::Complement, _) if element.is_some_and(|element| element.is_integer()) => {
                self.build_sign_change(UnaryOp::Complement, operand, span)
            }
            (Prefix::Deref, _) => invalid!(self, span, "'*' needs a pointer, not {}", operand),
            _ => {
                let spelling = op.spelling();
                invalid!(self, span, "invalid operand to '{spelling}': {}", operand)
            }
        }
    }

    /// Negates or complements. A literal changes in place, as tables are full of negative numbers.
    fn build_sign_change(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> ExprId {
        let operand = self.promote(operand);
        let ty = self.ty(operand);
        let kind = match (op, self.unit[operand].kind, self.unit.types.scalar(ty)) {
            (UnaryOp::Negate, ExprKind::Int(value), Some(scalar)) => ExprKind::Int(scalar.wrap(value.wrapping_neg())),
            (UnaryOp::Negate, ExprKind::Float(value), _) => ExprKind::Float(-value),
            _ => return self.prvalue(ExprKind::Unary(op, operand), ty, span),
        };
        let expr = &mut self.unit[operand];
        (expr.kind, expr.span, expr.flags) = (kind, span, ExprFlags::empty());
        operand
    }

    pub(crate) fn build_address(&mut self, operand: ExprId, span: Span) -> ExprId {
        let expr = self.unit[operand];
        let types = &self.unit.types;
        let what = match (expr.kind, types.kind(expr.ty)) {
            (_, TypeKind::Error) => return operand,
            (ExprKind::Unresolved(_), _) => return self.rvalue(operand),
            (_, TypeKind::Function(_)) if self.pragmas.is_enabled("__cl_clang_function_pointers") => {
                if let ExprKind::Function(function) = expr.kind {
                    self.unit[function].flags |= FunctionFlags::REFERENCED;
                }
                return self.address_of(operand, span);
            }
            (_, TypeKind::Function(_)) => "a function: OpenCL has no function pointers".to_owned(),
            _ if expr.category != Category::LValue => text!(self, "a temporary value of type {}", expr.ty),
            (ExprKind::Swizzle { .. } | ExprKind::Lane { .. }, _) => "a vector's component".to_owned(),
            (ExprKind::Member { field, .. }, _) if types[field].bits.is_some() => "a bit-field".to_owned(),
            _ if self.is_handle(expr.ty) => {
                text!(self, "an object of type {}", expr.ty)
            }
            _ => return self.address_of(operand, span),
        };
        invalid!(self, span, "cannot take the address of {what}")
    }

    /// The address of a place, with no checks.
    pub(crate) fn address_of(&mut self, place: ExprId, span: Span) -> ExprId {
        let ty = self.unit.types.pointer_to(self.ty(place));
        self.prvalue(ExprKind::AddressOf(place), ty, span)
    }
}
