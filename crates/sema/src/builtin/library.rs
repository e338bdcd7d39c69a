//! The part of the builtin table that the options admit, and what the preprocessor asks of it.

use oxcl_base::{Options, Version};
use oxcl_defs::{Base, Check, Entry, Item, Kind, Table, TypeDefinition};
use oxcl_preprocess::Environment;

use crate::{keyword, parse::is_known_attribute};

pub struct Library<'t> {
    table: &'t Table,
    version: Version,
    has_types: bool,
    has_functions: bool,
}

/// Whether no header could declare `entry`, so that it stays when the options leave out the library.
fn is_part_of_language(entry: Entry<'_>) -> bool {
    entry.is_compilers_own()
        || entry.definitions().next().is_some_and(|definition| match definition.item() {
            Item::Custom(custom) => custom.check != Check::Printf,
            Item::Type(TypeDefinition::Alias(ty)) => matches!(ty.base, Base::Opaque(_) | Base::Atomic(_)),
            _ => false,
        })
}

impl<'t> Library<'t> {
    pub fn new(table: &'t Table, options: &Options) -> Self {
        let (has_types, has_functions) = (options.standard_types, options.builtin_functions);
        Self { table, version: options.language.version, has_types, has_functions }
    }

    fn admits(&self, entry: Entry<'_>) -> bool {
        (if entry.kind() == Kind::Function { self.has_functions } else { self.has_types }) || is_part_of_language(entry)
    }

    #[inline]
    pub(super) fn entry(&self, name: &[u8]) -> Option<Entry<'t>> {
        self.table.lookup(name).filter(|&entry| self.admits(entry))
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'t>> {
        self.table.entries().filter(|&entry| self.admits(entry))
    }

    pub fn table(&self) -> &'t Table {
        self.table
    }
}

impl Environment for Library<'_> {
    fn library_macro(&self, name: &[u8], is_defined: &dyn Fn(&str) -> bool) -> Option<&str> {
        let entry = self.entry(name).filter(|entry| entry.kind() == Kind::Macro)?;
        let item = entry.resolve(oxcl_defs::Environment { version: self.version, is_defined })?;
        if let Item::Macro(definition) = item { Some(definition.text) } else { None }
    }

    fn library_macro_names(&self) -> Vec<&str> {
        self.entries().filter(|entry| entry.kind() == Kind::Macro).map(Entry::name).collect()
    }

    fn has_builtin(&self, name: &[u8], is_defined: &dyn Fn(&str) -> bool) -> bool {
        let environment = oxcl_defs::Environment { version: self.version, is_defined };
        keyword::is_builtin(name)
            || (crate::cxx::is_trait(name) && is_defined("__cplusplus"))
            || self.entry(name).is_some_and(|entry| {
                entry.kind() == Kind::Function && is_part_of_language(entry) && entry.is_available(environment)
            })
    }

    fn has_attribute(&self, name: &[u8]) -> bool {
        is_known_attribute(name)
    }
}
