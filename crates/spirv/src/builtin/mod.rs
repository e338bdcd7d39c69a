//! Turns each intrinsic into instructions. None becomes a call to an import.

mod enqueue;
mod group;
mod image;
mod math;
mod sync;
mod work_item;

use oxcl_ir::{AddressSpace, Intrinsic, Type, Value};
use spirv::{BuiltIn, Capability, Op, Scope};

use crate::{function::FunctionWriter, section::Id};

impl FunctionWriter<'_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Id {
        use Intrinsic::*;
        if let Some(op) = math::extended_instruction(intrinsic) {
            return self.extended(op, ty, args, &[]);
        }
        let is_scalar = args.first().is_some_and(|&arg| !self.writer.types.is_vector(self.type_of(arg)));
        match intrinsic {
            Dot => self.emit_on(if is_scalar { Op::FMul } else { Op::Dot }, ty, args),
            Isfinite => self.emit_on(Op::IsFinite, ty, args),
            Isinf => self.emit_on(Op::IsInf, ty, args),
            Isnan => self.emit_on(Op::IsNan, ty, args),
            Isnormal => self.emit_on(Op::IsNormal, ty, args),
            Signbit => self.emit_on(Op::SignBitSet, ty, args),
            Any | All if is_scalar => self.id(args[0]),
            Any => self.emit_on(Op::Any, ty, args),
            All => self.emit_on(Op::All, ty, args),
            BitfieldInsert => self.bit_instruction(Op::BitFieldInsert, ty, args),
            SBitfieldExtract => self.bit_instruction(Op::BitFieldSExtract, ty, args),
            UBitfieldExtract => self.bit_instruction(Op::BitFieldUExtract, ty, args),
            BitReverse => self.bit_instruction(Op::BitReverse, ty, args),
            SDot => self.integer_dot(Op::SDot, ty, args),
            UDot => self.integer_dot(Op::UDot, ty, args),
            SuDot => self.integer_dot(Op::SUDot, ty, args),
            SDotAccSat => self.integer_dot(Op::SDotAccSat, ty, args),
            UDotAccSat => self.integer_dot(Op::UDotAccSat, ty, args),
            SuDotAccSat => self.integer_dot(Op::SUDotAccSat, ty, args),
            Vload | VloadHalf | VloadaHalf => self.vector_load(intrinsic, ty, args),
            Vstore | VstoreHalf | VstoreaHalf => self.vector_store(intrinsic, args),
            // Hints are not worth an extension that a driver may lack.
            Expect => self.id(args[0]),
            Assume => 0,

            GlobalId => self.dimension(BuiltIn::GlobalInvocationId, ty, args[0], 0),
            GlobalSize => self.dimension(BuiltIn::GlobalSize, ty, args[0], 1),
            GlobalOffset => self.dimension(BuiltIn::GlobalOffset, ty, args[0], 0),
            LocalId => self.dimension(BuiltIn::LocalInvocationId, ty, args[0], 0),
            LocalSize => self.dimension(BuiltIn::WorkgroupSize, ty, args[0], 1),
            EnqueuedLocalSize => self.dimension(BuiltIn::EnqueuedWorkgroupSize, ty, args[0], 1),
            GroupId => self.dimension(BuiltIn::WorkgroupId, ty, args[0], 0),
            NumGroups => self.dimension(BuiltIn::NumWorkgroups, ty, args[0], 1),
            WorkDim => self.load_builtin(BuiltIn::WorkDim, ty),
            GlobalLinearId => self.load_builtin(BuiltIn::GlobalLinearId, ty),
            LocalLinearId => self.load_builtin(BuiltIn::LocalInvocationIndex, ty),
            SubGroupSize => self.load_builtin(BuiltIn::SubgroupSize, ty),
            MaxSubGroupSize => self.load_builtin(BuiltIn::SubgroupMaxSize, ty),
            NumSubGroups => self.load_builtin(BuiltIn::NumSubgroups, ty),
            EnqueuedNumSubGroups => self.load_builtin(BuiltIn::NumEnqueuedSubgroups, ty),
            SubGroupId => self.load_builtin(BuiltIn::SubgroupId, ty),
            SubGroupLocalId => self.load_builtin(BuiltIn::SubgroupLocalInvocationId, ty),
            SubGroupEqMask => self.load_mask(BuiltIn::SubgroupEqMask, ty),
            SubGroupGeMask => self.load_mask(BuiltIn::SubgroupGeMask, ty),
            SubGroupGtMask => self.load_mask(BuiltIn::SubgroupGtMask, ty),
            SubGroupLeMask => self.load_mask(BuiltIn::SubgroupLeMask, ty),
            SubGroupLtMask => self.load_mask(BuiltIn::SubgroupLtMask, ty),

            WorkGroupBarrier | SubGroupBarrier | WorkGroupBarrierArrive | WorkGroupBarrierWait => {
                self.barrier(intrinsic, args)
            }
            Fence => self.fence(args),
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicAdd
            | AtomicSub
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicSMin
            | AtomicUMin
            | AtomicFmin
            | AtomicSMax
            | AtomicUMax
            | AtomicFmax => self.atomic(intrinsic, ty, args),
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
            ImageNumSamples => self.emit_on(Op::ImageQuerySamples, ty, args),
            ImageNumMipLevels => self.emit_on(Op::ImageQueryLevels, ty, args),

            AsyncCopy | AsyncStridedCopy => self.async_copy(ty, args),
            WaitGroupEvents => {
                let event = self.writer.types.intern(oxcl_ir::TypeKind::Event);
                let events = self.pointer_as(args[1], event, self.pointee(self.type_of(args[1])).1);
                let operands = [self.writer.u32(Scope::Workgroup as u32), self.id(args[0]), events];
                self.emit_void(Op::GroupWaitEvents, &operands)
            }

            _ => (self.collective(intrinsic, ty, args))
                .or_else(|| self.pipe(intrinsic, ty, args))
                .or_else(|| self.enqueue(intrinsic, ty, args))
                .unwrap_or_else(|| {
                    self.writer.error(format!("SPIR-V has no form for the operation '{}'", intrinsic.name()), None)
                }),
        }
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
