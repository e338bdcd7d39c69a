//! The open documents, and the checks that are current for them.
//!
//! A header rarely makes sense alone. So a document that another open one includes is seen through the check of that
//! one, its *root*.

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    rc::Rc,
};

use oxcl_base::{DiskFiles, Files, SourceFile};
use rustc_hash::FxHashMap;

use crate::{
    analysis::Analysis,
    diagnostics,
    digest::Digest,
    flags::{Flags, is_opencl_source},
    protocol::{self, Location, Range},
    text::Encoding,
};

/// How many entries a search for the project's sources looks at.
const MOST_ENTRIES: usize = 200_000;
const HEADER_EXTENSIONS: [&str; 5] = ["h", "hpp", "clh", "inc", "inl"];

pub struct Document {
    pub path: PathBuf,
    /// As the editor spells it.
    pub uri: String,
    pub version: Option<i64>,
    pub text: String,
}

pub struct Check {
    pub analysis: Analysis,
    pub root: PathBuf,
    pub flag_problems: Vec<String>,
    is_listed: bool,
    effort: Effort,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// A check with a [`Digest`] of the headers will do.
    Draft,
    Full,
}

pub struct Workspace {
    pub encoding: Encoding,
    pub documents: Vec<Document>,
    folders: Vec<PathBuf>,
    flags: Flags,
    /// By root. An edit drops those that read the file.
    checks: FxHashMap<PathBuf, Rc<Check>>,
    /// By root.
    digests: FxHashMap<PathBuf, Digest>,
    /// The root that each document last had, so that a header is not checked alone while its root is stale.
    roots: FxHashMap<PathBuf, PathBuf>,
}

/// Texts that take the place of files.
pub type Edited = FxHashMap<PathBuf, Vec<u8>>;

/// The disk, under the editor's buffers, under some further edits.
struct Overlay<'a> {
    workspace: &'a Workspace,
    edited: &'a Edited,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let identity = identity(path);
        let open = || self.workspace.document(&identity).map(|it| self.workspace.encoding.for_compiler(&it.text));
        self.edited.get(&identity).cloned().or_else(open).map_or_else(|| fs::read(path), Ok)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        identity(path)
    }
}

/// One path for all the names of a file, even if it has not been saved yet.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_absolute() => DiskFiles.identity(folder).join(name),
        _ => path.to_owned(),
    })
}

impl Workspace {
    pub fn new(encoding: Encoding, folders: Vec<PathBuf>, flags: &[OsString]) -> Self {
        let (documents, checks, digests, roots) = Default::default();
        Self { encoding, documents, folders, flags: Flags::new(flags), checks, digests, roots }
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.iter().find(|document| document.path == path)
    }

    /// Forgets every check that read `path`.
    pub fn invalidate(&mut self, path: &Path) {
        self.checks.retain(|_, check| check.analysis.file(path).is_none());
        self.digests.retain(|root, _| root == path || self.checks.contains_key(root));
    }

    /// For when files may have appeared, or flags changed.
    pub fn invalidate_all(&mut self) {
        self.checks.clear();
        self.digests.clear();
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.retain(|document| document.path != path);
        self.roots.retain(|document, root| document != path && root != path);
        self.invalidate(path);
        self.digests.remove(path);
    }

    /// The current check that covers an open document.
    pub fn check(&mut self, path: &Path, effort: Effort) -> Rc<Check> {
        let covers = |check: &Rc<Check>| check.root != path && check.analysis.file(path).is_some();
        let former = self.roots.get(path).cloned().map(|root| self.check_root(&root, effort)).filter(covers);
        let check = former.unwrap_or_else(|| {
            let own = self.check_root(path, effort);
            // Of two files that include each other, each is its own root.
            let is_outer = |other: &&Rc<Check>| covers(other) && own.analysis.file(&other.root).is_none();
            let others = self.documents.iter().filter_map(|document| self.checks.get(&document.path));
            let outer = others.into_iter().find(is_outer).filter(|_| !own.is_listed).map(|it| it.root.clone());
            outer.map_or(own, |root| self.check_root(&root, effort))
        });
        self.roots.insert(path.to_owned(), check.root.clone());
        check
    }

    fn check_root(&mut self, root: &Path, effort: Effort) -> Rc<Check> {
        if self.checks.get(root).is_none_or(|check| check.effort < effort) {
            let headers = if effort == Effort::Draft { self.digested_headers(root) } else { Edited::default() };
            let effort = if headers.is_empty() { Effort::Full } else { effort };
            let check = Check { effort, ..self.check_edited(root, &headers) };
            self.checks.insert(root.to_owned(), Rc::new(check));
        }
        self.checks[root].clone()
    }

