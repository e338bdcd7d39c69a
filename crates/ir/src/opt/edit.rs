//! Edits that several passes make.

use rustc_hash::FxHashMap;

use crate::{Block, Body, Builder, Incoming, Inst, Op, Terminator, Value};

/// The value that stands for each deleted instruction. It is never a deleted instruction itself.
pub struct Replacements(Vec<Option<Value>>);

impl Replacements {
    pub fn new(body: &Body) -> Self {
        Self(vec![None; body.insts.len()])
    }

    pub fn set(&mut self, inst: Inst, value: Value) {
        self.0[inst.index()] = Some(value);
    }

    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| *self.0.get(inst.index())?).unwrap_or(value)
    }

    /// For after a walk, which may have met a phi before its operands.
    pub fn resolve_phis(&self, body: &mut Body, blocks: &[Block]) {
        for &block in blocks {
            for index in 0..body.phis(block).len() {
                body.map_operands(body.blocks[block].insts[index], |operand| self.resolve(operand));
            }
        }
    }
}

pub fn map_terminator(body: &mut Body, block: Block, map: impl FnOnce(Value) -> Value) {
    if let Some(operand) = body.blocks[block].terminator.operand_mut() {
        *operand = map(*operand);
    }
}

/// Empty unless `inst` is a phi.
pub fn entries(body: &Body, inst: Inst) -> &[Incoming] {
    if let Op::Phi { incoming } = body.insts[inst].op { &body.incoming[incoming] } else { &[] }
}

pub fn set_entries(body: &mut Body, phi: Inst, entries: impl IntoIterator<Item = Incoming>) {
    body.insts[phi].op = Op::Phi { incoming: body.incoming.add(entries) };
}

/// The block of each instruction that stands in one of `blocks`.
pub fn homes(body: &Body, blocks: &[Block]) -> Vec<Option<Block>> {
    let mut homes = vec![None; body.insts.len()];
    for &block in blocks {
        body.blocks[block].insts.iter().for_each(|inst| homes[inst.index()] = Some(block));
    }
    homes
}

/// Offers each instruction of `blocks` to `rewrite`, which may build others before it, and returns whether to keep it.
pub fn rewrite(builder: &mut Builder, blocks: &[Block], mut rewrite: impl FnMut(&mut Builder, Inst) -> bool) {
    for &block in blocks {
        builder.switch_to(block);
        let insts = std::mem::take(&mut builder.body.blocks[block].insts);
        builder.body.blocks[block].insts.reserve(insts.len());
        for inst in insts {
            builder.span = builder.body.spans[inst];
            if rewrite(builder, inst) {
                builder.body.blocks[block].insts.push(inst);
            }
        }
    }
}

/// Adds a copy of an instruction of `from`, or of `into` itself, with lists of its own and the same operands. A phi
/// gets no entries.
#[inline]
pub fn copy_inst(from: Option<&Body>, inst: Inst, into: &mut Body) -> Inst {
    let source = from.unwrap_or(into);
    let (mut data, span) = (source.insts[inst], source.spans[inst]);
    match &mut data.op {
        Op::Phi { incoming } => *incoming = Default::default(),
        Op::Shuffle { lanes, .. } => {
            let picks = smallvec::SmallVec::<[u8; 16]>::from_slice(&source.lanes[*lanes]);
            *lanes = into.lanes.add(picks);
        }
        Op::Construct { members: args } | Op::Call { args, .. } | Op::Intrinsic { args, .. } | Op::Asm { args, .. } => {
            let values = smallvec::SmallVec::<[Value; 8]>::from_slice(&source.values[*args]);
            *args = into.values.add(values);
        }
        _ => {}
    }
    into.add_inst(data.op, data.ty, span)
}

/// As [`copy_inst`], for the terminator of a block.
pub fn copy_terminator(from: Option<&Body>, block: Block, into: &mut Body) -> Terminator {
    let source = from.unwrap_or(into);
    let mut terminator = source.blocks[block].terminator;
    if let Terminator::Switch { cases, .. } = &mut terminator {
        let own = source.cases[*cases].to_vec();
        *cases = into.cases.add(own);
    }
    terminator
}

/// Edges to be led through new blocks. All move at once, so that a big switch or phi is rewritten only once.
#[derive(Default)]
pub struct Detours(FxHashMap<(Block, Block), Block>);

impl Detours {
    /// A new block, through which each of `sources` will go to `target`.
    pub fn add(&mut self, body: &mut Body, sources: impl IntoIterator<Item = Block>, target: Block) -> Block {
        let via = body.add_block();
        body.blocks[via].terminator = Terminator::Jump(target);
        self.0.extend(sources.into_iter().map(|source| ((source, target), via)));
        via
    }

    /// Returns whether there were any.
    pub fn apply(self, body: &mut Body) -> bool {
        let (mut sources, mut targets): (Vec<Block>, Vec<Block>) = self.0.keys().copied().unzip();
        for blocks in [&mut sources, &mut targets] {
            blocks.sort_unstable();
            blocks.dedup();
        }
        for source in sources {
            body.map_successors(source, |target| self.0.get(&(source, target)).copied().unwrap_or(target));
        }
        for target in targets {
            for phi in body.phis(target).to_vec() {
                self.divide_phi(body, target, phi);
            }
        }
        !self.0.is_empty()
    }

    fn divide_phi(&self, body: &mut Body, target: Block, phi: Inst) {
        let via = |entry: &Incoming| self.0.get(&(entry.block, target)).copied();
        let mut all = entries(body, phi).to_vec();
        all.sort_by_key(via);
        let mut kept = Vec::new();
        for group in all.chunk_by(|a, b| via(a) == via(b)) {
            let Some(block) = via(&group[0]) else {
                kept.extend(group);
                continue;
            };
            let mut value = group[0].value;
            if group.iter().any(|entry| entry.value != value) {
                let part = copy_inst(None, phi, body);
                set_entries(body, part, group.iter().copied());
                body.blocks[block].insts.push(part);
                value = part.into();
            }
            kept.push(Incoming { block, value });
        }
        set_entries(body, phi, kept);
    }
}
