//! Conversions.

use oxcl_ast::{BinaryOp, Cast, ExprId, QualType};
use oxcl_ir::{CastOp, ConstKind, ConvertOp, Op, Type, Value};

use crate::function::Lowering;

impl Lowering<'_, '_> {
    pub fn cast(&mut self, id: ExprId, cast: Cast, operand: ExprId) -> Value {
        let (from, to) = (self.unit[operand].ty, self.unit[id].ty);
        match cast {
            Cast::Load => return self.read_expr(operand),
            Cast::NotNull => return self.truth_as_integer(id),
            Cast::Arithmetic if self.cx.is_bool(to) => return self.truth(operand),
            Cast::ToVoid => {
                self.discard(operand);
                return self.nothing();
            }
            Cast::Reinterpret if self.unit.types.is_aggregate(from) || self.unit.types.is_aggregate(to) => {
                let (source, ty) = (self.in_memory(operand), self.memory_type(to));
                let source = self.punned_as(source, ty);
                return self.load(source);
            }
            _ => {}
        }
        let value = if cast == Cast::Decay { self.first_element(operand).pointer } else { self.value(operand) };
        let ty = self.value_type(to);
        match cast {
            Cast::Arithmetic => self.convert(value, from, to),
            Cast::Splat => self.splat(value, self.b.module.types.lanes(ty)),
            Cast::Reinterpret => self.reinterpret(value, ty),
            Cast::PointerToInt if ty == Type::BOOL => self.is_nonzero(value, from),
            Cast::PointerToInt => self.b.cast(CastOp::PointerToInt, value, ty),
            Cast::IntToPointer => {
                let address = self.resize_integer(value, self.is_signed(from), self.b.module.types.size_type());
                if self.known_bits(address) == Some(0) {
                    self.b.zero(ty)
                } else {
                    self.b.cast(CastOp::IntToPointer, address, ty)
                }
            }
            Cast::IntToSampler => match self.known_bits(value) {
                Some(flags) => self.b.module.constants.intern(ty, ConstKind::Bits(flags)).into(),
                None => {
                    let help = "write the CLK_* flags here, or pass the sampler to the kernel";
                    self.refuse(self.unit[id].span, to, "a sampler must be made from a constant", help)
                }
            },
            _ => self.retype(value, ty),
        }
    }

    /// The same value under a type that differs at most in what it points to, and where.
    pub fn retype(&mut self, value: Value, ty: Type) -> Value {
        if self.b.type_of(value) == ty {
            return value;
        }
        if value.as_const().is_some_and(|constant| self.b.module.constants.is_zero(constant)) {
            return self.b.zero(ty);
        }
        let types = &self.b.module.types;
        if types.as_pointer(ty).and(types.as_pointer(self.b.type_of(value))).is_some() {
            return self.b.pointer_cast(value, ty);
        }
        self.reinterpret(value, ty)
    }

    /// Between arithmetic types by C's rules, and between vectors lane by lane.
    pub fn convert(&mut self, value: Value, from: QualType, to: QualType) -> Value {
        let ty = self.value_type(to);
        if ty == self.b.type_of(value) {
            return value;
        }
        if ty == Type::BOOL {
            return self.is_nonzero(value, from);
        }
        let op = self.conversion(from, to);
        if op.is_between_integers() {
            return self.resize_integer(value, self.is_signed(from), ty);
        }
        match self.exact_number(value, op) {
            Some(number) if ty != Type::F16 => self.float_constant(ty, number),
            _ => self.b.convert(op, value, ty),
        }
    }

    /// The IR's conversion between two arithmetic types.
    #[inline]
    pub fn conversion(&self, from: QualType, to: QualType) -> ConvertOp {
        let (source, target) = (self.element_of(from), self.element_of(to));
        match (source.is_float(), target.is_float()) {
            (false, false) => ConvertOp::ints(source.is_signed_integer(), target.is_signed_integer()),
            (true, true) => ConvertOp::FToF,
            (true, false) if target.is_signed_integer() => ConvertOp::FToS,
            (true, false) => ConvertOp::FToU,
            (false, true) if source.is_signed_integer() => ConvertOp::SToF,
            (false, true) => ConvertOp::UToF,
        }
    }

