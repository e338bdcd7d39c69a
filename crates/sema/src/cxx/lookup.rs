//! Name lookup (C++17 6.4, 13.2).

use oxcl_ast::{Argument, ExprId, Parent, QualType, RecordId, TypeKind};
use oxcl_base::{Name, Span};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::template::TemplateKind;
use crate::{
    Sema,
    scope::{Binding, Entity, Horizon, NameKind, ScopeId, ScopeKind, Scopes, Sort, Visibility},
};

/// One declaration that a name stands for.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub entity: Entity,
    pub visibility: Visibility,
    /// The class that binds it.
    pub class: Option<RecordId>,
    pub span: Span,
}

#[derive(Clone, Default)]
pub(crate) struct Found {
    /// More than one are overloads, unless the name is ambiguous.
    pub members: SmallVec<[Member; 2]>,
    /// The class in which the search began.
    pub naming: Option<RecordId>,
    pub is_ambiguous: bool,
    /// Found in a block, which turns argument-dependent lookup off.
    pub is_local: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Anything,
    /// What may stand before `::`, or after `struct`.
    Scope,
    /// Operators that are not members.
    NonMember,
}

/// What stands before `::`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Qualifier {
    Namespace(ScopeId),
    Type(QualType),
}

impl Member {
    pub fn of(entity: Entity) -> Self {
        Self { entity, visibility: Visibility::Public, class: None, span: Span::NONE }
    }
}

impl Found {
    pub fn of(entity: Entity) -> Self {
        Self { members: smallvec::smallvec![Member::of(entity)], ..Self::default() }
    }

    pub fn first(&self) -> Option<Entity> {
        self.members.first().map(|member| member.entity)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }
}

impl Sema<'_, '_> {
    pub(super) fn is_overloadable(&self, entity: Entity) -> bool {
        match entity {
            Entity::Function(_) | Entity::Family(_) => true,
            Entity::Template(id) => self.cpp.templates[id].kind == TemplateKind::Function,
            _ => false,
        }
    }

    fn names_scope(&self, entity: Entity) -> bool {
        match entity {
            Entity::Type(_) | Entity::Namespace(_) | Entity::Unknown(_, Sort::TypeTemplate) => true,
            Entity::Template(id) => self.cpp.templates[id].kind.makes_types(),
            Entity::Pack(id) => self.names_scope(self.cpp.packs[id].placeholder),
            _ => false,
        }
    }

    /// The declarations of `name` in one scope. A variable or a function hides a class of the same name.
    fn bound_in(&self, scope: ScopeId, name: Name, wanted: Wanted, horizon: Horizon) -> SmallVec<[Member; 2]> {
        let class = self.scopes[scope].record();
        let member = |it: &Binding| Member { entity: it.entity, visibility: it.visibility, class, span: it.span };
        let (mut members, mut tag) = (SmallVec::<[Member; 2]>::new(), None);
        for binding in self.scopes.bindings_in(scope, name, horizon) {
            match binding.kind {
                NameKind::Friend => {}
                NameKind::Tag => tag = tag.or(Some(member(binding))),
                _ if wanted == Wanted::Scope && !self.names_scope(binding.entity) => {}
                _ if members.iter().any(|it| it.entity == binding.entity) => {}
                _ if members.is_empty() && !self.is_overloadable(binding.entity) => {
                    return smallvec::smallvec![member(binding)];
                }
                _ => members.insert(0, member(binding)),
            }
        }
        if members.is_empty() { tag.into_iter().collect() } else { members }
    }

    /// Adds what another namespace or base declares.
    fn merge_found(&self, found: &mut Found, more: &[Member], may_overload: bool) {
        let earlier = found.members.len();
        for &member in more {
            let is_same = |old: &Member| match (old.entity, member.entity) {
                (Entity::Type(a), Entity::Type(b)) => self.unit.types.canonical(a) == self.unit.types.canonical(b),
                (a, b) => a == b,
            };
            if !found.members.iter().any(is_same) {
                let overloads = may_overload && self.is_overloadable(member.entity);
                found.is_ambiguous |= earlier > 0 && !(overloads && self.is_overloadable(found.members[0].entity));
                found.members.push(member);
            }
        }
    }

