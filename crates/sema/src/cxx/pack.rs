//! Parameter packs (C++17 17.5.3).
//!
//! Only the `...` after a pattern shows that it is one. So the pattern is first parsed with a dependent placeholder
//! for each pack, which notes the packs that it names, and then once more for each element.

use oxcl_ast::{Argument, ExprId, Term};
use oxcl_base::{Name, Span, id};
use oxcl_preprocess::TokenKind as T;

use super::lookup::Found;
use crate::{
    Sema,
    scope::{Entity, Sort},
    tokens::{Cursor, Parse},
};

id!(pub(crate) struct PackId);

pub(crate) struct Pack {
    pub name: Name,
    pub elements: Vec<Element>,
    /// What the name means outside an expansion.
    pub placeholder: Entity,
}

#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub entity: Entity,
    /// It stands for any number of elements, as in a template whose arguments are not known.
    pub is_open: bool,
}

/// The start of something that may turn out to be a pattern.
#[derive(Clone, Copy)]
pub(super) struct PatternStart {
    cursor: Cursor,
    uses: usize,
    temporaries: usize,
}

impl Sema<'_, '_> {
    /// `sort` is `None` for a pack of types.
    pub(super) fn new_pack(&mut self, name: Name, sort: Option<Sort>, elements: Vec<Element>) -> Entity {
        let placeholder = self.unknown_entity(Term::Name(name), sort);
        Entity::Pack(self.cpp.packs.push_and_get_key(Pack { name, elements, placeholder }))
    }

    /// Replaces a pack that lookup found by the element that it stands for.
    pub(super) fn choose_element(&mut self, found: Found) -> Found {
        let Some(Entity::Pack(id)) = found.first() else { return found };
        let (pack, here) = (&self.cpp.packs[id], &mut self.cpp.here);
        here.pack_uses.push(id);
        let index = here.elements.iter().rev().find(|(expanded, _)| *expanded == id).and_then(|&(_, index)| index);
        Found::of(index.map_or(pack.placeholder, |index| pack.elements[index].entity))
    }

    /// The pack that `name` is, without counting as a use of it.
    pub(super) fn pack_named(&mut self, name: Name) -> Option<PackId> {
        let uses = self.cpp.here.pack_uses.len();
        self.lookup_entity(name);
        self.cpp.here.pack_uses.drain(uses..).next()
    }

    pub(super) fn pattern_start(&self) -> PatternStart {
        let here = &self.cpp.here;
        PatternStart { cursor: self.cursor(), uses: here.pack_uses.len(), temporaries: here.temporaries.len() }
    }

    pub(super) fn names_pack_since(&self, start: PatternStart) -> bool {
        self.cpp.here.pack_uses.len() > start.uses
    }

    /// Whether a pack that no expansion has reached yet has been named, so that what was parsed is only a trial.
    pub(super) fn names_placeholder_since(&self, start: PatternStart) -> bool {
        let here = &self.cpp.here;
        here.pack_uses[start.uses..].iter().any(|id| !here.elements.iter().any(|(expanded, _)| expanded == id))
    }

    /// Parses the pattern at `start` again for each element, telling `parse` whether that element is open.
    pub(super) fn expand(
        &mut self,
        start: PatternStart,
        at: Span,
        mut parse: impl FnMut(&mut Self, bool) -> Parse<()>,
    ) -> Parse<()> {
        let mut packs = self.cpp.here.pack_uses.split_off(start.uses);
        packs.sort();
        packs.dedup();
        self.cpp.here.temporaries.truncate(start.temporaries);
        let Some(&first) = packs.first() else {
            error!(self, at, "'...' has no parameter pack to expand");
            return Err(crate::tokens::SyntaxError);
        };
        let shape = |id: PackId| self.cpp.packs[id].elements.iter().map(|element| element.is_open);
        let rounds: Vec<(Option<usize>, bool)> = match packs.iter().find(|&&other| !shape(other).eq(shape(first))) {
            None => shape(first).enumerate().map(|(index, is_open)| (Some(index), is_open)).collect(),
            Some(_) if packs.iter().any(|&id| shape(id).any(|is_open| is_open)) => vec![(None, true)],
            Some(&other) => {
                let [(a, a_len), (b, b_len)] = [first, other].map(|id| (self.cpp.packs[id].name, shape(id).len()));
                error!(self, at, "the packs {} and {} differ in length: {a_len} and {b_len}", a, b);
                return Err(crate::tokens::SyntaxError);
            }
        };
        let (end, outer) = (self.cursor(), self.cpp.here.elements.len());
        for (index, is_open) in rounds {
            for &id in &packs {
                let only = matches!(self.cpp.packs[id].elements[..], [Element { is_open: true, .. }]).then_some(0);
                self.cpp.here.elements.push((id, index.or(only)));
            }
            self.cpp.path_cache = None;
            self.rewind(start.cursor);
            let parsed = parse(self, is_open);
            self.cpp.here.elements.truncate(outer);
            self.cpp.here.pack_uses.truncate(start.uses);
            parsed?;
        }
        self.rewind(end);
        Ok(())
    }

    /// One item of a list, or with `...` any number. `add` is told whether an item is itself still a pattern.
    pub(super) fn list_element<I>(
        &mut self,
        parse: impl Fn(&mut Self) -> Parse<I>,
        mut add: impl FnMut(&mut Self, I, bool),
    ) -> Parse<()> {
        let start = self.pattern_start();
        let item = parse(self)?;
        if !self.at(T::Ellipsis) {
            add(self, item, false);
            return Ok(());
        }
        let at = self.bump();
        self.expand(start, at, |this, is_open| parse(this).map(|item| add(this, item, is_open)))
    }

    /// An argument of a call, or an item of a braced list.
    pub(crate) fn expression_element(
        &mut self,
        parse: fn(&mut Self) -> Parse<ExprId>,
        out: &mut impl Extend<ExprId>,
    ) -> Parse<()> {
        self.list_element(parse, |this, item, is_open| {
            let item = if is_open {
                let pattern = this.as_argument(item);
                this.dependent_expr(Term::Expansion(pattern), this.span_of(item))
            } else {
                item
            };
            out.extend([item]);
        })
    }

    /// `argument...`.
    pub(super) fn expansion_of(&mut self, pattern: Argument) -> Argument {
        match pattern {
            Argument::Type(_) => Argument::Type(self.unit.types.dependent(Term::Expansion(pattern))),
            _ => Argument::Term(self.unit.types.intern_term(Term::Expansion(pattern))),
        }
    }

    /// At the end of a statement or a declaration, every pack must have been expanded, unless a lambda holds it.
    #[inline]
    pub(crate) fn refuse_unexpanded(&mut self, span: Span) {
        if !self.cpp.here.pack_uses.is_empty() && !self.in_lambda() {
            let id = self.cpp.here.pack_uses.swap_remove(0);
            self.cpp.here.pack_uses.clear();
            if self.cpp.here.elements.is_empty() {
                error!(self, span, "the parameter pack {} is not expanded", self.cpp.packs[id].name)
                    .help("add '...' after the pattern");
            }
        }
    }
}
