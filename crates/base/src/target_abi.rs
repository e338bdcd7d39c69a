//! What symbol names and LLVM IR must agree on for each target.

use crate::{AddressSpace, Arch, Target};

impl Target {
    /// LLVM's number for an address space.
    pub fn space_number(&self, space: AddressSpace) -> u8 {
        let [private, global, constant, local, generic] = match self.arch {
            Arch::Spir | Arch::Spirv => [0, 1, 2, 3, 4],
            Arch::Amdgcn | Arch::R600 => [5, 1, 4, 3, 0],
            Arch::Nvptx => [0, 1, 4, 3, 0],
            Arch::X86 | Arch::Aarch64 => [0; 5],
        };
        match space {
            AddressSpace::Private => private,
            AddressSpace::Global => global,
            AddressSpace::Constant => constant,
            AddressSpace::Local => local,
            AddressSpace::Generic => generic,
            AddressSpace::Numbered(number) => number,
        }
    }

    /// Whether the null pointer has every bit set, because 0 is the address of a variable.
    pub fn null_is_all_ones(&self, space: AddressSpace) -> bool {
        matches!(self.arch, Arch::Amdgcn | Arch::R600) && matches!(space, AddressSpace::Private | AddressSpace::Local)
    }

    /// Whether symbols are mangled as Microsoft's compiler does it.
    pub fn mangles_like_msvc(&self) -> bool {
        self.is_windows() && !["gnu", "cygnus", "itanium"].iter().any(|name| self.environment().starts_with(name))
    }
}

/// The x86 processors with AVX-512, then those with AVX alone.
const X86_VECTOR_CPUS: [&str; 2] = [
    "x86-64-v4 skylake-avx512 skx cascadelake cooperlake cannonlake icelake-client icelake-server rocketlake \
     tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids knl knm znver4 znver5",
    "x86-64-v3 sandybridge corei7-avx ivybridge core-avx-i haswell core-avx2 broadwell skylake alderlake raptorlake \
     meteorlake arrowlake arrowlake-s lunarlake pantherlake gracemont sierraforest grandridge clearwaterforest \
     btver2 bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3",
];

impl Target {
    /// The size of the widest vector that x86-64 passes in a register.
    pub fn x86_vector_bytes(&self) -> u64 {
        let has_cpu = |cpus: &&str| cpus.split(' ').any(|cpu| self.cpu.as_deref() == Some(cpu));
        let by_cpu = X86_VECTOR_CPUS.iter().position(has_cpu).map_or(16, |row| 64 >> row);
        self.features.iter().fold(by_cpu, |bytes, feature| match feature.as_str() {
            "-avx" => 16,
            "-avx2" | "-avx512f" => bytes.min(32),
            other if other.starts_with("+avx512") => 64,
            "+avx" | "+avx2" | "+fma" | "+f16c" => bytes.max(32),
            _ => bytes,
        })
    }
}
