//! Sizes and alignments (OpenCL C 3.0, "Alignment of Types").

use oxcl_base::AddressSpace;

use crate::{Layout, Opaque, QualType, TypeKind, Types};

impl Layout {
    fn natural(size: u32) -> Self {
        Self { size: size.into(), align: size }
    }
}

impl Types {
    /// `None` for a function, an incomplete type, or an array too large to count its bytes.
    pub fn layout(&self, ty: QualType) -> Option<Layout> {
        let pointer = |space| Layout::natural(u32::from(self.target.pointer_bits(space)) / 8);
        let layout = match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => return None,
            TypeKind::Error | TypeKind::Dependent(_) => Layout::natural(1),
            TypeKind::Scalar(_) | TypeKind::Enum(_) => Layout::natural(self.scalar(ty)?.bytes()),
            TypeKind::Vector(element, len) => Layout::natural(element.bytes() * u32::from(len).next_power_of_two()),
            TypeKind::Pointer(pointee) | TypeKind::Reference(pointee, _) => {
                pointer(pointee.space().unwrap_or(AddressSpace::Generic))
            }
            TypeKind::Array(element, len) => {
                let element = self.layout(element)?;
                Layout { size: element.size.checked_mul(len?)?, ..element }
            }
            TypeKind::Record(record) => self[record].layout?,
            TypeKind::Atomic(value) => self.layout(value)?,
            TypeKind::Opaque(Opaque::Sampler) => pointer(AddressSpace::Constant),
            TypeKind::Image(_) | TypeKind::Opaque(_) | TypeKind::Pipe(..) => pointer(AddressSpace::Global),
            TypeKind::Block(_) | TypeKind::NullPointer => pointer(AddressSpace::Generic),
            TypeKind::MemberPointer(..) => Layout::natural(self.size_type().bytes()),
        };
        Some(self.alias(ty).and_then(|alias| alias.align).map_or(layout, |align| Layout { align, ..layout }))
    }

    /// In bytes; 0 for a type with no layout.
    pub fn size(&self, ty: QualType) -> u64 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    /// The bytes that copying an object moves: those past them may belong to a class that is derived from it.
    pub fn data_size(&self, ty: QualType) -> u64 {
        self.record(ty).and_then(|record| self[record].data_size).unwrap_or_else(|| self.size(ty))
    }

    /// In bytes; an array of unknown length has its element's.
    pub fn align(&self, ty: QualType) -> u32 {
        self.layout(ty).or_else(|| self.layout(self.element(ty)?)).map_or(1, |layout| layout.align)
    }

    /// The step of pointer arithmetic. As in GNU C, `void` steps by one byte.
    pub fn stride(&self, pointee: QualType) -> u64 {
        self.layout(pointee).map_or(1, |layout| layout.size)
    }
}
