//! Whether vectors pay. Costs are in units of one scalar instruction.

use oxcl_base::Arena;
use rustc_hash::FxHashMap;

use super::{divergence::Divergence, memory::record_fields, shape::Shape, structure::Structure};
use crate::{
    flat::{Block, Function, FunctionId, Inst, Math, Op, Reg, Scalar, Unit},
    host::Isa,
};

/// The trips that a loop is taken to make.
const TRIPS: f64 = 16.0;

/// Processors run about half as many vector instructions as scalar ones in a cycle.
const VECTOR: f64 = 2.0;

/// For each lane.
const GATHER: f64 = 4.0;
const SCATTER: f64 = 6.0;
const SERIAL: f64 = 2.0;

/// A mispredicted branch, half of the time.
const LOOP_EXIT: f64 = 24.0;

/// How much longer a loop runs for a vector than for its average lane, if data in memory decides the trips.
const IDLING: f64 = 3.0;

/// The chance that a vector takes one arm of a divergent branch.
const SOME_LANE: f64 = 0.75;

/// A work-item's own vectors form fewer independent chains than those across work-items, so they wait more.
const OWN_VECTOR: f64 = 1.25 * VECTOR;

/// How often each block runs. An arm of a branch has an even chance, unless the branch `diverges`.
fn frequencies(function: &Function, structure: &Structure, diverges: impl Fn(Block) -> bool) -> Arena<Block, f64> {
    let mut counts: Arena<Block, f64> = vec![0.0; function.blocks.len()].into();
    for &block in &structure.order {
        let place = &structure.places[block];
        let mut count = place.parent.map_or(1.0, |parent| counts[block].min(counts[parent]));
        if let Some(data) = &place.own_loop {
            data.exits.iter().for_each(|&exit| counts[exit] += count / data.exits.len() as f64);
            count *= if place.depth <= 8 { TRIPS } else { 1.0 };
        }
        counts[block] = count;
        let stays = |target: &&Block| structure.loops_left(block, **target).next().is_none();
        let onward =
            function.blocks[block].exit.targets().iter().filter(stays).filter(|_| structure.closes(block).is_none());
        let arms = onward.clone().count();
        let chance = if arms > 1 && diverges(block) { SOME_LANE } else { 1.0 / arms as f64 };
        onward.for_each(|&target| counts[target] += count * chance);
    }
    counts
}

/// The cost of the kernel as it is.
pub fn of_one_work_item(unit: &Unit, structure: &Structure, isa: Isa) -> f64 {
    let kernel = &unit.functions[FunctionId::KERNEL];
    let cost = |inst: &Inst| {
        let types = inst.args.iter().chain(&inst.results).map(|&reg| kernel.ty(reg)).filter(|ty| ty.lanes > 1);
        let registers = types.map(|ty| (ty.scalar.bytes() * ty.lanes).div_ceil(isa.vector_bytes())).max();
        scalar_cost(unit, inst) * registers.map_or(1.0, |count| OWN_VECTOR * f64::from(count))
    };
    let blocks = kernel.blocks.iter().zip(frequencies(kernel, structure, |_| false));
    blocks.map(|(data, count)| count * (data.exit.args().len() as f64 + data.insts.iter().map(cost).sum::<f64>())).sum()
}

fn scalar_cost(unit: &Unit, inst: &Inst) -> f64 {
    match inst.op {
        Op::Copy | Op::Slot(_) | Op::Offset(_) => 0.0,
        _ if inst.op.is_slow() => 8.0,
        Op::Atomic(_) => 20.0,
        Op::Call(callee) if unit.functions[callee].is_helper => 3.0,
        // Many calls are of rare paths, which cost nothing while no lane takes them.
        Op::Call(_) | Op::Host => 4.0,
        _ => 1.0,
    }
}

pub struct Model<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    pub divergence: &'a Divergence<'a>,
    pub isa: Isa,
    pub width: u32,
    /// Whether a block's results are all used within it, if at all.
    is_closed: Arena<Block, bool>,
    /// How many loads, or stores, of a block go through each address.
    fields: FxHashMap<(Block, Reg, bool), usize>,
}

