//! Access control (C++17 14).

use oxcl_ast::{ExprId, FunctionId, Parent, RecordId, TemplateId};
use oxcl_base::{Diagnostic, Span};

use super::lookup::Member;
use crate::{Sema, scope::Visibility};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Friend {
    Class(RecordId),
    Function(FunctionId),
    Template(TemplateId),
}

impl Sema<'_, '_> {
    /// The classes, functions and templates whose rights the code here has.
    fn identities(&self) -> Vec<Friend> {
        let mut identities = Vec::new();
        for id in self.scopes.outwards(self.scopes.current()) {
            let (own, template) = match self.scopes[id].owner {
                Some(Parent::Record(record)) => (Some(Friend::Class(record)), self.unit.types[record].origin.template),
                Some(Parent::Function(function)) => {
                    (Some(Friend::Function(function)), self.unit[function].origin.template)
                }
                _ => (None, self.scopes[id].template),
            };
            identities.extend(own.into_iter().chain(template.map(Friend::Template)));
        }
        identities
    }

    /// Whether something with this visibility in `class` may be used, on an object of `object` if there is one.
    fn is_granted(&self, class: RecordId, visibility: Visibility, object: RecordId, identities: &[Friend]) -> bool {
        let is_inside = |record| {
            identities.contains(&Friend::Class(record))
                || self.class(record).friends.iter().any(|it| identities.contains(it))
        };
        match visibility {
            Visibility::Public => true,
            _ if is_inside(class) => true,
            Visibility::Private => false,
            Visibility::Protected => {
                let derives = |derived, base| derived == base || self.base_path(derived, base).is_some();
                let is_heir = |it: &Friend| match *it {
                    Friend::Class(own) => derives(own, class) && (object == class || derives(object, own)),
                    _ => false,
                };
                identities.iter().any(is_heir) || (derives(object, class) && is_inside(object))
            }
        }
    }

    fn can_reach(&self, derived: RecordId, base: RecordId, identities: &[Friend]) -> bool {
        // A class between the two that the code is inside of may name its own bases, whatever stands before it.
        derived == base
            || self.class(derived).bases.iter().any(|direct| {
                self.is_granted(derived, direct.visibility, derived, identities)
                    && self.can_reach(direct.record, base, identities)
            })
    }

    pub(super) fn is_accessible_base(&self, derived: RecordId, base: RecordId) -> bool {
        self.can_reach(derived, base, &[]) || self.in_pattern() || self.can_reach(derived, base, &self.identities())
    }

    /// Checks the use of a member that was found by a search of `naming`.
    pub(super) fn check_access(&mut self, member: Member, naming: Option<RecordId>, what: &str, span: Span) {
        let Some((class, naming)) = member.class.zip(naming.or(member.class)) else { return };
        if (member.visibility == Visibility::Public && self.can_reach(naming, class, &[])) || self.in_pattern() {
            return;
        }
        let identities = self.identities();
        let ty = self.unit.types.record_type(class);
        let message = match member.visibility {
            visibility if !self.is_granted(class, visibility, naming, &identities) => {
                let word = if visibility == Visibility::Private { "private" } else { "protected" };
                text!(self, "{what} is a {word} member of {}", ty)
            }
            _ if !self.can_reach(naming, class, &identities) => {
                text!(
                    self,
                    "{what} is a member of {}, which is not a public base of {}",
                    ty,
                    self.unit.types.record_type(naming)
                )
            }
            _ => return,
        };
        let mut diagnostic = Diagnostic::error(span, message);
        diagnostic.note(member.span, "it is declared here");
        match &mut self.cpp.here.held_access {
            Some(held) => held.push(diagnostic),
            None => _ = self.report(diagnostic),
        }
    }

    /// A derived class uses a protected member of its base only on objects of its own kind (14.4).
    pub(super) fn check_protected_object(&mut self, member: Member, object: ExprId, span: Span) {
        let Some(class) = member.class.filter(|_| member.visibility == Visibility::Protected) else { return };
        if self.in_pattern() || self.unit.types.record(self.ty(object)) != Some(class) {
            return;
        }
        let identities = self.identities();
        if self.is_granted(class, Visibility::Protected, class, &identities)
            && !self.is_granted(class, Visibility::Private, class, &identities)
        {
            let ty = self.unit.types.record_type(class);
            error!(self, span, "this protected member of {} is used on an object that is not of the derived class", ty)
                .note(member.span, "it is declared here");
        }
    }

    /// As `check_access`, for a member with a name.
    pub(super) fn check_named_access(
        &mut self,
        member: Member,
        naming: Option<RecordId>,
        name: oxcl_base::Name,
        span: Span,
    ) {
        if member.class.is_some() && (member.visibility != Visibility::Public || member.class != naming) {
            let what = text!(self, "{}", name);
            self.check_access(member, naming, &what, span);
        }
    }
}
