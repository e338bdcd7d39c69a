//! Running the statements of a `constexpr` function.

use oxcl_ast::{LabelId, StmtId, StmtKind, Storage};
use oxcl_base::{List, Span};

use super::{Evaluated, NotConstant, Pointer, Value, arithmetic::widen, expr::run_time};
use crate::Sema;

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// The state of one call.
struct Run {
    result: Option<Pointer>,
    /// The `case` label that is being looked for, past statements that are not run.
    sought: Option<LabelId>,
}

impl Sema<'_, '_> {
    /// The value that a body returns, if it does.
    pub(super) fn run_body(&mut self, body: StmtId, result: Option<Pointer>) -> Evaluated<Option<Value>> {
        let flow = self.run(body, &mut Run { result, sought: None })?;
        Ok(if let Flow::Return(value) = flow { Some(value) } else { None })
    }

    pub(super) fn run_in_expression(&mut self, body: List<StmtId>, span: Span) -> Evaluated<()> {
        let flow = self.deeper(span, |this| this.run_all(body, &mut Run { result: None, sought: None }))?;
        if let Flow::Next = flow { Ok(()) } else { Err(run_time(span)) }
    }

    fn run_all(&mut self, body: List<StmtId>, run: &mut Run) -> Evaluated<Flow> {
        for index in 0..body.len() {
            match self.run(self.unit[body][index], run)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn run(&mut self, id: StmtId, run: &mut Run) -> Evaluated<Flow> {
        let oxcl_ast::Stmt { kind, span } = self.unit[id];
        self.count_step(span)?;
        match kind {
            StmtKind::Block(body) => return self.run_all(body, run),
            StmtKind::Label(label) => _ = run.sought.take_if(|sought| *sought == label),
            StmtKind::Declare(var) if run.sought.is_some() && self.unit[var].init.is_none() => {
                _ = self.begin_variable(var)?
            }
            _ if run.sought.is_some() => {}
            StmtKind::Expr(value) => self.evaluate_discarded(value)?,
            StmtKind::Declare(var) if self.unit[var].storage != Storage::Static => _ = self.begin_variable(var)?,
            StmtKind::If { condition, then, otherwise } => {
                let branch = if self.evaluate(condition)?.is_true() { Some(then) } else { otherwise };
                return branch.map_or(Ok(Flow::Next), |branch| self.run(branch, run));
            }
            StmtKind::Loop { condition, step, body, test_first, .. } => {
                let mut is_tested = test_first;
                while !is_tested || condition.map_or(Ok(true), |it| self.evaluate(it).map(|value| value.is_true()))? {
                    match self.run(body, run)? {
                        Flow::Break => break,
                        flow @ Flow::Return(_) => return Ok(flow),
                        Flow::Next | Flow::Continue => step.map_or(Ok(()), |step| self.evaluate_discarded(step))?,
                    }
                    is_tested = true;
                }
            }
            StmtKind::Switch(switch) => {
                let (value, body) = (self.unit[switch].value, self.unit[switch].body);
                let (scalar, bits) = (self.element_of(self.ty(value)), self.evaluate(value)?.int());
                let mut cases = self.unit[switch].cases.iter();
                let case = cases
                    .find(|case| (widen(case.low, scalar)..=widen(case.high, scalar)).contains(&widen(bits, scalar)));
                run.sought = case.map(|case| case.label).or(self.unit[switch].default);
                let flow = if run.sought.is_some() { self.run(body, run)? } else { Flow::Next };
                if run.sought.is_some() {
                    return Err(NotConstant { span, reason: "this switch jumps into another statement" });
                }
                return Ok(if let Flow::Break = flow { Flow::Next } else { flow });
            }
            StmtKind::Break => return Ok(Flow::Break),
            StmtKind::Continue => return Ok(Flow::Continue),
            StmtKind::Return(None) => return Ok(Flow::Return(Value::Void)),
            StmtKind::Return(Some(value)) => {
                let value = match run.result {
                    Some(place) => self.initialize_at(place, value).map(|()| Value::Void),
                    None => self.evaluate(value),
                };
                return value.map(Flow::Return);
            }
            StmtKind::Declare(_) | StmtKind::Defer(_) | StmtKind::Goto(_) | StmtKind::Asm(_) => {
                return Err(run_time(span));
            }
        }
        Ok(Flow::Next)
    }
}
