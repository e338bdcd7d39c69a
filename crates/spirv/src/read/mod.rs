//! Reads a SPIR-V module, from any producer, into the IR.
//!
//! The bytes are trusted in nothing. Each id is checked as it is used, and the operands of each intrinsic as it is
//! made. The types of plain instructions and the rules of SSA are left to the IR's verifier, so until that has run,
//! nothing here may lean on them. Time and memory are linear in the size of the module.

/// Returns a [`ReadError`] with this message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::read::ReadError(format!($($message)+)))
    };
}

mod builtin;
mod constant;
mod decoration;
mod function;
mod group;
mod ids;
mod image;
mod inst;
mod kernel;
mod memory;
mod signature;
pub mod stream;
mod sync;
mod types;

use std::fmt;

use oxcl_base::Target;
use oxcl_ir::{Module, Reach};
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op};

use self::{
    ids::{Entry, Ids},
    kernel::EntryPoints,
    stream::{Binary, Instruction, Operands},
    types::TypeNotes,
};

/// Why a module was refused, in one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(String);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read this SPIR-V: {}", self.0)
    }
}

impl std::error::Error for ReadError {}

type Result<T> = std::result::Result<T, ReadError>;

/// A constant that the application may set before it builds the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    pub id: u32,
    /// In bytes; 1 for a `bool`.
    pub size: u32,
}

/// Lists the specialisation constants. Of the rest of the module it checks only that it is a run of instructions.
pub fn spec_constants(bytes: &[u8]) -> Result<Vec<SpecConstant>> {
    let binary = Binary::new(bytes)?;
    let (mut spec_ids, mut sizes, mut found) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
    for Instruction { op, operands, .. } in binary.instructions() {
        match (op, operands) {
            (Op::Decorate, &[target, kind, id]) if kind == Decoration::SpecId as u32 => _ = spec_ids.insert(target, id),
            (Op::TypeInt | Op::TypeFloat, &[ty, bits, ..]) => _ = sizes.insert(ty, bits / 8),
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, [ty, result, ..]) => {
                let size = sizes.get(ty).copied().unwrap_or(1);
                found.extend(spec_ids.get(result).map(|&id| SpecConstant { id, size }));
            }
            _ => {}
        }
    }
    Ok(found)
}

/// Reads a module in either byte order. `specialization` pairs the ids of specialisation constants with the bits
/// of their values. The IR's verifier accepts the result, and no kernel in it recurses.
pub fn read(bytes: &[u8], specialization: &[(u32, u64)]) -> Result<Module> {
    let binary = Binary::new(bytes)?;
    let instructions: Vec<_> = binary.instructions().collect();
    let (head, functions) = instructions.split_at(
        instructions.iter().position(|instruction| instruction.op == Op::Function).unwrap_or(instructions.len()),
    );
    let mut reader = Reader {
        module: Module::new(&target(head)?),
        ids: Ids::new(binary.bound),
        type_notes: TypeNotes::new(head),
        entry_points: EntryPoints::default(),
        specialization: specialization.iter().copied().collect(),
    };
    for instruction in head {
        instruction.read(|op, operands| reader.module_instruction(op, operands))?;
    }
    reader.functions(functions)?;
    reader.kernels()?;

    let module = reader.module;
    if let Err(error) = oxcl_ir::verify(&module) {
        refuse!("{}: {}", error.rule, error.place);
    }
    match Reach::new(&module).walk_kernel_calls(&module, |_, _| {}).into_iter().next() {
        Some(recursion) => Err(ReadError(recursion.message)),
        None => Ok(module),
    }
}

fn target(head: &[Instruction<'_>]) -> Result<Target> {
    let Some(model) = head.iter().find(|instruction| instruction.op == Op::MemoryModel) else {
        refuse!("it has no OpMemoryModel");
    };
    let [addressing, memory] = Operands(model.operands).words()?;
    let triple = match (AddressingModel::from_u32(addressing), MemoryModel::from_u32(memory)) {
        (Some(AddressingModel::Physical32), Some(MemoryModel::OpenCL)) => "spirv32",
        (Some(AddressingModel::Physical64), Some(MemoryModel::OpenCL)) => "spirv64",
        _ => refuse!("it is not for OpenCL, which needs the Physical32 or Physical64 model; is it a shader?"),
    };
    Ok(Target::from_triple(triple).expect("both triples are known"))
}

struct Reader {
    module: Module,
    ids: Ids,
    type_notes: TypeNotes,
    entry_points: EntryPoints,
    specialization: FxHashMap<u32, u64>,
}

impl Reader {
    /// An instruction before the first function.
    fn module_instruction(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        match op {
            Op::Capability => check_capability(operands.word()?),
            Op::ExtInstImport => {
                let id = operands.word()?;
                let entry = match &*operands.text()? {
                    "OpenCL.std" => Entry::OpenClSet,
                    "DebugInfo" | "OpenCL.DebugInfo.100" | "SPIRV.debug" => Entry::IgnoredSet,
                    name if name.starts_with("NonSemantic.") => Entry::IgnoredSet,
                    name => refuse!("the instruction set {name:?} is not supported"),
                };
                self.ids.define(id, entry)
            }
            Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId | Op::String => {
                self.entry_points.note(op, operands)
            }
            Op::Name | Op::Decorate | Op::DecorateId | Op::GroupDecorate => self.ids.decorations.note(op, operands),
            Op::Variable => self.global(operands),
            // What an extension adds shows in capabilities and instructions.
            Op::Extension | Op::MemoryModel | Op::DecorationGroup | Op::DecorateString => Ok(()),
            Op::MemberDecorate | Op::MemberDecorateString | Op::GroupMemberDecorate => Ok(()),
            _ if op.is_debug() || self.ids.has_no_meaning(op, operands) => Ok(()),
            _ if op.is_type() || op == Op::TypeForwardPointer => self.declare_type(op, operands),
            _ => self.constant(op, operands),
        }
    }
}

/// A capability that is not listed might change what a known instruction means.
fn check_capability(number: u32) -> Result<()> {
    use Capability::*;
    #[rustfmt::skip]
    const SUPPORTED: &[Capability] = &[
        Addresses, Linkage, Kernel, Vector16, Float16Buffer, Float16, Float64, Int64, Int64Atomics, Int16, Int8,
        GenericPointer, ImageBasic, ImageReadWrite, ImageMipmap, LiteralSampler, Sampled1D, Image1D, SampledBuffer,
        ImageBuffer, Pipes, Groups, DeviceEnqueue, SubgroupDispatch, GroupNonUniform, GroupNonUniformVote,
        GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative,
        GroupNonUniformClustered, GroupNonUniformRotateKHR, GroupUniformArithmeticKHR, UniformDecoration, DotProduct,
        DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked, BitInstructions, ExpectAssumeKHR,
        ShaderClockKHR, AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat16MinMaxEXT,
        AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT, SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL,
        SubgroupImageBlockIOINTEL, SplitBarrierINTEL, UnstructuredLoopControlsINTEL, OptNoneEXT,
    ];
    match Capability::from_u32(number) {
        Some(capability) if SUPPORTED.contains(&capability) => Ok(()),
        Some(capability) => refuse!("the capability {capability:?} is not supported"),
        None => refuse!("the capability {number} is unknown"),
    }
}
