//! What each name means in each scope.
//!
//! Every name points at its newest binding, which points at the one before. Finding a name is one load, and
//! leaving a scope undoes its bindings.

use oxcl_ast::{FunctionId, QualType, VarId};
use oxcl_base::{Arena, Name, NameMap, Span, id};

use crate::builtin::FamilyId;

id!(pub(crate) struct ScopeId);
id!(pub(crate) struct BindingId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entity {
    Var(VarId),
    Function(FunctionId),
    Type(QualType),
    Enumerator {
        ty: QualType,
        value: u64,
    },
    /// The overloads of a builtin function.
    Family(FamilyId),
}

/// C keeps the tags of structs, unions and enumerations apart from other names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NameKind {
    Ordinary,
    Tag,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub entity: Entity,
    pub span: Span,
    pub scope: ScopeId,
    name: Name,
    kind: NameKind,
    /// The binding that this one hides or, in the same scope, overloads.
    older: Option<BindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    File,
    Prototype,
    /// The parameters and the outermost block of a function.
    Function,
    Block,
}

struct Scope {
    kind: ScopeKind,
    first_binding: usize,
}

pub(crate) struct Scopes {
    scopes: Arena<ScopeId, Scope>,
    bindings: Arena<BindingId, Binding>,
    newest: [NameMap<Option<BindingId>>; 2],
    current: ScopeId,
    /// Functions and `extern` variables that were first declared in a block, for later declarations to find.
    pub hidden_externals: rustc_hash::FxHashMap<Name, Entity>,
    /// The names whose declarations were lost to an error, so that their being undeclared is no news.
    pub lost: rustc_hash::FxHashSet<Name>,
}

impl Default for Scopes {
    fn default() -> Self {
        let scopes = Arena::from(vec![Scope { kind: ScopeKind::File, first_binding: 0 }]);
        let (bindings, newest, hidden_externals, lost) = Default::default();
        Self { scopes, bindings, newest, current: Self::FILE, hidden_externals, lost }
    }
}

impl Scopes {
    pub const FILE: ScopeId = ScopeId::new(0);

    #[inline]
    pub fn current(&self) -> ScopeId {
        self.current
    }

    #[inline]
    pub fn kind(&self) -> ScopeKind {
        self.scopes[self.current].kind
    }

    #[inline]
    pub fn at_file_scope(&self) -> bool {
        self.current == Self::FILE
    }

    /// Returns the scope to give to `leave_to`.
    #[inline]
    pub fn enter(&mut self, kind: ScopeKind) -> ScopeId {
        let scope = self.scopes.push_and_get_key(Scope { kind, first_binding: self.bindings.len() });
        std::mem::replace(&mut self.current, scope)
    }

    /// Leaves every scope inside `outer`.
    #[inline]
    pub fn leave_to(&mut self, outer: ScopeId) {
        let Some(inner) = self.scopes.raw.get(outer.index() + 1) else { return };
        for binding in self.bindings.raw.drain(inner.first_binding..).rev() {
            *self.newest[binding.kind as usize].get_mut(binding.name) = binding.older;
        }
        self.scopes.truncate(outer.index() + 1);
        self.current = outer;
    }

    #[inline]
    pub fn declare(&mut self, kind: NameKind, name: Name, span: Span, entity: Entity) {
        let older = self.newest[kind as usize].get_mut(name).replace(self.bindings.next_key());
        self.bindings.push(Binding { entity, span, scope: self.current, name, kind, older });
    }

    /// The innermost binding of `name`.
    #[inline]
    pub fn find(&self, kind: NameKind, name: Name) -> Option<&Binding> {
        self.newest[kind as usize].get(name).map(|id| &self.bindings[id])
    }

    /// The newest binding of `name` in the current scope.
    #[inline]
    pub fn find_here(&self, kind: NameKind, name: Name) -> Option<&Binding> {
        self.find(kind, name).filter(|binding| binding.scope == self.current)
    }

    pub fn find_at_file_scope(&self, name: Name) -> Option<(Entity, Span)> {
        self.all(name).find(|binding| binding.scope == Self::FILE).map(|binding| (binding.entity, binding.span))
    }

    /// Every binding of `name`, from the innermost outwards.
    pub fn all(&self, name: Name) -> impl Iterator<Item = &Binding> {
        let newest = self.find(NameKind::Ordinary, name);
        std::iter::successors(newest, |binding| binding.older.map(|id| &self.bindings[id]))
    }

    /// The ordinary names in sight, innermost first.
    pub fn visible(&self) -> impl Iterator<Item = (Name, Entity)> {
        let ordinary = self.bindings.iter().rev().filter(|binding| binding.kind == NameKind::Ordinary);
        ordinary.map(|binding| (binding.name, binding.entity))
    }
}
