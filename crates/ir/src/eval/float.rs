//! The three float formats. A double holds every value of each, so it carries them; APFloat does the roundings
//! that the host cannot.

use rustc_apfloat::{
    Float, FloatConvert, Round,
    ieee::{Double, Half, Single},
};

use super::width;
use crate::{Rounding, Type};

#[inline]
pub fn sign_bit(ty: Type) -> u64 {
    1 << (width(ty) - 1)
}

/// The smallest positive normal number.
pub fn min_normal(ty: Type) -> f64 {
    match ty {
        Type::F16 => 1.0 / 16384.0,
        Type::F32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    }
}

#[inline]
pub fn decode(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => f64::from_bits(reformat::<Half, Double>(bits, Round::NearestTiesToEven)),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The nearest value of `ty`, ties to even.
#[inline]
pub fn encode(ty: Type, value: f64) -> u64 {
    encode_rounded(ty, value, Rounding::NearestEven)
}

#[inline]
pub fn encode_rounded(ty: Type, value: f64, rounding: Rounding) -> u64 {
    match ty {
        Type::F16 => reformat::<Double, Half>(value.to_bits(), round(rounding)),
        Type::F32 if rounding == Rounding::NearestEven => (value as f32).to_bits().into(),
        Type::F32 => reformat::<Double, Single>(value.to_bits(), round(rounding)),
        _ => value.to_bits(),
    }
}

pub fn from_integer(ty: Type, value: i128, rounding: Rounding) -> u64 {
    let bits = match ty {
        Type::F16 => Half::from_i128_r(value, round(rounding)).value.to_bits(),
        Type::F32 => Single::from_i128_r(value, round(rounding)).value.to_bits(),
        _ => Double::from_i128_r(value, round(rounding)).value.to_bits(),
    };
    bits as u64
}

/// `a * b + c`, rounded once.
pub fn fused_mul_add(ty: Type, a: u64, b: u64, c: u64) -> u64 {
    match ty {
        Type::F16 => {
            let [a, b, c] = [a, b, c].map(|bits| Half::from_bits(bits.into()));
            a.mul_add(b, c).value.to_bits() as u64
        }
        Type::F32 => {
            let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
            a.mul_add(b, c).to_bits().into()
        }
        _ => f64::from_bits(a).mul_add(f64::from_bits(b), f64::from_bits(c)).to_bits(),
    }
}

fn reformat<From: FloatConvert<To>, To: Float>(bits: u64, round: Round) -> u64 {
    From::from_bits(bits.into()).convert_r(round, &mut false).value.to_bits() as u64
}

fn round(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
    }
}
