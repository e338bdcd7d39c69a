//! Writes an IR module as SPIR-V for the OpenCL environment.
//!
//! One pass over each reached function appends words to the module's sections. Types, constants and builtin
//! variables are declared when first used, and each use records what it needs, so capabilities are exact and the
//! version is the lowest that serves.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod builtin;
mod constant;
mod function;
mod inst;
mod kernel;
mod legalize;
mod memory;
mod needs;
mod section;
mod types;
mod writer;

use oxcl_base::{Diagnostic, Options, Sources};
use oxcl_ir::{Module, Reach};
use rspirv::binary::Disassemble;

/// The words of `module`, which must be one that the IR's verifier accepts.
pub fn write(module: &Module, options: &Options, sources: &Sources) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let module = legalize::legalize(module);
    writer::Writer::new(&module, &Reach::new(&module), options, sources).write()
}

/// The assembly text of words that [`write`] gave.
pub fn disassemble(words: &[u32]) -> String {
    rspirv::dr::load_words(words).expect("the writer's words are well formed").disassemble() + "\n"
}
