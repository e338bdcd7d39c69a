//! The language in which builtins are defined (see `docs/builtin-definitions.md`), and the table that it compiles to.
//!
//! [`compile`] multiplies each declaration out over the variables that it mentions, and adds the overloads to a
//! [`Table`]. The standard files go through it at build time, and users' own at run time.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod compile;
mod condition;
mod entry;
mod meaning;
mod table;
mod types;

pub use compile::{Origin, compile};
pub use condition::{Condition, Environment, Missing};
pub use entry::{Constant, Custom, Definition, Entry, Family, Item, Kind, Macro, Overload, OverloadId};
pub use meaning::{Body, Check, Meaning, Operand, Operation, Primitive};
pub use table::Table;
pub use types::{Access, Base, Field, Image, Opaque, Pointer, Scalar, Type, TypeDefinition};
