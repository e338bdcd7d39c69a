//! Replaces calls by the bodies of their callees, and the calls in those, in one pass.
//!
//! The body is copied afresh, and a call opens a frame that copies the callee into the same place. Each instruction
//! is folded as it is copied, and a block is copied only once an edge to it has been, so the arms that constant
//! arguments rule out cost nothing. The time is that of the output.

use oxcl_base::Span;

use super::{
    edit::{copy_inst, copy_terminator, entries, map_terminator, set_entries},
    fold::Folder,
    simplify::fold_terminator,
};
use crate::{
    Block, Body, Builder, FuncId, Incoming, Inst, Module, Op, ParamFlags, SlotData, Terminator, Value, ValueKind,
};

/// Calls that double at each level would fill any memory. Past this many instructions, they stay calls.
const MAX_INSTRUCTIONS: usize = 4_000_000;

/// One body that is being copied.
struct Frame {
    /// It is out of its function meanwhile, which is what stops recursion.
    source: Body,
    /// The callee, and the call in the frame below.
    call: Option<(FuncId, Inst)>,
    /// For instructions that have no place of their own.
    span: Span,
    args: Vec<Value>,
    results: Vec<Option<Value>>,
    slots: Vec<Option<Value>>,
    blocks: Vec<BlockCopy>,
    /// The blocks that were reached. Those before `done` have been copied.
    reached: Vec<Block>,
    done: usize,
    /// The next instruction of the block at `done`.
    next: usize,
    returns: Vec<(Block, Option<Value>)>,
}

#[derive(Clone, Copy, Default)]
struct BlockCopy {
    start: Option<Block>,
    /// Where the terminator went, which calls may have moved.
    end: Option<Block>,
    /// The one successor that is left after folding.
    only: Option<Block>,
}

/// Inlines the callees that `should_inline` accepts, except into themselves. Run [`clean_up`](super::clean_up) next.
pub fn inline_calls(
    module: &mut Module,
    body: &mut Body,
    mut should_inline: impl FnMut(&Module, FuncId) -> bool,
) -> bool {
    let params: Vec<Value> = (0..body.params.len()).map(Value::param).collect();
    let source = std::mem::replace(body, Body::new(body.params.clone()));
    let mut frames = vec![Frame::new(source, None, Span::NONE, params)];
    let mut calls = 0;
    Builder::edit(module, body, |builder| {
        builder.switch_to(Block::ENTRY);
        while let Some(frame) = frames.last_mut() {
            let has_room = calls + builder.body.insts.len() + builder.body.blocks.len() < MAX_INSTRUCTIONS;
            if let Some(callee) = frame.copy(builder, &mut |it, callee| has_room && should_inline(it, callee)) {
                frames.push(callee);
                calls += 1;
            } else if let Some((call, result)) = frames.pop().and_then(|frame| frame.finish(builder)) {
                frames.last_mut().expect("a callee has a caller").results[call.index()] = result;
            }
        }
    });
    calls > 0
}

impl Frame {
    fn new(source: Body, call: Option<(FuncId, Inst)>, span: Span, args: Vec<Value>) -> Self {
        let (results, slots) = (vec![None; source.insts.len()], vec![None; source.slots.len()]);
        let (blocks, reached) = (vec![BlockCopy::default(); source.blocks.len()], vec![Block::ENTRY]);
        Self { source, call, span, args, results, slots, blocks, reached, done: 0, next: 0, returns: Vec::new() }
    }

