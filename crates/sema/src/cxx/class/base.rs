//! The ways from a class to its bases, and the conversions along them (C++17 13.1, 7.11).

use oxcl_ast::{Cast, ExprId, ExprKind, FieldId, QualType, RecordId, TypeKind};
use oxcl_base::Span;
use smallvec::SmallVec;

use crate::Sema;

/// The base fields that lead from a class to one of its bases.
pub(in crate::cxx) struct BasePath {
    pub fields: SmallVec<[FieldId; 2]>,
    pub is_ambiguous: bool,
}

impl Sema<'_, '_> {
    pub(in crate::cxx) fn base_path(&self, derived: RecordId, base: RecordId) -> Option<BasePath> {
        let mut found: Option<BasePath> = None;
        for direct in &self.class(derived).bases {
            let rest = match direct.record == base {
                true => Some(BasePath { fields: SmallVec::new(), is_ambiguous: false }),
                false => self.base_path(direct.record, base),
            };
            match (&mut found, rest) {
                (Some(first), Some(_)) => first.is_ambiguous = true,
                (None, Some(mut path)) => {
                    path.fields.insert(0, direct.field);
                    found = Some(path);
                }
                (_, None) => {}
            }
        }
        found
    }

    /// How many steps lead from `derived` to `base`: 0 if they are one type.
    pub(in crate::cxx) fn derivation(&mut self, derived: QualType, base: QualType) -> Option<usize> {
        if self.unit.types.same(derived, base) {
            return Some(0);
        }
        let (from, to) = (self.unit.types.record(derived)?, self.unit.types.record(base)?);
        self.try_complete(derived, self.span());
        Some(self.base_path(from, to)?.fields.len())
    }

    /// The way to a base that a conversion may take. `is_checked` is false where access does not matter.
    pub(in crate::cxx) fn usable_base_path(
        &mut self,
        derived: QualType,
        base: QualType,
        is_checked: bool,
        span: Span,
    ) -> Option<BasePath> {
        let (from, to) = (self.unit.types.record(derived)?, self.unit.types.record(base)?);
        let (derived, base) = (derived.unqualified(), base.unqualified());
        let path = if from == to {
            Some(BasePath { fields: SmallVec::new(), is_ambiguous: false })
        } else {
            self.base_path(from, to)
        };
        match path {
            None => _ = error!(self, span, "{} is not a base of {}", base, derived),
            Some(BasePath { is_ambiguous: true, .. }) => {
                _ = error!(self, span, "{} has more than one base {}", derived, base)
            }
            Some(_) if is_checked && !self.is_accessible_base(from, to) => {
                error!(self, span, "{} is not a public base of {}", base, derived);
            }
            Some(_) => return path,
        }
        None
    }

    /// The part of a place that is a `base`.
    pub(in crate::cxx) fn convert_to_base(&mut self, place: ExprId, base: QualType, is_checked: bool) -> ExprId {
        let span = self.span_of(place);
        if self.unit.types.same(self.ty(place), base) {
            return place;
        }
        match self.usable_base_path(self.ty(place), base, is_checked, span) {
            Some(path) => path.fields.into_iter().fold(place, |object, field| self.build_field(object, field, span)),
            None => self.error_expr(span),
        }
    }

    pub(in crate::cxx) fn path_offset(&self, path: &BasePath) -> i64 {
        path.fields.iter().map(|&field| self.unit.types[field].offset as i64).sum()
    }

    /// A pointer that is `bytes` on from another, as type `to`.
    pub(in crate::cxx) fn moved_pointer(&mut self, pointer: ExprId, bytes: ExprId, to: QualType) -> ExprId {
        let TypeKind::Pointer(pointee) = self.kind_of(pointer) else { return pointer };
        let (raw, span) =
            (self.unit.types.pointer_to(QualType::CHAR.with_qualifiers(pointee.qualifiers())), self.span_of(pointer));
        let start = self.cast_node(Cast::Pointer, pointer, raw);
        let moved = self.prvalue(ExprKind::Offset { pointer: start, offset: bytes, subtract: false }, raw, span);
        self.cast_node(Cast::Pointer, moved, to)
    }

    /// Converts a pointer to or from a base that is `offset` bytes away. A null pointer stays null.
    pub(in crate::cxx) fn rebased_pointer(&mut self, pointer: ExprId, offset: i64, to: QualType) -> ExprId {
        if offset == 0 {
            return self.cast_node(Cast::Pointer, pointer, to);
        }
        let span = self.span_of(pointer);
        let bytes = self.int_literal(offset as u64, QualType::LONG, span);
        if matches!(self.unit[pointer].kind, ExprKind::AddressOf(_)) {
            return self.moved_pointer(pointer, bytes, to);
        }
        self.with_value(pointer, |this, read| {
            let (tested, kept) = (read(this), read(this));
            let (condition, then) = (this.condition_value(tested), this.moved_pointer(kept, bytes, to));
            let otherwise = this.prvalue(ExprKind::Zero, to, span);
            this.prvalue(ExprKind::Conditional { condition, then, otherwise }, to, span)
        })
    }
}
