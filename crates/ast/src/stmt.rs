//! Statements. A condition is a `bool` prvalue.

use oxcl_base::{List, Name, Span, id};

use crate::{ExprId, VarId};

id!(pub struct StmtId);
id!(pub struct SwitchId);
id!(pub struct AsmId);
id!(
    /// A `goto` or `case` label, numbered within its function.
    pub struct LabelId
);

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Its first token.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Evaluates and discards. The expression may be an lvalue.
    Expr(ExprId),
    /// A variable comes into scope, and an automatic one is initialised. A jump may pass over this.
    Declare(VarId),
    /// Evaluates this on every way out of the scope: a destructor.
    Defer(ExprId),
    /// A scope.
    Block(List<StmtId>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `while`, `do`, or `for`, whose first clause stands before it in a block of their own.
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        test_first: bool,
        unroll: Unroll,
    },
    Switch(SwitchId),
    /// Marks the place before the next statement.
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    /// In a `void` function, a value is of type `void`.
    Return(Option<ExprId>),
    Asm(AsmId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Unspecified,
    Disable,
    /// `#pragma unroll` or `opencl_unroll_hint` with no count.
    Enable,
    Full,
    Count(u16),
}

#[derive(Debug)]
pub struct Switch {
    /// A promoted integer.
    pub value: ExprId,
    pub body: StmtId,
    /// In source order. They do not overlap.
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

/// `case low ... high:`, in the type of the switch's value and extended as in `ExprKind::Int`.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: u64,
    pub high: u64,
    pub label: LabelId,
    pub span: Span,
}

/// GNU inline assembly, as written.
#[derive(Debug)]
pub struct Asm {
    pub text: Name,
    pub volatile: bool,
    /// No colon follows the text, so `%` is not special in it.
    pub basic: bool,
    /// Lvalues.
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<Name>,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    /// From `[name]`, or empty.
    pub name: Name,
    pub constraint: Name,
    pub value: ExprId,
}
