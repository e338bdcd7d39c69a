//! The index space of a launch, and what a work-item can ask about its place in it.

use std::array::from_fn;

use super::{Result, fault};
use crate::Intrinsic;

const MAX_WORK_GROUP_SIZE: u64 = 4096;
/// A ballot has 128 bits.
const MAX_SUB_GROUP_SIZE: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: u32,
    pub global: [u64; 3],
    /// It need not divide `global`: the last groups are then smaller.
    pub local: [u64; 3],
    pub offset: [u64; 3],
    pub sub_group_size: u64,
}

impl NdRange {
    /// One size for each dimension. A missing local size is 1.
    pub fn new(global: &[u64], local: &[u64]) -> Self {
        let padded = |sizes: &[u64]| from_fn(|axis| sizes.get(axis).copied().unwrap_or(1));
        let dimensions = global.len() as u32;
        Self { dimensions, global: padded(global), local: padded(local), offset: [0; 3], sub_group_size: 8 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let count = |sizes: [u64; 3]| sizes.into_iter().fold(1, u64::saturating_mul);
        let valid = (1..=3).contains(&self.dimensions)
            && (1..=u32::MAX.into()).contains(&count(self.global))
            && (1..=MAX_WORK_GROUP_SIZE).contains(&count(self.local))
            && (1..=MAX_SUB_GROUP_SIZE).contains(&self.sub_group_size);
        if valid { Ok(()) } else { fault(format!("the interpreter cannot launch {self:?}")) }
    }

    fn group_counts(&self) -> [u64; 3] {
        from_fn(|axis| self.global[axis].div_ceil(self.local[axis]))
    }

    /// The work-items of each work-group, in the order of their linear ids.
    pub(super) fn groups(&self) -> impl Iterator<Item = Vec<Position>> {
        points(self.group_counts()).map(|group| {
            let size = from_fn(|axis| self.local[axis].min(self.global[axis] - group[axis] * self.local[axis]));
            points(size).map(|local| Position { range: *self, group, size, local }).collect()
        })
    }
}

fn points([x, y, z]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..x * y * z).map(move |index| [index % x, index / x % y, index / x / y])
}

pub(super) fn linear(point: [u64; 3], size: [u64; 3]) -> u64 {
    (0..3).rfold(0, |id: u64, axis| id.wrapping_mul(size[axis]).wrapping_add(point[axis]))
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub range: NdRange,
    group: [u64; 3],
    /// That of this work-group.
    pub size: [u64; 3],
    local: [u64; 3],
}

impl Position {
    fn past_offset(&self) -> [u64; 3] {
        from_fn(|axis| self.group[axis] * self.range.local[axis] + self.local[axis])
    }

    pub fn global_id(&self) -> [u64; 3] {
        from_fn(|axis| self.range.offset[axis].wrapping_add(self.past_offset()[axis]))
    }

    pub fn local_linear_id(&self) -> u64 {
        linear(self.local, self.size)
    }

    pub fn sub_group_id(&self) -> u64 {
        self.local_linear_id() / self.range.sub_group_size
    }

    pub fn sub_group_local_id(&self) -> u64 {
        self.local_linear_id() % self.range.sub_group_size
    }

    pub fn work_group_size(&self) -> u64 {
        self.size.iter().product()
    }

    pub fn sub_group_size(&self) -> u64 {
        self.range.sub_group_size.min(self.work_group_size() - self.sub_group_id() * self.range.sub_group_size)
    }

    /// A bit for each work-item of the sub-group.
    pub fn sub_group_mask(&self) -> u128 {
        u128::MAX >> (128 - self.sub_group_size())
    }

    /// The answer to a work-item query, or `None` if `op` is not one.
    pub fn query(&self, op: Intrinsic, dimension: u64) -> Option<u128> {
        use Intrinsic::*;
        let range = &self.range;
        let along = |values: [u64; 3], beyond| values.get(dimension as usize).copied().unwrap_or(beyond);
        let own = 1_u128 << self.sub_group_local_id();
        let answer = match op {
            GlobalId => along(self.global_id(), 0),
            GlobalSize => along(range.global, 1),
            GlobalOffset => along(range.offset, 0),
            LocalId => along(self.local, 0),
            LocalSize => along(self.size, 1),
            EnqueuedLocalSize => along(range.local, 1),
            GroupId => along(self.group, 0),
            NumGroups => along(range.group_counts(), 1),
            WorkDim => range.dimensions.into(),
            GlobalLinearId => linear(self.past_offset(), range.global),
            LocalLinearId => self.local_linear_id(),
            SubGroupSize => self.sub_group_size(),
            MaxSubGroupSize => range.sub_group_size,
            NumSubGroups => self.work_group_size().div_ceil(range.sub_group_size),
            EnqueuedNumSubGroups => range.local.iter().product::<u64>().div_ceil(range.sub_group_size),
            SubGroupId => self.sub_group_id(),
            SubGroupLocalId => self.sub_group_local_id(),
            SubGroupEqMask => return Some(own),
            SubGroupLtMask => return Some(own - 1),
            SubGroupLeMask => return Some((own - 1) | own),
            SubGroupGeMask => return Some(self.sub_group_mask() & !(own - 1)),
            SubGroupGtMask => return Some(self.sub_group_mask() & !(own - 1) & !own),
            _ => return None,
        };
        Some(answer.into())
    }
}
