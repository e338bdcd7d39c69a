//! Widens the loads and stores whose addresses are not known to be side by side.
//!
//! A gather takes as long as twenty vector loads, so there are ways round it. If the addresses come from ids alone, the
//! code first tests whether they happen to be consecutive or equal. If they are a constant distance apart, or are of
//! whole records, each lane gets a load of its own.

use super::{
    memory::{Relative, Run},
    shape::Shape,
    shuffle::{slice, to_fields, to_memory},
    widen::Widener,
};
use crate::{
    flat::{Access, BinaryOp, CompareOp, Op, Reg, Regs, Scalar, Slot},
    host::Isa,
};

impl Widener<'_> {
    pub(super) fn tested(&mut self, run: &Run, fields: u32) -> Regs {
        let Relative { base, index, scale } = self.value(run.address).relative.expect("it has a likely stride");
        let first = self.lane(index, 0);
        let start = self.b.offset(base, first, scale);
        let strays = |this: &mut Self, step: u64| {
            let expected = this.line(first, step as i64);
            let differs = this.b.compare(CompareOp::Ne, index, expected);
            this.any_active(differs)
        };
        let is_scattered = strays(self, u64::from(fields * run.ty.bytes()) / scale);
        self.either(is_scattered, |this, is_scattered| match is_scattered {
            false => this.records(run, start, fields),
            true if run.is_store() => this.scattered(run),
            true => {
                let differs = strays(this, 0);
                this.either(differs, |this, differs| {
                    let broadcast = |&(offset, _): &(i32, _)| {
                        let value = this.b.load(run.ty, start, Access { offset, ..run.access });
                        this.splat(value)
                    };
                    if differs { this.scattered(run) } else { run.members.iter().map(broadcast).collect() }
                })
            }
        })
    }

    pub(super) fn scattered(&mut self, run: &Run) -> Regs {
        match (self.value(run.address).relative, self.shape(run.address)) {
            (Some(relative), _) => self.gather(run, relative),
            (_, Shape::Linear(linear)) if linear.stride.unsigned_abs() < 1 << 23 => self.strided(run, linear.stride),
            _ => {
                let (base, index) = (self.all(run.address), self.b.constant(Scalar::I32, 0));
                self.gather(run, Relative { base, index, scale: 1 })
            }
        }
    }

    fn strided(&mut self, run: &Run, stride: i64) -> Regs {
        let (width, base) = (self.lanes.width, self.first(run.address));
        let relative = Relative { base, index: self.b.f.ramp(Scalar::I32.times(width), 0, stride), scale: 1 };
        let (&[(offset, None)], true) = (&run.members[..], self.tests_gathers) else {
            return self.gather(run, relative);
        };
        let lane_by_lane = |Self { b, .. }: &mut Self| {
            let start = b.constant(run.ty.times(width), 0);
            let insert = |vector: Reg, lane: u32| {
                let value = b.load(run.ty, base, Access { offset: offset + lane as i32 * stride as i32, ..run.access });
                let lane = b.constant(Scalar::I32, lane.into());
                b.op(Op::WithLane, &[vector, value, lane], run.ty.times(width))
            };
            smallvec::smallvec![(0..width).fold(start, insert)]
        };
        if self.b.f.known(self.mask).is_some() {
            return lane_by_lane(self);
        }
        let some_idle = self.any_idle();
        self.either(
            some_idle,
            |this, some_idle| if some_idle { this.gather(run, relative) } else { lane_by_lane(this) },
        )
    }

    fn gather(&mut self, run: &Run, relative: Relative) -> Regs {
        if let Some(vectors) = self.record_by_record(run, relative) {
            return vectors;
        }
        let Relative { base, index, scale } = relative;
        // The instruction scales by at most 8. Left to itself, LLVM would multiply in 64 bits.
        let unit = if self.b.f.scalar(index) == Scalar::I32 { 1 << scale.trailing_zeros().min(3) } else { scale };
        let index = self.b.binary_with(BinaryOp::Mul, index, scale / unit);
        let access = Access { offset: 0, ..run.access };
        let each = |&(offset, value): &(i32, Option<Reg>)| {
            let base = self.b.offset_by(base, offset as u64);
            if value.is_none() && run.ty.bytes() < 4 && access.aligned {
                return Some(self.gather_from_words(run.ty, Relative { base, index, scale: unit }, access));
            }
            let (addresses, value) = (self.b.offset(base, index, unit), self.stored(run, value));
            self.masked(run.ty, addresses, value, self.mask, access)
        };
        run.members.iter().filter_map(each).collect()
    }

    /// x86 gathers nothing narrower than a word. The aligned word around a value is on its page, so it is safe to read.
    fn gather_from_words(&mut self, ty: Scalar, Relative { base, index, scale }: Relative, access: Access) -> Reg {
        use BinaryOp::{Add, And, LShr, Mul, Shl};
        let (addresses, bytes) = if self.b.f.ty(base).lanes == 1 && self.lanes.small_memory {
            let start = self.b.bits_of(base, self.b.f.scalar(index));
            let excess = self.b.binary_with(And, start, 3);
            let back = self.b.binary_with(Mul, excess, u64::MAX);
            let (base, excess) = (self.b.offset(base, back, 1), self.splat(excess));
            let bytes = self.b.binary_with(Mul, index, scale);
            let bytes = self.b.binary(Add, bytes, excess);
            let words = self.b.binary_with(And, bytes, !3);
            (self.b.offset(base, words, 1), bytes)
        } else {
            let addresses = self.b.offset(base, index, scale);
            let bytes = self.b.bitcast(addresses, Scalar::I64);
            let words = self.b.binary_with(And, bytes, !3);
            (self.b.bitcast(words, Scalar::Ptr), bytes)
        };
        let words = self.masked(Scalar::I32, addresses, None, self.mask, access).expect("a load gives a value");
        let bytes = self.b.resize(bytes, Scalar::I32, false);
        let within = self.b.binary_with(And, bytes, 3);
        let shift = self.b.binary_with(Shl, within, 3);
        let values = self.b.binary(LShr, words, shift);
        self.b.resize(values, ty, false)
    }

    /// Moves each lane's record in one piece, if most of its fields are wanted: that beats a gather for each field. It
    /// also stands in for the scatters that the processor lacks.
    fn record_by_record(&mut self, run: &Run, Relative { base, index, scale }: Relative) -> Option<Regs> {
        let (width, is_store) = (self.lanes.width, run.is_store());
        let used = run.members.iter().fold(0_u64, |used, &(offset, _)| used | 1 << run.field_at(offset).min(63));
        let (count, wanted) = (used.ilog2() + 1, used.count_ones());
        let padded = count.next_power_of_two();
        let has_scatter = self.isa == Isa::Avx512 && run.ty.bytes() >= 4;
        if wanted < 2 && (has_scatter || !is_store) || padded > width.min(2 * wanted) || is_store && wanted < count {
            return None;
        }
        let mut addresses = None;
        if self.b.f.known(self.mask).is_none() || self.b.f.ty(base).lanes > 1 {
            // Idle lanes get a place where they do no harm.
            let nowhere = self.b.slot(Slot { size: (padded * run.ty.bytes()).into(), align: 8, transient: true });
            let nowhere = self.b.offset_by(nowhere, -i64::from(run.access.offset) as u64);
            let (nowhere, all) = (self.splat(nowhere), self.b.offset(base, index, scale));
            addresses = Some(self.b.select(self.mask, all, nowhere));
        }
        let address = |this: &mut Self, lane: u32| {
            let part = this.lane(addresses.unwrap_or(index), lane);
            if addresses.is_some() { part } else { this.b.offset(base, part, scale) }
        };
        if is_store {
            let fields = self.stored_fields(run, padded);
            let memory = to_memory(&mut self.b, &fields);
            for lane in 0..width {
                let (vector, start) = (memory[(lane * padded / width) as usize], lane * padded % width);
                let record = match count {
                    1 => self.lane(vector, start),
                    _ => slice(&mut self.b, [vector; 2], start..start + count),
                };
                let address = address(self, lane);
                self.b.store(address, record, run.access);
            }
            return Some(Regs::new());
        }
        let load = |lane: u32| {
            let address = address(self, lane);
            let record = self.b.load(run.ty.times(count), address, run.access);
            let record = self.b.op(Op::Freeze, &[record], run.ty.times(count));
            slice(&mut self.b, [record; 2], 0..padded)
        };
        let mut memory: Vec<Reg> = (0..width).map(load).collect();
        while memory.len() > padded as usize {
            let lanes = 2 * self.b.f.ty(memory[0]).lanes;
            memory = memory.as_chunks().0.iter().map(|&pair| slice(&mut self.b, pair, 0..lanes)).collect();
        }
        let fields = to_fields(&mut self.b, &memory);
        Some(run.members.iter().map(|&(offset, _)| fields[run.field_at(offset)]).collect())
    }
}
