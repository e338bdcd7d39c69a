//! The intrinsics that one work-item runs alone, apart from math and `printf`.

use super::{
    Interpreter, Result,
    datum::{Datum, UNDEFINED},
    fault, math,
    memory::Pointer,
    range::Position,
};
use crate::{
    AddressSpace, Align, BinaryOp, Intrinsic, Rounding, Type,
    eval::{self, float},
    memory::{GLOBAL_FENCE, LOCAL_FENCE},
};

pub(super) fn unsupported<T>(op: Intrinsic) -> Result<T> {
    fault(format!("the interpreter lacks the intrinsic '{}'", op.name()))
}

/// Whether `op` reads a ballot that the work-item already has, and so needs no other.
pub(super) fn is_private_ballot(op: Intrinsic) -> bool {
    (Intrinsic::SubGroupInverseBallot..=Intrinsic::SubGroupBallotFindMsb).contains(&op)
}

/// Combines two lanes as an atomic or a collective does. `None` if `op` does not combine.
pub(super) fn combine(op: Intrinsic, ty: Type, a: u64, b: u64) -> Option<u64> {
    use Intrinsic::*;
    let arithmetic = |on_ints, on_floats| eval::binary(if ty.is_float() { on_floats } else { on_ints }, ty, a, b);
    let on_floats = |f: fn(f64, f64) -> f64| Some(float::encode(ty, f(float::decode(ty, a), float::decode(ty, b))));
    match op {
        AtomicAdd | GroupAdd => arithmetic(BinaryOp::Add, BinaryOp::FAdd),
        AtomicSub => arithmetic(BinaryOp::Sub, BinaryOp::FSub),
        GroupMul => arithmetic(BinaryOp::Mul, BinaryOp::FMul),
        AtomicAnd | GroupAnd => Some(a & b),
        AtomicOr | GroupOr => Some(a | b),
        AtomicXor | GroupXor => Some(a ^ b),
        AtomicSMin | GroupSMin => eval::integer_function(SMin, ty, &[a, b]),
        AtomicSMax | GroupSMax => eval::integer_function(SMax, ty, &[a, b]),
        AtomicUMin | GroupUMin => Some(a.min(b)),
        AtomicUMax | GroupUMax => Some(a.max(b)),
        AtomicFmin | GroupFmin => on_floats(libm::fmin),
        AtomicFmax | GroupFmax => on_floats(libm::fmax),
        AtomicExchange | AtomicStore => Some(b),
        _ => None,
    }
}

