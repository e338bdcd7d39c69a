//! The threads that help with launches. They start at the first launch that wants them, and sleep when there is none.
//!
//! The launching thread works too, and waits only for helpers that have joined it. So a launch finishes even if none
//! comes: when all are busy with other launches, or in the child of a `fork`.

#![allow(unsafe_code)]

use std::{
    sync::{
        Arc, Condvar, Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread::{self, Thread},
    time::{Duration, Instant},
};

use crate::host::compute_units;

/// How long a thread spins before it sleeps: a few times what waking it costs.
const SPIN: Duration = Duration::from_micros(60);

/// Shorter work is over before a thread could help: one that is spinning, and one that is asleep.
const WORTH_SHARING: Duration = Duration::from_micros(5);
const WORTH_WAKING: Duration = Duration::from_micros(20);

const STACK_BYTES: usize = 16 << 20;

struct Job {
    /// Borrowed from the owner, which outlives every helper's use of it.
    work: &'static (dyn Fn(usize) + Sync),
    /// How many are in `work`. It grows only while the job is on the board, under the lock.
    helpers: AtomicUsize,
    owner: Thread,
}

struct Board {
    /// Each with how many more helpers it can use.
    jobs: Vec<(Arc<Job>, usize)>,
    sleepers: usize,
}

static BOARD: Mutex<Board> = Mutex::new(Board { jobs: Vec::new(), sleepers: 0 });
static POSTED: Condvar = Condvar::new();
/// Counts the jobs ever posted, for spinning threads to watch.
static POSTS: AtomicUsize = AtomicUsize::new(0);

fn board() -> MutexGuard<'static, Board> {
    BOARD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether to share work that would take one thread this long.
pub fn pays_for(time: Duration) -> bool {
    /// When the last short job would have ended on one thread.
    static LAST_END: Mutex<Option<Instant>> = Mutex::new(None);
    if !(WORTH_SHARING..WORTH_WAKING).contains(&time) {
        return time >= WORTH_WAKING;
    }
    let now = Instant::now();
    let last_end = LAST_END.lock().unwrap_or_else(PoisonError::into_inner).replace(now + time);
    // Jobs that follow each other closely keep the helpers awake.
    last_end.is_some_and(|end| now < end + SPIN / 2)
}

/// Runs `work` on this thread and on up to `helpers` others. It must not panic, and should return once nothing is left.
/// It gets the number of its thread, which is 0 for this one.
pub fn share(helpers: usize, work: &(dyn Fn(usize) + Sync)) {
    static START: Once = Once::new();
    START.call_once(|| {
        for number in 1..compute_units() {
            // With fewer threads, launches are only slower.
            _ = thread::Builder::new().name("oxcl".into()).stack_size(STACK_BYTES).spawn(move || help(number));
        }
    });
    // SAFETY: dropping `Posted` waits until no helper has, or can get, the reference.
    let borrowed = unsafe { std::mem::transmute::<&(dyn Fn(usize) + Sync), &'static (dyn Fn(usize) + Sync)>(work) };
    let job = Posted(Arc::new(Job { work: borrowed, helpers: AtomicUsize::new(0), owner: thread::current() }));
    let mut board = board();
    board.jobs.push((job.0.clone(), helpers));
    POSTS.fetch_add(1, Ordering::Release);
    let sleepers = board.sleepers;
    drop(board);
    if helpers < sleepers {
        (0..helpers).for_each(|_| POSTED.notify_one());
    } else if sleepers > 0 {
        POSTED.notify_all();
    }
    work(0);
}

struct Posted(Arc<Job>);

impl Drop for Posted {
    fn drop(&mut self) {
        board().jobs.retain(|(job, _)| !Arc::ptr_eq(job, &self.0));
        let is_over = || self.0.helpers.load(Ordering::Acquire) == 0;
        spin_until(is_over);
        while !is_over() {
            thread::park();
        }
    }
}

fn spin_until(happened: impl Fn() -> bool) {
    let start = Instant::now();
    while !happened() && start.elapsed() < SPIN {
        std::hint::spin_loop();
    }
}

fn help(number: usize) {
    loop {
        let mut board = board();
        let job = loop {
            if let Some((job, wanted)) = board.jobs.iter_mut().find(|(_, wanted)| *wanted > 0) {
                *wanted -= 1;
                break job.clone();
            }
            board.sleepers += 1;
            board = POSTED.wait(board).unwrap_or_else(PoisonError::into_inner);
            board.sleepers -= 1;
        };
        job.helpers.fetch_add(1, Ordering::Relaxed);
        let posts = POSTS.load(Ordering::Relaxed);
        drop(board);

        (job.work)(number);
        self::board().jobs.retain(|(other, _)| !Arc::ptr_eq(other, &job));
        if job.helpers.fetch_sub(1, Ordering::Release) == 1 {
            job.owner.unpark();
        }
        spin_until(|| POSTS.load(Ordering::Acquire) != posts);
    }
}
