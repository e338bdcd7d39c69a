//! Bytes to tokens, fast.
//!
//! Words, numbers and punctuators are read straight from the bytes. When a backslash, a question mark or another
//! byte that could change the reading lies beside one, the [scanner](crate::scan) reads that token instead.

use std::sync::Arc;

use oxcl_base::{Loc, Name, Session, ShortWord, Span, Warning};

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
    matches!(byte, b'\\' | b'?' | b'"' | b'\'' | b'$' | 0x80..)
}

/// How many bytes the fast path looks at: a short word, and the byte after it.
const WINDOW: usize = 17;

/// What a token's first byte says about it.
#[derive(Clone, Copy)]
enum Start {
    /// A punctuator that no other begins with.
    Single(TokenKind),
    /// `Ident` or `Number`.
    Word(TokenKind),
    Blank,
    LineBreak,
    Other,
}

static STARTS: [Start; 256] = {
    let (mut table, mut byte) = ([Start::Other; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = match byte {
            b' ' | b'\t' => Start::Blank,
            b'\n' | b'\r' => Start::LineBreak,
            b'(' => Start::Single(LParen),
            b')' => Start::Single(RParen),
            b'[' => Start::Single(LBracket),
            b']' => Start::Single(RBracket),
            b'{' => Start::Single(LBrace),
            b'}' => Start::Single(RBrace),
            b',' => Start::Single(Comma),
            b';' => Start::Single(Semi),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Word(Ident),
            b'0'..=b'9' => Start::Word(Number),
            _ => Start::Other,
        };
        byte += 1;
    }
    table
};

/// A 1 in each of eight bytes.
const EACH: u64 = u64::MAX / 0xff;

#[inline(always)]
fn eight(bytes: &[u8]) -> u64 {
    bytes.first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// Up to eight.
#[inline(always)]
fn leading_spaces(bytes: &[u8]) -> usize {
    (eight(bytes) ^ (EACH * u64::from(b' '))).trailing_zeros() as usize / 8
}

/// How many of eight bytes, from the first, are ASCII letters, digits or `_`. All are tested at once, with no branch.
#[inline(always)]
fn leading_word_bytes(bytes: u64) -> usize {
    // Adding sets a byte's top bit if it is at least the bound, and cannot carry into the next byte.
    let at_least = |bytes: u64, bound: u8| bytes + EACH * u64::from(0x80 - bound);
    let within = |bytes, first, last: u8| at_least(bytes, first) & !at_least(bytes, last + 1);
    let ascii = bytes & (EACH * 0x7f);
    let in_word = within(ascii | (EACH * 0x20), b'a', b'z') | within(ascii, b'0', b'9') | within(ascii, b'_', b'_');
    ((!in_word | bytes) & (EACH * 0x80)).trailing_zeros() as usize / 8
}

/// The word that starts `bytes` and its length, if that is below 16.
#[inline(always)]
fn short_word(bytes: &[u8; WINDOW]) -> Option<(ShortWord, usize)> {
    let first = |bytes: u64, count: usize| bytes & ((1 << (8 * count)) - 1);
    let (low, high) = (eight(bytes), eight(&bytes[8..]));
    match leading_word_bytes(low) {
        len @ ..8 => Some(([first(low, len), 0], len)),
        _ => Some(leading_word_bytes(high)).filter(|&len| len < 8).map(|len| ([low, first(high, len)], 8 + len)),
    }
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
        // The last bytes of a text take the slow path, so that the rest need no further checks of their bounds.
        while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk::<WINDOW>) {
            let kind = match STARTS[usize::from(bytes[0])] {
                Start::Single(kind) => kind,
                Start::Word(kind) => {
                    let Some((word, len)) = short_word(bytes) else { return self.next_long_word(session, kind, at) };
                    let (spelling, next) = (&bytes[..len], bytes[len]);
                    if may_continue_word(next)
                        || (kind == Number && matches!(next, b'.' | b'+' | b'-'))
                        || (self.cxx && named_operator(spelling).is_some())
                    {
                        return self.next_long_word(session, kind, at);
                    }
                    let name = session.names.intern_short(word, spelling);
                    return self.finish(kind, name, at, at + len);
                }
                Start::Blank => {
                    self.spacing |= TokenFlags::AFTER_SPACE;
                    at += leading_spaces(&bytes[1..]) + 1;
                    continue;
                }
                Start::LineBreak if !self.in_directive => {
                    self.spacing = TokenFlags::STARTS_LINE;
                    at += leading_spaces(&bytes[1..]) + 1;
                    continue;
                }
                Start::LineBreak => break,
                Start::Other => {
                    let Some((kind, len)) = punctuator([bytes[0], bytes[1], bytes[2], bytes[3]], self.cxx) else {
                        break;
                    };
                    let is_unusual = matches!(
                        (bytes[0], bytes[len]),
                        (_, b'\\' | b'?' | b':' | b'%')
                            | (b':' | b'%', b'>')
                            | (b'/', b'/' | b'*')
                            | (b'.', b'.' | b'0'..=b'9')
                            | (b'^', b'^')
                    );
                    if is_unusual {
                        break;
                    }
                    return self.finish(kind, Name::EMPTY, at, at + len);
                }
            };
            return self.finish(kind, Name::EMPTY, at, at + 1);
        }
        self.at = at;
        self.next_unusual(session)
    }

    /// A word or a number of any length.
    #[inline(never)]
    fn next_long_word(&mut self, session: &mut Session, kind: TokenKind, at: usize) -> Token {
        let text: &[u8] = &self.text;
        let mut end = word_end(text, at + 1);
        while kind == Number && text.get(end) == Some(&b'.') {
            end = word_end(text, end + 1);
        }
        let next = text.get(end).copied().unwrap_or(0);
        let is_unusual = match kind {
            Number => matches!((text[end - 1] | 32, next), (b'e' | b'p', b'+' | b'-')),
            _ => self.cxx && named_operator(&text[at..end]).is_some(),
        };
        if is_unusual || may_continue_word(next) {
            self.at = at;
            return self.next_unusual(session);
        }
        let name = session.names.intern(&text[at..end]);
        self.finish(kind, name, at, end)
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
                    let found =
                        session.diagnostics.warn(warning, self.span(at, end), "this character is treated as a space");
                    if byte == 0 {
                        found.help("is the file binary, or in UTF-16? Sources are read as UTF-8");
                    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bytes_at_once_agree_with_one_at_a_time() {
        for byte in 0..=u8::MAX {
            for place in 1..15 {
                let mut bytes = *b"aZ_09zA_9aZ_09z; ";
                bytes[place] = byte;
                let len = if is_word_byte(byte) && byte != b'$' { 15 } else { place };
                let mut padded = [0; 16];
                padded[..len].copy_from_slice(&bytes[..len]);
                let wanted = ([eight(&padded), eight(&padded[8..])], len);
                assert_eq!(short_word(&bytes), Some(wanted));
            }
        }
    }
}
