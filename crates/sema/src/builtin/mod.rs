//! The standard library's names. Each comes into being from the builtin table when lookup first meets it.

mod atomic;
mod body;
mod call;
mod casts;
mod compiler;
mod custom;
mod enqueue;
mod extension;
mod format;
mod library;
mod pipe;
mod printf;
mod refusal;
mod types;

pub use library::Library;
use oxcl_ast::{FunctionId, QualType};
use oxcl_base::{Arena, Name, NameMap, id};
use oxcl_defs::{Custom, Entry, Environment, Item, Kind, Overload};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Sema, check::Argument, scope::Entity};

id!(pub(crate) struct FamilyId);

pub(crate) struct Builtins<'a> {
    pub(crate) library: &'a Library<'a>,
    answers: NameMap<Answer>,
    entities: Vec<Entity>,
    families: Arena<FamilyId, Family<'a>>,
    /// The overload that each list of arguments has chosen.
    chosen: FxHashMap<(FamilyId, SmallVec<[Argument; 4]>), FunctionId>,
    /// The called overloads whose OpenCL C bodies are still to be checked.
    undefined: Vec<FunctionId>,
    regions: Vec<extension::Region>,
    /// The standard types that builtins mention though the options leave their names out.
    unnamed_types: FxHashMap<Name, QualType>,
}

#[derive(Clone, Copy, Default)]
enum Answer {
    #[default]
    NotAsked,
    Absent,
    /// An index into `entities`.
    Present(u32),
}

/// The available overloads of one name.
struct Family<'a> {
    entry: Entry<'a>,
    custom: Option<Custom<'a>>,
    is_compilers_own: bool,
    candidates: Vec<Candidate<'a>>,
}

struct Candidate<'a> {
    overload: Overload<'a>,
    params: SmallVec<[QualType; 4]>,
    variadic: bool,
    /// Made when a call first chooses it.
    function: Option<FunctionId>,
}

impl Candidate<'_> {
    fn takes(&self, arguments: usize) -> bool {
        arguments == self.params.len() || (self.variadic && arguments > self.params.len())
    }
}

impl<'a> Builtins<'a> {
    pub fn new(library: &'a Library<'a>) -> Self {
        let (answers, entities, families, chosen, undefined, regions, unnamed_types) = Default::default();
        Self { library, answers, entities, families, chosen, undefined, regions, unnamed_types }
    }
}

impl<'a> Sema<'a, '_> {
    /// Runs `ask` with the version and the macros as they stand.
    fn with_environment<R>(&self, ask: impl FnOnce(Environment<'_>) -> R) -> R {
        let is_defined = |name: &str| self.preprocessor.is_defined(self.session, name);
        ask(Environment { version: self.features.version, is_defined: &is_defined })
    }

    fn library_entry(&self, name: Name) -> Option<Entry<'a>> {
        self.builtins.library.entry(self.session.names.bytes(name))
    }

    /// What the library makes of `name`.
    #[inline]
    pub(crate) fn library_entity(&mut self, name: Name) -> Option<Entity> {
        match self.builtins.answers.get(name) {
            Answer::Present(index) => Some(self.builtins.entities[index as usize]),
            Answer::Absent => None,
            Answer::NotAsked => self.ask_library(name),
        }
    }

    /// As `library_entity`, but without the cost of expanding a function's overloads.
    pub(crate) fn library_type_or_constant(&mut self, name: Name) -> Option<Entity> {
        self.library_entry(name).filter(|entry| entry.kind() != Kind::Function)?;
        self.library_entity(name)
    }

    #[inline(never)]
    fn ask_library(&mut self, name: Name) -> Option<Entity> {
        let Some(entry) = self.library_entry(name) else {
            if !self.index_failed_lookup(name) {
                *self.builtins.answers.get_mut(name) = Answer::Absent;
            }
            return None;
        };
        // A name that is unavailable now is asked about again, since a later `#define` may supply it.
        let entity = match self.with_environment(|environment| entry.resolve(environment))? {
            Item::Macro(_) => return None,
            Item::Type(definition) => Entity::Type(self.define_library_type(name, definition)),
            Item::Constant(constant) => {
                let ty = if self.cxx { self.named_library_type(constant.enumeration) } else { QualType::INT };
                Entity::Enumerator { ty, value: constant.value.into() }
            }
            Item::Custom(custom) => self.add_family(entry, Some(custom), Vec::new()),
            Item::Functions(overloads) => {
                let candidates = overloads.into_iter().map(|overload| self.candidate(overload)).collect();
                self.add_family(entry, None, candidates)
            }
        };
        *self.builtins.answers.get_mut(name) = Answer::Present(self.builtins.entities.len() as u32);
        self.builtins.entities.push(entity);
        Some(entity)
    }

    fn add_family(&mut self, entry: Entry<'a>, custom: Option<Custom<'a>>, candidates: Vec<Candidate<'a>>) -> Entity {
        let family = Family { entry, custom, is_compilers_own: entry.is_compilers_own(), candidates };
        Entity::Family(self.builtins.families.push_and_get_key(family))
    }

    fn candidate(&mut self, overload: Overload<'a>) -> Candidate<'a> {
        let params = overload.parameters().map(|ty| self.library_type(ty)).collect();
        Candidate { overload, params, variadic: overload.is_variadic(), function: None }
    }

    pub(crate) fn available_library_names(&self) -> Vec<String> {
        let is_available = |entry: &Entry<'_>| self.with_environment(|environment| entry.is_available(environment));
        self.builtins.library.entries().filter(is_available).map(|entry| entry.name().to_owned()).collect()
    }

    /// The library's types, or its other names, for "did you mean".
    pub(crate) fn library_names(&self, types: bool) -> impl Iterator<Item = &'a str> {
        self.builtins.library.entries().filter(move |entry| (entry.kind() == Kind::Type) == types).map(Entry::name)
    }
}
