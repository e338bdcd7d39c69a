//! Unrolls loops with a known number of rounds completely, which turns the indices of private arrays into constants.
//!
//! Each copy's back edges lead to the next copy, and the last one's nowhere. Every exit test stays, and folding
//! removes the ones that are decided. Values that are used after the loop first get phis where it is left, so that a
//! copy only has to add entries to those. One call takes the innermost loops that qualify.

use rustc_hash::FxHashMap;

use super::{
    address,
    analyses::Analyses,
    edit::{copy_inst, copy_terminator, entries, homes, map_terminator, set_entries},
    effects::summarize,
    trips,
};
use crate::{Block, Body, FunctionFlags, Incoming, Inst, InstData, Loop, LoopHint, Module, Op, Value, cfg::Grouped};

/// The most rounds, and instructions in all, for each reason to unroll.
const IF_ASKED: (usize, usize) = (1024, 32_768);
const IF_INDEXING_A_SLOT: (usize, usize) = (128, 8192);
const OTHERWISE: (usize, usize) = (16, 320);

/// Adds at most `budget` instructions, and takes them off it. Run [`clean_up`](super::clean_up) before and after.
pub fn unroll_loops(module: &mut Module, body: &mut Body, budget: &mut usize) -> bool {
    let analyses = Analyses::new(body);
    let chosen = choose(module, body, &analyses, budget);
    if chosen.is_empty() {
        return false;
    }
    let mut owners = vec![None; body.blocks.len()];
    for &(own, _) in &chosen {
        analyses.loops.blocks(own).iter().for_each(|block| owners[block.index()] = Some(own));
    }
    close(body, &analyses, &owners);

    let mut added: Vec<(u32, Incoming)> = Vec::new();
    let exit_phis = exit_entries(body, &analyses, &owners);
    for &(own, rounds) in &chosen {
        copy_rounds(body, &analyses, own, rounds, &exit_phis[own.index()], &mut added);
    }
    let added = Grouped::new(body.insts.len(), &added);
    for phi in (0..body.insts.len()).map(Inst::new).filter(|phi| !added[phi.index()].is_empty()) {
        let all = [entries(body, phi), &added[phi.index()]].concat();
        set_entries(body, phi, all);
    }
    true
}

#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    indexes_a_slot: bool,
    must_stay: bool,
}

/// Disjoint loops, each with the number of times that its header runs.
fn choose(module: &Module, body: &Body, analyses: &Analyses, budget: &mut usize) -> Vec<(Loop, usize)> {
    let loops = &analyses.loops;
    let of_block = |block: Block| {
        let mut summary = Summary { size: 1, ..Summary::default() };
        for &inst in &body.blocks[block].insts[body.phis(block).len()..] {
            let InstData { op, ty } = body.insts[inst];
            summary.size += 1;
            if let Some((base, None)) = address::step(module, body, op, ty) {
                summary.indexes_a_slot |= address::origin(module, body, base).as_slot().is_some();
            } else if let Op::Call { callee, .. } = op {
                summary.must_stay |= module.functions[callee].flags.contains(FunctionFlags::NO_DUPLICATE);
            }
        }
        summary
    };
    let summaries = summarize(loops, of_block, |a, b| Summary {
        size: a.size + b.size,
        indexes_a_slot: a.indexes_a_slot || b.indexes_a_slot,
        must_stay: a.must_stay || b.must_stay,
    });
    let (mut chosen, mut holds_chosen) = (Vec::new(), vec![false; summaries.len()]);
    for own in loops.iter() {
        let Summary { size, indexes_a_slot, must_stay } = summaries[own.index()];
        let phis = body.phis(loops.header(own)).len();
        let (most_rounds, most_size) = match body.blocks[loops.header(own)].loop_hint {
            _ if must_stay || holds_chosen[own.index()] => (0, 0),
            Some(LoopHint::DontUnroll | LoopHint::UnrollBy(1)) => (0, 0),
            Some(LoopHint::Unroll) => IF_ASKED,
            _ if indexes_a_slot => IF_INDEXING_A_SLOT,
            Some(LoopHint::UnrollBy(rounds)) => (IF_ASKED.0.min(rounds as usize), IF_ASKED.1),
            None => OTHERWISE,
        };
        // The header runs once more than the body, for the test that fails.
        let limit = (most_rounds.min(most_size / size) + 1).min(*budget / (size + phis));
        if limit > 1
            && let Some(rounds) = trips::count(module, body, analyses, own, limit)
        {
            *budget -= rounds * (size + phis);
            chosen.push((own, rounds));
            holds_chosen[own.index()] = true;
        }
        if let Some(parent) = loops.parent(own) {
            holds_chosen[parent.index()] |= holds_chosen[own.index()];
        }
    }
    chosen
}

