//! `#include` (C99 6.10.2): finding headers, entering and leaving them, and not entering them in vain.
//!
//! Each path is read once. A header that is one `#ifndef` group is not entered again while its macro is defined.

use std::{
    io::ErrorKind,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use oxcl_base::{Arena, Diagnostic, Files, Loc, Name, Session, Span, Warning};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Preprocessor, Token, TokenKind::*, directive::Conditional, lexer::Lexer, macros::Binding, register};

const MAX_DEPTH: usize = 200;
/// Headers that include one another twice can be entered exponentially often within the depth.
const MAX_INCLUSIONS: u32 = 1 << 18;

oxcl_base::id!(pub(crate) struct HeaderId);

/// A file that has been read.
pub(crate) struct Header {
    path: PathBuf,
    text: Arc<Vec<u8>>,
    guard: Option<Name>,
    is_system: bool,
}

/// A file that is being preprocessed.
pub(crate) struct OpenFile {
    header: HeaderId,
    /// Where to go on in the file that included this one.
    includer: Lexer,
    /// Where `#include_next` starts in the search path.
    next_dir: Option<usize>,
    /// How many conditionals were open before this file.
    outer_conditionals: usize,
    first_token: Loc,
}

pub(crate) struct Includes<'a> {
    files: &'a dyn Files,
    headers: Arena<HeaderId, Header>,
    /// `None` where there is no file.
    by_path: FxHashMap<PathBuf, Option<HeaderId>>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    pub open: Vec<OpenFile>,
    pub conditionals: Vec<Conditional>,
    /// How many `-include` files have been entered.
    forced: usize,
    inclusions: u32,
    /// The one header that is built in, once it has been asked for.
    stddef: Option<HeaderId>,
}

pub(crate) struct HeaderName {
    name: String,
    is_angled: bool,
    span: Span,
}

/// A header, and where `#include_next` would go on from it.
pub(crate) type Found = (HeaderId, Option<usize>);

/// Whether this is one of clang's own headers, whose declarations oxcl has built in.
pub fn is_default_header(name: &str) -> bool {
    matches!(name, "opencl-c.h" | "opencl-c-base.h")
}

const MAIN: HeaderId = HeaderId::new(0);

impl<'a> Includes<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let (headers, by_path, once, open, conditionals) = Default::default();
        Self { files, headers, by_path, once, open, conditionals, forced: 0, inclusions: 0, stddef: None }
    }

    pub fn main_path(&self) -> &Path {
        self.headers.get(MAIN).map_or(Path::new(""), |main| &main.path)
    }

    pub fn is_first_token(&self, token: Token) -> bool {
        self.open.last().is_some_and(|file| file.first_token == token.loc)
    }

    /// The innermost conditional, if it was opened in this file.
    pub fn pop_conditional(&mut self) -> Option<Conditional> {
        let outer = self.open.last().map_or(0, |file| file.outer_conditionals);
        if self.conditionals.len() > outer { self.conditionals.pop() } else { None }
    }

    fn add(&mut self, session: &mut Session, path: PathBuf, mut text: Vec<u8>, is_system: bool, at: Span) -> HeaderId {
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        } else if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = *text {
            let message = format!("'{}' is encoded in UTF-16", path.display());
            session.diagnostics.report(Diagnostic::fatal(at, message)).help("save it as UTF-8");
        }
        self.headers.push_and_get_key(Header { path, text: Arc::new(text), guard: None, is_system })
    }

    fn stddef(&mut self, session: &mut Session, at: Span) -> HeaderId {
        let text = include_bytes!("../include/stddef.h");
        let id = self.stddef.unwrap_or_else(|| self.add(session, "<stddef.h>".into(), text.to_vec(), true, at));
        *self.stddef.insert(id)
    }

    fn load(&mut self, session: &mut Session, path: PathBuf, is_system: bool, at: Span) -> Option<HeaderId> {
        if let Some(&known) = self.by_path.get(&path) {
            return known;
        }
        let header = match self.files.read(&path) {
            Ok(text) => Some(self.add(session, path.clone(), text, is_system, at)),
            Err(error) => {
                use ErrorKind::*;
                if !matches!(error.kind(), NotFound | NotADirectory | IsADirectory | InvalidFilename | InvalidInput) {
                    let message = format!("cannot read '{}': {error}", path.display());
                    session.diagnostics.report(Diagnostic::fatal(at, message));
                }
                None
            }
        };
        self.by_path.insert(path, header);
        header
    }
}

