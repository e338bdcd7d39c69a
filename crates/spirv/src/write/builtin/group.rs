//! Work-group and sub-group collectives.

use oxcl_ir::{Group, GroupMode, Intrinsic, Type, Value};
use spirv::{Capability, GroupOperation, Op, Scope};

use crate::opcodes::{self, Class, GROUP_ARITHMETIC, SUB_GROUP, VOTES};
use crate::write::{function::FunctionWriter, section::Id};

impl FunctionWriter<'_, '_> {
    fn group(&self, operand: Value) -> Group {
        self.bits(operand).and_then(Group::from_operand).expect("a collective's group is a constant")
    }

    fn group_scope(&mut self, group: Group) -> Id {
        self.writer.u32(if group == Group::WorkGroup { Scope::Workgroup } else { Scope::Subgroup } as u32)
    }

    fn scoped(&mut self, op: Op, ty: Type, group: Group, operation: Option<GroupOperation>, args: &[Value]) -> Id {
        let mut operands = self.ids(args);
        operands.insert_many(0, [self.group_scope(group)].into_iter().chain(operation.map(|it| it as u32)));
        self.emit_any(op, ty, &operands)
    }

    /// `None` if `intrinsic` is no collective.
    pub(super) fn collective(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Id> {
        if let Some(&(_, op, operation, capability)) = SUB_GROUP.iter().find(|row| row.0 == intrinsic) {
            self.writer.require(capability);
            if intrinsic == Intrinsic::SubGroupClusteredRotate {
                self.check_cluster_size(args[2]);
            }
            return Some(self.scoped(op, ty, Group::SubGroup, operation, args));
        }
        let class = Class::of(self.writer.types.scalar(ty));
        if let Some(&(.., uniform, active)) = GROUP_ARITHMETIC.iter().find(|row| (row.0, row.1) == (intrinsic, class)) {
            return Some(self.group_arithmetic((uniform, active), ty, args));
        }
        if let Some(&(_, uniform, active)) = VOTES.iter().find(|row| row.0 == intrinsic) {
            return Some(self.vote((uniform, active), args));
        }
        if let Some(op) = opcodes::group_pipe_opcode(intrinsic) {
            return Some(self.scoped(op, ty, self.group(args[0]), None, &args[1..]));
        }
        (intrinsic == Intrinsic::GroupBroadcast).then(|| self.broadcast(ty, args))
    }

    fn check_cluster_size(&mut self, size: Value) {
        if !self.bits(size).is_some_and(u64::is_power_of_two) {
            self.writer.error("the size of a cluster must be a constant power of two", None);
        }
    }

    fn group_arithmetic(&mut self, (uniform, non_uniform): (Op, Op), ty: Type, args: &[Value]) -> Id {
        let group = self.group(args[0]);
        let operation = match self.bits(args[1]).and_then(GroupMode::from_operand).expect("the mode is a constant") {
            GroupMode::Reduce => GroupOperation::Reduce,
            GroupMode::InclusiveScan => GroupOperation::InclusiveScan,
            GroupMode::ExclusiveScan => GroupOperation::ExclusiveScan,
            GroupMode::ClusteredReduce => GroupOperation::ClusteredReduce,
        };
        let (op, capability) = if operation == GroupOperation::ClusteredReduce {
            self.check_cluster_size(args[3]);
            (non_uniform, Capability::GroupNonUniformClustered)
        } else if group == Group::Active {
            (non_uniform, Capability::GroupNonUniformArithmetic)
        } else if (Op::GroupIAdd..=Op::GroupSMax).contains(&uniform) {
            (uniform, Capability::Groups)
        } else {
            (uniform, Capability::GroupUniformArithmeticKHR)
        };
        self.writer.require(capability);
        self.scoped(op, ty, group, Some(operation), &args[2..])
    }

    fn vote(&mut self, (uniform, non_uniform): (Option<Op>, Op), args: &[Value]) -> Id {
        let group = self.group(args[0]);
        let (op, capability) = match uniform {
            Some(op) if group != Group::Active => (op, Capability::Groups),
            _ => (non_uniform, Capability::GroupNonUniformVote),
        };
        self.writer.require(capability);
        self.scoped(op, Type::BOOL, group, None, &args[1..])
    }

    fn broadcast(&mut self, ty: Type, args: &[Value]) -> Id {
        let group = self.group(args[0]);
        if group == Group::Active {
            self.writer.require(Capability::GroupNonUniformBallot);
            // The id may vary only from version 1.5, which few drivers take. A shuffle does the same.
            if self.bits(args[2]).is_none() && !self.writer.targets(5) {
                self.writer.require(Capability::GroupNonUniformShuffle);
                return self.scoped(Op::GroupNonUniformShuffle, ty, group, None, &args[1..]);
            }
            return self.scoped(Op::GroupNonUniformBroadcast, ty, group, None, &args[1..]);
        }
        self.writer.require(Capability::Groups);
        let local_id = match self.ids(&args[2..])[..] {
            [id] => id,
            ref ids => {
                let id_type = self.type_of(args[2]);
                let ids_type = self.writer.types.vector(id_type, ids.len() as u8);
                self.emit(Op::CompositeConstruct, ids_type, ids)
            }
        };
        let operands = [self.group_scope(group), self.id(args[1]), local_id];
        self.emit(Op::GroupBroadcast, ty, &operands)
    }
}
