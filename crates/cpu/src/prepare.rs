//! From the program's module to one variant's flat form: constants go in, then the IR's passes run on a copy.

use std::borrow::Cow;

use oxcl_ir::{
    Body, CastOp, ConstKind, FuncId, Function, Intrinsic, Module, Op, Type, Value, ValueKind,
    opt::{self, Level},
};

use crate::{
    Error, Tier,
    context::Area,
    flat::Unit,
    flatten::{Setting, flatten},
    grid::Piece,
    kernel::Source,
    traits::Traits,
    variant::{Handle, Key},
};

/// The first tier heeds only the key's handles and merged groups.
fn local_size(key: &Key, tier: Tier) -> Option<[u64; 3]> {
    if let (Piece::Group(size), Tier::Optimised) = (key.piece, tier) { Some(size) } else { None }
}

/// The module that a tier flattens.
pub fn specialise<'a>(source: &'a Source, key: &Key, tier: Tier) -> Cow<'a, Module> {
    let executable = &*source.executable;
    let is_optimised = tier == Tier::Optimised;
    let local_size = local_size(key, tier).or(key.merged);
    let must_inline = |function: FuncId| executable.traits[function].intersects(Traits::MEETS | Traits::SHRINKS);
    let reached = executable.reached_from(source.id);

    let mut module = Cow::Borrowed(&executable.module);
    let needs_inlining = source.traits.contains(Traits::SHRINKS) || reached[1..].iter().any(|&it| must_inline(it));
    if is_optimised || needs_inlining {
        let mut copy = copy_part(&executable.module, &reached);
        for &function in &reached {
            edit(&mut copy, function, |module, body| fix_queries(module, body, &key.handles, false, local_size));
        }
        if needs_inlining {
            edit(&mut copy, source.id, |module, body| {
                fix_samplers(module, body, &key.handles);
                opt::inline_calls(module, body, |_, callee| must_inline(callee));
                opt::clean_up(module, body);
                if fix_queries(module, body, &key.handles, true, None) {
                    opt::clean_up(module, body);
                }
            });
        }
        if is_optimised {
            copy.functions[source.id].body = Some(opt::specialize(&mut copy, source.id, Level::Full));
        }
        module = Cow::Owned(copy);
    }
    module
}

/// Gives the unit and the local memory that it declares.
pub fn flat_form(
    source: &Source,
    module: &Module,
    (key, tier): (&Key, Tier),
    keeps_vectors: bool,
) -> Result<(Unit, Area), Error> {
    let setting = Setting {
        isa: source.executable.config.isa,
        arguments: &source.offsets,
        variables: &source.executable.variables.offsets,
        local_size: local_size(key, tier),
        merged: key.merged,
        small_range: tier == Tier::Optimised && key.is_small,
        keeps_vectors,
    };
    let (unit, local) = flatten(module, source.id, &setting);
    match unit.functions.iter().skip(1).any(|function| function.has_barrier()) {
        true => Err(Error::Compile("it is too large once the functions with barriers are inlined".to_owned())),
        false => Ok((unit, local)),
    }
}

/// A module with the same ids, in which only the functions `kept` are more than placeholders.
fn copy_part(module: &Module, kept: &[FuncId]) -> Module {
    let placeholder = Function::new("", Vec::new(), Type::VOID, oxcl_ir::Linkage::Imported);
    let mut copy = Module {
        types: module.types.clone(),
        constants: module.constants.clone(),
        globals: module.globals.clone(),
        functions: vec![placeholder; module.functions.len()].into(),
        asms: module.asms.clone(),
        math: module.math,
    };
    kept.iter().for_each(|&id| copy.functions[id] = module.functions[id].clone());
    copy
}

fn edit<T>(module: &mut Module, function: FuncId, change: impl FnOnce(&mut Module, &mut Body) -> T) {
    let mut body = module.functions[function].body.take().expect("the program has no undefined function");
    change(module, &mut body);
    module.functions[function].body = Some(body);
}

fn fix_samplers(module: &mut Module, kernel: &mut Body, handles: &[(usize, Handle)]) {
    for &(index, handle) in handles {
        let Handle::Sampler(bits) = handle else { continue };
        let constant = module.constants.intern(kernel.params[index], ConstKind::Bits(bits.into())).into();
        for inst in kernel.insts.keys() {
            kernel.map_operands(inst, |operand| if operand == Value::param(index) { constant } else { operand });
        }
    }
}

/// Turns into constants the queries whose answers are fixed, and tells whether there were any. Outside the kernel, an
/// image's format is known only if all the images have the same.
fn fix_queries(
    module: &mut Module,
    body: &mut Body,
    handles: &[(usize, Handle)],
    is_kernel: bool,
    local_size: Option<[u64; 3]>,
) -> bool {
    let format = |image: Value, part: usize| {
        let param = if let (ValueKind::Param(index), true) = (image.kind(), is_kernel) { Some(index) } else { None };
        let mut candidates = handles.iter().filter_map(|&(index, handle)| match handle {
            Handle::Image(format) if param.is_none_or(|param| param == index) => Some(u64::from(format[part])),
            _ => None,
        });
        candidates.next().filter(|&first| candidates.all(|other| other == first))
    };
    let mut changed = false;
    for data in &mut body.insts {
        let Op::Intrinsic { op, args, .. } = data.op else { continue };
        let Some(&arg) = body.values[args].first() else { continue };
        let answer = match op {
            Intrinsic::ImageChannelOrder => format(arg, 0),
            Intrinsic::ImageChannelDataType => format(arg, 1),
            Intrinsic::LocalSize => {
                let dim = arg.as_const().and_then(|dim| module.constants.bits(dim));
                local_size.zip(dim).and_then(|(size, dim)| size.get(dim as usize).copied())
            }
            _ => None,
        };
        if let Some(answer) = answer {
            data.op = Op::Cast { op: CastOp::Bitcast, arg: module.constants.scalar(data.ty, answer).into() };
            changed = true;
        }
    }
    changed
}
