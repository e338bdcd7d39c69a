//! The compiled form of definition files: strings, tuples of 16-bit numbers, and a hash table of names.
//!
//! Types, signatures, lists of signatures, conditions and meanings are all tuples whose numbers name strings or
//! other tuples. Equal tuples are stored once, so the hundred names that take `(gentype x)` share one list of
//! signatures. Nothing holds a pointer: a table in the executable needs no relocation and no start-up work.

use std::{borrow::Cow, ops::Range};

use crate::Entry;

/// The number of a string or of a tuple.
pub(crate) type Id = u16;

/// Marks a free slot of the hash table.
pub(crate) const FREE: Id = Id::MAX;

#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) text: Cow<'static, str>,
    pub(crate) strings: Bounds,
    pub(crate) items: Cow<'static, [Id]>,
    pub(crate) tuples: Bounds,
    /// Open addressing over a power of two of slots, each `FREE` or a tuple `(name, run...)`.
    pub(crate) slots: Cow<'static, [Id]>,
}

/// Where each string lies in the text, or each tuple in the items: ascending offsets, in 16 bits each.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    low_halves: Cow<'static, [u16]>,
    /// For each further 65,536, the index of the first offset that reaches it.
    carries: Cow<'static, [u16]>,
}

impl Bounds {
    const fn from_static([low_halves, carries]: [&'static [u16]; 2]) -> Self {
        Self { low_halves: Cow::Borrowed(low_halves), carries: Cow::Borrowed(carries) }
    }

    #[inline]
    fn range(&self, id: Id) -> Range<usize> {
        let offset = |index: Id| {
            self.carries.partition_point(|&carry| carry <= index) << 16
                | usize::from(self.low_halves[usize::from(index)])
        };
        offset(id)..offset(id + 1)
    }

    pub fn ids(&self) -> Range<Id> {
        0..(self.low_halves.len() - 1) as Id
    }

    /// Adds a range up to `end`, unless there is no number left for it.
    pub fn push(&mut self, end: usize) -> Option<Id> {
        let index = Id::try_from(self.low_halves.len()).ok()?;
        self.carries.to_mut().resize(end >> 16, index);
        self.low_halves.to_mut().push(end as u16);
        Some(index - 1)
    }

    fn parts(&self) -> [&[u16]; 2] {
        [&self.low_halves, &self.carries]
    }
}

/// FNV-1a, because the machine that builds a table and the one that reads it must agree.
#[inline]
pub(crate) fn first_slot(name: &[u8], slots: usize) -> usize {
    let hash = name.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 16) as usize & (slots - 1)
}

impl Table {
    /// A table with no names.
    pub const EMPTY: Table = Table::from_static("", [&[0], &[]], &[], [&[0], &[]], &[FREE]);

    /// What the text of [`Table::to_rust`] calls.
    pub const fn from_static(
        text: &'static str,
        strings: [&'static [u16]; 2],
        items: &'static [u16],
        tuples: [&'static [u16]; 2],
        slots: &'static [u16],
    ) -> Self {
        Self {
            text: Cow::Borrowed(text),
            strings: Bounds::from_static(strings),
            items: Cow::Borrowed(items),
            tuples: Bounds::from_static(tuples),
            slots: Cow::Borrowed(slots),
        }
    }

    /// A constant Rust expression for this table.
    pub fn to_rust(&self) -> String {
        let Self { text, items, slots, .. } = self;
        let [strings, tuples] =
            [&self.strings, &self.tuples].map(Bounds::parts).map(|[a, b]| format!("[&{a:?}, &{b:?}]"));
        format!("Table::from_static({text:?}, {strings}, &{items:?}, {tuples}, &{slots:?})")
    }

    pub fn size_in_bytes(&self) -> usize {
        let arrays = [self.strings.parts(), self.tuples.parts(), [&self.items, &self.slots]];
        self.text.len() + arrays.into_iter().flatten().map(size_of_val).sum::<usize>()
    }

    /// Everything called `name`, whether or not a given compilation has it.
    #[inline]
    pub fn lookup(&self, name: &[u8]) -> Option<Entry<'_>> {
        let mut slot = first_slot(name, self.slots.len());
        while self.slots[slot] != FREE {
            let tuple = self.tuple(self.slots[slot]);
            if self.string(tuple[0]).as_bytes() == name {
                return Some(Entry::new(self, tuple));
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        None
    }

    /// Every name, in no useful order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.slots.iter().filter(|&&id| id != FREE).map(|&id| Entry::new(self, self.tuple(id)))
    }

    #[inline]
    pub(crate) fn string(&self, id: Id) -> &str {
        &self.text[self.strings.range(id)]
    }

    #[inline]
    pub(crate) fn tuple(&self, id: Id) -> &[Id] {
        &self.items[self.tuples.range(id)]
    }
}

/// Declares a field-less enum whose variants have a spelling in definition files and a number in tables.
macro_rules! spelled {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &[$name] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }

            pub(crate) fn decode(number: $crate::table::Id) -> Self {
                Self::ALL[usize::from(number)]
            }
        }
    };
}
pub(crate) use spelled;
