//! OpenCL C 3.0, "Enqueuing Kernels": the functions that take a block.

use oxcl_ast::{ExprId, ExprKind, Opaque, QualType, TypeKind};
use oxcl_base::{AddressSpace, Intrinsic};

use super::custom::Call;
use crate::{Sema, message::count};

impl Sema<'_, '_> {
    pub(super) fn call_enqueue_kernel(&mut self, call: Call<'_>) -> Option<ExprId> {
        let ([queue, flags, range, fourth], rest) = self.leading_arguments(call)?;
        let queue_type = self.unit.types.intern(TypeKind::Opaque(Opaque::Queue));
        let mut operands = vec![
            self.typed_argument(queue, queue_type, call)?,
            self.integer_argument(flags, QualType::INT, call)?,
            self.range_argument(range, call)?,
        ];
        let (block, sizes) = match rest {
            [wait_list, returned, block, sizes @ ..] if !matches!(self.kind_of(fourth), TypeKind::Block(_)) => {
                operands.push(self.integer_argument(fourth, QualType::UINT, call)?);
                operands.push(self.events_argument(Some(*wait_list), call)?);
                operands.push(self.events_argument(Some(*returned), call)?);
                (*block, sizes)
            }
            sizes => {
                let (none, null) = (self.int_operand(0, call), self.events_argument(None, call)?);
                operands.extend([none, null, null]);
                (fourth, sizes)
            }
        };
        let (block, pointers) = self.block_argument(block, call)?;
        if pointers != sizes.len() {
            let (pointers, sizes) = (count(pointers, "parameter"), count(sizes.len(), "size"));
            error!(self, call.span, "the block has {pointers}, but the call gives {sizes}")
                .help("after the block, pass the bytes of local memory for each of its parameters");
            return None;
        }
        operands.push(block);
        for &size in sizes {
            operands.push(self.integer_argument(size, self.size_type(), call)?);
        }
        Some(self.intrinsic_call(Intrinsic::EnqueueKernel, &operands, QualType::INT, call))
    }

    pub(super) fn call_kernel_query(&mut self, op: Intrinsic, call: Call<'_>) -> Option<ExprId> {
        let operands = if matches!(op, Intrinsic::KernelSubGroupCount | Intrinsic::KernelMaxSubGroupSize) {
            let [range, block] = self.exact_arguments(call)?;
            vec![self.range_argument(range, call)?, self.block_argument(block, call)?.0]
        } else {
            let [block] = self.exact_arguments(call)?;
            vec![self.block_argument(block, call)?.0]
        };
        Some(self.intrinsic_call(op, &operands, QualType::UINT, call))
    }

    fn range_argument(&mut self, arg: ExprId, call: Call<'_>) -> Option<ExprId> {
        let range = self.named_library_type("ndrange_t");
        self.typed_argument(arg, range, call)
    }

    /// A generic pointer to events. Without an argument, it is null.
    fn events_argument(&mut self, arg: Option<ExprId>, call: Call<'_>) -> Option<ExprId> {
        let event = self.unit.types.intern(TypeKind::Opaque(Opaque::ClkEvent));
        if let Some(arg) = arg {
            let value = self.value_argument(arg)?;
            if !self.is_null_pointer(value) {
                return match self.unit.types.pointee(self.ty(value)) {
                    Some(pointee) if self.unit.types.same(pointee, event) => self.generic_pointer(value, pointee, call),
                    _ => self.refuse_argument(value, call, "a pointer to 'clk_event_t', or NULL,"),
                };
            }
        }
        let pointer = self.unit.types.pointer_to(event.in_space(AddressSpace::Generic));
        Some(self.prvalue(ExprKind::Zero, pointer, call.span))
    }

    /// A block that can run as a kernel, and the number of its parameters.
    fn block_argument(&mut self, arg: ExprId, call: Call<'_>) -> Option<(ExprId, usize)> {
        let block = self.value_argument(arg)?;
        let types = &self.unit.types;
        let TypeKind::Block(function) = self.kind_of(block) else {
            return self.refuse_argument(block, call, "a block");
        };
        let signature = types.signature(function)?;
        let is_local_void = |&param: &QualType| {
            types.pointee(param).is_some_and(|to| types.is_void(to) && to.space() == Some(AddressSpace::Local))
        };
        let problem = match () {
            () if !types.list(signature.params).iter().all(is_local_void) => {
                "each parameter of an enqueued block must be a 'local void *'"
            }
            () if types.is_aggregate(signature.result) => "an enqueued block must return 'void'",
            () if self.unit.block_literal(block).is_none() => {
                "this block is not initialized from a literal before its use"
            }
            () => return Some((block, signature.params.len())),
        };
        error!(self, self.span_of(block), "{problem}");
        None
    }
}
