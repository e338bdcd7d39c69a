//! Flattens work-group and sub-group functions into barriers around a table in local memory, with one cell for each
//! work-item.
//!
//! Between two barriers, work-items update local memory in the order of their linear ids, in both tiers. So a running
//! total in one cell gives every scan and reduction in linear time, with floats always added in the same order.

use oxcl_ir::{Group, GroupMode, Intrinsic, Type, Value};

use super::{
    Flattener,
    atomic::{Combine, Update, combined},
};
use crate::{
    MAX_WORK_GROUP_SIZE, SUB_GROUP_SIZE,
    context::field,
    flat::{Access, Atomic, BinaryOp, CompareOp, Exit, Math, Reg, Regs, Scalar, Space},
};

const CELL: Access = Access::new(Space::Local, 0);

/// A work-item's place among those that it meets.
struct Seat {
    /// The address of the first one's cell.
    table: Reg,
    index: Reg,
}

impl Flattener<'_, '_> {
    fn seat(&mut self, sub_group: bool) -> Seat {
        let parts = &mut self.shared.parts;
        let offset = *parts.exchange.get_or_insert_with(|| parts.local.reserve(2 * 8 * MAX_WORK_GROUP_SIZE, 64));
        let local = self.field(Scalar::Ptr, field!(local));
        if !sub_group {
            return Seat { table: self.b.offset_by(local, offset), index: self.whole_query(Intrinsic::LocalLinearId) };
        }
        // Sub-groups have a table apart, since one may run ahead of another.
        let table = self.b.offset_by(local, offset + 8 * MAX_WORK_GROUP_SIZE);
        let id = self.whole_query(Intrinsic::SubGroupId);
        Seat {
            table: self.b.offset(table, id, 8 * SUB_GROUP_SIZE),
            index: self.whole_query(Intrinsic::SubGroupLocalId),
        }
    }

    pub(super) fn reduction(&mut self, op: Intrinsic, args: &[Value]) -> Regs {
        let sub_group = self.known(args[0]) != Some(Group::WorkGroup as u64);
        let (mode, value) = match *args {
            [_, value] => (GroupMode::Reduce, value),
            _ => (self.known(args[1]).and_then(GroupMode::from_operand).expect("the mode is a constant"), args[2]),
        };
        let source = self.module.types.scalar(self.type_of(value));
        let (combine, identity) = operation(op, source);
        let Seat { table, index } = self.seat(sub_group);
        let lanes = self.value(value);
        if !sub_group {
            // Sub-groups that have waited at barriers of their own would arrive out of order.
            self.b.barrier(false);
        }
        let reduce = |lane: Reg| {
            let ty = self.b.f.scalar(lane);
            let stored = if ty == Scalar::Bool { self.b.resize(lane, Scalar::I8, false) } else { lane };
            let (is_first, identity) = (self.b.compare_with(CompareOp::Eq, index, 0), self.b.like(stored, identity));
            self.b.when(is_first, |b| b.store(table, identity, CELL));
            let update = Update { combine, ty: self.b.f.scalar(stored), is_local: true };
            let mut result = self.update(update, table, &[stored]);
            self.b.barrier(sub_group);
            if mode == GroupMode::InclusiveScan {
                result = combined(&mut self.b, combine, result, &[stored]);
            } else if mode == GroupMode::Reduce {
                result = self.b.load(update.ty, table, CELL);
                self.b.barrier(sub_group);
            }
            self.b.resize(result, ty, false)
        };
        lanes.into_iter().map(reduce).collect()
    }

    /// When all have arrived, the first work-item does `work`, and all get the word that it gives.
    pub(super) fn once_for_all(&mut self, sub_group: bool, work: impl FnOnce(&mut Self) -> Reg) -> Reg {
        let Seat { table, index } = self.seat(sub_group);
        self.b.barrier(sub_group);
        let is_first = self.b.compare_with(CompareOp::Eq, index, 0);
        let [first, all] = [(); 2].map(|()| self.b.f.add_block());
        self.b.end(Exit::Branch(is_first, [first, all]), first);
        let word = work(self);
        self.b.store(table, word, CELL);
        self.b.enter(all);
        self.b.barrier(sub_group);
        let word = self.b.load(Scalar::I64, table, CELL);
        self.b.barrier(sub_group);
        word
    }

