//! What the word at a place names, and where else that is named.
//!
//! An entity is known by its name and by where its declaration is written. So the instances of a template are one
//! entity, and so are the variables that one macro declares in many functions. Macros go by their names alone.

use oxcl_ast::{Parent, TemplateId, TypeKind};
use oxcl_base::{Loc, Name, SourceFile, Span};
use oxcl_preprocess::{MacroDefinition, TokenKind, bare_tokens};
use oxcl_sema::index::{Occurrence, Symbol, Usage};

use crate::{analysis::Analysis, text};

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub name: Name,
    /// In the first inclusion of its file.
    pub span: Span,
    pub meaning: Meaning<'a>,
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Symbol(Symbol),
    Macro(&'a MacroDefinition),
    Unknown,
}

/// Two occurrences of a name are of one entity if these are equal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Identity {
    Declared(Loc),
    Other(Symbol),
    Builtin,
}

/// One place that names an entity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// Where it is written, which for a pasted name is the `##`.
    pub at: Loc,
    pub usage: Usage,
    /// Where it ends up, outside every macro.
    pub used_at: Loc,
}

impl Analysis {
    pub fn word(&self, file: &SourceFile, offset: usize) -> Option<Word<'_>> {
        let bytes = text::word_at(&file.text, offset);
        let name = self.session.names.find(&file.text[bytes.clone()]).filter(|name| !name.is_empty())?;
        let span = Span::new(file.start.offset(bytes.start as u32), bytes.len() as u32);
        let here = self.occurrences(name).filter(|it| self.written(it.span.start) == Some(span.start));
        // A template's text says less than any instance of it.
        let symbol = here.map(|it| it.symbol).min_by_key(|&symbol| self.vagueness(symbol));
        let meaning = symbol.map(Meaning::Symbol).or_else(|| self.macro_at(name, span).map(Meaning::Macro));
        Some(Word { name, span, meaning: meaning.unwrap_or(Meaning::Unknown) })
    }

    fn vagueness(&self, symbol: Symbol) -> u8 {
        let is_dependent = |ty| u8::from(self.unit.types.is_dependent(ty));
        match symbol {
            Symbol::Overloads => 3,
            Symbol::Template(_) => 2,
            Symbol::Var(var) => is_dependent(self.unit[var].ty),
            Symbol::Function(function) => is_dependent(self.unit[function].ty),
            Symbol::Field(field) => is_dependent(self.unit.types[field].ty),
            Symbol::Type(ty) => is_dependent(ty),
            _ => 0,
        }
    }

    pub fn occurrences(&self, name: Name) -> impl Iterator<Item = &Occurrence> {
        self.index.occurrences.iter().filter(move |it| it.name == name)
    }

    /// The definition that is written at `span`, or the one that a use there expanded, or else the last.
    fn macro_at(&self, name: Name, span: Span) -> Option<&MacroDefinition> {
        let definitions = || self.macros.iter().filter(|definition| definition.name == name);
        let is_here = |loc| self.written(loc) == Some(span.start);
        let expanded = || {
            let mut expansions = self.session.sources.expansions().iter();
            let body = expansions.find(|it| it.name == name && is_here(it.call.start))?.body;
            definitions().find(|definition| definition.body.start == body)
        };
        definitions().find(|it| is_here(it.name_span.start)).or_else(expanded).or_else(|| definitions().next_back())
    }

    /// Where the tree says that `symbol` is declared. It has no such place for enumerators, labels and namespaces.
    pub fn declared_at(&self, symbol: Symbol) -> Option<Span> {
        let (unit, types) = (&self.unit, &self.unit.types);
        Some(match symbol {
            Symbol::Var(var) => unit[var].span,
            Symbol::Function(function) => unit[function].span,
            Symbol::Field(field) => types[field].span,
            Symbol::Template(template) => types[template].span,
            Symbol::Type(ty) => match (types.alias(ty), types.kind(ty)) {
                (Some(alias), _) => alias.span,
                (_, TypeKind::Record(record)) => types[record].span,
                (_, TypeKind::Enum(id)) => types[id].span,
                _ => return None,
            },
            Symbol::Overloads | Symbol::Swizzle(_) => Span::NONE,
            _ => return None,
        })
    }

    /// The namespace, class or function that declares `symbol`.
    pub fn parent(&self, symbol: Symbol) -> Parent {
        let (unit, types) = (&self.unit, &self.unit.types);
        match symbol {
            Symbol::Var(var) => unit[var].owner.map_or(unit[var].origin.parent, Parent::Function),
            Symbol::Function(function) => unit[function].origin.parent,
            Symbol::Field(field) => Parent::Record(types[field].record),
            Symbol::Template(id) => types[id].parent,
            Symbol::Namespace(id) => types[id].parent,
            Symbol::Label(function) => Parent::Function(function),
            Symbol::Type(ty) if types.alias(ty).is_none() => match types.kind(ty) {
                TypeKind::Record(id) => types[id].origin.parent,
                TypeKind::Enum(id) => types[id].origin.parent,
                _ => Parent::File,
            },
            _ => Parent::File,
        }
    }

    pub fn is_function_template(&self, id: TemplateId) -> bool {
        self.unit.types.signature(self.unit.types[id].pattern).is_some()
    }

    fn identity(&self, symbol: Symbol) -> Identity {
        match self.declared_at(symbol) {
            Some(span) => self.written(span.start).map_or(Identity::Builtin, Identity::Declared),
            None => Identity::Other(symbol),
        }
    }

    /// In order. A place that both declares and defines comes once, as a definition.
    pub fn mentions(&self, word: Word<'_>) -> Vec<Mention> {
        let mut mentions: Vec<_> = match word.meaning {
            Meaning::Symbol(symbol) => {
                let identity = self.identity(symbol);
                let alike = self.occurrences(word.name).filter(|it| self.identity(it.symbol) == identity);
                let mention = |it: &Occurrence| {
                    let used_at = self.written(self.session.sources.use_site(it.span).start)?;
                    Some(Mention { at: self.written(it.span.start)?, usage: it.usage, used_at })
                };
                alike.filter_map(mention).collect()
            }
            Meaning::Macro(_) => self.macro_mentions(word.name),
            Meaning::Unknown => Vec::new(),
        };
        let is_spelled = |mention: &Mention| self.is_spelled_at(word.name, mention.at);
        mentions
            .sort_by_key(|it| (it.at, if is_spelled(it) { it.at } else { it.used_at }, std::cmp::Reverse(it.usage)));
        mentions.dedup_by(|a, b| a.at == b.at && (a.used_at == b.used_at || is_spelled(a)));
        mentions
    }

    /// Every identifier of that name that the checker has not taken for something else, in inactive text too.
    fn macro_mentions(&self, name: Name) -> Vec<Mention> {
        let spelling = self.session.names.bytes(name);
        let mut taken: Vec<_> = self.occurrences(name).filter_map(|it| self.written(it.span.start)).collect();
        taken.sort_unstable();
        let definitions = self.macros.iter().filter(|it| it.name == name);
        let defined: Vec<_> = definitions.filter_map(|it| self.written(it.name_span.start)).collect();
        // In the macros that have a parameter of this name, it is that parameter.
        let hiding = self.macros.iter().filter(|it| it.parameters.iter().flatten().any(|&other| other == name));
        let hidden: Vec<_> =
            hiding.filter_map(|it| Some(self.written(it.name_span.end)?..self.written(it.body.end)?)).collect();
        let mut mentions = Vec::new();
        for (_, file) in self.files().filter(|(_, file)| memchr::memmem::find(&file.text, spelling).is_some()) {
            let tokens = bare_tokens(&file.text, self.session.options.language.cxx);
            for (_, bytes) in
                tokens.filter(|(kind, at)| *kind == TokenKind::Ident && file.text[at.clone()] == *spelling)
            {
                let at = file.start.offset(bytes.start as u32);
                if taken.binary_search(&at).is_err() && !hidden.iter().any(|within| within.contains(&at)) {
                    let usage = if defined.contains(&at) { Usage::Definition } else { Usage::Reference };
                    mentions.push(Mention { at, usage, used_at: at });
                }
            }
        }
        mentions
    }

    pub fn is_spelled_at(&self, name: Name, at: Loc) -> bool {
        self.place(at).is_some_and(|(_, file, offset)| {
            file.text.get(text::word_at(&file.text, offset.min(file.text.len())))
                == Some(self.session.names.bytes(name))
        })
    }

    /// The word to show for a mention: the name, or the macro whose use pasted it together.
    pub fn span_of(&self, name: Name, mention: Mention) -> Span {
        let at = if self.is_spelled_at(name, mention.at) { mention.at } else { mention.used_at };
        let len = self.place(at).map_or(0, |(_, file, offset)| text::word_at(&file.text, offset).end - offset);
        Span::new(at, len as u32)
    }
}
