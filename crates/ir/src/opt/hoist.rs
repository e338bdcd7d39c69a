//! Moves what a loop computes alike in every round to the block before it.
//!
//! Only blocks that every full round passes give up their instructions, so that no rare arm is paid for in advance.
//! Arithmetic never faults, and may run although the loop does not; a load moves only out of the header, which does
//! run. A loop in which work-items meet is left alone, because a value that lives across a barrier costs memory.

use super::{
    analyses::Analyses,
    edit::{Detours, homes},
    effects::{Memories, is_function_of_operands, summarize},
};
use crate::{Block, Body, Effect, Inst, Loop, Module, Op};

/// How many loops one instruction may leave, which keeps the pass linear.
const MAX_LEVELS: usize = 8;

pub fn hoist_invariants(module: &mut Module, body: &mut Body) -> bool {
    let Analyses { cfg, loops, .. } = Analyses::new(body);
    if loops.iter().len() == 0 {
        return false;
    }
    // Each loop gets one block that enters it and one that repeats it.
    let mut detours = Detours::default();
    for own in loops.iter() {
        let header = loops.header(own);
        let (inside, outside): (Vec<_>, _) = cfg.predecessors(header).iter().partition(|&&it| loops.contains(own, it));
        if outside.len() > 1 || body.successors(outside[0]).nth(1).is_some() {
            detours.add(body, outside, header);
        }
        if inside.len() > 1 {
            detours.add(body, inside, header);
        }
    }
    let mut changed = detours.apply(body);

    let Analyses { cfg, dominators, loops } = Analyses::new(body);
    let written = Memories::changed_in_loops(module, body, &loops);
    let is_meeting =
        |inst: &Inst| matches!(body.insts[*inst].op, Op::Intrinsic { op, .. } if op.effect() == Effect::Convergent);
    let meets = summarize(&loops, |block| body.blocks[block].insts.iter().any(is_meeting), |a, b| a | b);
    let mut homes = homes(body, cfg.order());
    for &block in cfg.order().iter().filter(|&&block| loops.loop_of(block).is_some()) {
        let mut insts = std::mem::take(&mut body.blocks[block].insts);
        insts.retain(|&inst| {
            let leave = |&from: &Block| {
                let own: Loop = loops.loop_of(from).filter(|own| !meets[own.index()])?;
                let &[before, latch] = cfg.predecessors(loops.header(own)) else { return None };
                let mut movable = match body.insts[inst].op {
                    Op::Load { access, pointer } => {
                        let is_stable = !written[own.index()].intersects(Memories::behind(module, body, pointer));
                        !access.volatile && is_stable && from == loops.header(own)
                    }
                    Op::Call { .. } => false,
                    _ => is_function_of_operands(module, body, inst) && dominators.dominates(from, latch),
                };
                body.for_each_operand(inst, |operand| {
                    let home = operand.as_inst().and_then(|inst| homes[inst.index()]);
                    movable &= home.is_none_or(|home| !loops.contains(own, home));
                });
                movable.then_some(before)
            };
            let Some(to) = std::iter::successors(leave(&block), leave).take(MAX_LEVELS).last() else { return true };
            homes[inst.index()] = Some(to);
            body.blocks[to].insts.push(inst);
            changed = true;
            false
        });
        body.blocks[block].insts = insts;
    }
    changed
}
