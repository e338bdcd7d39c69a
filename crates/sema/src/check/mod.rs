//! The rules of the language, as functions from checked operands to checked nodes.

mod access;
mod assign;
mod binary;
mod block;
mod body;
mod call;
mod cast;
mod conditional;
mod convert;
mod enumeration;
mod function;
mod init;
mod literal;
mod measure;
mod names;
mod overload;
mod record;
mod tag;
mod types;
mod unary;
mod variable;
mod vector;

pub(crate) use binary::Infix;
pub(crate) use body::Body;
pub(crate) use convert::{Purpose, contains, note_parameter};
pub(crate) use enumeration::holds;
pub(crate) use literal::Number;
pub(crate) use measure::Measure;
pub(crate) use overload::{Argument, Fit, Rank, Resolution, compare_qualifiers, dominance, tournament};
use oxcl_ast::{
    Category, Expr, ExprFlags, ExprId, ExprKind, FunctionId, QualType, Stmt, StmtId, StmtKind, TypeKind, VarId,
};
use oxcl_base::{List, Name, Span, id};
pub(crate) use record::{Builder, FieldDeclaration, Members};
use smallvec::SmallVec;
pub(crate) use tag::{Tag, TagUse};
pub(crate) use unary::Prefix;

use crate::{Sema, builtin::FamilyId};

id!(pub(crate) struct PendingId);

/// An operand whose meaning depends on what uses it. None is left in a tree without errors.
#[derive(Clone)]
pub(crate) enum Pending {
    Braces(List<ExprId>),
    /// An item of `Braces`.
    Designated {
        path: Box<[Designator]>,
        value: ExprId,
    },
    Overloads(Overloads),
    /// The same in C++.
    Candidates(Box<crate::cxx::Candidates>),
    /// `object.~T`, before its call.
    Destructor(ExprId),
    /// Its type is the term that says how it depends on template parameters.
    Dependent,
}

#[derive(Clone, Copy)]
pub(crate) enum Designator {
    Field(Name, Span),
    /// For one index, both are the same.
    Range(ExprId, ExprId),
}

/// The functions that a name may stand for.
#[derive(Clone)]
pub(crate) struct Overloads {
    pub name: Name,
    pub functions: SmallVec<[FunctionId; 4]>,
    pub family: Option<FamilyId>,
}

/// The lengths of the arenas at some moment.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    vars: usize,
    functions: usize,
    pub exprs: usize,
    pub stmts: usize,
    expr_lists: usize,
    stmt_lists: usize,
    elements: usize,
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn add_expr(&mut self, kind: ExprKind, ty: QualType, category: Category, span: Span) -> ExprId {
        self.unit.exprs.push_and_get_key(Expr { kind, ty, span, category, flags: ExprFlags::empty() })
    }

    #[inline]
    pub(crate) fn prvalue(&mut self, kind: ExprKind, ty: QualType, span: Span) -> ExprId {
        self.add_expr(kind, ty.unqualified(), Category::PrValue, span)
    }

    #[inline]
    pub(crate) fn lvalue(&mut self, kind: ExprKind, ty: QualType, span: Span) -> ExprId {
        self.add_expr(kind, ty, Category::LValue, span)
    }

    #[inline]
    pub(crate) fn int_literal(&mut self, value: u64, ty: QualType, span: Span) -> ExprId {
        self.prvalue(ExprKind::Int(value), ty, span)
    }

    #[cold]
    pub(crate) fn error_expr(&mut self, span: Span) -> ExprId {
        self.prvalue(ExprKind::Error, QualType::ERROR, span)
    }

    pub(crate) fn add_pending(&mut self, pending: Pending, span: Span) -> ExprId {
        let id = self.pending.push_and_get_key(pending);
        self.prvalue(ExprKind::Unresolved(id.index() as u32), QualType::VOID, span)
    }

    #[inline]
    pub(crate) fn pending(&self, expr: ExprId) -> Option<&Pending> {
        let ExprKind::Unresolved(index) = self.unit[expr].kind else { return None };
        Some(&self.pending[PendingId::new(index as usize)])
    }

    #[inline]
    pub(crate) fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.unit.stmts.push_and_get_key(Stmt { kind, span })
    }

    #[inline]
    pub(crate) fn ty(&self, expr: ExprId) -> QualType {
        self.unit[expr].ty
    }

    #[inline]
    pub(crate) fn kind_of(&self, expr: ExprId) -> TypeKind {
        self.unit.types.kind(self.ty(expr))
    }

    #[inline]
    pub(crate) fn span_of(&self, expr: ExprId) -> Span {
        self.unit[expr].span
    }

    /// From the start of one expression to the end of another.
    #[inline]
    pub(crate) fn span_over(&self, first: ExprId, last: ExprId) -> Span {
        self.span_of(first).to(self.span_of(last))
    }

    #[inline]
    pub(crate) fn is_error(&self, expr: ExprId) -> bool {
        self.ty(expr).is_error()
    }

    pub(crate) fn build_parentheses(&mut self, inner: ExprId, span: Span) -> ExprId {
        let expr = &mut self.unit[inner];
        expr.span = span;
        expr.flags |= ExprFlags::PARENTHESIZED;
        inner
    }

    pub(crate) fn mark(&self) -> Mark {
        let unit = &self.unit;
        Mark {
            vars: unit.vars.len(),
            functions: unit.functions.len(),
            exprs: unit.exprs.len(),
            stmts: unit.stmts.len(),
            expr_lists: unit.expr_lists.mark(),
            stmt_lists: unit.stmt_lists.mark(),
            elements: unit.elements.mark(),
        }
    }

    /// Whether no variable or function has been made since `mark`.
    pub(crate) fn declared_nothing_since(&self, mark: Mark) -> bool {
        (self.unit.vars.len(), self.unit.functions.len()) == (mark.vars, mark.functions)
    }

    /// Drops the statements and expressions made since `mark`. The variables made since then must be out of scope.
    pub(crate) fn release(&mut self, mark: Mark) {
        let unit = &mut self.unit;
        for index in mark.vars..unit.vars.len() {
            unit[VarId::new(index)].init = None;
        }
        unit.exprs.truncate(mark.exprs);
        unit.stmts.truncate(mark.stmts);
        unit.expr_lists.release(mark.expr_lists);
        unit.stmt_lists.release(mark.stmt_lists);
        unit.elements.release(mark.elements);
        self.watch.release(mark.exprs);
        self.cpp.list_trials.clear();
        self.cpp.list_originals.clear();
    }
}
