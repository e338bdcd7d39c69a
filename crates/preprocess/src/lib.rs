//! The preprocessor: bytes to tokens, with locations that remember the macros they came through.
//!
//! The parser pulls batches of tokens with [`Preprocessor::fill`]. Nothing is set up beforehand: the first time that
//! a name is seen, the predefined macros and the [`Environment`] are asked whether it is a macro.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod comments;
mod condition;
mod define;
mod directive;
mod dynamic;
mod expand;
mod include;
mod lexer;
pub mod literal;
mod macros;
mod outline;
mod pragma;
mod predefined;
mod print;
mod scan;
mod skip;
mod token;

use std::{mem, path::PathBuf, sync::Arc};

pub use include::is_default_header;
pub use outline::{MacroDefinition, bare_tokens, is_predefined};
use oxcl_base::{Diagnostic, Files, Name, Session, Span, WarningLevels};
pub use token::{Token, TokenFlags, TokenKind};

use crate::{expand::Expander, include::Includes, lexer::Lexer, macros::Macros};

/// What the stages after the preprocessor know.
pub trait Environment {
    /// The text after the name in the `#define` of a standard macro: `" 3.14f"` or `"(x) ..."`.
    fn library_macro(&self, name: &[u8], is_defined: &dyn Fn(&str) -> bool) -> Option<&str>;
    /// For `-dM`.
    fn library_macro_names(&self) -> Vec<&str>;
    fn has_builtin(&self, name: &[u8], is_defined: &dyn Fn(&str) -> bool) -> bool;
    fn has_attribute(&self, name: &[u8]) -> bool;
}

/// An environment with no library.
pub struct NoLibrary;

impl Environment for NoLibrary {
    fn library_macro(&self, _: &[u8], _: &dyn Fn(&str) -> bool) -> Option<&str> {
        None
    }

    fn library_macro_names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn has_builtin(&self, _: &[u8], _: &dyn Fn(&str) -> bool) -> bool {
        false
    }

    fn has_attribute(&self, _: &[u8]) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
pub enum MacroOption {
    /// What follows `-D`.
    Define(String),
    /// What follows `-U`.
    Undefine(String),
}

/// The options that only the preprocessor reads.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub macros: Vec<MacroOption>,
    /// `-iquote`: searched for `"name"` only.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`: searched last, and left out by `-MM`.
    pub system_dirs: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<String>,
    /// The seconds since 1970 that `__DATE__` and `__TIME__` show. The clock's, if `None`.
    pub timestamp: Option<u64>,
}

pub struct Preprocessor<'a> {
    config: &'a Config,
    environment: &'a dyn Environment,
    lexer: Lexer,
    includes: Includes<'a>,
    macros: Macros,
    expander: Expander,
    /// The `#` or `_Pragma` that ended the last batch.
    held: Option<Token>,
    pragma_operator: Name,
    /// `-E` shows every pragma, not only the parser's.
    keeps_all_pragmas: bool,
    saved_warning_levels: Vec<WarningLevels>,
    /// The text that conditionals left out.
    skipped: Vec<Span>,
    /// `__COUNTER__`.
    counter: u32,
}

const BATCH: usize = 1024;

/// The names of the texts that hold the `-D` and `-U` options, and the predefined and standard macros.
const COMMAND_LINE: &str = "<command line>";
const BUILT_IN: &str = "<built-in>";

impl<'a> Preprocessor<'a> {
    /// Starts on `text`, the contents of the file at `path`.
    pub fn new(
        session: &mut Session,
        config: &'a Config,
        files: &'a dyn Files,
        environment: &'a dyn Environment,
        path: PathBuf,
        text: Vec<u8>,
    ) -> Self {
        let mut preprocessor = Self {
            config,
            environment,
            lexer: Lexer::default(),
            includes: Includes::new(files),
            macros: Macros::default(),
            expander: Expander::default(),
            held: None,
            pragma_operator: session.names.intern(b"_Pragma"),
            keeps_all_pragmas: false,
            saved_warning_levels: Vec::new(),
            skipped: Vec::new(),
            counter: 0,
        };
        preprocessor.apply_macro_options(session);
        preprocessor.enter_main_file(session, path, text);
        preprocessor
    }

