//! Writes the instructions that compute values. Each function returns the id of the result, which for an operation
//! that SPIR-V need not spell is that of its operand.

use oxcl_ir::{
    BinaryOp, CastOp, CompareOp, ConvertOp, Flags, Inst, InstData, Op as IrOp, Rounding, Type, TypeKind, UnaryOp,
    Value, eval::float,
};
use spirv::{Decoration, FPFastMathMode, Op, OpenclStd100Op};

use crate::opcodes::{self, FAST_MATH_MODES};
use crate::write::{
    function::{FunctionWriter, Ids},
    section::Id,
};

impl FunctionWriter<'_, '_> {
    pub fn inst(&mut self, inst: Inst) -> Id {
        let body = self.body;
        let InstData { op, ty } = body.insts[inst];
        let id = match op {
            IrOp::Phi { incoming } => self.phi(ty, incoming),
            IrOp::Unary { op, arg, .. } => self.unary(op, ty, arg),
            IrOp::Binary { op, flags, lhs, rhs } => self.binary(op, flags, ty, lhs, rhs),
            IrOp::MulAdd { a, b, c, .. } => self.extended(OpenclStd100Op::mad, ty, &[a, b, c], &[]),
            IrOp::Compare { op, lhs, rhs, .. } => self.compare(op, ty, lhs, rhs),
            IrOp::Select { cond, if_true, if_false } => self.select(ty, cond, if_true, if_false),
            IrOp::Convert { op, saturate, rounding, arg } => self.convert(op, saturate, rounding, ty, arg),
            IrOp::Cast { op, arg } => self.cast(op, ty, arg),

            IrOp::Offset { in_bounds, base, index } => self.offset(in_bounds, ty, base, index),
            IrOp::Element { in_bounds, base, index } => self.element(in_bounds, ty, base, index),
            IrOp::Field { base, index } => self.field(ty, base, index),
            IrOp::Load { access, pointer } => self.load(ty, pointer, access),
            IrOp::Store { access, pointer, value } => self.store(pointer, value, access),
            IrOp::Copy { volatile, to_align, from_align, to, from, size } => {
                self.copy(to, from, size, to_align.min(from_align), volatile)
            }
            IrOp::Fill { volatile, align, to, size, .. } => self.clear(to, size, align, volatile),

            IrOp::Extract { whole, index } => match self.writer.member_path(self.type_of(whole), index) {
                Some(path) => self.emit_with(Op::CompositeExtract, ty, &[whole], &path),
                None => self.writer.undef(ty),
            },
            IrOp::Insert { whole, member, index } => match self.writer.member_path(ty, index) {
                Some(path) => self.emit_with(Op::CompositeInsert, ty, &[member, whole], &path),
                None => self.id(whole),
            },
            IrOp::ExtractDynamic { vector, index } => self.emit_on(Op::VectorExtractDynamic, ty, &[vector, index]),
            IrOp::InsertDynamic { vector, lane, index } => {
                self.emit_on(Op::VectorInsertDynamic, ty, &[vector, lane, index])
            }
            IrOp::Shuffle { a, b, lanes } => {
                let lanes =
                    body.lanes[lanes].iter().map(|&lane| if lane == IrOp::UNDEF_LANE { u32::MAX } else { lane.into() });
                self.emit_with(Op::VectorShuffle, ty, &[a, b], &lanes.collect::<Ids>())
            }
            IrOp::Construct { members } => {
                let members = self.ids(&body.values[members]);
                self.construct(ty, &members)
            }
            IrOp::Splat { arg } => {
                let lane = self.id(arg);
                self.splat(ty, lane)
            }

            IrOp::Call { callee, args } => {
                let mut operands = self.ids(&body.values[args]);
                operands.insert(0, self.writer.function_id(callee));
                self.emit(Op::FunctionCall, ty, &operands)
            }
            IrOp::Intrinsic { op, args, .. } => self.intrinsic(op, ty, &body.values[args]),
            IrOp::Asm { .. } => self.writer.error("SPIR-V has no inline assembly", None),
        };
        // Before version 1.6, only arithmetic on two operands can have a fast-math mode.
        if self.writer.targets(6) {
            match op {
                IrOp::Unary { flags, .. } | IrOp::Compare { flags, .. } | IrOp::MulAdd { flags, .. } => {
                    self.decorate_fast_math(id, flags)
                }
                IrOp::Intrinsic { op, flags, .. } if opcodes::extended_instruction(op).is_some() => {
                    self.decorate_fast_math(id, flags)
                }
                _ => {}
            }
        }
        id
    }

    /// An instruction on IR operands and then literal ones.
    pub fn emit_with(&mut self, op: Op, ty: Type, args: &[Value], literals: &[u32]) -> Id {
        let mut operands = self.ids(args);
        operands.extend(literals.iter().copied());
        self.emit(op, ty, &operands)
    }

