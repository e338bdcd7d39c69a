//! What OpenCL forbids in declarations that C would accept (OpenCL C 3.0, "Restrictions").

mod function;
mod variable;
