//! The tree of a random program, and the layout of its types.

use std::{cell::Cell, rc::Rc};

use super::number::{Builtin, Number, Operator, Scalar};

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar has one lane.
    Number(Scalar, usize),
    Array(Rc<Type>, usize),
    Record(Rc<Record>),
    /// Into private memory.
    Pointer(Rc<Type>),
}

#[derive(PartialEq)]
pub struct Record {
    pub id: usize,
    pub kind: RecordKind,
    pub fields: Vec<Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Struct,
    Packed,
    /// Of integers that all fill it, so that every byte is defined whichever was written.
    Union,
}

impl Type {
    pub fn size(&self) -> usize {
        match self {
            Self::Number(scalar, lanes) => scalar.size() * lanes.next_power_of_two(),
            Self::Array(element, len) => element.size() * len,
            Self::Record(record) => {
                let ends = record.fields.iter().enumerate().map(|(index, field)| self.offset(index) + field.size());
                ends.max().unwrap_or(0).next_multiple_of(self.align())
            }
            Self::Pointer(_) => 8,
        }
    }

    fn align(&self) -> usize {
        match self {
            Self::Array(element, _) => element.align(),
            Self::Record(record) if record.kind == RecordKind::Packed => 1,
            Self::Record(record) => record.fields.iter().map(Type::align).max().unwrap_or(1),
            _ => self.size(),
        }
    }

    /// Where an element or a field starts.
    pub fn offset(&self, index: usize) -> usize {
        match self {
            Self::Record(record) if record.kind == RecordKind::Union || index == 0 => 0,
            Self::Record(record) => {
                let align = if record.kind == RecordKind::Packed { 1 } else { record.fields[index].align() };
                (self.offset(index - 1) + record.fields[index - 1].size()).next_multiple_of(align)
            }
            _ => self.member(index).size() * index,
        }
    }

    /// How many elements or fields there are.
    pub fn members(&self) -> usize {
        match self {
            Self::Array(_, len) => *len,
            Self::Record(record) => record.fields.len(),
            _ => 0,
        }
    }

    pub fn member(&self, index: usize) -> &Type {
        match self {
            Self::Array(inner, _) | Self::Pointer(inner) => inner,
            Self::Record(record) => &record.fields[index],
            Self::Number(..) => self,
        }
    }

    pub fn record_kind(&self) -> Option<RecordKind> {
        if let Self::Record(record) = self { Some(record.kind) } else { None }
    }

    /// Whether a plain pointer to a member is aligned, and free of type punning.
    pub fn lends_members(&self) -> bool {
        self.record_kind().is_none_or(|kind| kind == RecordKind::Struct)
    }

    pub fn number(&self) -> (Scalar, usize) {
        match *self {
            Self::Number(scalar, lanes) => (scalar, lanes),
            _ => unreachable!("the generator puts a number here"),
        }
    }
}

pub struct Variable {
    /// Unique in the program.
    pub id: usize,
    pub ty: Type,
}

pub struct Expr {
    pub ty: Type,
    pub kind: Box<Kind>,
}

impl Expr {
    pub fn new(ty: Type, kind: Kind) -> Self {
        Self { ty, kind: Box::new(kind) }
    }

    pub fn scalar(&self) -> Scalar {
        self.ty.number().0
    }

    pub fn lanes(&self) -> usize {
        self.ty.number().1
    }
}

/// What the oracle may change is in a `Cell`.
pub enum Kind {
    Literal(Number),
    /// `in[n]`.
    Input(usize),
    SizeOf(Type),
    /// Some members by their indices, in the order written. The others are zero.
    Initializer(Vec<(usize, Expr)>),
    CompoundLiteral(Expr),
    /// From scalars and vectors, or from one scalar for all lanes.
    Vector(Vec<Expr>),

    Variable(Rc<Variable>),
    Field(Expr, usize),
    Index {
        array: Expr,
        index: Expr,
        through_pointer: bool,
    },
    Deref(Expr),
    AddressOf(Expr),
    /// With its spelling.
    Swizzle(Expr, Vec<usize>, String),

    /// `-`, `~` or `!`.
    Unary(Cell<char>, Expr),
    Binary(Cell<Operator>, Expr, Expr),
    Logical {
        is_and: bool,
        left: Expr,
        right: Expr,
    },
    Conditional(Expr, Expr, Expr),
    Comma(Expr, Expr),
    Cast {
        through_bool: Cell<bool>,
        operand: Expr,
    },
    /// `convert_*`. Only a float that becomes an integer has a rounding: `e`, `z`, `p` or `n`.
    Convert {
        saturate: bool,
        rounding: Option<char>,
        operand: Expr,
    },
    /// `as_*`, of integers.
    Reinterpret(Expr),
    Builtin(Builtin, Expr, Expr),
    Call(usize, Vec<Expr>),

    Assign(Expr, Expr),
    Update(Cell<Operator>, Expr, Expr),
    /// `++` for `Add` and `--` for `Sub`. Once repaired, it is `^= 1`.
    Step {
        operator: Cell<Operator>,
        postfix: bool,
        target: Expr,
    },
}

pub enum Statement {
    Declare {
        variable: Rc<Variable>,
        volatile: bool,
        value: Expr,
    },
    Expr(Expr),
    /// Mixes a scalar into `out[n]`.
    Observe(usize, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Loop {
        kind: LoopKind,
        condition: Expr,
        body: Vec<Statement>,
    },
    /// Each case's value, or `None` for the default, with its label.
    Switch {
        value: Expr,
        cases: Vec<(Option<i128>, usize)>,
        body: Vec<Statement>,
    },
    Case(Option<i128>, usize),
    Label(usize),
    Goto(usize),
    Break,
    Continue,
    Return(Expr),
}

pub enum LoopKind {
    While,
    Do,
    For { start: Expr, step: Expr },
}

pub struct Function {
    /// It takes no pointers and observes nothing, so a call can stand anywhere in an expression.
    pub is_pure: bool,
    pub params: Vec<Rc<Variable>>,
    /// `None` for the kernel.
    pub result: Option<Type>,
    pub body: Vec<Statement>,
}

/// How many elements of `in` each work-item has.
pub const INPUTS: usize = 8;

#[derive(Default)]
pub struct Program {
    pub records: Vec<Rc<Record>>,
    /// In constant memory, so the compiler evaluates their initialisers.
    pub constants: Vec<(Rc<Variable>, Expr)>,
    /// Each calls only those before it. The last is the kernel.
    pub functions: Vec<Function>,
    pub input: Vec<u64>,
    pub variables: usize,
    pub observations: usize,
}
