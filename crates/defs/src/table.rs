//! The compiled form of definition files: strings, tuples of 16-bit numbers, and a hash table of names.
//!
//! Types, signatures, lists of signatures, conditions and meanings are all tuples whose numbers name strings or
//! other tuples. Equal tuples are stored once, so the hundred names that take `(gentype x)` share one list of
//! signatures. Nothing holds a pointer: a table in the executable needs no relocation and no start-up work.

use std::borrow::Cow;

use crate::Entry;

/// The number of a string or of a tuple.
pub(crate) type Id = u16;

/// Marks a free slot of the hash table.
pub(crate) const FREE: Id = Id::MAX;

#[derive(Clone, Debug)]
pub struct Table {
    /// String `i` is `text[text_bounds[i]..text_bounds[i + 1]]`.
    pub(crate) text: Cow<'static, str>,
    pub(crate) text_bounds: Cow<'static, [u32]>,
    /// Tuple `i` is `items[item_bounds[i]..item_bounds[i + 1]]`.
    pub(crate) items: Cow<'static, [Id]>,
    pub(crate) item_bounds: Cow<'static, [u32]>,
    /// Open addressing over a power of two of slots, each `FREE` or a tuple `(name, run...)`.
    pub(crate) slots: Cow<'static, [Id]>,
}

/// FNV-1a, because the machine that builds a table and the one that reads it must agree.
#[inline]
pub(crate) fn first_slot(name: &[u8], slots: usize) -> usize {
    let hash = name.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 16) as usize & (slots - 1)
}

impl Table {
    /// A table with no names.
    pub const EMPTY: Table = Table::from_static("", &[0], &[], &[0], &[FREE]);

    /// What the text of [`Table::to_rust`] calls.
    pub const fn from_static(
        text: &'static str,
        text_bounds: &'static [u32],
        items: &'static [u16],
        item_bounds: &'static [u32],
        slots: &'static [u16],
    ) -> Self {
        Self {
            text: Cow::Borrowed(text),
            text_bounds: Cow::Borrowed(text_bounds),
            items: Cow::Borrowed(items),
            item_bounds: Cow::Borrowed(item_bounds),
            slots: Cow::Borrowed(slots),
        }
    }

    /// A constant Rust expression for this table.
    pub fn to_rust(&self) -> String {
        let Self { text, text_bounds, items, item_bounds, slots } = self;
        format!("Table::from_static({text:?}, &{text_bounds:?}, &{items:?}, &{item_bounds:?}, &{slots:?})")
    }

    pub fn size_in_bytes(&self) -> usize {
        let Self { text, text_bounds, items, item_bounds, slots } = self;
        text.len() + 4 * (text_bounds.len() + item_bounds.len()) + 2 * (items.len() + slots.len())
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
        let id = usize::from(id);
        &self.text[self.text_bounds[id] as usize..self.text_bounds[id + 1] as usize]
    }

    #[inline]
    pub(crate) fn tuple(&self, id: Id) -> &[Id] {
        let id = usize::from(id);
        &self.items[self.item_bounds[id] as usize..self.item_bounds[id + 1] as usize]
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
