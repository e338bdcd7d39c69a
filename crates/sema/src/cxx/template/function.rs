//! Instances of function templates.

use oxcl_ast::{Argument, ExprId, Function, FunctionFlags, FunctionId, QualType, TemplateId};
use oxcl_base::{Diagnostic, List, Span};
use smallvec::SmallVec;

use super::{
    Arguments, Source,
    deduce::{Deduction, Fit},
};
use crate::{
    Sema,
    cxx::{check::Traits, trace::Subject},
    parse::Declarator,
    scope::Entity,
};

/// Why a candidate cannot take a call.
pub(crate) enum Refusal {
    Count,
    /// The index of an argument.
    Argument(usize),
    Object,
    Explicit,
    /// A template parameter's index, and two arguments for it.
    Conflict(usize, Argument, Argument),
    Undeduced(usize),
    Substitution(Box<Diagnostic>),
    /// Its declaration has an error, which has been reported.
    Invalid,
}

impl Sema<'_, '_> {
    fn begin_deduction(&mut self, template: TemplateId, written: Option<List<Argument>>) -> Result<Deduction, Refusal> {
        let mut d = self.new_deduction(self.cpp.templates[template].head);
        let written = Arguments::from_slice(self.unit.types.arguments(written.unwrap_or_default()));
        let slots =
            self.gather(template, &written).filter(|slots| slots.len() == d.slots.len()).ok_or(Refusal::Count)?;
        for (index, slot) in slots.into_iter().enumerate() {
            match slot {
                Some(Argument::Pack(pack)) if pack.is_empty() => {}
                Some(Argument::Pack(pack)) => d.prefix = Some((index, self.unit.types.arguments(pack).into())),
                _ => (d.slots[index], d.fixed[index]) = (slot, slot.is_some()),
            }
        }
        Ok(d)
    }

    fn finish_deduction(&mut self, template: TemplateId, mut d: Deduction, span: Span) -> Result<FunctionId, Refusal> {
        if let Some((index, prefix)) = d.prefix.take() {
            d.slots[index].get_or_insert(Argument::Pack(self.unit.types.intern_arguments(&prefix)));
        }
        let (info, parameters) = (&self.cpp.templates[template], &self.unit.types[template].parameters);
        if let Some(index) = (0..d.slots.len())
            .find(|&it| d.slots[it].is_none() && info.defaults[it].is_none() && !parameters[it].is_pack)
        {
            return Err(Refusal::Undeduced(index));
        }
        let function = self.trapping(|this| {
            let arguments = this.complete_arguments(template, &d.slots, span)?;
            this.function_instance(template, arguments, span)
        });
        function.map_err(Refusal::Substitution)?.ok_or(Refusal::Invalid)
    }

    /// The instance that these arguments call.
    pub(in crate::cxx) fn deduce_function(
        &mut self,
        template: TemplateId,
        written: Option<List<Argument>>,
        args: &[ExprId],
        span: Span,
    ) -> Result<FunctionId, Refusal> {
        let types = &self.unit.types;
        let signature = types.signature(types[template].pattern).ok_or(Refusal::Invalid)?;
        let params = SmallVec::<[QualType; 8]>::from_slice(types.list(signature.params));
        let packs = params.iter().filter(|&&param| types.expansion_pattern(Argument::Type(param)).is_some()).count();
        let required = self.cpp.templates[template].prototype.map_or(0, |id| self.required_arguments(id));
        if args.len() < required || (args.len() > params.len() && packs == 0 && !signature.variadic) {
            return Err(Refusal::Count);
        }
        let mut d = self.begin_deduction(template, written)?;
        if let Err(index) = self.deduce_call(&mut d, &params, args) {
            return Err(d
                .conflict
                .map_or(Refusal::Argument(index), |(parameter, a, b)| Refusal::Conflict(parameter, a, b)));
        }
        self.finish_deduction(template, d, span)
    }

