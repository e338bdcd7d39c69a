//! The children of each node, for walks that treat most nodes alike.

use crate::{ExprId, ExprKind, StmtId, StmtKind, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Expr(ExprId),
    Stmt(StmtId),
}

impl Unit {
    /// Visits the direct children of `node` in source order. A variable's initialiser is a child of its declaration.
    pub fn for_each_child(&self, node: Node, mut visit: impl FnMut(Node)) {
        match node {
            Node::Expr(expr) => self.expr_children(expr, &mut visit),
            Node::Stmt(stmt) => self.stmt_children(stmt, &mut visit),
        }
    }

    fn expr_children(&self, expr: ExprId, visit: &mut impl FnMut(Node)) {
        use ExprKind::*;
        let mut exprs = |exprs: &[ExprId]| exprs.iter().for_each(|&expr| visit(Node::Expr(expr)));
        match self[expr].kind {
            Error | Unresolved(_) | Int(_) | Float(_) | Zero | Constant(_) | String(_) | Var(_) | Function(_) => {}
            Initialized => {}
            Cleanups { value, .. } => exprs(&[value]),
            Construct { args, .. } => exprs(&self[args]),
            Filled { listed: a, filler: b } | Initialize { target: a, value: b } => exprs(&[a, b]),
            Temporary(var) => [self[var].init, self[var].cleanup].iter().for_each(|part| exprs(part.as_slice())),
            Deref(a) | AddressOf(a) | Cast(_, a) | Unary(_, a) => exprs(&[a]),
            Member { base: a, .. } | Swizzle { base: a, .. } | Block { captures: a, .. } => exprs(&[a]),
            Binary(_, a, b) | Difference(a, b) | Logical(_, a, b) | Comma(a, b) => exprs(&[a, b]),
            Index { base, index } | Lane { base, index } => exprs(&[base, index]),
            Offset { pointer, offset, .. } => exprs(&[pointer, offset]),
            Assign { target, value } | Update { target, value, .. } => exprs(&[target, value]),
            Conditional { condition, then, otherwise } => exprs(&[condition, then, otherwise]),
            Call { args: list, .. } | IndirectCall(list) | VectorLiteral(list) => exprs(&self[list]),
            Intrinsic(_, list) | Primitive(_, list) => exprs(&self[list]),
            Aggregate(elements) => self[elements].iter().for_each(|element| exprs(&[element.value])),
            Statements { body, result } => {
                self[body].iter().map(|&stmt| Node::Stmt(stmt)).chain(result.map(Node::Expr)).for_each(visit);
            }
        }
    }

    fn stmt_children(&self, stmt: StmtId, visit: &mut impl FnMut(Node)) {
        let expr = |expr: Option<ExprId>| expr.map(Node::Expr);
        let few = match self[stmt].kind {
            StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => return,
            StmtKind::Block(body) => return self[body].iter().for_each(|&stmt| visit(Node::Stmt(stmt))),
            StmtKind::Asm(asm) => {
                let operands = self[asm].outputs.iter().chain(&self[asm].inputs);
                return operands.for_each(|operand| visit(Node::Expr(operand.value)));
            }
            StmtKind::Expr(value) | StmtKind::Defer(value) => [expr(Some(value)), None, None],
            StmtKind::Declare(var) => [expr(self[var].init), None, None],
            StmtKind::Return(value) => [expr(value), None, None],
            StmtKind::If { condition, then, otherwise } => {
                [expr(Some(condition)), Some(Node::Stmt(then)), otherwise.map(Node::Stmt)]
            }
            StmtKind::Loop { condition, step, body, .. } => [expr(condition), expr(step), Some(Node::Stmt(body))],
            StmtKind::Switch(id) => [expr(Some(self[id].value)), Some(Node::Stmt(self[id].body)), None],
        };
        few.into_iter().flatten().for_each(visit);
    }
}
