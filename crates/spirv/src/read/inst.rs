//! Reads the instructions that compute values.

use oxcl_ir::{BinaryOp, CastOp, CompareOp, ConvertOp, Flags, Intrinsic, Op as IrOp, Type, TypeKind, UnaryOp, Value};
use spirv::Op;

use super::{
    Result,
    function::{FunctionReader, Values},
    stream::Operands,
};
use crate::opcodes;

impl FunctionReader<'_> {
    /// The value of the instruction that defines `id`.
    pub fn operation(&mut self, op: Op, ty: Type, id: u32, mut operands: Operands<'_>) -> Result<Value> {
        if let Some(op) = opcodes::binary_op(op) {
            let [lhs, mut rhs] = self.values(&mut operands)?;
            if matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) {
                rhs = self.b.convert(ConvertOp::UToU, rhs, ty);
            }
            return Ok(self.b.binary(op, self.flags(id, ty), lhs, rhs));
        }
        if let Some((op, is_negated)) = comparison(op) {
            let [lhs, rhs] = self.values(&mut operands)?;
            let truth = self.b.compare(op, self.flags(id, self.b.type_of(lhs)) & Flags::FAST, lhs, rhs);
            return Ok(if is_negated { self.b.unary(UnaryOp::Not, Flags::empty(), truth) } else { truth });
        }
        if let Some(op) = conversion(op) {
            return self.convert(op, ty, id, operands);
        }
        Ok(match op {
            Op::Undef => self.b.undef(ty),
            Op::CopyObject => self.value(&mut operands)?,
            Op::SNegate | Op::FNegate | Op::Not | Op::LogicalNot => {
                let op = match op {
                    Op::SNegate => UnaryOp::Neg,
                    Op::FNegate => UnaryOp::FNeg,
                    _ => UnaryOp::Not,
                };
                let arg = self.value(&mut operands)?;
                self.b.unary(op, self.flags(id, ty), arg)
            }
            Op::LogicalAnd | Op::LogicalOr => {
                let [lhs, rhs] = self.values(&mut operands)?;
                self.binary(if op == Op::LogicalAnd { BinaryOp::And } else { BinaryOp::Or }, lhs, rhs)
            }
            Op::SMod | Op::FMod | Op::FRem => self.modulo(op, ty, operands)?,
            Op::VectorTimesScalar => {
                let [vector, scalar] = self.values(&mut operands)?;
                let factor = self.b.push(IrOp::Splat { arg: scalar }, ty);
                self.b.binary(BinaryOp::FMul, self.flags(id, ty), vector, factor)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.two_words(op, ty, operands)?,
            Op::Select => {
                let [cond, if_true, if_false] = self.values(&mut operands)?;
                self.b.select(cond, if_true, if_false)
            }
            Op::Bitcast => {
                let arg = self.value(&mut operands)?;
                self.bitcast(arg, ty)
            }
            Op::ConvertPtrToU | Op::ConvertUToPtr => {
                let op = if op == Op::ConvertPtrToU { CastOp::PointerToInt } else { CastOp::IntToPointer };
                let arg = self.value(&mut operands)?;
                self.b.push(IrOp::Cast { op, arg }, ty)
            }
            Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                let arg = self.value(&mut operands)?;
                self.b.cast(CastOp::AddressSpace, arg, ty)
            }
            Op::CompositeExtract => {
                let whole = self.value(&mut operands)?;
                let member = operands.0.iter().try_fold(whole, |whole, &index| self.extract(whole, index))?;
                self.loaded(member, ty)
            }
            Op::CompositeInsert => self.insert(operands)?,
            Op::CompositeConstruct => self.construct(ty, operands)?,
            Op::VectorShuffle => self.shuffle(ty, operands)?,
            Op::VectorExtractDynamic => {
                let [vector, index] = self.values(&mut operands)?;
                self.b.push(IrOp::ExtractDynamic { vector, index }, ty)
            }
            Op::VectorInsertDynamic => {
                let [vector, lane, index] = self.values(&mut operands)?;
                self.b.insert_dynamic(vector, lane, index)
            }
            Op::FunctionCall => {
                let callee = self.ids.function(operands.word()?)?;
                let args = self.rest(operands)?;
                self.b.call(callee, &args)
            }
            _ => return self.memory_operation(op, ty, id, operands),
        })
    }

    /// Those of the flags of `id` that mean something for its type.
    pub fn flags(&self, id: u32, ty: Type) -> Flags {
        let flags = self.ids.decorations.of(id).flags;
        if self.b.module.types.scalar(ty).is_float() { flags & Flags::FAST } else { flags - Flags::FAST }
    }

    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.b.binary(op, Flags::empty(), lhs, rhs)
    }

    pub fn compare_with_zero(&mut self, op: CompareOp, value: Value) -> Value {
        let zero = self.b.zero(self.b.type_of(value));
        self.b.compare(op, Flags::empty(), value, zero)
    }

    fn convert(&mut self, op: ConvertOp, ty: Type, id: u32, mut operands: Operands<'_>) -> Result<Value> {
        let (arg, decorations) = (self.value(&mut operands)?, self.ids.decorations.of(id));
        let to = self.b.module.types.scalar(ty);
        let saturate = decorations.is_saturated || matches!(op, ConvertOp::SToU | ConvertOp::UToS);
        let rounding = decorations.rounding.filter(|_| to.is_float() || self.scalar_of(arg).is_float());
        Ok(self.b.convert_with(op, saturate && to.is_int(), rounding, arg, ty))
    }

    /// `OpFRem` has the sign of the dividend, and the others that of the divisor.
    fn modulo(&mut self, op: Op, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let [lhs, rhs] = self.values(&mut operands)?;
        let (rest, add, differs, less) = match op {
            Op::SMod => (self.binary(BinaryOp::SRem, lhs, rhs), BinaryOp::Add, CompareOp::Ne, CompareOp::SLt),
            _ => (self.intrinsic(Intrinsic::Fmod, &[lhs, rhs], ty)?, BinaryOp::FAdd, CompareOp::FNe, CompareOp::FLt),
        };
        if op == Op::FRem {
            return Ok(rest);
        }
        let signs = [rest, rhs].map(|value| self.compare_with_zero(less, value));
        let (opposite, is_left) =
            (self.binary(BinaryOp::Xor, signs[0], signs[1]), self.compare_with_zero(differs, rest));
        let (wraps, wrapped) = (self.binary(BinaryOp::And, opposite, is_left), self.binary(add, rest, rhs));
        Ok(self.b.select(wraps, wrapped, rest))
    }

    /// The instructions that give a struct of the result and what does not fit in it.
    fn two_words(&mut self, op: Op, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let [lhs, rhs] = self.values(&mut operands)?;
        let word = self.b.type_of(lhs);
        let members = match op {
            Op::IAddCarry | Op::ISubBorrow => {
                let low = self.binary(if op == Op::IAddCarry { BinaryOp::Add } else { BinaryOp::Sub }, lhs, rhs);
                let (less, more) = if op == Op::IAddCarry { (low, lhs) } else { (lhs, rhs) };
                let carry = self.b.compare(CompareOp::ULt, Flags::empty(), less, more);
                [low, self.b.convert(ConvertOp::UToU, carry, word)]
            }
            _ => {
                let high = if op == Op::UMulExtended { Intrinsic::UMulHi } else { Intrinsic::SMulHi };
                [self.binary(BinaryOp::Mul, lhs, rhs), self.intrinsic(high, &[lhs, rhs], word)?]
            }
        };
        Ok(self.b.construct(ty, &members))
    }

    fn bitcast(&mut self, arg: Value, ty: Type) -> Value {
        let types = &self.b.module.types;
        match (types.as_pointer(self.b.type_of(arg)), types.as_pointer(ty), types.size_type()) {
            (Some(_), None, size_type) => {
                let address = self.b.cast(CastOp::PointerToInt, arg, size_type);
                self.b.bitcast(address, ty)
            }
            (None, Some(_), size_type) => {
                let address = self.b.bitcast(arg, size_type);
                self.b.cast(CastOp::IntToPointer, address, ty)
            }
            _ => self.b.bitcast(arg, ty),
        }
    }

    pub fn extract(&mut self, whole: Value, index: u32) -> Result<Value> {
        if self.b.module.types.member_count(self.b.type_of(whole)) <= Some(index.into()) {
            refuse!("there is no member {index}");
        }
        Ok(self.b.extract(whole, index))
    }

    /// A value as a member of `whole`.
    fn member_for(&mut self, whole: Type, value: Value) -> Value {
        if self.b.module.types.is_vector(whole) && self.b.module.types.scalar(whole) == Type::BOOL {
            value
        } else {
            self.stored(value)
        }
    }

    fn insert(&mut self, mut operands: Operands<'_>) -> Result<Value> {
        let [mut member, whole] = self.values(&mut operands)?;
        let Some((_, path)) = operands.0.split_last() else { refuse!("an index is missing") };
        let mut wholes = Values::from_slice(&[whole]);
        for (depth, &index) in path.iter().enumerate() {
            wholes.push(self.extract(wholes[depth], index)?);
        }
        member = self.member_for(self.b.type_of(wholes[path.len()]), member);
        Ok(wholes.into_iter().zip(operands.0).rfold(member, |member, (whole, &at)| self.b.insert(whole, member, at)))
    }

    fn construct(&mut self, ty: Type, operands: Operands<'_>) -> Result<Value> {
        let mut members = Values::new();
        for part in self.rest(operands)? {
            match self.lanes_of(part) {
                lanes @ 2.. if self.b.module.types.is_vector(ty) => {
                    members.extend((0..lanes).map(|lane| self.b.extract(part, lane.into())));
                }
                _ => members.push(self.member_for(ty, part)),
            }
        }
        let is_splat =
            members.len() == self.b.module.types.lanes(ty).into() && members.iter().all(|&it| it == members[0]);
        Ok(match self.b.module.types[ty] {
            TypeKind::Vector { .. } if is_splat => self.b.push(IrOp::Splat { arg: members[0] }, ty),
            _ => self.b.construct(ty, &members),
        })
    }

    /// SPIR-V shuffles vectors of two lengths. The IR does not, so the shorter one is widened first.
    fn shuffle(&mut self, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let sources = self.values::<2>(&mut operands)?;
        let [first, second] = sources.map(|source| self.lanes_of(source));
        if first == 1 || second == 1 || operands.0.len() != self.b.module.types.lanes(ty).into() {
            refuse!("it takes two vectors, and an index for each lane of the result");
        }
        let width = first.max(second);
        let [a, b] = sources.map(|source| self.resize_vector(source, width));
        let lanes = operands.0.iter().map(|&lane| match u8::try_from(lane) {
            _ if lane == u32::MAX => Ok(IrOp::UNDEF_LANE),
            Ok(lane) if lane < first => Ok(lane),
            Ok(lane) if lane < first + second => Ok(lane - first + width),
            _ => refuse!("there is no lane {lane}"),
        });
        Ok(self.b.shuffle(a, b, &lanes.collect::<Result<Vec<_>>>()?))
    }

    /// A vector with lanes dropped from its end, or undefined ones added there.
    pub fn resize_vector(&mut self, vector: Value, lanes: u8) -> Value {
        let had = self.lanes_of(vector);
        if had == lanes {
            return vector;
        }
        let lanes: Vec<u8> = (0..lanes).map(|lane| if lane < had { lane } else { IrOp::UNDEF_LANE }).collect();
        self.b.shuffle(vector, vector, &lanes)
    }
}

