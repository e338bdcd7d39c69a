//! Initialisation from a braced list (C++17 11.6.1, 11.6.4). The elision of braces is C's.

use oxcl_ast::{Cast, Element, ExprId, ExprKind, QualType, Qualifiers, RecordId, Scalar, TypeKind};
use oxcl_base::{List, Span};

use super::{
    Form, Traits,
    overload::{Call, Set},
};
use crate::{
    Sema,
    check::{Pending, Purpose},
    cxx::class::{ClassFlags as C, Special},
    eval::{self, Value},
};

impl Sema<'_, '_> {
    pub(super) fn list_initialize(
        &mut self,
        ty: QualType,
        list: ExprId,
        items: List<ExprId>,
        form: Form,
        purpose: Purpose,
    ) -> ExprId {
        let span = self.span_of(list);
        let only = if let [only] = self.unit[items][..] { Some(only) } else { None };
        let sized = self.unit.types.element(ty).unwrap_or(ty);
        match self.unit.types.kind(ty) {
            TypeKind::Void => invalid!(self, span, "a braced list cannot make a value of type 'void'"),
            _ if !self.require_complete(sized, span, "this object") => self.error_expr(span),
            _ if let Some(element) = self
                .initializer_list_element(ty)
                .filter(|_| only.is_none_or(|it| !self.unit.types.same(self.ty(it), ty))) =>
            {
                self.build_initializer_list(ty, element, list, items.len())
            }
            TypeKind::Record(record) if !self.is_aggregate_class(record) => {
                self.construct_from_list(ty, record, list, items, form)
            }
            TypeKind::Record(_)
                if let Some(only) =
                    only.filter(|&it| self.pending(it).is_none() && self.derivation(self.ty(it), ty).is_some()) =>
            {
                self.initialize_object(ty, &[only], form, purpose, span)
            }
            TypeKind::Record(_) | TypeKind::Array(..) => self.initialize_from_list(ty.unqualified(), items, span),
            TypeKind::Vector(element, _) => {
                (0..items.len())
                    .for_each(|index| self.check_narrowing(self.unit[items][index], QualType::scalar(element)));
                self.initialize_from_list(ty.unqualified(), items, span)
            }
            _ if items.is_empty() => self.value_initialize(ty, span),
            TypeKind::Enum(id)
                if let Some(only) = only
                    .filter(|&it| form == Form::Direct && self.unit.types.kind(self.ty(it)) != TypeKind::Enum(id)) =>
            {
                let underlying = QualType::scalar(self.unit.types[id].underlying.unwrap_or(Scalar::Int));
                self.check_narrowing(only, underlying);
                let value = self.convert(only, underlying, purpose);
                if self.is_error(value) { value } else { self.convert_scalar(value, ty) }
            }
            _ if let Some(only) = only.filter(|&it| !matches!(self.pending(it), Some(Pending::Designated { .. }))) => {
                self.check_narrowing(only, ty);
                self.initialize_object(ty, &[only], form, purpose, span)
            }
            _ => invalid!(self, span, "{} is initialized by one value, not by several", ty.unqualified()),
        }
    }

