//! Turns the slots that are only loaded and stored whole into SSA values.
//!
//! The method is that of Cytron, Ferrante, Rosen, Wegman and Zadeck (1991), which needs no reducibility: phis go on
//! the iterated dominance frontier of a slot's stores, and one walk of the dominator tree renames. Liveness would
//! cost slots × blocks, so three constant-time tests stand in for it (see [`Usage`]), and dead-code removal takes
//! the few phis that they let through.
//!
//! Frontiers and phis can be quadratic in contrived graphs. Both draw on a budget that is linear in the body, and
//! a slot that would overdraw it stays in memory.

use super::edit::{Replacements, map_terminator};
use crate::{Block, Body, Cfg, Dominators, Incoming, Inst, Module, Op, Slot, SlotData, Type, Value, cfg::Grouped};

const BUDGET_PER_INSTRUCTION: usize = 32;

/// How a body uses one slot.
#[derive(Clone, Copy, Default)]
struct Usage {
    used: bool,
    /// Its address goes somewhere, an access is volatile, or it holds an array or a struct.
    stays: bool,
    /// Some load comes before any store in its block. If none does, no phi is needed.
    crosses_blocks: bool,
    /// A block whose first access is a store, and which dominates all others. Only blocks below it need phis.
    root: Option<Block>,
    /// The position of the last block with a load. A block that cannot lead there needs no phi.
    last_load: u32,
    last_store: Option<Block>,
}

struct Promotion<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    usages: Vec<Usage>,
    budget: usize,
}

pub fn run(module: &mut Module, body: &mut Body) -> bool {
    if body.slots.is_empty() {
        return false;
    }
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    let usage = |slot: &SlotData| Usage { stays: module.types.is_aggregate(slot.ty), ..Usage::default() };
    let usages = body.slots.iter().map(usage).collect();
    let budget = BUDGET_PER_INSTRUCTION * (body.insts.len() + body.blocks.len());
    let mut promotion = Promotion { cfg: &cfg, dominators: &dominators, usages, budget };

    let stores = promotion.survey(body);
    let sites = promotion.place_phis(body, &stores);
    promotion.usages.iter().any(|usage| usage.used && !usage.stays) && promotion.rename(module, body, &sites)
}

/// The slot that `op` loads, or stores a value to, in a way that promotion can remove.
#[inline]
fn plain_access(op: &Op) -> Option<(Slot, Option<Value>)> {
    match *op {
        Op::Load { access, pointer } if !access.volatile => Some((pointer.as_slot()?, None)),
        Op::Store { access, pointer, value } if !access.volatile => Some((pointer.as_slot()?, Some(value))),
        _ => None,
    }
}