    /// Broadcasts, shuffles and rotations.
    pub(super) fn exchange(&mut self, op: Intrinsic, args: &[Value]) -> Regs {
        let is_broadcast = op == Intrinsic::GroupBroadcast;
        let sub_group = !is_broadcast || self.known(args[0]) != Some(Group::WorkGroup as u64);
        let args = &args[is_broadcast.into()..];
        let Seat { table, index } = self.seat(sub_group);
        let operands = [1, 2, 3].map(|at| match args.get(at) {
            Some(&arg) => {
                let operand = self.scalar(arg);
                self.b.resize(operand, Scalar::I64, false)
            }
            None => self.b.constant(Scalar::I64, 0),
        });
        let source = match op {
            Intrinsic::GroupBroadcast if !sub_group => self.linear(operands, Intrinsic::LocalSize),
            Intrinsic::SubGroupShuffleXor => self.b.binary(BinaryOp::Xor, index, operands[0]),
            Intrinsic::SubGroupShuffleUp => self.b.binary(BinaryOp::Sub, index, operands[0]),
            Intrinsic::SubGroupShuffleDown => self.b.binary(BinaryOp::Add, index, operands[0]),
            Intrinsic::SubGroupRotate | Intrinsic::SubGroupClusteredRotate => {
                let ring = if args.len() > 2 { operands[1] } else { self.whole_query(Intrinsic::MaxSubGroupSize) };
                self.rotated(index, operands[0], ring)
            }
            _ => operands[0],
        };
        // An id out of range gives an undefined value, but must not fault.
        let cells = if sub_group { SUB_GROUP_SIZE } else { MAX_WORK_GROUP_SIZE };
        let source = self.b.binary_with(BinaryOp::URem, source, cells);
        let lanes = self.value(args[0]);
        let pass = |lane: Reg| {
            let (ty, b) = (self.b.f.scalar(lane), &mut self.b);
            let stored = b.bits_of(lane, Scalar::int(ty.bits()));
            let size = b.f.scalar(stored).bytes().into();
            let (own, other) = (b.offset(table, index, size), b.offset(table, source, size));
            b.store(own, stored, CELL);
            b.barrier(sub_group);
            let received = b.load(b.f.ty(stored), other, CELL);
            b.barrier(sub_group);
            b.with_bits(received, ty)
        };
        lanes.into_iter().map(pass).collect()
    }

    /// `index` moved on by a signed `delta` within its run of `ring` work-items.
    fn rotated(&mut self, index: Reg, delta: Reg, ring: Reg) -> Reg {
        use BinaryOp::*;
        let b = &mut self.b;
        let [index, delta, ring] = [index, delta, ring].map(|reg| b.resize(reg, Scalar::I32, false));
        let one = b.like(ring, 1);
        let ring = b.math(Math::SMax, &[ring, one]);
        let (place, delta) = (b.binary(URem, index, ring), b.binary(SRem, delta, ring));
        let moved = [delta, ring].into_iter().fold(place, |sum, term| b.binary(Add, sum, term));
        let (start, moved) = (b.binary(Sub, index, place), b.binary(URem, moved, ring));
        b.binary(Add, start, moved)
    }
}

/// How a reduction combines, and the bits of its identity.
fn operation(op: Intrinsic, ty: Type) -> (Combine, u64) {
    use Intrinsic::*;
    let bits = ty.bits().expect("reductions take numbers");
    let native = |atomic: Atomic| (Combine::Native(atomic), atomic.identity(bits));
    let float = |value: f32| match bits {
        16 => half::f16::from_f32(value).to_bits().into(),
        32 => value.to_bits().into(),
        _ => f64::from(value).to_bits(),
    };
    match op {
        GroupAdd if ty.is_float() => (Combine::Binary(BinaryOp::FAdd), 0),
        GroupMul if ty.is_float() => (Combine::Binary(BinaryOp::FMul), float(1.0)),
        GroupAdd => native(Atomic::Add),
        GroupMul => (Combine::Binary(BinaryOp::Mul), 1),
        GroupFmin => (Combine::Extreme { max: false }, float(f32::INFINITY)),
        GroupFmax => (Combine::Extreme { max: true }, float(f32::NEG_INFINITY)),
        GroupSMin => native(Atomic::SMin),
        GroupSMax => native(Atomic::SMax),
        GroupUMin => native(Atomic::UMin),
        GroupUMax => native(Atomic::UMax),
        GroupAnd | GroupAll => native(Atomic::And),
        GroupOr | GroupAny => native(Atomic::Or),
        _ => native(Atomic::Xor),
    }
}
