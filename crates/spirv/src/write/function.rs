//! Writes a function: its signature, blocks, phis and terminators.
//!
//! Blocks go in reverse postorder, so each comes after its dominators, as SPIR-V demands, and every operand but a
//! phi's has its id before it is used. Those of phis are filled in at the end.

use oxcl_base::{Arena, List, Span};
use oxcl_ir::{
    AddressSpace, Align, Block, Body, ConstKind, FuncId, Function, FunctionFlags, Incoming, Inst, Linkage, LoopHint,
    ParamFlags, Slot, Terminator, Type, TypeKind, Value, ValueKind,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::{Decoration, FunctionControl, LoopControl, Op, StorageClass};

use crate::opcodes::{FUNCTION_CONTROLS, PARAMETER_ATTRIBUTES};
use crate::write::{
    Writer,
    section::{Id, Section},
};

pub type Ids = SmallVec<[Id; 16]>;

impl Writer<'_> {
    /// Writes `OpFunction` and the parameters, and returns their ids.
    fn open_function(&mut self, id: Id, function: &Function) -> Vec<Id> {
        self.span = function.span;
        let types = [function.result].into_iter().chain(function.params.iter().map(|param| param.ty));
        let types: Ids = types.map(|ty| self.type_id(ty)).collect();
        let signature = self.declare_once(Op::TypeFunction, None, &types);
        self.code.add(Op::Function, &[types[0], id, control(function.flags).bits(), signature]);
        self.decorate_parameter(id, function.result_flags);

        let is_named = self.options.debug_info || function.kernel.is_some();
        let params = function.params.iter().zip(&types[1..]).enumerate().map(|(index, (param, &type_id))| {
            let id = self.new_id();
            self.code.add(Op::FunctionParameter, &[type_id, id]);
            let mut flags = param.flags;
            if let Some(info) = function.kernel.as_ref().and_then(|kernel| kernel.args.get(index))
                && self.types.as_pointer(param.ty).is_some()
            {
                flags |= if info.is_restrict { ParamFlags::NO_ALIAS } else { ParamFlags::empty() };
                if info.is_volatile {
                    self.decorate(id, Decoration::Volatile, &[]);
                }
            }
            self.decorate_parameter(id, flags);
            if let Some(align) = param.align {
                self.decorate(id, Decoration::Alignment, &[align.bytes() as u32]);
            }
            if is_named {
                self.name(id, &param.name);
            }
            id
        });
        params.collect()
    }

    fn decorate_parameter(&mut self, id: Id, flags: ParamFlags) {
        for (_, attribute) in PARAMETER_ATTRIBUTES.into_iter().filter(|&(flag, _)| flags.contains(flag)) {
            self.decorate(id, Decoration::FuncParamAttr, &[attribute as u32]);
        }
    }

    pub fn import_function(&mut self, function: FuncId) {
        let (id, function) = (self.function_id(function), &self.module.functions[function]);
        self.open_function(id, function);
        self.code.add(Op::FunctionEnd, &[]);
        self.name(id, &function.name);
        self.link(id, &function.name, Linkage::Imported);
    }
}

fn control(mut flags: FunctionFlags) -> FunctionControl {
    for (stronger, weaker) in
        [(FunctionFlags::NO_INLINE, FunctionFlags::ALWAYS_INLINE), (FunctionFlags::CONST, FunctionFlags::PURE)]
    {
        if flags.contains(stronger) {
            flags.remove(weaker);
        }
    }
    FUNCTION_CONTROLS.into_iter().filter(|&(flag, _)| flags.contains(flag)).map(|(_, control)| control).collect()
}

pub struct FunctionWriter<'w, 'a> {
    pub writer: &'w mut Writer<'a>,
    pub function: FuncId,
    pub body: &'a Body,
    /// `OpVariable`s, which must open the first block.
    variables: Section,
    code: Section,
    params: Vec<Id>,
    /// In these three, 0 stands for none.
    results: Arena<Inst, Id>,
    slots: Arena<Slot, Id>,
    labels: Arena<Block, Id>,
    /// Places in `code` that await the id of a value.
    phi_operands: Vec<(usize, Value)>,
    /// The operands of the `OpLine` in force.
    line: Option<[u32; 3]>,
}

impl<'w, 'a> FunctionWriter<'w, 'a> {
    pub fn new(writer: &'w mut Writer<'a>, function: FuncId, body: &'a Body) -> Self {
        Self {
            writer,
            function,
            body,
            variables: Section::default(),
            code: Section { words: Vec::with_capacity(body.insts.len() * 4), too_long: None },
            params: Vec::new(),
            results: vec![0; body.insts.len()].into(),
            slots: vec![0; body.slots.len()].into(),
            labels: vec![0; body.blocks.len()].into(),
            phi_operands: Vec::new(),
            line: None,
        }
    }

