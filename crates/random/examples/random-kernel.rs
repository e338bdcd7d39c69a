//! Prints the random kernel of a seed as a file test, ready to be cut down and kept.

use std::process::ExitCode;

use oxcl_random::Case;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let number = |index: usize| arguments.get(index)?.parse().ok();
    match (arguments.first().map(String::as_str), number(1)) {
        (Some("language"), Some(seed)) => print!("{}", Case::language(seed, number(2).unwrap_or(1))),
        (Some("groups"), Some(seed)) => print!("{}", Case::groups(seed)),
        _ => {
            eprintln!("usage: random-kernel language SEED [WORK-ITEMS] | groups SEED");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
