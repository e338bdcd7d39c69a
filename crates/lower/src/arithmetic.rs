//! Operators on numbers, vectors and pointers.

use oxcl_ast::{self as ast, ExprFlags, ExprId, ExprKind, QualType, Scalar};
use oxcl_ir::{BinaryOp, CastOp, CompareOp, ConvertOp, Flags, FunctionFlags, UnaryOp, Value, eval};

use crate::{function::Lowering, place::Place};

/// An operand of a floating-point sum, with a multiplication held back so that it can fuse.
#[derive(Clone, Copy)]
enum Term {
    Plain(Value),
    Product(Value, Value),
}

impl Lowering<'_, '_> {
    /// The type of a scalar or of a vector's lanes. Pointers and handles compare as unsigned.
    #[inline]
    pub fn element_of(&self, ty: QualType) -> Scalar {
        match self.unit.types.kind(ty) {
            ast::TypeKind::Atomic(value) => self.element_of(value),
            _ => self.unit.types.lanes(ty).map_or(Scalar::ULong, |(element, _)| element),
        }
    }

    #[inline]
    pub fn is_signed(&self, ty: QualType) -> bool {
        self.element_of(ty).is_signed_integer()
    }

    /// Overflow of a signed scalar is undefined. Programs count on vectors to wrap.
    fn overflow_flags(&self, ty: QualType) -> Flags {
        let is_undefined = self.unit.types.scalar(ty).is_some_and(|it| it.is_signed_integer() && it.bytes() >= 4);
        if is_undefined { Flags::NO_SIGNED_WRAP } else { Flags::empty() }
    }

    pub fn unary(&mut self, id: ExprId, op: ast::UnaryOp, operand: ExprId) -> Value {
        let ty = self.unit[operand].ty;
        let (op, flags) = match op {
            ast::UnaryOp::Not => return self.truth_as_integer(id),
            ast::UnaryOp::Complement => (UnaryOp::Not, Flags::empty()),
            ast::UnaryOp::Negate if self.element_of(ty).is_float() => (UnaryOp::FNeg, self.cx.float_flags),
            ast::UnaryOp::Negate => (UnaryOp::Neg, self.overflow_flags(ty)),
        };
        let operand = self.value(operand);
        self.emit_unary(op, flags, operand)
    }

    pub fn emit_unary(&mut self, op: UnaryOp, flags: Flags, operand: Value) -> Value {
        let Some(bits) = self.known_bits(operand) else { return self.b.unary(op, flags, operand) };
        let ty = self.b.type_of(operand);
        self.b.constant(ty, eval::unary(op, ty, bits))
    }

    pub fn binary(&mut self, id: ExprId, op: ast::BinaryOp, lhs: ExprId, rhs: ExprId) -> Value {
        if op.is_comparison() {
            return self.truth_as_integer(id);
        }
        let ty = self.unit[lhs].ty;
        if self.is_float_sum(op, ty) {
            let lhs = self.term(lhs, id);
            let rhs = if let Term::Plain(_) = lhs { self.term(rhs, id) } else { Term::Plain(self.value(rhs)) };
            return self.float_sum(id, op, lhs, rhs);
        }
        let (lhs, rhs) = (self.value(lhs), self.value(rhs));
        self.operate(op, lhs, rhs, ty)
    }

    /// Any operator but a comparison, on two values of type `ty`.
    fn operate(&mut self, op: ast::BinaryOp, lhs: Value, mut rhs: Value, ty: QualType) -> Value {
        use ast::BinaryOp::*;
        let element = self.element_of(ty);
        let by_sign = |signed, unsigned| (if element.is_signed_integer() { signed } else { unsigned }, Flags::empty());
        if op.is_shift() {
            // OpenCL C 3.0, "Shift Operators": only the low bits of the count are used.
            let mask = self.b.constant(self.b.type_of(rhs), u64::from(element.bits() - 1));
            rhs = self.emit_binary(BinaryOp::And, Flags::empty(), rhs, mask);
        }
        let (op, flags) = match (op, element.is_float()) {
            (Add, true) => (BinaryOp::FAdd, self.cx.float_flags),
            (Sub, true) => (BinaryOp::FSub, self.cx.float_flags),
            (Mul, true) => (BinaryOp::FMul, self.cx.float_flags),
            (Div, true) => (BinaryOp::FDiv, self.cx.float_flags),
            (Add, false) => (BinaryOp::Add, self.overflow_flags(ty)),
            (Sub, false) => (BinaryOp::Sub, self.overflow_flags(ty)),
            (Mul, false) => (BinaryOp::Mul, self.overflow_flags(ty)),
            (Div, false) => by_sign(BinaryOp::SDiv, BinaryOp::UDiv),
            (Rem, _) => by_sign(BinaryOp::SRem, BinaryOp::URem),
            (Shr, _) => by_sign(BinaryOp::AShr, BinaryOp::LShr),
            (Shl, _) => (BinaryOp::Shl, Flags::empty()),
            (And, _) => (BinaryOp::And, Flags::empty()),
            (Or, _) => (BinaryOp::Or, Flags::empty()),
            (Xor, _) => (BinaryOp::Xor, Flags::empty()),
            (Eq | Ne | Lt | Le | Gt | Ge, _) => unreachable!("comparisons go through `compare`"),
        };
        self.emit_binary(op, flags, lhs, rhs)
    }

