//! One input: where its outputs go, and the way from reading it to writing them.

use std::{
    ffi::OsStr,
    io::{self, Read},
    path::{Path, PathBuf},
};

use oxcl_base::{Arch, Diagnostic, DiskFiles, Files, Session};
use oxcl_compile::{
    Action, Input, Outcome, Settings, depfile,
    flags::{Result, error},
    output::{self, STANDARD_STREAM, is_stream},
};

#[derive(Default)]
pub struct Job {
    /// Kept only if a diagnostic points into it.
    pub session: Option<Session>,
    pub diagnostics: Vec<Diagnostic>,
    /// Held back, so that several inputs' texts come in order.
    standard_output: Vec<u8>,
}

pub struct Paths {
    output: Option<PathBuf>,
    depfile: Option<PathBuf>,
    /// The target of the Make rule.
    product: PathBuf,
}

impl Paths {
    pub fn of(settings: &Settings, input: &Input) -> Self {
        let extension = match (settings.action, settings.emits_llvm) {
            (Action::Assembly, true) => "ll",
            (Action::Assembly, false) => "s",
            (Action::Object, true) => "bc",
            (Action::Object, false) if !settings.has_explicit_action && settings.target.arch == Arch::Spirv => "spv",
            (Action::Object, false) if settings.llvm_output() == Some(oxcl_llvm::Output::CodeObject) => "hsaco",
            _ => "o",
        };
        let beside = Path::new(input.path.file_name().unwrap_or(OsStr::new("a"))).with_extension(extension);
        let is_file = settings.action >= Action::Assembly && !is_stream(&input.path);
        let named =
            settings.output.clone().unwrap_or_else(|| if is_file { beside.clone() } else { STANDARD_STREAM.into() });
        let chosen = settings.dependencies.file.clone();
        if settings.action == Action::ListDependencies {
            return Self { output: None, depfile: Some(chosen.unwrap_or(named)), product: beside };
        }
        let product = if is_stream(&named) { beside } else { named.clone() };
        let depfile = chosen.unwrap_or_else(|| product.with_extension("d"));
        let depfile = settings.dependencies.is_side_output.then_some(depfile);
        Self { output: (settings.action != Action::Check).then_some(named), depfile, product }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.output.iter().chain(&self.depfile).filter(|path| !is_stream(path)).cloned().collect()
    }
}

pub fn run(settings: &Settings, input: &Input) -> Job {
    let mut job = Job::default();
    if let Err(error) = job.compile(settings, input) {
        job.diagnostics.push(*error);
    }
    job
}

impl Job {
    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn print_output(&mut self) {
        if let Err(error) = output::print(&self.standard_output) {
            self.diagnostics.push(*error);
        }
    }

    fn compile(&mut self, settings: &Settings, input: &Input) -> Result {
        let paths = Paths::of(settings, input);
        let file = Some(&*input.path).filter(|path| !is_stream(path));
        let name = file.unwrap_or(Path::new("<stdin>"));
        let text = read(file).map_err(|cause| error(format!("cannot read '{}': {cause}", name.display())))?;
        let mut outcome = oxcl_compile::compile(settings, &DiskFiles, name, input.is_cxx, text);
        let written = self.write(settings, &paths, file, &mut outcome);
        self.diagnostics = outcome.diagnostics;
        self.session = (!self.diagnostics.is_empty()).then_some(outcome.session);
        written
    }

    fn write(&mut self, settings: &Settings, paths: &Paths, input: Option<&Path>, outcome: &mut Outcome) -> Result {
        let sources = input.into_iter().chain(outcome.dependencies.iter().map(|(path, _)| &**path));
        for path in paths.files() {
            output::refuse_to_replace(&path, sources.clone())?;
        }
        if outcome.has_failed() {
            // As with clang: an old output must not pass for this source's.
            paths.output.iter().filter(|path| !is_stream(path)).for_each(|path| output::remove(path));
            return Ok(());
        }
        if let Some(path) = &paths.depfile {
            self.write_one(path, depfile::rule(&settings.dependencies, &paths.product, input, outcome))?;
        }
        match outcome.report.take() {
            Some(report) if paths.output.as_deref().is_some_and(is_stream) => eprint!("{report}"),
            Some(report) => self.standard_output.extend(report.into_bytes()),
            None => {}
        }
        match (&paths.output, outcome.output.take()) {
            (Some(path), Some(bytes)) => self.write_one(path, bytes),
            _ => Ok(()),
        }
    }

    fn write_one(&mut self, path: &Path, bytes: Vec<u8>) -> Result {
        if !is_stream(path) {
            return output::write(path, &bytes);
        }
        if self.standard_output.is_empty() {
            self.standard_output = bytes;
        } else {
            self.standard_output.extend(bytes);
        }
        Ok(())
    }
}

fn read(file: Option<&Path>) -> io::Result<Vec<u8>> {
    let Some(path) = file else {
        let mut text = Vec::new();
        return io::stdin().read_to_end(&mut text).map(|_| text);
    };
    DiskFiles.read(path)
}