impl Preprocessor<'_> {
    /// The headers that were read, in order, each with whether it lies in a system directory.
    pub fn dependencies(&self) -> impl Iterator<Item = (&Path, bool)> {
        let Includes { headers, stddef, .. } = &self.includes;
        let files = headers.iter_enumerated().skip(1).filter(|(id, _)| Some(*id) != *stddef);
        files.map(|(_, header)| (&*header.path, header.is_system))
    }

    pub(crate) fn enter_main_file(&mut self, session: &mut Session, path: PathBuf, text: Vec<u8>) {
        let main = self.includes.add(session, path, text, false, Span::NONE);
        self.enter(session, main, None, Span::NONE);
        self.enter_forced_include(session);
    }

    fn enter_forced_include(&mut self, session: &mut Session) {
        while self.includes.open.len() == 1
            && let Some(name) = self.config.forced_includes.get(self.includes.forced)
        {
            self.includes.forced += 1;
            // As in GCC, the working directory comes first.
            let header = HeaderName { name: name.clone(), is_angled: false, span: Span::NONE };
            let found = self.includes.load(session, name.into(), false, Span::NONE).map(|id| (id, None));
            let found = found.or_else(|| self.search(session, &header, 0));
            self.enter_if_needed(session, &header, found);
        }
    }

    pub(crate) fn include(&mut self, session: &mut Session, word: Token, is_next: bool) {
        let header = self.read_header_name(session);
        if header.is_some() {
            self.expect_end(session, "include");
        }
        self.end_directive();
        if is_next && self.includes.open.len() == 1 {
            let message = "#include_next in the main file acts as #include";
            session.diagnostics.warn(Warning::IncludeNextOutsideHeader, word.span(), message);
        }
        if let Some(header) = header {
            let found = self.find_header(session, &header, is_next);
            self.enter_if_needed(session, &header, found);
        }
    }

    /// Reads `"name"` or `<name>`, written out or produced by macros.
    pub(crate) fn read_header_name(&mut self, session: &mut Session) -> Option<HeaderName> {
        let written = if self.expander.pending.is_empty() { self.lexer.header_name(session) } else { None };
        let (spelling, span) = written.or_else(|| self.read_computed_header_name(session))?;
        let name = String::from_utf8_lossy(&spelling[1..spelling.len() - 1]).into_owned();
        if name.is_empty() {
            session.diagnostics.error(span, "empty file name");
            return None;
        }
        Some(HeaderName { name, is_angled: spelling[0] == b'<', span })
    }

    fn read_computed_header_name(&mut self, session: &mut Session) -> Option<(Vec<u8>, Span)> {
        let first = self.next_expanded(session);
        let mut spelling = first.spelling(&session.names).to_vec();
        if first.kind == Str && spelling[0] == b'"' {
            return Some((spelling, first.span()));
        }
        let mut last = first;
        while first.kind == Less && last.kind != Eof {
            last = self.next_expanded(session);
            spelling.extend(last.is_spaced().then_some(b' '));
            spelling.extend(last.spelling(&session.names));
            if last.kind == Greater {
                return Some((spelling, first.span().to(last.span())));
            }
        }
        session.diagnostics.error(first.span(), "expected \"FILE\" or <FILE>");
        None
    }

    pub(crate) fn find_header(&mut self, session: &mut Session, header: &HeaderName, is_next: bool) -> Option<Found> {
        let current = self.includes.open.last().map(|file| (&self.includes.headers[file.header], file.next_dir));
        let (includer, next_dir) = current?;
        if let Some(next_dir) = next_dir.filter(|_| is_next) {
            return self.search(session, header, next_dir);
        }
        let is_absolute = Path::new(&header.name).is_absolute();
        let skips_own_folder = header.is_angled || is_next && self.includes.open.len() > 1;
        if is_absolute || !skips_own_folder {
            let folder = includer.path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let path = folder.unwrap_or(Path::new(".")).join(&header.name);
            if let Some(id) = self.includes.load(session, path, includer.is_system, header.span) {
                return Some((id, next_dir));
            }
        }
        self.search(session, header, if header.is_angled { self.config.quote_dirs.len() } else { 0 })
    }

    fn search(&mut self, session: &mut Session, header: &HeaderName, first_dir: usize) -> Option<Found> {
        let config = self.config;
        let user_dirs = config.quote_dirs.len() + config.include_dirs.len();
        let dirs = config.quote_dirs.iter().chain(&config.include_dirs).chain(&config.system_dirs);
        let found = dirs.enumerate().skip(first_dir).find_map(|(index, dir)| {
            let id = self.includes.load(session, dir.join(&header.name), index >= user_dirs, header.span)?;
            Some((id, Some(index + 1)))
        });
        found.or_else(|| (header.name == "stddef.h").then(|| (self.includes.stddef(session, header.span), None)))
    }

    fn enter_if_needed(&mut self, session: &mut Session, header: &HeaderName, found: Option<Found>) {
        let Some((id, next_dir)) = found else {
            let help = match is_default_header(&header.name) {
                true if session.options.standard_types => return,
                true => "oxcl has its declarations built in: pass -finclude-default-header",
                false => "add the directory that holds it with -I",
            };
            let error = Diagnostic::fatal(header.span, format!("'{}' file not found", header.name));
            session.diagnostics.report(error).help(help);
            return;
        };
        let Includes { files, headers, once, .. } = &self.includes;
        let guard = headers[id].guard;
        let is_done = !once.is_empty() && once.contains(&files.identity(&headers[id].path));
        if is_done || guard.is_some_and(|guard| self.binding(session, guard) != Binding::Undefined) {
            return;
        }
        self.includes.inclusions += 1;
        if self.includes.open.len() > MAX_DEPTH {
            let error = session.diagnostics.report(Diagnostic::fatal(header.span, "#include nests more than 200 deep"));
            error.help("a file that includes itself needs an include guard or '#pragma once'");
        } else if self.includes.inclusions > MAX_INCLUSIONS {
            session.diagnostics.report(Diagnostic::fatal(header.span, "more than 262,144 files are included"));
        } else {
            self.enter(session, id, next_dir, header.span);
        }
    }

    fn enter(&mut self, session: &mut Session, header: HeaderId, next_dir: Option<usize>, included_at: Span) {
        let Header { path, text, is_system, .. } = &self.includes.headers[header];
        session.diagnostics.levels.in_system_header = *is_system;
        let mut lexer = register(session, path.to_string_lossy().into_owned(), text.clone(), included_at);
        lexer.skip_trivia(Some(session));
        let first_token = lexer.span(lexer.at, lexer.at).start;
        let includer = mem::replace(&mut self.lexer, lexer);
        let outer_conditionals = self.includes.conditionals.len();
        self.includes.open.push(OpenFile { header, includer, next_dir, outer_conditionals, first_token });
    }

    /// At the end of a file, goes back to the one that included it. False if there is none.
    pub(crate) fn leave_file(&mut self, session: &mut Session) -> bool {
        while let Some(conditional) = self.includes.pop_conditional() {
            session.diagnostics.error(conditional.span, "this conditional has no #endif");
        }
        if self.includes.open.len() <= 1 {
            return false;
        }
        self.lexer = self.includes.open.pop().map(|file| file.includer).unwrap_or_default();
        let Includes { open, headers, .. } = &self.includes;
        session.diagnostics.levels.in_system_header = open.last().is_some_and(|file| headers[file.header].is_system);
        self.enter_forced_include(session);
        true
    }

    /// Called at the `#endif` of an `#ifndef` that starts the file.
    pub(crate) fn note_guard(&mut self, guard: Name) {
        let mut rest = self.lexer.clone();
        rest.in_directive = false;
        rest.skip_trivia(None);
        if let Some(file) = self.includes.open.last().filter(|_| rest.at == rest.text.len()) {
            self.includes.headers[file.header].guard = Some(guard);
        }
    }

    pub(crate) fn pragma_once(&mut self, session: &mut Session, span: Span) {
        if self.includes.open.len() == 1 {
            session.diagnostics.warn(Warning::PragmaOnceOutsideHeader, span, "#pragma once in the main file");
        }
        if let Some(file) = self.includes.open.last() {
            self.includes.once.insert(self.includes.files.identity(&self.includes.headers[file.header].path));
        }
    }
}
