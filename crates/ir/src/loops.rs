//! The natural loops of a body, as a forest.
//!
//! Headers are taken innermost first, and each floods backward from its latches. An inner loop that the flood meets
//! counts as one block, found by union-find (Tarjan, 1974), so the whole is almost linear. A cycle with several
//! entries is no natural loop: its blocks belong to the loop around it.

use std::ops::Range;

use oxcl_base::{Arena, id};

use crate::{Block, Body, Cfg, Dominators};

id!(
    /// A loop's number is lower than its parent's.
    pub struct Loop
);

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    /// Where its blocks stand in `order`.
    range: Range<u32>,
}

pub struct Loops {
    loops: Arena<Loop, LoopData>,
    innermost: Vec<Option<Loop>>,
    order: Vec<Block>,
    positions: Vec<u32>,
    is_reducible: bool,
}

impl Loops {
    pub fn new(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops: Arena<Loop, LoopData> = Arena::new();
        let mut innermost: Vec<Option<Loop>> = vec![None; body.blocks.len()];
        // Leads toward the outermost loop found so far.
        let mut links: Arena<Loop, Loop> = Arena::new();
        let mut sizes: Arena<Loop, u32> = Arena::new();
        let (mut pending, mut is_reducible) = (Vec::new(), true);
        for &header in cfg.order().iter().rev() {
            for &from in cfg.predecessors(header).iter().filter(|&&from| cfg.position(from) >= cfg.position(header)) {
                if dominators.dominates(header, from) { pending.push(from) } else { is_reducible = false }
            }
            if pending.is_empty() {
                continue;
            }
            let this = loops.push_and_get_key(LoopData { header, parent: None, range: 0..0 });
            links.push(this);
            sizes.push(1);
            innermost[header.index()] = Some(this);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = innermost[block.index()] else {
                    innermost[block.index()] = Some(this);
                    sizes[this] += 1;
                    pending.extend(cfg.predecessors(block));
                    continue;
                };
                while links[inner] != inner {
                    links[inner] = links[links[inner]];
                    inner = links[inner];
                }
                if inner != this {
                    (links[inner], loops[inner].parent) = (this, Some(this));
                    sizes[this] += sizes[inner];
                    pending.extend(cfg.predecessors(loops[inner].header));
                }
            }
        }

        // A header reserves room for its whole loop, whose range then grows as its blocks are placed.
        let (mut order, mut positions) = (cfg.order().to_vec(), vec![u32::MAX; body.blocks.len()]);
        let mut outside = 0;
        for &block in cfg.order() {
            let own = innermost[block.index()];
            let headed = own.filter(|&own| loops[own].header == block);
            let next = match headed.map_or(own, |own| loops[own].parent) {
                Some(around) => &mut loops[around].range.end,
                None => &mut outside,
            };
            let position = *next;
            *next += headed.map_or(1, |own| sizes[own]);
            if let Some(own) = headed {
                loops[own].range = position..position + 1;
            }
            (order[position as usize], positions[block.index()]) = (block, position);
        }
        Self { loops, innermost, order, positions, is_reducible }
    }

    /// Every loop, each before the one around it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        (0..self.loops.len()).map(Loop::new)
    }

    /// Whether every cycle is a loop.
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
    }

    /// The innermost loop that holds `block`. A block that was added since is in none.
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        *self.innermost.get(block.index())?
    }

    pub fn header(&self, of: Loop) -> Block {
        self.loops[of].header
    }

    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.positions.get(block.index()).is_some_and(|position| self.loops[outer].range.contains(position))
    }

    /// The header, then the other blocks, those of inner loops too, each after its dominators.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        let Range { start, end } = self.loops[of].range;
        &self.order[start as usize..end as usize]
    }

    /// The reachable blocks with each loop's together. If flow is reducible, only a loop's back edges go backward.
    pub fn order(&self) -> &[Block] {
        &self.order
    }
}
