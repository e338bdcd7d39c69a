//! `this`, and the members of objects (C++17 8.2.5, 12.2.2).

use oxcl_ast::{Argument, Cast, Category, ExprId, ExprKind, FieldId, QualType, Qualifiers, RecordId, TypeKind};
use oxcl_base::{List, Name, Span};

use crate::{
    Sema,
    cxx::lookup::Found,
    limits,
    scope::{Entity, Horizon, ScopeKind},
};

impl Sema<'_, '_> {
    fn this_entity(&self) -> Option<Entity> {
        let scopes =
            self.scopes.outwards(self.scopes.current()).take_while(|&id| self.scopes[id].kind != ScopeKind::Class);
        scopes
            .filter_map(|id| self.scopes.bindings_in(id, self.cpp.words.this, Horizon::NONE).next())
            .map(|binding| binding.entity)
            .next()
    }

    pub(in crate::cxx) fn this_variable(&self) -> Option<oxcl_ast::VarId> {
        if let Entity::Var(this) = self.this_entity()? { Some(this) } else { None }
    }

    /// `*this`. Without `is_needed`, nothing is reported if there is none or it cannot be captured.
    pub(in crate::cxx) fn this_object(&mut self, span: Span, is_needed: bool) -> Option<ExprId> {
        match self.this_entity() {
            Some(Entity::Var(this)) => {
                let pointer = if is_needed {
                    self.build_var(this, span)
                } else {
                    self.trapping(|it| it.build_var(this, span)).ok()?
                };
                if self.is_dependent(pointer) || self.unit.types.record(self.ty(pointer)).is_some() {
                    return Some(pointer);
                }
                let pointer = self.rvalue(pointer);
                let pointee = self.unit.types.pointee(self.ty(pointer)).unwrap_or(QualType::ERROR);
                Some(self.lvalue(ExprKind::Deref(pointer), pointee, span))
            }
            Some(Entity::Initialized(record)) if !self.in_lambda() => {
                let ty = self.class_type(record).in_space(self.features.default_pointee_space());
                Some(self.lvalue(ExprKind::Initialized, ty, span))
            }
            _ => is_needed.then(|| invalid!(self, span, "there is no 'this' here")),
        }
    }

    pub(in crate::cxx) fn build_this(&mut self, span: Span) -> ExprId {
        match self.this_object(span, true) {
            Some(object) if self.is_dependent(object) => object,
            Some(object) if !self.is_error(object) => self.address_of(object, span),
            _ => self.error_expr(span),
        }
    }

    /// A stand-in for `*this`, if that can be the object of a member of `class`. It captures nothing.
    pub(super) fn implied_object(&mut self, class: RecordId, span: Span) -> Option<ExprId> {
        let ty = match self.this_entity()? {
            Entity::Var(this) => self.captured_object_type(this).or(self.unit.types.pointee(self.unit[this].ty))?,
            Entity::Initialized(record) => self.class_type(record).in_space(self.features.default_pointee_space()),
            _ => return None,
        };
        self.derivation(ty, self.unit.types.record_type(class))?;
        Some(self.value_of_type(ty, Category::LValue, span))
    }

    /// What `base->` names, through any number of `operator->`.
    pub(in crate::cxx) fn arrow_object(&mut self, mut base: ExprId, at: Span) -> ExprId {
        for _ in 0..limits::INSTANTIATION_DEPTH {
            if self.unit.types.record(self.ty(base)).is_none() {
                return self.arrow_target(base, at);
            }
            base = self.member_operator("->", base, &[], at, self.span_of(base).to(at));
        }
        invalid!(self, at, "'operator->' never gives a pointer")
    }

    /// A field of a place, or of an anonymous member of it.
    pub(in crate::cxx) fn field_within(&mut self, object: ExprId, field: FieldId, span: Span) -> ExprId {
        let oxcl_ast::Field { name, record: holder, .. } = self.unit.types[field];
        let mut object = object;
        while let Some(record) = self.unit.types.record(self.ty(object)).filter(|&record| record != holder)
            && let Some(step) = self.members.find(record, name)
        {
            object = self.build_field(object, step, span);
        }
        self.build_field(object, field, span)
    }

    /// `object.field`, where `class` binds the field's name.
    pub(in crate::cxx) fn field_of(
        &mut self,
        object: ExprId,
        field: FieldId,
        class: Option<RecordId>,
        span: Span,
    ) -> ExprId {
        let holder = self.unit.types[field].record;
        let object = self.materialize(object);
        let class = match self.derivation(self.ty(object), self.unit.types.record_type(holder)) {
            Some(_) => holder,
            None => class.unwrap_or(holder),
        };
        let object = self.convert_to_base(object, self.unit.types.record_type(class), false);
        if self.is_error(object) {
            return object;
        }
        let place = self.field_within(object, field, span);
        if self.cpp.mutable_fields.contains(&field) {
            let ty = self.ty(place);
            self.unit[place].ty = ty.with_qualifiers(ty.qualifiers().without(Qualifiers::CONST));
        }
        let place = self.through_reference(place);
        self.named(place, self.unit.types[field].ty)
    }

    /// `object.name`, once lookup has found something.
    pub(in crate::cxx) fn build_found_member(
        &mut self,
        object: ExprId,
        found: Found,
        name: Name,
        arguments: Option<List<Argument>>,
        at: Span,
    ) -> ExprId {
        let (span, member) = (self.span_of(object).to(at), found.members[0]);
        if self.is_overloadable(member.entity) {
            return self.candidates_expression(name, found, arguments, Some(object), false, span);
        }
        self.check_named_access(member, self.unit.types.record(self.ty(object)), name, at);
        if let Entity::Field(field) = member.entity {
            self.check_protected_object(member, object, at);
            return self.field_of(object, field, member.class, span);
        }
        let (value, object) = (self.entity_expression(member.entity, name, at), self.discard(object));
        if self.is_error(value) || self.is_dependent(value) || self.is_inert(object) {
            return value;
        }
        let declared = self.cpp.here.last_name.map_or(self.ty(value), |(_, ty)| ty);
        let both = self.add_expr(ExprKind::Comma(object, value), self.ty(value), self.unit[value].category, span);
        self.named(both, declared)
    }

    /// Whether naming a place has no effect, so that a static member can be reached without it.
    fn is_inert(&self, place: ExprId) -> bool {
        match self.unit[place].kind {
            ExprKind::Var(_) | ExprKind::Initialized => true,
            ExprKind::Deref(inner)
            | ExprKind::Cast(Cast::Load, inner)
            | ExprKind::Member { base: inner, .. }
            | ExprKind::AddressOf(inner) => self.is_inert(inner),
            _ => false,
        }
    }

    /// `&Class::field`.
    pub(in crate::cxx) fn member_pointer(&mut self, field: FieldId, span: Span) -> ExprId {
        let oxcl_ast::Field { ty, record, offset, bits, .. } = self.unit.types[field];
        let class = self.unit.types.record_type(record);
        if bits.is_some() || self.unit.types.referent(ty).is_some() || self.unit.types[record].layout.is_none() {
            return invalid!(
                self,
                span,
                "there is no pointer to a bit-field, to a reference, or to a member of a class that is still incomplete"
            );
        }
        let ty = self.unit.types.intern(TypeKind::MemberPointer(ty, class));
        self.int_literal(offset + 1, ty, span)
    }
}
