//! The body of a function: blocks of instructions in SSA form, and the stack slots that they address.
//!
//! Instructions live in an arena and blocks list them, so deleting one is dropping it from its block. A block that
//! the entry does not reach is dead in the same way: back ends skip it, and the entries that phis have for it.

use std::{fmt, num::NonZeroU32};

use oxcl_base::{Arena, List, Pool, Span, id};

use crate::{Align, Const, Constants, Incoming, InstData, Op, Type};

id!(pub struct Inst);
id!(pub struct Block);
id!(pub struct Slot);

impl Block {
    /// Where the function starts. Nothing jumps to it.
    pub const ENTRY: Block = Block::new(0);
}

/// An operand: a [`ValueKind`] in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction.
    Inst(Inst),
    Const(Const),
    Param(usize),
    /// The address of a stack slot.
    Slot(Slot),
}

impl Value {
    #[inline]
    fn pack(index: usize, tag: u32) -> Value {
        Value(NonZeroU32::MIN.saturating_add((index as u32) << 2 | tag))
    }

    #[inline]
    pub fn param(index: usize) -> Value {
        Value::pack(index, 2)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let bits = self.0.get() - 1;
        let index = (bits >> 2) as usize;
        match bits & 3 {
            0 => ValueKind::Inst(Inst::new(index)),
            1 => ValueKind::Const(Const::new(index)),
            2 => ValueKind::Param(index),
            _ => ValueKind::Slot(Slot::new(index)),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        if let ValueKind::Inst(inst) = self.kind() { Some(inst) } else { None }
    }

    #[inline]
    pub fn as_const(self) -> Option<Const> {
        if let ValueKind::Const(constant) = self.kind() { Some(constant) } else { None }
    }

    #[inline]
    pub fn as_slot(self) -> Option<Slot> {
        if let ValueKind::Slot(slot) = self.kind() { Some(slot) } else { None }
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Value {
        Value::pack(inst.index(), 0)
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Value {
        Value::pack(constant.index(), 1)
    }
}

impl From<Slot> for Value {
    #[inline]
    fn from(slot: Slot) -> Value {
        Value::pack(slot.index(), 3)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

/// Private memory that lasts for one call. Back ends skip a slot that no instruction uses.
#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub ty: Type,
    /// The private pointer to `ty`.
    pub pointer: Type,
    pub align: Align,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// Set on the header of a loop, which its back edges jump to.
    pub loop_hint: Option<LoopHint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    /// Fully if the trip count is known.
    Unroll,
    UnrollBy(u32),
    DontUnroll,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Block),
    Branch {
        cond: Value,
        if_true: Block,
        if_false: Block,
    },
    /// On an integer scalar.
    Switch {
        value: Value,
        default: Block,
        cases: List<Case>,
    },
    Return(Option<Value>),
    #[default]
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// Zero-extended, and unique in its switch.
    pub value: u64,
    pub block: Block,
}

impl Terminator {
    pub fn operand(mut self) -> Option<Value> {
        self.operand_mut().copied()
    }

    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Self::Branch { cond: value, .. } | Self::Switch { value, .. } | Self::Return(Some(value)) => Some(value),
            Self::Jump(_) | Self::Return(None) | Self::Unreachable => None,
        }
    }
}

/// Each list in a pool belongs to one instruction or terminator, so it can be rewritten in place.
#[derive(Clone, Debug)]
pub struct Body {
    /// The types of the function's parameters.
    pub params: Vec<Type>,
    pub slots: Arena<Slot, SlotData>,
    pub blocks: Arena<Block, BlockData>,
    pub insts: Arena<Inst, InstData>,
    /// Where each instruction came from, or `Span::NONE`.
    pub spans: Arena<Inst, Span>,
    pub values: Pool<Value>,
    pub incoming: Pool<Incoming>,
    pub cases: Pool<Case>,
    pub lanes: Pool<u8>,
}

/// Applies `$visit` to a reference to each operand, so that one list serves readers and writers.
macro_rules! visit_operands {
    ($body:expr, $inst:expr, $visit:expr, $($borrow:tt)+) => {
        match $($borrow)+ $body.insts[$inst].op {
            Op::Unary { arg: a, .. }
            | Op::Convert { arg: a, .. }
            | Op::Cast { arg: a, .. }
            | Op::Field { base: a, .. }
            | Op::Load { pointer: a, .. }
            | Op::Extract { whole: a, .. }
            | Op::Splat { arg: a } => $visit(a),
            Op::Binary { lhs: a, rhs: b, .. }
            | Op::Compare { lhs: a, rhs: b, .. }
            | Op::Offset { base: a, index: b, .. }
            | Op::Element { base: a, index: b, .. }
            | Op::Store { pointer: a, value: b, .. }
            | Op::Insert { whole: a, member: b, .. }
            | Op::ExtractDynamic { vector: a, index: b }
            | Op::Shuffle { a, b, .. } => {
                $visit(a);
                $visit(b);
            }
            Op::MulAdd { a, b, c, .. }
            | Op::Select { cond: a, if_true: b, if_false: c }
            | Op::Copy { to: a, from: b, size: c, .. }
            | Op::Fill { to: a, byte: b, size: c, .. }
            | Op::InsertDynamic { vector: a, lane: b, index: c } => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            Op::Construct { members: args } | Op::Call { args, .. } | Op::Intrinsic { args, .. } | Op::Asm { args, .. } => {
                for arg in $($borrow)+ $body.values[*args] {
                    $visit(arg);
                }
            }
            Op::Phi { incoming } => {
                for Incoming { value, .. } in $($borrow)+ $body.incoming[*incoming] {
                    $visit(value);
                }
            }
        }
    };
}

impl Body {
    /// A body with an empty entry block.
    pub fn new(params: Vec<Type>) -> Self {
        let (slots, insts, spans, values, incoming, cases, lanes) = Default::default();
        let blocks = vec![BlockData::default()].into();
        Self { params, slots, blocks, insts, spans, values, incoming, cases, lanes }
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push_and_get_key(BlockData::default())
    }

