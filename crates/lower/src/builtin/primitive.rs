//! The builtins that are a few instructions.

use oxcl_ast::QualType;
use oxcl_base::{Intrinsic, intrinsic::Rounding};
use oxcl_defs::Primitive;
use oxcl_ir::{Align, BinaryOp, CompareOp, ConvertOp, Flags, Type, Value};
use smallvec::SmallVec;

use crate::{function::Lowering, place::Address};

impl Lowering<'_, '_> {
    /// `args` are the source's types of the first `operands`, which tell their signs.
    pub(super) fn primitive(
        &mut self,
        op: Primitive,
        operands: &[Value],
        args: &[QualType],
        result: QualType,
    ) -> Value {
        let ty = self.value_type(result);
        let compare = |this: &mut Self, op| {
            let truth = this.b.compare(op, Flags::empty(), operands[0], operands[1]);
            this.truth_as(truth, ty)
        };
        match op {
            Primitive::Equal => compare(self, CompareOp::FEq),
            Primitive::NotEqual => compare(self, CompareOp::FNe),
            Primitive::Less => compare(self, CompareOp::FLt),
            Primitive::LessOrEqual => compare(self, CompareOp::FLe),
            Primitive::Greater => compare(self, CompareOp::FGt),
            Primitive::GreaterOrEqual => compare(self, CompareOp::FGe),
            Primitive::LessOrGreater => compare(self, CompareOp::FLessGreater),
            Primitive::Ordered => compare(self, CompareOp::FOrdered),
            Primitive::Unordered => compare(self, CompareOp::FUnordered),
            Primitive::Convert | Primitive::ConvertSaturated => {
                let rounding = operands.get(1).and_then(|&mode| Rounding::from_operand(self.known_bits(mode)?));
                let from = args[0];
                self.explicit_conversion(operands[0], from, result, op == Primitive::ConvertSaturated, rounding)
            }
            Primitive::Store => {
                self.store(self.object_at(operands[0]), operands[1]);
                self.nothing()
            }
            Primitive::CompareExchange => self.compare_exchange(operands),
            Primitive::Copy => {
                self.b.copy((operands[0], Align::BYTE), (operands[1], Align::BYTE), operands[2], false);
                self.retype(operands[0], ty)
            }
            Primitive::Fill => {
                let byte = self.resize_integer(operands[1], false, Type::I8);
                self.b.fill((operands[0], Align::BYTE), byte, operands[2], false);
                self.retype(operands[0], ty)
            }
            Primitive::Unreachable => {
                self.b.unreachable();
                self.nothing()
            }
            Primitive::ShuffleVector => self.shuffle_vector(operands),
            Primitive::AddOverflow => self.with_overflow(BinaryOp::Add, operands, args),
            Primitive::SubOverflow => self.with_overflow(BinaryOp::Sub, operands, args),
            Primitive::MulOverflow => self.with_overflow(BinaryOp::Mul, operands, args),
        }
    }

    fn object_at(&self, pointer: Value) -> Address {
        Address::new(pointer, self.b.natural_access(pointer).align)
    }

    /// OpenCL C, "Explicit Conversions". Saturation and rounding are dropped where they can change nothing.
    fn explicit_conversion(
        &mut self,
        value: Value,
        from: QualType,
        to: QualType,
        saturate: bool,
        rounding: Option<Rounding>,
    ) -> Value {
        let (source, target) = (self.element_of(from), self.element_of(to));
        let op = self.conversion(from, to);
        let (saturate, rounding) = match op {
            ConvertOp::SToU => (saturate, None),
            ConvertOp::UToS => (saturate && source.bits() >= target.bits(), None),
            ConvertOp::SToS | ConvertOp::UToU => (saturate && source.bits() > target.bits(), None),
            ConvertOp::FToS | ConvertOp::FToU => (saturate, rounding.filter(|&mode| mode != Rounding::TowardZero)),
            ConvertOp::SToF | ConvertOp::UToF | ConvertOp::FToF => {
                // An integer of half a float's size fits in its significand.
                let is_exact = source.bits() < target.bits() || source == target;
                (false, rounding.filter(|&mode| mode != Rounding::NearestEven && !is_exact))
            }
        };
        if !saturate && rounding.is_none() {
            return self.convert(value, from, to);
        }
        let ty = self.value_type(to);
        self.b.convert_with(op, saturate, rounding, value, ty)
    }

