//! Writes the vectorised function: its blocks, masks and phis.
//!
//! A uniform or linear value is computed for the first lane only, and made a vector where one is needed. Masks and phis
//! are registers that edges assign. A value that is used outside its divergent loop is also *kept*: blended, lane by
//! lane, into a register that therefore holds what each lane had when it left.

use oxcl_base::{Arena, Span};
use rustc_hash::FxHashMap;

use super::{
    Note,
    cost::Model,
    divergence::Divergence,
    memory::{Relative, StoreRun},
    schedule::{Mask, Schedule},
    shape::{Lanes, Shape},
};
use crate::flat::{BinaryOp, Block, Builder, CompareOp, Convert, Exit, Function, Op, Reg, Regs, Scalar};
use crate::host::Isa;

/// What stands for one register of the scalar code.
#[derive(Clone, Copy, Default)]
pub(super) struct Widened {
    /// The first lane's value, if the shape is linear.
    pub first: Option<Reg>,
    /// The vector, unless the shape is exactly linear.
    pub all: Option<Reg>,
    /// The low words of a vector of `i64` that was made from words.
    pub low: Option<Reg>,
    /// A vector of addresses that are near one another.
    pub relative: Option<Relative>,
}

pub(super) struct Widener<'a> {
    pub source: &'a Function,
    pub divergence: &'a Divergence<'a>,
    schedule: &'a Schedule,
    pub lanes: Lanes,
    pub isa: Isa,
    model: &'a Model<'a>,
    pub b: Builder,
    /// The block of the scalar code that is being widened, and its mask.
    pub block: Block,
    pub mask: Reg,
    entry_mask: Reg,
    pub values: Arena<Reg, Widened>,
    /// The vectors that the current block has made of linear values.
    vectors: FxHashMap<Reg, Reg>,
    kept: FxHashMap<Reg, Reg>,
    /// What edges assign for each phi.
    carriers: FxHashMap<Reg, Widened>,
    starts: Arena<Block, Block>,
    /// For a block with its own mask, what edges assign. Once the block is written, its mask.
    incoming_masks: Arena<Block, Reg>,
    masks: Arena<Block, Reg>,
    pub stores: Option<StoreRun>,
    /// Whether a gather may first test if it is something simpler.
    pub tests_gathers: bool,
    /// How many accesses so far test whether their mask is full.
    pub mask_tests: usize,
    /// As in [`super::prefetch::Plan`].
    pub is_flood: bool,
    pub notes: Vec<(Span, Note)>,
}

impl<'a> Widener<'a> {
    /// `lane` is the register of the lane's number.
    pub fn new(model: &'a Model<'a>, schedule: &'a Schedule, lanes: Lanes, lane: Reg) -> Self {
        let Model { function: source, divergence, isa, .. } = *model;
        let mut b = Builder::new(source.clone());
        b.f.blocks.truncate(1);
        b.f.blocks[Block::ENTRY] = Default::default();
        let mask = b.constant(Scalar::Bool.times(lanes.width), 1);
        let mut values: Arena<Reg, Widened> =
            source.regs.keys().map(|reg| Widened { first: Some(reg), ..Widened::default() }).collect();
        values[lane].first = Some(b.like(lane, 0));
        let starts = source.blocks.iter().map(|_| b.f.add_block()).collect();
        let incoming_masks = source.blocks.iter().map(|_| b.f.add_reg(b.f.ty(mask))).collect();
        let (masks, block) = (vec![mask; source.blocks.len()].into(), Block::ENTRY);
        let (vectors, kept, carriers, stores, notes, tests_gathers, mask_tests, is_flood) = Default::default();
        let entry_mask = mask;
        Self {
            source,
            divergence,
            schedule,
            lanes,
            isa,
            model,
            b,
            block,
            mask,
            entry_mask,
            values,
            vectors,
            kept,
            carriers,
            starts,
            incoming_masks,
            masks,
            stores,
            tests_gathers,
            mask_tests,
            is_flood,
            notes,
        }
    }

