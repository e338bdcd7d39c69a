//! Reorders arithmetic that interleaves more independent chains than registers hold, as `float16` code does, so that a
//! few chains run at a time.

use rustc_hash::FxHashMap;

use super::{cost::Model, width::BRIEF_LIFE};
use crate::flat::{Function, Inst};

impl Model<'_> {
    /// The function in a better order, if its hottest code has one.
    pub fn in_batches(&self) -> Option<Function> {
        let hottest = self.hottest();
        self.long_arithmetic(&hottest)?;
        let pressures = |model: &Model<'_>| [BRIEF_LIFE, usize::MAX].map(|it| model.pressure(&hottest, self.width, it));
        let [brief, all] = pressures(self);
        // A few spills cost less than half the chains would.
        let room = 1.125 * f64::from(self.isa.vector_registers());
        let batches = Some((brief / room).ceil() as usize).filter(|&count| count > 1)?;

        let mut function = self.function.clone();
        for &block in &hottest {
            let stretches = function.blocks[block].insts.split_mut(|inst| !inst.op.is_pure());
            stretches.for_each(|stretch| batch(stretch, batches));
        }
        // Chains that feed each other cannot be parted: the values between them would only live longer.
        let [brief_now, all_now] = pressures(&Model::new(self.unit, &function, self.divergence, self.isa, self.width));
        (brief_now < 0.7 * brief && all_now < 1.2 * all).then_some(function)
    }
}

/// Within a batch, the order stays as it was.
fn batch(insts: &mut [Inst], batches: usize) {
    let places = chain_after_chain(insts).into_iter().enumerate();
    let batch_of: FxHashMap<_, _> =
        places.map(|(place, index)| (insts[index].results[0], place * batches / insts.len())).collect();
    insts.sort_by_key(|inst| batch_of[&inst.results[0]]);
}

/// The indices of the instructions, depth first: each comes after those that it needs.
fn chain_after_chain(insts: &[Inst]) -> Vec<usize> {
    let mut unvisited: FxHashMap<_, _> =
        insts.iter().enumerate().map(|(index, inst)| (inst.results[0], index)).collect();
    let mut order = Vec::with_capacity(insts.len());
    for last in insts.iter().rev() {
        let mut path = Vec::from_iter(unvisited.remove(&last.results[0]));
        while let Some(&index) = path.last() {
            match insts[index].args.iter().find_map(|arg| unvisited.remove(arg)) {
                Some(maker) => path.push(maker),
                None => order.extend(path.pop()),
            }
        }
    }
    order
}
