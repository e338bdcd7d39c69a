//! The builtin table of a compilation: the standard one, with the definitions of `--builtins` added.

mod listing;

use std::{borrow::Cow, sync::Arc};

pub use listing::{Listing, list};
use oxcl_base::{Diagnostic, Files, Session, Span};
pub use oxcl_builtins::STANDARD;
use oxcl_defs::{Origin, Table};

use crate::Settings;

pub fn load(
    settings: &Settings,
    files: &dyn Files,
    session: &mut Session,
) -> Result<Cow<'static, Table>, Vec<Diagnostic>> {
    if settings.builtin_files.is_empty() {
        return Ok(Cow::Borrowed(&STANDARD));
    }
    let mut ids = Vec::new();
    for path in &settings.builtin_files {
        let name = path.display().to_string();
        let refuse = |cause: &dyn ToString| {
            vec![Diagnostic::fatal(Span::NONE, format!("cannot read '{name}': {}", cause.to_string()))]
        };
        let text = files.read(path).map_err(|cause| refuse(&cause))?;
        let id = session.sources.add_file(name.clone(), Arc::new(text), Span::NONE);
        ids.push(id.ok_or_else(|| refuse(&"the files exceed 2 GiB"))?);
    }
    let texts: Vec<_> =
        ids.iter().map(|&id| session.sources.file(id)).map(|file| (&file.text[..], file.start)).collect();
    oxcl_defs::compile(&STANDARD, &texts, Origin::User).map(Cow::Owned)
}
