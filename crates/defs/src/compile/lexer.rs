//! The tokens of a definition file. OpenCL C inside it is cut up the same way, only to find where it ends.

use std::borrow::Cow;

use oxcl_base::{Diagnostic, Loc, Span};

use super::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a number, or a pattern such as `vload<n>`.
    Word,
    /// Text between quotes, which `text` includes.
    Quoted,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
    /// Whether white space or a comment comes before it.
    pub after_space: bool,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A token's text on one line. Only a splice between quotes can have broken it.
pub fn without_splices(text: &str) -> Cow<'_, str> {
    if !text.contains(['\n', '\r']) {
        return text.into();
    }
    text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", "").into()
}

pub fn is_identifier(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

/// The length of the `<variable>` that `text` starts with.
fn placeholder_length(text: &[u8]) -> Option<usize> {
    let name = text.strip_prefix(b"<")?;
    let length = name.iter().position(|&byte| !is_name_byte(byte))?;
    (length > 0 && !name[0].is_ascii_digit() && name[length] == b'>').then_some(length + 2)
}

fn word_length(text: &[u8]) -> usize {
    let is_number = text[0].is_ascii_digit();
    let mut length = 0;
    loop {
        match text.get(length) {
            Some(&byte) if is_name_byte(byte) || (is_number && byte == b'.') => length += 1,
            _ => match placeholder_length(&text[length..]) {
                Some(more) => length += more,
                None => return length,
            },
        }
    }
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        match *text.get(length)? {
            b'\n' | b'\r' => return None,
            b'\\' => length += if text[length + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            byte if byte == text[0] => return Some(length + 1),
            _ => length += 1,
        }
    }
}

/// All of `source`, whose first byte is at `start`. The last token is `End`.
pub fn tokens(source: &[u8], start: Loc) -> Result<Vec<Token<'_>>> {
    let span = |at: usize, length: usize| match start {
        Loc::NONE => Span::NONE,
        _ => Span::new(start.offset(at as u32), length as u32),
    };
    let error = |at: usize, message: &str| Box::new(Diagnostic::error(span(at, 1), message));
    let mut tokens = Vec::new();
    let mut at = if source.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let mut after_space = false;
    while at < source.len() {
        let rest = &source[at..];
        let (kind, length) = match rest {
            [byte, ..] if byte.is_ascii_whitespace() => (None, 1),
            [b'/', b'/', ..] => (None, rest.iter().position(|byte| b"\n\r".contains(byte)).unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] => {
                let end = inside.windows(2).position(|pair| pair == b"*/");
                (None, end.ok_or_else(|| error(at, "this comment never ends"))? + 4)
            }
            [b'"' | b'\'', ..] => {
                (Some(Kind::Quoted), quoted_length(rest).ok_or_else(|| error(at, "this quote is never closed"))?)
            }
            [b'<' | b'>' | b'=', b'=', ..] => (Some(Kind::Punctuation), 2),
            [b'.', b'.', b'.', ..] => (Some(Kind::Punctuation), 3),
            _ => match word_length(rest) {
                0 => (Some(Kind::Punctuation), 1),
                length => (Some(Kind::Word), length),
            },
        };
        if let Some(kind) = kind {
            let text = str::from_utf8(&rest[..length])
                .map_err(|_| error(at, "only comments may hold characters outside ASCII"))?;
            tokens.push(Token { kind, text, span: span(at, length), after_space });
        }
        after_space = kind.is_none();
        at += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", span: span(at, 0), after_space });
    Ok(tokens)
}