    /// Integer constants fold even without optimisation, so that a constant condition leaves its dead arm out.
    #[inline]
    fn emit_binary(&mut self, op: BinaryOp, flags: Flags, lhs: Value, rhs: Value) -> Value {
        self.fold_binary(op, lhs, rhs).unwrap_or_else(|| self.b.binary(op, flags, lhs, rhs))
    }

    /// The IR's comparison for an operator on operands of type `ty`.
    pub fn compare(&mut self, op: ast::BinaryOp, lhs: Value, rhs: Value, ty: QualType) -> Value {
        use CompareOp::*;
        let [float, signed, unsigned] = match op {
            ast::BinaryOp::Eq => [FEq, Eq, Eq],
            ast::BinaryOp::Lt => [FLt, SLt, ULt],
            ast::BinaryOp::Le => [FLe, SLe, ULe],
            ast::BinaryOp::Gt => [FGt, SGt, UGt],
            ast::BinaryOp::Ge => [FGe, SGe, UGe],
            _ => [FNe, Ne, Ne],
        };
        let element = self.element_of(ty);
        if element.is_float() {
            return self.b.compare(float, self.cx.float_flags, lhs, rhs);
        }
        let op = if element.is_signed_integer() { signed } else { unsigned };
        self.fold_compare(op, lhs, rhs).unwrap_or_else(|| self.b.compare(op, Flags::empty(), lhs, rhs))
    }

    fn is_float_sum(&self, op: ast::BinaryOp, ty: QualType) -> bool {
        matches!(op, ast::BinaryOp::Add | ast::BinaryOp::Sub) && self.element_of(ty).is_float()
    }

    /// Evaluates an operand of the sum `user`.
    fn term(&mut self, id: ExprId, user: ExprId) -> Term {
        // Under fast math every product may fuse, and back ends do better when left to choose.
        let may_fuse =
            self.unit[user].flags.contains(ExprFlags::CONTRACT) && !self.cx.float_flags.contains(Flags::CONTRACT);
        let (product, negated) = match self.unit[id].kind {
            ExprKind::Unary(ast::UnaryOp::Negate, operand) => (operand, true),
            _ => (id, false),
        };
        match self.unit[product].kind {
            ExprKind::Binary(ast::BinaryOp::Mul, a, b) if may_fuse => {
                let (a, b) = (self.value(a), self.value(b));
                Term::Product(self.negated_if(negated, a), b)
            }
            _ => Term::Plain(self.value(id)),
        }
    }

    fn negated_if(&mut self, negate: bool, value: Value) -> Value {
        if negate { self.emit_unary(UnaryOp::FNeg, self.cx.float_flags, value) } else { value }
    }

    fn float_sum(&mut self, id: ExprId, op: ast::BinaryOp, lhs: Term, rhs: Term) -> Value {
        let mut flags = self.cx.float_flags;
        if !self.unit[id].flags.contains(ExprFlags::CONTRACT) {
            flags.remove(Flags::CONTRACT);
            let function = self.b.function();
            self.b.module.functions[function].flags |= FunctionFlags::NO_CONTRACT;
        }
        let subtract = op == ast::BinaryOp::Sub;
        match (lhs, rhs) {
            (Term::Plain(lhs), Term::Plain(rhs)) => {
                self.b.binary(if subtract { BinaryOp::FSub } else { BinaryOp::FAdd }, flags, lhs, rhs)
            }
            (Term::Product(a, b), Term::Plain(c)) => {
                let c = self.negated_if(subtract, c);
                self.b.mul_add(flags, a, b, c)
            }
            (Term::Plain(c), Term::Product(a, b)) => {
                let a = self.negated_if(subtract, a);
                self.b.mul_add(flags, a, b, c)
            }
            (Term::Product(..), Term::Product(..)) => unreachable!("only one product is held back"),
        }
    }

