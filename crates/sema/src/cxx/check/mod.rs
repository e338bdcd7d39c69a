//! The rules in which C++ differs from C, as functions from checked operands to checked nodes.

mod call;
mod cast;
mod closure;
mod conditional;
mod convert;
mod define;
mod function;
mod initialize;
mod list;
mod member;
mod names;
mod operator;
mod overload;
mod placement;
mod reference;
mod rules;
mod sequence;
mod stand_in;
mod temporary;
mod traits;
mod types;
mod variable;

pub(crate) use call::Candidates;
pub(super) use cast::CastKind;
pub(super) use closure::{Capture, Closure};
pub(super) use function::{Declared, FunctionInfo, Noexcept, Traits};
pub(crate) use initialize::Form;
pub(crate) use traits::is_trait;
pub(super) use traits::{TRAITS, TRANSFORMS};
