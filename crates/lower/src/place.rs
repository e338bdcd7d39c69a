//! Places: what an lvalue names, and how to read and write it.

use oxcl_ast::{BitField, Cast, ExprId, ExprKind, FieldId, Lanes, QualType, Storage, TypeKind, VarId};
use oxcl_base::AddressSpace;
use oxcl_ir::{Access, Align, CompareOp, Flags, Op, Type, Value};
use smallvec::SmallVec;

use crate::function::{Binding, Lowering};

/// A pointer to an object of its own pointee type, and what is known about it.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub pointer: Value,
    pub align: Align,
    pub volatile: bool,
    /// Within a union, or reached by our own casts: C's aliasing rule says nothing about it.
    pub punned: bool,
}

impl Address {
    pub fn new(pointer: Value, align: Align) -> Self {
        Self { pointer, align, volatile: false, punned: false }
    }

    /// A part of this object, some multiple of `offset` bytes in.
    fn part(self, pointer: Value, offset: u64) -> Self {
        Self { pointer, align: self.align.at_offset(offset), ..self }
    }
}

/// Lanes of a vector by number. One that the vector lacks is undefined when read, and skipped when written.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    lanes: [u8; 16],
    count: u8,
}

impl Selection {
    pub fn new(lanes: Lanes, count: u16) -> Self {
        Self { lanes: std::array::from_fn(|at| lanes.get(at as u16) as u8), count: count as u8 }
    }

    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.count.into()]
    }

    /// The lanes of the whole vector that `inner` picks from this selection.
    fn then(self, inner: Selection) -> Self {
        let pick = |at: u8| self.lanes().get(usize::from(at)).copied().unwrap_or(Op::UNDEF_LANE);
        Self { lanes: inner.lanes.map(pick), ..inner }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Memory(Address),
    Lanes(Address, Selection),
    /// The lane of a vector with this `i32` number.
    Lane(Address, Value),
    /// Bits of the bytes at an address.
    Bits(Address, BitField),
}

