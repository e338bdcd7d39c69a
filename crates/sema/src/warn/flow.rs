//! Which code can run: for `-Wreturn-type`, and for the warnings that dead code is spared.
//!
//! One walk in source order. Constant conditions cut branches off, and every `goto` label counts as reached.

use oxcl_ast::{ExprId, ExprKind, FunctionFlags, LabelId, LogicalOp, Node, StmtId, StmtKind, SwitchId, TypeKind};
use oxcl_base::{Diagnostic, Level, Warning};
use rustc_hash::FxHashMap;

use super::BodyWatch;
use crate::{Sema, eval::widen};

struct Flow<'w> {
    watch: &'w mut BodyWatch,
    /// Whether control can be here.
    is_live: bool,
    /// Whether a live `break`, or `continue`, has been met in the innermost statement that it leaves.
    breaks: bool,
    continues: bool,
    /// Whether each `case` label can be jumped to.
    cases: FxHashMap<LabelId, bool>,
}

impl Sema<'_, '_> {
    pub(super) fn warn_about_flow(&mut self, statements: StmtId, watch: &mut BodyWatch) {
        let level = watch.levels.level(Warning::ReturnType);
        // A result that is still to be deduced becomes `void`.
        let result = self.body().result.filter(|&it| !self.unit.types.is_void(it) && !self.has_placeholder(it));
        let ends_in_return = matches!(self.unit[statements].kind, StmtKind::Block(body)
            if self.unit[body].last().is_some_and(|&last| matches!(self.unit[last].kind, StmtKind::Return(_))));
        let must_return = result.filter(|_| level != Level::Ignored && !ends_in_return);
        if must_return.is_none() && watch.if_reached.is_empty() {
            return;
        }
        let mut flow = Flow { watch, is_live: true, breaks: false, continues: false, cases: FxHashMap::default() };
        self.flow_through(statements, &mut flow);
        if let Some(result) = must_return.filter(|_| flow.is_live) {
            let message = text!(self, "the function can end here without returning its {}", result);
            let diagnostic = Diagnostic::warning(Warning::ReturnType, self.previous(), message);
            self.session.diagnostics.report_at(level, diagnostic);
        }
    }

    fn flow_through(&mut self, stmt: StmtId, flow: &mut Flow<'_>) {
        match self.unit[stmt].kind {
            StmtKind::If { condition, then, otherwise } => {
                self.flow_through_branches(condition, [Some(Node::Stmt(then)), otherwise.map(Node::Stmt)], flow);
            }
            StmtKind::Loop { condition, step, body, test_first, .. } => {
                let outer = (flow.breaks, flow.continues);
                let holds = condition.map_or(Some(true), |condition| self.known_truth(condition));
                let is_entered = flow.is_live && test_first;
                (flow.is_live, flow.breaks, flow.continues) =
                    (flow.is_live && !(test_first && holds == Some(false)), false, false);
                self.flow_through(body, flow);
                flow.is_live |= flow.continues;
                step.into_iter().for_each(|step| self.flow_through_expr(step, flow));
                flow.is_live |= is_entered;
                condition.into_iter().for_each(|condition| self.flow_through_expr(condition, flow));
                flow.is_live = (flow.is_live && holds != Some(true)) || flow.breaks;
                (flow.breaks, flow.continues) = outer;
            }
            StmtKind::Switch(switch) => self.flow_through_switch(switch, flow),
            StmtKind::Label(label) => flow.is_live |= flow.cases.get(&label).copied().unwrap_or(true),
            StmtKind::Break => flow.breaks |= std::mem::take(&mut flow.is_live),
            StmtKind::Continue => flow.continues |= std::mem::take(&mut flow.is_live),
            kind => {
                self.flow_through_children(Node::Stmt(stmt), flow);
                flow.is_live &= !matches!(kind, StmtKind::Return(_) | StmtKind::Goto(_));
            }
        }
    }

    fn flow_through_switch(&mut self, id: SwitchId, flow: &mut Flow<'_>) {
        let value = self.unit[id].value;
        self.flow_through_expr(value, flow);
        let known = self.try_integer(value).zip(self.unit.types.scalar(self.ty(value)));
        let (switch, mut is_matched) = (&self.unit[id], false);
        for case in &switch.cases {
            let matches = known.map(|(value, ty)| (widen(case.low, ty)..=widen(case.high, ty)).contains(&value));
            is_matched |= matches == Some(true);
            flow.cases.insert(case.label, flow.is_live && matches != Some(false));
        }
        let goes_past = flow.is_live && !is_matched;
        flow.cases.extend(switch.default.map(|label| (label, goes_past)));
        let is_exhaustive = switch.default.is_some() || self.unhandled_enumerator(id) == Some(None);
        let outer = std::mem::take(&mut flow.breaks);
        flow.is_live = false;
        self.flow_through(switch.body, flow);
        flow.is_live |= std::mem::replace(&mut flow.breaks, outer) || (goes_past && !is_exhaustive);
    }

