//! The intrinsics that any target can spell: with LLVM's own, or as calls into the runtime that clang expects.
//!
//! They come from `__builtin_*` functions and from the builtins that are not plain overloads, such as `printf`.

use oxcl_base::AddressSpace;
use oxcl_ir::{AccessMode, Flags, FunctionFlags, Group, Intrinsic, Type, TypeKind, Value, eval::float};

use super::{
    function::{FunctionWriter, Operand},
    instruction::{Spelled, with_flags},
    names,
};

/// The intrinsics that LLVM has with the same operands.
fn counterpart(op: Intrinsic) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match op {
        Acos | Asin | Atan | Ceil | Copysign | Cos | Exp | Exp2 | Exp10 | Fabs | Floor | Fma | Log | Log2 | Log10
        | Pow | Rint | Round | Sin | Sqrt | Tan | Trunc | Expect => op.name(),
        Fmax | FmaxCommon => "maxnum",
        Fmin | FminCommon => "minnum",
        Mad => "fmuladd",
        SMax => "smax",
        UMax => "umax",
        SMin => "smin",
        UMin => "umin",
        SAddSat => "sadd.sat",
        UAddSat => "uadd.sat",
        SSubSat => "ssub.sat",
        USubSat => "usub.sat",
        Popcount => "ctpop",
        BitReverse => "bitreverse",
        _ => return None,
    })
}

/// The bits of positive infinity.
fn infinity(ty: Type) -> u64 {
    float::encode(ty, f64::INFINITY)
}

impl FunctionWriter<'_, '_> {
    pub(super) fn intrinsic(&mut self, op: Intrinsic, flags: Flags, values: &[Value], ty: Type) -> Spelled {
        use Intrinsic::*;
        let owned: Vec<Operand> = values.iter().map(|&value| self.operand(value)).collect();
        let args: Vec<&Operand> = owned.iter().collect();
        if self.function.flags.contains(FunctionFlags::LIBRARY)
            && let Some(text) = self.library_intrinsic(op, values, &args, ty)?
        {
            return Ok(text);
        }
        if let Some(name) = counterpart(op) {
            let call = self.llvm(name, &args);
            return Ok(match op {
                Sqrt => with_flags(call, flags) + &self.accuracy(ty, "3.0"),
                _ if self.element(ty).is_float() => with_flags(call, flags),
                _ => call,
            });
        }
        if let Some(text) = self.composite(op, &args, ty) {
            return Ok(text);
        }
        let is_poison = Operand { ty: Type::BOOL, text: "false".to_owned() };
        Ok(match (op, &args[..]) {
            (Clz, &[x]) => self.llvm("ctlz", &[x, &is_poison]),
            (Ctz, &[x]) => self.llvm("cttz", &[x, &is_poison]),
            (SAbs, &[x]) => self.llvm("abs", &[x, &is_poison]),
            (Rotate, &[x, count]) => self.llvm("fshl", &[x, x, count]),
            (Fmod, &[x, y]) => format!("frem {}, {}", self.show(x), y.text),
            (Ldexp, &[_, exponent]) => {
                self.call_named(&format!("llvm.ldexp.{}.{}", self.suffix(ty), self.suffix(exponent.ty)), ty, &args)
            }
            (Isnan, &[x]) if !self.math().finite_math_only => format!("fcmp uno {}, zeroinitializer", self.show(x)),
            (Isinf | Isfinite, &[x]) if !self.math().finite_math_only => {
                let magnitude = self.llvm("fabs", &[x]);
                let (magnitude, infinity) =
                    (self.bind(x.ty, magnitude), self.splat(x.ty, infinity(self.element(x.ty))));
                format!("fcmp {} {}, {}", if op == Isinf { "oeq" } else { "one" }, self.show(&magnitude), infinity.text)
            }
            (Isnan | Isinf | Isfinite | Isnormal | Signbit, &[x]) => self.classify(op, x),
            (Assume, _) => self.call_named("llvm.assume", ty, &args),
            (Prefetch, _) => String::new(),
            (Printf, &[format, ..]) => {
                let (convention, format) = (self.w.convention(false), self.ty(format.ty).to_owned());
                self.declarations
                    .push(("printf".to_owned(), format!("declare {convention}i32 @printf({format}, ...)")));
                let args: Vec<_> = args.iter().map(|arg| self.show(arg)).collect();
                format!("call {convention}i32 ({format}, ...) @printf({})", args.join(", "))
            }
            (ToGlobal | ToLocal | ToPrivate, _) => self.call_named(&format!("__{}", op.name()), ty, &args),
            (ReadPipe | WritePipe, _) => {
                // The count leaves out the packet's size and alignment.
                let name = format!("__{}_{}", op.name(), args.len() - 2);
                let mut owned = owned.clone();
                let packet = owned.len() - 3;
                owned[packet] = self.generic_pointer(&owned[packet]);
                self.call_named(&name, ty, &owned.iter().collect::<Vec<_>>())
            }
            (ReserveReadPipe | ReserveWritePipe | CommitReadPipe | CommitWritePipe, _) => {
                self.call_named(&format!("__{}", op.name()), ty, &args)
            }
            (GroupReserveReadPipe | GroupReserveWritePipe | GroupCommitReadPipe | GroupCommitWritePipe, _) => {
                let group = if self.known(values[0]) == Some(Group::WorkGroup as u64) { "work" } else { "sub" };
                let call = self.call_named(&format!("__{group}_{}", op.name()), ty, &args[1..]);
                format!("{call} #{}", self.w.attribute_groups.number(" convergent".to_owned()))
            }
            (PipeNumPackets | PipeMaxPackets, &[pipe, ..]) => {
                let is_read = self.w.module.types[pipe.ty] == TypeKind::Pipe(AccessMode::ReadOnly);
                self.call_named(&format!("__get_{}_{}", op.name(), if is_read { "ro" } else { "wo" }), ty, &args)
            }
            (
                EnqueueKernel
                | KernelWorkGroupSize
                | KernelPreferredWorkGroupSizeMultiple
                | KernelSubGroupCount
                | KernelMaxSubGroupSize,
                _,
            ) => return self.enqueue(op, values, &args, ty),
            _ => return self.atomic(op, values, &args, ty),
        })
    }

