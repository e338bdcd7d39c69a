//! What the editor shows for the name under the pointer.

use std::fmt::Write;

use oxcl_ast::{QualType, RecordId, Storage, TypeKind};
use oxcl_defs::Entry;
use oxcl_sema::index::{Symbol, Usage};
use serde_json::{Value, json};

use crate::{
    analysis::Analysis,
    names::{Meaning, Word},
    protocol::markdown,
    text,
    workspace::Cursor,
};

fn code(text: &str) -> String {
    format!("```opencl\n{text}\n```")
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

pub fn hover(cursor: Cursor<'_>) -> Option<Value> {
    let (analysis, place) = (cursor.analysis(), text::word_at(&cursor.file.text, cursor.offset));
    let entry = analysis.table.lookup(&cursor.file.text[place.clone()]);
    let paragraphs = match cursor.word() {
        Some(word @ Word { meaning: Meaning::Symbol(symbol), .. }) => analysis.about_symbol(word, symbol, entry),
        Some(Word { meaning: Meaning::Macro(definition), .. }) => {
            let comment = analysis.comment_above(definition.name_span);
            [code(&analysis.macro_declaration(definition))].into_iter().chain(comment).collect()
        }
        _ => analysis.about_builtin(entry?),
    };
    Some(json!({ "contents": markdown(paragraphs.join("\n\n")), "range": analysis.range_in(cursor.file, place) }))
}

impl Analysis {
    fn about_symbol(&self, word: Word<'_>, symbol: Symbol, entry: Option<Entry<'_>>) -> Vec<String> {
        let (unit, types) = (&self.unit, &self.unit.types);
        let mut paragraphs = vec![code(&self.declaration(word.name, symbol))];
        match symbol {
            Symbol::Overloads => {
                let own = self.occurrences(word.name).filter(|it| it.usage != Usage::Reference);
                let mut own: Vec<_> = own.map(|it| self.declaration(word.name, it.symbol)).collect();
                own.sort_unstable();
                own.dedup();
                let own = (!own.is_empty()).then(|| code(&own.join("\n")));
                return own.into_iter().chain(entry.into_iter().flat_map(|entry| self.about_builtin(entry))).collect();
            }
            Symbol::Function(function) => {
                if let Some(overload) = unit[function].builtin.map(|id| self.table.overload(id)) {
                    paragraphs.push(format!("Builtin `{:#}`", overload.family()));
                    paragraphs.push(availability(&overload.condition().to_string()));
                }
            }
            Symbol::Var(var) => {
                let (ty, kind) =
                    (unit[var].ty, if unit[var].storage == Storage::Parameter { "Parameter" } else { "Variable" });
                let space = ty.space().map(|space| format!(" in {space} memory")).unwrap_or_default();
                paragraphs.push(format!("{kind}{space}{}", self.size_and_target(ty)));
            }
            Symbol::Field(id) => {
                let (field, record) = (types[id], self.declare(types.record_type(types[id].record), ""));
                paragraphs.push(format!(
                    "Field of `{record}` at offset {}{}",
                    field.offset,
                    self.size_and_target(field.ty)
                ));
            }
            Symbol::Type(ty) => {
                paragraphs.push(format!("Type{}", self.size_and_target(ty)));
                paragraphs.extend(types.record(ty).and_then(|record| self.layout(record)));
            }
            _ => {}
        }
        let declarations = self.mentions(word).into_iter().filter(|mention| mention.usage != Usage::Reference);
        let mut declared = declarations.map(|mention| self.span_of(word.name, mention)).peekable();
        match (declared.peek(), symbol, entry) {
            (None, Symbol::Type(_) | Symbol::Enumerator(..), Some(entry)) => paragraphs.extend(self.condition(entry)),
            // The comment above a parameter is its function's.
            (_, Symbol::Var(var), _) if unit[var].storage == Storage::Parameter => {}
            _ => {
                let body = self.unnamed_body(word.name, symbol).map(|(_, keyword)| keyword);
                paragraphs.extend(body.into_iter().chain(declared).find_map(|span| self.comment_above(span)));
            }
        }
        paragraphs
    }

    /// ": 8 bytes, aligned to 8. It points to global memory."
    fn size_and_target(&self, ty: QualType) -> String {
        let types = &self.unit.types;
        let mut text = String::new();
        let is_opaque = matches!(types.kind(ty), TypeKind::Error | TypeKind::Image(_) | TypeKind::Opaque(_));
        if let Some(layout) = types.layout(ty).filter(|_| !is_opaque && !types.is_dependent(ty)) {
            _ = write!(text, ": {}, aligned to {}", bytes(layout.size), layout.align);
        }
        if let Some(space) = types.pointee(ty).or(types.referent(ty)).and_then(QualType::space) {
            _ = write!(text, ". It points to {space} memory");
        }
        text + "."
    }

    /// A table of the fields, with the gaps between them.
    fn layout(&self, id: RecordId) -> Option<String> {
        const MOST_FIELDS: usize = 64;
        let (types, record) = (&self.unit.types, &self.unit.types[id]);
        let (mut table, mut end) = ("| Offset | Size | Field |\n|--:|--:|---|".to_owned(), 0);
        let mut row = |offset: u64, size: u64, text: &str| {
            if offset > end {
                _ = write!(table, "\n| {end} | {} | padding |", offset - end);
            }
            if !text.is_empty() {
                _ = write!(table, "\n| {offset} | {size} | {text} |");
            }
            end = end.max(offset + size);
        };
        let size = record.layout.filter(|_| !record.fields.is_empty())?.size;
        for field in record.fields.iter().take(MOST_FIELDS).map(|&field| types[field]) {
            let width = field.bits.map(|bits| format!(" : {}", bits.width)).unwrap_or_default();
            let declaration = self.declare(field.ty, &self.session.names.text(field.name));
            row(field.offset, types.size(field.ty), &format!("`{declaration}{width}`"));
        }
        match record.fields.get(MOST_FIELDS).map(|&field| types[field].offset) {
            Some(offset) => row(offset, size - offset, &format!("{} more", record.fields.len() - MOST_FIELDS)),
            None => row(size, 0, ""),
        }
        Some(table)
    }

    fn about_builtin(&self, entry: Entry<'_>) -> Vec<String> {
        let forms = self.builtin_forms(entry);
        let text = if forms.is_empty() { entry.name().to_owned() } else { forms.join("\n") };
        [code(&text)].into_iter().chain(self.condition(entry)).collect()
    }

    /// The versions and extensions that have a builtin, or what it lacks here.
    fn condition(&self, entry: Entry<'_>) -> Option<String> {
        let missing = self.with_environment(|environment| entry.missing(environment));
        if missing.cost() > 0 {
            return Some(format!("This builtin {} needs {missing}.", entry.kind().name()));
        }
        let conditions = self.available(entry).into_iter().map(|it| it.condition().to_string());
        conditions.min_by_key(|text| (text.contains("with"), text.len())).map(|text| availability(&text))
    }
}

/// The names of extensions would turn bold outside backquotes.
fn availability(condition: &str) -> String {
    let quote = |word: &str| if word.contains('_') { format!("`{word}`") } else { word.to_owned() };
    let words = condition.split_inclusive([' ', ';', '(', ')']).map(|piece| {
        let word = piece.trim_end_matches([' ', ';', '(', ')']);
        quote(word) + &piece[word.len()..]
    });
    format!("OpenCL C: {}.", words.collect::<String>())
}
