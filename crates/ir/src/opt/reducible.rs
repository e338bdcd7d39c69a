//! Gives every cycle one entry, without copying code.
//!
//! A cycle with several entries gets a new header, to which all edges to those entries go, and which switches on the
//! one that was meant (Cocke, 1970). The cycles are the strongly connected components, and within each, those that are
//! left without the edges to its entries (Steensgaard, 1993). That costs one walk for each level of nesting.
//!
//! No value that is defined in a cycle is live at one of its entries, so only the entries' phis need to move.

use rustc_hash::FxHashMap;

use super::{
    analyses::Analyses,
    edit::{Detours, entries, set_entries},
};
use crate::{Block, Body, Builder, Case, Incoming, Module, Op, Terminator, Type, Value};

/// An entry of a cycle, with the blocks through which it is now reached from outside and from inside.
struct Entry {
    block: Block,
    ways: [Block; 2],
}

pub fn make_reducible(module: &mut Module, body: &mut Body) -> bool {
    let Analyses { cfg, loops, .. } = Analyses::new(body);
    if loops.is_reducible() {
        return false;
    }
    let (mut detours, mut tangles) = (Detours::default(), Vec::new());
    // The blocks of one component have its number. An entry then leaves it, for region 0.
    let mut regions = vec![1; body.blocks.len()];
    let mut pending = vec![(1, cfg.order().to_vec())];
    let (mut last_region, mut seen_in) = (1, vec![0; body.blocks.len()]);
    while let Some((region, blocks)) = pending.pop() {
        // Kosaraju's method: in reverse postorder, what still leads to a block is its component.
        for root in postorder(body, &blocks, &regions, region, &mut seen_in).into_iter().rev() {
            if regions[root.index()] != region {
                continue;
            }
            last_region += 1;
            regions[root.index()] = last_region;
            let (mut component, mut next) = (vec![root], 0);
            while let Some(&block) = component.get(next) {
                next += 1;
                for &from in cfg.predecessors(block) {
                    if regions[from.index()] == region {
                        regions[from.index()] = last_region;
                        component.push(from);
                    }
                }
            }
            let is_outside = |from: &Block| regions[from.index()] != last_region;
            let (doors, rest): (Vec<Block>, _) =
                component.into_iter().partition(|&block| cfg.predecessors(block).iter().any(is_outside));
            if doors.len() > 1 {
                let entry = |&block: &Block| {
                    let (outside, inside): (Vec<_>, _) = cfg.predecessors(block).iter().copied().partition(is_outside);
                    Entry { block, ways: [outside, inside].map(|sources| detours.add(body, sources, block)) }
                };
                tangles.push(doors.iter().map(entry).collect::<Vec<_>>());
            }
            doors.iter().for_each(|door| regions[door.index()] = 0);
            pending.extend((rest.len() > 1).then_some((last_region, rest)));
        }
    }
    detours.apply(body);
    Builder::edit(module, body, |builder| tangles.iter().for_each(|tangle| add_header(builder, tangle)));
    true
}

/// Of the graph that the blocks of one region form.
fn postorder(body: &Body, blocks: &[Block], regions: &[u32], region: u32, seen_in: &mut [u32]) -> Vec<Block> {
    let mut is_new = |block: &Block| {
        regions[block.index()] == region && std::mem::replace(&mut seen_in[block.index()], region) != region
    };
    let (mut order, mut path) = (Vec::new(), Vec::new());
    for root in blocks {
        path.extend(is_new(root).then(|| (*root, body.successors(*root))));
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(&mut is_new) {
                Some(next) => path.push((next, body.successors(next))),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
    }
    order
}

fn add_header(builder: &mut Builder, tangle: &[Entry]) {
    let header = builder.new_block();
    builder.switch_to(header);
    let ways: Vec<Block> = tangle.iter().flat_map(|entry| entry.ways).collect();
    // The entries share the header's phis: the nth of each type goes to the same one.
    let mut shared: FxHashMap<(Type, usize), Value> = FxHashMap::default();
    for (index, entry) in tangle.iter().enumerate() {
        let mut counts: FxHashMap<Type, usize> = FxHashMap::default();
        for phi in builder.body.phis(entry.block).to_vec() {
            let ty = builder.body.insts[phi].ty;
            let nth = *counts.entry(ty).and_modify(|count| *count += 1).or_default();
            let value = *shared.entry((ty, nth)).or_insert_with(|| {
                let undef = builder.undef(ty);
                builder.phi(ty, &ways.iter().map(|&way| (way, undef)).collect::<Vec<_>>())
            });
            let Some(Op::Phi { incoming }) = builder.body.op_of(value) else { unreachable!("it was just made") };
            for (side, way) in entry.ways.into_iter().enumerate() {
                let own = entries(&builder.body, phi).iter().find(|own| own.block == way);
                builder.body.incoming[incoming][2 * index + side] = *own.expect("a phi has an entry for each way");
            }
            set_entries(&mut builder.body, phi, [Incoming { block: header, value }]);
        }
    }
    let meant: Vec<_> = ways.iter().zip(0..).map(|(&way, index)| (way, builder.i32(index / 2))).collect();
    let meant = builder.phi(Type::I32, &meant);
    let cases: Vec<Case> = tangle.iter().zip(0..).map(|(entry, value)| Case { value, block: entry.block }).collect();
    builder.switch(meant, tangle[0].block, &cases[1..]);
    ways.into_iter().for_each(|way| builder.body.blocks[way].terminator = Terminator::Jump(header));
}
