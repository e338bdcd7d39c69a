//! Flattens the work-item queries. A sub-group is a run of [`SUB_GROUP_SIZE`] local linear ids.

use oxcl_ir::{Intrinsic, Value};

use super::{Flattener, inst::pick};
use crate::{
    MAX_WORK_GROUP_SIZE, SUB_GROUP_SIZE,
    context::field,
    flat::{BinaryOp, Math, Reg, Scalar},
};

impl Flattener<'_, '_> {
    /// A query with a dimension, which may be variable or out of range.
    pub(super) fn query(&mut self, op: Intrinsic, dim: Value) -> Reg {
        use Intrinsic::*;
        let beyond = matches!(op, GlobalSize | LocalSize | EnqueuedLocalSize | NumGroups);
        let (dim, beyond) = (self.scalar(dim), self.b.constant(Scalar::I64, beyond.into()));
        match self.b.f.known(dim) {
            Some(dim @ ..3) => self.along(op, dim as usize),
            _ => {
                let answers = [0, 1, 2].map(|dim| self.along(op, dim));
                pick(&mut self.b, dim, &answers, 0, beyond)
            }
        }
    }

    fn along(&mut self, op: Intrinsic, dim: usize) -> Reg {
        use Intrinsic::*;
        let Some(size) = self.shared.setting.merged.map(|size| size[dim]) else { return self.in_piece(op, dim) };
        let whole = match op {
            LocalSize | EnqueuedLocalSize => return self.b.constant(Scalar::I64, size),
            NumGroups => self.in_piece(GlobalSize, dim),
            LocalId | GroupId => {
                let (id, offset) = (self.in_piece(GlobalId, dim), self.in_piece(GlobalOffset, dim));
                self.b.binary(BinaryOp::Sub, id, offset)
            }
            _ => return self.in_piece(op, dim),
        };
        self.b.binary_with(if op == LocalId { BinaryOp::URem } else { BinaryOp::UDiv }, whole, size)
    }

    /// The answer if the piece that is running were a work-group.
    fn in_piece(&mut self, op: Intrinsic, dim: usize) -> Reg {
        let fixed = self.shared.setting.local_size.map(|size| size[dim]);
        let range = if self.shared.setting.small_range { i32::MAX as u64 } else { u64::MAX };
        let (reg, bound) = match (op, fixed) {
            (Intrinsic::LocalId, Some(1)) => return self.b.constant(Scalar::I64, 0),
            (Intrinsic::LocalSize, Some(size)) => return self.b.constant(Scalar::I64, size),
            (Intrinsic::LocalId, _) => (Reg::LOCAL_ID[dim], fixed.unwrap_or(MAX_WORK_GROUP_SIZE) - 1),
            (Intrinsic::GlobalId, _) => {
                let (first, id) =
                    (self.field(Scalar::I64, field!(first_id[dim])), self.in_piece(Intrinsic::LocalId, dim));
                (self.b.binary(BinaryOp::Add, first, id), range)
            }
            _ => {
                let (offset, bound) = match op {
                    Intrinsic::LocalSize => (field!(local_size[dim]), MAX_WORK_GROUP_SIZE),
                    Intrinsic::EnqueuedLocalSize => (field!(enqueued_local_size[dim]), MAX_WORK_GROUP_SIZE),
                    Intrinsic::GlobalSize => (field!(global_size[dim]), range),
                    Intrinsic::GlobalOffset => (field!(global_offset[dim]), range),
                    Intrinsic::GroupId => (field!(group_id[dim]), range),
                    _ => (field!(num_groups[dim]), range),
                };
                (self.field(Scalar::I64, offset), bound)
            }
        };
        self.b.f.regs[reg].bound = bound;
        reg
    }

    /// A query without operands, as an `i64`.
    pub(super) fn whole_query(&mut self, op: Intrinsic) -> Reg {
        use BinaryOp::{Add, Mul, Sub, UDiv, URem};
        use Intrinsic::*;
        match op {
            WorkDim => self.field(Scalar::I64, field!(dims)),
            LocalLinearId => {
                let ids = [0, 1, 2].map(|dim| self.along(LocalId, dim));
                self.linear(ids, LocalSize)
            }
            GlobalLinearId => {
                let ids = [0, 1, 2].map(|dim| {
                    let (id, offset) = (self.along(GlobalId, dim), self.along(GlobalOffset, dim));
                    self.b.binary(Sub, id, offset)
                });
                self.linear(ids, GlobalSize)
            }
            SubGroupId | SubGroupLocalId => {
                let id = self.whole_query(LocalLinearId);
                self.b.binary_with(if op == SubGroupId { UDiv } else { URem }, id, SUB_GROUP_SIZE)
            }
            NumSubGroups | EnqueuedNumSubGroups => {
                let items = self.volume(if op == NumSubGroups { LocalSize } else { EnqueuedLocalSize });
                let items = self.b.binary_with(Add, items, SUB_GROUP_SIZE - 1);
                self.b.binary_with(UDiv, items, SUB_GROUP_SIZE)
            }
            _ => {
                let mut items = self.volume(if op == SubGroupSize { LocalSize } else { EnqueuedLocalSize });
                if op == SubGroupSize {
                    let id = self.whole_query(SubGroupId);
                    let before = self.b.binary_with(Mul, id, SUB_GROUP_SIZE);
                    items = self.b.binary(Sub, items, before);
                }
                let most = self.b.like(items, SUB_GROUP_SIZE);
                self.b.math(Math::UMin, &[items, most])
            }
        }
    }

    /// The number of the point `ids` in a box whose sides the query `size` gives.
    pub(super) fn linear(&mut self, ids: [Reg; 3], size: Intrinsic) -> Reg {
        [1, 0].into_iter().fold(ids[2], |outer, dim| {
            let side = self.along(size, dim);
            let rows = self.b.binary(BinaryOp::Mul, outer, side);
            self.b.binary(BinaryOp::Add, rows, ids[dim])
        })
    }

    fn volume(&mut self, size: Intrinsic) -> Reg {
        let [x, y, z] = [0, 1, 2].map(|dim| self.along(size, dim));
        let area = self.b.binary(BinaryOp::Mul, x, y);
        self.b.binary(BinaryOp::Mul, area, z)
    }
}
