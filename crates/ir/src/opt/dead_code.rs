//! Removes the instructions on which no effect and no terminator depends. Marking from the effects, rather than
//! counting uses, also removes cycles of phis that feed only each other.
//!
//! A walk backward meets a use before its definition. Only what a phi takes around a cycle needs a worklist. A
//! small loop that is sure to end goes as well, if nothing in it is needed but for its own test.

use smallvec::{SmallVec, smallvec};

use super::edit::entries;
use crate::{BinaryOp, Block, Body, CompareOp, Effect, FunctionFlags, Inst, Module, Op, Terminator, Type, Value};

/// The header, the body and the step of a `for`.
const MAX_LOOP_BLOCKS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Passed,
    Needed,
}

struct Marks {
    states: Vec<State>,
    revived: Vec<Inst>,
}

impl Marks {
    #[inline]
    fn need(&mut self, value: Value) {
        if let Some(inst) = value.as_inst()
            && std::mem::replace(&mut self.states[inst.index()], State::Needed) == State::Passed
        {
            self.revived.push(inst);
        }
    }

    fn settle(&mut self, body: &Body) {
        while let Some(inst) = self.revived.pop() {
            body.for_each_operand(inst, |operand| self.need(operand));
        }
    }

    #[inline]
    fn is_needed(&self, inst: &Inst) -> bool {
        self.states[inst.index()] == State::Needed
    }
}

/// Returns whether a loop went, whose bound may now be dead too.
pub fn run(module: &mut Module, body: &mut Body) -> bool {
    let order = body.reverse_postorder();
    let mut marks = Marks { states: vec![State::Unseen; body.insts.len()], revived: Vec::new() };
    let mut counted = Vec::new();
    for &block in order.iter().rev() {
        if let Some(found) = CountedLoop::at(module, body, block) {
            marks.need(found.bound);
            counted.push(found);
        } else if let Some(operand) = body.blocks[block].terminator.operand() {
            marks.need(operand);
        }
        for inst in body.blocks[block].insts.iter().rev() {
            if marks.is_needed(inst) || has_effect(module, &body.insts[*inst].op) {
                marks.states[inst.index()] = State::Needed;
                body.for_each_operand(*inst, |operand| marks.need(operand));
            } else {
                marks.states[inst.index()] = State::Passed;
            }
        }
    }
    marks.settle(body);
    // In the order of the walk, since a loop's start may be what an earlier one counted.
    counted.retain(|it| {
        let is_needed = it.is_needed(body, &marks);
        is_needed.then(|| it.keep(body, &mut marks)).is_none()
    });
    // Around a cycle, it may also be what a later one did.
    if counted.iter().any(|it| it.is_needed(body, &marks)) {
        counted.drain(..).for_each(|it| it.keep(body, &mut marks));
    }
    counted.iter().for_each(|it| body.blocks[it.blocks[0]].terminator = Terminator::Jump(it.exit));
    order.into_iter().for_each(|block| body.blocks[block].insts.retain(|inst| marks.is_needed(inst)));
    !counted.is_empty()
}

/// A loop without branches that counts by one toward a bound.
struct CountedLoop {
    blocks: SmallVec<[Block; MAX_LOOP_BLOCKS]>,
    test: Value,
    bound: Value,
    exit: Block,
}

impl CountedLoop {
    fn is_needed(&self, body: &Body, marks: &Marks) -> bool {
        self.blocks.iter().flat_map(|&block| &body.blocks[block].insts).any(|inst| marks.is_needed(inst))
    }

    fn keep(&self, body: &Body, marks: &mut Marks) {
        marks.need(self.test);
        marks.settle(body);
    }

    fn at(module: &Module, body: &Body, header: Block) -> Option<Self> {
        use CompareOp::*;
        let Terminator::Branch { cond, if_true, if_false } = body.blocks[header].terminator else { return None };
        let Op::Compare { op: relation, lhs: counter, rhs: bound, .. } = body.op_of(cond)? else { return None };
        let phi = counter.as_inst().filter(|phi| matches!(body.insts[*phi].op, Op::Phi { .. }))?;
        let (mut blocks, mut next): (SmallVec<_>, _) = (smallvec![header], if_true);
        while next != header {
            let Terminator::Jump(after) = body.blocks[next].terminator else { return None };
            (blocks.len() < MAX_LOOP_BLOCKS && body.phis(next).is_empty()).then_some(())?;
            blocks.push(std::mem::replace(&mut next, after));
        }
        body.phis(header).contains(&phi).then_some(())?;
        let stepped = entries(body, phi).iter().find(|entry| Some(&entry.block) == blocks.last())?.value;
        let Op::Binary { op, lhs, rhs, .. } = body.op_of(stepped)? else { return None };
        let ends = match (op, module.constants.signed(rhs.as_const()?)?) {
            (BinaryOp::Add, 1) => matches!(relation, SLt | ULt | Ne),
            (BinaryOp::Add, -1) | (BinaryOp::Sub, 1) => matches!(relation, SGt | UGt | Ne),
            _ => false,
        };
        (ends && lhs == counter).then_some(Self { blocks, test: cond, bound, exit: if_false })
    }
}

#[inline]
fn has_effect(module: &Module, op: &Op) -> bool {
    match *op {
        Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } => true,
        Op::Load { access, .. } => access.volatile,
        Op::Intrinsic { op, .. } => op.effect() > Effect::Reads,
        Op::Call { callee, .. } => {
            let callee = &module.functions[callee];
            // A result that comes back through a pointer is a write, whatever the source promised.
            callee.result == Type::VOID
                || !callee.flags.intersects(FunctionFlags::CONST | FunctionFlags::PURE)
                || callee.flags.intersects(FunctionFlags::CONVERGENT | FunctionFlags::NO_RETURN)
        }
        // Without `volatile` it may still write through an operand.
        Op::Asm { .. } => true,
        _ => false,
    }
}
