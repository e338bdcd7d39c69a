//! The machines that oxcl compiles for, as far as the language can tell them apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    Generic,
    /// `__attribute__((address_space(N)))`: the target's own number.
    Numbered(u8),
}

impl fmt::Display for AddressSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Private => f.write_str("private"),
            Self::Global => f.write_str("global"),
            Self::Constant => f.write_str("constant"),
            Self::Local => f.write_str("local"),
            Self::Generic => f.write_str("generic"),
            Self::Numbered(number) => write!(f, "__attribute__((address_space({number})))"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    Spirv,
    Spir,
    Amdgcn,
    R600,
    Nvptx,
    X86,
    Aarch64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub arch: Arch,
    /// The width of `size_t`, and of the widest pointer.
    pub address_bits: u8,
    /// The normalised triple.
    pub triple: String,
    /// The minor number of the SPIR-V version, if the triple fixes one.
    pub spirv_minor: Option<u8>,
    /// `-mcpu`.
    pub cpu: Option<String>,
    /// `-target-feature`, each with its `+` or `-`.
    pub features: Vec<String>,
}

impl Default for Target {
    fn default() -> Self {
        let triple = "spirv64-unknown-unknown".to_owned();
        Self { arch: Arch::Spirv, address_bits: 64, triple, spirv_minor: None, cpu: None, features: Vec::new() }
    }
}

impl Target {
    pub fn pointer_bits(&self, space: AddressSpace) -> u8 {
        match (self.arch, space) {
            (Arch::Amdgcn, AddressSpace::Private | AddressSpace::Local | AddressSpace::Numbered(2 | 3 | 5 | 6)) => 32,
            _ => self.address_bits,
        }
    }
}