    /// The constant operand of a conversion to floating point, if a `double` holds it and so it is rounded only once.
    fn exact_number(&self, value: Value, op: ConvertOp) -> Option<f64> {
        let (constant, constants) = (value.as_const()?, &self.b.module.constants);
        match (op, constants.type_of(constant)) {
            (ConvertOp::SToF, _) => i32::try_from(constants.signed(constant)?).ok().map(f64::from),
            (ConvertOp::UToF, _) => u32::try_from(constants.bits(constant)?).ok().map(f64::from),
            (ConvertOp::FToF, Type::F32) => Some(f32::from_bits(constants.bits(constant)? as u32).into()),
            (ConvertOp::FToF, Type::F64) => Some(f64::from_bits(constants.bits(constant)?)),
            _ => None,
        }
    }

    /// Truncates or extends an integer or a `bool`, or each lane of a vector of them.
    #[inline]
    pub fn resize_integer(&mut self, value: Value, signed: bool, ty: Type) -> Value {
        let constants = &self.b.module.constants;
        let known = value.as_const().and_then(|constant| match signed {
            true => constants.signed(constant).map(|number| number as u64),
            false => constants.bits(constant),
        });
        match known {
            Some(bits) => self.b.constant(ty, bits),
            None => self.b.convert(ConvertOp::ints(signed, signed), value, ty),
        }
    }

    /// Evaluates an expression of any integer type to an integer of type `ty`.
    pub fn integer_as(&mut self, id: ExprId, ty: Type) -> Value {
        let value = self.value(id);
        self.resize_integer(value, self.is_signed(self.unit[id].ty), ty)
    }

    /// Evaluates an index or a count to a `size_t`.
    pub fn size_value(&mut self, id: ExprId) -> Value {
        self.integer_as(id, self.b.module.types.size_type())
    }

    /// A `bool` for each lane of a value of type `ty`.
    pub fn is_nonzero(&mut self, value: Value, ty: QualType) -> Value {
        match self.b.type_of(value) {
            Type::BOOL => value,
            lowered => {
                let zero = self.b.zero(lowered);
                self.compare(BinaryOp::Ne, value, zero, ty)
            }
        }
    }

    /// The same bits as a type of the same size, where three lanes count as four.
    pub fn reinterpret(&mut self, mut value: Value, to: Type) -> Value {
        let from = self.b.type_of(value);
        if from == to {
            return value;
        }
        let types = &mut self.b.module.types;
        let is_number = |ty| types.scalar(ty).bits().is_some();
        let as_integer = |ty| Type::int(types.size(ty) as u32 * 8);
        if from == Type::BOOL || !is_number(from) {
            let integer = as_integer(from);
            let bits = match from {
                Type::BOOL => self.resize_integer(value, false, integer),
                _ => self.b.cast(CastOp::PointerToInt, value, integer),
            };
            return self.reinterpret(bits, to);
        }
        if to == Type::BOOL || !is_number(to) {
            let integer = as_integer(to);
            let bits = self.reinterpret(value, integer);
            return if to == Type::BOOL {
                self.is_nonzero(bits, QualType::CHAR)
            } else {
                self.b.cast(CastOp::IntToPointer, bits, to)
            };
        }
        match (types.lanes(from), types.lanes(to)) {
            (3, 3) => {}
            (3, _) => value = self.b.shuffle(value, value, &[0, 1, 2, Op::UNDEF_LANE]),
            (_, 3) => {
                let four = types.vector(types.scalar(to), 4);
                let four = self.b.bitcast(value, four);
                return self.b.shuffle(four, four, &[0, 1, 2]);
            }
            _ => {}
        }
        match self.known_bits(value) {
            Some(bits) if to.bits().is_some() => self.b.constant(to, bits),
            _ => self.b.bitcast(value, to),
        }
    }
}
