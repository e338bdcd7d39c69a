//! AArch64: the Procedure Call Standard (AAPCS64, "Parameter passing rules").

use oxcl_ast::{QualType, TypeKind};
use oxcl_ir::{Align, Type};

use super::{Classifier, Passing, integer_for};

impl Classifier<'_, '_> {
    pub(super) fn aarch64(&mut self, ty: QualType, is_result: bool) -> Passing {
        let size = self.size(ty);
        let in_memory = Passing::Indirect(self.cx.align(ty).min(Align::new(16)));
        match self.cx.unit.types.kind(ty) {
            TypeKind::Vector(..) if size > 16 => in_memory,
            TypeKind::Vector(..) if is_result => Passing::Direct,
            TypeKind::Vector(..) if size <= 4 => Passing::As(Type::I32),
            TypeKind::Vector(_, 3) => Passing::As(self.module.types.vector(Type::I32, (size / 4) as u8)),
            TypeKind::Record(_) | TypeKind::Array(..) => match (self.homogeneous(ty), size) {
                (_, 0) => Passing::Ignored,
                (Some(members), _) if is_result && self.has_only(ty, members) => Passing::As(self.memory_type(ty)),
                (Some(members), _) => Passing::As(members),
                (None, ..=8) => Passing::As(if is_result { integer_for(size) } else { Type::I64 }),
                (None, ..=16) => Passing::As(self.module.types.array(Type::I64, 2)),
                (None, _) => in_memory,
            },
            _ => Passing::Direct,
        }
    }

    /// Whether no leaves overlap, as those of a union do.
    fn has_only(&self, ty: QualType, members: Type) -> bool {
        self.leaves(ty).map(|leaves| leaves.len() as u64) == self.module.types.member_count(members)
    }

    /// One to four floats, or short vectors, of one size with nothing between them: as an array.
    fn homogeneous(&mut self, ty: QualType) -> Option<Type> {
        let types = &self.cx.unit.types;
        let kind = |leaf: QualType| match types.kind(leaf) {
            TypeKind::Scalar(scalar) if scalar.is_float() => Some((false, types.size(leaf))),
            TypeKind::Vector(..) if matches!(types.size(leaf), 8 | 16) => Some((true, types.size(leaf))),
            _ => None,
        };
        let leaves = self.leaves(ty)?;
        let first = leaves.first()?.ty;
        let member_size = kind(first)?.1;
        let count = types.size(ty) / member_size;
        let is_dense = count <= 4 && (0..count).all(|index| leaves.iter().any(|it| it.offset == index * member_size));
        if !is_dense || leaves.iter().any(|leaf| kind(leaf.ty) != kind(first)) {
            return None;
        }
        let mut member = self.memory_type(first);
        if self.module.types.lanes(member) == 3 {
            member = self.module.types.vector(self.module.types.scalar(member), 4);
        }
        Some(self.module.types.array(member, count))
    }
}
