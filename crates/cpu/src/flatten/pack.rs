//! Keeps the kernel's own vectors whole, for code that is not vectorised across work-items.
//!
//! A value is still its leaves, but each may be known as a lane of a vector register. Arithmetic, loads, stores and phis
//! pack their operands, which is free if those are the lanes of one register, and unpack their results. What nothing
//! reads of this is removed afterwards.

use smallvec::smallvec;

use super::Flattener;
use crate::flat::{Op, Reg, Regs, Scalar};

impl Flattener<'_, '_> {
    /// Whether a vector with so many lanes is kept whole.
    pub(super) fn keeps(&self, lanes: usize) -> bool {
        self.shared.setting.keeps_vectors && lanes > 1 && lanes.is_power_of_two()
    }

    pub(super) fn pack(&mut self, lanes: &[Reg]) -> Reg {
        let ty = self.b.f.scalar(lanes[0]).times(lanes.len() as u32);
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.b.op(Op::Splat, &lanes[..1], ty);
        }
        if let Some(&(vector, _)) = self.origins.get(&lanes[0]) {
            let pick = |lane: &Reg| self.origins.get(lane).filter(|origin| origin.0 == vector).map(|origin| origin.1);
            match lanes.iter().map(pick).collect::<Option<Box<[u32]>>>() {
                Some(picks) if picks.iter().copied().eq(0..self.b.f.ty(vector).lanes) => return vector,
                Some(picks) => return self.b.op(Op::Shuffle(picks), &[vector; 2], ty),
                None => {}
            }
        }
        let start = self.b.constant(ty, 0);
        lanes.iter().zip(0..).fold(start, |vector, (&lane, index)| {
            let index = self.b.constant(Scalar::I32, index);
            self.b.op(Op::WithLane, &[vector, lane, index], ty)
        })
    }

    /// The lanes of a vector, or a scalar itself.
    pub(super) fn unpack(&mut self, vector: Reg) -> Regs {
        let ty = self.b.f.ty(vector);
        if ty.lanes == 1 {
            return smallvec![vector];
        }
        let lane = |index: u32| {
            let number = self.b.constant(Scalar::I32, index.into());
            let lane = self.b.op(Op::Lane, &[vector, number], ty.scalar);
            self.origins.insert(lane, (vector, index));
            lane
        };
        (0..ty.lanes).map(lane).collect()
    }
}
