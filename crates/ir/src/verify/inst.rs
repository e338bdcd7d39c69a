//! The types that each instruction takes and gives.

use super::{Check, Verifier, check_storable, intrinsic, is_handle, require};
use crate::{AddressSpace, BinaryOp, CastOp, CompareOp, ConvertOp, InstData, Op, Type, TypeKind, UnaryOp, Value};

const RESULT: &str = "the result has the wrong type";

impl Verifier<'_> {
    pub(super) fn check_types(&self, InstData { op, ty }: InstData) -> Check {
        let types = &self.module.types;
        let scalar = types.scalar(ty);
        let same = |operands: &[Value]| {
            require(operands.iter().all(|&value| self.type_of(value) == ty), "operands have the type of the result")
        };
        let gives = |expected: Type| require(ty == expected, RESULT);
        match op {
            Op::Phi { .. } => Ok(()),
            Op::Unary { op, arg, .. } => {
                let suits = match op {
                    UnaryOp::Neg => scalar.is_int(),
                    UnaryOp::Not => scalar.is_int() || scalar == Type::BOOL,
                    UnaryOp::FNeg => scalar.is_float(),
                };
                same(&[arg]).and(require(suits, "the operator does not suit the type"))
            }
            Op::Binary { op, lhs, rhs, .. } => {
                let logical = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) && scalar == Type::BOOL;
                let suits = if op.is_float() { scalar.is_float() } else { scalar.is_int() || logical };
                same(&[lhs, rhs]).and(require(suits, "the operator does not suit the type"))
            }
            Op::MulAdd { a, b, c, .. } => same(&[a, b, c]).and(require(scalar.is_float(), "mul_add takes floats")),
            Op::Compare { op, lhs, rhs, .. } => {
                let compared = self.type_of(lhs);
                require(compared == self.type_of(rhs), "a comparison's operands have one type")?;
                require(scalar == Type::BOOL && types.lanes(ty) == types.lanes(compared), RESULT)?;
                let lane = types.scalar(compared);
                let suits = match op {
                    _ if op.is_float() => lane.is_float(),
                    CompareOp::Eq | CompareOp::Ne => lane.is_int() || lane == Type::BOOL || is_handle(types, lane),
                    _ => lane.is_int() || types.as_pointer(lane).is_some(),
                };
                require(suits, "the operator does not suit the type")
            }
            Op::Select { cond, if_true, if_false } => {
                let cond = self.type_of(cond);
                let suits = types.scalar(cond) == Type::BOOL && [1, types.lanes(ty)].contains(&types.lanes(cond));
                same(&[if_true, if_false]).and(require(suits, "a select tests one bool, or one for each lane"))
            }
            Op::Convert { op, saturate, arg, .. } => self.check_convert(op, saturate, self.type_of(arg), ty),
            Op::Cast { op, arg } => self.check_cast(op, self.type_of(arg), ty),

            Op::Offset { base, index, .. } => {
                check_storable(types, self.pointee(base)?.0)?;
                self.check_index(index).and(same(&[base]))
            }
            Op::Element { base, index, .. } => {
                let (whole, space) = self.pointee(base)?;
                let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = types[whole] else {
                    return Err("an element belongs to an array or a vector");
                };
                self.check_index(index).and(require(types.as_pointer(ty) == Some((element, space)), RESULT))
            }
            Op::Field { base, index } => {
                let (whole, space) = self.pointee(base)?;
                let field = types.as_struct(whole).and_then(|data| data.fields.get(index as usize));
                require(types.as_pointer(ty) == Some((*field.ok_or("there is no such field")?, space)), RESULT)
            }
            Op::Load { pointer, .. } => gives(self.pointee(pointer)?.0).and(check_storable(types, ty)),
            Op::Store { pointer, value, .. } => {
                let stored = self.type_of(value);
                require(self.pointee(pointer)?.0 == stored, "a store's value has the type pointed to")?;
                check_storable(types, stored).and(gives(Type::VOID))
            }
            Op::Copy { to, from, size, .. } => {
                self.pointee(to).and(self.pointee(from))?;
                require(self.type_of(size).is_int(), "a size is an integer").and(gives(Type::VOID))
            }
            Op::Fill { to, byte, size, .. } => {
                self.pointee(to)?;
                require(self.type_of(byte) == Type::I8, "a fill takes an i8")?;
                require(self.type_of(size).is_int(), "a size is an integer").and(gives(Type::VOID))
            }

            Op::Extract { whole, index } => gives(self.member(self.type_of(whole), index.into())?),
            Op::Insert { whole, member, index } => same(&[whole]).and(self.check_member(ty, index.into(), member)),
            Op::ExtractDynamic { vector, index } => {
                self.check_lane_index(vector, index).and(gives(types.scalar(self.type_of(vector))))
            }
            Op::InsertDynamic { vector, lane, index } => {
                self.check_lane_index(vector, index).and(same(&[vector])).and(self.check_member(ty, 0, lane))
            }
            Op::Shuffle { a, b, lanes } => {
                let (source, lanes) = (self.type_of(a), &self.body.lanes[lanes]);
                require(types.is_vector(source) && source == self.type_of(b), "a shuffle takes two like vectors")?;
                let exists = |&lane: &u8| lane == Op::UNDEF_LANE || lane / 2 < types.lanes(source);
                require(lanes.iter().all(exists), "there is no such lane")?;
                require(
                    types[ty] == TypeKind::Vector { element: types.scalar(source), lanes: lanes.len() as u8 },
                    RESULT,
                )
            }
            Op::Construct { members } => {
                require(types.member_count(ty) == Some(members.len() as u64), "each member needs one value")?;
                self.body.values[members].iter().zip(0..).try_for_each(|(&value, at)| self.check_member(ty, at, value))
            }
            Op::Splat { arg } => require(types.is_vector(ty) && scalar == self.type_of(arg), RESULT),

            Op::Call { callee, args } => {
                let callee = self.module.functions.get(callee).ok_or("a callee must exist")?;
                require(callee.kernel.is_none(), "only the host calls a kernel")?;
                let args = self.body.values[args].iter().map(|&arg| self.type_of(arg));
                require(args.eq(callee.params.iter().map(|param| param.ty)), "arguments have their parameters' types")?;
                gives(callee.result)
            }
            Op::Intrinsic { op, args, .. } => {
                let args: Vec<Type> = self.body.values[args].iter().map(|&arg| self.type_of(arg)).collect();
                intrinsic::check(types, op, ty, &args)
            }
            Op::Asm { asm, .. } => require(self.module.asms.get(asm).is_some(), "inline assembly must exist"),
        }
    }

    fn pointee(&self, pointer: Value) -> Result<(Type, AddressSpace), &'static str> {
        self.module.types.as_pointer(self.type_of(pointer)).ok_or("an address must be a pointer")
    }

    fn member(&self, whole: Type, index: u64) -> Result<Type, &'static str> {
        let types = &self.module.types;
        types.member(whole, index).filter(|_| Some(index) < types.member_count(whole)).ok_or("there is no such member")
    }

    fn check_member(&self, whole: Type, index: u64, value: Value) -> Check {
        require(self.member(whole, index)? == self.type_of(value), "a member has the wrong type")
    }

    fn check_index(&self, index: Value) -> Check {
        let allowed = [Type::I32, self.module.types.size_type()];
        require(allowed.contains(&self.type_of(index)), "an index is an i32 or as wide as size_t")
    }

    fn check_lane_index(&self, vector: Value, index: Value) -> Check {
        let suits = self.module.types.is_vector(self.type_of(vector)) && self.type_of(index).is_int();
        require(suits, "a dynamic lane needs a vector and an integer")
    }

    fn check_convert(&self, op: ConvertOp, saturate: bool, from: Type, to: Type) -> Check {
        use ConvertOp::*;
        let types = &self.module.types;
        require(types.lanes(from) == types.lanes(to), "a conversion keeps the number of lanes")?;
        let (from, to) = (types.scalar(from), types.scalar(to));
        let takes =
            if matches!(op, FToS | FToU | FToF) { from.is_float() } else { from.is_int() || from == Type::BOOL };
        let gives = if matches!(op, SToF | UToF | FToF) { to.is_float() } else { to.is_int() };
        require(takes && gives, "the conversion does not suit the types")?;
        require(!saturate || to.is_int(), "only an integer result saturates")
    }

    fn check_cast(&self, op: CastOp, from: Type, to: Type) -> Check {
        let types = &self.module.types;
        let spaces = types.as_pointer(from).zip(types.as_pointer(to)).map(|((_, from), (_, to))| (from, to));
        let bits = |ty| types.scalar(ty).bits().filter(|&bits| bits > 1).map(|bits| bits * u32::from(types.lanes(ty)));
        let suits = match op {
            CastOp::Bitcast => spaces.map_or(bits(from).is_some() && bits(from) == bits(to), |(from, to)| from == to),
            CastOp::AddressSpace => spaces.is_some_and(|(from, to)| {
                // The target says what its own numbered spaces convert to.
                let is_open = |space| matches!(space, AddressSpace::Generic | AddressSpace::Numbered(_));
                from != to && (is_open(from) || is_open(to))
            }),
            CastOp::PointerToInt => is_handle(types, from) && to.is_int(),
            CastOp::IntToPointer => from.is_int() && is_handle(types, to),
        };
        require(suits, "the cast does not suit the types")
    }
}