impl Interpreter<'_> {
    /// `None` if there is no result.
    pub(super) fn intrinsic(
        &mut self,
        at: &Position,
        op: Intrinsic,
        args: &[Datum],
        ty: Type,
    ) -> Result<Option<Datum>> {
        use Intrinsic::*;
        let types = &self.module.types;
        let scalar = |bits| Datum::scalar(types, ty, bits);
        let lanewise = |lane: &dyn Fn(usize) -> u64| Datum::from_lanes(types, ty, lane);
        let classify = |test: fn(f64) -> bool| lanewise(&|i| test(args[0].float(i)).into());
        let result = match op {
            _ if (Acos..=Sincos).contains(&op) => {
                let Some((result, second)) = math::evaluate(types, op, args, ty) else { return unsupported(op) };
                if let Some((second, place)) = second.zip(args.last()) {
                    let second = Datum::from_lanes(types, self.pointee(place).0, |i| second.get(i).map_or(0, |&it| it));
                    self.memory.write(self.natural_pointer(place), second.data())?;
                }
                result
            }
            _ if (SAbs..=BitReverse).contains(&op) || op == Bitselect => lanewise(&|i| {
                let lanes: Vec<u64> = args.iter().map(|arg| arg.lane(i)).collect();
                eval::integer_function(op, args[0].scalar, &lanes).unwrap_or(UNDEFINED)
            }),
            SDot | UDot | SuDot | SDotAccSat | UDotAccSat | SuDotAccSat => scalar(integer_dot(op, args, ty)),

            Isfinite => classify(f64::is_finite),
            Isinf => classify(f64::is_infinite),
            Isnan => classify(f64::is_nan),
            Isnormal => {
                lanewise(&|i| (float::min_normal(args[0].scalar)..=f64::MAX).contains(&args[0].float(i).abs()).into())
            }
            Signbit => lanewise(&|i| (args[0].signed(i) < 0).into()),
            Any => scalar((0..args[0].lanes).any(|i| args[0].signed(i) < 0).into()),
            All => scalar((0..args[0].lanes).all(|i| args[0].signed(i) < 0).into()),
            Select if args[2].lanes == 1 => args[usize::from(args[2].bits() != 0)].clone(),
            Select => lanewise(&|i| args[usize::from(args[2].signed(i) < 0)].lane(i)),
            Shuffle => lanewise(&|i| args[0].lane(args[1].lane(i) as usize)),
            Shuffle2 => lanewise(&|i| {
                let lane = args[2].lane(i) as usize;
                args[lane / args[0].lanes % 2].lane(lane)
            }),

            Vload => self.load(self.vector_place(op, &args[0], &args[1], types.lanes(ty).into()), ty)?,
            VloadHalf | VloadaHalf => {
                let lanes = usize::from(types.lanes(ty));
                let bytes = self.memory.read(self.vector_place(op, &args[0], &args[1], lanes), 2 * lanes as u64)?;
                Datum::from_floats(types, ty, |i| float::decode(Type::F16, eval::little_endian(&bytes[2 * i..][..2])))
            }
            Vstore | VstoreHalf | VstoreaHalf => return self.vector_store(op, args).map(|()| None),

            _ if (AtomicLoad..=AtomicFmax).contains(&op) => {
                let place = self.natural_pointer(&args[0]);
                let old = self.load(place, self.pointee(&args[0]).0)?;
                let new = match op {
                    AtomicCompareExchange => (old.bits() == args[1].bits()).then(|| args[2].bits()),
                    _ => combine(op, old.ty, old.bits(), args[1].bits()),
                };
                new.map_or(Ok(()), |new| self.memory.write(place, Datum::scalar(types, old.ty, new).data()))?;
                old
            }
            // Work-items take turns, so every access is already ordered.
            Fence | Prefetch => return Ok(None),

            ToGlobal | ToLocal | ToPrivate => {
                let wanted = types.as_pointer(ty).map(|(_, space)| space);
                scalar(if self.memory.space_of(args[0].bits()) == wanted { args[0].bits() } else { 0 })
            }
            GetFence => scalar(match self.memory.space_of(args[0].bits()) {
                Some(AddressSpace::Local) => LOCAL_FENCE.into(),
                Some(AddressSpace::Global) => GLOBAL_FENCE.into(),
                _ => 0,
            }),
            _ if is_private_ballot(op) => scalar(read_ballot(at, op, args)),
            Printf => self.printf(args).map(|()| scalar(0))?,
            // Steps stand in for time.
            ReadClock => lanewise(&|i| (!self.steps_left).unbounded_shr(32 * i as u32)),
            Assume if args[0].bits() == 0 => return fault("an assumption is false"),
            Assume => return Ok(None),
            Expect => args[0].clone(),
            _ => match at.query(op, args.first().filter(|arg| arg.ty == Type::I32).map_or(0, Datum::bits)) {
                Some(answer) => lanewise(&|i| answer.unbounded_shr(32 * i as u32) as u64),
                None => return unsupported(op),
            },
        };
        Ok((ty != Type::VOID).then_some(result))
    }

    /// A pointer that claims the alignment of its pointee.
    pub(super) fn natural_pointer(&self, pointer: &Datum) -> Pointer {
        self.pointer(pointer, self.module.types.align(self.pointee(pointer).0))
    }

    /// Where a `vload` or `vstore` of any kind finds its vector.
    fn vector_place(&self, op: Intrinsic, offset: &Datum, pointer: &Datum, lanes: usize) -> Pointer {
        use Intrinsic::*;
        let lanes = lanes as u64;
        let element = if matches!(op, Vload | Vstore) { self.module.types.size(self.pointee(pointer).0) } else { 2 };
        let (stride, align) = match op {
            VloadaHalf | VstoreaHalf => (2 * lanes.next_power_of_two(), 2 * lanes.next_power_of_two()),
            _ => (element * lanes, element.next_power_of_two()),
        };
        self.pointer(pointer, Align::new(align)).offset(offset.bits().wrapping_mul(stride))
    }

    fn vector_store(&mut self, op: Intrinsic, args: &[Datum]) -> Result<()> {
        let data = &args[0];
        let place = self.vector_place(op, &args[1], &args[2], data.lanes);
        if op == Intrinsic::Vstore {
            return self.memory.write(place, data.data());
        }
        let rounding =
            args.get(3).and_then(|mode| Rounding::from_operand(mode.bits())).unwrap_or(Rounding::NearestEven);
        let half = |i| (float::encode_rounded(Type::F16, data.float(i), rounding) as u16).to_le_bytes();
        self.memory.write(place, &(0..data.lanes).flat_map(half).collect::<Vec<u8>>())
    }
}

fn integer_dot(op: Intrinsic, args: &[Datum], ty: Type) -> u64 {
    let signs = [!op.name().starts_with("u_"), op.name().starts_with("s_")];
    let factor = |side: usize, i: usize| match &args[side] {
        packed if packed.lanes == 1 => eval::number(Type::I8, signs[side], packed.bits() >> (8 * i) & 0xff),
        vector => eval::number(vector.scalar, signs[side], vector.lane(i)),
    };
    let lanes = if args[0].lanes == 1 { 4 } else { args[0].lanes };
    let sum = (0..lanes).fold(0, |sum: i128, i| sum.saturating_add(factor(0, i).saturating_mul(factor(1, i))));
    match args.get(2) {
        Some(start) => eval::saturate(ty, signs[0], sum.saturating_add(eval::number(ty, signs[0], start.bits()))),
        None => sum as u64,
    }
}

fn read_ballot(at: &Position, op: Intrinsic, args: &[Datum]) -> u64 {
    use Intrinsic::*;
    let ballot = (0..4).fold(0, |bits, i| bits | u128::from(args[0].lane(i)) << (32 * i)) & at.sub_group_mask();
    let own = 1_u128 << at.sub_group_local_id();
    match op {
        SubGroupInverseBallot => (ballot & own != 0).into(),
        SubGroupBallotBitExtract => ballot.unbounded_shr(args[1].bits() as u32) as u64 & 1,
        SubGroupBallotBitCount => ballot.count_ones().into(),
        SubGroupBallotInclusiveScan => (ballot & ((own - 1) | own)).count_ones().into(),
        SubGroupBallotExclusiveScan => (ballot & (own - 1)).count_ones().into(),
        _ if ballot == 0 => UNDEFINED,
        SubGroupBallotFindLsb => ballot.trailing_zeros().into(),
        _ => ballot.ilog2().into(),
    }
}
