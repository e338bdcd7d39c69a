//! Barriers, fences and atomics.
//!
//! OpenCL C's orders, scopes and fence flags are numbered unlike SPIR-V's, and may be variables. A constant is
//! translated here; a variable at run time, by shifting a table that is packed into one word.

use oxcl_base::Version;
use oxcl_ir::{AddressSpace, CastOp, ConstKind, Intrinsic, Op as IrOp, Type, Value, memory};
use spirv::{Capability, MemorySemantics as Semantics, Op, Scope};

use crate::opcodes::MEMORY_SCOPES;
use crate::write::{function::FunctionWriter, section::Id};

/// An `i32` that may be known already.
#[derive(Clone, Copy)]
enum Word {
    Known(u32),
    Computed(Id),
}

/// Which halves of an order an operation can have: SPIR-V refuses a load that releases or a store that acquires.
#[derive(Clone, Copy)]
enum Direction {
    Load,
    Store,
    Both,
}

impl FunctionWriter<'_, '_> {
    fn word(&mut self, value: Value) -> Word {
        self.bits(value).map_or_else(|| Word::Computed(self.id(value)), |bits| Word::Known(bits as u32))
    }

    fn word_id(&mut self, word: Word) -> Id {
        match word {
            Word::Known(value) => self.writer.u32(value),
            Word::Computed(id) => id,
        }
    }

    fn apply(&mut self, op: Op, fold: fn(u32, u32) -> u32, lhs: Word, rhs: Word) -> Word {
        if let (Word::Known(lhs), Word::Known(rhs)) = (lhs, rhs) {
            return Word::Known(fold(lhs, rhs));
        }
        let operands = [self.word_id(lhs), self.word_id(rhs)];
        Word::Computed(self.emit(op, Type::I32, &operands))
    }

    fn mask(&mut self, word: Word, mask: u32) -> Word {
        self.apply(Op::BitwiseAnd, |a, b| a & b, word, Word::Known(mask))
    }

    fn times(&mut self, word: Word, factor: u32) -> Word {
        self.apply(Op::IMul, u32::wrapping_mul, word, Word::Known(factor))
    }

    fn either(&mut self, lhs: Word, rhs: Word) -> Word {
        self.apply(Op::BitwiseOr, |a, b| a | b, lhs, rhs)
    }

    /// The value that `table` pairs with `key`. Keys are below 6 and values below 32.
    fn look_up(&mut self, table: &[(u32, u32)], key: Word) -> Word {
        let packed = table.iter().fold(0, |packed, &(key, value)| packed | value << (5 * key));
        let shift = self.times(key, 5);
        let entry = self.apply(Op::ShiftRightLogical, u32::wrapping_shr, Word::Known(packed), shift);
        self.mask(entry, 31)
    }

    pub(super) fn memory_scope(&mut self, scope: Value) -> Id {
        let scope = self.word(scope);
        let scope = self.look_up(&MEMORY_SCOPES, scope);
        self.word_id(scope)
    }

    fn order(&mut self, order: Word, direction: Direction) -> Word {
        let (acquire, release, both) = match direction {
            Direction::Load => (Semantics::ACQUIRE, Semantics::RELAXED, Semantics::ACQUIRE),
            Direction::Store => (Semantics::RELAXED, Semantics::RELEASE, Semantics::RELEASE),
            Direction::Both => (Semantics::ACQUIRE, Semantics::RELEASE, Semantics::ACQUIRE_RELEASE),
        };
        let table = [
            (memory::ACQUIRE, acquire.bits()),
            (memory::RELEASE, release.bits()),
            (memory::ACQ_REL, both.bits()),
            (memory::SEQ_CST, Semantics::SEQUENTIALLY_CONSISTENT.bits()),
        ];
        self.look_up(&table, order)
    }

    /// An OpenCL 1.x environment takes only sequentially consistent barriers and fences, and a 3.0 one need not.
    fn fence_semantics(&mut self, flags: Value, order: Word) -> Id {
        let is_legacy = self.writer.options.language.version < Version::V2_0;
        let order = self.order(if is_legacy { Word::Known(memory::SEQ_CST) } else { order }, Direction::Both);
        let flags = self.word(flags);
        let buffers = self.mask(flags, memory::LOCAL_FENCE | memory::GLOBAL_FENCE);
        let buffers = self.times(buffers, Semantics::WORKGROUP_MEMORY.bits() / memory::LOCAL_FENCE);
        let images = self.mask(flags, memory::IMAGE_FENCE);
        let images = self.times(images, Semantics::IMAGE_MEMORY.bits() / memory::IMAGE_FENCE);
        let memories = self.either(buffers, images);
        let semantics = self.either(order, memories);
        self.word_id(semantics)
    }

    /// `get_fence`.
    pub(super) fn fence_flags(&mut self, pointer: Value) -> Id {
        let pointer = self.pointer_as(pointer, Type::I8, AddressSpace::Generic);
        let semantics = self.emit(Op::GenericPtrMemSemantics, Type::I32, &[pointer]);
        let shift = self.writer.u32(Semantics::WORKGROUP_MEMORY.bits().ilog2());
        self.emit(Op::ShiftRightLogical, Type::I32, &[semantics, shift])
    }