    /// `blocks` are the live ones, in reverse postorder.
    pub fn write(mut self, blocks: &[Block]) {
        self.open();
        blocks.iter().for_each(|&block| self.labels[block] = self.writer.new_id());
        let mut loops = Loops::new(self.body, blocks, &self.labels);
        for &block in blocks {
            if block != Block::ENTRY {
                self.code.add(Op::Label, &[self.labels[block]]);
            }
            self.line = None;
            for &inst in &self.body.blocks[block].insts {
                self.locate(self.body.spans[inst]);
                self.results[inst] = self.inst(inst);
            }
            self.terminator(block, &mut loops);
        }
        for label in loops.spare_merges {
            self.code.add(Op::Label, &[label]);
            self.code.add(Op::Unreachable, &[]);
        }
        for (at, value) in std::mem::take(&mut self.phi_operands) {
            self.code.words[at] = self.settled_id(value);
        }
        self.writer.code.add(Op::Label, &[self.labels[Block::ENTRY]]);
        self.writer.code.append(&mut self.variables);
        self.writer.code.append(&mut self.code);
        self.writer.code.add(Op::FunctionEnd, &[]);
    }

    fn open(&mut self) {
        let function = &self.writer.module.functions[self.function];
        let id = self.writer.function_id(self.function);
        if self.writer.options.debug_info
            && let Some(line) = self.line_of(function.span)
        {
            self.writer.code.add(Op::Line, &line);
        }
        self.params = self.writer.open_function(id, function);
        self.writer.traits[self.function].forbids_contraction = function.flags.contains(FunctionFlags::NO_CONTRACT);
        self.writer.name(id, &function.name);
        // An entry point may have no linkage, and each module can keep its own copy of a link-once function.
        if function.kernel.is_none() && function.linkage == Linkage::Exported {
            let is_weak = function.flags.contains(FunctionFlags::WEAK);
            self.writer.link(id, &function.name, if is_weak { Linkage::LinkOnce } else { Linkage::Exported });
        }
    }

    #[inline]
    fn locate(&mut self, span: Span) {
        if span.is_none() {
            return;
        }
        self.writer.span = span;
        if self.writer.options.debug_info
            && let Some(line) = self.line_of(span)
            && self.line.replace(line) != Some(line)
        {
            self.code.add(Op::Line, &line);
        }
    }

