//! The steps of an instantiation: their limits, and the notes that they add to an error.

use oxcl_ast::{Argument, TemplateId};
use oxcl_base::{Diagnostic, List, Note, Span, id};

use crate::{Sema, limits, scope::Entity};

id!(pub(crate) struct TraceId);

/// How many steps of an instantiation an error shows, from each end.
const TRACE_ENDS: usize = 3;

/// One step of an instantiation.
#[derive(Clone, Copy)]
pub(crate) struct Trace {
    subject: Subject,
    span: Span,
    outer: Option<TraceId>,
    depth: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Entity(Entity),
    Arguments(TemplateId, List<Argument>),
}

impl Sema<'_, '_> {
    /// Runs `work` as one more step of an instantiation. `None` past the limits.
    pub(super) fn traced<R>(
        &mut self,
        subject: Subject,
        span: Span,
        work: impl FnOnce(&mut Self) -> Option<R>,
    ) -> Option<R> {
        let inner = self.new_trace(subject, span)?;
        let outer = self.cpp.here.trace.replace(inner);
        let result = work(self);
        self.cpp.here.trace = outer;
        result
    }

    pub(super) fn new_trace(&mut self, subject: Subject, span: Span) -> Option<TraceId> {
        let outer = self.cpp.here.trace;
        let depth = outer.map_or(0, |outer| self.cpp.traces[outer].depth) + 1;
        let problem = match () {
            () if self.session.diagnostics.is_stopped() => return None,
            () if depth > limits::INSTANTIATION_DEPTH => {
                format!("templates are instantiated more than {} deep", limits::INSTANTIATION_DEPTH)
            }
            () if self.cpp.traces.len() >= limits::INSTANTIATIONS => {
                format!("the program needs more than {} instantiations", limits::INSTANTIATIONS)
            }
            () => return Some(self.cpp.traces.push_and_get_key(Trace { subject, span, outer, depth })),
        };
        self.report(Diagnostic::fatal(span, problem)).help("a recursive template needs a case that ends it");
        None
    }

    pub(super) fn trace_notes(&self) -> Vec<Note> {
        let steps = std::iter::successors(self.cpp.here.trace, |&id| self.cpp.traces[id].outer);
        let mut steps: Vec<Trace> = steps.map(|id| self.cpp.traces[id]).filter(|step| !step.span.is_none()).collect();
        let skipped = steps.len().saturating_sub(2 * TRACE_ENDS);
        steps.drain(TRACE_ENDS.min(steps.len())..steps.len().min(TRACE_ENDS + skipped));
        let note = |(index, step): (usize, &Trace)| {
            let gap =
                if skipped > 0 && index == TRACE_ENDS { format!("({skipped} steps later) ") } else { String::new() };
            Note { span: step.span, message: format!("{gap}in '{}', needed here", self.describe_subject(step.subject)) }
        };
        steps.iter().enumerate().map(note).collect()
    }

    fn describe_subject(&self, subject: Subject) -> String {
        let (types, names) = (&self.unit.types, &self.session.names);
        match subject {
            Subject::Entity(Entity::Type(ty)) => self.spell(ty),
            Subject::Entity(Entity::Function(id)) => self.function_name(id),
            Subject::Entity(Entity::Var(id)) => {
                types.qualified_name(&names.text(self.unit[id].name), self.unit[id].origin, names)
            }
            Subject::Entity(_) => String::new(),
            Subject::Arguments(id, list) => {
                format!("{}{}", names.text(types[id].name), types.display_arguments(list, names))
            }
        }
    }
}
