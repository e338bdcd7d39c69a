//! How a value varies across the lanes of a vector, and how each instruction changes that.

use crate::flat::{BinaryOp, CompareOp, Convert, Function, Inst, Op, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Not reached yet.
    Unknown,
    Linear(Linear),
    /// A `regular` value comes from ids alone, not from memory, so it may well be linear when the kernel runs.
    Varying {
        regular: bool,
    },
}

/// Lane `k` holds the first lane's value plus `k * stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub stride: i64,
    /// The first lane's value ends in this many zero bits.
    pub zeros: u32,
    /// If not, all this holds for the low 32 bits only: it is a wider form of a word that may have wrapped round. That
    /// is all that an index into a small allocation needs.
    pub exact: bool,
}

/// What the rules may assume.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub width: u32,
    /// Every allocation is so small that an index within it fits an `i32`.
    pub small_memory: bool,
}

impl Shape {
    pub const IRREGULAR: Shape = Shape::Varying { regular: false };

    pub fn linear(stride: i64, zeros: u32) -> Shape {
        Shape::Linear(Linear { stride, zeros: zeros.min(32), exact: true })
    }

    pub fn is_uniform(self) -> bool {
        matches!(self, Shape::Linear(Linear { stride: 0, exact: true, .. }))
    }

    pub fn is_varying(self) -> bool {
        matches!(self, Shape::Varying { .. })
    }

    pub fn is_regular(self) -> bool {
        self != Self::IRREGULAR
    }

    pub fn exact_stride(self) -> Option<i64> {
        if let Shape::Linear(Linear { stride, exact: true, .. }) = self { Some(stride) } else { None }
    }

    /// The shape of a value that has one of two shapes in all its lanes.
    pub fn join(self, other: Shape) -> Shape {
        match (self, other) {
            (Shape::Unknown, known) | (known, Shape::Unknown) => known,
            (Shape::Linear(a), Shape::Linear(b)) if a.stride == b.stride => Shape::Linear(a.with(b, a.stride)),
            _ => Shape::Varying { regular: self.is_regular() && other.is_regular() },
        }
    }
}

impl Linear {
    fn with(self, other: Linear, stride: i64) -> Linear {
        Linear { stride, zeros: self.zeros.min(other.zeros), exact: self.exact && other.exact }
    }

    /// If the lanes differ only in some low bits, which are zero in the first lane, how many those are.
    fn low_bits(self, lanes: Lanes) -> Option<u32> {
        let last = u64::try_from(self.stride).ok()?.checked_mul((lanes.width - 1).into())?;
        Some(u64::BITS - last.leading_zeros()).filter(|&bits| self.exact && bits <= self.zeros)
    }
}

/// The shape of an instruction's results, given its operands'.
pub fn of(function: &Function, inst: &Inst, args: &[Shape], lanes: Lanes) -> Shape {
    if args.contains(&Shape::Unknown) {
        return Shape::Unknown;
    }
    let all_uniform = args.iter().all(|arg| arg.is_uniform());
    let fallback = match inst.op {
        Op::Load(_) if all_uniform => return Shape::linear(0, 0),
        _ if !inst.op.is_pure() => return Shape::IRREGULAR,
        _ if all_uniform => Shape::linear(0, 0),
        Op::Convert(Convert::FloatToSigned) => Shape::IRREGULAR,
        _ => Shape::Varying { regular: args.iter().all(|arg| arg.is_regular()) },
    };
    let Some(mut linear) = linear(function, inst, args, lanes) else { return fallback };
    let ty = function.scalar(inst.results[0]);
    linear.exact |= ty.bits() <= 32;
    linear.stride = if linear.exact { ty } else { Scalar::I32 }.signed(linear.stride as u64);
    // The sign bit never counts, so lanes that differ only below the zeros have one sign and have not wrapped.
    linear.zeros = linear.zeros.min(32).min(ty.bits() - 1);
    if ty == Scalar::Bool && linear.stride != 0 { fallback } else { Shape::Linear(linear) }
}

