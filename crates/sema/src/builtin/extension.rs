//! What `#pragma OPENCL EXTENSION` governs, under `-fstrict-opencl-extensions` and `-Wextension-pragma`.
//!
//! A builtin awaits a pragma if its condition fails once the extensions that are not enabled are taken away. The
//! user's own declarations belong to an extension if they were made between its `begin` and `end`.

use std::ops::Range;

use oxcl_ast::{Access, FunctionId, ImageDim, QualType, Scalar, TypeKind, VarId};
use oxcl_base::{Diagnostic, Extensions, Span, Warning};
use oxcl_defs::{Condition, Definition, Entry, Environment};

use crate::{Sema, keyword::IMAGES};

/// The arenas whose members a region can hold.
#[derive(Clone, Copy)]
enum Declared {
    Function,
    Var,
    Alias,
    Record,
    Enum,
}

/// From a `begin` to its `end`.
pub(super) struct Region {
    extension: String,
    /// The ids that each arena gave out meanwhile. All are empty while the region is open.
    ids: [Range<usize>; 5],
    is_open: bool,
}

/// "cl_khr_fp16 extension", or "a and b extensions".
fn listed(extensions: &[String]) -> String {
    format!("{} extension{}", extensions.join(" and "), if extensions.len() == 1 { "" } else { "s" })
}

impl Sema<'_, '_> {
    fn arena_lengths(&self) -> [usize; 5] {
        let (unit, types) = (&self.unit, &self.unit.types);
        [unit.functions.len(), unit.vars.len(), types.aliases.len(), types.records.len(), types.enums.len()]
    }

    /// `#pragma OPENCL EXTENSION name : begin`.
    pub(crate) fn begin_extension(&mut self, extension: String) {
        let ids = self.arena_lengths().map(|len| len..len);
        self.builtins.regions.push(Region { extension, ids, is_open: true });
    }

    /// `#pragma OPENCL EXTENSION name : end`.
    pub(crate) fn end_extension(&mut self, name: &str, span: Span) {
        let (lengths, is_watched) = (self.arena_lengths(), self.watches_extensions());
        match self.builtins.regions.iter_mut().rfind(|region| region.is_open && region.extension == name) {
            Some(region) => {
                region.is_open = false;
                region.ids.iter_mut().zip(lengths).for_each(|(ids, len)| ids.end = len);
            }
            None if is_watched => {
                warning!(self, IgnoredPragmas, span, "'{name}' has no 'begin' to end, so the pragma is ignored");
            }
            None => {}
        }
    }

    /// Called at each extension pragma.
    pub(crate) fn extensions_changed(&mut self) {
        if self.session.options.strict_extensions {
            self.builtins.chosen.clear();
        }
    }

    /// Whether a pragma may name this extension though the target does not list it.
    pub(crate) fn is_other_extension(&self, name: &str) -> bool {
        self.preprocessor.is_defined(self.session, name) || self.builtins.regions.iter().any(|it| it.extension == name)
    }

    #[inline]
    fn watches_extensions(&self) -> bool {
        self.session.options.strict_extensions || self.session.diagnostics.is_enabled(Warning::ExtensionPragma)
    }

    fn is_in_force(&self, extension: &str) -> bool {
        self.pragmas.is_enabled(extension)
            || Extensions::core_since(extension).is_some_and(|since| self.features.version >= since)
            || self.builtins.regions.iter().any(|region| region.is_open && region.extension == extension)
    }

    /// The extensions that must be enabled before `condition`, which the target meets, holds by the pragmas too.
    pub(super) fn awaited_pragmas(&self, condition: Condition<'_>) -> Vec<String> {
        // Features and targets, whose names begin with `__`, have no pragma.
        let is_defined = |name: &str| {
            self.preprocessor.is_defined(self.session, name) && (name.starts_with("__") || self.is_in_force(name))
        };
        let missing = condition.missing(Environment { version: self.features.version, is_defined: &is_defined });
        if missing.absent.iter().all(|name| self.preprocessor.is_defined(self.session, name)) {
            return missing.absent.into_iter().map(str::to_owned).collect();
        }
        // The shortest way is closed to this target, so another must be open.
        let is_awaited = |name: &&str| self.preprocessor.is_defined(self.session, name) && !is_defined(name);
        condition.extensions().into_iter().find(is_awaited).map(str::to_owned).into_iter().collect()
    }

    fn awaited_by_entry(&self, entry: Entry<'_>) -> Vec<String> {
        let awaited = |definition: Definition<'_>| self.awaited_pragmas(definition.condition());
        self.with_environment(|environment| entry.available(environment).map(awaited).min_by_key(Vec::len))
            .unwrap_or_default()
    }

    fn awaited_by_name(&self, name: &[u8]) -> Vec<String> {
        self.builtins.library.table().lookup(name).map(|entry| self.awaited_by_entry(entry)).unwrap_or_default()
    }

    fn awaited_by_declaration(&self, arena: Declared, index: usize) -> Vec<String> {
        let around = self.builtins.regions.iter().filter(|region| region.ids[arena as usize].contains(&index));
        around.filter(|region| !self.is_in_force(&region.extension)).map(|region| region.extension.clone()).collect()
    }

