//! Passing over inactive text without making tokens of it.
//!
//! Only a line with a `#` can be a directive, and only one with a `/` can open a comment that hides a directive.
//! A vector search finds those lines; nothing else is looked at.

use crate::{
    TokenFlags, TokenKind,
    lexer::Lexer,
    scan::{Scanner, is_word_byte},
};

impl Lexer {
    /// From the end of a line, moves past the `#` of the next directive. False if there is none.
    pub fn skip_to_directive(&mut self) -> bool {
        self.in_directive = false;
        let is_plain = *self.has_plain_directives.get_or_insert_with(|| has_plain_directives(&self.text));
        loop {
            if is_plain {
                self.at = self.next_line_of_interest();
            }
            self.skip_trivia(None);
            let Some((first, after)) = self.scanner().next(self.at) else { return false };
            if first == b'#' && !matches!(self.text.get(after), Some(b'#' | b'\\' | b'?')) {
                self.enter_directive(after);
                return true;
            }
            if let b'#' | b'%' = first {
                let scanned = self.scanner().token(self.at);
                if scanned.kind == TokenKind::Hash {
                    self.enter_directive(scanned.end);
                    return true;
                }
            }
            self.skip_line();
        }
    }

    fn enter_directive(&mut self, after_hash: usize) {
        (self.at, self.in_directive, self.spacing) = (after_hash, true, TokenFlags::empty());
    }

    fn next_line_of_interest(&self) -> usize {
        let rest = &self.text[self.at..];
        // A raw string can hide a directive too.
        let found = if self.cxx { memchr::memchr3(b'#', b'/', b'"', rest) } else { memchr::memchr2(b'#', b'/', rest) };
        let Some(found) = found else { return self.text.len() };
        let is_break = |&at: &usize| matches!(self.text[at], b'\n' | b'\r');
        let mut breaks = (self.at..self.at + found).rev().filter(is_break);
        breaks.find(|&at| self.scanner().splice_before(at).is_none()).unwrap_or(self.at)
    }

    /// Moves to the line break that ends this line, past splices and comments.
    pub fn skip_line(&mut self) {
        let scanner = Scanner { text: &self.text, cxx: self.cxx };
        let mut at = self.at;
        loop {
            let is_special = |byte: &u8| matches!(byte, b'\n' | b'\r' | b'/' | b'"' | b'\'' | b'\\' | b'?');
            let from = at;
            at = scanner.text[at..].iter().position(is_special).map_or(scanner.text.len(), |found| at + found);
            at = match scanner.text.get(at) {
                None | Some(b'\n' | b'\r') => break,
                Some(b'/') => scanner.comment(at).map_or(at + 1, |end| end.unwrap_or(scanner.text.len())),
                Some(b'"' | b'\'') => {
                    // A word before the quote may make it a raw string or a digit separator.
                    let word = scanner.text[from..at].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
                    scanner.token(at - word).end
                }
                Some(_) => scanner.splice(at).unwrap_or(at + if scanner.trigraph(at).is_some() { 3 } else { 1 }),
            };
        }
        self.at = at;
    }

    /// The word that names a directive, unless a splice may continue it.
    pub fn directive_word(&mut self) -> Option<&[u8]> {
        self.skip_trivia(None);
        let start = self.at;
        let end = start + self.text[start..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        if matches!(self.text.get(end), Some(b'\\' | b'?')) {
            return None;
        }
        Some(&self.text[start..end])
    }
}

/// Whether the text is free of `%:` and `??=`, the other spellings of `#`.
fn has_plain_directives(text: &[u8]) -> bool {
    let may_be_hash = |at: usize| matches!(text[at..], [b'%', b':' | b'\\' | b'?', ..] | [b'?', b'?', b'=', ..]);
    !memchr::memchr2_iter(b'%', b'?', text).any(may_be_hash)
}
