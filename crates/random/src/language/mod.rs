//! Programs that roam the whole language, each with the result that it must give.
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

/// The kernel `run(global ulong *out, global const ulong *in)`. Each work-item has its own part of both buffers, and
/// `out` starts as zeros.
pub struct Solved {
    pub source: String,
    pub input: Vec<u64>,
    pub expected: Vec<u64>,
}

pub fn generate(random: &mut fastrand::Rng, work_items: usize) -> Solved {
    loop {
        let program = generate::program(random, work_items);
        if let Some(expected) = oracle::repair_and_run(&program).filter(|out| !out.is_empty()) {
            return Solved { source: program.to_string(), input: program.input, expected };
        }
    }
}