    /// Compound assignment, increment and decrement.
    pub fn update(&mut self, id: ExprId, op: ast::BinaryOp, target: ExprId, operand: ExprId, postfix: bool) -> Value {
        let (_, old, new) = self.update_place(id, op, target, operand);
        if postfix { old } else { new }
    }

    /// The target, with its old value and its new one.
    pub fn update_place(
        &mut self,
        id: ExprId,
        op: ast::BinaryOp,
        target: ExprId,
        operand: ExprId,
    ) -> (Place, Value, Value) {
        let (target_type, working_type) = (self.unit[target].ty, self.unit[operand].ty);
        let is_pointer = self.unit.types.pointee(target_type).is_some();
        let is_float_sum = self.is_float_sum(op, working_type);
        let operand = match () {
            _ if is_pointer => Term::Plain(self.size_value(operand)),
            _ if is_float_sum => self.term(operand, id),
            _ => Term::Plain(self.value(operand)),
        };
        let place = self.place(target);
        let old = self.read(place, target_type);
        let new = match operand {
            Term::Plain(offset) if is_pointer => self.offset(old, offset, op == ast::BinaryOp::Sub),
            _ => {
                let lhs = self.convert(old, target_type, working_type);
                let result = match operand {
                    Term::Plain(rhs) if !is_float_sum => self.operate(op, lhs, rhs, working_type),
                    rhs => self.float_sum(id, op, Term::Plain(lhs), rhs),
                };
                self.convert(result, working_type, target_type)
            }
        };
        (place, old, self.assign(place, new, target_type))
    }

    /// `offset` is a `size_t`, in elements.
    pub fn offset(&mut self, pointer: Value, offset: Value, subtract: bool) -> Value {
        let offset = if subtract { self.emit_unary(UnaryOp::Neg, Flags::empty(), offset) } else { offset };
        if self.known_bits(offset) == Some(0) { pointer } else { self.b.offset(pointer, offset, true) }
    }

    pub fn difference(&mut self, lhs: ExprId, rhs: ExprId, ty: QualType) -> Value {
        let types = &self.unit.types;
        let stride = types.pointee(self.unit[lhs].ty).map_or(1, |pointee| types.stride(pointee));
        let size_type = self.b.module.types.size_type();
        let [lhs, rhs] = [lhs, rhs].map(|pointer| {
            let pointer = self.value(pointer);
            self.b.cast(CastOp::PointerToInt, pointer, size_type)
        });
        let mut difference = self.b.binary(BinaryOp::Sub, Flags::empty(), lhs, rhs);
        if stride > 1 {
            let stride = self.b.size(stride);
            difference = self.b.binary(BinaryOp::SDiv, Flags::EXACT, difference, stride);
        }
        let ty = self.value_type(ty);
        self.b.convert(ConvertOp::SToS, difference, ty)
    }

    /// Unlike `eval::binary`, this folds a quotient that overflows a narrow type, by wrapping it.
    fn fold_binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
        let (lhs, rhs) = (lhs.as_const()?, rhs.as_const()?);
        let module = &mut *self.b.module;
        let constants = &module.constants;
        let ty = constants.type_of(lhs);
        if module.types.is_vector(ty) {
            let mut lanes = Vec::new();
            for lane in 0..module.types.lanes(ty).into() {
                let module = &mut *self.b.module;
                let [a, b] = [lhs, rhs].map(|whole| module.constants.member(&module.types, whole, lane));
                lanes.push(self.fold_binary(op, a?.into(), b?.into())?.as_const()?);
            }
            return Some(self.b.module.constants.aggregate(ty, lanes).into());
        }
        let (a, b, signed_a, signed_b) =
            (constants.bits(lhs)?, constants.bits(rhs)?, constants.signed(lhs)?, constants.signed(rhs)?);
        let bits = match op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u64,
            BinaryOp::UDiv => a.checked_div(b)?,
            BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u64,
            BinaryOp::URem => a.checked_rem(b)?,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl => a.wrapping_shl(b as u32),
            BinaryOp::LShr => a.wrapping_shr(b as u32),
            BinaryOp::AShr => signed_a.wrapping_shr(b as u32) as u64,
            BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv => return None,
        };
        Some(self.b.constant(ty, bits))
    }

    fn fold_compare(&mut self, op: CompareOp, lhs: Value, rhs: Value) -> Option<Value> {
        let (a, b, ty) = (self.known_bits(lhs)?, self.known_bits(rhs)?, self.b.type_of(lhs));
        ty.bits().map(|_| self.b.bool(eval::compare(op, ty, a, b)))
    }
}