    fn awaited_by_function(&self, function: FunctionId) -> Vec<String> {
        match self.unit[function].builtin {
            Some(id) => self.awaited_pragmas(self.builtins.library.table().overload(id).condition()),
            None => self.awaited_by_declaration(Declared::Function, function.index()),
        }
    }

    fn awaited_by_type(&self, mut ty: QualType) -> Vec<String> {
        let types = &self.unit.types;
        while let Some(id) = types.alias_id(ty) {
            if types[id].span.is_none() {
                return self.awaited_by_name(self.session.names.bytes(types[id].name));
            }
            let awaited = self.awaited_by_declaration(Declared::Alias, id.index());
            if !awaited.is_empty() {
                return awaited;
            }
            ty = types[id].ty;
        }
        match types.kind(ty) {
            TypeKind::Scalar(Scalar::Double) | TypeKind::Vector(Scalar::Double, _) => self.awaited_by_name(b"double"),
            TypeKind::Vector(Scalar::Half, _) => self.awaited_by_name(b"half"),
            TypeKind::Record(id) => self.awaited_by_declaration(Declared::Record, id.index()),
            TypeKind::Enum(id) => self.awaited_by_declaration(Declared::Enum, id.index()),
            TypeKind::Image(image) if image.dim == ImageDim::D3 && image.access == Access::WriteOnly => {
                let extension = "cl_khr_3d_image_writes";
                let is_awaited = self.features.writes_to_3d_images && !self.is_in_force(extension);
                is_awaited.then(|| extension.to_owned()).into_iter().collect()
            }
            TypeKind::Image(image) => {
                let named = IMAGES.iter().find(|(_, it)| oxcl_ast::Image { access: image.access, ..*it } == image);
                named.map(|(name, _)| self.awaited_by_name(name.as_bytes())).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// Called for each type that specifiers name.
    #[inline]
    pub(crate) fn use_type(&mut self, ty: QualType, span: Span) {
        if self.watches_extensions() {
            self.require_pragmas(self.awaited_by_type(ty), span, |this| text!(this, "type {}", ty));
        }
    }

    /// Called for each function that a call has chosen.
    #[inline]
    pub(crate) fn use_function(&mut self, function: FunctionId, span: Span) {
        if self.watches_extensions() {
            let name = self.unit[function].name;
            self.require_pragmas(self.awaited_by_function(function), span, |this| text!(this, "declaration {}", name));
        }
    }

    #[inline]
    pub(crate) fn use_var(&mut self, var: VarId, span: Span) {
        if !self.builtins.regions.is_empty() && self.watches_extensions() {
            let (awaited, name) = (self.awaited_by_declaration(Declared::Var, var.index()), self.unit[var].name);
            self.require_pragmas(awaited, span, |this| text!(this, "declaration {}", name));
        }
    }

    pub(super) fn use_library_name(&mut self, entry: Entry<'_>, span: Span) {
        if self.watches_extensions() {
            self.require_pragmas(self.awaited_by_entry(entry), span, |_| format!("declaration '{}'", entry.name()));
        }
    }

    /// Takes the disabled functions out of a set of overloads, and gives a note for each.
    pub(crate) fn drop_disabled(&self, functions: &mut smallvec::SmallVec<[FunctionId; 4]>) -> Vec<oxcl_base::Note> {
        let mut notes = Vec::new();
        if self.session.options.strict_extensions {
            functions.retain(|&mut function| {
                let awaited = self.awaited_by_function(function);
                notes.extend((!awaited.is_empty()).then(|| disabled_candidate(self.unit[function].span, &awaited)));
                awaited.is_empty()
            });
        }
        notes
    }

    fn require_pragmas(&mut self, awaited: Vec<String>, span: Span, what: impl FnOnce(&Self) -> String) {
        if awaited.is_empty() {
            return;
        }
        let (what, extensions) = (what(self), listed(&awaited));
        let mut diagnostic = if self.session.options.strict_extensions {
            Diagnostic::error(span, format!("use of {what} requires {extensions} to be enabled"))
        } else {
            let message = format!("{what} is used before a pragma enables the {extensions}");
            Diagnostic::warning(Warning::ExtensionPragma, span, message)
        };
        self.suggest_pragmas(&mut diagnostic, &awaited);
        self.report(diagnostic);
    }

    /// Gives the lines to add, and as a fix puts them first in the file.
    pub(super) fn suggest_pragmas(&self, diagnostic: &mut Diagnostic, awaited: &[String]) {
        let lines: Vec<_> = awaited.iter().map(|name| format!("#pragma OPENCL EXTENSION {name} : enable")).collect();
        diagnostic.help(format!("add '{}' before this", lines.join("' and '")));
        let sources = &self.session.sources;
        if let Some((file, _)) = sources.file_offset(sources.use_site(diagnostic.span).start) {
            diagnostic.fix(Span::new(sources.file(file).start, 0), lines.join("\n") + "\n");
        }
    }
}

pub(super) fn disabled_candidate(span: Span, awaited: &[String]) -> oxcl_base::Note {
    let message =
        format!("candidate unavailable as it requires OpenCL extension '{}' to be enabled", awaited.join(" "));
    oxcl_base::Note { span, message }
}