/// Makes every use of a value outside the loop that owns it go through a phi at one of the loop's exits.
///
/// Outside the loop, a block has the same copy of the value as its immediate dominator, unless that is in the loop:
/// then it needs a phi, whose entries are uses in their turn.
fn close(body: &mut Body, analyses: &Analyses, owners: &[Option<Loop>]) {
    let Analyses { cfg, dominators, .. } = analyses;
    let homes = homes(body, cfg.order());
    // The nearest dominator of each block, or itself, whose own immediate dominator is in a loop that it is not in.
    let mut joins: Vec<Option<Block>> = vec![None; body.blocks.len()];
    for &block in cfg.order() {
        let Some(parent) = dominators.parent(block) else { continue };
        let has_left = owners[parent.index()].is_some_and(|own| owners[block.index()] != Some(own));
        joins[block.index()] = if has_left { Some(block) } else { joins[parent.index()] };
    }
    let above = |join: Block| dominators.parent(join).expect("a join is not the entry");
    let mut phis: FxHashMap<(Inst, Block), Inst> = FxHashMap::default();
    let mut new_phis = Vec::new();
    let mut reach = |body: &mut Body, pending: &mut Vec<Inst>, value: Value, user: Block| {
        let owned = value.as_inst().and_then(|inst| Some((inst, owners[(*homes.get(inst.index())?)?.index()]?)));
        let Some((inst, own)) = owned.filter(|&(_, own)| cfg.is_reachable(user) && owners[user.index()] != Some(own))
        else {
            return value;
        };
        let mut chain = std::iter::successors(joins[user.index()], |&join| joins[above(join).index()]);
        let join = chain.find(|&join| owners[above(join).index()] == Some(own)).expect("the loop dominates the use");
        Value::from(*phis.entry((inst, join)).or_insert_with(|| {
            let incoming = body.incoming.add(cfg.predecessors(join).iter().map(|&block| Incoming { block, value }));
            let phi = body.add_inst(Op::Phi { incoming }, body.insts[inst].ty, body.spans[inst]);
            pending.push(phi);
            new_phis.push((join, phi));
            phi
        }))
    };
    let (mut pending, mut operands) = (Vec::new(), Vec::new());
    for &block in cfg.order() {
        pending.extend(body.phis(block));
        for index in body.phis(block).len()..body.blocks[block].insts.len() {
            let inst = body.blocks[block].insts[index];
            body.for_each_operand(inst, |operand| operands.push(operand));
            operands.iter_mut().for_each(|operand| *operand = reach(body, &mut pending, *operand, block));
            let mut closed = operands.drain(..);
            body.map_operands(inst, |old| closed.next().unwrap_or(old));
        }
        if let Some(old) = body.blocks[block].terminator.operand() {
            let new = reach(body, &mut pending, old, block);
            map_terminator(body, block, |_| new);
        }
    }
    while let Some(phi) = pending.pop() {
        let Op::Phi { incoming } = body.insts[phi].op else { continue };
        for index in 0..incoming.len() {
            let Incoming { block, value } = body.incoming[incoming][index];
            body.incoming[incoming][index].value = reach(body, &mut pending, value, block);
        }
    }
    new_phis.sort_unstable();
    for group in new_phis.chunk_by(|a, b| a.0 == b.0) {
        body.blocks[group[0].0].insts.splice(..0, group.iter().map(|&(_, phi)| phi));
    }
}

