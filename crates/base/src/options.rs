//! The options that change what a program means.

use std::fmt;

use crate::{Extensions, Target};

/// A version of OpenCL C. Its number is the value of `__OPENCL_C_VERSION__`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    V1_0 = 100,
    V1_1 = 110,
    V1_2 = 120,
    V2_0 = 200,
    V3_0 = 300,
    V3_1 = 310,
}

impl Version {
    pub const ALL: [Version; 6] = [Self::V1_0, Self::V1_1, Self::V1_2, Self::V2_0, Self::V3_0, Self::V3_1];
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", *self as u32 / 100, *self as u32 / 10 % 10)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language {
    /// C++ for OpenCL 1.0 builds on 2.0, and 2021 on 3.0.
    pub version: Version,
    pub cxx: bool,
}

impl Language {
    /// Each value of `-cl-std`, which may also be written in lower case.
    pub const NAMES: [(&str, Language); 10] = [
        ("CL1.0", Self { version: Version::V1_0, cxx: false }),
        ("CL1.1", Self { version: Version::V1_1, cxx: false }),
        ("CL1.2", Self { version: Version::V1_2, cxx: false }),
        ("CL2.0", Self { version: Version::V2_0, cxx: false }),
        ("CL3.0", Self { version: Version::V3_0, cxx: false }),
        ("CL3.1", Self { version: Version::V3_1, cxx: false }),
        ("CLC++1.0", Self { version: Version::V2_0, cxx: true }),
        ("CLC++2021", Self { version: Version::V3_0, cxx: true }),
        ("CL", Self { version: Version::V1_0, cxx: false }),
        ("CLC++", Self { version: Version::V2_0, cxx: true }),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, language)| language)
    }
}

impl Default for Language {
    fn default() -> Self {
        Self { version: Version::V1_2, cxx: false }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cxx, self.version) {
            (false, version) => write!(f, "OpenCL C {version}"),
            (true, Version::V2_0) => f.write_str("C++ for OpenCL 1.0"),
            (true, _) => f.write_str("C++ for OpenCL 2021"),
        }
    }
}

/// The `-cl-*` floating-point options, with what each implies already filled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MathOptions {
    pub single_precision_constant: bool,
    pub denorms_are_zero: bool,
    pub correctly_rounded_divide_sqrt: bool,
    pub mad_enable: bool,
    pub no_signed_zeros: bool,
    pub unsafe_math: bool,
    pub finite_math_only: bool,
    pub fast_relaxed_math: bool,
}

impl MathOptions {
    /// Adds what the options imply (OpenCL 3.0, "Optimization Options").
    pub fn with_implications(mut self) -> Self {
        self.finite_math_only |= self.fast_relaxed_math;
        self.unsafe_math |= self.fast_relaxed_math;
        self.no_signed_zeros |= self.unsafe_math;
        self.mad_enable |= self.unsafe_math;
        self.denorms_are_zero |= self.unsafe_math;
        self
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub language: Language,
    pub target: Target,
    /// The extensions and optional features that the target supports, after `-cl-ext`.
    pub extensions: Extensions,
    pub math: MathOptions,
    /// Whether the standard types and macros (`uint`, `float4`, `M_PI`) exist.
    pub standard_types: bool,
    /// Whether the builtin functions exist.
    pub builtin_functions: bool,
    /// `-fstrict-opencl-extensions`: extension pragmas are binding.
    pub strict_extensions: bool,
    /// Whether a float expression may be contracted where no `FP_CONTRACT` pragma says otherwise.
    pub fp_contract: bool,
    pub uniform_work_group_size: bool,
    pub kernel_arg_info: bool,
    /// `-g`.
    pub debug_info: bool,
    /// `-fwhole-program`: no other module calls this one's functions, so only what its kernels reach is compiled.
    pub whole_program: bool,
    /// The digit of `-O`.
    pub opt_level: u8,
}

impl Options {
    pub fn new(language: Language, target: Target) -> Self {
        Self {
            language,
            extensions: Extensions::of(&target, language),
            target,
            math: MathOptions::default(),
            standard_types: true,
            builtin_functions: true,
            strict_extensions: false,
            fp_contract: true,
            uniform_work_group_size: language.version < Version::V2_0,
            kernel_arg_info: false,
            debug_info: false,
            whole_program: false,
            opt_level: 2,
        }
    }

    /// Whether the language has something that 2.0 requires and 3.0 makes optional under `feature`.
    #[inline]
    pub fn has_feature(&self, feature: &str) -> bool {
        match self.language.version {
            Version::V2_0 => true,
            version => version > Version::V2_0 && self.extensions.supports(feature),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Language::default(), Target::default())
    }
}
