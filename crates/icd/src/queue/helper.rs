//! The threads that run flushed queues while the application does something else.
//!
//! One starts whenever a queue needs help and none is idle, so a long kernel never holds up another queue. One that
//! has been idle for a while ends.

use std::{
    collections::VecDeque,
    process,
    sync::{Arc, Condvar, Mutex, PoisonError},
    thread,
    time::Duration,
};

use super::Queue;
use crate::lock;

const PATIENCE: Duration = Duration::from_secs(2);
/// Callbacks and native kernels are the application's code, which expects the stack of a C thread.
const STACK_BYTES: usize = 8 << 20;

struct Pool {
    jobs: VecDeque<Arc<Queue>>,
    idle: usize,
    /// The process in which `idle` was counted: threads do not survive a fork.
    process: u32,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { jobs: VecDeque::new(), idle: 0, process: 0 });
static HAS_JOB: Condvar = Condvar::new();

pub fn start(queue: Arc<Queue>) {
    let mut pool = lock(&POOL);
    if pool.idle > pool.jobs.len() && pool.process == process::id() {
        pool.jobs.push_back(queue);
        return HAS_JOB.notify_one();
    }
    if pool.process != process::id() {
        (pool.idle, pool.process) = (0, process::id());
    }
    drop(pool);
    let first = queue.clone();
    let thread = thread::Builder::new().name("oxcl-queue".into()).stack_size(STACK_BYTES).spawn(|| serve(first));
    if thread.is_err() {
        queue.help();
    }
}

fn serve(first: Arc<Queue>) {
    std::iter::once(first).chain(std::iter::from_fn(next_job)).for_each(|queue| queue.help());
}

fn next_job() -> Option<Arc<Queue>> {
    let mut pool = lock(&POOL);
    pool.idle += 1;
    let waited = HAS_JOB.wait_timeout_while(pool, PATIENCE, |pool| pool.jobs.is_empty());
    let (mut pool, _) = waited.unwrap_or_else(PoisonError::into_inner);
    pool.idle -= 1;
    pool.jobs.pop_front()
}
