//! Calls of functions, methods and objects (C++17 8.2.2).

use oxcl_ast::{
    Argument, Category, ExprId, ExprKind, FunctionId, Parent, QualType, RecordId, Reference, Role, TypeKind,
};
use oxcl_base::{List, Name, Span};
use smallvec::SmallVec;

use super::{
    Form,
    overload::{Call, Choice, Set},
};
use crate::{
    Sema,
    check::{Pending, Purpose},
    cxx::{lookup::Member, replay::SavedId},
    scope::Entity,
};

/// A name of functions, before its arguments choose one.
#[derive(Clone)]
pub(crate) struct Candidates {
    pub name: Name,
    pub(in crate::cxx) members: SmallVec<[Member; 2]>,
    pub arguments: Option<List<Argument>>,
    /// What stands before `.` or `->`.
    pub(in crate::cxx) object: Option<ExprId>,
    pub(in crate::cxx) naming: Option<RecordId>,
    /// Whether the arguments' namespaces are searched too.
    pub(in crate::cxx) is_open: bool,
}

impl Sema<'_, '_> {
    /// The call, unless it is one that C has too.
    pub(crate) fn cxx_call(&mut self, callee: ExprId, args: &[ExprId], span: Span) -> Option<ExprId> {
        if self.is_dependent(callee) || self.any_dependent(args) {
            if let Some(Pending::Candidates(candidates)) = self.pending(callee)
                && candidates.naming.is_some()
                && candidates.object.is_none()
            {
                // A generic lambda must capture `this` for the call that its instances will make.
                self.this_object(span, false);
            }
            return Some(self.dependent_operation("()", None, &[&[callee], args].concat(), span));
        }
        match (self.pending(callee), self.kind_of(callee)) {
            (Some(Pending::Candidates(candidates)), _) => {
                Some(self.call_candidates(*candidates.clone(), args, self.span_of(callee), span))
            }
            (Some(&Pending::Destructor(object)), _) if args.is_empty() => {
                let action = if self.unit.types.record(self.ty(object)).is_some() {
                    self.destructor_call(object, span)
                } else {
                    None
                };
                Some(action.unwrap_or_else(|| self.build_cast(QualType::VOID, object, span)))
            }
            (None, TypeKind::Record(_)) => Some(self.member_operator("()", callee, args, self.span_of(callee), span)),
            _ => None,
        }
    }

