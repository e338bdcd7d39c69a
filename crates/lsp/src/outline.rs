//! The symbols of a document: its functions, types, macros and variables at program scope.

use std::ops::Range;

use oxcl_ast::{FunctionId, Parent, Role, Storage, TypeKind};
use oxcl_base::{Name, Span};
use oxcl_preprocess::{TokenKind, bare_tokens};
use oxcl_sema::index::{Symbol, Usage};
use serde_json::{Value, json};

use crate::{analysis::Analysis, text, workspace::Cursor};

/// The protocol's `SymbolKind`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Icon {
    Namespace = 3,
    Typedef = 5,
    Method = 6,
    Field = 8,
    Enum = 10,
    Function = 12,
    Variable = 13,
    Macro = 14,
    Enumerator = 22,
    Struct = 23,
}

struct Item {
    name: String,
    detail: String,
    icon: Icon,
    word: Range<usize>,
    /// The whole declaration. An item is the child of the one around it.
    extent: Range<usize>,
}

/// Nested; or for an editor that cannot show that, flat and with the document's `uri`.
pub fn symbols(cursor: Cursor<'_>, flat_in: Option<&String>) -> Vec<Value> {
    let mut items = items(cursor);
    items.sort_by_key(|item| (item.extent.start, std::cmp::Reverse(item.extent.end), item.word.start));
    items.dedup_by(|a, b| (&a.name, &a.word) == (&b.name, &b.word));
    let analysis = cursor.analysis();
    let Some(uri) = flat_in else { return nest(cursor, &mut items.iter().peekable(), 0..usize::MAX) };
    let flat = |item: Item| {
        let location = json!({ "uri": uri, "range": analysis.range_in(cursor.file, item.extent) });
        json!({ "name": item.name, "kind": item.icon as u8, "location": location })
    };
    items.into_iter().map(flat).collect()
}

fn nest(
    cursor: Cursor<'_>,
    items: &mut std::iter::Peekable<std::slice::Iter<'_, Item>>,
    within: Range<usize>,
) -> Vec<Value> {
    let (analysis, mut siblings) = (cursor.analysis(), Vec::new());
    while let Some(item) = items.next_if(|item| item.extent.end <= within.end && item.extent != within) {
        let has_members = matches!(item.icon, Icon::Namespace | Icon::Struct | Icon::Enum);
        siblings.push(json!({
            "name": item.name,
            "detail": item.detail,
            "kind": item.icon as u8,
            "range": analysis.range_in(cursor.file, item.extent.clone()),
            "selectionRange": analysis.range_in(cursor.file, item.word.clone()),
            "children": if has_members { nest(cursor, items, item.extent.clone()) } else { Vec::new() },
        }));
    }
    siblings
}

fn items(cursor: Cursor<'_>) -> Vec<Item> {
    let (analysis, source) = (cursor.analysis(), &cursor.file.text);
    let tokens: Vec<_> = bare_tokens(source, analysis.session.options.language.cxx).collect();
    let offset = |span: Span| analysis.place(span.start).filter(|&(path, ..)| path == cursor.path).map(|(.., at)| at);
    let mut items = Vec::new();
    for it in analysis.index.occurrences.iter().filter(|it| it.usage != Usage::Reference) {
        let Some((start, icon)) = offset(it.span).zip(analysis.icon(it.name, it.symbol)) else { continue };
        // What the compiler declares by itself, such as a block's function, is not spelled where it is placed.
        let name = analysis.label(it.name, it.symbol);
        let spelling = if name.starts_with("operator") { "operator" } else { &name };
        let is_implicit = matches!(it.symbol, Symbol::Function(id)
            if analysis.unit[id].role != Role::Free && it.usage == Usage::Declaration
                && analysis.declared_at(analysis.class_of(id)).is_some_and(|class| class.start == it.span.start));
        if is_implicit || (!it.span.start.is_in_macro() && !source[start..].starts_with(spelling.as_bytes())) {
            continue;
        }
        let word = start..text::word_at(source, source.len().min(start + usize::from(name.starts_with('~')))).end;
        let body = analysis.unnamed_body(it.name, it.symbol).and_then(|(_, keyword)| offset(keyword));
        let extent = body.map_or(start, |body| body.min(start))..declaration_end(&tokens, start).max(word.end);
        items.push(Item { name, detail: analysis.declaration(it.name, it.symbol), icon, word, extent });
    }
    for definition in &analysis.macros {
        let Some(start) = offset(definition.name_span) else { continue };
        let word = start..text::word_at(source, start).end;
        let extent = start..offset(definition.body.after()).unwrap_or(start).max(word.end);
        items.push(Item {
            name: analysis.session.names.text(definition.name).into_owned(),
            detail: String::new(),
            icon: Icon::Macro,
            word,
            extent,
        });
    }
    items
}

/// From a declared name to the end of its body, or to the `,`, `;` or `}` after it.
fn declaration_end(tokens: &[(TokenKind, Range<usize>)], name: usize) -> usize {
    use TokenKind::*;
    let (mut depth, mut end) = (0_usize, name);
    for (kind, bytes) in &tokens[tokens.partition_point(|(_, bytes)| bytes.start < name)..] {
        match kind {
            Comma | Semi | RBrace | RParen | RBracket if depth == 0 => break,
            RBrace if depth == 1 => return bytes.end,
            LBrace | LParen | LBracket => depth += 1,
            RBrace | RParen | RBracket => depth -= 1,
            _ => {}
        }
        end = bytes.end;
    }
    end
}

impl Analysis {
    fn class_of(&self, method: FunctionId) -> Symbol {
        match self.unit[method].origin.parent {
            Parent::Record(class) => Symbol::Type(self.unit.types.record_type(class)),
            _ => Symbol::Overloads,
        }
    }

    /// `None` for what an outline leaves out.
    fn icon(&self, name: Name, symbol: Symbol) -> Option<Icon> {
        Some(match symbol {
            _ if matches!(self.parent(symbol), Parent::Function(_)) => return None,
            Symbol::Var(var) if self.unit[var].storage == Storage::Static => Icon::Variable,
            Symbol::Function(function) if self.unit[function].role == Role::Free => Icon::Function,
            Symbol::Function(_)
                if let Parent::Record(class) = self.parent(symbol)
                    && self.unit.types[class].lambda.is_some() =>
            {
                return None;
            }
            Symbol::Function(_) => Icon::Method,
            Symbol::Field(_) => Icon::Field,
            Symbol::Namespace(_) => Icon::Namespace,
            Symbol::Template(id) if self.is_function_template(id) => Icon::Function,
            Symbol::Template(_) => Icon::Struct,
            Symbol::Enumerator(..) => Icon::Enumerator,
            Symbol::Type(_) => match self.defined_type(name, symbol) {
                Some(TypeKind::Record(_)) => Icon::Struct,
                Some(_) => Icon::Enum,
                None => Icon::Typedef,
            },
            _ => return None,
        })
    }
}
