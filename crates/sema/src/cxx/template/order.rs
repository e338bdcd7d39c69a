//! Which of two templates is the more specialised (C++17 17.5.5.2, 17.5.6.2).

use std::cmp::Ordering;

use oxcl_ast::{Argument, Parent, QualType, Reference, Role, TemplateId, TypeKind};
use oxcl_base::{List, Span};

use super::{Arguments, HeadId, deduce::Fit};
use crate::Sema;

impl Sema<'_, '_> {
    /// The one that is within every other, and has none of them within it.
    pub(in crate::cxx) fn most_specialized<C: Copy>(
        &mut self,
        all: &[C],
        is_within: impl Fn(&mut Self, C, C) -> bool,
    ) -> Option<C> {
        let beats =
            |this: &mut Self, a: usize, b: usize| is_within(this, all[a], all[b]) && !is_within(this, all[b], all[a]);
        let best = (1..all.len()).fold(0, |best, other| if beats(self, other, best) { other } else { best });
        (0..all.len()).all(|other| other == best || beats(self, best, other)).then(|| all.get(best).copied()).flatten()
    }

    /// The arguments of `partial` that make it `template<arguments>`, if any do.
    pub(super) fn match_partial(
        &mut self,
        template: TemplateId,
        partial: TemplateId,
        arguments: List<Argument>,
    ) -> Option<List<Argument>> {
        let (info, types) = (&self.cpp.templates[partial], &self.unit.types);
        let (ours, theirs): (Arguments, Arguments) =
            (types.flat_arguments(info.specialized).collect(), types.flat_arguments(arguments).collect());
        let (source, mut d) = (info.declaration?, self.new_deduction(info.head));
        if !self.deduce_list(&mut d, &ours, &theirs, false) {
            return None;
        }
        // What could not be deduced from must still come out the same.
        let matched = self.apart(|this| {
            this.trapping(|this| {
                let bound = this.complete_arguments(partial, &d.slots, Span::NONE)?;
                let values = Arguments::from_slice(this.unit.types.arguments(bound));
                let written = this.replay(partial, source, &values, Self::template_arguments).ok()??;
                let list = Arguments::from_slice(this.unit.types.arguments(written));
                let completed = this.written_arguments(template, &list, Span::NONE).ok()?.unwrap_or(written);
                this.unit.types.flat_arguments(completed).eq(theirs).then_some(bound)
            })
        });
        matched.ok().flatten()
    }

    /// Whether everything that the partial specialisation `a` matches is matched by `b`.
    pub(super) fn is_partial_within(&mut self, template: TemplateId, a: TemplateId, b: TemplateId) -> bool {
        self.match_partial(template, b, self.cpp.templates[a].specialized).is_some()
    }

    /// The parameters of a function template that the `count` operands of a call reach.
    fn compared_parameters(&mut self, template: TemplateId, count: usize, with_object: bool) -> Vec<QualType> {
        let types = &self.unit.types;
        let Some(signature) = types.signature(types[template].pattern) else { return Vec::new() };
        let role = self.cpp.templates[template].prototype.map_or(Role::Free, |id| self.unit[id].role);
        let mut params = types.list(signature.params).to_vec();
        match (role, types[template].parent) {
            (Role::Conversion, _) => return vec![signature.result],
            (Role::Method, Parent::Record(record)) if with_object => {
                let object = self.class_type(record).with_qualifiers(signature.receiver.qualifiers);
                params.insert(0, self.unit.types.intern(TypeKind::Reference(object, Reference::LValue)));
            }
            _ => {}
        }
        let ends_in_pack =
            params.get(count).is_some_and(|&next| self.unit.types.expansion_pattern(Argument::Type(next)).is_some());
        params.truncate(count + usize::from(ends_in_pack));
        params
    }

    /// A parameter without its reference and its qualifiers.
    fn bare_parameter(&mut self, param: QualType) -> Argument {
        match self.unit.types.expansion_pattern(Argument::Type(param)) {
            Some(Argument::Type(pattern)) => {
                let bare = self.bare_parameter(pattern);
                self.expansion_of(bare)
            }
            _ => Argument::Type(self.unit.types.referent(param).unwrap_or(param).unqualified()),
        }
    }

    /// Whether the parameters `b`, which stand under `head`, match whatever the parameters `a` do.
    pub(super) fn are_parameters_within(&mut self, a: &[QualType], b: &[QualType], head: HeadId) -> bool {
        let [ours, theirs]: [Arguments; 2] =
            [b, a].map(|params| params.iter().map(|&param| self.bare_parameter(param)).collect());
        self.deduce_list(&mut self.new_deduction(head), &ours, &theirs, false)
    }

    /// `Less` if the function template `a` is the more specialised for a call with `count` operands.
    pub(in crate::cxx) fn order_templates(&mut self, a: TemplateId, b: TemplateId, count: usize) -> Ordering {
        let is_method =
            |id: TemplateId| self.cpp.templates[id].prototype.is_some_and(|it| self.unit[it].role == Role::Method);
        let with_object = is_method(a) != is_method(b);
        let [ours, theirs] = [a, b].map(|id| self.compared_parameters(id, count, with_object));
        let a_within = self.are_parameters_within(&ours, &theirs, self.cpp.templates[b].head);
        let b_within = self.are_parameters_within(&theirs, &ours, self.cpp.templates[a].head);
        if !(a_within && b_within) {
            return b_within.cmp(&a_within);
        }
        let types = &self.unit.types;
        let pattern = |param| {
            if let Some(Argument::Type(ty)) = types.expansion_pattern(Argument::Type(param)) { ty } else { param }
        };
        let by_reference =
            ours.iter().zip(&theirs).map(|(&a, &b)| match (types.kind(pattern(a)), types.kind(pattern(b))) {
                (TypeKind::Reference(_, a), TypeKind::Reference(_, b)) if a != b => {
                    (a == Reference::RValue).cmp(&(b == Reference::RValue))
                }
                (TypeKind::Reference(a, _), TypeKind::Reference(b, _)) => {
                    let covers = |more: QualType, less: QualType| {
                        more.qualifiers().includes(less.qualifiers())
                            && (more.space().is_some() || less.space().is_none())
                    };
                    covers(b, a).cmp(&covers(a, b))
                }
                _ => Ordering::Equal,
            });
        let has_pack = |params: &[QualType]| params.last().is_some_and(|&last| pattern(last) != last);
        crate::check::dominance(by_reference)
            .map_or(Ordering::Equal, |order| order.then(has_pack(&ours).cmp(&has_pack(&theirs))))
    }

    /// Whether a function template has an instance with exactly this type, and which arguments it takes.
    pub(super) fn match_function_type(
        &mut self,
        template: TemplateId,
        d: &mut super::deduce::Deduction,
        ty: QualType,
    ) -> bool {
        let (types, ty) = (&self.unit.types, self.unit.types.canonical(ty));
        let (Some(p), Some(a)) = (types.signature(types[template].pattern), types.signature(ty)) else { return false };
        let [ours, theirs]: [Arguments; 2] =
            [p.params, a.params].map(|list| types.list(list).iter().map(|&it| Argument::Type(it)).collect());
        let deduces_result = !self.has_placeholder(p.result);
        self.deduce_list(d, &ours, &theirs, false)
            && (!deduces_result || self.deduce_type(d, p.result, a.result, Fit::Exact))
    }
}
