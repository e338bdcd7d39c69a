//! Interned types, and their layout in memory.
//!
//! Layout is OpenCL's: a scalar or vector is aligned to its size, three lanes take the room of four, and a field
//! sits at the next multiple of its alignment unless the struct is packed. Any other layout is spelled out with
//! padding fields. `bool` exists in values only: memory holds an `i8`.

use std::ops::Index;

use oxcl_base::{AddressSpace, Arena, Target, id};

use crate::{Align, interner::Interner};

id!(pub struct Type);
id!(
    /// Structs are told apart by identity, not by their fields, so one can point to itself.
    pub struct StructId
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Bool,
    /// 8, 16, 32 or 64 bits, without a sign.
    Int(u8),
    /// 16, 32 or 64 bits.
    Float(u8),
    /// Of `bool`, integers or floats.
    Vector {
        element: Type,
        lanes: u8,
    },
    /// The length may be 0.
    Array {
        element: Type,
        len: u64,
    },
    Struct(StructId),
    /// OpenCL C's `void *` points to `i8`.
    Pointer {
        pointee: Type,
        space: AddressSpace,
    },
    Image(Image),
    Sampler,
    Event,
    ClkEvent,
    Queue,
    ReserveId,
    Pipe(AccessMode),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: ImageDim,
    pub arrayed: bool,
    pub depth: bool,
    pub multisampled: bool,
    pub access: AccessMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageDim {
    D1,
    D2,
    D3,
    Buffer,
}

impl ImageDim {
    /// How many of width, height and depth an image has.
    pub fn count(self) -> u8 {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 => 2,
            Self::D3 => 3,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessMode {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

#[derive(Clone, Debug)]
pub struct StructData {
    /// For people to read; it may be empty and need not be unique.
    pub name: String,
    pub fields: Vec<Type>,
    pub offsets: Vec<u64>,
    pub packed: bool,
    /// False while the struct is only declared. It can then be pointed to, and nothing else.
    pub defined: bool,
}

#[derive(Clone, Copy)]
struct Layout {
    size: u64,
    align: Align,
}

impl Type {
    pub const VOID: Type = Type::new(0);
    pub const BOOL: Type = Type::new(1);
    pub const I8: Type = Type::new(2);
    pub const I16: Type = Type::new(3);
    pub const I32: Type = Type::new(4);
    pub const I64: Type = Type::new(5);
    pub const F16: Type = Type::new(6);
    pub const F32: Type = Type::new(7);
    pub const F64: Type = Type::new(8);

    /// The integer type of 8, 16, 32 or 64 bits.
    pub fn int(bits: u32) -> Type {
        debug_assert!(matches!(bits, 8 | 16 | 32 | 64));
        Type::new(Self::I8.index() + (bits / 8).ilog2() as usize)
    }

    /// The float type of 16, 32 or 64 bits.
    pub fn float(bits: u32) -> Type {
        debug_assert!(matches!(bits, 16 | 32 | 64));
        Type::new(Self::F16.index() + (bits / 16).ilog2() as usize)
    }

    /// Whether this is an integer scalar, which `bool` is not.
    pub fn is_int(self) -> bool {
        (Self::I8..=Self::I64).contains(&self)
    }

    /// Whether this is a float scalar.
    pub fn is_float(self) -> bool {
        (Self::F16..=Self::F64).contains(&self)
    }

    /// The width of a `bool` (1), integer or float scalar.
    pub fn bits(self) -> Option<u32> {
        [1, 8, 16, 32, 64, 16, 32, 64].get(self.index().checked_sub(1)?).copied()
    }
}

#[derive(Clone)]
pub struct Types {
    kinds: Interner<Type, TypeKind>,
    layouts: Arena<Type, Layout>,
    structs: Arena<StructId, StructData>,
    target: Target,
}

impl Types {
    pub fn new(target: &Target) -> Self {
        use TypeKind::{Bool, Float, Int, Void};
        let (kinds, layouts, structs) = Default::default();
        let mut types = Self { kinds, layouts, structs, target: target.clone() };
        for kind in [Void, Bool, Int(8), Int(16), Int(32), Int(64), Float(16), Float(32), Float(64)] {
            types.intern(kind);
        }
        types
    }

    /// The target that fixes the widths of pointers.
    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn intern(&mut self, kind: TypeKind) -> Type {
        let ty = self.kinds.intern(kind);
        if ty.index() == self.layouts.len() {
            self.layouts.push(self.layout_of(kind));
        }
        ty
    }

    fn layout_of(&self, kind: TypeKind) -> Layout {
        let natural = |size| Layout { size, align: Align::new(size) };
        match kind {
            TypeKind::Void | TypeKind::Struct(_) => Layout { size: 0, align: Align::BYTE },
            TypeKind::Bool => natural(1),
            TypeKind::Int(bits) | TypeKind::Float(bits) => natural(u64::from(bits / 8)),
            TypeKind::Vector { element, lanes } => natural(self.size(element) * u64::from(lanes).next_power_of_two()),
            TypeKind::Array { element, len } => {
                Layout { size: self.size(element).saturating_mul(len), align: self.align(element) }
            }
            TypeKind::Pointer { space, .. } => natural(u64::from(self.target.pointer_bits(space) / 8)),
            _ => natural(u64::from(self.target.address_bits / 8)),
        }
    }

    pub fn vector(&mut self, element: Type, lanes: u8) -> Type {
        self.intern(TypeKind::Vector { element, lanes })
    }

    /// A struct `element` must be defined already.
    pub fn array(&mut self, element: Type, len: u64) -> Type {
        self.intern(TypeKind::Array { element, len })
    }

    pub fn pointer(&mut self, pointee: Type, space: AddressSpace) -> Type {
        self.intern(TypeKind::Pointer { pointee, space })
    }

    /// A new struct, whose fields [`Types::define_struct`] may give later.
    pub fn declare_struct(&mut self, name: impl Into<String>) -> Type {
        let data = StructData { name: name.into(), fields: vec![], offsets: vec![], packed: false, defined: false };
        let id = self.structs.push_and_get_key(data);
        self.intern(TypeKind::Struct(id))
    }

    /// Structs among `fields` must be defined already.
    pub fn define_struct(&mut self, ty: Type, fields: Vec<Type>, packed: bool) {
        let TypeKind::Struct(id) = self[ty] else { panic!("{ty:?} is not a struct") };
        let (mut end, mut align) = (0_u64, Align::BYTE);
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in &fields {
            let field_align = if packed { Align::BYTE } else { self.align(field) };
            let offset = field_align.round_up(end);
            offsets.push(offset);
            end = offset.saturating_add(self.size(field));
            align = align.max(field_align);
        }
        self.layouts[ty] = Layout { size: align.round_up(end), align };
        let data = &mut self.structs[id];
        (data.fields, data.offsets, data.packed, data.defined) = (fields, offsets, packed, true);
    }

    /// Declares and defines a new struct.
    pub fn new_struct(&mut self, name: impl Into<String>, fields: Vec<Type>, packed: bool) -> Type {
        let ty = self.declare_struct(name);
        self.define_struct(ty, fields, packed);
        ty
    }

    /// `size_t`.
    pub fn size_type(&self) -> Type {
        Type::int(self.target.address_bits.into())
    }

    /// The distance in bytes between two of these in an array.
    pub fn size(&self, ty: Type) -> u64 {
        self.layouts[ty].size
    }

    pub fn align(&self, ty: Type) -> Align {
        self.layouts[ty].align
    }

    /// The element of a vector; any other type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        if let TypeKind::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// The lanes of a vector; 1 for any other type.
    #[inline]
    pub fn lanes(&self, ty: Type) -> u8 {
        if let TypeKind::Vector { lanes, .. } = self[ty] { lanes } else { 1 }
    }

    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Vector { .. })
    }

    /// Whether this is an array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Array { .. } | TypeKind::Struct(_))
    }

    /// False for `void`, and for a struct that is only declared.
    pub fn has_size(&self, ty: Type) -> bool {
        ty != Type::VOID && self.as_struct(ty).is_none_or(|data| data.defined)
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    #[inline]
    pub fn with_scalar(&mut self, shape: Type, scalar: Type) -> Type {
        if let TypeKind::Vector { lanes, .. } = self[shape] { self.vector(scalar, lanes) } else { scalar }
    }

    /// What a pointer type points to, and where.
    #[inline]
    pub fn as_pointer(&self, ty: Type) -> Option<(Type, AddressSpace)> {
        if let TypeKind::Pointer { pointee, space } = self[ty] { Some((pointee, space)) } else { None }
    }

    pub fn as_struct(&self, ty: Type) -> Option<&StructData> {
        if let TypeKind::Struct(id) = self[ty] { Some(&self.structs[id]) } else { None }
    }

    /// How many lanes, elements or fields a vector, array or struct has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeKind::Vector { lanes, .. } => Some(lanes.into()),
            TypeKind::Array { len, .. } => Some(len),
            TypeKind::Struct(id) => Some(self.structs[id].fields.len() as u64),
            _ => None,
        }
    }

    /// The type of a lane, element or field. Only a struct checks `index`.
    #[inline]
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => Some(element),
            TypeKind::Struct(id) => self.structs[id].fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// The byte offset of a lane, element or field.
    pub fn member_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self[ty] {
            TypeKind::Struct(id) => self.structs[id].offsets.get(index as usize).copied(),
            _ => self.size(self.member(ty, index)?).checked_mul(index),
        }
    }

    /// Whether an object of type `ty` holds a pointer into a space that `matters`.
    pub fn holds_pointer(&self, ty: Type, matters: impl Fn(AddressSpace) -> bool) -> bool {
        // Structs that each hold the last one twice would take exponential time without the set.
        let (mut seen, mut stack) = (rustc_hash::FxHashSet::default(), vec![ty]);
        while let Some(ty) = stack.pop() {
            match self[ty] {
                TypeKind::Pointer { space, .. } if matters(space) => return true,
                TypeKind::Array { element, .. } => stack.push(element),
                TypeKind::Struct(id) if seen.insert(id) => stack.extend(&self[id].fields),
                _ => {}
            }
        }
        false
    }

    /// Whether an object of type `ty` holds a pointer whose null is not zero bits, so that no fill can clear it.
    pub fn holds_odd_null(&self, ty: Type) -> bool {
        let is_odd = |space| self.target.null_is_all_ones(space);
        // Every target that has such nulls has them in private memory, and the others need no search.
        is_odd(AddressSpace::Private) && self.holds_pointer(ty, is_odd)
    }

    /// Every type. One comes after those that it names, but for the fields of a struct.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Type, TypeKind)> + '_ {
        self.kinds.items.iter_enumerated().map(|(ty, &kind)| (ty, kind))
    }
}

impl Index<Type> for Types {
    type Output = TypeKind;

    #[inline]
    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds.items[ty]
    }
}

impl Index<StructId> for Types {
    type Output = StructData;

    fn index(&self, id: StructId) -> &StructData {
        &self.structs[id]
    }
}
