//! The pieces that a slot is split into, and how any access is made of them.
//!
//! It goes by bytes, not by types, so unions and casts need no cases of their own. The scalars that are loaded and
//! stored cut the slot into pieces, the widest winning where they overlap. An access that is not exactly one piece is
//! put together, or taken apart, with shifts.

use crate::{Access, Align, BinaryOp, Builder, CastOp, ConstKind, ConvertOp, Flags, Slot, Type, Types, Value};

/// Some bytes of a slot, seen as a type.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub enum Use {
    Typed(Part),
    Bulk { offset: u64, size: u64 },
}

#[derive(Clone, Copy)]
struct Piece {
    start: u64,
    end: u64,
    ty: Type,
    slot: Value,
}

#[derive(Default)]
pub struct Layout {
    /// In order, and disjoint. They cover every byte that is accessed.
    pieces: Vec<Piece>,
    /// In order. A copy moves these whole, so that the other side sees one wide access.
    vectors: Vec<Part>,
}

/// The members of `whole` that take room and start in `range`. `None` if it is a scalar.
fn members(types: &Types, whole: Part, range: (u64, u64)) -> Option<impl Iterator<Item = Part>> {
    let count = types.member_count(whole.ty)?;
    let indices = match types.as_struct(whole.ty) {
        Some(_) => 0..count,
        None => {
            let stride = types.size(types.member(whole.ty, 0)?);
            let index = |offset: u64| offset.saturating_sub(whole.offset).checked_div(stride);
            index(range.0).unwrap_or(0)..index(range.1).map_or(0, |last| count.min(last.saturating_add(1)))
        }
    };
    Some(indices.map(move |index| member(types, whole, index)).filter(move |part| {
        types.size(part.ty) > 0 && part.offset < range.1 && part.offset + types.size(part.ty) > range.0
    }))
}

fn member(types: &Types, whole: Part, index: u64) -> Part {
    let found = types.member_offset(whole.ty, index).zip(types.member(whole.ty, index));
    found.map(|(offset, ty)| Part { offset: whole.offset + offset, ty }).expect("the type has this member")
}

/// The widest aligned integer that fits at `start`.
fn filler(start: u64, end: u64) -> Type {
    Type::int(8 << start.trailing_zeros().min((end - start).ilog2()).min(3))
}

impl Layout {
    pub fn new(builder: &mut Builder, slot: Slot, uses: &[Use]) -> Self {
        let types = &builder.module.types;
        let mut layout = Self::default();
        let (mut accessed, mut declared, mut bulk) = (Vec::new(), Vec::new(), Vec::new());
        for &usage in uses {
            match usage {
                Use::Typed(part) => layout.collect_scalars(types, part, (0, u64::MAX), &mut accessed),
                Use::Bulk { offset, size } => bulk.push((offset, offset + size)),
            }
        }
        bulk.sort_unstable();
        bulk.dedup();
        let whole = Part { offset: 0, ty: builder.body.slots[slot].ty };
        bulk.iter().for_each(|&range| layout.collect_scalars(types, whole, range, &mut declared));
        layout.vectors.sort_by_key(|part| (part.offset, std::cmp::Reverse(types.size(part.ty))));
        layout.vectors.dedup_by_key(|part| part.offset);

        // What only copies touch is cut as the slot's type says, and what is left of it, such as padding, anyhow.
        let ranges = |parts: Vec<Part>| -> Vec<_> {
            parts.into_iter().map(|part| (part.offset, part.offset + types.size(part.ty), Some(part.ty))).collect()
        };
        let bulk = bulk.into_iter().map(|(start, end)| (start, end, None)).collect();
        for wanted in [ranges(accessed), ranges(declared), bulk] {
            layout.cover(builder, wanted);
        }
        layout
    }

    /// The recursion is as deep as the type.
    fn collect_scalars(&mut self, types: &Types, whole: Part, range: (u64, u64), scalars: &mut Vec<Part>) {
        let Some(members) = members(types, whole, range) else { return scalars.push(whole) };
        self.vectors.extend(types.is_vector(whole.ty).then_some(whole));
        members.for_each(|part| self.collect_scalars(types, part, range, scalars));
    }

    /// Adds pieces for the bytes of these ranges that have none. A range that is still whole gets its type.
    fn cover(&mut self, builder: &mut Builder, mut ranges: Vec<(u64, u64, Option<Type>)>) {
        ranges.sort_by_key(|&(start, end, _)| (start, std::cmp::Reverse(end)));
        let mut old = std::mem::take(&mut self.pieces).into_iter().peekable();
        for (start, end, ty) in ranges {
            loop {
                let at = self.pieces.last().map_or(start, |last| last.end.max(start));
                if let Some(piece) = old.next_if(|piece| piece.start <= at) {
                    self.pieces.push(piece);
                    continue;
                }
                if at >= end {
                    break;
                }
                let limit = old.peek().map_or(end, |next| next.start.min(end));
                let ty = ty.filter(|_| (at, limit) == (start, end)).unwrap_or(filler(at, limit));
                let (size, align) = (builder.module.types.size(ty), builder.module.types.align(ty));
                self.pieces.push(Piece { start: at, end: at + size, ty, slot: builder.slot(ty, align) });
            }
        }
        self.pieces.extend(old);
    }

    fn overlapping(&self, start: u64, end: u64) -> &[Piece] {
        let rest = &self.pieces[self.pieces.partition_point(|piece| piece.end <= start)..];
        &rest[..rest.partition_point(|piece| piece.start < end)]
    }

