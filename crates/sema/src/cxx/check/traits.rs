//! The questions about types that a type-traits library cannot answer by itself (C++17 23.15.4).

use oxcl_ast::{Category, ExprId, Node, QualType, Reference, TypeKind};
use oxcl_base::{AddressSpace, Span};

use super::Form;
use crate::{
    Sema,
    check::Infix,
    cxx::class::{ClassFlags as C, Special},
};

type Test = fn(&mut Sema<'_, '_>, &[QualType]) -> bool;

/// Each trait, how many types it takes (0 for any number but none), whether it needs them complete, and its test.
pub(in crate::cxx) const TRAITS: &[(&str, usize, bool, Test)] = &[
    ("__is_same", 2, false, |s, t| s.unit.types.canonical(t[0]) == s.unit.types.canonical(t[1])),
    ("__is_same_as", 2, false, |s, t| s.unit.types.canonical(t[0]) == s.unit.types.canonical(t[1])),
    ("__is_class", 1, false, |s, t| s.unit.types.record(t[0]).is_some_and(|it| !s.unit.types[it].is_union)),
    ("__is_union", 1, false, |s, t| s.unit.types.record(t[0]).is_some_and(|it| s.unit.types[it].is_union)),
    ("__is_enum", 1, false, |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::Enum(_))),
    ("__is_scoped_enum", 1, false, |s, t| s.is_scoped_enum(t[0])),
    ("__is_void", 1, false, |s, t| s.unit.types.is_void(t[0])),
    ("__is_const", 1, false, |_, t| t[0].is_const()),
    ("__is_volatile", 1, false, |_, t| t[0].is_volatile()),
    ("__is_array", 1, false, |s, t| s.unit.types.element(t[0]).is_some()),
    ("__is_function", 1, false, |s, t| s.is_function(t[0])),
    ("__is_pointer", 1, false, |s, t| s.unit.types.pointee(t[0]).is_some()),
    ("__is_member_pointer", 1, false, |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::MemberPointer(..))),
    ("__is_reference", 1, false, |s, t| s.unit.types.referent(t[0]).is_some()),
    ("__is_lvalue_reference", 1, false, |s, t| {
        matches!(s.unit.types.kind(t[0]), TypeKind::Reference(_, Reference::LValue))
    }),
    ("__is_rvalue_reference", 1, false, |s, t| {
        matches!(s.unit.types.kind(t[0]), TypeKind::Reference(_, Reference::RValue))
    }),
    ("__is_arithmetic", 1, false, |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::Scalar(_))),
    ("__is_integral", 1, false, |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::Scalar(it) if it.is_integer())),
    ("__is_floating_point", 1, false, |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::Scalar(it) if it.is_float())),
    (
        "__is_signed",
        1,
        false,
        |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::Scalar(it) if it.is_float() || it.is_signed_integer()),
    ),
    (
        "__is_unsigned",
        1,
        false,
        |s, t| matches!(s.unit.types.kind(t[0]), TypeKind::Scalar(it) if it.is_integer() && !it.is_signed_integer()),
    ),
    ("__is_scalar", 1, false, |s, t| {
        s.is_object(t[0]) && !s.unit.types.is_aggregate(t[0]) && !s.unit.types.is_vector(t[0])
    }),
    ("__is_object", 1, false, |s, t| s.is_object(t[0])),
    // C++ for OpenCL has no virtual functions.
    ("__is_abstract", 1, true, |_, _| false),
    ("__is_polymorphic", 1, true, |_, _| false),
    ("__has_virtual_destructor", 1, true, |_, _| false),
    ("__is_aggregate", 1, true, |s, t| {
        s.unit
            .types
            .record(t[0])
            .map_or(s.unit.types.is_aggregate(t[0]) || s.unit.types.is_vector(t[0]), |it| s.is_aggregate_class(it))
    }),
    ("__is_empty", 1, true, |s, t| {
        s.unit.types.record(t[0]).is_some_and(|it| !s.unit.types[it].is_union) && s.has_class_flag(t[0], C::EMPTY)
    }),
    ("__is_final", 1, true, |s, t| s.unit.types.record(t[0]).is_some() && s.has_class_flag(t[0], C::FINAL)),
    ("__is_standard_layout", 1, true, |s, t| s.is_object(t[0]) && !s.has_class_flag(t[0], C::MIXED_LAYOUT)),
    ("__is_pod", 1, true, |s, t| s.is_pod(t[0])),
    ("__is_trivial", 1, true, |s, t| s.is_trivial(t[0])),
    ("__is_trivially_copyable", 1, true, |s, t| s.is_trivially_copyable(t[0])),
    ("__is_literal_type", 1, true, |s, t| s.is_literal(t[0])),
    ("__is_literal", 1, true, |s, t| s.is_literal(t[0])),
    ("__has_unique_object_representations", 1, true, |s, t| s.is_trivially_copyable(t[0]) && s.has_no_spare_bits(t[0])),
    ("__has_trivial_constructor", 1, true, |s, t| s.has_trivial(t[0], Special::Default)),
    ("__has_trivial_copy", 1, true, |s, t| s.has_trivial(t[0], Special::Copy)),
    ("__has_trivial_assign", 1, true, |s, t| !t[0].is_const() && s.has_trivial(t[0], Special::CopyAssign)),
    ("__has_trivial_destructor", 1, true, |s, t| s.has_trivial(t[0], Special::Destroy)),
    ("__is_base_of", 2, false, |s, t| {
        s.unit.types.record(t[0]).is_some_and(|it| !s.unit.types[it].is_union) && s.derivation(t[1], t[0]).is_some()
    }),
    ("__is_convertible", 2, false, |s, t| s.try_converting(t[0], t[1]).is_some()),
    ("__is_convertible_to", 2, false, |s, t| s.try_converting(t[0], t[1]).is_some()),
    ("__is_nothrow_convertible", 2, false, |s, t| s.try_converting(t[0], t[1]).is_some_and(|it| s.never_throws(it))),
    ("__is_constructible", 0, true, |s, t| s.try_constructing(t).is_some()),
    ("__is_nothrow_constructible", 0, true, |s, t| s.try_constructing(t).is_some_and(|it| s.never_throws(it))),
    ("__is_trivially_constructible", 0, true, |s, t| {
        s.try_constructing(t).is_some_and(|it| s.calls_in(Node::Expr(it)).is_empty())
    }),
    ("__is_assignable", 2, true, |s, t| s.try_assigning(t[0], t[1]).is_some()),
    ("__is_nothrow_assignable", 2, true, |s, t| s.try_assigning(t[0], t[1]).is_some_and(|it| s.never_throws(it))),
    ("__is_trivially_assignable", 2, true, |s, t| {
        s.try_assigning(t[0], t[1]).is_some_and(|it| s.calls_in(Node::Expr(it)).is_empty())
    }),
    ("__is_destructible", 1, true, |s, t| s.try_destroying(t[0]).is_some()),
    ("__is_nothrow_destructible", 1, true, |s, t| s.try_destroying(t[0]).is_some_and(|it| s.never_throws(it))),
    ("__is_trivially_destructible", 1, true, |s, t| {
        s.try_destroying(t[0]).is_some_and(|it| s.calls_in(Node::Expr(it)).is_empty())
    }),
];

