//! Names and decorations, which come before the ids that they describe.

use oxcl_ir::{Align, Flags, Linkage, ParamFlags, Rounding};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, FPFastMathMode, LinkageType, Op};

use super::{
    Result,
    stream::{Operands, known},
};
use crate::opcodes::{FAST_MATH_MODES, PARAMETER_ATTRIBUTES};

#[derive(Clone, Copy, Default)]
pub struct Decorations {
    pub flags: Flags,
    pub param_flags: ParamFlags,
    pub align: Option<Align>,
    pub rounding: Option<Rounding>,
    pub builtin: Option<BuiltIn>,
    pub spec_id: Option<u32>,
    pub is_saturated: bool,
    pub is_packed: bool,
    pub is_constant: bool,
    pub is_volatile: bool,
}

#[derive(Default)]
pub struct DecorationTable {
    decorations: FxHashMap<u32, Decorations>,
    names: FxHashMap<u32, String>,
    symbols: FxHashMap<u32, (String, Linkage)>,
}

impl DecorationTable {
    #[inline]
    pub fn of(&self, id: u32) -> Decorations {
        self.decorations.get(&id).copied().unwrap_or_default()
    }

    /// The name for people to read, or an empty one.
    pub fn take_name(&mut self, id: u32) -> String {
        self.names.remove(&id).unwrap_or_default()
    }

    pub fn take_symbol(&mut self, id: u32) -> (String, Linkage) {
        self.symbols.remove(&id).unwrap_or_else(|| (self.take_name(id), Linkage::Internal))
    }

    pub fn note(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        let id = operands.word()?;
        match op {
            Op::Name => _ = self.names.insert(id, operands.text()?),
            Op::Decorate => self.decorate(id, operands)?,
            Op::GroupDecorate => {
                let group = self.of(id);
                operands.0.iter().for_each(|&target| self.decorations.entry(target).or_default().add(group));
            }
            // Those that take ids are all hints.
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, id: u32, mut operands: Operands<'_>) -> Result<()> {
        let decoration = known(Decoration::from_u32, operands.word()?)?;
        let it = self.decorations.entry(id).or_default();
        match decoration {
            Decoration::NoSignedWrap => it.flags |= Flags::NO_SIGNED_WRAP,
            Decoration::NoUnsignedWrap => it.flags |= Flags::NO_UNSIGNED_WRAP,
            Decoration::FPFastMathMode => it.flags |= fast_math(FPFastMathMode::from_bits_retain(operands.word()?)),
            Decoration::FuncParamAttr => {
                let attribute = operands.word()?;
                it.param_flags.extend(PARAMETER_ATTRIBUTES.iter().find(|row| row.1 as u32 == attribute).map(|it| it.0));
            }
            Decoration::Restrict => it.param_flags |= ParamFlags::NO_ALIAS,
            Decoration::Alignment => it.align = alignment(operands.word()?)?,
            Decoration::FPRoundingMode => it.rounding = Some(rounding(operands.word()?)?),
            Decoration::BuiltIn => it.builtin = Some(known(BuiltIn::from_u32, operands.word()?)?),
            Decoration::SpecId => it.spec_id = Some(operands.word()?),
            Decoration::SaturatedConversion => it.is_saturated = true,
            Decoration::CPacked => it.is_packed = true,
            Decoration::Constant => it.is_constant = true,
            Decoration::Volatile => it.is_volatile = true,
            Decoration::LinkageAttributes => {
                let name = operands.text()?;
                let linkage = match known(LinkageType::from_u32, operands.word()?)? {
                    LinkageType::Export => Linkage::Exported,
                    LinkageType::Import => Linkage::Imported,
                    LinkageType::LinkOnceODR => Linkage::LinkOnce,
                };
                self.symbols.insert(id, (name, linkage));
            }
            // The others are hints, or need a capability that is refused.
            _ => {}
        }
        Ok(())
    }
}

impl Decorations {
    fn add(&mut self, other: Self) {
        *self = Self {
            flags: self.flags | other.flags,
            param_flags: self.param_flags | other.param_flags,
            align: self.align.max(other.align),
            rounding: self.rounding.or(other.rounding),
            builtin: self.builtin.or(other.builtin),
            spec_id: self.spec_id.or(other.spec_id),
            is_saturated: self.is_saturated | other.is_saturated,
            is_packed: self.is_packed | other.is_packed,
            is_constant: self.is_constant | other.is_constant,
            is_volatile: self.is_volatile | other.is_volatile,
        };
    }
}

/// Producers write 0 where they know none.
pub fn alignment(bytes: u32) -> Result<Option<Align>> {
    match bytes {
        0 => Ok(None),
        _ if bytes.is_power_of_two() => Ok(Some(Align::new(bytes.into()))),
        _ => refuse!("the alignment {bytes} is no power of two"),
    }
}

/// The IR numbers the modes as SPIR-V does.
pub fn rounding(mode: u32) -> Result<Rounding> {
    known(|mode| Rounding::from_operand(mode.into()), mode)
}

fn fast_math(mode: FPFastMathMode) -> Flags {
    if mode.contains(FPFastMathMode::FAST) {
        return Flags::FAST;
    }
    FAST_MATH_MODES.iter().filter(|row| mode.contains(row.1)).map(|row| row.0).collect()
}
