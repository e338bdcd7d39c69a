//! Counts the rounds of a loop by running its exit test, so any counter serves: `i++`, `s >>= 1`, `m = m * 3 + 1`.

use rustc_hash::FxHashMap;

use super::{analyses::Analyses, edit::entries};
use crate::{
    Block, Body, Inst, InstData, Loop, Loops, Module, Op, Terminator, Type, Value,
    eval::{self, Conversion},
};

/// The most instructions that an exit test may depend on, and the most exits that are tried.
const MAX_SLICE: usize = 24;
const MAX_EXITS: usize = 4;

/// How often the header runs at most, if a test that every round passes keeps that within `limit`.
pub fn count(module: &Module, body: &Body, analyses: &Analyses, own: Loop, limit: usize) -> Option<usize> {
    let Analyses { cfg, dominators, loops } = analyses;
    let latches = || cfg.predecessors(loops.header(own)).iter().filter(|&&from| loops.contains(own, from));
    let exit_test = |&block: &Block| {
        let Terminator::Branch { cond, if_true, if_false } = body.blocks[block].terminator else { return None };
        let leaves_if = loops.contains(own, if_false);
        (loops.loop_of(block) == Some(own) && loops.contains(own, if_true) != leaves_if).then_some((
            block,
            cond,
            u64::from(leaves_if),
        ))
    };
    let tests = loops.blocks(own).iter().filter_map(exit_test).take(MAX_EXITS);
    let mut tests = tests.filter(|&(block, ..)| latches().all(|&latch| dominators.dominates(block, latch)));
    tests.find_map(|(_, cond, leaves_if)| {
        let mut run = Run { module, body, loops, own, counters: FxHashMap::default(), fuel: 0, is_first: true };
        for round in 1..=limit {
            run.fuel = MAX_SLICE;
            if run.value(cond)? == leaves_if {
                return Some(round);
            }
            run.advance()?;
        }
        None
    })
}

struct Run<'a> {
    module: &'a Module,
    body: &'a Body,
    loops: &'a Loops,
    own: Loop,
    /// What the header's phis hold in this round. The first round finds out which of them matter.
    counters: FxHashMap<Inst, u64>,
    is_first: bool,
    fuel: usize,
}

impl Run<'_> {
    /// The one value that a phi takes from inside the loop, or from outside.
    fn arriving(&self, phi: Inst, from_inside: bool) -> Option<Value> {
        let side = entries(self.body, phi).iter().filter(|it| self.loops.contains(self.own, it.block) == from_inside);
        let mut values = side.map(|entry| entry.value);
        values.next().filter(|&first| values.all(|value| value == first))
    }

    fn advance(&mut self) -> Option<()> {
        let mut next = FxHashMap::default();
        while let Some(&phi) = self.counters.keys().find(|phi| !next.contains_key(*phi)) {
            next.insert(phi, self.value(self.arriving(phi, true)?)?);
        }
        (self.counters, self.is_first) = (next, false);
        Some(())
    }

    /// Only integers: a device may compute floats otherwise.
    fn value(&mut self, value: Value) -> Option<u64> {
        let Self { module, body, .. } = *self;
        let type_of = |value| body.type_of(&module.constants, value);
        (type_of(value).is_int() || type_of(value) == Type::BOOL).then_some(())?;
        let Some(inst) = value.as_inst() else { return module.constants.bits(value.as_const()?) };
        self.fuel = self.fuel.checked_sub(1)?;
        let InstData { op, ty } = body.insts[inst];
        match op {
            Op::Phi { .. } => {
                if self.is_first && body.phis(self.loops.header(self.own)).contains(&inst) {
                    let start = module.constants.bits(self.arriving(inst, false)?.as_const()?)?;
                    self.counters.insert(inst, start);
                }
                self.counters.get(&inst).copied()
            }
            Op::Unary { op, arg, .. } => Some(eval::unary(op, ty, self.value(arg)?)),
            Op::Binary { op, lhs, rhs, .. } => eval::binary(op, ty, self.value(lhs)?, self.value(rhs)?),
            Op::Compare { op, lhs, rhs, .. } => {
                Some(eval::compare(op, type_of(lhs), self.value(lhs)?, self.value(rhs)?).into())
            }
            Op::Convert { op, saturate, rounding, arg } => {
                eval::convert(Conversion { op, saturate, rounding, from: type_of(arg), to: ty }, self.value(arg)?)
            }
            _ => None,
        }
    }
}
