//! Bodies for the library functions that builtins become on AMD GPUs.
//!
//! Such a body is one operation on the parameters. It is an offer: the LLVM writer takes it if it can spell that
//! operation on top of ROCm's smaller libraries, and otherwise leaves the function to ROCm's `opencl.bc`.

use oxcl_ast::{FunctionId, QualType};
use oxcl_base::{Arch, Intrinsic};
use oxcl_defs::{Meaning, Operand, Operation};
use oxcl_ir::{Flags, FunctionFlags, Linkage, Module, Type, Value};

use crate::{abi::Passing, call::Arguments, context::Context, declare::Callee, function::Lowering};

pub(crate) fn offer_body(cx: &mut Context, module: &mut Module, id: FunctionId, callee: Callee) {
    let (unit, builtins) = (cx.unit, cx.builtins);
    let (Some(overload), Some(signature)) = (unit[id].builtin, unit.types.signature(unit[id].ty)) else { return };
    let Meaning::Operation(operation, operands) = builtins.overload(overload).meaning() else { return };
    let function = &mut module.functions[callee.id];
    function.flags.set(FunctionFlags::SQUARE_ROOT, operation == Operation::Intrinsic(Intrinsic::Sqrt));
    let is_direct = |passing: &Passing| matches!(passing, Passing::Direct | Passing::Ignored);
    if cx.session.options.target.arch != Arch::Amdgcn
        || function.linkage != Linkage::Imported
        || !cx.passings[callee.params].iter().chain([&callee.result]).all(is_direct)
    {
        return;
    }
    function.flags |= FunctionFlags::LIBRARY | FunctionFlags::NO_INLINE;
    function.linkage = Linkage::LinkOnce;
    let gives_value = function.result != Type::VOID;

    // The library is compiled without the program's floating-point options.
    let flags = std::mem::replace(&mut cx.float_flags, Flags::empty());
    let (params, result) = (unit.types.list(signature.params), signature.result);
    let mut lowering = Lowering::new(cx, module, callee, result);
    let values: Arguments = operands.iter().map(|&operand| lowering.library_operand(operand, params, result)).collect();
    let value = lowering.apply(operation, &values, params, result);
    lowering.b.ret(gives_value.then_some(value));
    lowering.finish();
    cx.float_flags = flags;
}

impl Lowering<'_, '_> {
    fn library_operand(&mut self, operand: Operand, params: &[QualType], result: QualType) -> Value {
        let param = |index: u16| Value::param(index.into());
        match operand {
            Operand::Argument(index) | Operand::Immediate(index) => param(index),
            Operand::Splat(index) => self.splat(param(index), self.lane_count(result) as u8),
            Operand::NotZero(index) => self.is_nonzero(param(index), params[usize::from(index)]),
            Operand::Negative(index) => self.is_negative(param(index)),
            _ => self.operand(operand, &[], result),
        }
    }
}