    /// The instance that the written arguments name, with no call to deduce from.
    pub(in crate::cxx) fn named_instance(
        &mut self,
        template: TemplateId,
        written: List<Argument>,
        span: Span,
    ) -> Option<FunctionId> {
        let d = self.begin_deduction(template, Some(written)).ok()?;
        self.finish_deduction(template, d, span).ok()
    }

    /// The instance of a conversion function template that gives `to` (17.8.2.3).
    pub(in crate::cxx) fn deduce_conversion(
        &mut self,
        template: TemplateId,
        to: QualType,
        span: Span,
    ) -> Option<FunctionId> {
        let types = &self.unit.types;
        let (result, to) = (types.signature(types[template].pattern)?.result, types.canonical(to));
        let p = types.referent(result).unwrap_or(result);
        let a = match (types.referent(to), types.referent(result)) {
            (Some(referent), Some(_)) => referent,
            (referent, _) => referent.unwrap_or(to).unqualified(),
        };
        let mut d = self.begin_deduction(template, None).ok()?;
        self.deduce_type(&mut d, p, a, Fit::Loose).then(|| self.finish_deduction(template, d, span).ok())?
    }

    /// The instance that an explicit specialisation, an explicit instantiation or a friend declaration names.
    pub(in crate::cxx) fn deduce_declared(
        &mut self,
        template: TemplateId,
        written: Option<List<Argument>>,
        ty: QualType,
        span: Span,
    ) -> Option<FunctionId> {
        let mut d = self.begin_deduction(template, written).ok()?;
        let id =
            self.match_function_type(template, &mut d, ty).then(|| self.finish_deduction(template, d, span).ok())??;
        self.is_same_signature(id, ty).then_some(id)
    }

    fn function_instance(&mut self, template: TemplateId, arguments: List<Argument>, span: Span) -> Option<FunctionId> {
        if let Some(&Entity::Function(known)) = self.cpp.instances.get(&(template, arguments)) {
            return Some(known);
        }
        let (source, prototype) = (self.cpp.templates[template].declaration?, self.cpp.templates[template].prototype?);
        let declarator = self.traced(Subject::Arguments(template, arguments), span, |this| {
            this.substituting(|this| {
                this.replay_signature(template, source, arguments, |_, declarator| Some(declarator))
            })
        })?;
        if declarator.ty.is_error() || self.has_trapped_error() {
            return None;
        }
        let model = &self.unit[prototype];
        let flags = model.flags - FunctionFlags::DEFINED - FunctionFlags::REFERENCED;
        let mut function = Function::new(model.name, model.span, declarator.ty, model.linkage, flags);
        (function.role, function.attributes, function.symbol) = (model.role, model.attributes.clone(), model.symbol);
        function.origin = self.origin_of_instance(template, arguments);
        function.declared = self.with_default_receiver(function.declared, function.role);
        let id = self.add_function(function);
        self.adopt_declarator(id, &declarator, true);
        let traits = self.info(prototype).traits - Traits::HAS_BODY - Traits::WANTED;
        self.info_mut(id).traits = traits | Traits::TEMPLATED;
        self.cpp.instances.insert((template, arguments), Entity::Function(id));
        Some(id)
    }

    /// Parses the declarator of a function template with its arguments, and goes on with `then`.
    pub(in crate::cxx) fn replay_signature<R>(
        &mut self,
        template: TemplateId,
        source: Source,
        arguments: List<Argument>,
        then: impl FnOnce(&mut Self, Declarator) -> Option<R>,
    ) -> Option<R> {
        let (bound, is_nameless) =
            (Arguments::from_slice(self.unit.types.arguments(arguments)), self.cpp.templates[template].is_nameless);
        self.replay(template, source, &bound, |this| {
            let declarator =
                if is_nameless { this.nameless_declarator() } else { this.templated_declarator().map(|it| it.1) };
            then(this, declarator.ok()?)
        })
    }
}
