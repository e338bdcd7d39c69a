//! Reads the instructions that become intrinsics. Images, collectives and atomics have files of their own.

use oxcl_ir::{AddressSpace, BinaryOp, CastOp, ConvertOp, Flags, Intrinsic, Op as IrOp, Type, Value};
use spirv::{MemorySemantics, Op, OpenclStd100Op as Std};

use super::{
    Result,
    decoration::rounding,
    function::{FunctionReader, Values},
    ids::Entry,
    signature,
    stream::{Operands, known},
    types::address_space,
};
use crate::opcodes;

impl FunctionReader<'_> {
    pub fn intrinsic(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Result<Value> {
        self.flagged_intrinsic(op, Flags::empty(), args, ty)
    }

    fn flagged_intrinsic(&mut self, op: Intrinsic, flags: Flags, args: &[Value], ty: Type) -> Result<Value> {
        let arg_types: smallvec::SmallVec<[Type; 8]> = args.iter().map(|&arg| self.b.type_of(arg)).collect();
        if !signature::suits(&self.b.module.types, op, &arg_types, ty) {
            refuse!("the types of its operands and result do not suit '{}'", op.name());
        }
        Ok(self.b.intrinsic(op, flags, args, ty))
    }

    /// An integer scalar, zero-extended or cut to `ty`.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        match self.bits(value) {
            Some(bits) if self.b.type_of(value).is_int() => self.b.constant(ty, bits),
            _ => self.b.convert(ConvertOp::UToU, value, ty),
        }
    }

    /// What a builtin variable of type `ty` holds.
    pub fn builtin_value(&mut self, query: Intrinsic, ty: Type) -> Result<Value> {
        let (scalar, size_type) = (self.b.module.types.scalar(ty), self.b.module.types.size_type());
        match self.b.module.types.lanes(ty) {
            3 => {
                let mut lanes = Values::new();
                for dimension in 0..3 {
                    let dimension = self.b.i32(dimension);
                    let lane = self.intrinsic(query, &[dimension], size_type)?;
                    lanes.push(self.resize(lane, scalar));
                }
                Ok(self.b.construct(ty, &lanes))
            }
            _ => self.intrinsic(query, &[], ty),
        }
    }

    pub fn builtin_operation(&mut self, op: Op, ty: Type, id: u32, mut operands: Operands<'_>) -> Result<Value> {
        if let Some(intrinsic) = opcodes::integer_dot_intrinsic(op) {
            let count = if matches!(op, Op::SDot | Op::UDot | Op::SUDot) { 2 } else { 3 };
            let args = self.rest(Operands(&operands.0[..count.min(operands.0.len())]))?;
            return self.intrinsic(intrinsic, &args, ty);
        }
        match op {
            Op::ExtInst => self.extended(ty, id, operands),
            Op::BitCount => {
                let arg = self.value(&mut operands)?;
                let count = self.intrinsic(Intrinsic::Popcount, &[arg], self.b.type_of(arg))?;
                Ok(self.b.convert(ConvertOp::UToU, count, ty))
            }
            Op::ExpectKHR => self.value(&mut operands),
            Op::GenericCastToPtrExplicit => {
                let pointer = self.value(&mut operands)?;
                let intrinsic = match address_space(operands.word()?)? {
                    AddressSpace::Global => Intrinsic::ToGlobal,
                    AddressSpace::Local => Intrinsic::ToLocal,
                    _ => Intrinsic::ToPrivate,
                };
                self.intrinsic(intrinsic, &[pointer], ty)
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.value(&mut operands)?;
                let flags = self.intrinsic(Intrinsic::GetFence, &[pointer], Type::I32)?;
                let shift = self.b.i32(MemorySemantics::WORKGROUP_MEMORY.bits().ilog2());
                Ok(self.binary(BinaryOp::Shl, flags, shift))
            }
            Op::EnqueueKernel => self.enqueue_kernel(ty, operands),
            Op::BuildNDRange => self.range(ty, operands),
            _ => {
                let readers = [Self::direct, Self::atomic, Self::image_operation, Self::collective];
                let found = readers.iter().find_map(|read| read(self, op, ty, operands).transpose());
                found.unwrap_or_else(|| refuse!("it is not supported"))
            }
        }
    }

    /// Reads `op` if it has no result, and returns whether that is so.
    pub fn builtin_statement(&mut self, op: Op, mut operands: Operands<'_>) -> Result<bool> {
        let read = match op {
            Op::AssumeTrueKHR => {
                let condition = self.value(&mut operands)?;
                return self.intrinsic(Intrinsic::Assume, &[condition], Type::VOID).map(|_| true);
            }
            Op::ControlBarrier | Op::ControlBarrierArriveINTEL | Op::ControlBarrierWaitINTEL | Op::MemoryBarrier => {
                return self.barrier(op, operands).map(|_| true);
            }
            Op::ImageWrite => Self::image_operation,
            Op::AtomicStore | Op::AtomicFlagClear => Self::atomic,
            Op::GroupWaitEvents | Op::GroupCommitReadPipe | Op::GroupCommitWritePipe => Self::collective,
            Op::CommitReadPipe | Op::CommitWritePipe => Self::direct,
            Op::SubgroupBlockWriteINTEL | Op::SubgroupImageBlockWriteINTEL => Self::direct,
            Op::RetainEvent | Op::ReleaseEvent | Op::SetUserEventStatus | Op::CaptureEventProfilingInfo => Self::direct,
            _ => return Ok(false),
        };
        read(self, op, Type::VOID, operands).map(|_| true)
    }

    /// `None` unless `op` takes the operands of an intrinsic as they are.
    fn direct(&mut self, op: Op, ty: Type, mut operands: Operands<'_>) -> Result<Option<Value>> {
        use Intrinsic::*;
        let Some(&(intrinsic, count, ..)) = opcodes::DIRECT.iter().find(|row| row.2 == op) else { return Ok(None) };
        let mut args = Values::new();
        match intrinsic {
            KernelWorkGroupSize | KernelPreferredWorkGroupSizeMultiple => self.block(&mut args, &mut operands)?,
            KernelSubGroupCount | KernelMaxSubGroupSize => {
                args.push(self.range_address(&mut operands)?);
                self.block(&mut args, &mut operands)?;
            }
            _ => args = (0..count).map(|_| self.value(&mut operands)).collect::<Result<_>>()?,
        }
        if matches!(intrinsic, BitfieldInsert | SBitfieldExtract | UBitfieldExtract) {
            args[count - 2..].iter_mut().for_each(|arg| *arg = self.resize(*arg, Type::I32));
        }
        self.intrinsic(intrinsic, &args, ty).map(Some)
    }

    fn extended(&mut self, ty: Type, id: u32, mut operands: Operands<'_>) -> Result<Value> {
        let [set, number] = operands.words()?;
        let Some(Entry::OpenClSet) = self.ids.find(set) else { return self.ids.is_not(set, "an instruction set") };
        let op = known(Std::from_u32, number)?;
        let Some(intrinsic) = opcodes::extended_intrinsic(op) else { return self.vector_access(op, ty, operands) };
        let mut args = self.rest(operands)?;
        match (intrinsic, &mut args[..]) {
            (Intrinsic::Mad, &mut [a, b, c]) => return Ok(self.b.mul_add(self.flags(id, ty), a, b, c)),
            (Intrinsic::Printf, [format, ..]) => *format = self.retype(*format, Type::I8)?,
            // Some producers keep the scalar of OpenCL C's `ldexp(v, 2)` and its kin.
            (_, args) if self.b.module.types.is_vector(ty) => {
                for arg in args {
                    if self.b.type_of(*arg).bits().is_some() {
                        *arg = self.b.splat(*arg, self.b.module.types.lanes(ty));
                    }
                }
            }
            _ => {}
        }
        self.flagged_intrinsic(intrinsic, self.flags(id, ty) & Flags::FAST, &args, ty)
    }

    fn vector_access(&mut self, op: Std, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let intrinsic = match op {
            Std::vloadn => Intrinsic::Vload,
            Std::vload_half | Std::vload_halfn => Intrinsic::VloadHalf,
            Std::vloada_halfn => Intrinsic::VloadaHalf,
            Std::vstoren => Intrinsic::Vstore,
            Std::vstore_half | Std::vstore_half_r | Std::vstore_halfn | Std::vstore_halfn_r => Intrinsic::VstoreHalf,
            Std::vstorea_halfn | Std::vstorea_halfn_r => Intrinsic::VstoreaHalf,
            _ => refuse!("'{op:?}' is not supported"),
        };
        let mut args = Values::new();
        let mut data_type = ty;
        if matches!(intrinsic, Intrinsic::Vstore | Intrinsic::VstoreHalf | Intrinsic::VstoreaHalf) {
            args.push(self.value(&mut operands)?);
            data_type = self.b.type_of(args[0]);
        }
        let [offset, pointer] = self.values(&mut operands)?;
        let is_plain = matches!(intrinsic, Intrinsic::Vload | Intrinsic::Vstore);
        let element = if is_plain { self.b.module.types.scalar(data_type) } else { Type::F16 };
        args.extend([self.resize(offset, self.b.module.types.size_type()), self.retype(pointer, element)?]);
        if matches!(op, Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r) {
            args.push(self.b.i32(rounding(operands.word()?)? as u32));
        }
        self.intrinsic(intrinsic, &args, ty)
    }

    /// Appends the four operands that stand for a block.
    fn block(&mut self, args: &mut Values, operands: &mut Operands<'_>) -> Result<()> {
        let kernel = self.ids.function(operands.word()?)?;
        args.push(self.b.module.function_reference(kernel).into());
        let [literal, size, align] = self.values(operands)?;
        let bytes = self.b.module.types.pointer(Type::I8, AddressSpace::Generic);
        self.pointee(literal)?;
        args.extend([self.b.pointer_cast(literal, bytes), self.resize(size, Type::I32), self.resize(align, Type::I32)]);
        Ok(())
    }

    /// The specification passes a range by value, and producers by its address.
    fn range_address(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        let range = self.value(operands)?;
        Ok(if self.pointee(range).is_ok() { range } else { self.spill(range) })
    }

    fn enqueue_kernel(&mut self, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let mut args = Values::from_slice(&self.values::<2>(&mut operands)?);
        args.push(self.range_address(&mut operands)?);
        args.extend(self.values::<3>(&mut operands)?);
        self.block(&mut args, &mut operands)?;
        // So it is with the sizes of local memory.
        for size in self.rest(operands)? {
            args.push(if self.pointee(size).is_ok() { self.b.load(size, self.b.natural_access(size)) } else { size });
        }
        self.intrinsic(Intrinsic::EnqueueKernel, &args, ty)
    }

    fn range(&mut self, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let [global, local, offset] = self.values(&mut operands)?;
        let mut args = [offset, global, local];
        let intrinsic = match self.b.module.types.member_count(self.b.type_of(global)) {
            None => Intrinsic::Ndrange1d,
            Some(2) => Intrinsic::Ndrange2d,
            Some(3) => Intrinsic::Ndrange3d,
            Some(count) => refuse!("a range cannot have {count} dimensions"),
        };
        if intrinsic != Intrinsic::Ndrange1d {
            let sizes = self.b.module.types.pointer(self.b.module.types.size_type(), AddressSpace::Private);
            for arg in &mut args {
                let array = self.spill(*arg);
                *arg = self.b.push(IrOp::Cast { op: CastOp::Bitcast, arg: array }, sizes);
            }
        }
        self.intrinsic(intrinsic, &args, ty)
    }
}
