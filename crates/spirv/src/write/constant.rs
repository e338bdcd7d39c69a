//! Declares constants and global variables.
//!
//! An address is no ordinary constant in SPIR-V: it is an `OpSpecConstantOp` on a variable, and a composite that
//! holds one is an `OpSpecConstantComposite`. Neither may refer forward, so a variable comes after those that its
//! initialiser points to.

use oxcl_ir::{AddressSpace, Const, ConstKind, GlobalId, Linkage, Type, TypeKind, eval};
use spirv::{Capability, Decoration, Op};

use crate::write::{
    Writer,
    section::Id,
    types::{ARRAY_CHUNK, MAX_STRUCT_MEMBERS, is_chunked},
};

impl Writer<'_> {
    #[inline]
    pub fn constant_id(&mut self, constant: Const) -> Id {
        if self.constant_ids[constant] == 0 {
            self.constant_ids[constant] = self.declare_constant(constant);
        }
        self.constant_ids[constant]
    }

    fn declare_constant(&mut self, constant: Const) -> Id {
        let constants = &self.module.constants;
        let ty = constants.type_of(constant);
        match (&constants[constant], self.types[ty]) {
            (&ConstKind::Bits(bits), _) if ty.bits().is_some() => self.scalar(ty, bits),
            (&ConstKind::Bits(bits), TypeKind::Sampler) => self.sampler(ty, bits as u32),
            (ConstKind::Zero, TypeKind::Sampler) => self.sampler(ty, 0),
            (ConstKind::Undef, _) | (ConstKind::Zero, TypeKind::Image(_) | TypeKind::Pipe(_)) => self.undef(ty),
            (ConstKind::Zero | ConstKind::Bits(0), _) => self.zero(ty),
            (&ConstKind::Bits(bits), TypeKind::Pointer { .. }) => {
                let address = self.size(bits);
                self.relocation(ty, Op::ConvertUToPtr, &[address])
            }
            (ConstKind::Bits(_), _) => self.error("SPIR-V has no constants of this type but null", None),
            (ConstKind::Aggregate(members), _) => {
                let members: Vec<Id> = members.iter().map(|&member| self.constant_id(member)).collect();
                self.aggregate(ty, &members, Self::composite)
            }
            (ConstKind::Bytes(bytes), _) => self.table(ty, bytes),
            (&ConstKind::Address { global, offset }, _) => self.address(ty, global, offset),
            (&ConstKind::Function(function), _) => self.function_id(function),
        }
    }

    /// A `bool`, integer or float.
    pub fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        let width = ty.bits().unwrap_or(32);
        let bits = bits & u64::MAX >> (64 - width);
        if let Some(&id) = self.scalars.get(&(ty, bits)) {
            return id;
        }
        let type_id = Some(self.type_id(ty));
        let id = match width {
            1 => self.declare(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, type_id, &[]),
            64 => self.declare(Op::Constant, type_id, &[bits as u32, (bits >> 32) as u32]),
            _ => self.declare(Op::Constant, type_id, &[bits as u32]),
        };
        self.scalars.insert((ty, bits), id);
        id
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.scalar(Type::I32, value.into())
    }

    /// A `size_t`.
    pub fn size(&mut self, value: u64) -> Id {
        self.scalar(self.types.size_type(), value)
    }

    /// A scalar, or a vector with it in every lane.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Id {
        let lane = self.scalar(self.types.scalar(ty), bits);
        if !self.types.is_vector(ty) {
            return lane;
        }
        let type_id = self.type_id(ty);
        self.declare_once(Op::ConstantComposite, Some(type_id), &vec![lane; self.types.lanes(ty).into()])
    }

    pub fn zero(&mut self, ty: Type) -> Id {
        if ty.bits().is_some() {
            return self.scalar(ty, 0);
        }
        let type_id = self.type_id(ty);
        self.declare_once(Op::ConstantNull, Some(type_id), &[])
    }

    pub fn undef(&mut self, ty: Type) -> Id {
        let type_id = self.type_id(ty);
        self.declare_once(Op::Undef, Some(type_id), &[])
    }

    /// From OpenCL C's flags: `CLK_NORMALIZED_COORDS_TRUE` is 1, the addressing modes are twice SPIR-V's, and
    /// `CLK_FILTER_LINEAR` is 0x20.
    fn sampler(&mut self, ty: Type, flags: u32) -> Id {
        let (addressing, normalized, linear) = (flags >> 1 & 7, flags & 1, flags >> 5 & 1);
        if spirv::SamplerAddressingMode::from_u32(addressing).is_none() {
            return self.error("this sampler has more than one addressing mode", None);
        }
        self.require(Capability::ImageBasic);
        self.require(Capability::LiteralSampler);
        let type_id = self.type_id(ty);
        self.declare_once(Op::ConstantSampler, Some(type_id), &[addressing, normalized, linear])
    }

    fn table(&mut self, ty: Type, bytes: &[u8]) -> Id {
        let element = self.types.member(ty, 0).expect("a table is an array");
        let members: Vec<Id> = if element == Type::I8 {
            let mut ids = [None; 256];
            bytes
                .iter()
                .map(|&byte| *ids[usize::from(byte)].get_or_insert_with(|| self.scalar(element, byte.into())))
                .collect()
        } else {
            bytes
                .chunks_exact(self.types.size(element) as usize)
                .map(|bytes| self.scalar(element, eval::little_endian(bytes)))
                .collect()
        };
        self.aggregate(ty, &members, Self::composite)
    }

    /// Puts a value of `ty` together from its IR members, in the shape that the type has in SPIR-V. `join` makes
    /// one composite of a given type.
    pub fn aggregate(&mut self, ty: Type, members: &[Id], mut join: impl FnMut(&mut Self, Id, &[Id]) -> Id) -> Id {
        let type_id = self.type_id(ty);
        match self.types[ty] {
            _ if self.types.size(ty) == 0 => self.zero(ty),
            TypeKind::Array { element, len } if is_chunked(len) => {
                let (chunks_type, rest_type) = self.array_parts(element, len);
                let element = self.type_id(element);
                let chunk_type = self.array_type(element, ARRAY_CHUNK);
                let (chunks, rest) = members.as_chunks::<{ ARRAY_CHUNK as usize }>();
                let chunks: Vec<Id> = chunks.iter().map(|chunk| join(self, chunk_type, chunk)).collect();
                let mut parts = vec![join(self, chunks_type, &chunks)];
                parts.extend(rest_type.map(|rest_type| join(self, rest_type, rest)));
                join(self, type_id, &parts)
            }
            TypeKind::Struct(_) => {
                let shape = self.struct_shape(ty);
                let placed = shape.members.iter().map(|it| it.field.map_or_else(|| self.zero(it.ty), |at| members[at]));
                let mut placed: Vec<Id> = placed.collect();
                if !shape.chunks.is_empty() {
                    let chunks = placed.chunks(MAX_STRUCT_MEMBERS).zip(&shape.chunks);
                    placed = chunks.map(|(chunk, &chunk_type)| join(self, chunk_type, chunk)).collect();
                }
                join(self, type_id, &placed)
            }
            _ => join(self, type_id, members),
        }
    }

    fn composite(&mut self, type_id: Id, members: &[Id]) -> Id {
        if self.relocated.is_empty() || !members.iter().any(|member| self.relocated.contains(member)) {
            return self.declare(Op::ConstantComposite, Some(type_id), members);
        }
        let id = self.declare(Op::SpecConstantComposite, Some(type_id), members);
        self.relocated.insert(id);
        id
    }

    fn relocation(&mut self, ty: Type, op: Op, operands: &[Id]) -> Id {
        let type_id = self.type_id(ty);
        let id = self.declare_once(Op::SpecConstantOp, Some(type_id), &[&[op as u32], operands].concat());
        self.relocated.insert(id);
        id
    }

    /// The variable itself, if `constant` is no more than that. Instructions can name it; composites cannot.
    pub fn plain_variable(&self, constant: Const) -> Option<Id> {
        let ConstKind::Address { global, offset: 0 } = self.module.constants[constant] else { return None };
        let data = &self.module.globals[global];
        let pointer = self.types.as_pointer(self.module.constants.type_of(constant));
        (pointer == Some((data.ty, data.space))).then_some(self.global_ids[global])
    }

    fn address(&mut self, ty: Type, global: GlobalId, offset: i64) -> Id {
        let data = &self.module.globals[global];
        let mut id = self.global_ids[global];
        if id == 0 {
            let message = format!("SPIR-V cannot initialise '{}' with pointers that lead back to it", data.name);
            return self.error(message, Some("store an index instead, or set the pointer in a kernel".to_owned()));
        }
        let mut pointee = data.ty;
        if offset != 0 {
            let bytes = self.types.pointer(Type::I8, data.space);
            id = self.relocation(bytes, Op::Bitcast, &[id]);
            let offset = self.size(offset as u64);
            id = self.relocation(bytes, Op::PtrAccessChain, &[id, offset]);
            pointee = Type::I8;
        }
        let Some((wanted, space)) = self.types.as_pointer(ty) else {
            return self.relocation(ty, Op::ConvertPtrToU, &[id]);
        };
        let is_variable = offset == 0 && space == data.space;
        if wanted != pointee || is_variable {
            let retyped = self.types.pointer(wanted, data.space);
            id = self.relocation(retyped, Op::Bitcast, &[id]);
        }
        if space == data.space { id } else { self.relocation(ty, Op::PtrCastToGeneric, &[id]) }
    }

    /// Declares the reached globals, each after those that it points to.
    pub fn declare_globals(&mut self) {
        let reach = self.reach;
        let mut seen = vec![false; reach.globals.len()];
        let mut path = Vec::new();
        for (root, pointed_to) in reach.globals.iter_enumerated() {
            if pointed_to.is_some() && !std::mem::replace(&mut seen[root.index()], true) {
                path.push((root, pointed_to.iter().flatten()));
            }
            while let Some((global, pointed_to)) = path.last_mut() {
                if let Some(&next) = pointed_to.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
                    path.push((next, reach.globals[next].iter().flatten()));
                } else {
                    self.global_ids[*global] = self.declare_global(*global);
                    path.pop();
                }
            }
        }
    }

    fn declare_global(&mut self, global: GlobalId) -> Id {
        let data = &self.module.globals[global];
        self.span = data.span;
        if matches!(data.space, AddressSpace::Private | AddressSpace::Generic) {
            return self
                .error(format!("SPIR-V has no program-scope variables in the {} address space", data.space), None);
        }
        let pointer = self.pointer_type(data.ty, data.space);
        let class = self.storage_class(data.space);
        let id = match data.init {
            Some(init) => {
                let init = self.constant_id(init);
                self.declare(Op::Variable, Some(pointer), &[class, init])
            }
            None => self.declare(Op::Variable, Some(pointer), &[class]),
        };
        if data.constant {
            self.decorate(id, Decoration::Constant, &[]);
        }
        self.decorate(id, Decoration::Alignment, &[data.align.bytes() as u32]);
        self.link(id, &data.name, data.linkage);
        // Drivers take a debug name for the symbol, and an internal name need not be unique.
        if data.linkage != Linkage::Internal || self.options.debug_info {
            self.name(id, &data.name);
        }
        id
    }

    /// A constant variable that holds `size` zero bytes.
    pub fn zero_variable(&mut self, size: u64) -> Id {
        if let Some(&id) = self.zero_variables.get(&size) {
            return id;
        }
        let ty = self.types.array(Type::I8, size);
        let pointer = self.pointer_type(ty, AddressSpace::Constant);
        let operands = [self.storage_class(AddressSpace::Constant), self.zero(ty)];
        let id = self.declare(Op::Variable, Some(pointer), &operands);
        self.decorate(id, Decoration::Constant, &[]);
        self.decorate(id, Decoration::Alignment, &[crate::write::memory::ZEROS_ALIGN as u32]);
        self.zero_variables.insert(size, id);
        id
    }
}
