//! The default clean-up. Drivers and LLVM optimise what oxcl writes, so the aim here is to hand them less, quickly:
//! each pass is one or two walks over a body, and none changes a result.
//!
//! Builds with debug assertions verify the body after every pass.

mod dead_code;
mod flow;
mod fold;
mod promote;
mod prune;
mod simplify;

use crate::{Body, FuncId, Inst, Module, Value, verify_body};

/// A round can uncover work for the next. Few bodies need a second; a chain of them is left to the back end.
const MAX_ROUNDS: usize = 3;

/// A pass over one body. It returns whether it may have left work for another round.
type Pass = fn(&mut Module, &mut Body) -> bool;

const PASSES: [(&str, Pass); 4] =
    [("promote", promote::run), ("simplify", simplify::run), ("dead_code", dead_code::run), ("flow", flow::run)];

/// Cleans up every body, and removes the functions and globals that no kernel or export reaches, which renumbers
/// the others and the constants.
pub fn optimize(module: &mut Module) {
    for function in (0..module.functions.len()).map(FuncId::new) {
        let Some(mut body) = module.functions[function].body.take() else { continue };
        for _ in 0..MAX_ROUNDS {
            let mut again = false;
            for (name, pass) in PASSES {
                again |= pass(module, &mut body);
                if cfg!(debug_assertions)
                    && let Err(error) = verify_body(module, function, &body)
                {
                    panic!("after the pass '{name}': {error}");
                }
            }
            if !again {
                break;
            }
        }
        module.functions[function].body = Some(body);
    }
    prune::run(module);
}

/// The value that stands for each deleted instruction. It is never a deleted instruction itself.
struct Replacements(Vec<Option<Value>>);

impl Replacements {
    fn new(body: &Body) -> Self {
        Self(vec![None; body.insts.len()])
    }

    fn set(&mut self, inst: Inst, value: Value) {
        self.0[inst.index()] = Some(value);
    }

    #[inline]
    fn resolve(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.0[inst.index()]).unwrap_or(value)
    }
}

pub fn clean_up(module: &mut Module, body: &mut Body) -> bool {
    (0..MAX_ROUNDS).all(|_| PASSES.iter().fold(false, |again, pass| pass.1(module, body) | again))
}
