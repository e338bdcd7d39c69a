//! The statements of a function: labels, jumps, `switch` and `return` (C99 6.8).

use oxcl_ast::{Case, ExprId, ExprKind, FunctionFlags, FunctionId, LabelId, QualType, StmtId, StmtKind, Switch};
use oxcl_base::{Name, Span};
use rustc_hash::FxHashMap;

use super::{Purpose, block::Captures};
use crate::{
    Sema, eval,
    index::{Symbol, Usage},
    scope::{Entity, NameKind},
};

/// A function or block whose body is being checked.
pub(crate) struct Body {
    pub function: FunctionId,
    /// `None` until the first `return` decides it.
    pub result: Option<QualType>,
    /// The first `return` decides the result, and every other must agree.
    is_deduced: bool,
    pub loops: u32,
    pub captures: Option<Captures>,
    label_count: usize,
    labels: FxHashMap<Name, Label>,
    gotos: Vec<(Name, Jump)>,
    switches: Vec<OpenSwitch>,
    regions: Vec<Region>,
    /// The innermost open region.
    region: Option<usize>,
    /// Counts the openings and closings of regions.
    clock: u32,
}

/// Code that no jump may enter. Regions nest, so a jump is legal if it is inside its label's innermost one.
struct Region {
    span: Span,
    what: &'static str,
    times: std::ops::Range<u32>,
    outer: Option<usize>,
}

#[derive(Clone, Copy)]
struct Jump {
    span: Span,
    time: u32,
}

struct Label {
    id: LabelId,
    /// Its place and region.
    definition: Option<(Span, Option<usize>)>,
}

struct OpenSwitch {
    value: ExprId,
    jump: Jump,
    cases: Vec<Case>,
    default: Option<(LabelId, Span)>,
}

impl Body {
    /// It lasts until the scope that it is entered in ends.
    pub fn enter_region(&mut self, span: Span, what: &'static str) {
        self.clock += 1;
        self.regions.push(Region { span, what, times: self.clock..u32::MAX, outer: self.region });
        self.region = Some(self.regions.len() - 1);
    }

    #[inline]
    pub fn region(&self) -> Option<usize> {
        self.region
    }

    /// Leaves the regions inside `outer`.
    #[inline]
    pub fn leave_regions(&mut self, outer: Option<usize>) {
        while let Some(region) = self.region.filter(|&region| Some(region) != outer) {
            self.clock += 1;
            self.regions[region].times.end = self.clock;
            self.region = self.regions[region].outer;
        }
    }

    fn new_label(&mut self) -> LabelId {
        self.label_count += 1;
        LabelId::new(self.label_count - 1)
    }

    fn named_label(&mut self, name: Name) -> &mut Label {
        if !self.labels.contains_key(&name) {
            let id = self.new_label();
            self.labels.insert(name, Label { id, definition: None });
        }
        self.labels.get_mut(&name).expect("the label was just added")
    }
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn body(&mut self) -> &mut Body {
        self.bodies.last_mut().expect("statements are parsed only inside a body")
    }

    pub(crate) fn begin_body(&mut self, function: FunctionId, result: Option<QualType>) {
        let span = self.unit[function].span;
        self.unit[function].flags |= FunctionFlags::DEFINED;
        let result = result.map(|ty| {
            if self.unit.types.is_void(ty) || self.require_complete(ty, span, "this function's result") {
                ty
            } else {
                QualType::ERROR
            }
        });
        let params = self.unit[function].params;
        for index in 0..params.len() {
            let id = self.unit[params][index];
            self.unit[id].owner = Some(function);
            let param = self.unit[id];
            if !self.require_complete(param.ty, param.span, "this parameter") {
                self.invalidate(id);
            }
            // In C++ the body goes on in the scope of the parameters.
            if !param.name.is_empty() && !self.cxx {
                self.scopes.declare(NameKind::Ordinary, param.name, param.span, Entity::Var(id));
            }
        }
        let captures = self.captures_of(function);
        let (labels, gotos, switches, regions) = Default::default();
        let body = Body {
            function,
            result,
            is_deduced: result.is_none(),
            loops: 0,
            captures,
            label_count: 0,
            labels,
            gotos,
            switches,
            regions,
            region: None,
            clock: 0,
        };
        self.bodies.push(body);
        self.watch_body(function);
    }

