//! The parser and checker: tokens in, a typed tree out.
//!
//! C cannot be parsed without knowing what its names mean, so both happen in one pass. The functions in `parse`
//! are named for productions and consume tokens. They hand operands to the `build_*` and `declare_*` functions in
//! `check`, which never see a token. `rules` holds what OpenCL forbids, `builtin` brings in the standard library,
//! `eval` folds constants, and `warn` looks for likely mistakes. `cxx` holds all that C++ adds.
//!
//! A syntax error unwinds to the enclosing statement or declaration, which skips to its end. Any other error
//! yields a node of the error type, which silences whatever is built on it.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

#[macro_use]
mod message;

mod builtin;
mod check;
mod cxx;
mod eval;
mod features;
pub mod index;
mod keyword;
mod limits;
mod parse;
mod rules;
mod scope;
mod tokens;
mod warn;

pub use builtin::Library;
use oxcl_ast::{DataId, Unit, VarId};
use oxcl_base::{Arena, NameMap, Session};
use oxcl_preprocess::Preprocessor;
use rustc_hash::FxHashMap;

use crate::{
    builtin::Builtins,
    check::{Body, Members, Number, Pending, PendingId},
    features::Features,
    keyword::Keyword,
    parse::Pragmas,
    scope::Scopes,
    tokens::Tokens,
    warn::Watch,
};

/// Checks a whole translation unit. The errors go to the session's diagnostics.
///
/// Every body is checked either way. Without `keep_bodies`, each is then dropped and its memory used again.
pub fn check(
    session: &mut Session,
    preprocessor: &mut Preprocessor<'_>,
    library: &Library<'_>,
    keep_bodies: bool,
) -> Unit {
    let mut sema = new_sema(session, preprocessor, library, keep_bodies);
    sema.translation_unit();
    sema.unit
}

/// As [`check`] without bodies, and notes what each name stands for.
pub fn check_and_index(
    session: &mut Session,
    preprocessor: &mut Preprocessor<'_>,
    library: &Library<'_>,
) -> (Unit, index::Index) {
    let mut sema = new_sema(session, preprocessor, library, false);
    sema.index = Some(Box::default());
    sema.translation_unit();
    let index = sema.finish_index();
    (sema.unit, index)
}

fn new_sema<'a, 'p>(
    session: &'a mut Session,
    preprocessor: &'a mut Preprocessor<'p>,
    library: &'a Library<'a>,
    keep_bodies: bool,
) -> Sema<'a, 'p> {
    let (cxx, mut unit) = (session.options.language.cxx, Unit::new(&session.options.target));
    unit.types.is_cxx = cxx;
    Sema {
        index: None,
        cxx,
        features: Features::new(&session.options),
        keywords: keyword::table(session),
        cpp: if cxx { cxx::State::new(&mut session.names) } else { cxx::State::default() },
        unit,
        machine: eval::Machine::default(),
        pragmas: Pragmas::new(&session.options),
        tokens: Tokens::default(),
        scopes: Scopes::new(cxx),
        builtins: Builtins::new(library),
        bodies: Vec::new(),
        pending: Arena::new(),
        members: Members::default(),
        numbers: NameMap::default(),
        overloadable_names: NameMap::default(),
        const_values: FxHashMap::default(),
        watch: Watch::default(),
        nesting: 0,
        operators: 0,
        evaluation_depth: 0,
        keep_bodies,
        session,
        preprocessor,
    }
}

struct Sema<'a, 'p> {
    session: &'a mut Session,
    preprocessor: &'a mut Preprocessor<'p>,
    unit: Unit,
    cxx: bool,
    cpp: cxx::State,
    machine: eval::Machine,
    keep_bodies: bool,
    features: Features,
    keywords: NameMap<Option<Keyword>>,
    tokens: Tokens,
    pragmas: Pragmas,
    scopes: Scopes,
    builtins: Builtins<'a>,
    index: Option<Box<index::Index>>,
    /// The function being defined, and the blocks open inside it.
    bodies: Vec<Body>,
    pending: Arena<PendingId, Pending>,
    members: Members,
    /// The names that some `overloadable` function has.
    overloadable_names: NameMap<bool>,
    /// The value of each numeric literal met so far.
    numbers: NameMap<Option<Number>>,
    /// The automatic `const` variables that constant expressions have read; `None` if not constant.
    const_values: FxHashMap<VarId, Option<DataId>>,
    watch: Watch,
    /// Counters for `limits`.
    nesting: u32,
    operators: u32,
    evaluation_depth: u32,
}
