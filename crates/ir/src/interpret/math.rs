//! The math, common and geometric functions.
//!
//! Each is computed in double by the `libm` crate, which gives the same bits on every host, and rounded to the
//! result's type. So `half` and `float` results are within about half an ulp, and `double` ones within a few. The
//! `half_` and `native_` forms are as exact as the plain ones.

use std::f64::consts::PI;

use super::datum::Datum;
use crate::{
    Intrinsic::{self, *},
    Type, Types,
    eval::{self, float},
};

/// What `ilogb` gives for zero and for NaN: `FP_ILOGB0` and `FP_ILOGBNAN`.
const ILOGB_OF_ZERO: i32 = i32::MIN;
const ILOGB_OF_NAN: i32 = i32::MAX;

/// The result, and the lanes of the second one if the function stores one.
pub fn evaluate(types: &Types, op: Intrinsic, args: &[Datum], ty: Type) -> Option<(Datum, Option<Vec<u64>>)> {
    let scalar = types.scalar(ty);
    let floats = |lane: &dyn Fn(usize) -> f64| Datum::from_floats(types, ty, lane);
    let lanewise = |lane: &dyn Fn(usize) -> u64| Datum::from_lanes(types, ty, lane);
    let [x, y, z] = [0, 1, 2].map(|index| move |i| args[index].float(i));
    let over_lanes = |lane: &dyn Fn(usize) -> f64| (0..args[0].lanes).map(lane).collect::<Vec<_>>();
    let length = |lanes: &[f64]| lanes.iter().fold(0.0, |sum, &lane| libm::hypot(sum, lane));
    let result = match op {
        _ if let Some(f) = unary(op) => floats(&|i| f(x(i))),
        _ if let Some(f) = binary(op) => floats(&|i| f(x(i), y(i))),
        _ if let Some(f) = with_exponent(op) => floats(&|i| f(x(i), args[1].signed(i) as i32)),
        Fabs => lanewise(&|i| args[0].lane(i) & !float::sign_bit(scalar)),
        Copysign => {
            lanewise(&|i| args[0].lane(i) & !float::sign_bit(scalar) | args[1].lane(i) & float::sign_bit(scalar))
        }
        Fma | Mad => lanewise(&|i| float::fused_mul_add(scalar, args[0].lane(i), args[1].lane(i), args[2].lane(i))),
        Nextafter => lanewise(&|i| next_after(scalar, args[0].lane(i), args[1].lane(i))),
        Nan => lanewise(&|i| float::encode(scalar, f64::NAN) | args[0].lane(i) & !float::sign_bit(scalar)),
        Ilogb => lanewise(&|i| match x(i) {
            0.0 => ILOGB_OF_ZERO,
            x if x.is_nan() => ILOGB_OF_NAN,
            x => libm::ilogb(x),
        } as u64),
        Fclamp => floats(&|i| libm::fmin(libm::fmax(x(i), y(i)), z(i))),
        Mix => floats(&|i| x(i) + (y(i) - x(i)) * z(i)),
        Smoothstep => floats(&|i| {
            let t = ((z(i) - x(i)) / (y(i) - x(i))).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }),
        Cross => floats(&|i| {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            if i < 3 { x(j) * y(k) - x(k) * y(j) } else { 0.0 }
        }),
        Dot => floats(&|_| over_lanes(&|i| x(i) * y(i)).iter().sum()),
        Length | FastLength => floats(&|_| length(&over_lanes(&x))),
        Distance | FastDistance => floats(&|_| length(&over_lanes(&|i| x(i) - y(i)))),
        Normalize | FastNormalize => {
            let mut lanes = over_lanes(&x);
            if lanes.iter().any(|lane| lane.is_infinite()) {
                lanes.iter_mut().for_each(|lane| *lane = if lane.is_infinite() { lane.signum() } else { 0.0 * *lane });
            }
            floats(&|i| if length(&lanes) == 0.0 { lanes[i] } else { lanes[i] / length(&lanes) })
        }
        _ => {
            let pairs: Vec<_> = (0..args[0].lanes).map(|i| two_results(op, args, i)).collect::<Option<_>>()?;
            return Some((floats(&|i| pairs[i].0), Some(pairs.iter().map(|pair| pair.1).collect())));
        }
    };
    Some((result, None))
}