    /// Only the lanes whose `id` is below `limit` are work-items.
    pub fn limit_lanes(&mut self, id: Reg, limit: Reg) {
        let room = self.b.binary(BinaryOp::Sub, limit, id);
        let room = self.b.resize(room, Scalar::I32, false);
        let (numbers, room) = (self.b.f.ramp(Scalar::I32.times(self.lanes.width), 0, 1), self.splat(room));
        self.entry_mask = self.b.compare(CompareOp::SLt, numbers, room);
    }

    pub fn run(&mut self) {
        let (source, structure) = (self.source, self.divergence.structure);
        let cleared = self.declare_registers();
        self.b.end(Exit::Jump(self.starts[Block::ENTRY]), Block::ENTRY);
        for &block in &structure.order {
            let (data, step) = (&source.blocks[block], &self.schedule.steps[block]);
            (self.block, self.b.block, self.b.span) = (block, self.starts[block], Span::NONE);
            self.vectors.clear();
            self.mask = match step.mask {
                Mask::Entry => self.entry_mask,
                Mask::Parent => self.masks[structure.places[block].parent.expect("only the entry has none")],
                Mask::Own => self.b.copy(self.incoming_masks[block]),
            };
            self.masks[block] = self.mask;
            if step.is_guarded {
                let (any, body) = (self.any(self.mask), self.b.f.add_block());
                self.b.end(Exit::Branch(any, [body, self.next(&[])]), body);
            }
            for phi in &data.phis {
                let Widened { first, all, .. } = self.carriers[&phi.result];
                let [first, all] = [first, all].map(|carrier| carrier.map(|carrier| self.b.copy(carrier)));
                self.define(phi.result, Widened { first, all, ..Widened::default() });
            }
            if self.model.is_better_serial(block) {
                self.serial_block(&data.insts);
            } else {
                self.instructions(&data.insts);
            }
            for &reg in &cleared[block] {
                let zero = self.b.like(reg, 0);
                self.b.assign(reg, zero);
            }
            self.exit(&data.exit);
        }
    }

    /// Makes the registers for phis and kept values. Gives, for each block, those to clear at its end because they may be
    /// blended into before they are assigned.
    fn declare_registers(&mut self) -> Arena<Block, Vec<Reg>> {
        let (source, divergence, structure) = (self.source, self.divergence, self.divergence.structure);
        let mut cleared: Arena<Block, Vec<Reg>> = vec![Vec::new(); source.blocks.len()].into();
        let mut escapes: Arena<Reg, Option<Block>> = vec![None; source.regs.len()].into();
        for &block in &structure.order {
            let (data, step) = (&source.blocks[block], &self.schedule.steps[block]);
            let mut assigned = if step.mask == Mask::Own { vec![self.incoming_masks[block]] } else { vec![] };
            for phi in &data.phis {
                let (shape, ty) = (divergence.shapes[phi.result], source.scalar(phi.result));
                let first = (!shape.is_varying()).then(|| self.b.f.add_reg(ty));
                let all = shape.exact_stride().is_none().then(|| self.b.f.add_reg(ty.times(self.lanes.width)));
                self.carriers.insert(phi.result, Widened { first, all, ..Widened::default() });
                assigned.extend(first.into_iter().chain(all));
            }
            if let Some(parent) = structure.places[block].parent.filter(|_| step.may_be_empty) {
                cleared[parent].extend(assigned);
            }
            let args = data.insts.iter().flat_map(|inst| &inst.args).chain(data.exit.args()).map(|&arg| (block, arg));
            for (user, reg) in args.chain(data.phis.iter().flat_map(|phi| phi.incoming.iter().copied())) {
                let loops = divergence.escaped_loop(reg, user).into_iter().chain(escapes[reg]);
                escapes[reg] = loops.min_by_key(|&header| structure.position(header));
            }
        }
        for (reg, header) in escapes.into_iter_enumerated().filter_map(|(reg, header)| Some((reg, header?))) {
            let kept = self.b.f.add_reg(source.scalar(reg).times(self.lanes.width));
            self.kept.insert(reg, kept);
            cleared[structure.loop_at(header).preheader].push(kept);
        }
        cleared
    }

