//! Reads barriers, fences and atomics.
//!
//! Where a scope or semantics is not a constant, the strongest one stands in for it, which is always right.

use oxcl_ir::{CompareOp, Group, Intrinsic, Type, Value, memory};
use spirv::{MemorySemantics as Semantics, Op};

use super::{
    Result,
    function::{FunctionReader, Values},
    stream::Operands,
};
use crate::opcodes::{self, MEMORY_SCOPES};

impl FunctionReader<'_> {
    fn memory_scope(&mut self, operands: &mut Operands<'_>) -> Result<Value> {
        let scope = self.value(operands)?;
        let Some(scope) = self.bits(scope) else { return Ok(self.b.i32(memory::ALL_DEVICES)) };
        match MEMORY_SCOPES.iter().find(|row| u64::from(row.1) == scope) {
            Some(&(scope, _)) => Ok(self.b.i32(scope)),
            None => refuse!("OpenCL has no memory scope {scope}"),
        }
    }

    /// The order, and the flags of a fence.
    fn semantics(&mut self, operands: &mut Operands<'_>) -> Result<[Value; 2]> {
        let semantics = self.value(operands)?;
        let semantics = self.bits(semantics).map_or(Semantics::all(), |bits| Semantics::from_bits_retain(bits as u32));
        let orders = [
            (Semantics::SEQUENTIALLY_CONSISTENT, memory::SEQ_CST),
            (Semantics::ACQUIRE_RELEASE, memory::ACQ_REL),
            (Semantics::ACQUIRE | Semantics::RELEASE, memory::ACQ_REL),
            (Semantics::ACQUIRE, memory::ACQUIRE),
            (Semantics::RELEASE, memory::RELEASE),
        ];
        let memories = [
            (Semantics::WORKGROUP_MEMORY, memory::LOCAL_FENCE),
            (Semantics::CROSS_WORKGROUP_MEMORY, memory::GLOBAL_FENCE),
            (Semantics::IMAGE_MEMORY, memory::IMAGE_FENCE),
        ];
        let is_set = |&(bits, _): &(Semantics, u32)| semantics.contains(bits);
        let order = orders.into_iter().find(is_set).map_or(memory::RELAXED, |(_, order)| order);
        let flags = memories.into_iter().filter(is_set).map(|(_, flag)| flag).sum();
        Ok([self.b.i32(order), self.b.i32(flags)])
    }

    pub fn barrier(&mut self, op: Op, mut operands: Operands<'_>) -> Result<Value> {
        let group = if op == Op::MemoryBarrier { None } else { Some(self.group(&mut operands)?) };
        let (scope, [order, flags]) = (self.memory_scope(&mut operands)?, self.semantics(&mut operands)?);
        let intrinsic = match (op, group) {
            (_, None) => return self.intrinsic(Intrinsic::Fence, &[flags, order, scope], Type::VOID),
            (Op::ControlBarrier, Some(Group::WorkGroup)) => Intrinsic::WorkGroupBarrier,
            (Op::ControlBarrier, _) => Intrinsic::SubGroupBarrier,
            (Op::ControlBarrierArriveINTEL, Some(Group::WorkGroup)) => Intrinsic::WorkGroupBarrierArrive,
            (_, Some(Group::WorkGroup)) => Intrinsic::WorkGroupBarrierWait,
            _ => refuse!("only work-groups have split barriers"),
        };
        self.intrinsic(intrinsic, &[flags, scope], Type::VOID)
    }

    /// `None` if `op` is no atomic, nor a read of the clock.
    pub fn atomic(&mut self, op: Op, ty: Type, mut operands: Operands<'_>) -> Result<Option<Value>> {
        let (intrinsic, implied) = match op {
            Op::ReadClockKHR => {
                let scope = self.memory_scope(&mut operands)?;
                return self.intrinsic(Intrinsic::ReadClock, &[scope], ty).map(Some);
            }
            Op::AtomicLoad => (Intrinsic::AtomicLoad, None),
            Op::AtomicStore => (Intrinsic::AtomicStore, None),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => (Intrinsic::AtomicCompareExchange, None),
            Op::AtomicFAddEXT => (Intrinsic::AtomicAdd, None),
            Op::AtomicIIncrement => (Intrinsic::AtomicAdd, Some(1)),
            Op::AtomicIDecrement => (Intrinsic::AtomicSub, Some(1)),
            Op::AtomicFlagTestAndSet => (Intrinsic::AtomicExchange, Some(1)),
            Op::AtomicFlagClear => (Intrinsic::AtomicStore, Some(0)),
            _ => match opcodes::atomic_intrinsic(op) {
                Some(intrinsic) => (intrinsic, None),
                None => return Ok(None),
            },
        };
        let pointer = self.value(&mut operands)?;
        let (scope, [order, _]) = (self.memory_scope(&mut operands)?, self.semantics(&mut operands)?);
        let result = if op == Op::AtomicFlagTestAndSet { Type::I32 } else { ty };
        let mut args = Values::from_slice(&[pointer]);
        match (intrinsic, implied) {
            (Intrinsic::AtomicLoad, _) => args.push(order),
            (Intrinsic::AtomicCompareExchange, _) => {
                let ([failure, _], [desired, expected]) = (self.semantics(&mut operands)?, self.values(&mut operands)?);
                args.extend([expected, desired, order, failure]);
            }
            (_, Some(bits)) => args.extend([self.b.constant(if ty.is_int() { ty } else { Type::I32 }, bits), order]),
            (_, None) => args.extend([self.value(&mut operands)?, order]),
        }
        args.push(scope);
        let object = if intrinsic == Intrinsic::AtomicStore { self.b.type_of(args[1]) } else { result };
        args[0] = self.retype(pointer, object)?;
        let old = self.intrinsic(intrinsic, &args, result)?;
        Ok(Some(if result == ty { old } else { self.compare_with_zero(CompareOp::Ne, old) }))
    }
}
