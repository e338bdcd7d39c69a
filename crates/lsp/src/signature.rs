//! Signature help. The open call is found among the bare tokens, since the checker gives up on a half-typed one.

use oxcl_preprocess::{TokenKind, bare_tokens};
use oxcl_sema::index::{Symbol, Usage};
use serde_json::{Value, json};

use crate::{
    describe::Prototype,
    names::{Meaning, Word},
    workspace::Cursor,
};

/// A bracket that has not been closed.
struct Open {
    /// The offset of the name before it, if it is a parenthesis after a name.
    callee: Option<usize>,
    commas: usize,
}

/// From the outermost to the innermost, within the statement at the cursor.
fn open_brackets(cursor: Cursor<'_>) -> Vec<Open> {
    use TokenKind::*;
    let (mut open, mut name) = (Vec::new(), None);
    for (kind, bytes) in bare_tokens(&cursor.file.text[..cursor.offset], cursor.analysis().session.options.language.cxx)
    {
        match kind {
            LParen | LBracket | LBrace => open.push(Open { callee: name.filter(|_| kind == LParen), commas: 0 }),
            RParen | RBracket | RBrace => _ = open.pop(),
            Comma => open.iter_mut().rev().take(1).for_each(|innermost| innermost.commas += 1),
            Semi => open.clear(),
            _ => {}
        }
        name = (kind == Ident).then_some(bytes.start);
    }
    open
}

pub fn help(cursor: Cursor<'_>) -> Option<Value> {
    let analysis = cursor.analysis();
    let (word, prototypes, argument) = open_brackets(cursor).into_iter().rev().find_map(|open| {
        let word = analysis.word(cursor.file, open.callee?)?;
        Some((word, prototypes(cursor, word), open.commas)).filter(|(_, prototypes, _)| !prototypes.is_empty())
    })?;
    let chosen = match word.meaning {
        Meaning::Symbol(Symbol::Function(function)) => Some(match analysis.unit[function].builtin {
            Some(id) => Prototype::parse(&format!("{:#}", analysis.table.overload(id).family())),
            None => analysis.prototype(function),
        }),
        _ => None,
    };
    let takes_rest = |it: &Prototype| it.parameters.last().is_some_and(|last| last == "...");
    let has_room = |it: &Prototype| argument < it.parameters.len().max(1) || takes_rest(it);
    let active = prototypes.iter().position(|it| Some(it) == chosen.as_ref() && has_room(it));
    let active = active.or_else(|| prototypes.iter().position(has_room)).unwrap_or(0);
    let parameter = |it: &Prototype| if takes_rest(it) { argument.min(it.parameters.len() - 1) } else { argument };
    let signature = |prototype: &Prototype| {
        let width = |text: &str| analysis.encoding.width(text.as_bytes());
        let mut start = width(&prototype.head) + width("(");
        let parameters = prototype.parameters.iter().map(|text| {
            let label = [start, start + width(text)];
            start = label[1] + width(", ");
            json!({ "label": label })
        });
        let parameters: Vec<_> = parameters.collect();
        json!({ "label": prototype.text(), "parameters": parameters, "activeParameter": parameter(prototype) })
    };
    Some(json!({
        "signatures": prototypes.iter().map(signature).collect::<Vec<_>>(),
        "activeSignature": active,
        "activeParameter": parameter(&prototypes[active]),
    }))
}

/// The user's functions of that name, then the builtin's declarations.
fn prototypes(cursor: Cursor<'_>, word: Word<'_>) -> Vec<Prototype> {
    let analysis = cursor.analysis();
    if let Meaning::Macro(definition) = word.meaning {
        return analysis.macro_prototype(definition).into_iter().collect();
    }
    let mut prototypes = Vec::new();
    for it in analysis.occurrences(word.name).filter(|it| it.usage != Usage::Reference) {
        if let Symbol::Function(function) = it.symbol
            && !prototypes.contains(&analysis.prototype(function))
        {
            prototypes.push(analysis.prototype(function));
        }
    }
    let builtin = analysis.table.lookup(analysis.session.names.bytes(word.name));
    prototypes.extend(builtin.iter().flat_map(|&entry| analysis.builtin_forms(entry)).map(|it| Prototype::parse(&it)));
    prototypes
}
