//! Interned spellings of identifiers and literals.

use std::{borrow::Cow, hash::Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

crate::id!(
    /// An interned spelling. Names are dense, so a table keyed on them is a vector: see [`NameMap`].
    pub struct Name
);

impl Name {
    /// The empty spelling, which unnamed things carry.
    pub const EMPTY: Name = Name::new(0);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

/// The interner. Spellings are bytes, because a string literal need not be UTF-8.
pub struct Names {
    bytes: Vec<u8>,
    /// Name `i` is `bytes[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Name>,
    /// The short words met last, by hash. Nearly every token of a source is found here, with two comparisons.
    recent: Box<[(ShortWord, Name); RECENT]>,
}

/// Up to 16 bytes, none of them zero, in little-endian order and padded with zeros.
pub type ShortWord = [u64; 2];

const RECENT: usize = 512;

impl Default for Names {
    fn default() -> Self {
        let recent = Box::new([([0; 2], Name::EMPTY); RECENT]);
        let mut names = Self { bytes: Vec::new(), bounds: vec![0], table: HashTable::with_capacity(800), recent };
        names.intern(b"");
        names
    }
}

#[inline]
fn hash(spelling: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(spelling);
    hasher.finish()
}

#[inline]
fn slice<'a>(bytes: &'a [u8], bounds: &[u32], name: Name) -> &'a [u8] {
    &bytes[bounds[name.index()] as usize..bounds[name.index() + 1] as usize]
}

impl Names {
    #[inline]
    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        self.find(spelling).unwrap_or_else(|| self.add(spelling))
    }

    /// As [`intern`](Self::intern), for a spelling that the caller has already loaded as `word`.
    #[inline(always)]
    pub fn intern_short(&mut self, word: ShortWord, spelling: &[u8]) -> Name {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let slot = ((word[0] ^ word[1].rotate_left(29)).wrapping_mul(GOLDEN_RATIO) >> (64 - RECENT.ilog2())) as usize;
        let (known, name) = self.recent[slot];
        if (known[0] ^ word[0]) | (known[1] ^ word[1]) == 0 { name } else { self.remember(slot, word, spelling) }
    }

    #[inline(never)]
    fn remember(&mut self, slot: usize, word: ShortWord, spelling: &[u8]) -> Name {
        let name = self.intern(spelling);
        self.recent[slot] = (word, name);
        name
    }

    /// The name with this spelling, if it has been interned.
    #[inline]
    pub fn find(&self, spelling: &[u8]) -> Option<Name> {
        self.table.find(hash(spelling), |&name| self.bytes(name) == spelling).copied()
    }

    fn add(&mut self, spelling: &[u8]) -> Name {
        let name = Name::new(self.bounds.len() - 1);
        self.bytes.extend_from_slice(spelling);
        self.bounds.push(self.bytes.len() as u32);
        self.table.insert_unique(hash(spelling), name, |&old| hash(slice(&self.bytes, &self.bounds, old)));
        name
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        slice(&self.bytes, &self.bounds, name)
    }

    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }
}

/// A table with a value for every name: the default until one is set.
#[derive(Default)]
pub struct NameMap<T>(Vec<T>);

impl<T: Copy + Default> NameMap<T> {
    #[inline]
    pub fn get(&self, name: Name) -> T {
        self.0.get(name.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn get_mut(&mut self, name: Name) -> &mut T {
        if name.index() >= self.0.len() {
            self.0.resize(name.index() + 64, T::default());
        }
        &mut self.0[name.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, T)> + '_ {
        self.0.iter().enumerate().map(|(index, &value)| (Name::new(index), value))
    }
}
