//! Widens loads and stores.
//!
//! If the lanes' addresses are a short, constant distance apart, they are *records* side by side: whole vectors of them
//! move at once, and all the accesses to fields of one record share those vectors. Masks keep every byte that the scalar
//! code would not touch untouched. Other addresses are [gathered](super::gather).

use oxcl_base::Span;

use super::{
    Note,
    shape::Shape,
    shuffle::{shuffle, to_fields, to_memory},
    widen::{Widened, Widener},
};
use crate::{
    flat::{Access, BinaryOp, Inst, Math, Op, Reg, Regs, Scalar},
    host::Isa,
};

/// The most fields that a record has.
const MAX_FIELDS: i64 = 16;

/// How far ahead a load looks for its neighbours.
const LOOK_AHEAD: usize = 200;

/// Each test for a full mask adds blocks, which LLVM is slow to compile by the thousand.
const MAX_MASK_TESTS: usize = 256;

/// The addresses `base + index * scale`, with a scalar base and a vector of indices.
#[derive(Clone, Copy)]
pub(super) struct Relative {
    pub base: Reg,
    pub index: Reg,
    pub scale: u64,
}

/// Accesses of one size through one address register of the scalar code.
pub(super) struct Run {
    pub address: Reg,
    pub ty: Scalar,
    /// Its offset is the lowest of the members'.
    pub access: Access,
    /// Each one's offset, and for a store the scalar code's value.
    pub members: Vec<(i32, Option<Reg>)>,
}

impl Run {
    pub(super) fn is_store(&self) -> bool {
        self.members[0].1.is_some()
    }

    pub(super) fn field_at(&self, offset: i32) -> usize {
        (offset - self.access.offset) as usize / self.ty.bytes() as usize
    }
}

/// Stores that wait for their neighbours.
pub(super) struct StoreRun(Run, Span);

/// How many fields of `bytes` the records have, if moving whole ones is worth it for `used` of them.
pub(super) fn record_fields(stride: i64, bytes: u32, used: usize) -> Option<u32> {
    let fields = Some(stride / i64::from(bytes)).filter(|_| stride % i64::from(bytes) == 0)?;
    ((1..=MAX_FIELDS).contains(&fields) && fields <= 8 * used as i64).then_some(fields as u32)
}

