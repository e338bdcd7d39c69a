//! Appends instructions to a flat function, folding what it can on the way.

use oxcl_base::Span;
use smallvec::smallvec;

use super::{
    Access, BinaryOp, Block, CompareOp, Convert, Exit, Function, Inst, Math, Op, Phi, Reg, Regs, Scalar, Slot, Space,
    Ty,
};

pub struct Builder {
    pub f: Function,
    pub block: Block,
    /// The place given to new instructions.
    pub span: Span,
}

impl Builder {
    pub fn new(f: Function) -> Self {
        Self { f, block: Block::ENTRY, span: Span::NONE }
    }

    pub fn push(&mut self, op: Op, args: &[Reg], results: Regs) {
        self.f.blocks[self.block].insts.push(Inst { op, args: args.into(), results, span: self.span });
    }

    /// An instruction with one result. Folding may give one of `args` back, so a register that is assigned again
    /// later must be [copied](Self::copy) first.
    pub fn op(&mut self, op: Op, args: &[Reg], ty: impl Into<Ty>) -> Reg {
        let ty = ty.into();
        if let Some(simpler) = self.fold(&op, args, ty) {
            return simpler;
        }
        let result = self.f.add_reg(ty);
        self.f.regs[result].bound = self.bound(&op, args, ty);
        self.push(op, args, smallvec![result]);
        result
    }

    pub fn assign(&mut self, to: Reg, from: Reg) {
        self.push(Op::Copy, &[from], smallvec![to]);
    }

    /// A new register that holds what `from` holds now, and may be assigned again.
    pub fn copy(&mut self, from: Reg) -> Reg {
        let to = self.f.add_reg(self.f.ty(from));
        self.assign(to, from);
        to
    }

    pub fn constant(&mut self, ty: impl Into<Ty>, bits: u64) -> Reg {
        self.f.constant(ty, bits)
    }

    /// A constant with the type of `other`.
    pub fn like(&mut self, other: Reg, bits: u64) -> Reg {
        self.f.constant(self.f.ty(other), bits)
    }

