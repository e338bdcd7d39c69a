//! SPIR-V for the OpenCL environment: [`write`] makes it from the IR, and [`read`] turns it back.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod opcodes;
mod read;
mod text;
mod write;

pub use read::{ReadError, SpecConstant, read, spec_constants};
pub use text::disassemble;
pub use write::write;