type Transform = fn(&mut Sema<'_, '_>, QualType, Span) -> QualType;

/// The traits that give a type.
pub(in crate::cxx) const TRANSFORMS: &[(&str, Transform)] =
    &[("__underlying_type", |s, ty, span| match (s.unit.types.kind(ty), s.unit.types.scalar(ty)) {
        (TypeKind::Enum(_), Some(scalar)) => QualType::scalar(scalar),
        _ => s.invalid_type(span, text!(s, "{} is not a complete enumeration", ty)),
    })];

/// For `__has_builtin`.
pub(crate) fn is_trait(name: &[u8]) -> bool {
    let names = TRAITS.iter().map(|row| row.0).chain(TRANSFORMS.iter().map(|row| row.0));
    names
        .chain(["__make_integer_seq", "__type_pack_element", "__builtin_addressof"])
        .any(|known| known.as_bytes() == name)
}

impl Sema<'_, '_> {
    pub(in crate::cxx) fn build_trait(&mut self, index: usize, types: &[QualType], span: Span) -> ExprId {
        let (name, arity, needs_complete, test) = TRAITS[index];
        if types.iter().any(|ty| ty.is_error()) {
            return self.error_expr(span);
        }
        if types.iter().any(|&ty| self.unit.types.is_dependent(ty)) {
            let arguments: Vec<_> =
                types.iter().map(|&ty| oxcl_ast::Argument::Type(self.unit.types.canonical(ty))).collect();
            let arguments = self.unit.types.intern_arguments(&arguments);
            return self.dependent_expr(oxcl_ast::Term::Operation(name, arguments), span);
        }
        if types.is_empty() || (arity != 0 && types.len() != arity) {
            return invalid!(self, span, "'{name}' takes another number of types");
        }
        for &ty in types.iter().filter(|_| needs_complete) {
            let element = self.unit.types.innermost_element(ty);
            if self.unit.types.record(element).is_some()
                && !self.require_complete(element, span, "the operand of this trait")
            {
                return self.error_expr(span);
            }
        }
        // The answer must not depend on who asks, so no one's rights of access count.
        let holds = self.apart(|this| {
            this.scopes.leave_to(crate::scope::Scopes::FILE);
            this.unevaluated(|this| test(this, types))
        });
        self.int_literal(holds.into(), QualType::BOOL, span)
    }

