//! Flattens the intrinsics that the builtin library leaves to the back ends.

use oxcl_ir::{Group, GroupMode, Intrinsic, Type, Value, memory};
use smallvec::smallvec;

use super::Flattener;
use crate::{
    context::field,
    flat::{Access, BinaryOp, Builder, CompareOp, Math, Op, Reg, Regs, Scalar, Space},
    host::Isa,
};

/// How an intrinsic is flattened.
#[derive(Clone, Copy)]
enum Kind {
    Math(Math),
    Extreme,
    Rsqrt,
    Query,
    WholeQuery,
    Barrier,
    Fence,
    Atomic,
    Reduction,
    Exchange,
    ImageFormat,
    SpaceTest,
    Printf,
    Pipe,
    Enqueue,
    Clock,
    Hint,
}

fn kind(op: Intrinsic) -> Option<Kind> {
    use Intrinsic::*;
    Some(match op {
        Fma => Kind::Math(Math::Fma),
        Sqrt => Kind::Math(Math::Sqrt),
        Fabs => Kind::Math(Math::Fabs),
        Copysign => Kind::Math(Math::Copysign),
        Floor => Kind::Math(Math::Floor),
        Ceil => Kind::Math(Math::Ceil),
        Trunc => Kind::Math(Math::Trunc),
        Rint => Kind::Math(Math::Rint),
        SMin => Kind::Math(Math::SMin),
        SMax => Kind::Math(Math::SMax),
        UMin => Kind::Math(Math::UMin),
        UMax => Kind::Math(Math::UMax),
        SAbs => Kind::Math(Math::SAbs),
        Clz => Kind::Math(Math::Clz),
        Ctz => Kind::Math(Math::Ctz),
        Popcount => Kind::Math(Math::Popcount),
        Rotate => Kind::Math(Math::Rotate),
        SMulHi => Kind::Math(Math::SMulHi),
        UMulHi => Kind::Math(Math::UMulHi),
        Fmin | Fmax => Kind::Extreme,
        Rsqrt => Kind::Rsqrt,
        GlobalId | GlobalSize | GlobalOffset | LocalId | LocalSize | EnqueuedLocalSize | GroupId | NumGroups => {
            Kind::Query
        }
        WorkDim | GlobalLinearId | LocalLinearId | SubGroupSize | MaxSubGroupSize | NumSubGroups
        | EnqueuedNumSubGroups | SubGroupId | SubGroupLocalId => Kind::WholeQuery,
        WorkGroupBarrier | SubGroupBarrier | WorkGroupBarrierWait => Kind::Barrier,
        Fence => Kind::Fence,
        _ if (AtomicLoad..=AtomicFmax).contains(&op) => Kind::Atomic,
        GroupAll | GroupAny => Kind::Reduction,
        _ if (GroupAdd..=GroupXor).contains(&op) => Kind::Reduction,
        GroupBroadcast
        | SubGroupShuffle
        | SubGroupShuffleXor
        | SubGroupShuffleUp
        | SubGroupShuffleDown
        | SubGroupRotate
        | SubGroupClusteredRotate => Kind::Exchange,
        ImageChannelOrder | ImageChannelDataType => Kind::ImageFormat,
        ToGlobal | ToLocal | ToPrivate | GetFence => Kind::SpaceTest,
        Printf => Kind::Printf,
        _ if (ReadPipe..=GroupCommitWritePipe).contains(&op) || op == IsValidReserveId => Kind::Pipe,
        _ if (EnqueueKernel..=DefaultQueue).contains(&op) => Kind::Enqueue,
        ReadClock => Kind::Clock,
        Expect | Assume | Prefetch | WorkGroupBarrierArrive => Kind::Hint,
        _ => return None,
    })
}

/// Whether an intrinsic can be flattened, given the constants among its first two operands.
pub fn is_primitive(op: Intrinsic, [first, second]: [Option<u64>; 2]) -> bool {
    let has_group = matches!(kind(op), Some(Kind::Reduction)) || op == Intrinsic::GroupBroadcast;
    let has_mode = (Intrinsic::GroupAdd..=Intrinsic::GroupXor).contains(&op);
    kind(op).is_some()
        && !(has_group && first == Some(Group::Active as u64))
        && !(has_mode && second == Some(GroupMode::ClusteredReduce as u64))
}

