//! Work-group and sub-group collectives.

use oxcl_ir::{Group, GroupMode, Intrinsic, Type, Value};
use spirv::{Capability, GroupOperation, Op, Scope};

use crate::{function::FunctionWriter, section::Id};

/// The instruction of a sub-group function whose operands are those of OpenCL C after a scope, and for some an
/// operation.
fn sub_group_instruction(intrinsic: Intrinsic) -> Option<(Op, Capability, Option<GroupOperation>)> {
    use Capability::{
        GroupNonUniformBallot as Ballot, GroupNonUniformShuffle as Shuffle, GroupNonUniformShuffleRelative as Relative,
    };
    let bit_count = |operation| (Op::GroupNonUniformBallotBitCount, Ballot, Some(operation));
    Some(match intrinsic {
        Intrinsic::SubGroupElect => (Op::GroupNonUniformElect, Capability::GroupNonUniform, None),
        Intrinsic::SubGroupBroadcastFirst => (Op::GroupNonUniformBroadcastFirst, Ballot, None),
        Intrinsic::SubGroupBallot => (Op::GroupNonUniformBallot, Ballot, None),
        Intrinsic::SubGroupInverseBallot => (Op::GroupNonUniformInverseBallot, Ballot, None),
        Intrinsic::SubGroupBallotBitExtract => (Op::GroupNonUniformBallotBitExtract, Ballot, None),
        Intrinsic::SubGroupBallotBitCount => bit_count(GroupOperation::Reduce),
        Intrinsic::SubGroupBallotInclusiveScan => bit_count(GroupOperation::InclusiveScan),
        Intrinsic::SubGroupBallotExclusiveScan => bit_count(GroupOperation::ExclusiveScan),
        Intrinsic::SubGroupBallotFindLsb => (Op::GroupNonUniformBallotFindLSB, Ballot, None),
        Intrinsic::SubGroupBallotFindMsb => (Op::GroupNonUniformBallotFindMSB, Ballot, None),
        Intrinsic::SubGroupShuffle => (Op::GroupNonUniformShuffle, Shuffle, None),
        Intrinsic::SubGroupShuffleXor => (Op::GroupNonUniformShuffleXor, Shuffle, None),
        Intrinsic::SubGroupShuffleUp => (Op::GroupNonUniformShuffleUp, Relative, None),
        Intrinsic::SubGroupShuffleDown => (Op::GroupNonUniformShuffleDown, Relative, None),
        Intrinsic::SubGroupRotate | Intrinsic::SubGroupClusteredRotate => {
            (Op::GroupNonUniformRotateKHR, Capability::GroupNonUniformRotateKHR, None)
        }
        _ => return None,
    })
}

/// The instruction of a reduction or scan over a whole group, and the one over its active work-items.
fn arithmetic_instructions(intrinsic: Intrinsic, scalar: Type) -> Option<(Op, Op)> {
    Some(match intrinsic {
        Intrinsic::GroupAdd if scalar.is_float() => (Op::GroupFAdd, Op::GroupNonUniformFAdd),
        Intrinsic::GroupAdd => (Op::GroupIAdd, Op::GroupNonUniformIAdd),
        Intrinsic::GroupMul if scalar.is_float() => (Op::GroupFMulKHR, Op::GroupNonUniformFMul),
        Intrinsic::GroupMul => (Op::GroupIMulKHR, Op::GroupNonUniformIMul),
        Intrinsic::GroupSMin => (Op::GroupSMin, Op::GroupNonUniformSMin),
        Intrinsic::GroupUMin => (Op::GroupUMin, Op::GroupNonUniformUMin),
        Intrinsic::GroupFmin => (Op::GroupFMin, Op::GroupNonUniformFMin),
        Intrinsic::GroupSMax => (Op::GroupSMax, Op::GroupNonUniformSMax),
        Intrinsic::GroupUMax => (Op::GroupUMax, Op::GroupNonUniformUMax),
        Intrinsic::GroupFmax => (Op::GroupFMax, Op::GroupNonUniformFMax),
        Intrinsic::GroupAnd if scalar == Type::BOOL => (Op::GroupLogicalAndKHR, Op::GroupNonUniformLogicalAnd),
        Intrinsic::GroupOr if scalar == Type::BOOL => (Op::GroupLogicalOrKHR, Op::GroupNonUniformLogicalOr),
        Intrinsic::GroupXor if scalar == Type::BOOL => (Op::GroupLogicalXorKHR, Op::GroupNonUniformLogicalXor),
        Intrinsic::GroupAnd => (Op::GroupBitwiseAndKHR, Op::GroupNonUniformBitwiseAnd),
        Intrinsic::GroupOr => (Op::GroupBitwiseOrKHR, Op::GroupNonUniformBitwiseOr),
        Intrinsic::GroupXor => (Op::GroupBitwiseXorKHR, Op::GroupNonUniformBitwiseXor),
        _ => return None,
    })
}

