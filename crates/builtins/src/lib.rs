//! OpenCL's builtin functions, types, constants and macros: the files in `defs`, compiled at build time.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

use oxcl_defs::Table;

pub static STANDARD: Table = include!(concat!(env!("OUT_DIR"), "/table.rs"));