    /// The accesses into which a copy or a fill of these bytes is broken.
    pub fn chunks(&self, types: &Types, mut at: u64, end: u64) -> Vec<Part> {
        let mut chunks = Vec::new();
        while at < end {
            let piece = self.overlapping(at, at + 1)[0];
            let vector = self.vectors.binary_search_by_key(&at, |part| part.offset).map(|index| self.vectors[index].ty);
            let fits = |ty: &Type| at + data_size(types, *ty) <= end;
            let whole = vector.ok().filter(fits).or(Some(piece.ty).filter(|ty| piece.start == at && fits(ty)));
            let ty = whole.unwrap_or(filler(at, end.min(piece.end)));
            chunks.push(Part { offset: at, ty });
            at += data_size(types, ty);
        }
        chunks
    }

    pub fn fill(&self, builder: &mut Builder, start: u64, end: u64, byte: u8) {
        let pattern = u64::from_le_bytes([byte; 8]);
        for part in self.chunks(&builder.module.types, start, end) {
            let value = match builder.module.types.scalar(part.ty).bits() {
                Some(_) => builder.constant(part.ty, pattern),
                None if pattern == 0 => builder.module.constants.intern(part.ty, ConstKind::Zero).into(),
                None => {
                    let bits = builder.constant(integer_like(builder, part.ty), pattern);
                    reinterpret(builder, bits, part.ty)
                }
            };
            self.write(builder, part, value);
        }
    }

    pub fn read(&self, builder: &mut Builder, part: Part) -> Value {
        let types = &builder.module.types;
        let (start, end) = (part.offset, part.offset + types.size(part.ty));
        if start == end {
            return builder.undef(part.ty);
        }
        if let Some(count) = types.member_count(part.ty) {
            let read = |index| self.read(builder, member(&builder.module.types, part, index));
            let members: Vec<Value> = (0..count).map(read).collect();
            return builder.construct(part.ty, &members);
        }
        let mut whole = None;
        for piece in self.overlapping(start, end) {
            let value = piece.load(builder);
            if (piece.start, piece.end) == (start, end) {
                return reinterpret(builder, value, part.ty);
            }
            let bits = realign(builder, value, piece.start, start, integer_like(builder, part.ty));
            whole = Some(whole.map_or(bits, |low| builder.binary(BinaryOp::Or, Flags::empty(), low, bits)));
        }
        reinterpret(builder, whole.expect("pieces cover every access"), part.ty)
    }

    pub fn write(&self, builder: &mut Builder, part: Part, value: Value) {
        let types = &builder.module.types;
        let (start, end) = (part.offset, part.offset + types.size(part.ty));
        if start == end {
            return;
        }
        if let Some(count) = types.member_count(part.ty) {
            for index in 0..count {
                let value = builder.extract(value, index as u32);
                self.write(builder, member(&builder.module.types, part, index), value);
            }
            return;
        }
        for piece in self.overlapping(start, end) {
            let mut new = value;
            if (piece.start, piece.end) != (start, end) {
                let ty = integer_like(builder, piece.ty);
                new = realign(builder, value, start, piece.start, ty);
                let (first, last) = (start.max(piece.start), end.min(piece.end));
                if (first, last) != (piece.start, piece.end) {
                    let written = u64::MAX >> (64 - 8 * (last - first)) << (8 * (first - piece.start));
                    let (old, mask) = (piece.load(builder), builder.constant(ty, !written));
                    let old = reinterpret(builder, old, ty);
                    let kept = builder.binary(BinaryOp::And, Flags::empty(), old, mask);
                    new = builder.binary(BinaryOp::Or, Flags::empty(), kept, new);
                }
            }
            let new = reinterpret(builder, new, piece.ty);
            builder.store(piece.slot, new, Access::new(Align::BYTE));
        }
    }
}

impl Piece {
    fn load(&self, builder: &mut Builder) -> Value {
        builder.load(self.slot, Access::new(Align::BYTE))
    }
}

/// Without the padding after three lanes.
fn data_size(types: &Types, ty: Type) -> u64 {
    types.size(types.scalar(ty)) * u64::from(types.lanes(ty))
}

fn integer_like(builder: &Builder, ty: Type) -> Type {
    Type::int(8 * builder.module.types.size(ty) as u32)
}

/// The same bytes as another scalar, pointer or handle.
fn reinterpret(builder: &mut Builder, value: Value, to: Type) -> Value {
    let from = builder.type_of(value);
    let space = |ty| builder.module.types.as_pointer(ty).map(|(_, space)| space);
    if from == to || (space(from).is_some() && space(from) == space(to)) {
        return builder.bitcast(value, to);
    }
    let cast = |ty: Type, of_handle| if ty.bits().is_some() { CastOp::Bitcast } else { of_handle };
    let bits = builder.cast(cast(from, CastOp::PointerToInt), value, integer_like(builder, to));
    builder.cast(cast(to, CastOp::IntToPointer), bits, to)
}

/// What an integer of type `ty` at offset `to` sees of `value` at offset `from`, with zeros where they do not overlap.
fn realign(builder: &mut Builder, value: Value, from: u64, to: u64, ty: Type) -> Value {
    let shift = |builder: &mut Builder, op, bits, bytes: u64| {
        let count = builder.constant(builder.type_of(bits), 8 * bytes);
        if bytes == 0 { bits } else { builder.binary(op, Flags::empty(), bits, count) }
    };
    let bits = reinterpret(builder, value, integer_like(builder, builder.type_of(value)));
    let bits = shift(builder, BinaryOp::LShr, bits, to.saturating_sub(from));
    let bits = builder.convert(ConvertOp::UToU, bits, ty);
    shift(builder, BinaryOp::Shl, bits, from.saturating_sub(to))
}
