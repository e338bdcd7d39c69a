//! No text may make the parser and checker panic or hang, and what they accept must be safe for the later stages.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| oxcl_fuzz::compile(&["-c", "-Weverything"], text, text));
