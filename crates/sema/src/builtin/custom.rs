//! The builtins whose calls no list of overloads can describe.

use oxcl_ast::ExprId;
use oxcl_base::Span;
use oxcl_defs::Custom;

use crate::Sema;

impl Sema<'_, '_> {
    /// `args` are checked, free of errors, and not yet converted.
    pub(super) fn call_custom(&mut self, _: Custom<'_>, name: &str, _args: &[ExprId], span: Span) -> ExprId {
        invalid!(self, span, "'{name}' is not supported")
    }
}
