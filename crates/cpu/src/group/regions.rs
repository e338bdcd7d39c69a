//! The schedule for barriers that the whole group reaches together.
//!
//! A *region* is the code that runs from the start, or from one barrier, up to the next barriers. Each gets its own
//! copy of that code and its own loops over the local ids, and ends by choosing the next region. A value that all
//! work-items share is kept once, in a register, and only the others go to frames.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Form, live, live::Recipes, restore, save};
use crate::flat::{Block, Builder, Exit, Function, Graph, Reg, Regs, Scalar};

/// Regions overlap. Together they may be this many times as large as the code.
const MAX_GROWTH: usize = 4;

struct Region {
    /// The first is where it starts.
    blocks: Vec<Block>,
    used: FxHashSet<Reg>,
    defined: FxHashSet<Reg>,
}

impl Region {
    fn new(function: &Function, start: Block) -> Self {
        let (mut blocks, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let (mut used, mut defined, mut done) = (FxHashSet::default(), FxHashSet::default(), 0);
        while let Some(&block) = blocks.get(done) {
            let data = &function.blocks[block];
            used.extend(data.insts.iter().flat_map(|inst| &inst.args).chain(data.exit.args()));
            defined.extend(data.insts.iter().flat_map(|inst| &inst.results));
            if !matches!(data.exit, Exit::Barrier { .. }) {
                blocks.extend(data.exit.targets().iter().filter(|&&next| seen.insert(next)));
            }
            done += 1;
        }
        Self { blocks, used, defined }
    }
}

/// Where a register waits between regions.
#[derive(Clone, Copy)]
enum Home {
    Recomputed,
    Shared(Reg),
    Frame(u64),
}

struct Plan {
    recipes: Recipes,
    homes: FxHashMap<Reg, Home>,
    /// The registers that are alive at the start of each region.
    alive: FxHashMap<Block, Vec<Reg>>,
    /// Where the loops of each region begin.
    entries: FxHashMap<Block, Block>,
    end: Block,
}

impl Form {
    /// Gives false, having changed nothing, if the code would grow too much. Needs a function without phis.
    pub(super) fn split_into_regions(&mut self) -> bool {
        self.b.f.blocks[Block::ENTRY].exit = Exit::Jump(self.start);
        let (function, graph) = (&self.b.f, Graph::new(&self.b.f));
        let resumes = graph.order().iter().filter_map(|&block| match function.blocks[block].exit {
            Exit::Barrier { next, .. } => Some(next),
            _ => None,
        });
        let (mut regions, mut budget) = (Vec::new(), MAX_GROWTH * function.size());
        for start in [self.start].into_iter().chain(resumes) {
            let region = regions.push_mut(Region::new(function, start));
            let size: usize = region.blocks.iter().map(|&block| function.blocks[block].size()).sum();
            let Some(left) = budget.checked_sub(size) else { return false };
            budget = left;
        }

        let recipes = Recipes::new(function, &graph);
        let (mut alive, mut crossing) = (FxHashMap::<Block, Vec<Reg>>::default(), Vec::new());
        live::at_barriers(function, &graph, |reg, block| {
            alive.entry(block).or_default().push(reg);
            crossing.push(reg);
            true
        });
        crossing.dedup();
        let home = |reg: Reg| match self.b.f.regs[reg] {
            _ if recipes.has(reg) => (reg, Home::Recomputed),
            data if data.shared => (reg, Home::Shared(self.b.f.add_reg(data.ty))),
            _ => (reg, Home::Frame(self.reserve(reg))),
        };
        let homes = crossing.into_iter().map(home).collect();
        let entries = regions.iter().map(|region| (region.blocks[0], self.b.f.add_block())).collect();
        let plan = Plan { recipes, homes, alive, entries, end: self.b.f.add_block() };

        self.b.f.blocks[Block::ENTRY].exit = Exit::Jump(plan.entries[&self.start]);
        regions.iter().for_each(|region| self.emit_region(&plan, region));
        true
    }

