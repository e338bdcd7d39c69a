//! The builtins that choose among lanes or combine them.

use oxcl_ir::{BinaryOp, CompareOp, ConvertOp, Intrinsic, Type, Value};

use crate::expander::Expander;

impl Expander<'_, '_> {
    pub fn reduce(&mut self, op: BinaryOp, vector: Value) -> Value {
        let lanes = self.split_lanes(vector);
        lanes[1..].iter().fold(lanes[0], |sum, &lane| self.binary(op, sum, lane))
    }

    /// A scalar is tested for zero, and a lane for its top bit.
    pub fn select(&mut self, if_false: Value, if_true: Value, mask: Value) -> Value {
        let zero = self.constant_like(mask, 0);
        let cond = self.compare(if self.lanes_of(mask) == 1 { CompareOp::Ne } else { CompareOp::SLt }, mask, zero);
        self.b.select(cond, if_true, if_false)
    }

    pub fn bitselect(&mut self, if_clear: Value, if_set: Value, mask: Value) -> Value {
        let (ty, word) = (self.b.type_of(mask), Type::int(self.scalar_of(mask).bits().expect("a mask is a number")));
        let words = self.shaped_like(mask, word);
        let [if_clear, if_set, mask] = [if_clear, if_set, mask].map(|value| self.b.bitcast(value, words));
        let difference = self.binary(BinaryOp::Xor, if_clear, if_set);
        let change = self.binary(BinaryOp::And, difference, mask);
        let result = self.binary(BinaryOp::Xor, if_clear, change);
        self.b.bitcast(result, ty)
    }

    pub fn shuffle(&mut self, first: Value, second: Option<Value>, mask: Value) -> Value {
        let width = u64::from(self.lanes_of(first));
        if let Some(picks) = self.known_lanes(mask) {
            let choices = if second.is_some() { 2 * width } else { width };
            let picks: Vec<u8> = picks.iter().map(|pick| (pick % choices) as u8).collect();
            return self.b.shuffle(first, second.unwrap_or(first), &picks);
        }
        let pick = |this: &mut Self, source: Value| {
            let low_bits = this.constant_like(mask, width - 1);
            let places = this.binary(BinaryOp::And, mask, low_bits);
            let mut lanes = this.split_lanes(places);
            lanes.iter_mut().for_each(|lane| *lane = this.b.extract_dynamic(source, *lane));
            this.vector_of(&lanes)
        };
        let of_first = pick(self, first);
        let Some(second) = second else { return of_first };
        let (of_second, bit) = (pick(self, second), self.constant_like(mask, width));
        let chosen_bit = self.binary(BinaryOp::And, mask, bit);
        let wants_second = self.compare(CompareOp::Eq, chosen_bit, bit);
        self.b.select(wants_second, of_second, of_first)
    }

    pub fn dot(&mut self, p: Value, q: Value) -> Value {
        let (p, q) = (self.split_lanes(p), self.split_lanes(q));
        let (first, ty) = (self.binary(BinaryOp::FMul, p[0], q[0]), self.b.type_of(p[0]));
        p.iter().zip(&q).skip(1).fold(first, |sum, (&p, &q)| self.builtin(Intrinsic::Fma, &[p, q, sum], ty))
    }

    pub fn integer_dot(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Value {
        use Intrinsic::*;
        let signs = [!matches!(op, UDot | UDotAccSat), matches!(op, SDot | SDotAccSat)];
        let [a, b] = [0, 1].map(|index| {
            let mut factors = args[index];
            if self.b.type_of(factors) == Type::I32 {
                let bytes = self.b.module.types.vector(Type::I8, 4);
                factors = self.b.bitcast(factors, bytes);
            }
            self.convert_lanes(ConvertOp::ints(signs[index], signs[index]), factors, ty)
        });
        let products = self.binary(BinaryOp::Mul, a, b);
        let sum = self.reduce(BinaryOp::Add, products);
        args.get(2).map_or(sum, |&start| self.builtin(if signs[0] { SAddSat } else { UAddSat }, &[sum, start], ty))
    }
}
