//! The capabilities, extensions and version that a module needs.

use spirv::{Capability, Op};

use crate::write::section::Section;

#[derive(Default)]
pub struct Needs {
    capabilities: Vec<Capability>,
    /// The minor number of the lowest version that serves, or of the version that the target fixes.
    pub minor: u8,
}

/// How a capability enters SPIR-V.
enum Origin {
    Core(u8),
    Extension(&'static str),
    /// By an extension, which a later version took in.
    Promoted(&'static str, u8),
    /// By an extension of the given version.
    Extending(&'static str, u8),
}

fn origin(capability: Capability) -> Origin {
    use Capability::*;
    match capability {
        SubgroupDispatch => Origin::Core(1),
        GroupNonUniform
        | GroupNonUniformVote
        | GroupNonUniformArithmetic
        | GroupNonUniformBallot
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleRelative
        | GroupNonUniformClustered => Origin::Core(3),
        GroupNonUniformRotateKHR => Origin::Extending("SPV_KHR_subgroup_rotate", 3),
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
            Origin::Promoted("SPV_KHR_integer_dot_product", 6)
        }
        BitInstructions => Origin::Extension("SPV_KHR_bit_instructions"),
        GroupUniformArithmeticKHR => Origin::Extension("SPV_KHR_uniform_group_instructions"),
        ShaderClockKHR => Origin::Extension("SPV_KHR_shader_clock"),
        AtomicFloat16AddEXT => Origin::Extension("SPV_EXT_shader_atomic_float16_add"),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => Origin::Extension(ATOMIC_FLOAT_ADD),
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            Origin::Extension("SPV_EXT_shader_atomic_float_min_max")
        }
        SubgroupShuffleINTEL | SubgroupBufferBlockIOINTEL | SubgroupImageBlockIOINTEL => {
            Origin::Extension("SPV_INTEL_subgroups")
        }
        SplitBarrierINTEL => Origin::Extension("SPV_INTEL_split_barrier"),
        _ => Origin::Core(0),
    }
}

const ATOMIC_FLOAT_ADD: &str = "SPV_EXT_shader_atomic_float_add";

/// The minor number of the first version in which `capability` can be declared.
pub fn first_minor(capability: Capability) -> u8 {
    match origin(capability) {
        Origin::Core(minor) | Origin::Extending(_, minor) => minor,
        Origin::Extension(_) | Origin::Promoted(..) => 0,
    }
}

impl Needs {
    pub fn add(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            self.minor = self.minor.max(first_minor(capability));
        }
    }

    /// The module's `OpCapability` and `OpExtension` instructions.
    pub fn declare(&self, link_once: bool) -> Section {
        let mut section = Section::default();
        let mut capabilities = self.capabilities.clone();
        capabilities.sort();
        let mut extensions = Vec::from_iter(link_once.then_some("SPV_KHR_linkonce_odr"));
        for capability in capabilities {
            section.add(Op::Capability, &[capability as u32]);
            match origin(capability) {
                Origin::Core(_) => {}
                Origin::Promoted(_, minor) if minor <= self.minor => {}
                Origin::Extension(name) | Origin::Promoted(name, _) | Origin::Extending(name, _) => {
                    extensions.push(name)
                }
            }
            // That extension only adds a capability to the instruction of this one.
            extensions.extend((capability == Capability::AtomicFloat16AddEXT).then_some(ATOMIC_FLOAT_ADD));
        }
        extensions.sort_unstable();
        extensions.dedup();
        extensions.iter().for_each(|name| section.add_with_text(Op::Extension, &[], name, &[]));
        section
    }
}
