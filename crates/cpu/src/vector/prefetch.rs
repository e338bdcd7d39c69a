//! Prefetches for the next work-group, where the processor cannot foresee what it needs.
//!
//! Each row of a two-dimensional group writes its own cache line or two, often far from the last group's, and each miss
//! holds up the stores behind it. A group that reads from many places by turns leaves each before the processor has seen
//! a stream there. But an address that comes from ids and arguments alone can be worked out for the next group along
//! dimension 0, which the same thread is about to run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    streams::{CACHE_LINE, Streams},
    structure::Structure,
    widen::Widener,
};
use crate::{
    context::field,
    flat::{BinaryOp, Block, Builder, Function, Inst, Op, Reg, Regs, Space},
};

/// An address that takes more instructions is not worth working out twice.
const MAX_STEPS: u32 = 48;

/// The processor follows fewer streams of loads than this by itself.
const MANY_STREAMS: usize = 8;

/// A processor drops a prefetch while all its buffers for misses are busy. So in a flood, each vector asks again for
/// what the vectors just before it asked for.
const TRIES_IN_A_FLOOD: i64 = 3;

/// A shorter row has too few vectors for that.
const LONG_ROW: u64 = 64;

/// The global accesses outside loops that are worth a prefetch, one for each stream.
#[derive(Default)]
pub struct Plan {
    /// Each address, and whether it is written.
    wanted: FxHashSet<(Reg, bool)>,
    row: u64,
    /// Long rows read so many streams that misses queue up.
    pub is_flood: bool,
}

impl Plan {
    /// For work-groups of this size.
    pub fn new(function: &Function, structure: &Structure, [row, rows, _]: [u64; 3]) -> Self {
        let insts = || outside_loops(structure).flat_map(|block| &function.blocks[block].insts);
        let accesses = || insts().filter_map(global_access);
        let loads = accesses().filter(|(_, writes)| !writes).collect::<FxHashSet<_>>().len();
        let (streams, mut seen) = (Streams::new(function, insts()), FxHashSet::default());
        let wanted: FxHashSet<_> = accesses()
            .filter(|&(_, writes)| if writes { row.min(rows) > 1 } else { row > 1 && loads >= MANY_STREAMS })
            .filter(|&(address, writes)| seen.insert((streams.of(address), writes)))
            .collect();
        let is_flood = row >= LONG_ROW && wanted.iter().filter(|(_, writes)| !writes).count() >= MANY_STREAMS;
        Self { wanted, row, is_flood }
    }

    pub fn insert(self, function: Function, structure: &Structure) -> Function {
        let Self { mut wanted, row, .. } = self;
        if wanted.is_empty() {
            return function;
        }
        let pure = function.insts().filter(|inst| inst.op.is_pure());
        let makers = pure.map(|inst| (inst.results[0], inst.clone())).collect();
        let mut next = NextGroup { b: Builder::new(function), makers, row, values: FxHashMap::default(), steps: 0 };
        for block in outside_loops(structure) {
            next.b.block = block;
            next.values.clear();
            for inst in std::mem::take(&mut next.b.f.blocks[block].insts) {
                if let Some((address, writes)) = global_access(&inst).filter(|access| wanted.remove(access)) {
                    next.prefetch(address, writes);
                }
                next.b.f.blocks[block].insts.push(inst);
            }
        }
        next.b.f
    }
}

fn outside_loops(structure: &Structure) -> impl Iterator<Item = Block> {
    structure.order.iter().copied().filter(|&block| structure.places[block].depth == 0)
}

/// The address, and whether it is written.
fn global_access(inst: &Inst) -> Option<(Reg, bool)> {
    let is_global = matches!(inst.op, Op::Load(access) | Op::Store(access) if access.space == Space::Global);
    is_global.then(|| (inst.args[0], inst.results.is_empty()))
}

struct NextGroup {
    b: Builder,
    makers: FxHashMap<Reg, Inst>,
    row: u64,
    /// Those worked out in this block.
    values: FxHashMap<Reg, Reg>,
    steps: u32,
}

impl NextGroup {
    fn prefetch(&mut self, address: Reg, writes: bool) {
        self.steps = 0;
        if let Some(next) = self.value(address).filter(|&next| next != address) {
            self.b.push(Op::Prefetch { writes }, &[next], Regs::new());
        }
    }

    /// What `reg` will hold for the same work-item of the next group, if that can be told.
    fn value(&mut self, reg: Reg) -> Option<Reg> {
        use BinaryOp::{Add, SDiv, SRem, UDiv, URem};
        if self.b.f.regs[reg].constant.is_some() || self.b.f.params.contains(&reg) {
            return Some(reg);
        }
        if let Some(&known) = self.values.get(&reg) {
            return Some(known);
        }
        self.steps += 1;
        let inst = self.makers.get(&reg).filter(|_| self.steps <= MAX_STEPS)?.clone();
        let reads = |field| matches!(inst.op, Op::Load(it) if it.offset == field && inst.args[0] == Reg::CONTEXT);
        let next = match inst.op {
            _ if reads(field!(group_id[0])) => self.b.binary_with(Add, reg, 1),
            _ if reads(field!(first_id[0])) => self.b.binary_with(Add, reg, self.row),
            // The next group may not exist, and these are only known to be safe in those that do.
            Op::Load(_) if self.value(inst.args[0])? != inst.args[0] => return None,
            Op::Binary(SDiv | SRem | UDiv | URem) if self.b.f.known(inst.args[1]).is_none() => return None,
            _ => match inst.args.iter().map(|&arg| self.value(arg)).collect::<Option<Regs>>()? {
                args if args == inst.args => reg,
                args => self.b.op(inst.op, &args, self.b.f.ty(reg)),
            },
        };
        self.values.insert(reg, next);
        Some(next)
    }
}

impl Widener<'_> {
    /// Only where the lanes are side by side, so that no line is fetched in vain.
    pub(super) fn prefetch(&mut self, address: Reg, writes: bool) {
        let Some(stride @ 1..=CACHE_LINE) = self.shape(address).exact_stride() else { return };
        let bytes = stride * i64::from(self.lanes.width);
        let tries = if self.is_flood && !writes { TRIES_IN_A_FLOOD } else { 1 };
        for offset in (0..bytes).step_by(CACHE_LINE as usize) {
            for earlier in 0..tries {
                let line = self.b.offset_by(self.first(address), (offset - earlier * bytes) as u64);
                self.b.push(Op::Prefetch { writes }, &[line], Regs::new());
            }
        }
    }
}
