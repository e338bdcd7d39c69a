//! What each name in the source stands for, and what could stand at one place. Only the language server asks.
//!
//! The tree knows where each entity is declared. The checker adds each use, and each further declaration, as it
//! meets it. To learn what is in sight at some place, write [`PROBE`] there: no scope has that name, so its lookup
//! ends in the library, which calls back here.

use oxcl_ast::{
    ExprId, ExprKind, FieldId, FunctionId, NamespaceId, Parent, QualType, Role, TemplateId, TypeKind, VarId,
};
use oxcl_base::{Loc, Name, Span};

use crate::{Sema, scope::Entity};

pub const PROBE: &str = "__oxcl_probe";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Var(VarId),
    Function(FunctionId),
    /// A typedef, or the type that a tag names.
    Type(QualType),
    Field(FieldId),
    Enumerator(QualType, u64),
    Template(TemplateId),
    Namespace(NamespaceId),
    /// Of this function.
    Label(FunctionId),
    /// Lanes of a vector, which together have this type.
    Swizzle(QualType),
    /// A builtin or overloaded function, of which no call has chosen one.
    Overloads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Reference,
    Declaration,
    Definition,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub name: Name,
    pub span: Span,
    pub symbol: Symbol,
    pub usage: Usage,
    /// A call has made its choice among the functions of this name.
    is_chosen: bool,
}

/// What may take the probe's place.
pub enum Sight {
    Scope {
        /// Innermost first.
        declared: Vec<(Name, Symbol)>,
        macros: Vec<Name>,
        keywords: Vec<Name>,
        /// The names that this version and these extensions have.
        library: Vec<String>,
    },
    /// A member of this type.
    Member(QualType),
}

#[derive(Default)]
pub struct Index {
    pub occurrences: Vec<Occurrence>,
    /// At the probe, if the checker met it.
    pub at_probe: Option<Sight>,
    /// At the end of the unit, if there is a probe that the checker did not meet.
    pub at_end: Option<Sight>,
}

impl Sema<'_, '_> {
    /// `None` for what the index leaves out.
    fn symbol(&self, entity: Entity) -> Option<Symbol> {
        Some(match entity {
            Entity::Var(var) => Symbol::Var(var),
            Entity::Function(function) => Symbol::Function(function),
            Entity::Type(ty) => Symbol::Type(ty),
            Entity::Enumerator { ty, value } => Symbol::Enumerator(ty, value),
            Entity::Family(_) => Symbol::Overloads,
            Entity::Field(field) => Symbol::Field(field),
            Entity::Template(template) => Symbol::Template(template),
            Entity::Namespace(scope) => match self.scopes[scope].owner? {
                Parent::Namespace(namespace) => Symbol::Namespace(namespace),
                _ => return None,
            },
            _ => return None,
        })
    }

    #[inline]
    pub(crate) fn index_symbol(&mut self, name: Name, span: Span, symbol: Symbol, usage: Usage) {
        if let Some(index) = &mut self.index {
            index.add(name, span, symbol, usage);
        }
    }

    #[inline]
    pub(crate) fn index_entity(&mut self, name: Name, span: Span, entity: Entity, usage: Usage) {
        if self.index.is_some()
            && let Some(symbol) = self.symbol(entity)
        {
            self.index_symbol(name, span, symbol, usage);
        }
    }

    /// One name of a C++ path has been looked up. Only what expressions and types do not note later is noted here.
    #[inline]
    pub(crate) fn index_path_step(&mut self, name: Name, span: Span, found: Option<Entity>, is_member: bool) {
        if let Some(entity) = found.filter(|it| is_member || matches!(it, Entity::Namespace(_) | Entity::Template(_))) {
            self.index_entity(name, span, entity, Usage::Reference);
        }
    }

    /// A call has chosen `function`.
    #[inline]
    pub(crate) fn index_call(&mut self, function: FunctionId) {
        if let Some(index) = &mut self.index {
            index.choose(self.unit[function].name, function);
        }
    }

    /// `member` is what `name` gave, after `.` or `->`.
    #[inline]
    pub(crate) fn index_member(&mut self, name: Name, span: Span, member: ExprId) {
        if self.index.is_some() {
            let symbol = match self.unit[member].kind {
                ExprKind::Member { field, .. } => Symbol::Field(field),
                ExprKind::Swizzle { .. } => Symbol::Swizzle(self.ty(member)),
                _ => return,
            };
            self.index_symbol(name, span, symbol, Usage::Reference);
        }
    }

    /// `name` is about to be looked up in `ty`, or in what that points to.
    #[inline]
    pub(crate) fn index_member_lookup(&mut self, name: Name, ty: QualType) {
        if self.is_probe(name) {
            let types = &self.unit.types;
            self.answer_probe(Sight::Member(types.pointee(ty).or(types.element(ty)).unwrap_or(ty)));
        }
    }