    /// If the switch is on an enumeration: the first enumerator that has no case, if any.
    pub(super) fn unhandled_enumerator(&self, id: SwitchId) -> Option<Option<oxcl_base::Name>> {
        let switch = &self.unit[id];
        let ExprKind::Cast(_, operand) = self.unit[switch.value].kind else { return None };
        let TypeKind::Enum(enumeration) = self.kind_of(operand) else { return None };
        let scalar = self.unit.types.scalar(self.ty(switch.value))?;
        let mut ranges: Vec<_> =
            switch.cases.iter().map(|it| (widen(it.low, scalar), widen(it.high, scalar))).collect();
        ranges.sort_unstable();
        let has_case =
            |value| ranges[..ranges.partition_point(|&(low, _)| low <= value)].last().is_some_and(|it| value <= it.1);
        let mut enumerators = self.unit.types[enumeration].enumerators.iter();
        Some(enumerators.find(|&&(_, value)| !has_case(value)).map(|&(name, _)| name))
    }

    fn known_truth(&mut self, condition: ExprId) -> Option<bool> {
        match self.unit[condition].kind {
            // `x && 0` is as false as `0 && x`.
            ExprKind::Logical(op, left, right) if !self.unit.types.is_vector(self.ty(condition)) => {
                let (decisive, right) = (Some(op == LogicalOp::Or), self.known_truth(right));
                if right == decisive {
                    right
                } else {
                    self.known_truth(left).filter(|&it| Some(it) == decisive || right.is_some())
                }
            }
            ExprKind::Cast(_, operand) if matches!(self.unit[operand].kind, ExprKind::Logical(..)) => {
                self.known_truth(operand)
            }
            _ => self.try_integer(condition).map(|value| value != 0),
        }
    }

    /// `branches` are what runs if the condition holds, and if it does not.
    fn flow_through_branches(&mut self, condition: ExprId, branches: [Option<Node>; 2], flow: &mut Flow<'_>) {
        self.flow_through_expr(condition, flow);
        let (before, holds, mut after) = (flow.is_live, self.known_truth(condition), false);
        for (branch, is_taken) in branches.into_iter().zip([holds != Some(false), holds != Some(true)]) {
            flow.is_live = before && is_taken;
            branch.into_iter().for_each(|branch| self.flow_through_node(branch, flow));
            after |= flow.is_live;
        }
        flow.is_live = after;
    }

    fn flow_through_expr(&mut self, expr: ExprId, flow: &mut Flow<'_>) {
        match self.unit[expr].kind {
            ExprKind::Conditional { condition, then, otherwise } => {
                self.flow_through_branches(condition, [then, otherwise].map(|it| Some(Node::Expr(it))), flow);
            }
            // A long chain is left alone, since each link would weigh all those before it.
            ExprKind::Logical(op, left, right) if self.is_short(left) => {
                let right = Some(Node::Expr(right));
                self.flow_through_branches(
                    left,
                    if op == LogicalOp::And { [right, None] } else { [None, right] },
                    flow,
                );
            }
            _ => self.flow_through_children(Node::Expr(expr), flow),
        }
        if let Some((level, diagnostic)) = flow.watch.if_reached.remove(&expr).filter(|_| flow.is_live) {
            self.session.diagnostics.report_at(level, diagnostic);
        }
        flow.is_live &= !self.never_returns(expr);
    }

    /// Whether a chain of `&&` and `||` has few links.
    fn is_short(&self, condition: ExprId) -> bool {
        let links = std::iter::successors(Some(condition), |&link| match self.unit[link].kind {
            ExprKind::Logical(_, left, _) | ExprKind::Cast(_, left) => Some(left),
            _ => None,
        });
        links.take(32).count() < 32
    }

    fn never_returns(&self, expr: ExprId) -> bool {
        match self.unit[expr].kind {
            ExprKind::Call { function, .. } => {
                let function = &self.unit[function];
                function.flags.contains(FunctionFlags::NO_RETURN)
                    || matches!(self.session.names.bytes(function.name), b"__builtin_unreachable" | b"__builtin_trap")
            }
            _ => false,
        }
    }

    fn flow_through_node(&mut self, node: Node, flow: &mut Flow<'_>) {
        match node {
            Node::Expr(expr) => self.flow_through_expr(expr, flow),
            Node::Stmt(stmt) => self.flow_through(stmt, flow),
        }
    }

    fn flow_through_children(&mut self, node: Node, flow: &mut Flow<'_>) {
        let mut children = smallvec::SmallVec::<[Node; 4]>::new();
        self.unit.for_each_child(node, |child| children.push(child));
        children.into_iter().for_each(|child| self.flow_through_node(child, flow));
    }
}
