//! A kernel compiled for one kind of launch, in up to two tiers, and the record that decides when to move up.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use oxcl_base::Span;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{
    Arg, Error, Launch, Tier, background,
    code::Code,
    first_tier,
    grid::{Grid, Piece},
    group::{self, Tiling},
    kernel::Source,
    optimised::{self, Optimised},
    prepare::{flat_form, specialise},
    traits::Traits,
    vector::Note,
};

/// With no allocation this large, the distance between two addresses in one fits an `i32`, with room to spare.
const SMALL_BUFFER: u64 = 1 << 30;

/// The optimising tier starts once the first has run this long, or at once for a launch of this many work-items.
const HOT: Duration = Duration::from_millis(4);
const LARGE_LAUNCH: u64 = 1 << 20;

/// An argument that is compiled into the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    /// Its channel order and data type.
    Image([u32; 2]),
    Sampler(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Each with the number of its parameter.
    pub handles: SmallVec<[(usize, Handle); 4]>,
    pub piece: Piece,
    pub merged: Option<[u64; 3]>,
    /// Allocations are under [`SMALL_BUFFER`], and global ids under 2³¹.
    pub is_small: bool,
}

impl Key {
    pub fn new(source: &Source, launch: &Launch<'_>, grid: &Grid) -> Self {
        let handle = |(index, arg): (usize, &Arg<'_>)| match *arg {
            Arg::Image { order, data_type, .. } => Some((index, Handle::Image([order, data_type]))),
            Arg::Sampler(bits) => Some((index, Handle::Sampler(bits))),
            _ => None,
        };
        let is_small = launch.largest_buffer.max(source.executable.variables.size) < SMALL_BUFFER
            && (0..3).all(|dim| grid.offset[dim].saturating_add(grid.global[dim]) < (1 << 31) - (1 << 16));
        Self {
            handles: launch.args.iter().enumerate().filter_map(handle).collect(),
            piece: grid.piece,
            merged: grid.merged,
            is_small,
        }
    }
}

pub struct Variant {
    pub source: Arc<Source>,
    pub key: Key,
    /// How many variants its kernel had before.
    pub number: usize,
    /// Variants with the same handles and merged groups share it.
    first: Arc<OnceLock<Result<Code, Error>>>,
    optimised: OnceLock<Result<Optimised, String>>,
    is_requested: AtomicBool,
    /// How long the first tier has run.
    first_nanos: AtomicU64,
    /// The pieces that each tier has run.
    pieces: [AtomicU64; 2],
    /// What a work-item took in the last launch, or 0 before any.
    picos_per_item: AtomicU64,
}

impl Variant {
    /// `sibling` can share its first tier's code.
    pub fn new(source: Arc<Source>, key: Key, sibling: Option<&Variant>, number: usize) -> Self {
        let first = sibling.map_or_else(Arc::default, |sibling| sibling.first.clone());
        let (optimised, is_requested, first_nanos, pieces, picos_per_item) = Default::default();
        Self { source, key, number, first, optimised, is_requested, first_nanos, pieces, picos_per_item }
    }

