//! The `oxcl` executable: reads the inputs, compiles them in parallel, then reports in their order.

mod builtins;
mod console;
mod driver;
mod driver_build;
mod heap;
mod job;
mod lsp;
mod output;

use std::{env, ffi::OsString, path::Path, process::ExitCode};

use oxcl_base::DiskFiles;
use oxcl_compile::{
    Action, Request, Settings,
    flags::{self, Result, error},
};

fn main() -> ExitCode {
    match run(env::args_os().skip(1).collect()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            console::report_alone(&error);
            ExitCode::FAILURE
        }
    }
}

/// Returns whether every input compiled.
fn run(arguments: Vec<OsString>) -> Result<bool> {
    oxcl_llvm::worker::serve_if_asked(&arguments);
    if arguments.first().is_some_and(|first| first == "doctor") {
        let settings = flags::parse(arguments[1..].to_vec(), &DiskFiles)?;
        output::write(Path::new("-"), oxcl_llvm::doctor(&settings.llvm).as_bytes())?;
        return driver::doctor();
    }
    if arguments.first().is_some_and(|first| first == "builtins") {
        return builtins::run(arguments[1..].to_vec());
    }
    if arguments.first().is_some_and(|first| first == "lsp") {
        return lsp::run(arguments[1..].to_vec());
    }
    if let Some(outcome) = driver::run(&arguments) {
        return outcome;
    }
    let mut settings = flags::parse(arguments, &DiskFiles)?;
    if let Some(request) = settings.request {
        output::write(Path::new("-"), answer(request, &settings).as_bytes())?;
        return Ok(true);
    }
    check_files(&settings)?;
    settings.preprocessor.timestamp = env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
    // Several threads would queue for one heap.
    if settings.inputs.len() == 1 {
        heap::tune();
    }
    let jobs = oxcl_compile::run_each(&settings.inputs, |input| job::run(&settings, input));
    let mut jobs = jobs.map_err(|cause| error(format!("cannot start a thread: {cause}")))?;
    for job in &mut jobs {
        job.print_output();
    }
    console::report(&settings, &jobs);
    Ok(jobs.iter().all(|job| !job.has_failed()))
}

fn answer(request: Request, settings: &Settings) -> String {
    let (version, triple) = (env!("CARGO_PKG_VERSION"), &settings.target.triple);
    match request {
        Request::Help => flags::help(),
        Request::Version => format!("oxcl version {version}\nTarget: {triple}\n"),
        Request::VersionNumber => format!("{version}\n"),
        Request::Triple => format!("{triple}\n"),
        // oxcl has no headers of its own.
        Request::ResourceDir => "\n".to_owned(),
    }
}

/// Refuses a command whose outputs would overwrite one another.
fn check_files(settings: &Settings) -> Result {
    if settings.inputs.is_empty() {
        return Err(error("no input files"));
    }
    if settings.inputs.len() == 1 {
        return Ok(());
    }
    if settings.output.is_some() && settings.action != Action::Check {
        let mut error = error("-o cannot name the output of several inputs");
        error.help("leave it out to get one output for each; oxcl does not link");
        return Err(error);
    }
    let mut paths: Vec<_> = settings.inputs.iter().flat_map(|input| job::Paths::of(settings, input).files()).collect();
    paths.sort_unstable();
    match paths.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(error(format!("two inputs would both write '{}'", pair[0].display()))),
        None => Ok(()),
    }
}
