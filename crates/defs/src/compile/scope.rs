//! What the names that a file introduces stand for, group by group.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::variable::{Row, Variable};
use crate::table::Id;

#[derive(Clone)]
pub enum Binding<'s> {
    Variable(Variable),
    /// Each mention is a new variable with these rows, which are plain words.
    Set(Rc<[Row<'s>]>),
    Condition(Id),
}

#[derive(Default)]
pub struct Scope<'s> {
    bindings: FxHashMap<&'s str, Binding<'s>>,
    /// What each `bind` replaced.
    undo: Vec<(&'s str, Option<Binding<'s>>)>,
}

impl<'s> Scope<'s> {
    pub fn get(&self, name: &str) -> Option<&Binding<'s>> {
        self.bindings.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'s str> {
        self.bindings.keys().copied()
    }

    pub fn bind(&mut self, name: &'s str, binding: Binding<'s>) {
        self.undo.push((name, self.bindings.insert(name, binding)));
    }

    /// A mark to give to [`Scope::leave`].
    pub fn enter(&self) -> usize {
        self.undo.len()
    }

    pub fn leave(&mut self, mark: usize) {
        for (name, replaced) in self.undo.drain(mark..).rev() {
            match replaced {
                Some(binding) => self.bindings.insert(name, binding),
                None => self.bindings.remove(name),
            };
        }
    }
}
