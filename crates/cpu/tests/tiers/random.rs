use oxcl_ir::Module;
use oxcl_random::{Case, check_seeds, compare};

use crate::{FIRST, build, run};

fn tiers_agree(case: &Case, module: Module, expected: &[u8]) -> Result<(), String> {
    compare("the first tier", &run(&build(module, FIRST)?, &case.range, &case.arguments, 0)?, expected)
}

#[test]
fn work_items_that_never_meet() {
    check_seeds(0..20, |seed| Case::language(seed, 37), tiers_agree);
}

#[test]
fn work_groups() {
    let generate = |seed| {
        let mut case = Case::groups(seed);
        case.range.sub_group_size = oxcl_cpu::SUB_GROUP_SIZE;
        case
    };
    check_seeds(0..60, generate, tiers_agree);
}
