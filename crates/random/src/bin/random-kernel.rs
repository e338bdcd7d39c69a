//! Prints the random kernel of a seed as a file test, ready to be cut down and kept.

use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(seed) = std::env::args().nth(1).and_then(|seed| seed.parse().ok()) else {
        eprintln!("usage: random-kernel SEED");
        return ExitCode::FAILURE;
    };
    print!("{}", oxcl_random::Case::new(seed));
    ExitCode::SUCCESS
}
