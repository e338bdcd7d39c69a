//! Rewrites the rare IR that needs new blocks to become SPIR-V, so that the writer maps blocks one to one:
//! - a switch with more cases than SPIR-V allows becomes a chain of switches;
//! - a block with more predecessors than a phi can list is entered through funnels;
//! - a select of handles or aggregates becomes a branch;
//! - a fill becomes a loop, unless it clears a modest constant size.
//!
//! Most modules have none of these and are not copied.

use std::borrow::Cow;

use oxcl_ir::{
    Access, Align, BinaryOp, Block, Body, Builder, CompareOp, ConvertOp, Flags, Incoming, Inst, InstData, Module, Op,
    Terminator, TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// SPIR-V's "Universal Limits". It serves as the limit on a phi too, which has room for twice as many entries.
const MAX_EDGES: usize = 16_383;
/// The constant zeros that memory is cleared from may count against a device's 64 KiB of constant memory.
const MAX_CLEARED_BY_COPY: u64 = 1024;

pub fn legalize(module: &Module) -> Cow<'_, Module> {
    let mut legal = Cow::Borrowed(module);
    for (id, function) in module.functions.iter_enumerated() {
        let Some(body) = function.body.as_ref().filter(|body| !is_legal(module, body)) else { continue };
        let mut builder = Builder::new(legal.to_mut(), id);
        builder.body = body.clone();
        let mut rewriter = Rewriter { builder, heirs: FxHashMap::default() };
        body.blocks.keys().for_each(|block| rewriter.rewrite_block(block));
        rewriter.mend_phis();
        body.blocks.keys().for_each(|block| rewriter.funnel(block));
        rewriter.builder.finish();
    }
    legal
}

fn is_legal(module: &Module, body: &Body) -> bool {
    body.blocks.iter().all(|block| {
        !matches!(block.terminator, Terminator::Switch { cases, .. } if cases.len() > MAX_EDGES)
            && block.insts.iter().all(|&inst| is_legal_inst(module, &body.insts[inst]))
    })
}

#[inline]
fn is_legal_inst(module: &Module, inst: &InstData) -> bool {
    let bits = |value: Value| module.constants.bits(value.as_const()?);
    match inst.op {
        Op::Phi { incoming } => incoming.len() <= MAX_EDGES,
        Op::Select { .. } => {
            inst.ty.bits().is_some()
                || matches!(module.types[inst.ty], TypeKind::Vector { .. } | TypeKind::Pointer { .. })
        }
        Op::Fill { byte, size, .. } => {
            bits(byte) == Some(0) && bits(size).is_some_and(|size| size <= MAX_CLEARED_BY_COPY)
        }
        _ => true,
    }
}

struct Rewriter<'m> {
    builder: Builder<'m>,
    /// For an edge whose source was split, the blocks that it now leaves from.
    heirs: FxHashMap<(Block, Block), Vec<Block>>,
}

