//! What each function does, itself or through its callees, that matters to how it is run; and what cannot be run.

use bitflags::bitflags;
use oxcl_base::{AddressSpace, Arena, Diagnostic};
use oxcl_ir::{Body, Effect, FuncId, FunctionFlags, Inst, Intrinsic, Module, Op, Reach, Type, TypeKind, Uses};

use crate::flatten::is_primitive;

bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Traits: u8 {
        /// It has a barrier or a collective.
        const MEETS = 1;
        /// It can tell how the range is split into work-groups.
        const SEES_GROUPS = 1 << 1;
        /// It shrinks once it is inlined and has constant arguments, such as samplers and images' formats.
        const SHRINKS = 1 << 2;
        const LOOPS = 1 << 3;
        const PRINTS = 1 << 4;
        /// It asks which address space a generic pointer points into.
        const TESTS_SPACES = 1 << 5;
        const HAS_LOCAL_MEMORY = 1 << 6;
    }
}

pub fn survey(module: &Module, reach: &Reach) -> Result<Arena<FuncId, Traits>, Vec<Diagnostic>> {
    let mut traits: Arena<FuncId, Traits> = vec![Traits::empty(); module.functions.len()].into();
    let mut errors = Vec::new();
    let recursions = reach.walk_kernel_calls(module, |function, uses| {
        let own = own_traits(module, function, uses, &mut errors);
        traits[function] = uses.calls.iter().fold(own, |all, &(callee, _)| all | traits[callee]);
    });
    errors.extend(recursions);
    if errors.is_empty() { Ok(traits) } else { Err(errors) }
}

fn own_traits(module: &Module, function: FuncId, uses: &Uses, errors: &mut Vec<Diagnostic>) -> Traits {
    let function = &module.functions[function];
    let mut traits = Traits::empty();
    traits.set(Traits::SHRINKS, function.flags.contains(FunctionFlags::ALWAYS_INLINE));
    let Some(body) = &function.body else { return traits };
    for param in &function.params {
        match module.types[param.ty] {
            TypeKind::Sampler => traits |= Traits::SHRINKS,
            TypeKind::Pointer { space: AddressSpace::Local, .. } => {
                traits |= Traits::SEES_GROUPS | Traits::HAS_LOCAL_MEMORY
            }
            _ => {}
        }
    }
    for global in uses.globals.iter().map(|&global| &module.globals[global]) {
        if global.space == AddressSpace::Local {
            traits |= Traits::SEES_GROUPS | Traits::HAS_LOCAL_MEMORY;
        } else if global.init.is_none() {
            errors.push(Diagnostic::error(global.span, format!("'{}' is declared, but never defined", global.name)));
        }
    }
    let mut seen = vec![false; body.blocks.len()];
    for &block in &uses.blocks {
        seen[block.index()] = true;
        if body.successors(block).any(|next| seen[next.index()]) {
            traits |= Traits::LOOPS;
        }
        for &inst in &body.blocks[block].insts {
            if let Op::Intrinsic { op, .. } = body.insts[inst].op {
                traits |= intrinsic_traits(op);
            }
            errors.extend(obstacle(module, body, inst).map(|message| Diagnostic::error(body.spans[inst], message)));
        }
    }
    traits
}

fn intrinsic_traits(op: Intrinsic) -> Traits {
    use Intrinsic::*;
    match op {
        _ if op.effect() == Effect::Convergent => Traits::MEETS | Traits::SEES_GROUPS,
        LocalId | LocalSize | EnqueuedLocalSize | GroupId | NumGroups => Traits::SEES_GROUPS,
        _ if (LocalLinearId..=SubGroupLocalId).contains(&op) => Traits::SEES_GROUPS,
        ImageChannelOrder | ImageChannelDataType => Traits::SHRINKS,
        Printf => Traits::PRINTS,
        ToGlobal | ToLocal | ToPrivate | GetFence => Traits::TESTS_SPACES,
        _ => Traits::empty(),
    }
}

/// Why an instruction cannot run, if it cannot.
fn obstacle(module: &Module, body: &Body, inst: Inst) -> Option<String> {
    match body.insts[inst].op {
        Op::Intrinsic { op, args, .. } => {
            let constants = [0, 1].map(|at| module.constants.bits(body.values[args].get(at)?.as_const()?));
            (!is_primitive(op, constants)).then(|| format!("the CPU device does not support '{}'", op.name()))
        }
        Op::Call { callee, .. } if module.functions[callee].body.is_none() => {
            Some(format!("'{}' is called, but never defined", module.functions[callee].name))
        }
        Op::Asm { asm, .. } if body.insts[inst].ty != Type::VOID || !module.asms[asm].template.trim().is_empty() => {
            Some("the CPU device does not support inline assembly".to_owned())
        }
        _ => None,
    }
}