    /// No scope has `name`. Returns whether it is the probe.
    #[inline]
    pub(crate) fn index_failed_lookup(&mut self, name: Name) -> bool {
        let is_probe = self.is_probe(name);
        if is_probe {
            self.answer_probe(self.sight());
        }
        is_probe
    }

    #[inline]
    fn is_probe(&self, name: Name) -> bool {
        self.index.is_some() && self.session.names.bytes(name) == PROBE.as_bytes()
    }

    #[cold]
    fn answer_probe(&mut self, sight: Sight) {
        self.index.get_or_insert_default().at_probe = Some(sight);
    }

    #[cold]
    fn sight(&self) -> Sight {
        Sight::Scope {
            declared: self.scopes.visible().filter_map(|(name, entity)| Some((name, self.symbol(entity)?))).collect(),
            macros: self.preprocessor.macro_names().collect(),
            keywords: self.keywords.iter().filter(|(_, keyword)| keyword.is_some()).map(|(name, _)| name).collect(),
            library: self.available_library_names(),
        }
    }

    /// Adds the declarations that the tree holds.
    pub(crate) fn finish_index(&mut self) -> Index {
        let mut index = *self.index.take().unwrap_or_default();
        if index.at_probe.is_none() && self.session.names.find(PROBE.as_bytes()).is_some() {
            index.at_end = Some(self.sight());
        }
        let mut declare = |name: Name, span: Span, symbol| {
            if !name.is_empty() && !span.is_none() {
                index.add(name, span, symbol, Usage::Declaration);
            }
        };
        let unit = &mut self.unit;
        unit.vars.iter_enumerated().for_each(|(id, var)| declare(var.name, var.span, Symbol::Var(id)));
        unit.functions.iter_enumerated().for_each(|(id, it)| declare(it.name, it.span, Symbol::Function(id)));
        let types = &mut unit.types;
        let written_fields = types.fields.iter_enumerated().filter(|(_, field)| field.captures.is_none());
        written_fields.for_each(|(id, field)| declare(field.name, field.span, Symbol::Field(id)));
        for (id, record) in types.records.iter_enumerated() {
            declare(record.name, record.span, Symbol::Type(types.record_type(id)));
        }
        for id in (0..types.enums.len()).map(oxcl_ast::EnumId::new) {
            declare(types[id].name, types[id].span, Symbol::Type(types.intern(TypeKind::Enum(id))));
        }
        types.templates.iter_enumerated().for_each(|(id, it)| declare(it.name, it.span, Symbol::Template(id)));
        types.typedefs().for_each(|(ty, alias)| declare(alias.name, alias.span, Symbol::Type(ty)));
        self.index_special_members(&mut index);
        index
    }

    /// A constructor or a destructor spells its class's name, as the last word of its own.
    fn index_special_members(&self, index: &mut Index) {
        for at in 0..index.occurrences.len() {
            let Occurrence { span, symbol: Symbol::Function(id), usage, .. } = index.occurrences[at] else { continue };
            if let (Role::Constructor | Role::Destructor, Parent::Record(record)) =
                (self.unit[id].role, self.unit[id].origin.parent)
            {
                let (name, class) = (self.unit.types[record].name, Symbol::Type(self.unit.types.record_type(record)));
                let spelling = self.session.names.bytes(name);
                let word = Span { start: Loc(span.end.0.saturating_sub(spelling.len() as u32)), end: span.end };
                if usage != Usage::Reference && self.session.sources.text(word) == Some(spelling) {
                    index.add(name, word, class, Usage::Reference);
                }
            }
        }
    }
}

impl Index {
    #[inline(never)]
    fn add(&mut self, name: Name, span: Span, symbol: Symbol, usage: Usage) {
        self.occurrences.push(Occurrence { name, span, symbol, usage, is_chosen: false });
    }

    /// Only the call's arguments lie between its name and the end of the list, so a short search finds it.
    #[inline(never)]
    fn choose(&mut self, name: Name, function: FunctionId) {
        const FARTHEST: usize = 1024;
        let is_callee = |it: &Occurrence| {
            let is_callable = matches!(it.symbol, Symbol::Overloads | Symbol::Function(_) | Symbol::Template(_));
            it.name == name && it.usage == Usage::Reference && is_callable && !it.is_chosen
        };
        let mut recent = self.occurrences.iter_mut().rev().take(FARTHEST).skip_while(|it| !is_callee(it)).peekable();
        // In C++, one name may have been noted several times in a row.
        let span = recent.peek().map(|it| it.span);
        for callee in recent.take_while(|it| Some(it.span) == span) {
            (callee.symbol, callee.is_chosen) = (Symbol::Function(function), true);
        }
    }
}
