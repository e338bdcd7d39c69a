//! The child process in which LLVM runs: `oxcl --llvm-worker LIBRARY`.
//!
//! It reads a line of JSON and then LLVM text, and answers with a line of JSON and then the output. All three
//! streams are nameless files: no pipe can fill up, or raise a signal in the application that hosts the driver.

mod api;
mod job;
mod serve;

use std::{
    env,
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::PathBuf,
    process::{Command, ExitStatus},
    sync::atomic::{AtomicBool, Ordering},
};

use oxcl_base::Span;
use serde_json::Value;

pub(crate) use self::job::{Job, Library};
use crate::{Result, fault, tools};

const FLAG: &str = "--llvm-worker";

static IS_EXECUTABLE: AtomicBool = AtomicBool::new(false);

/// The executable calls this first, with its arguments. If they ask for a worker, it does not return.
pub fn serve_if_asked(arguments: &[OsString]) {
    match arguments {
        [flag, library] if flag == FLAG => serve::serve(library.as_ref()),
        _ => IS_EXECUTABLE.store(true, Ordering::Relaxed),
    }
}

pub(crate) struct Worker {
    executable: PathBuf,
    pub llvm: PathBuf,
}

pub(crate) struct Reply {
    pub output: Vec<u8>,
    pub warnings: Vec<String>,
    /// What LLVM printed of its own accord.
    pub log: String,
    /// LLVM's major version.
    pub version: u32,
}

impl Worker {
    pub fn find() -> Result<Self> {
        let own = IS_EXECUTABLE.load(Ordering::Relaxed).then(env::current_exe).and_then(io::Result::ok);
        Ok(Self { llvm: tools::llvm()?, executable: own.map_or_else(tools::executable, Ok)? })
    }

    pub fn run(&self, job: &Job, text: &str) -> Result<Reply> {
        let (status, mut answer, log) = self.exchange(job, text).map_err(|cause| {
            let message = format!("cannot run LLVM in '{}': {cause}", self.executable.display());
            fault(
                message,
                format!("it needs room for files in '{}'; TMPDIR chooses the folder", env::temp_dir().display()),
            )
        })?;
        let head: Vec<u8> =
            answer.drain(..answer.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1)).collect();
        let head: Value = serde_json::from_slice(&head).unwrap_or_default();
        let log = String::from_utf8_lossy(&log).into_owned();
        // LLVM would carry on with another processor.
        if log.contains("is not a recognized processor") {
            let help = format!("llc -mtriple={} -mcpu=help lists those that it knows", job.triple);
            return Err(fault(format!("LLVM does not know the processor '{}'", job.cpu), help));
        }
        if let Some(message) = head["error"].as_str() {
            return Err(fault(message, head["help"].as_str().unwrap_or_default()));
        }
        if head["size"].as_u64() != Some(answer.len() as u64) {
            return Err(death(job, status, &log));
        }
        let version = head["version"].as_u64().unwrap_or(0) as u32;
        Ok(Reply { output: answer, warnings: job::strings(&head["warnings"]), log, version })
    }

    /// Gives what the worker wrote to its two streams.
    fn exchange(&self, job: &Job, text: &str) -> io::Result<(Option<ExitStatus>, Vec<u8>, Vec<u8>)> {
        let (mut request, answer, log) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        request.write_all(format!("{}\n", job.to_json()).as_bytes())?;
        request.write_all(text.as_bytes())?;
        request.rewind()?;
        let mut command = Command::new(&self.executable);
        command.arg(FLAG).arg(&self.llvm).stdin(request).stdout(answer.try_clone()?).stderr(log.try_clone()?);
        // There is no status if the host application reaps children itself.
        let status = command.spawn()?.wait().ok();
        let contents = |mut file: File| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
        };
        Ok((status, contents(answer)?, contents(log)?))
    }
}

fn death(job: &Job, status: Option<ExitStatus>, log: &str) -> Box<oxcl_base::Diagnostic> {
    const MOST_LINES: usize = 6;
    let help = match job.arguments[..] {
        [] => "another -O level, or another version of LLVM (set OXCL_LLVM), may get past it",
        _ => "try without -mllvm: not every option works with every version of LLVM",
    };
    let how = status.map(|status| format!(" ({status})")).unwrap_or_default();
    let mut error = fault(format!("LLVM stopped before it finished{how}"), help);
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).take(MOST_LINES).collect();
    if !lines.is_empty() {
        error.note(Span::NONE, lines.join("\n"));
    }
    error
}
