//! Pipes, and kernels that enqueue kernels.

use oxcl_ir::{AddressSpace, Intrinsic, Type, TypeKind, Value};
use spirv::{Capability, Op};

use crate::{function::FunctionWriter, section::Id};

impl FunctionWriter<'_, '_> {
    /// `None` if `intrinsic` has nothing to do with pipes.
    pub(super) fn pipe(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Id> {
        let (op, is_collective) = match (intrinsic, args.len()) {
            (Intrinsic::ReadPipe, 4) => (Op::ReadPipe, false),
            (Intrinsic::WritePipe, 4) => (Op::WritePipe, false),
            (Intrinsic::ReadPipe, _) => (Op::ReservedReadPipe, false),
            (Intrinsic::WritePipe, _) => (Op::ReservedWritePipe, false),
            (Intrinsic::ReserveReadPipe, _) => (Op::ReserveReadPipePackets, false),
            (Intrinsic::ReserveWritePipe, _) => (Op::ReserveWritePipePackets, false),
            (Intrinsic::CommitReadPipe, _) => (Op::CommitReadPipe, false),
            (Intrinsic::CommitWritePipe, _) => (Op::CommitWritePipe, false),
            (Intrinsic::PipeNumPackets, _) => (Op::GetNumPipePackets, false),
            (Intrinsic::PipeMaxPackets, _) => (Op::GetMaxPipePackets, false),
            (Intrinsic::IsValidReserveId, _) => (Op::IsValidReserveId, false),
            (Intrinsic::GroupReserveReadPipe, _) => (Op::GroupReserveReadPipePackets, true),
            (Intrinsic::GroupReserveWritePipe, _) => (Op::GroupReserveWritePipePackets, true),
            (Intrinsic::GroupCommitReadPipe, _) => (Op::GroupCommitReadPipe, true),
            (Intrinsic::GroupCommitWritePipe, _) => (Op::GroupCommitWritePipe, true),
            _ => return None,
        };
        let operands =
            args.iter().enumerate().map(|(index, &arg)| match self.writer.types.as_pointer(self.type_of(arg)) {
                _ if is_collective && index == 0 => self.group_scope(self.group(arg)),
                Some((packet, _)) => self.pointer_as(arg, packet, AddressSpace::Generic),
                None => self.id(arg),
            });
        let operands: Vec<Id> = operands.collect();
        Some(if ty == Type::VOID { self.emit_void(op, &operands) } else { self.emit(op, ty, &operands) })
    }

    /// `None` if `intrinsic` has nothing to do with device-side enqueue.
    pub(super) fn enqueue(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Id> {
        let op = match intrinsic {
            Intrinsic::EnqueueKernel => return Some(self.enqueue_kernel(ty, args)),
            Intrinsic::Ndrange1d => return Some(self.range(1, ty, args)),
            Intrinsic::Ndrange2d => return Some(self.range(2, ty, args)),
            Intrinsic::Ndrange3d => return Some(self.range(3, ty, args)),
            Intrinsic::KernelWorkGroupSize => Op::GetKernelWorkGroupSize,
            Intrinsic::KernelPreferredWorkGroupSizeMultiple => Op::GetKernelPreferredWorkGroupSizeMultiple,
            Intrinsic::KernelSubGroupCount => Op::GetKernelNDrangeSubGroupCount,
            Intrinsic::KernelMaxSubGroupSize => Op::GetKernelNDrangeMaxSubGroupSize,
            Intrinsic::EnqueueMarker => Op::EnqueueMarker,
            Intrinsic::RetainEvent => Op::RetainEvent,
            Intrinsic::ReleaseEvent => Op::ReleaseEvent,
            Intrinsic::CreateUserEvent => Op::CreateUserEvent,
            Intrinsic::SetUserEventStatus => Op::SetUserEventStatus,
            Intrinsic::CaptureEventProfilingInfo => Op::CaptureEventProfilingInfo,
            Intrinsic::IsValidEvent => Op::IsValidEvent,
            Intrinsic::DefaultQueue => Op::GetDefaultQueue,
            _ => return None,
        };
        self.writer.require(Capability::DeviceEnqueue);
        Some(self.emit_on(op, ty, args))
    }

    fn enqueue_kernel(&mut self, ty: Type, args: &[Value]) -> Id {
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
    fn range(&mut self, dimensions: u64, ty: Type, args: &[Value]) -> Id {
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
