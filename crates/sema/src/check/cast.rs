//! Casts (C99 6.5.4), compound literals and reinterpretation.

use oxcl_ast::{Cast, Element, ExprFlags, ExprId, ExprKind, Opaque, QualType, Scalar, Storage, TypeKind};
use oxcl_base::{AddressSpace, Span};

use super::convert::{Pointees, contains};
use crate::Sema;

impl Sema<'_, '_> {
    pub(crate) fn build_cast(&mut self, ty: QualType, operand: ExprId, span: Span) -> ExprId {
        if self.cxx {
            return self.c_style_cast(ty, operand, span);
        }
        let result = self.cast_value(ty.unqualified(), operand, span);
        self.explicit(result, ty, span)
    }

    /// Gives the result of a written conversion its type as spelled, and its whole span.
    pub(crate) fn explicit(&mut self, result: ExprId, ty: QualType, span: Span) -> ExprId {
        if self.is_error(result) {
            return result;
        }
        let is_fresh = matches!(
            self.unit[result].kind,
            ExprKind::Cast(..) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Zero
        );
        // A multiplication inside a cast must not fuse with an addition outside it.
        let result = if is_fresh { result } else { self.cast_node(Cast::Identity, result, ty) };
        let expr = &mut self.unit[result];
        (expr.ty, expr.span, expr.flags) = (ty.unqualified(), span, ExprFlags::EXPLICIT);
        result
    }

    pub(crate) fn cast_value(&mut self, to: QualType, operand: ExprId, span: Span) -> ExprId {
        use TypeKind::{Enum, Error, Pointer, Record, Vector, Void};
        let target = self.unit.types.kind(to);
        if target == Void {
            let operand = self.discard(operand);
            return self.cast_node(Cast::ToVoid, operand, to);
        }
        let operand = self.rvalue(operand);
        let types = &self.unit.types;
        let from = self.ty(operand);
        let (from_integer, to_integer) = (types.is_integer(from), types.is_integer(to));
        match (types.kind(from), target) {
            (Error, _) | (_, Error) => self.error_expr(span),
            (_, TypeKind::Scalar(Scalar::Half)) if !self.require_half(span, "casting to", to) => self.error_expr(span),
            (_, Enum(_) | Record(_)) if !self.require_complete(to, span, "this cast") => self.error_expr(span),
            (TypeKind::Scalar(_) | Enum(_), TypeKind::Scalar(_) | Enum(_)) => self.convert_scalar(operand, to),
            (TypeKind::Scalar(_) | Enum(_), Vector(..)) => self.splat(operand, to),
            (Pointer(from), Pointer(pointee)) => self.cast_pointer(operand, from, pointee, to, span),
            (_, Pointer(_) | TypeKind::Opaque(Opaque::Event)) if self.is_null_pointer(operand) => {
                self.prvalue(ExprKind::Zero, to, span)
            }
            (Pointer(_), TypeKind::Scalar(Scalar::Bool)) => self.cast_node(Cast::NotNull, operand, to),
            (Pointer(_), _) if to_integer => {
                self.warn_about_pointer_cast(operand, to, span);
                self.cast_node(Cast::PointerToInt, operand, to)
            }
            (_, Pointer(_)) if from_integer => {
                self.warn_about_pointer_cast(operand, to, span);
                self.cast_node(Cast::IntToPointer, operand, to)
            }
            (Vector(..) | Record(_) | TypeKind::Block(_), _) if self.unit.types.same(from, to) => operand,
            (_, Record(record)) if self.unit.types[record].is_union => self.cast_to_union(operand, record, to, span),
            _ => self.refuse_cast(operand, to, span),
        }
    }

    #[cold]
    fn refuse_cast(&mut self, operand: ExprId, to: QualType, span: Span) -> ExprId {
        let help = self.vector_conversion_help(self.ty(operand), to);
        error!(self, span, "cannot cast {} to {}", operand, to).help = help;
        self.error_expr(span)
    }

