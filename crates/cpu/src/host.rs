//! The machine, and the environment variables that override what the driver makes of it.

use std::{env, sync::OnceLock, thread};

/// The instructions that kernels use. Both tiers follow it, since it decides the last bit of some results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Isa {
    /// Whatever else the processor has. Only the first tier runs.
    Baseline,
    /// x86-64-v3.
    Avx2,
    /// x86-64-v4.
    Avx512,
}

impl Isa {
    /// The best that this processor has.
    pub fn detect() -> Isa {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "movbe") {
                let has_avx512 = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
                return if has_avx512 { Isa::Avx512 } else { Isa::Avx2 };
            }
        }
        Isa::Baseline
    }

    pub fn has_fma(self) -> bool {
        self >= Isa::Avx2 || cfg!(target_arch = "aarch64")
    }

    pub fn vector_bytes(self) -> u32 {
        16 << self as u32
    }

    pub fn vector_registers(self) -> u32 {
        if self == Self::Avx512 { 32 } else { 16 }
    }

    pub fn name(self) -> &'static str {
        ["baseline", "AVX2", "AVX-512"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Cranelift's scalar code, at once.
    First,
    /// LLVM's code for the vectorised kernel.
    Optimised,
}

/// How a program's kernels are compiled.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Without one, kernels start on the first tier and move up.
    pub tier: Option<Tier>,
    /// It is lowered to what the processor has.
    pub isa: Isa,
    /// Vectorise wherever that is possible, even if it is slower.
    pub always_vectorise: bool,
    /// Whether to use the disk cache that the environment describes.
    pub uses_cache: bool,
}

impl Config {
    /// Reads `OXCL_CPU_TIER` and `OXCL_CPU_ISA`.
    pub fn from_environment() -> Result<Config, String> {
        let (tier, always_vectorise) = match variable("OXCL_CPU_TIER").as_deref() {
            None | Some("auto") => (None, false),
            Some("first") => (Some(Tier::First), false),
            Some("optimised") => (Some(Tier::Optimised), false),
            Some("vectorised") => (Some(Tier::Optimised), true),
            Some(other) => return Err(format!("OXCL_CPU_TIER is '{other}', not auto, first, optimised or vectorised")),
        };
        let isa = match variable("OXCL_CPU_ISA").as_deref() {
            None | Some("auto") => Isa::detect(),
            Some("avx2") => Isa::Avx2,
            Some("avx512") => Isa::Avx512,
            Some(other) => return Err(format!("OXCL_CPU_ISA is '{other}', not auto, avx2 or avx512")),
        };
        if isa > Isa::detect() {
            return Err(format!("OXCL_CPU_ISA asks for {}, which this processor lacks", isa.name()));
        }
        Ok(Config { tier, isa, always_vectorise, uses_cache: true })
    }
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

/// The cores that this process may use, within its affinity mask and its control group's quota.
pub fn compute_units() -> usize {
    static UNITS: OnceLock<usize> = OnceLock::new();
    *UNITS.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

/// The size of the vector registers that kernels use.
pub fn vector_bytes() -> u32 {
    Config::from_environment().map_or_else(|_| Isa::detect(), |config| config.isa).vector_bytes()
}
