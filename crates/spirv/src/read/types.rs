//! Reads type declarations.
//!
//! SPIR-V lets `bool` lie in memory and in aggregates, and the IR does not. There it is an `i8`.

use oxcl_ir::{AccessMode, AddressSpace, Image, ImageDim, Type, TypeKind, Types};
use rustc_hash::FxHashMap;
use spirv::{AccessQualifier, Dim, Op, StorageClass};

use super::{
    Reader, Result,
    ids::Entry,
    stream::{Instruction, Operands, known},
};

/// Passes recurse over types. SPIR-V's "Universal Limits" promise 255.
const MAX_DEPTH: u32 = 1024;
const MAX_SIZE: u64 = 1 << 47;

#[derive(Default)]
pub struct TypeNotes {
    /// What the `OpTypePointer` of each id points to.
    pointees: FxHashMap<u32, u32>,
    /// The structs that a forward pointer has named, by id.
    declared_ahead: FxHashMap<u32, Type>,
    depths: FxHashMap<Type, u32>,
    /// For each aggregate, the first with the same members in the same places.
    like: FxHashMap<Type, Type>,
    by_layout: FxHashMap<(Vec<Type>, u64, bool), Type>,
}

impl TypeNotes {
    pub fn new(head: &[Instruction<'_>]) -> Self {
        let pointees = head.iter().filter_map(|instruction| match (instruction.op, instruction.operands) {
            (Op::TypePointer, &[id, _, pointee]) => Some((id, pointee)),
            _ => None,
        });
        Self { pointees: pointees.collect(), ..Self::default() }
    }

    /// Equal for types that have the same members in the same places.
    pub fn layout(&self, ty: Type) -> Type {
        self.like.get(&ty).copied().unwrap_or(ty)
    }

    fn note_depth(&mut self, ty: Type, parts: &[Type]) -> Result<()> {
        let depth = 1 + parts.iter().filter_map(|part| self.depths.get(part)).max().unwrap_or(&0);
        if depth > MAX_DEPTH {
            refuse!("types nest more than {MAX_DEPTH} deep");
        }
        self.depths.insert(ty, depth);
        Ok(())
    }

    fn note_aggregate(&mut self, types: &Types, ty: Type, members: &[Type]) -> Result<Type> {
        self.note_depth(ty, members)?;
        if types.size(ty) > MAX_SIZE {
            refuse!("the type is larger than any memory");
        }
        let is_packed = types.as_struct(ty).is_some_and(|data| data.packed);
        let key = (members.iter().map(|&member| self.layout(member)).collect(), types.size(ty), is_packed);
        self.like.insert(ty, *self.by_layout.entry(key).or_insert(ty));
        Ok(ty)
    }
}

/// The type that a value of `ty` has in memory.
#[inline]
pub fn memory_type(types: &mut Types, ty: Type) -> Type {
    if types.scalar(ty) == Type::BOOL { types.with_scalar(ty, Type::I8) } else { ty }
}

pub fn address_space(class: u32) -> Result<AddressSpace> {
    Ok(match known(StorageClass::from_u32, class)? {
        // A builtin variable is read into private memory if its address is taken.
        StorageClass::Function | StorageClass::Input => AddressSpace::Private,
        StorageClass::CrossWorkgroup => AddressSpace::Global,
        StorageClass::UniformConstant => AddressSpace::Constant,
        StorageClass::Workgroup => AddressSpace::Local,
        StorageClass::Generic => AddressSpace::Generic,
        class => refuse!("OpenCL has no storage class {class:?}"),
    })
}

fn access_mode(qualifier: u32) -> Result<AccessMode> {
    Ok(match known(AccessQualifier::from_u32, qualifier)? {
        AccessQualifier::ReadOnly => AccessMode::ReadOnly,
        AccessQualifier::WriteOnly => AccessMode::WriteOnly,
        AccessQualifier::ReadWrite => AccessMode::ReadWrite,
    })
}

fn image(mut operands: Operands<'_>) -> Result<Image> {
    let [_sampled_type, dim, depth, arrayed, multisampled, _sampled, _format] = operands.words()?;
    let (depth, arrayed, multisampled) = (depth == 1, arrayed != 0, multisampled != 0);
    let dim = match (known(Dim::from_u32, dim)?, depth || multisampled, arrayed) {
        (Dim::Dim2D, ..) => ImageDim::D2,
        (Dim::Dim1D, false, _) => ImageDim::D1,
        (Dim::Dim3D, false, false) => ImageDim::D3,
        (Dim::DimBuffer, false, false) => ImageDim::Buffer,
        _ => refuse!("OpenCL has no such image"),
    };
    let access = operands.optional().map_or(Ok(AccessMode::ReadOnly), access_mode)?;
    Ok(Image { dim, arrayed, depth, multisampled, access })
}

impl Reader {
    pub(super) fn declare_type(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        let id = operands.word()?;
        let ty = match op {
            // A function's own instructions tell its type again.
            Op::TypeFunction | Op::TypeSampledImage => return self.ids.define(id, Entry::Other),
            Op::TypeOpaque => self.module.types.declare_struct(operands.text()?),
            Op::TypeStruct => self.structure(id, operands)?,
            Op::TypeArray => {
                let [element, len] = operands.words()?;
                let (element, len) = (self.member_type(element)?, self.ids.integer(&self.module.constants, len)?);
                let ty = self.module.types.array(element, len);
                self.type_notes.note_aggregate(&self.module.types, ty, &[element])?
            }
            Op::TypeForwardPointer => self.forward_pointer(id, operands.word()?)?,
            Op::TypePointer => {
                let [class, pointee] = operands.words()?;
                let ty = self.pointer(self.ids.ty(pointee)?, class)?;
                if matches!(self.ids.find(id), Some(Entry::Type(ahead)) if ahead == ty) {
                    return Ok(());
                }
                ty
            }
            _ => {
                let kind = self.simple_type(op, operands)?;
                self.module.types.intern(kind)
            }
        };
        self.ids.define(id, Entry::Type(ty))
    }