    /// The one meaning of a name, for the code that C shares.
    pub(crate) fn lookup_entity(&mut self, name: Name) -> Option<Entity> {
        self.lookup_unqualified(name, Wanted::Anything).first()
    }

    pub(super) fn lookup_unqualified(&mut self, name: Name, wanted: Wanted) -> Found {
        let (mut next, mut horizon) = (Some(self.scopes.current()), Horizon::NONE);
        let (mut nominated, mut seen) = (SmallVec::<[ScopeId; 4]>::new(), FxHashSet::default());
        while let Some(id) = next {
            let scope = &self.scopes[id];
            let (kind, target, is_templated) = (scope.kind, scope.view.unwrap_or(id), scope.is_templated);
            let inner_horizon = horizon;
            (next, horizon) = (scope.parent, horizon.min(scope.horizon));
            self.nominate(target, inner_horizon, &mut nominated, &mut seen);
            let mut found = Found::default();
            match (kind, self.scopes[target].record()) {
                (_, Some(_)) if wanted == Wanted::NonMember => continue,
                (_, Some(record)) => found = self.search_class(record, name, wanted, true),
                (ScopeKind::File | ScopeKind::Namespace, _) => {
                    found.members = self.bound_in(target, name, wanted, inner_horizon);
                    // A nominated namespace's names appear in the nearest namespace that holds both.
                    for &other in nominated.iter().filter(|&&other| self.scopes.encloses(target, other)) {
                        self.merge_found(&mut found, &self.bound_in(other, name, wanted, inner_horizon), true);
                    }
                    if kind == ScopeKind::File {
                        self.add_library(&mut found, name, wanted);
                    }
                }
                _ if !self.scopes.may_bind(target, name) => continue,
                _ => {
                    found.members = self.bound_in(target, name, wanted, inner_horizon);
                    found.is_local = true;
                }
            }
            if !found.is_empty() {
                self.cpp.here.dependent_names += u32::from(is_templated);
                return self.choose_element(found);
            }
        }
        Found::default()
    }

    /// Adds the namespaces that the using-directives of `scope` name, and those that theirs do.
    fn nominate(
        &self,
        scope: ScopeId,
        horizon: Horizon,
        nominated: &mut SmallVec<[ScopeId; 4]>,
        seen: &mut FxHashSet<ScopeId>,
    ) {
        for using in self.scopes[scope].usings.iter().filter(|using| using.since <= horizon) {
            if seen.insert(using.namespace) {
                nominated.push(using.namespace);
                self.nominate(using.namespace, horizon, nominated, seen);
            }
        }
    }

    /// The library is declared at file scope, where the user's functions overload its own.
    fn add_library(&mut self, found: &mut Found, name: Name, wanted: Wanted) {
        let entity = match found.first() {
            None if wanted == Wanted::Scope => self.library_type_or_constant(name).filter(|&it| self.names_scope(it)),
            None => self.library_entity(name),
            Some(first) if self.is_overloadable(first) => {
                self.library_entity(name).filter(|entity| matches!(entity, Entity::Family(_)))
            }
            Some(_) => None,
        };
        found.members.extend(entity.map(Member::of));
        if found.is_empty() {
            found.members.extend(self.builtin_template(name).map(|id| Member::of(Entity::Template(id))));
        }
    }

    pub(super) fn lookup_qualified(&mut self, qualifier: Qualifier, name: Name, wanted: Wanted) -> Found {
        let mut found = Found::default();
        match qualifier {
            Qualifier::Namespace(scope) => {
                let horizon = self.scopes.horizon_here();
                self.search_namespace(scope, name, wanted, horizon, &mut found, &mut SmallVec::new());
                if scope == Scopes::FILE {
                    self.add_library(&mut found, name, wanted);
                }
            }
            Qualifier::Type(ty) => match (self.unit.types.kind(ty), self.class_of(ty)) {
                (TypeKind::Enum(id), _) => {
                    let scope = self.cpp.enum_scopes.get(&id);
                    found.members = scope.map(|&it| self.bound_in(it, name, wanted, Horizon::NONE)).unwrap_or_default();
                }
                (_, Some(record)) => found = self.search_class(record, name, wanted, false),
                _ => {}
            },
        }
        found
    }