    /// `statements` is `None` after a syntax error.
    pub(crate) fn finish_body(&mut self, statements: Option<StmtId>) -> Body {
        for (name, jump) in std::mem::take(&mut self.body().gotos) {
            match self.body().labels[&name].definition {
                Some((_, region)) => self.check_jump(jump, region, jump.span),
                None if statements.is_some() => _ = error!(self, jump.span, "there is no label called {}", name),
                None => {}
            }
        }
        self.warn_about_body(statements);
        let body = self.bodies.pop().expect("a body was begun");
        let function = &mut self.unit.functions[body.function];
        function.labels = body.label_count as u32;
        function.body = statements.filter(|_| self.keep_bodies || self.cxx);
        body
    }

    fn check_jump(&mut self, jump: Jump, region: Option<usize>, at: Span) {
        let Some(Region { span, what, times, .. }) = region.map(|region| &self.body().regions[region]) else { return };
        if !times.contains(&jump.time) {
            let (span, what) = (*span, *what);
            error!(self, at, "cannot jump into {what}").note(span, "it begins here");
        }
    }

    pub(crate) fn define_label(&mut self, name: Name, span: Span) -> StmtId {
        let function = self.body().function;
        self.index_symbol(name, span, Symbol::Label(function), Usage::Definition);
        let region = self.body().region;
        let label = self.body().named_label(name);
        let (id, earlier) = (label.id, label.definition.replace((span, region)));
        if let Some((earlier, _)) = earlier {
            self.redefinition(name, span, earlier, " as a label");
        }
        self.watch_label(id, name, span);
        self.add_stmt(StmtKind::Label(id), span)
    }

    pub(crate) fn build_goto(&mut self, name: Name, span: Span) -> StmtKind {
        let function = self.body().function;
        self.index_symbol(name, span, Symbol::Label(function), Usage::Reference);
        let body = self.body();
        body.gotos.push((name, Jump { span, time: body.clock }));
        StmtKind::Goto(body.named_label(name).id)
    }

    pub(crate) fn build_loop_exit(&mut self, is_break: bool, span: Span) -> StmtKind {
        let body = self.body();
        match (is_break, body.loops, body.switches.len()) {
            (true, 0, 0) => _ = error!(self, span, "'break' is not inside a loop or a switch"),
            (false, 0, _) => _ = error!(self, span, "'continue' is not inside a loop"),
            _ => {}
        }
        if is_break { StmtKind::Break } else { StmtKind::Continue }
    }

    pub(crate) fn begin_switch(&mut self, value: ExprId) {
        let value = self.integer_operand(value);
        let span = self.span_of(value);
        let value = match self.unit.types.is_integer(self.ty(value)) || self.is_error(value) {
            true => self.promote(value),
            false => invalid!(self, span, "a switch needs an integer, not {}", value),
        };
        let value = self.full_expression(value);
        let body = self.body();
        body.switches.push(OpenSwitch {
            value,
            jump: Jump { span, time: body.clock },
            cases: Vec::new(),
            default: None,
        });
    }

