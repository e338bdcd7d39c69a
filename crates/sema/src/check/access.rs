//! Subscripts and members (C99 6.5.2.1, 6.5.2.3).

use oxcl_ast::{ExprId, ExprKind, FieldId, RecordId, TypeKind};
use oxcl_base::{Name, Span, nearest};

use crate::{Sema, message::suggest};

impl Sema<'_, '_> {
    pub(crate) fn build_index(&mut self, base: ExprId, index: ExprId, brackets: Span) -> ExprId {
        let span = self.span_of(base).to(brackets);
        let [base, index] = match if self.cxx { self.cxx_index(base, index, brackets) } else { Err([base, index]) } {
            Ok(result) => return result,
            Err(operands) => operands,
        };
        // `2[a]` is `a[2]`.
        let is_swapped = matches!(self.kind_of(index), TypeKind::Array(..) | TypeKind::Pointer(_))
            && self.unit.types.is_integer(self.ty(base));
        let (base, index) = if is_swapped { (index, base) } else { (base, index) };
        let index = self.rvalue(index);
        let base = match self.kind_of(base) {
            TypeKind::Array(..) => self.materialize(base),
            TypeKind::Vector(..) => base,
            _ => self.rvalue(base),
        };
        if self.is_error(base) || self.is_error(index) {
            return self.error_expr(span);
        }
        let expr = self.unit[base];
        let result = match self.unit.types.kind(expr.ty) {
            TypeKind::Array(element, len) => {
                self.check_bounds(index, len);
                self.lvalue(ExprKind::Index { base, index }, element.qualified(expr.ty.qualifiers()), span)
            }
            TypeKind::Pointer(pointee) if self.require_stride(pointee, brackets) => {
                self.lvalue(ExprKind::Index { base, index }, pointee, span)
            }
            TypeKind::Pointer(_) => return self.error_expr(span),
            TypeKind::Vector(element, _) => {
                let ty = oxcl_ast::QualType::scalar(element).qualified(expr.ty.qualifiers());
                self.add_expr(ExprKind::Lane { base, index }, ty, expr.category, span)
            }
            _ => {
                return invalid!(
                    self,
                    brackets,
                    "only an array, a pointer or a vector takes a subscript, not {}",
                    base
                );
            }
        };
        if !self.unit.types.is_integer(self.ty(index)) {
            return invalid!(self, brackets, "a subscript must be an integer, not {}", index);
        }
        result
    }

    #[inline]
    fn check_bounds(&mut self, index: ExprId, len: Option<u64>) {
        // One past the end may have its address taken, and an array of one is often a flexible one.
        if let (ExprKind::Int(value), Some(len @ 2..)) = (self.unit[index].kind, len)
            && value > len
        {
            let value = value as i64;
            let message = format!("index {value} is outside this array of {len} elements");
            self.warn_if_reached(index, oxcl_base::Warning::ArrayBounds, self.span_of(index), message);
        }
    }

    pub(crate) fn build_member(&mut self, base: ExprId, arrow: bool, name: Name, at: Span) -> ExprId {
        let span = self.span_of(base).to(at);
        let base = if arrow { self.arrow_target(base, at) } else { base };
        match self.kind_of(base) {
            TypeKind::Error => base,
            TypeKind::Vector(element, len) => self.build_swizzle(base, element, len, name, at, span),
            TypeKind::Record(record) if self.require_complete(self.ty(base), at, "the object of this member") => {
                let mut object = self.materialize(base);
                let mut record = record;
                // A member of an anonymous member is found under that member.
                while let Some(field) = self.members.find(record, name) {
                    object = self.build_field(object, field, span);
                    match self.unit.types.record(self.unit.types[field].ty) {
                        Some(inner) if self.unit.types[field].name.is_empty() => record = inner,
                        _ => return object,
                    }
                }
                self.no_such_field(record, name, at);
                self.error_expr(span)
            }
            TypeKind::Record(_) => self.error_expr(span),
            kind => {
                let diagnostic = error!(self, at, "{} has no members: it is not a struct, a union or a vector", base);
                if let (TypeKind::Pointer(_), false) = (kind, arrow) {
                    diagnostic.help("use '->' with a pointer");
                }
                self.error_expr(span)
            }
        }
    }

    pub(crate) fn arrow_target(&mut self, base: ExprId, at: Span) -> ExprId {
        let pointer = self.rvalue(base);
        match self.kind_of(pointer) {
            TypeKind::Error => pointer,
            TypeKind::Pointer(pointee) => self.lvalue(ExprKind::Deref(pointer), pointee, self.span_of(base)),
            _ => {
                error!(self, at, "'->' needs a pointer, not {}", pointer)
                    .help("use '.' with a struct, a union or a vector");
                self.error_expr(at)
            }
        }
    }

    /// A field of a place.
    pub(crate) fn build_field(&mut self, base: ExprId, field: FieldId, span: Span) -> ExprId {
        let object = self.unit[base];
        let ty = self.unit.types[field].ty.qualified(object.ty.qualifiers());
        self.add_expr(ExprKind::Member { base, field }, ty, object.category, span)
    }

    #[cold]
    pub(crate) fn no_such_field(&mut self, record: RecordId, name: Name, at: Span) {
        if self.members.is_damaged(record) {
            return;
        }
        let (types, names) = (&self.unit.types, &self.session.names);
        let near = nearest(&names.text(name), types[record].fields.iter().map(|&field| names.text(types[field].name)))
            .map(Into::into);
        let ty = self.unit.types.intern(TypeKind::Record(record));
        suggest(error!(self, at, "{} has no member called {}", ty, name), at, near);
    }
}
