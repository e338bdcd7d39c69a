//! Binding references (C++17 11.6.3; C++ for OpenCL, "References").

use oxcl_ast::{Cast, Category, ExprId, ExprKind, QualType, Reference, TypeKind};
use oxcl_base::AddressSpace;

use super::Form;
use crate::{
    Sema,
    check::{Pending, Purpose, contains},
};

impl Sema<'_, '_> {
    /// The object that a variable or a field stands for: itself, or what it refers to.
    #[inline]
    pub(crate) fn through_reference(&mut self, place: ExprId) -> ExprId {
        let Some(referent) = self.unit.types.referent(self.ty(place)) else { return place };
        let pointer = self.unit.types.pointer_to(referent);
        let value = self.cast_node(Cast::Load, place, pointer);
        self.lvalue(ExprKind::Deref(value), referent, self.span_of(place))
    }

    /// The `x` of `{x}`, if a reference to `referent` binds to it as it would without the braces.
    pub(super) fn lone_related_item(&mut self, arg: ExprId, referent: QualType) -> Option<ExprId> {
        let &Pending::Braces(items) = self.pending(arg)? else { return None };
        let [only] = self.unit[items][..] else { return None };
        (self.pending(only).is_none() && self.derivation(self.ty(only), referent).is_some()).then_some(only)
    }

    /// The pointer that a reference of type `ty` is to hold.
    pub(super) fn bind_reference(&mut self, ty: QualType, arg: ExprId, form: Form, purpose: Purpose) -> ExprId {
        let TypeKind::Reference(referent, kind) = self.unit.types.kind(ty) else { return arg };
        let (arg, span) = (self.single_function(arg), self.span_of(arg));
        if let Some(only) = self.lone_related_item(arg, referent) {
            return self.bind_reference(ty, only, form, purpose);
        }
        let from = self.ty(arg);
        let is_related = self.pending(arg).is_none() && self.derivation(from, referent).is_some();
        if !is_related && self.unit.types.record(from).is_some() {
            let value = self.user_conversion(arg, ty, form, purpose);
            return if self.is_error(value) { value } else { self.bind_reference(ty, value, form, purpose) };
        }
        if self.sequence(arg, ty, true).is_none() && (is_related || !Self::binds_temporaries(referent, kind)) {
            return self.refuse_binding(ty, referent, kind, arg, is_related, purpose);
        }
        let place = match () {
            () if is_related && (self.is_function(from) || (self.unit[arg].is_place() && self.is_addressable(arg))) => {
                arg
            }
            () if is_related && self.unit.types.is_aggregate(from) => self.materialize(arg),
            () => match self.initialize_object(referent.unqualified(), &[arg], Form::Copy, purpose, span) {
                value if self.is_error(value) => return value,
                value => self.materialize(value),
            },
        };
        let place = if is_related { self.convert_to_base(place, referent, true) } else { place };
        if self.is_error(place) {
            return place;
        }
        let (address, pointer) = (self.address_of(place, span), self.unit.types.pointer_to(referent));
        self.as_pointer(address, pointer)
    }

    #[cold]
    fn refuse_binding(
        &mut self,
        ty: QualType,
        referent: QualType,
        kind: Reference,
        arg: ExprId,
        is_related: bool,
        purpose: Purpose,
    ) -> ExprId {
        let oxcl_ast::Expr { ty: from, category, span, .. } = self.unit[arg];
        let is_direct = is_related && category != Category::PrValue && self.is_addressable(arg);
        let space = if is_direct { from.space() } else { Some(AddressSpace::Private) };
        let (what, help) = match space.zip(referent.space()) {
            _ if is_related && !referent.qualifiers().includes(from.qualifiers()) => {
                (text!(self, "{}, which would lose its qualifiers", from), "make the reference const".to_owned())
            }
            _ if is_related && category == Category::LValue && kind == Reference::RValue => {
                ("an lvalue".to_owned(), "cast it to an rvalue reference to move from it".to_owned())
            }
            Some((have, want))
                if !contains(Some(want), Some(have))
                    && (is_direct || referent.is_const() || kind == Reference::RValue) =>
            {
                let object = if is_direct { "an object" } else { "a temporary" };
                (
                    format!("{object} in the {have} address space, as it refers to {want} memory"),
                    format!("declare the reference with '{have}'"),
                )
            }
            _ if is_related && category == Category::LValue => (
                "a bit-field or a vector's component".to_owned(),
                "copy it to a variable, or make the reference const".to_owned(),
            ),
            _ if is_related || self.pending(arg).is_some() => {
                ("a temporary".to_owned(), "make the reference const".to_owned())
            }
            _ => (
                text!(self, "a value of the unrelated type {}", from),
                "a reference that is not const needs an object of its own type".to_owned(),
            ),
        };
        let diagnostic = error!(self, span, "a reference of type {} cannot bind to {what}", ty.unqualified());
        diagnostic.help(help);
        crate::check::note_parameter(diagnostic, purpose);
        self.error_expr(span)
    }
}
