//! The values of integer constants, character constants and string literals (C99 6.4.4, 6.4.5).
//! `#if` and the parser share these.

use std::fmt;

use oxcl_base::{Session, Warning};

use crate::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub value: u128,
    pub radix: u32,
    /// Whether the suffix has a `u`.
    pub is_unsigned: bool,
    /// How many `l`s the suffix has.
    pub longs: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IntegerError {
    /// The number has a point or an exponent.
    Floating,
    Digit {
        digit: char,
        radix: u32,
    },
    Suffix(String),
    TooLarge,
}

impl fmt::Display for IntegerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Floating => f.write_str("expected an integer constant"),
            Self::Digit { digit, radix: 2 } => write!(f, "invalid digit '{digit}' in binary constant"),
            Self::Digit { digit, .. } => write!(f, "invalid digit '{digit}' in octal constant"),
            Self::Suffix(suffix) => write!(f, "invalid suffix '{suffix}' on integer constant"),
            Self::TooLarge => f.write_str("integer constant is too large for any integer type"),
        }
    }
}

/// Splits the spelling of a `Number` into value, radix and suffix.
pub fn integer(spelling: &[u8]) -> Result<Integer, IntegerError> {
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', first, ..] if first.is_ascii_hexdigit() || *first == b'.' => (16, &spelling[2..]),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let is_digit =
        |byte: &u8| *byte == b'\'' || if radix == 16 { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() };
    let (digits, suffix) = rest.split_at(rest.iter().take_while(|byte| is_digit(byte)).count());
    if let ([b'.', ..], 8 | 10 | 16) | ([b'e' | b'E', ..], 8 | 10) | ([b'p' | b'P', ..], 16) = (suffix, radix) {
        return Err(IntegerError::Floating);
    }
    let mut value = 0u128;
    for digit in digits.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)) {
        let digit = digit.to_digit(radix).ok_or(IntegerError::Digit { digit, radix })?;
        let next = value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
        value = next.ok_or(IntegerError::TooLarge)?;
    }
    let (is_unsigned, length) = match suffix {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        length => (false, length),
    };
    match length {
        b"" | b"l" | b"L" | b"ll" | b"LL" => Ok(Integer { value, radix, is_unsigned, longs: length.len() as u8 }),
        _ => Err(IntegerError::Suffix(String::from_utf8_lossy(suffix).into_owned())),
    }
}

