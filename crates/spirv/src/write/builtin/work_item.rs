//! Work-item queries, which read builtin variables.

use oxcl_ir::{Type, Value};
use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};

use crate::write::{function::FunctionWriter, section::Id};

impl FunctionWriter<'_, '_> {
    pub(super) fn work_item_query(&mut self, builtin: BuiltIn, ty: Type, args: &[Value]) -> Id {
        use BuiltIn::{EnqueuedWorkgroupSize, GlobalSize, NumWorkgroups, WorkgroupSize};
        if let [dimension] = *args {
            let is_count = matches!(builtin, GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize | NumWorkgroups);
            return self.dimension(builtin, ty, dimension, is_count.into());
        }
        // Only the sub-group masks are vectors.
        if self.writer.types.is_vector(ty) {
            self.writer.require(Capability::GroupNonUniformBallot);
        }
        self.load_builtin(builtin, ty)
    }

    fn load_builtin(&mut self, builtin: BuiltIn, ty: Type) -> Id {
        let writer = &mut *self.writer;
        let index = writer.builtin_variables.iter().position(|&(known, _)| known == builtin).unwrap_or_else(|| {
            let operands = [StorageClass::Input as u32, writer.type_id(ty)];
            let pointer = writer.declare_once(Op::TypePointer, None, &operands);
            let variable = writer.declare(Op::Variable, Some(pointer), &[StorageClass::Input as u32]);
            writer.decorate(variable, Decoration::BuiltIn, &[builtin as u32]);
            writer.decorate(variable, Decoration::Constant, &[]);
            writer.builtin_variables.push((builtin, variable));
            writer.builtin_variables.len() - 1
        });
        writer.traits[self.function].builtins |= 1 << index;
        let (_, variable) = writer.builtin_variables[index];
        self.emit(Op::Load, ty, &[variable])
    }

    /// One of the three dimensions of a builtin. Any other gives `beyond` (OpenCL C, "Work-Item Functions").
    fn dimension(&mut self, builtin: BuiltIn, ty: Type, dimension: Value, beyond: u64) -> Id {
        if let Some(3..) = self.bits(dimension) {
            return self.writer.scalar(ty, beyond);
        }
        let triple = self.writer.types.vector(ty, 3);
        let all = self.load_builtin(builtin, triple);
        if let Some(dimension) = self.bits(dimension) {
            return self.emit(Op::CompositeExtract, ty, &[all, dimension as u32]);
        }
        // A dynamic index out of range would be undefined behaviour, so pick by comparing.
        let (dimension, beyond) = (self.id(dimension), self.writer.scalar(ty, beyond));
        (0..3).fold(beyond, |otherwise, index| {
            let (lane, index) = (self.emit(Op::CompositeExtract, ty, &[all, index]), self.writer.u32(index));
            let is_asked = self.emit(Op::IEqual, Type::BOOL, &[dimension, index]);
            self.emit(Op::Select, ty, &[is_asked, lane, otherwise])
        })
    }
}
