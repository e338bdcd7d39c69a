//! Integer folding and upper bounds for the [`Builder`]. Floats are never folded, so that their bits stay the
//! hardware's.

use super::{BinaryOp, Builder, CompareOp, Convert, Math, Op, Reg, Scalar, Ty};

impl Builder {
    /// A register that already holds the result, if there is one.
    pub(super) fn fold(&mut self, op: &Op, args: &[Reg], ty: Ty) -> Option<Reg> {
        let known = |index: usize| self.f.known(args[index]);
        let bits = match *op {
            Op::Binary(op) if !op.is_float() => return self.fold_binary(op, args[0], args[1], ty),
            Op::Compare(op) if !op.is_float() => {
                let from = self.f.scalar(args[0]);
                compare(op, from, known(0)?, known(1)?).into()
            }
            Op::Select if args[1] == args[2] => return Some(args[1]),
            Op::Select => return Some(args[if known(0)? != 0 { 1 } else { 2 }]),
            Op::Convert(Convert::ZeroExtend | Convert::Truncate) | Op::Splat | Op::Lane => known(0)?,
            Op::Convert(Convert::Bitcast) if self.f.ty(args[0]).lanes == ty.lanes => known(0)?,
            Op::Convert(Convert::SignExtend) => self.f.scalar(args[0]).signed(known(0)?) as u64,
            Op::Offset(_) if known(1) == Some(0) && self.f.ty(args[0]) == ty => return Some(args[0]),
            Op::Shuffle(_) if known(0) == known(1) => known(0)?,
            _ => return None,
        };
        Some(self.constant(ty, bits))
    }

    fn fold_binary(&mut self, op: BinaryOp, a: Reg, b: Reg, ty: Ty) -> Option<Reg> {
        use BinaryOp::*;
        let (y, ones) = (self.f.known(b)?, ty.scalar.ones());
        if let Some(x) = self.f.known(a) {
            let bits = match op {
                Add => x.wrapping_add(y),
                Sub => x.wrapping_sub(y),
                Mul => x.wrapping_mul(y),
                And => x & y,
                Or => x | y,
                Xor => x ^ y,
                Shl => x << y,
                LShr => x >> y,
                AShr => (ty.scalar.signed(x) >> y) as u64,
                UDiv => x / y,
                URem => x % y,
                _ => return None,
            };
            return Some(self.constant(ty, bits));
        }
        let bound = if ty.lanes == 1 { self.f.regs[a].bound } else { ones };
        let is_small = bound <= ones >> 1;
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if y == 0 => Some(a),
            Mul | SDiv | UDiv if y == 1 => Some(a),
            Mul | And if y == 0 => Some(b),
            Or if y == ones => Some(b),
            And if y & y.wrapping_add(1) == 0 && bound <= y => Some(a),
            URem if bound < y => Some(a),
            UDiv if y.is_power_of_two() => Some(self.binary_with(LShr, a, y.ilog2().into())),
            URem if y.is_power_of_two() => Some(self.binary_with(And, a, y - 1)),
            SDiv if is_small && y <= ones >> 1 => Some(self.binary(UDiv, a, b)),
            SRem if is_small && y <= ones >> 1 => Some(self.binary(URem, a, b)),
            AShr if is_small => Some(self.binary(LShr, a, b)),
            _ => None,
        }
    }

    /// The most that an instruction's result can be.
    pub(super) fn bound(&self, op: &Op, args: &[Reg], ty: Ty) -> u64 {
        let of = |index: usize| self.f.regs[args[index]].bound;
        let bound = || match *op {
            _ if ty.lanes > 1 => None,
            Op::Binary(BinaryOp::Add) => of(0).checked_add(of(1)),
            Op::Binary(BinaryOp::Mul) => of(0).checked_mul(of(1)),
            Op::Binary(BinaryOp::Shl) => of(0).checked_mul(1 << self.f.known(args[1])?),
            Op::Binary(BinaryOp::LShr) => Some(of(0) >> self.f.known(args[1]).unwrap_or(0)),
            Op::Binary(BinaryOp::UDiv) => Some(of(0) / self.f.known(args[1]).unwrap_or(1)),
            Op::Binary(BinaryOp::And | BinaryOp::URem) | Op::Math(Math::UMin) => Some(of(0).min(of(1))),
            Op::Select => Some(of(1).max(of(2))),
            Op::Convert(Convert::ZeroExtend | Convert::Truncate) => Some(of(0)),
            Op::Convert(Convert::SignExtend) => Some(of(0)).filter(|&it| it <= self.f.scalar(args[0]).ones() >> 1),
            _ => None,
        };
        bound().unwrap_or(u64::MAX).min(ty.scalar.ones())
    }
}

fn compare(op: CompareOp, ty: Scalar, a: u64, b: u64) -> bool {
    use CompareOp::*;
    let order = if matches!(op, SLt | SLe | SGt | SGe) { ty.signed(a).cmp(&ty.signed(b)) } else { a.cmp(&b) };
    match op {
        Eq => order.is_eq(),
        SLt | ULt => order.is_lt(),
        SLe | ULe => order.is_le(),
        SGt | UGt => order.is_gt(),
        SGe | UGe => order.is_ge(),
        _ => order.is_ne(),
    }
}
