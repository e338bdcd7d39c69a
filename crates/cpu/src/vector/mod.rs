//! The vectoriser: rewrites a kernel so that one call runs several neighbouring work-items, one in each lane.
//!
//! [`divergence`] finds each value's [`shape`] across the lanes, [`schedule`] decides which branches become masks, and
//! [`widen`] writes the new function. Barriers stay where they are, so the work-group form treats a vector as it would
//! one work-item.

mod arithmetic;
mod chains;
mod cost;
mod divergence;
mod gather;
mod memory;
mod prefetch;
mod private;
mod schedule;
mod serial;
mod shape;
mod shuffle;
mod streams;
mod structure;
mod widen;
mod width;

use divergence::{Across, Divergence};
use oxcl_base::Span;
use schedule::Schedule;
use shape::Lanes;
use structure::Structure;
use widen::Widener;

use crate::{
    Config, SUB_GROUP_SIZE,
    context::field,
    flat::{Exit, Function, FunctionId, Inst, Op, Reg, Scalar, Unit},
    grid::{MAX_WIDTH, Piece},
    group::Tiling,
    variant::Key,
};

/// Each lane has its own copy of private memory, and offsets into all of them must fit a word.
const MAX_PRIVATE_BYTES: u64 = 1 << 20;

/// In a kernel with more accesses to irregular addresses than this, tests for simpler ones would be most of the code.
const MAX_TESTED_GATHERS: usize = 256;

/// Something slow that a line became.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    Gather,
    Scatter,
    TestedGather,
    TestedScatter,
    Serial,
}

impl Note {
    pub fn text(self) -> &'static str {
        match self {
            Self::Gather => "gather",
            Self::Scatter => "scatter",
            Self::TestedGather => "gather, unless the addresses turn out consecutive or equal",
            Self::TestedScatter => "scatter, unless the addresses turn out consecutive",
            Self::Serial => "scalar, one work-item at a time",
        }
    }
}

pub struct Outcome {
    pub tiling: Tiling,
    /// Why the width is 1, if it is.
    pub obstacle: Option<Obstacle>,
    pub notes: Vec<(Span, Note)>,
    /// The code may interleave more chains of arithmetic than registers hold. To save spills, LLVM's scheduler would run
    /// them one after another, which costs far more.
    pub keeps_order: bool,
}

/// The end of a sentence that begins "It stayed scalar because".
pub type Obstacle = &'static str;

const TANGLED: Obstacle = "its control flow is too tangled";

/// Gives, without phis, the kernel vectorised from its `split` form if that is possible and pays, and otherwise the form
/// in which its own vectors are `whole`.
pub fn best_form(mut split: Unit, mut whole: Unit, key: &Key, config: Config) -> (Unit, Outcome) {
    let (local_size, dim) = match key.piece {
        Piece::Group(size) => (Some(size), size.iter().position(|&side| side > 1).unwrap_or(0)),
        Piece::Rows { dim, .. } => (None, dim),
        Piece::Items => (None, 0),
    };
    let mut tiling = Tiling { local_size, dim, width: 1, in_step: false };
    let vectorised =
        Structure::normalise(&mut whole.functions[FunctionId::KERNEL]).ok_or(TANGLED).and_then(|structure| {
            tiling.in_step = mark_shared(&mut whole.functions[FunctionId::KERNEL], &structure);
            let scalar_cost = cost::of_one_work_item(&whole, &structure, config.isa);
            Job { unit: &mut split, key, config, tiling, scalar_cost }.run()
        });
    let (mut unit, outcome) = match vectorised {
        Ok(outcome) => (split, outcome),
        Err(obstacle) => (whole, Outcome { tiling, obstacle: Some(obstacle), notes: Vec::new(), keeps_order: false }),
    };
    unit.functions.iter_mut().for_each(Function::remove_phis);
    (unit, outcome)
}

struct Job<'a> {
    unit: &'a mut Unit,
    key: &'a Key,
    config: Config,
    tiling: Tiling,
    scalar_cost: f64,
}

