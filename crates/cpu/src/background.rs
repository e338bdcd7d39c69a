//! Compiles hot kernels on a thread of its own, one at a time. The thread ends when nothing is left.

use std::{
    sync::{Mutex, PoisonError, Weak},
    thread,
};

use crate::variant::Variant;

const STACK_BYTES: usize = 16 << 20;

/// `Some` while the thread runs.
static QUEUE: Mutex<Option<Vec<Weak<Variant>>>> = Mutex::new(None);

/// The latest request goes first, being the likeliest to run again. A variant that is released meanwhile is passed over.
pub fn optimise(variant: Weak<Variant>) {
    let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
    let start = || thread::Builder::new().name("oxcl-compile".into()).stack_size(STACK_BYTES).spawn(serve);
    if queue.is_some() || start().is_ok() {
        queue.get_or_insert_default().push(variant);
    }
}

fn serve() {
    let next = || {
        let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
        queue.as_mut()?.pop().or_else(|| queue.take()?.pop())
    };
    std::iter::from_fn(next).filter_map(|variant| variant.upgrade()).for_each(|variant| _ = variant.optimise());
}
