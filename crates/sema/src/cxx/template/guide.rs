//! Deducing a class template's arguments from an initialiser (C++17 16.3.1.8).

use oxcl_ast::{Argument, ExprId, QualType, TemplateId, Term};
use oxcl_base::Span;

use crate::{
    Sema,
    check::{Pending, Purpose},
    cxx::{check::Form, lookup::Member},
    scope::Entity,
};

/// A constructor in the definition of a class template.
#[derive(Clone, Copy)]
pub(crate) struct Guide {
    pub pattern: QualType,
}

impl Sema<'_, '_> {
    pub(in crate::cxx) fn deduce_class(
        &mut self,
        template: TemplateId,
        initializer: &[ExprId],
        form: Form,
        span: Span,
    ) -> QualType {
        let items = match *initializer {
            [only] if let Some(&Pending::Braces(items)) = self.pending(only) => self.unit[items].to_vec(),
            _ => initializer.to_vec(),
        };
        if let [only] = items[..]
            && self
                .unit
                .types
                .record(self.ty(only))
                .is_some_and(|record| self.unit.types[record].origin.template == Some(template))
        {
            return self.ty(only).unqualified();
        }
        let guides: Vec<_> = self.cpp.templates[template].guides.iter().map(|&guide| Member::of(guide)).collect();
        if let Some(guide) = self.best_guide(&guides, &items, span) {
            return self.result_type(guide);
        }
        let head = self.cpp.templates[template].head;
        let mut viable = self.viable_constructors(template, initializer, &items, form, span);
        viable.dedup_by_key(|&mut (_, ty)| ty);
        let params = |this: &Self, guide: QualType| {
            this.unit.types.signature(guide).map(|it| this.unit.types.list(it.params).to_vec()).unwrap_or_default()
        };
        let best = self.most_specialized(&viable, |this, a, b| {
            this.are_parameters_within(&params(this, a.0), &params(this, b.0), head)
        });
        best.map(|(_, ty)| ty).unwrap_or_else(|| {
            error!(
                self,
                span, "cannot deduce the arguments of {} from this initializer", self.unit.types[template].name
            )
            .help("write them between '<' and '>', or add a deduction guide");
            QualType::ERROR
        })
    }

    /// Each constructor that gives arguments under which the initialiser is valid, with the class that it gives.
    fn viable_constructors(
        &mut self,
        template: TemplateId,
        initializer: &[ExprId],
        items: &[ExprId],
        form: Form,
        span: Span,
    ) -> Vec<(QualType, QualType)> {
        let head = self.cpp.templates[template].head;
        let own =
            self.unit.types.dependent(Term::Specialization(Argument::Template(template), self.cpp.heads[head].own));
        let pattern = self.cpp.pattern_classes.get(&own).and_then(|&record| self.class(record).pattern.as_ref());
        let mut guides: Vec<_> = pattern.iter().flat_map(|it| &it.constructors).map(|guide| guide.pattern).collect();
        if guides.is_empty() {
            guides.push(self.unit.types.function(QualType::VOID, &[], false));
        }
        let mut viable = Vec::new();
        for guide in guides {
            let Some(signature) = self.unit.types.signature(guide) else { continue };
            let params = self.unit.types.list(signature.params).to_vec();
            let first = params.first().map(|&first| self.unit.types.referent(first).unwrap_or(first));
            let takes_list = first.is_some_and(|first| self.initializer_list_element(first).is_some());
            let args = if takes_list { initializer } else { items };
            let has_pack =
                params.last().is_some_and(|&last| self.unit.types.expansion_pattern(Argument::Type(last)).is_some());
            let mut d = self.new_deduction(head);
            d.forwards = false;
            if (args.len() > params.len() && !has_pack) || self.deduce_call(&mut d, &params, args).is_err() {
                continue;
            }
            let class = self.trapping(|this| {
                let arguments = this.complete_arguments(template, &d.slots, span)?;
                let written = this.flattened(arguments);
                let Entity::Type(ty) = this.specialize(template, written, span)? else { return None };
                let copies: Vec<_> = initializer.iter().map(|&arg| this.stand_in(arg)).collect();
                this.unevaluated(|this| this.initialize_object(ty, &copies, form, Purpose::Initialize, span));
                Some(ty)
            });
            if let Ok(Some(ty)) = class {
                if takes_list {
                    return vec![(guide, ty)];
                }
                viable.push((guide, ty));
            }
        }
        viable
    }
}
