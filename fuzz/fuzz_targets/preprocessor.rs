//! No text may make the preprocessor panic or hang.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| oxcl_fuzz::compile(&["-E", "-Wundef"], text, text));