    fn cast_pointer(&mut self, operand: ExprId, from: QualType, pointee: QualType, to: QualType, span: Span) -> ExprId {
        if let (Some(a), Some(b)) = (from.space(), pointee.space())
            && !contains(Some(a), Some(b))
            && !contains(Some(b), Some(a))
        {
            let action = text!(self, "casting {} to {}", operand, to);
            self.unit[operand].span = span;
            return self.refuse_space_change(operand, &action, (a, b), false, None);
        }
        if self.is_null_pointer(operand) {
            return self.prvalue(ExprKind::Zero, to, span);
        }
        self.warn_of_nested_space(from, pointee, span);
        self.cast_node(Cast::Pointer, operand, to)
    }

    pub(crate) fn warn_of_nested_space(&mut self, from: QualType, to: QualType, span: Span) {
        if let Pointees::NestedSpace(a, b) = self.relate_pointees(from, to) {
            warning!(
                self,
                DiscardsQualifiers,
                span,
                "this cast changes the address space of a nested pointer from {a} to {b}"
            );
        }
    }

    /// A GNU extension: the operand initialises the field of its type.
    fn cast_to_union(&mut self, operand: ExprId, record: oxcl_ast::RecordId, to: QualType, span: Span) -> ExprId {
        let types = &self.unit.types;
        let field =
            types[record].fields.iter().map(|&field| types[field]).find(|field| types.same(field.ty, self.ty(operand)));
        let Some(field) = field else { return self.refuse_cast(operand, to, span) };
        let elements = self.unit.elements.add([Element { index: field.index, value: operand }]);
        self.prvalue(ExprKind::Aggregate(elements), to, span)
    }

    /// `as_type` (OpenCL C 3.0, "Reinterpreting Data As Another Type").
    pub(crate) fn build_reinterpretation(&mut self, to: QualType, operand: ExprId, span: Span) -> ExprId {
        if self.is_dependent(operand) || self.unit.types.is_dependent(to) {
            return self.dependent_operation("__builtin_astype", Some(to), &[operand], span);
        }
        let operand = self.rvalue(operand);
        if to.is_error() || self.is_error(operand) {
            return self.error_expr(span);
        }
        let types = &self.unit.types;
        let (from_size, to_size) = (types.size(self.ty(operand)), types.size(to));
        if from_size != to_size || to_size == 0 {
            return invalid!(
                self,
                span,
                "cannot reinterpret {} ({from_size} bytes) as {} ({to_size} bytes)",
                operand,
                to
            );
        }
        self.cast_node(Cast::Reinterpret, operand, to)
    }

    /// C99 6.5.2.5.
    pub(crate) fn build_compound_literal(&mut self, ty: QualType, list: ExprId, span: Span) -> ExprId {
        if self.cxx {
            return self.build_construction(ty, &[list], span);
        }
        if !self.bodies.is_empty() && ty.space().is_some_and(|space| space != AddressSpace::Private) {
            return invalid!(self, span, "a compound literal in a function cannot have an address space");
        }
        if !self.require_complete(self.unit.types.element(ty).unwrap_or(ty), span, "this compound literal") {
            return self.error_expr(span);
        }
        let init = self.initialize(ty, list);
        self.build_unnamed_object(self.ty(init).with_qualifiers(ty.qualifiers()), init, span)
    }

    /// An lvalue that starts as `init`. Outside a function it is static.
    pub(super) fn build_unnamed_object(&mut self, ty: QualType, init: ExprId, span: Span) -> ExprId {
        if !self.bodies.is_empty() {
            let ty = ty.in_space(AddressSpace::Private);
            let var = self.hidden_var(ty, init, span);
            return self.lvalue(ExprKind::Temporary(var), ty, span);
        }
        self.build_static_object(ty, init, span)
    }

    pub(crate) fn build_static_object(&mut self, ty: QualType, init: ExprId, span: Span) -> ExprId {
        let default = if self.features.global_variables { AddressSpace::Global } else { AddressSpace::Constant };
        let init = self.require_constant(init);
        let ty = if self.is_error(init) { QualType::ERROR } else { ty.in_space(ty.space().unwrap_or(default)) };
        let var = self.hidden_var(ty, init, span);
        self.unit[var].storage = Storage::Static;
        self.lvalue(ExprKind::Var(var), ty, span)
    }
}
