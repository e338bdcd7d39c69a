//! Whether vectors pay, and how wide they should be. Costs are in units of one scalar instruction.

use rustc_hash::FxHashMap;

use super::{divergence::Divergence, memory::record_fields, shape::Shape};
use crate::{
    flat::{BinaryOp, Block, Function, Inst, Math, Op, Reg, Scalar, Unit},
    host::Isa,
};

/// The trips that a loop is taken to make.
const TRIPS: f64 = 16.0;

/// Processors run about half as many vector instructions as scalar ones in a cycle.
const VECTOR: f64 = 2.0;

/// For each lane.
const GATHER: f64 = 3.0;
const SCATTER: f64 = 6.0;
const SERIAL: f64 = 2.0;

/// How much longer a loop runs for a vector than for its average lane, if data in memory decides the trips.
const IDLING: f64 = 2.0;

pub struct Model<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    pub divergence: &'a Divergence<'a>,
    pub isa: Isa,
    pub width: u32,
}

impl Model<'_> {
    /// How many times as fast as the scalar code the vectorised one should be.
    pub fn speed_up(&self) -> f64 {
        let structure = self.divergence.structure;
        let (mut scalar, mut vector) = (0.0, 0.0);
        for &block in &structure.order {
            let weight = TRIPS.powi(structure.places[block].depth.min(8) as i32);
            let idling = if structure.loops_around(block).any(|header| self.is_erratic(header)) { IDLING } else { 1.0 };
            let insts = &self.function.blocks[block].insts;
            let branch = if self.divergence.flow[block].branch_diverges { 2.0 * VECTOR } else { 0.0 };
            scalar += weight * (branch / 2.0 + insts.iter().map(|inst| self.scalar_cost(inst)).sum::<f64>());
            vector += weight * idling * (branch + insts.iter().map(|inst| self.vector_cost(inst, block)).sum::<f64>());
        }
        (scalar + 1.0) * f64::from(self.width) / (vector + 1.0)
    }

    /// Whether lanes leave a loop when something that they loaded says so.
    fn is_erratic(&self, header: Block) -> bool {
        let decides = |&block: &Block| {
            let exit = &self.function.blocks[block].exit;
            exit.args().iter().any(|&arg| !self.divergence.shape_at(arg, block).is_regular())
                && exit.targets().iter().any(|&target| !self.divergence.structure.holds(header, target))
        };
        self.divergence.flow[header].loop_diverges
            && self.divergence.structure.body(header).iter().take(64).any(decides)
    }

    fn scalar_cost(&self, inst: &Inst) -> f64 {
        use BinaryOp::{FDiv, SDiv, SRem, UDiv, URem};
        match inst.op {
            Op::Copy | Op::Slot(_) | Op::Offset(_) => 0.0,
            Op::Binary(FDiv | SDiv | SRem | UDiv | URem) | Op::Math(Math::Sqrt) => 8.0,
            Op::Atomic(_) => 20.0,
            Op::Call(callee) if self.unit.functions[callee].is_helper => 2.0,
            // Many calls are of rare paths, which cost nothing while no lane takes them.
            Op::Call(_) | Op::Host => 4.0,
            _ => 1.0,
        }
    }

    fn vector_cost(&self, inst: &Inst, block: Block) -> f64 {
        let (width, scalar) = (f64::from(self.width), self.scalar_cost(inst));
        let shape = |reg: Reg| self.divergence.shape_at(reg, block);
        let operands = || inst.args.iter().chain(&inst.results).map(|&reg| self.function.scalar(reg));
        let widest = operands().filter(|&ty| ty != Scalar::Ptr).map(Scalar::bytes).max().unwrap_or(8);
        let plain = VECTOR * self.registers(widest);
        match inst.op {
            Op::Load(_) | Op::Store(_) => {
                let each_lane = width * if inst.results.is_empty() { SCATTER } else { GATHER };
                match shape(inst.args[0]) {
                    Shape::Linear(it) if it.stride == 0 => 1.0,
                    Shape::Linear(it) => record_fields(it.stride.abs(), widest, 2)
                        .map_or(each_lane, |fields| plain * f64::from(1 + fields.ilog2())),
                    Shape::Varying { regular: true } => each_lane / 2.0,
                    _ => each_lane,
                }
            }
            Op::Atomic(_) if shape(inst.args[0]).is_uniform() => 2.0 * scalar,
            Op::Atomic(_) | Op::Call(_) | Op::Host => width * (scalar + SERIAL),
            _ if inst.results.first().is_none_or(|&result| !shape(result).is_varying()) => scalar,
            Op::Math(Math::SMulHi | Math::UMulHi) if widest == 8 => width * SERIAL,
            _ => scalar * plain,
        }
    }

    fn registers(&self, bytes: u32) -> f64 {
        f64::from((bytes * self.width).div_ceil(self.isa.vector_bytes()))
    }

    /// By how much to multiply the width. Each further register is an independent chain of instructions, which hides
    /// the latency of the others, so long as all fit in the register file.
    pub fn widening(&self) -> u32 {
        let structure = self.divergence.structure;
        let deepest = structure.order.iter().map(|&block| structure.places[block].depth).max().unwrap_or(0);
        let is_hot = |block: &&Block| structure.places[**block].depth == deepest;
        let headers = structure.order.iter().filter(is_hot).filter(|&&it| structure.places[it].own_loop.is_some());
        let mut parts: Vec<&[Block]> = headers.map(|&header| structure.body(header)).collect();
        if parts.is_empty() {
            parts.push(&structure.order);
        }
        let file = if self.isa == Isa::Avx512 { 28.0 } else { 14.0 };
        let fitting = |part: &&[Block]| {
            let diverges = part.iter().any(|&block| self.divergence.flow[block].branch_diverges);
            let most = if deepest == 0 || diverges { 2 } else { 4 };
            1 << ((file / self.pressure(part).max(1.0)) as u32).clamp(1, most).ilog2()
        };
        parts.iter().map(fitting).min().unwrap_or(1)
    }

    /// The most vector registers that are alive at once in a loop, or in a function without one.
    fn pressure(&self, blocks: &[Block]) -> f64 {
        // What comes from before the loop, or goes round it, is alive to the end.
        let mut ranges: FxHashMap<Reg, (usize, usize)> = FxHashMap::default();
        let mut now = 0;
        for data in blocks.iter().map(|&block| &self.function.blocks[block]) {
            ranges.extend(data.phis.iter().map(|phi| (phi.result, (now, now))));
            for inst in &data.insts {
                now += 1;
                for &arg in &inst.args {
                    let range = ranges.entry(arg).or_insert((0, usize::MAX));
                    range.1 = range.1.max(now);
                }
                ranges.extend(inst.results.iter().map(|&result| (result, (now, now))));
            }
        }
        let carried = self.function.blocks[blocks[0]].phis.iter().flat_map(|phi| &phi.incoming);
        carried.for_each(|(_, value)| _ = ranges.entry(*value).and_modify(|range| range.1 = usize::MAX));

        let mut changes = vec![0.0; now + 1];
        for (reg, (start, end)) in ranges {
            let ty = self.function.scalar(reg);
            if self.divergence.shapes[reg].is_varying() && (ty != Scalar::Bool || self.isa != Isa::Avx512) {
                changes[start] += self.registers(ty.bytes());
                changes[end.min(now)] -= self.registers(ty.bytes());
            }
        }
        changes.iter().scan(0.0, |alive, change| Some(*alive + change).inspect(|it| *alive = *it)).fold(0.0, f64::max)
    }
}
