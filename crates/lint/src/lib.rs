//! Warnings that clang lacks, about mistakes that are particular to OpenCL. `docs/lints.md` describes them.
//!
//! The checker shows each body once, before it may drop it. What spans functions is kept as a summary, and settled at
//! the end of the unit. Walks recurse as deep as the tree, which the checker bounds.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod barrier;
mod dependence;
mod double;
mod recursion;

use oxcl_ast::{FunctionId, StmtId, Unit};
use oxcl_base::{Level, Session, Warning, WarningLevels};
use oxcl_defs::Table;

/// A function that has just been checked, and has no errors.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub unit: &'a Unit,
    pub builtins: &'a Table,
    pub function: FunctionId,
    pub body: StmtId,
    /// The index of its first expression. Its last is the unit's.
    pub first_expr: usize,
    /// As they stood where the body began.
    pub levels: &'a WarningLevels,
}

#[derive(Default)]
pub struct Linter {
    barriers: barrier::Barriers,
    calls: recursion::Calls,
}

impl Linter {
    pub fn check_function(&mut self, session: &mut Session, definition: Definition) {
        if definition.unit[definition.function].builtin.is_some() {
            return;
        }
        let level = |warning| Some(definition.levels.level(warning)).filter(|&level| level != Level::Ignored);
        if let Some(level) = level(Warning::DivergentBarrier) {
            self.barriers.check(session, definition, level);
        }
        if let Some(level) = level(Warning::DoubleLiteral) {
            double::check(session, definition, level);
        }
        if let Some(level) = level(Warning::Recursion) {
            self.calls.record(definition, level);
        }
    }

    pub fn finish(self, session: &mut Session, unit: &Unit) {
        self.barriers.finish(session, unit);
        self.calls.report(session, unit);
    }
}
