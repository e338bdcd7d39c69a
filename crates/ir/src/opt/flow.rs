//! Tidies the control-flow graph: skips empty blocks, joins a block to its only predecessor, and empties the
//! blocks that the entry no longer reaches.

use crate::{Block, BlockData, Body, Cfg, Module, Op, Terminator};

pub fn run(_: &mut Module, body: &mut Body) -> bool {
    if body.blocks.len() == 1 {
        return false;
    }
    let freed_a_condition = skip_empty_blocks(body);
    merge_blocks(body) || freed_a_condition
}

/// Returns whether some branch now has one target, and so has let go of its condition.
fn skip_empty_blocks(body: &mut Body) -> bool {
    let mut destinations: Vec<Block> = body.blocks.keys().collect();
    let mut collapsed = false;
    for block in body.reverse_postorder().into_iter().rev() {
        body.map_successors(block, |next| destinations[next.index()]);
        let Some(next) = body.successors(block).next() else { continue };
        if body.successors(block).all(|other| other == next) {
            let data = &mut body.blocks[block];
            collapsed |= std::mem::replace(&mut data.terminator, Terminator::Jump(next)).operand().is_some();
            // A phi tells its predecessors apart, so they must stay.
            if data.insts.is_empty() && data.loop_hint.is_none() && body.phis(next).is_empty() {
                destinations[block.index()] = next;
            }
        }
    }
    collapsed
}

/// Returns whether a phi with one entry stood in the way.
fn merge_blocks(body: &mut Body) -> bool {
    let cfg = Cfg::new(body);
    let mut merged_into: Vec<Block> = body.blocks.keys().collect();
    let mut blocked = false;
    for &block in cfg.order() {
        while let Terminator::Jump(next) = body.blocks[block].terminator
            && cfg.predecessors(next).len() == 1
        {
            if !body.phis(next).is_empty() {
                blocked = true;
                break;
            }
            let BlockData { insts, terminator, .. } = std::mem::take(&mut body.blocks[next]);
            body.blocks[block].insts.extend(insts);
            body.blocks[block].terminator = terminator;
            merged_into[next.index()] = block;
        }
    }

    for block in (0..body.blocks.len()).map(Block::new) {
        if !cfg.is_reachable(block) {
            body.blocks[block] = BlockData::default();
            continue;
        }
        if cfg.predecessors(block).last().is_none_or(|&from| cfg.position(from) < cfg.position(block)) {
            body.blocks[block].loop_hint = None;
        }
        for index in 0..body.phis(block).len() {
            let phi = body.blocks[block].insts[index];
            body.retain_incoming(phi, |from| cfg.is_reachable(from));
            let Op::Phi { incoming } = body.insts[phi].op else { continue };
            body.incoming[incoming].iter_mut().for_each(|entry| entry.block = merged_into[entry.block.index()]);
        }
    }
    blocked
}
