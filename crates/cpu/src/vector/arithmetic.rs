//! Widens the instructions of a block, and itself those that only compute.

use smallvec::smallvec;

use super::{
    shape::Shape,
    widen::{Widened, Widener},
};
use crate::flat::{BinaryOp, Builder, CompareOp, Convert, Inst, Math, Op, Reg, Regs, Scalar};

impl Widener<'_> {
    pub(super) fn instructions(&mut self, insts: &[Inst]) {
        // Loads that were done early, with a neighbour.
        let mut done = vec![false; insts.len()];
        for (index, inst) in insts.iter().enumerate() {
            if !inst.op.is_pure() && !matches!(inst.op, Op::Store(_)) {
                self.flush_stores();
            }
            self.b.span = inst.span;
            match inst.op {
                _ if done[index] => {}
                _ if inst.op.is_pure() => self.compute(inst),
                Op::Load(_) => self.load(&insts[index..], &mut done[index..]),
                Op::Store(access) => self.store(inst, access),
                Op::Fence => self.b.push(Op::Fence, &[], Regs::new()),
                Op::Prefetch { writes } => self.prefetch(inst.args[0], writes),
                _ => self.serial(inst),
            }
        }
        self.flush_stores();
    }

    fn compute(&mut self, inst: &Inst) {
        let result = inst.results[0];
        let (shape, ty) = (self.divergence.shapes[result], self.source.scalar(result));
        let mut value = Widened::default();
        if !shape.is_varying() {
            let mut args: Regs = inst.args.iter().map(|&arg| self.first(arg)).collect();
            if matches!(inst.op, Op::Offset(_)) && self.shape(inst.args[1]).exact_stride().is_none() {
                args[1] = self.b.resize(args[1], Scalar::I32, true);
            }
            value.first = Some(if inst.op == Op::Copy { args[0] } else { self.b.op(inst.op.clone(), &args, ty) });
        }
        if shape.exact_stride().is_none() {
            value.low = if ty == Scalar::I64 { self.low_words_of(inst) } else { None };
            value.relative = self.relative(inst);
            value.all = Some(self.vector(inst));
        }
        self.define(result, value);
    }

    fn vector(&mut self, inst: &Inst) -> Reg {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let ty = self.source.scalar(inst.results[0]).times(self.lanes.width);
        let takes_scalar = |index: usize| matches!((&inst.op, index), (Op::Select, 0) | (Op::Offset(_), _));
        let scalars = inst.args.iter().enumerate().map(|(at, &arg)| takes_scalar(at) && self.shape(arg).is_uniform());
        let mut scalars: Vec<bool> = scalars.collect();
        if scalars.iter().all(|&is_scalar| is_scalar) {
            scalars.fill(false);
        }
        let operand = |(&arg, is_scalar): (&Reg, bool)| if is_scalar { self.first(arg) } else { self.all(arg) };
        let args: Regs = inst.args.iter().zip(scalars).map(operand).collect();
        match inst.op {
            Op::Copy => args[0],
            Op::Convert(Convert::Truncate) if let Some(low) = self.value(inst.args[0]).low => {
                self.b.resize(low, ty.scalar, false)
            }
            Op::Binary(op @ (SDiv | SRem | UDiv | URem)) if self.b.f.known(args[1]).is_none() => {
                self.divide_ids(op, inst, args[0], args[1]).unwrap_or_else(|| self.divide(op, args[0], args[1]))
            }
            _ => self.b.op(inst.op.clone(), &args, ty),
        }
    }

    /// The low 32 bits of each lane, for an integer that never needed more than that of anything varying.
    pub(super) fn low_words(&mut self, reg: Reg) -> Option<Reg> {
        match self.shape(reg) {
            Shape::Linear(linear) => {
                let first = self.b.resize(self.first(reg), Scalar::I32, true);
                Some(self.line(first, linear.stride))
            }
            _ if self.source.regs[reg].bound <= u32::MAX.into() && self.value(reg).low.is_none() => {
                let all = self.all(reg);
                Some(self.b.resize(all, Scalar::I32, true))
            }
            _ => self.value(reg).low,
        }
    }

    fn low_words_of(&mut self, inst: &Inst) -> Option<Reg> {
        use BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
        match inst.op {
            Op::Convert(how @ (Convert::ZeroExtend | Convert::SignExtend)) => {
                let all = self.all(inst.args[0]);
                Some(self.b.resize(all, Scalar::I32, how == Convert::SignExtend))
            }
            Op::Binary(Shl) if self.source.known(inst.args[1]).is_none_or(|count| count >= 32) => None,
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Shl)) => {
                let (a, b) = (self.low_words(inst.args[0])?, self.low_words(inst.args[1])?);
                Some(self.b.binary(op, a, b))
            }
            _ => None,
        }
    }

    /// An id divided by a uniform number, such as a row's length, mostly gives all lanes one quotient.
    fn divide_ids(&mut self, op: BinaryOp, inst: &Inst, x: Reg, y: Reg) -> Option<Reg> {
        use BinaryOp::{Add, Or, SDiv, UDiv, URem};
        let stride = self.shape(inst.args[0]).exact_stride().filter(|stride| (1..1 << 16).contains(stride))?;
        if !self.shape(inst.args[1]).is_uniform() || self.b.f.scalar(x).bits() < 32 {
            return None;
        }
        let (first, divisor) = (self.first(inst.args[0]), self.first(inst.args[1]));
        let (b, span) = (&mut self.b, stride as u64 * u64::from(self.lanes.width - 1));
        let (quotient, rest) = (b.binary(UDiv, first, divisor), b.binary(URem, first, divisor));
        let (last_rest, both) = (b.binary_with(Add, rest, span), b.binary(Or, first, divisor));
        let (crosses, is_large) =
            (b.compare(CompareOp::UGe, last_rest, divisor), b.compare_with(CompareOp::UGe, both, 1 << 30));
        let differs = b.binary(Or, crosses, is_large);
        let arm = |this: &mut Self, differs: bool| match op {
            _ if differs => smallvec![this.divide(op, x, y)],
            SDiv | UDiv => smallvec![this.splat(quotient)],
            _ => smallvec![this.line(rest, stride)],
        };
        Some(self.either(differs, arm)[0])
    }

    /// x86 has no vector division of integers. Most 64-bit ones turn out to be of small numbers.
    fn divide(&mut self, op: BinaryOp, x: Reg, y: Reg) -> Reg {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let quotient = if self.b.f.scalar(x) == Scalar::I64 {
            let both = self.b.binary(BinaryOp::Or, x, y);
            let is_large = self.b.compare_with(CompareOp::UGt, both, i32::MAX as u64);
            let any_large = self.any_active(is_large);
            let arm = |Self { b, .. }: &mut Self, is_large: bool| {
                if is_large {
                    return smallvec![b.binary(if signed { BinaryOp::SDiv } else { BinaryOp::UDiv }, x, y)];
                }
                let [x, y] = [x, y].map(|it| b.resize(it, Scalar::I32, false));
                let quotient = divide_as_floats(b, x, y, true);
                smallvec![b.resize(quotient, Scalar::I64, false)]
            };
            self.either(any_large, arm)[0]
        } else {
            divide_as_floats(&mut self.b, x, y, signed)
        };
        if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv) {
            return quotient;
        }
        let whole = self.b.binary(BinaryOp::Mul, quotient, y);
        self.b.binary(BinaryOp::Sub, x, whole)
    }
}

/// Exact, since the float has more digits than the integers: a quotient that is not whole never rounds to one that is.
fn divide_as_floats(b: &mut Builder, x: Reg, y: Reg, signed: bool) -> Reg {
    let ty = b.f.scalar(x);
    let needs_top_bit = !signed && ty == Scalar::I32;
    let float = if ty == Scalar::I32 { Scalar::F64 } else { Scalar::F32 };
    let [x, y] = [x, y].map(|it| {
        let word = b.resize(it, Scalar::I32, signed);
        b.convert(if needs_top_bit { Convert::UnsignedToFloat } else { Convert::SignedToFloat }, word, float)
    });
    let mut quotient = b.binary(BinaryOp::FDiv, x, y);
    if needs_top_bit {
        quotient = b.math(Math::Trunc, &[quotient]);
        quotient = b.binary_with(BinaryOp::FSub, quotient, f64::from(1_u32 << 31).to_bits());
    }
    let word = b.convert(Convert::FloatToSigned, quotient, Scalar::I32);
    let word = b.binary_with(BinaryOp::Xor, word, u64::from(needs_top_bit) << 31);
    b.resize(word, ty, false)
}