fn linear(function: &Function, inst: &Inst, args: &[Shape], lanes: Lanes) -> Option<Linear> {
    let arg = |index: usize| if let Shape::Linear(linear) = args[index] { Some(linear) } else { None };
    // Whether a word is as linear when it is made wider.
    let never_wraps = |index: usize| {
        let (data, stride) = (function.regs[inst.args[index]], arg(index).map_or(0, |it| it.stride.unsigned_abs()));
        let most = data.ty.scalar.ones() >> 1;
        stride == 0 || data.bound <= most && stride.saturating_mul(lanes.width.into()) <= most
    };
    match inst.op {
        Op::Copy | Op::Convert(Convert::Truncate) => arg(0),
        Op::Convert(Convert::Bitcast) if !function.scalar(inst.results[0]).is_float() => arg(0).filter(|it| it.exact),
        Op::Convert(Convert::ZeroExtend | Convert::SignExtend) if never_wraps(0) => arg(0),
        Op::Convert(Convert::ZeroExtend | Convert::SignExtend) if function.scalar(inst.args[0]) == Scalar::I32 => {
            Some(Linear { exact: false, ..arg(0)? })
        }
        Op::Binary(op) => binary(op, arg(0)?, arg(1)?, function.known(inst.args[1]), lanes),
        Op::Compare(op) => compare(op, arg(0)?, arg(1)?, lanes).then_some(Linear { stride: 0, zeros: 0, exact: true }),
        Op::Select if args[0].is_uniform() => {
            let (a, b) = (arg(1)?, arg(2)?);
            (a.stride == b.stride).then(|| a.with(b, a.stride))
        }
        Op::Offset(scale) => {
            let (base, index) = (arg(0)?, arg(1)?);
            let is_sure = index.exact && (function.scalar(inst.args[1]) == Scalar::I64 || never_wraps(1));
            let stride = base.stride.wrapping_add(index.stride.wrapping_mul(scale as i64));
            (is_sure || lanes.small_memory).then_some(Linear { stride, zeros: 0, exact: true })
        }
        _ => None,
    }
}

fn binary(op: BinaryOp, a: Linear, b: Linear, known: Option<u64>, lanes: Lanes) -> Option<Linear> {
    use BinaryOp::*;
    let low_bits = a.low_bits(lanes);
    match (op, known) {
        (Add, _) => Some(a.with(b, a.stride.wrapping_add(b.stride))),
        (Sub, _) => Some(a.with(b, a.stride.wrapping_sub(b.stride))),
        (Mul, Some(by)) => Some(Linear { stride: a.stride.wrapping_mul(by as i64), zeros: a.zeros + b.zeros, ..a }),
        (Mul, None) if a.stride == 0 && b.stride == 0 => Some(Linear { zeros: a.zeros + b.zeros, ..a.with(b, 0) }),
        (Shl, Some(by)) => Some(Linear { stride: a.stride << by, zeros: a.zeros + by as u32, ..a }),
        (LShr | AShr, Some(by)) if by >= low_bits?.into() || a.stride.trailing_zeros() >= by as u32 => {
            let stride = if by >= low_bits?.into() { 0 } else { a.stride >> by };
            Some(Linear { stride, zeros: a.zeros.saturating_sub(by as u32), exact: true })
        }
        (And, Some(mask)) if mask.trailing_ones() >= low_bits? => Some(Linear { zeros: a.zeros.max(b.zeros), ..a }),
        (And, Some(_)) if b.zeros >= low_bits? => Some(Linear { stride: 0, zeros: a.zeros.max(b.zeros), ..a }),
        // The constant falls in bits that are zero in every lane.
        (Or | Xor, Some(bits)) if bits >> a.zeros.min(a.stride.trailing_zeros()) == 0 => Some(a.with(b, a.stride)),
        (Or | Xor, _) if b.stride == 0 && b.zeros >= low_bits? => Some(a.with(b, a.stride)),
        _ => None,
    }
}

/// Whether all lanes get the same answer: `id < 64` does, if vectors start at multiples of their width.
fn compare(op: CompareOp, a: Linear, b: Linear, lanes: Lanes) -> bool {
    use CompareOp::*;
    let on_one_side =
        |run: Linear, limit: Linear| limit.stride == 0 && run.low_bits(lanes).is_some_and(|bits| bits <= limit.zeros);
    a.exact
        && b.exact
        && match op {
            Eq | Ne => a.stride == b.stride,
            SLt | ULt | SGe | UGe => on_one_side(a, b),
            SGt | UGt | SLe | ULe => on_one_side(b, a),
            _ => false,
        }
}