    /// What a draft of `root` reads in place of its headers; nothing, if there is no digest that fits.
    pub fn digested_headers(&self, root: &Path) -> Edited {
        let text = self.document(root).map(|document| self.encoding.for_compiler(&document.text));
        let digest = self.digests.get(root).filter(|digest| text.is_some_and(|text| digest.fits(&text)));
        digest.map(|digest| digest.headers.clone()).unwrap_or_default()
    }

    /// Prepares the drafts of a document's root. A digest is used only if its draft says what the full check does.
    pub fn refresh_digest(&mut self, path: &Path) {
        let full = self.check(path, Effort::Full);
        if self.digests.get(&full.root).is_some_and(|digest| digest.is_of(&full)) {
            return;
        }
        let mut digest = Digest::new(&full, |header| self.document(header).is_some());
        if !digest.headers.is_empty() {
            let draft = self.check_edited(&full.root, &digest.headers);
            let messages =
                |check| diagnostics::list(self, check, &full.root).into_iter().map(|mut it| it["message"].take());
            if messages(&draft).ne(messages(&full)) {
                digest.headers.clear();
            }
        }
        self.digests.insert(full.root.clone(), digest);
    }

    /// A check that is not kept.
    pub fn check_edited(&mut self, root: &Path, edited: &Edited) -> Check {
        let recipe = self.flags.recipe(root);
        let analysis = Analysis::new(&recipe, &Overlay { workspace: self, edited }, root, self.encoding);
        Check {
            analysis,
            root: root.to_owned(),
            flag_problems: recipe.problems,
            is_listed: recipe.is_listed,
            effort: Effort::Full,
        }
    }

    /// The sources that may use `word`, beyond the files of `known`: those that hold it, or that name a header that does.
    pub fn sources_mentioning(&self, word: &[u8], known: &Analysis) -> Vec<PathBuf> {
        let files = Overlay { workspace: self, edited: &Edited::default() };
        let (mut sources, mut headers) = self.project_files();
        [&mut sources, &mut headers].into_iter().for_each(|paths| paths.retain(|path| known.file(path).is_none()));
        let mut words = vec![word.to_vec()];
        let holds = |path: &Path, words: &[Vec<u8>]| {
            files.read(path).is_ok_and(|text| words.iter().any(|word| memchr::memmem::find(&text, word).is_some()))
        };
        let mut searched = 0;
        while searched < words.len() {
            let found: Vec<_> = headers.extract_if(.., |header| holds(header, &words[searched..])).collect();
            searched = words.len();
            words.extend(found.iter().filter_map(|header| Some(header.file_name()?.as_encoded_bytes().to_vec())));
        }
        sources.retain(|source| holds(source, &words));
        sources
    }

    /// The sources, which are the open documents, a database's entries and the OpenCL files in the editor's folders;
    /// and the headers in those folders.
    fn project_files(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let mut sources: Vec<_> = self.documents.iter().map(|document| document.path.clone()).collect();
        sources.extend(self.flags.listed_files().map(Path::to_owned));
        let (mut folders, mut headers, mut budget) = (self.folders.clone(), Vec::new(), 0..MOST_ENTRIES);
        while let Some(folder) = folders.pop() {
            for (entry, _) in fs::read_dir(folder).into_iter().flatten().flatten().zip(&mut budget) {
                let path = entry.path();
                let is_header = path.extension().is_some_and(|it| HEADER_EXTENSIONS.iter().any(|known| it == *known));
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.extend((!entry.file_name().as_encoded_bytes().starts_with(b".")).then_some(path));
                } else if (is_header || is_opencl_source(&path)) && path.is_file() {
                    if is_header { &mut headers } else { &mut sources }.push(identity(&path));
                }
            }
        }
        sources.sort_unstable();
        sources.dedup();
        (sources, headers)
    }

    pub fn uri(&self, path: &Path) -> String {
        self.document(path).map_or_else(|| protocol::uri_of(path), |document| document.uri.clone())
    }

    pub fn location(&self, (path, range): (&Path, Range)) -> Location {
        Location { uri: self.uri(path), range }
    }
}

/// What a request is about.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub check: &'a Check,
    pub path: &'a Path,
    pub file: &'a SourceFile,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn analysis(self) -> &'a Analysis {
        &self.check.analysis
    }

    pub fn word(self) -> Option<crate::names::Word<'a>> {
        self.analysis().word(self.file, self.offset)
    }
}