    /// `case low ... high:`, or with no range `default:`.
    pub(crate) fn define_case(&mut self, range: Option<(ExprId, ExprId)>, span: Span) -> Option<StmtId> {
        let Some(&OpenSwitch { value, jump, .. }) = self.body().switches.last() else {
            error!(self, span, "this label is not inside a switch");
            return None;
        };
        let (label, region) = (self.body().new_label(), self.body().region);
        self.check_jump(jump, region, span);
        if let Some((low, high)) = range {
            let span = self.span_of(low);
            let first = self.integer_constant(low, "a case label")?;
            let last = if low == high { first } else { self.integer_constant(high, "a case label")? };
            let scalar = self.unit.types.scalar(self.ty(value))?;
            let (low, high) = (scalar.wrap(first as u64), scalar.wrap(last as u64));
            if eval::widen(low, scalar) <= eval::widen(high, scalar) {
                self.body().switches.last_mut()?.cases.push(Case { low, high, label, span });
            }
        } else if let Some((_, earlier)) = self.body().switches.last_mut()?.default.replace((label, span)) {
            error!(self, span, "this switch already has a default label").note(earlier, "it is here");
        }
        Some(self.add_stmt(StmtKind::Label(label), span))
    }

    pub(crate) fn finish_switch(&mut self, body: Option<StmtId>) -> Option<StmtKind> {
        let OpenSwitch { value, cases, default, .. } = self.body().switches.pop()?;
        let scalar = self.unit.types.scalar(self.ty(value))?;
        let mut sorted = cases.clone();
        sorted.sort_by_key(|case| eval::widen(case.low, scalar));
        for &[a, b] in sorted.array_windows() {
            let repeated = eval::widen(b.low, scalar);
            if repeated <= eval::widen(a.high, scalar) {
                let (earlier, later) = if a.label < b.label { (a, b) } else { (b, a) };
                error!(self, later.span, "this switch already has a case for {repeated}")
                    .note(earlier.span, "it is here");
            }
        }
        let switch = Switch { value, body: body?, cases, default: default.map(|(label, _)| label) };
        let switch = self.unit.switches.push_and_get_key(switch);
        self.warn_about_switch(switch);
        Some(StmtKind::Switch(switch))
    }

    pub(crate) fn build_return(&mut self, value: Option<ExprId>, span: Span) -> StmtKind {
        if self.cxx {
            return self.cxx_return(value, span);
        }
        let Some(result) = self.body().result else {
            let value = value.map(|value| self.rvalue(value));
            self.body().result = Some(value.map_or(QualType::VOID, |value| self.ty(value)));
            return StmtKind::Return(value);
        };
        let function = self.body().function;
        if self.body().is_deduced {
            let value = value.map(|value| self.rvalue(value));
            let ty = value.map_or(QualType::VOID, |value| self.ty(value));
            if !(self.unit.types.same(ty, result) || ty.is_error() || result.is_error()) {
                error!(self, span, "this returns {}, but an earlier 'return' gave {}", ty, result)
                    .help("write the result's type out");
            }
            return StmtKind::Return(value);
        }
        let name = self.unit[function].name;
        StmtKind::Return(match (value, self.unit.types.is_void(result)) {
            (Some(value), false) => Some(self.convert(value, result, Purpose::Return)),
            (Some(value), true) => {
                let value = self.rvalue(value);
                if !self.unit.types.is_void(self.ty(value)) && !self.is_error(value) {
                    warning!(self, ReturnMismatch, span, "{} returns void, so it cannot return a value", name);
                }
                Some(self.cast_node(oxcl_ast::Cast::ToVoid, value, QualType::VOID))
            }
            (None, false) if !result.is_error() => {
                warning!(self, ReturnMismatch, span, "{} must return a value of type {}", name, result);
                Some(self.prvalue(ExprKind::Zero, result, span))
            }
            (None, _) => None,
        })
    }

    /// GNU's `({ ... })`, whose value is that of its last statement.
    pub(crate) fn build_statements(&mut self, mut statements: &[StmtId], span: Span) -> ExprId {
        let mut result = None;
        if let Some((&last, rest)) = statements.split_last()
            && let StmtKind::Expr(value) = self.unit[last].kind
        {
            (statements, result) = (rest, Some(self.kept_value(value)));
        }
        let body = self.unit.stmt_lists.add(statements.iter().copied());
        self.prvalue(
            ExprKind::Statements { body, result },
            result.map_or(QualType::VOID, |result| self.ty(result)),
            span,
        )
    }
}
