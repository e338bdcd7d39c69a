//! Renaming. The edits are tried first: if any name would then mean something else, they are refused.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use oxcl_preprocess::{TokenKind, bare_tokens};
use oxcl_sema::index::{Symbol, Usage};
use serde_json::{Value, json};

use crate::{
    analysis::Analysis,
    names::{Meaning, Word},
    navigation::for_each_other_check,
    protocol::Range,
    workspace::{Check, Cursor, Edited, Workspace},
};

/// A file's text, and where the old name stands in it.
#[derive(Default)]
struct Edits {
    text: Vec<u8>,
    places: BTreeSet<(usize, Range)>,
}

pub fn prepare(cursor: Cursor<'_>) -> Result<Range, String> {
    let word = renamable(cursor)?;
    cursor.analysis().range(word.span).map(|(_, range)| range).ok_or_else(String::new)
}

fn renamable(cursor: Cursor<'_>) -> Result<Word<'_>, String> {
    let word = cursor.word().filter(|word| !matches!(word.meaning, Meaning::Unknown));
    let word = word.ok_or("there is no known name here")?;
    if cursor.analysis().mentions(word).iter().all(|mention| mention.usage == Usage::Reference) {
        return Err(format!("'{}' is not declared in any file", cursor.analysis().session.names.text(word.name)));
    }
    Ok(word)
}

pub fn rename(workspace: &mut Workspace, cursor: Cursor<'_>, new: &str) -> Result<Value, String> {
    let (analysis, word) = (cursor.analysis(), renamable(cursor)?);
    if !bare_tokens(new.as_bytes(), analysis.session.options.language.cxx).eq([(TokenKind::Ident, 0..new.len())]) {
        return Err(format!("'{new}' is not an identifier"));
    }
    let (mut files, mut before, mut outcome) = (BTreeMap::new(), Vec::new(), Ok(()));
    let mut gather = |_: &Workspace, check: &Check, word: Word<'_>| {
        outcome = std::mem::replace(&mut outcome, Ok(())).and_then(|()| add_edits(&mut files, &check.analysis, word));
        before.push((check.root.clone(), meanings(&check.analysis)));
    };
    gather(workspace, cursor.check, word);
    for_each_other_check(workspace, cursor, word, gather);
    outcome?;

    let old = analysis.session.names.text(word.name);
    let apply = |Edits { text, places }: &Edits| {
        let mut text = text.clone();
        places.iter().rev().for_each(|&(at, _)| _ = text.splice(at..at + old.len(), new.bytes()));
        text
    };
    let edited: Edited = files.iter().map(|(path, edits)| (path.clone(), apply(edits))).collect();
    for (root, (errors, symbols)) in before {
        let (new_errors, new_symbols) = meanings(&workspace.check_edited(&root, &edited).analysis);
        // A name that was wrong may become right.
        if new_errors > errors || (new_errors == errors && new_symbols != symbols) {
            let root = root.file_name().unwrap_or_default().display();
            return Err(format!("renaming '{old}' to '{new}' would change the meaning of {root}: is the name taken?"));
        }
    }
    let edits =
        |edits: &Edits| edits.places.iter().map(|(_, range)| json!({ "range": range, "newText": new })).collect();
    let changes: BTreeMap<_, Vec<_>> = files.iter().map(|(path, it)| (workspace.uri(path), edits(it))).collect();
    Ok(json!({ "changes": changes }))
}

fn add_edits(files: &mut BTreeMap<PathBuf, Edits>, analysis: &Analysis, word: Word<'_>) -> Result<(), String> {
    let old = analysis.session.names.text(word.name);
    for mention in analysis.mentions(word) {
        let Some((path, file, offset)) = analysis.place(mention.at) else { continue };
        if !analysis.is_spelled_at(word.name, mention.at) {
            return Err(format!("a macro pastes '{old}' together, so it cannot be renamed"));
        }
        let edits =
            files.entry(path.to_owned()).or_insert_with(|| Edits { text: file.text.to_vec(), ..Edits::default() });
        edits.places.insert((offset, analysis.range_in(file, offset..offset + old.len())));
    }
    Ok(())
}

/// The number of errors, and what each name in turn stands for. The checker numbers entities in the order that it
/// meets them, so a sound renaming changes neither.
fn meanings(analysis: &Analysis) -> (usize, Vec<Symbol>) {
    let errors = analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    (errors, analysis.index.occurrences.iter().map(|occurrence| occurrence.symbol).collect())
}
