//! Tokens back to text: `-E` and `-dM`.

use oxcl_base::{FileId, Session};

use crate::{
    Preprocessor, Token,
    TokenKind::*,
    literal,
    macros::Macro,
    predefined,
    scan::{Scanner, is_word_byte},
};

/// A gap of more lines than this is written as a line marker.
const MOST_BLANK_LINES: u32 = 8;
/// Deeper indentation is cut, or each of many tokens on one long line could repeat it.
const MOST_INDENTATION: u32 = 256;

struct Printer {
    out: Vec<u8>,
    has_markers: bool,
    /// The file, its presumed name, and the line that the end of `out` stands for.
    place: Option<(FileId, String, u32)>,
    /// The last token on this line of the output.
    previous: Option<Token>,
    in_pragma: bool,
}

impl Preprocessor<'_> {
    /// The whole preprocessed text. Line markers keep the positions of the source.
    pub fn print(&mut self, session: &mut Session, has_markers: bool) -> Vec<u8> {
        self.keeps_all_pragmas = true;
        let mut printer = Printer { out: Vec::new(), has_markers, place: None, previous: None, in_pragma: false };
        self.for_each_token(session, |session, token| printer.token(session, token));
        printer.end_line();
        printer.out
    }

    /// Reads the input to its end.
    pub fn for_each_token(&mut self, session: &mut Session, mut visit: impl FnMut(&Session, Token)) {
        let mut batch = Vec::new();
        loop {
            self.fill(session, &mut batch);
            for token in batch.drain(..) {
                if token.kind == Eof {
                    return;
                }
                visit(session, token);
            }
        }
    }

    /// A `#define` for each macro that is defined at the end of the input, sorted by name.
    pub fn print_macros(&mut self, session: &mut Session) -> Vec<u8> {
        self.for_each_token(session, |_, _| {});
        let mut names = Vec::new();
        let mut add = |name: &str| names.push(session.names.intern(name.as_bytes()));
        self.environment.library_macro_names().into_iter().for_each(&mut add);
        predefined::names(&session.options, add);
        for name in names {
            self.binding(session, name);
        }
        let mut lines: Vec<_> = self.macros.defined().map(|it| self.definition_text(session, it)).collect();
        lines.sort_unstable();
        lines.concat()
    }

    fn definition_text(&self, session: &Session, definition: &Macro) -> Vec<u8> {
        let mut line = [b"#define ", session.names.bytes(definition.name.name)].concat();
        if definition.is_function {
            let parameters: Vec<_> =
                self.macros.parameters_of(definition).iter().map(|&it| session.names.bytes(it)).collect();
            let parameters = parameters.join(&b',');
            line.push(b'(');
            line.extend(parameters.strip_suffix(b"__VA_ARGS__").unwrap_or(&parameters));
            line.extend(if definition.is_variadic { "...)" } else { ")" }.bytes());
        }
        line.push(b' ');
        for piece in self.macros.body_of(definition) {
            line.extend(piece.token.is_spaced().then_some(b' '));
            line.extend(piece.token.spelling(&session.names));
        }
        line.push(b'\n');
        line
    }
}

impl Printer {
    fn token(&mut self, session: &Session, token: Token) {
        if token.kind == PragmaEnd {
            self.in_pragma = false;
            return self.end_line();
        }
        let spelling = token.spelling(&session.names);
        match self.previous {
            Some(previous) if self.in_pragma || !token.starts_line() && !self.has_left_line(session, token) => {
                if token.is_spaced() || would_join(previous, previous.spelling(&session.names), spelling) {
                    self.out.push(b' ');
                }
            }
            _ => self.start_line(session, token),
        }
        self.out.extend_from_slice(spelling);
        self.in_pragma |= token.kind == Pragma;
        self.previous = Some(token);
        if token.kind == Str
            && let Some((.., line)) = &mut self.place
        {
            *line = line.saturating_add(memchr::memchr_iter(b'\n', spelling).count() as u32);
        }
    }

    /// Whether a token that starts no line lies on a later one all the same: after an empty macro, a call that
    /// spans lines, or a splice.
    fn has_left_line(&self, session: &Session, token: Token) -> bool {
        let is_later = |(file, _, line): &(FileId, String, u32)| {
            session.sources.position(token.loc).is_some_and(|it| it.file != *file || it.line > *line)
        };
        self.has_markers && token.is_spaced() && !token.loc.is_in_macro() && self.place.as_ref().is_some_and(is_later)
    }

    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            // A stray backslash must not become a splice.
            self.out.extend(if self.out.ends_with(b"\\") { "/**/\n" } else { "\n" }.bytes());
            if let Some((.., line)) = &mut self.place {
                *line = line.saturating_add(1);
            }
        }
    }

    fn start_line(&mut self, session: &Session, token: Token) {
        self.end_line();
        let Some(position) = session.sources.position(token.loc) else { return };
        if self.has_markers {
            let same_file =
                self.place.as_ref().filter(|(file, name, _)| *file == position.file && name == position.name);
            match same_file.and_then(|(.., line)| position.line.checked_sub(*line)) {
                Some(gap @ ..=MOST_BLANK_LINES) => self.out.extend((0..gap).map(|_| b'\n')),
                _ => self.out.extend(format!("# {} {}\n", position.line, literal::quote(position.name)).bytes()),
            }
            self.place = Some((position.file, position.name.to_owned(), position.line));
        }
        if token.kind != Pragma {
            self.out.extend((1..position.column.min(MOST_INDENTATION)).map(|_| b' '));
        }
    }
}

/// Whether two tokens, written with nothing between, might be read as something else.
fn would_join(first: Token, first_spelling: &[u8], second: &[u8]) -> bool {
    let (last, next) = (first_spelling[first_spelling.len() - 1], second[0]);
    let continues_word = is_word_byte(next) || matches!(next, b'"' | b'\'' | b'\\' | 0x80..);
    match first.kind {
        LParen | RParen | LBracket | RBracket | LBrace | RBrace | Comma | Semi | Str | Char => false,
        Pragma | Unknown => true,
        Number => continues_word || next == b'.' || matches!((last | 32, next), (b'e' | b'p', b'+' | b'-')),
        _ if is_word_byte(last) || first.kind == Ident => continues_word,
        _ if matches!((last, next), (b'/', b'/' | b'*') | (b'.', b'.') | (b'?', b'?') | (b'^', b'^')) => true,
        _ if continues_word => last == b'.' && next.is_ascii_digit(),
        _ => {
            let text = [first_spelling, &second[..second.len().min(2)]].concat();
            Scanner { text: &text, cxx: true }.token(0).end != first_spelling.len()
        }
    }
}