/// The comparison, and whether its result is negated.
fn comparison(op: Op) -> Option<(CompareOp, bool)> {
    Some(match op {
        Op::LogicalEqual | Op::PtrEqual => (CompareOp::Eq, false),
        Op::LogicalNotEqual | Op::PtrNotEqual => (CompareOp::Ne, false),
        Op::LessOrGreater => (CompareOp::FLessGreater, false),
        Op::FUnordEqual => (CompareOp::FLessGreater, true),
        Op::FUnordLessThan => (CompareOp::FGe, true),
        Op::FUnordLessThanEqual => (CompareOp::FGt, true),
        Op::FUnordGreaterThan => (CompareOp::FLe, true),
        Op::FUnordGreaterThanEqual => (CompareOp::FLt, true),
        _ => (opcodes::compare_op(op)?, false),
    })
}

fn conversion(op: Op) -> Option<ConvertOp> {
    Some(match op {
        Op::SConvert => ConvertOp::SToS,
        Op::UConvert => ConvertOp::UToU,
        Op::SatConvertSToU => ConvertOp::SToU,
        Op::SatConvertUToS => ConvertOp::UToS,
        Op::ConvertSToF => ConvertOp::SToF,
        Op::ConvertUToF => ConvertOp::UToF,
        Op::ConvertFToS => ConvertOp::FToS,
        Op::ConvertFToU => ConvertOp::FToU,
        Op::FConvert => ConvertOp::FToF,
        _ => return None,
    })
}
