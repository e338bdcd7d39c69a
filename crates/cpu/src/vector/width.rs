//! How wide vectors should be, from the registers that the hottest loop needs.

use oxcl_base::Arena;
use rustc_hash::FxHashMap;

use super::cost::Model;
use crate::{
    flat::{Block, Reg, Scalar},
    host::Isa,
};

/// In instructions: more than a processor looks ahead over, and about what it keeps decoded.
const LONG_BLOCK: usize = 256;
const LONGEST_CODE: usize = 8000;
/// To spill values that live no longer than this would take a good part of all the instructions.
pub const BRIEF_LIFE: usize = 64;

/// In cycles: of most arithmetic, and of a division or a root.
const LATENCY: usize = 3;
const SLOW_LATENCY: usize = 15;
/// The values, in registers or spilled, of enough chains to keep the divider busy.
const SLOW_CHAIN_ROOM: u32 = 30;

impl Model<'_> {
    /// Each further register for a value is an independent chain of instructions, which hides the latency of the
    /// others, so long as all fit in the register file. Where they do not, 64-bit values are better off in one.
    /// In a flood of loads, a wider vector only asks for more lines at once.
    pub fn best_width(&self, is_flood: bool) -> u32 {
        let hottest = &self.hottest();
        let diverges = hottest.iter().any(|&block| self.divergence.flow[block].branch_diverges);
        let long = self.long_arithmetic(hottest);
        let most = match long {
            Some(length) => (LONGEST_CODE / length).clamp(1, 4) as u32,
            None if hottest[0] == Block::ENTRY && is_flood => 1,
            None if hottest[0] == Block::ENTRY || diverges => 2,
            None => 4,
        };
        // LLVM needs a few for temporaries.
        let (file, usable) = (self.isa.vector_registers(), self.isa.vector_registers() * 15 / 16);
        let share = |width, longest, room: u32| self.pressure(hottest, width, longest).max(1.0) / f64::from(room);
        let fullness = |width| match long {
            Some(_) => share(width, usize::MAX, 2 * file).max(share(width, BRIEF_LIFE, usable)),
            None if self.is_one_slow_chain(hottest) => share(width, usize::MAX, usable.max(SLOW_CHAIN_ROOM)),
            None => share(width, usize::MAX, usable),
        };
        let full = fullness(self.width);
        if full > 1.0 && fullness(self.width / 2) < 0.6 * full {
            return self.width / 2;
        }
        self.width << ((1.0 / full) as u32).clamp(1, most).ilog2()
    }

    pub fn waits_on_latency(&self) -> bool {
        self.long_arithmetic(&self.hottest()).is_some()
    }

    pub fn hottest(&self) -> Vec<Block> {
        let (structure, counts) = (self.divergence.structure, self.frequencies());
        // Each loop without those inside it, and what is in none.
        let mut parts: Arena<Block, (f64, Vec<Block>)> = vec![Default::default(); counts.len()].into();
        for &block in &structure.order {
            let (weight, blocks) = &mut parts[structure.places[block].header.unwrap_or(Block::ENTRY)];
            *weight += counts[block] * self.function.blocks[block].insts.len() as f64;
            blocks.push(block);
        }
        let (_, hottest) =
            parts.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > 0.0).unwrap_or(&parts[Block::ENTRY]);
        hottest.clone()
    }

    /// The length of a loop that is mostly one long block with few loads and stores. The processor cannot overlap its
    /// trips, so it waits on latency, and has time to spare for spills.
    pub fn long_arithmetic(&self, blocks: &[Block]) -> Option<usize> {
        let code = || blocks.iter().map(|&block| &self.function.blocks[block].insts);
        let (length, longest) = (code().map(Vec::len).sum(), code().map(Vec::len).max()?);
        let accesses = code().flatten().filter(|inst| !inst.op.is_pure()).count();
        let is_long = longest >= LONG_BLOCK && 2 * longest >= length;
        (is_long && 16 * accesses <= length && !self.divergence.flow[blocks[0]].loop_diverges).then_some(length)
    }

    /// Whether each trip of a loop waits for the last one's divisions or roots, so long that spills fit in the wait.
    fn is_one_slow_chain(&self, blocks: &[Block]) -> bool {
        let (phis, mut work) = (&self.function.blocks[blocks[0]].phis, 0);
        // When each value that depends on the last trip is ready, and whether something slow led to it.
        let mut ready: FxHashMap<Reg, (usize, bool)> = FxHashMap::default();
        let varies = |reg: Reg| self.divergence.shapes[reg].is_varying();
        ready.extend(phis.iter().filter(|phi| varies(phi.result)).map(|phi| (phi.result, (0, false))));
        for inst in blocks.iter().flat_map(|&block| &self.function.blocks[block].insts) {
            work += usize::from(inst.results.iter().any(|&result| varies(result)));
            if let Some(&(start, was_slow)) = inst.args.iter().filter_map(|arg| ready.get(arg)).max() {
                let end = start + if inst.op.is_slow() { SLOW_LATENCY } else { LATENCY };
                ready.extend(inst.results.iter().map(|&result| (result, (end, was_slow || inst.op.is_slow()))));
            }
        }
        let mut carried = phis.iter().flat_map(|phi| &phi.incoming).filter_map(|(_, value)| ready.get(value));
        carried.any(|&(cycles, was_slow)| was_slow && cycles >= 3 * work)
    }

    /// The most vector registers that are alive at once in a loop, or in a function without one, among the values that
    /// live for at most `longest` instructions.
    pub fn pressure(&self, blocks: &[Block], width: u32, longest: usize) -> f64 {
        // What comes from before the loop can be an operand in memory at no cost. What goes round it is alive to the end.
        let mut ranges: FxHashMap<Reg, (usize, usize)> = FxHashMap::default();
        let mut now = 0;
        for data in blocks.iter().map(|&block| &self.function.blocks[block]) {
            ranges.extend(data.phis.iter().map(|phi| (phi.result, (now, now))));
            for inst in &data.insts {
                now += 1;
                inst.args.iter().for_each(|&arg| _ = ranges.entry(arg).and_modify(|range| range.1 = now));
                ranges.extend(inst.results.iter().map(|&result| (result, (now, now))));
            }
        }
        let carried = self.function.blocks[blocks[0]].phis.iter().flat_map(|phi| &phi.incoming);
        carried.for_each(|(_, value)| _ = ranges.entry(*value).and_modify(|range| range.1 = now));

        let mut changes = vec![0.0; now + 1];
        for (reg, (start, end)) in ranges.into_iter().filter(|(_, (start, end))| end - start <= longest) {
            let ty = self.function.scalar(reg);
            if self.divergence.shapes[reg].is_varying() && (ty != Scalar::Bool || self.isa != Isa::Avx512) {
                changes[start] += self.registers(ty.bytes(), width);
                changes[end] -= self.registers(ty.bytes(), width);
            }
        }
        changes.iter().scan(0.0, |alive, change| Some(*alive + change).inspect(|it| *alive = *it)).fold(0.0, f64::max)
    }
}
