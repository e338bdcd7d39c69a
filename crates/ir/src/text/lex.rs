//! Splits the text form into tokens. `//` starts a comment, so that a test's directives can stand beside its IR.

use super::{ParseError, is_word_byte};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, label or number.
    Word,
    /// With its quotes and escapes.
    String,
    /// `%value`, `@symbol` or `$struct`, with its sigil.
    Name,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub line: u32,
}

pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>, ParseError> {
    let mut tokens = Vec::new();
    let mut line = 0;
    for mut rest in text.lines() {
        line += 1;
        loop {
            rest = rest.trim_start();
            if rest.is_empty() || rest.starts_with("//") {
                break;
            }
            let Some((kind, length)) = measure(rest.as_bytes()) else {
                return Err(ParseError { line, message: format!("cannot read '{rest}'") });
            };
            tokens.push(Token { kind, text: &rest[..length], line });
            rest = &rest[length..];
        }
    }
    tokens.push(Token { kind: Kind::End, text: "the end", line });
    Ok(tokens)
}

fn measure(bytes: &[u8]) -> Option<(Kind, usize)> {
    let run = |start: usize, also: u8| {
        start + bytes[start..].iter().take_while(|&&it| is_word_byte(it) || it == also).count()
    };
    let string = |start: usize| Some(start + 2 + bytes[start + 1..].iter().position(|&byte| byte == b'"')?);
    Some(match bytes {
        [b'"', ..] => (Kind::String, string(0)?),
        [b'%' | b'@' | b'$', b'"', ..] => (Kind::Name, run(string(1)?, b'#')),
        [b'%' | b'@' | b'$', ..] => (Kind::Name, run(1, b'#')),
        [b'-', b'>', ..] => (Kind::Punctuation, 2),
        [first, ..] if is_word_byte(*first) || *first == b'-' => (Kind::Word, run(0, b'-')),
        [first, ..] if first.is_ascii_punctuation() => (Kind::Punctuation, 1),
        _ => return None,
    })
}

/// The bytes that the inside of a string stands for.
pub fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('\\');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

/// The name that a symbol or a struct has in the module: without its sigil, quotes and `#` number.
pub fn plain_name(spelling: &str) -> Option<String> {
    match spelling[1..].strip_prefix('"') {
        Some(quoted) => String::from_utf8(unescape(quoted.split('"').next()?)?).ok(),
        None => spelling[1..].split('#').next().map(str::to_owned),
    }
}
