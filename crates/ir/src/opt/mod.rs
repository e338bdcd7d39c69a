//! The passes. [`optimize`] is the default clean-up: drivers and LLVM optimise what oxcl writes, so its aim is to hand
//! them less, quickly. The others serve the CPU driver, mostly through [`specialize`].
//!
//! A pass takes a body that is out of its function, and returns whether it changed it. Each is a few walks over the
//! body, and none changes a result. Builds with debug assertions verify the body after the clean-up,
//! and after each pass of `specialize`.

mod address;
mod analyses;
mod dead_code;
mod edit;
mod effects;
mod flatten;
mod flow;
mod fold;
mod hoist;
mod inline;
mod number;
mod pieces;
mod promote;
mod prune;
mod reducible;
mod simplify;
mod spaces;
mod specialize;
mod split;
mod trips;
mod unroll;

pub use flatten::flatten_branches;
pub use inline::inline_calls;
pub use number::number_values;
pub use prune::run as prune;
pub use specialize::{Level, specialize};
pub use split::split_slots;

use crate::{Body, FuncId, Module, verify_body};

/// A round can uncover work for the next. Few bodies need a second; a chain of them is left to the back end.
const MAX_ROUNDS: usize = 3;

type Pass = fn(&mut Module, &mut Body) -> bool;

/// These return whether they may have left work for another round.
const CLEAN_UP: [Pass; 4] = [promote::run, simplify::run, dead_code::run, flow::run];

/// Cleans up every body, and removes the functions and globals that no kernel or export reaches, which renumbers
/// the others and the constants.
pub fn optimize(module: &mut Module) {
    for function in (0..module.functions.len()).map(FuncId::new) {
        let Some(mut body) = module.functions[function].body.take() else { continue };
        checked(module, function, &mut body, "clean_up", clean_up);
        module.functions[function].body = Some(body);
    }
    prune::run(module);
}

/// Promotes slots, folds, and removes dead code and needless blocks. Returns whether work may be left.
pub fn clean_up(module: &mut Module, body: &mut Body) -> bool {
    (0..MAX_ROUNDS).all(|_| CLEAN_UP.iter().fold(false, |again, pass| pass(module, body) | again))
}

fn checked(
    module: &mut Module,
    function: FuncId,
    body: &mut Body,
    name: &str,
    pass: impl FnOnce(&mut Module, &mut Body) -> bool,
) -> bool {
    let changed = pass(module, body);
    if cfg!(debug_assertions)
        && let Err(error) = verify_body(module, function, body)
    {
        panic!("after the pass '{name}': {error}");
    }
    changed
}
