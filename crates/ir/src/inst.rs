//! Instructions. Arithmetic, comparisons and conversions work on scalars and, lane by lane, on vectors.

use bitflags::bitflags;
use oxcl_base::{Intrinsic, List, intrinsic::Rounding};

use crate::{AsmId, Block, FuncId, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstData {
    pub op: Op,
    /// The type of the result: `Type::VOID` if there is none.
    pub ty: Type,
}

const _: () = assert!(size_of::<InstData>() <= 24); // Growing a hot node is a decision.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip] // One line for each instruction.
pub enum Op {
    /// Phis come first in their block. Each has one entry for each predecessor, however many edges that has here.
    Phi { incoming: List<Incoming> },
    Unary { op: UnaryOp, flags: Flags, arg: Value },
    /// Both operands have the type of the result, for shifts too.
    Binary { op: BinaryOp, flags: Flags, lhs: Value, rhs: Value },
    /// `a * b + c` on floats, rounded once or twice as the back end prefers.
    MulAdd { flags: Flags, a: Value, b: Value, c: Value },
    /// Gives a `bool` for each lane. Integer comparisons take pointers too; `Eq` and `Ne` take `bool`s and handles.
    Compare { op: CompareOp, flags: Flags, lhs: Value, rhs: Value },
    /// `cond` is one `bool` for values of any type, or one for each lane.
    Select { cond: Value, if_true: Value, if_false: Value },
    /// Converts a number's value. Without a `rounding`, floats round to nearest even and integers toward zero.
    /// `saturate` clamps to the range of an integer result and turns NaN into 0.
    Convert { op: ConvertOp, saturate: bool, rounding: Option<Rounding>, arg: Value },
    Cast { op: CastOp, arg: Value },

    /// `&base[index]`: a pointer of the same type. An index is a signed integer as wide as `size_t`, or an `i32`.
    Offset { in_bounds: bool, base: Value, index: Value },
    /// `&(*base)[index]`, where `base` points to an array or a vector.
    Element { in_bounds: bool, base: Value, index: Value },
    /// `&base->field`.
    Field { base: Value, index: u32 },
    Load { access: Access, pointer: Value },
    Store { access: Access, pointer: Value, value: Value },
    /// Copies `size` bytes between pointers of any types. The two ranges are the same or do not overlap.
    Copy { volatile: bool, to_align: Align, from_align: Align, to: Value, from: Value, size: Value },
    /// Sets `size` bytes to the `i8` `byte`.
    Fill { volatile: bool, align: Align, to: Value, byte: Value, size: Value },

    /// A lane, element or field of a value.
    Extract { whole: Value, index: u32 },
    Insert { whole: Value, member: Value, index: u32 },
    /// An index out of range gives an undefined result, here and in `InsertDynamic`.
    ExtractDynamic { vector: Value, index: Value },
    InsertDynamic { vector: Value, lane: Value, index: Value },
    /// Picks lanes from two vectors of one type, numbered through `a` and on through `b`, or [`Op::UNDEF_LANE`].
    Shuffle { a: Value, b: Value, lanes: List<u8> },
    /// A vector, array or struct from one value for each member.
    Construct { members: List<Value> },
    /// A vector with `arg` in every lane.
    Splat { arg: Value },

    Call { callee: FuncId, args: List<Value> },
    Intrinsic { op: Intrinsic, flags: Flags, args: List<Value> },
    Asm { asm: AsmId, args: List<Value> },
}

impl Op {
    /// In a shuffle, a lane whose value does not matter.
    pub const UNDEF_LANE: u8 = u8::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Incoming {
    pub block: Block,
    pub value: Value,
}

bitflags! {
    /// What an instruction may assume. Where that fails its result is undefined.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NO_SIGNED_WRAP = 1;
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// A division or a right shift loses no bits.
        const EXACT = 1 << 2;
        const NO_NAN = 1 << 3;
        const NO_INF = 1 << 4;
        const NO_SIGNED_ZERO = 1 << 5;
        /// A division may multiply by the reciprocal.
        const RECIPROCAL = 1 << 6;
        /// It may fuse with another instruction that has this flag.
        const CONTRACT = 1 << 7;
        const REASSOCIATE = 1 << 8;
        /// A math function may be approximated.
        const APPROXIMATE = 1 << 9;
    }
}

impl Flags {
    /// Every floating-point liberty.
    pub const FAST: Flags =
        Flags::all().difference(Self::NO_SIGNED_WRAP.union(Self::NO_UNSIGNED_WRAP).union(Self::EXACT));

    /// What the options let every floating-point instruction assume.
    pub fn allowed_by(math: oxcl_base::MathOptions) -> Flags {
        let mut flags = Flags::empty();
        flags.set(Flags::NO_SIGNED_ZERO, math.no_signed_zeros);
        flags.set(Flags::NO_NAN | Flags::NO_INF, math.finite_math_only);
        flags.set(Flags::RECIPROCAL | Flags::REASSOCIATE | Flags::APPROXIMATE | Flags::CONTRACT, math.unsafe_math);
        flags
    }
}

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const BYTE: Align = Align(0);

    pub fn new(bytes: u64) -> Align {
        debug_assert!(bytes.is_power_of_two());
        Align(bytes.trailing_zeros() as u8)
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The alignment of an address `offset` bytes past one that has this alignment.
    pub fn at_offset(self, offset: u64) -> Align {
        self.min(Align(offset.trailing_zeros() as u8))
    }

    pub fn round_up(self, offset: u64) -> u64 {
        offset.checked_next_multiple_of(self.bytes()).unwrap_or(u64::MAX)
    }
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    /// C's aliasing rule holds: no other `typed` access with another scalar type touches these bytes.
    pub typed: bool,
}

impl Access {
    pub fn new(align: Align) -> Self {
        Self { align, volatile: false, typed: false }
    }
}

/// Declares operators with their names in the text form.
macro_rules! operators {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|op| op.name() == name)
            }
        }
    };
}

