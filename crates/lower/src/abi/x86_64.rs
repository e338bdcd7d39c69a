//! x86-64: the System V ABI ("Parameter Passing"), and Microsoft's.

use oxcl_ast::{QualType, Scalar, TypeKind};
use oxcl_ir::{Align, Type};

use super::{Classifier, Leaf, Passing, integer_for};

const INTEGER_REGISTERS: u32 = 6;
const VECTOR_REGISTERS: u32 = 8;

impl Classifier<'_, '_> {
    pub(super) fn windows(&mut self, ty: QualType) -> Passing {
        match self.size(ty) {
            size @ (1 | 2 | 4 | 8) => Passing::As(integer_for(size)),
            _ => Passing::Indirect(self.cx.align(ty)),
        }
    }

    pub(super) fn system_v(&mut self, ty: QualType, is_result: bool) -> Passing {
        let types = &self.cx.unit.types;
        let (size, align) = (self.size(ty), self.cx.align(ty));
        let in_memory = if is_result { Passing::Indirect(align) } else { Passing::ByValue(align.max(Align::new(8))) };
        if !types.is_aggregate(ty) {
            let passing = match size {
                _ if !types.is_vector(ty) => Passing::Direct,
                ..=4 => Passing::As(integer_for(size)),
                8 => Passing::As(Type::F64),
                _ if is_result || size <= self.widest_register() => Passing::Direct,
                _ => return in_memory,
            };
            let is_integer = self.is_integer_class(ty);
            self.integer_registers += u32::from(is_integer);
            self.vector_registers += u32::from(!is_integer);
            return passing;
        }
        if size == 0 {
            return Passing::Ignored;
        }

        let Some(eightbytes) = self.eightbytes(ty) else { return in_memory };
        let integers =
            eightbytes.iter().filter(|&&it| it.is_int() || self.module.types.as_pointer(it).is_some()).count();
        let integer_registers = self.integer_registers + integers as u32;
        let vector_registers = self.vector_registers + (eightbytes.len() - integers) as u32;
        if integers > 0 && integer_registers > INTEGER_REGISTERS
            || integers < eightbytes.len() && vector_registers > VECTOR_REGISTERS
        {
            // An integer takes the same place on the stack.
            let is_word = size <= 8 && align.bytes() <= 8 && self.integer_registers >= INTEGER_REGISTERS;
            return if is_word { Passing::As(integer_for(size)) } else { in_memory };
        }
        (self.integer_registers, self.vector_registers) = (integer_registers, vector_registers);
        match eightbytes[..] {
            [only] => Passing::As(only),
            _ => Passing::Fields(self.module.types.new_struct("", eightbytes, false)),
        }
    }

    /// In bytes.
    fn widest_register(&self) -> u64 {
        self.cx.session.options.target.x86_vector_bytes()
    }

    fn is_integer_class(&self, leaf: QualType) -> bool {
        match self.cx.unit.types.kind(leaf) {
            TypeKind::Scalar(scalar) => scalar.is_integer(),
            TypeKind::Vector(..) => self.size(leaf) <= 4,
            _ => true,
        }
    }

    /// The type of each register that an aggregate travels in, if it travels in registers.
    fn eightbytes(&mut self, ty: QualType) -> Option<Vec<Type>> {
        let size = self.size(ty);
        let leaves = self.leaves(ty).filter(|leaves| !leaves.is_empty())?;
        if leaves.iter().any(|leaf| leaf.offset % self.size(leaf.ty).max(1) != 0) {
            return None;
        }
        let widest = leaves.iter().max_by_key(|leaf| self.size(leaf.ty))?.ty;
        let is_one_vector =
            self.size(widest) == size && leaves.iter().all(|leaf| leaf.offset == 0 && !self.is_integer_class(leaf.ty));
        if size > 8 && is_one_vector && size <= self.widest_register() {
            return Some(vec![self.memory_type(widest)]);
        }
        if size > 16 {
            return None;
        }
        let low = self.eightbyte(&leaves, 0, size);
        let high = self.eightbyte(&leaves, 8, size);
        Some(match (low, high) {
            // The second must start at byte 8 of the pair.
            (Some(low), Some(high)) if self.module.types.size(low) < 8 && self.module.types.align(high).bytes() < 8 => {
                vec![if low.is_int() { Type::I64 } else { Type::F64 }, high]
            }
            _ => low.into_iter().chain(high).collect(),
        })
    }

    fn eightbyte(&mut self, leaves: &[Leaf], start: u64, size: u64) -> Option<Type> {
        let overlaps = |leaf: &&Leaf| leaf.offset < start + 8 && leaf.offset + self.size(leaf.ty) > start;
        let inside: Vec<Leaf> = leaves.iter().filter(overlaps).copied().collect();
        let used = inside.iter().map(|leaf| leaf.offset + self.size(leaf.ty) - start).max()?.min(8);
        if let [only] = inside[..]
            && only.offset == start
            && !self.cx.unit.types.is_vector(only.ty)
        {
            return Some(self.memory_type(only.ty));
        }
        if inside.iter().any(|leaf| self.is_integer_class(leaf.ty)) {
            return Some(integer_for((size - start).min(8)));
        }
        Some(match (self.cx.unit.types.scalar(inside[0].ty), used) {
            (Some(Scalar::Half), _) => self.module.types.vector(Type::F16, if used <= 4 { 2 } else { 4 }),
            (Some(Scalar::Float), ..=4) => Type::F32,
            (Some(Scalar::Float), _) => self.module.types.vector(Type::F32, 2),
            _ => Type::F64,
        })
    }
}
