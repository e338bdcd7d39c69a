//! `-Wrecursion`: calls that close a cycle (OpenCL C 3.0, "Restrictions").
//!
//! The back ends refuse the cycles that a kernel reaches. This also finds the others, and needs no lowering.

use oxcl_ast::{ExprKind, FunctionFlags, FunctionId, Node, Unit};
use oxcl_base::{Diagnostic, Level, Session, Span, Warning};
use rustc_hash::FxHashSet;

use crate::Definition;

#[derive(Default)]
pub struct Calls {
    /// For each function, its first call of each other.
    by_caller: Vec<Vec<(FunctionId, Span, Level)>>,
}

impl Calls {
    pub fn record(&mut self, Definition { unit, function, body, .. }: Definition, level: Level) {
        // It may well run only in the compiler.
        if unit[function].flags.contains(FunctionFlags::CONSTEXPR) {
            return;
        }
        self.by_caller.resize_with(unit.functions.len(), Vec::new);
        let (mut pending, mut seen) = (vec![Node::Stmt(body)], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if let Node::Expr(expr) = node
                && let ExprKind::Call { function: callee, .. } | ExprKind::Construct { function: callee, .. } =
                    unit[expr].kind
                && unit[callee].builtin.is_none()
                && seen.insert(callee)
            {
                self.by_caller[function.index()].push((callee, unit[expr].span, level));
            }
            let first_child = pending.len();
            unit.for_each_child(node, |child| pending.push(child));
            pending[first_child..].reverse();
        }
    }

    /// A depth-first search, in which a call of a function that is still open closes a cycle.
    pub fn report(self, session: &mut Session, unit: &Unit) {
        let mut is_seen = vec![false; self.by_caller.len()];
        let mut places_on_path = vec![None; self.by_caller.len()];
        for root in (0..self.by_caller.len()).map(FunctionId::new) {
            // Each open function, with the number of its calls that have been followed.
            let mut path = Vec::new();
            let mut entering = Some(root);
            loop {
                if let Some(function) = entering.take().filter(|it| !std::mem::replace(&mut is_seen[it.index()], true))
                {
                    places_on_path[function.index()] = Some(path.len());
                    path.push((function, 0));
                }
                let Some((caller, followed)) = path.last_mut() else { break };
                let Some(&(callee, span, level)) = self.by_caller[caller.index()].get(*followed) else {
                    places_on_path[caller.index()] = None;
                    path.pop();
                    continue;
                };
                *followed += 1;
                let caller = *caller;
                let Some(place) = places_on_path[callee.index()] else {
                    entering = Some(callee);
                    continue;
                };
                let name = |function: FunctionId| session.names.text(unit[function].name);
                let way = if caller == callee { String::new() } else { format!(" through '{}'", name(caller)) };
                let message = format!("'{}' calls itself{way}, which OpenCL does not allow", name(callee));
                let mut warning = Diagnostic::warning(Warning::Recursion, span, message);
                if caller != callee {
                    let (next, call, _) = self.by_caller[callee.index()][path[place].1 - 1];
                    warning.note(call, format!("'{}' calls '{}' here", name(callee), name(next)));
                }
                warning.help("use a loop, with an explicit stack if it needs one");
                session.diagnostics.report_at(level, warning);
            }
        }
    }
}