operators! {
    UnaryOp {
        Neg = "neg",
        /// On integers and `bool`.
        Not = "not",
        FNeg = "fneg",
    }
}

operators! {
    /// Division by zero, `MIN / -1`, and a shift by the width or more give an undefined result. Lowering masks the
    /// shift counts of OpenCL C. `And`, `Or` and `Xor` take `bool` too.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", SDiv = "sdiv", UDiv = "udiv", SRem = "srem", URem = "urem",
        And = "and", Or = "or", Xor = "xor", Shl = "shl", LShr = "lshr", AShr = "ashr",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv",
    }
}

operators! {
    /// With a NaN operand, `FNe` and `FUnordered` are true and the other float comparisons false.
    CompareOp {
        Eq = "eq", Ne = "ne",
        SLt = "slt", SLe = "sle", SGt = "sgt", SGe = "sge",
        ULt = "ult", ULe = "ule", UGt = "ugt", UGe = "uge",
        FEq = "feq", FNe = "fne", FLt = "flt", FLe = "fle", FGt = "fgt", FGe = "fge",
        FLessGreater = "flessgreater", FOrdered = "fordered", FUnordered = "funordered",
    }
}

operators! {
    /// Between integers without saturation, only the sign of the operand matters, and only when widening. The
    /// operand may be a `bool`, which is 1 if unsigned and -1 if signed; the result never is: compare with zero.
    ConvertOp {
        SToS = "s_to_s", SToU = "s_to_u", UToS = "u_to_s", UToU = "u_to_u",
        SToF = "s_to_f", UToF = "u_to_f", FToS = "f_to_s", FToU = "f_to_u", FToF = "f_to_f",
    }
}

operators! {
    CastOp {
        /// Between numbers or vectors with the same number of bits (three lanes count as three), or pointers into
        /// one address space.
        Bitcast = "bitcast",
        /// To or from the generic address space. The type pointed to may change as well.
        AddressSpace = "space_cast",
        /// From a pointer or handle to an integer of any width.
        PointerToInt = "ptr_to_int",
        /// From an integer of any width, taken as unsigned, to a pointer or handle.
        IntToPointer = "int_to_ptr",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv)
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }
}

impl CompareOp {
    pub fn is_float(self) -> bool {
        self as u8 >= Self::FEq as u8
    }
}

impl ConvertOp {
    /// The conversion between two integer types.
    pub fn ints(from_signed: bool, to_signed: bool) -> Self {
        match (from_signed, to_signed) {
            (true, true) => Self::SToS,
            (true, false) => Self::SToU,
            (false, true) => Self::UToS,
            (false, false) => Self::UToU,
        }
    }

    pub fn is_between_integers(self) -> bool {
        matches!(self, Self::SToS | Self::SToU | Self::UToS | Self::UToU)
    }

    /// Whether the operand, and whether the result, is a signed integer.
    pub fn signs(self) -> (bool, bool) {
        (matches!(self, Self::SToS | Self::SToU | Self::SToF), matches!(self, Self::SToS | Self::UToS | Self::FToS))
    }
}
