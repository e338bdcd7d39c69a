//! The builtin functions of the CPU driver.
//!
//! Most are routines in OpenCL C, under `cl`, which the build compiles to IR. [`expand`] decodes those that a module
//! uses, and builds the few that depend on their types in ways that C cannot say. What it leaves to the back end,
//! [`is_primitive`] tells.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod archive;
mod builtin;
mod code;
mod convert;
mod decode;
mod expander;
pub mod image;
mod image_access;
mod memory;
mod vector;

use std::fmt;

use oxcl_ir::{Builder, FuncId, Module, Value};

pub use builtin::is_primitive;
use expander::{Expander, Instances};

/// A use of a builtin that the library has no code for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}

/// Replaces the builtins of a verified module by plain code and calls of internal functions, which it adds.
///
/// Afterwards no conversion saturates or has a rounding mode, and halves are only moved, or converted from and to
/// `f32`. Waiting for a copy has become a barrier. Functions marked `ALWAYS_INLINE` shrink once their constant
/// arguments are folded, and those marked `NO_INLINE` are hardly ever called. After an error the module is of no use.
pub fn expand(module: &mut Module) -> Result<(), Unsupported> {
    let mut instances = Instances::default();
    for function in (0..module.functions.len()).map(FuncId::new) {
        let Some(body) = module.functions[function].body.take() else { continue };
        let mut expander = Expander { b: Builder::new(module, function), instances: &mut instances };
        expander.b.body = body;
        expand_body(&mut expander);
        expander.b.finish();
    }
    while let Some((function, routine, lanes)) = instances.undefined.pop() {
        let mut expander = Expander { b: Builder::new(module, function), instances: &mut instances };
        expander.define(routine, lanes);
        expander.b.finish();
    }
    instances.refusal.map_or(Ok(()), Err)
}

/// No expansion adds a block, so phis stay right. A block comes after those that dominate it, so only phis can name
/// an instruction before it is replaced.
fn expand_body(expander: &mut Expander<'_, '_>) {
    let mut replacements: Vec<Option<Value>> = vec![None; expander.b.body.insts.len()];
    let resolve = |replacements: &[Option<Value>], value: Value| {
        value.as_inst().and_then(|inst| *replacements.get(inst.index())?).unwrap_or(value)
    };
    let blocks = expander.b.body.reverse_postorder();
    for &block in &blocks {
        expander.b.switch_to(block);
        for inst in std::mem::take(&mut expander.b.body.blocks[block].insts) {
            expander.b.body.map_operands(inst, |value| resolve(&replacements, value));
            expander.b.span = expander.b.body.spans[inst];
            match expander.replacement(expander.b.body.insts[inst]) {
                Some(value) => replacements[inst.index()] = Some(value),
                None => expander.b.body.blocks[block].insts.push(inst),
            }
        }
    }
    let body = &mut expander.b.body;
    for block in blocks {
        for index in 0..body.phis(block).len() {
            body.map_operands(body.blocks[block].insts[index], |value| resolve(&replacements, value));
        }
        body.blocks[block].terminator.operand_mut().into_iter().for_each(|it| *it = resolve(&replacements, *it));
    }
}
