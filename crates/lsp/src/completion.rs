//! Completion. The file is checked again with a probe in place of the word at the cursor, so the checker's own
//! scopes and types say what may stand there.

use oxcl_ast::{Parent, QualType, RecordId, Role, TypeKind};
use oxcl_base::{Extensions, Name, Version};
use oxcl_defs::{Item, Kind};
use oxcl_preprocess::{TokenKind, bare_tokens};
use oxcl_sema::index::{PROBE, Sight, Symbol, Usage};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::{
    analysis::Analysis,
    text,
    workspace::{Cursor, Workspace},
};

/// The protocol's `CompletionItemKind`.
#[derive(Clone, Copy)]
enum Icon {
    Method = 2,
    Function = 3,
    Field = 5,
    Variable = 6,
    Type = 7,
    Namespace = 9,
    Keyword = 14,
    Enumerator = 20,
    Macro = 21,
}

/// Offers what begins with the typed letters, whatever their case, in the order that it is added.
struct List<'a> {
    analysis: &'a Analysis,
    typed: &'a [u8],
    seen: FxHashSet<String>,
    items: Vec<Value>,
}

pub fn list(workspace: &mut Workspace, cursor: Cursor<'_>, is_triggered: bool) -> Option<Value> {
    let (source, word) = (&cursor.file.text, text::word_at(&cursor.file.text, cursor.offset));
    let probed = [&source[..word.start], PROBE.as_bytes(), &source[word.end..]].concat();
    let tokens = bare_tokens(&probed, cursor.analysis().session.options.language.cxx);
    let before: Vec<_> = tokens.take_while(|(_, bytes)| bytes.start <= word.start).collect();
    // In a comment, a string or a number, the probe is no token of its own.
    let ((_, probe), before) = before.split_last()?;
    let typed = &source[word.start..cursor.offset];
    if probe.start != word.start || typed.first().is_some_and(u8::is_ascii_digit) {
        return None;
    }
    let previous = before.last().map(|(kind, _)| *kind);
    let follows_member_operator = matches!(previous, Some(TokenKind::Dot | TokenKind::Arrow));
    if is_triggered && !follows_member_operator && previous != Some(TokenKind::ColonColon) {
        return None;
    }
    let spelled = |back: usize| before.iter().nth_back(back).map_or(&[][..], |(_, bytes)| &source[bytes.clone()]);

    let mut edited = workspace.digested_headers(&cursor.check.root);
    edited.insert(cursor.path.to_owned(), probed);
    let check = workspace.check_edited(&cursor.check.root, &edited);
    let analysis = &check.analysis;
    let mut list = List { analysis, typed, seen: FxHashSet::default(), items: Vec::new() };
    match (&analysis.index.at_probe, &analysis.index.at_end) {
        _ if (spelled(1), spelled(0)) == (b"OPENCL", b"EXTENSION") => {
            let extensions = analysis.session.options.extensions.supported();
            extensions
                .filter(|name| !name.starts_with("__opencl"))
                .for_each(|name| list.add(name, Icon::Macro, String::new));
        }
        (Some(Sight::Member(ty)), _) => list.add_members(*ty),
        _ if follows_member_operator => {}
        _ if previous == Some(TokenKind::ColonColon) && list.add_qualified(spelled(1)) => {}
        (Some(sight), _) => list.add_sight(sight),
        (None, Some(sight)) => {
            list.add_nearby_variables(cursor);
            list.add_sight(sight);
        }
        (None, None) => {}
    }
    // With more letters typed the list only shrinks, which the editor can do. A swizzle's grows, and so does the
    // one that had no letter and left out the reserved names.
    let is_swizzle = matches!(analysis.index.at_probe, Some(Sight::Member(ty)) if analysis.unit.types.is_vector(ty));
    Some(json!({ "isIncomplete": is_swizzle || typed.is_empty(), "items": list.items }))
}

