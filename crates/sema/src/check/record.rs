//! The fields of structs and unions, and where they lie (C99 6.7.2.1; the System V rules for layout).

use oxcl_ast::{BitField, ExprId, Field, FieldId, Layout, QualType, RecordId, TypeKind, VarId};
use oxcl_base::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Sema, limits,
    parse::{Attribute, AttributeKind, Declarator, Specifiers},
};

/// A field before its record is laid out.
#[derive(Clone, Copy)]
pub(crate) struct FieldDeclaration {
    pub name: Name,
    pub span: Span,
    pub ty: QualType,
    pub width: Option<u8>,
    pub align: Option<u32>,
    pub packed: bool,
    pub captures: Option<VarId>,
    pub is_base: bool,
}

impl FieldDeclaration {
    pub fn new(name: Name, span: Span, ty: QualType) -> Self {
        Self { name, span, ty, width: None, align: None, packed: false, captures: None, is_base: false }
    }
}

/// What the checker knows about records beyond their types.
#[derive(Default)]
pub(crate) struct Members {
    /// The field with a name, or the anonymous member that holds it.
    by_name: FxHashMap<(RecordId, Name), FieldId>,
    /// For each record whose definition has begun, how many levels of record it has.
    depths: FxHashMap<RecordId, u32>,
    /// Records that lost fields to an error, so that a missing field is no news.
    damaged: FxHashSet<RecordId>,
    /// The fields whose alignment is not their type's.
    alignments: FxHashMap<FieldId, u32>,
    /// The attributes of `struct __attribute__((packed)) S;`, until `S` is defined.
    pub early_attributes: FxHashMap<RecordId, Vec<Attribute>>,
    /// Few units have any, and the others need not look for them in each operand.
    pub has_bit_fields: bool,
}

impl Members {
    #[inline]
    pub fn find(&self, record: RecordId, name: Name) -> Option<FieldId> {
        self.by_name.get(&(record, name)).copied()
    }

    pub fn begin_definition(&mut self, record: RecordId) {
        self.depths.insert(record, 0);
    }

    pub fn is_begun(&self, record: RecordId) -> bool {
        self.depths.contains_key(&record)
    }

    pub fn mark_damaged(&mut self, record: RecordId) {
        self.damaged.insert(record);
    }

    pub fn is_damaged(&self, record: RecordId) -> bool {
        self.damaged.contains(&record)
    }

    pub fn set_alignment(&mut self, field: FieldId, align: Option<u32>) {
        match align {
            Some(align) => self.alignments.insert(field, align),
            None => self.alignments.remove(&field),
        };
    }

    pub fn alignment(&self, field: FieldId) -> Option<u32> {
        self.alignments.get(&field).copied()
    }
}

/// A record as its fields are added.
pub(crate) struct Builder {
    pub record: RecordId,
    /// The end of the fields so far.
    pub bits: u128,
    align: u32,
    /// From the `packed` attribute.
    packed: bool,
    /// From `#pragma pack`.
    packing: Option<u32>,
}

impl Builder {
    pub fn new(record: RecordId) -> Self {
        Self { record, bits: 0, align: 1, packed: false, packing: None }
    }
}

impl Sema<'_, '_> {
    pub(crate) fn check_field(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        width: Option<ExprId>,
    ) -> FieldDeclaration {
        let Declarator { name, span, ty, .. } = *declarator;
        let attributes = self.object_attributes(specifiers, declarator);
        let is_valid = self.check_field_type(ty, span);
        let width = width.filter(|_| is_valid).and_then(|width| self.bit_width(name, span, ty, width));
        let ty = if is_valid { ty } else { QualType::ERROR };
        FieldDeclaration {
            width,
            align: attributes.align,
            packed: attributes.packed,
            ..FieldDeclaration::new(name, span, ty)
        }
    }

    fn bit_width(&mut self, name: Name, span: Span, ty: QualType, width: ExprId) -> Option<u8> {
        if !self.pragmas.is_enabled("__cl_clang_bitfields") {
            error!(self, span, "OpenCL has no bit-fields").help("use a whole integer, with masks and shifts");
            return None;
        }
        let width = self.integer_constant(width, "a bit-field's width")?;
        let most =
            self.unit.types.scalar(ty).filter(|scalar| scalar.is_integer()).map_or(-1, |scalar| scalar.bits().into());
        if !(i128::from(!name.is_empty())..=most).contains(&width) {
            error!(self, span, "a bit-field of type {} cannot be {width} bits wide", ty);
            return None;
        }
        self.members.has_bit_fields = true;
        Some(width as u8)
    }

    /// A member declaration with no declarator.
    pub(crate) fn anonymous_member(&mut self, specifiers: &Specifiers) -> Option<FieldDeclaration> {
        let types = &self.unit.types;
        if specifiers.declares_tag && types.record(specifiers.ty).is_some_and(|record| types[record].name.is_empty()) {
            return Some(FieldDeclaration::new(Name::EMPTY, specifiers.span, specifiers.ty));
        }
        self.declare_nothing(specifiers);
        None
    }

