//! Barriers, asynchronous copies, and the functions of work-groups and sub-groups: whatever work-items meet in.
//!
//! A sub-group's work-items that have diverged meet in program order, the earliest place first, so that those
//! behind can catch up as they would on a machine that runs them in lockstep.

use super::{
    Interpreter, Result, WorkItem,
    datum::Datum,
    fault,
    intrinsic::{combine, unsupported},
    range::{self, Position},
    step::{Frame, Meeting},
};
use crate::{
    AddressSpace, Group, GroupMode,
    Intrinsic::{self, *},
    Type,
    eval::{self, float},
};

/// Who must come to a meeting.
fn scope(meeting: &Meeting) -> Group {
    match meeting.op {
        op if (GroupAll..=GroupXor).contains(&op) => {
            Group::from_operand(meeting.args[0].bits()).unwrap_or(Group::WorkGroup)
        }
        SubGroupBarrier => Group::SubGroup,
        op if (SubGroupElect..=IntelSubGroupBlockWrite).contains(&op) => Group::Active,
        _ => Group::WorkGroup,
    }
}

/// One work-item at a meeting.
struct Member {
    at: Position,
    /// Its linear id in the work-group or sub-group that meets.
    id: u64,
    args: Vec<Datum>,
}

impl Interpreter<'_> {
    /// Where a work-item stands, from the kernel down, in terms that sort in program order.
    fn place(&self, item: &WorkItem) -> Vec<(u32, usize)> {
        let position = |frame: &Frame| self.graphs[frame.function].as_ref().map_or(0, |cfg| cfg.position(frame.block));
        item.frames.iter().map(|frame| (position(frame), frame.index)).collect()
    }

    /// The first of those who meet next, and all of them. `None` when every work-item has ended.
    pub(super) fn next_meeting(&self, items: &[WorkItem]) -> Option<(usize, Vec<usize>)> {
        let waiting = || {
            items.iter().enumerate().filter_map(|(index, item)| Some((index, item, scope(item.waits_for.as_ref()?))))
        };
        let (host, first, group) =
            waiting().min_by_key(|&(_, item, group)| (group == Group::WorkGroup, self.place(item)))?;
        let (place, sub_group) = (self.place(first), first.position.sub_group_id());
        let invited =
            waiting().filter(|(_, item, _)| group == Group::WorkGroup || item.position.sub_group_id() == sub_group);
        Some((host, invited.filter(|(_, item, _)| self.place(item) == place).map(|(index, ..)| index).collect()))
    }

    pub(super) fn meet(&mut self, items: &mut [WorkItem], indices: &[usize]) -> Result<()> {
        let meetings: Vec<Meeting> = indices.iter().filter_map(|&index| items[index].waits_for.take()).collect();
        let (Meeting { op, ty, .. }, group, first) = (&meetings[0], scope(&meetings[0]), items[indices[0]].position);
        let (op, ty) = (*op, *ty);
        let (expected, name) = match group {
            Group::WorkGroup => (first.work_group_size(), "work-group"),
            Group::SubGroup => (first.sub_group_size(), "sub-group"),
            Group::Active => (indices.len() as u64, "sub-group"),
        };
        if indices.len() as u64 != expected {
            return fault(format!(
                "only {} of the {name}'s {expected} work-items reach '{}'",
                indices.len(),
                op.name()
            ));
        }
        let member = |(meeting, &index): (Meeting, &usize)| {
            let at = items[index].position;
            let id = if group == Group::WorkGroup { at.local_linear_id() } else { at.sub_group_local_id() };
            Member { at, id, args: meeting.args }
        };
        let members: Vec<Member> = meetings.into_iter().zip(indices).map(member).collect();
        if matches!(op, AsyncCopy | AsyncStridedCopy) {
            self.async_copy(op, &members[0].args)?;
        }
        for (member, &index) in members.iter().zip(indices) {
            let result = self.share(op, ty, member, &members)?;
            items[index].frames.last_mut().expect("a waiting work-item has a frame").finish(result);
        }
        Ok(())
    }

    /// The copy is made at once, so its event needs no identity.
    fn async_copy(&mut self, op: Intrinsic, args: &[Datum]) -> Result<()> {
        let size = self.module.types.size(self.pointee(&args[0]).0);
        let (to, from) = (self.natural_pointer(&args[0]), self.natural_pointer(&args[1]));
        let stride = if op == AsyncStridedCopy { size.wrapping_mul(args[3].bits()) } else { size };
        let (to_stride, from_stride) = if to.space == AddressSpace::Local { (size, stride) } else { (stride, size) };
        (0..args[2].bits()).take_while(|_| size > 0).try_for_each(|index| {
            self.memory.copy(
                to.offset(index.wrapping_mul(to_stride)),
                from.offset(index.wrapping_mul(from_stride)),
                size,
            )
        })
    }

    /// What one member takes away from a meeting.
    fn share(&self, op: Intrinsic, ty: Type, own: &Member, members: &[Member]) -> Result<Option<Datum>> {
        let types = &self.module.types;
        let truth = |holds: bool| Datum::scalar(types, ty, holds.into());
        let arg = |index: usize| own.args.get(index).map_or(0, Datum::bits);
        let read = |id: u64, index: usize| match members.binary_search_by_key(&id, |member| member.id) {
            Ok(found) => Ok(members[found].args[index].clone()),
            Err(_) => Datum::undefined(types, ty),
        };
        let width = own.at.range.sub_group_size;
        let rotated = |cluster: u64| {
            let step = (own.id as i64 + own.args[1].signed(0)).rem_euclid(cluster.max(1) as i64);
            own.id - own.id % cluster.max(1) + step as u64
        };
        Ok(Some(match op {
            WorkGroupBarrier | SubGroupBarrier | WorkGroupBarrierArrive | WorkGroupBarrierWait | WaitGroupEvents => {
                return Ok(None);
            }
            AsyncCopy | AsyncStridedCopy => Datum::scalar(types, ty, 1),
            GroupAll => truth(members.iter().all(|member| member.args[1].bits() != 0)),
            GroupAny => truth(members.iter().any(|member| member.args[1].bits() != 0)),
            GroupAllEqual => truth(members.iter().all(|member| {
                let (theirs, ours) = (&member.args[1], &own.args[1]);
                if ours.scalar.is_float() { theirs.float(0) == ours.float(0) } else { theirs.data() == ours.data() }
            })),
            GroupBroadcast => read(range::linear([arg(2), arg(3), arg(4)], own.at.size), 1)?,
            _ if (GroupAdd..=GroupXor).contains(&op) => {
                let counts = |member: &&Member| match GroupMode::from_operand(arg(1)) {
                    Some(GroupMode::InclusiveScan) => member.id <= own.id,
                    Some(GroupMode::ExclusiveScan) => member.id < own.id,
                    Some(GroupMode::ClusteredReduce) => member.id.checked_div(arg(3)) == own.id.checked_div(arg(3)),
                    Some(GroupMode::Reduce) | None => true,
                };
                let scalar = types.scalar(ty);
                Datum::from_lanes(types, ty, |i| {
                    let lanes = members.iter().filter(counts).map(|member| member.args[2].lane(i));
                    lanes.reduce(|a, b| combine(op, scalar, a, b).unwrap_or(a)).unwrap_or_else(|| identity(op, scalar))
                })
            }
            SubGroupElect => truth(own.id == members[0].id),
            SubGroupBroadcastFirst => members[0].args[0].clone(),
            SubGroupBallot => {
                let ballot: u128 = members.iter().map(|member| u128::from(member.args[0].bits()) << member.id).sum();
                Datum::from_lanes(types, ty, |i| ballot.unbounded_shr(32 * i as u32) as u64)
            }
            SubGroupShuffle | IntelSubGroupShuffle => read(arg(1), 0)?,
            SubGroupShuffleXor | IntelSubGroupShuffleXor => read(own.id ^ arg(1), 0)?,
            SubGroupShuffleUp => read(own.id.wrapping_sub(arg(1)), 0)?,
            SubGroupShuffleDown => read(own.id + arg(1), 0)?,
            SubGroupRotate => read(rotated(width), 0)?,
            SubGroupClusteredRotate => read(rotated(arg(2)), 0)?,
            // The two operands are read as one row of twice the sub-group's width.
            IntelSubGroupShuffleUp | IntelSubGroupShuffleDown => {
                let id =
                    if op == IntelSubGroupShuffleUp { (own.id + width).wrapping_sub(arg(2)) } else { own.id + arg(2) };
                if id < width { read(id, 0)? } else { read(id - width, 1)? }
            }
            _ => return unsupported(op),
        }))
    }
}

/// What an exclusive scan gives to the first work-item.
fn identity(op: Intrinsic, ty: Type) -> u64 {
    match op {
        GroupMul if ty.is_float() => float::encode(ty, 1.0),
        GroupMul => 1,
        GroupAnd | GroupUMin => eval::truncate(ty, u64::MAX),
        GroupSMin => eval::saturate(ty, true, i128::MAX),
        GroupSMax => eval::saturate(ty, true, i128::MIN),
        GroupFmin => float::encode(ty, f64::INFINITY),
        GroupFmax => float::encode(ty, f64::NEG_INFINITY),
        _ => 0,
    }
}
