use oxcl_ir::Module;
use oxcl_random::{Case, check_seeds, compare};

use crate::{CONFIGS, build, run};

fn tiers_agree(case: &Case, module: Module, expected: &[u8]) -> Result<(), String> {
    // Each case tries one way of indexing, with each instruction set.
    let largest_buffer = if case.source.len().is_multiple_of(4) { u64::MAX } else { 0 };
    CONFIGS.into_iter().try_for_each(|(name, config)| {
        let results = run(&build(module.clone(), config)?, &case.range, &case.arguments, largest_buffer)?;
        compare(name, &results, expected)
    })
}

#[test]
fn work_items_that_never_meet() {
    check_seeds(0..6, |seed| Case::language(seed, 37 + seed % 2 * 91), tiers_agree);
}

#[test]
fn work_groups() {
    check_seeds(0..12, Case::groups, tiers_agree);
}