impl Flattener<'_, '_> {
    pub(super) fn intrinsic(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Regs {
        let (isa, to) = (self.shared.setting.isa, self.machine_type(ty));
        match kind(op).expect("the program has only primitives") {
            Kind::Math(math) => match *args {
                [a] => self.lanewise([a], |b, args| b.math(math, &args)),
                [a, b] => self.lanewise([a, b], |b, args| b.math(math, &args)),
                _ => self.lanewise([args[0], args[1], args[2]], |b, args| b.math(math, &args)),
            },
            Kind::Extreme => self.lanewise([args[0], args[1]], |b, [x, y]| extreme(b, op == Intrinsic::Fmax, x, y)),
            Kind::Rsqrt => self.lanewise([args[0]], |b, [x]| rsqrt(b, isa, x)),
            Kind::Query => smallvec![self.query(op, args[0])],
            Kind::WholeQuery => {
                let answer = self.whole_query(op);
                smallvec![self.b.resize(answer, to, false)]
            }
            Kind::Barrier => {
                self.b.barrier(op == Intrinsic::SubGroupBarrier);
                Regs::new()
            }
            Kind::Fence => {
                // One thread runs a whole work-group.
                let scope = self.known(args[2]).map(|scope| scope as u32);
                if !matches!(scope, Some(memory::WORK_ITEM | memory::SUB_GROUP)) {
                    self.b.push(Op::Fence, &[], Regs::new());
                }
                Regs::new()
            }
            Kind::Atomic => {
                let old = self.atomic(op, args);
                if ty == Type::VOID { Regs::new() } else { smallvec![old] }
            }
            Kind::Reduction => self.reduction(op, args),
            Kind::Exchange => self.exchange(op, args),
            Kind::ImageFormat => {
                let image = self.scalar(args[0]);
                let descriptor = self.b.bitcast(image, Scalar::Ptr);
                let offset = if op == Intrinsic::ImageChannelOrder { 0 } else { 4 };
                smallvec![self.b.load(Scalar::I32, descriptor, Access::new(Space::Constant, offset))]
            }
            Kind::SpaceTest => smallvec![self.space_test(op, args[0])],
            Kind::Printf => smallvec![self.printf(args)],
            Kind::Pipe => self.pipe(op, args, ty),
            Kind::Enqueue => self.enqueue(op, args, ty),
            Kind::Clock => self.clock(ty),
            Kind::Hint if op == Intrinsic::Expect => self.value(args[0]),
            Kind::Hint => Regs::new(),
        }
    }

    pub(super) fn known(&self, value: Value) -> Option<u64> {
        self.module.constants.bits(value.as_const()?)
    }

    /// A program that asks keeps all its private memory in the scratch, so an address tells its space.
    fn space_test(&mut self, op: Intrinsic, pointer: Value) -> Reg {
        let pointer = self.scalar(pointer);
        let (from, to) = match op {
            Intrinsic::ToGlobal => (field!(local), field!(end)),
            Intrinsic::ToPrivate => (field!(private), field!(end)),
            _ => (field!(local), field!(private)),
        };
        let (from, to) = (self.field(Scalar::Ptr, from), self.field(Scalar::Ptr, to));
        let b = &mut self.b;
        let (above, below) = (b.compare(CompareOp::UGe, pointer, from), b.compare(CompareOp::ULt, pointer, to));
        let (inside, null) = (b.binary(BinaryOp::And, above, below), b.like(pointer, 0));
        match op {
            Intrinsic::ToGlobal => b.select(inside, null, pointer),
            Intrinsic::ToLocal | Intrinsic::ToPrivate => b.select(inside, pointer, null),
            _ => {
                let [local, global] = [memory::LOCAL_FENCE, memory::GLOBAL_FENCE].map(u64::from);
                let (local, global) = (b.constant(Scalar::I32, local), b.constant(Scalar::I32, global));
                b.select(inside, local, global)
            }
        }
    }
}

/// `fmax` or `fmin`. The first comparison and choice are one instruction on x86.
pub(super) fn extreme(b: &mut Builder, max: bool, x: Reg, y: Reg) -> Reg {
    let (x, y) = if b.f.known(x).is_some() { (y, x) } else { (x, y) };
    let beats = b.compare(if max { CompareOp::FGt } else { CompareOp::FLt }, x, y);
    let (winner, is_nan) = (b.select(beats, x, y), b.compare(CompareOp::FUnordered, y, y));
    b.select(is_nan, x, winner)
}

/// With AVX-512, one Newton step on a 14-bit estimate: the error is under 1.1 ulp.
fn rsqrt(b: &mut Builder, isa: Isa, x: Reg) -> Reg {
    let ty = b.f.scalar(x);
    let (one, half) = (b.float(x, 1.0), b.float(x, 0.5));
    if isa != Isa::Avx512 || ty != Scalar::F32 {
        let root = b.math(Math::Sqrt, &[x]);
        return b.binary(BinaryOp::FDiv, one, root);
    }
    let estimate = b.math(Math::RsqrtEstimate, &[x]);
    let root = b.binary(BinaryOp::FMul, x, estimate);
    let minus_root = b.math(Math::Negate, &[root]);
    let error = b.math(Math::Fma, &[minus_root, estimate, one]);
    // For zero and infinity the estimate is exact and the error NaN, which one minimum turns into a harmless number.
    let is_number = b.compare(CompareOp::FLt, error, half);
    let (error, slope) = (b.select(is_number, error, half), b.binary(BinaryOp::FMul, estimate, half));
    b.math(Math::Fma, &[slope, error, estimate])
}
