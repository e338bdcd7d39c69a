//! Instances of class, alias and variable templates (C++17 17.7).

use oxcl_ast::{Argument, Origin, Parent, QualType, RecordId, TemplateId, VarId};
use oxcl_base::{List, Name, Span};

use super::Arguments;
use crate::{
    Sema,
    check::Tag,
    cxx::{class::ClassFlags, trace::Subject},
    limits,
    scope::Entity,
};

impl Sema<'_, '_> {
    pub(in crate::cxx) fn origin_of_instance(&self, template: TemplateId, arguments: List<Argument>) -> Origin {
        Origin { template: Some(template), arguments, ..Origin::within(self.unit.types[template].parent) }
    }

    /// The class, which stays incomplete until something needs its members.
    pub(super) fn class_instance(
        &mut self,
        template: TemplateId,
        tag: Tag,
        arguments: List<Argument>,
        span: Span,
    ) -> Option<QualType> {
        let depth = |argument| if let Argument::Type(ty) = argument { self.unit.types.depth(ty) } else { 0 };
        let depth = self.unit.types.flat_arguments(arguments).map(depth).max().unwrap_or(0) + 1;
        if depth > limits::TYPE_DEPTH {
            let message = format!("template arguments are nested more than {} deep", limits::TYPE_DEPTH);
            self.report(oxcl_base::Diagnostic::fatal(span, message));
            return None;
        }
        let ty = self.new_tag(tag, self.unit.types[template].name, self.unit.types[template].span);
        let record = self.unit.types.record(ty)?;
        self.unit.types[record].origin = self.origin_of_instance(template, arguments);
        self.unit.types.set_depth(ty, depth);
        Some(ty)
    }

    pub(super) fn alias_instance(
        &mut self,
        template: TemplateId,
        arguments: List<Argument>,
        span: Span,
    ) -> Option<QualType> {
        let (source, bound) =
            (self.cpp.templates[template].definition?, Arguments::from_slice(self.unit.types.arguments(arguments)));
        self.traced(Subject::Arguments(template, arguments), span, |this| {
            this.substituting(|this| {
                let (ty, _) = this.replay(template, source, &bound, Self::aliased_type).ok()?;
                (!ty.is_error() && !this.has_trapped_error()).then_some(ty)
            })
        })
    }

    pub(super) fn variable_instance(
        &mut self,
        template: TemplateId,
        arguments: List<Argument>,
        span: Span,
    ) -> Option<VarId> {
        let origin = self.origin_of_instance(template, arguments);
        self.traced(Subject::Arguments(template, arguments), span, |this| {
            this.apart(|this| {
                let (chosen, bound) = this.choose_definition(template, arguments, span)?;
                let Some(source) = this.cpp.templates[chosen].definition else {
                    error!(this, span, "the variable template {} has no definition", this.unit.types[template].name);
                    return None;
                };
                let bound = Arguments::from_slice(this.unit.types.arguments(bound));
                this.replay(chosen, source, &bound, |this| this.variable_of_template(origin)).ok()
            })
        })
    }

    /// The template itself or the partial specialisation that fits best, with the arguments of that.
    fn choose_definition(
        &mut self,
        template: TemplateId,
        arguments: List<Argument>,
        span: Span,
    ) -> Option<(TemplateId, List<Argument>)> {
        self.apply_outside_definitions(self.unit.types[template].parent, self.unit.types[template].name);
        let mut fitting = Vec::new();
        for index in 0..self.cpp.templates[template].partials.len() {
            let partial = self.cpp.templates[template].partials[index];
            fitting.extend(self.match_partial(template, partial, arguments).map(|bound| (partial, bound)));
        }
        if fitting.len() <= 1 {
            return fitting.pop().or(Some((template, arguments)));
        }
        let best = self.most_specialized(&fitting, |this, a, b| this.is_partial_within(template, a.0, b.0));
        if best.is_none() {
            let places: Vec<_> = fitting.iter().map(|&(partial, _)| self.unit.types[partial].span).collect();
            let diagnostic = error!(
                self,
                span, "several partial specializations of {} fit equally well", self.unit.types[template].name
            );
            places.into_iter().for_each(|place| _ = diagnostic.note(place, "this one fits"));
        }
        best
    }

    /// Instantiates the class that `ty` is or holds, if that is still to be done and can be.
    #[inline]
    pub(crate) fn try_complete(&mut self, ty: QualType, span: Span) {
        if let Some(record) = self.unit.types.record(self.unit.types.innermost_element(ty))
            && self.unit.types[record].layout.is_none()
            && !self.class(record).flags.intersects(ClassFlags::BEGUN | ClassFlags::SPECIALIZED)
        {
            let subject = Subject::Entity(Entity::Type(self.unit.types.record_type(record)));
            self.traced(subject, span, |this| this.apart(|this| this.instantiate_class(record, span)));
        }
    }