    pub fn define(&mut self, reg: Reg, value: Widened) {
        self.values[reg] = value;
        if let Some(first) = value.first.filter(|_| self.source.regs[reg].shared) {
            self.b.f.regs[first].shared = true;
        }
        if let Some(&kept) = self.kept.get(&reg) {
            let all = self.all(reg);
            let blended = self.b.select(self.mask, all, kept);
            self.b.assign(kept, blended);
        }
    }

    pub fn shape(&self, reg: Reg) -> Shape {
        self.divergence.shape_at(reg, self.block)
    }

    /// What stands for `reg` in the current block.
    pub fn value(&self, reg: Reg) -> Widened {
        match self.divergence.escaped_loop(reg, self.block) {
            Some(_) => Widened { all: Some(self.kept[&reg]), ..Widened::default() },
            None => self.values[reg],
        }
    }

    pub fn first(&self, reg: Reg) -> Reg {
        self.value(reg).first.expect("the shape is linear")
    }

    pub fn all(&mut self, reg: Reg) -> Reg {
        if let Some(all) = self.value(reg).all.or_else(|| self.vectors.get(&reg).copied()) {
            return all;
        }
        let all = self.line(self.first(reg), self.shape(reg).exact_stride().expect("others have a vector"));
        self.vectors.insert(reg, all);
        all
    }

    /// The vector that starts at `first` and goes up by `stride`.
    pub fn line(&mut self, first: Reg, stride: i64) -> Reg {
        let ty = self.b.f.scalar(first);
        if stride == 0 {
            return self.splat(first);
        }
        let steps = self.b.f.ramp(Scalar::int(ty.bits()).times(self.lanes.width), 0, stride);
        if ty == Scalar::Ptr {
            return self.b.offset(first, steps, 1);
        }
        let start = self.splat(first);
        self.b.binary(BinaryOp::Add, start, steps)
    }

    pub fn splat(&mut self, scalar: Reg) -> Reg {
        self.b.op(Op::Splat, &[scalar], self.b.f.scalar(scalar).times(self.lanes.width))
    }

    pub fn lane(&mut self, vector: Reg, lane: u32) -> Reg {
        let lane = self.b.constant(Scalar::I32, lane.into());
        self.b.op(Op::Lane, &[vector, lane], self.b.f.scalar(vector))
    }

    /// An integer with one bit for each lane.
    pub fn bits(&mut self, mask: Reg) -> Reg {
        self.b.op(Op::Convert(Convert::Bitcast), &[mask], Scalar::int(self.lanes.width))
    }

    pub fn any(&mut self, mask: Reg) -> Reg {
        let bits = self.bits(mask);
        self.b.compare_with(CompareOp::Ne, bits, 0)
    }

    pub fn any_idle(&mut self) -> Reg {
        let idle = self.b.not(self.mask);
        self.any(idle)
    }

    /// Whether `cond` holds in some active lane.
    pub fn any_active(&mut self, cond: Reg) -> Reg {
        let active = self.b.binary(BinaryOp::And, cond, self.mask);
        self.any(active)
    }

    /// Runs one of two pieces of code, which give the same number of results.
    pub fn either(&mut self, cond: Reg, mut arm: impl FnMut(&mut Self, bool) -> Regs) -> Regs {
        let [if_true, if_false, after] = [(); 3].map(|()| self.b.f.add_block());
        self.b.end(Exit::Branch(cond, [if_true, if_false]), if_true);
        let vectors = self.vectors.clone();
        let results: Regs = arm(self, true).into_iter().map(|result| self.b.copy(result)).collect();
        self.b.end(Exit::Jump(after), if_false);
        self.vectors.clone_from(&vectors);
        arm(self, false).into_iter().zip(&results).for_each(|(value, &result)| self.b.assign(result, value));
        self.b.enter(after);
        self.vectors = vectors;
        results.into_iter().map(|result| self.b.copy(result)).collect()
    }

