//! Bytes to tokens, fast.
//!
//! Words, numbers and punctuators are read straight from the bytes. When a backslash, a question mark or another
//! byte that could change the reading lies beside one, the [scanner](crate::scan) reads that token instead.

use std::sync::Arc;

use oxcl_base::{Loc, Name, Session, Span, Warning};

use crate::{
    Token, TokenFlags,
    TokenKind::{self, *},
    scan::{Scanner, is_blank, is_word_byte, named_operator, punctuator},
};

#[derive(Clone, Default)]
pub(crate) struct Lexer {
    pub text: Arc<Vec<u8>>,
    pub at: usize,
    start: Loc,
    pub cxx: bool,
    /// The spacing seen since the last token.
    pub spacing: TokenFlags,
    /// While set, a line break reads as `Eof` and is not passed.
    pub in_directive: bool,
    /// Whether `#` is the only way in which this text starts a directive. Worked out when first needed.
    pub has_plain_directives: Option<bool>,
}

/// Whether this byte, after a word or number, may continue it or make it the prefix of a literal.
#[inline]
fn may_continue_word(byte: u8) -> bool {
    matches!(byte, b'\\' | b'?' | b'"' | b'\'' | 0x80..)
}

#[inline]
fn word_end(text: &[u8], mut at: usize) -> usize {
    while text.get(at).is_some_and(|&byte| is_word_byte(byte)) {
        at += 1;
    }
    at
}

impl Lexer {
    pub fn new(text: Arc<Vec<u8>>, start: Loc, cxx: bool) -> Self {
        Self { text, start, cxx, spacing: TokenFlags::STARTS_LINE, ..Self::default() }
    }

