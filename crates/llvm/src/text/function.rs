//! The frame of a function: names for its values, its prologue, blocks and terminators.
//!
//! Results and blocks are numbered, which LLVM handles faster than names, so a first pass counts them in the order
//! of writing. What an instruction needs on the way to its result is named `%.N`.

use std::fmt::{Display, Write};

use oxcl_base::{AddressSpace, Arena, Diagnostic, Span};
use oxcl_ir::{
    Block, Body, Const, FuncId, Function, FunctionFlags, Inst, LoopHint, Slot, Terminator, Type, TypeKind, Value,
    ValueKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Writer, constant::scalar, names};

/// A value as text, with its type.
#[derive(Clone)]
pub(super) struct Operand {
    pub ty: Type,
    pub text: String,
}

#[derive(Clone, Copy)]
enum Name {
    None,
    Number(u32),
    /// The instruction changes nothing that LLVM can see.
    Same(Value),
}

pub(super) struct FunctionWriter<'w, 'a> {
    pub w: &'w mut Writer<'a>,
    pub function: &'a Function,
    pub body: &'a Body,
    pub out: String,
    /// The one being written.
    pub block: Block,
    /// What follows each instruction under `-g`.
    location: String,
    params: Vec<String>,
    names: Arena<Inst, Name>,
    /// `None` for a dead block.
    pub block_numbers: Arena<Block, Option<u32>>,
    slot_numbers: Arena<Slot, Option<u32>>,
    /// How many edges join two blocks, where there are several.
    pub parallel_edges: FxHashMap<(Block, Block), usize>,
    samplers: Vec<Const>,
    loop_nodes: FxHashMap<Block, usize>,
    temporaries: u32,
    /// Allocations that belong at the start, where they are made once.
    rooms: String,
    /// The functions that the code so far calls of its own accord.
    pub declarations: Vec<(String, String)>,
}

impl Writer<'_> {
    pub(super) fn function(&mut self, id: FuncId, blocks: &[Block], cannot_recurse: bool) {
        let function = &self.module.functions[id];
        if self.symbols.repeated.contains(&id) {
            return;
        }
        // The body of a library function is only an offer, which is taken if all of it can be spelled.
        let is_library = function.flags.contains(FunctionFlags::LIBRARY);
        if let Some(body) = function.body.as_ref().filter(|_| !is_library || self.style.defines_builtins) {
            match FunctionWriter::new(self, function, body).write(id, blocks, cannot_recurse) {
                Ok(text) => return self.out += &text,
                Err(_) if is_library => {}
                Err(error) => return self.errors.push(*error),
            }
        }
        let head = self.head(id, None, false);
        _ = writeln!(self.out, "\n{head}");
    }
}

impl<'w, 'a> FunctionWriter<'w, 'a> {
    fn new(w: &'w mut Writer<'a>, function: &'a Function, body: &'a Body) -> Self {
        let mut taken = FxHashSet::default();
        let params = function.params.iter().enumerate().map(|(index, param)| match taken.insert(&param.name) {
            // AMD's back end would copy a name into the kernel's metadata.
            _ if w.style.is_for_back_end => format!("%{index}"),
            true if !param.name.is_empty() => names::identifier('%', &param.name),
            _ => format!("%.arg{index}"),
        });
        let params = params.collect();
        Self {
            w,
            function,
            body,
            out: String::new(),
            block: Block::ENTRY,
            location: String::new(),
            params,
            names: vec![Name::None; body.insts.len()].into(),
            block_numbers: vec![None; body.blocks.len()].into(),
            slot_numbers: vec![None; body.slots.len()].into(),
            parallel_edges: FxHashMap::default(),
            samplers: Vec::new(),
            loop_nodes: FxHashMap::default(),
            temporaries: 0,
            rooms: String::new(),
            declarations: Vec::new(),
        }
    }

    fn write(mut self, id: FuncId, blocks: &[Block], cannot_recurse: bool) -> Result<String, Box<Diagnostic>> {
        self.number(blocks);
        let scope = self.w.scope(self.function);
        self.out = format!("\n{}", self.w.head(id, Some(&self.params), cannot_recurse));
        scope.inspect(|scope| _ = write!(self.out, " !dbg !{}", scope.node));
        if let Some(kernel) = &self.function.kernel {
            self.out += &self.w.kernel_metadata(self.function, kernel);
        }
        self.out += " {\n";
        let start = self.out.len();
        self.prologue();

        for &block in blocks {
            self.block = block;
            if block != Block::ENTRY {
                _ = writeln!(self.out, "{}:", self.block_numbers[block].unwrap_or(0));
            }
            for &inst in &self.body.blocks[block].insts {
                let span = self.body.spans[inst];
                self.location = scope.map(|scope| self.w.location(scope, span)).unwrap_or_default();
                self.statement(inst).map_err(|what| unsupported(span, what))?;
            }
            self.terminator(block);
        }
        self.out.insert_str(start, &self.rooms);
        self.w.declarations.extend(self.declarations);
        Ok(self.out + "}\n")
    }

