//! Runs kernels on the CPU. `docs/cpu.md` gives the whole picture.
//!
//! A [`Program`] is made from an IR module. The first launch of a [`Kernel`] compiles it with Cranelift, in a
//! millisecond or so. One that proves hot is vectorised across work-items and compiled by LLVM in the background, and
//! that code takes over between work-groups, with the same results.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod background;
mod code;
mod context;
mod enqueue;
mod first_tier;
mod flat;
mod flatten;
mod float_mode;
mod grid;
mod group;
mod host;
mod kernel;
mod launch;
mod optimised;
mod pipe;
mod pool;
mod prepare;
mod printf;
mod program;
mod request;
mod scratch;
mod shares;
mod traits;
mod variables;
mod variant;
mod vector;

use std::fmt;

pub use host::{Config, Isa, Tier, compute_units, vector_bytes};
pub use kernel::{Kernel, ParamKind};
pub use launch::{Arg, Launch};
pub use optimised::doctor;
pub use pipe::Pipe;
pub use program::Program;

pub const MAX_WORK_GROUP_SIZE: u64 = 4096;

pub const LOCAL_BYTES: u64 = 1 << 20;

/// The most commands and events that a launch and its descendants can have at one time.
pub const MAX_DEVICE_COMMANDS: u32 = 1 << 20;

/// A sub-group is a run of this many local linear ids, whatever the tier and the width of its vectors.
pub const SUB_GROUP_SIZE: u64 = 16;

/// The most that one launch can print.
pub const PRINTF_BYTES: usize = 16 << 20;

/// Why a launch failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    OutOfMemory,
    Compile(String),
    /// What went wrong with a command that the kernel enqueued.
    Child(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory => f.write_str("there is not enough memory for its code and its private and local data"),
            Self::Compile(why) => write!(f, "it could not be compiled: {why}"),
            Self::Child(fault) => write!(f, "a command that it enqueued {fault}"),
        }
    }
}

impl std::error::Error for Error {}
