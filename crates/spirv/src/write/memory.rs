//! Writes addressing, loads, stores and copies.

use oxcl_ir::{Access, AddressSpace, Align, Type, TypeKind, Value};
use spirv::{MemoryAccess, Op, StorageClass};

use crate::write::{function::FunctionWriter, section::Id, types::is_chunked};

/// The alignment of the constant zeros that memory is cleared from.
pub const ZEROS_ALIGN: u64 = 16;

fn memory_operands(align: Align, volatile: bool) -> [u32; 2] {
    let volatile = if volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE };
    [(MemoryAccess::ALIGNED | volatile).bits(), align.bytes() as u32]
}

impl FunctionWriter<'_, '_> {
    /// What a pointer type points to, and where.
    pub fn pointee(&self, pointer: Type) -> (Type, AddressSpace) {
        self.writer.types.as_pointer(pointer).expect("the operand is a pointer")
    }

    pub fn offset(&mut self, in_bounds: bool, ty: Type, base: Value, index: Value) -> Id {
        // In SPIR-V an empty array has one element.
        if self.writer.types.size(self.pointee(ty).0) == 0 {
            return self.id(base);
        }
        self.emit_on(if in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain }, ty, &[base, index])
    }

    pub fn element(&mut self, in_bounds: bool, ty: Type, base: Value, index: Value) -> Id {
        let whole = self.pointee(self.type_of(base)).0;
        let is_empty = self.writer.types.size(self.pointee(ty).0) == 0;
        if !is_empty && !matches!(self.writer.types[whole], TypeKind::Array { len, .. } if len == 0 || is_chunked(len))
        {
            return self.emit_on(if in_bounds { Op::InBoundsAccessChain } else { Op::AccessChain }, ty, &[base, index]);
        }
        let first = self.emit_on(Op::Bitcast, ty, &[base]);
        if is_empty {
            return first;
        }
        let operands = [first, self.id(index)];
        self.emit(if in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain }, ty, &operands)
    }

    pub fn field(&mut self, ty: Type, base: Value, index: u32) -> Id {
        let (whole, space) = self.pointee(self.type_of(base));
        if let Some(path) = self.writer.member_path(whole, index) {
            let operands = [self.id(base), self.writer.u32(path[0])];
            return match path[1..] {
                [within] => {
                    let within = self.writer.u32(within);
                    self.emit(Op::InBoundsAccessChain, ty, &[operands[0], operands[1], within])
                }
                _ => self.emit(Op::InBoundsAccessChain, ty, &operands),
            };
        }
        // A field of no size, such as a flexible array, has only an offset.
        let offset = self.writer.types.member_offset(whole, index.into()).expect("the struct has this field");
        let bytes = self.writer.types.pointer(Type::I8, space);
        let operands = [self.pointer_as(base, Type::I8, space), self.writer.size(offset)];
        let address = self.emit(Op::InBoundsPtrAccessChain, bytes, &operands);
        self.emit(Op::Bitcast, ty, &[address])
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Id {
        if self.writer.types.size(ty) == 0 {
            return self.writer.zero(ty);
        }
        let [mask, align] = memory_operands(access.align, access.volatile);
        let pointer = self.id(pointer);
        self.emit(Op::Load, ty, &[pointer, mask, align])
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) -> Id {
        if self.writer.types.size(self.type_of(value)) == 0 {
            return 0;
        }
        let [mask, align] = memory_operands(access.align, access.volatile);
        let operands = [self.id(pointer), self.id(value), mask, align];
        self.emit_void(Op::Store, &operands)
    }

    pub fn copy(&mut self, to: Value, from: Value, size: Value, align: Align, volatile: bool) -> Id {
        if self.bits(size) == Some(0) {
            return 0;
        }
        let [mask, align] = memory_operands(align, volatile);
        let operands = [self.id(to), self.id(from), self.id(size), mask, align];
        self.emit_void(Op::CopyMemorySized, &operands)
    }

    /// SPIR-V has no fill, but drivers turn a copy from constant zeros into one. Legalisation has left no other kind.
    pub fn clear(&mut self, to: Value, size: Value, align: Align, volatile: bool) -> Id {
        let Some(bytes @ 1..) = self.bits(size) else { return 0 };
        let zeros = self.writer.zero_variable(bytes);
        self.writer.traits[self.function].zero_variables.push(zeros);
        let from = self.writer.types.pointer(Type::I8, AddressSpace::Constant);
        let from = self.emit(Op::Bitcast, from, &[zeros]);
        let to = self.pointer_as(to, Type::I8, self.pointee(self.type_of(to)).1);
        let [mask, align] = memory_operands(align.min(Align::new(ZEROS_ALIGN)), volatile);
        let operands = [to, from, self.id(size), mask, align];
        self.emit_void(Op::CopyMemorySized, &operands)
    }

    /// The id of a pointer operand, cast if it does not point to `pointee` in `space`.
    pub fn pointer_as(&mut self, pointer: Value, pointee: Type, space: AddressSpace) -> Id {
        let (id, to) = (self.id(pointer), self.writer.types.pointer(pointee, space));
        self.cast_pointer(id, self.type_of(pointer), to)
    }

    /// SPIR-V changes the type pointed to and the storage class in separate steps.
    pub fn cast_pointer(&mut self, mut id: Id, from: Type, to: Type) -> Id {
        const GENERIC: u32 = StorageClass::Generic as u32;
        const CONSTANT: u32 = StorageClass::UniformConstant as u32;
        let ((from_pointee, from_space), (to_pointee, to_space)) = (self.pointee(from), self.pointee(to));
        let (from_class, to_class) = (self.writer.storage_class(from_space), self.writer.storage_class(to_space));
        let op = match (from_class, to_class) {
            _ if from == to => return id,
            _ if from_class == to_class => return self.emit(Op::Bitcast, to, &[id]),
            (GENERIC, class) if class != CONSTANT => Op::GenericCastToPtr,
            (class, GENERIC) if class != CONSTANT => Op::PtrCastToGeneric,
            _ => {
                let address = self.emit(Op::ConvertPtrToU, self.writer.types.size_type(), &[id]);
                return self.emit(Op::ConvertUToPtr, to, &[address]);
            }
        };
        if from_pointee != to_pointee {
            let retyped = self.writer.types.pointer(to_pointee, from_space);
            id = self.emit(Op::Bitcast, retyped, &[id]);
        }
        self.emit(op, to, &[id])
    }

    /// Takes the bits of one type as another by way of memory, since no cast accepts a handle.
    pub fn reinterpret(&mut self, id: Id, from: Type, to: Type) -> Id {
        let variable = self.variable(from, self.writer.types.align(from));
        self.emit_void(Op::Store, &[variable, id]);
        let pointer = self.writer.types.pointer(to, AddressSpace::Private);
        let pointer = self.emit(Op::Bitcast, pointer, &[variable]);
        self.emit(Op::Load, to, &[pointer])
    }
}
