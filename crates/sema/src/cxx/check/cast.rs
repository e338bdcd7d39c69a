//! Casts (C++17 8.2.3, 8.2.9 to 8.2.11, 8.4; C++ for OpenCL, "Casts").

use oxcl_ast::{Cast, Category, ExprId, ExprKind, QualType, Reference, TypeKind};
use oxcl_base::Span;

use super::Form;
use crate::{
    Sema,
    check::{Pending, Purpose, contains},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CastKind {
    Static,
    Const,
    Reinterpret,
    AddressSpace,
    /// `(T)x`, or `T(x)`.
    Any,
}

impl CastKind {
    fn spelling(self) -> &'static str {
        ["static_cast", "const_cast", "reinterpret_cast", "addrspace_cast", "cast"][self as usize]
    }
}

impl Sema<'_, '_> {
    pub(crate) fn c_style_cast(&mut self, ty: QualType, operand: ExprId, span: Span) -> ExprId {
        self.build_named_cast(CastKind::Any, ty, operand, span)
    }

    /// `T(args)` or `T{args}`.
    pub(crate) fn build_construction(&mut self, ty: QualType, args: &[ExprId], span: Span) -> ExprId {
        let ty = if self.has_placeholder(ty) { self.deduce_placeholder(ty, args, Form::Direct, span) } else { ty };
        let braces = if let &[only] = args
            && let Some(&Pending::Braces(items)) = self.pending(only)
        {
            Some(items)
        } else {
            None
        };
        if self.unit.types.is_dependent(ty) || self.any_dependent(args) {
            let operands = braces.map_or(args, |items| &self.unit[items]).to_vec();
            return self.dependent_operation(
                if braces.is_some() { "cast{}" } else { "cast" },
                Some(ty),
                &operands,
                span,
            );
        }
        match args {
            &[only] if braces.is_none() => self.c_style_cast(ty, only, span),
            _ if self.unit.types.is_void(ty) && (args.is_empty() || braces.is_some_and(|items| items.is_empty())) => {
                self.value_initialize(ty, span)
            }
            [_, _, ..] if self.unit.types.is_vector(ty) => {
                let name = self.spell(ty);
                error!(self, span, "a vector is not constructed from several values in parentheses")
                    .help(format!("write '({name})(...)' or '{name}{{...}}'"));
                self.error_expr(span)
            }
            _ => {
                let value = self.initialize_object(ty.without_space(), args, Form::Direct, Purpose::Initialize, span);
                self.cast_result(value, ty, span)
            }
        }
    }

    fn cast_result(&mut self, value: ExprId, ty: QualType, span: Span) -> ExprId {
        let result = match self.unit.types.kind(ty) {
            TypeKind::Reference(..) => self.referred(value, ty),
            TypeKind::Record(_) | TypeKind::Array(..) => value,
            _ => return self.explicit(value, ty, span),
        };
        self.unit[result].span = span;
        self.cpp.here.last_name = None;
        result
    }

    pub(in crate::cxx) fn build_named_cast(
        &mut self,
        kind: CastKind,
        ty: QualType,
        operand: ExprId,
        span: Span,
    ) -> ExprId {
        if ty.is_error() || self.is_error(operand) {
            return self.error_expr(span);
        }
        if self.unit.types.is_dependent(ty) || self.is_dependent(operand) {
            return self.dependent_operation(kind.spelling(), Some(ty), &[operand], span);
        }
        let (operand, to) = (self.single_function(operand), ty.unqualified());
        let is_class = |ty| self.unit.types.record(ty).is_some();
        let may_convert = matches!(kind, CastKind::Static | CastKind::Any);
        let value = match self.unit.types.kind(to) {
            TypeKind::Void if may_convert => self.cast_value(to, operand, span),
            TypeKind::Reference(referent, reference) => {
                self.cast_to_reference(kind, to, referent, reference, operand, span)
            }
            _ if may_convert && (is_class(to) || is_class(self.ty(operand))) => {
                self.initialize_object(to, &[operand], Form::Direct, Purpose::Initialize, span)
            }
            _ => {
                let value = self.rvalue(operand);
                self.cast_scalar(kind, to, value, span)
            }
        };
        self.cast_result(value, ty, span)
    }

    fn cast_to_reference(
        &mut self,
        kind: CastKind,
        to: QualType,
        referent: QualType,
        reference: Reference,
        operand: ExprId,
        span: Span,
    ) -> ExprId {
        let from = self.ty(operand);
        let is_related = self.derivation(from, referent).or_else(|| self.derivation(referent, from)).is_some();
        let is_place = self.unit[operand].is_place() && self.is_addressable(operand);
        let fits_category =
            self.unit[operand].category == Category::LValue || reference == Reference::RValue || referent.is_const();
        let converts = match kind {
            CastKind::Static => !is_related || !is_place,
            CastKind::Any => !is_place || (!is_related && self.sequence(operand, to, true).is_some()),
            _ => false,
        };
        if converts && !(is_related && self.unit.types.record(from).is_some() && fits_category) {
            return self.initialize_object(to, &[operand], Form::Direct, Purpose::Initialize, span);
        }
        let operand = if self.unit.types.record(from).is_some() { self.materialize(operand) } else { operand };
        if !fits_category || !self.unit[operand].is_place() || !self.is_addressable(operand) {
            return invalid!(self, span, "only an object that has an address can be cast to {}", to);
        }
        let (address, pointer) = (self.address_of(operand, span), self.unit.types.pointer_to(referent));
        self.cast_scalar(kind, pointer, address, span)
    }

