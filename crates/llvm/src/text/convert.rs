//! Conversions between numbers, with saturation and rounding.

use oxcl_ir::{ConvertOp, FunctionFlags, Rounding, Type};

use super::{
    function::{FunctionWriter, Operand},
    instruction::Spelled,
};

impl FunctionWriter<'_, '_> {
    /// Changes the width of an integer, or of each lane.
    pub(super) fn resize(&self, value: &Operand, signed: bool, to: Type) -> String {
        let op = match self.element(value.ty).bits().cmp(&self.element(to).bits()) {
            std::cmp::Ordering::Greater => "trunc",
            std::cmp::Ordering::Equal => "bitcast",
            std::cmp::Ordering::Less if signed => "sext",
            std::cmp::Ordering::Less => "zext",
        };
        format!("{op} {} to {}", self.show(value), self.ty(to))
    }

    pub(super) fn convert(
        &mut self,
        op: ConvertOp,
        saturate: bool,
        rounding: Option<Rounding>,
        mut arg: Operand,
        to: Type,
    ) -> Spelled {
        use ConvertOp::*;
        let [from_bits, to_bits] = [arg.ty, to].map(|ty| self.element(ty).bits().unwrap_or(64));
        let name = match op {
            SToS | SToU | UToS | UToU => {
                let (from_signed, to_signed) = op.signs();
                if saturate {
                    arg = self.clamp_to_range(arg, from_signed, to_bits, to_signed);
                }
                return Ok(self.resize(&arg, from_signed, to));
            }
            FToS | FToU => {
                let name = if op == FToS { "fptosi" } else { "fptoui" };
                if let Some(round) = rounding.map(|it| ["rint", "trunc", "ceil", "floor"][it as usize]) {
                    let rounded = self.llvm(round, &[&arg]);
                    arg = self.bind(arg.ty, rounded);
                }
                // Unlike a cast, `convert_int` must give some value for a number out of range.
                if saturate || self.function.flags.contains(FunctionFlags::LIBRARY) {
                    let name = format!("llvm.{name}.sat.{}.{}", self.suffix(to), self.suffix(arg.ty));
                    return Ok(self.call_named(&name, to, &[&arg]));
                }
                name
            }
            FToF if from_bits < to_bits => "fpext",
            _ if rounding.is_some_and(|it| it != Rounding::NearestEven) => return Err("directed rounding".to_owned()),
            FToF => "fptrunc",
            SToF => "sitofp",
            UToF => "uitofp",
        };
        Ok(format!("{name} {} to {}", self.show(&arg), self.ty(to)))
    }

    fn clamp_to_range(&mut self, mut value: Operand, signed: bool, to_bits: u32, to_signed: bool) -> Operand {
        let range = |bits: u32, signed| {
            if signed { (-1_i128 << (bits - 1), (1_i128 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
        };
        let (own, (least, greatest)) =
            (range(self.element(value.ty).bits().unwrap_or(64), signed), range(to_bits, to_signed));
        let limits =
            [(own.0 < least, "smax", least), (own.1 > greatest, if signed { "smin" } else { "umin" }, greatest)];
        for (_, name, limit) in limits.into_iter().filter(|it| it.0) {
            let clamped = self.llvm(name, &[&value, &self.splat(value.ty, limit as u64)]);
            value = self.bind(value.ty, clamped);
        }
        value
    }
}