impl FunctionWriter<'_, '_> {
    pub(super) fn group(&self, operand: Value) -> Group {
        self.bits(operand).and_then(Group::from_operand).expect("a collective's group is a constant")
    }

    pub(super) fn group_scope(&mut self, group: Group) -> Id {
        self.writer.u32(if group == Group::WorkGroup { Scope::Workgroup } else { Scope::Subgroup } as u32)
    }

    fn scoped(&mut self, op: Op, ty: Type, group: Group, operation: Option<GroupOperation>, args: &[Value]) -> Id {
        let mut operands = self.ids(args);
        operands.insert_many(0, [self.group_scope(group)].into_iter().chain(operation.map(|it| it as u32)));
        self.emit(op, ty, &operands)
    }

    /// `None` if `intrinsic` is no collective.
    pub(super) fn collective(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Id> {
        if let Some((op, capability, operation)) = sub_group_instruction(intrinsic) {
            self.writer.require(capability);
            if intrinsic == Intrinsic::SubGroupClusteredRotate {
                self.check_cluster_size(args[2]);
            }
            return Some(self.scoped(op, ty, Group::SubGroup, operation, args));
        }
        if let Some(instructions) = arithmetic_instructions(intrinsic, self.writer.types.scalar(ty)) {
            return Some(self.group_arithmetic(instructions, ty, args));
        }
        Some(match intrinsic {
            Intrinsic::GroupAll | Intrinsic::GroupAny | Intrinsic::GroupAllEqual => self.vote(intrinsic, args),
            Intrinsic::GroupBroadcast => self.broadcast(ty, args),
            _ => return self.intel_sub_group(intrinsic, ty, args),
        })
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

    fn vote(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Id {
        let group = self.group(args[0]);
        let (op, capability) = match (intrinsic, group) {
            (Intrinsic::GroupAll, Group::Active) => (Op::GroupNonUniformAll, Capability::GroupNonUniformVote),
            (Intrinsic::GroupAny, Group::Active) => (Op::GroupNonUniformAny, Capability::GroupNonUniformVote),
            (Intrinsic::GroupAll, _) => (Op::GroupAll, Capability::Groups),
            (Intrinsic::GroupAny, _) => (Op::GroupAny, Capability::Groups),
            _ => (Op::GroupNonUniformAllEqual, Capability::GroupNonUniformVote),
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

    fn intel_sub_group(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Id> {
        use Capability::{
            SubgroupBufferBlockIOINTEL as Buffer, SubgroupImageBlockIOINTEL as Image, SubgroupShuffleINTEL as Shuffle,
        };
        let (op, capability) = match (intrinsic, args.len()) {
            (Intrinsic::IntelSubGroupShuffle, _) => (Op::SubgroupShuffleINTEL, Shuffle),
            (Intrinsic::IntelSubGroupShuffleXor, _) => (Op::SubgroupShuffleXorINTEL, Shuffle),
            (Intrinsic::IntelSubGroupShuffleUp, _) => (Op::SubgroupShuffleUpINTEL, Shuffle),
            (Intrinsic::IntelSubGroupShuffleDown, _) => (Op::SubgroupShuffleDownINTEL, Shuffle),
            (Intrinsic::IntelSubGroupBlockRead, 1) => (Op::SubgroupBlockReadINTEL, Buffer),
            (Intrinsic::IntelSubGroupBlockRead, _) => (Op::SubgroupImageBlockReadINTEL, Image),
            (Intrinsic::IntelSubGroupBlockWrite, 2) => (Op::SubgroupBlockWriteINTEL, Buffer),
            (Intrinsic::IntelSubGroupBlockWrite, _) => (Op::SubgroupImageBlockWriteINTEL, Image),
            _ => return None,
        };
        self.writer.require(capability);
        Some(self.emit_on(op, ty, args))
    }
}
