//! Errors and warnings, with their places worked out, so that they outlive the compilation.

use std::{error::Error, fmt};

use oxcl_base::Session;
use oxcl_compile::report::{self, Style};

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The compilation can still succeed.
    Warning,
    /// It cannot.
    Error,
}

/// A place in a source, as `#line` names it. Inside a macro, it is where the macro was used.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The path as it was given or found, or a name such as `<command line>`.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted in bytes, from 1.
    pub column: u32,
}

/// An error or a warning. It displays as the executable prints it, with the source, notes and help.
///
/// The wording of messages may change from one release to the next.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    message: Box<str>,
    location: Option<Location>,
    warning_name: Option<&'static str>,
    text: Box<str>,
}

impl Diagnostic {
    pub(crate) fn new(session: Option<&Session>, found: &oxcl_base::Diagnostic, style: Style) -> Self {
        let position = session.and_then(|session| session.sources.position(found.span.start));
        Self {
            severity: if found.is_error() { Severity::Error } else { Severity::Warning },
            message: found.message.as_str().into(),
            location: position.map(|it| Location { file: it.name.to_owned(), line: it.line, column: it.column }),
            warning_name: found.warning.map(|warning| warning.name()),
            text: report::render(session, found, style).trim_end().into(),
        }
    }

    /// After `-Werror` and its kin have had their say.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The message alone, without place or source.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// `None` if it is about the flags or the whole program.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// The `NAME` of the `-Wno-NAME` flag that turns it off, if one does.
    pub fn warning_name(&self) -> Option<&str> {
        self.warning_name
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Error for Diagnostic {}
