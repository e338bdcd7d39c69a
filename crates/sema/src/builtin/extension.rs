//! Declarations that belong to an extension.

use oxcl_ast::QualType;
use oxcl_base::{Name, Span};

use crate::Sema;

impl Sema<'_, '_> {
    /// `#pragma OPENCL EXTENSION name : begin`.
    pub(crate) fn begin_extension(&mut self, name: String) {
        self.pragmas.open_extensions.push(name);
    }

    /// Whether a pragma may name this extension though the target does not list it.
    pub(crate) fn is_other_extension(&self, name: &str) -> bool {
        self.preprocessor.is_defined(self.session, name)
    }

    /// Called for each new name at file scope.
    pub(crate) fn note_declared(&mut self, _: Name) {}

    /// Called for each use of a type's name, and of `double`.
    #[inline]
    pub(crate) fn use_type(&mut self, ty: QualType, _: Span) -> QualType {
        ty
    }
}