    /// C11 compares bits, so a float goes through an integer.
    fn compare_exchange(&mut self, operands: &[Value]) -> Value {
        let &[object, expected, desired, success, failure, scope] = operands else { unreachable!("six operands") };
        let ty = self.b.type_of(desired);
        let bits = Type::int(self.b.module.types.size(ty) as u32 * 8);
        let space = self.b.pointee(object).1;
        let pointer = self.b.module.types.pointer(bits, space);
        let object = self.b.pointer_cast(object, pointer);
        let expected = self.object_at(expected);
        let wanted = self.load(expected);
        let (wanted, desired) = (self.reinterpret(wanted, bits), self.reinterpret(desired, bits));
        let operands = [object, wanted, desired, success, failure, scope];
        let found = self.b.intrinsic(Intrinsic::AtomicCompareExchange, Flags::empty(), &operands, bits);
        let exchanged = self.b.compare(CompareOp::Eq, Flags::empty(), found, wanted);

        // After a success, `expected` may belong to another work-item, so it is written only after a failure.
        let (failed, end) = (self.new_label(), self.new_label());
        self.branch_on(exchanged, end, failed);
        self.enter(failed);
        let found = self.reinterpret(found, ty);
        self.store(expected, found);
        self.enter(end);
        exchanged
    }

    fn shuffle_vector(&mut self, operands: &[Value]) -> Value {
        let lane = |&lane| self.known_bits(lane).expect("the checker leaves constant lanes") as u8;
        let lanes: SmallVec<[u8; 16]> = operands[2..].iter().map(lane).collect();
        self.b.shuffle(operands[0], operands[1], &lanes)
    }

    /// Works in 64 bits, with a second word above them if any of the three types is that wide.
    fn with_overflow(&mut self, op: BinaryOp, operands: &[Value], args: &[QualType]) -> Value {
        let result = self.unit.types.pointee(args[2]).expect("the third argument is a pointer");
        let [a_type, b_type] = [0, 1].map(|index| args[index]);
        let binary = |this: &mut Self, op, a, b| this.b.binary(op, Flags::empty(), a, b);
        let compare = |this: &mut Self, op, a, b| this.b.compare(op, Flags::empty(), a, b);

        let a = self.resize_integer(operands[0], self.is_signed(a_type), Type::I64);
        let b = self.resize_integer(operands[1], self.is_signed(b_type), Type::I64);
        let low = binary(self, op, a, b);
        let narrow = self.value_type(result);
        let wrapped = self.resize_integer(low, false, narrow);
        self.store(self.object_at(operands[2]), wrapped);
        let stored = self.resize_integer(wrapped, self.is_signed(result), Type::I64);
        let low_differs = compare(self, CompareOp::Ne, stored, low);
        if [a_type, b_type, result].iter().all(|&ty| self.element_of(ty).bits() < 64) {
            return low_differs;
        }

        let high_word = |this: &mut Self, low, ty| {
            let (zero, top) = (this.b.zero(Type::I64), this.b.constant(Type::I64, 63));
            if this.is_signed(ty) { binary(this, BinaryOp::AShr, low, top) } else { zero }
        };
        let (a_high, b_high) = (high_word(self, a, a_type), high_word(self, b, b_type));
        let high = if op == BinaryOp::Mul {
            let carried = self.b.intrinsic(Intrinsic::UMulHi, Flags::empty(), &[a, b], Type::I64);
            let crossed = [binary(self, op, a_high, b), binary(self, op, a, b_high)];
            crossed.into_iter().fold(carried, |sum, term| binary(self, BinaryOp::Add, sum, term))
        } else {
            let (less, more) = if op == BinaryOp::Add { (low, a) } else { (a, b) };
            let carry = compare(self, CompareOp::ULt, less, more);
            let carry = self.resize_integer(carry, false, Type::I64);
            let high = binary(self, op, a_high, b_high);
            binary(self, op, high, carry)
        };
        let stored_high = high_word(self, stored, result);
        let high_differs = compare(self, CompareOp::Ne, stored_high, high);
        binary(self, BinaryOp::Or, low_differs, high_differs)
    }
}
