//! Conversions that saturate, that have a rounding mode, or that involve halves, in terms of plain ones.

use oxcl_ir::{CompareOp, ConvertOp, Intrinsic, Rounding, Type, Value};

use crate::expander::Expander;

/// The least and the greatest value of an integer type.
fn range(scalar: Type, is_signed: bool) -> (i128, i128) {
    let bits = scalar.bits().expect("an integer has a width") - u32::from(is_signed);
    (if is_signed { -1 << bits } else { 0 }, (1 << bits) - 1)
}

impl Expander<'_, '_> {
    pub fn convert(&mut self, op: ConvertOp, arg: Value, to: Type) -> Value {
        self.expand_conversion(op, false, None, arg, to).unwrap_or_else(|| self.b.convert(op, arg, to))
    }

    /// Halves as floats, and any other value as it is.
    pub fn promote(&mut self, value: Value) -> Value {
        if self.scalar_of(value) == Type::F16 { self.convert_lanes(ConvertOp::FToF, value, Type::F32) } else { value }
    }

    /// Undoes [`Self::promote`] for a value that had the type `to`.
    pub fn demote(&mut self, value: Value, to: Type) -> Value {
        self.b.convert(ConvertOp::FToF, value, to)
    }

    /// A plain conversion that the back end has.
    pub fn convert_lanes(&mut self, op: ConvertOp, value: Value, scalar: Type) -> Value {
        let to = self.shaped_like(value, scalar);
        self.b.convert(op, value, to)
    }

    /// A constant with the type of `value`, of floats or doubles.
    pub fn float_like(&mut self, value: Value, number: f64) -> Value {
        let bits = if self.scalar_of(value) == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
        self.constant_like(value, bits)
    }

    /// `None` for a conversion that the back end has.
    pub fn expand_conversion(
        &mut self,
        op: ConvertOp,
        saturate: bool,
        rounding: Option<Rounding>,
        arg: Value,
        to: Type,
    ) -> Option<Value> {
        use ConvertOp::*;
        let (source, target) = (self.scalar_of(arg), self.b.module.types.scalar(to));
        let is_plain_half = [(Type::F16, Type::F32), (Type::F32, Type::F16)].contains(&(source, target));
        if !saturate && rounding.is_none() && (is_plain_half || source != Type::F16 && target != Type::F16) {
            return None;
        }
        Some(match op {
            SToS | SToU | UToS | UToU => {
                let arg = if saturate { self.clamp_integer(op, arg, target) } else { arg };
                self.b.convert(op, arg, to)
            }
            FToS | FToU => self.float_to_integer(op, saturate, rounding.unwrap_or(Rounding::TowardZero), arg, to),
            SToF | UToF => self.integer_to_float(op, rounding.unwrap_or(Rounding::NearestEven), arg, target),
            FToF => self.resize_float(rounding.unwrap_or(Rounding::NearestEven), arg, target),
        })
    }

    fn lanewise(&mut self, op: Intrinsic, args: &[Value]) -> Value {
        self.builtin(op, args, self.b.type_of(args[0]))
    }

    fn clamp_integer(&mut self, op: ConvertOp, arg: Value, target: Type) -> Value {
        let from_signed = matches!(op, ConvertOp::SToS | ConvertOp::SToU);
        let mut value = if self.scalar_of(arg) == Type::BOOL { self.convert_lanes(op, arg, target) } else { arg };
        let (lowest, highest) = range(self.scalar_of(value), from_signed);
        let (least, most) = range(target, matches!(op, ConvertOp::SToS | ConvertOp::UToS));
        if lowest < least {
            let least = self.constant_like(value, least as u64);
            value = self.lanewise(Intrinsic::SMax, &[value, least]);
        }
        if highest > most {
            let most = self.constant_like(value, most as u64);
            value = self.lanewise(if from_signed { Intrinsic::SMin } else { Intrinsic::UMin }, &[value, most]);
        }
        value
    }

    fn float_to_integer(&mut self, op: ConvertOp, saturate: bool, rounding: Rounding, arg: Value, to: Type) -> Value {
        let x = self.promote(arg);
        let rounded = match rounding {
            Rounding::TowardZero => x,
            Rounding::NearestEven => self.lanewise(Intrinsic::Rint, &[x]),
            Rounding::Up => self.lanewise(Intrinsic::Ceil, &[x]),
            Rounding::Down => self.lanewise(Intrinsic::Floor, &[x]),
        };
        if !saturate {
            return self.b.convert(op, rounded, to);
        }
        let (least, most) = range(self.b.module.types.scalar(to), op == ConvertOp::FToS);
        let digits = if self.scalar_of(x) == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        let most_exact = most - (most >> digits);
        let [low, high] = [least, most_exact].map(|limit| self.float_like(x, limit as f64));
        // This also turns NaN into the least value.
        let raised = self.lanewise(Intrinsic::Fmax, &[rounded, low]);
        let clamped = self.lanewise(Intrinsic::Fmin, &[raised, high]);
        let mut result = self.b.convert(op, clamped, to);
        if most_exact != most {
            let (is_beyond, most) = (self.compare(CompareOp::FGt, rounded, high), self.b.constant(to, most as u64));
            result = self.b.select(is_beyond, most, result);
        }
        if least != 0 {
            let (is_nan, zero) = (self.compare(CompareOp::FUnordered, x, x), self.b.zero(to));
            result = self.b.select(is_nan, zero, result);
        }
        result
    }

    fn integer_to_float(&mut self, op: ConvertOp, rounding: Rounding, arg: Value, target: Type) -> Value {
        let exact = match (self.scalar_of(arg), target) {
            // Any integer that a float rounds is far beyond the halves.
            (_, Type::F16) => Type::F32,
            _ if rounding == Rounding::NearestEven => target,
            (Type::I64, _) => {
                let sign = if op == ConvertOp::SToF { 's' } else { 'u' };
                let name = format!("round_{sign}64_to_f{}", target.bits().unwrap_or(0));
                let mode = self.b.i32(rounding as u32);
                return self.apply_lanewise(&name, &[arg, mode]);
            }
            _ => Type::F64,
        };
        let value = self.convert_lanes(op, arg, exact);
        self.resize_float(rounding, value, target)
    }

    pub fn resize_float(&mut self, rounding: Rounding, arg: Value, target: Type) -> Value {
        let name = match (self.scalar_of(arg), target) {
            (Type::F64, Type::F16) => {
                let float = self.apply_lanewise("odd_f32_of_f64", &[arg]);
                return self.resize_float(rounding, float, target);
            }
            (Type::F64, Type::F32) if rounding != Rounding::NearestEven => "round_f64_to_f32",
            (Type::F32, Type::F16) if rounding != Rounding::NearestEven => "round_f32_to_f16",
            _ => {
                let value = if target == Type::F64 { self.promote(arg) } else { arg };
                return self.convert_lanes(ConvertOp::FToF, value, target);
            }
        };
        let mode = self.b.i32(rounding as u32);
        self.apply_lanewise(name, &[arg, mode])
    }
}