    fn number(&mut self, blocks: &[Block]) {
        let (body, module) = (self.body, self.w.module);
        let mut note = |value: Value| match value.kind() {
            ValueKind::Slot(slot) => self.slot_numbers[slot] = Some(0),
            ValueKind::Const(constant) if module.types[module.constants.type_of(constant)] == TypeKind::Sampler => {
                self.samplers.extend(module.constants.bits(constant).map(|_| constant));
            }
            _ => {}
        };
        for &block in blocks {
            body.blocks[block].insts.iter().for_each(|&inst| body.for_each_operand(inst, &mut note));
            body.blocks[block].terminator.operand().map(&mut note);
        }
        self.samplers.sort_unstable();
        self.samplers.dedup();

        let mut numbers = if self.w.style.is_for_back_end { self.params.len() as u32 } else { 0 }..;
        self.block_numbers[Block::ENTRY] = numbers.next();
        self.slot_numbers.iter_mut().filter(|it| it.is_some()).for_each(|number| *number = numbers.next());
        for &block in blocks {
            if block != Block::ENTRY {
                self.block_numbers[block] = numbers.next();
            }
            for &inst in body.blocks[block].insts.iter().filter(|&&inst| body.insts[inst].ty != Type::VOID) {
                self.names[inst] = match self.unchanged_operand(inst) {
                    Some(operand) => Name::Same(self.resolve(operand)),
                    None => numbers.next().map_or(Name::None, Name::Number),
                };
            }
            match body.blocks[block].terminator {
                Terminator::Branch { if_true, if_false, .. } if if_true != if_false => {}
                Terminator::Branch { .. } | Terminator::Switch { .. } => {
                    body.successors(block).for_each(|to| *self.parallel_edges.entry((block, to)).or_default() += 1);
                }
                _ => {}
            }
        }
    }

    fn prologue(&mut self) {
        for (slot, data) in self.body.slots.iter_enumerated() {
            if let Some(number) = self.slot_numbers[slot] {
                self.line(format!("%{number} = {}", self.alloca(self.ty(data.ty), data.align.bytes())));
            }
        }
        for (index, param) in self.function.params.iter().enumerate() {
            let Some((ty, _)) = self.w.module.types.as_pointer(param.ty) else { continue };
            if let Some(space) = self.w.borrowed_from(self.function, param) {
                let (align, size) = (param.align.map_or(1, |it| it.bytes()), self.w.module.types.size(ty));
                let copy = self.temporary(self.alloca(self.ty(ty), align));
                let (name, from) = (format!("llvm.memcpy.p5.p{space}.i64"), format!("ptr addrspace({space})"));
                self.line(format!(
                    "call void @{name}(ptr addrspace(5) align {align} {copy}, {from} align {align} {}, i64 {size}, i1 false)",
                    self.params[index]
                ));
                self.declarations
                    .push((name.clone(), format!("declare void @{name}(ptr addrspace(5), {from}, i64, i1)")));
                self.params[index] = copy;
            }
        }
        for sampler in self.samplers.clone() {
            let constants = &self.w.module.constants;
            let flags = Operand { ty: Type::I32, text: constants.bits(sampler).unwrap_or(0).to_string() };
            let call = self.call_named("__translate_sampler_initializer", constants.type_of(sampler), &[&flags]);
            self.line(format!("%.sampler{} = {call}", sampler.index()));
        }
    }

    /// Private memory for the writer's own use.
    pub fn room(&mut self, ty: &str, align: u64) -> String {
        let name = format!("%{}", self.fresh());
        self.rooms += &format!("  {name} = {}\n", self.alloca(ty, align));
        name
    }

    fn alloca(&self, ty: &str, align: u64) -> String {
        let space = match self.w.target.space_number(AddressSpace::Private) {
            0 => String::new(),
            number => format!(", addrspace({number})"),
        };
        format!("alloca {ty}, align {align}{space}")
    }

    fn statement(&mut self, inst: Inst) -> Result<(), String> {
        let text = match self.names[inst] {
            Name::Same(_) => return Ok(()),
            Name::None => self.instruction(inst)?,
            Name::Number(number) => format!("%{number} = {}", self.instruction(inst)?),
        };
        if !text.is_empty() {
            self.line(text);
        }
        Ok(())
    }

