//! Expressions. An operand is a prvalue unless its variant says otherwise.

use oxcl_base::{Intrinsic, List, Name, Span, id};
use oxcl_defs::Primitive;

use crate::{DataId, FieldId, FunctionId, QualType, StmtId, VarId};

id!(pub struct ExprId);

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// An lvalue's has its qualifiers and address space. A prvalue's has none.
    pub ty: QualType,
    pub span: Span,
    pub category: Category,
    pub flags: ExprFlags,
}

const _: () = assert!(size_of::<Expr>() <= 32); // Growing a hot node is a decision.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    PrValue,
    LValue,
    /// An object that is about to expire, such as a member of a function's result. It is a place like an lvalue.
    XValue,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ExprFlags: u8 {
        const PARENTHESIZED = 1 << 0;
        /// A floating-point `+`, `-`, `+=` or `-=` that may fuse with a multiplication among its operands.
        const CONTRACT = 1 << 1;
        /// A conversion that the user wrote.
        const EXPLICIT = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Stands for something that has been reported.
    Error,
    /// Private to the checker, such as a braced list before it meets its type. None is left in a valid tree.
    Unresolved(u32),
    /// An integer, `bool` or enumeration, extended to 64 bits by its signedness.
    Int(u64),
    /// Exactly representable in the expression's type.
    Float(f64),
    /// The zero of any type: a null pointer, a null event or queue, a zeroed aggregate.
    Zero,
    /// A value of any type, worked out by the checker.
    Constant(DataId),
    /// An lvalue `constant char[N]`. The name holds its bytes without the closing zero.
    String(Name),
    /// An lvalue.
    Var(VarId),
    /// Only as the operand of `AddressOf`, under `__cl_clang_function_pointers`.
    Function(FunctionId),
    /// A compound literal or a materialised temporary: initialises the unnamed automatic variable, and is it.
    Temporary(VarId),

    /// An lvalue.
    Deref(ExprId),
    /// Of an lvalue.
    AddressOf(ExprId),
    /// An lvalue. `base` is a pointer, or an array that is an lvalue or xvalue. `index` has any integer type.
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// `base` is an lvalue or xvalue, and so is the result.
    Member {
        base: ExprId,
        field: FieldId,
    },
    /// Has the category of `base`. One lane gives a scalar. `.hi` and `.odd` of a 3-vector name the undefined lane 3.
    Swizzle {
        base: ExprId,
        lanes: Lanes,
    },
    /// `v[i]`. Has the category of `base`.
    Lane {
        base: ExprId,
        index: ExprId,
    },

    Cast(Cast, ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have one type: arithmetic or vector, and for comparisons a pointer or an opaque type too.
    /// A scalar comparison gives 0 or 1 in the result's type, and a vector one 0 or -1 in each lane.
    /// A shift uses only the low bits of its count.
    Binary(BinaryOp, ExprId, ExprId),
    /// `pointer + offset` or `pointer - offset`, in elements. `offset` has any integer type.
    Offset {
        pointer: ExprId,
        offset: ExprId,
        subtract: bool,
    },
    /// Of two pointers of one type, in elements.
    Difference(ExprId, ExprId),
    /// Scalar operands are `bool`, the right one is evaluated only if needed, and the result is 0 or 1.
    /// Vector operands have one type, both are evaluated, and each lane of the result is 0 or -1.
    Logical(LogicalOp, ExprId, ExprId),
    /// The left operand is discarded, and may be an lvalue. It has the category of the right one.
    Comma(ExprId, ExprId),
    /// A `bool` condition evaluates one branch. A condition that is an integer vector evaluates both, and
    /// selects lanes by its most significant bits. It has the category of its branches.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },

    /// Stores to an lvalue, and gives the value or, if it is an lvalue itself, the target.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// Converts the target's value to the type of `value`, operates, converts back and stores. A pointer target
    /// has `Add` or `Sub` and an integer. Gives the new value, or the old one for a postfix `++` or `--`.
    /// As an lvalue it gives the target.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        postfix: bool,
    },

    /// Arguments have their parameters' types; those for `...` are promoted. A class that stays in place is passed as
    /// a `Temporary`, which then is the parameter.
    Call {
        function: FunctionId,
        args: List<ExprId>,
    },
    /// A builtin that has a check of its own. Its arguments are the intrinsic's operands, except that a block stands
    /// for its four, and an `ndrange_t` for a pointer to a copy.
    Intrinsic(Intrinsic, List<ExprId>),
    /// Likewise.
    Primitive(Primitive, List<ExprId>),
    /// Through a function pointer, under `__cl_clang_function_pointers`. The first of the list is the pointer.
    IndirectCall(List<ExprId>),
    /// Scalars and vectors of the result's element type, whose lanes add up to its length.
    VectorLiteral(List<ExprId>),
    /// An array, struct or union. Elements ascend by index, and whatever they leave out is zero.
    Aggregate(List<Element>),
    /// `({ ... })`: runs the statements, then gives `result` in their scope.
    Statements {
        body: List<StmtId>,
        result: Option<ExprId>,
    },
    /// A block literal: the address of `captures`, an lvalue of a record type, as a generic pointer.
    /// Calling a block is a `Call` of `invoke` with that pointer first.
    Block {
        invoke: FunctionId,
        captures: ExprId,
    },

    /// Calls a constructor on the object that this initialises, after zeroing it if `zeroed`.
    Construct {
        function: FunctionId,
        args: List<ExprId>,
        zeroed: bool,
    },
    /// An array that begins with the elements of the `Aggregate` `listed`. `filler` is evaluated for each other one.
    Filled {
        listed: ExprId,
        filler: ExprId,
    },
    /// An lvalue: the object of its type whose `Aggregate` is being evaluated, as default member initialisers see it.
    Initialized,
    /// Begins the life of an object in an lvalue. It has no value.
    Initialize {
        target: ExprId,
        value: ExprId,
    },
    /// A full expression: gives `value`, after the clean-ups of those temporaries that it made, newest first.
    Cleanups {
        value: ExprId,
        temporaries: List<VarId>,
    },
}

