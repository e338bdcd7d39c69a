//! `-Wdivergent-barrier`: a barrier or a work-group function that only some work-items of a group reach
//! (OpenCL C 3.0, "Synchronization Functions").
//!
//! This file keeps what is known about each function, and reports. A function that calls nothing of interest costs one
//! scan of its expressions; the others are followed by [`dependence`](crate::dependence).

use oxcl_ast::{ExprKind, FunctionFlags, FunctionId, Unit};
use oxcl_base::{Diagnostic, Intrinsic, Level, Session, Warning, intrinsic::Group};
use oxcl_defs::{Meaning, Operand, Operation};
use rustc_hash::FxHashMap;

use crate::{
    Definition,
    dependence::{self, Dependence, Site},
};

#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// The whole group must call it together.
    pub meets: bool,
    /// The parameters that decide whether it reaches a barrier.
    pub guards: Dependence,
    /// `None` if the result depends on all arguments, and on nothing else.
    pub result: Option<Dependence>,
    /// It is a builtin that gives an id in the dimension that its argument names.
    pub takes_dimension: bool,
}

#[derive(Default)]
pub struct Barriers {
    summaries: Vec<Option<Summary>>,
    /// The callers of each function that was not defined when they were, or that calls such a one.
    early_callers: FxHashMap<FunctionId, Vec<FunctionId>>,
    is_unsettled: Vec<bool>,
    /// The divergent calls of those functions.
    open_sites: Vec<(Site, Level)>,
}

impl Barriers {
    pub fn check(&mut self, session: &mut Session, definition: Definition, level: Level) {
        let Definition { unit, function, first_expr, .. } = definition;
        self.summaries.resize(unit.functions.len(), None);
        self.is_unsettled.resize(unit.functions.len(), false);
        let mut is_of_interest = false;
        for expr in &unit.exprs.raw[first_expr..] {
            let ExprKind::Call { function: callee, .. } = expr.kind else { continue };
            let summary = self.summaries[callee.index()].get_or_insert_with(|| {
                let is_to_come = unit[callee].builtin.is_none() && !unit[callee].flags.contains(FunctionFlags::DEFINED);
                self.is_unsettled[callee.index()] |= is_to_come;
                builtin_summary(definition, callee).unwrap_or_default()
            });
            is_of_interest |= summary.meets || summary.result.is_some_and(Dependence::is_on_ids);
            if self.is_unsettled[callee.index()] {
                self.early_callers.entry(callee).or_default().push(function);
                self.is_unsettled[function.index()] = true;
            }
        }
        if !is_of_interest {
            self.summaries[function.index()] = Some(Summary::default());
            return;
        }
        let (summary, sites) = dependence::follow(definition, &self.summaries);
        self.summaries[function.index()] = Some(summary);
        for site in sites {
            if self.meets(site.callee) {
                report(session, unit, &site, level);
            } else if self.is_unsettled[site.callee.index()] {
                self.open_sites.push((site, level));
            }
        }
    }

    fn meets(&self, function: FunctionId) -> bool {
        self.summaries[function.index()].is_some_and(|summary| summary.meets)
    }

    pub fn finish(mut self, session: &mut Session, unit: &Unit) {
        let mut pending: Vec<_> = self.early_callers.keys().copied().filter(|&callee| self.meets(callee)).collect();
        while let Some(callee) = pending.pop() {
            self.summaries[callee.index()].get_or_insert_default().meets = true;
            pending.extend(self.early_callers.remove(&callee).unwrap_or_default());
        }
        for (site, level) in self.open_sites.iter().filter(|(site, _)| self.meets(site.callee)) {
            report(session, unit, site, *level);
        }
    }
}

fn builtin_summary(Definition { unit, builtins, .. }: Definition, function: FunctionId) -> Option<Summary> {
    use Intrinsic::*;
    let meaning = builtins.overload(unit[function].builtin?).meaning();
    let Meaning::Operation(Operation::Intrinsic(op), operands) = meaning else { return None };
    let gives = |result| Summary { result: Some(result), takes_dimension: !operands.is_empty(), ..Summary::default() };
    let meets = Summary { meets: true, ..Summary::default() };
    let same_for_all = Summary { result: Some(Dependence::default()), ..meets };
    let for_work_group = operands.first() == Some(&Operand::Constant(Group::WorkGroup as u16));
    Some(match op {
        GlobalId | GlobalLinearId => gives(Dependence::GLOBAL_ID),
        LocalId | LocalLinearId | SubGroupLocalId => gives(Dependence::LOCAL_ID),
        WorkGroupBarrier
        | WorkGroupBarrierArrive
        | WorkGroupBarrierWait
        | AsyncCopy
        | AsyncStridedCopy
        | WaitGroupEvents => same_for_all,
        _ if (GroupAll..=GroupXor).contains(&op) && for_work_group => same_for_all,
        _ => return None,
    })
}

fn report(session: &mut Session, unit: &Unit, site: &Site, level: Level) {
    let name = session.names.text(unit[site.callee].name);
    let message = match (unit[site.callee].builtin, site.is_by_argument) {
        (Some(_), _) => format!("only some work-items of a group may reach this call of '{name}'"),
        (None, false) => format!("only some work-items of a group may call '{name}', which holds a barrier"),
        (None, true) => format!("only some work-items of a group may reach the barrier in '{name}'"),
    };
    let mut warning = Diagnostic::warning(Warning::DivergentBarrier, site.call, message);
    let what = if site.is_by_argument { "argument decides, and" } else { "condition" };
    warning.note(site.control.condition, format!("this {what} depends on the work-item's id"));
    if site.control.on.source != Default::default() {
        warning.note(site.control.on.source, "the id comes from here");
    }
    warning.help("let every work-item get there, and put only the work around it under the condition");
    session.diagnostics.report_at(level, warning);
}
