//! Conditions: as `bool` values with no trip through `int`, and as branches that short-circuit.
//!
//! A label gets its block only when live code jumps to it, so the arm that a constant condition rules out is dead
//! when its turn comes, and is skipped.

use oxcl_ast::{BinaryOp, Cast, ExprId, ExprKind, LogicalOp, QualType, Storage, UnaryOp};
use oxcl_ir::{self as ir, Block, Flags, Type, Value};
use smallvec::SmallVec;

use crate::function::{Label, Lowering};

/// The value that each predecessor brings to a join.
type Arrivals = SmallVec<[(Block, Value); 2]>;

impl Lowering<'_, '_> {
    /// Whether control can reach the point being lowered.
    #[inline]
    pub fn is_live(&self) -> bool {
        self.b.block.is_some()
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn block_of(&mut self, label: Label) -> Block {
        *self.labels[label.0].get_or_insert_with(|| self.b.new_block())
    }

    pub fn jump(&mut self, to: Label) {
        if self.is_live() {
            let block = self.block_of(to);
            self.b.jump(block);
        }
    }

    /// Falls through into a label that only earlier code jumps to. If none did, the current block simply goes on.
    pub fn enter(&mut self, label: Label) {
        if self.labels[label.0].is_some() {
            self.start_block(label);
        }
    }

    /// Falls through into a label that later code may jump to as well.
    pub fn start_block(&mut self, label: Label) -> Block {
        let block = self.block_of(label);
        self.b.jump(block);
        self.b.switch_to(block);
        block
    }

    /// Jumps on a scalar condition.
    pub fn branch(&mut self, id: ExprId, if_true: Label, if_false: Label) {
        if !self.is_live() {
            return;
        }
        let id = self.without_truth_casts(id);
        match self.unit[id].kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, if_false, if_true),
            ExprKind::Logical(op, lhs, rhs) => {
                let undecided = self.new_label();
                match op {
                    LogicalOp::And => self.branch(lhs, undecided, if_false),
                    LogicalOp::Or => self.branch(lhs, if_true, undecided),
                }
                self.enter(undecided);
                self.branch(rhs, if_true, if_false);
            }
            _ => {
                let condition = self.truth(id);
                self.branch_on(condition, if_true, if_false);
            }
        }
    }

    pub fn branch_on(&mut self, condition: Value, if_true: Label, if_false: Label) {
        match self.known_bits(condition) {
            Some(bit) => self.jump(if bit == 1 { if_true } else { if_false }),
            None => {
                let (if_true, if_false) = (self.block_of(if_true), self.block_of(if_false));
                self.b.branch(condition, if_true, if_false);
            }
        }
    }

    /// Runs one of two arms of an expression. A dead arm is not lowered.
    pub fn if_else(&mut self, condition: ExprId, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let [on_true, on_false, end] = [(); 3].map(|()| self.new_label());
        self.branch(condition, on_true, on_false);
        self.enter(on_true);
        if self.is_live() {
            then(self);
        }
        self.jump(end);
        self.enter(on_false);
        if self.is_live() {
            otherwise(self);
        }
        self.enter(end);
    }

    /// Skips conversions that keep a scalar zero or nonzero.
    fn without_truth_casts(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Cast(Cast::Arithmetic, operand) = self.unit[id].kind {
            let types = &self.unit.types;
            let (Some(from), Some(to)) = (types.scalar(self.unit[operand].ty), types.scalar(self.unit[id].ty)) else {
                break;
            };
            if to != oxcl_ast::Scalar::Bool && (from.is_float() || to.bits() < from.bits()) {
                break;
            }
            id = operand;
        }
        id
    }

    /// Whether a scalar, or each lane of a vector, is nonzero.
    pub fn truth(&mut self, id: ExprId) -> Value {
        let id = self.without_truth_casts(id);
        let expr = &self.unit[id];
        let outer = std::mem::replace(&mut self.b.span, expr.span);
        let truth = match expr.kind {
            ExprKind::Binary(op, lhs, rhs) if op.is_comparison() => {
                let ty = self.unit[lhs].ty;
                let (lhs, rhs) = (self.value(lhs), self.value(rhs));
                let rhs = self.retype(rhs, self.b.type_of(lhs));
                self.compare(op, lhs, rhs, ty)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let operand = self.truth(operand);
                self.emit_unary(ir::UnaryOp::Not, Flags::empty(), operand)
            }
            ExprKind::Logical(op, lhs, rhs) if self.unit.types.is_vector(expr.ty) => {
                let (lhs, rhs) = (self.truth(lhs), self.truth(rhs));
                let op = if op == LogicalOp::And { ir::BinaryOp::And } else { ir::BinaryOp::Or };
                self.b.binary(op, Flags::empty(), lhs, rhs)
            }
            ExprKind::Logical(op, lhs, rhs) => self.short_circuit(op, lhs, rhs),
            ExprKind::Cast(Cast::NotNull, operand) => {
                let value = self.value(operand);
                self.is_nonzero(value, self.unit[operand].ty)
            }
            _ => {
                let value = self.value(id);
                self.is_nonzero(value, expr.ty)
            }
        };
        self.b.span = outer;
        truth
    }

    /// The value of an operator that gives a truth: 0 or 1, or 0 or -1 in each lane.
    pub fn truth_as_integer(&mut self, id: ExprId) -> Value {
        let (truth, ty) = (self.truth(id), self.value_type(self.unit[id].ty));
        self.truth_as(truth, ty)
    }

    /// A `bool` as 1, or as -1 in the lane of a vector.
    pub fn truth_as(&mut self, truth: Value, ty: Type) -> Value {
        self.resize_integer(truth, self.b.module.types.is_vector(ty), ty)
    }

    /// The most significant bit of each lane of an integer vector.
    pub fn sign_bits(&mut self, id: ExprId) -> Value {
        let is_mask = match self.unit[id].kind {
            ExprKind::Binary(op, ..) => op.is_comparison(),
            ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) => true,
            _ => false,
        };
        if is_mask && self.unit.types.is_vector(self.unit[id].ty) {
            return self.truth(id);
        }
        let value = self.value(id);
        self.is_negative(value)
    }

    /// A `bool` for each lane of an integer, which is taken as signed.
    pub fn is_negative(&mut self, value: Value) -> Value {
        let zero = self.b.zero(self.b.type_of(value));
        self.compare(BinaryOp::Lt, value, zero, QualType::INT)
    }

    fn short_circuit(&mut self, op: LogicalOp, lhs: ExprId, rhs: ExprId) -> Value {
        let (lhs, decisive) = (self.truth(lhs), self.b.bool(op == LogicalOp::Or));
        if self.known_bits(lhs).is_some() {
            return if lhs == decisive { lhs } else { self.truth(rhs) };
        }
        let (undecided, end) = (self.new_label(), self.new_label());
        let mut arrivals: Arrivals = self.b.block.map(|block| (block, decisive)).into_iter().collect();
        match op {
            LogicalOp::And => self.branch_on(lhs, undecided, end),
            LogicalOp::Or => self.branch_on(lhs, end, undecided),
        }
        self.enter(undecided);
        let rhs = self.truth(rhs);
        arrivals.extend(self.b.block.map(|block| (block, rhs)));
        self.enter(end);
        self.merge(Type::BOOL, &arrivals)
    }

    fn merge(&mut self, ty: Type, arrivals: &[(Block, Value)]) -> Value {
        match arrivals {
            _ if ty == Type::VOID => self.nothing(),
            [] => self.b.undef(ty),
            &[(_, only)] => only,
            _ => self.b.phi(ty, arrivals),
        }
    }

    pub fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, ty: QualType) -> Value {
        let is_vector = self.unit.types.is_vector(self.unit[condition].ty);
        if is_vector || self.is_free(then) && self.is_free(otherwise) {
            let condition = if is_vector { self.sign_bits(condition) } else { self.truth(condition) };
            return match self.known_bits(condition) {
                Some(bit) => self.value(if bit == 1 { then } else { otherwise }),
                None => {
                    let (then, otherwise) = (self.value(then), self.value(otherwise));
                    self.b.select(condition, then, otherwise)
                }
            };
        }
        let (mut first, mut second) = (None, None);
        let arm = |this: &mut Self, id| {
            let value = this.value(id);
            this.b.block.map(|block| (block, value))
        };
        self.if_else(condition, |this| first = arm(this, then), |this| second = arm(this, otherwise));
        let arrivals: Arrivals = first.into_iter().chain(second).collect();
        let ty = self.value_type(ty);
        self.merge(ty, &arrivals)
    }

    /// Whether a number or vector costs nothing and can do no harm, so that it needs no branch around it.
    fn is_free(&self, id: ExprId) -> bool {
        let expr = &self.unit[id];
        match expr.kind {
            _ if self.unit.types.lanes(expr.ty).is_none() || expr.ty.is_volatile() => false,
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Zero | ExprKind::Constant(_) => true,
            ExprKind::Var(var) => self.unit[var].storage != Storage::Static,
            ExprKind::Cast(Cast::Load | Cast::Splat, operand) => self.is_free(operand),
            ExprKind::Cast(Cast::Arithmetic, operand) | ExprKind::Unary(UnaryOp::Negate, operand) => {
                matches!(self.unit[operand].kind, ExprKind::Int(_) | ExprKind::Float(_))
            }
            _ => false,
        }
    }
}
