//! The lines that `#if` leaves out, in each of the three ways that editors dim text.

use std::path::Path;

use oxcl_base::FileId;
use serde_json::{Value, json};

use crate::{
    analysis::Analysis,
    protocol::{Position, Range},
    text,
    workspace::Cursor,
};

/// Whole lines, without the directives around them. A header that is included again counts as it was first.
pub fn regions(analysis: &Analysis, path: &Path) -> Vec<Range> {
    let Some(file) = analysis.file(path) else { return Vec::new() };
    let sources = &analysis.session.sources;
    let is_this_inclusion = |id: FileId| sources.file(id).start == file.start;
    let region = |span: &oxcl_base::Span| {
        let (_, start) = sources.file_offset(span.start).filter(|&(id, _)| is_this_inclusion(id))?;
        let end = (span.end.0 - file.start.0) as usize;
        let first = analysis.position(file, start as usize).line + 1;
        // Without an `#endif`, the region runs to the end of the text.
        let is_closed = file.text[..end].ends_with(b"#") || end < file.text.len();
        let last = analysis.position(file, end).line.checked_sub(is_closed.into()).filter(|&last| last >= first)?;
        let end = text::line_end(&file.text, file.line_starts()[last as usize] as usize);
        Some(Range { start: Position { line: first, character: 0 }, end: analysis.position(file, end) })
    };
    analysis.inactive.iter().filter_map(region).collect()
}

pub fn as_hint(range: Range) -> Value {
    const HINT: u8 = 4;
    const UNNECESSARY: u8 = 1;
    json!({ "range": range, "severity": HINT, "tags": [UNNECESSARY], "source": "oxcl", "message": "inactive code" })
}

/// Each inactive line as one comment.
pub fn as_tokens(Cursor { check, path, file, .. }: Cursor<'_>) -> Value {
    let (mut data, mut previous) = (Vec::new(), 0);
    for line in regions(&check.analysis, path).into_iter().flat_map(|range| range.start.line..=range.end.line) {
        let end = text::line_end(&file.text, file.line_starts()[line as usize] as usize);
        let width = check.analysis.position(file, end).character;
        if width > 0 {
            data.extend([line - std::mem::replace(&mut previous, line), 0, width, 0, 0]);
        }
    }
    json!({ "data": data })
}
