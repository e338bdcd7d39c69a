//! Atomic operations and fences.

use oxcl_base::Arch;
use oxcl_ir::{FunctionFlags, Intrinsic, Type, Value, memory};

use super::{
    function::{FunctionWriter, Operand},
    instruction::Spelled,
};

impl FunctionWriter<'_, '_> {
    pub(super) fn atomic(&mut self, op: Intrinsic, values: &[Value], args: &[&Operand], ty: Type) -> Spelled {
        use Intrinsic::*;
        let unsupported = || format!("'{}'", op.name());
        let &[.., order, scope] = values else { return Err(unsupported()) };
        // The strongest order and widest scope are right for any that is not known. The library does better.
        let is_known = values
            .iter()
            .rev()
            .take(if op == AtomicCompareExchange { 3 } else { 2 })
            .all(|&it| self.known(it).is_some());
        if !is_known && self.function.flags.contains(FunctionFlags::LIBRARY) {
            return Err(unsupported());
        }
        let (order, scope) = (self.order(order), self.known(scope).map_or(memory::ALL_DEVICES, |it| it as u32));
        let size = |operand: Type| self.w.module.types.size(operand);
        let is_float = ty.is_float();
        let name = match (op, args) {
            (Fence, _) if order == memory::RELAXED => return Ok(String::new()),
            (Fence, _) => return Ok(self.fence(order, scope)),
            (AtomicLoad, &[pointer, ..]) => {
                let ordering = self.ordering(for_load(order), scope);
                return Ok(format!(
                    "load atomic {}, {} {ordering}, align {}",
                    self.ty(ty),
                    self.show(pointer),
                    size(ty)
                ));
            }
            (AtomicStore, &[pointer, value, ..]) => {
                let order = if matches!(order, memory::ACQUIRE | memory::ACQ_REL) { memory::RELEASE } else { order };
                let (ordering, align) = (self.ordering(order, scope), size(value.ty));
                return Ok(format!(
                    "store atomic {}, {} {ordering}, align {align}",
                    self.show(value),
                    self.show(pointer)
                ));
            }
            (AtomicCompareExchange, &[pointer, expected, desired, ..]) => {
                let operands = [pointer, expected, desired].map(|it| self.show(it)).join(", ");
                let (success, failure) = (self.ordering(self.order(values[3]), scope), order_word(for_load(order)));
                let pair = self.temporary(format!("cmpxchg {operands} {success} {failure}, align {}", size(ty)));
                return Ok(format!("extractvalue {{ {}, i1 }} {pair}, 0", self.ty(ty)));
            }
            (AtomicExchange, _) => "xchg",
            (AtomicAdd, _) if is_float => "fadd",
            (AtomicSub, _) if is_float => "fsub",
            (AtomicAdd, _) => "add",
            (AtomicSub, _) => "sub",
            (AtomicAnd, _) => "and",
            (AtomicOr, _) => "or",
            (AtomicXor, _) => "xor",
            (AtomicSMin, _) => "min",
            (AtomicSMax, _) => "max",
            (AtomicUMin, _) => "umin",
            (AtomicUMax, _) => "umax",
            (AtomicFmin, _) => "fmin",
            (AtomicFmax, _) => "fmax",
            _ => return Err(unsupported()),
        };
        let ordering = self.ordering(order, scope);
        Ok(format!("atomicrmw {name} {}, {} {ordering}, align {}", self.show(args[0]), self.show(args[1]), size(ty)))
    }

    fn order(&self, order: Value) -> u32 {
        self.known(order).map_or(memory::SEQ_CST, |it| it as u32)
    }

    pub(super) fn fence(&self, order: u32, scope: u32) -> String {
        format!("fence {}{}", self.sync_scope(scope, false), order_word(order))
    }

    /// Only a sequentially consistent operation orders accesses to other address spaces than its own.
    fn ordering(&self, order: u32, scope: u32) -> String {
        self.sync_scope(scope, order != memory::SEQ_CST) + order_word(order)
    }

    fn sync_scope(&self, scope: u32, one_space: bool) -> String {
        let names = match self.w.target.arch {
            Arch::Amdgcn => ["singlethread", "workgroup", "agent", "", "wavefront"],
            Arch::Spir => ["singlethread", "workgroup", "device", "", "subgroup"],
            _ => return String::new(),
        };
        match (names.get(scope as usize).copied().unwrap_or(""), one_space && self.w.target.arch == Arch::Amdgcn) {
            ("", false) => String::new(),
            ("", true) => "syncscope(\"one-as\") ".to_owned(),
            (name, false) => format!("syncscope(\"{name}\") "),
            (name, true) => format!("syncscope(\"{name}-one-as\") "),
        }
    }
}

/// A load releases nothing.
fn for_load(order: u32) -> u32 {
    match order {
        memory::RELEASE => memory::RELAXED,
        memory::ACQ_REL => memory::ACQUIRE,
        _ => order,
    }
}

fn order_word(order: u32) -> &'static str {
    match order {
        memory::RELAXED => "monotonic",
        memory::ACQUIRE => "acquire",
        memory::RELEASE => "release",
        memory::ACQ_REL => "acq_rel",
        _ => "seq_cst",
    }
}