impl<'a> Model<'a> {
    pub fn new(unit: &'a Unit, function: &'a Function, divergence: &'a Divergence<'a>, isa: Isa, width: u32) -> Self {
        let mut is_closed: Arena<Block, bool> = vec![true; function.blocks.len()].into();
        let (mut fields, mut makers) = (FxHashMap::default(), FxHashMap::default());
        for (block, data) in function.blocks.iter_enumerated() {
            makers.extend(data.insts.iter().flat_map(|inst| &inst.results).map(|&result| (result, block)));
            for inst in data.insts.iter().filter(|inst| matches!(inst.op, Op::Load(_) | Op::Store(_))) {
                *fields.entry((block, inst.args[0], inst.results.is_empty())).or_default() += 1;
            }
        }
        for (block, data) in function.blocks.iter_enumerated() {
            let maker = |reg: &Reg| makers.get(reg).copied();
            let foreign = data.insts.iter().flat_map(|inst| &inst.args).filter_map(maker).filter(|&it| it != block);
            let passed = data.phis.iter().flat_map(|phi| &phi.incoming).map(|entry| &entry.1).chain(data.exit.args());
            foreign.chain(passed.filter_map(maker)).for_each(|maker| is_closed[maker] = false);
        }
        Self { unit, function, divergence, isa, width, is_closed, fields }
    }

    fn as_vectors(&self, block: Block) -> f64 {
        self.function.blocks[block].insts.iter().map(|inst| self.vector_cost(inst, block)).sum()
    }

    /// The cost of a loop over the active lanes, of which a divergent branch is taken to leave half.
    fn lane_by_lane(&self, block: Block) -> f64 {
        let (insts, divergence) = (&self.function.blocks[block].insts, self.divergence);
        if !self.is_closed[block] || insts.iter().any(|inst| matches!(inst.op, Op::Slot(_))) {
            return f64::INFINITY;
        }
        let is_masked = divergence.structure.places[block].parent.is_some_and(|it| divergence.flow[it].branch_diverges);
        let is_spilled =
            |arg: &&Reg| divergence.homes[**arg] != block && divergence.shape_at(**arg, block).is_varying();
        let each = |inst: &Inst| scalar_cost(self.unit, inst) + inst.args.iter().filter(is_spilled).count() as f64;
        LOOP_EXIT + f64::from(self.width >> u32::from(is_masked)) * (SERIAL + insts.iter().map(each).sum::<f64>())
    }

    pub fn is_better_serial(&self, block: Block) -> bool {
        self.lane_by_lane(block) < self.as_vectors(block)
    }

    pub fn frequencies(&self) -> Arena<Block, f64> {
        frequencies(self.function, self.divergence.structure, |block| self.divergence.flow[block].branch_diverges)
    }

    pub fn of_one_vector(&self) -> f64 {
        let (structure, counts) = (self.divergence.structure, self.frequencies());
        let is_erratic = |&block: &Block| structure.places[block].own_loop.is_some() && self.is_erratic(block);
        let erratic: Vec<Block> = structure.order.iter().copied().filter(is_erratic).collect();
        let cost = |&block: &Block| {
            let idling = if structure.loops_around(block).any(|it| erratic.contains(&it)) { IDLING } else { 1.0 };
            let branch = if self.divergence.flow[block].branch_diverges { 2.0 * VECTOR } else { 0.0 };
            counts[block] * idling * (branch + self.as_vectors(block).min(self.lane_by_lane(block)))
        };
        structure.order.iter().map(cost).sum()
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

    fn vector_cost(&self, inst: &Inst, block: Block) -> f64 {
        let (width, scalar) = (f64::from(self.width), scalar_cost(self.unit, inst));
        let shape = |reg: Reg| self.divergence.shape_at(reg, block);
        let operands = || inst.args.iter().chain(&inst.results).map(|&reg| self.function.scalar(reg));
        let widest = operands().filter(|&ty| ty != Scalar::Ptr).map(Scalar::bytes).max().unwrap_or(8);
        let plain = VECTOR * self.registers(widest, self.width);
        match inst.op {
            Op::Load(_) | Op::Store(_) => {
                let each_lane = width * if inst.results.is_empty() { SCATTER } else { GATHER };
                let used = self.fields[&(block, inst.args[0], inst.results.is_empty())];
                // A record's vectors are moved once, and shuffled once for each halving, for all the fields that are used.
                let of_record =
                    |count: u32| plain * f64::from(count * (1 + count.ilog2())) / used.min(count as usize) as f64;
                match shape(inst.args[0]) {
                    Shape::Linear(it) if it.stride == 0 => 1.0,
                    Shape::Linear(it) => record_fields(it.stride.abs(), widest, used).map_or(each_lane, of_record),
                    _ if used > 1 => each_lane / 2.0,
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

    pub fn registers(&self, bytes: u32, width: u32) -> f64 {
        f64::from((bytes * width).div_ceil(self.isa.vector_bytes()))
    }
}
