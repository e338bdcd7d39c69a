//! Folds instructions, phis and branches, in one walk in reverse postorder.
//!
//! The walk meets a definition before its uses, and a block after its predecessors but for those that close a
//! cycle. So a constant condition kills an arm, the phi below loses an entry and becomes a constant, and the next
//! condition folds, all at once. An edge that closes a cycle is taken to be alive until the end of the walk.

use super::{
    edit::{Replacements, map_terminator},
    fold::Folder,
};
use crate::{Block, BlockData, Body, Cfg, Incoming, Inst, Module, Op, Terminator, UnaryOp, Value};

/// What the walk knows about the edges that leave a block.
#[derive(Clone, Copy, PartialEq)]
enum Exits {
    NotYetSeen,
    All,
    Only(Block),
    None,
}

impl Exits {
    fn may_reach(self, block: Block) -> bool {
        matches!(self, Self::NotYetSeen | Self::All) || self == Self::Only(block)
    }
}

pub fn run(module: &mut Module, body: &mut Body) -> bool {
    let cfg = Cfg::new(body);
    let mut exits = vec![Exits::None; body.blocks.len()];
    cfg.order().iter().for_each(|block| exits[block.index()] = Exits::NotYetSeen);
    let mut replacements = Replacements::new(body);
    let mut cyclic_phis = Vec::new();
    let mut again = false;

    for &block in cfg.order() {
        let entries =
            || cfg.predecessors(block).iter().map(|from| exits[from.index()]).filter(|it| it.may_reach(block));
        if block != Block::ENTRY && entries().next().is_none() {
            exits[block.index()] = Exits::None;
            body.blocks[block] = BlockData::default();
            continue;
        }
        let in_cycle = entries().any(|exits| exits == Exits::NotYetSeen);
        // Only a cycle leads here now, so the block is probably dead; its phis' operands are not settled.
        let orphaned = in_cycle && entries().all(|exits| exits == Exits::NotYetSeen);
        again |= orphaned;

        let mut insts = std::mem::take(&mut body.blocks[block].insts);
        insts.retain(|&inst| {
            body.map_operands(inst, |operand| replacements.resolve(operand));
            let simpler = if let Op::Phi { .. } = body.insts[inst].op {
                let only = sole_entry(body, inst, |from| exits[from.index()].may_reach(block)).filter(|_| !orphaned);
                cyclic_phis.extend((only.is_none() && in_cycle).then_some((block, inst)));
                only
            } else {
                Folder { module, body }.fold(inst)
            };
            simpler.map(|value| replacements.set(inst, value)).is_none()
        });
        body.blocks[block].insts = insts;

        map_terminator(body, block, |operand| replacements.resolve(operand));
        exits[block.index()] = fold_terminator(module, body, block).map_or(Exits::All, Exits::Only);
    }

    for (block, phi) in cyclic_phis {
        body.map_operands(phi, |operand| replacements.resolve(operand));
        again |= sole_entry(body, phi, |from| exits[from.index()].may_reach(block)).is_some();
    }
    again
}

/// Drops a phi's entries for dead edges, and returns its value if, itself aside, it has only one.
fn sole_entry(body: &mut Body, phi: Inst, is_alive: impl Fn(Block) -> bool) -> Option<Value> {
    let entries: &[Incoming] = body.retain_incoming(phi, is_alive);
    let mut values = entries.iter().map(|entry| entry.value).filter(|&value| value != phi.into());
    values.next().filter(|&first| values.all(|value| value == first))
}

/// Returns the target of a branch or switch that has become a jump.
pub fn fold_terminator(module: &Module, body: &mut Body, block: Block) -> Option<Block> {
    let known = |value: Value| module.constants.bits(value.as_const()?);
    let target = match body.blocks[block].terminator {
        Terminator::Branch { cond, if_true, if_false } => {
            if let Some(Op::Unary { op: UnaryOp::Not, arg, .. }) = body.op_of(cond) {
                body.blocks[block].terminator = Terminator::Branch { cond: arg, if_true: if_false, if_false: if_true };
            }
            if known(cond)? != 0 { if_true } else { if_false }
        }
        Terminator::Switch { value, default, cases } => {
            let value = known(value)?;
            body.cases[cases].iter().find(|case| case.value == value).map_or(default, |case| case.block)
        }
        _ => return None,
    };
    body.blocks[block].terminator = Terminator::Jump(target);
    Some(target)
}
