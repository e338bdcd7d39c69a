//! An OpenCL 3.1 driver for the CPU, which the standard ICD loader finds.
//!
//! The objects (contexts, queues, memory, programs, kernels) are Rust values behind `Arc`s, and they hold the
//! specification's rules. [`api`] is the C layer over them: it checks handles, reads the caller's pointers, and stops
//! panics. [`tool`] holds the commands that the `oxcl` executable hands over, so that it need not carry a code
//! generator. Loading the library does no work, and starts no thread.
//!
//! Internal to oxcl: the stable interface is OpenCL's.

mod api;
mod context;
mod device;
mod host;
mod kernel;
mod memory;
mod object;
mod program;
mod queue;
mod sampler;
mod tool;

use std::{
    any::Any,
    sync::{Mutex, MutexGuard, PoisonError},
};

use opencl_sys::cl_int;

/// The error is one of OpenCL's codes.
type Result<T = ()> = std::result::Result<T, cl_int>;

fn require(condition: bool, error: cl_int) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

/// A panic has been reported as an error by the time that anyone meets its poison, so later calls carry on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What to tell the application about a panic.
fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    format!("internal error in oxcl: {}", text.unwrap_or("no message"))
}