    /// Appends at least one token, and at most about a thousand. After the input, or once diagnostics have
    /// stopped, that is `Eof`.
    ///
    /// A batch ends before a directive or `_Pragma`, so that these take effect in order with the parser's work.
    pub fn fill(&mut self, session: &mut Session, out: &mut Vec<Token>) {
        let start = out.len();
        out.reserve(BATCH);
        while out.len() == start {
            if session.diagnostics.is_stopped() {
                return out.push(Token::new(TokenKind::Eof, Name::EMPTY, Span::NONE));
            }
            match self.held.take() {
                None => self.held = self.fill_plain(session, out),
                Some(hash) if hash.kind == TokenKind::Hash => self.directive(session, hash, Some(out)),
                Some(operator) if operator.kind == TokenKind::Ident => self.pragma_operator(session, operator, out),
                Some(eof) => out.extend((!self.leave_file(session)).then_some(eof)),
            }
        }
    }

    /// Appends a batch of tokens. Returns the `#`, `_Pragma` or end of file that cuts it short.
    fn fill_plain(&mut self, session: &mut Session, out: &mut Vec<Token>) -> Option<Token> {
        for _ in 0..BATCH {
            let mut token = match self.next_pending() {
                Some(token) => token,
                None => {
                    let token = self.lexer.next(session);
                    if token.kind == TokenKind::Eof || token.kind == TokenKind::Hash && token.starts_line() {
                        return Some(token);
                    }
                    self.expander.begin_use();
                    token
                }
            };
            if token.kind == TokenKind::Ident && self.macros.may_be_defined(token.name) {
                if token.name == self.pragma_operator {
                    return Some(token);
                }
                if self.expand(session, &mut token) {
                    continue;
                }
            }
            out.push(token);
        }
        None
    }

    /// Expands a text of the compiler's own, which sees the standard macros but none of the user's.
    /// The last token is `Eof`.
    pub fn tokenize(&mut self, session: &mut Session, name: &str, text: &str) -> Vec<Token> {
        let lexer = self.lexer_for(session, name, text.into());
        let includes = &mut self.includes;
        let outer = (self.held.take(), mem::take(&mut includes.open), mem::take(&mut includes.conditionals));
        self.macros.swap_user_macros();
        let mut tokens: Vec<Token> = Vec::new();
        self.with_lexer(lexer, |this| {
            while tokens.last().is_none_or(|last| last.kind != TokenKind::Eof) {
                this.fill(session, &mut tokens);
            }
        });
        self.macros.swap_user_macros();
        (self.held, self.includes.open, self.includes.conditionals) = outer;
        tokens
    }

    /// Runs `work` on another text, with the tokens that wait to be read set aside.
    fn with_lexer<T>(&mut self, lexer: Lexer, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (mem::replace(&mut self.lexer, lexer), mem::take(&mut self.expander.pending));
        let result = work(self);
        (self.lexer, self.expander.pending) = outer;
        result
    }

    /// Registers a text that is no file, so that its tokens have locations.
    fn lexer_for(&self, session: &mut Session, name: &str, text: Vec<u8>) -> Lexer {
        register(session, name.to_owned(), Arc::new(text), Span::NONE)
    }
}

/// Gives a text its locations, and returns a lexer for it.
fn register(session: &mut Session, name: String, text: Arc<Vec<u8>>, included_at: Span) -> Lexer {
    let Some(file) = session.sources.add_file(name, text.clone(), included_at) else {
        session.diagnostics.report(Diagnostic::fatal(included_at, "the source and its headers exceed 2 GiB"));
        return Lexer::default();
    };
    Lexer::new(text, session.sources.file(file).start, session.options.language.cxx)
}
