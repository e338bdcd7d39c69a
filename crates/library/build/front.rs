//! The front end alone, so that the build waits for no back end.

use std::path::Path;

use oxcl_base::{Diagnostic, DiskFiles, Options, Session};
use oxcl_ir::Module;
use oxcl_preprocess::{Config, MacroOption, Preprocessor};
use oxcl_sema::Library;

/// `definition` is what would follow `-D`. The error is the diagnostics, on one line.
pub fn compile(path: &Path, text: Vec<u8>, options: Options, definition: &str) -> Result<Module, String> {
    let mut session = Session::new(options);
    let config = Config { macros: vec![MacroOption::Define(definition.to_owned())], ..Config::default() };
    let library = Library::new(&oxcl_builtins::STANDARD, &session.options);
    let mut preprocessor = Preprocessor::new(&mut session, &config, &DiskFiles, &library, path.into(), text);
    let unit = oxcl_sema::check(&mut session, &mut preprocessor, &library, true);
    let module = (!session.diagnostics.has_errors()).then(|| oxcl_lower::lower(&mut session, &unit, library.table()));
    let describe = |diagnostic: &Diagnostic| {
        let place = session.sources.position(diagnostic.span.start).map(|at| format!("{}:{}", at.name, at.line));
        format!("{}: {}", place.unwrap_or_default(), diagnostic.message)
    };
    let errors = || session.diagnostics.reported().iter().map(describe).collect::<Vec<_>>().join("; ");
    let mut module = module.filter(|_| !session.diagnostics.has_errors()).ok_or_else(errors)?;
    oxcl_ir::optimize(&mut module);
    Ok(module)
}