    fn call_candidates(&mut self, candidates: Candidates, args: &[ExprId], at: Span, span: Span) -> ExprId {
        let Candidates { name, mut members, arguments, object, naming, is_open } = candidates;
        let is_user_type = |&arg: &ExprId| {
            let types = &self.unit.types;
            let mut ty = types.innermost_element(self.ty(arg));
            while let Some(pointee) = types.pointee(ty) {
                ty = pointee;
            }
            matches!(types.kind(ty), TypeKind::Record(_) | TypeKind::Enum(_))
        };
        if is_open && args.iter().any(is_user_type) {
            self.add_associated(name, args, &mut members);
        }
        let family = members
            .iter()
            .position(|member| matches!(member.entity, Entity::Family(_)))
            .map(|index| members.remove(index).entity);
        match (&members[..], family) {
            ([], Some(Entity::Family(family))) if arguments.is_none() => {
                let args: SmallVec<[ExprId; 8]> = args.iter().map(|&arg| self.builtin_operand(arg)).collect();
                return if args.iter().any(|&arg| self.is_error(arg)) {
                    self.error_expr(span)
                } else {
                    self.call_builtin(family, &args, at, span)
                };
            }
            ([], None) => return self.undeclared(name, at, true),
            // With one plain function, a conversion that fails says more than a list of candidates would.
            (&[Member { entity: Entity::Function(id), class: None, .. }], None)
                if arguments.is_none()
                    && self.declared_signature(id).is_some_and(|it| it.params.len() == args.len()) =>
            {
                return self.call_chosen(id, None, args, span);
            }
            (_, Some(Entity::Family(family))) => {
                let described: SmallVec<[_; 8]> = args.iter().map(|&arg| self.describe_argument(arg)).collect();
                members.extend(
                    self.best_builtins(family, &described).into_iter().map(|id| Member::of(Entity::Function(id))),
                );
            }
            _ => {}
        }
        let implied = naming.filter(|_| object.is_none()).and_then(|naming| self.implied_object(naming, at));
        if naming.is_some() && object.or(implied).is_none() && self.in_pattern() {
            return self.dependent_operation("()", None, args, span);
        }
        let (mut set, call) =
            (Set::default(), Call { written: arguments, ..Call::new(object.or(implied), args, span) });
        members.into_iter().for_each(|member| self.consider(&mut set, member, call));
        let best = match self.choose(&set) {
            Choice::Best(best) => best,
            failure => {
                if let Some(Entity::Family(family)) =
                    family.filter(|_| args.iter().any(|&arg| self.has_conversions(arg)))
                {
                    let args: SmallVec<[ExprId; 8]> = args.iter().map(|&arg| self.builtin_operand(arg)).collect();
                    return self.call_builtin(family, &args, at, span);
                }
                return self.refuse_choice(failure, &set, &text!(self, "call to {}", name), call, at);
            }
        };
        let Some(function) = best.function else { return self.error_expr(span) };
        self.check_named_access(best.member, naming, name, at);
        if let Some(object) = object.filter(|_| self.unit[function].role != Role::Free) {
            self.check_protected_object(best.member, object, at);
        }
        let object = match (object, self.unit[function].role) {
            (Some(_), _) | (_, Role::Free) => object,
            _ if implied.is_some() => self.this_object(at, true),
            _ => return invalid!(self, at, "the method {} needs an object", name),
        };
        self.call_chosen(function, object, args, span)
    }

    pub(super) fn has_conversions(&self, arg: ExprId) -> bool {
        self.unit.types.record(self.ty(arg)).is_some()
            && self.has_class_flag(self.ty(arg), crate::cxx::class::ClassFlags::CONVERTS)
    }

    /// An argument as the library's own overload resolution, which knows no classes, can take it.
    fn builtin_operand(&mut self, arg: ExprId) -> ExprId {
        match self.kind_of(arg) {
            _ if self.pending(arg).is_some() => self.rvalue(arg),
            TypeKind::Record(_) => self.only_conversion(arg, |_, _| true).unwrap_or(arg),
            _ => arg,
        }
    }

    /// `object(args)`, `object[arg]` or `object = arg`, whose operators only members can be.
    pub(super) fn member_operator(
        &mut self,
        operator: &str,
        object: ExprId,
        args: &[ExprId],
        at: Span,
        span: Span,
    ) -> ExprId {
        let (name, ty) = (self.intern(&format!("operator{operator}")), self.ty(object));
        let Some(record) = self.unit.types.record(ty).filter(|_| self.require_complete(ty, at, "this operand")) else {
            return self.error_expr(span);
        };
        let found = self.lookup_member(record, name);
        if found.is_empty() {
            return if self.members.is_damaged(record) {
                self.error_expr(span)
            } else {
                invalid!(self, at, "{} has no {}", ty.unqualified(), name)
            };
        }
        if !self.is_unambiguous(&found, name, at) {
            return self.error_expr(span);
        }
        let candidates = Candidates {
            name,
            members: found.members,
            arguments: None,
            object: Some(object),
            naming: Some(record),
            is_open: false,
        };
        self.call_candidates(candidates, args, at, span)
    }