    /// From a prvalue that is no class.
    fn cast_scalar(&mut self, kind: CastKind, to: QualType, value: ExprId, span: Span) -> ExprId {
        use TypeKind::{Enum, MemberPointer, NullPointer, Pointer, Scalar, Vector};
        let from = self.ty(value);
        let (is_static, is_bitwise) =
            (matches!(kind, CastKind::Static | CastKind::Any), matches!(kind, CastKind::Reinterpret | CastKind::Any));
        let types = &self.unit.types;
        let (from_integer, to_integer, same_size) =
            (types.is_integer(from), types.is_integer(to), types.size(from) == types.size(to));
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Error, _) => value,
            (Pointer(a), Pointer(b)) => self.cast_between_pointers(kind, value, (a, b), to, span),
            (Scalar(_) | Enum(_), Scalar(_) | Enum(_)) if is_static => self.cast_value(to, value, span),
            (NullPointer | MemberPointer(..), _) | (_, NullPointer | MemberPointer(..))
                if is_static && !(to_integer && to != QualType::BOOL) =>
            {
                self.convert_value(value, to, Form::Direct, Purpose::Initialize)
            }
            (NullPointer, _) if is_bitwise && to_integer => self.int_literal(0, to, span),
            (Vector(..), Vector(..) | Scalar(_)) if kind == CastKind::Reinterpret && same_size => {
                self.cast_node(Cast::Reinterpret, value, to)
            }
            (Vector(..), Vector(..)) if kind == CastKind::Any && same_size && !types.same(from, to) => {
                self.cast_node(Cast::Reinterpret, value, to)
            }
            (Pointer(_), _)
                if is_bitwise && to_integer && to != QualType::BOOL && types.size(to) < types.size(from) =>
            {
                invalid!(self, span, "{} is too small to hold a pointer", to)
            }
            _ if kind == CastKind::Any => self.cast_value(to, value, span),
            (Pointer(_), _) if is_bitwise && to_integer => self.cast_value(to, value, span),
            (_, Pointer(_)) if is_bitwise && from_integer => self.cast_node(Cast::IntToPointer, value, to),
            _ if is_bitwise && to_integer && types.same(from, to) => value,
            _ if is_static && self.standard_sequence(value, to).is_some() => {
                self.convert_value(value, to, Form::Direct, Purpose::Initialize)
            }
            _ => self.refuse_named_cast(kind, from, to, "", span),
        }
    }

    fn cast_between_pointers(
        &mut self,
        kind: CastKind,
        value: ExprId,
        (from, to): (QualType, QualType),
        ty: QualType,
        span: Span,
    ) -> ExprId {
        let overlaps = contains(from.space(), to.space()) || contains(to.space(), from.space());
        let (up, down) = (self.derivation(from, to), self.derivation(to, from));
        let types = &self.unit.types;
        let problem = match kind {
            CastKind::Any if !overlaps => return self.cast_value(ty, value, span),
            CastKind::Any => "",
            _ if !overlaps && from.space().is_some() && to.space().is_some() => "their address spaces do not overlap",
            CastKind::AddressSpace if !types.same(from, to) || from.qualifiers().cvr() != to.qualifiers().cvr() => {
                "it changes nothing but the outermost address space"
            }
            CastKind::AddressSpace => "",
            _ if overlaps && !contains(to.space(), from.space()) => {
                "only 'addrspace_cast' converts out of the generic address space"
            }
            CastKind::Const if !self.differ_in_qualifiers(from, to) => "it changes nothing but 'const' and 'volatile'",
            CastKind::Const => "",
            _ if !to.qualifiers().includes(from.qualifiers()) => "only 'const_cast' takes qualifiers away",
            CastKind::Static if down.is_none() && !types.is_void(from) && self.pointer_sequence(from, to).is_none() => {
                "they point to unrelated types"
            }
            _ => "",
        };
        if problem.is_empty() && matches!(kind, CastKind::Reinterpret | CastKind::Any) {
            self.warn_of_nested_space(from, to, span);
        }
        let is_checked = kind == CastKind::Static;
        match (kind, up, down) {
            _ if !problem.is_empty() => self.refuse_named_cast(kind, self.ty(value), ty, problem, span),
            (CastKind::Static | CastKind::Any, Some(1..), _) => self.upcast_pointer(value, from, to, ty, is_checked),
            (CastKind::Static | CastKind::Any, _, Some(1..)) => match self.usable_base_path(to, from, is_checked, span)
            {
                Some(path) => self.rebased_pointer(value, -self.path_offset(&path), ty),
                None => self.error_expr(span),
            },
            _ if matches!(self.unit[value].kind, ExprKind::Zero) => self.prvalue(ExprKind::Zero, ty, span),
            _ => self.as_pointer(value, ty),
        }
    }

    fn differ_in_qualifiers(&self, a: QualType, b: QualType) -> bool {
        let types = &self.unit.types;
        types.same(a, b)
            || types
                .pointee(a)
                .zip(types.pointee(b))
                .is_some_and(|(a, b)| a.space() == b.space() && self.differ_in_qualifiers(a, b))
    }

    #[cold]
    fn refuse_named_cast(&mut self, kind: CastKind, from: QualType, to: QualType, why: &str, span: Span) -> ExprId {
        let (spelling, gap, help) =
            (kind.spelling(), if why.is_empty() { "" } else { ": " }, self.vector_conversion_help(from, to));
        error!(self, span, "'{spelling}' cannot convert {} to {}{gap}{why}", from, to).help = help;
        self.error_expr(span)
    }
}