    pub(crate) fn complete_record(
        &mut self,
        record: RecordId,
        fields: Vec<FieldDeclaration>,
        attributes: &[Attribute],
        packing: Option<u32>,
    ) {
        let mut builder = self.record_builder(record, attributes, packing);
        let count = fields.len();
        for (index, mut field) in fields.into_iter().enumerate() {
            let is_flexible = matches!(self.unit.types.kind(field.ty), TypeKind::Array(_, None));
            if is_flexible && index + 1 < count {
                error!(self, field.span, "only the last field can be an array of unknown length");
                field.ty = QualType::ERROR;
            }
            self.add_field(&mut builder, field);
        }
        self.finish_record(&builder);
    }

    pub(crate) fn record_builder(&self, record: RecordId, attributes: &[Attribute], packing: Option<u32>) -> Builder {
        let mut builder = Builder { packing, ..Builder::new(record) };
        for attribute in attributes {
            match attribute.kind {
                AttributeKind::Packed => builder.packed = true,
                AttributeKind::Aligned(align) => builder.align = builder.align.max(align),
                _ => {}
            }
        }
        builder
    }

    pub(crate) fn add_field(&mut self, builder: &mut Builder, declaration: FieldDeclaration) -> FieldId {
        let FieldDeclaration { name, span, mut ty, captures, is_base, .. } = declaration;
        let record = builder.record;
        let inner = self.unit.types.record(self.unit.types.innermost_element(ty));
        let depth = self.unit.types.depth(ty)
            + 1
            + inner.and_then(|inner| self.members.depths.get(&inner).copied()).unwrap_or(0);
        if depth > limits::TYPE_DEPTH {
            let limit = limits::TYPE_DEPTH;
            error!(self, span, "this type is nested more than {limit} deep");
            ty = QualType::ERROR;
        }
        let deepest = self.members.depths.entry(record).or_default();
        *deepest = depth.min(limits::TYPE_DEPTH).max(*deepest);

        let (offset, bits, align) = self.place_field(builder, FieldDeclaration { ty, ..declaration });
        let types = &mut self.unit.types;
        let index = types[record].fields.len() as u32;
        let field =
            types.fields.push_and_get_key(Field { name, span, ty, record, index, offset, bits, captures, is_base });
        types[record].fields.push(field);
        types[record].has_const_field |= ty.is_const() || inner.is_some_and(|inner| types[inner].has_const_field);
        if align != types.align(ty) {
            self.members.alignments.insert(field, align);
        }
        if captures.is_none() && !is_base {
            self.name_field(record, field, field);
        }
        field
    }

    /// Makes the name of `field`, or the names inside it, lead to `entry`.
    fn name_field(&mut self, record: RecordId, field: FieldId, entry: FieldId) {
        let Field { name, span, ty, .. } = self.unit.types[field];
        if name.is_empty() {
            let inner = self.unit.types.record(ty).map(|inner| self.unit.types[inner].fields.clone());
            inner.into_iter().flatten().for_each(|field| self.name_field(record, field, entry));
        } else if let Some(earlier) = self.members.by_name.insert((record, name), entry) {
            self.redefinition(name, span, self.unit.types[earlier].span, " as a field");
        }
    }

    /// The offset, bits and alignment of the next field.
    pub(crate) fn place_field(&self, builder: &mut Builder, field: FieldDeclaration) -> (u64, Option<BitField>, u32) {
        let types = &self.unit.types;
        let size = u128::from(types.size(field.ty)) * 8;
        let is_packed = builder.packed || field.packed;
        // On a bit-field, the pragma outweighs the attribute.
        let is_byte_aligned = is_packed && (field.width.is_none() || builder.packing.is_none());
        let natural = if is_byte_aligned { 1 } else { types.align(field.ty) };
        let align = natural.max(field.align.unwrap_or(1)).min(builder.packing.unwrap_or(u32::MAX));
        let end = if types[builder.record].is_union { 0 } else { builder.bits };
        if field.width.is_none() || !field.name.is_empty() {
            builder.align = builder.align.max(align);
        }
        let Some(width) = field.width else {
            let start = end.next_multiple_of(u128::from(align) * 8);
            builder.bits = builder.bits.max(start + size);
            return ((start / 8) as u64, None, align);
        };
        let (len, is_tight) = (u128::from(width), width > 0 && (is_packed || builder.packing.is_some()));
        let demanded = field.align.filter(|&demanded| demanded <= align).map_or(1, |it| u128::from(it) * 8);
        // Unless it is packed, it shares the integer before it only if it does not cross that integer's end.
        let may_share = is_tight || (width > 0 && end % size + len <= size);
        let start = end.next_multiple_of(if may_share { demanded } else { demanded.max(size) });
        builder.bits = builder.bits.max(start + len);
        let within = start % if is_tight { 8 } else { size };
        (((start - within) / 8) as u64, Some(BitField { start: within as u8, width }), align)
    }

    pub(crate) fn finish_record(&mut self, builder: &Builder) {
        let mut size = builder.bits.div_ceil(8).max(self.cxx.into()).next_multiple_of(builder.align.into());
        if size > self.largest_object().into() {
            error!(self, self.unit.types[builder.record].span, "this type is too large");
            size = 0;
        }
        self.unit.types[builder.record].layout = Some(Layout { size: size as u64, align: builder.align });
    }
}
