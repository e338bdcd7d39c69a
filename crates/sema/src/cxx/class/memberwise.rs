//! What constructors, assignments and destructors do to each base and field.

use oxcl_ast::{
    BinaryOp, Category, ExprId, ExprKind, FieldId, FunctionId, Parent, QualType, RecordId, Role, StmtId, StmtKind,
    TypeKind, Unroll, VarId,
};
use oxcl_base::{AddressSpace, Span};

use super::{ClassFlags as C, Special};
use crate::{
    Sema,
    check::{Infix, Purpose},
    cxx::check::Form,
    scope::{Entity, NameKind, ScopeKind},
};

/// A member initialiser: the field, which may lie within an anonymous one, and the statement that sets it.
pub(in crate::cxx) type Given = (FieldId, StmtId);

/// Builds an expression anew each time that it is needed.
type Maker<'a, S> = &'a dyn Fn(&mut S) -> ExprId;

impl Sema<'_, '_> {
    /// The statements of a defaulted or inherited function, and whether they do nothing of the user's choosing.
    pub(in crate::cxx) fn memberwise_body(&mut self, id: FunctionId) -> Option<(Vec<StmtId>, bool)> {
        let Parent::Record(record) = self.unit[id].origin.parent else { return None };
        let (span, params) = (self.unit[id].span, self.unit[self.unit[id].params].to_vec());
        self.scopes.leave_to(self.class(record).scope?);
        self.scopes.enter(ScopeKind::Function);
        self.begin_function(id);
        let mut out = Vec::new();
        let special = self.info(id).special;
        match (special, self.info(id).inherits) {
            (_, Some(inherited)) => {
                let given = self.forward_to_base(record, inherited, &params[1..], span);
                self.initialize_members(record, params[0], given.as_slice(), span, &mut out);
            }
            (Some(Special::Destroy), _) => self.defer_member_destruction(record, params[0], span, &mut out),
            (Some(Special::Default) | None, _) => self.initialize_members(record, params[0], &[], span, &mut out),
            (Some(special), _) => self.copy_members(record, special, params[0], params[1], span, &mut out),
        }
        if self.unit[id].role == Role::Method {
            let object = self.object_of(params[0], span);
            let result = self.build_return(Some(object), span);
            out.push(self.add_stmt(result, span));
        }
        self.finish_body(None);
        self.unit[id].flags.remove(oxcl_ast::FunctionFlags::DEFINED);
        let fields = &self.unit.types[record].fields;
        let has_initializers =
            special == Some(Special::Default) && fields.iter().any(|&it| self.has_default_initializer(it));
        if self.unit.types[record].is_union
            && !has_initializers
            && out.iter().any(|&it| !self.calls_in(oxcl_ast::Node::Stmt(it)).is_empty())
        {
            error!(self, span, "a union cannot tell which of its members to construct, copy or destroy");
        }
        Some((out, special.is_some() && !has_initializers))
    }

    fn has_default_initializer(&self, field: FieldId) -> bool {
        let is_within =
            |record: RecordId| self.unit.types[record].fields.iter().any(|&inner| self.has_default_initializer(inner));
        self.cpp.default_initializers.contains_key(&field) || self.anonymous_record(field).is_some_and(is_within)
    }

    fn anonymous_record(&self, field: FieldId) -> Option<RecordId> {
        let field = &self.unit.types[field];
        self.unit.types.record(field.ty).filter(|_| field.name.is_empty() && !field.is_base && field.captures.is_none())
    }

    /// `*this`, or what a reference refers to.
    pub(in crate::cxx) fn object_of(&mut self, var: VarId, span: Span) -> ExprId {
        let place = self.lvalue(ExprKind::Var(var), self.unit[var].ty, span);
        match self.unit.types.pointee(self.unit[var].ty) {
            Some(pointee) => {
                let pointer = self.rvalue(place);
                self.lvalue(ExprKind::Deref(pointer), pointee, span)
            }
            None => self.through_reference(place),
        }
    }

    fn forward_to_base(
        &mut self,
        record: RecordId,
        inherited: FunctionId,
        params: &[VarId],
        span: Span,
    ) -> Option<Given> {
        let Parent::Record(owner) = self.unit[inherited].origin.parent else { return None };
        let base = *self
            .class(record)
            .bases
            .iter()
            .find(|base| base.record == owner || self.base_path(base.record, owner).is_some())?;
        let constructor =
            if base.record == owner { inherited } else { self.inherited_constructor(base.record, inherited) };
        let forward = |&param: &VarId| {
            let place = self.lvalue(ExprKind::Var(param), self.unit[param].ty, span);
            let is_lvalue = matches!(self.kind_of(place), TypeKind::Reference(_, oxcl_ast::Reference::LValue));
            let value = self.through_reference(place);
            self.unit[value].category = if is_lvalue { Category::LValue } else { Category::XValue };
            value
        };
        let args: Vec<_> = params.iter().map(forward).collect();
        let value = self.construct(self.unit.types[base.field].ty, constructor, &args, span);
        let this = self.unit[self.unit[self.body_function()?].params][0];
        Some((base.field, self.member_statement(this, base.field, value)))
    }

