//! The IR type of each source type. Every IR type has exactly the size that the checker gave its source type.

use oxcl_ast::{self as ast, Opaque, QualType, RecordId, Scalar, TypeKind};
use oxcl_base::AddressSpace;
use oxcl_ir::{self as ir, AccessMode, Align, Module, Type};

use crate::context::Context;

fn scalar_in_memory(scalar: Scalar) -> Type {
    if scalar.is_float() { Type::float(scalar.bits()) } else { Type::int(scalar.bits()) }
}

pub(crate) fn access_mode(access: ast::Access) -> AccessMode {
    match access {
        ast::Access::ReadOnly => AccessMode::ReadOnly,
        ast::Access::WriteOnly => AccessMode::WriteOnly,
        ast::Access::ReadWrite => AccessMode::ReadWrite,
    }
}

fn image(ast::Image { dim, arrayed, depth, multisampled, access }: ast::Image) -> ir::Image {
    let dim = match dim {
        ast::ImageDim::D1 => ir::ImageDim::D1,
        ast::ImageDim::D2 => ir::ImageDim::D2,
        ast::ImageDim::D3 => ir::ImageDim::D3,
        ast::ImageDim::Buffer => ir::ImageDim::Buffer,
    };
    ir::Image { dim, arrayed, depth, multisampled, access: access_mode(access) }
}

impl Context<'_> {
    /// The type of a value: as in memory, but that `bool` is one bit and `void` is nothing.
    #[inline]
    pub fn value_type(&mut self, module: &mut Module, ty: QualType) -> Type {
        match self.unit.types.kind(ty) {
            TypeKind::Scalar(Scalar::Bool) => Type::BOOL,
            TypeKind::Scalar(scalar) => scalar_in_memory(scalar),
            TypeKind::Void => Type::VOID,
            _ if self.is_bool(ty) => Type::BOOL,
            _ => self.memory_type(module, ty),
        }
    }

    /// The type of an object. `bool`, and the `void` that a pointer points to, are bytes.
    #[inline]
    pub fn memory_type(&mut self, module: &mut Module, ty: QualType) -> Type {
        if let Some(&Some(known)) = self.memory_types.get(ty.index()) {
            return known;
        }
        let lowered = self.translate(module, ty);
        while let Some(record) = self.undefined_records.pop() {
            self.define_record(module, record);
        }
        lowered
    }

    #[inline]
    pub fn is_bool(&self, ty: QualType) -> bool {
        match self.unit.types.kind(ty) {
            TypeKind::Atomic(value) => self.is_bool(value),
            _ => self.unit.types.scalar(ty) == Some(Scalar::Bool),
        }
    }

    #[inline]
    pub fn align(&self, ty: QualType) -> Align {
        Align::new(self.unit.types.align(ty).into())
    }

    /// Whether a static variable of this type stands for its initialiser, and is no object.
    pub fn is_compile_time_handle(&self, ty: QualType) -> bool {
        matches!(self.unit.types.kind(ty), TypeKind::Opaque(Opaque::Sampler) | TypeKind::Block(_))
    }

    fn translate(&mut self, module: &mut Module, ty: QualType) -> Type {
        if let Some(&Some(known)) = self.memory_types.get(ty.index()) {
            return known;
        }
        let types = &self.unit.types;
        let lowered = match types.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) | TypeKind::Dependent(_) => Type::I8,
            TypeKind::MemberPointer(..) | TypeKind::NullPointer => module.types.size_type(),
            TypeKind::Scalar(_) | TypeKind::Enum(_) => types.scalar(ty).map_or(Type::I32, scalar_in_memory),
            TypeKind::Vector(element, len) => module.types.vector(scalar_in_memory(element), len as u8),
            TypeKind::Pointer(pointee) | TypeKind::Reference(pointee, _) => {
                // A record that is only pointed to is defined later, as it may hold the one being defined now.
                let lowered = match types.record(pointee) {
                    Some(record) => self.declare_record(module, record),
                    None => self.translate(module, pointee),
                };
                module.types.pointer(lowered, pointee.space().unwrap_or(AddressSpace::Generic))
            }
            TypeKind::Array(element, len) => {
                let element = self.translate(module, element);
                module.types.array(element, len.unwrap_or(0))
            }
            TypeKind::Record(record) => self.define_record(module, record),
            TypeKind::Atomic(value) => self.translate(module, value),
            TypeKind::Image(it) => module.types.intern(ir::TypeKind::Image(image(it))),
            TypeKind::Opaque(Opaque::Sampler) => module.types.intern(ir::TypeKind::Sampler),
            TypeKind::Opaque(Opaque::Event) => module.types.intern(ir::TypeKind::Event),
            TypeKind::Opaque(Opaque::ClkEvent) => module.types.intern(ir::TypeKind::ClkEvent),
            TypeKind::Opaque(Opaque::Queue) => module.types.intern(ir::TypeKind::Queue),
            TypeKind::Opaque(Opaque::ReserveId) => module.types.intern(ir::TypeKind::ReserveId),
            TypeKind::Opaque(Opaque::Vendor(_)) if types.alias(ty).is_some() => {
                self.translate(module, types.canonical(ty))
            }
            TypeKind::Opaque(Opaque::Vendor(name)) => {
                let hidden = module.types.declare_struct(format!("opencl.{}", self.text(name)));
                module.types.pointer(hidden, AddressSpace::Global)
            }
            TypeKind::Pipe(_, access) => module.types.intern(ir::TypeKind::Pipe(access_mode(access))),
            TypeKind::Block(_) => module.types.pointer(Type::I8, AddressSpace::Generic),
        };
        if self.memory_types.len() <= ty.index() {
            self.memory_types.resize(ty.index() + 64, None);
        }
        self.memory_types[ty.index()] = Some(lowered);
        lowered
    }

    fn declare_record(&mut self, module: &mut Module, id: RecordId) -> Type {
        if let Some(known) = self.records[id.index()] {
            return known;
        }
        let record = &self.unit.types[id];
        let name = self.text(if record.name.is_empty() { record.typedef_name } else { record.name });
        let keyword = if record.is_union { "union" } else { "struct" };
        let ty = module.types.declare_struct(format!("{keyword}.{}", if name.is_empty() { "anon" } else { &name }));
        self.records[id.index()] = Some(ty);
        self.undefined_records.push(id);
        ty
    }

    fn define_record(&mut self, module: &mut Module, id: RecordId) -> Type {
        let ty = self.declare_record(module, id);
        let types = &self.unit.types;
        let record = &types[id];
        let is_defined = module.types.as_struct(ty).is_some_and(|it| it.defined);
        let Some(layout) = record.layout.filter(|_| !is_defined) else { return ty };
        let align = Align::new(layout.align.into());

        // These are reached by their byte offset, and lie in what looks like padding here.
        let is_unlisted =
            |&field: &ast::FieldId| types[field].bits.is_some() || crate::cxx::is_overlapped(types, field);
        let fields = record.fields.iter().filter(|field| !is_unlisted(field));
        let mut members: Vec<_> =
            fields.map(|&field| (Some(field), types[field].offset, self.translate(module, types[field].ty))).collect();
        if record.is_union {
            let storage = union_storage(&mut module.types, members.iter().map(|member| member.2), layout.size, align);
            members = vec![(None, 0, storage)];
        }

        let packed = members.iter().any(|&(_, offset, member)| module.types.align(member) > align.at_offset(offset));
        let has_unlisted = record.fields.iter().any(is_unlisted);
        // Whether alignment alone takes `end` to `offset`, so that no padding need be spelled out.
        let implied = |align: Align, end: u64, offset: u64| {
            end == offset || !packed && !has_unlisted && align.round_up(end) == offset
        };
        let (mut lowered, mut end, mut natural_align) = (Vec::with_capacity(members.len()), 0, Align::BYTE);
        for (field, offset, member) in members {
            if !implied(module.types.align(member), end, offset) {
                lowered.push(module.types.array(Type::I8, offset - end));
            }
            if let Some(field) = field {
                self.field_positions[field.index()] = lowered.len() as u32;
            }
            lowered.push(member);
            end = offset + module.types.size(member);
            natural_align = natural_align.max(module.types.align(member));
        }
        if !implied(natural_align, end, layout.size) {
            lowered.push(module.types.array(Type::I8, layout.size - end));
        }
        module.types.define_struct(ty, lowered, packed);
        ty
    }
}

