//! Reads variables, addressing, loads, stores and copies.

use oxcl_ir::{
    Access, AddressSpace, Align, BinaryOp, CastOp, CompareOp, ConstKind, ConvertOp, Flags, Op as IrOp, Type, TypeKind,
    Value,
};
use spirv::{MemoryAccess, Op};

use super::{
    Result, decoration::alignment, function::FunctionReader, ids::Entry, stream::Operands, types::memory_type,
};

/// How far back an address is followed to see whether it lies in a packed struct.
const MAX_LOOK_BACK: usize = 16;

impl FunctionReader<'_> {
    pub fn memory_operation(&mut self, op: Op, ty: Type, id: u32, mut operands: Operands<'_>) -> Result<Value> {
        Ok(match op {
            Op::Variable => self.variable(ty, id, operands)?,
            Op::Load => {
                if let Some(Entry::Builtin(query, ty)) = operands.0.first().and_then(|&id| self.ids.find(id)) {
                    return self.builtin_value(query, ty);
                }
                let pointer = self.value(&mut operands)?;
                let access = self.access(pointer, &mut operands)?;
                let value = self.b.load(pointer, access);
                self.loaded(value, ty)
            }
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(op, operands)?
            }
            Op::PtrDiff => {
                let pointers = self.values::<2>(&mut operands)?;
                let size = self.b.module.types.size(self.pointee(pointers[0])?.0).max(1);
                let (size, size_type) = (self.b.size(size), self.b.module.types.size_type());
                let [lhs, rhs] = pointers.map(|pointer| self.b.cast(CastOp::PointerToInt, pointer, size_type));
                let bytes = self.binary(BinaryOp::Sub, lhs, rhs);
                let count = self.b.binary(BinaryOp::SDiv, Flags::EXACT, bytes, size);
                self.b.convert(ConvertOp::SToS, count, ty)
            }
            Op::SizeOf if ty.is_int() => {
                let pointer = self.value(&mut operands)?;
                self.b.constant(ty, self.b.module.types.size(self.pointee(pointer)?.0))
            }
            Op::CopyLogical => {
                let value = self.value(&mut operands)?;
                if self.type_notes.layout(self.b.type_of(value)) != self.type_notes.layout(ty) {
                    refuse!("the two types must have the same layout");
                }
                let copy = self.spill(value);
                let copy = self.retype(copy, ty)?;
                self.b.load(copy, self.b.natural_access(copy))
            }
            _ => return self.builtin_operation(op, ty, id, operands),
        })
    }

    /// Reads `op` if it has no result, and returns whether that is so.
    pub fn statement(&mut self, op: Op, mut operands: Operands<'_>) -> Result<bool> {
        match op {
            Op::Store => {
                let [pointer, value] = self.values(&mut operands)?;
                let (access, value) = (self.access(pointer, &mut operands)?, self.stored(value));
                self.b.store(pointer, value, access);
            }
            Op::CopyMemory | Op::CopyMemorySized => self.copy(op, operands)?,
            _ => return self.builtin_statement(op, operands),
        }
        Ok(true)
    }

    /// What `pointer` points to, and where.
    #[inline]
    pub fn pointee(&self, pointer: Value) -> Result<(Type, AddressSpace)> {
        match self.b.module.types.as_pointer(self.b.type_of(pointer)) {
            Some(found) => Ok(found),
            None => refuse!("an operand must be a pointer"),
        }
    }

    /// `pointer`, cast to point to `pointee`.
    pub fn retype(&mut self, pointer: Value, pointee: Type) -> Result<Value> {
        let (_, space) = self.pointee(pointer)?;
        let ty = self.b.module.types.pointer(pointee, space);
        Ok(self.b.bitcast(pointer, ty))
    }

    /// A value as memory holds it.
    #[inline]
    pub fn stored(&mut self, value: Value) -> Value {
        let ty = self.b.type_of(value);
        let ty = memory_type(&mut self.b.module.types, ty);
        self.b.convert(ConvertOp::UToU, value, ty)
    }

    /// What memory held, as a value of `ty`.
    #[inline]
    pub fn loaded(&mut self, value: Value, ty: Type) -> Value {
        if self.b.module.types.scalar(ty) == Type::BOOL && self.scalar_of(value) == Type::I8 {
            self.compare_with_zero(CompareOp::Ne, value)
        } else {
            value
        }
    }

    /// The address of a private copy of `value`.
    pub fn spill(&mut self, value: Value) -> Value {
        let ty = self.b.type_of(value);
        let slot = self.b.slot(ty, self.b.module.types.align(ty));
        self.b.store(slot, value, self.b.natural_access(slot));
        slot
    }

    fn variable(&mut self, pointer: Type, id: u32, mut operands: Operands<'_>) -> Result<Value> {
        let Some((ty, AddressSpace::Private)) = self.b.module.types.as_pointer(pointer) else {
            refuse!("a function's variables are in the Function storage class");
        };
        let align = self.b.module.types.align(ty).max(self.ids.decorations.of(id).align.unwrap_or(Align::BYTE));
        let (slot, _class) = (self.b.slot(ty, align), operands.word()?);
        if !operands.0.is_empty() {
            let init = self.value(&mut operands)?;
            let init = self.stored(init);
            self.b.store(slot, init, Access::new(align));
        }
        Ok(slot)
    }

    /// Reads the memory operands, if there are any.
    #[inline]
    fn access(&self, pointer: Value, operands: &mut Operands<'_>) -> Result<Access> {
        let (pointee, _) = self.pointee(pointer)?;
        let mask = MemoryAccess::from_bits_retain(operands.optional().unwrap_or(0));
        let given = if mask.contains(MemoryAccess::ALIGNED) { alignment(operands.word()?)? } else { None };
        let align = match given {
            Some(align) => align,
            None if self.is_in_packed_struct(pointer) => Align::BYTE,
            None => self.b.module.types.align(pointee),
        };
        Ok(Access { volatile: mask.contains(MemoryAccess::VOLATILE), ..Access::new(align) })
    }

    fn is_in_packed_struct(&self, pointer: Value) -> bool {
        let bases = std::iter::successors(Some(pointer), |&pointer| match self.b.body.op_of(pointer)? {
            IrOp::Field { base, .. } | IrOp::Element { base, .. } | IrOp::Offset { base, .. } => Some(base),
            _ => None,
        });
        let mut wholes = bases.take(MAX_LOOK_BACK).filter_map(|base| self.pointee(base).ok());
        wholes.any(|(whole, _)| self.b.module.types.as_struct(whole).is_some_and(|data| data.packed))
    }

    fn access_chain(&mut self, op: Op, mut operands: Operands<'_>) -> Result<Value> {
        let in_bounds = matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
        let mut pointer = self.value(&mut operands)?;
        if matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let index = self.index(&mut operands)?;
            if self.bits(index) != Some(0) {
                pointer = self.b.offset(pointer, index, in_bounds);
            }
        }
        while !operands.0.is_empty() {
            let whole = self.pointee(pointer)?.0;
            pointer = match self.b.module.types[whole] {
                TypeKind::Array { .. } | TypeKind::Vector { .. } => {
                    let index = self.index(&mut operands)?;
                    self.b.element(pointer, index, in_bounds)
                }
                _ => {
                    let index = self.ids.integer(&self.b.module.constants, operands.word()?)?;
                    if self.b.module.types.member_count(whole) <= Some(index) {
                        refuse!("there is no member {index}");
                    }
                    self.b.field(pointer, index as u32)
                }
            };
        }
        Ok(pointer)
    }

    /// An index of any width, as one of those that the IR takes.
    fn index(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        let (index, size_type) = (self.value(operands)?, self.b.module.types.size_type());
        let ty = self.b.type_of(index);
        Ok(match index.as_const().and_then(|constant| self.b.module.constants.signed(constant)) {
            _ if ty == Type::I32 => index,
            Some(number) if ty.is_int() => self.b.size(number as u64),
            _ => self.b.convert(ConvertOp::SToS, index, size_type),
        })
    }

    fn copy(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        let [to, from] = self.values(&mut operands)?;
        let size = match self.pointee(to)?.0 {
            _ if op == Op::CopyMemorySized => self.value(&mut operands)?,
            ty if self.b.module.types.has_size(ty) => self.b.size(self.b.module.types.size(ty)),
            _ => refuse!("the target has no size"),
        };
        // One set of memory operands serves both pointers. From version 1.4 there may be two.
        let mut first = operands;
        let target = self.access(to, &mut operands)?;
        let source = self.access(from, if operands.0.is_empty() { &mut first } else { &mut operands })?;
        let volatile = target.volatile || source.volatile;
        if self.points_to_zeros(from) {
            let zero = self.b.zero(Type::I8);
            self.b.fill((to, target.align), zero, size, volatile);
        } else {
            self.b.copy((to, target.align), (from, source.align), size, volatile);
        }
        Ok(())
    }

    /// SPIR-V has no fill, so producers copy from a constant.
    fn points_to_zeros(&self, pointer: Value) -> bool {
        let module = &self.b.module;
        let base = if let Some(IrOp::Cast { arg, .. }) = self.b.body.op_of(pointer) { arg } else { pointer };
        let Some(&ConstKind::Address { global, .. }) = base.as_const().map(|it| &module.constants[it]) else {
            return false;
        };
        module.globals[global].constant && module.globals[global].init.is_some_and(|it| module.constants.is_zero(it))
    }
}
