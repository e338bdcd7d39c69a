//! One flat instruction as Cranelift's. A truth value is an `i8` that holds 0 or 1.

use cranelift_codegen::ir::{
    self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Value,
    condcodes::{FloatCC, IntCC},
    types,
};
use smallvec::SmallVec;

use super::{Translator, machine_type, signature, support};
use crate::{
    flat::{Atomic, BinaryOp, CompareOp, Convert, Inst, Math, Op, Scalar},
    host::Isa,
};

const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) {
        let function = self.function;
        let args: SmallVec<[Value; 4]> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        let ty = inst.results.first().map_or(Scalar::Bool, |&result| function.scalar(result));
        let result = match inst.op {
            Op::Copy | Op::Freeze => args[0],
            Op::Binary(op) => self.binary(op, args[0], args[1]),
            Op::Compare(op) => self.compare(op, args[0], args[1]),
            Op::Select => self.b.ins().select(args[0], args[1], args[2]),
            Op::Convert(how) => self.convert(how, args[0], function.scalar(inst.args[0]), ty),
            Op::Math(math) => self.math(math, &args, ty),
            Op::Offset(scale) => {
                let mut index = args[1];
                if function.scalar(inst.args[1]) != Scalar::I64 {
                    index = self.b.ins().sextend(types::I64, index);
                }
                if scale > 1 && scale.is_power_of_two() {
                    let shift = self.b.ins().iconst(types::I64, i64::from(scale.ilog2()));
                    index = self.b.ins().ishl(index, shift);
                } else if scale != 1 {
                    index = self.b.ins().imul_imm_u(index, scale as i64);
                }
                self.b.ins().iadd(args[0], index)
            }
            Op::Slot(slot) => {
                let slot = function.slots[slot];
                let data = StackSlotData::new(StackSlotKind::ExplicitSlot, slot.size as u32, slot.align.ilog2() as u8);
                let slot = self.b.create_sized_stack_slot(data);
                self.b.ins().stack_addr(types::I64, slot, 0)
            }
            Op::Load(access) => self.b.ins().load(machine_type(ty), MEMORY, args[0], access.offset),
            Op::Store(access) => {
                self.b.ins().store(MEMORY, args[1], args[0], access.offset);
                return;
            }
            Op::Prefetch { .. } => return,
            Op::Fence => {
                self.b.ins().fence();
                return;
            }
            Op::Atomic(atomic) => self.atomic(atomic, &args, machine_type(ty)),
            Op::Host => self.call(args[0], &args[1..], &[ty])[0],
            Op::Call(callee) => {
                let entry = self.b.ins().iconst(types::I64, (self.table + callee.index() * size_of::<usize>()) as i64);
                let address = self.b.ins().load(types::I64, MEMORY, entry, 0);
                let types: Vec<Scalar> = inst.results.iter().map(|&result| function.scalar(result)).collect();
                let results = self.call(address, &args, &types);
                return inst.results.iter().zip(results).for_each(|(&reg, value)| self.values[reg] = Some(value));
            }
            Op::Splat | Op::Shuffle(_) | Op::Lane | Op::WithLane => unreachable!("the first tier is scalar"),
        };
        self.values[inst.results[0]] = Some(result);
    }

    fn call(&mut self, address: Value, args: &[Value], results: &[Scalar]) -> SmallVec<[Value; 4]> {
        let mut signature = signature(self.b.func.signature.call_conv, [].into_iter(), results.iter().copied());
        signature.params.extend(args.iter().map(|&arg| clif::AbiParam::new(self.b.func.dfg.value_type(arg))));
        let signature = self.b.import_signature(signature);
        let call = self.b.ins().call_indirect(signature, address, args);
        self.b.inst_results(call).into()
    }

    fn call_support(&mut self, function: *const (), args: &[Value], result: Scalar) -> Value {
        let address = self.b.ins().iconst(types::I64, function as i64);
        self.call(address, args, &[result])[0]
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let ins = self.b.ins();
        match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Sub => ins.isub(a, b),
            BinaryOp::Mul => ins.imul(a, b),
            BinaryOp::SDiv => ins.sdiv(a, b),
            BinaryOp::UDiv => ins.udiv(a, b),
            BinaryOp::SRem => ins.srem(a, b),
            BinaryOp::URem => ins.urem(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::Shl => ins.ishl(a, b),
            BinaryOp::LShr => ins.ushr(a, b),
            BinaryOp::AShr => ins.sshr(a, b),
            BinaryOp::FAdd => ins.fadd(a, b),
            BinaryOp::FSub => ins.fsub(a, b),
            BinaryOp::FMul => ins.fmul(a, b),
            BinaryOp::FDiv => ins.fdiv(a, b),
        }
    }

    fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        let ins = self.b.ins();
        match op {
            CompareOp::Eq => ins.icmp(IntCC::Equal, a, b),
            CompareOp::Ne => ins.icmp(IntCC::NotEqual, a, b),
            CompareOp::SLt => ins.icmp(IntCC::SignedLessThan, a, b),
            CompareOp::SLe => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            CompareOp::SGt => ins.icmp(IntCC::SignedGreaterThan, a, b),
            CompareOp::SGe => ins.icmp(IntCC::SignedGreaterThanOrEqual, a, b),
            CompareOp::ULt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            CompareOp::ULe => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            CompareOp::UGt => ins.icmp(IntCC::UnsignedGreaterThan, a, b),
            CompareOp::UGe => ins.icmp(IntCC::UnsignedGreaterThanOrEqual, a, b),
            CompareOp::FEq => ins.fcmp(FloatCC::Equal, a, b),
            CompareOp::FNe => ins.fcmp(FloatCC::NotEqual, a, b),
            CompareOp::FLt => ins.fcmp(FloatCC::LessThan, a, b),
            CompareOp::FLe => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            CompareOp::FGt => ins.fcmp(FloatCC::GreaterThan, a, b),
            CompareOp::FGe => ins.fcmp(FloatCC::GreaterThanOrEqual, a, b),
            CompareOp::FOrdered => ins.fcmp(FloatCC::Ordered, a, b),
            CompareOp::FUnordered => ins.fcmp(FloatCC::Unordered, a, b),
            CompareOp::FLessGreater => {
                let (less, greater) = (self.compare(CompareOp::FLt, a, b), self.compare(CompareOp::FGt, a, b));
                self.b.ins().bor(less, greater)
            }
        }
    }

    fn convert(&mut self, how: Convert, arg: Value, from: Scalar, to: Scalar) -> Value {
        let ty = machine_type(to);
        let same = machine_type(from) == ty;
        match how {
            Convert::Truncate if to == Scalar::Bool => {
                let byte = if same { arg } else { self.b.ins().ireduce(ty, arg) };
                self.b.ins().band_imm_u(byte, 1)
            }
            Convert::SignExtend if from == Scalar::Bool => {
                let one = self.convert(Convert::ZeroExtend, arg, from, to);
                self.b.ins().ineg(one)
            }
            _ if same => arg,
            Convert::ZeroExtend => self.b.ins().uextend(ty, arg),
            Convert::SignExtend => self.b.ins().sextend(ty, arg),
            Convert::Truncate => self.b.ins().ireduce(ty, arg),
            Convert::SignedToFloat => self.b.ins().fcvt_from_sint(ty, arg),
            Convert::UnsignedToFloat => self.b.ins().fcvt_from_uint(ty, arg),
            Convert::FloatToSigned => {
                let lowest = 1_u64 << (to.bits() - 1);
                let limit = match from {
                    Scalar::F32 => self.b.ins().f32const(lowest as f32),
                    _ => self.b.ins().f64const(lowest as f64),
                };
                let fits = self.b.ins().fcmp(FloatCC::LessThan, arg, limit);
                let (clamped, lowest) =
                    (self.b.ins().fcvt_to_sint_sat(ty, arg), self.b.ins().iconst(ty, lowest as i64));
                self.b.ins().select(fits, clamped, lowest)
            }
            Convert::FloatToFloat if to == Scalar::F64 => self.b.ins().fpromote(ty, arg),
            Convert::FloatToFloat => self.b.ins().fdemote(ty, arg),
            Convert::HalfToFloat => {
                let word = self.b.ins().uextend(types::I32, arg);
                self.call_support(support::half_to_float as *const (), &[word], to)
            }
            Convert::FloatToHalf => self.call_support(support::float_to_half as *const (), &[arg], to),
            Convert::Bitcast => self.b.ins().bitcast(ty, MemFlagsData::new(), arg),
        }
    }

    fn math(&mut self, math: Math, args: &[Value], ty: Scalar) -> Value {
        let (ins, a, b) = (self.b.ins(), args[0], args[args.len().min(2) - 1]);
        match math {
            Math::Negate => ins.fneg(a),
            Math::Fma if Isa::detect().has_fma() => ins.fma(a, b, args[2]),
            Math::Fma if ty == Scalar::F32 => self.call_support(support::fma32 as *const (), args, ty),
            Math::Fma => self.call_support(support::fma64 as *const (), args, ty),
            Math::Sqrt => ins.sqrt(a),
            #[cfg(target_arch = "x86_64")]
            Math::RsqrtEstimate => self.call_support(support::rsqrt_estimate as *const (), args, ty),
            #[cfg(not(target_arch = "x86_64"))]
            Math::RsqrtEstimate => unreachable!("only AVX-512 has the estimate"),
            Math::Fabs => ins.fabs(a),
            Math::Copysign => ins.fcopysign(a, b),
            Math::Floor => ins.floor(a),
            Math::Ceil => ins.ceil(a),
            Math::Trunc => ins.trunc(a),
            Math::Rint => ins.nearest(a),
            Math::SMin => ins.smin(a, b),
            Math::SMax => ins.smax(a, b),
            Math::UMin => ins.umin(a, b),
            Math::UMax => ins.umax(a, b),
            Math::SAbs => {
                let negated = ins.ineg(a);
                self.b.ins().smax(a, negated)
            }
            Math::Clz => ins.clz(a),
            Math::Ctz => ins.ctz(a),
            Math::Popcount => ins.popcnt(a),
            Math::Rotate => ins.rotl(a, b),
            Math::SMulHi => ins.smulhi(a, b),
            Math::UMulHi => ins.umulhi(a, b),
        }
    }

    fn atomic(&mut self, atomic: Atomic, args: &[Value], ty: clif::Type) -> Value {
        let op = match atomic {
            Atomic::Load => return self.b.ins().atomic_load(ty, MEMORY, args[0]),
            Atomic::CompareExchange => return self.b.ins().atomic_cas(MEMORY, args[0], args[1], args[2]),
            Atomic::Exchange => AtomicRmwOp::Xchg,
            Atomic::Add => AtomicRmwOp::Add,
            Atomic::Sub => AtomicRmwOp::Sub,
            Atomic::And => AtomicRmwOp::And,
            Atomic::Or => AtomicRmwOp::Or,
            Atomic::Xor => AtomicRmwOp::Xor,
            Atomic::SMin => AtomicRmwOp::Smin,
            Atomic::SMax => AtomicRmwOp::Smax,
            Atomic::UMin => AtomicRmwOp::Umin,
            Atomic::UMax => AtomicRmwOp::Umax,
        };
        self.b.ins().atomic_rmw(ty, MEMORY, op, args[0], args[1])
    }
}