    /// 16.3.1.7.
    fn construct_from_list(
        &mut self,
        ty: QualType,
        record: RecordId,
        list: ExprId,
        items: List<ExprId>,
        form: Form,
    ) -> ExprId {
        let (span, whole, items) = (self.span_of(list), [list], self.unit[items].to_vec());
        if let [only] = items[..]
            && !self.unit[only].is_place()
            && self.unit.types.same(self.ty(only), ty)
            && !self.has_list_constructor(record)
        {
            return only;
        }
        let (mut set, mut call) = (Set::default(), Call::new(None, &whole, span));
        if self.has_list_constructor(record)
            && (!items.is_empty() || self.special_members(record, Special::Default).is_empty())
        {
            // Trying the copy constructor on the same list would never end.
            self.consider_constructors(&mut set, record, ty, Call { allows_user: false, ..call });
            set.retain(|candidate| candidate.function.is_some_and(|id| self.takes_initializer_list(id)));
        }
        if set.is_empty() {
            (set, call) = (Set::default(), Call::new(None, &items, span));
            self.consider_constructors(&mut set, record, ty, call);
            if matches!(items[..], [only] if self.pending(only).is_some()) {
                set.retain(|candidate| {
                    candidate
                        .function
                        .is_none_or(|id| !matches!(self.info(id).special, Some(Special::Copy | Special::Move)))
                });
            }
        }
        let Some((best, function)) =
            self.choose_constructor(ty, &set, call).and_then(|best| best.function.map(|id| (best, id)))
        else {
            return self.error_expr(span);
        };
        if form == Form::Copy && self.info(function).traits.contains(Traits::EXPLICIT) {
            let declared = self.unit[function].span;
            error!(self, span, "the constructor that this list chooses is explicit")
                .note(declared, "it is declared here");
        }
        let params =
            self.declared_signature(function).map(|it| self.unit.types.list(it.params).to_vec()).unwrap_or_default();
        call.args.iter().zip(params).for_each(|(&arg, param)| self.check_narrowing(arg, param));
        self.construct_chosen(ty, &best, call.args, span)
    }

    fn takes_initializer_list(&self, function: oxcl_ast::FunctionId) -> bool {
        let first = self.declared_signature(function).and_then(|it| self.unit.types.list(it.params).first().copied());
        first.is_some_and(|first| {
            self.initializer_list_element(self.unit.types.referent(first).unwrap_or(first)).is_some()
        })
    }

    fn has_list_constructor(&mut self, record: RecordId) -> bool {
        let members = self.own_members(record, self.cpp.words.constructor, crate::cxx::lookup::Wanted::Anything);
        members.iter().any(|member| match member.entity {
            crate::scope::Entity::Function(id) => self.takes_initializer_list(id),
            crate::scope::Entity::Template(id) => {
                self.cpp.templates[id].prototype.is_some_and(|id| self.takes_initializer_list(id))
            }
            _ => false,
        }) || self.class(record).constructing_bases.clone().into_iter().any(|base| self.has_list_constructor(base))
    }

    /// A temporary array, with a pointer to it and its length.
    fn build_initializer_list(&mut self, ty: QualType, element: QualType, list: ExprId, len: usize) -> ExprId {
        let (span, types) = (self.span_of(list), &self.unit.types);
        let fields: Vec<_> =
            types.record(ty).iter().flat_map(|&record| &types[record].fields).map(|&field| types[field].ty).collect();
        let &[pointer, size] = &fields[..] else {
            return invalid!(self, span, "{} must hold a pointer and a length", ty);
        };
        if len == 0 {
            return self.prvalue(ExprKind::Zero, ty, span);
        }
        let array = self.unit.types.array_of(element.qualified(Qualifiers::CONST), Some(len as u64));
        let values = self.initialize_object(array, &[list], Form::Copy, Purpose::Initialize, span);
        if self.is_error(values) {
            return values;
        }
        let (array, len) = (self.materialize(values), self.size_literal(len as u64, span));
        let values = [(array, pointer), (len, size)].map(|(value, ty)| self.convert(value, ty, Purpose::Initialize));
        let elements = self.unit.elements.add((0..).zip(values).map(|(index, value)| Element { index, value }));
        self.prvalue(ExprKind::Aggregate(elements), ty, span)
    }

    /// Whether one item initialises a whole member of class type, so that no braces have been left out.
    pub(crate) fn initializes_class(&mut self, value: ExprId, ty: QualType) -> bool {
        self.unit.types.record(ty).is_some() && self.sequence(value, ty, true).is_some()
    }

