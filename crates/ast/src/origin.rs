//! Where C++ entities come from: their namespaces, classes and templates. Symbols and messages are made of this.

use oxcl_base::{List, Name, Span, id};

use crate::{Argument, FunctionId, Linkage, QualType, RecordId, Unit};

id!(pub struct NamespaceId);
id!(pub struct TemplateId);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Parent {
    #[default]
    File,
    Namespace(NamespaceId),
    Record(RecordId),
    Function(FunctionId),
}

pub struct Namespace {
    /// Empty for an unnamed namespace.
    pub name: Name,
    pub parent: Parent,
    pub is_inline: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub parent: Parent,
    /// The primary template of a specialisation.
    pub template: Option<TemplateId>,
    /// One for each of its parameters.
    pub arguments: List<Argument>,
    /// How many of its like came before it in its parent: those of its name, or the lambdas with its parameters.
    pub ordinal: u32,
}

impl Origin {
    pub fn within(parent: Parent) -> Self {
        Self { parent, ..Self::default() }
    }
}

pub struct Template {
    pub name: Name,
    pub span: Span,
    pub parent: Parent,
    pub parameters: Vec<TemplateParameter>,
    /// The type of a function template, in terms of its parameters.
    pub pattern: QualType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TemplateParameter {
    pub kind: ParameterKind,
    pub is_pack: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Type,
    /// With its canonical type, which may depend on earlier parameters.
    Value(QualType),
    Template,
}

impl Unit {
    /// Whether other units may hold the same unnamed types within `parent`, so that the ABI numbers them.
    pub fn shares_its_locals(&self, parent: Parent) -> bool {
        match parent {
            Parent::File | Parent::Namespace(_) => false,
            Parent::Function(id) if self[id].origin.template.is_some() => true,
            Parent::Function(id) => self[id].linkage == Linkage::Inline && self.has_linkage(self[id].origin.parent),
            Parent::Record(_) => self.has_linkage(parent),
        }
    }

    /// Whether the lambdas within `parent` are numbered by signature, as they are in any inline function.
    pub fn numbers_its_lambdas(&self, parent: Parent) -> bool {
        let is_local_member = matches!(parent, Parent::Function(id)
            if matches!(self[id].origin.parent, Parent::Record(_)) && !self.has_linkage(self[id].origin.parent));
        is_local_member || self.shares_its_locals(parent)
    }

    fn has_linkage(&self, parent: Parent) -> bool {
        match parent {
            Parent::Record(id) => self.has_linkage(self.types[id].origin.parent),
            Parent::Function(_) => self.shares_its_locals(parent),
            Parent::File | Parent::Namespace(_) => true,
        }
    }
}
