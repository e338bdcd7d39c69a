//! Kernels that enqueue kernels.

use oxcl_ir::{AddressSpace, Type, TypeKind, Value};
use spirv::{Capability, Op};

use crate::write::{function::FunctionWriter, section::Id};

impl FunctionWriter<'_, '_> {
    pub(super) fn enqueue_kernel(&mut self, ty: Type, args: &[Value]) -> Id {
        self.writer.require(Capability::DeviceEnqueue);
        let (fixed, sizes) = args.split_at(10);
        let mut operands = self.ids(fixed);
        let event = self.writer.types.intern(TypeKind::ClkEvent);
        for index in [4, 5] {
            operands[index] = self.pointer_as(args[index], event, AddressSpace::Generic);
        }
        // Drivers read the sizes from one array, which they find through pointers to its elements.
        if !sizes.is_empty() {
            let size_type = self.writer.types.size_type();
            let array = self.writer.types.array(size_type, sizes.len() as u64);
            let array = self.variable(array, self.writer.types.align(size_type));
            let pointer = self.writer.types.pointer(size_type, AddressSpace::Private);
            for (index, &size) in sizes.iter().enumerate() {
                let path = [array, self.writer.u32(0), self.writer.u32(index as u32)];
                let store = [self.emit(Op::PtrAccessChain, pointer, &path), self.id_as(size, size_type)];
                self.emit_void(Op::Store, &store);
                operands.push(store[0]);
            }
        }
        self.emit(Op::EnqueueKernel, ty, &operands)
    }

    /// From `(global size)`, `(global size, local size)` or `(offset, global size, local size)`.
    pub(super) fn range(&mut self, dimensions: u64, ty: Type, args: &[Value]) -> Id {
        self.writer.require(Capability::DeviceEnqueue);
        let size_type = self.writer.types.size_type();
        let sizes_type = if dimensions == 1 { size_type } else { self.writer.types.array(size_type, dimensions) };
        let mut operands = [self.writer.zero(sizes_type); 3];
        let places: &[usize] = if args.len() == 3 { &[2, 0, 1] } else { &[0, 1] };
        for (&arg, &place) in args.iter().zip(places) {
            operands[place] = match self.writer.types.as_pointer(self.type_of(arg)) {
                Some((_, space)) => {
                    let pointer = self.pointer_as(arg, sizes_type, space);
                    self.emit(Op::Load, sizes_type, &[pointer])
                }
                None => self.id(arg),
            };
        }
        self.emit(Op::BuildNDRange, ty, &operands)
    }
}
