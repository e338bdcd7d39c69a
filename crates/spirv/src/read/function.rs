//! Reads functions: their signatures, blocks, phis and terminators.
//!
//! All signatures are read first, since a call may come before its callee. No instruction becomes more than
//! straight-line code, so blocks map one to one and phis keep their predecessors.

use oxcl_ir::{
    AddressSpace, Block, Builder, Case, Cfg, FuncId, Function, FunctionFlags, Incoming, Inst, Linkage, LoopHint,
    Module, Op as IrOp, Param, ParamFlags, Type, Value,
};
use smallvec::SmallVec;
use spirv::{FunctionControl, LoopControl, Op};

use super::{
    Reader, Result,
    ids::{Entry, Ids},
    stream::{Instruction, Operands},
    types::TypeNotes,
};
use crate::opcodes::FUNCTION_CONTROLS;

pub type Values = SmallVec<[Value; 8]>;

impl Reader {
    /// `instructions` run from the first `OpFunction` to the end of the module.
    pub(super) fn functions(&mut self, instructions: &[Instruction<'_>]) -> Result<()> {
        let mut bodies = Vec::new();
        for run in instructions.split_inclusive(|instruction| instruction.op == Op::FunctionEnd) {
            let (head, body) = run.split_at(run.iter().position(|it| it.op == Op::Label).unwrap_or(run.len()));
            let mut head: Vec<_> =
                head.iter().copied().filter(|it| !self.ids.has_no_meaning(it.op, Operands(it.operands))).collect();
            if head.is_empty() && body.is_empty() {
                continue;
            }
            if body.last().or(head.last()).is_none_or(|last| last.op != Op::FunctionEnd) {
                refuse!("the last function has no OpFunctionEnd");
            }
            head.pop_if(|last| last.op == Op::FunctionEnd);
            let [first, params @ ..] = &head[..] else { refuse!("a function has no OpFunction") };
            let function = first.read(|op, operands| self.declare_function(op, operands))?;
            let param_ids = params.iter().map(|param| param.read(|op, operands| self.param(function, op, operands)));
            bodies.push((function, param_ids.collect::<Result<Vec<_>>>()?, body));
        }
        for (function, param_ids, body) in bodies.into_iter().filter(|(.., body)| !body.is_empty()) {
            self.ids.scoped(|ids| {
                for (index, id) in param_ids.into_iter().enumerate() {
                    ids.define(id, Entry::Value(Value::param(index)))?;
                }
                FunctionReader::new(&mut self.module, ids, &self.type_notes, function).body(body)
            })?;
        }
        Ok(())
    }

    fn declare_function(&mut self, op: Op, mut operands: Operands<'_>) -> Result<FuncId> {
        if op != Op::Function {
            refuse!("it cannot stand between functions");
        }
        let [result, id, control, _signature] = operands.words()?;
        let (result, control) = (self.ids.ty(result)?, FunctionControl::from_bits_retain(control));
        if result != Type::VOID && !self.module.types.has_size(result) {
            refuse!("the result has no size");
        }
        let (name, linkage) = self.ids.decorations.take_symbol(id);
        let mut function = Function::new(name, Vec::new(), result, linkage);
        function.flags = FUNCTION_CONTROLS.iter().filter(|row| control.contains(row.1)).map(|row| row.0).collect();
        function.flags.set(FunctionFlags::CONVERGENT, !control.contains(FunctionControl::CONST));
        // Another module may import it, so it must outlast the clean-up of its own.
        if linkage == Linkage::LinkOnce {
            (function.linkage, function.flags) = (Linkage::Exported, function.flags | FunctionFlags::WEAK);
        }
        function.result_flags = self.suitable(self.ids.decorations.of(id).param_flags, result) & EXTENSIONS;
        let function = self.module.add_function(function);
        self.ids.define(id, Entry::Function(function))?;
        Ok(function)
    }

    /// Adds a parameter to `function`, and returns its id.
    fn param(&mut self, function: FuncId, op: Op, mut operands: Operands<'_>) -> Result<u32> {
        if op != Op::FunctionParameter {
            refuse!("it cannot come before the first label of a function");
        }
        let [ty, id] = operands.words()?;
        let (ty, decorations) = (self.ids.ty(ty)?, self.ids.decorations.of(id));
        let (flags, types) = (self.suitable(decorations.param_flags, ty), &self.module.types);
        let pointer = types.as_pointer(ty);
        let is_copyable = |(pointee, space)| space == AddressSpace::Private && types.has_size(pointee);
        if !types.has_size(ty) || flags.contains(ParamFlags::BY_VALUE) && !pointer.is_some_and(is_copyable) {
            refuse!("a parameter cannot have this type");
        }
        let (name, align) = (self.ids.decorations.take_name(id), pointer.and(decorations.align));
        let params = &mut self.module.functions[function].params;
        if decorations.is_volatile {
            self.entry_points.volatile_params.insert((function, params.len()));
        }
        params.push(Param { name, ty, flags, align });
        Ok(id)
    }

    /// Those of `flags` that mean something for `ty`.
    fn suitable(&self, flags: ParamFlags, ty: Type) -> ParamFlags {
        match self.module.types.as_pointer(ty) {
            Some(_) => flags - EXTENSIONS,
            None if ty.is_int() || ty == Type::BOOL => flags & EXTENSIONS,
            None => ParamFlags::empty(),
        }
    }
}

const EXTENSIONS: ParamFlags = ParamFlags::ZERO_EXTEND.union(ParamFlags::SIGN_EXTEND);

pub struct FunctionReader<'r> {
    pub b: Builder<'r>,
    pub ids: &'r mut Ids,
    pub type_notes: &'r TypeNotes,
}

