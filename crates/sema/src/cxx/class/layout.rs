//! Where bases and fields lie (Itanium C++ ABI 2.4), so that a class looks the same to the host's compiler.

use oxcl_ast::{QualType, RecordId};

use super::ClassFlags;
use crate::{Sema, check::FieldDeclaration, parse::Attribute};

/// An object of an empty class, and its offset. Two of one class must not share an address.
type Occupant = (RecordId, u64);

impl Sema<'_, '_> {
    pub(super) fn lay_out_class(
        &mut self,
        record: RecordId,
        fields: &[FieldDeclaration],
        attributes: &[Attribute],
        packing: Option<u32>,
    ) {
        let mut builder = self.record_builder(record, attributes, packing);
        let (mut taken, mut extent) = (Vec::new(), 0);
        let has_bases = !self.class(record).bases.is_empty();
        for (&declaration, id) in fields.iter().zip(self.unit.types[record].fields.clone()) {
            let (ty, is_base, end) = (declaration.ty, self.unit.types[id].is_base, builder.bits);
            let is_empty_base = is_base && self.has_class_flag(ty, ClassFlags::EMPTY);
            let mut own = Vec::new();
            if has_bases {
                self.occupants(ty, 0, &mut own);
            }
            let mut from = if is_empty_base { 0 } else { end };
            let (offset, bits, align) = loop {
                builder.bits = from;
                let place = self.place_field(&mut builder, declaration);
                if !own.iter().any(|&(class, at)| taken.contains(&(class, place.0 + at))) {
                    break place;
                }
                from = end.max(u128::from(place.0 + 1) * 8);
            };
            taken.extend(own.iter().map(|&(class, at)| (class, offset + at)));
            if is_base {
                let data_end = u128::from(offset + self.unit.types.data_size(ty)) * 8;
                extent = extent.max(if is_empty_base { builder.bits } else { data_end });
                builder.bits = if is_empty_base { end } else { data_end };
            }
            (self.unit.types[id].offset, self.unit.types[id].bits) = (offset, bits);
            self.members.set_alignment(id, (align != self.unit.types.align(ty)).then_some(align));
        }
        let data_size = builder.bits.max(extent).div_ceil(8) as u64;
        builder.bits = builder.bits.max(extent);
        self.finish_record(&builder);
        let flags = self.class(record).flags;
        self.unit.types[record].data_size = match () {
            () if flags.contains(ClassFlags::EMPTY) => Some(0),
            () => flags.contains(ClassFlags::SHARES_PADDING).then_some(data_size),
        };
    }

    fn occupants(&self, ty: QualType, offset: u64, out: &mut Vec<Occupant>) {
        // Only the start of a large object can meet an empty base, which is tried at the lowest offsets first.
        const MOST: usize = 256;
        let types = &self.unit.types;
        let Some(record) = types.record(types.innermost_element(ty)).filter(|_| offset < MOST as u64) else { return };
        if self.class(record).flags.contains(ClassFlags::EMPTY) {
            out.push((record, offset));
        }
        for &field in &types[record].fields {
            if out.len() < MOST {
                self.occupants(types[field].ty, offset + types[field].offset, out);
            }
        }
    }
}