fn unary(op: Intrinsic) -> Option<fn(f64) -> f64> {
    Some(match op {
        Acos => libm::acos,
        Acosh => libm::acosh,
        Acospi => |x| libm::acos(x) / PI,
        Asin => libm::asin,
        Asinh => libm::asinh,
        Asinpi => |x| libm::asin(x) / PI,
        Atan => libm::atan,
        Atanh => libm::atanh,
        Atanpi => |x| libm::atan(x) / PI,
        Cbrt => libm::cbrt,
        Ceil => f64::ceil,
        Cos | HalfCos | NativeCos => libm::cos,
        Cosh => libm::cosh,
        Cospi => cos_pi,
        Erf => libm::erf,
        Erfc => libm::erfc,
        Exp | HalfExp | NativeExp => libm::exp,
        Exp2 | HalfExp2 | NativeExp2 => libm::exp2,
        Exp10 | HalfExp10 | NativeExp10 => libm::exp10,
        Expm1 => libm::expm1,
        Floor => f64::floor,
        Lgamma => libm::lgamma,
        Log | HalfLog | NativeLog => libm::log,
        Log2 | HalfLog2 | NativeLog2 => libm::log2,
        Log10 | HalfLog10 | NativeLog10 => libm::log10,
        Log1p => libm::log1p,
        Logb => |x| if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { libm::log2(x.abs()) },
        HalfRecip | NativeRecip => f64::recip,
        Rint => f64::round_ties_even,
        Round => f64::round,
        Rsqrt | HalfRsqrt | NativeRsqrt => |x| x.sqrt().recip(),
        Sin | HalfSin | NativeSin => libm::sin,
        Sinh => libm::sinh,
        Sinpi => sin_pi,
        Sqrt | HalfSqrt | NativeSqrt => f64::sqrt,
        Tan | HalfTan | NativeTan => libm::tan,
        Tanh => libm::tanh,
        Tanpi => |x| sin_pi(x) / cos_pi(x),
        Tgamma => libm::tgamma,
        Trunc => f64::trunc,
        Degrees => f64::to_degrees,
        Radians => f64::to_radians,
        Sign => |x| match x {
            0.0 => x,
            _ if x.is_nan() => 0.0,
            _ => x.signum(),
        },
        _ => return None,
    })
}

fn binary(op: Intrinsic) -> Option<fn(f64, f64) -> f64> {
    Some(match op {
        Atan2 => libm::atan2,
        Atan2pi => |y, x| libm::atan2(y, x) / PI,
        Fdim => libm::fdim,
        Fmax | FmaxCommon => libm::fmax,
        Fmin | FminCommon => libm::fmin,
        Fmod => libm::fmod,
        Hypot => libm::hypot,
        Maxmag => |x, y| by_magnitude(x, y).map_or(libm::fmax(x, y), |[_, larger]| larger),
        Minmag => |x, y| by_magnitude(x, y).map_or(libm::fmin(x, y), |[smaller, _]| smaller),
        Pow => libm::pow,
        // `exp(y * log(x))` gives NaN in just the cases that the specification lists.
        Powr | HalfPowr | NativePowr => {
            |x, y| if (y * libm::log(x)).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) }
        }
        Remainder => libm::remainder,
        HalfDivide | NativeDivide => |x, y| x / y,
        Step => |edge, x| if x < edge { 0.0 } else { 1.0 },
        _ => return None,
    })
}

fn with_exponent(op: Intrinsic) -> Option<fn(f64, i32) -> f64> {
    Some(match op {
        Ldexp => libm::ldexp,
        Pown => |x, n| libm::pow(x, n.into()),
        Rootn => |x, n| match (n, libm::pow(x.abs(), f64::from(n).recip())) {
            (0, _) => f64::NAN,
            (_, root) if n % 2 != 0 => root.copysign(x),
            (_, root) if x >= 0.0 => root,
            _ => f64::NAN,
        },
        _ => return None,
    })
}

/// One lane of the result, and the bits of one lane of what is stored.
fn two_results(op: Intrinsic, args: &[Datum], lane: usize) -> Option<(f64, u64)> {
    let (ty, x) = (args[0].scalar, args[0].float(lane));
    let and_float = |(result, stored)| (result, float::encode(ty, stored));
    let and_int = |(result, stored): (f64, i32)| (result, stored as u64);
    Some(match op {
        Fract => {
            let below_one = float::decode(ty, float::encode(ty, 1.0) - 1);
            let fraction = if x == 0.0 || x.is_infinite() { 0.0_f64.copysign(x) } else { x - x.floor() };
            and_float((if fraction > below_one { below_one } else { fraction }, x.floor()))
        }
        Modf => and_float(libm::modf(x)),
        Sincos => and_float(libm::sincos(x)),
        Frexp => and_int(libm::frexp(x)),
        LgammaR => and_int(libm::lgamma_r(x)),
        Remquo => {
            // OpenCL keeps the quotient's sign and its low seven bits.
            let (remainder, quotient) = libm::remquo(x, args[1].float(lane));
            and_int((remainder, quotient % 128))
        }
        _ => return None,
    })
}

/// `None` if neither is larger.
fn by_magnitude(x: f64, y: f64) -> Option<[f64; 2]> {
    (x.abs() < y.abs()).then_some([x, y]).or((y.abs() < x.abs()).then_some([y, x]))
}

/// The argument is reduced exactly, before it meets π.
fn sin_pi(x: f64) -> f64 {
    let turn = libm::remainder(x, 2.0);
    let reduced = if turn.abs() > 0.5 { turn.signum() - turn } else { turn };
    if reduced == 0.0 { 0.0_f64.copysign(x) } else { libm::sin(PI * reduced) }
}

fn cos_pi(x: f64) -> f64 {
    let turn = libm::remainder(x, 2.0).abs();
    if turn < 0.25 { libm::cos(PI * turn) } else { libm::sin(PI * (0.5 - turn)) }
}

fn next_after(ty: Type, from: u64, toward: u64) -> u64 {
    let (x, y) = (float::decode(ty, from), float::decode(ty, toward));
    let next = match () {
        () if x.is_nan() => from,
        () if y.is_nan() || x == y => toward,
        () if x == 0.0 => toward & float::sign_bit(ty) | 1,
        () if (x < y) == (x > 0.0) => from + 1,
        () => from - 1,
    };
    eval::truncate(ty, next)
}
