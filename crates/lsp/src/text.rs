//! From the editor's lines and characters to bytes, and back.

use crate::protocol::{Change, Position};

/// What the editor counts as one character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    /// Each character of `line`, as its bytes and its width. A byte that is not UTF-8 is one character.
    fn characters(self, line: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let width = move |it: char| if self == Self::Utf8 { it.len_utf8() } else { it.len_utf16() };
        line.utf8_chunks().flat_map(move |chunk| {
            chunk
                .valid()
                .chars()
                .map(move |it| (it.len_utf8(), width(it)))
                .chain(chunk.invalid().iter().map(|_| (1, 1)))
        })
    }

    pub fn width(self, text: &[u8]) -> u32 {
        self.characters(text).map(|(_, width)| width as u32).sum()
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(self, text: &[u8], position: Position) -> usize {
        let Some(start) = oxcl_base::line_starts(text).nth(position.line as usize) else { return text.len() };
        let mut left = position.character as usize;
        let passed = self.characters(&text[start..line_end(text, start)]).map_while(|(bytes, width)| {
            left = left.checked_sub(width)?;
            Some(bytes)
        });
        start + passed.sum::<usize>()
    }

    pub fn apply(self, text: &mut String, change: Change) {
        let Some(range) = change.range else { return *text = change.text };
        let [start, end] = [range.start, range.end].map(|position| self.offset(text.as_bytes(), position));
        text.replace_range(start.min(end)..end.max(start), &change.text);
    }

    /// The compiler drops a byte-order mark, so blanks of the same width keep the first line's columns true.
    pub fn for_compiler(self, text: &str) -> Vec<u8> {
        const MARK: &str = "\u{feff}";
        match text.strip_prefix(MARK) {
            Some(rest) => (" ".repeat(self.width(MARK.as_bytes()) as usize) + rest).into_bytes(),
            None => text.into(),
        }
    }
}

pub fn line_start(text: &[u8], at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |found| found + 1)
}

pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |found| at + found)
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The word that holds or touches `at`. It may be empty.
pub fn word_at(text: &[u8], at: usize) -> std::ops::Range<usize> {
    let before = text[..at].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
    at - before..at + text[at..].iter().take_while(|&&byte| is_word_byte(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_code_units_and_stay_in_their_line() {
        let text = "a\r\né😀x\rlast".as_bytes();
        let at = |encoding: Encoding, line, character| encoding.offset(text, Position { line, character });
        assert_eq!([at(Encoding::Utf16, 1, 3), at(Encoding::Utf8, 1, 6)], [9, 9]);
        assert_eq!(at(Encoding::Utf16, 1, 2), 5, "inside a surrogate pair");
        assert_eq!([at(Encoding::Utf16, 0, 99), at(Encoding::Utf16, 2, 1), at(Encoding::Utf16, 9, 0)], [1, 12, 15]);
        assert_eq!(Encoding::Utf16.width(b"caf\xe9 \xe9\xe8"), 7);
    }
}