    fn simple_type(&self, op: Op, mut operands: Operands<'_>) -> Result<TypeKind> {
        Ok(match (op, operands.0) {
            (Op::TypeVoid, _) => TypeKind::Void,
            (Op::TypeBool, _) => TypeKind::Bool,
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => TypeKind::Int(bits as u8),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => TypeKind::Float(bits as u8),
            (Op::TypeVector, &[element, lanes @ (2 | 3 | 4 | 8 | 16)]) if self.ids.ty(element)?.bits().is_some() => {
                TypeKind::Vector { element: self.ids.ty(element)?, lanes: lanes as u8 }
            }
            (Op::TypeImage, _) => TypeKind::Image(image(operands)?),
            (Op::TypeSampler, _) => TypeKind::Sampler,
            (Op::TypeEvent, _) => TypeKind::Event,
            (Op::TypeDeviceEvent, _) => TypeKind::ClkEvent,
            (Op::TypeQueue, _) => TypeKind::Queue,
            (Op::TypeReserveId, _) => TypeKind::ReserveId,
            (Op::TypePipe, _) => TypeKind::Pipe(access_mode(operands.word()?)?),
            _ => refuse!("OpenCL has no such type"),
        })
    }

    fn member_type(&mut self, id: u32) -> Result<Type> {
        let ty = self.ids.ty(id)?;
        if !self.module.types.has_size(ty) {
            refuse!("%{id} has no size");
        }
        Ok(memory_type(&mut self.module.types, ty))
    }

    fn structure(&mut self, id: u32, operands: Operands<'_>) -> Result<Type> {
        let fields = operands.0.iter().map(|&field| self.member_type(field)).collect::<Result<Vec<_>>>()?;
        let ty = self.type_notes.declared_ahead.remove(&id).unwrap_or_else(|| self.new_struct(id));
        self.module.types.define_struct(ty, fields.clone(), self.ids.decorations.of(id).is_packed);
        self.type_notes.note_aggregate(&self.module.types, ty, &fields)
    }

    fn new_struct(&mut self, id: u32) -> Type {
        self.module.types.declare_struct(self.ids.decorations.take_name(id))
    }

    fn pointer(&mut self, pointee: Type, class: u32) -> Result<Type> {
        let types = &mut self.module.types;
        let pointee = if pointee == Type::VOID { Type::I8 } else { memory_type(types, pointee) };
        let ty = types.pointer(pointee, address_space(class)?);
        // Nothing follows a pointer into a struct, which may lead back to itself.
        if types.as_struct(pointee).is_none() {
            self.type_notes.note_depth(ty, &[pointee])?;
        }
        Ok(ty)
    }

    /// If what it points to is not declared yet, it must be a struct: otherwise the `OpTypePointer` is refused.
    fn forward_pointer(&mut self, id: u32, class: u32) -> Result<Type> {
        let Some(&pointee) = self.type_notes.pointees.get(&id) else { refuse!("no OpTypePointer defines %{id}") };
        let ty = match (self.ids.find(pointee), self.type_notes.declared_ahead.get(&pointee)) {
            (Some(Entry::Type(ty)), _) | (_, Some(&ty)) => ty,
            _ => {
                let ty = self.new_struct(pointee);
                *self.type_notes.declared_ahead.entry(pointee).or_insert(ty)
            }
        };
        self.pointer(ty, class)
    }
}
