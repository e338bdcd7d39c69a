//! How a range is split into the pieces that one call of the compiled kernel runs.
//!
//! Those are the work-groups, unless the kernel has no way to tell: then they are *tiles* of our own choosing, long
//! rows that suit vectors and prefetchers, whatever local size the application asked for. Work-groups that
//! share nothing, and are too narrow for vectors, are *merged* into tiles too: the kernel then works out its local and
//! group ids from its global one.

use crate::{Launch, host::compute_units, traits::Traits};

/// The widest vector, in work-items.
pub const MAX_WIDTH: u64 = 64;

/// The shortest row that is worth a vector.
const MIN_ROW: u64 = 4;

/// What compiled code may assume about its pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// A work-group of this size. Smaller ones, at the edge of a non-uniform range, stay on the first tier.
    Group([u64; 3]),
    /// A tile of rows along `dim`. Unless it is `ragged`, their length is a multiple of [`MAX_WIDTH`].
    Rows { dim: usize, ragged: bool },
    /// A tile with too few work-items, or rows too short, for vectors.
    Items,
}

pub struct Grid {
    pub dims: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub counts: [u64; 3],
    pub piece: Piece,
    /// The size of the work-groups that were merged.
    pub merged: Option<[u64; 3]>,
}

impl Grid {
    /// `default` gives the local size of a launch without one.
    pub fn new(launch: &Launch<'_>, traits: Traits, default: impl FnOnce() -> [u64; 3]) -> Self {
        let (global, tiles) = (launch.global, || Self::of_tiles(launch, traits.contains(Traits::LOOPS)));
        if !traits.contains(Traits::SEES_GROUPS) {
            return tiles();
        }
        let local = launch.local.unwrap_or_else(default);
        let is_narrow = local[0] < MIN_ROW && global[0] >= 4 * MIN_ROW;
        let is_uniform = (0..3).all(|dim| global[dim].is_multiple_of(local[dim]));
        if is_narrow && is_uniform && !traits.intersects(Traits::MEETS | Traits::HAS_LOCAL_MEMORY) {
            return Self { merged: Some(local), ..tiles() };
        }
        Self::of_pieces(launch, local, Piece::Group([0, 1, 2].map(|dim| local[dim].min(global[dim]))))
    }

    fn of_pieces(launch: &Launch<'_>, local: [u64; 3], piece: Piece) -> Self {
        let Launch { dims, offset, global, .. } = *launch;
        let counts = [0, 1, 2].map(|dim| global[dim].div_ceil(local[dim]));
        Self { dims, offset, global, local, counts, piece, merged: None }
    }

    /// A kernel that `loops` gets smaller, squarer tiles: they balance better, and neighbours in both directions tend
    /// to read the same data.
    fn of_tiles(launch: &Launch<'_>, loops: bool) -> Self {
        let (global, threads) = (launch.global, compute_units() as u64);
        let (items, dim) = (volume(global), global.iter().position(|&size| size > 1).unwrap_or(0));
        let has_rows = global[dim] < items;
        let (longest, most) = match loops {
            true if has_rows => (MAX_WIDTH, 8 * MAX_WIDTH),
            true => (4 * MAX_WIDTH, 4 * MAX_WIDTH),
            false => (crate::MAX_WORK_GROUP_SIZE, crate::MAX_WORK_GROUP_SIZE),
        };
        let share = (items / (8 * threads)).clamp(1, most);
        let (row, piece) = if items < 16 * threads || global[dim] < MIN_ROW {
            (share, Piece::Items)
        } else if items < MAX_WIDTH * threads {
            (16, Piece::Rows { dim, ragged: true })
        } else {
            let ragged = !global[dim].is_multiple_of(MAX_WIDTH);
            (share.min(longest).next_multiple_of(MAX_WIDTH), Piece::Rows { dim, ragged })
        };
        let mut local = [1; 3];
        local[dim] = row.min(global[dim]);
        for next in dim + 1..3 {
            local[next] = (share / volume(local)).clamp(1, global[next]);
        }
        Self::of_pieces(launch, local, piece)
    }
}

pub fn volume(size: [u64; 3]) -> u64 {
    size.into_iter().fold(1, u64::saturating_mul)
}

/// A divisor of `global` with rows of whole vectors if there is one, leaving a few groups for each thread.
pub fn good_local_size(global: [u64; 3]) -> [u64; 3] {
    let mut room = (volume(global) / (4 * compute_units() as u64)).clamp(16, 256);
    global.map(|size| {
        let divisors = (1..=room.min(size)).filter(|&divisor| size.is_multiple_of(divisor));
        let best = divisors.max_by_key(|&divisor| (divisor.is_multiple_of(16), divisor)).unwrap_or(1);
        room /= best;
        best
    })
}