    /// Adds what an aggregate's list left out, where that is not simply zero.
    pub(crate) fn complete_aggregate(&mut self, ty: QualType, listed: Vec<Element>, span: Span) -> ExprId {
        let empty = |this: &mut Self, ty| {
            let list = this.add_pending(Pending::Braces(List::EMPTY), span);
            this.initialize_object(ty, &[list], Form::Copy, Purpose::Initialize, span)
        };
        let count = match self.unit.types.kind(ty) {
            _ if !self.has_class_flag(ty, C::OWN_DEFAULT) => 0,
            TypeKind::Record(record) if self.unit.types[record].is_union && !listed.is_empty() => 0,
            TypeKind::Record(record) => self.unit.types[record].fields.len() as u32,
            _ => listed.last().map_or(0, |last| last.index + 1),
        };
        let (mut elements, mut listed) = (Vec::new(), listed.into_iter().peekable());
        for index in 0..count {
            let field = self.unit.types.record(ty).map(|record| self.unit.types[record].fields[index as usize]);
            let inner =
                field.map(|field| self.unit.types[field].ty).or(self.unit.types.element(ty)).unwrap_or(QualType::ERROR);
            let value = match (listed.next_if(|element| element.index == index), field) {
                (Some(element), _) => element.value,
                (_, Some(field)) if self.cpp.default_initializers.contains_key(&field) => {
                    self.default_member_value(field, None)
                }
                (_, Some(field)) if self.unit.types.referent(inner).is_some() => {
                    invalid!(self, span, "this list does not initialize the reference {}", self.unit.types[field].name)
                }
                _ if self.has_class_flag(inner, C::OWN_DEFAULT)
                    && field.is_none_or(|it| !self.unit.types[self.unit.types[it].record].is_union) =>
                {
                    empty(self, inner)
                }
                _ => continue,
            };
            elements.push(Element { index, value });
        }
        elements.extend(listed);
        if elements.iter().any(|element| self.is_error(element.value)) {
            return self.error_expr(span);
        }
        if let TypeKind::Array(element, Some(len)) = self.unit.types.kind(ty)
            && len > u64::from(count)
            && self.has_class_flag(ty, C::OWN_DEFAULT)
        {
            let filler = self.separately(|this| empty(this, element));
            return self.filled_array(ty, elements, filler);
        }
        let elements = self.unit.elements.add(elements);
        self.prvalue(ExprKind::Aggregate(elements), ty, span)
    }

    /// Reports a conversion within braces that could lose something (11.6.4/7).
    pub(crate) fn check_narrowing(&mut self, item: ExprId, to: QualType) {
        let types = &self.unit.types;
        let to = types.referent(to).unwrap_or(to);
        let (Some(from), TypeKind::Scalar(target)) = (types.scalar(self.ty(item)), types.kind(to)) else { return };
        let from = if self.is_scoped_enum(self.ty(item)) { target } else { from };
        let is_wider = match (from.is_float(), target.is_float()) {
            (true, true) => target.bytes() >= from.bytes(),
            (false, false) if from == Scalar::Bool || from == target => true,
            (false, false) if target == Scalar::Bool => false,
            (false, false) if from.is_signed_integer() == target.is_signed_integer() => target.bytes() >= from.bytes(),
            (false, false) => target.is_signed_integer() && target.bytes() > from.bytes(),
            _ => false,
        };
        if is_wider {
            return;
        }
        let copy = self.stand_in(item);
        let value = if self.unit[copy].is_place() { self.cast_node(Cast::Load, copy, self.ty(copy)) } else { copy };
        let is_kept = match self.evaluate(value) {
            Ok(Value::Float(number)) => {
                target.is_float()
                    && (!number.is_finite()
                        || eval::convert(&Value::Float(number), from, target)
                            != Value::Float(f64::INFINITY.copysign(number)))
            }
            Ok(value @ Value::Int(bits)) => match eval::convert(&value, from, target) {
                Value::Float(number) => number as i128 == eval::widen(bits, from),
                converted => eval::widen(converted.int(), target) == eval::widen(bits, from),
            },
            _ => false,
        };
        if !is_kept {
            warning!(
                self,
                Narrowing,
                self.span_of(item),
                "braces do not allow narrowing {} to {}",
                self.ty(item).unqualified(),
                to.unqualified()
            )
            .help(format!("write static_cast<{}>(...) if that is meant", target.name()));
        }
    }
}