    /// Lowering gives packets by generic pointer unless the language has none.
    fn generic_pointer(&mut self, pointer: &Operand) -> Operand {
        let generic = names::pointer(self.w.target, AddressSpace::Generic);
        let ty = self.w.type_names.position(|name| *name == generic);
        match ty.filter(|_| self.ty(pointer.ty) != generic) {
            Some(ty) => self.bind(ty, format!("addrspacecast {} to {generic}", self.show(pointer))),
            None => pointer.clone(),
        }
    }

    /// By the bits, so that no floating-point mode can change the answer.
    fn classify(&mut self, op: Intrinsic, x: &Operand) -> String {
        let bits = self.element(x.ty).bits().unwrap_or(64);
        let integer = self.shaped(x.ty, &format!("i{bits}"));
        let constant = |value: u64| match self.lanes(x.ty) {
            1 => value.to_string(),
            lanes => format!("<{}>", vec![format!("i{bits} {value}"); lanes.into()].join(", ")),
        };
        let magnitude_mask = u64::MAX >> (65 - bits);
        let infinity = infinity(self.element(x.ty));
        let least_normal = 1 << infinity.trailing_zeros();
        let [zero, magnitude_mask, normal_count, infinity, least_normal] =
            [0, magnitude_mask, infinity - least_normal, infinity, least_normal].map(constant);
        let pattern = self.temporary(format!("bitcast {} to {integer}", self.show(x)));
        if op == Intrinsic::Signbit {
            return format!("icmp slt {integer} {pattern}, {zero}");
        }
        let magnitude = self.temporary(format!("and {integer} {pattern}, {magnitude_mask}"));
        match op {
            Intrinsic::Isnan => format!("icmp ugt {integer} {magnitude}, {infinity}"),
            Intrinsic::Isinf => format!("icmp eq {integer} {magnitude}, {infinity}"),
            Intrinsic::Isfinite => format!("icmp ult {integer} {magnitude}, {infinity}"),
            _ => {
                let above = self.temporary(format!("sub {integer} {magnitude}, {least_normal}"));
                format!("icmp ult {integer} {above}, {normal_count}")
            }
        }
    }
}