    fn search_namespace(
        &self,
        scope: ScopeId,
        name: Name,
        wanted: Wanted,
        horizon: Horizon,
        found: &mut Found,
        seen: &mut SmallVec<[ScopeId; 4]>,
    ) {
        if seen.contains(&scope) {
            return;
        }
        seen.push(scope);
        let earlier = found.members.len();
        self.merge_found(found, &self.bound_in(scope, name, wanted, horizon), true);
        for is_inline in [true, false] {
            if is_inline || found.members.len() == earlier {
                for using in self.scopes[scope].usings.iter().filter(|using| using.is_inline == is_inline) {
                    self.search_namespace(using.namespace, name, wanted, horizon, found, seen);
                }
            }
        }
    }

    pub(super) fn lookup_member(&mut self, record: RecordId, name: Name) -> Found {
        self.search_members(record, name, Wanted::Anything)
    }

    pub(super) fn search_members(&mut self, record: RecordId, name: Name, wanted: Wanted) -> Found {
        self.search_class(record, name, wanted, false)
    }

    /// What the class itself declares, implicitly too.
    pub(super) fn own_members(&mut self, record: RecordId, name: Name, wanted: Wanted) -> SmallVec<[Member; 2]> {
        self.declare_implicit_members(record, name);
        match self.class(record).scope {
            Some(scope) => self.bound_in(scope, name, wanted, Horizon::NONE),
            None => self.members.find(record, name).map(|field| Member::of(Entity::Field(field))).into_iter().collect(),
        }
    }

    /// An unqualified name is not looked for in the bases that depend on a template's parameters.
    fn search_class(&mut self, record: RecordId, name: Name, wanted: Wanted, is_unqualified: bool) -> Found {
        let mut found =
            Found { members: self.own_members(record, name, wanted), naming: Some(record), ..Found::default() };
        if found.is_empty() {
            for index in 0..self.class(record).bases.len() {
                let base = self.class(record).bases[index];
                if !(is_unqualified && base.is_dependent) {
                    let inner = self.search_class(base.record, name, wanted, false);
                    found.is_ambiguous |= inner.is_ambiguous;
                    self.merge_found(&mut found, &inner.members, false);
                }
            }
        }
        found
    }

    /// The functions called `name` in the namespaces and among the friends of the arguments' types (6.4.2).
    pub(super) fn add_associated(&mut self, name: Name, args: &[ExprId], members: &mut SmallVec<[Member; 2]>) {
        let mut associated = Associated::default();
        args.iter().for_each(|&arg| self.associate(Argument::Type(self.ty(arg)), &mut associated));
        let mut found = Found { members: std::mem::take(members), ..Found::default() };
        for &scope in &associated.namespaces {
            let mut more = self.bound_in(scope, name, Wanted::Anything, Horizon::NONE);
            more.retain(|member| self.is_overloadable(member.entity));
            self.merge_found(&mut found, &more, true);
        }
        for &record in &associated.classes {
            for &(_, entity) in self.class(record).friend_functions.iter().filter(|friend| friend.0 == name) {
                self.merge_found(&mut found, &[Member::of(entity)], true);
            }
        }
        *members = found.members;
    }

    fn associate(&mut self, argument: Argument, associated: &mut Associated) {
        let ty = match argument {
            Argument::Type(ty) => ty,
            Argument::Template(id) => return self.associate_parent(self.unit.types[id].parent, associated),
            _ => return,
        };
        match self.unit.types.kind(ty) {
            TypeKind::Pointer(inner) | TypeKind::Reference(inner, _) | TypeKind::Array(inner, _) => {
                self.associate(Argument::Type(inner), associated);
            }
            TypeKind::Enum(id) => self.associate_parent(self.unit.types[id].origin.parent, associated),
            TypeKind::Record(record) if associated.seen.insert(record) => {
                self.try_complete(ty, self.span());
                self.associate_class(record, associated);
                let arguments: Vec<_> =
                    self.unit.types.flat_arguments(self.unit.types[record].origin.arguments).collect();
                arguments.into_iter().for_each(|argument| self.associate(argument, associated));
            }
            _ => {}
        }
    }