    fn is_object(&self, ty: QualType) -> bool {
        !matches!(self.unit.types.kind(ty), TypeKind::Void | TypeKind::Function(_) | TypeKind::Reference(..))
    }

    fn has_trivial(&mut self, ty: QualType, special: Special) -> bool {
        let Some(record) = self.unit.types.record(self.unit.types.innermost_element(ty)) else {
            return self.is_object(ty)
                || (self.unit.types.referent(ty).is_some() && matches!(special, Special::Copy | Special::Destroy));
        };
        let members = self.special_members(record, special);
        !members.is_empty() && members.into_iter().all(|id| self.status(id).is_trivial)
    }

    fn is_trivially_copyable(&mut self, ty: QualType) -> bool {
        let Some(record) = self.unit.types.record(self.unit.types.innermost_element(ty)) else {
            return self.is_object(ty);
        };
        let members: Vec<_> = [Special::Copy, Special::Move, Special::CopyAssign, Special::MoveAssign]
            .into_iter()
            .flat_map(|it| self.special_members(record, it))
            .collect();
        members.into_iter().all(|id| self.status(id).is_deleted || self.status(id).is_trivial)
            && self.has_trivial(ty, Special::Destroy)
    }

    fn is_trivial(&mut self, ty: QualType) -> bool {
        !self.has_class_flag(ty, C::INHERITED) && self.is_object(ty)
            || (self.is_trivially_copyable(ty) && self.has_trivial(ty, Special::Default))
    }

    pub(super) fn is_pod(&mut self, ty: QualType) -> bool {
        // A const member takes the default constructor away, but leaves the class as C has it.
        let is_c_like = !self.has_class_flag(ty, C::SHARES_PADDING) && self.is_object(ty);
        is_c_like || (self.is_trivial(ty) && !self.has_class_flag(ty, C::MIXED_LAYOUT))
    }

    fn is_literal(&mut self, ty: QualType) -> bool {
        let Some(record) = self.unit.types.record(self.unit.types.innermost_element(ty)) else {
            return !self.is_function(ty);
        };
        let constructors = self.own_members(record, self.cpp.words.constructor, crate::cxx::lookup::Wanted::Anything);
        let has_constexpr = constructors.iter().any(|member| match member.entity {
            crate::scope::Entity::Function(id) => {
                self.unit[id].flags.contains(oxcl_ast::FunctionFlags::CONSTEXPR)
                    && !matches!(self.info(id).special, Some(Special::Copy | Special::Move))
            }
            _ => true,
        });
        (has_constexpr || self.is_aggregate_class(record)) && self.has_trivial(ty, Special::Destroy)
    }

