//! The C layer: one Rust function for each call of the API, and the table through which the ICD loader reaches them.
//!
//! The loader looks up two symbols by name (`cl_khr_icd`). Every other call goes through the table that each object
//! starts with, so the library exports nothing that could clash with the loader's own `cl...` functions.
#![allow(clippy::too_many_arguments, reason = "the signatures are OpenCL's")]

mod abi;
mod answer;
mod argument;
mod buffer;
mod context;
mod device;
mod dispatch;
mod event;
mod export;
mod image;
mod kernel;
mod launch;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod svm;
mod unsupported;

pub use dispatch::DISPATCH;
