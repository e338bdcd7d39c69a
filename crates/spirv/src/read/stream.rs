//! Splits a binary into instructions, and an instruction into operands.

use spirv::{MAGIC_NUMBER, Op};

use super::{ReadError, Result};

const HEADER_WORDS: usize = 5;
/// SPIR-V's "Universal Limits". A module with more words than this may have as many ids as words.
const MAX_BOUND: usize = 4_194_303;
/// Far above any real module, and low enough that every id of the IR fits its 30 bits.
const MAX_BYTES: usize = 1 << 28;

/// A module whose header and instruction lengths are sound, and whose opcodes all exist.
pub struct Binary {
    words: Vec<u32>,
    pub bound: usize,
}

impl Binary {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let (whole, rest) = bytes.as_chunks();
        let decode = match whole.first() {
            Some(&magic) if magic == MAGIC_NUMBER.to_le_bytes() => u32::from_le_bytes,
            Some(&magic) if magic == MAGIC_NUMBER.to_be_bytes() => u32::from_be_bytes,
            _ => refuse!("it does not start with SPIR-V's magic number"),
        };
        if bytes.len() > MAX_BYTES {
            refuse!("it is larger than {} MiB", MAX_BYTES >> 20);
        }
        if !rest.is_empty() || whole.len() < HEADER_WORDS {
            refuse!("it is cut short");
        }
        let words: Vec<u32> = whole.iter().copied().map(decode).collect();
        let ([_, major, minor, _], bound) = (words[1].to_be_bytes(), words[3] as usize);
        if major != 1 || minor > 6 {
            refuse!("its version is {major}.{minor}, and only 1.0 to 1.6 are supported");
        }
        if bound > MAX_BOUND.max(words.len()) {
            refuse!("its bound on ids, {bound}, is above the limit of {MAX_BOUND}");
        }
        let mut at = HEADER_WORDS;
        while let Some(&first) = words.get(at) {
            let (len, opcode) = (first as usize >> 16, first & 0xffff);
            if len == 0 || at + len > words.len() {
                refuse!("the instruction at byte {} is cut short", 4 * at);
            }
            if Op::from_u32(opcode).is_none() {
                refuse!("the instruction at byte {} has the unknown opcode {opcode}", 4 * at);
            }
            at += len;
        }
        Ok(Self { words, bound })
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        let mut at = HEADER_WORDS;
        std::iter::from_fn(move || {
            let (&first, start) = (self.words.get(at)?, at);
            at += first as usize >> 16;
            let op = Op::from_u32(first & 0xffff)?;
            Some(Instruction { op, byte: 4 * start as u32, operands: &self.words[start + 1..at] })
        })
    }
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    byte: u32,
    pub operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// Calls `read`, and adds this instruction's place to its error.
    #[inline]
    pub fn read<T>(self, read: impl FnOnce(Op, Operands<'a>) -> Result<T>) -> Result<T> {
        read(self.op, Operands(self.operands))
            .map_err(|error| ReadError(format!("Op{:?} at byte {}: {}", self.op, self.byte, error.0)))
    }
}

/// The words of an instruction that are yet to be read.
#[derive(Clone, Copy)]
pub struct Operands<'a>(pub &'a [u32]);

impl Operands<'_> {
    #[inline]
    pub fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn word(&mut self) -> Result<u32> {
        self.words().map(|[word]| word)
    }

    #[inline]
    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let Some((&words, rest)) = self.0.split_first_chunk() else { refuse!("an operand is missing") };
        self.0 = rest;
        Ok(words)
    }

    /// A number of this many bits, in one word or two.
    pub fn number(&mut self, bits: u32) -> Result<u64> {
        let low = u64::from(self.word()?);
        Ok(if bits > 32 { low | u64::from(self.word()?) << 32 } else { low & ((1 << bits) - 1) })
    }

    pub fn text(&mut self) -> Result<String> {
        let bytes: Vec<u8> = self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        let Some(rest) = self.0.get(bytes.len() / 4 + 1..) else { refuse!("a string has no end") };
        self.0 = rest;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// A member of one of SPIR-V's enumerations, as in `known(Dim::from_u32, word)`.
pub fn known<T>(from_u32: fn(u32) -> Option<T>, word: u32) -> Result<T> {
    let name = || std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    from_u32(word).ok_or_else(|| ReadError(format!("{word} is no {}", name())))
}