impl Promotion<'_> {
    /// Fills in the usages, and returns each slot's number with each block that stores to it.
    fn survey(&mut self, body: &Body) -> Vec<(u32, Block)> {
        let mut stores = Vec::new();
        let escape = |usages: &mut [Usage], value: Value| {
            if let Some(slot) = value.as_slot() {
                usages[slot.index()].stays = true;
            }
        };
        for &block in self.cfg.order() {
            for &inst in &body.blocks[block].insts {
                let Some((slot, stored)) = plain_access(&body.insts[inst].op) else {
                    body.for_each_operand(inst, |operand| escape(&mut self.usages, operand));
                    continue;
                };
                let usage = &mut self.usages[slot.index()];
                if std::mem::replace(&mut usage.used, true) {
                    usage.root = usage.root.filter(|&root| self.dominators.dominates(root, block));
                } else {
                    usage.root = stored.map(|_| block);
                }
                if let Some(value) = stored {
                    if usage.last_store.replace(block) != Some(block) {
                        stores.push((slot.index() as u32, block));
                    }
                    escape(&mut self.usages, value);
                } else if usage.last_store != Some(block) {
                    usage.crosses_blocks = block != Block::ENTRY;
                    usage.last_load = self.cfg.position(block);
                }
            }
            body.blocks[block].terminator.operand().into_iter().for_each(|value| escape(&mut self.usages, value));
        }
        stores
    }

    /// Each block's number with each slot that needs a phi there.
    fn place_phis(&mut self, body: &Body, stores: &[(u32, Block)]) -> Vec<(u32, Slot)> {
        let needs_phis = |usage: &Usage| usage.crosses_blocks && !usage.stays;
        let mut sites = Vec::new();
        if !self.usages.iter().any(needs_phis) {
            return sites;
        }
        let Some(frontiers) = self.frontiers(body) else {
            self.usages.iter_mut().for_each(|usage| usage.stays |= usage.crosses_blocks);
            return sites;
        };
        let stores = Grouped::new(body.slots.len(), stores);
        let earliest = self.earliest_reachable();
        let mut seen_for = vec![None; body.blocks.len()];
        let mut pending = Vec::new();
        for slot in body.slots.keys() {
            let usage = self.usages[slot.index()];
            if !needs_phis(&usage) {
                continue;
            }
            let first_site = sites.len();
            pending.extend(&stores[slot.index()]);
            while let Some(block) = pending.pop().filter(|_| self.budget > 0) {
                let frontier = &frontiers[Block::index(block)];
                self.budget = self.budget.saturating_sub(frontier.len());
                for &join in frontier {
                    if seen_for[join.index()].replace(slot) != Some(slot)
                        && earliest[self.cfg.position(join) as usize] <= usage.last_load
                        && usage.root.is_none_or(|root| root != join && self.dominators.dominates(root, join))
                    {
                        self.budget = self.budget.saturating_sub(self.cfg.predecessors(join).len());
                        sites.push((join.index() as u32, slot));
                        pending.push(join);
                    }
                }
            }
            if self.budget == 0 {
                self.usages[slot.index()].stays = true;
                sites.truncate(first_site);
                pending.clear();
            }
        }
        sites
    }

    /// The dominance frontier of each block, after Cooper, Harvey and Kennedy (2001). `None` if over budget.
    fn frontiers(&mut self, body: &Body) -> Option<Grouped<Block>> {
        let mut pairs = Vec::new();
        let mut last_join = vec![None; body.blocks.len()];
        for &join in self.cfg.order() {
            for &from in self.cfg.predecessors(join) {
                let mut runner = Some(from);
                while let Some(block) = runner
                    && runner != self.dominators.parent(join)
                    && last_join[block.index()].replace(join) != Some(join)
                {
                    self.budget = self.budget.checked_sub(1)?;
                    pairs.push((block.index() as u32, join));
                    runner = self.dominators.parent(block);
                }
            }
        }
        Some(Grouped::new(body.blocks.len(), &pairs))
    }

    /// For each position, one before which no path from that block leads: the start of the cycles around it.
    fn earliest_reachable(&self) -> Vec<u32> {
        let (mut start, mut end) = (0, 0);
        let span = |(&block, position): (&Block, u32)| {
            if position > end {
                start = position;
            }
            end = end.max(self.cfg.predecessors(block).last().map_or(0, |&from| self.cfg.position(from)));
            start
        };
        self.cfg.order().iter().zip(0..).map(span).collect()
    }

    /// Returns whether a promoted slot held the address of another, which may now be promotable itself.
    fn rename(&self, module: &mut Module, body: &mut Body, sites: &[(u32, Slot)]) -> bool {
        let mut undef = |ty: Type| Value::from(module.constants.undef(ty));
        let old_phis = self.old_phis(body);
        let new_phi = |&(block, slot): &(u32, Slot)| {
            let blocks = self.cfg.predecessors(Block::new(block as usize));
            let incoming = body.incoming.add(blocks.iter().map(|&block| Incoming { block, value: slot.into() }));
            (block, (slot, body.add_inst(Op::Phi { incoming }, body.slots[slot].ty, Default::default())))
        };
        let phis: Vec<_> = sites.iter().map(new_phi).collect();
        let phis = Grouped::new(body.blocks.len(), &phis);

        let mut replacements = Replacements::new(body);
        let mut current: Vec<Option<Value>> = vec![None; body.slots.len()];
        // What to restore on leaving each block on the path from the root.
        let (mut path, mut overwritten) = (Vec::<(Block, usize)>::new(), Vec::new());
        let mut filled_from = vec![None; body.blocks.len()];
        let mut successors = Vec::new();
        let mut freed_an_address = false;
        for &block in self.dominators.preorder() {
            while let Some((_, mark)) = path.pop_if(|&mut (above, _)| !self.dominators.dominates(above, block)) {
                overwritten.drain(mark..).rev().for_each(|(slot, value)| current[Slot::index(slot)] = value);
            }
            path.push((block, overwritten.len()));
            for &(slot, phi) in &phis[block.index()] {
                overwritten.push((slot, current[slot.index()].replace(phi.into())));
            }

            let mut insts = std::mem::take(&mut body.blocks[block].insts);
            insts.retain(|&inst| {
                match plain_access(&body.insts[inst].op).filter(|(slot, _)| !self.usages[slot.index()].stays) {
                    Some((slot, None)) => {
                        replacements.set(inst, current[slot.index()].unwrap_or_else(|| undef(body.slots[slot].ty)));
                    }
                    Some((slot, Some(value))) => {
                        freed_an_address |= value.as_slot().is_some();
                        let old = current[slot.index()].replace(replacements.resolve(value));
                        if self.usages[slot.index()].crosses_blocks {
                            overwritten.push((slot, old));
                        }
                    }
                    None => {
                        body.map_operands(inst, |operand| replacements.resolve(operand));
                        return true;
                    }
                }
                false
            });
            insts.splice(..0, phis[block.index()].iter().map(|&(_, phi)| phi));
            body.blocks[block].insts = insts;
            map_terminator(body, block, |operand| replacements.resolve(operand));

            successors.extend(body.successors(block).filter(|next| !phis[next.index()].is_empty()));
            for next in successors.drain(..).filter(|next| filled_from[next.index()].replace(block) != Some(block)) {
                let position = self.cfg.position(block);
                let entry = self.cfg.predecessors(next).partition_point(|&from| self.cfg.position(from) < position);
                for &(slot, phi) in &phis[next.index()] {
                    let Op::Phi { incoming } = body.insts[phi].op else { continue };
                    body.incoming[incoming][entry].value =
                        current[slot.index()].unwrap_or_else(|| undef(body.slots[slot].ty));
                }
            }
        }
        // A phi's operand need not dominate it, so the walk may have met the phi first.
        old_phis.into_iter().for_each(|phi| body.map_operands(phi, |operand| replacements.resolve(operand)));
        freed_an_address
    }

    fn old_phis(&self, body: &Body) -> Vec<Inst> {
        self.cfg.order().iter().flat_map(|&block| body.phis(block)).copied().collect()
    }
}
