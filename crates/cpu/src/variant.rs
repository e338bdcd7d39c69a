//! A kernel compiled for one kind of launch, in up to two tiers, and the record that decides when to move up.

use std::{
    fmt::Write,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use oxcl_base::Span;
use smallvec::SmallVec;

use crate::{
    Arg, Error, Launch, Tier,
    code::Code,
    first_tier,
    grid::{Grid, Piece},
    group::{self, Tiling},
    kernel::Source,
    prepare::prepare,
    traits::Traits,
};

/// With no allocation this large, the distance between two addresses in one fits an `i32`, with room to spare.
const SMALL_BUFFER: u64 = 1 << 30;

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
        Self { handles: launch.args.iter().enumerate().filter_map(handle).collect(), piece: grid.piece, is_small }
    }
}

pub struct Variant {
    pub source: Arc<Source>,
    pub key: Key,
    /// How many variants its kernel had before.
    pub number: usize,
    /// Variants with the same handles share it.
    first: Arc<OnceLock<Result<Code, Error>>>,
    /// The pieces that each tier has run.
    pieces: [AtomicU64; 2],
    /// What a work-item took in the last launch, or 0 before any.
    picos_per_item: AtomicU64,
}

impl Variant {
    /// `sibling` has the same handles.
    pub fn new(source: Arc<Source>, key: Key, sibling: Option<&Variant>, number: usize) -> Self {
        let first = sibling.map_or_else(Arc::default, |sibling| sibling.first.clone());
        Self { source, key, number, first, pieces: Default::default(), picos_per_item: AtomicU64::new(0) }
    }

    /// Compiles the first tier's code if no thread has yet.
    pub fn first(&self) -> Result<&Code, Error> {
        let compile = || {
            let (mut unit, local) = prepare(&self.source, &self.key, Tier::First)?;
            let tests_spaces = self.source.traits.contains(Traits::TESTS_SPACES);
            let stack_align = if tests_spaces { 0 } else { first_tier::STACK_ALIGN };
            let needs = group::form(&mut unit, local, Tiling::SCALAR, stack_align);
            first_tier::compile(&unit, needs)
        };
        self.first.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    pub fn optimised(&self) -> Option<&Code> {
        None
    }

    pub fn make_ready(&self, _items: u64) -> Result<(), Error> {
        self.first().map(drop)
    }

    /// Before the first launch, this guesses that a work-item without loops takes a few nanoseconds.
    pub fn is_over_within(&self, items: u64, time: Duration) -> bool {
        let picos = match self.picos_per_item.load(Relaxed) {
            0 if self.source.traits.contains(Traits::LOOPS) => return false,
            0 => 4000,
            known => known,
        };
        u128::from(items) * u128::from(picos) < 1000 * time.as_nanos()
    }

    pub fn record_launch(&self, items: u64, nanos: u64) {
        self.picos_per_item.store((nanos.saturating_mul(1000) / items).max(1), Relaxed);
    }

    /// `pieces` counts those that each tier ran in this `time`.
    pub fn record_run(&self, pieces: [u64; 2], _time: Duration) {
        self.pieces.iter().zip(pieces).for_each(|(total, count)| _ = total.fetch_add(count, Relaxed));
    }

    pub fn explain(&self, _place: &dyn Fn(Span) -> Option<String>) -> String {
        let mut text = String::new();
        _ = writeln!(text, "first tier: {} pieces", self.pieces[0].load(Relaxed));
        text
    }
}
