//! Math, integer and vector-memory builtins, nearly all of which are instructions of the OpenCL extended set.

use oxcl_ir::{Intrinsic, Type, Value};
use spirv::{Capability, Op, OpenclStd100Op as Std, PackedVectorFormat};

use crate::write::{function::FunctionWriter, section::Id};

impl FunctionWriter<'_, '_> {
    pub(super) fn vector_load(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Id {
        let lanes = [self.writer.types.lanes(ty).into()];
        match intrinsic {
            Intrinsic::Vload => self.extended(Std::vloadn, ty, args, &lanes),
            _ if lanes == [1] => self.extended(Std::vload_half, ty, args, &[]),
            Intrinsic::VloadHalf => self.extended(Std::vload_halfn, ty, args, &lanes),
            _ => self.extended(Std::vloada_halfn, ty, args, &lanes),
        }
    }

    pub(super) fn vector_store(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Id {
        let (plain, rounded) = match intrinsic {
            Intrinsic::Vstore => (Std::vstoren, Std::vstoren),
            _ if !self.writer.types.is_vector(self.type_of(args[0])) => (Std::vstore_half, Std::vstore_half_r),
            Intrinsic::VstoreHalf => (Std::vstore_halfn, Std::vstore_halfn_r),
            _ => (Std::vstorea_halfn, Std::vstorea_halfn_r),
        };
        match args.get(3).and_then(|&rounding| self.bits(rounding)) {
            // The IR numbers the modes as SPIR-V does.
            Some(rounding) => self.extended(rounded, Type::VOID, &args[..3], &[rounding as u32]),
            None => self.extended(plain, Type::VOID, args, &[]),
        }
    }

    pub(super) fn integer_dot(&mut self, op: Op, ty: Type, args: &[Value]) -> Id {
        let input = self.type_of(args[0]);
        let (capability, format): (_, &[u32]) = match (self.writer.types.scalar(input), self.writer.types.lanes(input))
        {
            (_, 1) => (Capability::DotProductInput4x8BitPacked, &[PackedVectorFormat::PackedVectorFormat4x8Bit as u32]),
            (Type::I8, 4) => (Capability::DotProductInput4x8Bit, &[]),
            _ => (Capability::DotProductInputAll, &[]),
        };
        self.writer.require(Capability::DotProduct);
        self.writer.require(capability);
        self.emit_with(op, ty, args, format)
    }
}
