//! `check [PREFIX]...`: matches its input against the test's `CHECK:` lines, in the manner of LLVM's FileCheck.

use std::{collections::HashMap, ops::Range};

use regex_lite::{Regex, escape};

use crate::script::{Output, Test};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Later,
    NextLine,
    SameLine,
    AnyOrder,
    Absent,
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("", Kind::Later),
    ("-LABEL", Kind::Later),
    ("-NEXT", Kind::NextLine),
    ("-SAME", Kind::SameLine),
    ("-DAG", Kind::AnyOrder),
    ("-NOT", Kind::Absent),
];

#[derive(Clone, Copy)]
struct Check<'a> {
    kind: Kind,
    pattern: &'a str,
    line: usize,
}

pub fn run(test: &Test, prefixes: &[String], input: &str) -> Result<Output, String> {
    let prefixes = if prefixes.is_empty() { &["CHECK".to_owned()] } else { prefixes };
    let checks = read_checks(test.text, prefixes)?;
    let mut matcher = Matcher { input, variables: HashMap::new() };
    let Some((check, at, fault)) = matcher.first_failure(&checks)? else { return Ok(Ok(Vec::new()).into()) };
    let rest: Vec<_> = input[at..].lines().take(40).collect();
    let Check { line, pattern, .. } = check;
    Ok(Err(format!("line {line}: {fault}: {pattern}\nThe input from there on:\n{}\n", rest.join("\n"))).into())
}

fn read_checks<'a>(text: &'a str, prefixes: &[String]) -> Result<Vec<Check<'a>>, String> {
    let names: Vec<_> = prefixes.iter().map(|prefix| escape(prefix)).collect();
    let head = format!(r"(?:^|[^\w-])({})(-(?:LABEL|NEXT|SAME|DAG|NOT|COUNT-(\d+)))?:", names.join("|"));
    let head = Regex::new(&head).map_err(|error| error.to_string())?;
    let (mut checks, mut unused) = (Vec::new(), prefixes.to_vec());
    for (line, written) in (1..).zip(text.lines()).filter(|(_, written)| !written.contains("RUN:")) {
        let Some(found) = head.captures(written) else { continue };
        unused.retain(|prefix| *prefix != found[1]);
        let pattern = written[found.get(0).map_or(0, |whole| whole.end())..].trim();
        let count = found.get(3).and_then(|count| count.as_str().parse().ok());
        let suffix = found.get(2).filter(|_| count.is_none()).map_or("", |suffix| suffix.as_str());
        let kind = SUFFIXES.iter().find(|(known, _)| *known == suffix && !pattern.is_empty());
        let &(_, kind) = kind.ok_or_else(|| format!("line {line}: a check needs a pattern"))?;
        checks.extend(vec![Check { kind, pattern, line }; count.unwrap_or(1)]);
    }
    unused.first().map_or(Ok(checks), |prefix| Err(format!("the test has no {prefix}: line")))
}

struct Matcher<'a> {
    input: &'a str,
    variables: HashMap<String, &'a str>,
}

impl Matcher<'_> {
    /// The check that fails, where in the input, and how.
    fn first_failure<'c>(&mut self, checks: &[Check<'c>]) -> Result<Option<(Check<'c>, usize, &'static str)>, String> {
        let (mut at, mut absent): (_, Vec<Check>) = (0, Vec::new());
        let groups = checks.chunk_by(|a, b| a.kind == b.kind && a.kind == Kind::AnyOrder);
        for group in groups.map(Some).chain([None]) {
            let mut taken: Vec<Range<usize>> = Vec::new();
            for &check in group.unwrap_or_default() {
                if check.kind == Kind::Absent {
                    absent.push(check);
                    continue;
                }
                let mut range = self.range_for(check.kind, at);
                loop {
                    let Some(found) = self.find(check, range.clone())? else {
                        return Ok(Some((check, at, "not found")));
                    };
                    match taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                        Some(other) => range.start = other.end,
                        None => break taken.push(found),
                    }
                }
            }
            let gap_end = taken.iter().map(|found| found.start).min().or(group.is_none().then_some(self.input.len()));
            let Some(gap_end) = gap_end else { continue };
            for check in absent.drain(..) {
                if let Some(found) = self.find(check, at..gap_end)? {
                    return Ok(Some((check, found.start, "found, but should be absent")));
                }
            }
            at = taken.iter().map(|found| found.end).max().unwrap_or(at);
        }
        Ok(None)
    }

    fn range_for(&self, kind: Kind, at: usize) -> Range<usize> {
        let line_end = |from: usize| self.input[from..].find('\n').map_or(self.input.len(), |found| from + found);
        let next_line = (line_end(at) + 1).min(self.input.len());
        match kind {
            Kind::NextLine => next_line..line_end(next_line),
            Kind::SameLine => at..line_end(at),
            _ => at..self.input.len(),
        }
    }

    fn find(&mut self, check: Check, range: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let regex = self.regex(check).map_err(|fault| format!("line {}: {fault}", check.line))?;
        let Some(found) = regex.captures_at(&self.input[..range.end], range.start) else { return Ok(None) };
        for name in regex.capture_names().flatten() {
            self.variables.insert(name.to_owned(), found.name(name).map_or("", |text| text.as_str()));
        }
        Ok(found.get(0).map(|whole| whole.range()))
    }

    /// Plain text in which any blanks match any blanks, with `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[@LINE+1]]`.
    fn regex(&self, check: Check) -> Result<Regex, String> {
        let pieces = Regex::new(r"\{\{(.*?\}*)\}\}|\[\[(?:(\w+)(?::(.*?\]*))?|@LINE([-+]\d+)?)\]\]|([ \t]+)|.");
        let mut source = "(?m)".to_owned();
        for piece in pieces.map_err(|error| error.to_string())?.captures_iter(check.pattern) {
            let [expression, name, definition, offset, blanks] =
                [1, 2, 3, 4, 5].map(|it| piece.get(it).map(|it| it.as_str()));
            source += &match (expression, name, definition) {
                (Some(expression), ..) => format!("(?:{expression})"),
                (_, Some(name), Some(definition)) => format!("(?<{name}>{definition})"),
                (_, Some(name), None) => escape(self.variables.get(name).ok_or_else(|| format!("{name} is not set"))?),
                _ if blanks.is_some() => r"[ \t]+".to_owned(),
                _ if piece[0].starts_with("[[@LINE") => {
                    check.line.saturating_add_signed(offset.and_then(|it| it.parse().ok()).unwrap_or(0)).to_string()
                }
                _ => escape(&piece[0]),
            };
        }
        Regex::new(&source).map_err(|error| error.to_string())
    }
}