    /// The one function that a name stands for, where no call chooses. Otherwise the expression as it is.
    pub(crate) fn single_function(&mut self, expr: ExprId) -> ExprId {
        let Some(Pending::Candidates(candidates)) = self.pending(expr) else { return expr };
        let span = self.span_of(expr);
        let function = match (&candidates.members[..], candidates.arguments) {
            (&[Member { entity: Entity::Function(id), .. }], None) => Some(id),
            (&[Member { entity: Entity::Template(id), .. }], Some(written)) => self.named_instance(id, written, span),
            _ => None,
        };
        let Some(function) = function.filter(|&id| self.unit[id].role == Role::Free) else { return expr };
        self.known_result(function, span);
        self.use_cxx_function(function, span);
        let node = self.prvalue(ExprKind::Function(function), self.unit[function].ty, span);
        self.unit[node].flags = self.unit[expr].flags;
        node
    }

    /// The call of a function that has been chosen.
    pub(super) fn call_chosen(
        &mut self,
        function: FunctionId,
        object: Option<ExprId>,
        args: &[ExprId],
        span: Span,
    ) -> ExprId {
        if self.unit[function].builtin.is_some() || self.is_declared_printf(function) {
            return self.call_function(function, args, span);
        }
        if !self.is_usable(function, span) {
            return self.error_expr(span);
        }
        let result = self.known_result(function, span);
        let (this, discarded) = match (object, self.unit[function].role) {
            (Some(object), Role::Free) => (None, Some(self.discard(object))),
            (Some(object), _) if self.status(function).is_trivial => {
                return self.trivial_assignment(function, object, args, span);
            }
            (object, _) => (object.map(|object| self.this_argument(object, function)), None),
        };
        let Some(args) = self.pass_arguments(function, this, args, span) else { return self.error_expr(span) };
        self.use_cxx_function(function, span);
        self.use_function(function, span);
        self.check_notices(function, span);
        self.index_call(function);
        let needs_size = self.unit.types.record(result).is_some() && self.cpp.here.unevaluated == 0;
        if result.is_error() || (needs_size && !self.require_complete(result, span, "the result of this call")) {
            return self.error_expr(span);
        }
        let ty = self.unit.types.referent(result).map_or(result, |referent| self.unit.types.pointer_to(referent));
        let mut call = self.prvalue(ExprKind::Call { function, args }, ty, span);
        if let Some(discarded) = discarded {
            call = self.prvalue(ExprKind::Comma(discarded, call), ty, span);
        }
        self.referred(call, result)
    }

    /// What an initialiser of type `ty` stands for: for a reference, the object that its pointer points to.
    pub(crate) fn referred(&mut self, value: ExprId, ty: QualType) -> ExprId {
        let TypeKind::Reference(referent, kind) = self.unit.types.kind(ty) else { return value };
        if self.is_error(value) {
            return value;
        }
        let category =
            if kind == Reference::LValue || self.is_function(referent) { Category::LValue } else { Category::XValue };
        self.add_expr(ExprKind::Deref(value), referent, category, self.span_of(value))
    }

    fn this_argument(&mut self, object: ExprId, function: FunctionId) -> ExprId {
        let Parent::Record(record) = self.unit[function].origin.parent else { return object };
        let (class, span) = (self.unit.types.record_type(record), self.span_of(object));
        let object = self.materialize(object);
        let object = self.convert_to_base(object, class, false);
        let qualifiers =
            self.declared_signature(function).map(|signature| signature.receiver.qualifiers).unwrap_or_default();
        let (address, ty) =
            (self.address_of(object, span), self.unit.types.pointer_to(class.with_qualifiers(qualifiers)));
        if self.is_error(object) { object } else { self.as_pointer(address, ty) }
    }

    fn trivial_assignment(&mut self, function: FunctionId, object: ExprId, args: &[ExprId], span: Span) -> ExprId {
        let (Parent::Record(record), &[source]) = (self.unit[function].origin.parent, args) else {
            return self.error_expr(span);
        };
        let (class, object) = (self.unit.types.record_type(record), self.materialize(object));
        let (target, value) =
            (self.convert_to_base(object, class, false), self.bitwise_source(function, class, source));
        if self.is_error(target) || self.is_error(value) {
            return self.error_expr(span);
        }
        self.lvalue(ExprKind::Assign { target, value }, self.ty(target), span)
    }