    fn has_no_spare_bits(&self, ty: QualType) -> bool {
        let types = &self.unit.types;
        match types.kind(types.innermost_element(ty)) {
            TypeKind::Record(record) => {
                let fields = || {
                    types[record]
                        .fields
                        .iter()
                        .map(|&field| types[field])
                        .filter(|field| !field.is_base || types.data_size(field.ty) > 0)
                };
                let bits =
                    |field: oxcl_ast::Field| field.bits.map_or(types.size(field.ty) * 8, |bits| bits.width.into());
                let size = types[record].layout.map_or(0, |layout| layout.size * 8);
                let is_full = if types[record].is_union {
                    fields().all(|field| bits(field) == size)
                } else {
                    fields().map(bits).sum::<u64>() == size
                };
                is_full && fields().all(|field| self.has_no_spare_bits(field.ty))
            }
            TypeKind::Pointer(_) | TypeKind::MemberPointer(..) => true,
            _ => types.is_integer(types.innermost_element(ty)),
        }
    }

    /// `declval<T>()`.
    fn declval(&mut self, ty: QualType) -> Option<ExprId> {
        match self.unit.types.kind(ty) {
            TypeKind::Void => None,
            TypeKind::Reference(..) => Some(self.result_of_type(ty, Span::NONE)),
            TypeKind::Function(_) => Some(self.value_of_type(ty, Category::LValue, Span::NONE)),
            _ => Some(self.value_of_type(self.with_pointee_space(ty), Category::XValue, Span::NONE)),
        }
    }

    fn attempt(&mut self, build: impl FnOnce(&mut Self) -> ExprId) -> Option<ExprId> {
        self.trapping(build).ok().filter(|&value| !self.is_error(value))
    }

    fn try_converting(&mut self, from: QualType, to: QualType) -> Option<ExprId> {
        match (self.declval(from), self.unit.types.kind(to)) {
            (None, TypeKind::Void) => Some(self.int_literal(0, QualType::INT, Span::NONE)),
            (_, TypeKind::Void | TypeKind::Array(..) | TypeKind::Function(_)) => None,
            (value, _) => self.can_initialize(to.without_space(), &[value?], Form::Copy),
        }
    }

    fn try_constructing(&mut self, types: &[QualType]) -> Option<ExprId> {
        let ty = types[0].without_space();
        let args: Vec<_> = types[1..].iter().map(|&ty| self.declval(ty)).collect::<Option<_>>()?;
        self.unit.types.layout(ty)?;
        let value = self.can_initialize(ty, &args, Form::Direct)?;
        self.attempt(|this| if this.unit.types.referent(ty).is_some() { value } else { this.materialize(value) })
    }

    fn try_assigning(&mut self, to: QualType, from: QualType) -> Option<ExprId> {
        let (target, source) = (self.declval(to)?, self.declval(from)?);
        self.attempt(|this| this.build_infix(Infix::Assign, target, source, Span::NONE))
    }

    fn try_destroying(&mut self, ty: QualType) -> Option<ExprId> {
        self.unit.types.layout(ty)?;
        let object = self.unit.types.innermost_element(ty).in_space(AddressSpace::Private);
        self.attempt(|this| {
            let action =
                this.destruction(object, Span::NONE, &|this| this.value_of_type(object, Category::LValue, Span::NONE));
            action.unwrap_or_else(|| this.int_literal(0, QualType::INT, Span::NONE))
        })
    }

    pub(in crate::cxx) fn never_throws(&mut self, value: ExprId) -> bool {
        self.calls_in(Node::Expr(value)).into_iter().all(|function| self.is_noexcept(function))
    }
}
