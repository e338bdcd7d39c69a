//! What passes know about pointers: where they point, and what lies there.

use crate::{Body, CastOp, Const, ConstKind, GlobalId, Module, Op, Type, Value};

/// How many casts and offsets a search looks through.
const MAX_STEPS: usize = 16;

/// The pointer from which `op` derives its own, and the distance in bytes if that is constant.
#[inline]
pub fn step(module: &Module, body: &Body, op: Op, ty: Type) -> Option<(Value, Option<i64>)> {
    let Module { types, constants, .. } = module;
    match op {
        Op::Offset { base, index, .. } | Op::Element { base, index, .. } => {
            let stride = types.size(types.as_pointer(ty)?.0).try_into().ok()?;
            Some((base, index.as_const().and_then(|index| constants.signed(index)?.checked_mul(stride))))
        }
        Op::Field { base, index } => {
            let (whole, _) = types.as_pointer(body.type_of(constants, base))?;
            Some((base, types.member_offset(whole, index.into())?.try_into().ok()))
        }
        Op::Cast { op: CastOp::Bitcast | CastOp::AddressSpace, arg } => types.as_pointer(ty).map(|_| (arg, Some(0))),
        _ => None,
    }
}

/// A pointer that lies a constant number of bytes before `pointer`, and that number.
pub fn constant_base(module: &Module, body: &Body, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0_i64;
    for _ in 0..MAX_STEPS {
        let Some(inst) = pointer.as_inst() else { break };
        let Some((base, Some(bytes))) = step(module, body, body.insts[inst].op, body.insts[inst].ty) else { break };
        (pointer, offset) = (base, offset.wrapping_add(bytes));
    }
    (pointer, offset)
}

/// The pointer into the same object that `pointer` is derived from.
pub fn origin(module: &Module, body: &Body, pointer: Value) -> Value {
    let base = |value: &Value| {
        let data = body.insts[value.as_inst()?];
        Some(step(module, body, data.op, data.ty)?.0)
    };
    std::iter::successors(Some(pointer), base).take(MAX_STEPS).last().unwrap_or(pointer)
}

pub fn as_global(module: &Module, pointer: Value) -> Option<(GlobalId, i64)> {
    match module.constants[pointer.as_const()?] {
        ConstKind::Address { global, offset } => Some((global, offset)),
        _ => None,
    }
}

/// The part of `whole` that starts at `offset` and has type `ty`, if there is one.
pub fn constant_part(module: &mut Module, mut whole: Const, mut offset: u64, ty: Type) -> Option<Const> {
    let Module { types, constants, .. } = module;
    while (constants.type_of(whole), offset) != (ty, 0) {
        let outer = constants.type_of(whole);
        let index = match types.as_struct(outer) {
            Some(data) => data.offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
            None => offset.checked_div(types.size(types.member(outer, 0)?))?,
        };
        offset -= types.member_offset(outer, index)?;
        whole = constants.member(types, whole, index)?;
    }
    Some(whole)
}