/// The prefix of a character constant or string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    /// `L`.
    Wide,
    /// `u8`, `u` and `U`, in C++.
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'L', ..] => Self::Wide,
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            _ => Self::Plain,
        }
    }

    pub fn unit_bytes(self) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Wide | Self::Utf32 => 4,
        }
    }

    fn encode(self, character: char, out: &mut impl FnMut(u32)) {
        match self.unit_bytes() {
            1 => character.encode_utf8(&mut [0; 4]).bytes().for_each(|unit| out(unit.into())),
            2 => character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| out(unit.into())),
            _ => out(character.into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character {
    /// With the sign of `char`, which is signed in OpenCL.
    pub value: i64,
    pub encoding: Encoding,
    /// Whether it holds several characters, and so is an `int` in C++ too.
    pub is_multiple: bool,
}

/// The value of a `Char` token, or `None` after reporting why it has none.
pub fn char_value(session: &mut Session, token: Token) -> Option<Character> {
    let spelling = session.names.bytes(token.name);
    let (encoding, is_ascii) = (Encoding::of(spelling), spelling.is_ascii());
    let (mut packed, mut count) = (0u32, 0);
    let is_valid = decode(session, token, encoding, |unit| (packed, count) = (packed << 8 | unit, count + 1));
    let fault = match count {
        _ if !is_valid => return None,
        0 => Some("empty character constant"),
        1 => None,
        _ if encoding != Encoding::Plain || !is_ascii => Some("this character constant does not fit its type"),
        _ => {
            session.diagnostics.warn(Warning::Multichar, token.span(), "multi-character character constant");
            None
        }
    };
    if let Some(fault) = fault {
        session.diagnostics.error(token.span(), fault);
        return None;
    }
    let value = match encoding {
        Encoding::Plain | Encoding::Utf8 if count == 1 => (packed as i8).into(),
        Encoding::Plain | Encoding::Wide => (packed as i32).into(),
        _ => packed.into(),
    };
    Some(Character { value, encoding, is_multiple: count > 1 })
}

/// Appends the bytes of a `Str` token, without the final zero, whatever its prefix. Reports bad escapes.
pub fn string_bytes(session: &mut Session, token: Token, out: &mut Vec<u8>) {
    decode(session, token, Encoding::Plain, |unit| out.push(unit as u8));
}

/// The text between the quotes, and whether it is raw.
fn contents(spelling: &[u8]) -> (&[u8], bool) {
    let open = spelling.iter().position(|byte| b"'\"".contains(byte)).unwrap_or(0);
    let quoted = spelling.get(open + 1..spelling.len().saturating_sub(1)).unwrap_or_default();
    match quoted.iter().position(|&byte| byte == b'(').filter(|_| spelling[..open].ends_with(b"R")) {
        Some(delimiter) => (&quoted[delimiter + 1..quoted.len() - delimiter - 1], true),
        None => (quoted, false),
    }
}

/// Passes each code unit to `out`. False if it reported an error.
fn decode(session: &mut Session, token: Token, encoding: Encoding, mut out: impl FnMut(u32)) -> bool {
    let (mut rest, is_raw) = contents(session.names.bytes(token.name));
    let span = token.span();
    let mut is_valid = true;
    loop {
        let plain = if is_raw { None } else { memchr::memchr(b'\\', rest) }.unwrap_or(rest.len());
        if encoding.unit_bytes() == 1 {
            rest[..plain].iter().for_each(|&byte| out(byte.into()));
        } else {
            String::from_utf8_lossy(&rest[..plain]).chars().for_each(|it| encoding.encode(it, &mut out));
        }
        let [_, letter, after @ ..] = &rest[plain..] else { return is_valid };
        let (radix, digits, most) = match letter {
            b'0'..=b'7' => (8, &rest[plain + 1..], 3),
            b'x' => (16, after, usize::MAX),
            b'u' => (16, after, 4),
            b'U' => (16, after, 8),
            _ => {
                let known = b"abfnrtveE\\'\"?".iter().position(|known| known == letter);
                out(known.map_or(*letter, |index| b"\x07\x08\x0c\n\r\t\x0b\x1b\x1b\\'\"?"[index]).into());
                if known.is_none() {
                    let message = format!("unknown escape sequence '\\{}'", letter.escape_ascii());
                    session.diagnostics.warn(Warning::UnknownEscapeSequence, span, message);
                }
                rest = after;
                continue;
            }
        };
        let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (value, count) = values.fold((0u64, 0), |(value, count), digit| {
            (value.saturating_mul(radix.into()).saturating_add(digit.into()), count + 1)
        });
        rest = &digits[count..];
        let fault = if let b'u' | b'U' = letter {
            match char::from_u32(value as u32).filter(|_| count == most) {
                Some(character) => {
                    encoding.encode(character, &mut out);
                    continue;
                }
                None => "invalid universal character name",
            }
        } else if count == 0 {
            "'\\x' needs hexadecimal digits after it"
        } else if value >> (8 * encoding.unit_bytes()) != 0 {
            "escape sequence out of range"
        } else {
            out(value as u32);
            continue;
        };
        session.diagnostics.error(span, fault);
        is_valid = false;
    }
}

/// The text of a string literal with only `\"` and `\\` undone, as `_Pragma` reads it.
pub(crate) fn unquote(spelling: &[u8]) -> Vec<u8> {
    let (text, is_raw) = contents(spelling);
    let mut bytes = text.iter().copied().peekable();
    let mut unquoted = Vec::with_capacity(text.len());
    while let Some(byte) = bytes.next() {
        unquoted.push(bytes.next_if(|next| byte == b'\\' && !is_raw && matches!(next, b'\\' | b'"')).unwrap_or(byte));
    }
    unquoted
}

/// The string literal that stands for `text`.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}
