//! The language server, `oxcl lsp`.
//!
//! Checking a whole kernel takes milliseconds, so there is no incremental state to go stale: each edit checks the
//! file again, with its headers, and yields an [`Analysis`](analysis::Analysis) that answers every question until
//! the next. Edits that arrive together are checked once. Where headers are large, a [draft](digest) comes first.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod analysis;
mod completion;
mod describe;
mod diagnostics;
mod digest;
mod flags;
mod hover;
mod inactive;
mod names;
mod navigation;
mod outline;
mod protocol;
mod rename;
mod server;
mod signature;
mod text;
mod workspace;

use std::{ffi::OsString, io};

use lsp_server::Connection;

/// Serves one editor over standard input and output. `flags` come before those of each file.
///
/// Returns whether the editor asked to shut down before it left.
pub fn serve(flags: &[OsString]) -> io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let ended_in_order = oxcl_compile::run_each(&[&connection], |connection| server::run(connection, flags))?[0];
    drop(connection);
    threads.join()?;
    Ok(ended_in_order)
}
