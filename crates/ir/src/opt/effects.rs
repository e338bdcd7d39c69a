//! What an instruction does to memory, as coarsely as address spaces tell.

use bitflags::bitflags;

use crate::{AddressSpace, Block, Body, Effect, FunctionFlags, Inst, Loop, Loops, Module, Op, Type, Value};

bitflags! {
    /// Kinds of memory that never overlap. A constant buffer may be a global one too, but nothing may write it.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Memories: u8 {
        const PRIVATE = 1;
        const LOCAL = 1 << 1;
        const GLOBAL = 1 << 2;
    }
}

impl Memories {
    /// What `pointer` may point into that can change.
    pub fn behind(module: &Module, body: &Body, pointer: Value) -> Self {
        match module.types.as_pointer(body.type_of(&module.constants, pointer)) {
            Some((_, AddressSpace::Private)) => Self::PRIVATE,
            Some((_, AddressSpace::Local)) => Self::LOCAL,
            Some((_, AddressSpace::Global)) => Self::GLOBAL,
            Some((_, AddressSpace::Constant)) => Self::empty(),
            _ => Self::all(),
        }
    }

    /// What may read differently after `inst`, be it that other work-items wrote it.
    #[inline]
    pub fn changed_by(module: &Module, body: &Body, inst: Inst) -> Self {
        match body.insts[inst].op {
            Op::Store { pointer: to, .. } | Op::Copy { to, .. } | Op::Fill { to, .. } => Self::behind(module, body, to),
            // Programs without a memory model wait for a flag this way.
            Op::Load { access, pointer } if access.volatile => Self::behind(module, body, pointer),
            Op::Intrinsic { op, args, .. } if op.effect() > Effect::Reads => {
                let is_pointer = |arg: &Value| module.types.as_pointer(body.type_of(&module.constants, *arg)).is_some();
                let pointers = body.values[args].iter().copied().filter(is_pointer);
                pointers.fold(Self::LOCAL | Self::GLOBAL, |all, pointer| all | Self::behind(module, body, pointer))
            }
            Op::Call { .. } if is_function_of_operands(module, body, inst) => Self::empty(),
            Op::Call { .. } | Op::Asm { .. } => Self::all(),
            _ => Self::empty(),
        }
    }

    /// What each loop changes, with the loops within it.
    pub fn changed_in_loops(module: &Module, body: &Body, loops: &Loops) -> Vec<Self> {
        let of_block = |block: Block| {
            body.blocks[block].insts.iter().fold(Self::empty(), |all, &inst| all | Self::changed_by(module, body, inst))
        };
        summarize(loops, of_block, |a, b| a | b)
    }
}

/// Combines what `of_block` gives for all the blocks of each loop.
pub fn summarize<T: Copy + Default>(loops: &Loops, of_block: impl Fn(Block) -> T, add: impl Fn(T, T) -> T) -> Vec<T> {
    let mut totals = vec![T::default(); loops.iter().len()];
    for &block in loops.order() {
        if let Some(own) = loops.loop_of(block).map(Loop::index) {
            totals[own] = add(totals[own], of_block(block));
        }
    }
    for inner in loops.iter() {
        if let Some(outer) = loops.parent(inner).map(Loop::index) {
            totals[outer] = add(totals[outer], totals[inner.index()]);
        }
    }
    totals
}

/// Whether `inst` has no effect, and a result that depends on its operands alone.
#[inline]
pub fn is_function_of_operands(module: &Module, body: &Body, inst: Inst) -> bool {
    match body.insts[inst].op {
        Op::Phi { .. } | Op::Load { .. } | Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Asm { .. } => {
            false
        }
        Op::Intrinsic { op, .. } => op.effect() == Effect::Pure,
        Op::Call { callee, .. } => {
            let callee = &module.functions[callee];
            callee.result != Type::VOID
                && callee.flags & (FunctionFlags::CONST | FunctionFlags::CONVERGENT) == FunctionFlags::CONST
                && callee.params.iter().all(|param| module.types.as_pointer(param.ty).is_none())
        }
        _ => true,
    }
}
