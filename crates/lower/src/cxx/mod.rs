//! What only C++ needs: constructors, clean-ups, and operators that give an lvalue.

mod cleanup;
mod object;

pub(crate) use cleanup::Lifetimes;
pub(crate) use object::is_overlapped;
