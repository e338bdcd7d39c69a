//! IR to LLVM text, and from there to bitcode, assembly and objects.
//!
//! oxcl does not link against LLVM. The [text](text) needs none. For anything more, a child process, the
//! [worker](worker), loads the system's libLLVM: LLVM aborts on what it cannot handle, and keeps global state.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

pub mod amdgpu;
mod doctor;
mod emit;
pub mod native;
mod text;
mod tools;
pub mod worker;

use std::path::PathBuf;

pub use doctor::doctor;
pub use emit::{Emitted, emit};
use oxcl_base::{Diagnostic, Span};

/// What the flags decide about LLVM's part of the work.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// `-mllvm`.
    pub arguments: Vec<String>,
    /// `-disable-llvm-passes`.
    pub skips_passes: bool,
    /// `-fno-strict-aliasing`.
    pub relaxes_aliasing: bool,
    /// `-mlink-builtin-bitcode`: libraries, of which what is used is linked.
    pub builtin_bitcode: Vec<PathBuf>,
    /// `-nogpulib`.
    pub omits_device_libraries: bool,
    pub rocm_path: Option<PathBuf>,
    pub device_library_paths: Vec<PathBuf>,
    pub code_object_version: Option<u32>,
    /// `--ld-path`.
    pub linker: Option<PathBuf>,
    pub resource_usage: Option<amdgpu::UsageFormat>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    Text,
    Bitcode,
    Assembly,
    #[default]
    Object,
    /// An AMD GPU object, linked so that a driver can load it.
    CodeObject,
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// An error with no place in a source.
fn fault(message: impl Into<String>, help: impl Into<String>) -> Box<Diagnostic> {
    let mut error = Diagnostic::error(Span::NONE, message);
    error.help = Some(help.into()).filter(|help| !help.is_empty());
    Box::new(error)
}
