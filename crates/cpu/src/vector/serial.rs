//! Widens calls, atomics, and blocks that only gather and scatter. They run for one active lane after another, in the
//! order of the work-items.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Note,
    memory::Relative,
    shuffle::shuffle,
    widen::{Widened, Widener},
};
use crate::flat::{Access, Atomic, BinaryOp, Builder, CompareOp, Inst, Math, Op, Reg, Regs, Scalar, Slot, Space};

const SPILL: Access = Access::new(Space::Spill, 0);

/// A vector in memory, where a loop can index its lanes.
#[derive(Clone, Copy)]
struct Array {
    address: Reg,
    ty: Scalar,
}

impl Array {
    fn new(b: &mut Builder, ty: Scalar, width: u32) -> Self {
        Self { address: b.slot(Slot { size: (ty.bytes() * width).into(), align: 64, transient: true }), ty }
    }

    fn of(b: &mut Builder, vector: Reg) -> Self {
        let ty = b.f.ty(vector);
        let array = Self::new(b, ty.scalar, ty.lanes);
        array.put(b, array.address, vector);
        array
    }

    fn at(self, b: &mut Builder, lane: Reg) -> Reg {
        b.offset(self.address, lane, self.ty.bytes().into())
    }

    fn put(self, b: &mut Builder, address: Reg, value: Reg) {
        let value = if self.ty == Scalar::Bool { b.resize(value, Scalar::I8, false) } else { value };
        b.store(address, value, SPILL);
    }

    fn get(self, b: &mut Builder, address: Reg, lanes: u32) -> Reg {
        let value = b.load(if self.ty == Scalar::Bool { Scalar::I8 } else { self.ty }.times(lanes), address, SPILL);
        b.resize(value, self.ty, false)
    }

    fn lane(self, b: &mut Builder, lane: Reg) -> Reg {
        let address = self.at(b, lane);
        self.get(b, address, 1)
    }
}

/// How the loop finds one lane's operand.
enum Operand {
    Linear(Reg, i64),
    Relative(Reg, Array, u64),
    Varying(Array),
}

impl Operand {
    fn at(&self, b: &mut Builder, lane: Reg) -> Reg {
        match *self {
            Self::Linear(first, 0) => first,
            Self::Linear(first, stride) => {
                let lane = b.resize(lane, Scalar::int(b.f.scalar(first).bits()), false);
                let step = b.binary_with(BinaryOp::Mul, lane, stride as u64);
                if b.f.scalar(first) == Scalar::Ptr {
                    b.offset(first, step, 1)
                } else {
                    b.binary(BinaryOp::Add, first, step)
                }
            }
            Self::Relative(base, indices, scale) => {
                let index = indices.lane(b, lane);
                b.offset(base, index, scale)
            }
            Self::Varying(values) => values.lane(b, lane),
        }
    }
}

