//! Random OpenCL C kernels that have no undefined behaviour, each with the result that it must give.
//!
//! The generator builds a tree, and an oracle evaluates that tree by the rules of C and OpenCL C. Where the oracle
//! meets an overflow or a division by zero, it replaces that operator with a harmless one and starts again, as
//! YARPGen does (Livinskii, Babokin and Regehr, 2020), so expressions need no guards. Nothing here comes from the
//! compiler.

mod expression;
mod generate;
mod number;
mod oracle;
mod print;
mod tree;

use std::fmt;

/// The kernel `run(global ulong *out, global const ulong *in)`, for one work-item. `out` starts as zeros.
pub struct Case {
    pub source: String,
    pub input: Vec<u64>,
    pub expected: Vec<u64>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        loop {
            let program = generate::program(&mut random);
            if let Some(expected) = oracle::repair_and_run(&program) {
                return Self { source: program.to_string(), input: program.input, expected };
            }
        }
    }
}

/// As a file test.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |values: &[u64]| values.iter().map(|value| format!("{value:#x}")).collect::<Vec<_>>().join(" ");
        writeln!(f, "// RUN: execute\n// LAUNCH: run")?;
        writeln!(f, "// ARG: ulong[{}] = 0 -> {}", self.expected.len(), list(&self.expected))?;
        writeln!(f, "// ARG: ulong[] = {}", list(&self.input))?;
        f.write_str(&self.source)
    }
}
