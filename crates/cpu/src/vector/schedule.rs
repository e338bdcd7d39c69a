//! Partial linearisation (Moll and Hack, 2018): uniform branches stay, and divergent ones become masks.
//!
//! Vectorised code visits blocks in the [structure](super::structure)'s order. At each block, other lanes may be
//! *waiting* at later ones. Control always passes to the earliest block at which lanes may wait, and a block at which
//! none does is skipped together with all that it dominates.

use oxcl_base::Arena;

use super::divergence::Divergence;
use crate::flat::{Block, Exit, Function};

/// More blocks than this waiting at once would take quadratic time.
const MAX_WAITING: usize = 1024;

/// A block this short, with arithmetic only, costs less than the test that would skip it.
const MAX_UNGUARDED: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mask {
    /// Every work-item of the vector.
    #[default]
    Entry,
    /// The same as its parent's.
    Parent,
    /// The union of those of the edges into it.
    Own,
}

#[derive(Clone, Default)]
pub struct Step {
    /// The positions of the blocks at which other lanes may be waiting, in order.
    pub waiting: Vec<u32>,
    pub mask: Mask,
    /// Control may come here with no lane.
    pub may_be_empty: bool,
    /// It is skipped in that case.
    pub is_guarded: bool,
}

pub struct Schedule {
    pub steps: Arena<Block, Step>,
}

impl Schedule {
    pub fn new(function: &Function, divergence: &Divergence<'_>) -> Option<Self> {
        let structure = divergence.structure;
        let positions = |blocks: &[Block]| blocks.iter().map(|&it| structure.position(it)).collect::<Vec<u32>>();
        let gathers = gathers_all_lanes(function, divergence);
        let mut steps: Arena<Block, Step> = vec![Step::default(); function.blocks.len()].into();
        for &block in &structure.order {
            let (data, place, flow) = (&function.blocks[block], &structure.places[block], divergence.flow[block]);
            if flow.loop_diverges {
                merge(&mut steps[block].waiting, &positions(&structure.loop_at(block).exits));
            }
            let waiting = Some(steps[block].waiting.clone()).filter(|waiting| waiting.len() <= MAX_WAITING)?;
            waiting.iter().for_each(|&position| steps[structure.order[position as usize]].may_be_empty = true);

            let step = &mut steps[block];
            step.mask = match gathers[block] && !flow.loop_diverges {
                _ if waiting.is_empty() => Mask::Entry,
                true => Mask::Parent,
                false => Mask::Own,
            };
            let may_run_empty = step.mask == Mask::Own && step.may_be_empty;
            let is_trivial = matches!(data.exit, Exit::Jump(_))
                && place.children.is_empty()
                && structure.closes(block).is_none()
                && data.insts.len() <= MAX_UNGUARDED
                && data.insts.iter().all(|inst| inst.op.is_pure());
            step.is_guarded = may_run_empty && !is_trivial;

            let mut routes = if step.is_guarded { vec![vec![]] } else { vec![] };
            let targets = data.exit.targets();
            if flow.branch_diverges || may_run_empty && is_trivial {
                targets.iter().for_each(|&target| steps[target].may_be_empty = true);
                routes.push(positions(targets));
            } else if structure.closes(block).is_none() {
                routes.extend(targets.iter().map(|&target| positions(&[target])));
            }
            for mut route in routes {
                merge(&mut route, &waiting);
                merge(&mut steps[structure.order[route[0] as usize]].waiting, &route[1..]);
            }
        }
        Some(Self { steps })
    }
}

fn merge(set: &mut Vec<u32>, more: &[u32]) {
    set.extend(more);
    set.sort();
    set.dedup();
}

/// For each block, whether every lane that leaves its parent comes to it: no edge jumps over it.
fn gathers_all_lanes(function: &Function, divergence: &Divergence<'_>) -> Arena<Block, bool> {
    let structure = divergence.structure;
    let furthest_from = |block: Block| {
        function.blocks[block].exit.targets().iter().map(|&it| structure.position(it)).max().unwrap_or(u32::MAX)
    };
    let mut furthest_below: Arena<Block, u32> = vec![0; function.blocks.len()].into();
    let mut gathers: Arena<Block, bool> = vec![false; function.blocks.len()].into();
    for &block in structure.order.iter().rev() {
        let mut furthest = furthest_from(block);
        for &child in &structure.places[block].children {
            gathers[child] = furthest <= structure.position(child);
            furthest = furthest.max(furthest_below[child]);
        }
        furthest_below[block] = furthest;
    }
    gathers
}