    /// Where control goes once lanes have been sent to `targets`.
    fn next(&self, targets: &[Block]) -> Block {
        let structure = self.divergence.structure;
        let waiting = self.schedule.steps[self.block].waiting.first().copied();
        let earliest = targets.iter().map(|&target| structure.position(target)).chain(waiting).min();
        self.starts[structure.order[earliest.expect("some lane goes on") as usize]]
    }

    fn exit(&mut self, exit: &Exit) {
        let mut targets = exit.targets().to_vec();
        targets.sort();
        targets.dedup();
        if let Exit::Barrier { sub_group, .. } = *exit {
            self.b.barrier(sub_group);
        }
        let exit = match exit {
            Exit::Return(_) => exit.clone(),
            _ if targets.len() == 1 || self.divergence.flow[self.block].branch_diverges => {
                for &target in &targets {
                    let mask = if targets.len() == 1 { self.mask } else { self.lanes_bound_for(exit, target) };
                    self.send(target, mask);
                }
                Exit::Jump(self.next(&targets))
            }
            _ => {
                let (mut exit, from) = (exit.clone(), self.b.block);
                exit.args_mut().iter_mut().for_each(|arg| *arg = self.first(*arg));
                let edge = |&target: &Block| {
                    let edge = self.b.f.add_block();
                    self.b.block = edge;
                    self.vectors.clear();
                    self.send(target, self.mask);
                    self.b.end(Exit::Jump(self.next(&[target])), from);
                    (target, edge)
                };
                let edges: FxHashMap<Block, Block> = targets.iter().map(edge).collect();
                exit.targets_mut().iter_mut().for_each(|target| *target = edges[target]);
                exit
            }
        };
        self.b.f.blocks[self.b.block].exit = exit;
    }

    fn lanes_bound_for(&mut self, exit: &Exit, target: Block) -> Reg {
        let value = self.all(exit.args()[0]);
        let taken = match exit {
            Exit::Switch(_, cases, targets) => {
                let (is_default, mut hit) = (targets[cases.len()] == target, self.b.like(self.mask, 0));
                for (&case, _) in cases.iter().zip(targets).filter(|(_, to)| (**to == target) != is_default) {
                    let matches = self.b.compare_with(CompareOp::Eq, value, case);
                    hit = self.b.binary(BinaryOp::Or, hit, matches);
                }
                if is_default { self.b.not(hit) } else { hit }
            }
            _ if exit.targets()[0] == target => value,
            _ => self.b.not(value),
        };
        self.b.binary(BinaryOp::And, taken, self.mask)
    }

    /// Sends the lanes of `mask` along an edge, to join any that wait at its end.
    fn send(&mut self, target: Block, mask: Reg) {
        let (source, position) = (self.source, self.divergence.structure.position(target));
        let joins = self.schedule.steps[self.block].waiting.binary_search(&position).is_ok();
        if self.schedule.steps[target].mask == Mask::Own {
            let waiting = self.incoming_masks[target];
            let all = if joins { self.b.binary(BinaryOp::Or, waiting, mask) } else { mask };
            self.b.assign(waiting, all);
        }
        for phi in &source.blocks[target].phis {
            let &(_, value) = phi.incoming.iter().find(|(from, _)| *from == self.block).expect("it has this edge");
            let Widened { first, all, .. } = self.carriers[&phi.result];
            if let Some(carrier) = first {
                self.b.assign(carrier, self.first(value));
            }
            if let Some(carrier) = all {
                let value = self.all(value);
                let blended = if joins { self.b.select(mask, value, carrier) } else { value };
                self.b.assign(carrier, blended);
            }
        }
    }
}
