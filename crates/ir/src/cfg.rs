//! The control-flow graph of a body, and its dominator tree. Both cover only the blocks that the entry reaches.
//!
//! Dominators come from Lengauer and Tarjan's simple algorithm (1979), which takes O(e log n) on any graph,
//! irreducible or not. The usual iterative one is quadratic on a long chain of early exits. Nothing here recurses.

use std::ops::Index;

use crate::{Block, Body};

const NONE: u32 = u32::MAX;

/// A list for each of the keys `0..n`, in two allocations.
pub(crate) struct Grouped<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Grouped<T> {
    /// Each list keeps the order that its items have in `pairs`.
    pub fn new(keys: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.iter().for_each(|&(key, _)| starts[key as usize] += 1);
        (1..=keys).for_each(|key| starts[key] += starts[key - 1]);
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Self { starts, items }
    }
}

impl<T> Index<usize> for Grouped<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

pub struct Cfg {
    order: Vec<Block>,
    positions: Vec<u32>,
    predecessors: Grouped<Block>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let order = body.reverse_postorder();
        let mut positions = vec![NONE; body.blocks.len()];
        let mut last_predecessor = vec![None; body.blocks.len()];
        let mut edges = Vec::with_capacity(2 * order.len());
        for (position, &block) in order.iter().enumerate() {
            positions[block.index()] = position as u32;
            for next in body.successors(block) {
                if last_predecessor[next.index()].replace(block) != Some(block) {
                    edges.push((next.index() as u32, block));
                }
            }
        }
        Self { order, positions, predecessors: Grouped::new(body.blocks.len(), &edges) }
    }

    /// The blocks in reverse postorder: only an edge that closes a cycle goes backward.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions[block.index()] != NONE
    }

    /// Where a reachable block stands in [`Cfg::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block.index()]
    }

    /// Each one once, in [`Cfg::order`].
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }
}

pub struct Dominators {
    parents: Vec<Option<Block>>,
    preorder: Vec<Block>,
    /// The places in `preorder` of the blocks that each block dominates.
    subtrees: Vec<std::ops::Range<u32>>,
}

impl Dominators {
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let parents = immediate_dominators(body, cfg);
        let mut sizes = vec![1; body.blocks.len()];
        for &block in cfg.order.iter().rev() {
            if let Some(parent) = parents[block.index()] {
                sizes[parent.index()] += sizes[block.index()];
            }
        }
        // A subtree's range grows as its children are placed, and is whole after the last.
        let mut subtrees = vec![0..0; body.blocks.len()];
        let mut preorder = cfg.order.clone();
        for &block in &cfg.order {
            let mut start = 0;
            if let Some(parent) = parents[block.index()] {
                start = subtrees[parent.index()].end;
                subtrees[parent.index()].end += sizes[block.index()];
            }
            subtrees[block.index()] = start..start + 1;
            preorder[start as usize] = block;
        }
        Self { parents, preorder, subtrees }
    }

    /// The immediate dominator. The entry has none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents[block.index()]
    }

    /// Each block, followed at once by those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// Whether every path to the reachable block `to` passes through `by`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, by: Block, to: Block) -> bool {
        self.subtrees[by.index()].contains(&self.subtrees[to.index()].start)
    }
}

/// A block in the depth-first spanning tree. Every field but `block` is the preorder number of another vertex.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    parent: u32,
    semidominator: u32,
    dominator: u32,
    /// The path-compressed link toward the root of its tree in the forest of finished vertices.
    ancestor: u32,
    /// The vertex with the lowest semidominator on the path that `ancestor` skips.
    lowest: u32,
    /// The vertices that this one semidominates, linked through `next_in_bucket`.
    bucket: u32,
    next_in_bucket: u32,
}

fn immediate_dominators(body: &Body, cfg: &Cfg) -> Vec<Option<Block>> {
    let mut numbers = vec![NONE; body.blocks.len()];
    let mut vertices: Vec<Vertex> = Vec::with_capacity(cfg.order.len());
    let mut pending = vec![(Block::ENTRY, NONE)];
    while let Some((block, parent)) = pending.pop() {
        if numbers[block.index()] == NONE {
            let number = vertices.len() as u32;
            numbers[block.index()] = number;
            let (dominator, ancestor, bucket, next_in_bucket) = (NONE, NONE, NONE, NONE);
            let (semidominator, lowest) = (number, number);
            vertices.push(Vertex { block, parent, semidominator, dominator, ancestor, lowest, bucket, next_in_bucket });
            pending.extend(body.successors(block).map(|next| (next, number)));
        }
    }

    let mut path = Vec::new();
    for number in (1..vertices.len()).rev() {
        let Vertex { block, parent, mut semidominator, .. } = vertices[number];
        for predecessor in cfg.predecessors(block) {
            let lowest = lowest_above(&mut vertices, numbers[predecessor.index()], &mut path);
            semidominator = semidominator.min(vertices[lowest as usize].semidominator);
        }
        let next_in_bucket = std::mem::replace(&mut vertices[semidominator as usize].bucket, number as u32);
        vertices[number] = Vertex { semidominator, next_in_bucket, ancestor: parent, ..vertices[number] };

        let mut waiting = std::mem::replace(&mut vertices[parent as usize].bucket, NONE);
        while waiting != NONE {
            let lowest = lowest_above(&mut vertices, waiting, &mut path);
            let settled = vertices[lowest as usize].semidominator == parent;
            vertices[waiting as usize].dominator = if settled { parent } else { lowest };
            waiting = vertices[waiting as usize].next_in_bucket;
        }
    }

    let mut parents = vec![None; body.blocks.len()];
    for number in 1..vertices.len() {
        let Vertex { block, semidominator, mut dominator, .. } = vertices[number];
        if dominator != semidominator {
            dominator = vertices[dominator as usize].dominator;
            vertices[number].dominator = dominator;
        }
        parents[block.index()] = Some(vertices[dominator as usize].block);
    }
    parents
}

/// The vertex with the lowest semidominator from `start` up to, but not including, the root of its tree.
fn lowest_above(vertices: &mut [Vertex], start: u32, path: &mut Vec<u32>) -> u32 {
    let mut at = start;
    while vertices[at as usize].ancestor != NONE {
        path.push(at);
        at = vertices[at as usize].ancestor;
    }
    path.pop();
    while let Some(at) = path.pop() {
        let Vertex { ancestor, lowest, .. } = vertices[vertices[at as usize].ancestor as usize];
        let own = vertices[at as usize].lowest;
        if vertices[lowest as usize].semidominator < vertices[own as usize].semidominator {
            vertices[at as usize].lowest = lowest;
        }
        vertices[at as usize].ancestor = ancestor;
    }
    vertices[start as usize].lowest
}