    /// A slot gets its copy beforehand, in [`Frame::note_slot`].
    #[inline]
    fn translate(&self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => self.results[inst.index()].expect("a path to a use passes its definition"),
            ValueKind::Const(_) => value,
            ValueKind::Param(index) => self.args[index],
            ValueKind::Slot(slot) => self.slots[slot.index()].expect("the slot was noted"),
        }
    }

    #[inline]
    fn note_slot(copies: &mut [Option<Value>], source: &Body, into: &mut Body, value: Value) {
        if let Some(slot) = value.as_slot() {
            copies[slot.index()].get_or_insert_with(|| into.slots.push_and_get_key(source.slots[slot]).into());
        }
    }

    /// Copies up to the next call to inline, whose frame it returns, or to the end.
    fn copy(&mut self, builder: &mut Builder, should_inline: &mut impl FnMut(&Module, FuncId) -> bool) -> Option<Self> {
        while let Some(&block) = self.reached.get(self.done) {
            if self.next == 0
                && let Some(start) = self.blocks[block.index()].start
            {
                builder.switch_to(start);
            }
            while let Some(&inst) = self.source.blocks[block].insts.get(self.next) {
                self.next += 1;
                let Self { source, slots, .. } = self;
                source.for_each_operand(inst, |value| Self::note_slot(slots, source, &mut builder.body, value));
                builder.span = Some(source.spans[inst]).filter(|&span| span != Span::NONE).unwrap_or(self.span);
                if let Op::Call { callee, args } = source.insts[inst].op
                    && builder.module.functions[callee].body.is_some()
                    && should_inline(builder.module, callee)
                {
                    let args = self.source.values[args].iter().map(|&arg| self.translate(arg)).collect();
                    return Some(Self::enter(builder, callee, inst, args));
                }
                self.results[inst.index()] = Some(self.copy_instruction(builder, inst));
            }
            self.copy_exit(builder, block);
            (self.done, self.next) = (self.done + 1, 0);
        }
        None
    }

    fn copy_instruction(&self, builder: &mut Builder, inst: Inst) -> Value {
        let Builder { module, body, block, span, .. } = builder;
        let copy = copy_inst(Some(&self.source), inst, body);
        body.spans[copy] = *span;
        body.map_operands(copy, |value| self.translate(value));
        Folder { module, body }.fold(copy).unwrap_or_else(|| {
            body.blocks[block.expect("a block is open")].insts.push(copy);
            copy.into()
        })
    }

    fn copy_exit(&mut self, builder: &mut Builder, block: Block) {
        let Builder { module, body, block: end, .. } = builder;
        let end = end.expect("a block is open");
        body.blocks[end].terminator = copy_terminator(Some(&self.source), block, body);
        if let Some(value) = body.blocks[end].terminator.operand() {
            Self::note_slot(&mut self.slots, &self.source, body, value);
        }
        map_terminator(body, end, |value| self.translate(value));
        if let Terminator::Return(value) = body.blocks[end].terminator {
            self.returns.push((end, value));
        }
        self.blocks[block.index()].only = fold_terminator(module, body, end);
        self.blocks[block.index()].end = Some(end);
        let mut next_free = body.blocks.len();
        let first_new = self.reached.len();
        body.map_successors(end, |next| {
            *self.blocks[next.index()].start.get_or_insert_with(|| {
                self.reached.push(next);
                next_free += 1;
                Block::new(next_free - 1)
            })
        });
        for &next in &self.reached[first_new..] {
            let copy = body.add_block();
            body.blocks[copy].loop_hint = self.source.blocks[next].loop_hint;
        }
    }

    fn enter(builder: &mut Builder, callee: FuncId, call: Inst, mut args: Vec<Value>) -> Self {
        for (index, arg) in args.iter_mut().enumerate() {
            let param = &builder.module.functions[callee].params[index];
            if param.flags.contains(ParamFlags::BY_VALUE) {
                let (pointer, (ty, _)) = (param.ty, builder.pointee(*arg));
                let align = param.align.unwrap_or(builder.module.types.align(ty));
                let copy = builder.body.slots.push_and_get_key(SlotData { ty, pointer, align }).into();
                let size = builder.size(builder.module.types.size(ty));
                builder.copy((copy, align), (*arg, align), size, false);
                *arg = copy;
            }
        }
        let source = builder.module.functions[callee].body.take().expect("the caller checked");
        Self::new(source, Some((callee, call)), builder.span, args)
    }

    /// Completes the phis and leads the returns to where the caller goes on. Gives the call with its result.
    fn finish(self, builder: &mut Builder) -> Option<(Inst, Option<Value>)> {
        for &block in &self.reached {
            for &phi in self.source.phis(block) {
                let copied = entries(&self.source, phi).iter().filter_map(|entry| {
                    let BlockCopy { end, only, .. } = self.blocks[entry.block.index()];
                    let end = end.filter(|_| only.is_none_or(|only| only == block))?;
                    Some(Incoming { block: end, value: self.translate(entry.value) })
                });
                let copy = self.translate(phi.into()).as_inst().expect("a phi is not folded");
                set_entries(&mut builder.body, copy, copied);
            }
        }
        let (callee, call) = self.call?;
        builder.module.functions[callee].body = Some(self.source);
        if let [(block, result)] = self.returns[..] {
            builder.switch_to(block);
            return Some((call, result));
        }
        // If the callee never returns, the rest of the caller is copied as dead code.
        let join = builder.new_block();
        self.returns.iter().for_each(|&(block, _)| builder.body.blocks[block].terminator = Terminator::Jump(join));
        builder.switch_to(join);
        let results: Vec<_> = self.returns.iter().filter_map(|&(block, value)| Some((block, value?))).collect();
        let ty = builder.module.functions[callee].result;
        Some((call, (ty != crate::Type::VOID).then(|| builder.phi(ty, &results))))
    }
}