    /// A new instruction, as yet in no block.
    #[inline]
    pub fn add_inst(&mut self, op: Op, ty: Type, span: Span) -> Inst {
        self.spans.push(span);
        self.insts.push_and_get_key(InstData { op, ty })
    }

    #[inline]
    pub fn type_of(&self, constants: &Constants, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].ty,
            ValueKind::Const(constant) => constants.type_of(constant),
            ValueKind::Param(index) => self.params[index],
            ValueKind::Slot(slot) => self.slots[slot].pointer,
        }
    }

    /// The operation that gives `value`, if an instruction does.
    #[inline]
    pub fn op_of(&self, value: Value) -> Option<Op> {
        Some(self.insts[value.as_inst()?].op)
    }

    #[inline]
    pub fn for_each_operand(&self, inst: Inst, mut visit: impl FnMut(Value)) {
        let mut visit = |operand: &Value| visit(*operand);
        visit_operands!(self, inst, visit, &)
    }

    #[inline]
    pub fn map_operands(&mut self, inst: Inst, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |operand: &mut Value| *operand = map(*operand);
        visit_operands!(self, inst, visit, &mut)
    }

    /// The phis with which `block` starts.
    #[inline]
    pub fn phis(&self, block: Block) -> &[Inst] {
        let insts = &self.blocks[block].insts;
        &insts[..insts.iter().take_while(|&&inst| matches!(self.insts[inst].op, Op::Phi { .. })).count()]
    }

    /// Drops the entries that a phi has for some blocks, and returns the rest.
    pub fn retain_incoming(&mut self, phi: Inst, keep: impl Fn(Block) -> bool) -> &[Incoming] {
        let Op::Phi { incoming } = &mut self.insts[phi].op else { return &[] };
        if !self.incoming[*incoming].iter().all(|entry| keep(entry.block)) {
            let kept: Vec<_> = self.incoming[*incoming].iter().copied().filter(|entry| keep(entry.block)).collect();
            *incoming = self.incoming.add(kept);
        }
        &self.incoming[*incoming]
    }

    /// One block for each edge, so a block may come more than once.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        let (direct, cases) = match self.blocks[block].terminator {
            Terminator::Jump(to) => ([Some(to), None], List::EMPTY),
            Terminator::Branch { if_true, if_false, .. } => ([Some(if_true), Some(if_false)], List::EMPTY),
            Terminator::Switch { default, cases, .. } => ([Some(default), None], cases),
            Terminator::Return(_) | Terminator::Unreachable => ([None, None], List::EMPTY),
        };
        self.cases[cases].iter().map(|case| case.block).chain(direct.into_iter().flatten())
    }

    /// Redirects the edges that leave `block`. Phis are the caller's to mend.
    pub fn map_successors(&mut self, block: Block, mut map: impl FnMut(Block) -> Block) {
        match &mut self.blocks[block].terminator {
            Terminator::Jump(to) => *to = map(*to),
            Terminator::Branch { if_true, if_false, .. } => (*if_true, *if_false) = (map(*if_true), map(*if_false)),
            Terminator::Switch { default, cases, .. } => {
                self.cases[*cases].iter_mut().for_each(|case| case.block = map(case.block));
                *default = map(*default);
            }
            Terminator::Return(_) | Terminator::Unreachable => {}
        }
    }

    /// The blocks that the entry reaches, each after those that dominate it, and true arms before false ones.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = vec![false; self.blocks.len()];
        seen[Block::ENTRY.index()] = true;
        let mut path = vec![(Block::ENTRY, self.successors(Block::ENTRY))];
        while let Some((block, successors)) = path.last_mut() {
            if let Some(next) = successors.rfind(|next| !seen[next.index()]) {
                seen[next.index()] = true;
                path.push((next, self.successors(next)));
            } else {
                order.push(*block);
                path.pop();
            }
        }
        order.reverse();
        order
    }
}
