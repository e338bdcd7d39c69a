//! The front end against the oracle, and the passes against the interpreter.

use oxcl_ir::{Module, opt};
use oxcl_random::{Case, check_seeds, compare};

fn passes_keep_results(case: &Case, mut module: Module, expected: &[u8]) -> Result<(), String> {
    oxcl_ir::optimize(&mut module);
    compare("the clean-up", &case.interpret(&module)?, expected)?;
    let kernel = module.functions.position(|function| function.kernel.is_some()).unwrap();
    let mut body = opt::specialize(&mut module, kernel, opt::Level::Full);
    opt::flatten_branches(&mut module, &mut body, 12);
    module.functions[kernel].body = Some(body);
    oxcl_ir::verify(&module).map_err(|error| error.to_string())?;
    compare("the specialised kernel", &case.interpret(&module)?, expected)
}

#[test]
fn language() {
    check_seeds(0..150, |seed| Case::language(seed, 1), passes_keep_results);
}

#[test]
fn groups() {
    check_seeds(0..60, Case::groups, passes_keep_results);
}
