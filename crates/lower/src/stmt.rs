//! Statements.
//!
//! Dead statements are walked but give no code, because a label inside one can bring it back to life.

use oxcl_ast::{BinaryOp, ExprId, QualType, StmtId, StmtKind, Storage, Switch, Unroll, VarId};
use oxcl_ir::{self as ir, Case, Flags, LoopHint, Value, eval};

use crate::function::{Label, Lowering};

/// A `case` range with fewer values becomes that many cases, and a wider one a comparison.
const WIDEST_EXPANDED_RANGE: u64 = 64;

impl Lowering<'_, '_> {
    pub fn stmt(&mut self, id: StmtId) {
        let stmt = &self.unit[id];
        if !self.is_live() && !self.has_source_labels {
            return;
        }
        self.b.span = stmt.span;
        match stmt.kind {
            StmtKind::Block(body) => self.scope(&self.unit[body], |_| ()),
            StmtKind::If { condition, then, otherwise } => self.if_stmt(condition, then, otherwise),
            StmtKind::Loop { condition, step, body, test_first, unroll } => {
                self.loop_stmt(condition, step, body, test_first, unroll);
            }
            StmtKind::Switch(switch) => self.switch(&self.unit[switch]),
            StmtKind::Label(label) => _ = self.start_block(Label(label.index())),
            StmtKind::Defer(action) => self.defer(action),
            _ if !self.is_live() => {}
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Declare(var) => self.declare_var(var),
            StmtKind::Goto(label) => self.leave_for(Some(Label(label.index()))),
            StmtKind::Break => self.leave_for(self.break_label),
            StmtKind::Continue => self.leave_for(self.continue_label),
            StmtKind::Return(value) => self.return_from(value),
            StmtKind::Asm(asm) => self.asm(&self.unit[asm], stmt.span),
        }
    }

    /// Runs statements in a scope of their own, then `finish` within that scope.
    pub fn scope<T>(&mut self, body: &[StmtId], finish: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.cleanup_depth();
        body.iter().for_each(|&stmt| self.stmt(stmt));
        let result = finish(self);
        self.end_scope(depth);
        result
    }

    /// A jump that the source wrote, which may leave scopes.
    fn leave_for(&mut self, label: Option<Label>) {
        let label = label.expect("the checker gives every jump a target");
        self.unwind_for(label);
        self.jump(label);
    }

    pub fn declare_var(&mut self, id: VarId) {
        let var = &self.unit[id];
        if var.storage == Storage::Static {
            return;
        }
        match (var.init, self.unit.types.is_aggregate(var.ty)) {
            (Some(init), true) => {
                let address = self.var_address(id);
                self.init_into(address, init);
            }
            (Some(init), false) => {
                let value = self.value(init);
                self.initialize_scalar(id, value, !self.has_source_labels);
            }
            // What the last turn of a loop left here is dead, and need not be carried round to this one.
            (None, false) if self.continue_label.is_some() && !var.ty.is_volatile() => {
                let (address, ty) = (self.var_address(id), self.memory_type(var.ty));
                let value = self.b.undef(ty);
                self.store(address, value);
            }
            (None, _) => {}
        }
    }

    fn if_stmt(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (on_true, on_false) = (self.new_label(), self.new_label());
        self.branch(condition, on_true, on_false);
        self.enter(on_true);
        self.stmt(then);
        let Some(otherwise) = otherwise else { return self.enter(on_false) };
        let end = self.new_label();
        self.jump(end);
        self.enter(on_false);
        self.stmt(otherwise);
        self.enter(end);
    }

    fn loop_stmt(
        &mut self,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        test_first: bool,
        unroll: Unroll,
    ) {
        let [header, next, end] = [(); 3].map(|()| self.new_exit());
        let header_block = self.start_block(header);
        self.b.body.blocks[header_block].loop_hint = match unroll {
            Unroll::Unspecified => None,
            Unroll::Disable | Unroll::Count(0 | 1) => Some(LoopHint::DontUnroll),
            Unroll::Enable | Unroll::Full => Some(LoopHint::Unroll),
            Unroll::Count(count) => Some(LoopHint::UnrollBy(count.into())),
        };
        if let Some(condition) = condition.filter(|_| test_first) {
            let start = self.new_label();
            self.branch(condition, start, end);
            self.enter(start);
        }

        let outer = (self.break_label.replace(end), self.continue_label.replace(next));
        self.stmt(body);
        (self.break_label, self.continue_label) = outer;

        self.enter(next);
        if let Some(step) = step.filter(|_| self.is_live()) {
            self.discard(step);
        }
        match condition.filter(|_| !test_first) {
            Some(condition) => self.branch(condition, header, end),
            None => self.jump(header),
        }
        self.enter(end);
    }

    fn switch(&mut self, switch: &Switch) {
        let end = self.new_exit();
        if self.is_live() {
            let value = self.value(switch.value);
            self.dispatch(switch, value, switch.default.map_or(end, |label| Label(label.index())));
        }
        let outer = self.break_label.replace(end);
        self.stmt(switch.body);
        self.break_label = outer;
        self.enter(end);
    }

    fn dispatch(&mut self, switch: &Switch, value: Value, default: Label) {
        let ty = self.b.type_of(value);
        let is_signed = self.is_signed(self.unit[switch.value].ty);
        let mut cases = Vec::with_capacity(switch.cases.len());
        for case in &switch.cases {
            let is_empty = if is_signed { (case.high as i64) < case.low as i64 } else { case.high < case.low };
            if is_empty {
                continue;
            }
            let (block, extent) = (self.block_of(Label(case.label.index())), case.high.wrapping_sub(case.low));
            if extent < WIDEST_EXPANDED_RANGE {
                let values = (0..=extent).map(|step| eval::truncate(ty, case.low.wrapping_add(step)));
                cases.extend(values.map(|value| Case { value, block }));
                continue;
            }
            let (low, extent) = (self.b.constant(ty, case.low), self.b.constant(ty, extent));
            let distance = self.b.binary(ir::BinaryOp::Sub, Flags::empty(), value, low);
            let is_inside = self.compare(BinaryOp::Le, distance, extent, QualType::UINT);
            let outside = self.b.new_block();
            self.b.branch(is_inside, block, outside);
            self.b.switch_to(outside);
        }
        let default = self.block_of(default);
        self.b.switch(value, default, &cases);
    }
}