    /// An instruction of the OpenCL extended set.
    pub fn extended(&mut self, op: OpenclStd100Op, ty: Type, args: &[Value], literals: &[u32]) -> Id {
        let mut operands = self.ids(args);
        operands.insert_from_slice(0, &[self.writer.opencl_std(), op as u32]);
        operands.extend_from_slice(literals);
        self.emit(Op::ExtInst, ty, &operands)
    }

    fn splat(&mut self, ty: Type, lane: Id) -> Id {
        self.emit(Op::CompositeConstruct, ty, &Ids::from_elem(lane, self.writer.types.lanes(ty).into()))
    }

    fn is_bool(&self, ty: Type) -> bool {
        self.writer.types.scalar(ty) == Type::BOOL
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, arg: Value) -> Id {
        let op = match op {
            UnaryOp::Neg => Op::SNegate,
            UnaryOp::FNeg => Op::FNegate,
            UnaryOp::Not if self.is_bool(ty) => Op::LogicalNot,
            UnaryOp::Not => Op::Not,
        };
        self.emit_on(op, ty, &[arg])
    }

    fn binary(&mut self, op: BinaryOp, flags: Flags, ty: Type, lhs: Value, rhs: Value) -> Id {
        let opcode = match op {
            BinaryOp::And if self.is_bool(ty) => Op::LogicalAnd,
            BinaryOp::Or if self.is_bool(ty) => Op::LogicalOr,
            BinaryOp::Xor if self.is_bool(ty) => Op::LogicalNotEqual,
            _ => opcodes::binary_opcode(op).expect("the table is complete"),
        };
        let operands = [lhs, rhs].map(|operand| self.flushed(operand).unwrap_or_else(|| self.id(operand)));
        let id = self.emit(opcode, ty, &operands);
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl if self.writer.targets(4) => {
                self.decorate_no_wrap(id, flags)
            }
            _ if op.is_float() => self.decorate_fast_math(id, flags),
            _ => {}
        }
        if matches!(op, BinaryOp::FAdd | BinaryOp::FSub) && [lhs, rhs].iter().any(|&it| self.must_not_fuse(flags, it)) {
            self.writer.traits[self.function].forbids_contraction = true;
        }
        id
    }

    /// The zero that a subnormal constant counts as under `-cl-denorms-are-zero`. SPIR-V cannot pass the option on, and
    /// a device that does not flush may be very slow on such an operand.
    #[inline]
    fn flushed(&mut self, operand: Value) -> Option<Id> {
        if !self.writer.module.math.denorms_are_zero || self.type_of(operand) != Type::F32 {
            return None;
        }
        let value = f32::from_bits(self.bits(operand)? as u32);
        value.is_subnormal().then(|| self.writer.scalar(Type::F32, 0_f32.copysign(value).to_bits().into()))
    }

    /// Whether `operand` is a product that must be rounded before an addition with `flags` takes it.
    fn must_not_fuse(&self, flags: Flags, operand: Value) -> bool {
        matches!(self.body.op_of(operand), Some(IrOp::Binary { op: BinaryOp::FMul, flags: product, .. })
            if !(flags & product).contains(Flags::CONTRACT))
    }

    fn decorate_no_wrap(&mut self, id: Id, flags: Flags) {
        for (flag, decoration) in
            [(Flags::NO_SIGNED_WRAP, Decoration::NoSignedWrap), (Flags::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap)]
        {
            if flags.contains(flag) {
                self.writer.decorate(id, decoration, &[]);
            }
        }
    }

    fn decorate_fast_math(&mut self, id: Id, flags: Flags) {
        let mut mode: FPFastMathMode =
            FAST_MATH_MODES.iter().filter(|row| flags.contains(row.0)).map(|row| row.1).collect();
        let allows_all = flags.contains(Flags::REASSOCIATE) && mode.iter().count() == FAST_MATH_MODES.len();
        mode.set(FPFastMathMode::FAST, allows_all);
        if !mode.is_empty() {
            self.writer.decorate(id, Decoration::FPFastMathMode, &[mode.bits()]);
        }
    }

    fn compare(&mut self, op: CompareOp, ty: Type, lhs: Value, rhs: Value) -> Id {
        let operand_type = self.writer.types.scalar(self.type_of(lhs));
        let op = match op {
            CompareOp::Eq if operand_type == Type::BOOL => Op::LogicalEqual,
            CompareOp::Ne if operand_type == Type::BOOL => Op::LogicalNotEqual,
            _ => opcodes::compare_opcode(op).expect("the table is complete"),
        };
        let size_type = self.writer.types.size_type();
        let operands = [lhs, rhs].map(|operand| match operand_type.bits() {
            Some(_) => self.id(operand),
            None => self.cast(CastOp::PointerToInt, size_type, operand),
        });
        self.emit(op, ty, &operands)
    }

    fn select(&mut self, ty: Type, cond: Value, if_true: Value, if_false: Value) -> Id {
        let mut operands = self.ids(&[cond, if_true, if_false]);
        // Before version 1.4 a vector needs a condition for each lane.
        if self.type_of(cond) == Type::BOOL && self.writer.types.is_vector(ty) {
            let conditions = self.writer.types.with_scalar(ty, Type::BOOL);
            operands[0] = self.splat(conditions, operands[0]);
        }
        self.emit(Op::Select, ty, &operands)
    }

    fn convert(&mut self, op: ConvertOp, saturate: bool, rounding: Option<Rounding>, ty: Type, arg: Value) -> Id {
        let (from, to) = (self.writer.types.scalar(self.type_of(arg)), self.writer.types.scalar(ty));
        let arg = self.id(arg);
        if from == Type::BOOL {
            let operands = [arg, self.writer.splat(ty, converted_true(op, saturate, to)), self.writer.zero(ty)];
            return self.emit(Op::Select, ty, &operands);
        }
        let narrows = to.bits() < from.bits();
        let (opcode, saturate) = match op {
            ConvertOp::SToU if saturate => (Op::SatConvertSToU, false),
            ConvertOp::UToS if saturate && to.bits() <= from.bits() => (Op::SatConvertUToS, false),
            _ if from == to => return arg,
            ConvertOp::SToS | ConvertOp::SToU => (Op::SConvert, saturate && narrows),
            ConvertOp::UToS | ConvertOp::UToU => (Op::UConvert, saturate && narrows),
            ConvertOp::SToF => (Op::ConvertSToF, false),
            ConvertOp::UToF => (Op::ConvertUToF, false),
            ConvertOp::FToS => (Op::ConvertFToS, saturate),
            ConvertOp::FToU => (Op::ConvertFToU, saturate),
            ConvertOp::FToF => (Op::FConvert, false),
        };
        let id = self.emit(opcode, ty, &[arg]);
        if saturate {
            self.writer.decorate(id, Decoration::SaturatedConversion, &[]);
        }
        let default = if to.is_float() { Rounding::NearestEven } else { Rounding::TowardZero };
        if let Some(rounding) = rounding.filter(|&it| it != default && (from.is_float() || to.is_float())) {
            // The IR numbers the modes as SPIR-V does.
            self.writer.decorate(id, Decoration::FPRoundingMode, &[rounding as u32]);
        }
        id
    }

    /// An integer as one of another width.
    pub fn resize(&mut self, id: Id, from: Type, to: Type) -> Id {
        if from == to { id } else { self.emit(Op::UConvert, to, &[id]) }
    }

    /// The id of an integer operand, zero-extended or cut to `ty`.
    pub fn id_as(&mut self, value: Value, ty: Type) -> Id {
        if let Some(bits) = self.bits(value) {
            return self.writer.scalar(ty, bits);
        }
        let id = self.id(value);
        self.resize(id, self.type_of(value), ty)
    }

    pub fn cast(&mut self, op: CastOp, ty: Type, arg: Value) -> Id {
        let (from, size_type) = (self.type_of(arg), self.writer.types.size_type());
        let id = self.id(arg);
        match (op, self.writer.types[from], self.writer.types[ty]) {
            _ if from == ty => id,
            (CastOp::Bitcast, ..) => self.emit(Op::Bitcast, ty, &[id]),
            (CastOp::AddressSpace, ..) => self.cast_pointer(id, from, ty),
            (CastOp::PointerToInt, TypeKind::Pointer { .. }, _) => self.emit(Op::ConvertPtrToU, ty, &[id]),
            (CastOp::IntToPointer, _, TypeKind::Pointer { .. }) => self.emit(Op::ConvertUToPtr, ty, &[id]),
            (CastOp::IntToPointer, _, TypeKind::Sampler) => {
                let help = "make the flags a constant, or pass the sampler as a kernel argument".to_owned();
                self.writer.error("SPIR-V cannot make a sampler from flags that vary", Some(help))
            }
            (CastOp::PointerToInt, ..) => {
                let bits = self.reinterpret(id, from, size_type);
                self.resize(bits, size_type, ty)
            }
            (CastOp::IntToPointer, ..) => {
                let bits = self.resize(id, from, size_type);
                self.reinterpret(bits, size_type, ty)
            }
        }
    }
}

/// The bits that `true` converts to: 1 if it is unsigned, -1 if signed.
fn converted_true(op: ConvertOp, saturate: bool, to: Type) -> u64 {
    match op {
        ConvertOp::SToU if saturate => 0,
        ConvertOp::SToS | ConvertOp::SToU => u64::MAX,
        ConvertOp::SToF => float::encode(to, -1.0),
        ConvertOp::UToF => float::encode(to, 1.0),
        _ => 1,
    }
}
