//! What each name means in each scope.
//!
//! In C every name points at its newest binding, which points at the one before. Finding a name is one load, and
//! leaving a scope undoes its bindings. C++ comes back to scopes that it has left, so there they form a tree that
//! is kept, with a table from each scope and name to its newest binding.

use oxcl_ast::{FieldId, FunctionId, Parent, QualType, RecordId, TemplateId, TermId, VarId};
use oxcl_base::{Arena, Name, NameMap, Span, id};

use rustc_hash::FxHashMap;

use crate::{builtin::FamilyId, cxx::PackId};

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
    Namespace(ScopeId),
    Template(TemplateId),
    Field(FieldId),
    Pack(PackId),
    /// A value or a template that depends on template parameters.
    Unknown(TermId, Sort),
    /// A structured binding, or a member of an anonymous union.
    Part(VarId, Part),
    /// `this` in the default member initialiser of an aggregate.
    Initialized(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Value,
    TypeTemplate,
    /// Of a function or a variable.
    ValueTemplate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Field(FieldId),
    Element(u32),
    /// What the variable refers to, with the type that `decltype` gives.
    Whole(QualType),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

/// A moment in the parse. A template does not see what was bound after its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Horizon(u32);

impl Horizon {
    pub const NONE: Self = Self(u32::MAX);
}

/// A using-directive, or the one that an inline or unnamed namespace implies.
pub(crate) struct Using {
    pub namespace: ScopeId,
    pub since: Horizon,
    pub is_inline: bool,
}

/// C keeps the tags of structs, unions and enumerations apart from other names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NameKind {
    Ordinary,
    Tag,
    /// A function that only a friend declaration or a block has declared, which lookup does not find.
    Friend,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub entity: Entity,
    pub span: Span,
    pub scope: ScopeId,
    pub kind: NameKind,
    pub visibility: Visibility,
    name: Name,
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
    Namespace,
    Class,
    Enum,
    /// The parameters of a template.
    Template,
}

pub(crate) struct Scope {
    pub kind: ScopeKind,
    first_binding: usize,
    pub parent: Option<ScopeId>,
    /// The namespace, class or function whose scope it is.
    pub owner: Option<Parent>,
    /// It has no names of its own, but shows those of this scope to a definition outside that.
    pub view: Option<ScopeId>,
    /// The template whose arguments it binds.
    pub template: Option<TemplateId>,
    /// What can be seen of the scopes around it.
    pub horizon: Horizon,
    /// How many templates with unknown arguments it is inside of.
    pub depth: u16,
    /// It is inside a template or an instance of one.
    pub is_templated: bool,
    /// That of the next binding.
    pub visibility: Visibility,
    pub usings: Vec<Using>,
    /// A bit for each name, which spares most lookups the table.
    names: u64,
}

impl Scope {
    #[inline]
    fn new(kind: ScopeKind, first_binding: usize, parent: Option<ScopeId>) -> Self {
        let (owner, view, template, depth, is_templated, visibility, usings, names) = Default::default();
        Self {
            kind,
            first_binding,
            parent,
            owner,
            view,
            template,
            horizon: Horizon::NONE,
            depth,
            is_templated,
            visibility,
            usings,
            names,
        }
    }

    #[inline]
    pub fn record(&self) -> Option<RecordId> {
        if let Some(Parent::Record(record)) = self.owner { Some(record) } else { None }
    }
}

pub(crate) struct Scopes {
    scopes: Arena<ScopeId, Scope>,
    bindings: Arena<BindingId, Binding>,
    /// For C, by whether the name is a tag.
    newest: [NameMap<Option<BindingId>>; 2],
    /// For C++.
    table: Option<FxHashMap<(ScopeId, Name), BindingId>>,
    current: ScopeId,
    /// Functions and `extern` variables that were first declared in a block, for later declarations to find.
    pub hidden_externals: FxHashMap<Name, Entity>,
    /// The names whose declarations were lost to an error, so that their being undeclared is no news.
    pub lost: rustc_hash::FxHashSet<Name>,
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    #[inline]
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id]
    }
}

impl std::ops::IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id]
    }
}

impl Scopes {
    pub const FILE: ScopeId = ScopeId::new(0);

    pub fn new(are_kept: bool) -> Self {
        let scopes = Arena::from(vec![Scope { owner: Some(Parent::File), ..Scope::new(ScopeKind::File, 0, None) }]);
        let (bindings, newest, hidden_externals, lost) = Default::default();
        Self {
            scopes,
            bindings,
            newest,
            table: are_kept.then(FxHashMap::default),
            current: Self::FILE,
            hidden_externals,
            lost,
        }
    }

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

    /// A new scope, which is not entered.
    #[inline]
    pub fn add(&mut self, kind: ScopeKind, parent: ScopeId) -> ScopeId {
        let Scope { depth, is_templated, .. } = self.scopes[parent];
        let is_templated = is_templated || kind == ScopeKind::Template;
        self.scopes.push_and_get_key(Scope {
            depth,
            is_templated,
            ..Scope::new(kind, self.bindings.len(), Some(parent))
        })
    }