/// For each loop, the entries that phis outside it have for its blocks.
fn exit_entries(body: &Body, analyses: &Analyses, owners: &[Option<Loop>]) -> Grouped<(Inst, Incoming)> {
    let mut found = Vec::new();
    for &block in analyses.cfg.order() {
        for (phi, &entry) in body.phis(block).iter().flat_map(|&phi| entries(body, phi).iter().map(move |it| (phi, it)))
        {
            let left = owners[entry.block.index()].filter(|&own| owners[block.index()] != Some(own));
            found.extend(left.map(|own| (own.index() as u32, (phi, entry))));
        }
    }
    Grouped::new(analyses.loops.iter().len(), &found)
}

/// The loop's own blocks become the first round.
fn copy_rounds(
    body: &mut Body,
    analyses: &Analyses,
    own: Loop,
    rounds: usize,
    exit_phis: &[(Inst, Incoming)],
    added: &mut Vec<(u32, Incoming)>,
) {
    let (loops, header) = (&analyses.loops, analyses.loops.header(own));
    let originals = loops.blocks(own);
    let places: FxHashMap<Block, usize> = originals.iter().copied().zip(0..).collect();
    // The blocks of each later round are numbered in a row. After the last comes one that is never reached.
    let first_copy = body.blocks.len();
    (0..(rounds - 1) * originals.len() + 1).for_each(|_| _ = body.add_block());
    let block_in = |round: usize, block: Block| match (round, places.get(&block)) {
        (1.., Some(place)) => Block::new(first_copy + (round - 1) * originals.len() + place),
        _ => block,
    };
    let successor_in = |round: usize, next: Block| block_in(round + usize::from(next == header), next);
    let translate = |copies: &FxHashMap<Inst, Inst>, value: Value| {
        value.as_inst().and_then(|inst| copies.get(&inst)).map_or(value, |&copy| copy.into())
    };
    let (mut previous, mut copies) = (FxHashMap::default(), FxHashMap::default());
    for round in 1..rounds {
        std::mem::swap(&mut previous, &mut copies);
        for &block in originals {
            let new = block_in(round, block);
            for index in 0..body.blocks[block].insts.len() {
                let inst = body.blocks[block].insts[index];
                let copy = copy_inst(None, inst, body);
                body.map_operands(copy, |value| translate(&copies, value));
                body.blocks[new].insts.push(copy);
                copies.insert(inst, copy);
            }
            body.blocks[new].terminator = copy_terminator(None, block, body);
            body.blocks[new].loop_hint = body.blocks[block].loop_hint;
            map_terminator(body, new, |value| translate(&copies, value));
            body.map_successors(new, |next| successor_in(round, next));
        }
        let entry_in = |round, copies, entry: &Incoming| Incoming {
            block: block_in(round, entry.block),
            value: translate(copies, entry.value),
        };
        for &block in originals {
            let (round, source) = if block == header { (round - 1, &previous) } else { (round, &copies) };
            for phi in body.phis(block).to_vec() {
                let inside = entries(body, phi).iter().filter(|entry| loops.contains(own, entry.block));
                let copied: Vec<_> = inside.map(|entry| entry_in(round, source, entry)).collect();
                set_entries(body, copies[&phi], copied);
            }
        }
        added.extend(exit_phis.iter().map(|(phi, entry)| (phi.index() as u32, entry_in(round, &copies, entry))));
    }
    originals.iter().for_each(|&block| body.map_successors(block, |next| successor_in(0, next)));
    for phi in body.phis(header).to_vec() {
        body.retain_incoming(phi, |from| !loops.contains(own, from));
    }
}
