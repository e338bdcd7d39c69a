//! Initialisation (C++17 11.6).

use oxcl_ast::{Cast, ExprId, ExprKind, FunctionId, Parent, QualType, RecordId, Role, TypeKind};
use oxcl_base::{AddressSpace, Span};

use super::{
    Traits,
    overload::{Call, Candidate, Choice, Set},
};
use crate::{
    Sema,
    check::{Pending, Purpose},
    cxx::class::{ClassFlags as C, Special},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `T x = ...`, an argument, a returned value.
    Copy,
    /// `T x(...)`, `T x{...}`, a cast.
    Direct,
}

impl Sema<'_, '_> {
    /// The value that `args` give an object of type `ty`, whose address space picks among constructors.
    /// No arguments value-initialise it. A reference's value is a pointer.
    pub(crate) fn initialize_object(
        &mut self,
        ty: QualType,
        args: &[ExprId],
        form: Form,
        purpose: Purpose,
        span: Span,
    ) -> ExprId {
        let types = &self.unit.types;
        if ty.is_error()
            || types.is_dependent(ty)
            || args.iter().any(|&arg| self.is_error(arg))
            || self.any_dependent(args)
        {
            return self.error_expr(span);
        }
        match (types.kind(ty), args) {
            (TypeKind::Reference(..), &[arg]) => self.bind_reference(ty, arg, form, purpose),
            (TypeKind::Reference(..), _) => invalid!(self, span, "a reference is initialized by exactly one value"),
            (_, &[arg]) if let Some(&Pending::Braces(items)) = self.pending(arg) => {
                self.list_initialize(ty, arg, items, form, purpose)
            }
            (_, []) => self.value_initialize(ty, span),
            (TypeKind::Record(record), _) => self.initialize_class(ty, record, args, form, purpose, span),
            (TypeKind::Array(..), &[arg]) if self.is_string_for(ty, arg) => self.array_from_string(ty, arg),
            (TypeKind::Array(..), _) => invalid!(self, span, "an array is initialized by a braced list"),
            (_, &[arg]) => self.convert_value(arg, ty.unqualified(), form, purpose),
            _ => invalid!(self, span, "{} is initialized by one value, not by several", ty.unqualified()),
        }
    }

    /// The value of an initialisation that is only tried, if it is valid.
    pub(in crate::cxx) fn can_initialize(&mut self, ty: QualType, args: &[ExprId], form: Form) -> Option<ExprId> {
        let copies: smallvec::SmallVec<[ExprId; 4]> = args.iter().map(|&arg| self.stand_in(arg)).collect();
        let span = args.first().map_or(self.span(), |&first| self.span_of(first));
        let value = self.trapping(|this| {
            this.unevaluated(|this| this.initialize_object(ty, &copies, form, Purpose::Initialize, span))
        });
        value.ok().filter(|&value| !self.is_error(value))
    }

    fn array_from_string(&mut self, ty: QualType, string: ExprId) -> ExprId {
        let len = |ty| if let TypeKind::Array(_, len) = self.unit.types.kind(ty) { len } else { None };
        if len(ty).is_some() && len(ty) < len(self.ty(string)) {
            return invalid!(
                self,
                self.span_of(string),
                "this string, with its closing zero, is longer than its array"
            );
        }
        self.initialize_from_string(ty, string)
    }

    fn initialize_class(
        &mut self,
        ty: QualType,
        record: RecordId,
        args: &[ExprId],
        form: Form,
        purpose: Purpose,
        span: Span,
    ) -> ExprId {
        if !self.require_complete(ty, span, "this object") {
            return self.error_expr(span);
        }
        let (&[arg], is_related) = (
            args,
            args.len() == 1 && self.pending(args[0]).is_none() && self.derivation(self.ty(args[0]), ty).is_some(),
        ) else {
            return self.construct_from(ty, record, Call::new(None, args, span));
        };
        let from = self.ty(arg);
        if !self.unit[arg].is_place() && self.unit.types.same(from, ty) {
            return arg;
        }
        // The implicit copy constructor takes a generic reference, which cannot reach `constant`.
        let is_reachable =
            !from.is_volatile() && (from.space() != Some(AddressSpace::Constant) || !self.features.generic_space);
        if is_related && is_reachable && !self.class(record).flags.contains(C::OWN_COPY) {
            let place = self.materialize(arg);
            let place = self.convert_to_base(place, ty, true);
            return if self.is_error(place) { place } else { self.cast_node(Cast::Load, place, ty) };
        }
        if is_related || (form == Form::Direct && !self.needs_explicit_conversion(ty, record, arg)) {
            return self.construct_from(
                ty,
                record,
                Call { allows_explicit: form == Form::Direct, ..Call::new(None, args, span) },
            );
        }
        match self.user_conversion(arg, ty, form, purpose) {
            value if self.is_error(value) => value,
            value => self.initialize_class(ty, record, &[value], Form::Direct, purpose, span),
        }
    }

    /// Whether only an `explicit` conversion function makes a `ty` of `arg` (16.3.1.4).
    fn needs_explicit_conversion(&mut self, ty: QualType, record: RecordId, arg: ExprId) -> bool {
        if !self.has_conversions(arg) {
            return false;
        }
        let (mut set, args) = (Set::default(), [arg]);
        self.consider_constructors(&mut set, record, ty, Call::new(None, &args, self.span_of(arg)));
        matches!(self.choose(&set), Choice::None)
            && matches!(self.choose_user_conversion(arg, ty, Form::Direct).0, Choice::Best(_))
    }

