//! Parsing saved tokens later: late member bodies, default arguments and every instantiation.

use std::mem;

use oxcl_ast::VarId;
use oxcl_base::{Diagnostic, Severity, id};

use super::{PackId, class::Late, trace::TraceId};
use crate::{Sema, scope::ScopeId, tokens::Cursor};

id!(pub(crate) struct SavedId);

/// A place in the tokens, with all that gives them their meaning.
#[derive(Clone)]
pub(crate) struct Saved {
    pub cursor: Cursor,
    pub scope: ScopeId,
    pragmas: usize,
    elements: Vec<(PackId, Option<usize>)>,
}

/// What the parser is in the middle of. An instantiation starts afresh.
#[derive(Default)]
pub(crate) struct Context {
    /// While it is set, errors end up here and not with the user (SFINAE).
    pub trap: Option<Trap>,
    pub(super) trace: Option<TraceId>,
    /// How many operands like that of `sizeof` are open.
    pub unevaluated: u32,
    /// The temporaries with destructors in the open full expression.
    pub temporaries: Vec<VarId>,
    /// The nesting at which `>` closes template arguments.
    pub angle: Option<u32>,
    /// The packs named since the last expansion.
    pub(super) pack_uses: Vec<PackId>,
    /// Which element each pack under expansion stands for.
    pub(super) elements: Vec<(PackId, Option<usize>)>,
    /// How many names have been found within a template, so that what they make may depend on its arguments.
    pub(super) dependent_names: u32,
    /// The number of the next `auto` among a generic lambda's parameters.
    pub(super) auto_parameter: Option<u16>,
    pub(super) open_classes: u32,
    /// What waits for the end of the outermost open class.
    pub(super) late: Vec<Late>,
    pub(super) is_extern_c: bool,
    /// Faults of access, held until it is known whose declaration this is.
    pub(super) held_access: Option<Vec<Diagnostic>>,
    /// How many of `pack_uses` came before the parameter being parsed.
    pub(super) pattern_uses: usize,
    /// The newest expression that is only a name, and the type that this was declared with.
    pub(super) last_name: Option<(oxcl_ast::ExprId, oxcl_ast::QualType)>,
    /// The first `template <...>` of the declaration at hand, and the place after it.
    pub(super) first_head: Option<(super::template::HeadId, SavedId)>,
    pub(super) is_extern_template: bool,
    pub(super) is_lambda_declarator: bool,
    /// After `extern "C"` with no braces, a variable is only declared.
    pub implies_extern: bool,
    /// In a branch of `if constexpr` that is checked but not taken.
    pub(super) is_discarded: bool,
}

#[derive(Default)]
pub(crate) struct Trap {
    first: Option<Diagnostic>,
}

impl Sema<'_, '_> {
    pub(super) fn save(&mut self) -> SavedId {
        self.save_at(self.cursor(), self.scopes.current())
    }

    pub(super) fn save_at(&mut self, cursor: Cursor, scope: ScopeId) -> SavedId {
        if self.cpp.pragma_states.last() != Some(&self.pragmas) {
            self.cpp.pragma_states.push(self.pragmas.clone());
        }
        let (pragmas, elements) = (self.cpp.pragma_states.len() - 1, self.cpp.here.elements.clone());
        self.cpp.saved.push_and_get_key(Saved { cursor, scope, pragmas, elements })
    }

    /// Parses saved tokens as part of the expression at hand, in `scope` or else in their own.
    pub(super) fn splice<R>(&mut self, id: SavedId, scope: Option<ScopeId>, parse: impl FnOnce(&mut Self) -> R) -> R {
        let saved = self.cpp.saved[id].clone();
        let state = &self.cpp.pragma_states[saved.pragmas];
        let pragmas = (*state != self.pragmas).then(|| mem::replace(&mut self.pragmas, state.clone()));
        let (cursor, outer, operators) = (self.cursor(), self.scopes.current(), mem::take(&mut self.operators));
        let here = &mut self.cpp.here;
        let (angle, elements, uses) =
            (here.angle.take(), mem::replace(&mut here.elements, saved.elements), here.pack_uses.len());
        let cache = self.cpp.path_cache.take();
        self.rewind(saved.cursor);
        self.scopes.leave_to(scope.unwrap_or(saved.scope));

        let result = parse(self);

        self.rewind(cursor);
        self.scopes.leave_to(outer);
        self.cpp.path_cache = cache;
        let here = &mut self.cpp.here;
        here.pack_uses.truncate(uses);
        (here.angle, here.elements, self.operators) = (angle, elements, operators);
        if let Some(pragmas) = pragmas {
            self.pragmas = pragmas;
        }
        result
    }

    /// Runs `work` as a declaration of its own. Its errors are real ones, whatever asked for it.
    pub(super) fn apart<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let fresh = Context { trace: self.cpp.here.trace, ..Context::default() };
        let (context, bodies) = (mem::replace(&mut self.cpp.here, fresh), mem::take(&mut self.bodies));
        let scope = self.scopes.current();
        let result = work(self);
        self.scopes.leave_to(scope);
        (self.cpp.here, self.bodies) = (context, bodies);
        result
    }

    /// Like `apart`, but an error counts against the deduction under way, if there is one.
    pub(super) fn substituting<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let trap = self.cpp.here.trap.take();
        let (result, trap) = self.apart(|this| {
            this.cpp.here.trap = trap;
            (work(this), this.cpp.here.trap.take())
        });
        self.cpp.here.trap = trap;
        result
    }

    /// Runs `work`, and gives its first error instead of reporting it.
    pub(super) fn trapping<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Result<R, Box<Diagnostic>> {
        let outer = (self.cpp.here.trap.replace(Trap::default()), self.cpp.here.held_access.take());
        let result = work(self);
        self.cpp.here.held_access = outer.1;
        match mem::replace(&mut self.cpp.here.trap, outer.0).and_then(|trap| trap.first) {
            Some(error) => Err(Box::new(error)),
            None => Ok(result),
        }
    }

    pub(super) fn has_trapped_error(&self) -> bool {
        self.cpp.here.trap.as_ref().is_some_and(|trap| trap.first.is_some())
    }

    pub(crate) fn unevaluated<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        self.cpp.here.unevaluated += 1;
        let result = work(self);
        self.cpp.here.unevaluated -= 1;
        result
    }

    #[cold]
    pub(crate) fn report_in_context(&mut self, mut diagnostic: Diagnostic) -> &mut Diagnostic {
        if self.cpp.here.trap.is_some() && diagnostic.severity != Severity::Fatal {
            let is_error = diagnostic.warning.is_none_or(|warning| warning.is_error_by_default());
            return match &mut self.cpp.here.trap {
                Some(Trap { first: first @ None }) if is_error => first.insert(diagnostic),
                _ => self.session.diagnostics.discard(diagnostic),
            };
        }
        if !self.cpp.reported.insert((diagnostic.span.start, diagnostic.message.clone())) {
            return self.session.diagnostics.discard(diagnostic);
        }
        diagnostic.notes.extend(self.trace_notes());
        self.session.diagnostics.report(diagnostic)
    }
}
