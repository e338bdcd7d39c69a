//! Device-side enqueue, as calls into the runtime that clang expects.

use oxcl_base::AddressSpace;
use oxcl_ir::{Intrinsic, Type, Value};

use super::{
    function::{FunctionWriter, Operand},
    instruction::Spelled,
    names,
};

impl FunctionWriter<'_, '_> {
    pub(super) fn enqueue(&mut self, op: Intrinsic, values: &[Value], args: &[&Operand], ty: Type) -> Spelled {
        // ROCm's runtime wants the captures by value, and a handle that its loader fills in.
        if self.w.is_amdgpu() {
            return Err("device-side enqueue".to_owned());
        }
        let name = match op {
            Intrinsic::EnqueueKernel => return Ok(self.enqueue_kernel(values, args, ty)),
            Intrinsic::KernelWorkGroupSize | Intrinsic::KernelPreferredWorkGroupSizeMultiple => {
                format!("__get_{}_impl", op.name())
            }
            _ => format!("__get_{}_for_ndrange_impl", op.name()),
        };
        // The block's size and alignment are in the block as well.
        Ok(self.call_named(&name, ty, &args[..args.len() - 2]))
    }

    fn enqueue_kernel(&mut self, values: &[Value], args: &[&Operand], ty: Type) -> String {
        let is_null = |value: Value| value.as_const().is_some_and(|it| self.w.module.constants.is_zero(it));
        let (has_events, sizes) = (!values[3..6].iter().all(|&value| is_null(value)), &args[10..]);
        let range = self.pointee(args[2].ty);
        let kept = args[..8].iter().enumerate().filter(|(index, _)| has_events || !(3..6).contains(index));
        let mut list: Vec<(String, String)> =
            kept.map(|(_, arg)| (self.ty(arg.ty).to_owned(), arg.text.clone())).collect();
        let name = match (has_events, sizes.is_empty()) {
            (false, true) => {
                list[2].0 += &format!(" byval({})", self.ty(range));
                "basic"
            }
            (true, true) => "basic_events",
            (false, false) => "varargs",
            (true, false) => "events_varargs",
        };
        if !sizes.is_empty() {
            let (size_type, private) =
                (self.w.module.types.size_type(), names::pointer(self.w.target, AddressSpace::Private));
            let element = self.ty(size_type).to_owned();
            let array = self.room(&format!("[{} x {element}]", sizes.len()), 8);
            for (index, size) in sizes.iter().enumerate() {
                let size = self.temporary(self.resize(size, false, size_type));
                let at = self.temporary(format!("getelementptr {element}, {private} {array}, i32 {index}"));
                self.line(format!("store {element} {size}, {private} {at}"));
            }
            list.extend([("i32".to_owned(), sizes.len().to_string()), (private, array)]);
        }
        self.call_spelled(&format!("__enqueue_kernel_{name}"), ty, &list)
    }
}