    pub(super) fn barrier(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Id {
        let (op, execution, order) = match intrinsic {
            Intrinsic::WorkGroupBarrierArrive => (Op::ControlBarrierArriveINTEL, Scope::Workgroup, memory::RELEASE),
            Intrinsic::WorkGroupBarrierWait => (Op::ControlBarrierWaitINTEL, Scope::Workgroup, memory::ACQUIRE),
            Intrinsic::SubGroupBarrier => (Op::ControlBarrier, Scope::Subgroup, memory::ACQ_REL),
            _ => (Op::ControlBarrier, Scope::Workgroup, memory::ACQ_REL),
        };
        if op != Op::ControlBarrier {
            self.writer.require(Capability::SplitBarrierINTEL);
        }
        let execution = self.writer.u32(execution as u32);
        let operands = [execution, self.memory_scope(args[1]), self.fence_semantics(args[0], Word::Known(order))];
        self.emit_void(op, &operands)
    }

    pub(super) fn fence(&mut self, args: &[Value]) -> Id {
        let order = self.word(args[1]);
        let operands = [self.memory_scope(args[2]), self.fence_semantics(args[0], order)];
        self.emit_void(Op::MemoryBarrier, &operands)
    }

    fn atomic_semantics(&mut self, order: Value, direction: Direction, space: AddressSpace) -> Id {
        let order = self.word(order);
        let order = self.order(order, direction);
        let memories = match (order, space) {
            (Word::Known(0), _) => Semantics::RELAXED,
            (_, AddressSpace::Global) => Semantics::CROSS_WORKGROUP_MEMORY,
            (_, AddressSpace::Local) => Semantics::WORKGROUP_MEMORY,
            _ => Semantics::CROSS_WORKGROUP_MEMORY | Semantics::WORKGROUP_MEMORY,
        };
        let semantics = self.either(order, Word::Known(memories.bits()));
        self.word_id(semantics)
    }

    /// A pointer to `ty`, in the address space that it is known to be in. C11's atomics take generic pointers, but
    /// they order less memory on others, and some drivers have them on no generic ones.
    fn atomic_pointer(&mut self, pointer: Value, ty: Type) -> (Id, AddressSpace) {
        let module = self.writer.module;
        let typed = match self.body.op_of(pointer) {
            Some(IrOp::Cast { op: CastOp::Bitcast, arg }) => arg,
            _ => pointer,
        };
        let source = match self.body.op_of(typed) {
            Some(IrOp::Cast { op: CastOp::AddressSpace, arg }) => self.pointee(self.type_of(arg)).1,
            _ => match typed.as_const().map(|constant| &module.constants[constant]) {
                Some(&ConstKind::Address { global, .. }) => module.globals[global].space,
                _ => AddressSpace::Generic,
            },
        };
        let space = match source {
            AddressSpace::Global | AddressSpace::Local => source,
            _ => self.pointee(self.type_of(pointer)).1,
        };
        (self.pointer_as(pointer, ty, space), space)
    }

    /// `ty` is that of the object.
    pub(super) fn atomic(&mut self, op: Op, ty: Type, args: &[Value]) -> Id {
        if ty == Type::I64 {
            self.writer.require(Capability::Int64Atomics);
        }
        if op == Op::AtomicLoad && ty.is_float() && ty != Type::F16 {
            // Unless it is told that the source was OpenCL C 2.0, Intel's runtime cannot load a float.
            let bits = self.atomic(op, Type::int(self.writer.types.size(ty) as u32 * 8), args);
            return self.emit(Op::Bitcast, ty, &[bits]);
        }
        let (pointer, space) = self.atomic_pointer(args[0], ty);
        let scope = self.memory_scope(args[args.len() - 1]);
        match op {
            Op::AtomicLoad => {
                let semantics = self.atomic_semantics(args[1], Direction::Load, space);
                self.emit(Op::AtomicLoad, ty, &[pointer, scope, semantics])
            }
            Op::AtomicStore => {
                let operands =
                    [pointer, scope, self.atomic_semantics(args[2], Direction::Store, space), self.id(args[1])];
                self.emit_void(Op::AtomicStore, &operands)
            }
            Op::AtomicCompareExchange => {
                let equal = self.atomic_semantics(args[3], Direction::Both, space);
                let unequal = self.atomic_semantics(args[4], Direction::Load, space);
                let operands = [pointer, scope, equal, unequal, self.id(args[2]), self.id(args[1])];
                self.emit(Op::AtomicCompareExchange, ty, &operands)
            }
            _ => {
                let (semantics, mut value) = (self.atomic_semantics(args[2], Direction::Both, space), self.id(args[1]));
                if op == Op::AtomicISub && ty.is_float() {
                    value = self.emit(Op::FNegate, ty, &[value]);
                }
                let op = if ty.is_float() { self.float_update(op, ty) } else { op };
                self.emit(op, ty, &[pointer, scope, semantics, value])
            }
        }
    }

    fn float_update(&mut self, op: Op, ty: Type) -> Op {
        let (add, min_max) = match ty {
            Type::F16 => (Capability::AtomicFloat16AddEXT, Capability::AtomicFloat16MinMaxEXT),
            Type::F32 => (Capability::AtomicFloat32AddEXT, Capability::AtomicFloat32MinMaxEXT),
            _ => (Capability::AtomicFloat64AddEXT, Capability::AtomicFloat64MinMaxEXT),
        };
        let (op, capability) = match op {
            Op::AtomicIAdd | Op::AtomicISub => (Op::AtomicFAddEXT, add),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => (op, min_max),
            _ => return op,
        };
        self.writer.require(capability);
        op
    }
}
