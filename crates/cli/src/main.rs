//! The `oxcl` executable: reads the inputs, compiles them in parallel, then reports in their order.

mod builtins;
mod console;
mod driver;
mod driver_build;
mod heap;
mod job;
mod lsp;

use std::{env, ffi::OsString, process::ExitCode};

use oxcl_base::DiskFiles;
use oxcl_compile::{
    Action, Request, Settings,
    flags::{self, Result, error},
    output,
};

fn main() -> ExitCode {
    match run(env::args_os().skip(1).collect()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            output::report_alone(&error);
            ExitCode::FAILURE
        }
    }
}

/// Returns whether the command succeeded.
fn run(arguments: Vec<OsString>) -> Result<bool> {
    oxcl_llvm::worker::serve_if_asked(&arguments);
    match arguments.first().and_then(|first| first.to_str()) {
        Some("doctor") => doctor(arguments[1..].to_vec()),
        Some("builtins") => builtins::run(arguments[1..].to_vec()),
        Some("lsp") => lsp::run(arguments[1..].to_vec()),
        _ => driver::run(&arguments).unwrap_or_else(|| compile(arguments)),
    }
}

fn doctor(arguments: Vec<OsString>) -> Result<bool> {
    let settings = flags::parse(arguments, &DiskFiles)?;
    output::print(oxcl_llvm::doctor(&settings.llvm))?;
    driver::doctor()
}

/// Returns whether every input compiled.
fn compile(arguments: Vec<OsString>) -> Result<bool> {
    let mut settings = flags::parse(arguments, &DiskFiles)?;
    if let Some(request) = settings.request {
        return answer(request, &settings);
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

/// Prints what `--help` or one of its kin asks for.
fn answer(request: Request, settings: &Settings) -> Result<bool> {
    let (version, triple) = (env!("CARGO_PKG_VERSION"), &settings.target.triple);
    let text = match request {
        Request::Help => flags::help(),
        Request::Version => format!("oxcl version {version}\nTarget: {triple}\n"),
        Request::VersionNumber => format!("{version}\n"),
        Request::Triple => format!("{triple}\n"),
        // oxcl has no folder of its own: its one header is built in.
        Request::ResourceDir => "\n".to_owned(),
    };
    output::print(text).map(|()| true)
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
