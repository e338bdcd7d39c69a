//! Makes each function that gave way to another call that one.

use rustc_hash::FxHashMap;

use crate::{AddressSpace, Builder, FuncId, FunctionFlags, Linkage, Module, Type, Types, Value};

/// `bindings` pairs each function that gave way with the one that holds its name.
pub fn bind(module: &mut Module, bindings: &[(FuncId, FuncId)]) -> Result<(), Vec<String>> {
    let mut errors = Vec::new();
    let mut kernel_bodies = FxHashMap::default();
    for &(loser, mut winner) in bindings {
        let (declared, defined) = (&module.functions[loser], &module.functions[winner]);
        let fits = declared.params.len() == defined.params.len()
            && declared.params.iter().zip(&defined.params).all(|(a, b)| converts(&module.types, a.ty, b.ty))
            && converts(&module.types, defined.result, declared.result);
        if !fits {
            errors.push(format!("'{}' has different types in two of the programs", declared.name));
            continue;
        }
        // Only the host calls a kernel, so other callers get a plain copy.
        if defined.kernel.is_some() {
            winner = *kernel_bodies.entry(winner).or_insert_with(|| {
                let mut copy = module.functions[winner].clone();
                copy.kernel = None;
                if copy.body.is_some() {
                    (copy.name, copy.linkage) = (format!("{}.body", copy.name), Linkage::Internal);
                }
                module.add_function(copy)
            });
        }
        forward(module, loser, winner);
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn converts(types: &Types, from: Type, to: Type) -> bool {
    match (types.as_pointer(from), types.as_pointer(to)) {
        // Before OpenCL C 2.0 a plain pointer is private, and from then on generic.
        (Some((_, from)), Some((_, to))) => from == to || from == AddressSpace::Generic || to == AddressSpace::Generic,
        _ if types.as_struct(from).is_some() && types.as_struct(to).is_some() => types.size(from) == types.size(to),
        _ => from == to,
    }
}

fn forward(module: &mut Module, from: FuncId, to: FuncId) {
    let params: Vec<Type> = module.functions[to].params.iter().map(|param| param.ty).collect();
    let convergent = module.functions[to].flags & FunctionFlags::CONVERGENT;
    let function = &mut module.functions[from];
    function.name.push_str(".link");
    (function.linkage, function.kernel) = (Linkage::Internal, None);
    function.flags = FunctionFlags::ALWAYS_INLINE | convergent;
    let result = function.result;

    let mut b = Builder::new(module, from);
    let args: Vec<_> = params.iter().enumerate().map(|(at, &ty)| convert(&mut b, Value::param(at), ty)).collect();
    let value = b.call(to, &args);
    let value = (result != Type::VOID).then(|| convert(&mut b, value, result));
    b.ret(value);
    b.finish();
}

fn convert(b: &mut Builder<'_>, value: Value, to: Type) -> Value {
    let from = b.type_of(value);
    if from == to {
        return value;
    }
    if b.module.types.as_pointer(to).is_some() {
        return b.pointer_cast(value, to);
    }
    let slot = b.slot(from, b.module.types.align(from).max(b.module.types.align(to)));
    b.store(slot, value, b.natural_access(slot));
    let pointer = b.module.types.pointer(to, AddressSpace::Private);
    let pointer = b.pointer_cast(slot, pointer);
    b.load(pointer, b.natural_access(pointer))
}
