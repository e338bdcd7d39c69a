//! Declares types.
//!
//! Most map one to one. Aggregates that SPIR-V cannot spell keep their layout under another shape:
//! - An array too long for one constant is a struct of an array of chunks and a shorter array for the rest.
//! - A struct with too many fields is a packed struct of packed chunks.
//! - A field of no size is left out. Padding makes up for any alignment lost in these ways.

use std::rc::Rc;

use oxcl_ir::{AccessMode, AddressSpace, Align, Image, ImageDim, StructData, Type, TypeKind};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirv::{AccessQualifier, Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

use crate::write::{
    Writer,
    section::{Id, MAX_INSTRUCTION_WORDS},
};

/// `OpConstantComposite` has three words before its members.
const MAX_ARRAY_LEN: u64 = MAX_INSTRUCTION_WORDS as u64 - 3;
pub const ARRAY_CHUNK: u64 = 1 << 15;
/// SPIR-V's "Universal Limits".
pub const MAX_STRUCT_MEMBERS: usize = 16_383;

#[derive(Default)]
pub struct Declared {
    /// By `Type`; 0 stands for none yet.
    ids: Vec<Id>,
    structs: FxHashMap<Type, Rc<StructShape>>,
    /// How many structs are being declared.
    open_structs: u32,
    /// Pointers that a struct needed before their own struct could be declared.
    forward: Vec<Type>,
}

pub struct StructShape {
    pub members: Vec<Member>,
    /// Where each field is in `members`.
    positions: Vec<Option<u32>>,
    /// The types of the chunks, if there are too many members for one struct.
    pub chunks: Vec<Id>,
    /// It may be less than the IR's.
    align: Align,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Type,
    /// `None` for padding.
    pub field: Option<usize>,
}

/// The indices that lead to a member.
pub type Path = SmallVec<[u32; 3]>;

pub fn is_chunked(array_len: u64) -> bool {
    array_len > MAX_ARRAY_LEN
}

fn access_qualifier(access: AccessMode) -> u32 {
    match access {
        AccessMode::ReadOnly => AccessQualifier::ReadOnly as u32,
        AccessMode::WriteOnly => AccessQualifier::WriteOnly as u32,
        AccessMode::ReadWrite => AccessQualifier::ReadWrite as u32,
    }
}

impl Writer<'_> {
    #[inline]
    pub fn type_id(&mut self, ty: Type) -> Id {
        match self.declared_types.ids.get(ty.index()) {
            Some(&id) if id != 0 => id,
            _ => self.declare_type(ty),
        }
    }

    fn declare_type(&mut self, ty: Type) -> Id {
        let id = self.spell_type(ty);
        if self.declared_types.ids.len() <= ty.index() {
            self.declared_types.ids.resize(self.types.iter().len(), 0);
        }
        self.declared_types.ids[ty.index()] = id;
        if self.declared_types.open_structs == 0 {
            self.complete_forward_pointers();
        }
        id
    }

    fn complete_forward_pointers(&mut self) {
        self.declared_types.open_structs += 1;
        while let Some(pointer) = self.declared_types.forward.pop() {
            let (pointee, space) = self.types.as_pointer(pointer).expect("only pointers are declared forward");
            let operands = [self.type_id(pointer), self.storage_class(space), self.type_id(pointee)];
            self.declarations.add(Op::TypePointer, &operands);
        }
        self.declared_types.open_structs -= 1;
    }

    fn spell_type(&mut self, ty: Type) -> Id {
        let (op, capability, operands): (_, _, SmallVec<[u32; 2]>) = match self.types[ty] {
            TypeKind::Void => (Op::TypeVoid, None, smallvec![]),
            TypeKind::Bool => (Op::TypeBool, None, smallvec![]),
            TypeKind::Int(8) => (Op::TypeInt, Some(Capability::Int8), smallvec![8, 0]),
            TypeKind::Int(16) => (Op::TypeInt, Some(Capability::Int16), smallvec![16, 0]),
            TypeKind::Int(32) => (Op::TypeInt, None, smallvec![32, 0]),
            TypeKind::Int(_) => (Op::TypeInt, Some(Capability::Int64), smallvec![64, 0]),
            TypeKind::Float(16) => (Op::TypeFloat, Some(Capability::Float16), smallvec![16]),
            TypeKind::Float(32) => (Op::TypeFloat, None, smallvec![32]),
            TypeKind::Float(_) => (Op::TypeFloat, Some(Capability::Float64), smallvec![64]),
            TypeKind::Vector { element, lanes: lanes @ (2 | 3 | 4 | 8 | 16) } => {
                let capability = (lanes > 4).then_some(Capability::Vector16);
                (Op::TypeVector, capability, smallvec![self.type_id(element), lanes.into()])
            }
            TypeKind::Vector { lanes, .. } => {
                let help = "use 2, 3, 4, 8 or 16 components, or an array".to_owned();
                return self.error(format!("SPIR-V has no vectors of {lanes} components"), Some(help));
            }
            TypeKind::Array { element, len } if is_chunked(len) => {
                let (chunks, rest) = self.array_parts(element, len);
                (Op::TypeStruct, None, [chunks].into_iter().chain(rest).collect())
            }
            TypeKind::Array { element, len } => {
                let element = self.type_id(element);
                return self.array_type(element, len);
            }
            TypeKind::Struct(id) => return self.declare_struct(ty, &self.types[id].clone()),
            TypeKind::Pointer { pointee, space } => return self.declare_pointer(ty, pointee, space),
            TypeKind::Image(image) => return self.declare_image(image),
            TypeKind::Sampler => (Op::TypeSampler, None, smallvec![]),
            TypeKind::Event => (Op::TypeEvent, None, smallvec![]),
            TypeKind::ClkEvent => (Op::TypeDeviceEvent, Some(Capability::DeviceEnqueue), smallvec![]),
            TypeKind::Queue => (Op::TypeQueue, Some(Capability::DeviceEnqueue), smallvec![]),
            TypeKind::ReserveId => (Op::TypeReserveId, Some(Capability::Pipes), smallvec![]),
            TypeKind::Pipe(access) => (Op::TypePipe, Some(Capability::Pipes), smallvec![access_qualifier(access)]),
        };
        capability.into_iter().for_each(|capability| self.require(capability));
        self.declare_once(op, None, &operands)
    }

    /// No SPIR-V array is empty. An empty one is never a member, so its size does not show.
    pub fn array_type(&mut self, element: Id, len: u64) -> Id {
        let len = self.scalar(if len > i32::MAX as u64 { Type::I64 } else { Type::I32 }, len.max(1));
        self.declare_once(Op::TypeArray, None, &[element, len])
    }

    /// The types of the two members of a chunked array.
    pub fn array_parts(&mut self, element: Type, len: u64) -> (Id, Option<Id>) {
        let element = self.type_id(element);
        let chunk = self.array_type(element, ARRAY_CHUNK);
        let rest = len % ARRAY_CHUNK;
        (self.array_type(chunk, len / ARRAY_CHUNK), (rest > 0).then(|| self.array_type(element, rest)))
    }

    fn declare_pointer(&mut self, ty: Type, pointee: Type, space: AddressSpace) -> Id {
        let class = self.storage_class(space);
        let is_undeclared_struct = self.types.as_struct(pointee).is_some_and(|data| data.defined)
            && !self.declared_types.structs.contains_key(&pointee);
        if is_undeclared_struct && self.declared_types.open_structs > 0 {
            // It may lead back to an open struct. Putting it off also keeps long chains of structs off the stack.
            let id = self.new_id();
            self.declarations.add(Op::TypeForwardPointer, &[id, class]);
            self.declared_types.forward.push(ty);
            return id;
        }
        let pointee = if pointee == Type::F16 {
            // `vload_half` and its kin work on devices without half arithmetic.
            self.require(Capability::Float16Buffer);
            self.declare_once(Op::TypeFloat, None, &[16])
        } else {
            self.type_id(pointee)
        };
        match self.declared_types.ids.get(ty.index()) {
            Some(&declared_by_pointee) if declared_by_pointee != 0 => declared_by_pointee,
            _ => self.declare_once(Op::TypePointer, None, &[class, pointee]),
        }
    }

    pub fn storage_class(&mut self, space: AddressSpace) -> u32 {
        let class = match space {
            AddressSpace::Private | AddressSpace::Numbered(0) => StorageClass::Function,
            AddressSpace::Global | AddressSpace::Numbered(1) => StorageClass::CrossWorkgroup,
            AddressSpace::Constant | AddressSpace::Numbered(2) => StorageClass::UniformConstant,
            AddressSpace::Local | AddressSpace::Numbered(3) => StorageClass::Workgroup,
            AddressSpace::Generic | AddressSpace::Numbered(4) => {
                self.require(Capability::GenericPointer);
                StorageClass::Generic
            }
            AddressSpace::Numbered(number) => return self.error(format!("SPIR-V has no address space {number}"), None),
        };
        class as u32
    }

    fn declare_image(&mut self, image: Image) -> Id {
        self.require(Capability::ImageBasic);
        if image.access == AccessMode::ReadWrite {
            self.require(Capability::ImageReadWrite);
        }
        let (dim, capability) = match image.dim {
            ImageDim::D1 => (Dim::Dim1D, Capability::Sampled1D),
            ImageDim::D2 => (Dim::Dim2D, Capability::ImageBasic),
            ImageDim::D3 => (Dim::Dim3D, Capability::ImageBasic),
            ImageDim::Buffer => (Dim::DimBuffer, Capability::SampledBuffer),
        };
        self.require(capability);
        let sampled_or_not = 0;
        let operands = [
            self.type_id(Type::VOID),
            dim as u32,
            image.depth.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            sampled_or_not,
            ImageFormat::Unknown as u32,
            access_qualifier(image.access),
        ];
        self.declare_once(Op::TypeImage, None, &operands)
    }

    fn declare_struct(&mut self, ty: Type, data: &StructData) -> Id {
        if !data.defined {
            let id = self.new_id();
            self.declarations.add_with_text(Op::TypeOpaque, &[id], &data.name, &[]);
            return id;
        }
        // Padding may double the number of members.
        let packed = data.packed || data.fields.len() > MAX_STRUCT_MEMBERS / 2;
        self.declared_types.open_structs += 1;
        let mut shape = self.lay_out(ty, data, packed);
        let members: Vec<Id> = shape.members.iter().map(|member| self.type_id(member.ty)).collect();
        self.declared_types.open_structs -= 1;
        if members.len() > MAX_STRUCT_MEMBERS {
            shape.chunks = members.chunks(MAX_STRUCT_MEMBERS).map(|chunk| self.struct_type(chunk, true)).collect();
        }
        let id = self.struct_type(if shape.chunks.is_empty() { &members } else { &shape.chunks }, packed);
        self.name(id, &data.name);
        self.declared_types.structs.insert(ty, Rc::new(shape));
        id
    }

    fn struct_type(&mut self, members: &[Id], packed: bool) -> Id {
        let id = self.declare(Op::TypeStruct, None, members);
        if packed {
            self.decorate(id, Decoration::CPacked, &[]);
        }
        id
    }

    fn lay_out(&mut self, ty: Type, data: &StructData, packed: bool) -> StructShape {
        let positions = vec![None; data.fields.len()];
        let mut shape = StructShape { members: Vec::new(), positions, chunks: Vec::new(), align: Align::BYTE };
        let mut end = 0;
        for (index, (&field, &offset)) in data.fields.iter().zip(&data.offsets).enumerate() {
            if self.types.size(field) == 0 {
                continue;
            }
            let align = if packed { Align::BYTE } else { self.declared_align(field) };
            if align.round_up(end) < offset {
                shape.members.push(Member { ty: self.types.array(Type::I8, offset - end), field: None });
            }
            shape.positions[index] = Some(shape.members.len() as u32);
            shape.members.push(Member { ty: field, field: Some(index) });
            shape.align = shape.align.max(align);
            end = offset.saturating_add(self.types.size(field));
        }
        let size = self.types.size(ty);
        if shape.align.round_up(end) < size {
            shape.members.push(Member { ty: self.types.array(Type::I8, size - end), field: None });
        }
        shape
    }

    /// The alignment that a driver will work out for the SPIR-V type.
    fn declared_align(&mut self, ty: Type) -> Align {
        match self.types[ty] {
            TypeKind::Array { element, .. } => self.declared_align(element),
            TypeKind::Struct(_) => self.struct_shape(ty).align,
            _ => self.types.align(ty),
        }
    }

    pub fn struct_shape(&mut self, ty: Type) -> Rc<StructShape> {
        self.type_id(ty);
        Rc::clone(&self.declared_types.structs[&ty])
    }

    /// The way to a lane, element or field; `None` if it was left out.
    pub fn member_path(&mut self, whole: Type, index: u32) -> Option<Path> {
        Some(match self.types[whole] {
            TypeKind::Struct(_) => {
                let shape = self.struct_shape(whole);
                let (position, chunk) = (shape.positions[index as usize]?, MAX_STRUCT_MEMBERS as u32);
                if shape.chunks.is_empty() {
                    smallvec![position]
                } else {
                    smallvec![position / chunk, position % chunk]
                }
            }
            TypeKind::Array { len, .. } if is_chunked(len) => {
                let (chunk, within) = (index / ARRAY_CHUNK as u32, index % ARRAY_CHUNK as u32);
                if u64::from(chunk) < len / ARRAY_CHUNK { smallvec![0, chunk, within] } else { smallvec![1, within] }
            }
            _ => smallvec![index],
        })
    }

    pub fn pointer_type(&mut self, pointee: Type, space: AddressSpace) -> Id {
        let ty = self.types.pointer(pointee, space);
        self.type_id(ty)
    }
}