impl Job<'_> {
    fn kernel(&mut self) -> &mut Function {
        &mut self.unit.functions[FunctionId::KERNEL]
    }

    fn run(mut self) -> Result<Outcome, Obstacle> {
        let structure = Structure::normalise(self.kernel()).ok_or(TANGLED)?;
        self.tiling.in_step = mark_shared(self.kernel(), &structure);
        let prefetches = match self.key.piece {
            Piece::Group(size) => prefetch::Plan::new(self.kernel(), &structure, size),
            _ => prefetch::Plan::default(),
        };
        let is_flood = prefetches.is_flood;
        let width = self.choose_width(&structure, is_flood)?;
        *self.kernel() = prefetches.insert(std::mem::take(self.kernel()), &structure);

        let (mut function, across) = self.spread(&structure, width);
        if u64::from(width) == SUB_GROUP_SIZE {
            // A vector is then a sub-group, and its lanes are always in step.
            for data in &mut function.blocks {
                if let Exit::Barrier { next, sub_group: true } = data.exit {
                    data.exit = Exit::Jump(next);
                }
            }
        }
        let divergence = Divergence::new(&function, &structure, across).ok_or(TANGLED)?;
        let schedule = Schedule::new(&function, &divergence).ok_or(TANGLED)?;
        let Across::Vector { dim, lane, lanes } = across else { unreachable!("`spread` gives a vector") };
        let model = cost::Model::new(self.unit, &function, &divergence, self.config.isa, width);
        let batched = model.in_batches();
        let model = match &batched {
            Some(batched) => cost::Model::new(self.unit, batched, &divergence, self.config.isa, width),
            None => model,
        };
        let keeps_order = model.waits_on_latency();
        let mut widener = Widener::new(&model, &schedule, lanes, lane);
        let is_gather = |inst: &&Inst| {
            matches!(inst.op, Op::Load(_) | Op::Store(_)) && divergence.shapes[inst.args[0]].is_varying()
        };
        widener.tests_gathers = function.insts().filter(is_gather).count() <= MAX_TESTED_GATHERS;
        widener.is_flood = is_flood;
        let b = &mut widener.b;
        let limit = match self.key.piece {
            Piece::Group(size) if size[dim] % u64::from(width) != 0 => Some(b.constant(Scalar::I64, size[dim])),
            Piece::Rows { ragged: true, .. } => Some(b.field(Scalar::I64, field!(local_size[dim]))),
            _ => None,
        };
        limit.into_iter().for_each(|limit| widener.limit_lanes(Reg::LOCAL_ID[dim], limit));
        widener.run();

        let Widener { mut b, notes, .. } = widener;
        b.f.remove_dead_code();
        (*self.kernel(), self.tiling.width) = (b.f, width);
        Ok(Outcome { tiling: self.tiling, obstacle: None, notes, keeps_order })
    }

    /// A copy of the kernel in which each of `width` lanes has its own private memory.
    fn spread(&self, structure: &Structure, width: u32) -> (Function, Across) {
        let mut function = self.unit.functions[FunctionId::KERNEL].clone();
        let lane = function.add_reg(Scalar::I32);
        function.regs[lane].bound = (width - 1).into();
        let lanes = Lanes { width, small_memory: self.key.is_small };
        (private::spread(function, &structure.order, lane, width), Across::Vector { dim: self.tiling.dim, lane, lanes })
    }

    fn choose_width(&self, structure: &Structure, is_flood: bool) -> Result<u32, Obstacle> {
        let (unit, isa, kernel) = (&*self.unit, self.config.isa, &self.unit.functions[FunctionId::KERNEL]);
        let natural = isa.vector_bytes() / 4;
        // The widest that wastes no lanes, and the widest that is of any use.
        let (whole, useful) = match self.key.piece {
            Piece::Items => return Err("the range has too few work-items in a row"),
            Piece::Rows { ragged, .. } => (if ragged { 2 * natural } else { MAX_WIDTH as u32 }, natural),
            Piece::Group(size) => {
                let row = size[self.tiling.dim] as u32;
                (1 << row.trailing_zeros().min(MAX_WIDTH.ilog2()), row.next_power_of_two().min(natural))
            }
        };
        let has_sub_groups = has_sub_group_barrier(kernel);
        let width = if has_sub_groups { whole.min(SUB_GROUP_SIZE as u32) } else { useful };
        if width == 1 {
            return Err("the work-groups' rows are too short");
        }
        check_independence(unit, structure)?;

        let (function, across) = self.spread(structure, width);
        let divergence = &Divergence::new(&function, structure, across).ok_or(TANGLED)?;
        let model = cost::Model::new(unit, &function, divergence, isa, width);
        if model.of_one_vector() > self.scalar_cost * f64::from(width) && !self.config.always_vectorise {
            return Err("gathers, scatters and idle lanes would cost more than vectors save");
        }
        Ok(if has_sub_groups { width } else { model.best_width(is_flood).min(whole.max(width)) })
    }
}

fn has_sub_group_barrier(function: &Function) -> bool {
    function.blocks.iter().any(|data| matches!(data.exit, Exit::Barrier { sub_group: true, .. }))
}

/// Marks the registers that a whole work-group agrees on, and tells whether it reaches each barrier together.
fn mark_shared(kernel: &mut Function, structure: &Structure) -> bool {
    let Some(divergence) = kernel.has_barrier().then(|| Divergence::new(kernel, structure, Across::Group)).flatten()
    else {
        return false;
    };
    for (reg, data) in kernel.regs.iter_mut_enumerated() {
        let mut loops = structure.loops_around(divergence.homes[reg]);
        data.shared = divergence.shapes[reg].is_uniform() && !loops.any(|header| divergence.flow[header].loop_diverges);
    }
    let Some(schedule) = Schedule::new(kernel, &divergence) else { return false };
    let mut steps = kernel.blocks.iter().zip(&schedule.steps);
    steps.all(|(data, step)| step.waiting.is_empty() || !matches!(data.exit, Exit::Barrier { .. }))
}

/// Refuses what works, or works far better, when each work-item runs to its end before the next begins.
fn check_independence(unit: &Unit, structure: &Structure) -> Result<(), Obstacle> {
    let kernel = &unit.functions[FunctionId::KERNEL];
    if unit.functions.iter().flat_map(Function::insts).any(|inst| inst.op == Op::Host) {
        return Err("it prints, reads the clock, uses a pipe or enqueues");
    }
    if kernel.slots.iter().any(|slot| slot.size > MAX_PRIVATE_BYTES) {
        return Err("its private arrays are too large");
    }
    let looping = structure.order.iter().filter(|&&block| structure.places[block].depth > 0);
    let polls = |inst: &Inst| match inst.op {
        Op::Atomic(atomic) => atomic.can_poll(),
        Op::Call(callee) => unit.functions[callee].polls,
        _ => false,
    };
    match looping.flat_map(|&block| &kernel.blocks[block].insts).any(polls) {
        true => Err("it may wait in a loop for another work-item's atomic"),
        false => Ok(()),
    }
}