/// The one field of a union. It has no holes, so that moving it member by member moves every byte.
fn union_storage(types: &mut ir::Types, members: impl Iterator<Item = Type> + Clone, size: u64, align: Align) -> Type {
    let size_type = types.size_type();
    let words = |types: &mut ir::Types, word: Type| match size / types.size(word) {
        1 => word,
        count => types.array(word, count),
    };
    let fills = |member: &Type| types.size(*member) == size && types.align(*member) == align;
    if let Some(first) = members.clone().next().filter(|&first| types.as_pointer(first).is_some()).filter(fills) {
        return first;
    }
    // A constant can keep an address in an integer of its width.
    if size.is_multiple_of(types.size(size_type)) && members.clone().any(|member| types.holds_pointer(member, |_| true))
    {
        return words(types, size_type);
    }
    let dense = members.filter(fills).filter_map(|member| Some((dense_scalar(types, member)?.is_float(), member)));
    match dense.min_by_key(|&(is_float, _)| is_float) {
        Some((_, member)) => member,
        None => words(types, Type::int(align.bytes().min(8) as u32 * 8)),
    }
}

/// The number that `ty` is made of, if it is made of nothing else.
fn dense_scalar(types: &ir::Types, ty: Type) -> Option<Type> {
    match types[ty] {
        ir::TypeKind::Int(_) | ir::TypeKind::Float(_) => Some(ty),
        ir::TypeKind::Vector { element, lanes } if lanes.is_power_of_two() => Some(element),
        ir::TypeKind::Array { element, .. } => dense_scalar(types, element),
        _ => None,
    }
}
