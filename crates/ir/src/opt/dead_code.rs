//! Removes the instructions on which no effect and no terminator depends. Marking from the effects, rather than
//! counting uses, also removes cycles of phis that feed only each other.

use crate::{Body, Effect, FunctionFlags, Module, Op, Type, Value};

pub fn run(module: &mut Module, body: &mut Body) -> bool {
    let order = body.reverse_postorder();
    let mut needed = vec![false; body.insts.len()];
    let mut pending = Vec::new();
    let mut need = |pending: &mut Vec<_>, value: Value| {
        pending.extend(value.as_inst().filter(|inst| !std::mem::replace(&mut needed[inst.index()], true)));
    };
    for &block in &order {
        body.blocks[block].terminator.operand().into_iter().for_each(|value| need(&mut pending, value));
        for &inst in &body.blocks[block].insts {
            if has_effect(module, &body.insts[inst].op) {
                need(&mut pending, inst.into());
            }
        }
        while let Some(inst) = pending.pop() {
            body.for_each_operand(inst, |operand| need(&mut pending, operand));
        }
    }
    order.into_iter().for_each(|block| body.blocks[block].insts.retain(|inst| needed[inst.index()]));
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
