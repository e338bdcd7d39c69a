//! The whole lexical grammar (C99 6.4), read through line splices and trigraphs.
//!
//! This is the plain, slow definition. The [lexer](crate::lexer) takes short cuts for the common tokens, and
//! comes here for the rest.

use crate::TokenKind::{self, *};

/// The token at some offset.
pub(crate) struct Scanned {
    pub kind: TokenKind,
    pub end: usize,
    /// Whether a punctuator is a digraph.
    pub is_alternative: bool,
}

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    static WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    WORD[byte as usize]
}

#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)
}

/// The punctuator that starts these bytes, and its length.
#[inline(always)]
pub(crate) fn punctuator(bytes: [u8; 4], cxx: bool) -> Option<(TokenKind, usize)> {
    Some(match bytes {
        [b'(', ..] => (LParen, 1),
        [b')', ..] => (RParen, 1),
        [b'[', ..] => (LBracket, 1),
        [b']', ..] => (RBracket, 1),
        [b'{', ..] => (LBrace, 1),
        [b'}', ..] => (RBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semi, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'.', b'.', b'.', _] => (Ellipsis, 3),
        [b'.', b'*', ..] if cxx => (DotStar, 2),
        [b'.', ..] => (Dot, 1),
        [b':', b':', ..] if cxx => (ColonColon, 2),
        [b':', ..] => (Colon, 1),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'+', b'=', ..] => (PlusEq, 2),
        [b'+', ..] => (Plus, 1),
        [b'-', b'>', b'*', _] if cxx => (ArrowStar, 3),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'-', b'=', ..] => (MinusEq, 2),
        [b'-', ..] => (Minus, 1),
        [b'*', b'=', ..] => (StarEq, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'=', ..] => (SlashEq, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b'=', ..] => (PercentEq, 2),
        [b'%', ..] => (Percent, 1),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'&', b'=', ..] => (AmpEq, 2),
        [b'&', ..] => (Amp, 1),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'|', b'=', ..] => (PipeEq, 2),
        [b'|', ..] => (Pipe, 1),
        [b'^', b'=', ..] => (CaretEq, 2),
        [b'^', ..] => (Caret, 1),
        [b'!', b'=', ..] => (BangEq, 2),
        [b'!', ..] => (Bang, 1),
        [b'=', b'=', ..] => (EqEq, 2),
        [b'=', ..] => (Eq, 1),
        [b'<', b'<', b'=', _] => (ShlEq, 3),
        [b'<', b'<', ..] => (Shl, 2),
        [b'<', b'=', ..] => (LessEq, 2),
        [b'<', ..] => (Less, 1),
        [b'>', b'>', b'=', _] => (ShrEq, 3),
        [b'>', b'>', ..] => (Shr, 2),
        [b'>', b'=', ..] => (GreaterEq, 2),
        [b'>', ..] => (Greater, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}

fn digraph(bytes: [u8; 4], cxx: bool) -> Option<(TokenKind, usize)> {
    Some(match bytes {
        // C++17 [lex.pptoken]: `A<::B>` holds no digraph.
        [b'<', b':', b':', next] if cxx && !matches!(next, b':' | b'>') => return None,
        [b'<', b':', ..] => (LBracket, 2),
        [b':', b'>', ..] => (RBracket, 2),
        [b'<', b'%', ..] => (LBrace, 2),
        [b'%', b'>', ..] => (RBrace, 2),
        [b'%', b':', b'%', b':'] => (HashHash, 4),
        [b'%', b':', ..] => (Hash, 2),
        _ => return None,
    })
}

/// The operator that a word stands for in C++.
pub(crate) fn named_operator(word: &[u8]) -> Option<TokenKind> {
    Some(match word {
        b"and" => AmpAmp,
        b"and_eq" => AmpEq,
        b"bitand" => Amp,
        b"bitor" => Pipe,
        b"compl" => Tilde,
        b"not" => Bang,
        b"not_eq" => BangEq,
        b"or" => PipePipe,
        b"or_eq" => PipeEq,
        b"xor" => Caret,
        b"xor_eq" => CaretEq,
        _ => return None,
    })
}

/// A text, read as the characters that are left after translation phase 2.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    pub text: &'a [u8],
    pub cxx: bool,
}

