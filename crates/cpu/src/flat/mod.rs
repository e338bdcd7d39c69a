//! The flat form: what both tiers compile. It has machine types only, byte addresses, and no undefined arithmetic.
//!
//! [`flatten`](crate::flatten) makes it in SSA form, all scalar. Once a function has lost its phis, a register may be
//! assigned in many places, which keeps the vectoriser and the work-group form free of SSA repair: the back ends
//! rebuild SSA for the registers that need it.

mod build;
mod clean;
mod fold;
mod graph;

pub use build::Builder;
pub use graph::Graph;
use oxcl_base::{Arena, Span, id};
pub use oxcl_ir::{BinaryOp, Block, CompareOp};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

id!(pub struct Reg);
id!(pub struct SlotId);
id!(pub struct FunctionId);

pub type Regs = SmallVec<[Reg; 4]>;

impl Reg {
    /// The first parameter of every function: the address of the [`Context`](crate::context::Context).
    pub const CONTEXT: Reg = Reg::new(0);
    /// The next three, but for a function in work-group form: the local id, as `i64`.
    pub const LOCAL_ID: [Reg; 3] = [Reg::new(1), Reg::new(2), Reg::new(3)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    /// Also holds the bits of a `half`.
    I16,
    I32,
    I64,
    F32,
    F64,
    Ptr,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        [1, 8, 16, 32, 64, 32, 64, 64][self as usize]
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The narrowest integer with at least so many bits.
    pub fn int(bits: u32) -> Scalar {
        [Self::I8, Self::I16, Self::I32].into_iter().find(|ty| ty.bits() >= bits).unwrap_or(Self::I64)
    }

    /// Every bit set.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    pub fn times(self, lanes: u32) -> Ty {
        Ty { scalar: self, lanes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Ty {
        scalar.times(1)
    }
}

/// Lane `k` holds `bits + k * step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub bits: u64,
    pub step: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct RegData {
    pub ty: Ty,
    /// A constant needs no instruction.
    pub constant: Option<Constant>,
    /// The most that a scalar integer can be, taken as unsigned.
    pub bound: u64,
    /// Every work-item of a group holds the same value here.
    pub shared: bool,
}

/// Accesses to different spaces never overlap, but `Any` may overlap those from `Global` to `Private`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Any,
    Global,
    Local,
    Private,
    Constant,
    /// Constant and always there, so a load is as good as arithmetic.
    Context,
    /// What the compiler itself puts aside.
    Spill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// Added to the address.
    pub offset: i32,
    pub volatile: bool,
    /// The address is a multiple of the scalar's size.
    pub aligned: bool,
}

impl Access {
    pub const fn new(space: Space, offset: i32) -> Self {
        Self { space, offset, volatile: false, aligned: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convert {
    ZeroExtend,
    SignExtend,
    Truncate,
    SignedToFloat,
    UnsignedToFloat,
    /// To `i32` or `i64`. NaN and what is out of range give the most negative integer, as on x86.
    FloatToSigned,
    FloatToFloat,
    HalfToFloat,
    FloatToHalf,
    /// Between types of one size, between pointers and `i64`, or between a mask and an integer that has room for it.
    Bitcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Negate,
    Fma,
    Sqrt,
    /// AVX-512's estimate of `1 / sqrt(x)`, good to 14 bits.
    RsqrtEstimate,
    Fabs,
    Copysign,
    Floor,
    Ceil,
    Trunc,
    Rint,
    SMin,
    SMax,
    UMin,
    UMax,
    SAbs,
    Clz,
    Ctz,
    Popcount,
    Rotate,
    SMulHi,
    UMulHi,
}

/// On integers, and sequentially consistent. The operands are the address, then any values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Load,
    Exchange,
    CompareExchange,
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
}

impl Atomic {
    /// Whether locks and retry loops are made of it.
    pub fn can_poll(self) -> bool {
        self.arithmetic().is_none()
    }

    /// What makes the new value from the old one and the operand, unless it only loads or replaces.
    pub fn arithmetic(self) -> Option<Op> {
        Some(match self {
            Self::Load | Self::Exchange | Self::CompareExchange => return None,
            Self::Add => Op::Binary(BinaryOp::Add),
            Self::Sub => Op::Binary(BinaryOp::Sub),
            Self::And => Op::Binary(BinaryOp::And),
            Self::Or => Op::Binary(BinaryOp::Or),
            Self::Xor => Op::Binary(BinaryOp::Xor),
            Self::SMin => Op::Math(Math::SMin),
            Self::SMax => Op::Math(Math::SMax),
            Self::UMin => Op::Math(Math::UMin),
            Self::UMax => Op::Math(Math::UMax),
        })
    }

    /// The operand, of so many bits, with which its arithmetic changes nothing.
    pub fn identity(self, bits: u32) -> u64 {
        let sign = 1 << (bits - 1);
        match self {
            Self::And | Self::UMin => u64::MAX >> (64 - bits),
            Self::SMin => sign - 1,
            Self::SMax => sign,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    /// A copy in which lanes that were never set have some fixed value.
    Freeze,
    /// No divisor is zero or overflows, and no shift is too long.
    Binary(BinaryOp),
    Compare(CompareOp),
    Select,
    Convert(Convert),
    Math(Math),
    /// `(base, index)`: `base + index * scale`, with a signed index of 32 or 64 bits. One operand may be a scalar
    /// where the other is a vector.
    Offset(u64),
    /// The address of a slot.
    Slot(SlotId),
    /// `(address, [mask])`. With a vector of addresses it is a gather.
    Load(Access),
    /// `(address, value, [mask])`.
    Store(Access),
    Atomic(Atomic),
    Fence,
    /// `(address)`: a hint that it will be read, or written. It need not be valid.
    Prefetch {
        writes: bool,
    },
    Call(FunctionId),
    /// `(function, context, a, b)`: calls a function of the driver, which gives an `i64`.
    Host,
    /// A vector with a scalar in every lane.
    Splat,
    /// Picks lanes of two vectors, numbered through the first and on through the second.
    Shuffle(Box<[u32]>),
    /// `(vector, i32)`.
    Lane,
    /// `(vector, scalar, i32)`.
    WithLane,
}

impl Op {
    /// Whether the result depends on the operands alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Load(access) => access.space == Space::Context,
            Self::Store(_) | Self::Atomic(_) | Self::Fence | Self::Prefetch { .. } | Self::Call(_) | Self::Host => {
                false
            }
            _ => true,
        }
    }

    /// Whether it takes many cycles: a division or a root.
    pub fn is_slow(&self) -> bool {
        use BinaryOp::{FDiv, SDiv, SRem, UDiv, URem};
        matches!(self, Self::Binary(FDiv | SDiv | SRem | UDiv | URem) | Self::Math(Math::Sqrt))
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        if let Self::Load(access) = self { access.volatile } else { !self.is_pure() }
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Regs,
    /// Only a call has more than one.
    pub results: Regs,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub result: Reg,
    /// One entry for each predecessor.
    pub incoming: Vec<(Block, Reg)>,
}

#[derive(Clone, Debug)]
pub enum Exit {
    Jump(Block),
    Branch(Reg, [Block; 2]),
    /// The values of the cases, and their blocks with the default's last.
    Switch(Reg, Vec<u64>, Vec<Block>),
    /// Waits for the work-group or the sub-group. Nothing else leads to `next`.
    Barrier {
        next: Block,
        sub_group: bool,
    },
    Return(Regs),
}

impl Exit {
    pub fn targets(&self) -> &[Block] {
        match self {
            Self::Jump(next) | Self::Barrier { next, .. } => std::slice::from_ref(next),
            Self::Branch(_, targets) => targets,
            Self::Switch(_, _, targets) => targets,
            Self::Return(_) => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [Block] {
        match self {
            Self::Jump(next) | Self::Barrier { next, .. } => std::slice::from_mut(next),
            Self::Branch(_, targets) => targets,
            Self::Switch(_, _, targets) => targets,
            Self::Return(_) => &mut [],
        }
    }

    pub fn args(&self) -> &[Reg] {
        match self {
            Self::Branch(arg, _) | Self::Switch(arg, ..) => std::slice::from_ref(arg),
            Self::Return(args) => args,
            Self::Jump(_) | Self::Barrier { .. } => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Reg] {
        match self {
            Self::Branch(arg, _) | Self::Switch(arg, ..) => std::slice::from_mut(arg),
            Self::Return(args) => args,
            Self::Jump(_) | Self::Barrier { .. } => &mut [],
        }
    }
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
}

impl BlockData {
    /// What each instruction, and then the exit, reads and assigns.
    pub fn steps(&self) -> impl Iterator<Item = (&[Reg], &[Reg])> {
        self.insts.iter().map(|inst| (&inst.args[..], &inst.results[..])).chain([(self.exit.args(), &[][..])])
    }

    /// The number of instructions, counting one for the exit.
    pub fn size(&self) -> usize {
        self.insts.len() + 1
    }
}

impl Default for BlockData {
    fn default() -> Self {
        Self { phis: Vec::new(), insts: Vec::new(), exit: Exit::Return(Regs::new()) }
    }
}

/// Private memory.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u64,
    pub align: u64,
    /// Its contents never outlive a barrier.
    pub transient: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub params: Vec<Reg>,
    pub results: Vec<Scalar>,
    pub regs: Arena<Reg, RegData>,
    pub slots: Arena<SlotId, Slot>,
    /// Nothing jumps to the first.
    pub blocks: Arena<Block, BlockData>,
    /// It is a few instructions that stand for one operation.
    pub is_helper: bool,
    /// It is a helper for an atomic that [can poll](Atomic::can_poll).
    pub polls: bool,
    constants: FxHashMap<(Ty, Constant), Reg>,
}

impl Function {
    /// A function with an empty entry block, and the context and local id as parameters.
    pub fn new() -> Self {
        let mut function = Self::default();
        for ty in [Scalar::Ptr, Scalar::I64, Scalar::I64, Scalar::I64] {
            function.add_param(ty);
        }
        Reg::LOCAL_ID.iter().for_each(|&id| function.regs[id].bound = crate::MAX_WORK_GROUP_SIZE - 1);
        function.add_block();
        function
    }

    pub fn add_param(&mut self, ty: Scalar) -> Reg {
        let reg = self.add_reg(ty);
        *self.params.push_mut(reg)
    }

    pub fn add_reg(&mut self, ty: impl Into<Ty>) -> Reg {
        let ty = ty.into();
        self.regs.push_and_get_key(RegData { ty, constant: None, bound: ty.scalar.ones(), shared: false })
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push_and_get_key(BlockData::default())
    }

    pub fn ramp(&mut self, ty: Ty, bits: u64, step: i64) -> Reg {
        let constant = Constant { bits: bits & ty.scalar.ones(), step };
        let data = RegData { ty, constant: Some(constant), bound: constant.bits, shared: true };
        *self.constants.entry((ty, constant)).or_insert_with(|| self.regs.push_and_get_key(data))
    }

    pub fn constant(&mut self, ty: impl Into<Ty>, bits: u64) -> Reg {
        self.ramp(ty.into(), bits, 0)
    }

    pub fn ty(&self, reg: Reg) -> Ty {
        self.regs[reg].ty
    }

    pub fn scalar(&self, reg: Reg) -> Scalar {
        self.regs[reg].ty.scalar
    }

    /// The bits of a constant whose lanes are all the same.
    pub fn known(&self, reg: Reg) -> Option<u64> {
        self.regs[reg].constant.filter(|constant| constant.step == 0).map(|constant| constant.bits)
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(BlockData::size).sum()
    }

    /// How many phis and instructions assign each register.
    pub fn count_definitions(&self) -> Arena<Reg, u32> {
        let mut counts: Arena<Reg, u32> = vec![0; self.regs.len()].into();
        let phis = self.blocks.iter().flat_map(|block| &block.phis).map(|phi| &phi.result);
        phis.chain(self.insts().flat_map(|inst| &inst.results)).for_each(|&reg| counts[reg] += 1);
        counts
    }

    pub fn has_barrier(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block.exit, Exit::Barrier { .. }))
    }
}

/// A kernel and what it calls.
#[derive(Clone)]
pub struct Unit {
    pub functions: Arena<FunctionId, Function>,
}

impl FunctionId {
    pub const KERNEL: FunctionId = FunctionId::new(0);
}
