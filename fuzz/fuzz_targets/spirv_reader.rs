//! No bytes may make the reader panic, and what it accepts must be safe for the stages after it.

#![no_main]

use oxcl_base::{Language, Options, Sources};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = oxcl_spirv::spec_constants(bytes);
    let Ok(mut module) = oxcl_spirv::read(bytes, &[(1, 7)]) else { return };
    oxcl_ir::optimize(&mut module);
    let options = Options::new(Language::default(), module.types.target().clone());
    _ = oxcl_spirv::write(&module, &options, &Sources::default());
});
