//! Compiles OpenCL C in your own process.
//!
//! A [`Compiler`] takes the flags of the `oxcl` executable, which are clang's, and turns source text into
//! diagnostics and bytes: by default, a SPIR-V module. It prints nothing, writes no file and keeps no global state,
//! so many threads may share one.
//!
//! ```
//! let mut compiler = oxcl::Compiler::new(["-cl-std=CL3.0", "-DSCALE=2"])?;
//! compiler.add_file("offset.h", "#define OFFSET 1");
//! let source = r#"
//!     #include "offset.h"
//!     kernel void scale(global int *data) { data[get_global_id(0)] *= SCALE + OFFSET; }
//! "#;
//! let compilation = compiler.compile("scale.cl", source);
//! let module = compilation.output().unwrap_or_else(|| panic!("{compilation}"));
//! assert_eq!(module[..4], 0x0723_0203_u32.to_le_bytes());
//! assert_eq!(compilation.kernels()[0].name, "scale");
//! # Ok::<(), oxcl::Diagnostic>(())
//! ```
//!
//! # Errors in the source
//!
//! ```
//! let compilation = oxcl::Compiler::default().compile("wrong.cl", "\nconstant int size = absent;");
//! assert!(!compilation.succeeded());
//! let error = &compilation.diagnostics()[0];
//! assert_eq!(error.location().map(|at| (at.line, at.column)), Some((2, 21)));
//! assert!(error.to_string().starts_with("wrong.cl:2:21: error: "));
//! ```
//!
//! # In a build script
//!
//! The program then has the module as `include_bytes!(concat!(env!("OUT_DIR"), "/saxpy.spv"))`.
//!
//! ```no_run
//! use std::{env, error::Error, fs, path::Path};
//!
//! fn main() -> Result<(), Box<dyn Error>> {
//!     let source = Path::new("src/saxpy.cl");
//!     let compilation = oxcl::Compiler::new(["-Wall"])?.compile(source, fs::read(source)?);
//!     for path in compilation.dependencies().iter().map(AsRef::as_ref).chain([source]) {
//!         println!("cargo::rerun-if-changed={}", path.display());
//!     }
//!     eprint!("{compilation}");
//!     let module = compilation.output().ok_or("the kernel has errors")?;
//!     Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("saxpy.spv"), module)?)
//! }
//! ```
//!
//! This crate's API stays compatible from one release to the next. The `oxcl-*` crates under it do not.

#![warn(missing_docs)]

mod diagnostic;
mod kernel;

use std::{
    ffi::OsStr,
    fmt,
    path::{Path, PathBuf},
};

pub use diagnostic::{Diagnostic, Location, Severity};
pub use kernel::{Kernel, Parameter, ParameterKind};
use oxcl_base::Overlay;
use oxcl_compile::{Settings, flags};

/// A set of flags, ready to compile any number of sources.
#[derive(Clone)]
pub struct Compiler {
    settings: Settings,
    files: Overlay,
}

impl Compiler {
    /// Reads flags such as `-cl-std=CL3.0` or `--target=spirv32`, one in each item. Only the executable prints
    /// the report of `--resource-usage`.
    ///
    /// # Errors
    /// If a flag is unknown or has a bad value, or if it belongs to the executable: an input, `-o`, `-M` and its
    /// kin, or `--help`.
    pub fn new(flags: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self, Diagnostic> {
        let files = Overlay::default();
        let flags = flags.into_iter().map(|flag| flag.as_ref().to_owned());
        let settings = flags::parse(flags, &files).and_then(refuse_executable_flags);
        let settings = settings.map_err(|error| Diagnostic::new(None, &error, Default::default()))?;
        Ok(Self { settings: Settings { keeps_unit: true, ..settings }, files })
    }

    /// Makes `contents` the file at `path`, for `#include`, `-include` and `--builtins`. Other paths are read from
    /// the disk.
    pub fn add_file(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> &mut Self {
        self.files.insert(path.as_ref(), contents.into());
        self
    }

    /// Compiles `source`. The file at `path` is not read: the path names the source in diagnostics, says where
    /// `#include "name"` looks first, and may choose the language by its extension.
    ///
    /// The work runs on a thread of its own, so the caller's stack may be small.
    pub fn compile(&self, path: impl AsRef<Path>, source: impl AsRef<[u8]>) -> Compilation {
        let (settings, path, source) = (&self.settings, path.as_ref(), source.as_ref());
        let style = oxcl_compile::report::Style {
            has_colour: settings.colour.unwrap_or(false),
            omits_excerpts: settings.omits_excerpts,
        };
        let compile = |_: &()| oxcl_compile::compile(settings, &self.files, path, settings.is_cxx, source.to_vec());
        let mut diagnostics: Vec<_> = settings.notices.iter().map(|it| Diagnostic::new(None, it, style)).collect();
        let (mut output, mut kernels, mut dependencies) = (None, Vec::new(), Vec::new());
        match oxcl_compile::run_each(&[()], compile) {
            Ok(outcomes) => {
                for outcome in outcomes {
                    let session = Some(&outcome.session);
                    diagnostics.extend(outcome.diagnostics.iter().map(|it| Diagnostic::new(session, it, style)));
                    dependencies.extend(outcome.dependencies.into_iter().map(|(path, _)| path));
                    kernels.extend(outcome.unit.iter().flat_map(|unit| kernel::kernels(unit, &outcome.session.names)));
                    output = outcome.output;
                }
            }
            Err(cause) => {
                let error = flags::error(format!("cannot start a thread: {cause}"));
                diagnostics.push(Diagnostic::new(None, &error, style));
            }
        }
        Compilation { output, kernels, diagnostics, dependencies }
    }
}

/// With no flags: OpenCL C 1.2 to 64-bit SPIR-V.
impl Default for Compiler {
    fn default() -> Self {
        Self::new([""; 0]).expect("no flags are always valid")
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiler").field("target", &self.settings.target.triple).finish_non_exhaustive()
    }
}

fn refuse_executable_flags(settings: Settings) -> flags::Result<Settings> {
    let lists_dependencies =
        settings.dependencies.is_side_output || settings.action == oxcl_compile::Action::ListDependencies;
    if let Some(input) = settings.inputs.first() {
        Err(flags::error(format!("'{}' is not a flag; pass sources to Compiler::compile", input.path.display())))
    } else if settings.output.is_some() || lists_dependencies || settings.request.is_some() {
        Err(flags::error("-o, -M, --help and their kin belong to the executable; a Compilation holds the results"))
    } else {
        Ok(settings)
    }
}

/// What came of compiling one source. It displays as the build log.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compilation {
    output: Option<Vec<u8>>,
    kernels: Vec<Kernel>,
    diagnostics: Vec<Diagnostic>,
    dependencies: Vec<PathBuf>,
}

impl Compilation {
    /// Whether there was no error.
    pub fn succeeded(&self) -> bool {
        self.diagnostics.iter().all(|diagnostic| diagnostic.severity() != Severity::Error)
    }

    /// What the executable would write. `None` after an error, and with `-fsyntax-only`.
    pub fn output(&self) -> Option<&[u8]> {
        self.output.as_deref()
    }

    /// The kernels that the source defines, in the order of their first declarations. Empty after an error, and with `-E`.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The errors and warnings, in the order in which they were found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that were read, apart from the source itself.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }
}

impl fmt::Display for Compilation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}