/// The value of an array element, or of the field with this `Field::index`.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub index: u32,
    pub value: ExprId,
}

/// Up to 16 lane numbers. The expression's type says how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lanes(u64);

impl Lanes {
    pub fn get(self, position: u16) -> u16 {
        (self.0 >> (4 * position) & 15) as u16
    }
}

impl FromIterator<u16> for Lanes {
    fn from_iter<I: IntoIterator<Item = u16>>(lanes: I) -> Self {
        Self(lanes.into_iter().zip(0..16).map(|(lane, position)| u64::from(lane) << (4 * position)).sum())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Reads an lvalue or xvalue.
    Load,
    /// An array that is an lvalue or xvalue, to a pointer to its first element.
    Decay,
    /// Between arithmetic and enumeration types by C's rules, or lane by lane between vectors of one length.
    Arithmetic,
    /// A scalar of the element type, into every lane.
    Splat,
    /// The same bits as another type of the same size. A 3-vector counts as a 4-vector.
    Reinterpret,
    /// To another pointee type, another address space, or both.
    Pointer,
    PointerToInt,
    IntToPointer,
    /// Whether a pointer or an opaque handle is not null.
    NotNull,
    /// Of an `ExprKind::Int`.
    IntToSampler,
    /// The same value under another type: qualifiers, or a value as its atomic type.
    Identity,
    /// Evaluates and discards. The operand may be an lvalue.
    ToVoid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    /// Of a `bool`, giving 0 or 1; or of a vector, giving 0 or -1 in each lane.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl LogicalOp {
    pub fn spelling(self) -> &'static str {
        if self == Self::And { "&&" } else { "||" }
    }
}

impl BinaryOp {
    #[inline]
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    #[inline]
    pub fn needs_integers(self) -> bool {
        matches!(self, Self::Rem | Self::Shl | Self::Shr | Self::And | Self::Or | Self::Xor)
    }

    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="][self as usize]
    }
}

impl Expr {
    /// An lvalue or an xvalue.
    #[inline]
    pub fn is_place(&self) -> bool {
        self.category != Category::PrValue
    }
}