    pub fn scanner(&self) -> Scanner<'_> {
        Scanner { text: &self.text, cxx: self.cxx }
    }

    #[inline]
    pub fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.start.offset(start as u32), (end - start) as u32)
    }

    #[inline]
    fn finish(&mut self, kind: TokenKind, name: Name, start: usize, end: usize) -> Token {
        self.at = end;
        let len = (end - start).min(u16::MAX.into()) as u16;
        Token { kind, flags: std::mem::take(&mut self.spacing), len, name, loc: self.start.offset(start as u32) }
    }

    #[inline(always)]
    pub fn next(&mut self, session: &mut Session) -> Token {
        let text: &[u8] = &self.text;
        let mut at = self.at;
        let kind = loop {
            let Some(&byte) = text.get(at) else { break None };
            match byte {
                b' ' | b'\t' => self.spacing |= TokenFlags::AFTER_SPACE,
                b'\n' | b'\r' if !self.in_directive => self.spacing = TokenFlags::STARTS_LINE,
                b'(' => break Some(LParen),
                b')' => break Some(RParen),
                b'[' => break Some(LBracket),
                b']' => break Some(RBracket),
                b'{' => break Some(LBrace),
                b'}' => break Some(RBrace),
                b',' => break Some(Comma),
                b';' => break Some(Semi),
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    let end = word_end(text, at + 1);
                    let word = &text[at..end];
                    let may_continue = text.get(end).is_some_and(|&next| may_continue_word(next));
                    if may_continue || self.cxx && named_operator(word).is_some() {
                        break None;
                    }
                    let name = session.names.intern(word);
                    return self.finish(Ident, name, at, end);
                }
                b'0'..=b'9' => {
                    let mut end = word_end(text, at + 1);
                    while text.get(end) == Some(&b'.') {
                        end = word_end(text, end + 1);
                    }
                    let next = text.get(end).copied().unwrap_or(0);
                    if may_continue_word(next) || matches!((text[end - 1] | 32, next), (b'e' | b'p', b'+' | b'-')) {
                        break None;
                    }
                    let name = session.names.intern(&text[at..end]);
                    return self.finish(Number, name, at, end);
                }
                _ => {
                    let Some(&bytes) = text[at..].first_chunk::<4>() else { break None };
                    let Some((kind, len)) = punctuator(bytes, self.cxx) else { break None };
                    let is_unusual = matches!(
                        (byte, text.get(at + len).copied().unwrap_or(0)),
                        (_, b'\\' | b'?' | b':' | b'%')
                            | (b':' | b'%', b'>')
                            | (b'/', b'/' | b'*')
                            | (b'.', b'.' | b'0'..=b'9')
                            | (b'^', b'^')
                    );
                    if is_unusual {
                        break None;
                    }
                    return self.finish(kind, Name::EMPTY, at, at + len);
                }
            }
            at += 1;
        };
        match kind {
            Some(kind) => self.finish(kind, Name::EMPTY, at, at + 1),
            None => {
                self.at = at;
                self.next_unusual(session)
            }
        }
    }

    #[inline(never)]
    fn next_unusual(&mut self, session: &mut Session) -> Token {
        let before = self.at;
        self.skip_trivia(Some(session));
        let start = self.at;
        if matches!(self.text.get(start), None | Some(b'\n' | b'\r')) {
            // The end of a file lies on its last line, not after it.
            let last_break = match self.text[..] {
                _ if start < self.text.len() => 0,
                [.., b'\r', b'\n'] => 2,
                [.., b'\r' | b'\n'] => 1,
                _ => 0,
            };
            return Token::new(Eof, Name::EMPTY, self.span(start - last_break, start - last_break));
        }
        if start != before {
            // No trivia is left, so this recurses once at most.
            return self.next(session);
        }
        let scanner = self.scanner();
        let scanned = scanner.token(start);
        let (mut kind, mut end) = (scanned.kind, scanned.end);
        let written = &self.text[start..end];
        let mut name = Name::EMPTY;
        if scanned.is_alternative || matches!(kind, Ident | Number | Char | Str | Unknown) {
            let is_raw = kind == Str && written.iter().take_while(|&&byte| byte != b'"').any(|&byte| byte == b'R');
            name = match memchr::memchr2(b'\\', b'?', written) {
                Some(_) if kind == Ident => session.names.intern(&decode_word(scanner, start, end)),
                Some(_) if !is_raw => session.names.intern(&scanner.clean(start, end)),
                _ => session.names.intern(written),
            };
        }
        if let Some(trigraph) = (start..end).find_map(|at| Some((at, scanner.trigraph(at)?))) {
            let message = format!("this trigraph stands for '{}'", char::from(trigraph.1));
            session.diagnostics.warn(Warning::Trigraphs, self.span(trigraph.0, trigraph.0 + 3), message);
        }
        match kind {
            Ident if self.cxx => kind = named_operator(session.names.bytes(name)).unwrap_or(Ident),
            Caret if self.text.get(end) == Some(&b'^') => {
                end += 1;
                let error = session.diagnostics.error(self.span(start, end), "'^^' is a reserved operator in OpenCL");
                error.help("for an exclusive or of two conditions, write '!a != !b'");
            }
            Unknown => {
                if let Some(&quote) = written.iter().find(|byte| b"'\"".contains(byte)) {
                    let message = format!("missing terminating {} character", char::from(quote));
                    session.diagnostics.warn(Warning::InvalidPpToken, self.span(start, start + 1), message);
                }
            }
            _ => {}
        }
        self.finish(kind, name, start, end)
    }

    /// Moves to the next token, or to the end of the text or the directive. Reports only if given a session.
    pub fn skip_trivia(&mut self, mut session: Option<&mut Session>) {
        let scanner = Scanner { text: &self.text, cxx: self.cxx };
        while let Some(&byte) = scanner.text.get(self.at) {
            let at = self.at;
            let mut warn_of_space = |warning, end| {
                if let Some(session) = &mut session {
                    session.diagnostics.warn(warning, self.span(at, end), "this character is treated as a space");
                }
                end
            };
            self.at = match byte {
                _ if is_blank(byte) => at + 1,
                b'\n' | b'\r' if !self.in_directive => {
                    (self.at, self.spacing) = (at + 1, TokenFlags::STARTS_LINE);
                    continue;
                }
                b'\\' | b'?' => {
                    let Some(end) = scanner.splice(at) else { return };
                    self.at = end;
                    continue;
                }
                b'/' => match scanner.comment(at) {
                    None => return,
                    Some(Ok(end)) => end,
                    Some(Err(())) => {
                        if let Some(session) = &mut session {
                            session.diagnostics.error(self.span(at, at + 2), "unterminated /* comment");
                        }
                        scanner.text.len()
                    }
                },
                0 => warn_of_space(Warning::NullCharacter, at + 1),
                0x80.. => match scanner.extended_char(at) {
                    Some((space, end)) if space.is_whitespace() => warn_of_space(Warning::UnicodeWhitespace, end),
                    // The byte order mark of a file that was appended to another.
                    Some(('\u{feff}', end)) => end,
                    _ => return,
                },
                _ => return,
            };
            self.spacing |= TokenFlags::AFTER_SPACE;
        }
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek_byte(&mut self, session: &mut Session) -> Option<u8> {
        if self.text.get(self.at) != Some(&b'(') {
            self.skip_trivia(Some(session));
        }
        self.text.get(self.at).copied()
    }

    /// Reads `<name>` or `"name"` if one comes next. Neither holds escapes or comments (C99 6.4.7).
    pub fn header_name(&mut self, session: &mut Session) -> Option<(Vec<u8>, Span)> {
        let close = match self.peek_byte(session)? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let (scanner, start) = (self.scanner(), self.at);
        let mut end = start + 1;
        loop {
            let (byte, after) = scanner.next(end).filter(|(byte, _)| !matches!(byte, b'\n' | b'\r'))?;
            end = after;
            if byte == close {
                let name = scanner.clean(start, end);
                self.at = end;
                return Some((name, self.span(start, end)));
            }
        }
    }

    /// The rest of the directive's line as it is written, which need not be made of tokens.
    pub fn rest_of_line(&mut self) -> String {
        let (scanner, start) = (self.scanner(), self.at);
        let end = scanner.line_end(start);
        let text = String::from_utf8_lossy(scanner.clean(start, end).trim_ascii()).into_owned();
        self.at = end;
        text
    }
}

/// An identifier with its universal character names written out, so that both spellings are one name.
fn decode_word(scanner: Scanner<'_>, mut at: usize, end: usize) -> Vec<u8> {
    let mut word = String::new();
    while at < end {
        let plain = || scanner.next(at).map(|(byte, after)| (char::from(byte), after));
        let Some((letter, after)) = scanner.extended_char(at).or_else(plain) else { break };
        word.push(letter);
        at = after;
    }
    word.into_bytes()
}