    fn associate_class(&self, record: RecordId, associated: &mut Associated) {
        associated.classes.push(record);
        self.associate_parent(self.unit.types[record].origin.parent, associated);
        self.class(record).bases.iter().for_each(|base| self.associate_class(base.record, associated));
    }

    fn associate_parent(&self, parent: Parent, associated: &mut Associated) {
        let scope = match parent {
            Parent::File => Scopes::FILE,
            Parent::Namespace(id) => self.cpp.namespace_scopes[id],
            Parent::Function(id) => return self.associate_parent(self.unit[id].origin.parent, associated),
            Parent::Record(record) => {
                associated.classes.push(record);
                return self.associate_parent(self.unit.types[record].origin.parent, associated);
            }
        };
        if !associated.namespaces.contains(&scope) {
            associated.namespaces.push(scope);
            if let Parent::Namespace(id) = parent
                && self.unit.types[id].is_inline
            {
                self.associate_parent(self.unit.types[id].parent, associated);
            }
            for using in self.scopes[scope].usings.iter().filter(|using| using.is_inline) {
                self.associate_parent(self.scopes[using.namespace].owner.unwrap_or_default(), associated);
            }
        }
    }

    /// The entity that holds what is declared here.
    pub(super) fn current_parent(&self) -> Parent {
        self.parent_of(self.scopes.current())
    }

    pub(super) fn parent_of(&self, scope: ScopeId) -> Parent {
        self.scopes.outwards(scope).find_map(|id| self.scopes[id].owner).unwrap_or_default()
    }

    /// The scope that a declaration here adds to: the innermost that is not a template's parameters.
    pub(super) fn declaring_scope(&self) -> ScopeId {
        let id = self.scopes.outwards(self.scopes.current()).find(|&id| self.scopes[id].kind != ScopeKind::Template);
        id.map_or(Scopes::FILE, |id| self.scopes[id].view.unwrap_or(id))
    }

    /// The class that a declaration here adds a member to.
    pub(super) fn declaring_class(&self) -> Option<RecordId> {
        self.scopes[self.declaring_scope()].record()
    }

    pub(crate) fn nearest_namespace(&self) -> ScopeId {
        let id = self.scopes.outwards(self.scopes.current()).find(|&id| self.scopes[id].kind == ScopeKind::Namespace);
        id.map_or(Scopes::FILE, |id| self.scopes[id].view.unwrap_or(id))
    }

    /// Makes the names of a class or a namespace, and of those around it, visible: for a definition outside it.
    pub(super) fn enter_view(&mut self, scope: ScopeId) {
        let is_entered = |id: ScopeId| self.scopes[id].view.unwrap_or(id) == scope;
        if self.scopes.outwards(self.scopes.current()).any(is_entered) {
            return;
        }
        if let Some(parent) = self.scopes[scope].parent {
            self.enter_view(parent);
        }
        if matches!(self.scopes[scope].kind, ScopeKind::Class | ScopeKind::Namespace) {
            self.scopes.enter_view(self.scopes[scope].view.unwrap_or(scope));
        }
    }

    /// Reports an ambiguous name.
    pub(super) fn is_unambiguous(&mut self, found: &Found, name: Name, span: Span) -> bool {
        if found.is_ambiguous {
            let diagnostic = error!(self, span, "the name {} is ambiguous", name);
            found.members.iter().take(4).for_each(|member| _ = diagnostic.note(member.span, "it could be this"));
        }
        !found.is_ambiguous
    }
}

#[derive(Default)]
struct Associated {
    namespaces: SmallVec<[ScopeId; 4]>,
    classes: SmallVec<[RecordId; 4]>,
    seen: FxHashSet<RecordId>,
}