impl List<'_> {
    fn add(&mut self, label: &str, icon: Icon, detail: impl FnOnce() -> String) {
        // Editors match loosely, so the first letter is all that may be demanded. Reserved names wait to be asked for.
        let is_wanted = match (self.typed.first(), label.as_bytes()) {
            (_, []) => false,
            (None, label) => !label.starts_with(b"__"),
            (Some(typed), [first, ..]) => typed.eq_ignore_ascii_case(first),
        };
        // The checker has names that are no identifiers, such as those of constructors.
        if is_wanted && label != PROBE && label.bytes().all(text::is_word_byte) && self.seen.insert(label.to_owned()) {
            let order = format!("{:05}", self.items.len());
            self.items.push(json!({ "label": label, "kind": icon as u8, "detail": detail(), "sortText": order }));
        }
    }

    fn add_symbol(&mut self, name: Name, symbol: Symbol) {
        let analysis = self.analysis;
        let icon = match symbol {
            Symbol::Function(function) if analysis.unit[function].role != Role::Free => Icon::Method,
            Symbol::Function(_) | Symbol::Overloads => Icon::Function,
            Symbol::Field(_) | Symbol::Swizzle(_) => Icon::Field,
            Symbol::Enumerator(..) => Icon::Enumerator,
            Symbol::Var(_) => Icon::Variable,
            Symbol::Namespace(_) => Icon::Namespace,
            Symbol::Template(id) if analysis.is_function_template(id) => Icon::Function,
            _ => Icon::Type,
        };
        self.add(&analysis.session.names.text(name), icon, || analysis.declaration(name, symbol));
    }

    fn add_sight(&mut self, sight: &Sight) {
        let Sight::Scope { declared, macros, keywords, library } = sight else { return };
        let (analysis, names) = (self.analysis, &self.analysis.session.names);
        declared.iter().for_each(|&(name, symbol)| self.add_symbol(name, symbol));
        let defined: FxHashSet<_> = macros.iter().collect();
        for definition in analysis.macros.iter().rev().filter(|definition| defined.contains(&definition.name)) {
            let first_line = || analysis.macro_declaration(definition).lines().next().unwrap_or_default().to_owned();
            self.add(&names.text(definition.name), Icon::Macro, first_line);
        }
        keywords.iter().for_each(|&name| self.add(&names.text(name), Icon::Keyword, String::new));
        let mut library: Vec<_> = library.iter().filter_map(|name| analysis.table.lookup(name.as_bytes())).collect();
        library.sort_unstable_by_key(|entry| entry.name());
        for entry in library {
            let icon = match entry.kind() {
                Kind::Function => Icon::Function,
                Kind::Type => Icon::Type,
                Kind::Constant => Icon::Enumerator,
                Kind::Macro => Icon::Macro,
            };
            self.add(entry.name(), icon, || match analysis.available(entry).first() {
                Some(first) if let Some(family) = first.family() => format!("{family:#}"),
                Some(first) if let Item::Macro(it) = first.item() => format!("#define {}{}", entry.name(), it.text),
                _ => String::new(),
            });
        }
        let supported = |name: &&str| analysis.session.options.extensions.supports(name);
        Extensions::known().filter(supported).for_each(|name| self.add(name, Icon::Macro, String::new));
    }

    /// Where broken text kept the checker from the probe: the variables since the start of the function before it.
    fn add_nearby_variables(&mut self, cursor: Cursor<'_>) {
        let analysis = self.analysis;
        let mut earlier: Vec<_> = (analysis.index.occurrences.iter())
            .filter(|it| it.usage != Usage::Reference && matches!(it.symbol, Symbol::Var(_) | Symbol::Function(_)))
            .filter_map(|it| Some((analysis.place(it.span.start)?, it)))
            .filter_map(|((path, _, offset), it)| {
                (path == cursor.path && offset < cursor.offset).then_some((offset, it))
            })
            .collect();
        earlier.sort_by_key(|&(offset, _)| std::cmp::Reverse(offset));
        for (_, variable) in earlier.into_iter().take_while(|(_, it)| matches!(it.symbol, Symbol::Var(_))) {
            self.add_symbol(variable.name, variable.symbol);
        }
    }

    fn add_members(&mut self, ty: QualType) {
        match self.analysis.unit.types.kind(ty) {
            TypeKind::Record(record) => self.add_record(record),
            TypeKind::Vector(element, len) => self.add_swizzles(element.name(), len.into()),
            _ => {}
        }
    }

    fn add_record(&mut self, record: RecordId) {
        let (unit, types) = (&self.analysis.unit, &self.analysis.unit.types);
        for &field in &types[record].fields {
            match types.record(types[field].ty) {
                // An anonymous member, or a base class.
                Some(inner) if types[field].name.is_empty() => self.add_record(inner),
                _ => self.add_symbol(types[field].name, Symbol::Field(field)),
            }
        }
        for (id, function) in unit.functions.iter_enumerated() {
            if function.origin.parent == Parent::Record(record) {
                self.add_symbol(function.name, Symbol::Function(id));
            }
        }
    }

    /// The members of the namespaces, classes and enumerations called `owner`. False if there is none.
    fn add_qualified(&mut self, owner: &[u8]) -> bool {
        let (analysis, types) = (self.analysis, &self.analysis.unit.types);
        let Some(owner) = analysis.session.names.find(owner).filter(|name| !name.is_empty()) else { return false };
        let is_owner = |parent| match parent {
            Parent::Namespace(id) => types.namespaces[id].name == owner,
            Parent::Record(id) => types[id].name == owner,
            _ => false,
        };
        for it in analysis.index.occurrences.iter().filter(|it| it.usage != Usage::Reference) {
            let is_member = match it.symbol {
                Symbol::Enumerator(ty, _) => matches!(types.kind(ty), TypeKind::Enum(id)
                    if types[id].name == owner || (!types[id].is_scoped && is_owner(types[id].origin.parent))),
                symbol => is_owner(analysis.parent(symbol)),
            };
            if is_member {
                self.add_symbol(it.name, it.symbol);
            }
        }
        types.namespaces.iter().any(|it| it.name == owner) || !self.items.is_empty()
    }

    /// Each lane and half, and each way to make what has been typed one lane longer.
    fn add_swizzles(&mut self, element: &str, len: usize) {
        let typed = String::from_utf8_lossy(self.typed);
        let has_colours = self.analysis.session.options.language.version >= Version::V3_0;
        let mut alphabets = vec![("s", &"0123456789abcdef"[..len.min(16)])];
        if len <= 4 {
            alphabets.insert(0, ("", &"xyzw"[..len]));
            alphabets.extend(has_colours.then(|| ("", &"rgba"[..len])));
        }
        let mut offer = |name: String, lanes: usize| match lanes {
            1 => self.add(&name, Icon::Field, || element.to_owned()),
            2 | 3 | 4 | 8 | 16 => self.add(&name, Icon::Field, || format!("{element}{lanes}")),
            _ => {}
        };
        for &(prefix, letters) in &alphabets {
            let so_far = typed.strip_prefix(prefix).filter(|rest| rest.chars().all(|it| letters.contains(it)));
            let so_far = so_far.unwrap_or_default();
            offer(format!("{prefix}{so_far}"), so_far.len());
            letters.chars().for_each(|next| offer(format!("{prefix}{so_far}{next}"), so_far.len() + 1));
            if prefix.is_empty() {
                (2..=len).for_each(|lanes| offer(letters[..lanes].to_owned(), lanes));
            }
        }
        ["lo", "hi", "even", "odd"].into_iter().for_each(|half| offer(half.to_owned(), len.div_ceil(2)));
    }
}
