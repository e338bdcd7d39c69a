//! Going to a declaration, and finding the references to it, in this check and in the project's other files.

use std::path::PathBuf;

use oxcl_ast::{FunctionFlags, Storage};
use oxcl_base::Span;
use oxcl_sema::index::{Symbol, Usage};
use serde_json::{Value, json};

use crate::{
    analysis::Analysis,
    names::{Meaning, Mention, Word},
    protocol::Location,
    text,
    workspace::{Check, Cursor, Edited, Workspace},
};

fn location(workspace: &Workspace, analysis: &Analysis, word: Word<'_>, mention: Mention) -> Option<Location> {
    Some(workspace.location(analysis.range(analysis.span_of(word.name, mention))?))
}

/// The header that the line at the cursor includes.
fn included_file(workspace: &Workspace, cursor: Cursor<'_>) -> Option<Location> {
    let (analysis, text) = (cursor.analysis(), &cursor.file.text);
    let line = text::line_start(text, cursor.offset)..text::line_end(text, cursor.offset);
    let is_here = |span: Span| {
        analysis.place(span.start).is_some_and(|(path, _, offset)| path == cursor.path && line.contains(&offset))
    };
    let (_, header) = analysis.session.sources.files().find(|(_, file)| is_here(file.included_at))?;
    Some(workspace.location(analysis.range(Span::new(header.start, 0))?))
}

pub fn declaration(workspace: &Workspace, cursor: Cursor<'_>) -> Option<Location> {
    let (analysis, word) = (cursor.analysis(), cursor.word()?);
    if let Meaning::Macro(definition) = word.meaning {
        return Some(workspace.location(analysis.range(definition.name_span)?));
    }
    // The index is in the order of the unit, which locations are not.
    let mentions = analysis.mentions(word);
    let declarations = analysis.occurrences(word.name).filter(|it| it.usage != Usage::Reference);
    let mut found =
        declarations.filter_map(|it| mentions.iter().find(|m| analysis.written(it.span.start) == Some(m.at)));
    location(workspace, analysis, word, *found.next()?)
}

pub fn definition(workspace: &mut Workspace, cursor: Cursor<'_>) -> Option<Location> {
    let analysis = cursor.analysis();
    let Some(word @ Word { meaning: Meaning::Symbol(symbol), .. }) = cursor.word() else {
        return declaration(workspace, cursor).or_else(|| included_file(workspace, cursor));
    };
    let defined = |workspace: &Workspace, analysis: &Analysis, word: Word<'_>| {
        let mention = analysis.mentions(word).into_iter().find(|it| it.usage == Usage::Definition)?;
        location(workspace, analysis, word, mention)
    };
    let mut found = defined(workspace, analysis, word);
    if let Symbol::Function(function) = symbol
        && !analysis.unit[function].flags.contains(FunctionFlags::DEFINED)
    {
        for_each_other_check(workspace, cursor, word, |workspace, check, word| {
            found = found.take().or_else(|| defined(workspace, &check.analysis, word));
        });
    }
    // A call that fits no overload still leads to one.
    let overload = || {
        let declared = analysis.occurrences(word.name).find(|it| it.usage != Usage::Reference)?;
        Some(workspace.location(analysis.range(declared.span)?)).filter(|_| symbol == Symbol::Overloads)
    };
    found.or_else(|| declaration(workspace, cursor)).or_else(overload)
}

pub fn references(workspace: &mut Workspace, cursor: Cursor<'_>, with_declarations: bool) -> Option<Vec<Location>> {
    let mut locations = Vec::new();
    let mut add = |workspace: &Workspace, check: &Check, word: Word<'_>| {
        let mentions = check.analysis.mentions(word).into_iter();
        let wanted = mentions.filter(|it| with_declarations || it.usage == Usage::Reference);
        locations.extend(wanted.filter_map(|mention| location(workspace, &check.analysis, word, mention)));
    };
    let word = cursor.word()?;
    add(workspace, cursor.check, word);
    for_each_other_check(workspace, cursor, word, add);
    locations.sort_unstable();
    locations.dedup();
    Some(locations)
}

pub fn highlights(cursor: Cursor<'_>) -> Option<Vec<Value>> {
    let (analysis, word) = (cursor.analysis(), cursor.word()?);
    let ranges = analysis.mentions(word).into_iter().filter_map(|it| analysis.range(analysis.span_of(word.name, it)));
    Some(ranges.filter(|&(path, _)| path == cursor.path).map(|(_, range)| json!({ "range": range })).collect())
}

/// Visits the checks of the project's other files that see a declaration of `word`, each with its own view of it.
pub fn for_each_other_check(
    workspace: &mut Workspace,
    cursor: Cursor<'_>,
    word: Word<'_>,
    mut visit: impl FnMut(&Workspace, &Check, Word<'_>),
) {
    let analysis = cursor.analysis();
    let is_local = match word.meaning {
        Meaning::Symbol(Symbol::Var(var)) => analysis.unit[var].storage != Storage::Static,
        Meaning::Symbol(symbol) => matches!(symbol, Symbol::Label(_)),
        _ => false,
    };
    let declarations = analysis.mentions(word).into_iter().filter(|it| it.usage != Usage::Reference);
    let places = declarations.filter_map(|it| analysis.place(it.at));
    let places: Vec<(PathBuf, usize)> = places.map(|(path, _, offset)| (path.to_owned(), offset)).collect();
    if is_local || places.is_empty() {
        return;
    }
    let spelling = analysis.session.names.bytes(word.name);
    for root in workspace.sources_mentioning(spelling, analysis) {
        let check = workspace.check_edited(&root, &Edited::default());
        let mut words = places.iter().filter_map(|(path, offset)| {
            let file = check.analysis.file(path).filter(|file| *offset <= file.text.len())?;
            check.analysis.word(file, *offset)
        });
        if let Some(word) = words.find(|it| check.analysis.session.names.bytes(it.name) == spelling) {
            visit(workspace, &check, word);
        }
    }
}
