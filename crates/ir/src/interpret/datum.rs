//! A value at run time: its type, and the bytes that it would have in memory.

use smallvec::SmallVec;

use super::{Result, UNDEFINED_BYTE, fault, memory::MAX_OBJECT_BYTES};
use crate::{
    Type, Types,
    eval::{self, float},
};

/// A lane that holds nothing defined.
pub const UNDEFINED: u64 = u64::from_le_bytes([UNDEFINED_BYTE; 8]);

#[derive(Clone)]
pub struct Datum {
    pub ty: Type,
    /// The type of a lane. Anything but a vector is its own one lane.
    pub scalar: Type,
    pub lanes: usize,
    pub bytes: SmallVec<[u8; 16]>,
}

impl Datum {
    pub fn from_bytes(types: &Types, ty: Type, bytes: &[u8]) -> Self {
        Self { ty, scalar: types.scalar(ty), lanes: types.lanes(ty).into(), bytes: SmallVec::from_slice(bytes) }
    }

    pub fn undefined(types: &Types, ty: Type) -> Result<Self> {
        if types.size(ty) > MAX_OBJECT_BYTES {
            return fault("a value is too large for the interpreter");
        }
        Ok(Self {
            bytes: SmallVec::from_elem(UNDEFINED_BYTE, types.size(ty) as usize),
            ..Self::from_bytes(types, ty, &[])
        })
    }

    /// A scalar or vector from a function of the lane's number.
    pub fn from_lanes(types: &Types, ty: Type, mut lane: impl FnMut(usize) -> u64) -> Self {
        let mut datum = Self::from_bytes(types, ty, &[]);
        datum.bytes.resize(types.size(ty) as usize, UNDEFINED_BYTE);
        (0..datum.lanes).for_each(|index| datum.set_lane(index, lane(index)));
        datum
    }

    pub fn from_floats(types: &Types, ty: Type, mut lane: impl FnMut(usize) -> f64) -> Self {
        Self::from_lanes(types, ty, |index| float::encode(types.scalar(ty), lane(index)))
    }

    pub fn scalar(types: &Types, ty: Type, bits: u64) -> Self {
        Self::from_lanes(types, ty, |_| bits)
    }

    pub fn lane_size(&self) -> usize {
        self.bytes.len() / self.lanes.next_power_of_two()
    }

    /// Without the padding after three lanes.
    pub fn data(&self) -> &[u8] {
        &self.bytes[..self.lanes * self.lane_size()]
    }

    /// A scalar gives its value for every index.
    pub fn lane(&self, index: usize) -> u64 {
        let size = self.lane_size();
        eval::truncate(self.scalar, eval::little_endian(&self.bytes[index % self.lanes * size..][..size]))
    }

    pub fn set_lane(&mut self, index: usize, bits: u64) {
        let size = self.lane_size();
        self.bytes[index * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }

    pub fn bits(&self) -> u64 {
        self.lane(0)
    }

    pub fn signed(&self, index: usize) -> i64 {
        eval::signed(self.scalar, self.lane(index))
    }

    pub fn float(&self, index: usize) -> f64 {
        float::decode(self.scalar, self.lane(index))
    }

    fn member_start(&self, types: &Types, index: u64) -> usize {
        types.member_offset(self.ty, index).expect("the verifier checks members") as usize
    }

    pub fn member(&self, types: &Types, index: u64, ty: Type) -> Self {
        Self::from_bytes(types, ty, &self.bytes[self.member_start(types, index)..][..types.size(ty) as usize])
    }

    pub fn set_member(&mut self, types: &Types, index: u64, member: &Self) {
        let start = self.member_start(types, index);
        self.bytes[start..][..member.bytes.len()].copy_from_slice(&member.bytes);
    }
}