impl<'r> FunctionReader<'r> {
    pub fn new(module: &'r mut Module, ids: &'r mut Ids, type_notes: &'r TypeNotes, function: FuncId) -> Self {
        Self { b: Builder::new(module, function), ids, type_notes }
    }

    /// `instructions` run from the first label to `OpFunctionEnd`.
    fn body(mut self, instructions: &[Instruction<'_>]) -> Result<()> {
        for (index, label) in instructions.iter().filter(|it| it.op == Op::Label).enumerate() {
            let block = if index == 0 { Block::ENTRY } else { self.b.new_block() };
            label.read(|_, mut operands| self.ids.define(operands.word()?, Entry::Block(block)))?;
        }
        self.b.block = None;
        let mut phis = Vec::new();
        for &instruction in instructions {
            instruction.read(|op, operands| self.instruction(op, operands))?;
            if instruction.op == Op::Phi {
                phis.push(instruction);
            }
        }
        // The verifier does not look into dead blocks, so nothing else may.
        let cfg = Cfg::new(&self.b.body);
        for (_, data) in self.b.body.blocks.iter_mut_enumerated().filter(|&(block, _)| !cfg.is_reachable(block)) {
            *data = Default::default();
        }
        for phi in phis {
            phi.read(|_, operands| self.complete_phi(operands, &cfg))?;
        }
        self.b.finish();
        Ok(())
    }

    fn complete_phi(&mut self, mut operands: Operands<'_>, cfg: &Cfg) -> Result<()> {
        let [_, id] = operands.words()?;
        let phi: Inst = self.ids.value(id)?.as_inst().expect("a phi is an instruction");
        let mut entries = Vec::with_capacity(operands.0.len() / 2);
        while let Some(value) = operands.optional() {
            entries.push(Incoming { value: self.ids.value(value)?, block: self.ids.block(operands.word()?)? });
        }
        // Producers that start from LLVM list a predecessor once for each of its edges.
        entries.retain(|entry| cfg.is_reachable(entry.block));
        entries.sort_by_key(|entry| entry.block);
        entries.dedup();
        self.b.body.insts[phi].op = IrOp::Phi { incoming: self.b.body.incoming.add(entries) };
        Ok(())
    }

    fn instruction(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        if self.ids.has_no_meaning(op, operands) {
            return Ok(());
        }
        let Some(block) = self.b.block else {
            match op {
                Op::Label => self.b.switch_to(self.ids.block(operands.word()?)?),
                Op::FunctionEnd => {}
                _ => refuse!("it is in no block"),
            }
            return Ok(());
        };
        match op {
            Op::Label | Op::FunctionEnd => refuse!("the block before it has no terminator"),
            Op::Branch => self.b.jump(self.ids.block(operands.word()?)?),
            Op::BranchConditional => {
                let (cond, [if_true, if_false]) = (self.value(&mut operands)?, operands.words()?);
                self.b.branch(cond, self.ids.block(if_true)?, self.ids.block(if_false)?);
            }
            Op::Switch => self.switch(operands)?,
            Op::Return => self.b.ret(None),
            Op::ReturnValue => {
                let value = self.value(&mut operands)?;
                self.b.ret(Some(value));
            }
            Op::Unreachable => self.b.unreachable(),
            Op::LoopMerge | Op::LoopControlINTEL => {
                if op == Op::LoopMerge {
                    operands.words::<2>()?;
                }
                self.b.body.blocks[block].loop_hint = loop_hint(operands)?;
            }
            Op::SelectionMerge | Op::LifetimeStart | Op::LifetimeStop => {}
            _ if self.statement(op, operands)? => {}
            _ => {
                let [ty, id] = operands.words().or_else(|_| refuse!("it is not supported"))?;
                let entry = self.expression(op, ty, id, operands)?;
                self.ids.define(id, entry)?;
            }
        }
        Ok(())
    }

    fn switch(&mut self, mut operands: Operands<'_>) -> Result<()> {
        let (value, default) = (self.value(&mut operands)?, self.ids.block(operands.word()?)?);
        let (bits, mut cases) = (self.b.type_of(value).bits().unwrap_or(64), Vec::new());
        while !operands.0.is_empty() {
            cases.push(Case { value: operands.number(bits)?, block: self.ids.block(operands.word()?)? });
        }
        self.b.switch(value, default, &cases);
        Ok(())
    }

    /// An instruction with a result.
    fn expression(&mut self, op: Op, ty: u32, id: u32, mut operands: Operands<'_>) -> Result<Entry> {
        match (op, operands.0.first().and_then(|&first| self.ids.find(first))) {
            (Op::SampledImage, _) => {
                let [image, sampler] = self.values(&mut operands)?;
                return Ok(Entry::SampledImage(image, sampler));
            }
            (Op::CopyObject, Some(pair @ Entry::SampledImage(..))) => return Ok(pair),
            _ => {}
        }
        let ty = self.ids.ty(ty)?;
        if ty != Type::VOID && !self.b.module.types.has_size(ty) {
            refuse!("no value has this type");
        }
        let value = match op {
            Op::Phi => self.b.phi(ty, &[]),
            _ => self.operation(op, ty, id, operands)?,
        };
        if self.b.type_of(value) != ty {
            refuse!("its result has the wrong type");
        }
        Ok(Entry::Value(value))
    }

    #[inline]
    pub fn value(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        let id = operands.word()?;
        match self.ids.find(id) {
            Some(Entry::Value(value)) => Ok(value),
            Some(Entry::Builtin(query, ty)) => self.builtin_value(query, ty).map(|value| self.spill(value)),
            _ => self.ids.is_not(id, "a value"),
        }
    }

    #[inline]
    pub fn values<const N: usize>(&mut self, operands: &mut Operands<'_>) -> Result<[Value; N]> {
        let mut values = [Value::param(0); N];
        for value in &mut values {
            *value = self.value(operands)?;
        }
        Ok(values)
    }

    /// All the operands that are left.
    pub fn rest(&mut self, mut operands: Operands<'_>) -> Result<Values> {
        (0..operands.0.len()).map(|_| self.value(&mut operands)).collect()
    }

    /// The bits of a constant scalar.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.b.module.constants.bits(value.as_const()?)
    }

    pub fn scalar_of(&self, value: Value) -> Type {
        self.b.module.types.scalar(self.b.type_of(value))
    }

    pub fn lanes_of(&self, value: Value) -> u8 {
        self.b.module.types.lanes(self.b.type_of(value))
    }
}

fn loop_hint(mut operands: Operands<'_>) -> Result<Option<LoopHint>> {
    let control = LoopControl::from_bits_retain(operands.word()?);
    // The operands of the controls come in the order of their bits.
    let before_count = LoopControl::DEPENDENCY_LENGTH
        | LoopControl::MIN_ITERATIONS
        | LoopControl::MAX_ITERATIONS
        | LoopControl::ITERATION_MULTIPLE
        | LoopControl::PEEL_COUNT;
    Ok(match operands.0.get((control & before_count).bits().count_ones() as usize) {
        _ if control.contains(LoopControl::DONT_UNROLL) => Some(LoopHint::DontUnroll),
        Some(&count @ 1..) if control.contains(LoopControl::PARTIAL_COUNT) => Some(LoopHint::UnrollBy(count)),
        _ => control.contains(LoopControl::UNROLL).then_some(LoopHint::Unroll),
    })
}
