//! Warnings about valid code that is likely a mistake, under clang's names.
//!
//! Nothing here changes the tree. Each check warns only where clang does, so that `-Werror` builds carry over, and
//! costs next to nothing while its warning is off.

mod conversion;
mod flow;
mod notice;
mod syntax;
mod unused;

pub(crate) use notice::Notice;
use oxcl_ast::{ExprId, FunctionId, StmtId};
use oxcl_base::{Diagnostic, Level, Span, Warning, WarningLevels};
use rustc_hash::FxHashMap;

use crate::{Sema, check::Mark};

/// What is kept until the end of a function or of the unit can settle a warning.
#[derive(Default)]
pub(crate) struct Watch {
    /// One for each open body.
    bodies: Vec<BodyWatch>,
    notices: FxHashMap<FunctionId, Vec<Notice>>,
    static_functions: Vec<(FunctionId, Level)>,
    linter: oxcl_lint::Linter,
}

struct BodyWatch {
    start: Mark,
    /// As they stood where the body began. A pragma may change them before its end has been checked.
    levels: WarningLevels,
    variables: Vec<unused::Variable>,
    labels: Vec<unused::Label>,
    /// Warnings that count only if their expression can run.
    if_reached: FxHashMap<ExprId, (Level, Diagnostic)>,
}

impl Watch {
    /// Forgets the expressions from index `first` on, whose ids will be used again.
    pub fn release(&mut self, first: usize) {
        if let Some(body) = self.bodies.last_mut().filter(|body| !body.if_reached.is_empty()) {
            body.if_reached.retain(|expr, _| expr.index() < first);
        }
    }
}

impl Sema<'_, '_> {
    #[inline]
    fn level(&self, warning: Warning) -> Level {
        self.session.diagnostics.levels.level(warning)
    }

    #[inline]
    fn is_on(&self, warning: Warning) -> bool {
        self.level(warning) != Level::Ignored
    }

    /// Warns unless `expr` turns out to be in dead code, as in `N > 0 ? x / N : 0` with `N` defined as 0.
    #[cold]
    pub(crate) fn warn_if_reached(&mut self, expr: ExprId, warning: Warning, span: Span, message: String) {
        let (level, diagnostic) = (self.level(warning), Diagnostic::warning(warning, span, message));
        match self.watch.bodies.last_mut() {
            _ if level == Level::Ignored => {}
            Some(body) => _ = body.if_reached.insert(expr, (level, diagnostic)),
            None => _ = self.report(diagnostic),
        }
    }

    pub(crate) fn watch_body(&mut self, function: FunctionId) {
        let (start, levels) = (self.mark(), self.session.diagnostics.levels.clone());
        let (variables, labels, if_reached) = Default::default();
        self.watch.bodies.push(BodyWatch { start, levels, variables, labels, if_reached });
        self.watch_parameters(function);
    }

    /// Called just after the closing brace. `statements` is `None` after a syntax error.
    pub(crate) fn warn_about_body(&mut self, statements: Option<StmtId>) {
        let Some(mut watch) = self.watch.bodies.pop() else { return };
        // An error leaves holes in the tree, which would look like missing uses and returns.
        if let Some(statements) = statements.filter(|_| !self.session.diagnostics.has_hard_errors()) {
            // What is idle or dead in one instance of a template need not be in another.
            if self.in_template() {
                watch.if_reached.clear();
            } else {
                self.warn_about_unused(&watch);
            }
            self.warn_about_flow(statements, &mut watch);
            let (function, builtins) = (self.body().function, self.builtins.library.table());
            let (unit, first_expr, levels) = (&self.unit, watch.start.exprs, &watch.levels);
            let definition = oxcl_lint::Definition { unit, builtins, function, body: statements, first_expr, levels };
            self.watch.linter.check_function(self.session, definition);
        }
    }
}
