//! Everything that the flags decide.

use std::path::{Path, PathBuf};

use oxcl_base::{Arch, Diagnostic, Language, MathOptions, Options, Span, Target, Version, WarningLevels};
use oxcl_llvm::Output;

/// Where the pipeline stops, and what it writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// `-M`.
    ListDependencies,
    /// `-E`.
    Preprocess,
    DumpAst,
    /// `-fsyntax-only`.
    Check,
    /// `-emit-ir`: oxcl's own IR, as text.
    DumpIr,
    /// For the driver, which takes the IR as it is lowered, and optimises it once it is linked.
    Module,
    /// `-S`.
    Assembly,
    /// `-c`.
    #[default]
    Object,
}

/// Something to print in place of compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Help,
    Version,
    VersionNumber,
    Triple,
    ResourceDir,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Sarif,
}

#[derive(Clone, Debug)]
pub struct Input {
    /// `-` is standard input.
    pub path: PathBuf,
    /// Whether the `-x` before it, if any, named C++ for OpenCL.
    pub is_cxx: Option<bool>,
}

/// `-M` and its kin.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// `-MD`: written beside the usual output.
    pub is_side_output: bool,
    pub omits_system_headers: bool,
    pub has_phony_targets: bool,
    pub file: Option<PathBuf>,
    /// As Make reads them.
    pub targets: Vec<Vec<u8>>,
}

/// `-verify`.
#[derive(Clone, Debug, Default)]
pub struct Verify {
    /// Empty without `-verify`.
    pub prefixes: Vec<String>,
    /// The levels, such as `note`, of which unexpected diagnostics are let pass.
    pub ignored_levels: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Settings {
    pub request: Option<Request>,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub action: Action,
    /// Whether a flag chose the action. If so, outputs get clang's names.
    pub has_explicit_action: bool,
    pub emits_llvm: bool,
    /// Whether the caller wants the typed tree as well as the output.
    pub keeps_unit: bool,
    /// `-P`.
    pub omits_line_markers: bool,
    /// `-dM`.
    pub lists_macros: bool,
    pub dependencies: Dependencies,
    pub preprocessor: oxcl_preprocess::Config,

    /// The last `-x`.
    pub is_cxx: Option<bool>,
    pub language: Option<Language>,
    pub target: Target,
    /// The items of `-cl-ext`, in order.
    pub extensions: Vec<(String, bool)>,
    pub math: MathOptions,
    /// `-cl-no-stdinc`, or `-cc1`.
    pub omits_library: bool,
    pub includes_default_header: bool,
    pub declares_builtins: bool,
    pub builtin_files: Vec<PathBuf>,
    pub strict_extensions: bool,
    pub fp_contract: Option<bool>,
    pub uniform_work_group_size: Option<bool>,
    pub kernel_arg_info: bool,
    pub debug_info: bool,
    pub whole_program: bool,
    pub opt_level: Option<u8>,
    pub llvm: oxcl_llvm::Config,

    pub warnings: WarningLevels,
    /// 0 is no limit.
    pub error_limit: u32,
    pub format: Format,
    /// `None` leaves it to the terminal.
    pub colour: Option<bool>,
    pub omits_excerpts: bool,
    pub verify: Verify,
    /// Warnings about the flags themselves.
    pub notices: Vec<Diagnostic>,
}

impl Settings {
    /// What LLVM's side of oxcl is to write, unless the output is SPIR-V.
    pub fn llvm_output(&self) -> Option<Output> {
        Some(match (self.target.arch, self.action == Action::Assembly) {
            (Arch::Spirv, _) if !self.emits_llvm => return None,
            (arch, true) if self.emits_llvm || arch == Arch::Spir => Output::Text,
            (arch, false) if self.emits_llvm || arch == Arch::Spir => Output::Bitcode,
            (_, true) => Output::Assembly,
            (Arch::Amdgcn, false) if !self.has_explicit_action => Output::CodeObject,
            // PTX has no binary form.
            (Arch::Nvptx, false) => Output::Assembly,
            (_, false) => Output::Object,
        })
    }

    /// The options for the file at `path`. They are of use only if [`Settings::faults`] finds none in them.
    pub fn options(&self, path: &Path, is_cxx: Option<bool>) -> Options {
        let is_cxx = is_cxx.unwrap_or_else(|| path.extension().is_some_and(|extension| extension == "clcpp"));
        let default = if is_cxx { Language { version: Version::V2_0, cxx: true } } else { Language::default() };
        let mut options = Options::new(self.language.unwrap_or(default), self.target.clone());
        for (name, is_supported) in &self.extensions {
            options.extensions.set(name, *is_supported);
        }
        options.math = self.math.with_implications();
        options.standard_types = !self.omits_library || self.includes_default_header;
        options.builtin_functions = options.standard_types || self.declares_builtins;
        options.strict_extensions = self.strict_extensions;
        options.fp_contract = self.fp_contract.unwrap_or(options.fp_contract);
        options.uniform_work_group_size = self.uniform_work_group_size.unwrap_or(options.uniform_work_group_size);
        options.kernel_arg_info = self.kernel_arg_info;
        options.debug_info = self.debug_info;
        options.whole_program =
            self.whole_program || self.action == Action::Object && self.llvm_output() == Some(Output::CodeObject);
        options.opt_level = self.opt_level.unwrap_or(options.opt_level);
        options
    }

    /// The features in `options` that lack another.
    pub fn faults(options: &Options) -> impl Iterator<Item = Diagnostic> {
        options.extensions.unmet_dependencies().map(|(feature, needed)| {
            let mut error = Diagnostic::fatal(Span::NONE, format!("'{feature}' requires support of '{needed}'"));
            error.help(format!("add +{needed} or -{feature} to -cl-ext"));
            error
        })
    }
}
