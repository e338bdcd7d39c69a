//! The loops of a function, and the order in which vectorised code visits its blocks.
//!
//! The order is topological but for back edges. In it a loop is one run of blocks, from its header to its latch, and so
//! is everything that a block dominates within its loop (Moll and Hack, "Partial Control-Flow Linearization", 2018).

use oxcl_base::Arena;

use crate::flat::{Block, Exit, Function, Graph, Phi};

#[derive(Clone, Default)]
pub struct Place {
    pub position: u32,
    /// The immediate dominator, or the preheader of the outermost loop that holds that but not this block.
    pub parent: Option<Block>,
    pub children: Vec<Block>,
    /// The header of the innermost loop around it, which for a header is itself.
    pub header: Option<Block>,
    pub depth: u32,
    /// Set for a header.
    pub own_loop: Option<Loop>,
}

#[derive(Clone)]
pub struct Loop {
    pub outer: Option<Block>,
    pub preheader: Block,
    pub latch: Block,
    /// The blocks outside that it jumps to.
    pub exits: Vec<Block>,
}

pub struct Structure {
    pub order: Vec<Block>,
    pub places: Arena<Block, Place>,
}

impl Structure {
    /// Gives the function one return, and each loop a preheader and a latch that only jump. Gives `None` for irreducible
    /// flow.
    pub fn normalise(function: &mut Function) -> Option<Self> {
        let end = function.add_block();
        for data in function.blocks.iter_mut().take(end.index()).filter(|data| matches!(data.exit, Exit::Return(_))) {
            data.exit = Exit::Jump(end);
        }
        let graph = Graph::new(function);
        let (cfg, dominators) = (&graph.cfg, graph.dominators());
        let mut loops = Vec::new();
        for &header in graph.order() {
            let predecessors = cfg.predecessors(header);
            let forward = predecessors.partition_point(|&from| cfg.position(from) < cfg.position(header));
            let (entries, backs) = predecessors.split_at(forward);
            if !backs.iter().all(|&from| dominators.dominates(header, from)) {
                return None;
            }
            if !backs.is_empty() {
                loops.push((header, funnel(function, header, entries), funnel(function, header, backs)));
            }
        }
        Some(Self::new(function, &loops))
    }

    /// `loops` has each header with its preheader and latch, outer ones first.
    fn new(function: &Function, loops: &[(Block, Block, Block)]) -> Self {
        let graph = Graph::new(function);
        let mut this = Self { order: Vec::new(), places: vec![Place::default(); function.blocks.len()].into() };
        for &(header, preheader, latch) in loops.iter().rev() {
            this.find_body(&graph, header, Loop { outer: None, preheader, latch, exits: Vec::new() });
        }
        let dominators = graph.dominators();
        for &block in graph.order() {
            let around: Vec<Block> = this.loops_around(block).collect();
            this.places[block].depth = around.len() as u32;
            let Some(dominator) = dominators.parent(block) else { continue };
            let left = this.loops_around(dominator).take_while(|header| !around.contains(header)).last();
            let parent = left.map_or(dominator, |header| this.loop_at(header).preheader);
            this.places[block].parent = Some(parent);
            this.places[parent].children.push(block);
        }
        let mut pending = vec![Block::ENTRY];
        while let Some(block) = pending.pop() {
            this.places[block].position = this.order.len() as u32;
            this.order.push(block);
            pending.extend(this.places[block].children.iter().rev());
        }
        for &block in graph.order() {
            for &target in function.blocks[block].exit.targets() {
                let left: Vec<Block> = this.loops_left(block, target).collect();
                left.into_iter().for_each(|header| this.loop_at_mut(header).exits.push(target));
            }
        }
        this
    }

    /// Walks back from the latch. Inner loops have been found, and are stepped over.
    fn find_body(&mut self, graph: &Graph, header: Block, data: Loop) {
        let mut pending = vec![data.latch];
        (self.places[header].header, self.places[header].own_loop) = (Some(header), Some(data));
        while let Some(block) = pending.pop() {
            match self.loops_around(block).last() {
                None => {
                    self.places[block].header = Some(header);
                    pending.extend(graph.cfg.predecessors(block));
                }
                Some(outermost) if outermost == header => {}
                Some(inner) => {
                    self.loop_at_mut(inner).outer = Some(header);
                    pending.push(self.loop_at(inner).preheader);
                }
            }
        }
    }

    pub fn position(&self, block: Block) -> u32 {
        self.places[block].position
    }

    pub fn loop_at(&self, header: Block) -> &Loop {
        self.places[header].own_loop.as_ref().expect("the block is a header")
    }

    fn loop_at_mut(&mut self, header: Block) -> &mut Loop {
        self.places[header].own_loop.as_mut().expect("the block is a header")
    }

    /// Their headers, from the innermost out.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.places[block].header, |&header| self.loop_at(header).outer)
    }

    pub fn body(&self, header: Block) -> &[Block] {
        &self.order[self.position(header) as usize..=self.position(self.loop_at(header).latch) as usize]
    }

    pub fn holds(&self, header: Block, block: Block) -> bool {
        (self.position(header)..=self.position(self.loop_at(header).latch)).contains(&self.position(block))
    }

    /// The loops that hold `from` but not `to`, from the innermost out.
    pub fn loops_left(&self, from: Block, to: Block) -> impl Iterator<Item = Block> + '_ {
        self.loops_around(from).take_while(move |&header| !self.holds(header, to))
    }

    /// The header that `block` jumps back to, if it is a latch.
    pub fn closes(&self, block: Block) -> Option<Block> {
        self.places[block].header.filter(|&header| self.loop_at(header).latch == block)
    }
}

/// Leads the edges from `sources` to `target` through a new block.
fn funnel(function: &mut Function, target: Block, sources: &[Block]) -> Block {
    let funnel = function.add_block();
    function.blocks[funnel].exit = Exit::Jump(target);
    for &source in sources {
        let edges = function.blocks[source].exit.targets_mut().iter_mut();
        edges.filter(|to| **to == target).for_each(|to| *to = funnel);
    }
    let mut phis = std::mem::take(&mut function.blocks[target].phis);
    for phi in &mut phis {
        let incoming: Vec<_> = phi.incoming.extract_if(.., |(from, _)| sources.contains(from)).collect();
        let mut result = incoming[0].1;
        if incoming.iter().any(|&(_, value)| value != result) {
            result = function.add_reg(function.ty(result));
            function.blocks[funnel].phis.push(Phi { result, incoming });
        }
        phi.incoming.push((funnel, result));
    }
    function.blocks[target].phis = phis;
    funnel
}
