//! AMD GPUs: aggregates travel in 32-bit registers, up to 16 for the result and 16 for all parameters together.

use oxcl_ast::{QualType, TypeKind};
use oxcl_ir::Type;

use super::{Classifier, Passing, integer_for};

const REGISTERS: u32 = 16;

impl Classifier<'_, '_> {
    pub(super) fn amdgpu(&mut self, ty: QualType, is_result: bool) -> Passing {
        let size = self.size(ty);
        let needed = self.registers_for(ty);
        let left = REGISTERS.saturating_sub(self.vector_registers);
        let passing = if !self.cx.unit.types.is_aggregate(ty) {
            Passing::Direct
        } else if size == 0 {
            return Passing::Ignored;
        } else if let Some(only) = self.only_member(ty) {
            return Passing::As(only);
        } else if size <= 4 {
            Passing::As(integer_for(size.max(2)))
        } else if size <= 8 {
            Passing::As(self.module.types.array(Type::I32, 2))
        } else if needed > left {
            return if is_result { Passing::Indirect(self.cx.align(ty)) } else { Passing::ByValue(self.cx.align(ty)) };
        } else if is_result {
            Passing::As(self.memory_type(ty))
        } else {
            Passing::Fields(self.memory_type(ty))
        };
        let is_packed = passing != Passing::Direct && size <= 8;
        self.vector_registers += if is_packed { size.div_ceil(4) as u32 } else { needed };
        passing
    }

    pub(super) fn amdgpu_kernel(&mut self, ty: QualType) -> Passing {
        // The argument keeps its place in the kernel's argument segment only if it keeps its alignment.
        let align = self.cx.align(ty);
        self.only_member(ty)
            .filter(|&only| self.module.types.align(only) == align)
            .map_or(Passing::ByValue(align), Passing::As)
    }

    /// The type of the one leaf that fills the whole of `ty`.
    fn only_member(&mut self, ty: QualType) -> Option<Type> {
        let [only] = self.leaves(ty)?[..] else { return None };
        (self.size(only.ty) == self.size(ty)).then(|| self.memory_type(only.ty))
    }

    fn registers_for(&self, ty: QualType) -> u32 {
        let types = &self.cx.unit.types;
        match types.kind(ty) {
            // Too many, however they are counted.
            _ if self.size(ty) > 1024 => REGISTERS + 1,
            TypeKind::Vector(element, len) if element.bytes() == 2 => u32::from(len).div_ceil(2),
            TypeKind::Vector(element, len) => element.bytes().div_ceil(4) * u32::from(len),
            TypeKind::Record(record) => {
                let mut total = 0;
                for &field in types[record].fields.iter().filter(|&&field| self.size(types[field].ty) > 0) {
                    total += self.registers_for(types[field].ty);
                    if total > REGISTERS {
                        break;
                    }
                }
                total
            }
            _ => self.size(ty).div_ceil(4) as u32,
        }
    }
}
