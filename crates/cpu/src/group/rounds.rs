//! The schedule that is right for any control flow, and linear in the size of the code.
//!
//! Each frame records where its work-item stopped. A round resumes every work-item once, through one switch. While any
//! waits at a sub-group barrier, rounds pass over those that wait for the whole group. A register that is alive at a
//! barrier lives in the frame: it is stored where it is defined and loaded where it is used, which leaves the others
//! in SSA form.

use rustc_hash::FxHashMap;

use super::{Form, Trip, live, live::Recipes, restore, save};
use crate::flat::{Access, BinaryOp, Block, Builder, CompareOp, Exit, Graph, Reg, Regs, Scalar, Slot, Space};

/// The state at the start is 0, at a work-group barrier even, and at a sub-group barrier odd.
const FINISHED: u64 = u32::MAX as u64 - 1;

/// The bits that tell what kinds of barrier a round met.
const AT_SUB_GROUP: u64 = 1;
const AT_WORK_GROUP: u64 = 2;

impl Form {
    pub(super) fn run_in_rounds(&mut self) {
        let (start, frame) = (self.start, self.frame);
        let has_barrier = self.b.f.has_barrier();
        self.b.f.blocks[Block::ENTRY].exit = Exit::Jump(start);
        let graph = Graph::new(&self.b.f);
        let code = &graph.order()[1..];
        if has_barrier {
            self.move_to_frame(&graph);
        }
        self.b.block = Block::ENTRY;
        let nest = self.nest();
        let done = self.b.f.add_block();
        let begin = |b: &mut Builder, trip: Trip| {
            Reg::LOCAL_ID.into_iter().zip(trip.ids).for_each(|(id, value)| b.assign(id, value));
            b.assign(frame, trip.frame);
        };
        if !has_barrier {
            for &block in code {
                if let exit @ Exit::Return(_) = &mut self.b.f.blocks[block].exit {
                    *exit = Exit::Jump(done);
                }
            }
            return nest.each(&mut self.b, 0, |b, trip| {
                begin(b, trip);
                b.end(Exit::Jump(start), done);
            });
        }

        let state = self.frame_area.reserve(4, 4);
        let (b, stride) = (&mut self.b, self.frame_area.stride());
        let (zero, met) = (b.constant(Scalar::I32, 0), b.slot(Slot { size: 4, align: 4, transient: true }));
        let spill = Access::new(Space::Spill, 0);
        let (mut states, mut resumes) = (vec![0], vec![start]);
        for &block in code {
            let stop = match b.f.blocks[block].exit {
                Exit::Return(_) => FINISHED,
                Exit::Barrier { next, sub_group } => {
                    resumes.push(next);
                    *states.push_mut(2 * states.len() as u64 + u64::from(sub_group))
                }
                _ => continue,
            };
            b.block = block;
            let value = b.constant(Scalar::I32, stop);
            save(b, frame, state, value);
            if stop != FINISHED {
                let so_far = b.load(Scalar::I32, met, spill);
                let now = b.binary_with(BinaryOp::Or, so_far, if stop % 2 == 1 { AT_SUB_GROUP } else { AT_WORK_GROUP });
                b.store(met, now, spill);
            }
            b.end(Exit::Jump(done), Block::ENTRY);
        }
        let has_sub_groups = states.iter().any(|state| state % 2 == 1);
        resumes.push(done);

        nest.each(b, stride, |b, trip| save(b, trip.frame, state, zero));
        b.repeat(zero, |b, only_sub_groups| {
            b.store(met, zero, spill);
            nest.each(b, stride, |b, trip| {
                begin(b, trip);
                let mut state = restore(b, frame, state, Scalar::I32.into());
                if has_sub_groups {
                    let parity = b.binary_with(BinaryOp::And, state, 1);
                    let (waits, finished) =
                        (b.compare(CompareOp::ULt, parity, only_sub_groups), b.like(state, FINISHED));
                    state = b.select(waits, finished, state);
                }
                b.end(Exit::Switch(state, states, resumes), done);
            });
            let met = b.load(Scalar::I32, met, spill);
            let unfinished = b.binary(BinaryOp::Or, met, only_sub_groups);
            (b.binary_with(BinaryOp::And, met, AT_SUB_GROUP), b.compare(CompareOp::Ne, unfinished, zero))
        });
        b.f.blocks[b.block].exit = Exit::Return(Regs::new());
    }

    fn move_to_frame(&mut self, graph: &Graph) {
        let recipes = Recipes::new(&self.b.f, graph);
        let mut crossing = Vec::new();
        live::at_barriers(&self.b.f, graph, |reg, _| {
            crossing.push(reg);
            false
        });
        let home = |reg: Reg| (reg, (!recipes.has(reg)).then(|| self.reserve(reg)));
        let homes: FxHashMap<Reg, Option<u64>> = crossing.into_iter().map(home).collect();

        let (b, frame) = (&mut self.b, self.frame);
        let fetch = |b: &mut Builder, known: &mut FxHashMap<Reg, Reg>, reg: Reg| match homes.get(&reg) {
            Some(&Some(offset)) => *known.entry(reg).or_insert_with(|| restore(b, frame, offset, b.f.ty(reg))),
            Some(None) => recipes.follow(b, reg, known),
            None => reg,
        };
        let put = |b: &mut Builder, known: &mut FxHashMap<Reg, Reg>, reg: Reg| {
            if let Some(&home) = homes.get(&reg) {
                home.into_iter().for_each(|offset| save(b, frame, offset, reg));
                known.insert(reg, reg);
            }
        };
        for &block in graph.order() {
            let known = &mut FxHashMap::default();
            b.block = block;
            let insts = std::mem::take(&mut b.f.blocks[block].insts);
            let phis: Regs = b.f.blocks[block].phis.iter().map(|phi| phi.result).collect();
            phis.into_iter().for_each(|result| put(b, known, result));
            for mut inst in insts {
                inst.args.iter_mut().for_each(|arg| *arg = fetch(b, known, *arg));
                let results = b.f.blocks[block].insts.push_mut(inst).results.clone();
                results.into_iter().for_each(|result| put(b, known, result));
            }
            let mut exit = b.f.blocks[block].exit.clone();
            exit.args_mut().iter_mut().for_each(|arg| *arg = fetch(b, known, *arg));
            b.f.blocks[block].exit = exit;
        }
        for &block in graph.order() {
            let mut phis = std::mem::take(&mut b.f.blocks[block].phis);
            for (from, value) in phis.iter_mut().flat_map(|phi| &mut phi.incoming) {
                b.block = *from;
                *value = fetch(b, &mut FxHashMap::default(), *value);
            }
            b.f.blocks[block].phis = phis;
        }
    }
}