    /// Compiles the first tier's code if no thread has yet.
    pub fn first(&self) -> Result<&Code, Error> {
        let compile = || {
            let module = specialise(&self.source, &self.key, Tier::First);
            let (mut unit, local) = flat_form(&self.source, &module, (&self.key, Tier::First), false)?;
            let tests_spaces = self.source.traits.contains(Traits::TESTS_SPACES);
            let stack_align = if tests_spaces { 0 } else { first_tier::STACK_ALIGN };
            let needs = group::form(&mut unit, local, Tiling::SCALAR, stack_align);
            first_tier::compile(&unit, needs)
        };
        self.first.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// The optimising tier's code, if it is ready.
    #[inline]
    pub fn optimised(&self) -> Option<&Code> {
        self.optimised.get()?.as_ref().ok().map(|optimised| &optimised.code)
    }

    /// Compiles that code if no thread has yet. Even a bug in the vectoriser leaves the first tier running.
    pub fn optimise(&self) -> &Result<Optimised, String> {
        let compile = AssertUnwindSafe(|| optimised::compile(&self.source, &self.key));
        self.optimised.get_or_init(|| catch_unwind(compile).unwrap_or_else(|_| Err("oxcl has a bug".to_owned())))
    }

    fn optimise_in_background(self: &Arc<Self>) {
        if self.source.executable.config.tier.is_none() && !self.is_requested.swap(true, Relaxed) {
            background::optimise(Arc::downgrade(self));
        }
    }

    /// Whether it has run enough to be worth optimising.
    pub fn is_hot(&self) -> bool {
        self.is_requested.load(Relaxed)
    }

    /// Sees to it that some code can run a launch of so many work-items.
    pub fn make_ready(self: &Arc<Self>, items: u64) -> Result<(), Error> {
        if self.source.executable.config.tier == Some(Tier::Optimised) {
            return self.optimise().as_ref().map(drop).map_err(|why| Error::Compile(why.clone()));
        }
        if items >= LARGE_LAUNCH {
            self.optimise_in_background();
        }
        self.optimised().map_or_else(|| self.first(), Ok).map(drop)
    }

    /// On one thread. Before the first launch, this guesses that a work-item without loops takes a few nanoseconds.
    pub fn expected_time(&self, items: u64) -> Duration {
        let picos = match self.picos_per_item.load(Relaxed) {
            0 if self.source.traits.contains(Traits::LOOPS) => return Duration::MAX,
            0 => 4000,
            known => known,
        };
        Duration::from_nanos(items.saturating_mul(picos) / 1000)
    }

    pub fn record_launch(&self, items: u64, nanos: u64) {
        self.picos_per_item.store((nanos.saturating_mul(1000) / items).max(1), Relaxed);
    }

    /// `pieces` counts those that each tier ran in this `time`.
    pub fn record_run(self: &Arc<Self>, pieces: [u64; 2], time: Duration) {
        self.pieces[1].fetch_add(pieces[1], Relaxed);
        if pieces[0] > 0 {
            self.pieces[0].fetch_add(pieces[0], Relaxed);
            let nanos = time.as_nanos() as u64;
            if Duration::from_nanos(self.first_nanos.fetch_add(nanos, Relaxed) + nanos) >= HOT {
                self.optimise_in_background();
            }
        }
    }

    /// Waits for code that is being compiled.
    pub fn explain(&self, place: &dyn Fn(Span) -> Option<String>) -> String {
        let pieces = match self.key.piece {
            Piece::Group([x, y, z]) => format!("work-groups of {x} x {y} x {z}"),
            _ if self.key.merged.is_some() => "tiles of many narrow work-groups".to_owned(),
            _ => "tiles, as it cannot tell where work-groups end".to_owned(),
        };
        let [first, second] = self.pieces.each_ref().map(|count| count.load(Relaxed));
        let mut lines = vec![format!("kernel {} ran in {pieces}", self.source.function().name)];
        lines.extend((first > 0).then(|| format!("  first tier: {first} of them, scalar")));
        let is_wanted = self.is_hot() || self.optimised.get().is_some();
        match is_wanted.then(|| self.optimise()) {
            None if self.source.executable.config.tier.is_some() => lines.push("  optimising tier: turned off".into()),
            None => lines.push("  optimising tier: not started, as the kernel has hardly run".into()),
            Some(Err(why)) => lines.push(format!("  optimising tier: unavailable: {why}")),
            Some(Ok(Optimised { outcome, was_cached, time, .. })) => {
                let isa = self.source.executable.config.isa.name();
                let form = match outcome.obstacle {
                    Some(why) => format!("scalar, because {why}"),
                    None => format!("{} work-items wide, with {isa}", outcome.tiling.width),
                };
                let origin = if *was_cached { "taken from the cache" } else { "compiled" };
                lines.push(format!("  optimising tier: {second} of them, {form}; {origin} in {} ms", time.as_millis()));
                let mut notes = outcome.notes.clone();
                notes.sort_by_key(|&(span, note)| (span.start, note));
                let describe = |(span, note): (Span, Note)| {
                    format!("    {}: {}", place(span).as_deref().unwrap_or("a builtin function"), note.text())
                };
                let mut seen = FxHashSet::default();
                lines.extend(notes.into_iter().map(describe).filter(|line| seen.insert(line.clone())));
            }
        }
        lines.join("\n") + "\n"
    }
}
