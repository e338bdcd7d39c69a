//! Finds the registers that are alive at barriers, and those among them that are cheaper to compute again.

use oxcl_base::Arena;
use rustc_hash::FxHashMap;

use crate::flat::{Block, Builder, Exit, Function, Graph, Inst, Reg, Regs};

/// The most instructions that are repeated to get one register back.
const MAX_RECIPE: u32 = 16;

/// The instruction behind each register that depends only on the context, the local id and the frame's address.
pub struct Recipes(FxHashMap<Reg, (Inst, u32)>);

impl Recipes {
    pub fn new(function: &Function, graph: &Graph) -> Self {
        let definitions = function.count_definitions();
        let mut recipes: FxHashMap<Reg, (Inst, u32)> = FxHashMap::default();
        for inst in graph.order().iter().flat_map(|&block| &function.blocks[block].insts) {
            if !inst.op.is_pure() || inst.op.is_slow() || definitions[inst.results[0]] != 1 {
                continue;
            }
            let cost = |arg: &Reg| if definitions[*arg] == 0 { Some(0) } else { recipes.get(arg).map(|it| it.1) };
            if let Some(cost @ ..MAX_RECIPE) = inst.args.iter().map(cost).sum() {
                recipes.insert(inst.results[0], (inst.clone(), cost + 1));
            }
        }
        Self(recipes)
    }

    pub fn has(&self, reg: Reg) -> bool {
        self.0.contains_key(&reg)
    }

    /// Computes `reg` again. `known` has stand-ins for registers, and gains those made here.
    pub fn follow(&self, b: &mut Builder, reg: Reg, known: &mut FxHashMap<Reg, Reg>) -> Reg {
        if let Some(&copy) = known.get(&reg) {
            return copy;
        }
        let Some((inst, _)) = self.0.get(&reg) else { return reg };
        let args: Regs = inst.args.iter().map(|&arg| self.follow(b, arg, known)).collect();
        let copy = b.op(inst.op.clone(), &args, b.f.ty(reg));
        known.insert(reg, copy);
        copy
    }
}

/// Calls `visit` for each register, and each block after a barrier at whose start it is alive, until `visit` gives
/// false for that register. Walks back from the uses of each, so the time is the total length of the live ranges.
pub fn at_barriers(function: &Function, graph: &Graph, mut visit: impl FnMut(Reg, Block) -> bool) {
    let mut defined_in: Arena<Reg, Vec<Block>> = vec![Vec::new(); function.regs.len()].into();
    let mut exposed_in = defined_in.clone();
    for &block in graph.order() {
        let data = &function.blocks[block];
        data.phis.iter().for_each(|phi| defined_in[phi.result].push(block));
        for (args, results) in data.steps() {
            for &arg in args {
                if defined_in[arg].last() != Some(&block) && exposed_in[arg].last() != Some(&block) {
                    exposed_in[arg].push(block);
                }
            }
            results.iter().for_each(|&result| defined_in[result].push(block));
        }
    }
    for &(from, reg) in function.blocks.iter().flat_map(|block| &block.phis).flat_map(|phi| &phi.incoming) {
        if !defined_in[reg].contains(&from) {
            exposed_in[reg].push(from);
        }
    }

    let mut defines: Arena<Block, Option<Reg>> = vec![None; function.blocks.len()].into();
    let mut alive = defines.clone();
    for (reg, mut pending) in exposed_in.into_iter_enumerated().filter(|(reg, _)| !defined_in[*reg].is_empty()) {
        defined_in[reg].iter().for_each(|&block| defines[block] = Some(reg));
        while let Some(block) = pending.pop() {
            if alive[block].replace(reg) == Some(reg) {
                continue;
            }
            let predecessors = graph.cfg.predecessors(block);
            let resumes = matches!(predecessors, &[from] if matches!(function.blocks[from].exit, Exit::Barrier { .. }));
            if resumes && !visit(reg, block) {
                break;
            }
            pending.extend(predecessors.iter().filter(|&&from| defines[from] != Some(reg)));
        }
    }
}
