//! `-verify`: compares the diagnostics with those that comments expect, in clang's notation.
//!
//! ```text
//! PREFIX-LEVEL[-re][@PLACE] [COUNT] {{TEXT}}      PREFIX-no-diagnostics      #MARKER
//! ```

use std::{
    collections::HashMap,
    ops::{Range, RangeInclusive},
    path::Path,
};

use oxcl_base::{Diagnostic, FileId, Loc, Session, Sources, Span};
use regex_lite::Regex;

use crate::settings::Verify;

struct Expectation<'a> {
    span: Span,
    level: &'static str,
    /// `None` is any.
    file: Option<&'a str>,
    line: Option<u32>,
    count: RangeInclusive<u32>,
    text: &'a str,
    pattern: Pattern,
}

enum Pattern {
    Part(String),
    Regex(Regex),
}

struct Seen<'a> {
    level: &'static str,
    span: Span,
    place: Option<(&'a str, u32)>,
    message: &'a str,
    is_expected: bool,
}

/// An error for each way in which the diagnostics differ from the expectations in `comments`.
pub(crate) fn mismatches(options: &Verify, session: &Session, comments: &[(FileId, Range<usize>)]) -> Vec<Diagnostic> {
    let (mut expectations, mut errors) = read_expectations(options, &session.sources, comments);
    let mut seen = flatten(session);
    let mut on_line: HashMap<Option<u32>, Vec<usize>> = HashMap::new();
    for (index, one) in seen.iter().enumerate() {
        on_line.entry(None).or_default().push(index);
        on_line.entry(Some(one.place.map_or(0, |(_, line)| line))).or_default().push(index);
    }
    // A wildcard takes only what is left.
    expectations.sort_by_key(|expectation| expectation.line.is_none());
    for expectation in &expectations {
        let mut count = 0;
        for &index in on_line.get(&expectation.line).into_iter().flatten() {
            if count < *expectation.count.end() && expectation.matches(&seen[index]) {
                (seen[index].is_expected, count) = (true, count + 1);
            }
        }
        if count < *expectation.count.start() {
            let Expectation { level, text, .. } = expectation;
            let often = if count == 0 { "not seen".to_owned() } else { format!("seen only {count} times") };
            errors.push(Diagnostic::error(expectation.span, format!("{level} expected but {often}: {text}")));
        }
    }
    let is_unexpected = |one: &&Seen| !one.is_expected && options.ignored_levels.iter().all(|level| level != one.level);
    for Seen { level, span, message, .. } in seen.iter().filter(is_unexpected) {
        errors.push(Diagnostic::error(*span, format!("{level} seen but not expected: {message}")));
    }
    errors
}

fn place(sources: &Sources, loc: Loc) -> Option<(&str, u32)> {
    sources.position(loc).map(|position| (position.name, position.line))
}

/// Each diagnostic, and each of its notes.
fn flatten(session: &Session) -> Vec<Seen<'_>> {
    let mut seen = Vec::new();
    for diagnostic in session.diagnostics.reported() {
        let level = if diagnostic.is_error() { "error" } else { "warning" };
        let notes = diagnostic.notes.iter().map(|note| ("note", note.span, &note.message));
        for (level, span, message) in [(level, diagnostic.span, &diagnostic.message)].into_iter().chain(notes) {
            seen.push(Seen { level, span, place: place(&session.sources, span.start), message, is_expected: false });
        }
    }
    seen
}

impl Expectation<'_> {
    fn matches(&self, seen: &Seen) -> bool {
        let is_in =
            |file: &str| seen.place.is_some_and(|(name, _)| Path::new(name).ends_with(file.trim_start_matches("./")));
        let has_text = || match &self.pattern {
            Pattern::Part(part) => seen.message.contains(part),
            Pattern::Regex(regex) => regex.is_match(seen.message),
        };
        !seen.is_expected && seen.level == self.level && self.file.is_none_or(is_in) && has_text()
    }
}

