//! A file's headers without their functions' bodies, so that an edit below them is checked in a fraction of the time.
//!
//! A check with these is a *draft*. It can differ from the full check, as when only a header's body uses a name that
//! the file defines, so a full check follows once the typing pauses.

use std::{path::Path, sync::Arc};

use oxcl_base::SourceFile;
use oxcl_preprocess::{TokenKind, bare_tokens};

use crate::{
    analysis::Analysis,
    text,
    workspace::{Check, Edited},
};

/// Below this many bytes of headers, a draft saves nothing that anyone could notice.
const LEAST_BYTES: usize = 16 << 10;

pub struct Digest {
    /// The root's text through its last `#include`, which decides what the headers mean.
    prefix: Vec<u8>,
    /// The text of each header, in the order of inclusion.
    originals: Vec<Arc<Vec<u8>>>,
    /// Empty if drafts are of no use here.
    pub headers: Edited,
}

/// Each inclusion of a header.
fn headers(check: &Check) -> impl Iterator<Item = (&Path, &SourceFile)> {
    let files = check.analysis.session.sources.files();
    let placed = files.filter_map(|(_, file)| Some((check.analysis.place(file.start)?.0, file)));
    placed.filter(|&(path, _)| path != check.root)
}

impl Digest {
    /// The headers that are open stay whole, since they show their own diagnostics.
    pub fn new(check: &Check, is_open: impl Fn(&Path) -> bool) -> Self {
        let analysis = &check.analysis;
        let includes = headers(check).filter_map(|(_, file)| analysis.place(file.included_at.end));
        let last = includes.filter(|&(path, ..)| path == check.root).max_by_key(|&(.., offset)| offset);
        let prefix =
            last.map(|(_, root, offset)| root.text[..text::line_end(&root.text, offset)].to_vec()).unwrap_or_default();
        let originals: Vec<_> = headers(check).map(|(_, file)| file.text.clone()).collect();
        // In C++, the bodies of templates and of `constexpr` functions matter to their callers.
        let is_useful = !analysis.session.options.language.cxx
            && originals.iter().map(|text| text.len()).sum::<usize>() >= LEAST_BYTES;
        let mut included: Vec<_> = headers(check).filter(|&(path, _)| is_useful && !is_open(path)).collect();
        included.sort_by_key(|&(path, _)| path);
        let once = included.chunk_by(|a, b| a.0 == b.0).filter(|inclusions| inclusions.len() == 1).flatten();
        let headers = once.map(|&(path, file)| (path.to_owned(), without_bodies(analysis, file))).collect();
        Self { prefix, originals, headers }
    }

    pub fn fits(&self, root_text: &[u8]) -> bool {
        root_text.starts_with(&self.prefix)
    }

    pub fn is_of(&self, check: &Check) -> bool {
        check.analysis.file(&check.root).is_some_and(|root| self.fits(&root.text))
            && headers(check).map(|(_, file)| &file.text).eq(&self.originals)
    }
}

/// Every line keeps its number, and every active directive stays.
fn without_bodies(analysis: &Analysis, file: &SourceFile) -> Vec<u8> {
    let mut reducer =
        Reducer { text: &file.text, out: Vec::new(), copied: 0, depth: 0, in_body: false, previous: None };
    let offset =
        |loc: oxcl_base::Loc| loc.0.checked_sub(file.start.0).map(|it| it as usize).filter(|&it| it <= file.text.len());
    let mut start = 0;
    for (first, after_hash) in analysis.inactive.iter().filter_map(|it| offset(it.start).zip(offset(it.end))) {
        reducer.active_text(start..first);
        start = after_hash - usize::from(file.text[first..after_hash].ends_with(b"#"));
    }
    reducer.active_text(start..file.text.len());
    reducer.out
}

struct Reducer<'a> {
    text: &'a [u8],
    out: Vec<u8>,
    /// The end of the last token that was kept.
    copied: usize,
    depth: u32,
    in_body: bool,
    previous: Option<TokenKind>,
}

impl Reducer<'_> {
    fn active_text(&mut self, part: std::ops::Range<usize>) {
        let (mut in_directive, mut end) = (false, part.start);
        for (kind, bytes) in bare_tokens(&self.text[part.clone()], false) {
            let bytes = part.start + bytes.start..part.start + bytes.end;
            if end == part.start || ends_line(&self.text[end..bytes.start]) {
                in_directive = kind == TokenKind::Hash;
            } else if in_directive {
                // With the splices and comments between its tokens.
                self.out.extend(&self.text[end..bytes.end]);
                (self.copied, end) = (bytes.end, bytes.end);
                continue;
            }
            end = bytes.end;
            if in_directive { self.keep(bytes) } else { self.code_token(kind, bytes) }
        }
    }

    fn code_token(&mut self, kind: TokenKind, bytes: std::ops::Range<usize>) {
        let opens_body = kind == TokenKind::LBrace && self.depth == 0 && self.previous == Some(TokenKind::RParen);
        self.previous = Some(kind);
        self.depth =
            (self.depth + u32::from(kind == TokenKind::LBrace)).saturating_sub((kind == TokenKind::RBrace).into());
        self.in_body &= self.depth > 0;
        if !self.in_body {
            self.keep(bytes);
        }
        if opens_body {
            // A body that never returns needs no value to return.
            self.out.extend(b"for(;;);");
            self.in_body = true;
        }
    }

    /// Adds a token, after the line breaks of whatever was dropped before it.
    fn keep(&mut self, bytes: std::ops::Range<usize>) {
        let dropped = &self.text[self.copied..bytes.start];
        self.out.extend(dropped.iter().filter(|byte| matches!(byte, b'\n' | b'\r')));
        let indent = dropped.len() - text::line_start(dropped, dropped.len());
        self.out.resize(self.out.len() + indent, b' ');
        self.out.extend(&self.text[bytes.clone()]);
        self.copied = bytes.end;
    }
}

/// Whether the blanks and comments between two tokens hold a line break that is not spliced away.
fn ends_line(gap: &[u8]) -> bool {
    gap.split_inclusive(|&byte| byte == b'\n')
        .any(|line| line.ends_with(b"\n") && !line.trim_ascii_end().ends_with(b"\\"))
}
