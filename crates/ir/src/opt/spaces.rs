//! Gives a generic pointer the address space that all its sources have.
//!
//! Each generic pointer starts as unknown, and can only move to one space and then to generic for good, so it is
//! revisited at most twice. Pointers are retyped in place; a user that needs the generic one gets a cast back.

use super::edit::{self, homes};
use crate::{
    AddressSpace, Body, Builder, CastOp, ConstKind, Inst, InstData, Intrinsic, Module, Op, Type, Value, cfg::Grouped,
};

pub fn infer_address_spaces(module: &mut Module, body: &mut Body) -> bool {
    let order = body.reverse_postorder();
    let insts = order.iter().flat_map(|&block| &body.blocks[block].insts).copied();
    let generic: Vec<Inst> = insts.filter(|&inst| space(module, body.insts[inst].ty) == GENERIC).collect();
    let spaces = solve(module, body, &generic);

    let mut retyped = vec![false; body.insts.len()];
    for &inst in &generic {
        if let Some(space) = spaces[inst.index()].filter(|&space| Some(space) != GENERIC) {
            body.insts[inst].ty = in_space(module, body.insts[inst].ty, space);
            retyped[inst.index()] = true;
        }
    }
    if !retyped.contains(&true) {
        return false;
    }
    let homes = homes(body, &order);
    Builder::edit(module, body, |builder| {
        // Each cast back stands as near to its pointer as phis allow, and so dominates every use.
        let mut casts = vec![None; retyped.len()];
        let mut cast_back = |builder: &mut Builder, value: Value| match value.as_inst() {
            Some(inst) if retyped.get(inst.index()) == Some(&true) => {
                Value::from(*casts[inst.index()].get_or_insert_with(|| {
                    let ty = in_space(builder.module, builder.body.insts[inst].ty, AddressSpace::Generic);
                    builder.body.add_inst(
                        Op::Cast { op: CastOp::AddressSpace, arg: value },
                        ty,
                        builder.body.spans[inst],
                    )
                }))
            }
            _ => value,
        };
        for &block in &order {
            for index in 0..builder.body.blocks[block].insts.len() {
                let inst = builder.body.blocks[block].insts[index];
                mend(builder, inst, retyped[inst.index()], &mut cast_back);
            }
            if let Some(old) = builder.body.blocks[block].terminator.operand() {
                let new = cast_back(builder, old);
                edit::map_terminator(&mut builder.body, block, |_| new);
            }
        }
        let mut waiting = Vec::new();
        for &block in &order {
            edit::rewrite(builder, &[block], |builder, inst| {
                if !matches!(builder.body.insts[inst].op, Op::Phi { .. }) {
                    builder.body.blocks[block].insts.append(&mut waiting);
                }
                waiting.extend(casts[inst.index()].filter(|_| homes[inst.index()] == Some(block)));
                true
            });
            builder.body.blocks[block].insts.append(&mut waiting);
        }
    });
    true
}

const GENERIC: Option<AddressSpace> = Some(AddressSpace::Generic);

fn space(module: &Module, ty: Type) -> Option<AddressSpace> {
    Some(module.types.as_pointer(ty)?.1)
}

fn in_space(module: &mut Module, ty: Type, space: AddressSpace) -> Type {
    module.types.as_pointer(ty).map_or(ty, |(pointee, _)| module.types.pointer(pointee, space))
}

/// Whether the result points into what the pointer operands do.
fn passes_on(op: Op) -> bool {
    match op {
        Op::Cast { op, .. } => op != CastOp::IntToPointer && op != CastOp::PointerToInt,
        _ => {
            matches!(op, Op::Offset { .. } | Op::Element { .. } | Op::Field { .. } | Op::Phi { .. } | Op::Select { .. })
        }
    }
}