/// Whether a prefix or a marker may hold this character.
pub(crate) fn is_word_char(it: char) -> bool {
    it.is_ascii_alphanumeric() || it == '-' || it == '_'
}

/// What is left of a comment.
struct Cursor<'a> {
    rest: &'a str,
    end: Loc,
}

impl<'a> Cursor<'a> {
    fn loc(&self) -> Loc {
        Loc(self.end.0 - self.rest.len() as u32)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|it| !accept(it)).unwrap_or(self.rest.len()));
        taken
    }

    fn number(&mut self) -> Option<u32> {
        self.take_while(|it| it.is_ascii_digit()).parse().ok()
    }

    /// Blanks, and the splices that continue a `//` comment.
    fn skip_space(&mut self) {
        self.take_while(|it| it.is_whitespace() || it == '\\');
    }

    /// The next word and its span. A marker keeps its `#`.
    fn word(&mut self) -> Option<(&'a str, Span)> {
        let skipped = self.take_while(|it| !is_word_char(it) && it != '#');
        let (start, rest) = (self.loc(), self.rest);
        let len = usize::from(self.eat("#")) + self.take_while(is_word_char).len();
        let word = if skipped.ends_with('@') { "" } else { &rest[..len] };
        (len > 0).then_some((word, Span::new(start, len as u32)))
    }
}

/// The stretches of valid UTF-8 in the comments.
fn cursors<'a>(sources: &'a Sources, comments: &[(FileId, Range<usize>)]) -> Vec<Cursor<'a>> {
    let mut cursors = Vec::new();
    for (file, range) in comments {
        let file = sources.file(*file);
        let mut at = file.start.offset(range.start as u32);
        for chunk in file.text[range.clone()].utf8_chunks() {
            let end = at.offset(chunk.valid().len() as u32);
            cursors.push(Cursor { rest: chunk.valid(), end });
            at = end.offset(chunk.invalid().len() as u32);
        }
    }
    cursors
}

fn read_expectations<'a>(
    options: &Verify,
    sources: &'a Sources,
    comments: &[(FileId, Range<usize>)],
) -> (Vec<Expectation<'a>>, Vec<Diagnostic>) {
    let mut markers: HashMap<&str, Vec<Loc>> = HashMap::new();
    for mut cursor in cursors(sources, comments) {
        while let Some((word, span)) = cursor.word() {
            if word.starts_with('#') {
                markers.entry(word).or_default().push(span.start);
            }
        }
    }
    let (mut expectations, mut errors, mut expects_none) = (Vec::new(), Vec::new(), None);
    let has_prefix = |word: &str, suffix: &str| {
        let prefix = word.strip_suffix(suffix).and_then(|rest| rest.strip_suffix('-'));
        options.prefixes.iter().any(|known| Some(known.as_str()) == prefix)
    };
    for mut cursor in cursors(sources, comments) {
        while let Some((word, span)) = cursor.word() {
            if has_prefix(word, "no-diagnostics") {
                expects_none = Some(span);
            }
            let (word, is_regex) = word.strip_suffix("-re").map_or((word, false), |word| (word, true));
            let Some(level) = ["error", "warning", "note", "remark"].into_iter().find(|it| has_prefix(word, it)) else {
                continue;
            };
            match read_expectation(&mut cursor, sources, &markers, span, level, is_regex) {
                Ok(expectation) => expectations.push(expectation),
                Err(fault) => errors.push(Diagnostic::error(span, fault)),
            }
        }
    }
    let prefix = &options.prefixes[0];
    match expects_none {
        Some(span) if !expectations.is_empty() => {
            errors.push(Diagnostic::error(span, "a file that expects diagnostics cannot also expect none"));
        }
        None if expectations.is_empty() && errors.is_empty() => {
            let message = format!("no expectations found; if none is meant, write '// {prefix}-no-diagnostics'");
            errors.push(Diagnostic::error(Span::NONE, message));
        }
        _ => {}
    }
    (expectations, errors)
}

