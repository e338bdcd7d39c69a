//! Constant evaluation (C99 6.6). Like clang, it folds whatever can be folded, `const` variables included.
//!
//! Scalars are values of their own. Objects are bytes with the pointers listed beside them, so unions and packed
//! records need no special care, and the result is what the back ends emit.

mod arithmetic;
mod call;
mod expr;
mod memory;
mod statement;

pub(crate) use arithmetic::{convert, widen};
pub(crate) use call::Machine;
use oxcl_ast::{Base, Cast, Data, ExprId, ExprKind};
use oxcl_base::{AddressSpace, Span};

use crate::Sema;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Extended to 64 bits by its type's signedness.
    Int(u64),
    Float(f64),
    Pointer(Pointer),
    Vector(Vec<Value>),
    /// An array, struct or union.
    Object(Box<Data>),
    Void,
}

/// A byte of some object. With no base it is a plain address, and 0 is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub base: Option<Base>,
    pub offset: i64,
}

/// Where evaluation stopped, and why.
#[derive(Clone, Copy)]
pub(crate) struct NotConstant {
    pub span: Span,
    /// Empty if it stopped at an error that has been reported.
    pub reason: &'static str,
}

pub(crate) type Evaluated<T = Value> = Result<T, NotConstant>;

impl Value {
    pub fn int(&self) -> u64 {
        if let &Value::Int(value) = self { value } else { 0 }
    }

    pub fn is_true(&self) -> bool {
        match *self {
            Value::Float(value) => value != 0.0,
            Value::Pointer(Pointer { base, offset }) => base.is_some() || offset != 0,
            _ => self.int() != 0,
        }
    }
}

impl Sema<'_, '_> {
    /// The value of an integer prvalue, if it is constant.
    pub(crate) fn try_integer(&mut self, expr: ExprId) -> Option<i128> {
        let scalar = self.unit.types.scalar(self.ty(expr)).filter(|scalar| scalar.is_integer())?;
        let Ok(Value::Int(value)) = self.evaluate(expr) else { return None };
        Some(widen(value, scalar))
    }

    /// Whether an expression is built only from what C99 6.6 allows an integer constant, and `const` integers.
    pub(crate) fn is_integer_constant_expression(&self, expr: ExprId) -> bool {
        let mut open = vec![expr];
        while let Some(expr) = open.pop() {
            match self.unit[expr].kind {
                _ if !self.unit.types.is_integer(self.ty(expr)) => return false,
                ExprKind::Int(_) | ExprKind::Zero | ExprKind::Constant(_) => {}
                ExprKind::Cast(_, operand) | ExprKind::Unary(_, operand) => open.push(operand),
                ExprKind::Binary(_, left, right) | ExprKind::Logical(_, left, right) => open.extend([left, right]),
                ExprKind::Conditional { condition, then, otherwise } => open.extend([condition, then, otherwise]),
                ExprKind::Var(_)
                    if self.ty(expr).is_const() || self.ty(expr).space() == Some(AddressSpace::Constant) => {}
                _ => return false,
            }
        }
        true
    }

    /// The value of an expression that must be an integer constant. `what` names it in the error.
    pub(crate) fn integer_constant(&mut self, expr: ExprId, what: &str) -> Option<i128> {
        let expr = self.integer_operand(expr);
        let Some(scalar) = self.unit.types.scalar(self.ty(expr)).filter(|scalar| scalar.is_integer()) else {
            if !self.is_error(expr) {
                error!(self, self.span_of(expr), "{what} must be an integer, not {}", expr);
            }
            return None;
        };
        let value = self.evaluate(expr).inspect_err(|&failure| self.refuse_non_constant(expr, what, failure));
        Some(widen(value.ok()?.int(), scalar))
    }

    #[cold]
    pub(crate) fn refuse_non_constant(&mut self, expr: ExprId, what: &str, NotConstant { span, reason }: NotConstant) {
        if !reason.is_empty() {
            let at = if matches!(self.unit[expr].kind, ExprKind::Aggregate(_)) { span } else { self.span_of(expr) };
            error!(self, at, "{what} must be a constant").label(span, reason);
        }
    }

    /// A prvalue as one `Constant` node.
    pub(crate) fn fold(&mut self, expr: ExprId) -> Evaluated<ExprId> {
        let oxcl_ast::Expr { kind, ty, span, .. } = self.unit[expr];
        if let ExprKind::Constant(_) = kind {
            return Ok(expr);
        }
        let mut data = Data::default();
        self.evaluate_into(&mut data, 0, expr)?;
        self.check_lasting(&data, None, span)?;
        let data = self.unit.data.push_and_get_key(data);
        Ok(self.prvalue(ExprKind::Constant(data), ty, span))
    }

    /// The initialiser of an object with static storage.
    pub(crate) fn require_constant(&mut self, expr: ExprId) -> ExprId {
        if self.is_error(expr) {
            return expr;
        }
        if self.is_handle(self.ty(expr)) {
            return self.constant_handle(expr);
        }
        self.fold(expr).unwrap_or_else(|failure| {
            self.refuse_non_constant(expr, "this initializer", failure);
            self.error_expr(self.span_of(expr))
        })
    }

    /// A sampler's integer, or a block literal that captures nothing but constants.
    fn constant_handle(&mut self, expr: ExprId) -> ExprId {
        match self.unit[expr].kind {
            ExprKind::Cast(Cast::IntToSampler, _) => return expr,
            ExprKind::Block { invoke, captures } => {
                let ExprKind::Temporary(var) = self.unit[captures].kind else { return expr };
                if let Some(Ok(init)) = self.unit[var].init.map(|init| self.fold(init)) {
                    let captures = self.build_static_object(self.ty(init), init, self.span_of(expr));
                    return self.prvalue(ExprKind::Block { invoke, captures }, self.ty(expr), self.span_of(expr));
                }
            }
            ExprKind::Cast(Cast::Load, place) => {
                if let ExprKind::Var(var) = self.unit[place].kind
                    && let oxcl_ast::Var { storage: oxcl_ast::Storage::Static, init: Some(init), .. } = self.unit[var]
                {
                    return init;
                }
            }
            _ => {}
        }
        invalid!(self, self.span_of(expr), "this initializer must be a constant")
    }
}
