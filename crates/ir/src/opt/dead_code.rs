//! Removes the instructions on which no effect and no terminator depends. Marking from the effects, rather than
//! counting uses, also removes cycles of phis that feed only each other.
//!
//! A walk backward meets a use before its definition. Only what a phi takes around a cycle needs a worklist.

use crate::{Body, Effect, FunctionFlags, Inst, Module, Op, Type, Value};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Passed,
    Needed,
}

pub fn run(module: &mut Module, body: &mut Body) -> bool {
    let order = body.reverse_postorder();
    let mut states = vec![State::Unseen; body.insts.len()];
    let mut revived = Vec::new();
    let need = |states: &mut [State], revived: &mut Vec<Inst>, value: Value| {
        if let Some(inst) = value.as_inst()
            && std::mem::replace(&mut states[inst.index()], State::Needed) == State::Passed
        {
            revived.push(inst);
        }
    };
    for &block in order.iter().rev() {
        body.blocks[block].terminator.operand().into_iter().for_each(|value| need(&mut states, &mut revived, value));
        for &inst in body.blocks[block].insts.iter().rev() {
            if states[inst.index()] == State::Needed || has_effect(module, &body.insts[inst].op) {
                states[inst.index()] = State::Needed;
                body.for_each_operand(inst, |operand| need(&mut states, &mut revived, operand));
            } else {
                states[inst.index()] = State::Passed;
            }
        }
    }
    while let Some(inst) = revived.pop() {
        body.for_each_operand(inst, |operand| need(&mut states, &mut revived, operand));
    }
    order.into_iter().for_each(|block| body.blocks[block].insts.retain(|inst| states[inst.index()] == State::Needed));
    false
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
