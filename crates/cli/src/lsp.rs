//! `oxcl lsp [FLAG]...`.

use std::ffi::OsString;

use oxcl_base::DiskFiles;
use oxcl_compile::flags::{self, Result, error};

/// Returns whether the editor ended the session in order.
pub fn run(mut arguments: Vec<OsString>) -> Result<bool> {
    // VS Code names the transport, and there is no other.
    arguments.retain(|argument| argument != "--stdio");
    let settings = flags::parse(arguments.clone(), &DiskFiles)?;
    if let Some(request) = settings.request {
        return crate::answer(request, &settings);
    }
    if !settings.inputs.is_empty() {
        return Err(error("'oxcl lsp' takes no file: an editor starts it, and sends it the text"));
    }
    oxcl_lsp::serve(&arguments).map_err(|cause| error(format!("the connection to the editor broke: {cause}")))
}