    /// The statement that gives a field of `*this` its first value.
    pub(in crate::cxx) fn member_statement(&mut self, this: VarId, field: FieldId, value: ExprId) -> StmtId {
        let span = self.span_of(value);
        let object = self.object_of(this, span);
        let target = self.field_within(object, field, span);
        self.initialization(target, value)
    }

    pub(in crate::cxx) fn initialization(&mut self, target: ExprId, value: ExprId) -> StmtId {
        let node = self.prvalue(ExprKind::Initialize { target, value }, QualType::VOID, self.span_of(value));
        self.expression_statement(node)
    }

    pub(in crate::cxx) fn expression_statement(&mut self, value: ExprId) -> StmtId {
        let value = self.discarded_full_expression(value);
        self.add_stmt(StmtKind::Expr(value), self.span_of(value))
    }

    /// Initialises bases and fields in the order of their declarations (15.6.2).
    pub(in crate::cxx) fn initialize_members(
        &mut self,
        record: RecordId,
        this: VarId,
        given: &[Given],
        span: Span,
        out: &mut Vec<StmtId>,
    ) {
        let fields = self.unit.types[record].fields.clone();
        let is_given = |sema: &Self, field| given.iter().any(|&(named, _)| sema.holds_field(field, named));
        let chosen = fields
            .iter()
            .copied()
            .find(|&field| is_given(self, field))
            .or(fields.iter().copied().find(|&it| self.has_default_initializer(it)));
        let is_trial = self.cpp.here.unevaluated > 0;
        for field in fields {
            let oxcl_ast::Field { ty, name, .. } = self.unit.types[field];
            if let Some(&(_, statement)) = given.iter().find(|given| given.0 == field) {
                out.push(statement);
            } else if self.unit.types[record].is_union && chosen != Some(field) && !(is_trial && chosen.is_none()) {
                continue;
            } else if let Some(inner) = self.anonymous_record(field) {
                self.initialize_members(inner, this, given, span, out);
            } else if self.cpp.default_initializers.contains_key(&field) {
                let value = self.default_member_value(field, Some(this));
                out.push(self.member_statement(this, field, value));
            } else if self.unit.types.referent(ty).is_some()
                || (ty.is_const() && !self.has_class_flag(ty, C::OWN_DEFAULT | C::EMPTY))
            {
                let declared = self.unit.types[field].span;
                error!(self, span, "this constructor must initialize the member {}", name)
                    .note(declared, "it is declared here");
            } else if let Some(value) = self.default_initialize(self.in_object_space(ty, this), span) {
                out.push(self.member_statement(this, field, value));
            }
        }
    }

    pub(in crate::cxx) fn in_object_space(&self, ty: QualType, this: VarId) -> QualType {
        self.unit.types.pointee_space(self.unit[this].ty).map_or(ty, |space| ty.in_space(space))
    }

    /// Whether `inner` is `field`, or lies within it through anonymous members.
    fn holds_field(&self, field: FieldId, inner: FieldId) -> bool {
        let is_within =
            |record: RecordId| self.unit.types[record].fields.iter().any(|&next| self.holds_field(next, inner));
        field == inner || self.anonymous_record(field).is_some_and(is_within)
    }

    /// Parses a field's default initialiser for one use: by a constructor, or with no `this` in an aggregate.
    pub(in crate::cxx) fn default_member_value(&mut self, field: FieldId, this: Option<VarId>) -> ExprId {
        let oxcl_ast::Field { ty, span, record, .. } = self.unit.types[field];
        let Some(saved) = self.cpp.default_initializers.get(&field).copied() else { return self.error_expr(span) };
        let subject = crate::cxx::trace::Subject::Entity(Entity::Type(self.class_type(record)));
        let value = self.traced(subject, Span::NONE, |sema| {
            sema.splice(saved, None, |sema| {
                sema.scopes.enter(ScopeKind::Block);
                let object = this.map_or(Entity::Initialized(record), Entity::Var);
                sema.scopes.declare(NameKind::Ordinary, sema.cpp.words.this, span, object);
                let (form, args) = sema.cxx_initializer().ok()??;
                let ty = this.map_or(ty, |this| sema.in_object_space(ty, this));
                Some(sema.initialize_object(ty, &args, form, Purpose::Initialize, span))
            })
        });
        value.unwrap_or_else(|| self.error_expr(span))
    }

