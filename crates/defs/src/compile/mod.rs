//! From definition files to a table, in one pass: each statement is parsed, multiplied out and added in turn.
//!
//! A variable (`let`) is a choice among words. A declaration stands for one overload for each way of choosing the
//! variables that it mentions, and is put together from words as text. Only then are the words read as types.

mod builder;
mod condition;
mod cursor;
mod function;
mod lexer;
mod meaning;
mod scope;
mod statement;
mod types;
mod variable;

use oxcl_base::{Diagnostic, Loc, Span};

use self::{builder::Builder, cursor::Cursor, scope::Scope, variable::Variables};
use crate::{Table, table::Id};

/// The newest version of the format, and so far the only one.
const FORMAT_VERSION: u32 = 1;

/// How deep groups, brackets and variables that depend on variables may nest.
const MAX_DEPTH: usize = 64;

const PRELUDE: &[u8] = include_bytes!("prelude.cldef");

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

fn error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message))
}

fn error_with_help(span: Span, message: impl Into<String>, help: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic { help: Some(help.into()), ..Diagnostic::error(span, message) })
}

/// An error for the unknown `word`, which suggests the likeliest of `known`.
fn unknown<S: AsRef<str>>(span: Span, what: &str, word: &str, known: impl IntoIterator<Item = S>) -> Box<Diagnostic> {
    let help = oxcl_base::nearest(word, known).map(|near| format!("did you mean '{}'?", near.as_ref()));
    Box::new(Diagnostic { help, ..Diagnostic::error(span, format!("unknown {what} '{word}'")) })
}

impl From<builder::Full> for Box<Diagnostic> {
    fn from(_: builder::Full) -> Self {
        error(Span::NONE, "the builtin definitions need more than 65,535 distinct names, signatures and conditions")
    }
}

/// Who wrote a file. Nothing checks that an operation suits a signature, so only the standard files may name one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Standard,
    User,
}

/// `base` with the definitions of `files` added. Each file comes with the location of its first byte.
pub fn compile(base: &Table, files: &[(&[u8], Loc)], origin: Origin) -> std::result::Result<Table, Vec<Diagnostic>> {
    let mut builder = Builder::new(base.clone());
    let mut errors = Vec::new();
    for &(text, start) in files {
        if let Err(error) = compile_file(&mut builder, text, start, origin, &mut errors) {
            errors.push(*error);
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    builder.finish().map_err(|full| vec![*Box::<Diagnostic>::from(full)])
}

fn compile_file(
    builder: &mut Builder,
    text: &[u8],
    start: Loc,
    origin: Origin,
    errors: &mut Vec<Diagnostic>,
) -> Result<()> {
    let always = builder.join(crate::condition::tag::ALL, &[])?;
    let mut compiler = Compiler {
        cursor: Cursor::new(PRELUDE, Loc::NONE)?,
        builder,
        errors,
        origin,
        scope: Scope::default(),
        variables: Variables::default(),
        types: types::Cache::default(),
        condition: always,
        depth: 0,
    };
    compiler.file()?;
    compiler.cursor = Cursor::new(text, start)?;
    compiler.file()
}

/// The state of compiling one file.
struct Compiler<'s, 'b> {
    cursor: Cursor<'s>,
    builder: &'b mut Builder,
    errors: &'b mut Vec<Diagnostic>,
    origin: Origin,
    scope: Scope<'s>,
    variables: Variables<'s>,
    types: types::Cache,
    /// That of the enclosing `if` groups.
    condition: Id,
    depth: usize,
}

impl Compiler<'_, '_> {
    fn file(&mut self) -> Result<()> {
        self.version_line()?;
        self.statements()?;
        if self.cursor.at_end() { Ok(()) } else { Err(error(self.cursor.peek().span, "this '}' closes nothing")) }
    }

    fn version_line(&mut self) -> Result<()> {
        let first = self.cursor.peek().span;
        if !(self.cursor.eat("oxcl") && self.cursor.eat("builtins")) {
            let help = format!("start the file with the line 'oxcl builtins {FORMAT_VERSION}'");
            return Err(error_with_help(first, "this is not a builtin definition file", help));
        }
        let number = self.cursor.next();
        match number.text.parse() {
            Ok(1..=FORMAT_VERSION) => Ok(()),
            _ => Err(error_with_help(
                number.span,
                format!("unknown version '{}' of the builtin definition format", number.text),
                format!("this release of oxcl reads version {FORMAT_VERSION}"),
            )),
        }
    }

    fn standard_only(&self, action: &str) -> Result<()> {
        if self.origin == Origin::Standard {
            return Ok(());
        }
        let help = "end the declaration with ';' to import the function, or give it a body in OpenCL C";
        Err(error_with_help(self.cursor.peek().span, format!("only oxcl's own definitions can {action}"), help))
    }

    /// Runs `parse` one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(error(self.cursor.peek().span, format!("this is nested more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
