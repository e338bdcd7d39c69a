//! Destructors. The pending ones form a stack, and each way out of a scope runs its own copy of those that it passes.

use oxcl_ast::{ExprId, Node, QualType, StmtId, StmtKind, VarId};
use oxcl_base::List;
use rustc_hash::FxHashMap;

use crate::{
    function::{Label, Lowering},
    place::{Address, Place},
};

#[derive(Default)]
pub(crate) struct Lifetimes {
    cleanups: Vec<Cleanup>,
    /// How many clean-ups are pending at a label, if any are.
    depths: FxHashMap<usize, usize>,
    /// Whether each temporary of the open full expressions has been made: it may stand in a branch not taken.
    flags: FxHashMap<VarId, Address>,
    /// The aggregates whose elements are being evaluated.
    pub aggregates: Vec<(QualType, Address)>,
}

#[derive(Clone, Copy)]
struct Cleanup {
    action: ExprId,
    flag: Option<Address>,
}

impl Lowering<'_, '_> {
    #[inline]
    pub fn cleanup_depth(&self) -> usize {
        self.lifetimes.cleanups.len()
    }

    pub fn defer(&mut self, action: ExprId) {
        self.lifetimes.cleanups.push(Cleanup { action, flag: None });
    }

    #[inline]
    pub fn end_scope(&mut self, depth: usize) {
        if self.cleanup_depth() > depth {
            self.unwind_to(depth);
            self.lifetimes.cleanups.truncate(depth);
        }
    }

    /// Runs the clean-ups above `depth`. They stay pending for the other ways out.
    pub fn unwind_to(&mut self, depth: usize) {
        for index in (depth..self.cleanup_depth()).rev() {
            let Cleanup { action, flag } = self.lifetimes.cleanups[index];
            let end = self.new_label();
            if let Some(flag) = flag.filter(|_| self.is_live()) {
                let (is_made, start) = (self.read(Place::Memory(flag), QualType::BOOL), self.new_label());
                self.branch_on(is_made, start, end);
                self.enter(start);
            }
            if self.is_live() {
                self.discard(action);
            }
            self.enter(end);
        }
    }

    #[inline]
    pub fn unwind_for(&mut self, label: Label) {
        if self.cleanup_depth() > 0 {
            self.unwind_to(self.lifetimes.depths.get(&label.0).copied().unwrap_or(0));
        }
    }

    /// A label in the current scope that `break` or `continue` may jump to.
    #[inline]
    pub fn new_exit(&mut self) -> Label {
        let (label, depth) = (self.new_label(), self.cleanup_depth());
        if depth > 0 {
            self.lifetimes.depths.insert(label.0, depth);
        }
        label
    }

    /// A `goto` may come before its label, so the labels are found first.
    pub fn note_label_depths(&mut self, body: StmtId) {
        if self.has_source_labels && self.unit.types.is_cxx {
            self.walk_for_labels(Node::Stmt(body), &mut 0);
        }
    }

    fn walk_for_labels(&mut self, node: Node, depth: &mut usize) {
        let unit = self.unit;
        match if let Node::Stmt(stmt) = node { Some(unit[stmt].kind) } else { None } {
            Some(StmtKind::Defer(_)) => *depth += 1,
            Some(StmtKind::Label(label)) => _ = self.lifetimes.depths.insert(label.index(), *depth),
            _ => {
                let mut inner = *depth;
                unit.for_each_child(node, |child| self.walk_for_labels(child, &mut inner));
            }
        }
    }

    pub fn full_expression<T>(&mut self, temporaries: List<VarId>, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, unit) = (self.cleanup_depth(), self.unit);
        for &var in &unit[temporaries] {
            let (flag, no) = (self.temporary(QualType::BOOL), self.b.bool(false));
            self.store(flag, no);
            self.lifetimes.flags.insert(var, flag);
        }
        let result = evaluate(self);
        self.end_scope(depth);
        result
    }

    /// Called once a temporary has been initialised.
    #[inline]
    pub fn note_temporary(&mut self, var: VarId) {
        if let Some(action) = self.unit[var].cleanup {
            let (flag, yes) = (self.lifetimes.flags.get(&var).copied(), self.b.bool(true));
            flag.inspect(|&flag| self.store(flag, yes));
            self.lifetimes.cleanups.push(Cleanup { action, flag });
        }
    }
}
