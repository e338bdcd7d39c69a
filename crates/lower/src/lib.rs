//! Lowers a checked unit to IR.
//!
//! Work starts from the kernels and the exported functions and variables. Naming anything else declares it and puts
//! it on a worklist, so what nothing reaches costs nothing. Variables become stack slots, which later passes promote.
//! An expression is lowered in one of four ways, by what its user wants: a value (`expr`), a place (`place`), a
//! branch (`condition`), or the initialisation of a destination (`aggregate`).
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod abi;
mod aggregate;
mod arithmetic;
mod asm;
mod bit_field;
mod block;
mod builtin;
mod call;
mod cast;
mod condition;
mod constant;
mod context;
mod cxx;
mod declare;
mod expr;
mod function;
mod global;
mod kernel;
mod mangle;
mod place;
mod stmt;
mod types;

use oxcl_ast::{FunctionFlags, Linkage, Unit, VarFlags};
use oxcl_base::Session;
use oxcl_defs::Table;
use oxcl_ir::Module;

use crate::context::{Context, Pending};

/// `unit` must be free of errors. What cannot be lowered is reported, and the module is then of no use.
pub fn lower(session: &mut Session, unit: &Unit, builtins: &Table) -> Module {
    let mut module = Module::new(&session.options.target);
    module.math = session.options.math;
    let mut cx = Context::new(session, unit, builtins);

    for &id in &unit.globals {
        let var = &unit[id];
        let is_root = var.linkage == Linkage::External || var.flags.contains(VarFlags::KEEP);
        if is_root && var.flags.contains(VarFlags::DEFINED) && !cx.is_compile_time_handle(var.ty) {
            cx.global(&mut module, id);
        }
    }
    for (id, function) in unit.functions.iter_enumerated() {
        let is_root = function.linkage == Linkage::External && !cx.session.options.whole_program
            || function.flags.intersects(FunctionFlags::KERNEL | FunctionFlags::KEEP);
        if is_root && function.body.is_some() {
            cx.declare_root(&mut module, id);
        }
    }

    while let Some(pending) = cx.pending.pop_front() {
        match pending {
            Pending::Function(id, callee) => function::define(&mut cx, &mut module, id, callee),
            Pending::Builtin(id, callee) => builtin::offer_body(&mut cx, &mut module, id, callee),
            Pending::Initializer(id, global) => cx.initialize_global(&mut module, id, global),
        }
    }
    module
}
