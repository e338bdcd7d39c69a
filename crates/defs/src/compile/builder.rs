//! Adds to a table, storing equal strings and equal tuples once.

use rustc_hash::FxHashMap;

use crate::{
    condition::tag,
    table::{FREE, Id, Table, first_slot},
};

pub struct Builder {
    /// Complete but for its hash table, which `finish` rebuilds.
    pub table: Table,
    strings: FxHashMap<Box<str>, Id>,
    tuples: FxHashMap<Box<[Id]>, Id>,
    /// The runs of each name that has gained any.
    runs: FxHashMap<Id, Vec<Id>>,
}

/// The table has no number left for a string or a tuple.
pub struct Full;

impl Builder {
    pub fn new(table: Table) -> Self {
        // Definitions are compared by their numbers, so what the table holds must keep the number that it has.
        let strings = table.strings.ids().map(|id| (table.string(id).into(), id)).collect();
        let tuples = table.tuples.ids().map(|id| (table.tuple(id).into(), id)).collect();
        let entries = table.slots.iter().filter(|&&id| id != FREE).map(|&id| table.tuple(id));
        let runs = entries.map(|entry| (entry[0], entry[1..].to_vec())).collect();
        Self { table, strings, tuples, runs }
    }

    pub fn string(&mut self, text: &str) -> Result<Id, Full> {
        if let Some(&id) = self.strings.get(text) {
            return Ok(id);
        }
        self.table.text.to_mut().push_str(text);
        let id = self.table.strings.push(self.table.text.len()).ok_or(Full)?;
        self.strings.insert(text.into(), id);
        Ok(id)
    }

    pub fn tuple(&mut self, items: &[Id]) -> Result<Id, Full> {
        if let Some(&id) = self.tuples.get(items) {
            return Ok(id);
        }
        self.table.items.to_mut().extend(items);
        let id = self.table.tuples.push(self.table.items.len()).ok_or(Full)?;
        self.tuples.insert(items.into(), id);
        Ok(id)
    }

    /// The conditions `parts` joined by `tag::ALL` or `tag::ANY`, in a form that makes equal conditions equal.
    pub fn join(&mut self, joint: Id, parts: &[Id]) -> Result<Id, Full> {
        let mut flat = Vec::new();
        for &part in parts {
            match self.table.tuple(part) {
                [first, inner @ ..] if *first == joint => flat.extend(inner),
                _ => flat.push(part),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        if let [only] = flat[..] {
            return Ok(only);
        }
        flat.insert(0, joint);
        self.tuple(&flat)
    }

    pub fn negate(&mut self, condition: Id) -> Result<Id, Full> {
        let tuple = self.table.tuple(condition).to_vec();
        // Each tag's opposite differs from it in the lowest bit.
        let opposite = tuple[0] ^ 1;
        if !matches!(opposite, tag::ALL | tag::ANY) {
            return self.tuple(&[opposite, tuple[1]]);
        }
        let parts = tuple[1..].iter().map(|&part| self.negate(part)).collect::<Result<Vec<_>, _>>()?;
        self.join(opposite, &parts)
    }

    /// The runs of `name` so far.
    pub fn runs(&self, name: &str) -> impl Iterator<Item = &[Id]> {
        let runs = self.strings.get(name).and_then(|name| self.runs.get(name));
        runs.into_iter().flatten().map(|&run| self.table.tuple(run))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.runs.keys().map(|&name| self.table.string(name))
    }

    pub fn add_run(&mut self, name: &str, run: &[Id]) -> Result<(), Full> {
        let (name, run) = (self.string(name)?, self.tuple(run)?);
        self.runs.entry(name).or_default().push(run);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Table, Full> {
        let mut entries: Vec<_> = std::mem::take(&mut self.runs).into_iter().collect();
        entries.sort_unstable();
        // Most look-ups miss, and with so many free slots most misses end at the first.
        let mut slots = vec![FREE; (2 * entries.len() + 1).next_power_of_two()];
        for (name, mut tuple) in entries {
            tuple.insert(0, name);
            let mut slot = first_slot(self.table.string(name).as_bytes(), slots.len());
            while slots[slot] != FREE {
                slot = (slot + 1) & (slots.len() - 1);
            }
            slots[slot] = self.tuple(&tuple)?;
        }
        self.table.slots = slots.into();
        Ok(self.table)
    }
}
