//! Reporting. `error!` and `warning!` format like `format!`, and quote the names and types among their arguments.

use oxcl_ast::{ExprId, QualType};
use oxcl_base::{AddressSpace, Diagnostic, Name, Span};

use crate::Sema;

macro_rules! text {
    ($sema:ident, $format:literal $(, $argument:expr)* $(,)?) => {
        format!($format $(, $crate::message::Show::show(&$argument, $sema))*)
    };
}

macro_rules! error {
    ($sema:ident, $span:expr, $($message:tt)*) => {{
        let diagnostic = oxcl_base::Diagnostic::error($span, text!($sema, $($message)*));
        $sema.report(diagnostic)
    }};
}

macro_rules! warning {
    ($sema:ident, $warning:ident, $span:expr, $($message:tt)*) => {{
        let diagnostic = oxcl_base::Diagnostic::warning(oxcl_base::Warning::$warning, $span, text!($sema, $($message)*));
        $sema.report(diagnostic)
    }};
}

/// Reports an error, and is the error expression that stands for it.
macro_rules! invalid {
    ($sema:ident, $span:expr, $($message:tt)*) => {{
        let span = $span;
        error!($sema, span, $($message)*);
        $sema.error_expr(span)
    }};
}

pub(crate) trait Show {
    fn show(&self, sema: &Sema<'_, '_>) -> String;
}

impl Show for Name {
    fn show(&self, sema: &Sema<'_, '_>) -> String {
        format!("'{}'", sema.session.names.text(*self))
    }
}

impl Show for QualType {
    fn show(&self, sema: &Sema<'_, '_>) -> String {
        let ty = if self.space() == Some(AddressSpace::Private) { self.without_space() } else { *self };
        let types = &sema.unit.types;
        let (spelled, canonical) = (sema.spell(ty), sema.spell(types.canonical(ty)));
        // Nobody needs to be told what the standard types are.
        let is_standard = types.alias(ty).is_some_and(|alias| alias.span.is_none());
        if spelled == canonical || is_standard {
            format!("'{spelled}'")
        } else {
            format!("'{spelled}' (aka '{canonical}')")
        }
    }
}

/// An expression is shown as its type.
impl Show for ExprId {
    fn show(&self, sema: &Sema<'_, '_>) -> String {
        sema.ty(*self).show(sema)
    }
}

impl Sema<'_, '_> {
    #[cold]
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        if self.cxx { self.report_in_context(diagnostic) } else { self.session.diagnostics.report(diagnostic) }
    }

    /// A type as source text.
    pub(crate) fn spell(&self, ty: QualType) -> String {
        self.unit.types.display(ty, &self.session.names)
    }
}

/// "1 argument", "2 arguments".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Offers the name that was probably meant at `span`, if there is one.
pub(crate) fn suggest(diagnostic: &mut Diagnostic, span: Span, near: Option<String>) {
    if let Some(near) = near {
        diagnostic.help(format!("did you mean '{near}'?")).fix(span, near);
    }
}
