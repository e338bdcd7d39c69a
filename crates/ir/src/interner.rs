//! An arena that holds each distinct item once, so that ids compare as their items do.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use oxcl_base::Arena;
use rustc_hash::FxBuildHasher;

#[derive(Clone)]
pub(crate) struct Interner<Id, T> {
    pub items: Arena<Id, T>,
    table: HashTable<Id>,
}

impl<Id, T> Default for Interner<Id, T> {
    fn default() -> Self {
        Self { items: Arena::new(), table: HashTable::new() }
    }
}

impl<Id: Copy + From<usize>, T: Eq + Hash> Interner<Id, T>
where
    usize: From<Id>,
{
    #[inline]
    pub fn intern(&mut self, item: T) -> Id {
        let Self { items, table } = self;
        let hash = FxBuildHasher.hash_one(&item);
        if let Some(&id) = table.find(hash, |&id| items[id] == item) {
            return id;
        }
        let id = items.push_and_get_key(item);
        table.insert_unique(hash, id, |&old| FxBuildHasher.hash_one(&items[old]));
        id
    }
}