impl Widener<'_> {
    pub(super) fn serial(&mut self, inst: &Inst) {
        if let Op::Atomic(atomic) = inst.op
            && self.shape(inst.args[0]).is_uniform()
            && let Some(old) = self.pooled_atomic(atomic, inst)
        {
            return self.define(inst.results[0], Widened { all: Some(old), ..Widened::default() });
        }
        self.notes.push((inst.span, Note::Serial));
        let width = self.lanes.width;
        let operands: Vec<Operand> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let results: Vec<Array> =
            inst.results.iter().map(|&reg| Array::new(&mut self.b, self.source.scalar(reg), width)).collect();
        let run_lane = |b: &mut Builder, lane: Reg| {
            let args: Regs = operands.iter().map(|operand| operand.at(b, lane)).collect();
            let values: Regs = results.iter().map(|array| b.f.add_reg(array.ty)).collect();
            b.push(inst.op.clone(), &args, values.clone());
            for (array, value) in results.iter().zip(values) {
                let address = array.at(b, lane);
                array.put(b, address, value);
            }
        };
        self.each_active_lane(run_lane);
        for (&result, array) in inst.results.iter().zip(results) {
            let all = array.get(&mut self.b, array.address, width);
            let all = self.b.op(Op::Freeze, &[all], self.b.f.ty(all));
            self.define(result, Widened { all: Some(all), ..Widened::default() });
        }
    }

    /// Runs a whole block as scalar code. Nothing outside may use its results.
    pub(super) fn serial_block(&mut self, insts: &[Inst]) {
        let (mut seen, mut operands) = (FxHashSet::default(), Vec::new());
        for inst in insts {
            let inputs = inst.args.iter().filter(|&&arg| seen.insert(arg));
            operands.extend(inputs.map(|&arg| (arg, self.operand(arg))));
            seen.extend(&inst.results);
            self.notes.extend(inst.op.has_effect().then_some((inst.span, Note::Serial)));
        }
        // The new function has the scalar one's registers, and nothing else there assigns this block's.
        self.each_active_lane(|b, lane| {
            let inputs: FxHashMap<Reg, Reg> =
                operands.iter().map(|(reg, operand)| (*reg, operand.at(b, lane))).collect();
            for inst in insts {
                let args: Regs = inst.args.iter().map(|arg| *inputs.get(arg).unwrap_or(arg)).collect();
                b.push(inst.op.clone(), &args, inst.results.clone());
            }
        });
    }

    fn each_active_lane(&mut self, run_lane: impl FnOnce(&mut Builder, Reg)) {
        if self.b.f.known(self.mask).is_some() {
            let width = self.b.constant(Scalar::I64, self.lanes.width.into());
            self.b.count_up(width, 1, run_lane);
        } else {
            let bits = self.bits(self.mask);
            let bits = self.b.resize(bits, Scalar::I64, false);
            self.b.repeat(bits, |b, bits| {
                let lane = b.math(Math::Ctz, &[bits]);
                run_lane(b, lane);
                let below = b.binary_with(BinaryOp::Sub, bits, 1);
                let rest = b.binary(BinaryOp::And, bits, below);
                (rest, b.compare_with(CompareOp::Ne, rest, 0))
            });
        }
    }

    fn operand(&mut self, reg: Reg) -> Operand {
        match (self.shape(reg).exact_stride(), self.value(reg).relative) {
            (Some(stride), _) => Operand::Linear(self.first(reg), stride),
            (_, Some(Relative { base, index, scale })) => Operand::Relative(base, Array::of(&mut self.b, index), scale),
            _ => {
                let all = self.all(reg);
                Operand::Varying(Array::of(&mut self.b, all))
            }
        }
    }

    /// When all lanes update one address, a scan combines their operands, and one atomic does for all.
    fn pooled_atomic(&mut self, atomic: Atomic, inst: &Inst) -> Option<Reg> {
        let (ty, width) = (self.source.scalar(inst.results[0]), self.lanes.width);
        let apply = atomic.arithmetic()?;
        let combine = if atomic == Atomic::Sub { Op::Binary(BinaryOp::Add) } else { apply.clone() };
        let (values, identity) = (self.all(inst.args[1]), self.b.constant(ty.times(width), atomic.identity(ty.bits())));
        let shifted =
            |b: &mut Builder, by: u32, it: Reg| shuffle(b, it, identity, |lane| lane.checked_sub(by).unwrap_or(width));
        let mut scan = self.b.select(self.mask, values, identity);
        for step in 0..width.ilog2() {
            let earlier = shifted(&mut self.b, 1 << step, scan);
            scan = self.b.op(combine.clone(), &[scan, earlier], ty.times(width));
        }
        let total = self.lane(scan, width - 1);
        let old = self.b.op(inst.op.clone(), &[self.first(inst.args[0]), total], ty);
        let (old, before) = (self.splat(old), shifted(&mut self.b, 1, scan));
        Some(self.b.op(apply, &[old, before], ty.times(width)))
    }
}
