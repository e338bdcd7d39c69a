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

/// The processors of the R600 family before Evergreen, and the later ones.
const R600_CPUS: [&str; 13] =
    ["r600", "r630", "rv610", "rv620", "rv630", "rv635", "rv670", "rs780", "rs880", "rv710", "rv730", "rv740", "rv770"];
const EVERGREEN_CPUS: [&str; 13] = [
    "cedar", "palm", "redwood", "sumo", "sumo2", "juniper", "cypress", "hemlock", "barts", "turks", "caicos", "cayman",
    "aruba",
];

/// The usual spelling of a system that is Windows, with the environment that it implies.
fn as_windows(system: &str) -> Option<&'static str> {
    let names = [("windows", "windows"), ("win32", "windows"), ("mingw", "windows-gnu"), ("cygwin", "windows-cygnus")];
    names.into_iter().find(|(name, _)| system.starts_with(name)).map(|(_, usual)| usual)
}

impl Target {
    /// The architectures that a triple may start with, leaving out versions and other spellings.
    pub const ARCHITECTURES: [&str; 11] =
        ["spirv32", "spirv64", "spir", "spir64", "amdgcn", "r600", "nvptx", "nvptx64", "i686", "x86_64", "aarch64"];

    /// Reads a triple such as `spirv64v1.2` or `amdgcn-amd-amdhsa`.
    pub fn from_triple(triple: &str) -> Option<Self> {
        let mut parts: Vec<&str> = triple.split('-').collect();
        let (name, spirv_minor) = match parts[0].split_once("v1.") {
            Some((name @ ("spirv32" | "spirv64"), minor)) => (name, Some(minor.parse().ok().filter(|&it| it <= 6)?)),
            _ => (parts[0], None),
        };
        let (arch, address_bits) = match name {
            "spirv32" => (Arch::Spirv, 32),
            "spirv64" => (Arch::Spirv, 64),
            "spir" => (Arch::Spir, 32),
            "spir64" => (Arch::Spir, 64),
            "amdgcn" => (Arch::Amdgcn, 64),
            "r600" => (Arch::R600, 32),
            "nvptx" => (Arch::Nvptx, 32),
            "nvptx64" => (Arch::Nvptx, 64),
            "i386" | "i486" | "i586" | "i686" => (Arch::X86, 32),
            "x86_64" | "amd64" => (Arch::X86, 64),
            "aarch64" | "arm64" => (Arch::Aarch64, 64),
            _ => return None,
        };
        // The vendor may be left out before a system.
        let is_system = |part: &str| {
            matches!(part, "linux" | "amdhsa" | "amdpal" | "mesa3d" | "nvcl" | "cuda") || as_windows(part).is_some()
        };
        if parts.get(1).is_some_and(|part| is_system(part)) {
            parts.insert(1, "");
        }
        parts.resize(parts.len().max(3), "");
        if let Some(windows) = as_windows(parts[2]) {
            parts[2] = windows;
        }
        let parts: Vec<&str> = parts.into_iter().map(|part| if part.is_empty() { "unknown" } else { part }).collect();
        Some(Self { arch, address_bits, triple: parts.join("-"), spirv_minor, cpu: None, features: Vec::new() })
    }

    /// The third part of the triple, such as `linux` or `amdhsa`.
    pub fn system(&self) -> &str {
        self.triple.split('-').nth(2).unwrap_or("unknown")
    }

    /// The fourth part, such as `gnu` or `msvc19.33`. It may be empty.
    pub fn environment(&self) -> &str {
        self.triple.split('-').nth(3).unwrap_or("")
    }

    pub fn is_windows(&self) -> bool {
        self.system() == "windows"
    }

    /// `-mcpu` without the features that a target ID such as `gfx90a:xnack+` adds.
    pub fn processor(&self) -> Option<&str> {
        self.cpu.as_deref()?.split(':').next()
    }

    /// Every processor of the R600 family, which no longer grows.
    pub fn r600_processors() -> impl Iterator<Item = &'static str> {
        R600_CPUS.into_iter().chain(EVERGREEN_CPUS)
    }

    pub(crate) fn is_evergreen_or_later(&self) -> bool {
        self.processor().is_some_and(|cpu| EVERGREEN_CPUS.contains(&cpu))
    }

    pub fn pointer_bits(&self, space: AddressSpace) -> u8 {
        match (self.arch, space) {
            (Arch::Amdgcn, AddressSpace::Private | AddressSpace::Local | AddressSpace::Numbered(2 | 3 | 5 | 6)) => 32,
            _ => self.address_bits,
        }
    }
}
