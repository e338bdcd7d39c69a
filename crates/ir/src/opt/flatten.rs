//! Turns branches around a little arithmetic into selects, and `a && b` into one branch.
//!
//! Blocks are taken in postorder, so that inner conditionals are flat by the time that those around them are tried. An
//! arm is then a row of blocks, which `flow` has yet to join.

use super::{
    edit::{entries, set_entries},
    effects::is_function_of_operands,
};
use crate::{Block, Body, Builder, Cfg, Incoming, Inst, Module, Op, Terminator, Value};

/// A phi is rewritten for each branch that goes, so a wider one would make the pass quadratic.
const MAX_ENTRIES: usize = 64;

/// What one side of a branch runs before it meets other paths.
struct Arm {
    blocks: Vec<Block>,
    /// The last of `blocks`, or the branch's own.
    end: Block,
    exit: Terminator,
}

/// Flattens arms of at most `limit` instructions. Run [`clean_up`](super::clean_up) before and after.
pub fn flatten_branches(module: &mut Module, body: &mut Body, limit: usize) -> bool {
    let cfg = Cfg::new(body);
    let mut predecessors: Vec<usize> = body.blocks.keys().map(|block| cfg.predecessors(block).len()).collect();
    let mut changed = false;
    Builder::edit(module, body, |builder| {
        for &head in cfg.order().iter().rev() {
            while flatten(builder, head, &mut predecessors, limit).is_some() {
                changed = true;
            }
        }
    });
    changed
}

fn arm(builder: &Builder, head: Block, first: Block, predecessors: &[usize], mut room: usize) -> Arm {
    let Builder { module, body, .. } = builder;
    let mut arm = Arm { blocks: Vec::new(), end: head, exit: Terminator::Jump(first) };
    let is_harmless =
        |&inst: &Inst| !matches!(body.insts[inst].op, Op::Call { .. }) && is_function_of_operands(module, body, inst);
    while let Terminator::Jump(next) = arm.exit
        && predecessors[next.index()] == 1
        && let Some(left) = room.checked_sub(body.blocks[next].insts.len().max(1))
        && body.blocks[next].insts.iter().all(is_harmless)
    {
        arm.blocks.push(next);
        (arm.end, arm.exit, room) = (next, body.blocks[next].terminator, left);
    }
    arm
}

fn flatten(builder: &mut Builder, head: Block, predecessors: &mut [usize], limit: usize) -> Option<()> {
    let Terminator::Branch { cond, if_true, if_false } = builder.body.blocks[head].terminator else { return None };
    (if_true != if_false).then_some(())?;
    let arms = [if_true, if_false].map(|first| arm(builder, head, first, predecessors, limit));
    // One arm must go straight to a block that the other goes to as well, if only on a second condition.
    let (join, tester, test) = match [arms[0].exit, arms[1].exit] {
        [Terminator::Jump(a), Terminator::Jump(b)] if a == b => (a, 0, None),
        [Terminator::Branch { cond, if_true, if_false }, Terminator::Jump(join)] => {
            (join, 0, Some((cond, if_true, if_false)))
        }
        [Terminator::Jump(join), Terminator::Branch { cond, if_true, if_false }] => {
            (join, 1, Some((cond, if_true, if_false)))
        }
        _ => return None,
    };
    test.is_none_or(|(_, a, b)| (a == join) != (b == join)).then_some(())?;
    let has_wide_phi =
        |block| builder.body.phis(block).iter().any(|&phi| entries(&builder.body, phi).len() > MAX_ENTRIES);
    (!builder.body.successors(arms[tester].end).any(has_wide_phi) && !has_wide_phi(join)).then_some(())?;

    for &block in arms.iter().flat_map(|arm| &arm.blocks) {
        let insts = std::mem::take(&mut builder.body.blocks[block]).insts;
        builder.body.blocks[head].insts.extend(insts);
    }
    builder.switch_to(head);
    predecessors[join.index()] -= 1;
    let ends = [arms[0].end, arms[1].end];
    for phi in builder.body.phis(join).to_vec() {
        let mut kept = entries(&builder.body, phi).to_vec();
        let [if_true, if_false] =
            ends.map(|end| kept.iter().find(|entry| entry.block == end).expect("the arm leads here").value);
        if predecessors[join.index()] == 1 && test.is_none() {
            builder.body.insts[phi].op = Op::Select { cond, if_true, if_false };
            continue;
        }
        builder.span = builder.body.spans[phi];
        kept.retain(|entry| !ends.contains(&entry.block));
        kept.push(Incoming { block: head, value: builder.select(cond, if_true, if_false) });
        set_entries(&mut builder.body, phi, kept);
    }
    let Some((second, if_true, if_false)) = test else {
        builder.jump(join);
        return Some(());
    };
    for phi in builder.body.phis(if if_true == join { if_false } else { if_true }).to_vec() {
        let Op::Phi { incoming } = builder.body.insts[phi].op else { continue };
        let moved = builder.body.incoming[incoming].iter_mut().filter(|entry| entry.block == ends[tester]);
        moved.for_each(|entry| entry.block = head);
    }
    // Not `and`: where the first condition decides, the second may be undefined.
    let mut sides: [Value; 2] = [builder.bool(if_true == join); 2];
    sides[tester] = second;
    let both = builder.select(cond, sides[0], sides[1]);
    builder.branch(both, if_true, if_false);
    Some(())
}
