//! Classes, and what is known about each.

mod base;
mod define;
mod layout;
mod memberwise;
mod special;

use oxcl_ast::{Argument, FieldId, FunctionId, QualType, RecordId, TemplateId};
use oxcl_base::{List, Name};
pub(super) use special::{Special, Status};

use super::{access::Friend, replay::SavedId, template::Guide};
use crate::{
    Sema,
    check::FieldDeclaration,
    scope::{Entity, ScopeId, Visibility},
};

bitflags::bitflags! {
    /// With none of these, a class behaves as a struct does in C.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct ClassFlags: u32 {
        /// Each of these operations needs overload resolution, in the class or in a part of it.
        const OWN_DEFAULT = 1 << 0;
        const OWN_COPY = 1 << 1;
        const OWN_ASSIGNMENT = 1 << 2;
        const OWN_DESTRUCTION = 1 << 3;
        const HAS_MUTABLE = 1 << 4;
        /// Not a POD in the sense of C++03, so a derived class may use its tail padding.
        const SHARES_PADDING = 1 << 5;
        const MIXED_LAYOUT = 1 << 6;
        const INHERITED = (1 << 7) - 1;

        const NOT_AGGREGATE = 1 << 7;
        const EMPTY = 1 << 8;
        const FINAL = 1 << 9;
        /// Its definition has begun.
        const BEGUN = 1 << 10;
        /// An explicit specialisation.
        const SPECIALIZED = 1 << 11;
        const CONSTRUCTORS_DECLARED = 1 << 12;
        const ASSIGNMENTS_DECLARED = 1 << 13;
        const DESTRUCTOR_DECLARED = 1 << 14;
        /// It, or a base, has a conversion function.
        const CONVERTS = 1 << 15;
    }
}

#[derive(Default)]
pub(crate) struct Class {
    pub scope: Option<ScopeId>,
    pub flags: ClassFlags,
    pub bases: Vec<Base>,
    /// The indirect ones too.
    pub base_count: u32,
    /// That of the members being declared.
    pub visibility: Visibility,
    /// One for each field, until the class is laid out.
    pub fields: Vec<(FieldDeclaration, Visibility)>,
    pub friends: Vec<Friend>,
    /// For argument-dependent lookup.
    pub friend_functions: Vec<(Name, Entity)>,
    /// The bases whose constructors it inherits.
    pub constructing_bases: Vec<RecordId>,
    /// The definition of a member of a class template, which nothing has needed yet.
    pub deferred: Option<(SavedId, bool)>,
    /// The template or partial specialisation that it was instantiated from, with the arguments of that.
    pub instance: Option<(TemplateId, List<Argument>)>,
    /// Which of that template's outside definitions have been applied to it.
    pub applied: Vec<usize>,
    /// Set for the definition of a class within a template.
    pub pattern: Option<Box<Pattern>>,
}

pub(crate) struct Pattern {
    /// Dependent.
    pub ty: QualType,
    pub template: Option<TemplateId>,
    pub constructors: Vec<Guide>,
}

#[derive(Clone, Copy)]
pub(crate) struct Base {
    pub record: RecordId,
    pub field: FieldId,
    pub visibility: Visibility,
    /// It was written in terms of a template's parameters.
    pub is_dependent: bool,
}

/// What is checked once the outermost class is complete.
#[derive(Clone, Copy)]
pub(crate) enum Late {
    Body(FunctionId),
    DefaultArguments(FunctionId),
    Initializer(FieldId),
}

impl Sema<'_, '_> {
    #[inline]
    pub(super) fn class(&self, record: RecordId) -> &Class {
        self.cpp.classes.get(record.index()).unwrap_or(&self.cpp.plain_class)
    }

    pub(super) fn class_mut(&mut self, record: RecordId) -> &mut Class {
        if self.cpp.classes.len() <= record.index() {
            self.cpp.classes.resize_with(record.index() + 1, Class::default);
        }
        &mut self.cpp.classes[record.index()]
    }

    /// The class that `ty` is, or the template definition that the parser is inside of.
    pub(super) fn class_of(&self, ty: QualType) -> Option<RecordId> {
        self.unit.types.record(ty).or_else(|| {
            let &record = self.cpp.pattern_classes.get(&self.unit.types.canonical(ty).unqualified())?;
            self.scopes
                .outwards(self.scopes.current())
                .any(|id| self.scopes[id].record() == Some(record))
                .then_some(record)
        })
    }

    pub(super) fn class_type(&self, record: RecordId) -> QualType {
        self.class(record).pattern.as_ref().map_or_else(|| self.unit.types.record_type(record), |pattern| pattern.ty)
    }

    /// Whether `ty`, or the element of an array, is a class with one of these flags.
    #[inline]
    pub(crate) fn has_class_flag(&self, ty: QualType, flags: ClassFlags) -> bool {
        let types = &self.unit.types;
        types.record(types.innermost_element(ty)).is_some_and(|record| self.class(record).flags.intersects(flags))
    }

    pub(crate) fn has_mutable_member(&self, ty: QualType) -> bool {
        self.has_class_flag(ty, ClassFlags::HAS_MUTABLE)
    }

    pub(crate) fn is_aggregate_class(&self, record: RecordId) -> bool {
        !self.class(record).flags.contains(ClassFlags::NOT_AGGREGATE)
    }
}
