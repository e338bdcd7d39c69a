//! Placement `new` (C++17 8.3.4), the only kind that C++ for OpenCL has.

use oxcl_ast::{Cast, ExprId, ExprKind, QualType};
use oxcl_base::Span;

use super::Form;
use crate::{
    Sema,
    check::Purpose,
    cxx::lookup::{Qualifier, Wanted},
    scope::Scopes,
};

impl Sema<'_, '_> {
    /// `new (placement) T(args)`. With no `args` the object is default-initialised.
    pub(in crate::cxx) fn build_new(
        &mut self,
        ty: QualType,
        placement: &[ExprId],
        args: Option<&[ExprId]>,
        is_global: bool,
        span: Span,
    ) -> ExprId {
        let ty = if self.has_placeholder(ty) {
            self.deduce_placeholder(ty, args.unwrap_or_default(), Form::Direct, span)
        } else {
            ty
        };
        if self.unit.types.is_dependent(ty)
            || self.any_dependent(placement)
            || self.any_dependent(args.unwrap_or_default())
        {
            return self.dependent_operation("new", Some(ty), &[placement, args.unwrap_or_default()].concat(), span);
        }
        if ty.is_error() || !self.require_complete(ty, span, "the new object") {
            return self.error_expr(span);
        }
        let element = self.unit.types.element(ty);
        let name = self.intern(if element.is_some() { "operator new[]" } else { "operator new" });
        let class = self.unit.types.record(element.unwrap_or(ty)).filter(|_| !is_global);
        let mut found = class.map(|record| self.lookup_member(record, name)).unwrap_or_default();
        if found.is_empty() {
            found = self.lookup_qualified(Qualifier::Namespace(Scopes::FILE), name, Wanted::Anything);
        }
        if found.is_empty() {
            let rule = if placement.is_empty() {
                "C++ for OpenCL has no heap, so 'new' needs a placement"
            } else {
                "this placement has no 'operator new'"
            };
            error!(self, span, "{rule}")
                .help("declare 'void *operator new(size_t, void *p) { return p; }', and write 'new (pointer) T'");
            return self.error_expr(span);
        }
        let size = self.size_literal(self.unit.types.size(ty), span);
        let callee = self.candidates_expression(name, found, None, None, false, span);
        let room = self.build_call(callee, &[&[size], placement].concat(), span);
        let Some(space) = self.unit.types.pointee_space(self.ty(room)) else { return self.error_expr(span) };
        let ty = ty.in_space(ty.space().unwrap_or(space));
        let value = match args {
            Some(args) => Some(self.initialize_object(ty, args, Form::Direct, Purpose::Initialize, span)),
            None => self.default_initialize(ty, span),
        };
        let (whole, result) =
            (self.unit.types.pointer_to(ty), self.unit.types.pointer_to(self.unit.types.element(ty).unwrap_or(ty)));
        let pointer = self.cast_node(Cast::Pointer, room, whole);
        match value {
            None => self.as_pointer(pointer, result),
            Some(value) if self.is_error(value) => value,
            Some(value) => self.with_value(pointer, |this, read| {
                let (first, second) = (read(this), read(this));
                let target = this.lvalue(ExprKind::Deref(first), ty, span);
                let (made, pointer) = (
                    this.prvalue(ExprKind::Initialize { target, value }, QualType::VOID, span),
                    this.as_pointer(second, result),
                );
                this.prvalue(ExprKind::Comma(made, pointer), result, span)
            }),
        }
    }
}