    /// Calls the constructor or the conversion function that brings `arg` to `to`, or near it.
    pub(super) fn user_conversion(&mut self, arg: ExprId, to: QualType, form: Form, purpose: Purpose) -> ExprId {
        let (span, args) = (self.span_of(arg), [arg]);
        match self.choose_user_conversion(arg, to, form) {
            (Choice::Best(best @ Candidate { function: Some(function), .. }), _) => {
                if self.unit[function].role == Role::Constructor {
                    let made = self.unit.types.referent(to).map_or(to, QualType::unqualified);
                    return self.construct_chosen(made, &best, &args, span);
                }
                self.check_access(best.member, self.unit.types.record(self.ty(arg)), "this conversion", span);
                self.call_chosen(function, Some(arg), &[], span)
            }
            (Choice::None, _) => self.refuse_conversion(arg, to.unqualified(), purpose),
            (tied, set) => {
                let what = text!(self, "the conversion from {} to {}", arg, to.unqualified());
                self.refuse_choice(tied, &set, &what, Call::new(None, &args, span), span)
            }
        }
    }

    fn construct_from(&mut self, ty: QualType, record: RecordId, call: Call<'_>) -> ExprId {
        let mut set = Set::default();
        self.consider_constructors(&mut set, record, ty, call);
        match self.choose_constructor(ty, &set, call) {
            Some(best) => self.construct_chosen(ty, &best, call.args, call.span),
            None => self.error_expr(call.span),
        }
    }

    pub(super) fn choose_constructor(&mut self, ty: QualType, set: &Set, call: Call<'_>) -> Option<Candidate> {
        match self.choose(set) {
            Choice::Best(best) => return Some(best),
            _ if self.unit.types.record(ty).is_some_and(|record| self.members.is_damaged(record))
                && self.cpp.here.trap.is_none() => {}
            failure => {
                let object = self.value_of_type(ty, oxcl_ast::Category::LValue, call.span);
                let what = text!(self, "the construction of {}", ty);
                self.refuse_choice(failure, set, &what, Call { object: Some(object), ..call }, call.span);
            }
        }
        None
    }

    pub(super) fn construct_chosen(&mut self, ty: QualType, best: &Candidate, args: &[ExprId], span: Span) -> ExprId {
        let (Some(mut function), Some(record)) = (best.function, self.unit.types.record(ty)) else {
            return self.error_expr(span);
        };
        self.check_access(best.member, None, "this constructor", span);
        if self.unit[function].origin.parent != Parent::Record(record) {
            function = self.inherited_constructor(record, function);
        }
        self.construct(ty, function, args, span)
    }

    pub(in crate::cxx) fn construct(
        &mut self,
        ty: QualType,
        function: FunctionId,
        args: &[ExprId],
        span: Span,
    ) -> ExprId {
        if !self.is_usable(function, span) {
            return self.error_expr(span);
        }
        match (self.status(function).is_trivial, args) {
            (true, []) => return self.prvalue(ExprKind::Zero, ty, span),
            (true, &[source]) => return self.bitwise_source(function, ty, source),
            _ => {}
        }
        let Some(args) = self.pass_arguments(function, None, args, span) else { return self.error_expr(span) };
        self.use_cxx_function(function, span);
        let info = self.info(function);
        let zeroed = info.special == Some(Special::Default)
            && info.traits & (Traits::DEFAULTED | Traits::DEFAULTED_LATE) == Traits::DEFAULTED;
        self.prvalue(ExprKind::Construct { function, args, zeroed }, ty, span)
    }

    /// `T()`.
    pub(super) fn value_initialize(&mut self, ty: QualType, span: Span) -> ExprId {
        if self.unit.types.is_void(ty) {
            return self.prvalue(ExprKind::Zero, ty, span);
        }
        match self.unit.types.kind(ty) {
            _ if !self.require_complete(ty, span, "this object") => self.error_expr(span),
            _ if !self.has_class_flag(ty, C::OWN_DEFAULT) => self.prvalue(ExprKind::Zero, ty, span),
            TypeKind::Record(record) => self.construct_from(ty, record, Call::new(None, &[], span)),
            _ => {
                let element = self.unit.types.element(ty).unwrap_or(QualType::ERROR);
                let filler = self.separately(|this| this.value_initialize(element, span));
                self.filled_array(ty, Vec::new(), filler)
            }
        }
    }

    /// `T x;`. `None` if that leaves the object as it is.
    pub(in crate::cxx) fn default_initialize(&mut self, ty: QualType, span: Span) -> Option<ExprId> {
        if !self.has_class_flag(ty, C::OWN_DEFAULT) {
            return None;
        }
        if let Some(element) = self.unit.types.element(ty) {
            let outer = std::mem::take(&mut self.cpp.here.temporaries);
            let filler = self.default_initialize(element, span).map(|filler| self.full_expression(filler));
            self.cpp.here.temporaries = outer;
            return filler.map(|filler| self.filled_array(ty, Vec::new(), filler));
        }
        let value = self.value_initialize(ty, span);
        match &mut self.unit[value].kind {
            ExprKind::Zero => return None,
            ExprKind::Construct { zeroed, .. } => *zeroed = false,
            _ => {}
        }
        Some(value)
    }

    pub(super) fn filled_array(&mut self, ty: QualType, listed: Vec<oxcl_ast::Element>, filler: ExprId) -> ExprId {
        let (elements, span) = (self.unit.elements.add(listed), self.span_of(filler));
        let listed = self.prvalue(ExprKind::Aggregate(elements), ty, span);
        match self.unit[filler].kind {
            _ if self.is_error(filler) => filler,
            ExprKind::Zero => listed,
            _ => self.prvalue(ExprKind::Filled { listed, filler }, ty, span),
        }
    }
}