    /// The bytes that a trivial copy or move takes from its argument.
    pub(super) fn bitwise_source(&mut self, function: FunctionId, class: QualType, source: ExprId) -> ExprId {
        let place = match self.pending(source).is_none() && self.derivation(self.ty(source), class).is_some() {
            true => self.materialize(source),
            false => {
                let param =
                    self.declared_signature(function).map_or(QualType::ERROR, |it| self.unit.types.list(it.params)[0]);
                let pointer = self.convert(source, param, Purpose::Initialize);
                self.referred(pointer, param)
            }
        };
        let place = if self.is_error(place) { place } else { self.convert_to_base(place, class, true) };
        if self.is_error(place) { place } else { self.cast_node(oxcl_ast::Cast::Load, place, class) }
    }

    /// `this`, each argument as its parameter takes it, and the defaults for the rest.
    pub(super) fn pass_arguments(
        &mut self,
        function: FunctionId,
        this: Option<ExprId>,
        args: &[ExprId],
        span: Span,
    ) -> Option<List<ExprId>> {
        let signature = self.declared_signature(function)?;
        let mut values: SmallVec<[ExprId; 16]> = this.into_iter().collect();
        let skipped = usize::from(self.unit[function].role != Role::Free);
        for index in 0..args.len().max(signature.params.len()) {
            let param = self.unit[self.unit[function].params]
                .get(index + skipped)
                .map_or(Span::NONE, |&var| self.unit[var].span);
            let value = match (self.unit.types.list(signature.params).get(index).copied(), args.get(index)) {
                (Some(ty), Some(&arg)) => self.convert(arg, ty, Purpose::Pass(param)),
                (Some(ty), None) => self.default_argument(self.info(function).defaults.get(index).copied()??, ty, span),
                (None, arg) => self.promote_argument(*arg?),
            };
            let stays =
                self.unit.types.record(self.ty(value)).is_some_and(|record| self.unit.types[record].stays_in_place);
            values.push(if stays { self.materialize(value) } else { value });
        }
        (!values.iter().any(|&value| self.is_error(value))).then(|| self.unit.expr_lists.add(values))
    }

    pub(super) fn default_argument(&mut self, saved: SavedId, ty: QualType, span: Span) -> ExprId {
        let value = self.splice(saved, None, |this| {
            let arg = this.nested(Self::initializer).ok()?;
            Some(this.initialize_object(ty, &[arg], Form::Copy, Purpose::Pass(Span::NONE), this.span_of(arg)))
        });
        value.unwrap_or_else(|| self.error_expr(span))
    }

    /// `None` if the destructor is trivial.
    pub(super) fn destructor_call(&mut self, object: ExprId, span: Span) -> Option<ExprId> {
        let (ty, record) = (self.ty(object), self.unit.types.record(self.ty(object))?);
        if !self.require_complete(ty, span, "this object") {
            return None;
        }
        let (mut set, call) = (Set::default(), Call::new(Some(object), &[], span));
        let members = self.own_members(record, self.cpp.words.destructor, crate::cxx::lookup::Wanted::Anything);
        if let [Member { entity: Entity::Function(only), visibility: crate::scope::Visibility::Public, .. }] =
            members[..]
            && self.status(only).is_trivial
        {
            return None;
        }
        members.into_iter().for_each(|member| self.consider(&mut set, member, call));
        let best = match self.choose(&set) {
            Choice::Best(best) => best,
            failure => {
                return Some(self.refuse_choice(failure, &set, &text!(self, "the destruction of {}", ty), call, span));
            }
        };
        self.check_access(best.member, None, "the destructor", span);
        best.function
            .filter(|&function| !self.status(function).is_trivial)
            .map(|function| self.call_chosen(function, Some(object), &[], span))
    }
}