/// Reads what follows `expected-error`.
fn read_expectation<'a>(
    cursor: &mut Cursor<'a>,
    sources: &'a Sources,
    markers: &HashMap<&str, Vec<Loc>>,
    span: Span,
    level: &'static str,
    is_regex: bool,
) -> Result<Expectation<'a>, String> {
    let here = place(sources, span.start).unwrap_or_default();
    let (file, line) = if cursor.eat("@") {
        let written = cursor.take_while(|it| !it.is_whitespace() && it != '{');
        read_place(written, here, sources, markers).ok_or_else(|| format!("'@{written}' does not name one line"))?
    } else {
        (Some(here.0), Some(here.1))
    };
    cursor.skip_space();
    let least = cursor.number();
    let count = match least.unwrap_or(1) {
        least if cursor.eat("+") => least..=u32::MAX,
        least if cursor.eat("-") => {
            least..=cursor.number().filter(|&most| most >= least).ok_or("invalid range of counts")?
        }
        least => least..=least,
    };
    cursor.skip_space();
    let braces = if is_regex { 2 * usize::from(cursor.eat("{{")) } else { cursor.take_while(|it| it == '{').len() };
    if braces < 2 {
        return Err("expected '{{' before the text of the diagnostic".into());
    }
    let text = balanced(cursor, &"{".repeat(braces), &"}".repeat(braces)).ok_or("missing '}}' after the text")?;
    let pattern = if is_regex { Pattern::Regex(regex(text)?) } else { Pattern::Part(text.trim().replace("\\n", "\n")) };
    Ok(Expectation { span, level, file, line, count, text, pattern })
}

fn read_place<'a>(
    written: &'a str,
    (file, line): (&'a str, u32),
    sources: &'a Sources,
    markers: &HashMap<&str, Vec<Loc>>,
) -> Option<(Option<&'a str>, Option<u32>)> {
    if written.starts_with('#') {
        let &[marker] = markers.get(written)?.as_slice() else { return None };
        return place(sources, marker).map(|(file, line)| (Some(file), Some(line)));
    }
    let (file, number) = written.rsplit_once(':').unwrap_or((file, written));
    let line = match number {
        "*" => None,
        _ if number.starts_with(['+', '-']) => Some(line.checked_add_signed(number.parse().ok()?)?),
        _ => Some(number.parse().ok()?),
    };
    Some((Some(file).filter(|&file| file != "*"), line))
}

/// The text up to the `close` that matches an `open` just read.
fn balanced<'a>(cursor: &mut Cursor<'a>, open: &str, close: &str) -> Option<&'a str> {
    let (start, mut depth) = (cursor.rest, 1);
    while depth > 0 {
        if cursor.eat(open) {
            depth += 1;
        } else if cursor.eat(close) {
            depth -= 1;
        } else {
            cursor.rest = &cursor.rest[cursor.rest.chars().next()?.len_utf8()..];
        }
    }
    Some(&start[..start.len() - cursor.rest.len() - close.len()])
}

/// Plain text, with regular expressions between `{{` and `}}`.
fn regex(text: &str) -> Result<Regex, String> {
    let (mut pattern, mut rest) = (String::new(), text.trim());
    while let Some((plain, inner)) = rest.split_once("{{") {
        let (expression, after) = inner.split_once("}}").ok_or("missing '}}' after the regular expression")?;
        pattern += &format!("{}(?:{expression})", regex_lite::escape(plain));
        rest = after;
    }
    if pattern.is_empty() {
        return Err("a '-re' expectation needs a regular expression between '{{' and '}}'".into());
    }
    Regex::new(&(pattern + &regex_lite::escape(rest))).map_err(|error| format!("invalid regular expression: {error}"))
}
