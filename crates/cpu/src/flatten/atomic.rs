//! Flattens read-modify-write operations.
//!
//! One thread runs a whole work-group, so in local memory they are a plain load and store. Elsewhere they are the
//! processor's atomics, or a loop around its compare-and-swap. The longer forms are helper functions, which the
//! vectoriser runs lane by lane as it does any call.

use oxcl_ir::{Intrinsic, Value};
use smallvec::smallvec;

use super::{Flattener, builtin::extreme};
use crate::flat::{
    Access, Atomic, BinaryOp, Builder, CompareOp, Convert, Exit, Function, Op, Reg, Regs, Scalar, Space,
};

/// How the new value comes from the old one and the operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Combine {
    Native(Atomic),
    Binary(BinaryOp),
    Extreme { max: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Update {
    pub combine: Combine,
    pub ty: Scalar,
    pub is_local: bool,
}

impl Flattener<'_, '_> {
    /// Gives the old value.
    pub(super) fn atomic(&mut self, op: Intrinsic, args: &[Value]) -> Reg {
        use Intrinsic::*;
        let (address, ty) = (self.scalar(args[0]), self.pointee(args[0]));
        let count = [AtomicLoad, AtomicCompareExchange].iter().position(|&it| it == op).map_or(1, |at| 2 * at);
        let values: Regs = args[1..=count].iter().map(|&arg| self.scalar(arg)).collect();
        let is_float = ty.is_float();
        let combine = match op {
            AtomicAdd if is_float => Combine::Binary(BinaryOp::FAdd),
            AtomicSub if is_float => Combine::Binary(BinaryOp::FSub),
            AtomicFmin | AtomicFmax => Combine::Extreme { max: op == AtomicFmax },
            AtomicLoad => Combine::Native(Atomic::Load),
            AtomicStore | AtomicExchange => Combine::Native(Atomic::Exchange),
            AtomicCompareExchange => Combine::Native(Atomic::CompareExchange),
            AtomicAdd => Combine::Native(Atomic::Add),
            AtomicSub => Combine::Native(Atomic::Sub),
            AtomicAnd => Combine::Native(Atomic::And),
            AtomicOr => Combine::Native(Atomic::Or),
            AtomicXor => Combine::Native(Atomic::Xor),
            AtomicSMin => Combine::Native(Atomic::SMin),
            AtomicSMax => Combine::Native(Atomic::SMax),
            AtomicUMin => Combine::Native(Atomic::UMin),
            _ => Combine::Native(Atomic::UMax),
        };
        let is_local = self.space(args[0]) == Space::Local;
        self.update(Update { combine, ty: self.machine_type(ty), is_local }, address, &values)
    }

    /// Gives the old value.
    pub(super) fn update(&mut self, update: Update, address: Reg, values: &[Reg]) -> Reg {
        let mut args = vec![address];
        if let (Combine::Native(atomic), false) = (update.combine, update.is_local) {
            let bits = Scalar::int(update.ty.bits());
            args.extend(values.iter().map(|&value| self.b.bitcast(value, bits)));
            let old = self.b.op(Op::Atomic(atomic), &args, bits);
            return self.b.bitcast(old, update.ty);
        }
        let parts = &mut self.shared.parts;
        let make = || parts.functions.push_and_get_key(helper(update, values.len()));
        let helper = *parts.helpers.entry(update).or_insert_with(make);
        args.extend(values);
        self.b.op(Op::Call(helper), &args, update.ty)
    }
}

fn helper(Update { combine, ty, is_local }: Update, operands: usize) -> Function {
    let mut b = Builder::new(Function::new());
    b.f.params.clear();
    let address = b.f.add_param(Scalar::Ptr);
    let values: Vec<Reg> = (0..operands).map(|_| b.f.add_param(ty)).collect();
    let mut old = address;
    if is_local {
        old = b.load(ty, address, Access::new(Space::Local, 0));
        let new = combined(&mut b, combine, old, &values);
        b.store(address, new, Access::new(Space::Local, 0));
    } else {
        let bits = Scalar::int(ty.bits());
        let first = b.op(Op::Atomic(Atomic::Load), &[address], bits);
        b.repeat(first, |b, expected| {
            old = b.bitcast(expected, ty);
            let new = combined(b, combine, old, &values);
            let new = b.bitcast(new, bits);
            let found = b.op(Op::Atomic(Atomic::CompareExchange), &[address, expected, new], bits);
            (found, b.compare(CompareOp::Ne, found, expected))
        });
    }
    b.f.blocks[b.block].exit = Exit::Return(smallvec![old]);
    (b.f.results, b.f.is_helper) = (vec![ty], true);
    b.f.polls = matches!(combine, Combine::Native(atomic) if atomic.can_poll());
    b.f
}

pub(super) fn combined(b: &mut Builder, combine: Combine, old: Reg, values: &[Reg]) -> Reg {
    let Some(&value) = values.first() else { return old };
    let on_floats = |b: &mut Builder, apply: &dyn Fn(&mut Builder, Reg, Reg) -> Reg| {
        let (x, y) = (widen_half(b, old), widen_half(b, value));
        let result = apply(b, x, y);
        b.convert(Convert::FloatToHalf, result, b.f.scalar(old))
    };
    match combine {
        Combine::Binary(op) if op.is_float() => on_floats(b, &|b, x, y| b.binary(op, x, y)),
        Combine::Extreme { max } => on_floats(b, &|b, x, y| extreme(b, max, x, y)),
        Combine::Binary(op) => b.binary(op, old, value),
        Combine::Native(Atomic::CompareExchange) => {
            let matches = b.compare(CompareOp::Eq, old, value);
            b.select(matches, values[1], old)
        }
        Combine::Native(atomic) => match atomic.arithmetic() {
            Some(Op::Binary(op)) => b.binary(op, old, value),
            Some(op) => b.op(op, &[old, value], b.f.ty(old)),
            None => value,
        },
    }
}

/// A `half` as a `float`; any other float as it is.
pub(super) fn widen_half(b: &mut Builder, float: Reg) -> Reg {
    if b.f.scalar(float) == Scalar::I16 { b.convert(Convert::HalfToFloat, float, Scalar::F32) } else { float }
}
