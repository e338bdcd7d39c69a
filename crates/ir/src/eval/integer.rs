//! The integer builtins that work lane by lane (OpenCL C 3.0, "Integer Functions" and "Extended Bit Operations").

use super::{number, saturate, truncate, width};
use crate::{Intrinsic, Type};

/// One lane of `op`, whose first operand has lanes of type `ty`. `None` if `op` is no such function, or if it is not
/// defined for these operands.
pub fn integer_function(op: Intrinsic, ty: Type, args: &[u64]) -> Option<u64> {
    use Intrinsic::*;
    let is_signed = op.name().starts_with("s_");
    let width = width(ty);
    let value = |bits| number(ty, is_signed, bits);
    // The product of two unsigned 64-bit lanes needs all 128 bits, but the shift drops the borrowed sign.
    let high_product = |a, b| (value(a).wrapping_mul(value(b)) >> width) as u64;
    let fits_24_bits = |bits| matches!((value(bits) >> 23, is_signed), (0, _) | (-1, true) | (1, false));
    let field = |offset: u64, count: u64| {
        (offset.saturating_add(count) <= width.into()).then(|| (((1_u128 << count) - 1) << offset) as u64)
    };
    let bits = match (op, args) {
        (SAbs | UAbs, &[a]) => value(a).unsigned_abs() as u64,
        (SAbsDiff | UAbsDiff, &[a, b]) => value(a).abs_diff(value(b)) as u64,
        (SAddSat | UAddSat, &[a, b]) => saturate(ty, is_signed, value(a) + value(b)),
        (SSubSat | USubSat, &[a, b]) => saturate(ty, is_signed, value(a) - value(b)),
        (SHadd | UHadd, &[a, b]) => ((value(a) + value(b)) >> 1) as u64,
        (SRhadd | URhadd, &[a, b]) => ((value(a) + value(b) + 1) >> 1) as u64,
        (SMax | UMax, &[a, b]) => value(a).max(value(b)) as u64,
        (SMin | UMin, &[a, b]) => value(a).min(value(b)) as u64,
        (SClamp | UClamp, &[a, low, high]) if value(low) <= value(high) => {
            value(a).clamp(value(low), value(high)) as u64
        }
        (SMulHi | UMulHi, &[a, b]) => high_product(a, b),
        (SMadHi | UMadHi, &[a, b, c]) => high_product(a, b).wrapping_add(c),
        (SMadSat | UMadSat, &[a, b, c]) => {
            saturate(ty, is_signed, value(a).saturating_mul(value(b)).saturating_add(value(c)))
        }
        (SMul24 | UMul24, &[a, b]) if fits_24_bits(a) && fits_24_bits(b) => a.wrapping_mul(b),
        (SMad24 | UMad24, &[a, b, c]) if fits_24_bits(a) && fits_24_bits(b) => a.wrapping_mul(b).wrapping_add(c),
        (SUpsample | UUpsample, &[high, low]) if width < 64 => return Some(high << width | low),
        (Clz, &[a]) => (a.leading_zeros() - (64 - width)).into(),
        (Ctz, &[a]) => a.trailing_zeros().min(width).into(),
        (Popcount, &[a]) => a.count_ones().into(),
        (BitReverse, &[a]) => a.reverse_bits() >> (64 - width),
        (Rotate, &[a, count]) => {
            let count = count as u32 % width;
            a << count | a.unbounded_shr(width - count)
        }
        (Bitselect, &[a, b, mask]) => a & !mask | b & mask,
        (BitfieldInsert, &[base, inserted, offset, count]) => {
            let mask = field(offset, count)?;
            base & !mask | inserted.unbounded_shl(offset as u32) & mask
        }
        (SBitfieldExtract | UBitfieldExtract, &[base, offset, count]) => {
            let at_top = (base & field(offset, count)?).unbounded_shl(64 - (offset + count) as u32);
            let down = 64 - count as u32;
            if is_signed { (at_top as i64).unbounded_shr(down) as u64 } else { at_top.unbounded_shr(down) }
        }
        _ => return None,
    };
    Some(truncate(ty, bits))
}
