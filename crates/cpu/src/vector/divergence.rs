//! Finds the shape of every value, and where lanes part ways.
//!
//! Every value starts as `Unknown` and can only move toward `Varying`. A branch on a varying condition makes varying
//! the phis of the blocks that lanes reach along different edges, found by carrying a label along each edge until one
//! is left (Rosemann, Moll and Hack, 2021). If lanes can leave a loop in different trips, the loop is *divergent*, and
//! whatever it defines is varying when seen from outside.

use std::collections::BTreeMap;

use oxcl_base::Arena;
use smallvec::SmallVec;

use super::{
    shape::{self, Lanes, Shape},
    structure::Structure,
};
use crate::flat::{Block, Function, Op, Reg, Space};

/// A chain of phis takes one sweep for each link. Past this, the kernel is not worth the time.
const MAX_SWEEPS: usize = 200;

/// The work-items that are compared.
#[derive(Clone, Copy)]
pub enum Across {
    /// Neighbours along `dim`. The register `lane` holds each one's number.
    Vector {
        dim: usize,
        lane: Reg,
        lanes: Lanes,
    },
    Group,
}

#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub branch_diverges: bool,
    /// Lanes may arrive along different edges.
    pub is_join: bool,
    /// Of a header.
    pub loop_diverges: bool,
}

pub struct Divergence<'a> {
    pub structure: &'a Structure,
    pub shapes: Arena<Reg, Shape>,
    pub flow: Arena<Block, Flow>,
    /// Where each register is defined.
    pub homes: Arena<Reg, Block>,
}

impl<'a> Divergence<'a> {
    /// Needs SSA form. Gives `None` if the answer does not settle soon.
    pub fn new(function: &Function, structure: &'a Structure, across: Across) -> Option<Self> {
        let start = |reg: Reg| function.known(reg).map_or(Shape::Unknown, |it| Shape::linear(0, it.trailing_zeros()));
        let (shapes, flow) = (function.regs.keys().map(start).collect(), vec![Flow::default(); function.blocks.len()]);
        let mut this =
            Self { structure, shapes, flow: flow.into(), homes: vec![Block::ENTRY; function.regs.len()].into() };
        function.params.iter().for_each(|&param| this.shapes[param] = Shape::linear(0, 0));
        match across {
            Across::Vector { dim, lane, lanes } => {
                this.shapes[Reg::LOCAL_ID[dim]] = Shape::linear(1, lanes.width.ilog2());
                this.shapes[lane] = Shape::linear(1, 32);
            }
            Across::Group => Reg::LOCAL_ID.iter().for_each(|&id| this.shapes[id] = Shape::IRREGULAR),
        }
        (0..MAX_SWEEPS).any(|_| !this.sweep(function, across)).then_some(this)
    }

    /// The outermost divergent loop that defines `reg` and does not hold `user`.
    pub fn escaped_loop(&self, reg: Reg, user: Block) -> Option<Block> {
        self.structure.loops_left(self.homes[reg], user).filter(|&header| self.flow[header].loop_diverges).last()
    }

    pub fn shape_at(&self, reg: Reg, user: Block) -> Shape {
        if self.escaped_loop(reg, user).is_some() { Shape::IRREGULAR } else { self.shapes[reg] }
    }

    /// Gives whether anything changed.
    fn sweep(&mut self, function: &Function, across: Across) -> bool {
        let mut changed = false;
        for &block in &self.structure.order {
            let data = &function.blocks[block];
            for phi in &data.phis {
                let entries = phi.incoming.iter().map(|&(from, value)| self.shape_at(value, from));
                let start = if self.flow[block].is_join { Shape::Varying { regular: true } } else { Shape::Unknown };
                let shape = entries.fold(start, Shape::join);
                changed |= self.raise(phi.result, block, shape);
            }
            for inst in &data.insts {
                let args: SmallVec<[Shape; 4]> = inst.args.iter().map(|&arg| self.shape_at(arg, block)).collect();
                let shape = match (across, &inst.op) {
                    (Across::Vector { lanes, .. }, _) => shape::of(function, inst, &args, lanes),
                    (Across::Group, Op::Slot(_)) => Shape::IRREGULAR,
                    (Across::Group, Op::Load(it)) if it.volatile || it.space == Space::Private => Shape::IRREGULAR,
                    (Across::Group, _) => shape::of(function, inst, &args, Lanes { width: 1, small_memory: false }),
                };
                inst.results.iter().for_each(|&result| changed |= self.raise(result, block, shape));
            }
            let varies =
                |&arg: &Reg| !matches!(self.shape_at(arg, block), it if it.is_uniform() || it == Shape::Unknown);
            if !self.flow[block].branch_diverges && data.exit.args().iter().any(varies) {
                self.diverge(function, block);
                changed = true;
            }
        }
        changed
    }

    fn raise(&mut self, reg: Reg, home: Block, shape: Shape) -> bool {
        let raised = self.shapes[reg].join(shape);
        self.homes[reg] = home;
        std::mem::replace(&mut self.shapes[reg], raised) != raised
    }

    fn diverge(&mut self, function: &Function, branch: Block) {
        let structure = self.structure;
        self.flow[branch].branch_diverges = true;
        let labelled = |&target: &Block| (structure.position(target), target);
        let mut frontier: BTreeMap<u32, Block> = function.blocks[branch].exit.targets().iter().map(labelled).collect();
        while let Some((position, label)) = frontier.pop_first().filter(|_| !frontier.is_empty()) {
            let block = structure.order[position as usize];
            match structure.closes(block) {
                Some(header) if structure.holds(header, branch) => {
                    self.flow[header].loop_diverges = true;
                    let exits = &structure.loop_at(header).exits;
                    exits.iter().for_each(|&exit| self.flow[exit].is_join = true);
                    frontier.extend(exits.iter().map(labelled));
                }
                Some(_) => {}
                None => {
                    for &next in function.blocks[block].exit.targets() {
                        let arrived = frontier.entry(structure.position(next)).or_insert(label);
                        if *arrived != label {
                            (*arrived, self.flow[next].is_join) = (next, true);
                        }
                    }
                }
            }
        }
    }
}
