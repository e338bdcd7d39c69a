//! `oxcl builtins`: what the table holds, as text or JSON.

use std::{collections::HashSet, fmt::Write, path::Path};

use oxcl_base::{Diagnostic, Files, Session, Span, Version, nearest};
use oxcl_defs::{Definition, Entry, Environment, Item, Table, TypeDefinition};
use oxcl_preprocess::{NoLibrary, Preprocessor};
use serde_json::{Value, json};

use crate::{Outcome, Settings};

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Every name, if `None`.
    pub name: Option<String>,
    pub is_json: bool,
    /// Also what the version, the target or the extensions leave out.
    pub includes_unavailable: bool,
}

pub fn list(settings: &Settings, files: &dyn Files, listing: &Listing) -> Outcome {
    let mut session = Session::new(settings.options(Path::new(""), settings.is_cxx));
    let text = super::load(settings, files, &mut session).and_then(|table| {
        let config = &settings.preprocessor;
        let macros = Preprocessor::new(&mut session, config, files, &NoLibrary, "<builtins>".into(), Vec::new());
        let is_defined = |name: &str| macros.is_defined(&session, name);
        let environment = Environment { version: session.options.language.version, is_defined: &is_defined };
        Lister { table: &table, environment, listing }.text().map_err(|error| vec![*error])
    });
    let mut diagnostics: Vec<_> = Settings::faults(&session.options).collect();
    diagnostics.extend_from_slice(session.diagnostics.reported());
    let output = text.map_err(|errors| diagnostics.extend(errors)).ok().map(String::into_bytes);
    let mut outcome = Outcome::new(session, diagnostics);
    outcome.output = output.filter(|_| !outcome.has_failed());
    outcome
}

struct Lister<'a> {
    table: &'a Table,
    environment: Environment<'a>,
    listing: &'a Listing,
}

impl<'a> Lister<'a> {
    fn text(&self) -> Result<String, Box<Diagnostic>> {
        let mut entries = match &self.listing.name {
            Some(name) => vec![self.entry(name)?],
            None => self.table.entries().filter(|&entry| self.definitions(entry).next().is_some()).collect(),
        };
        entries.sort_unstable_by_key(|entry| entry.name());
        if self.listing.is_json {
            let builtins: Vec<_> = entries.iter().flat_map(|&entry| self.json(entry)).collect();
            return Ok(format!("{:#}\n", json!({ "table_bytes": self.table.size_in_bytes(), "builtins": builtins })));
        }
        if self.listing.name.is_some() {
            return Ok(self.in_detail(entries[0]));
        }
        let mut text: String = entries.iter().map(|&entry| self.in_brief(entry)).collect();
        let definitions = entries.iter().flat_map(|&entry| self.definitions(entry));
        let (names, overloads) = (entries.len(), definitions.flat_map(Definition::overloads).count());
        _ = writeln!(
            text,
            "\n{names} names, {overloads} overloads. The table has {} bytes.",
            self.table.size_in_bytes()
        );
        Ok(text)
    }

    fn entry(&self, name: &str) -> Result<Entry<'a>, Box<Diagnostic>> {
        let (message, help) = match self.table.lookup(name.as_bytes()) {
            Some(entry) if self.definitions(entry).next().is_some() => return Ok(entry),
            Some(entry) => (
                format!("'{name}' needs {}", entry.missing(self.environment)),
                Some("--all lists it whatever the options".to_owned()),
            ),
            None => (
                format!("there is no builtin '{name}'"),
                nearest(name, self.table.entries().map(Entry::name)).map(|near| format!("did you mean '{near}'?")),
            ),
        };
        Err(Box::new(Diagnostic { help, ..Diagnostic::error(Span::NONE, message) }))
    }

    fn definitions(&self, entry: Entry<'a>) -> impl Iterator<Item = Definition<'a>> {
        entry.definitions().filter(|it| self.listing.includes_unavailable || it.condition().holds(self.environment))
    }

    /// One line for each declaration.
    fn in_brief(&self, entry: Entry<'a>) -> String {
        let mut seen = HashSet::new();
        let lines = self.definitions(entry).map(|definition| declaration(entry.name(), definition) + "\n");
        lines.filter(|line| seen.insert(line.clone())).collect()
    }

    /// Each declaration; under it each condition; and under that the overloads.
    fn in_detail(&self, entry: Entry<'a>) -> String {
        let (mut text, mut shown) = (String::new(), [String::new(), String::new()]);
        for definition in self.definitions(entry) {
            let headings = [declaration(entry.name(), definition), format!("  in {}", definition.condition())];
            let unchanged = headings.iter().zip(&shown).take_while(|(new, old)| new == old).count();
            headings[unchanged..].iter().for_each(|heading| _ = writeln!(text, "{heading}"));
            definition.overloads().for_each(|overload| _ = writeln!(text, "    {overload}"));
            shown = headings;
        }
        text
    }

    /// One object for each overload, or for whatever else the name is.
    fn json(&self, entry: Entry<'a>) -> Vec<Value> {
        let mut objects = Vec::new();
        for definition in self.definitions(entry) {
            let condition = definition.condition();
            let versions = Version::ALL.into_iter().filter(|&version| condition.needs_in(version).is_some());
            let object = json!({
                "name": entry.name(),
                "kind": entry.kind().name(),
                "declaration": declaration(entry.name(), definition),
                "available": condition.holds(self.environment),
                "condition": condition.to_string(),
                "versions": versions.map(|version| version.to_string()).collect::<Vec<_>>(),
                "extensions": condition.extensions(),
            });
            let first = objects.len();
            objects.extend(definition.overloads().map(|overload| {
                let named = overload.parameters().zip(overload.family().parameters());
                let mut object = object.clone();
                object["result"] = overload.result().to_string().into();
                object["parameters"] =
                    named.map(|(ty, (_, name))| json!({ "name": name, "type": ty.to_string() })).collect();
                object["variadic"] = overload.is_variadic().into();
                object
            }));
            objects.extend((objects.len() == first).then_some(object));
        }
        objects
    }
}

/// Much as a definition file has it.
fn declaration(name: &str, definition: Definition<'_>) -> String {
    if let Some(family) = definition.family() {
        return format!("{family:#}");
    }
    match definition.item() {
        Item::Type(TypeDefinition::Alias(ty)) if ty.to_string().trim_start_matches("read_only ") != name => {
            format!("type {name} = {ty}")
        }
        Item::Constant(constant) => format!("{} {name} = {}", constant.enumeration, constant.value),
        Item::Macro(definition) => format!("#define {name}{}", definition.text),
        _ => format!("type {name}"),
    }
}
