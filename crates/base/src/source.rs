//! The files and macro expansions of a compilation, and the way from a [`Loc`] back to a line.

use std::sync::{Arc, OnceLock};

use crate::{Arena, Loc, Name, Span, WideCharacters};

crate::id!(
    /// One inclusion of a file: a header that is entered twice has two.
    pub struct FileId
);

pub struct SourceFile {
    /// The path as the user would write it, or a name such as `<stdin>`.
    pub name: String,
    pub text: Arc<Vec<u8>>,
    pub start: Loc,
    /// The `#include` that entered the file.
    pub included_at: Span,
    line_starts: OnceLock<Vec<u32>>,
    wide_characters: OnceLock<WideCharacters>,
    line_directives: Vec<LineDirective>,
}

/// From `physical_line` on, lines count from `line` in the file called `name`.
struct LineDirective {
    physical_line: u32,
    line: u32,
    name: Option<String>,
}

/// One use of a macro. Its range of locations mirrors the bytes of the macro's body.
/// Tokens of the arguments keep their own locations.
#[derive(Clone, Copy)]
pub struct Expansion {
    pub name: Name,
    start: Loc,
    /// Where the first byte of the body is spelled.
    pub body: Loc,
    /// From the macro's name to the closing parenthesis. It may lie in another expansion.
    pub call: Span,
}

/// A place as users see it: `#line` applied, lines and columns (bytes) counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: FileId,
    pub name: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub struct Sources {
    files: Arena<FileId, SourceFile>,
    expansions: Vec<Expansion>,
    file_bytes: u32,
    expansion_bytes: u32,
}

/// Takes `len` locations and one for the end out of a half of the location space.
fn reserve(used: &mut u32, len: usize) -> Option<u32> {
    let start = *used + 1;
    *used = u32::try_from(len).ok()?.checked_add(start).filter(|&end| end < Loc::FIRST_EXPANSION - 1)?;
    Some(start)
}

impl Sources {
    /// `None` once the files add up to 2 GiB.
    pub fn add_file(&mut self, name: String, text: Arc<Vec<u8>>, included_at: Span) -> Option<FileId> {
        let start = Loc(reserve(&mut self.file_bytes, text.len())?);
        let (line_starts, wide_characters, line_directives) = Default::default();
        let file = SourceFile { name, text, start, included_at, line_starts, wide_characters, line_directives };
        Some(self.files.push_and_get_key(file))
    }

    /// The location that stands for `body.start` in a new expansion; `None` once they add up to 2 GiB.
    #[inline]
    pub fn add_expansion(&mut self, name: Name, body: Span, call: Span) -> Option<Loc> {
        let len = (body.end.0 - body.start.0) as usize;
        let start = Loc(Loc::FIRST_EXPANSION + reserve(&mut self.expansion_bytes, len)?);
        self.expansions.push(Expansion { name, start, body: body.start, call });
        Some(start)
    }

    /// Records a `#line` directive that ends at `at`.
    pub fn add_line_directive(&mut self, at: Loc, line: u32, name: Option<String>) {
        let Some((id, offset)) = self.file_offset(at) else { return };
        let file = &mut self.files[id];
        let name = name.or_else(|| file.line_directives.last()?.name.clone());
        file.line_directives.push(LineDirective { physical_line: file.physical_line(offset) + 1, line, name });
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter_enumerated()
    }

    pub fn expansions(&self) -> &[Expansion] {
        &self.expansions
    }

    /// The expansion that `loc` lies in.
    pub fn expansion(&self, loc: Loc) -> Option<&Expansion> {
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= loc)].last()
    }

    /// Where the bytes at `loc` are written, which may be in a macro's definition.
    pub fn spelling(&self, loc: Loc) -> Loc {
        self.expansion(loc).map_or(loc, |expansion| expansion.body.offset(loc.0 - expansion.start.0))
    }

    /// The text outside every macro definition that `span` came from.
    pub fn use_site(&self, Span { mut start, mut end }: Span) -> Span {
        while let Some(expansion) = self.expansion(start) {
            start = expansion.call.start;
        }
        while let Some(expansion) = self.expansion(end) {
            end = expansion.call.end;
        }
        Span { start, end }
    }

    /// The file and byte offset of the use site of `loc`.
    pub fn file_offset(&self, loc: Loc) -> Option<(FileId, u32)> {
        let loc = self.use_site(Span::new(loc, 0)).start;
        let id = FileId::new(self.files.raw.partition_point(|file| file.start <= loc).checked_sub(1)?);
        Some((id, loc.0 - self.files[id].start.0))
    }

    /// The position of the use site of `loc`.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let (id, offset) = self.file_offset(loc)?;
        let file = &self.files[id];
        let physical = file.physical_line(offset);
        let column = offset - file.line_starts()[physical as usize - 1] + 1;
        let before = file.line_directives.partition_point(|directive| directive.physical_line <= physical);
        let directive = file.line_directives[..before].last();
        let name = directive.and_then(|directive| directive.name.as_deref()).unwrap_or(&file.name);
        let line = directive.map_or(physical, |it| it.line.saturating_add(physical - it.physical_line));
        Some(Position { file: id, name, line, column })
    }

    /// The text at the use site of `span`, if that lies in one file.
    pub fn text(&self, span: Span) -> Option<&[u8]> {
        let span = self.use_site(span);
        let ((file, start), (last, end)) = (self.file_offset(span.start)?, self.file_offset(span.end)?);
        self.files[file].text.get(start as usize..end as usize).filter(|_| file == last)
    }
}

/// The offset of each line. A line ends at LF, CRLF or a lone CR.
pub fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
    std::iter::once(0).chain(ends.map(|at| at + 1))
}

impl SourceFile {
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| line_starts(&self.text).map(|at| at as u32).collect())
    }

    pub fn wide_characters(&self) -> &WideCharacters {
        self.wide_characters.get_or_init(|| WideCharacters::new(&self.text))
    }

    /// The line, from 1, that holds `offset`, whatever `#line` says.
    pub fn physical_line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }
}
