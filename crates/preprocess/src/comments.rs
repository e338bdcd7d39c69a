//! The comments of the active text, where `-verify` finds its expectations.

use oxcl_base::{FileId, Session};

use crate::{Preprocessor, scan::Scanner};

impl Preprocessor<'_> {
    /// The file and byte range of each comment that no conditional left out, once the input has been read.
    pub fn comments(&self, session: &Session) -> Vec<(FileId, std::ops::Range<usize>)> {
        let mut skipped = self.skipped.clone();
        skipped.sort_unstable_by_key(|span| span.start);
        let mut skipped = skipped.into_iter().peekable();
        let mut comments = Vec::new();
        for (id, file) in session.sources.files() {
            let scanner = Scanner { text: &file.text, cxx: session.options.language.cxx };
            let mut at = 0;
            while at < file.text.len() {
                if let Some(span) = skipped.next_if(|span| span.start <= file.start.offset(at as u32)) {
                    at = at.max(span.end.0.saturating_sub(file.start.0) as usize);
                } else if file.text[at] == b'/'
                    && let Some(end) = scanner.comment(at)
                {
                    let end = end.unwrap_or(file.text.len());
                    comments.push((id, at..end));
                    at = end;
                } else {
                    at = scanner.splice(at).unwrap_or_else(|| scanner.token(at).end).max(at + 1);
                }
            }
        }
        comments
    }
}
