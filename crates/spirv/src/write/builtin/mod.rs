//! Turns each intrinsic into instructions. None becomes a call to an import.

mod enqueue;
mod group;
mod image;
mod math;
mod sync;
mod work_item;

use oxcl_ir::{AddressSpace, Intrinsic, Type, Value};
use spirv::{Capability, Op, Scope};

use crate::opcodes;
use crate::write::{
    function::{FunctionWriter, Ids},
    section::Id,
};

impl FunctionWriter<'_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Id {
        use Intrinsic::*;
        if let Some(op) = opcodes::extended_instruction(intrinsic) {
            return self.extended(op, ty, args, &[]);
        }
        if let Some(builtin) = opcodes::builtin_variable(intrinsic) {
            return self.work_item_query(builtin, ty, args);
        }
        if let Some(op) = opcodes::integer_dot_opcode(intrinsic) {
            return self.integer_dot(op, ty, args);
        }
        if let Some(op) = opcodes::atomic_opcode(intrinsic) {
            return self.atomic(op, ty, args);
        }
        let is_scalar = args.first().is_some_and(|&arg| !self.writer.types.is_vector(self.type_of(arg)));
        match intrinsic {
            Dot if is_scalar => self.emit_on(Op::FMul, ty, &[args[0], args[1]]),
            Any | All if is_scalar => self.id(args[0]),
            Vload | VloadHalf | VloadaHalf => self.vector_load(intrinsic, ty, args),
            Vstore | VstoreHalf | VstoreaHalf => self.vector_store(intrinsic, args),
            // Hints are not worth an extension that a driver may lack.
            Expect => self.id(args[0]),
            Assume => 0,

            WorkGroupBarrier | SubGroupBarrier | WorkGroupBarrierArrive | WorkGroupBarrierWait => {
                self.barrier(intrinsic, args)
            }
            Fence => self.fence(args),
            AtomicLoad => self.atomic(Op::AtomicLoad, ty, args),
            AtomicStore => self.atomic(Op::AtomicStore, self.type_of(args[1]), args),
            AtomicCompareExchange => self.atomic(Op::AtomicCompareExchange, ty, args),
            ReadClock => {
                self.writer.require(Capability::ShaderClockKHR);
                let scope = self.memory_scope(args[0]);
                self.emit(Op::ReadClockKHR, ty, &[scope])
            }
            ToGlobal | ToLocal | ToPrivate => self.checked_cast(ty, args[0]),
            GetFence => self.fence_flags(args[0]),

            ReadImageF | ReadImageS | ReadImageU => self.read_image(intrinsic, ty, args),
            WriteImageF | WriteImageS | WriteImageU => self.write_image(intrinsic, args),
            ImageWidth | ImageHeight | ImageDepth | ImageDim | ImageArraySize => {
                self.image_size(intrinsic, ty, args[0])
            }
            ImageChannelDataType => self.image_channel(Op::ImageQueryFormat, args[0]),
            ImageChannelOrder => self.image_channel(Op::ImageQueryOrder, args[0]),

            AsyncCopy | AsyncStridedCopy => self.async_copy(ty, args),
            WaitGroupEvents => {
                let event = self.writer.types.intern(oxcl_ir::TypeKind::Event);
                let events = self.pointer_as(args[1], event, self.pointee(self.type_of(args[1])).1);
                let operands = [self.writer.u32(Scope::Workgroup as u32), self.id(args[0]), events];
                self.emit_void(Op::GroupWaitEvents, &operands)
            }

            EnqueueKernel => self.enqueue_kernel(ty, args),
            Ndrange1d => self.range(1, ty, args),
            Ndrange2d => self.range(2, ty, args),
            Ndrange3d => self.range(3, ty, args),

            _ => {
                self.direct(intrinsic, ty, args).or_else(|| self.collective(intrinsic, ty, args)).unwrap_or_else(|| {
                    self.writer.error(format!("SPIR-V has no form for the operation '{}'", intrinsic.name()), None)
                })
            }
        }
    }

    /// `None` unless an instruction takes the operands of `intrinsic` as they are.
    fn direct(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Id> {
        let &(.., op, capability) = opcodes::DIRECT.iter().find(|row| (row.0, row.1) == (intrinsic, args.len()))?;
        self.writer.require(capability);
        let operands = args.iter().map(|&arg| match self.writer.types.as_pointer(self.type_of(arg)) {
            Some((packet, _)) if capability == Capability::Pipes => self.pointer_as(arg, packet, AddressSpace::Generic),
            _ => self.id(arg),
        });
        let operands: Ids = operands.collect();
        Some(self.emit_any(op, ty, &operands))
    }

    /// `to_global` and its kin.
    fn checked_cast(&mut self, ty: Type, pointer: Value) -> Id {
        let (pointee, space) = self.pointee(ty);
        let operands = [self.pointer_as(pointer, pointee, AddressSpace::Generic), self.writer.storage_class(space)];
        self.emit(Op::GenericCastToPtrExplicit, ty, &operands)
    }

    /// `(to, from, count, [stride], event)`.
    fn async_copy(&mut self, ty: Type, args: &[Value]) -> Id {
        let mut operands = self.ids(args);
        if args.len() == 4 {
            operands.insert(3, self.writer.size(1));
        }
        operands.insert(0, self.writer.u32(Scope::Workgroup as u32));
        self.emit(Op::GroupAsyncCopy, ty, &operands)
    }
}