    /// A float constant with the type of `other`.
    pub fn float(&mut self, other: Reg, value: f64) -> Reg {
        let is_single = self.f.scalar(other) == Scalar::F32;
        self.like(other, if is_single { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    pub fn binary(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        let args = if op.is_commutative() && self.f.known(a).is_some() { [b, a] } else { [a, b] };
        self.op(Op::Binary(op), &args, self.f.ty(a))
    }

    pub fn binary_with(&mut self, op: BinaryOp, a: Reg, bits: u64) -> Reg {
        let b = self.like(a, bits);
        self.binary(op, a, b)
    }

    pub fn not(&mut self, a: Reg) -> Reg {
        self.binary_with(BinaryOp::Xor, a, u64::MAX)
    }

    pub fn compare(&mut self, op: CompareOp, a: Reg, b: Reg) -> Reg {
        self.op(Op::Compare(op), &[a, b], Scalar::Bool.times(self.f.ty(a).lanes))
    }

    pub fn compare_with(&mut self, op: CompareOp, a: Reg, bits: u64) -> Reg {
        let b = self.like(a, bits);
        self.compare(op, a, b)
    }

    pub fn select(&mut self, cond: Reg, if_true: Reg, if_false: Reg) -> Reg {
        self.op(Op::Select, &[cond, if_true, if_false], self.f.ty(if_true))
    }

    pub fn math(&mut self, math: Math, args: &[Reg]) -> Reg {
        self.op(Op::Math(math), args, self.f.ty(args[0]))
    }

    pub fn convert(&mut self, how: Convert, arg: Reg, to: Scalar) -> Reg {
        let from = self.f.ty(arg);
        if from.scalar == to { arg } else { self.op(Op::Convert(how), &[arg], to.times(from.lanes)) }
    }

    pub fn bitcast(&mut self, arg: Reg, to: Scalar) -> Reg {
        self.convert(Convert::Bitcast, arg, to)
    }

    /// From one integer type to another.
    pub fn resize(&mut self, arg: Reg, to: Scalar, signed: bool) -> Reg {
        let extend = if signed { Convert::SignExtend } else { Convert::ZeroExtend };
        self.convert(if to.bits() < self.f.scalar(arg).bits() { Convert::Truncate } else { extend }, arg, to)
    }

    /// The bits of a number or pointer, as an integer of type `to`.
    pub fn bits_of(&mut self, arg: Reg, to: Scalar) -> Reg {
        let from = self.f.scalar(arg);
        let bits = if from == Scalar::Bool { arg } else { self.bitcast(arg, Scalar::int(from.bits())) };
        self.resize(bits, to, false)
    }

    /// The opposite of [`Builder::bits_of`].
    pub fn with_bits(&mut self, bits: Reg, to: Scalar) -> Reg {
        let bits = self.resize(bits, if to == Scalar::Bool { to } else { Scalar::int(to.bits()) }, false);
        self.bitcast(bits, to)
    }

    pub fn offset(&mut self, base: Reg, index: Reg, scale: u64) -> Reg {
        let lanes = self.f.ty(base).lanes.max(self.f.ty(index).lanes);
        self.op(Op::Offset(scale), &[base, index], Scalar::Ptr.times(lanes))
    }

    pub fn offset_by(&mut self, base: Reg, bytes: u64) -> Reg {
        let index = self.constant(Scalar::I64, bytes);
        self.offset(base, index, 1)
    }

    pub fn load(&mut self, ty: impl Into<Ty>, address: Reg, access: Access) -> Reg {
        self.op(Op::Load(access), &[address], ty)
    }

    /// Loads the field of the context at this offset.
    pub fn field(&mut self, ty: Scalar, offset: i32) -> Reg {
        self.load(ty, Reg::CONTEXT, Access::new(Space::Context, offset))
    }

    pub fn store(&mut self, address: Reg, value: Reg, access: Access) {
        self.push(Op::Store(access), &[address, value], Regs::new());
    }

    /// The address of a new slot.
    pub fn slot(&mut self, slot: Slot) -> Reg {
        let slot = self.f.slots.push_and_get_key(slot);
        self.op(Op::Slot(slot), &[], Scalar::Ptr)
    }

    /// Ends the current block, and goes on in `next`.
    pub fn end(&mut self, exit: Exit, next: Block) {
        self.f.blocks[self.block].exit = exit;
        self.block = next;
    }

    /// Jumps to `next`, and goes on there.
    pub fn enter(&mut self, next: Block) {
        self.end(Exit::Jump(next), next);
    }

    pub fn barrier(&mut self, sub_group: bool) {
        let next = self.f.add_block();
        self.end(Exit::Barrier { next, sub_group }, next);
    }

    /// Runs `then` only if `cond` holds.
    pub fn when(&mut self, cond: Reg, then: impl FnOnce(&mut Self)) {
        let [taken, after] = [(); 2].map(|()| self.f.add_block());
        self.end(Exit::Branch(cond, [taken, after]), taken);
        then(self);
        self.enter(after);
    }

    /// A loop that runs at least once, carrying one value in a phi. `body` gives the next value, and whether to go on.
    pub fn repeat(&mut self, start: Reg, body: impl FnOnce(&mut Self, Reg) -> (Reg, Reg)) {
        let [header, after] = [(); 2].map(|()| self.f.add_block());
        let (before, result) = (self.block, self.f.add_reg(self.f.ty(start)));
        self.enter(header);
        let (next, again) = body(self, result);
        self.f.blocks[header].phis.push(Phi { result, incoming: vec![(before, start), (self.block, next)] });
        self.end(Exit::Branch(again, [header, after]), after);
    }

    /// Runs `body` for `0, step, 2 * step...` below `end`, which is not zero.
    pub fn count_up(&mut self, end: Reg, step: u64, body: impl FnOnce(&mut Self, Reg)) {
        let zero = self.like(end, 0);
        if self.f.known(end).is_some_and(|end| end <= step) {
            return body(self, zero);
        }
        self.repeat(zero, |b, index| {
            body(b, index);
            let next = b.binary_with(BinaryOp::Add, index, step);
            (next, b.compare(CompareOp::ULt, next, end))
        });
    }
}