impl Rewriter<'_> {
    fn current(&self) -> Block {
        self.builder.block.expect("a block is open")
    }

    fn append(&mut self, inst: Inst) {
        let block = self.current();
        self.builder.body.blocks[block].insts.push(inst);
    }

    /// Makes `inst` a phi with these entries. It keeps its uses and its place.
    fn set_phi(&mut self, inst: Inst, incoming: impl IntoIterator<Item = Incoming>) {
        self.builder.body.insts[inst].op = Op::Phi { incoming: self.builder.body.incoming.add(incoming) };
    }

    fn rewrite_block(&mut self, block: Block) {
        let data = &mut self.builder.body.blocks[block];
        let (insts, terminator) = (std::mem::take(&mut data.insts), data.terminator);
        self.builder.switch_to(block);
        for inst in insts {
            let data = self.builder.body.insts[inst];
            self.builder.span = self.builder.body.spans[inst];
            match data.op {
                _ if is_legal_inst(self.builder.module, &data) => self.append(inst),
                Op::Select { cond, if_true, if_false } => self.select(inst, cond, if_true, if_false),
                Op::Fill { volatile, align, to, byte, size } => {
                    self.fill(Access { volatile, ..Access::new(align) }, to, byte, size)
                }
                _ => self.append(inst),
            }
        }
        let mut exits = vec![self.current()];
        match terminator {
            Terminator::Switch { value, default, cases } if cases.len() > MAX_EDGES => {
                for chunk in self.builder.body.cases[cases].to_vec().chunks(MAX_EDGES) {
                    let next = *exits.push_mut(self.builder.new_block());
                    self.builder.switch(value, next, chunk);
                    self.builder.switch_to(next);
                }
                self.builder.jump(default);
            }
            _ => self.builder.terminate(terminator),
        }
        if exits != [block] {
            for exit in exits {
                for successor in self.builder.body.successors(exit).collect::<FxHashSet<_>>() {
                    self.heirs.entry((block, successor)).or_default().push(exit);
                }
            }
        }
    }

    fn select(&mut self, inst: Inst, cond: Value, if_true: Value, if_false: Value) {
        let [true_block, false_block, join] = [(); 3].map(|()| self.builder.new_block());
        self.builder.branch(cond, true_block, false_block);
        for arm in [true_block, false_block] {
            self.builder.body.blocks[arm].terminator = Terminator::Jump(join);
        }
        self.builder.switch_to(join);
        self.set_phi(
            inst,
            [Incoming { block: true_block, value: if_true }, Incoming { block: false_block, value: if_false }],
        );
        self.append(inst);
    }

    /// A loop over bytes, or over words where it is known to be safe. Drivers recognise either.
    fn fill(&mut self, access: Access, to: Value, byte: Value, size: Value) {
        let [before, test, step, after] = [(); 4].map(|()| self.builder.new_block());
        let b = &mut self.builder;
        let counter_type = b.module.types.size_type();
        let bits = |value: Value| b.module.constants.bits(value.as_const()?);
        let (unit, count) = match (bits(byte), bits(size)) {
            (Some(byte), Some(size)) if access.align.at_offset(size) >= Align::new(4) => {
                (b.i32(byte as u32 * 0x0101_0101), b.size(size / 4))
            }
            _ => (byte, b.convert(ConvertOp::UToU, size, counter_type)),
        };
        let (unit_type, space) = (b.type_of(unit), b.pointee(to).1);
        let units = b.module.types.pointer(unit_type, space);
        let units = b.bitcast(to, units);
        let (zero, one) = (b.size(0), b.size(1));
        b.jump(before);
        b.switch_to(before);
        b.jump(test);

        b.switch_to(test);
        let index = b.phi(counter_type, &[]);
        let more = b.compare(CompareOp::ULt, Flags::empty(), index, count);
        b.branch(more, step, after);

        b.switch_to(step);
        let address = b.offset(units, index, true);
        b.store(address, unit, Access { align: b.module.types.align(unit_type), ..access });
        let next = b.binary(BinaryOp::Add, Flags::NO_UNSIGNED_WRAP, index, one);
        b.jump(test);
        b.switch_to(after);
        let index = index.as_inst().expect("a phi is an instruction");
        self.set_phi(index, [Incoming { block: before, value: zero }, Incoming { block: step, value: next }]);
    }

    fn phis(&self, block: Block) -> Vec<(Inst, Vec<Incoming>)> {
        let body = &self.builder.body;
        let phis = body.blocks[block].insts.iter().map_while(|&inst| match body.insts[inst].op {
            Op::Phi { incoming } => Some((inst, body.incoming[incoming].to_vec())),
            _ => None,
        });
        phis.collect()
    }

    fn mend_phis(&mut self) {
        for block in (0..self.builder.body.blocks.len()).map(Block::new) {
            for (phi, entries) in self.phis(block) {
                let mut mended = Vec::with_capacity(entries.len());
                for entry in entries {
                    match self.heirs.get(&(entry.block, block)) {
                        Some(heirs) => mended.extend(heirs.iter().map(|&block| Incoming { block, ..entry })),
                        None => mended.push(entry),
                    }
                }
                self.set_phi(phi, mended);
            }
        }
    }

    fn funnel(&mut self, block: Block) {
        let phis = self.phis(block);
        let Some((_, entries)) = phis.first().filter(|(_, entries)| entries.len() > MAX_EDGES) else { return };
        let mut funnels = Vec::new();
        let mut funnel_of = FxHashMap::default();
        for chunk in entries.chunks(MAX_EDGES) {
            let funnel = self.builder.new_block();
            self.builder.body.blocks[funnel].terminator = Terminator::Jump(block);
            for entry in chunk {
                self.builder.body.map_successors(entry.block, |to| if to == block { funnel } else { to });
                funnel_of.insert(entry.block, funnels.len());
            }
            funnels.push(funnel);
        }
        for (phi, entries) in phis {
            let mut shares = vec![Vec::new(); funnels.len()];
            // A phi may also list blocks that are dead.
            for entry in entries {
                funnel_of.get(&entry.block).into_iter().for_each(|&at| shares[at].push((entry.block, entry.value)));
            }
            let ty = self.builder.body.insts[phi].ty;
            let partial = funnels.iter().zip(shares).map(|(&funnel, share)| {
                self.builder.switch_to(funnel);
                Incoming { block: funnel, value: self.builder.phi(ty, &share) }
            });
            let partial: Vec<_> = partial.collect();
            self.set_phi(phi, partial);
        }
    }
}
