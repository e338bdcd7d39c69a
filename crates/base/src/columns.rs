//! Counts the characters in any part of a text without reading it again, so a very long line costs no more.

use std::ops::Range;

/// The characters of a text that take several bytes. A byte that is not UTF-8 is one character.
pub struct WideCharacters(Vec<Surplus>);

/// How many more bytes than characters, and than UTF-16 units, the text has up to `end`.
#[derive(Clone, Copy, Default)]
struct Surplus {
    end: u32,
    over_characters: u32,
    over_utf16: u32,
}

impl WideCharacters {
    pub fn new(text: &[u8]) -> Self {
        let (mut found, mut so_far, mut start) = (Vec::new(), Surplus::default(), 0);
        for chunk in text.utf8_chunks() {
            if !chunk.valid().is_ascii() {
                for (at, wide) in chunk.valid().char_indices().filter(|(_, it)| !it.is_ascii()) {
                    so_far.end = (start + at + wide.len_utf8()) as u32;
                    so_far.over_characters += wide.len_utf8() as u32 - 1;
                    so_far.over_utf16 += (wide.len_utf8() - wide.len_utf16()) as u32;
                    found.push(so_far);
                }
            }
            start += chunk.valid().len() + chunk.invalid().len();
        }
        Self(found)
    }

    pub fn characters(&self, bytes: Range<u32>) -> u32 {
        let before = |offset| offset - self.surplus(offset).over_characters;
        before(bytes.end).saturating_sub(before(bytes.start))
    }

    pub fn utf16_units(&self, bytes: Range<u32>) -> u32 {
        let before = |offset| offset - self.surplus(offset).over_utf16;
        before(bytes.end).saturating_sub(before(bytes.start))
    }

    fn surplus(&self, offset: u32) -> Surplus {
        self.0[..self.0.partition_point(|it| it.end <= offset)].last().copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_counts_as_its_own_text_does() {
        let text = "aé\n€b😀😀c";
        let wide = WideCharacters::new(text.as_bytes());
        for start in 0..=text.len() {
            for (end, part) in (start..=text.len()).filter_map(|end| Some((end, text.get(start..end)?))) {
                let bytes = start as u32..end as u32;
                assert_eq!(wide.characters(bytes.clone()) as usize, part.chars().count(), "{part}");
                assert_eq!(wide.utf16_units(bytes) as usize, part.encode_utf16().count(), "{part}");
            }
        }
    }

    #[test]
    fn a_latin_1_byte_is_one_character() {
        assert_eq!(WideCharacters::new(b"\xe9\xa9 \xc3\xa9x").characters(0..6), 5);
    }
}
