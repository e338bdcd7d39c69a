//! Flattens conversions and bit casts. The library has taken those that saturate or round otherwise.

use oxcl_ir::{ConvertOp, Type, Value};

use super::Flattener;
use crate::flat::{BinaryOp, Builder, CompareOp, Convert, Op, Reg, Regs, Scalar};

impl Flattener<'_, '_> {
    pub(super) fn convert(&mut self, op: ConvertOp, arg: Value, ty: Type) -> Regs {
        use ConvertOp::*;
        let to = self.machine_type(ty);
        self.lanewise([arg], |b, [arg]| match op {
            SToS | SToU | UToS | UToU => b.resize(arg, to, matches!(op, SToS | SToU)),
            SToF | UToF => int_to_float(b, arg, to, op == SToF),
            FToS | FToU => float_to_int(b, arg, to, op == FToS),
            FToF if to == Scalar::I16 => b.convert(Convert::FloatToHalf, arg, to),
            FToF if b.f.scalar(arg) == Scalar::I16 => b.convert(Convert::HalfToFloat, arg, to),
            FToF => b.convert(Convert::FloatToFloat, arg, to),
        })
    }

    /// Lanes are little-endian, as in memory.
    pub(super) fn bitcast(&mut self, arg: Value, ty: Type) -> Regs {
        let (lanes, to) = (self.value(arg), self.machine_type(ty));
        let (from, count) = (self.b.f.scalar(lanes[0]), self.module.types.lanes(ty));
        if self.keeps(lanes.len()) && self.keeps(count.into()) {
            let whole = self.pack(&lanes);
            let cast = self.b.op(Op::Convert(Convert::Bitcast), &[whole], to.times(count.into()));
            return self.unpack(cast);
        }
        let (wide, b) = (Scalar::int(from.bits().max(to.bits())), &mut self.b);
        if from.bits() == to.bits() {
            return lanes.into_iter().map(|lane| b.bitcast(lane, to)).collect();
        }
        if from.bits() > to.bits() {
            let pieces = lanes.into_iter().flat_map(|lane| (0..from.bits() / to.bits()).map(move |at| (lane, at)));
            let cut = |(lane, at): (Reg, u32)| {
                let bits = b.bits_of(lane, wide);
                let piece = b.binary_with(BinaryOp::LShr, bits, (at * to.bits()).into());
                b.with_bits(piece, to)
            };
            return pieces.map(cut).collect();
        }
        let join = |pieces: &[Reg]| {
            let mut bits = b.constant(wide, 0);
            for (&piece, at) in pieces.iter().zip(0..) {
                let piece = b.bits_of(piece, wide);
                let piece = b.binary_with(BinaryOp::Shl, piece, (at * from.bits()).into());
                bits = b.binary(BinaryOp::Or, bits, piece);
            }
            b.with_bits(bits, to)
        };
        lanes.chunks((to.bits() / from.bits()) as usize).map(join).collect()
    }
}

/// A signed `i32` converts fastest, so whatever fits one goes through one.
fn int_to_float(b: &mut Builder, arg: Reg, to: Scalar, signed: bool) -> Reg {
    if b.f.scalar(arg).bits() < 32 || b.f.regs[arg].bound <= i32::MAX as u64 {
        let word = b.resize(arg, Scalar::I32, signed);
        return b.convert(Convert::SignedToFloat, word, to);
    }
    b.convert(if signed { Convert::SignedToFloat } else { Convert::UnsignedToFloat }, arg, to)
}

/// A negative number wraps round in an unsigned type, as programs written for x86 expect.
fn float_to_int(b: &mut Builder, arg: Reg, to: Scalar, signed: bool) -> Reg {
    let wide = Scalar::int(to.bits().max(32));
    let direct = b.convert(Convert::FloatToSigned, arg, wide);
    if signed || to != wide {
        return b.resize(direct, to, false);
    }
    let top_bit = 1_u64 << (to.bits() - 1);
    let half_range = b.float(arg, top_bit as f64);
    let is_high = b.compare(CompareOp::FGe, arg, half_range);
    let rest = b.binary(BinaryOp::FSub, arg, half_range);
    let rest = b.convert(Convert::FloatToSigned, rest, to);
    let high = b.binary_with(BinaryOp::Xor, rest, top_bit);
    b.select(is_high, high, direct)
}