/// The space of each of the `generic` pointers, or `None` if it is null or undefined.
fn solve(module: &Module, body: &Body, generic: &[Inst]) -> Vec<Option<AddressSpace>> {
    let (mut pending, mut users) = (Vec::new(), Vec::new());
    for &inst in generic {
        if !passes_on(body.insts[inst].op) {
            pending.push((inst, AddressSpace::Generic));
            continue;
        }
        body.for_each_operand(inst, |operand| {
            let Some(own) = space(module, body.type_of(&module.constants, operand)) else { return };
            match (operand.as_inst(), operand.as_const().map(|constant| &module.constants[constant])) {
                (Some(source), _) if Some(own) == GENERIC => users.push((source.index() as u32, inst)),
                (_, Some(&ConstKind::Address { global, .. })) => pending.push((inst, module.globals[global].space)),
                (_, Some(ConstKind::Zero | ConstKind::Undef)) if Some(own) == GENERIC => {}
                _ => pending.push((inst, own)),
            }
        });
    }
    let users = Grouped::new(body.insts.len(), &users);
    let mut spaces = vec![None; body.insts.len()];
    let spread = |spaces: &mut [Option<AddressSpace>], mut pending: Vec<(Inst, AddressSpace)>| {
        while let Some((inst, source)) = pending.pop() {
            let old = spaces[inst.index()];
            let new = if old.is_none_or(|old| old == source) { source } else { AddressSpace::Generic };
            if spaces[inst.index()].replace(new) != Some(new) {
                pending.extend(users[inst.index()].iter().map(|&user| (user, new)));
            }
        }
    };
    spread(&mut spaces, pending);
    // What is computed from null alone stays generic, and so must its users.
    let unknown = generic.iter().filter(|inst| spaces[inst.index()].is_none());
    let unknown = unknown.map(|&inst| (inst, AddressSpace::Generic)).collect();
    spread(&mut spaces, unknown);
    spaces
}

/// Makes `inst` agree with the new types of its operands.
fn mend(builder: &mut Builder, inst: Inst, is_retyped: bool, cast_back: &mut impl FnMut(&mut Builder, Value) -> Value) {
    let InstData { op, ty } = builder.body.insts[inst];
    let mut operands = smallvec::SmallVec::<[Value; 4]>::new();
    builder.body.for_each_operand(inst, |operand| operands.push(operand));
    let space_of = |builder: &Builder, value| space(builder.module, builder.type_of(value));
    let own = space(builder.module, ty);
    // The operands from this one on must be generic again.
    let first_generic = match op {
        _ if is_retyped => {
            for operand in &mut operands {
                if let Some(constant) = operand.as_const().filter(|_| space_of(builder, *operand) == GENERIC) {
                    let kind = builder.module.constants[constant].clone();
                    let ty = in_space(builder.module, builder.type_of(*operand), own.expect("it is a pointer"));
                    *operand = builder.module.constants.intern(ty, kind).into();
                }
            }
            operands.len()
        }
        Op::Cast { op: CastOp::AddressSpace, arg } if space_of(builder, arg) == own => 1,
        Op::Load { .. } | Op::Copy { .. } | Op::Fill { .. } => operands.len(),
        Op::Store { .. } => 1,
        Op::Compare { lhs, rhs, .. } if builder.type_of(lhs) == builder.type_of(rhs) => 2,
        Op::Intrinsic { op, .. } if takes_any_space(op) => operands.len(),
        _ => 0,
    };
    operands[first_generic..].iter_mut().for_each(|operand| *operand = cast_back(builder, *operand));
    let mut operands = operands.into_iter();
    builder.body.map_operands(inst, |old| operands.next().unwrap_or(old));
    if let Op::Cast { op: CastOp::AddressSpace, arg } = builder.body.insts[inst].op
        && space_of(builder, arg) == own
    {
        builder.body.insts[inst].op = Op::Cast { op: CastOp::Bitcast, arg };
    }
}

fn takes_any_space(op: Intrinsic) -> bool {
    use Intrinsic::*;
    [Fract..=Sincos, Vload..=VstoreaHalf, AtomicLoad..=AtomicFmax].iter().any(|family| family.contains(&op))
}
