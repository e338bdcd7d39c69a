//! Diagnostics as a SARIF 2.1.0 log.

use std::path::Path;

use oxcl_base::{Diagnostic, Loc, Session, Sources, Span};
use serde_json::{Value, json};

use super::{include_trace, macro_trace, uri_path};

/// One log with the diagnostics of every compilation, and those about the flags.
pub fn log<'a>(diagnostics: impl IntoIterator<Item = (Option<&'a Session>, &'a Diagnostic)>) -> String {
    let results: Vec<_> = diagnostics.into_iter().map(|(session, diagnostic)| result(session, diagnostic)).collect();
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "oxcl", "version": env!("CARGO_PKG_VERSION") } },
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    format!("{log:#}\n")
}

fn result(session: Option<&Session>, diagnostic: &Diagnostic) -> Value {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let mut result = json!({
        "ruleId": diagnostic.warning.map_or("error", |warning| warning.name()),
        "level": if diagnostic.is_error() { "error" } else { "warning" },
        "message": { "text": diagnostic.message.clone() + &help },
    });
    let Some(session) = session else { return result };
    let sources = &session.sources;
    result["locations"] =
        location(sources, diagnostic.span).map(|it| json!({ "physicalLocation": it })).into_iter().collect();

    let includes = include_trace(session, diagnostic.span.start).into_iter();
    let includes = includes.map(|loc| ("included from here".to_owned(), Span::new(loc, 0)));
    let notes = diagnostic.labels.iter().chain(&diagnostic.notes).map(|note| (note.message.clone(), note.span));
    let related = notes.chain(macro_trace(session, diagnostic.span)).chain(includes).enumerate();
    let related = related.map(|(id, (message, span))| {
        let mut related = json!({ "id": id, "message": { "text": message } });
        if let Some(location) = location(sources, span) {
            related["physicalLocation"] = location;
        }
        related
    });
    result["relatedLocations"] = related.collect();

    // An edit inside a macro's body would change its other uses too.
    let changes = diagnostic.fixes.iter().map(|fix| {
        let place = location(sources, fix.span).filter(|_| !fix.span.touches_macro())?;
        let replacement = json!({ "deletedRegion": place["region"], "insertedContent": { "text": fix.replacement } });
        Some(json!({ "artifactLocation": place["artifactLocation"], "replacements": [replacement] }))
    });
    if let Some(changes) = changes.collect::<Option<Vec<_>>>().filter(|changes| !changes.is_empty()) {
        result["fixes"] = json!([{ "artifactChanges": changes }]);
    }
    result
}

fn location(sources: &Sources, span: Span) -> Option<Value> {
    let span = sources.use_site(span);
    let (name, start) = line_and_column(sources, span.start)?;
    let end =
        line_and_column(sources, span.end).filter(|&(last, end)| last == name && end >= start).map_or(start, |it| it.1);
    Some(json!({
        "artifactLocation": { "uri": uri(name) },
        "region": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
    }))
}

fn line_and_column(sources: &Sources, loc: Loc) -> Option<(&str, (u32, u32))> {
    let position = sources.position(loc)?;
    let (file, offset) = sources.file_offset(loc)?;
    let before = sources.file(file).wide_characters().characters(offset + 1 - position.column..offset);
    Some((position.name, (position.line.max(1), before + 1)))
}

/// A relative path stays a relative reference.
fn uri(name: &str) -> String {
    let scheme = if Path::new(name).is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", uri_path(name))
}