    fn line_of(&mut self, span: Span) -> Option<[u32; 3]> {
        let position = self.writer.sources.position(span.start)?;
        let file =
            self.writer.file_ids.get(position.name).copied().unwrap_or_else(|| self.writer.string(position.name));
        self.writer.file_ids.insert(position.name, file);
        Some([file, position.line, position.column])
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.writer.module.constants, value)
    }

    /// The bits of a constant scalar.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.writer.module.constants.bits(value.as_const()?)
    }

    /// The id of an operand of the next instruction.
    #[inline]
    pub fn id(&mut self, value: Value) -> Id {
        match value.kind() {
            ValueKind::Inst(inst) => self.results[inst],
            ValueKind::Const(constant) if self.writer.constant_ids[constant] == 0 => self.first_use(value),
            _ => self.settled_id(value),
        }
    }

    fn first_use(&mut self, value: Value) -> Id {
        let ty = self.type_of(value);
        match (self.writer.types[ty], self.bits(value)) {
            (TypeKind::Event | TypeKind::ClkEvent | TypeKind::Queue | TypeKind::ReserveId, Some(bits @ 1..)) => {
                let bits = self.writer.size(bits);
                self.reinterpret(bits, self.writer.types.size_type(), ty)
            }
            _ => self.settled_id(value),
        }
    }

    /// The id of a value, with no instruction added to the current block.
    #[inline]
    fn settled_id(&mut self, value: Value) -> Id {
        match value.kind() {
            ValueKind::Inst(inst) => self.results[inst],
            ValueKind::Param(index) => self.params[index],
            ValueKind::Const(constant) => match self.writer.module.constants[constant] {
                ConstKind::Address { .. } if let Some(variable) = self.writer.plain_variable(constant) => variable,
                _ => self.writer.constant_id(constant),
            },
            ValueKind::Slot(slot) => {
                if self.slots[slot] == 0 {
                    self.slots[slot] = self.variable(self.body.slots[slot].ty, self.body.slots[slot].align);
                }
                self.slots[slot]
            }
        }
    }

    pub fn ids(&mut self, values: &[Value]) -> Ids {
        values.iter().map(|&value| self.id(value)).collect()
    }

    /// A new private variable.
    pub fn variable(&mut self, ty: Type, align: Align) -> Id {
        let (pointer, id) = (self.writer.pointer_type(ty, AddressSpace::Private), self.writer.new_id());
        self.variables.add(Op::Variable, &[pointer, id, StorageClass::Function as u32]);
        self.writer.decorate(id, Decoration::Alignment, &[align.bytes() as u32]);
        id
    }

    /// Appends an instruction that has a result.
    #[inline(always)]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let type_id = self.writer.type_id(ty);
        self.emit_typed(op, type_id, operands)
    }

    #[inline(always)]
    pub fn emit_typed(&mut self, op: Op, type_id: Id, operands: &[u32]) -> Id {
        let id = self.writer.new_id();
        self.code.add_joined(op, &[type_id, id], operands);
        id
    }

    /// Appends an instruction that has none, and returns 0 in its place.
    #[inline(always)]
    pub fn emit_void(&mut self, op: Op, operands: &[u32]) -> Id {
        self.code.add(op, operands);
        0
    }

    /// Appends an instruction on IR operands.
    pub fn emit_on<const N: usize>(&mut self, op: Op, ty: Type, args: &[Value; N]) -> Id {
        let operands = args.map(|arg| self.id(arg));
        self.emit_any(op, ty, &operands)
    }

    /// Appends an instruction, with a result unless `ty` is void.
    #[inline(always)]
    pub fn emit_any(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        if ty == Type::VOID { self.emit_void(op, operands) } else { self.emit(op, ty, operands) }
    }

    pub fn construct(&mut self, ty: Type, members: &[Id]) -> Id {
        let code = &mut self.code;
        self.writer.aggregate(ty, members, |writer, type_id, members| {
            let id = writer.new_id();
            code.add_joined(Op::CompositeConstruct, &[type_id, id], members);
            id
        })
    }

    pub fn phi(&mut self, ty: Type, incoming: List<Incoming>) -> Id {
        let mut operands = Ids::new();
        // The opcode, the type and the result come first.
        let start = self.code.words.len() + 3;
        for &Incoming { block, value } in self.body.incoming[incoming].iter().filter(|it| self.labels[it.block] != 0) {
            self.phi_operands.push((start + operands.len(), value));
            operands.extend([0, self.labels[block]]);
        }
        self.emit(Op::Phi, ty, &operands)
    }

    fn terminator(&mut self, block: Block, loops: &mut Loops) {
        match self.body.blocks[block].terminator {
            Terminator::Branch { cond, if_true, if_false } if if_true != if_false => {
                let cond = self.id(cond);
                self.loop_merge(block, loops);
                self.code.add(Op::BranchConditional, &[cond, self.labels[if_true], self.labels[if_false]]);
            }
            Terminator::Jump(to) | Terminator::Branch { if_true: to, .. } => {
                self.loop_merge(block, loops);
                self.code.add(Op::Branch, &[self.labels[to]]);
            }
            Terminator::Switch { value, default, cases } => {
                let is_wide = self.type_of(value) == Type::I64;
                let mut operands = vec![self.id(value), self.labels[default]];
                for case in &self.body.cases[cases] {
                    operands.push(case.value as u32);
                    operands.extend(is_wide.then_some((case.value >> 32) as u32));
                    operands.push(self.labels[case.block]);
                }
                self.code.add(Op::Switch, &operands);
            }
            Terminator::Return(Some(value)) => drop(self.emit_on(Op::ReturnValue, Type::VOID, &[value])),
            Terminator::Return(None) => self.code.add(Op::Return, &[]),
            Terminator::Unreachable => self.code.add(Op::Unreachable, &[]),
        }
    }

    /// A kernel's control flow need not be structured, so `OpLoopMerge` is written only to carry a hint.
    fn loop_merge(&mut self, header: Block, loops: &mut Loops) {
        let control: &[u32] = match self.body.blocks[header].loop_hint {
            Some(LoopHint::Unroll) => &[LoopControl::UNROLL.bits()],
            Some(LoopHint::DontUnroll | LoopHint::UnrollBy(0 | 1)) => &[LoopControl::DONT_UNROLL.bits()],
            Some(LoopHint::UnrollBy(count)) if self.writer.targets(4) => &[LoopControl::PARTIAL_COUNT.bits(), count],
            Some(LoopHint::UnrollBy(_)) | None => return,
        };
        let Some(&Some(latch)) = loops.latches.get(header.index()) else { return };
        let exits = self.body.successors(header).chain(self.body.successors(latch)).map(|block| self.labels[block]);
        let exit = exits.filter(|&label| label > self.labels[latch]).find(|&label| loops.merges.insert(label));
        let merge = exit.unwrap_or_else(|| *loops.spare_merges.push_mut(self.writer.new_id()));
        self.code.add_joined(Op::LoopMerge, &[merge, self.labels[latch]], control);
    }
}

/// What `OpLoopMerge` must name beside its hint.
#[derive(Default)]
struct Loops {
    /// For each block, the last one that jumps back to it. Empty if the function has no hints.
    latches: Vec<Option<Block>>,
    /// No two loops may share a merge block.
    merges: FxHashSet<Id>,
    /// Dead blocks that stand in where a loop has no plain exit.
    spare_merges: Vec<Id>,
}

impl Loops {
    /// `labels` rise in the order of `blocks`.
    fn new(body: &Body, blocks: &[Block], labels: &Arena<Block, Id>) -> Self {
        let mut loops = Self::default();
        if blocks.iter().any(|&block| body.blocks[block].loop_hint.is_some()) {
            loops.latches = vec![None; body.blocks.len()];
            for &block in blocks {
                let headers = body.successors(block).filter(|&next| labels[next] <= labels[block]);
                headers.for_each(|header| loops.latches[header.index()] = Some(block));
            }
        }
        loops
    }
}
