//! What every stage of oxcl shares: sources, spans, names, diagnostics, options and targets.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod columns;
mod diagnostic;
mod extension;
mod files;
mod id;
pub mod intrinsic;
mod name;
mod options;
mod source;
mod span;
mod spelling;
mod target;
mod target_abi;
mod warning;

pub use columns::WideCharacters;
pub use diagnostic::{Diagnostic, Diagnostics, Fix, Note, Severity};
pub use extension::Extensions;
pub use files::{DiskFiles, Files, Overlay};
pub use id::{Arena, List, Pool};
pub use intrinsic::Intrinsic;
pub use name::{Name, NameMap, Names, ShortWord};
pub use options::{Language, MathOptions, Options, Version};
pub use source::{Expansion, FileId, Position, SourceFile, Sources, line_starts};
pub use span::{Loc, Span};
pub use spelling::nearest;
pub use target::{AddressSpace, Arch, Target};
pub use warning::{Level, Warning, WarningLevels};

/// The state of one compilation, which each stage borrows in turn.
pub struct Session {
    pub options: Options,
    pub sources: Sources,
    pub names: Names,
    pub diagnostics: Diagnostics,
}

impl Session {
    pub fn new(options: Options) -> Self {
        Self { options, sources: Sources::default(), names: Names::default(), diagnostics: Diagnostics::default() }
    }
}