    /// Returns the scope to give to `leave_to`.
    #[inline]
    pub fn enter(&mut self, kind: ScopeKind) -> ScopeId {
        let scope = self.add(kind, self.current);
        std::mem::replace(&mut self.current, scope)
    }

    pub fn enter_view(&mut self, of: ScopeId) {
        let Scope { kind, owner, depth, .. } = self.scopes[of];
        self.enter(kind);
        let view = &mut self.scopes[self.current];
        (view.view, view.owner, view.depth) = (Some(of), owner, view.depth.max(depth));
    }

    /// Leaves every scope inside `outer`. In C++ it can be any scope at all.
    #[inline]
    pub fn leave_to(&mut self, outer: ScopeId) {
        self.current = outer;
        let Some(inner) = self.scopes.raw.get(outer.index() + 1).filter(|_| self.table.is_none()) else { return };
        for binding in self.bindings.raw.drain(inner.first_binding..).rev() {
            *self.newest[binding.kind as usize].get_mut(binding.name) = binding.older;
        }
        self.scopes.truncate(outer.index() + 1);
    }

    #[inline]
    pub fn declare(&mut self, kind: NameKind, name: Name, span: Span, entity: Entity) {
        self.declare_in(self.current, kind, name, span, entity);
    }

    /// In C, `scope` is the current one.
    #[inline]
    pub fn declare_in(&mut self, scope: ScopeId, kind: NameKind, name: Name, span: Span, entity: Entity) {
        let (id, holder) = (self.bindings.next_key(), &mut self.scopes[scope]);
        holder.names |= 1 << (name.index() % 64);
        let older = match &mut self.table {
            Some(table) => table.insert((scope, name), id),
            None => self.newest[kind as usize].get_mut(name).replace(id),
        };
        self.bindings.push(Binding { entity, span, scope, name, kind, visibility: holder.visibility, older });
    }

    /// The innermost binding of `name`. C++ has a lookup of its own.
    #[inline]
    pub fn find(&self, kind: NameKind, name: Name) -> Option<&Binding> {
        self.newest[kind as usize].get(name).map(|id| &self.bindings[id])
    }

    /// The newest binding of `name` in the current scope.
    #[inline]
    pub fn find_here(&self, kind: NameKind, name: Name) -> Option<&Binding> {
        match self.table {
            Some(_) => self.bindings_in(self.current, name, Horizon::NONE).find(|binding| binding.kind == kind),
            None => self.find(kind, name).filter(|binding| binding.scope == self.current),
        }
    }

    pub fn find_at_file_scope(&self, name: Name) -> Option<(Entity, Span)> {
        self.all(name).find(|binding| binding.scope == Self::FILE).map(|binding| (binding.entity, binding.span))
    }

    /// Every binding of `name`, from the innermost outwards.
    pub fn all(&self, name: Name) -> impl Iterator<Item = &Binding> {
        let newest = self.find(NameKind::Ordinary, name);
        std::iter::successors(newest, |binding| binding.older.map(|id| &self.bindings[id]))
    }

    /// The names in sight, innermost first. C's tags are left out.
    pub fn visible(&self) -> impl Iterator<Item = (Name, Entity)> {
        let open: rustc_hash::FxHashSet<_> =
            self.outwards(self.current).map(|id| self.scopes[id].view.unwrap_or(id)).collect();
        let is_seen = move |binding: &&Binding| {
            open.contains(&binding.scope) && (binding.kind == NameKind::Ordinary || self.table.is_some())
        };
        self.bindings.iter().rev().filter(is_seen).map(|binding| (binding.name, binding.entity))
    }

    #[inline]
    pub fn may_bind(&self, scope: ScopeId, name: Name) -> bool {
        self.scopes[scope].names >> (name.index() % 64) & 1 == 1
    }

    /// In C++, the bindings of `name` in one scope, newest first.
    #[inline]
    pub fn bindings_in(&self, scope: ScopeId, name: Name, horizon: Horizon) -> impl Iterator<Item = &Binding> {
        let newest = self
            .table
            .as_ref()
            .filter(|_| self.may_bind(scope, name))
            .and_then(|table| table.get(&(scope, name)).copied());
        let ids = std::iter::successors(newest, |&id| self.bindings[id].older);
        ids.skip_while(move |id| id.index() as u32 >= horizon.0).map(|id| &self.bindings[id])
    }

    /// All that one scope binds, in order.
    pub fn names_in(&self, scope: ScopeId) -> Vec<(Name, Entity)> {
        let later = self.bindings.raw[self.scopes[scope].first_binding..].iter();
        later.filter(|binding| binding.scope == scope).map(|binding| (binding.name, binding.entity)).collect()
    }

    /// `scope`, and those around it.
    #[inline]
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&id| self.scopes[id].parent)
    }

    pub fn encloses(&self, outer: ScopeId, inner: ScopeId) -> bool {
        self.outwards(inner).any(|id| id == outer)
    }

    /// The present moment.
    pub fn horizon(&self) -> Horizon {
        Horizon(self.bindings.len() as u32)
    }

    /// What the code here can see of the namespaces.
    pub fn horizon_here(&self) -> Horizon {
        self.outwards(self.current).map(|id| self.scopes[id].horizon).min().unwrap_or(Horizon::NONE)
    }
}
