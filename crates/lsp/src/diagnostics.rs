//! The compiler's diagnostics as the editor shows them, and their fixes as code actions.

use std::{collections::BTreeMap, path::Path};

use oxcl_base::{Diagnostic, Span};
use serde_json::{Value, json};

use crate::{
    analysis::Analysis,
    protocol::Range,
    workspace::{Check, Cursor, Workspace},
};

const ERROR: u8 = 1;
const WARNING: u8 = 2;

/// Where a document shows a diagnostic.
enum Shown {
    Here(Range),
    /// It lies in a header that this line includes, directly or not.
    AtInclude(Range),
    /// It is about the flags, or a header that they name.
    AtTop,
}

fn shown(check: &Check, path: &Path, mut span: Span) -> Option<Shown> {
    let (analysis, mut is_included) = (&check.analysis, false);
    while let Some((file, _)) = analysis.session.sources.file_offset(span.start) {
        if let Some((_, range)) = analysis.range(span).filter(|&(other, _)| other == path) {
            return Some(if is_included { Shown::AtInclude(range) } else { Shown::Here(range) });
        }
        if analysis.place(span.start).is_some_and(|(other, ..)| other == check.root) {
            return None;
        }
        (span, is_included) = (analysis.session.sources.file(file).included_at, true);
    }
    (path == check.root).then_some(Shown::AtTop)
}

/// A warning at the top of a file.
pub fn about_file(message: &str) -> Value {
    json!({ "range": Range::default(), "severity": WARNING, "source": "oxcl", "message": message })
}

pub fn list(workspace: &Workspace, check: &Check, path: &Path) -> Vec<Value> {
    let mut list: Vec<_> = check.flag_problems.iter().map(|problem| about_file(problem)).collect();
    let mut includes = Vec::new();
    for diagnostic in &check.analysis.diagnostics {
        match shown(check, path, diagnostic.span) {
            Some(Shown::Here(range)) => list.push(convert(workspace, &check.analysis, diagnostic, range, false)),
            Some(Shown::AtTop) => list.push(convert(workspace, &check.analysis, diagnostic, Range::default(), true)),
            // An `#include` shows the first error behind it.
            Some(Shown::AtInclude(range)) if diagnostic.is_error() && !includes.contains(&range) => {
                includes.push(range);
                list.push(convert(workspace, &check.analysis, diagnostic, range, true));
            }
            _ => {}
        }
    }
    list
}

fn convert(
    workspace: &Workspace,
    analysis: &Analysis,
    diagnostic: &Diagnostic,
    range: Range,
    is_remote: bool,
) -> Value {
    let sources = &analysis.session.sources;
    let mut message = diagnostic.message.clone();
    let mut notes: Vec<_> = diagnostic.notes.iter().map(|note| (note.span, note.message.clone())).collect();
    if let Some(expansion) = sources.expansion(diagnostic.span.start) {
        let name = analysis.session.names.text(expansion.name);
        notes.push((Span::new(sources.spelling(diagnostic.span.start), 0), format!("expanded from macro '{name}'")));
    }
    if let Some(position) = sources.position(diagnostic.span.start).filter(|_| is_remote) {
        let name = Path::new(position.name).file_name().unwrap_or_default().display();
        message = format!("in {name}:{}: {message}", position.line);
        notes.insert(0, (diagnostic.span, diagnostic.message.clone()));
    }
    let placeless = notes.iter().filter(|(span, _)| analysis.range(*span).is_none()).map(|(_, note)| note);
    let lines = diagnostic.labels.iter().map(|label| &label.message).chain(placeless.filter(|_| !is_remote));
    lines.chain(&diagnostic.help).for_each(|line| message.extend(["\n", line]));
    let related = notes.iter().filter_map(|(span, note)| {
        Some(json!({ "location": workspace.location(analysis.range(*span)?), "message": note }))
    });
    let mut converted = json!({
        "range": range,
        "severity": if diagnostic.is_error() { ERROR } else { WARNING },
        "source": "oxcl",
        "message": message,
        "relatedInformation": related.collect::<Vec<_>>(),
    });
    if let Some(warning) = diagnostic.warning {
        converted["code"] = format!("-W{}", warning.name()).into();
    }
    converted
}

/// One action for each diagnostic that has a fix on the lines of `selection`.
pub fn actions(workspace: &Workspace, cursor: Cursor<'_>, selection: Range) -> Vec<Value> {
    let analysis = cursor.analysis();
    let action = |diagnostic: &Diagnostic| {
        let Shown::Here(range) = shown(cursor.check, cursor.path, diagnostic.span)? else { return None };
        if range.end.line < selection.start.line || selection.end.line < range.start.line {
            return None;
        }
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for fix in &diagnostic.fixes {
            // An edit to a macro's body would change its other uses, and one to its use would lose the rest of it.
            if fix.span.touches_macro() {
                return None;
            }
            let (path, range) = analysis.range(fix.span)?;
            changes.entry(workspace.uri(path)).or_default().push(json!({ "range": range, "newText": fix.replacement }));
        }
        Some(json!({
            "title": title(analysis, diagnostic)?,
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [convert(workspace, analysis, diagnostic, range, false)],
            "edit": { "changes": changes },
        }))
    };
    analysis.diagnostics.iter().filter_map(action).collect()
}

fn title(analysis: &Analysis, diagnostic: &Diagnostic) -> Option<String> {
    let [fix] = &diagnostic.fixes[..] else {
        return diagnostic.fixes.first().map(|_| diagnostic.help.as_ref().unwrap_or(&diagnostic.message).clone());
    };
    let old = String::from_utf8_lossy(analysis.session.sources.text(fix.span)?);
    Some(match (&*old, fix.replacement.trim()) {
        ("", new) => format!("Insert '{new}'"),
        (old, "") => format!("Remove '{old}'"),
        (old, new) => format!("Change '{old}' to '{new}'"),
    })
}
