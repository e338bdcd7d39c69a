//! C++17, as C++ for OpenCL has it. The parser and checker of OpenCL C call in here wherever C++ differs.
//!
//! A template is parsed once with unknown parameters. That checks what does not depend on them, and gives the
//! patterns that deduction matches. It is then instantiated by parsing its tokens again, in a scope that binds each
//! parameter to its argument and hides what was declared after the template (see `replay`). No token is ever
//! replaced, and there is no second form of any declaration, statement or expression to keep in step with the first.
//!
//! The tree that comes out is nearly that of C: a reference is a pointer, `this` is a parameter, a base is a field,
//! and every constructor, conversion and destructor is an explicit call.

mod access;
mod check;
mod class;
mod dependent;
mod keyword;
mod lookup;
mod pack;
mod parse;
mod replay;
mod template;
mod trace;

pub(crate) use check::{Candidates, Form, is_trait};
pub(crate) use keyword::{KEYWORDS, Keyword};
use oxcl_ast::{Argument, EnumId, FieldId, FunctionId, NamespaceId, QualType, RecordId, StmtId, TemplateId, VarId};
use oxcl_base::{Arena, List, Loc, Name, NameMap, Names};
pub(crate) use pack::PackId;
pub(crate) use parse::{DeclaratorExtras, FunctionExtras, SpecifierWords};
use rustc_hash::{FxHashMap, FxHashSet};

use self::{
    check::{Closure, FunctionInfo},
    class::Class,
    pack::Pack,
    parse::{Lookahead, PathCache},
    replay::{Context, Saved, SavedId},
    template::{Head, HeadId, TemplateInfo},
    trace::{Trace, TraceId},
};
use crate::{
    Sema,
    parse::Pragmas,
    scope::{Entity, ScopeId},
};

/// Everything that only C++ needs to remember. For C it stays empty.
#[derive(Default)]
pub(crate) struct State {
    pub here: Context,
    words: Words,
    /// By `RecordId`.
    classes: Vec<Class>,
    /// Stands for the records that the library declares.
    plain_class: Class,
    /// The definitions of class templates, by their dependent types.
    pattern_classes: FxHashMap<QualType, RecordId>,
    closures: FxHashMap<RecordId, Closure>,
    functions: FxHashMap<FunctionId, FunctionInfo>,
    plain_function: FunctionInfo,
    /// The constructors that classes have made from those of their bases.
    inherited: FxHashMap<(RecordId, FunctionId), FunctionId>,
    /// The functions with C linkage, which are one function in every namespace.
    c_functions: FxHashMap<Name, FunctionId>,
    namespace_scopes: Arena<NamespaceId, ScopeId>,
    enum_scopes: FxHashMap<EnumId, ScopeId>,
    enum_promotions: FxHashMap<EnumId, oxcl_ast::Scalar>,
    templates: Arena<TemplateId, TemplateInfo>,
    /// Whether any template has this name.
    template_names: NameMap<bool>,
    builtin_templates: FxHashMap<Name, TemplateId>,
    heads: Arena<HeadId, Head>,
    instances: FxHashMap<(TemplateId, List<Argument>), Entity>,
    packs: Arena<PackId, Pack>,
    saved: Arena<SavedId, Saved>,
    pragma_states: Vec<Pragmas>,
    traces: Arena<TraceId, Trace>,
    /// Whether a braced list can make a type, and by which constructor. Lists nest, so asking again is exponential.
    pub list_trials: FxHashMap<(List<oxcl_ast::ExprId>, QualType), Option<Option<FunctionId>>>,
    /// The list in the source that each copy made for a trial stands for.
    pub list_originals: FxHashMap<List<oxcl_ast::ExprId>, List<oxcl_ast::ExprId>>,
    default_arguments: FxHashMap<VarId, SavedId>,
    default_initializers: FxHashMap<FieldId, SavedId>,
    mutable_fields: FxHashSet<FieldId>,
    /// The static members of class templates whose initialisers nothing has needed yet.
    lazy_variables: FxHashMap<VarId, SavedId>,
    /// What has been used, and is to be instantiated at the end of the unit.
    wanted: std::collections::VecDeque<(Entity, Option<TraceId>)>,
    /// What initialises the objects at program scope.
    startup: Vec<StmtId>,
    ordinals: FxHashMap<(oxcl_ast::Parent, Name, Option<QualType>), u32>,
    path_cache: Option<PathCache>,
    lookahead: Lookahead,
    /// The same tokens may be checked many times, and each fault is told once.
    reported: FxHashSet<(Loc, String)>,
}

/// The names under which members without an identifier are bound.
struct Words {
    this: Name,
    constructor: Name,
    destructor: Name,
    conversion: Name,
    assignment: Name,
}

impl Default for Words {
    fn default() -> Self {
        let none = Name::EMPTY;
        Self { this: none, constructor: none, destructor: none, conversion: none, assignment: none }
    }
}

impl State {
    pub fn new(names: &mut Names) -> Self {
        let [this, constructor, destructor, conversion, assignment] =
            ["this", "(constructor)", "(destructor)", "(conversion)", "operator="]
                .map(|it| names.intern(it.as_bytes()));
        Self { words: Words { this, constructor, destructor, conversion, assignment }, ..Self::default() }
    }
}

impl Sema<'_, '_> {
    fn intern(&mut self, text: &str) -> Name {
        self.session.names.intern(text.as_bytes())
    }

    fn is_spelled(&self, name: Name, text: &str) -> bool {
        self.session.names.bytes(name) == text.as_bytes()
    }

    /// Counts the local entities that a symbol must tell apart.
    fn next_ordinal(&mut self, parent: oxcl_ast::Parent, name: Name, signature: Option<QualType>) -> u32 {
        let count = self.cpp.ordinals.entry((parent, name, signature)).or_default();
        *count += 1;
        *count - 1
    }
}
