//! Deals the pieces of a launch out to threads.
//!
//! Each thread starts on a share of its own, the same in every launch of that size, where it may find its data still in
//! its cache. It then helps with the others. The launching thread goes through them in order, so a group that waits for
//! an earlier one is not left waiting.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use smallvec::SmallVec;

/// Processors fetch cache lines in pairs.
#[repr(align(128))]
struct Share {
    next: AtomicU64,
    end: u64,
}

pub struct Shares(SmallVec<[Share; 2]>);

impl Shares {
    pub fn new(total: u64, threads: usize) -> Self {
        let start = |thread: usize| (u128::from(total) * thread as u128 / threads as u128) as u64;
        Self((0..threads).map(|thread| Share { next: start(thread).into(), end: start(thread + 1) }).collect())
    }

    /// The launching thread has the number 0.
    pub fn taker(&self, thread: usize) -> Taker<'_> {
        Taker { shares: &self.0, turns: thread..thread + self.0.len() }
    }
}

pub struct Taker<'a> {
    shares: &'a [Share],
    turns: Range<usize>,
}

impl Taker<'_> {
    /// Up to `most` pieces. Runs shrink toward the end of a share, so that uneven pieces still finish together.
    pub fn take(&mut self, most: u64) -> Option<Range<u64>> {
        while !self.turns.is_empty() {
            let Share { next, end } = &self.shares[self.turns.start % self.shares.len()];
            let parts = if self.shares.len() == 1 { 1 } else { 2 * self.shares.len().ilog2() };
            let after = |first: u64| first + (end - first).div_ceil(parts.into()).min(most);
            if let Ok(first) = next.fetch_update(Relaxed, Relaxed, |first| (first < *end).then(|| after(first))) {
                return Some(first..after(first));
            }
            self.turns.start += 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::{iter, thread};

    use super::*;

    fn pieces(shares: &Shares, thread: usize) -> Vec<u64> {
        let mut taker = shares.taker(thread);
        iter::from_fn(|| taker.take(7)).flatten().collect()
    }

    #[test]
    fn a_thread_starts_on_its_own_share_and_can_do_all() {
        assert_eq!(pieces(&Shares::new(9, 3), 0), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!(pieces(&Shares::new(9, 3), 2), [6, 7, 8, 0, 1, 2, 3, 4, 5]);
        assert_eq!(Shares::new(u64::MAX, 2).taker(1).take(1), Some(u64::MAX / 2..u64::MAX / 2 + 1));
    }

    #[test]
    fn each_piece_is_taken_once() {
        for (total, threads) in [(1, 1), (5, 5), (100_003, 2), (100_003, 7)] {
            let shares = &Shares::new(total, threads);
            let mut all: Vec<u64> = thread::scope(|scope| {
                let takers: Vec<_> = (0..threads).map(|number| scope.spawn(move || pieces(shares, number))).collect();
                takers.into_iter().flat_map(|taker| taker.join().unwrap()).collect()
            });
            all.sort_unstable();
            assert!(all.into_iter().eq(0..total));
        }
    }
}
