//! The commands of the `oxcl` executable that need the driver: `run` and `doctor`.

mod argument;
mod array;
mod npy;
mod options;
mod run;

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal, Write},
};

use oxcl_compile::{
    flags::{Result, error},
    report::{self, Style},
};

/// `arguments` are the executable's version, and then its own arguments. Returns whether the command succeeded.
pub fn main(arguments: Vec<OsString>) -> bool {
    let outcome = match &arguments[..] {
        [version, ..] if version != env!("CARGO_PKG_VERSION") => {
            Err(error(format!("this is oxcl {}, but its driver is {}", version.display(), env!("CARGO_PKG_VERSION"))))
        }
        [_, command, rest @ ..] if command == "run" => run::main(rest),
        [_, command, ..] if command == "doctor" => print(&oxcl_cpu::doctor()).map(|()| true),
        _ => Err(error("the driver has no such command")),
    };
    outcome.unwrap_or_else(|diagnostic| {
        note(&report::render(None, &diagnostic, Style { has_colour: wants_colour(), ..Style::default() }));
        false
    })
}

fn wants_colour() -> bool {
    io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// To standard output, whose reader may have what it wants already.
fn print(text: &str) -> Result {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(error(format!("cannot write the results: {cause}")))
        }
        _ => Ok(()),
    }
}

/// To standard error. There is nowhere to tell of a failure.
fn note(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
