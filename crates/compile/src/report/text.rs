//! A diagnostic as text: a `file:line:column: error:` line that editors parse, then the source and the cure.

use std::fmt::Write;

use anstyle::{AnsiColor, Style as Ink};
use oxcl_base::{Diagnostic, Note, Session, Severity, Span};

use super::{controlling_flag, excerpt::excerpt, include_trace, macro_trace};

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub has_colour: bool,
    pub omits_excerpts: bool,
}

impl Style {
    fn ink(self, colour: Option<AnsiColor>) -> Ink {
        if self.has_colour { Ink::new().bold().fg_color(colour.map(Into::into)) } else { Ink::new() }
    }
}

struct Writer<'a> {
    session: Option<&'a Session>,
    style: Style,
    out: String,
}

/// Only a diagnostic with no place, such as one about a flag, can do without its session.
pub fn render(session: Option<&Session>, diagnostic: &Diagnostic, style: Style) -> String {
    let mut writer = Writer { session, style, out: String::new() };
    let level = match diagnostic.severity {
        Severity::Warning => ("warning", AnsiColor::Magenta),
        Severity::Error => ("error", AnsiColor::Red),
        Severity::Fatal => ("fatal error", AnsiColor::Red),
    };
    let flag = controlling_flag(diagnostic).map(|flag| format!(" [{flag}]")).unwrap_or_default();
    writer.includes(diagnostic.span);
    writer.message(level, diagnostic.span, &format!("{}{flag}", diagnostic.message), &diagnostic.labels);
    if let Some(help) = &diagnostic.help {
        let ink = style.ink(Some(AnsiColor::Green));
        _ = writeln!(writer.out, "{ink}help:{ink:#} {}", printable(help));
    }
    let trace = session.map(|session| macro_trace(session, diagnostic.span)).unwrap_or_default();
    let notes = diagnostic.notes.iter().map(|note| (&note.message, note.span));
    for (message, span) in trace.iter().map(|(message, span)| (message, *span)).chain(notes) {
        writer.message(("note", AnsiColor::Cyan), span, message, &[]);
    }
    writer.out
}

/// A last line such as `1 warning and 2 errors generated.`, or nothing.
pub fn summary(diagnostics: &[Diagnostic]) -> String {
    let warnings = diagnostics.iter().filter(|diagnostic| !diagnostic.is_error()).count();
    let counts = [(warnings, "warning"), (diagnostics.len() - warnings, "error")];
    let phrase = |&(count, noun): &(usize, &str)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let phrases: Vec<_> = counts.iter().filter(|(count, _)| *count > 0).map(phrase).collect();
    if phrases.is_empty() { String::new() } else { format!("{} generated.\n", phrases.join(" and ")) }
}

impl Writer<'_> {
    fn includes(&mut self, span: Span) {
        let Some(session) = self.session else { return };
        for position in include_trace(session, span.start).into_iter().filter_map(|loc| session.sources.position(loc)) {
            _ = writeln!(self.out, "In file included from {}:{}:", printable(position.name), position.line);
        }
    }

    fn message(&mut self, (level, colour): (&str, AnsiColor), span: Span, message: &str, labels: &[Note]) {
        let (bold, ink) = (self.style.ink(None), self.style.ink(Some(colour)));
        let position = self.session.and_then(|session| session.sources.position(span.start));
        let is_note = level == "note";
        match position {
            Some(it) => _ = write!(self.out, "{bold}{}:{}:{}:{bold:#} ", printable(it.name), it.line, it.column),
            None if is_note => {}
            None => self.out.push_str("oxcl: "),
        }
        let bold = if is_note { Ink::new() } else { bold };
        _ = writeln!(self.out, "{ink}{level}:{ink:#} {bold}{}{bold:#}", printable(message));
        if let Some(session) = self.session.filter(|_| !self.style.omits_excerpts) {
            self.out += &excerpt(&session.sources, span, labels, self.style.has_colour.then_some(ink));
        }
    }
}

/// Messages quote the source, whose control characters must not reach a terminal.
fn printable(text: &str) -> String {
    let escape = |it: char| {
        if it.is_control() && !matches!(it, '\t' | '\n') { it.escape_default().to_string() } else { it.into() }
    };
    if text.contains(char::is_control) { text.chars().map(escape).collect() } else { text.to_owned() }
}