    /// The members are destroyed after the body, however it ends, in the reverse of their order.
    pub(in crate::cxx) fn defer_member_destruction(
        &mut self,
        record: RecordId,
        this: VarId,
        span: Span,
        out: &mut Vec<StmtId>,
    ) {
        // A union's own destructor leaves its members alone. The trial of a defaulted one must still see them.
        let is_trial = self.cpp.here.unevaluated > 0;
        for field in self.unit.types[record].fields.clone() {
            if is_trial || !(self.unit.types[record].is_union || self.anonymous_record(field).is_some()) {
                let action = self.destruction(self.unit.types[field].ty, span, &|sema| {
                    let object = sema.object_of(this, span);
                    sema.build_field(object, field, span)
                });
                out.extend(action.map(|action| self.add_stmt(StmtKind::Defer(action), span)));
            }
        }
    }

    fn copy_members(
        &mut self,
        record: RecordId,
        special: Special,
        this: VarId,
        other: VarId,
        span: Span,
        out: &mut Vec<StmtId>,
    ) {
        let is_union = self.unit.types[record].is_union && self.cpp.here.unevaluated == 0;
        for field in self.unit.types[record].fields.clone() {
            let ty = self.unit.types[field].ty;
            let member = |var| {
                move |sema: &mut Self| {
                    let object = sema.object_of(var, span);
                    if is_union { object } else { sema.build_field(object, field, span) }
                }
            };
            let is_assignment = matches!(special, Special::CopyAssign | Special::MoveAssign);
            match self.unit.types.kind(ty) {
                TypeKind::Reference(_, kind)
                    if is_assignment || (special, kind) == (Special::Copy, oxcl_ast::Reference::RValue) =>
                {
                    error!(self, span, "a reference cannot be assigned, nor an rvalue reference copied");
                }
                _ if is_assignment && ty.is_const() => _ = error!(self, span, "a const member cannot be assigned"),
                _ => out.push(self.copy_object(ty, special, is_union, span, &member(this), &member(other))),
            }
        }
    }

    /// Copies or moves one object into another, element by element if it must be.
    fn copy_object(
        &mut self,
        ty: QualType,
        special: Special,
        is_bitwise: bool,
        span: Span,
        to: &dyn Fn(&mut Self) -> ExprId,
        from: &dyn Fn(&mut Self) -> ExprId,
    ) -> StmtId {
        let is_assignment = matches!(special, Special::CopyAssign | Special::MoveAssign);
        if is_bitwise || !self.has_class_flag(ty, if is_assignment { C::OWN_ASSIGNMENT } else { C::OWN_COPY }) {
            let (target, source) = (to(self), from(self));
            let value = self.cast_node(oxcl_ast::Cast::Load, source, self.ty(source));
            return self.initialization(target, value);
        }
        if let TypeKind::Array(element, len) = self.unit.types.kind(ty) {
            return self.for_each_index(len.unwrap_or(0), false, span, &|sema, index| {
                let at = |array: &dyn Fn(&mut Self) -> ExprId, sema: &mut Self| {
                    let (array, index) = (array(sema), index(sema));
                    sema.build_index(array, index, span)
                };
                sema.copy_object(element.qualified(ty.qualifiers()), special, false, span, &|it| at(to, it), &|it| {
                    at(from, it)
                })
            });
        }
        let (target, source) = (to(self), from(self));
        if matches!(special, Special::Move | Special::MoveAssign) {
            self.unit[source].category = Category::XValue;
        }
        if is_assignment {
            let call = self.build_infix(Infix::Assign, target, source, span);
            return self.expression_statement(call);
        }
        let value = self.initialize_object(self.ty(target), &[source], Form::Direct, Purpose::Initialize, span);
        self.initialization(target, value)
    }

    /// A loop over `0..len`, upwards or downwards. `body` is given a way to read the index.
    pub(in crate::cxx) fn for_each_index(
        &mut self,
        len: u64,
        is_reversed: bool,
        span: Span,
        body: &dyn Fn(&mut Self, Maker<'_, Self>) -> StmtId,
    ) -> StmtId {
        let [first, last] = (if is_reversed { [len.wrapping_sub(1), u64::MAX] } else { [0, len] })
            .map(|it| self.int_literal(it, QualType::LONG, span));
        let counter = self.hidden_var(QualType::LONG.in_space(AddressSpace::Private), first, span);
        let read = move |sema: &mut Self| sema.lvalue(ExprKind::Var(counter), sema.unit[counter].ty, span);
        let (tested, stepped) = (read(self), read(self));
        let condition = Some(self.build_binary(BinaryOp::Ne, tested, last, span));
        let step = Some(self.build_postfix(if is_reversed { BinaryOp::Sub } else { BinaryOp::Add }, stepped, span));
        let body = body(self, &read);
        let parts = [
            StmtKind::Declare(counter),
            StmtKind::Loop { condition, step, body, test_first: true, unroll: Unroll::Unspecified },
        ];
        let parts = parts.map(|kind| self.add_stmt(kind, span));
        let parts = self.unit.stmt_lists.add(parts);
        self.add_stmt(StmtKind::Block(parts), span)
    }
}