    fn instantiate_class(&mut self, record: RecordId, span: Span) -> Option<()> {
        let oxcl_ast::Record { origin, name, .. } = self.unit.types[record];
        let Some(template) = origin.template else {
            self.apply_outside_definitions(origin.parent, name);
            let (saved, is_class) = self.class_mut(record).deferred.take()?;
            return self.splice(saved, None, |this| this.class_definition(record, is_class)).ok();
        };
        let Some((chosen, bound)) = self.choose_definition(template, origin.arguments, span) else {
            self.members.mark_damaged(record);
            self.complete_class(record, &[], None);
            return None;
        };
        let (source, is_class) = (self.cpp.templates[chosen].definition?, self.cpp.templates[chosen].starts_private);
        self.class_mut(record).instance = Some((chosen, bound));
        let bound = Arguments::from_slice(self.unit.types.arguments(bound));
        if let Some(saved) = self.cpp.templates[chosen].key {
            let attributes =
                self.replay(chosen, super::Source { saved, ..source }, &bound, Self::class_attributes).ok()?;
            self.members.early_attributes.insert(record, attributes);
        }
        self.replay(chosen, source, &bound, |this| this.class_definition(record, is_class)).ok()
    }

    /// Declares what stands outside the class templates around `parent` for members called `name`.
    pub(in crate::cxx) fn apply_outside_definitions(&mut self, parent: Parent, name: Name) {
        let Parent::Record(record) = parent else { return };
        self.apply_outside_definitions(self.unit.types[record].origin.parent, name);
        let Some((template, bound)) = self.class(record).instance else { return };
        for index in 0..self.cpp.templates[template].outside.len() {
            let (member, source) = self.cpp.templates[template].outside[index];
            if member == name && !self.class(record).applied.contains(&index) {
                self.class_mut(record).applied.push(index);
                let bound = Arguments::from_slice(self.unit.types.arguments(bound));
                _ = self.apart(|this| this.replay(template, source, &bound, Self::outside_definition));
            }
        }
    }

    /// Gives a static member of a class template its initialiser, once it is named.
    pub(in crate::cxx) fn require_variable(&mut self, id: VarId, span: Span) {
        let var = self.unit[id];
        if let Some(saved) = self.cpp.lazy_variables.remove(&id) {
            self.traced(Subject::Entity(Entity::Var(id)), span, |this| {
                this.apart(|this| this.splice(saved, None, |this| this.variable_initializer(id)).ok())
            });
        } else if !var.flags.contains(oxcl_ast::VarFlags::DEFINED) && var.init.is_none() {
            self.apply_outside_definitions(var.origin.parent, var.name);
            self.want(Entity::Var(id), span);
        }
    }

    /// Notes that something is to be defined by the end of the unit.
    pub(in crate::cxx) fn want(&mut self, entity: Entity, span: Span) {
        if let Some(trace) = self.new_trace(Subject::Entity(entity), span) {
            self.cpp.wanted.push_back((entity, Some(trace)));
        }
    }

    /// The end of the unit is a point of instantiation for everything (17.6.4.1).
    pub(crate) fn finish_cxx_unit(&mut self) {
        while let Some((entity, trace)) = self.cpp.wanted.pop_front() {
            self.cpp.here.trace = trace;
            match entity {
                Entity::Function(id) => self.apart(|this| this.define_now(id)),
                Entity::Var(id) => self.apply_outside_definitions(self.unit[id].origin.parent, self.unit[id].name),
                _ => {}
            }
        }
        self.cpp.here.trace = None;
        self.define_startup_kernel();
    }

    /// `template struct A<int>;`
    pub(in crate::cxx) fn instantiate_members(&mut self, ty: QualType, span: Span) {
        let Some(record) = self.unit.types.record(ty).filter(|_| self.require_complete(ty, span, "this instantiation"))
        else {
            return;
        };
        let Some(scope) = self.class(record).scope else { return };
        for (_, entity) in self.scopes.names_in(scope) {
            match entity {
                Entity::Function(id) if self.unit[id].origin.parent == Parent::Record(record) => {
                    self.export_function(id, span)
                }
                Entity::Var(id) => self.require_variable(id, span),
                Entity::Type(inner)
                    if self.unit.types.record(inner).is_some_and(|inner| self.class(inner).deferred.is_some()) =>
                {
                    self.instantiate_members(inner, span);
                }
                _ => {}
            }
        }
    }
}
