//! Names as expressions (C++17 8.1.4).

use oxcl_ast::{Argument, Category, ExprId, ExprKind, Parent, QualType, Storage, Term, TypeKind, VarFlags, VarId};
use oxcl_base::{AddressSpace, List, Name, Span};

use super::Candidates;
use crate::{
    Sema,
    check::Pending,
    cxx::lookup::Found,
    scope::{Entity, Part},
};

impl Sema<'_, '_> {
    /// Notes that an expression is just the name of something declared with type `ty`, which `decltype` gives.
    #[inline]
    pub(super) fn named(&mut self, expr: ExprId, ty: QualType) -> ExprId {
        self.cpp.here.last_name = Some((expr, ty));
        expr
    }

    pub(in crate::cxx) fn candidates_expression(
        &mut self,
        name: Name,
        found: Found,
        arguments: Option<List<Argument>>,
        object: Option<ExprId>,
        is_open: bool,
        span: Span,
    ) -> ExprId {
        let is_unknown = arguments.is_some_and(|list| self.unit.types.is_dependent_argument(Argument::Pack(list)));
        let candidates = Candidates { name, members: found.members, arguments, object, naming: found.naming, is_open };
        let expr = self.add_pending(Pending::Candidates(Box::new(candidates)), span);
        if is_unknown && let Argument::Term(term) = self.as_argument(expr) {
            if found.naming.is_some() && object.is_none() {
                self.this_object(span, false);
            }
            return self.dependent_expr(self.unit.types[term], span);
        }
        expr
    }

    /// A name with no object before it, once lookup has found something.
    pub(in crate::cxx) fn build_found(
        &mut self,
        found: Found,
        name: Name,
        arguments: Option<List<Argument>>,
        is_open: bool,
        span: Span,
    ) -> ExprId {
        let member = found.members[0];
        if !self.is_unambiguous(&found, name, span) {
            return self.error_expr(span);
        }
        if self.is_overloadable(member.entity) {
            let is_open = is_open && !found.is_local && found.naming.is_none();
            return self.candidates_expression(name, found, arguments, None, is_open, span);
        }
        let (Entity::Field(field), Some(class)) = (member.entity, member.class) else {
            self.check_named_access(member, found.naming, name, span);
            return self.entity_expression(member.entity, name, span);
        };
        let implied = self.implied_object(class, span);
        self.check_named_access(
            member,
            implied.and_then(|it| self.unit.types.record(self.ty(it))).or(found.naming),
            name,
            span,
        );
        let object = match implied {
            _ if self.in_pattern() && implied.is_none() => return self.dependent_expr(Term::Name(name), span),
            Some(implied) if self.cpp.here.unevaluated > 0 => implied,
            Some(_) => self.this_object(span, true).unwrap_or_else(|| self.error_expr(span)),
            None if self.cpp.here.unevaluated > 0 => self.value_of_type(
                self.unit.types.record_type(class).in_space(self.features.default_pointee_space()),
                Category::LValue,
                span,
            ),
            None => return invalid!(self, span, "the field {} needs an object", name),
        };
        let object = match found.naming.filter(|&naming| naming != class && !self.is_error(object) && implied.is_some())
        {
            Some(naming) if self.derivation(self.ty(object), self.unit.types.record_type(naming)).is_some() => {
                self.convert_to_base(object, self.unit.types.record_type(naming), false)
            }
            _ => object,
        };
        if self.is_error(object) { object } else { self.field_of(object, field, Some(class), span) }
    }

    /// For what needs no object and cannot be overloaded.
    pub(in crate::cxx) fn entity_expression(&mut self, entity: Entity, name: Name, span: Span) -> ExprId {
        match entity {
            Entity::Var(var) => {
                let expr = self.build_var(var, span);
                self.named(expr, self.unit[var].ty)
            }
            Entity::Enumerator { ty, value } => self.int_literal(value, ty, span),
            Entity::Unknown(term, _) => self.dependent_expr(self.unit.types[term], span),
            Entity::Part(var, part) => self.build_part(var, part, span),
            Entity::Template(_) => invalid!(self, span, "the template {} needs its arguments here", name),
            Entity::Namespace(_) => invalid!(self, span, "expected an expression, found the namespace {}", name),
            _ => invalid!(self, span, "expected an expression, found the type {}", name),
        }
    }

    /// A structured binding, or a member of an anonymous union.
    fn build_part(&mut self, var: VarId, part: Part, span: Span) -> ExprId {
        let object = self.build_var(var, span);
        if self.is_error(object) || self.is_dependent(object) {
            return object;
        }
        let (place, declared) = match part {
            Part::Field(field) => {
                (self.field_of(object, field, self.unit.types.record(self.ty(object)), span), self.unit.types[field].ty)
            }
            Part::Element(index) => {
                let index = self.size_literal(index.into(), span);
                let place = self.build_index(object, index, span);
                (place, self.ty(place))
            }
            Part::Whole(ty) => return self.named(object, ty),
        };
        let is_reference = self.unit.types.referent(declared).is_some();
        self.named(place, if is_reference { declared } else { self.ty(place).without_space() })
    }

    #[inline]
    pub(crate) fn cxx_variable(&mut self, id: VarId, span: Span) -> ExprId {
        if self.unit[id].storage == Storage::Static && matches!(self.unit[id].origin.parent, Parent::Record(_)) {
            self.require_variable(id, span);
        }
        let var = &mut self.unit[id];
        var.flags |= VarFlags::REFERENCED;
        let oxcl_ast::Var { ty, flags, storage, owner, name, .. } = *var;
        let place = match () {
            () if flags.contains(VarFlags::INVALID) => return self.error_expr(span),
            () if storage != Storage::Static
                && owner.is_some()
                && (owner != self.body_function() || flags.contains(VarFlags::INIT_CAPTURE)) =>
            {
                self.outer_variable(id, span)
            }
            () => self.lvalue(ExprKind::Var(id), ty, span),
        };
        if self.unit.types.is_dependent(ty) || flags.contains(VarFlags::DEPENDENT) {
            return self
                .dependent_expr(self.parameter_position(id).map_or(Term::Name(name), Term::FunctionParameter), span);
        }
        self.through_reference(place)
    }

    /// A constant that a lambda or a local class reads without capturing it.
    pub(super) fn outer_constant(&mut self, id: VarId, span: Span) -> Option<ExprId> {
        let ty = self.unit[id].ty;
        let is_integer = matches!(self.unit.types.kind(ty), TypeKind::Scalar(_) | TypeKind::Enum(_))
            && self.unit.types.is_integer(ty);
        if !ty.is_const() || !(is_integer || self.unit[id].flags.contains(VarFlags::CONSTEXPR)) {
            return None;
        }
        let data = self.known_value(id)?;
        let value = self.constant_expression(data, ty, span);
        let ty = ty.in_space(AddressSpace::Private);
        let copy = self.hidden_var(ty, value, span);
        Some(self.lvalue(ExprKind::Temporary(copy), ty, span))
    }
}
