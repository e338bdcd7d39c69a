//! Operations on scalar values, each rounded once to its own type.

use oxcl_ast::{BinaryOp, Scalar};
use rustc_apfloat::{Float, FloatConvert, ieee};

use super::Value;

/// The number that an integer of type `scalar` stands for.
pub(crate) fn widen(value: u64, scalar: Scalar) -> i128 {
    if scalar.is_signed_integer() { (value as i64).into() } else { value.into() }
}

fn to_half(value: f64) -> ieee::Half {
    ieee::Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

fn from_half(value: ieee::Half) -> f64 {
    let wide: ieee::Double = value.convert(&mut false).value;
    f64::from_bits(wide.to_bits() as u64)
}

/// A `double` has over twice the digits of the narrower types, so for `+ - * /` rounding twice does no harm.
fn round(value: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Half => from_half(to_half(value)),
        Scalar::Float => (value as f32).into(),
        _ => value,
    }
}

/// The bits of a scalar in memory.
pub(super) fn encode(value: &Value, scalar: Scalar) -> u64 {
    match (value, scalar) {
        (&Value::Float(value), Scalar::Half) => to_half(value).to_bits() as u64,
        (&Value::Float(value), Scalar::Float) => (value as f32).to_bits().into(),
        (&Value::Float(value), _) => value.to_bits(),
        _ => value.int(),
    }
}

pub(super) fn decode(bits: u64, scalar: Scalar) -> Value {
    match scalar {
        Scalar::Half => Value::Float(from_half(ieee::Half::from_bits(bits.into()))),
        Scalar::Float => Value::Float(f32::from_bits(bits as u32).into()),
        Scalar::Double | Scalar::LongDouble => Value::Float(f64::from_bits(bits)),
        _ => Value::Int(scalar.wrap(bits)),
    }
}

/// A float that is out of an integer's range, which is undefined, saturates.
pub(crate) fn convert(value: &Value, from: Scalar, to: Scalar) -> Value {
    match (value, to) {
        (_, Scalar::Bool) => Value::Int(value.is_true().into()),
        (&Value::Float(value), _) if to.is_float() => Value::Float(round(value, to)),
        (&Value::Float(value), _) => {
            let max = i128::from(u64::MAX >> (64 - to.bits() + u32::from(to.is_signed_integer())));
            Value::Int((value as i128).clamp(if to.is_signed_integer() { !max } else { 0 }, max) as u64)
        }
        (_, Scalar::Float) => Value::Float((widen(value.int(), from) as f32).into()),
        (_, Scalar::Half | Scalar::Double | Scalar::LongDouble) => {
            Value::Float(round(widen(value.int(), from) as f64, to))
        }
        _ => Value::Int(to.wrap(value.int())),
    }
}

pub(super) fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> bool {
    match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        _ => a >= b,
    }
}

/// A comparison gives 0 or 1. `None` for an integer division by zero.
pub(super) fn binary(op: BinaryOp, scalar: Scalar, a: &Value, b: &Value) -> Option<Value> {
    if let (&Value::Float(a), &Value::Float(b)) = (a, b) {
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return Some(Value::Int(compare(op, a, b).into())),
        };
        // The sign of a new NaN would otherwise depend on the host.
        return Some(Value::Float(if exact.is_nan() { f64::NAN } else { round(exact, scalar) }));
    }
    let (a, b) = (widen(a.int(), scalar), widen(b.int(), scalar));
    let count = b as u32 % scalar.bits();
    let exact = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::Shl => a << count,
        BinaryOp::Shr => a >> count,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return Some(Value::Int(compare(op, a, b).into())),
    };
    Some(Value::Int(scalar.wrap(exact as u64)))
}
