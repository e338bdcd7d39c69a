//! The attributes that say how a function may be used, such as `deprecated`.

use oxcl_ast::FunctionId;
use oxcl_base::Span;

use crate::{
    Sema,
    parse::{AttributeKind, Declarator, Specifiers},
};

/// What an attribute says about the uses of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notice {
    Deprecated,
    Unavailable,
    MustUse,
    MaybeUnused,
}

impl Sema<'_, '_> {
    pub(super) fn add_notices(&mut self, id: FunctionId, specifiers: &Specifiers, declarator: &Declarator) {
        for attribute in specifiers.attributes.iter().chain(&declarator.attributes) {
            match attribute.kind {
                AttributeKind::Notice(notice) => self.watch.notices.entry(id).or_default().push(notice),
                AttributeKind::Unused => self.watch.notices.entry(id).or_default().push(Notice::MaybeUnused),
                _ => {}
            }
        }
    }

    pub(super) fn has_notice(&self, function: FunctionId, notice: Notice) -> bool {
        self.watch.notices.get(&function).is_some_and(|notices| notices.contains(&notice))
    }

    #[inline]
    pub(crate) fn check_notices(&mut self, function: FunctionId, span: Span) {
        if !self.watch.notices.is_empty() {
            self.report_notices(function, span);
        }
    }

    fn report_notices(&mut self, function: FunctionId, span: Span) {
        let (name, declared) = (self.unit[function].name, self.unit[function].span);
        let caller = self.bodies.first().map(|body| body.function);
        let applies =
            |notice| self.has_notice(function, notice) && !caller.is_some_and(|it| self.has_notice(it, notice));
        if applies(Notice::Unavailable) {
            error!(self, span, "{} is marked as unavailable", name).note(declared, "it is declared here");
        } else if applies(Notice::Deprecated) {
            warning!(self, DeprecatedDeclarations, span, "{} is deprecated", name)
                .note(declared, "it is declared here");
        }
    }
}
