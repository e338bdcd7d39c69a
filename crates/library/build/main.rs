//! Compiles the OpenCL C in `cl` to the archive of routines that `src/code.rs` describes.

#[path = "../src/code.rs"]
mod code;
mod encode;
mod front;

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

use oxcl_base::{Language, Options, Target, Version};
use oxcl_ir::{Body, FuncId, Linkage, Module, opt};

/// Each file, with the values of `BITS` for which it is compiled.
const UNITS: [(&str, &[u32]); 6] = [
    ("cl/math.cl", &[32, 64]),
    ("cl/half.cl", &[16]),
    ("cl/integer.cl", &[8, 16, 32, 64]),
    ("cl/convert.cl", &[64]),
    ("cl/image.cl", &[32]),
    ("cl/copy.cl", &[64]),
];

/// A conditional with arms up to this long becomes a select. A longer one was written to be skipped.
const LONGEST_ARM: usize = 6;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cl");
    let mut routines = BTreeMap::new();
    for (path, widths) in UNITS {
        for &bits in widths {
            let mut module = compile(path, bits)?;
            flatten(&mut module);
            for function in module.functions.iter().filter(|function| function.linkage == Linkage::Exported) {
                let bytes = encode::routine(&module, function).map_err(|why| format!("{}: {why}", function.name))?;
                routines.insert(function.name.clone(), bytes);
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("routines"), encode::archive(routines.into_values().collect()))?;
    Ok(())
}

fn compile(path: &str, bits: u32) -> Result<Module, Box<dyn Error>> {
    let mut options = Options::new(Language { version: Version::V2_0, cxx: false }, Target::default());
    options.fp_contract = false;
    options.math.single_precision_constant = bits == 32;
    Ok(front::compile(Path::new(path), fs::read(path)?, options, &format!("BITS={bits}"))?)
}

/// Inlines the static functions, and does now what each user of a routine would have to do again.
fn flatten(module: &mut Module) {
    for function in (0..module.functions.len()).map(FuncId::new) {
        if module.functions[function].linkage != Linkage::Exported {
            continue;
        }
        let mut body = module.functions[function].body.take().expect("an export has a body");
        opt::inline_calls(module, &mut body, |module, callee| module.functions[callee].linkage == Linkage::Internal);
        let flatten_branches = |module: &mut Module, body: &mut Body| opt::flatten_branches(module, body, LONGEST_ARM);
        for pass in [opt::split_slots, flatten_branches, opt::number_values] {
            opt::clean_up(module, &mut body);
            pass(module, &mut body);
        }
        opt::clean_up(module, &mut body);
        module.functions[function].body = Some(body);
    }
}
