//! Diagnostics for people, and in SARIF for programs.

mod excerpt;
pub mod sarif;
mod text;

use oxcl_base::{Diagnostic, Loc, Session, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
pub use text::{Style, render, summary};

/// A longer back-trace loses its middle.
const MOST_MACRO_STEPS: usize = 6;

/// The macro bodies that `span` came through, outermost first, as the text of a note and a place for each.
fn macro_trace(session: &Session, mut span: Span) -> Vec<(String, Span)> {
    let sources = &session.sources;
    let mut steps = Vec::new();
    while let Some(expansion) = sources.expansion(span.start) {
        let start = sources.spelling(span.start);
        let same_body = sources.expansion(span.end).is_some_and(|other| std::ptr::eq(other, expansion));
        let len = if same_body { span.end.0.saturating_sub(span.start.0) } else { 0 };
        steps.push((expansion.name, Span::new(start, len)));
        span = expansion.call;
    }
    let describe = |&(name, span)| (format!("expanded from macro '{}'", session.names.text(name)), span);
    let skipped = steps.len().saturating_sub(MOST_MACRO_STEPS);
    if skipped == 0 {
        return steps.iter().rev().map(describe).collect();
    }
    let (inner, outer) = (&steps[..MOST_MACRO_STEPS / 2], &steps[MOST_MACRO_STEPS / 2 + skipped..]);
    let gap = (format!("(skipping {skipped} expansions)"), Span::NONE);
    outer.iter().rev().map(describe).chain([gap]).chain(inner.iter().rev().map(describe)).collect()
}

/// The `#include` lines that led to the file of `loc`, outermost first.
fn include_trace(session: &Session, mut loc: Loc) -> Vec<Loc> {
    let mut trace = Vec::new();
    while let Some((file, _)) = session.sources.file_offset(loc) {
        loc = session.sources.file(file).included_at.start;
        trace.extend((loc != Loc::NONE).then_some(loc));
    }
    trace.reverse();
    trace
}

/// A path with `/` between its parts, as it stands in a URI.
pub fn uri_path(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    utf8_percent_encode(path, RESERVED).to_string()
}

/// The flag that controls a diagnostic, as it stands in brackets after the message.
fn controlling_flag(diagnostic: &Diagnostic) -> Option<String> {
    let name = diagnostic.warning?.name();
    let is_raised = diagnostic.is_error() && !diagnostic.warning?.is_error_by_default();
    Some(format!("{}-W{name}", if is_raised { "-Werror," } else { "" }))
}
