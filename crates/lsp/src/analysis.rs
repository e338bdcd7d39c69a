//! One check of a file with its headers, and the way between its spans and the editor's positions.

use std::{
    borrow::Cow,
    io,
    path::{Path, PathBuf},
};

use oxcl_ast::Unit;
use oxcl_base::{Diagnostic, FileId, Files, Loc, Name, Session, Severity, SourceFile, Span};
use oxcl_compile::{Settings, builtins};
use oxcl_defs::{Environment, Table};
use oxcl_preprocess::{MacroDefinition, Preprocessor};
use oxcl_sema::{Library, index::Index};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    flags::Recipe,
    protocol::{Position, Range},
    text::Encoding,
};

/// More than an editor can usefully show. After them the check stops, so the rest of the file has no index.
const ERROR_LIMIT: u32 = 1000;

pub struct Analysis {
    pub session: Session,
    pub diagnostics: Vec<Diagnostic>,
    pub unit: Unit,
    pub index: Index,
    pub table: Cow<'static, Table>,
    pub macros: Vec<MacroDefinition>,
    pub inactive: Vec<Span>,
    pub encoding: Encoding,
    /// The macros at the end of the unit, but for the predefined ones that nothing used.
    defined: FxHashSet<Name>,
    /// For each inclusion of a real file, its identity and its first inclusion.
    inclusions: FxHashMap<FileId, (PathBuf, FileId)>,
}

/// Every header exists in this folder, and is empty.
const STAND_INS: &str = "<missing>";

struct WithStandIns<'a>(&'a dyn Files);

impl Files for WithStandIns<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.starts_with(STAND_INS) { Ok(Vec::new()) } else { self.0.read(path) }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.0.identity(path)
    }
}

impl Analysis {
    pub fn new(recipe: &Recipe, files: &dyn Files, path: &Path, encoding: Encoding) -> Self {
        let first = Self::check(&recipe.settings, recipe.is_cxx, files, path, encoding);
        if !first.diagnostics.last().is_some_and(|last| last.severity == Severity::Fatal && !last.span.is_none()) {
            return first;
        }
        // A missing header ends a check. The rest of the file is still worth knowing, though its errors are not.
        let mut settings = recipe.settings.clone();
        settings.preprocessor.system_dirs.push(STAND_INS.into());
        let second = Self::check(&settings, recipe.is_cxx, &WithStandIns(files), path, encoding);
        // Both checks gave out the same locations up to there, unless `__has_include` met a stand-in before.
        let has_same_files =
            first.session.sources.files().zip(second.session.sources.files()).all(|((_, a), (_, b))| a.name == b.name);
        if has_same_files && !first.tests_includes() {
            return Self { diagnostics: first.diagnostics, ..second };
        }
        first
    }

    fn tests_includes(&self) -> bool {
        self.session.names.find(b"__has_include").is_some()
    }

    fn check(settings: &Settings, is_cxx: Option<bool>, files: &dyn Files, path: &Path, encoding: Encoding) -> Self {
        let mut session = Session::new(settings.options(path, is_cxx));
        session.diagnostics.levels = settings.warnings.clone();
        session.diagnostics.error_limit = ERROR_LIMIT;
        let mut diagnostics: Vec<_> = Settings::faults(&session.options).collect();
        let table = builtins::load(settings, files, &mut session).unwrap_or_else(|errors| {
            diagnostics.extend(errors);
            Cow::Borrowed(&builtins::STANDARD)
        });
        let library = Library::new(&table, &session.options);
        let text = files.read(path).unwrap_or_default();
        let mut preprocessor =
            Preprocessor::new(&mut session, &settings.preprocessor, files, &library, path.into(), text);
        let (unit, index) = oxcl_sema::check_and_index(&mut session, &mut preprocessor, &library);
        diagnostics.extend_from_slice(session.diagnostics.reported());

        let (macros, inactive) = (preprocessor.macro_definitions(), preprocessor.inactive_text().to_vec());
        let defined = preprocessor.macro_names().collect();
        let (mut inclusions, mut by_name, mut firsts) =
            <(FxHashMap<_, _>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        for (id, file) in session.sources.files().filter(|(_, file)| !file.name.starts_with('<')) {
            let inclusion = by_name.entry(&file.name).or_insert_with(|| {
                let identity = files.identity(Path::new(&file.name));
                (identity.clone(), *firsts.entry(identity).or_insert(id))
            });
            inclusions.insert(id, inclusion.clone());
        }
        drop(preprocessor);
        Self { session, diagnostics, unit, index, table, macros, inactive, encoding, defined, inclusions }
    }

    /// Runs `ask` with the version and the extensions of this check.
    pub fn with_environment<R>(&self, ask: impl FnOnce(Environment<'_>) -> R) -> R {
        let is_defined = |name: &str| {
            self.session.names.find(name.as_bytes()).is_some_and(|name| self.defined.contains(&name))
                || oxcl_preprocess::is_predefined(&self.session.options, name)
        };
        ask(Environment { version: self.session.options.language.version, is_defined: &is_defined })
    }

    /// Each real file, once.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &SourceFile)> {
        let firsts = self.inclusions.iter().filter(|(id, (_, first))| *id == first);
        firsts.map(|(&id, (path, _))| (&**path, self.session.sources.file(id)))
    }

    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        self.files().find(|&(known, _)| known == path).map(|(_, file)| file)
    }

    /// The real file that holds the use site of `loc`, as it was first included, and the offset there.
    pub fn place(&self, loc: Loc) -> Option<(&Path, &SourceFile, usize)> {
        let (id, offset) = self.session.sources.file_offset(loc)?;
        let (path, first) = self.inclusions.get(&id)?;
        Some((path, self.session.sources.file(*first), offset as usize))
    }

    /// Where the bytes at `loc` are written. All the expansions and inclusions that show them give the same.
    pub fn written(&self, loc: Loc) -> Option<Loc> {
        self.place(self.session.sources.spelling(loc)).map(|(_, file, offset)| file.start.offset(offset as u32))
    }

    pub fn position(&self, file: &SourceFile, offset: usize) -> Position {
        let offset = offset.min(file.text.len()) as u32;
        let line = file.physical_line(offset) - 1;
        let start = file.line_starts()[line as usize];
        let character = match self.encoding {
            Encoding::Utf8 => offset - start,
            Encoding::Utf16 => file.wide_characters().utf16_units(start..offset),
        };
        Position { line, character }
    }

    pub fn range_in(&self, file: &SourceFile, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position(file, bytes.start), end: self.position(file, bytes.end) }
    }

    /// The use site of `span`. If its ends lie in different files, it is empty.
    pub fn range(&self, span: Span) -> Option<(&Path, Range)> {
        let span = self.session.sources.use_site(span);
        let (path, file, start) = self.place(span.start)?;
        let end = self.place(span.end).filter(|&(other, ..)| other == path).map_or(start, |(.., end)| end.max(start));
        Some((path, self.range_in(file, start..end)))
    }
}