    fn terminator(&mut self, block: Block) {
        let label = |block: Block| format!("label %{}", self.block_numbers[block].unwrap_or(0));
        let mut text = match self.body.blocks[block].terminator {
            Terminator::Jump(to) => format!("br {}", label(to)),
            Terminator::Branch { cond, if_true, if_false } => {
                format!("br {}, {}, {}", self.typed(cond), label(if_true), label(if_false))
            }
            Terminator::Switch { value, default, cases } => {
                let ty = self.type_of(value);
                let mut text = format!("switch {}, {} [", self.typed(value), label(default));
                for case in &self.body.cases[cases] {
                    _ = write!(text, "\n    {} ", self.ty(ty));
                    scalar(&mut text, ty, case.value);
                    _ = write!(text, ", {}", label(case.block));
                }
                text + "\n  ]"
            }
            Terminator::Return(Some(value)) => format!("ret {}", self.typed(value)),
            Terminator::Return(None) => "ret void".to_owned(),
            Terminator::Unreachable => "unreachable".to_owned(),
        };
        let back_edges = self.body.successors(block).filter(|&to| self.block_numbers[to] <= self.block_numbers[block]);
        if let Some((header, hint)) = back_edges.filter_map(|to| Some((to, self.body.blocks[to].loop_hint?))).next() {
            _ = write!(text, ", !llvm.loop !{}", self.loop_node(header, hint));
        }
        self.line(text);
    }

    fn loop_node(&mut self, header: Block, hint: LoopHint) -> usize {
        *self.loop_nodes.entry(header).or_insert_with(|| {
            let hint = self.w.tuple([match hint {
                LoopHint::Unroll => "!\"llvm.loop.unroll.enable\"".to_owned(),
                LoopHint::UnrollBy(count) => format!("!\"llvm.loop.unroll.count\", i32 {count}"),
                LoopHint::DontUnroll => "!\"llvm.loop.unroll.disable\"".to_owned(),
            }]);
            self.w.metadata.distinct(|own| format!("distinct !{{!{own}, {hint}}}"))
        })
    }

    pub fn line(&mut self, text: impl Display) {
        _ = writeln!(self.out, "  {text}{}", self.location);
    }

    /// A name that no other value or block has.
    pub fn fresh(&mut self) -> String {
        self.temporaries += 1;
        format!(".{}", self.temporaries)
    }

    /// Writes an instruction on the way to a result, and gives its name.
    pub fn temporary(&mut self, instruction: impl Display) -> String {
        let name = format!("%{}", self.fresh());
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    /// The same, as an operand.
    pub fn bind(&mut self, ty: Type, instruction: impl Display) -> Operand {
        Operand { ty, text: self.temporary(instruction) }
    }

    pub fn ty(&self, ty: Type) -> &str {
        &self.w.type_names[ty]
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.w.module.constants, value)
    }

    fn resolve(&self, value: Value) -> Value {
        match value.as_inst().map(|inst| self.names[inst]) {
            Some(Name::Same(same)) => same,
            _ => value,
        }
    }

    pub fn value(&self, value: Value) -> String {
        match self.resolve(value).kind() {
            ValueKind::Inst(inst) => match self.names[inst] {
                Name::Number(number) => format!("%{number}"),
                Name::None | Name::Same(_) => "undef".to_owned(),
            },
            ValueKind::Param(index) => self.params[index].clone(),
            ValueKind::Slot(slot) => format!("%{}", self.slot_numbers[slot].unwrap_or(0)),
            ValueKind::Const(constant) if self.samplers.binary_search(&constant).is_ok() => {
                format!("%.sampler{}", constant.index())
            }
            ValueKind::Const(constant) => {
                let mut text = String::new();
                self.w.constant(&mut text, constant);
                text
            }
        }
    }

    pub fn typed(&self, value: Value) -> String {
        format!("{} {}", self.ty(self.type_of(value)), self.value(value))
    }

    pub fn operand(&self, value: Value) -> Operand {
        Operand { ty: self.type_of(value), text: self.value(value) }
    }

    /// An operand after its type.
    pub fn show(&self, operand: &Operand) -> String {
        format!("{} {}", self.ty(operand.ty), operand.text)
    }

    /// The bits of a value that is a scalar constant.
    pub fn known(&self, value: Value) -> Option<u64> {
        self.w.module.constants.bits(value.as_const()?)
    }

    /// The text of a call to a function that the module need not have declared.
    pub fn call_named(&mut self, name: &str, result: Type, args: &[&Operand]) -> String {
        let args: Vec<_> = args.iter().map(|arg| (self.ty(arg.ty).to_owned(), arg.text.clone())).collect();
        self.call_spelled(name, result, &args)
    }

    /// The same, from the text of each argument's type and value.
    pub fn call_spelled(&mut self, name: &str, result: Type, args: &[(String, String)]) -> String {
        let convention = if name.starts_with("llvm.") { "" } else { self.w.convention(false) };
        let callee = format!("{convention}{} @{name}", self.ty(result));
        let types = args.iter().map(|(ty, _)| &ty[..]).collect::<Vec<_>>().join(", ");
        self.declarations.push((name.to_owned(), format!("declare {callee}({types})")));
        format!(
            "call {callee}({})",
            args.iter().map(|(ty, value)| format!("{ty} {value}")).collect::<Vec<_>>().join(", ")
        )
    }
}

fn unsupported(span: Span, what: String) -> Box<Diagnostic> {
    let mut error = Diagnostic::error(span, format!("{what} is not supported in LLVM IR for this target"));
    error.help("compile to SPIR-V, with --target=spirv64");
    Box::new(error)
}
