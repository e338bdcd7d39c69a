//! What arithmetic gives on one lane. Lowering, the folder and the interpreter share it, so they cannot disagree.
//!
//! A lane is its bits in a `u64`, with zeros above the width of its type. `None` stands for an undefined result.

pub mod float;
mod integer;

use std::cmp::Ordering::{Equal, Greater, Less};

pub use integer::integer_function;

use crate::{BinaryOp, CompareOp, ConvertOp, Rounding, Type, UnaryOp};

/// The width of a scalar. Pointers and handles count as 64 bits.
#[inline]
pub fn width(ty: Type) -> u32 {
    ty.bits().unwrap_or(64)
}

#[inline]
pub fn truncate(ty: Type, bits: u64) -> u64 {
    bits & u64::MAX >> (64 - width(ty))
}

#[inline]
pub fn signed(ty: Type, bits: u64) -> i64 {
    let unused = 64 - width(ty);
    (bits << unused) as i64 >> unused
}

/// The number that an integer lane stands for.
pub fn number(ty: Type, is_signed: bool, bits: u64) -> i128 {
    if is_signed { signed(ty, bits).into() } else { bits.into() }
}

/// The lane nearest to `value`.
pub fn saturate(ty: Type, is_signed: bool, value: i128) -> u64 {
    let low = if is_signed { -1 << (width(ty) - 1) } else { 0 };
    truncate(ty, value.clamp(low, low + (1 << width(ty)) - 1) as u64)
}

/// The lane that stands for `value`, if one does.
pub fn exactly(ty: Type, is_signed: bool, value: i128) -> Option<u64> {
    Some(saturate(ty, is_signed, value)).filter(|&bits| number(ty, is_signed, bits) == value)
}

pub fn unary(op: UnaryOp, ty: Type, arg: u64) -> u64 {
    match op {
        UnaryOp::Neg => truncate(ty, arg.wrapping_neg()),
        UnaryOp::Not => truncate(ty, !arg),
        UnaryOp::FNeg => arg ^ float::sign_bit(ty),
    }
}

pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    // A double has over twice the digits of a float, so rounding its result again is the same as rounding once.
    let on_floats = |f: fn(f64, f64) -> f64| float::encode(ty, f(float::decode(ty, a), float::decode(ty, b)));
    let count = || (b < width(ty).into()).then_some(b);
    let quotient = || exactly(ty, true, number(ty, true, a).checked_div(number(ty, true, b))?);
    let bits = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SDiv => quotient()?,
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::SRem => a.wrapping_sub(quotient()?.wrapping_mul(b)),
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count()?,
        BinaryOp::LShr => a >> count()?,
        BinaryOp::AShr => (signed(ty, a) >> count()?) as u64,
        BinaryOp::FAdd => on_floats(|a, b| a + b),
        BinaryOp::FSub => on_floats(|a, b| a - b),
        BinaryOp::FMul => on_floats(|a, b| a * b),
        BinaryOp::FDiv => on_floats(|a, b| a / b),
    };
    Some(truncate(ty, bits))
}

pub fn compare(op: CompareOp, ty: Type, a: u64, b: u64) -> bool {
    use CompareOp::*;
    let order = match op {
        SLt | SLe | SGt | SGe => Some(signed(ty, a).cmp(&signed(ty, b))),
        _ if op.is_float() => float::decode(ty, a).partial_cmp(&float::decode(ty, b)),
        _ => Some(a.cmp(&b)),
    };
    match op {
        Eq | FEq => order == Some(Equal),
        Ne | FNe => order != Some(Equal),
        SLt | ULt | FLt => order == Some(Less),
        SGt | UGt | FGt => order == Some(Greater),
        SLe | ULe | FLe => matches!(order, Some(Less | Equal)),
        SGe | UGe | FGe => matches!(order, Some(Greater | Equal)),
        FLessGreater => matches!(order, Some(Less | Greater)),
        FOrdered => order.is_some(),
        FUnordered => order.is_none(),
    }
}

/// The fields of [`Op::Convert`](crate::Op::Convert), with its scalar types.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub op: ConvertOp,
    pub saturate: bool,
    pub rounding: Option<Rounding>,
    pub from: Type,
    pub to: Type,
}

pub fn convert(Conversion { op, saturate: clamps, rounding, from, to }: Conversion, arg: u64) -> Option<u64> {
    use ConvertOp::*;
    let (from_signed, to_signed) = op.signs();
    let nearest = rounding.unwrap_or(Rounding::NearestEven);
    match op {
        SToS | SToU | UToS | UToU if clamps => Some(saturate(to, to_signed, number(from, from_signed, arg))),
        SToS | SToU | UToS | UToU => Some(truncate(to, number(from, from_signed, arg) as u64)),
        SToF | UToF => Some(float::from_integer(to, number(from, from_signed, arg), nearest)),
        FToF => Some(float::encode_rounded(to, float::decode(from, arg), nearest)),
        FToS | FToU => {
            let value = float::decode(from, arg);
            let whole = match rounding.unwrap_or(Rounding::TowardZero) {
                Rounding::NearestEven => value.round_ties_even(),
                Rounding::TowardZero => value.trunc(),
                Rounding::Up => value.ceil(),
                Rounding::Down => value.floor(),
            };
            // Rust's cast saturates, and turns NaN into 0.
            match clamps {
                true => Some(saturate(to, to_signed, whole as i128)),
                false => exactly(to, to_signed, whole as i128).filter(|_| !value.is_nan()),
            }
        }
    }
}

/// The lane that up to eight bytes hold.
#[inline]
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
