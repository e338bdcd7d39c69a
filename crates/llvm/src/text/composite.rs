//! The intrinsics that are a few instructions on any target.

use oxcl_ir::{Intrinsic, Type};

use super::function::{FunctionWriter, Operand};

impl FunctionWriter<'_, '_> {
    pub(super) fn composite(&mut self, op: Intrinsic, args: &[&Operand], ty: Type) -> Option<String> {
        use Intrinsic::*;
        Some(match (op, args) {
            (Fclamp, &[x, low, high]) => self.clamp(["maxnum", "minnum"], x, low, high),
            (SClamp, &[x, low, high]) => self.clamp(["smax", "smin"], x, low, high),
            (UClamp, &[x, low, high]) => self.clamp(["umax", "umin"], x, low, high),
            (UAbs, &[x]) => self.resize(x, false, ty),
            (SAbsDiff | UAbsDiff, &[x, y]) => {
                let sign = &op.name()[..1];
                let [greater, less] = ["max", "min"].map(|name| {
                    let call = self.llvm(&format!("{sign}{name}"), &[x, y]);
                    self.bind(ty, call)
                });
                format!("sub {}, {}", self.show(&greater), less.text)
            }
            (SMulHi | UMulHi, &[x, y]) => self.multiply_high(op == SMulHi, x, y),
            (Bitselect, &[x, y, mask]) => self.bit_select(x, y, mask),
            (Select, &[x, y, mask]) => {
                let test = if self.lanes(ty) == 1 { "ne" } else { "slt" };
                let chosen = self.temporary(format!("icmp {test} {}, zeroinitializer", self.show(mask)));
                format!("select {} {chosen}, {}, {}", self.shaped(ty, "i1"), self.show(y), self.show(x))
            }
            (Any | All, &[x]) => {
                let bits = format!("i{}", self.lanes(x.ty));
                let packed = self.temporary(format!("bitcast {} to {bits}", self.show(x)));
                if op == Any { format!("icmp ne {bits} {packed}, 0") } else { format!("icmp eq {bits} {packed}, -1") }
            }
            _ => return None,
        })
    }

    pub(super) fn clamp(&mut self, [max, min]: [&str; 2], x: &Operand, low: &Operand, high: &Operand) -> String {
        let raised = self.llvm(max, &[x, low]);
        let raised = self.bind(x.ty, raised);
        self.llvm(min, &[&raised, high])
    }

    fn multiply_high(&mut self, signed: bool, x: &Operand, y: &Operand) -> String {
        let bits = self.element(x.ty).bits().unwrap_or(32);
        let (wide, extend) = (self.shaped(x.ty, &format!("i{}", 2 * bits)), if signed { "sext" } else { "zext" });
        let [x_wide, y_wide, shift] = [x, y, &self.splat(x.ty, bits.into())]
            .map(|narrow| self.temporary(format!("{extend} {} to {wide}", self.show(narrow))));
        let product = self.temporary(format!("mul {wide} {x_wide}, {y_wide}"));
        let high = self.temporary(format!("lshr {wide} {product}, {shift}"));
        format!("trunc {wide} {high} to {}", self.ty(x.ty))
    }

    fn bit_select(&mut self, x: &Operand, y: &Operand, mask: &Operand) -> String {
        let (ty, integer) = (x.ty, self.shaped(x.ty, &format!("i{}", self.element(x.ty).bits().unwrap_or(32))));
        let [x, y, mask] = [x, y, mask].map(|it| self.temporary(format!("bitcast {} to {integer}", self.show(it))));
        let different = self.temporary(format!("xor {integer} {x}, {y}"));
        let flipped = self.temporary(format!("and {integer} {different}, {mask}"));
        let result = self.temporary(format!("xor {integer} {flipped}, {x}"));
        format!("bitcast {integer} {result} to {}", self.ty(ty))
    }
}
