//! `oxcl builtins [FLAG]... [NAME]`.

use std::{ffi::OsString, path::Path};

use oxcl_base::DiskFiles;
use oxcl_compile::{
    builtins::{Listing, list},
    flags::{self, Result, error},
    output,
};

use crate::{console, job::Job};

/// Returns whether the listing was written.
pub fn run(mut arguments: Vec<OsString>) -> Result<bool> {
    let mut take = |flag: &str| arguments.extract_if(.., |argument| argument == flag).count() > 0;
    let mut listing = Listing { is_json: take("--json"), includes_unavailable: take("--all"), name: None };
    let settings = flags::parse(arguments, &DiskFiles)?;
    if let Some(request) = settings.request {
        return crate::answer(request, &settings);
    }
    listing.name = match &settings.inputs[..] {
        [] => None,
        [name] => Some(name.path.display().to_string()),
        _ => return Err(error("'oxcl builtins' takes at most one name")),
    };
    let outcome = list(&settings, &DiskFiles, &listing);
    if let Some(text) = &outcome.output {
        output::write(settings.output.as_deref().unwrap_or(Path::new(output::STANDARD_STREAM)), text)?;
    }
    let mut job = Job::default();
    (job.diagnostics, job.session) = (outcome.diagnostics, Some(outcome.session));
    console::report(&settings, &[job]);
    Ok(outcome.output.is_some())
}
