//! No definition file may make its compiler panic or hang, nor the checker when it calls what the file defines.

#![no_main]

const CALLER: &[u8] = b"kernel void k(global float *p, int4 v) { p[0] = f(p[1]); f(v, p); g(); T t = M; }";

libfuzzer_sys::fuzz_target!(|text: &[u8]| oxcl_fuzz::compile(&["-c", "--builtins", "input"], CALLER, text));
