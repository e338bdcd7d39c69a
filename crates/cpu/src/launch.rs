//! One launch: threads take runs of work-groups until none is left.
//!
//! A thread's first run is one group. Runs then grow until they last about [`RUN_TIME`], so that cheap groups cost no
//! traffic on the counters.

#![allow(unsafe_code)]

use std::{
    ops::Range,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use crate::{
    Error,
    enqueue::Family,
    float_mode::FloatMode,
    grid::{Grid, Piece, volume},
    host::compute_units,
    pool,
    scratch::Scratch,
    shares::Shares,
    traits::Traits,
    variant::Variant,
};

const RUN_TIME: Duration = Duration::from_micros(100);

#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    Value(&'a [u8]),
    /// Also the address of a [`Pipe`](crate::Pipe).
    Pointer(*mut u8),
    /// A size in bytes.
    Local(u64),
    /// The builtin library's descriptor, and the `CL_*` numbers of its format.
    Image {
        descriptor: *const u8,
        order: u32,
        data_type: u32,
    },
    /// The `CLK_*` flags.
    Sampler(u32),
}

// SAFETY: only the kernel follows the pointers, and `Kernel::run`'s caller vouches for that on any thread.
unsafe impl Sync for Arg<'_> {}

/// In the dimensions from `dims` on, sizes are 1 and offsets 0.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    pub dims: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// It need not divide `global`.
    pub local: Option<[u64; 3]>,
    pub args: &'a [Arg<'a>],
    /// The size of the largest allocation that the kernel can reach, or `u64::MAX`. If all are small, it indexes them
    /// with 32 bits.
    pub largest_buffer: u64,
    /// What `get_default_queue` gives. Any number but 0 is a device queue.
    pub default_queue: u64,
}

struct Progress<'a, 'f> {
    variant: &'a Arc<Variant>,
    grid: &'a Grid,
    launch: &'a Launch<'a>,
    family: &'a Family<'f>,
    output: Mutex<Vec<u8>>,
    failure: OnceLock<Error>,
    shares: Shares,
    nanos: AtomicU64,
}

/// Appends what the kernel prints to `output`.
///
/// # Safety
/// As for [`Kernel::run`](crate::Kernel::run).
pub unsafe fn run(
    variant: &Arc<Variant>,
    grid: &Grid,
    launch: &Launch<'_>,
    family: &Family<'_>,
    output: Vec<u8>,
) -> Result<Vec<u8>, Error> {
    let (total, items) = (volume(grid.counts), volume(grid.global));
    variant.make_ready(items)?;
    // One thread keeps what is printed in the order of the work-items.
    let is_alone = variant.source.traits.contains(Traits::PRINTS) || !pool::pays_for(variant.expected_time(items));
    let threads = if is_alone { 1 } else { total.min(compute_units() as u64) as usize };
    let (shares, (failure, nanos)) = (Shares::new(total, threads), Default::default());
    let progress = Progress { variant, grid, launch, family, output: Mutex::new(output), failure, shares, nanos };
    // SAFETY: the caller vouches for the launch.
    let work = |thread| unsafe { progress.work(thread) }.unwrap_or_else(|error| _ = progress.failure.set(error));
    if threads == 1 {
        work(0);
    } else {
        pool::share(threads - 1, &work);
    }
    variant.record_launch(items, progress.nanos.into_inner());
    let output = progress.output.into_inner().unwrap_or_else(PoisonError::into_inner);
    progress.failure.into_inner().map_or(Ok(output), Err)
}

impl Progress<'_, '_> {
    /// # Safety
    /// As for [`Kernel::run`](crate::Kernel::run).
    unsafe fn work(&self, thread: usize) -> Result<(), Error> {
        let Self { variant, grid, .. } = *self;
        // Only where it is asked for by name, since code that is folded while compiling does not flush.
        let math = variant.source.executable.module.math;
        let _mode = FloatMode::new(math.denorms_are_zero && !math.unsafe_math);
        let mut scratches: [Option<Scratch<'_>>; 2] = [None, None];
        let (mut length, mut clock) = (1, Instant::now());
        let mut taker = self.shares.taker(thread);
        while let Some(Range { start: first, end: last }) = taker.take(length) {
            let [columns, rows, _] = grid.counts;
            let mut id = [first % columns, first / columns % rows, first / columns / rows];
            let mut ran = [0; 2];
            for _ in first..last {
                let before = [0, 1, 2].map(|dim| id[dim] * grid.local[dim]);
                let size = [0, 1, 2].map(|dim| grid.local[dim].min(grid.global[dim] - before[dim]));
                let fits = !matches!(grid.piece, Piece::Group(expected) if expected != size);
                let optimised = variant.optimised().filter(|_| fits);
                let tier = usize::from(optimised.is_some());
                let scratch = match &mut scratches[tier] {
                    Some(scratch) => scratch,
                    empty => {
                        let code = optimised.map_or_else(|| variant.first(), Ok)?;
                        empty.insert(Scratch::new(
                            code,
                            &variant.source,
                            grid,
                            (self.launch, self.family),
                            &self.output,
                        )?)
                    }
                };
                // SAFETY: the code suits the size, and the caller vouches for the kernel.
                unsafe { scratch.run(id, [0, 1, 2].map(|dim| before[dim].wrapping_add(grid.offset[dim])), size) };
                ran[tier] += 1;
                id = match id {
                    [x, y, z] if x + 1 < columns => [x + 1, y, z],
                    [_, y, z] if y + 1 < rows => [0, y + 1, z],
                    [_, _, z] => [0, 0, z + 1],
                };
            }
            let now = Instant::now();
            let time = now - std::mem::replace(&mut clock, now);
            self.nanos.fetch_add(time.as_nanos() as u64, Relaxed);
            variant.record_run(ran, time);
            let fitting = (u128::from(last - first) * RUN_TIME.as_nanos() / time.as_nanos().max(1)) as u64;
            length = fitting.min(8 * (last - first)).max(1);
        }
        Ok(())
    }
}
