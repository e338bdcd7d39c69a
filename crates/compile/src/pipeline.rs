//! The stages in order, from a source to its output.

use std::path::{Path, PathBuf};

use oxcl_base::{Arch, Diagnostic, Files, Session};
use oxcl_preprocess::Preprocessor;
use oxcl_sema::Library;

use crate::{Action, Settings, builtins, verify};

pub struct Outcome {
    /// What the spans of the diagnostics point into.
    pub session: Session,
    /// What to show. Under `-verify`, these are the mismatches.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after an error, or if the action writes nothing.
    pub output: Option<Vec<u8>>,
    /// What `--resource-usage` asks for.
    pub report: Option<String>,
    /// What [`Action::Module`] gives, unless there was an error.
    pub module: Option<oxcl_ir::Module>,
    /// The typed tree, unless there was an error. It outlives lowering only under [`Settings::keeps_unit`].
    pub unit: Option<oxcl_ast::Unit>,
    /// The other files that were read, each with whether it is a system header.
    pub dependencies: Vec<(PathBuf, bool)>,
}

impl Outcome {
    /// With nothing made yet.
    pub(crate) fn new(session: Session, diagnostics: Vec<Diagnostic>) -> Self {
        let (output, report, module, unit, dependencies) = Default::default();
        Self { session, diagnostics, output, report, module, unit, dependencies }
    }

    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Compiles `text`, the contents of `path`. Call it within [`run_each`](crate::run_each), which has the stack for it.
pub fn compile(settings: &Settings, files: &dyn Files, path: &Path, is_cxx: Option<bool>, text: Vec<u8>) -> Outcome {
    let mut session = Session::new(settings.options(path, is_cxx));
    session.diagnostics.levels = settings.warnings.clone();
    session.diagnostics.error_limit = if settings.verify.prefixes.is_empty() { settings.error_limit } else { 0 };
    let faults: Vec<_> = Settings::faults(&session.options).collect();
    if !faults.is_empty() {
        return Outcome::new(session, faults);
    }
    let table = match builtins::load(settings, files, &mut session) {
        Ok(table) => table,
        Err(diagnostics) => return Outcome::new(session, diagnostics),
    };
    let library = Library::new(&table, &session.options);
    let mut preprocessor = Preprocessor::new(&mut session, &settings.preprocessor, files, &library, path.into(), text);
    let mut outcome = Outcome::new(session, Vec::new());
    outcome.output = run_stages(settings, &mut preprocessor, &library, &mut outcome);

    let session = &outcome.session;
    outcome.diagnostics = if settings.verify.prefixes.is_empty() {
        session.diagnostics.reported().to_vec()
    } else {
        verify::mismatches(&settings.verify, session, &preprocessor.comments(session))
    };
    if session.diagnostics.has_errors() || outcome.has_failed() {
        (outcome.output, outcome.module, outcome.unit) = (None, None, None);
    }
    let headers = preprocessor.dependencies().map(|(path, is_system)| (path.to_owned(), is_system));
    outcome.dependencies = headers.chain(settings.builtin_files.iter().map(|path| (path.clone(), false))).collect();
    outcome
}

/// Returns the output, and leaves the other products in `outcome`.
fn run_stages(
    settings: &Settings,
    preprocessor: &mut Preprocessor<'_>,
    library: &Library<'_>,
    outcome: &mut Outcome,
) -> Option<Vec<u8>> {
    let session = &mut outcome.session;
    match settings.action {
        Action::ListDependencies => {
            preprocessor.for_each_token(session, |_, _| {});
            return None;
        }
        Action::Preprocess if settings.lists_macros => return Some(preprocessor.print_macros(session)),
        Action::Preprocess => return Some(preprocessor.print(session, !settings.omits_line_markers)),
        _ => {}
    }
    let unit =
        &*outcome.unit.insert(oxcl_sema::check(session, preprocessor, library, settings.action != Action::Check));
    if settings.action == Action::Check || session.diagnostics.has_errors() {
        return None;
    }
    if settings.action == Action::DumpAst {
        return Some(oxcl_ast::dump(session, unit).into_bytes());
    }
    if settings.emits_llvm && session.options.target.arch == Arch::Spirv {
        // As LLVM IR, SPIR-V differs from SPIR only in its triple.
        session.options.target.arch = Arch::Spir;
    }
    let mut module = oxcl_lower::lower(session, unit, library.table());
    // The later stages use its memory again.
    outcome.unit.take_if(|_| !settings.keeps_unit);
    if session.diagnostics.has_errors() {
        return None;
    }
    if cfg!(debug_assertions) {
        oxcl_ir::verify(&module).unwrap_or_else(|fault| panic!("lowering broke a rule of the IR: {fault}"));
    }
    if settings.action == Action::Module {
        outcome.module = Some(module);
        return None;
    }
    if session.options.opt_level > 0 {
        oxcl_ir::optimize(&mut module);
    }
    if settings.action == Action::DumpIr {
        return Some(oxcl_ir::print(&module).into_bytes());
    }
    if let Some(output) = settings.llvm_output() {
        let emitted = oxcl_llvm::emit(session, &module, &settings.llvm, output)?;
        outcome.report = emitted.report;
        return Some(emitted.output);
    }
    match oxcl_spirv::write(&module, &session.options, &session.sources) {
        Ok(words) if settings.action == Action::Assembly => Some(oxcl_spirv::disassemble(&words).into_bytes()),
        Ok(words) => Some(words.iter().flat_map(|word| word.to_le_bytes()).collect()),
        Err(faults) => {
            faults.into_iter().for_each(|fault| _ = session.diagnostics.report(fault));
            None
        }
    }
}
