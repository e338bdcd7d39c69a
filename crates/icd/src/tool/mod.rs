//! The commands of the `oxcl` executable that need the driver: `run` and `doctor`.

mod argument;
mod array;
mod npy;
mod options;
mod run;

use std::ffi::OsString;

use oxcl_compile::{flags::error, output};

/// `arguments` are the executable's version, and then its own arguments. Returns whether the command succeeded.
pub fn main(arguments: Vec<OsString>) -> bool {
    let outcome = match &arguments[..] {
        [version, ..] if version != env!("CARGO_PKG_VERSION") => {
            Err(error(format!("this is oxcl {}, but its driver is {}", version.display(), env!("CARGO_PKG_VERSION"))))
        }
        [_, command, rest @ ..] if command == "run" => run::main(rest),
        [_, command, ..] if command == "doctor" => output::print(oxcl_cpu::doctor()).map(|()| true),
        _ => Err(error("the driver has no such command")),
    };
    outcome.inspect_err(|diagnostic| output::report_alone(diagnostic)).unwrap_or(false)
}