impl Scanner<'_> {
    /// The character that the trigraph at `at` stands for. C++17 has none.
    pub fn trigraph(self, at: usize) -> Option<u8> {
        let [b'?', b'?', third, ..] = *self.text.get(at..)? else { return None };
        b"=/'()!<>-".iter().position(|&known| known == third && !self.cxx).map(|index| b"#\\^[]|{}~"[index])
    }

    /// The offset after the line splice at `at`. As in GCC and clang, blanks may follow the backslash.
    #[inline]
    pub fn splice(self, at: usize) -> Option<usize> {
        let mut end = match self.text.get(at)? {
            b'\\' => at + 1,
            b'?' if self.trigraph(at) == Some(b'\\') => at + 3,
            _ => return None,
        };
        while is_blank(*self.text.get(end)?) {
            end += 1;
        }
        match self.text[end..] {
            [b'\r', b'\n', ..] => Some(end + 2),
            [b'\n' | b'\r', ..] => Some(end + 1),
            _ => None,
        }
    }

    /// Where the splice starts, if the line break at `at` belongs to one.
    #[inline]
    pub fn splice_before(self, at: usize) -> Option<usize> {
        let mut end = at - usize::from(self.text[at] == b'\n' && at > 0 && self.text[at - 1] == b'\r');
        while is_blank(self.text[end.checked_sub(1)?]) {
            end -= 1;
        }
        match self.text[..end] {
            [.., b'\\'] => Some(end - 1),
            [.., b'?', b'?', b'/'] if !self.cxx => Some(end - 3),
            _ => None,
        }
    }

    /// The character at `at`, and the offset after it.
    #[inline]
    pub fn next(self, mut at: usize) -> Option<(u8, usize)> {
        while let Some(end) = self.splice(at) {
            at = end;
        }
        let byte = *self.text.get(at)?;
        Some(self.trigraph(at).map_or((byte, at + 1), |byte| (byte, at + 3)))
    }

    /// The offset after the character at `at`, if `accept` takes it.
    fn eat(self, at: usize, accept: impl Fn(u8) -> bool) -> Option<usize> {
        self.next(at).filter(|&(byte, _)| accept(byte)).map(|(_, end)| end)
    }

    /// The characters from `at` to `end`.
    pub fn clean(self, mut at: usize, end: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(end - at);
        while let Some((byte, after)) = self.next(at).filter(|&(_, after)| after <= end) {
            bytes.push(byte);
            at = after;
        }
        bytes
    }

    /// The character outside ASCII at `at`, written in UTF-8 or as a universal character name.
    pub fn extended_char(self, at: usize) -> Option<(char, usize)> {
        match self.next(at)? {
            (b'\\', after) => {
                let (marker, mut end) = self.next(after).filter(|(marker, _)| matches!(marker, b'u' | b'U'))?;
                let mut code = 0;
                for _ in 0..if marker == b'u' { 4 } else { 8 } {
                    let (digit, after) = self.next(end)?;
                    (code, end) = (code << 4 | char::from(digit).to_digit(16)?, after);
                }
                char::from_u32(code).filter(|it| !it.is_ascii()).map(|it| (it, end))
            }
            (0x80.., after) => {
                let bytes = &self.text[after - 1..self.text.len().min(after + 3)];
                let decoded = bytes.utf8_chunks().next()?.valid().chars().next()?;
                Some((decoded, after - 1 + decoded.len_utf8()))
            }
            _ => None,
        }
    }

    fn word_char(self, at: usize) -> Option<usize> {
        let extended = || self.extended_char(at).filter(|(it, _)| it.is_alphanumeric()).map(|(_, end)| end);
        self.eat(at, is_word_byte).or_else(extended)
    }

    /// The token at `at`, where there is no white space or comment.
    pub fn token(self, at: usize) -> Scanned {
        let plain = |(kind, end)| Scanned { kind, end, is_alternative: false };
        let Some((first, after)) = self.next(at) else { return plain((Eof, at)) };
        if first.is_ascii_digit() || first == b'.' && self.eat(after, |it| it.is_ascii_digit()).is_some() {
            return plain((Number, self.number_end(after)));
        }
        if self.word_char(at).is_some() {
            return plain(self.word(at));
        }
        if let b'"' | b'\'' = first {
            return plain(self.quoted(first, after));
        }
        let (mut bytes, mut ends, mut end) = ([0; 4], [after; 4], at);
        for (byte, byte_end) in bytes.iter_mut().zip(&mut ends) {
            let Some(next) = self.next(end) else { break };
            (*byte, end) = next;
            *byte_end = end;
        }
        let alternative = digraph(bytes, self.cxx);
        match alternative.or_else(|| punctuator(bytes, self.cxx)) {
            Some((kind, len)) => Scanned { kind, end: ends[len - 1], is_alternative: alternative.is_some() },
            None => plain((Unknown, self.extended_char(at).map_or(after, |(_, end)| end))),
        }
    }

    fn number_end(self, mut at: usize) -> usize {
        loop {
            at = match self.next(at) {
                Some((b'e' | b'E' | b'p' | b'P', end)) => self.eat(end, |it| matches!(it, b'+' | b'-')).unwrap_or(end),
                Some((b'.', end)) => end,
                Some((b'\'', end)) if self.cxx && self.eat(end, is_word_byte).is_some() => end,
                _ => match self.word_char(at) {
                    Some(end) => end,
                    None => return at,
                },
            };
        }
    }

    /// An identifier, or a literal with a prefix.
    fn word(self, start: usize) -> (TokenKind, usize) {
        let mut end = start;
        while let Some(after) = self.word_char(end) {
            end = after;
        }
        let Some((quote @ (b'"' | b'\''), after)) = self.next(end) else { return (Ident, end) };
        match &*self.clean(start, end) {
            b"L" => self.quoted(quote, after),
            b"u" | b"U" | b"u8" if self.cxx => self.quoted(quote, after),
            b"R" | b"LR" | b"uR" | b"UR" | b"u8R" if self.cxx && quote == b'"' => self.raw_string(after),
            _ => (Ident, end),
        }
    }

    fn quoted(self, quote: u8, mut at: usize) -> (TokenKind, usize) {
        loop {
            at = match self.next(at) {
                None | Some((b'\n' | b'\r', _)) => return (Unknown, at),
                Some((b'\\', end)) => self.eat(end, |it| !matches!(it, b'\n' | b'\r')).unwrap_or(end),
                Some((byte, end)) if byte == quote => return (if quote == b'"' { Str } else { Char }, end),
                Some((_, end)) => end,
            };
        }
    }

    fn raw_string(self, at: usize) -> (TokenKind, usize) {
        const LONGEST_DELIMITER: usize = 16;
        let rest = &self.text[at..];
        let ends_delimiter = |byte: &u8| !byte.is_ascii_graphic() || b"()\\".contains(byte);
        let open = rest.iter().take(LONGEST_DELIMITER + 1).position(ends_delimiter);
        let Some(open) = open.filter(|&open| rest[open] == b'(') else { return (Unknown, at) };
        let close = [b")", &rest[..open], b"\""].concat();
        memchr::memmem::find(rest, &close).map_or((Unknown, self.text.len()), |found| (Str, at + found + close.len()))
    }

    /// If a comment starts at `at`: the offset after it, or `Err` if it never ends.
    pub fn comment(self, at: usize) -> Option<Result<usize, ()>> {
        match self.next(at + 1)? {
            (b'/', body) => Some(Ok(self.line_end(body))),
            (b'*', body) => Some(self.block_comment_end(body).ok_or(())),
            _ => None,
        }
    }

    /// The first line break from `at` that is no part of a splice, or the end of the text.
    pub fn line_end(self, at: usize) -> usize {
        let mut breaks = memchr::memchr2_iter(b'\n', b'\r', &self.text[at..]).map(|found| at + found);
        breaks.find(|&found| self.splice_before(found).is_none()).unwrap_or(self.text.len())
    }

    fn block_comment_end(self, body: usize) -> Option<usize> {
        let closes = |&slash: &usize| {
            let mut end = slash;
            while end > body && matches!(self.text[end - 1], b'\n' | b'\r') {
                let Some(start) = self.splice_before(end - 1) else { return false };
                end = start;
            }
            end > body && self.text[end - 1] == b'*'
        };
        memchr::memchr_iter(b'/', &self.text[body..]).map(|found| body + found).find(closes).map(|slash| slash + 1)
    }
}
