//! The first tier: Cranelift turns the flat form into scalar code, with no optimisation.
//!
//! Functions call each other through a table, so the code has no relocations.

mod inst;
mod support;

use std::sync::OnceLock;

use cranelift_codegen::{
    control::ControlPlane,
    ir::{self as clif, AbiParam, BlockArg, InstBuilder, Signature, types},
    isa::{CallConv, OwnedTargetIsa},
    settings::{self, Configurable},
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use memmap2::MmapMut;
use oxcl_base::Arena;
use rustc_hash::FxHashMap;

use crate::{
    Error,
    code::Code,
    context::Needs,
    flat::{Block, Exit, Function, FunctionId, Graph, Reg, Scalar, Unit},
};

/// Cranelift aligns its stack frames to this and no more.
pub const STACK_ALIGN: u64 = 16;

fn target() -> Result<&'static OwnedTargetIsa, Error> {
    static TARGET: OnceLock<Result<OwnedTargetIsa, String>> = OnceLock::new();
    let make = || {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("enable_multi_ret_implicit_sret", "true"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
    };
    TARGET.get_or_init(make).as_ref().map_err(|error| Error::Compile(error.clone()))
}

/// Needs a unit in work-group form that is still in SSA form.
pub fn compile(unit: &Unit, needs: Needs) -> Result<Code, Error> {
    let target = target()?;
    let mut table: Box<[usize]> = vec![0; unit.functions.len()].into();
    let (mut context, mut builder_context) = (cranelift_codegen::Context::new(), FunctionBuilderContext::new());
    let mut bytes = Vec::new();
    for (id, function) in unit.functions.iter_enumerated() {
        context.clear();
        let params = function.params.iter().map(|&param| function.scalar(param));
        context.func.signature = signature(target.default_call_conv(), params, function.results.iter().copied());
        let b = FunctionBuilder::new(&mut context.func, &mut builder_context);
        let values = vec![None; function.regs.len()].into();
        let (blocks, constants) = Default::default();
        let mut translator = Translator { b, function, table: table.as_ptr() as usize, values, blocks, constants };
        translator.run();
        translator.b.finalize(target.frontend_config());

        let compiled = context.compile(&**target, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| Error::Compile(format!("Cranelift: {:?}", error.inner)))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err(Error::Compile("this processor lacks an instruction that the kernel needs".into()));
        }
        bytes.resize(bytes.len().next_multiple_of(64), 0);
        table[id.index()] = bytes.len();
        bytes.extend(compiled.code_buffer());
    }
    let mut memory = MmapMut::map_anon(bytes.len()).map_err(|_| Error::OutOfMemory)?;
    memory.copy_from_slice(&bytes);
    let entry = table[FunctionId::KERNEL.index()];
    table.iter_mut().for_each(|offset| *offset += memory.as_ptr() as usize);
    Code::new(memory, entry, needs, table)
}

fn machine_type(ty: Scalar) -> clif::Type {
    match ty {
        Scalar::Bool | Scalar::I8 => types::I8,
        Scalar::I16 => types::I16,
        Scalar::I32 => types::I32,
        Scalar::I64 | Scalar::Ptr => types::I64,
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
    }
}

fn signature(
    call_conv: CallConv,
    params: impl Iterator<Item = Scalar>,
    results: impl Iterator<Item = Scalar>,
) -> Signature {
    let abi = |ty: Scalar| AbiParam::new(machine_type(ty));
    Signature { params: params.map(abi).collect(), returns: results.map(abi).collect(), call_conv }
}

struct Translator<'a> {
    b: FunctionBuilder<'a>,
    function: &'a Function,
    /// The address of the table of functions.
    table: usize,
    values: Arena<Reg, Option<clif::Value>>,
    blocks: Arena<Block, clif::Block>,
    /// The constants that the current block has made.
    constants: FxHashMap<Reg, clif::Value>,
}

impl Translator<'_> {
    fn run(&mut self) {
        let function = self.function;
        self.blocks = function.blocks.iter().map(|_| self.b.create_block()).collect();
        for (block, data) in function.blocks.iter_enumerated() {
            let params = if block == Block::ENTRY { &function.params[..] } else { &[] };
            for &reg in params.iter().chain(data.phis.iter().map(|phi| &phi.result)) {
                let ty = machine_type(function.scalar(reg));
                self.values[reg] = Some(self.b.append_block_param(self.blocks[block], ty));
            }
        }
        let mut passed: FxHashMap<(Block, Block), Vec<Reg>> = FxHashMap::default();
        for (to, data) in function.blocks.iter_enumerated() {
            let entries = data.phis.iter().flat_map(|phi| &phi.incoming);
            entries.for_each(|&(from, value)| passed.entry((from, to)).or_default().push(value));
        }
        for &block in Graph::new(function).order() {
            self.b.switch_to_block(self.blocks[block]);
            self.constants.clear();
            function.blocks[block].insts.iter().for_each(|inst| self.inst(inst));
            self.exit(&function.blocks[block].exit, |to| passed.get(&(block, to)).map_or(&[], |regs| regs));
        }
        self.b.seal_all_blocks();
    }

    fn value(&mut self, reg: Reg) -> clif::Value {
        let Some(bits) = self.function.known(reg) else {
            return self.values[reg].expect("a definition dominates its uses");
        };
        *self.constants.entry(reg).or_insert_with(|| match self.function.scalar(reg) {
            Scalar::F32 => self.b.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            Scalar::F64 => self.b.ins().f64const(clif::immediates::Ieee64::with_bits(bits)),
            ty => self.b.ins().iconst(machine_type(ty), bits as i64),
        })
    }

    fn block_args(&mut self, regs: &[Reg]) -> Vec<BlockArg> {
        regs.iter().map(|&reg| self.value(reg).into()).collect()
    }

    /// `passed` gives what this block hands to the phis of another.
    fn exit<'r>(&mut self, exit: &Exit, passed: impl Fn(Block) -> &'r [Reg]) {
        match *exit {
            Exit::Jump(to) => {
                let args = self.block_args(passed(to));
                self.b.ins().jump(self.blocks[to], &args);
            }
            Exit::Branch(cond, targets) => {
                let (cond, args) = (self.value(cond), targets.map(|to| self.block_args(passed(to))));
                self.b.ins().brif(cond, self.blocks[targets[0]], &args[0], self.blocks[targets[1]], &args[1]);
            }
            Exit::Switch(value, ref cases, ref targets) => {
                // A switch passes no arguments, so each target is reached through a block of its own.
                let mut stubs: FxHashMap<Block, clif::Block> = FxHashMap::default();
                let mut stub = |to: Block| *stubs.entry(to).or_insert_with(|| self.b.create_block());
                let mut switch = Switch::new();
                cases.iter().zip(targets).for_each(|(&case, &to)| switch.set_entry(case.into(), stub(to)));
                let default = stub(targets[cases.len()]);
                let value = self.value(value);
                switch.emit(&mut self.b, value, default);
                for (to, stub) in stubs {
                    self.b.switch_to_block(stub);
                    self.constants.clear();
                    let args = self.block_args(passed(to));
                    self.b.ins().jump(self.blocks[to], &args);
                }
            }
            Exit::Return(ref results) => {
                let results: Vec<_> = results.iter().map(|&reg| self.value(reg)).collect();
                self.b.ins().return_(&results);
            }
            Exit::Barrier { .. } => unreachable!("the work-group form has no barriers"),
        }
    }
}
