//! Prints what the writer wrote as assembly text, from which `spirv-as` makes the same words again.
//!
//! An operand is an id unless [`operand_kinds`] says otherwise. It knows only the instructions that the writer uses.

use std::fmt::{Debug, Write};

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, OpenclStd100Op as Std};

use crate::{opcodes::GROUP_ARITHMETIC, read::stream::Operands};

#[derive(Clone, Copy)]
enum Kind {
    Id,
    Number,
    Text,
    /// A member of an enumeration.
    Named(fn(u32) -> String),
    /// Bits, with the name of each from the lowest up.
    Mask(&'static [&'static str]),
}

macro_rules! named {
    ($enumeration:ident) => {
        Kind::Named(|word| name(spirv::$enumeration::from_u32(word)))
    };
}

fn name(member: Option<impl Debug>) -> String {
    format!("{:?}", member.expect("the writer uses members that exist"))
}

const ACCESS: Kind = Kind::Mask(&["Volatile", "Aligned"]);
const IMAGE_OPERANDS: Kind =
    Kind::Mask(&["", "Lod", "Grad", "", "", "", "Sample", "", "", "", "", "", "SignExtend", "ZeroExtend"]);

/// The kinds of the operands after the result. The last one stands for all that follow it.
fn operand_kinds(op: Op, operands: &[u32]) -> &'static [Kind] {
    use Kind::{Id, Mask, Named, Number, Text};
    match op {
        Op::Capability => &[named!(Capability)],
        Op::Extension | Op::ExtInstImport | Op::String | Op::TypeOpaque => &[Text],
        Op::MemoryModel => &[named!(AddressingModel), named!(MemoryModel)],
        Op::EntryPoint => &[named!(ExecutionModel), Id, Text, Id],
        Op::ExecutionMode => &[Id, named!(ExecutionMode), Number],
        Op::Source => &[named!(SourceLanguage), Number],
        Op::Name => &[Id, Text],
        Op::Decorate => match Decoration::from_u32(operands[1]) {
            Some(Decoration::BuiltIn) => &[Id, named!(Decoration), named!(BuiltIn)],
            Some(Decoration::FuncParamAttr) => &[Id, named!(Decoration), named!(FunctionParameterAttribute)],
            Some(Decoration::FPRoundingMode) => &[Id, named!(Decoration), named!(FPRoundingMode)],
            Some(Decoration::FPFastMathMode) => {
                &[Id, named!(Decoration), Mask(&["NotNaN", "NotInf", "NSZ", "AllowRecip", "Fast"])]
            }
            Some(Decoration::LinkageAttributes) => &[Id, named!(Decoration), Text, named!(LinkageType)],
            _ => &[Id, named!(Decoration), Number],
        },
        Op::TypeInt | Op::TypeFloat => &[Number],
        Op::TypePointer | Op::Variable => &[named!(StorageClass), Id],
        Op::TypeForwardPointer | Op::GenericCastToPtrExplicit => &[Id, named!(StorageClass)],
        Op::TypeImage => {
            const DIM: Kind = Named(|word| name(spirv::Dim::from_u32(word)).replace("Dim", ""));
            &[Id, DIM, Number, Number, Number, Number, named!(ImageFormat), named!(AccessQualifier)]
        }
        Op::TypePipe => &[named!(AccessQualifier)],
        Op::ConstantSampler => &[named!(SamplerAddressingMode), Number, named!(SamplerFilterMode)],
        Op::SpecConstantOp => &[named!(Op), Id],
        Op::Function => &[Mask(&["Inline", "DontInline", "Pure", "Const"]), Id],
        Op::Line | Op::TypeVector | Op::CompositeExtract => &[Id, Number],
        Op::CompositeInsert | Op::VectorShuffle => &[Id, Id, Number],
        Op::Load => &[Id, ACCESS, Number],
        Op::Store => &[Id, Id, ACCESS, Number],
        Op::CopyMemorySized => &[Id, Id, Id, ACCESS, Number],
        Op::ImageRead | Op::ImageSampleExplicitLod => &[Id, Id, IMAGE_OPERANDS, Id],
        Op::ImageWrite => &[Id, Id, Id, IMAGE_OPERANDS, Id],
        Op::LoopMerge => &[Id, Id, Mask(&["Unroll", "DontUnroll", "", "", "", "", "", "", "PartialCount"]), Number],
        Op::ExtInst => match Std::from_u32(operands[1]) {
            Some(Std::vloadn | Std::vload_halfn | Std::vloada_halfn) => &[Id, named!(OpenclStd100Op), Id, Id, Number],
            Some(Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r) => {
                &[Id, named!(OpenclStd100Op), Id, Id, Id, named!(FPRoundingMode)]
            }
            _ => &[Id, named!(OpenclStd100Op), Id],
        },
        Op::SDot | Op::UDot | Op::SUDot => &[Id, Id, named!(PackedVectorFormat)],
        Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => &[Id, Id, Id, named!(PackedVectorFormat)],
        _ if op == Op::GroupNonUniformBallotBitCount || GROUP_ARITHMETIC.iter().any(|it| it.2 == op || it.3 == op) => {
            &[Id, named!(GroupOperation), Id]
        }
        _ => &[Id],
    }
}

