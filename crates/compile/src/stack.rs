//! Threads with stacks big enough for the most deeply nested source that oxcl accepts.
//!
//! The stages recurse, and bound their depth. A stack costs only address space until it is touched.

use std::{
    io, panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

const STACK_BYTES: usize = if cfg!(target_pointer_width = "64") { 1 << 30 } else { 1 << 28 };
/// Where the full size cannot be had, less still serves all but generated extremes.
const LEAST_STACK_BYTES: usize = 1 << 25;

/// Runs `work` on each item, in parallel if there are several, and returns the results in order.
pub fn run_each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> io::Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
        std::iter::from_fn(claim).map(|index| (index, work(&items[index]))).collect::<Vec<_>>()
    };
    // Stacks may take half of a limited address space.
    let room = address_space() / 2;
    let mut stack = STACK_BYTES.min(room).max(LEAST_STACK_BYTES);
    let wanted = if items.len() > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    let wanted = wanted.min(items.len()).min(room / stack).max(1);
    thread::scope(|scope| {
        let mut threads = Vec::new();
        while threads.len() < wanted {
            match thread::Builder::new().stack_size(stack).spawn_scoped(scope, worker) {
                Ok(thread) => threads.push(thread),
                Err(_) if !threads.is_empty() => break,
                Err(_) if stack / 2 >= LEAST_STACK_BYTES => stack /= 2,
                Err(error) => return Err(error),
            }
        }
        let join = |thread: thread::ScopedJoinHandle<_>| thread.join().unwrap_or_else(|it| panic::resume_unwind(it));
        let mut results: Vec<(usize, R)> = threads.into_iter().flat_map(join).collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}

#[cfg(unix)]
fn address_space() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
    limit.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn address_space() -> usize {
    usize::MAX
}
