//! Two small passes over a flat function.

use oxcl_base::{Arena, Span};
use smallvec::smallvec;

use super::{Block, BlockData, Function, Graph, Inst, Op, Reg, Regs};

impl Function {
    /// Empties unreachable blocks, and drops the instructions whose results nothing needs.
    pub fn remove_dead_code(&mut self) {
        let cfg = Graph::new(self).cfg;
        let mut feeds: Arena<Reg, Regs> = vec![Regs::new(); self.regs.len()].into();
        let mut pending: Vec<Reg> = Vec::new();
        for (block, data) in self.blocks.iter_mut_enumerated() {
            if !cfg.is_reachable(block) {
                *data = BlockData::default();
            }
            for phi in &mut data.phis {
                phi.incoming.retain(|&(from, _)| cfg.is_reachable(from));
                feeds[phi.result].extend(phi.incoming.iter().map(|&(_, reg)| reg));
            }
            for inst in &data.insts {
                match inst.op.has_effect() {
                    true => pending.extend(&inst.args),
                    false => feeds[inst.results[0]].extend_from_slice(&inst.args),
                }
            }
            pending.extend(data.exit.args());
        }
        let mut live: Arena<Reg, bool> = vec![false; self.regs.len()].into();
        while let Some(reg) = pending.pop() {
            if !std::mem::replace(&mut live[reg], true) {
                pending.extend(&feeds[reg]);
            }
        }
        for data in &mut self.blocks {
            data.phis.retain(|phi| live[phi.result]);
            data.insts.retain(|inst| inst.op.has_effect() || live[inst.results[0]]);
        }
    }

    /// Gives each phi a register that its predecessors assign last and its block reads first. No edge needs
    /// splitting, and phis that feed each other keep their meaning.
    pub fn remove_phis(&mut self) {
        let copy = |to, from| Inst { op: Op::Copy, args: smallvec![from], results: smallvec![to], span: Span::NONE };
        for block in (0..self.blocks.len()).map(Block::new) {
            let mut reads = Vec::new();
            for phi in std::mem::take(&mut self.blocks[block].phis) {
                let carrier = self.regs.push_and_get_key(self.regs[phi.result]);
                phi.incoming.iter().for_each(|&(from, value)| self.blocks[from].insts.push(copy(carrier, value)));
                reads.push(copy(phi.result, carrier));
            }
            self.blocks[block].insts.splice(0..0, reads);
        }
    }
}