    fn emit_region(&mut self, plan: &Plan, region: &Region) {
        self.b.block = plan.entries[&region.blocks[0]];
        let (nest, stride, frame) = (self.nest(), self.frame_area.stride(), self.frame);
        let choice = self.b.f.add_reg(Scalar::I32);
        let mut copy = RegionCopy { plan, region, choice, names: FxHashMap::default(), next: vec![], shared: vec![] };
        nest.each(&mut self.b, stride, |b, trip| {
            copy.names.extend(Reg::LOCAL_ID.into_iter().zip(trip.ids).chain([(frame, trip.frame)]));
            copy.emit(b, trip.frame);
        });
        // Until now, later work-items still needed the old values.
        copy.shared.iter().for_each(|&(home, new)| self.b.assign(home, new));
        self.b.f.blocks[self.b.block].exit = match copy.next[..] {
            [] => Exit::Jump(plan.end),
            [next] => Exit::Jump(next),
            _ => Exit::Switch(choice, (0..copy.next.len() as u64 - 1).collect(), copy.next),
        };
    }
}

struct RegionCopy<'a> {
    plan: &'a Plan,
    region: &'a Region,
    /// The copy's own register for each of the original's.
    names: FxHashMap<Reg, Reg>,
    /// Which of `next` comes after this region.
    choice: Reg,
    next: Vec<Block>,
    /// The homes of the shared registers that change, each with its new value.
    shared: Vec<(Reg, Reg)>,
}

impl RegionCopy<'_> {
    fn name(&mut self, b: &mut Builder, reg: Reg) -> Reg {
        if reg == Reg::CONTEXT || b.f.regs[reg].constant.is_some() {
            return reg;
        }
        *self.names.entry(reg).or_insert_with(|| b.f.add_reg(b.f.ty(reg)))
    }

    fn emit(&mut self, b: &mut Builder, frame: Reg) {
        let Self { plan, region, .. } = *self;
        let alive = |block: Block| plan.alive.get(&block).into_iter().flatten().copied();
        let mut recomputed = self.names.clone();
        for reg in alive(region.blocks[0]).filter(|reg| region.used.contains(reg) || region.defined.contains(reg)) {
            let value = match plan.homes[&reg] {
                Home::Recomputed => plan.recipes.follow(b, reg, &mut recomputed),
                Home::Shared(home) => home,
                Home::Frame(offset) => restore(b, frame, offset, b.f.ty(reg)),
            };
            let name = self.name(b, reg);
            b.assign(name, value);
        }

        let copies: FxHashMap<Block, Block> = region.blocks.iter().map(|&block| (block, b.f.add_block())).collect();
        let done = b.f.add_block();
        b.enter(copies[&region.blocks[0]]);
        for &block in &region.blocks {
            let mut data = b.f.blocks[block].clone();
            let regs = data.insts.iter_mut().flat_map(|inst| inst.args.iter_mut().chain(&mut inst.results));
            regs.chain(data.exit.args_mut()).for_each(|reg| *reg = self.name(b, *reg));
            b.block = copies[&block];
            b.f.blocks[b.block].insts = data.insts;
            let next = match data.exit {
                Exit::Return(_) => plan.end,
                Exit::Barrier { next, .. } => {
                    let changed: Regs = alive(next).filter(|reg| region.defined.contains(reg)).collect();
                    changed.into_iter().for_each(|reg| self.put_aside(b, frame, reg));
                    plan.entries[&next]
                }
                mut exit => {
                    exit.targets_mut().iter_mut().for_each(|target| *target = copies[target]);
                    b.end(exit, done);
                    continue;
                }
            };
            if !self.next.contains(&next) {
                self.next.push(next);
            }
            let number = self.next.iter().position(|&other| other == next).expect("it was added");
            let number = b.constant(Scalar::I32, number as u64);
            b.assign(self.choice, number);
            b.enter(done);
        }
    }

    fn put_aside(&mut self, b: &mut Builder, frame: Reg, reg: Reg) {
        let value = self.name(b, reg);
        match self.plan.homes[&reg] {
            Home::Recomputed => {}
            Home::Frame(offset) => save(b, frame, offset, value),
            // The copy's register still holds the last work-item's value after the loops.
            Home::Shared(home) if !self.shared.contains(&(home, value)) => self.shared.push((home, value)),
            Home::Shared(_) => {}
        }
    }
}
