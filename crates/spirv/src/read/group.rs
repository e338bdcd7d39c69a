//! Reads work-group and sub-group collectives, and asynchronous copies.

use oxcl_ir::{Group, GroupMode, Intrinsic, Type, TypeKind, Value};
use spirv::{GroupOperation, Op, Scope};

use super::{
    Result,
    function::{FunctionReader, Values},
    stream::{Operands, known},
};
use crate::opcodes::{self, GROUP_ARITHMETIC, SUB_GROUP, VOTES};

impl FunctionReader<'_> {
    /// Reads an execution scope.
    pub fn group(&mut self, operands: &mut Operands<'_>) -> Result<Group> {
        let scope = self.ids.integer(&self.b.module.constants, operands.word()?)?;
        match known(Scope::from_u32, scope as u32)? {
            Scope::Workgroup => Ok(Group::WorkGroup),
            Scope::Subgroup => Ok(Group::SubGroup),
            scope => refuse!("work-items cannot meet at the scope {scope:?}"),
        }
    }

    fn expect_group(&mut self, wanted: Group, operands: &mut Operands<'_>) -> Result<()> {
        if self.group(operands)? == wanted { Ok(()) } else { refuse!("in OpenCL its scope must be {wanted:?}") }
    }

    /// Reads an execution scope, as the first operand of an intrinsic.
    fn group_operand(&mut self, is_uniform: bool, operands: &mut Operands<'_>) -> Result<Values> {
        let group = match is_uniform {
            true => self.group(operands)?,
            false => self.expect_group(Group::SubGroup, operands).map(|()| Group::Active)?,
        };
        Ok(Values::from_slice(&[self.b.i32(group as u32)]))
    }

    fn cluster_size(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        match u32::try_from(self.ids.integer(&self.b.module.constants, operands.word()?)?) {
            Ok(size) if size.is_power_of_two() => Ok(self.b.i32(size)),
            _ => refuse!("the size of a cluster must be a power of two"),
        }
    }

    /// `None` if `op` is no collective.
    pub fn collective(&mut self, op: Op, ty: Type, mut operands: Operands<'_>) -> Result<Option<Value>> {
        let (intrinsic, args) = if SUB_GROUP.iter().any(|row| row.1 == op) {
            self.sub_group_function(op, operands)?
        } else if let Some(row) = GROUP_ARITHMETIC.iter().find(|row| row.2 == op || row.3 == op) {
            (row.0, self.reduction(row.2 == op, operands)?)
        } else if let Some(row) = VOTES.iter().find(|row| row.1 == Some(op) || row.2 == op) {
            let mut args = self.group_operand(row.2 != op, &mut operands)?;
            args.push(self.value(&mut operands)?);
            (row.0, args)
        } else if let Some(intrinsic) = opcodes::group_pipe_intrinsic(op) {
            let mut args = self.group_operand(true, &mut operands)?;
            args.extend(self.rest(operands)?);
            (intrinsic, args)
        } else if matches!(op, Op::GroupBroadcast | Op::GroupNonUniformBroadcast) {
            (Intrinsic::GroupBroadcast, self.broadcast(op == Op::GroupBroadcast, operands)?)
        } else if matches!(op, Op::GroupAsyncCopy | Op::GroupWaitEvents) {
            self.async_copy(op, operands)?
        } else {
            return Ok(None);
        };
        self.intrinsic(intrinsic, &args, ty).map(Some)
    }

    fn sub_group_function(&mut self, op: Op, mut operands: Operands<'_>) -> Result<(Intrinsic, Values)> {
        self.expect_group(Group::SubGroup, &mut operands)?;
        let operation = match op {
            Op::GroupNonUniformBallotBitCount => Some(known(GroupOperation::from_u32, operands.word()?)?),
            _ => None,
        };
        let Some(&(mut intrinsic, ..)) = SUB_GROUP.iter().find(|row| (row.1, row.2) == (op, operation)) else {
            refuse!("it has no such operation");
        };
        let mut args = Values::new();
        if !operands.0.is_empty() {
            args.push(self.value(&mut operands)?);
        }
        if !operands.0.is_empty() {
            let index = self.value(&mut operands)?;
            args.push(self.resize(index, Type::I32));
        }
        if !operands.0.is_empty() && intrinsic == Intrinsic::SubGroupRotate {
            intrinsic = Intrinsic::SubGroupClusteredRotate;
            args.push(self.cluster_size(&mut operands)?);
        }
        Ok((intrinsic, args))
    }

    fn reduction(&mut self, is_uniform: bool, mut operands: Operands<'_>) -> Result<Values> {
        let mut args = self.group_operand(is_uniform, &mut operands)?;
        let mode = match known(GroupOperation::from_u32, operands.word()?)? {
            GroupOperation::Reduce => GroupMode::Reduce,
            GroupOperation::InclusiveScan => GroupMode::InclusiveScan,
            GroupOperation::ExclusiveScan => GroupMode::ExclusiveScan,
            GroupOperation::ClusteredReduce if !is_uniform => GroupMode::ClusteredReduce,
            operation => refuse!("it has no operation {operation:?}"),
        };
        args.extend([self.b.i32(mode as u32), self.value(&mut operands)?]);
        if mode == GroupMode::ClusteredReduce {
            args.push(self.cluster_size(&mut operands)?);
        }
        Ok(args)
    }

    fn broadcast(&mut self, is_uniform: bool, mut operands: Operands<'_>) -> Result<Values> {
        let mut args = self.group_operand(is_uniform, &mut operands)?;
        let [value, id] = self.values(&mut operands)?;
        args.push(value);
        match self.lanes_of(id) {
            1 => args.push(id),
            _ if self.bits(args[0]) != Some(Group::WorkGroup as u64) => refuse!("a sub-group has one dimension"),
            lanes => args.extend((0..lanes).map(|lane| self.b.extract(id, lane.into()))),
        }
        Ok(args)
    }

    fn async_copy(&mut self, op: Op, mut operands: Operands<'_>) -> Result<(Intrinsic, Values)> {
        self.expect_group(Group::WorkGroup, &mut operands)?;
        if op == Op::GroupWaitEvents {
            let ([count, events], event) = (self.values(&mut operands)?, self.b.module.types.intern(TypeKind::Event));
            return Ok((Intrinsic::WaitGroupEvents, Values::from_slice(&[count, self.retype(events, event)?])));
        }
        let [to, from, count, stride, event] = self.values(&mut operands)?;
        let [count, stride] = [count, stride].map(|size| self.resize(size, self.b.module.types.size_type()));
        Ok(match self.bits(stride) {
            Some(1) => (Intrinsic::AsyncCopy, Values::from_slice(&[to, from, count, event])),
            _ => (Intrinsic::AsyncStridedCopy, Values::from_slice(&[to, from, count, stride, event])),
        })
    }
}