impl Widener<'_> {
    /// The result of an instruction as a [`Relative`], if it is an address of that kind.
    pub(super) fn relative(&mut self, inst: &Inst) -> Option<Relative> {
        let (&Op::Offset(scale @ 1..), &[base, index]) = (&inst.op, &inst.args[..]) else { return None };
        let words = if self.lanes.small_memory && scale < 1 << 30 { self.low_words(index) } else { None };
        let Some(words) = words else {
            let base = self.shape(base).is_uniform().then(|| self.first(base))?;
            let index = self.all(index);
            return Some(Relative { base, index: self.b.resize(index, Scalar::I64, true), scale });
        };
        let so_far = match self.shape(base).exact_stride() {
            Some(0) => return Some(Relative { base: self.first(base), index: words, scale }),
            Some(stride) if stride.unsigned_abs() < 1 << 24 => {
                let steps = self.b.f.ramp(Scalar::I32.times(self.lanes.width), 0, stride.signum());
                Relative { base: self.first(base), index: steps, scale: stride.unsigned_abs() }
            }
            _ => self.value(base).relative.filter(|it| self.b.f.scalar(it.index) == Scalar::I32)?,
        };
        let unit = 1 << (so_far.scale | scale).trailing_zeros();
        let [a, b] = [(so_far.index, so_far.scale), (words, scale)]
            .map(|(index, scale)| self.b.binary_with(BinaryOp::Mul, index, scale / unit));
        Some(Relative { base: so_far.base, index: self.b.binary(BinaryOp::Add, a, b), scale: unit })
    }

    /// The distance between the lanes' addresses, if it is known or worth guessing.
    fn likely_stride(&self, address: Reg, bytes: u32) -> Option<i64> {
        let (shape, bytes) = (self.shape(address), u64::from(bytes));
        let relative = self.value(address).relative.filter(|_| self.tests_gathers && shape.is_regular());
        let guess =
            relative.filter(|it| it.scale >= bytes || bytes % it.scale == 0).map(|it| it.scale.max(bytes) as i64);
        shape.exact_stride().or(guess)
    }

    fn run_of(&self, inst: &Inst, access: Access) -> Run {
        let value = inst.args.get(1).copied();
        let ty = self.source.scalar(value.unwrap_or_else(|| inst.results[0]));
        Run { address: inst.args[0], ty, access, members: vec![(access.offset, value)] }
    }

    /// Adds an access to a run, if it is to another field of the same record.
    fn admit(&self, run: &mut Run, other: &Run) -> bool {
        let (bytes, offset) = (run.ty.bytes(), other.access.offset);
        let lowest = run.access.offset.min(offset);
        let highest = run.members.iter().fold(offset, |highest, member| highest.max(member.0));
        let fits = other.address == run.address
            && other.ty.bytes() == bytes
            && !(run.access.volatile || other.access.volatile)
            && (other.access.space, other.access.aligned) == (run.access.space, run.access.aligned)
            && (offset - run.access.offset) % bytes as i32 == 0
            && i64::from(highest - lowest)
                < self.likely_stride(run.address, bytes).unwrap_or(MAX_FIELDS * i64::from(bytes));
        if fits {
            run.access.offset = lowest;
            run.members.extend(&other.members);
        }
        fits
    }

    /// Widens the first of `insts`, and marks as `done` the later loads that it takes along.
    pub(super) fn load(&mut self, insts: &[Inst], done: &mut [bool]) {
        let Op::Load(access) = insts[0].op else { unreachable!("only loads come here") };
        let (mut run, mut results) = (self.run_of(&insts[0], access), vec![insts[0].results[0]]);
        if self.shape(run.address).is_uniform() {
            let first = self.b.load(run.ty, self.first(run.address), access);
            return self.define(results[0], Widened { first: Some(first), ..Widened::default() });
        }
        let ahead = insts.iter().zip(done).skip(1).take(LOOK_AHEAD);
        for (inst, done) in ahead.take_while(|(inst, _)| !inst.op.has_effect()).filter(|(_, done)| !**done) {
            if let Op::Load(access) = inst.op
                && self.admit(&mut run, &self.run_of(inst, access))
            {
                results.push(inst.results[0]);
                *done = true;
            }
        }
        for (result, vector) in results.into_iter().zip(self.transfer(&run)) {
            let all = self.b.bitcast(vector, self.source.scalar(result));
            self.define(result, Widened { all: Some(all), ..Widened::default() });
        }
    }

    pub(super) fn store(&mut self, inst: &Inst, access: Access) {
        let (run, mut waiting) = (self.run_of(inst, access), self.stores.take());
        let admitted = waiting.as_mut().is_some_and(|StoreRun(waiting, _)| self.admit(waiting, &run));
        self.stores = waiting;
        if !admitted {
            self.flush_stores();
            self.stores = Some(StoreRun(run, inst.span));
        }
    }

    pub(super) fn flush_stores(&mut self) {
        let Some(StoreRun(run, span)) = self.stores.take() else { return };
        self.b.span = span;
        match run.members[..] {
            [(_, Some(value))] if self.shape(run.address).is_uniform() => {
                let value = self.last_active(value);
                self.b.store(self.first(run.address), value, run.access);
            }
            _ => _ = self.transfer(&run),
        }
    }

    /// What the last work-item would have left, had they run one by one.
    fn last_active(&mut self, value: Reg) -> Reg {
        if self.shape(value).is_uniform() {
            return self.first(value);
        }
        let (all, bits) = (self.all(value), self.bits(self.mask));
        let above = self.b.math(Math::Clz, &[bits]);
        let lane = self.b.binary_with(BinaryOp::Xor, above, (self.b.f.scalar(bits).bits() - 1).into());
        let lane = self.b.resize(lane, Scalar::I32, false);
        self.b.op(Op::Lane, &[all, lane], self.b.f.scalar(all))
    }

    /// Does the loads or stores of a run. Loads give one vector each.
    fn transfer(&mut self, run: &Run) -> Regs {
        let (bytes, is_load) = (run.ty.bytes(), !run.is_store());
        let stride = self.likely_stride(run.address, bytes);
        let fields = stride.and_then(|stride| record_fields(stride, bytes, run.members.len()));
        let mut note = |note: Note| self.notes.push((self.b.span, note));
        match (self.divergence.shape_at(run.address, self.block), fields) {
            (Shape::Linear(_), Some(fields)) => self.records(run, self.first(run.address), fields),
            (Shape::Linear(linear), _) if linear.stride == -i64::from(bytes) => self.backward(run),
            (_, None) => {
                note(if is_load { Note::Gather } else { Note::Scatter });
                self.scattered(run)
            }
            (_, Some(fields)) => {
                note(if is_load { Note::TestedGather } else { Note::TestedScatter });
                self.tested(run, fields)
            }
        }
    }

    /// One vector load or, given a value, store. A mask that is known to be full is left out.
    pub(super) fn masked(
        &mut self,
        ty: Scalar,
        address: Reg,
        value: Option<Reg>,
        mask: Reg,
        access: Access,
    ) -> Option<Reg> {
        let mask = Some(mask).filter(|&mask| self.b.f.known(mask) != Some(1));
        let args: Regs = [address].into_iter().chain(value).chain(mask).collect();
        if value.is_some() {
            self.b.push(Op::Store(access), &args, Regs::new());
            return None;
        }
        Some(self.b.op(Op::Load(access), &args, ty.times(self.lanes.width)))
    }

    pub(super) fn stored(&mut self, run: &Run, value: Option<Reg>) -> Option<Reg> {
        let all = self.all(value?);
        Some(self.b.bitcast(all, run.ty))
    }

    /// What a run stores in each of `count` fields, or zeros.
    pub(super) fn stored_fields(&mut self, run: &Run, count: u32) -> Vec<Reg> {
        let mut fields = vec![self.b.constant(run.ty.times(self.lanes.width), 0); count as usize];
        for &(offset, value) in &run.members {
            self.stored(run, value).into_iter().for_each(|vector| fields[run.field_at(offset)] = vector);
        }
        fields
    }

    /// Does `moves` under the block's mask. AVX2 has no masked move of bytes or shorts, and its masked stores take AMD's
    /// processors a dozen cycles, so those first test whether the mask is full.
    fn under_mask(&mut self, run: &Run, mut moves: impl FnMut(&mut Self, Reg) -> Regs) -> Regs {
        let is_slow = self.isa == Isa::Avx2 && (run.is_store() || run.ty.bytes() < 4);
        if !is_slow || self.b.f.known(self.mask).is_some() || self.mask_tests == MAX_MASK_TESTS {
            return moves(self, self.mask);
        }
        self.mask_tests += 1;
        let (some_idle, full) = (self.any_idle(), self.b.like(self.mask, 1));
        self.either(some_idle, |this, some_idle| moves(this, if some_idle { this.mask } else { full }))
    }

    fn backward(&mut self, run: &Run) -> Regs {
        let last = self.lanes.width - 1;
        let reverse = |this: &mut Self, vector: Reg| shuffle(&mut this.b, vector, vector, |lane| last - lane);
        let access = Access { offset: run.access.offset - (last * run.ty.bytes()) as i32, ..run.access };
        let value = self.stored(run, run.members[0].1).map(|it| reverse(self, it));
        let loaded = self.under_mask(run, |this, mask| {
            let mask = reverse(this, mask);
            this.masked(run.ty, this.first(run.address), value, mask, access).into_iter().collect()
        });
        loaded.into_iter().map(|vector| reverse(self, vector)).collect()
    }

    /// `start` is the first lane's address.
    pub(super) fn records(&mut self, run: &Run, start: Reg, count: u32) -> Regs {
        let (width, bytes) = (self.lanes.width, run.ty.bytes());
        let (fields, no_lanes) = (self.stored_fields(run, count), self.b.like(self.mask, 0));
        let mut used = vec![false; count as usize];
        run.members.iter().for_each(|&(offset, _)| used[run.field_at(offset)] = true);
        let has_gaps = used.contains(&false);
        let memory = if run.is_store() { to_memory(&mut self.b, &fields) } else { fields };
        let moves = |this: &mut Self, mask: Reg| {
            let gaps = if has_gaps { no_lanes } else { mask };
            let move_one = |(&vector, first): (&Reg, u32)| {
                let owner =
                    |lane: u32| if used[((first + lane) % count) as usize] { (first + lane) / count } else { width };
                let mask = if count == 1 { mask } else { shuffle(&mut this.b, mask, gaps, owner) };
                let access = Access { offset: run.access.offset + (first * bytes) as i32, ..run.access };
                this.masked(run.ty, start, run.is_store().then_some(vector), mask, access)
            };
            memory.iter().zip((0..).step_by(width as usize)).filter_map(move_one).collect()
        };
        let loaded = if has_gaps { moves(self, self.mask) } else { self.under_mask(run, moves) };
        if run.is_store() {
            return Regs::new();
        }
        let fields = to_fields(&mut self.b, &loaded);
        run.members.iter().map(|&(offset, _)| fields[run.field_at(offset)]).collect()
    }
}
