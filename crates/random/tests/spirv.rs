//! The SPIR-V writer and reader against the interpreter.

use oxcl_base::{Options, Sources};
use oxcl_ir::Module;
use oxcl_random::{Case, check_seeds, compare};

fn survives_spirv(case: &Case, mut module: Module, expected: &[u8]) -> Result<(), String> {
    for (stage, version) in [("unoptimised SPIR-V", None), ("optimised SPIR-V 1.6", Some(6))] {
        let mut options = Options::default();
        options.target.spirv_minor = version;
        let words = oxcl_spirv::write(&module, &options, &Sources::default()).map_err(|all| all[0].message.clone())?;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let read = oxcl_spirv::read(&bytes, &[]).map_err(|error| error.to_string())?;
        compare(stage, &case.interpret(&read)?, expected)?;
        oxcl_ir::optimize(&mut module);
    }
    Ok(())
}

#[test]
fn language() {
    check_seeds(1000..1080, |seed| Case::language(seed, 1), survives_spirv);
}

#[test]
fn groups() {
    check_seeds(1000..1020, Case::groups, survives_spirv);
}
