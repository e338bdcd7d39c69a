//! Diagnostics as values. Only the edge of the compiler renders them.

use crate::{Level, Span, Warning, WarningLevels};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
    /// An error after which nothing more is reported.
    Fatal,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The option that controls it. It stays when `-Werror` raises the severity.
    pub warning: Option<Warning>,
    pub span: Span,
    pub message: String,
    /// Further text to underline in the same excerpt, each with a few words.
    pub labels: Vec<Note>,
    /// `note:` lines with places of their own, which `-verify` sees.
    pub notes: Vec<Note>,
    /// What to change.
    pub help: Option<String>,
    /// Edits that together carry out `help`.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let (labels, notes, help, fixes) = Default::default();
        Self { severity: Severity::Error, warning: None, span, message: message.into(), labels, notes, help, fixes }
    }

    pub fn fatal(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Fatal, ..Self::error(span, message) }
    }

    pub fn warning(warning: Warning, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, warning: Some(warning), ..Self::error(span, message) }
    }

    /// Fatal ones too.
    pub fn is_error(&self) -> bool {
        self.severity >= Severity::Error
    }

    pub fn label(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        self.labels.push(Note { span, message: message.into() });
        self
    }

    pub fn note(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        self.notes.push(Note { span, message: message.into() });
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(&mut self, span: Span, replacement: impl Into<String>) -> &mut Self {
        self.fixes.push(Fix { span, replacement: replacement.into() });
        self
    }
}

/// The diagnostics of one compilation, after the warning options and the error limit.
#[derive(Default)]
pub struct Diagnostics {
    pub levels: WarningLevels,
    /// `-ferror-limit`; 0 is no limit.
    pub error_limit: u32,
    reported: Vec<Diagnostic>,
    errors: u32,
    has_hard_errors: bool,
    stopped: bool,
    /// Takes the notes of a diagnostic that is not shown.
    discarded: Option<Diagnostic>,
}

impl Diagnostics {
    /// Records a diagnostic, and returns it so that notes and fixes can be added.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        self.report_at(diagnostic.warning.map_or(Level::Error, |warning| self.levels.level(warning)), diagnostic)
    }

    /// For a warning that is found late: `level` is the one that it had at its place in the source.
    #[cold]
    pub fn report_at(&mut self, level: Level, mut diagnostic: Diagnostic) -> &mut Diagnostic {
        if level == Level::Error {
            diagnostic.severity = diagnostic.severity.max(Severity::Error);
            if self.errors == self.error_limit && self.error_limit != 0 && !self.stopped {
                let mut last = Diagnostic::fatal(Span::NONE, "too many errors, stopping now");
                last.help("pass -ferror-limit=0 to see them all");
                self.reported.push(last);
                self.stopped = true;
            }
        }
        if self.stopped || level == Level::Ignored {
            return self.discarded.insert(diagnostic);
        }
        self.errors += u32::from(level == Level::Error);
        self.has_hard_errors |= diagnostic.warning.is_none();
        self.stopped = diagnostic.severity == Severity::Fatal;
        self.reported.push_mut(diagnostic)
    }

    /// Takes a diagnostic that is not to be shown, so that its notes can still be added.
    pub fn discard(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        self.discarded.insert(diagnostic)
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Diagnostic::error(span, message))
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Diagnostic::warning(warning, span, message))
    }

    /// Whether looking for this warning's cause is worth the time.
    #[inline]
    pub fn is_enabled(&self, warning: Warning) -> bool {
        self.levels.level(warning) != Level::Ignored
    }

    pub fn error_count(&self) -> u32 {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there is an error that no option could turn into a warning.
    pub fn has_hard_errors(&self) -> bool {
        self.has_hard_errors
    }

    /// After a fatal error or the error limit, each stage should end as soon as it can.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn reported(&self) -> &[Diagnostic] {
        &self.reported
    }
}