/// Whether `op` defines an id. It is right for the instructions that the writer uses.
#[rustfmt::skip]
fn has_result(op: Op) -> bool {
    use Op::*;
    !matches!(op,
        Capability | Extension | MemoryModel | EntryPoint | ExecutionMode | Source | Name | Line | Decorate
        | TypeForwardPointer | FunctionEnd | LoopMerge | Branch | BranchConditional | Switch | Return | ReturnValue
        | Unreachable | Store | CopyMemorySized | ImageWrite | AtomicStore | MemoryBarrier | ControlBarrier
        | ControlBarrierArriveINTEL | ControlBarrierWaitINTEL | GroupWaitEvents | CommitReadPipe | CommitWritePipe
        | GroupCommitReadPipe | GroupCommitWritePipe | RetainEvent | ReleaseEvent | SetUserEventStatus
        | CaptureEventProfilingInfo | SubgroupBlockWriteINTEL | SubgroupImageBlockWriteINTEL)
}

/// The assembly text of words that [`write`](crate::write) gave.
pub fn disassemble(words: &[u32]) -> String {
    let (version, bound) = (words[1] >> 8 & 0xff, words[3]);
    let mut printer = Printer { text: String::with_capacity(8 * words.len()), scalars: FxHashMap::default() };
    _ = writeln!(printer.text, "; SPIR-V\n; Version: 1.{version}\n; Bound: {bound}");
    let mut rest = &words[5..];
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at(first as usize >> 16);
        printer.instruction(Op::from_u32(first & 0xffff).expect("the opcode exists"), &instruction[1..]);
    }
    printer.text
}

struct Printer {
    text: String,
    /// For each scalar type and each value of one, its width and whether it is a float.
    scalars: FxHashMap<u32, (u32, bool)>,
}

impl Printer {
    fn instruction(&mut self, op: Op, words: &[u32]) {
        let (mut scalar, mut operands) = (None, Operands(words));
        match *words {
            _ if !has_result(op) => _ = write!(self.text, "Op{op:?}"),
            [id, ref rest @ ..] if op.is_type() || matches!(op, Op::ExtInstImport | Op::String | Op::Label) => {
                if let (Op::TypeInt | Op::TypeFloat, &[width, ..]) = (op, rest) {
                    self.scalars.insert(id, (width, op == Op::TypeFloat));
                }
                operands.0 = rest;
                _ = write!(self.text, "%{id} = Op{op:?}");
            }
            _ => {
                let [ty, id] = operands.words().expect("it has a type and a result");
                scalar = self.scalars.get(&ty).copied();
                self.scalars.extend(scalar.map(|scalar| (id, scalar)));
                _ = write!(self.text, "%{id} = Op{op:?} %{ty}");
            }
        }
        match (op, scalar) {
            (Op::Constant, Some(scalar)) => self.literal(scalar, &mut operands),
            (Op::Switch, _) => {
                let scalar = self.scalars[&words[0]];
                (0..2).for_each(|_| self.operand(Kind::Id, &mut operands));
                while !operands.0.is_empty() {
                    self.literal(scalar, &mut operands);
                    self.operand(Kind::Id, &mut operands);
                }
            }
            _ => {
                let mut kinds = operand_kinds(op, operands.0);
                while !operands.0.is_empty() {
                    self.operand(kinds[0], &mut operands);
                    kinds = &kinds[usize::from(kinds.len() > 1)..];
                }
            }
        }
        self.text.push('\n');
    }

    fn operand(&mut self, kind: Kind, operands: &mut Operands<'_>) {
        let word = operands.0[0];
        _ = match kind {
            Kind::Text => {
                let text = operands.text().expect("a string has an end");
                _ = write!(self.text, " \"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
                return;
            }
            Kind::Id => write!(self.text, " %{word}"),
            Kind::Number => write!(self.text, " {word}"),
            Kind::Named(name) => write!(self.text, " {}", name(word)),
            Kind::Mask(_) if word == 0 => write!(self.text, " None"),
            Kind::Mask(names) => {
                let set = names.iter().enumerate().filter(|&(bit, _)| word >> bit & 1 == 1).map(|(_, &name)| name);
                write!(self.text, " {}", set.collect::<Vec<_>>().join("|"))
            }
        };
        operands.optional();
    }

    fn literal(&mut self, (width, is_float): (u32, bool), operands: &mut Operands<'_>) {
        let bits = operands.number(width).expect("a literal is as wide as its type");
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        _ = match width {
            _ if !is_float || bits == 0 => write!(self.text, " {bits}"),
            32 if single.is_normal() => write!(self.text, " {single:?}"),
            64 if double.is_normal() => write!(self.text, " {double:?}"),
            _ => write!(self.text, " {}", hexadecimal_float(width, bits)),
        };
    }
}

/// The assembler spells infinities and NaNs as if the largest exponent were an ordinary one.
fn hexadecimal_float(width: u32, bits: u64) -> String {
    let (digits, bias) = match width {
        16 => (10, 15),
        32 => (23, 127),
        _ => (52, 1023),
    };
    let sign = if bits >> (width - 1) == 1 { "-" } else { "" };
    let (exponent, fraction) = ((bits >> digits) as i32 & (2 * bias + 1), bits << (64 - digits));
    let (fraction, exponent) = match (exponent, fraction.leading_zeros()) {
        (0, 64) => return format!("{sign}0x0p+0"),
        (0, zeros) => (fraction << zeros << 1, -bias - zeros as i32),
        _ => (fraction, exponent - bias),
    };
    let fraction = format!(".{fraction:016x}");
    format!("{sign}0x1{}p{exponent:+}", fraction.trim_end_matches('0').trim_end_matches('.'))
}