impl Lowering<'_, '_> {
    pub fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.unit[id];
        match expr.kind {
            ExprKind::Swizzle { base, lanes } => {
                let selection = Selection::new(lanes, self.lane_count(expr.ty));
                match self.place(base) {
                    Place::Lanes(vector, outer) => Place::Lanes(vector, outer.then(selection)),
                    Place::Memory(vector) => Place::Lanes(vector, selection),
                    scalar => scalar,
                }
            }
            ExprKind::Lane { base, index } => {
                let base = self.place(base);
                let index = self.integer_as(index, Type::I32);
                match base {
                    Place::Lanes(vector, selection) => {
                        let numbers: Vec<_> = selection.lanes().iter().map(|&lane| self.b.i32(lane.into())).collect();
                        let ty = self.b.module.types.vector(Type::I32, selection.count);
                        let numbers = self.b.construct(ty, &numbers);
                        Place::Lane(vector, self.b.extract_dynamic(numbers, index))
                    }
                    Place::Memory(vector) => Place::Lane(vector, index),
                    scalar => scalar,
                }
            }
            ExprKind::Member { base, field } if self.unit.types[field].bits.is_some() => {
                let record = self.address(base);
                self.field(Address { volatile: expr.ty.is_volatile(), ..record }, field)
            }
            ExprKind::Assign { .. } | ExprKind::Update { .. } if expr.is_place() => self.assigned_place(id),
            _ => Place::Memory(self.address(id)),
        }
    }

    /// The address of a place that is a whole object, or one lane.
    pub fn address(&mut self, id: ExprId) -> Address {
        let expr = &self.unit[id];
        let mut address = match expr.kind {
            ExprKind::Var(var) => {
                let address = self.var_address(var);
                // An array may have got its length from a later declaration.
                if self.unit.types.same(self.unit[var].ty, expr.ty) {
                    address
                } else {
                    self.viewed_as(address, expr.ty)
                }
            }
            ExprKind::String(text) => {
                let global = self.cx.string(self.b.module, text);
                Address::new(self.b.global(global), Align::BYTE)
            }
            ExprKind::Temporary(var) => {
                self.declare_var(var);
                self.note_temporary(var);
                self.var_address(var)
            }
            ExprKind::Deref(pointer) => self.pointee(pointer),
            ExprKind::Index { base, index } => self.index(base, index, expr.ty),
            ExprKind::Member { base, field } => {
                let record = self.address(base);
                match self.field(record, field) {
                    Place::Memory(address) => address,
                    _ => self.no_address(id),
                }
            }
            ExprKind::Swizzle { .. } | ExprKind::Lane { .. } => match self.place(id) {
                Place::Lanes(vector, Selection { lanes, count: 1 }) => {
                    let lane = self.b.i32(lanes[0].into());
                    self.lane_address(vector, lane)
                }
                Place::Lane(vector, lane) => self.lane_address(vector, lane),
                _ => self.no_address(id),
            },
            ExprKind::Comma(first, second) if expr.is_place() => {
                self.discard(first);
                self.address(second)
            }
            ExprKind::Cast(Cast::Identity, operand) if expr.is_place() => {
                let address = self.address(operand);
                self.viewed_as(address, expr.ty)
            }
            ExprKind::Assign { .. } | ExprKind::Update { .. } if expr.is_place() => match self.assigned_place(id) {
                Place::Memory(address) => address,
                _ => self.no_address(id),
            },
            ExprKind::Conditional { condition, then, otherwise } if expr.is_place() => {
                self.chosen_address(condition, then, otherwise)
            }
            ExprKind::Initialized => self.object_being_initialized(expr.ty),
            _ if expr.is_place() => self.no_address(id),
            _ => self.materialize(id),
        };
        address.volatile = expr.ty.is_volatile();
        address
    }

    #[cold]
    fn no_address(&mut self, id: ExprId) -> Address {
        let expr = &self.unit[id];
        self.refuse(expr.span, expr.ty, "this expression has no address", "copy it to a variable first");
        self.temporary(expr.ty)
    }

    pub fn var_address(&mut self, id: VarId) -> Address {
        let var = &self.unit[id];
        let (pointer, align) = match self.cx.bindings[id.index()] {
            Some(Binding::Memory(pointer, align)) => (pointer, align),
            Some(Binding::Fixed { value, slot }) => {
                let slot = slot.unwrap_or_else(|| self.var_slot(id).0);
                self.cx.bindings[id.index()] = Some(Binding::Fixed { value, slot: Some(slot) });
                // No earlier store need come before this point, and storing the same value again does no harm.
                let address = Address::new(slot, self.cx.var_align(id));
                self.store(address, value);
                return address;
            }
            None if var.storage == Storage::Static => {
                let global = self.cx.global(self.b.module, id);
                (self.b.global(global), self.b.module.globals[global].align)
            }
            None => {
                let (slot, align) = self.var_slot(id);
                self.bind(id, Binding::Memory(slot, align));
                (slot, align)
            }
        };
        Address { volatile: var.ty.is_volatile(), ..Address::new(pointer, align) }
    }

    fn var_slot(&mut self, id: VarId) -> (Value, Align) {
        let (ty, align) = (self.memory_type(self.unit[id].ty), self.cx.var_align(id));
        (self.b.slot(ty, align), align)
    }

    /// Fresh private memory for an object of type `ty`.
    pub fn temporary(&mut self, ty: QualType) -> Address {
        self.aligned_temporary(ty, self.cx.align(ty))
    }

    /// The same, with at least this alignment.
    pub fn aligned_temporary(&mut self, ty: QualType, align: Align) -> Address {
        let lowered = self.memory_type(ty);
        let align = align.max(self.b.module.types.align(lowered));
        Address::new(self.b.slot(lowered, align), align)
    }

    /// What a pointer expression points to. The alignment comes from the object where that is in plain sight, as a
    /// member of a packed record has less than its type.
    fn pointee(&mut self, pointer: ExprId) -> Address {
        let expr = &self.unit[pointer];
        match expr.kind {
            ExprKind::AddressOf(place) => self.address(place),
            ExprKind::Cast(Cast::Decay, array) => self.first_element(array),
            _ => {
                let align = self.unit.types.pointee(expr.ty).map_or(Align::BYTE, |pointee| self.cx.align(pointee));
                Address::new(self.value(pointer), align)
            }
        }
    }

    pub fn first_element(&mut self, array: ExprId) -> Address {
        let (array, zero) = (self.address(array), self.b.size(0));
        self.element(array, zero)
    }

    /// An element of an array in memory, by a `size_t` index.
    pub fn element(&mut self, array: Address, index: Value) -> Address {
        let (whole, space) = self.b.pointee(array.pointer);
        let types = &mut self.b.module.types;
        let element = types.member(whole, 0).expect("an array has an element type");
        let (stride, is_unsized) = (types.size(element), types.member_count(whole) == Some(0));
        let pointer = if is_unsized {
            let ty = types.pointer(element, space);
            let first = self.b.bitcast(array.pointer, ty);
            self.b.offset(first, index, true)
        } else {
            self.b.element(array.pointer, index, true)
        };
        array.part(pointer, stride.wrapping_mul(self.known_bits(index).unwrap_or(1)))
    }

    fn index(&mut self, base: ExprId, index: ExprId, element: QualType) -> Address {
        let array = match self.unit[base].kind {
            ExprKind::Cast(Cast::Decay, array) => Some(array),
            _ => matches!(self.unit.types.kind(self.unit[base].ty), TypeKind::Array(..)).then_some(base),
        };
        if let Some(array) = array {
            let (array, index) = (self.address(array), self.size_value(index));
            return self.element(array, index);
        }
        let (first, index) = (self.pointee(base), self.size_value(index));
        match self.known_bits(index) {
            Some(0) => first,
            known => {
                let pointer = self.b.offset(first.pointer, index, true);
                first.part(pointer, self.unit.types.stride(element).wrapping_mul(known.unwrap_or(1)))
            }
        }
    }

    pub fn field(&mut self, record: Address, id: FieldId) -> Place {
        let field = &self.unit.types[id];
        if let Some(bits) = field.bits {
            let bytes = self.punned_as(record, Type::I8);
            return Place::Bits(self.byte_at(bytes, field.offset), bits);
        }
        if crate::cxx::is_overlapped(&self.unit.types, id) {
            let (bytes, ty) = (self.punned_as(record, Type::I8), self.memory_type(field.ty));
            let start = if field.offset == 0 { record } else { self.byte_at(bytes, field.offset) };
            return Place::Memory(self.punned_as(start, ty));
        }
        if self.unit.types[field.record].is_union {
            let ty = self.memory_type(field.ty);
            return Place::Memory(self.punned_as(record, ty));
        }
        let pointer = self.b.field(record.pointer, self.cx.field_positions[id.index()]);
        Place::Memory(record.part(pointer, field.offset))
    }

    fn viewed_as(&mut self, address: Address, ty: QualType) -> Address {
        let ty = self.memory_type(ty);
        Address { punned: address.punned, ..self.punned_as(address, ty) }
    }

    /// The same bytes as an object of another type.
    pub fn punned_as(&mut self, address: Address, ty: Type) -> Address {
        let space = self.b.pointee(address.pointer).1;
        let ty = self.b.module.types.pointer(ty, space);
        Address { pointer: self.b.bitcast(address.pointer, ty), punned: true, ..address }
    }

    pub fn byte_at(&mut self, bytes: Address, offset: u64) -> Address {
        let index = self.b.size(offset);
        bytes.part(if offset == 0 { bytes.pointer } else { self.b.offset(bytes.pointer, index, true) }, offset)
    }

    fn lane_address(&mut self, vector: Address, lane: Value) -> Address {
        let element = self.b.module.types.scalar(self.b.pointee(vector.pointer).0);
        let offset = self.b.module.types.size(element).wrapping_mul(self.known_bits(lane).unwrap_or(1));
        let first = self.punned_as(vector, element);
        first.part(self.b.offset(first.pointer, lane, true), offset)
    }

    #[inline]
    fn access(&self, address: Address, ty: Type) -> Access {
        // Bytes may alias anything, and programs freely view the same memory as scalars and as vectors.
        let is_scalar = ty.bits().is_some() || self.b.module.types.as_pointer(ty).is_some();
        Access {
            align: address.align,
            volatile: address.volatile,
            typed: !address.punned && is_scalar && ty != Type::I8,
        }
    }

    /// Reads what is in memory, so a `bool` comes as a byte.
    #[inline]
    pub fn load(&mut self, address: Address) -> Value {
        let ty = self.b.pointee(address.pointer).0;
        self.b.push(Op::Load { access: self.access(address, ty), pointer: address.pointer }, ty)
    }

    #[inline]
    pub fn store(&mut self, address: Address, mut value: Value) {
        let ty = self.b.pointee(address.pointer).0;
        if ty == Type::I8 {
            value = self.resize_integer(value, false, ty);
        }
        self.b.store(address.pointer, value, self.access(address, ty));
    }

    /// The value of a place of type `ty`.
    #[inline]
    pub fn read(&mut self, place: Place, ty: QualType) -> Value {
        let value = match place {
            Place::Memory(address) => self.load(address),
            Place::Lanes(vector, selection) => {
                let vector = self.load(vector);
                self.swizzle(vector, selection)
            }
            Place::Lane(vector, lane) => {
                let vector = self.load(vector);
                self.extract_lane(vector, lane)
            }
            Place::Bits(bytes, bits) => self.read_bits(bytes, bits, ty),
        };
        if self.cx.is_bool(ty) {
            let zero = self.b.constant(Type::I8, 0);
            return self.b.compare(CompareOp::Ne, Flags::empty(), value, zero);
        }
        value
    }

    #[inline]
    pub fn write(&mut self, place: Place, value: Value) {
        match place {
            Place::Memory(address) => self.store(address, value),
            Place::Lanes(vector, selection) => self.write_lanes(vector, selection, value),
            Place::Lane(vector, lane) if self.is_unshared(vector) => {
                let old = self.load(vector);
                let new = match self.lane_in_range(old, lane) {
                    Some(lane) => self.b.insert(old, value, lane),
                    None => self.b.insert_dynamic(old, value, lane),
                };
                self.store(vector, new);
            }
            Place::Lane(vector, lane) => {
                let address = self.lane_address(vector, lane);
                self.store(address, value);
            }
            Place::Bits(bytes, bits) => self.write_bits(bytes, bits, value),
        }
    }

    /// Whether a store to some lanes may rewrite the others. Where other work-items can write those, it may not.
    fn is_unshared(&self, vector: Address) -> bool {
        !vector.volatile && self.b.pointee(vector.pointer).1 == AddressSpace::Private
    }

    fn write_lanes(&mut self, vector: Address, selection: Selection, value: Value) {
        let (width, count) = (self.b.module.types.lanes(self.b.pointee(vector.pointer).0), selection.count);
        // Pairs of a position in `value` and the lane that it goes to.
        let moves = (0..count).zip(selection.lanes).filter(|&(_, lane)| lane < width);
        if !self.is_unshared(vector) {
            for (at, lane) in moves {
                let scalar = if count == 1 { value } else { self.b.extract(value, at.into()) };
                let lane = self.b.i32(lane.into());
                let address = self.lane_address(vector, lane);
                self.store(address, scalar);
            }
            return;
        }
        let old = self.load(vector);
        let new = if count == 1 {
            moves.fold(old, |old, (_, lane)| self.b.insert(old, value, lane.into()))
        } else {
            let mut spread: SmallVec<[u8; 16]> = SmallVec::from_elem(Op::UNDEF_LANE, width.into());
            let mut merged: SmallVec<[u8; 16]> = (0..width).collect();
            for (at, lane) in moves {
                spread[usize::from(lane)] = at;
                merged[usize::from(lane)] = width + lane;
            }
            let spread = self.b.shuffle(value, value, &spread);
            self.b.shuffle(old, spread, &merged)
        };
        self.store(vector, new);
    }
}
