//! OpenCL C's scalar types, and arithmetic on their values as mathematical numbers.

use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Float,
    Double,
}

use Scalar::*;

#[derive(Clone, Copy)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Scalar {
    /// In this order the usual arithmetic conversions choose the later of two types.
    pub const ALL: [Scalar; 10] = [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double];

    pub fn name(self) -> &'static str {
        ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"][self as usize]
    }

    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 4, 8][self as usize]
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_float(self) -> bool {
        self >= Float
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    pub fn promoted(self) -> Scalar {
        self.max(Int)
    }

    pub fn range(self) -> (i128, i128) {
        let low = if self.is_signed_integer() { -(1 << (self.bits() - 1)) } else { 0 };
        (low, low + (1 << self.bits()) - 1)
    }

    pub fn wrap(self, value: i128) -> i128 {
        let (low, high) = self.range();
        (value.wrapping_sub(low) & (high - low)) + low
    }

    /// A conversion as in C. `None` if it is undefined.
    pub fn convert(self, number: Number) -> Option<Number> {
        Some(match (self, number) {
            (Float, Number::Whole(value)) => Number::Real((value as f32).into()),
            (Float, Number::Real(value)) => Number::Real((value as f32).into()),
            (Double, Number::Whole(value)) => Number::Real(value as f64),
            (Double, Number::Real(_)) => number,
            (_, Number::Whole(value)) => Number::Whole(self.wrap(value)),
            (_, Number::Real(value)) if value.is_nan() || self.wrap(value as i128) != value as i128 => return None,
            (_, Number::Real(value)) => Number::Whole(value as i128),
        })
    }

    pub fn decode(self, bytes: &[u8]) -> Number {
        let bits = bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits * 256 + u64::from(byte));
        match self {
            Float => Number::Real(f32::from_bits(bits as u32).into()),
            Double => Number::Real(f64::from_bits(bits)),
            _ => Number::Whole(self.wrap(bits.into())),
        }
    }

    pub fn encode(self, number: Number) -> impl Iterator<Item = u8> {
        let bits = match number {
            Number::Whole(value) => value as u64,
            Number::Real(value) if self == Float => (value as f32).to_bits().into(),
            Number::Real(value) => value.to_bits(),
        };
        bits.to_le_bytes().into_iter().take(self.size())
    }
}

impl Number {
    pub fn whole(self) -> i128 {
        match self {
            Self::Whole(value) => value,
            Self::Real(_) => unreachable!("the generator puts an integer here"),
        }
    }

    pub fn is_true(self) -> bool {
        !matches!(self, Self::Whole(0) | Self::Real(0.0))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Operator {
    pub const ON_FLOATS: [Operator; 3] = [Self::Add, Self::Sub, Self::Mul];
    pub const ON_INTEGERS: [Operator; 10] =
        [Self::Add, Self::Sub, Self::Mul, Self::Div, Self::Rem, Self::And, Self::Or, Self::Xor, Self::Shl, Self::Shr];
    pub const COMPARISONS: [Operator; 6] =
        [Self::Less, Self::LessEqual, Self::Greater, Self::GreaterEqual, Self::Equal, Self::NotEqual];

    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!="][self as usize]
    }

    pub fn precedence(self) -> u8 {
        [7, 7, 8, 8, 8, 3, 1, 2, 6, 6, 5, 5, 5, 5, 4, 4][self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_comparison(self) -> bool {
        self >= Self::Less
    }

    /// The type in which the operator works on two scalars.
    pub fn working_type(self, left: Scalar, right: Scalar) -> Scalar {
        if self.is_shift() { left.promoted() } else { left.max(right).promoted() }
    }

    /// Both operands have type `ty`. A comparison gives 0 or 1. `None` if the behaviour is undefined.
    pub fn apply(self, ty: Scalar, left: Number, right: Number) -> Option<Number> {
        let order = match (left, right) {
            (Number::Real(a), Number::Real(b)) if !self.is_comparison() => {
                let (x, y) = (a as f32, b as f32);
                let results = if ty == Float { [x + y, x - y, x * y].map(f64::from) } else { [a + b, a - b, a * b] };
                return Some(Number::Real(results[self as usize]));
            }
            (Number::Real(a), Number::Real(b)) => a.partial_cmp(&b),
            _ if self.is_comparison() => Some(left.whole().cmp(&right.whole())),
            _ => return self.on_integers(ty, left.whole(), right.whole()).map(Number::Whole),
        };
        let holds = match self {
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterEqual => order.is_some_and(Ordering::is_ge),
            Self::Equal => order.is_some_and(Ordering::is_eq),
            _ => order.is_none_or(Ordering::is_ne),
        };
        Some(Number::Whole(holds.into()))
    }

    fn on_integers(self, ty: Scalar, a: i128, b: i128) -> Option<i128> {
        // OpenCL C defines every shift: the count is taken modulo the width.
        let count = b.rem_euclid(ty.bits().into());
        let exact = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b)?,
            Self::Rem => a - Self::Div.on_integers(ty, a, b)? * b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => ty.wrap(a << count),
            _ => a >> count,
        };
        Some(ty.wrap(exact)).filter(|&wrapped| wrapped == exact || !ty.is_signed_integer())
    }
}

/// The builtins that take two integers of one type and give a third.
#[derive(Clone, Copy)]
pub enum Builtin {
    Min,
    Max,
    AddSat,
    SubSat,
    Hadd,
    MulHi,
    Rotate,
}

impl Builtin {
    pub const ALL: [Builtin; 7] =
        [Self::Min, Self::Max, Self::AddSat, Self::SubSat, Self::Hadd, Self::MulHi, Self::Rotate];

    pub fn name(self) -> &'static str {
        ["min", "max", "add_sat", "sub_sat", "hadd", "mul_hi", "rotate"][self as usize]
    }

    pub fn apply(self, ty: Scalar, a: i128, b: i128) -> i128 {
        let ((low, high), modulus) = (ty.range(), 1_i128 << ty.bits());
        match self {
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::AddSat => (a + b).clamp(low, high),
            Self::SubSat => (a - b).clamp(low, high),
            Self::Hadd => (a + b).div_euclid(2),
            Self::MulHi => ty.wrap(a.wrapping_mul(b).div_euclid(modulus)),
            Self::Rotate => {
                let shifted = a.rem_euclid(modulus) << b.rem_euclid(ty.bits().into());
                ty.wrap(shifted % modulus + shifted / modulus)
            }
        }
    }
}
