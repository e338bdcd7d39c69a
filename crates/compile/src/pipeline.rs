//! The stages in order, from a source to its output.

use std::path::{Path, PathBuf};

use oxcl_base::{Diagnostic, Files, Session, Severity, Span};
use oxcl_preprocess::{NoLibrary, Preprocessor};

use crate::{Action, Settings, verify};

pub struct Outcome {
    /// What the spans of the diagnostics point into.
    pub session: Session,
    /// What to show. Under `-verify`, these are the mismatches.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after an error, or if the action writes nothing.
    pub output: Option<Vec<u8>>,
    /// The other files that were read, each with whether it is a system header.
    pub dependencies: Vec<(PathBuf, bool)>,
}

impl Outcome {
    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity >= Severity::Error)
    }
}

/// Compiles `text`, the contents of `path`. Call it within [`run_each`](crate::run_each), which has the stack for it.
pub fn compile(settings: &Settings, files: &dyn Files, path: &Path, is_cxx: Option<bool>, text: Vec<u8>) -> Outcome {
    let mut session = Session::new(settings.options(path, is_cxx));
    session.diagnostics.levels = settings.warnings.clone();
    session.diagnostics.error_limit = if settings.verify.prefixes.is_empty() { settings.error_limit } else { 0 };
    let faults: Vec<_> = Settings::faults(&session.options).collect();
    if !faults.is_empty() {
        return Outcome { session, diagnostics: faults, output: None, dependencies: Vec::new() };
    }

    let library = NoLibrary;
    let mut preprocessor = Preprocessor::new(&mut session, &settings.preprocessor, files, &library, path.into(), text);
    let output = run_stages(settings, &mut session, &mut preprocessor).filter(|_| !session.diagnostics.has_errors());

    let diagnostics = if settings.verify.prefixes.is_empty() {
        session.diagnostics.reported().to_vec()
    } else {
        verify::mismatches(&settings.verify, &session, &preprocessor.comments(&session))
    };
    let headers = preprocessor.dependencies().map(|(path, is_system)| (path.to_owned(), is_system));
    let dependencies = headers.chain(settings.builtin_files.iter().map(|path| (path.clone(), false))).collect();
    let mut outcome = Outcome { session, diagnostics, output: None, dependencies };
    outcome.output = output.filter(|_| !outcome.has_failed());
    outcome
}

fn run_stages(settings: &Settings, session: &mut Session, preprocessor: &mut Preprocessor<'_>) -> Option<Vec<u8>> {
    match settings.action {
        Action::ListDependencies => preprocessor.for_each_token(session, |_, _| {}),
        Action::Preprocess if settings.lists_macros => return Some(preprocessor.print_macros(session)),
        Action::Preprocess => return Some(preprocessor.print(session, !settings.omits_line_markers)),
        _ => _ = session.diagnostics.error(Span::NONE, "only preprocessing is supported"),
    }
    None
}
