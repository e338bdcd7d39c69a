//! A run of instructions in SPIR-V's binary form.

use spirv::Op;

/// A result id.
pub type Id = u32;

/// An instruction's first word holds its length in 16 bits.
pub const MAX_INSTRUCTION_WORDS: usize = u16::MAX as usize;

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// The first instruction that was too long to encode.
    pub too_long: Option<Op>,
}

impl Section {
    #[inline(always)]
    pub fn add(&mut self, op: Op, operands: &[u32]) {
        self.add_joined(op, &[], operands);
    }

    /// Inlined, so that operands of a known number are stored and not copied by a call.
    #[inline(always)]
    pub fn add_joined(&mut self, op: Op, first: &[u32], rest: &[u32]) {
        let len = 1 + first.len() + rest.len();
        if len > MAX_INSTRUCTION_WORDS {
            self.too_long.get_or_insert(op);
        }
        self.words.reserve(len);
        self.words.push((len as u32) << 16 | op as u32);
        self.words.extend_from_slice(first);
        self.words.extend_from_slice(rest);
    }

    /// An instruction with a literal string among its operands.
    pub fn add_with_text(&mut self, op: Op, before: &[u32], text: &str, after: &[u32]) {
        let (whole, rest) = text.as_bytes().as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        let text = whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes));
        self.add_joined(op, before, &text.chain(after.iter().copied()).collect::<Vec<_>>());
    }

    /// Moves every instruction of `other` to the end of this section.
    pub fn append(&mut self, other: &mut Section) {
        self.words.append(&mut other.words);
        self.too_long = self.too_long.or(other.too_long.take());
    }
}
