//! Finds a simpler form of one instruction: a constant, a value that exists already, or a cheaper operation.
//!
//! An undefined result is never folded, nor is a float operation that meets a NaN, whose payload is the device's
//! choice, or a subnormal that the device may flush. Floats have no identities: even `x * 1` quiets and flushes.

use smallvec::SmallVec;

use super::address;
use crate::{
    AddressSpace, BinaryOp, Body, CastOp, CompareOp, ConstKind, Effect, Flags, Inst, InstData, Intrinsic, Module, Op,
    Type, TypeKind, UnaryOp, Value,
    eval::{self, Conversion, float},
};

/// How many instructions an `extract` looks through. It covers a vector built lane by lane.
const MAX_LOOK_THROUGH: usize = 16;

type Lanes = SmallVec<[u64; 4]>;

pub struct Folder<'a> {
    pub module: &'a mut Module,
    pub body: &'a mut Body,
}

impl Folder<'_> {
    /// The value to use in place of `inst`. If there is none, `inst` may have been rewritten.
    #[inline]
    pub fn fold(&mut self, inst: Inst) -> Option<Value> {
        let InstData { op, ty } = self.body.insts[inst];
        match op {
            Op::Unary { op, arg, .. } => match self.body.op_of(arg) {
                Some(Op::Unary { op: inner, arg, .. }) if inner == op => Some(arg),
                _ => self.lanewise(ty, [arg], |lane, [arg]| Some(eval::unary(op, lane, arg))),
            },
            Op::Binary { op, lhs, rhs, .. } if lhs.as_const().is_some() && rhs.as_const().is_some() => {
                self.lanewise(ty, [lhs, rhs], |lane, [a, b]| eval::binary(op, lane, a, b))
            }
            Op::Binary { op, lhs, rhs, .. } if op.is_commutative() && lhs.as_const().is_some() => {
                self.identity(op, ty, rhs, lhs)
            }
            Op::Binary { op, lhs, rhs, .. } => self.identity(op, ty, lhs, rhs),
            Op::MulAdd { a, b, c, .. } => {
                self.lanewise(ty, [a, b, c], |lane, [a, b, c]| Some(float::fused_mul_add(lane, a, b, c)))
            }
            Op::Compare { op, lhs, rhs, .. } => self
                .lanewise(ty, [lhs, rhs], |lane, [a, b]| Some(eval::compare(op, lane, a, b).into()))
                .or_else(|| self.test_of_widened_bool(inst, op, lhs, rhs)),
            Op::Select { cond, if_true, if_false } => match self.uniform(cond) {
                Some(cond) => Some(if cond != 0 { if_true } else { if_false }),
                None => (if_true == if_false).then_some(if_true),
            },
            Op::Convert { op, saturate, rounding, arg } => {
                let to = self.module.types.scalar(ty);
                self.lanewise(ty, [arg], |from, [arg]| {
                    eval::convert(Conversion { op, saturate, rounding, from, to }, arg)
                })
                .or_else(|| self.undone_widening(ty, arg).filter(|_| !saturate && op.is_between_integers()))
            }
            Op::Cast { op: CastOp::Bitcast, arg } => self.bitcast(inst, ty, arg),
            Op::Cast { op: CastOp::PointerToInt, arg } if self.module.types[self.type_of(arg)] == TypeKind::Sampler => {
                Some(self.splat(ty, self.module.constants.bits(arg.as_const()?)?))
            }
            Op::Offset { base, index, .. } => (self.uniform(index)? == 0).then_some(base),
            Op::Load { access, pointer } if !access.volatile => self.constant_load(ty, pointer),
            Op::Extract { whole, index } => self.extract(inst, whole, index),
            Op::Insert { whole, member, index } => {
                let mut lanes = self.lanes(whole)?;
                lanes[index as usize] = self.uniform(member)?;
                Some(self.constant(ty, &lanes))
            }
            Op::ExtractDynamic { vector, index } => {
                let index = self.lane_index(vector, index)?;
                self.extract(inst, vector, index)
            }
            Op::InsertDynamic { vector, lane, index } => {
                self.body.insts[inst].op =
                    Op::Insert { whole: vector, member: lane, index: self.lane_index(vector, index)? };
                self.fold(inst)
            }
            Op::Shuffle { a, b, lanes } => {
                let picks = &self.body.lanes[lanes];
                if self.type_of(a) == ty && picks.iter().copied().eq(0..picks.len() as u8) {
                    return Some(a);
                }
                let count = self.module.types.lanes(self.type_of(a));
                let sources = [self.lanes(a), self.lanes(b)];
                let pick =
                    |&lane: &u8| Some(sources.get(usize::from(lane / count))?.as_ref()?[usize::from(lane % count)]);
                let lanes: Lanes = picks.iter().map(pick).collect::<Option<_>>()?;
                Some(self.constant(ty, &lanes))
            }
            Op::Construct { members } if self.module.types.is_vector(ty) => {
                let lanes: Lanes =
                    self.body.values[members].iter().map(|&it| self.uniform(it)).collect::<Option<_>>()?;
                Some(self.constant(ty, &lanes))
            }
            Op::Splat { arg } => Some(self.splat(ty, self.uniform(arg)?)),
            Op::Intrinsic { op, args, .. } if op.effect() == Effect::Pure => match self.body.values[args] {
                [a] => self.integer_function(op, ty, [a]),
                [a, b] => self.integer_function(op, ty, [a, b]),
                [a, b, c] => self.integer_function(op, ty, [a, b, c]),
                _ => None,
            },
            _ => None,
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.module.constants, value)
    }

    /// The lanes of a constant number or vector that is defined throughout.
    fn lanes(&self, value: Value) -> Option<Lanes> {
        let Module { types, constants, .. } = &*self.module;
        let constant = value.as_const()?;
        let ty = constants.type_of(constant);
        types.scalar(ty).bits()?;
        match &constants[constant] {
            ConstKind::Bits(bits) => Some(Lanes::from_elem(*bits, 1)),
            ConstKind::Zero => Some(Lanes::from_elem(0, types.lanes(ty).into())),
            ConstKind::Aggregate(members) => members.iter().map(|&member| constants.bits(member)).collect(),
            _ => None,
        }
    }

    /// The bits that a constant has in every lane.
    #[inline]
    fn uniform(&self, value: Value) -> Option<u64> {
        let Module { types, constants, .. } = &*self.module;
        let constant = value.as_const()?;
        let ty = constants.type_of(constant);
        match &constants[constant] {
            ConstKind::Bits(bits) => ty.bits().map(|_| *bits),
            ConstKind::Zero if types.is_vector(ty) => Some(0),
            ConstKind::Aggregate(lanes) if types.is_vector(ty) && lanes.iter().all(|&lane| lane == lanes[0]) => {
                constants.bits(lanes[0])
            }
            _ => None,
        }
    }

    fn lane_index(&self, vector: Value, index: Value) -> Option<u32> {
        let index = self.uniform(index)?;
        (index < self.module.types.lanes(self.type_of(vector)).into()).then_some(index as u32)
    }

    fn splat(&mut self, ty: Type, bits: u64) -> Value {
        self.module.constants.splat(&self.module.types, ty, bits).into()
    }

    fn constant(&mut self, ty: Type, lanes: &[u64]) -> Value {
        let Module { types, constants, .. } = self.module;
        if !types.is_vector(ty) {
            return constants.scalar(ty, lanes[0]).into();
        }
        let members: Vec<_> = lanes.iter().map(|&bits| constants.scalar(types.scalar(ty), bits)).collect();
        constants.aggregate(ty, members).into()
    }

    /// Whether every device agrees with the host about arithmetic on this lane.
    fn is_portable(&self, ty: Type, bits: u64) -> bool {
        !ty.is_float() || {
            let size = float::decode(ty, bits).abs();
            size == 0.0 || size >= float::min_normal(ty) || (size > 0.0 && !self.module.math.denorms_are_zero)
        }
    }

    /// Applies `compute` to each lane of constant operands. It also gets the type of their lanes.
    #[inline]
    fn lanewise<const N: usize>(
        &mut self,
        ty: Type,
        args: [Value; N],
        compute: impl Fn(Type, [u64; N]) -> Option<u64>,
    ) -> Option<Value> {
        if args.iter().any(|arg| arg.as_const().is_none()) {
            return None;
        }
        let types = &self.module.types;
        let (from, to) = (types.scalar(self.type_of(args[0])), types.scalar(ty));
        let args = args.map(|arg| self.lanes(arg).unwrap_or_default());
        let mut lanes = Lanes::new();
        for lane in 0..usize::from(types.lanes(ty)) {
            let mut operands = [0; N];
            for (operand, arg) in operands.iter_mut().zip(&args) {
                *operand = *arg.get(lane).filter(|&&bits| self.is_portable(from, bits))?;
            }
            lanes.push(compute(from, operands).filter(|&bits| self.is_portable(to, bits))?);
        }
        Some(self.constant(ty, &lanes))
    }

    fn integer_function<const N: usize>(&mut self, op: Intrinsic, ty: Type, args: [Value; N]) -> Option<Value> {
        self.module.types.scalar(ty).is_int().then_some(())?;
        self.lanewise(ty, args, |lane, args| eval::integer_function(op, lane, &args))
    }

    #[inline]
    fn identity(&mut self, op: BinaryOp, ty: Type, lhs: Value, rhs: Value) -> Option<Value> {
        use BinaryOp::*;
        if lhs == rhs {
            return match op {
                And | Or => Some(lhs),
                Sub | Xor => Some(self.splat(ty, 0)),
                _ => None,
            };
        }
        let bits = self.uniform(rhs)?;
        let all_ones = bits == eval::truncate(self.module.types.scalar(ty), u64::MAX);
        match (op, bits) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | SDiv | UDiv, 1) => Some(lhs),
            (Mul | And, 0) => Some(rhs),
            (SRem | URem, 1) => Some(self.splat(ty, 0)),
            (And, _) if all_ones => Some(lhs),
            (Or, _) if all_ones => Some(rhs),
            _ => None,
        }
    }

    /// The operand of the integer conversion that gave `value`, if it has type `ty` and lost no bits.
    fn undone_widening(&self, ty: Type, value: Value) -> Option<Value> {
        if self.type_of(value) == ty {
            return Some(value);
        }
        let Op::Convert { op, saturate: false, arg, .. } = self.body.op_of(value)? else { return None };
        let width = |ty| eval::width(self.module.types.scalar(ty));
        (op.is_between_integers() && self.type_of(arg) == ty && width(self.type_of(value)) > width(ty)).then_some(arg)
    }

    /// C turns every truth value into an integer, and each condition turns it back.
    fn test_of_widened_bool(&mut self, inst: Inst, op: CompareOp, lhs: Value, rhs: Value) -> Option<Value> {
        (matches!(op, CompareOp::Eq | CompareOp::Ne) && self.uniform(rhs)? == 0).then_some(())?;
        let truth = self.undone_widening(self.body.insts[inst].ty, lhs)?;
        if op == CompareOp::Ne {
            return Some(truth);
        }
        self.body.insts[inst].op = Op::Unary { op: UnaryOp::Not, flags: Flags::empty(), arg: truth };
        self.fold(inst)
    }

    fn bitcast(&mut self, inst: Inst, ty: Type, mut arg: Value) -> Option<Value> {
        if let Some(Op::Cast { op: CastOp::Bitcast, arg: inner }) = self.body.op_of(arg) {
            arg = inner;
            self.body.insts[inst].op = Op::Cast { op: CastOp::Bitcast, arg };
        }
        if self.type_of(arg) == ty {
            return Some(arg);
        }
        let lane_bytes = |ty| self.module.types.size(self.module.types.scalar(ty)) as usize;
        let from = lane_bytes(self.type_of(arg));
        let bytes: Vec<u8> =
            self.lanes(arg)?.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(from)).collect();
        let lanes: Lanes = bytes.chunks(lane_bytes(ty)).map(eval::little_endian).collect();
        Some(self.constant(ty, &lanes))
    }

    /// A number or vector in a global that is never written.
    fn constant_load(&mut self, ty: Type, pointer: Value) -> Option<Value> {
        let (_, space) = self.module.types.as_pointer(self.type_of(pointer))?;
        (!matches!(space, AddressSpace::Private | AddressSpace::Local)).then_some(())?;
        let (base, distance) = address::constant_base(self.module, self.body, pointer);
        let (global, offset) = address::as_global(self.module, base)?;
        let global = &self.module.globals[global];
        let init = global.init.filter(|_| global.constant)?;
        let part =
            address::constant_part(self.module, init, offset.checked_add(distance)?.try_into().ok()?, ty)?.into();
        (self.module.types[ty] == TypeKind::Sampler || self.lanes(part).is_some()).then_some(part)
    }

    fn extract(&mut self, inst: Inst, mut whole: Value, mut index: u32) -> Option<Value> {
        for _ in 0..MAX_LOOK_THROUGH {
            if let Some(constant) = whole.as_const() {
                return self.module.constants.member(&self.module.types, constant, index.into()).map(Value::from);
            }
            match self.body.op_of(whole) {
                Some(Op::Splat { arg }) => return Some(arg),
                Some(Op::Construct { members }) => return Some(self.body.values[members][index as usize]),
                Some(Op::Insert { member, index: at, .. }) if at == index => return Some(member),
                Some(Op::Insert { whole: before, .. }) => whole = before,
                Some(Op::Shuffle { a, b, lanes }) if self.body.lanes[lanes][index as usize] != Op::UNDEF_LANE => {
                    let (lane, count) =
                        (self.body.lanes[lanes][index as usize], self.module.types.lanes(self.type_of(a)));
                    (whole, index) = (if lane < count { a } else { b }, (lane % count).into());
                }
                _ => break,
            }
        }
        self.body.insts[inst].op = Op::Extract { whole, index };
        None
    }
}
