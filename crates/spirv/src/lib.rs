//! SPIR-V for the OpenCL environment: [`write`] makes it from the IR, and [`read`] turns it back.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod opcodes;
mod read;
mod write;

pub use read::{ReadError, SpecConstant, read, spec_constants};
use rspirv::binary::Disassemble;
pub use write::write;

/// The assembly text of words that [`write`] gave.
pub fn disassemble(words: &[u32]) -> String {
    rspirv::dr::load_words(words).expect("the writer's words are well formed").disassemble() + "\n"
}
