//! The names of functions, variables and classes, within their namespaces, classes and functions.

use std::fmt::Write;

use oxcl_ast::{
    Argument, FunctionFlags, FunctionId, Linkage, Origin, Parent, QualType, Receiver, Reference, Role, TemplateId,
    TypeKind, VarId,
};
use oxcl_base::{AddressSpace, Name};

use super::{Component, Mangler, term::operator_code};
use crate::mangle::tag_name;

/// What a name ends in.
#[derive(Clone, Copy)]
pub(super) enum Leaf {
    Function(FunctionId),
    Var(VarId),
    Tag(QualType),
    Template(TemplateId),
}

impl Mangler<'_> {
    /// A function's name and type.
    pub(super) fn encoding(&mut self, id: FunctionId) {
        let function = &self.unit[id];
        if !function.flags.contains(FunctionFlags::OVERLOADABLE) {
            return self.source(function.name);
        }
        let Some(signature) = self.types.signature(self.written_type(id)) else { return };
        let mut receiver = signature.receiver;
        if function.role == Role::Free && matches!(function.origin.parent, Parent::Record(_)) {
            // Clang names a static method as if it had the default `this`.
            let has_generic = self.session.options.has_feature("__opencl_c_generic_address_space");
            let space = if has_generic { AddressSpace::Generic } else { AddressSpace::Private };
            receiver.qualifiers = QualType::VOID.in_space(space).qualifiers();
        }
        self.name(Leaf::Function(id), function.origin, receiver);
        if function.origin.template.is_some() && matches!(function.role, Role::Free | Role::Method) {
            self.ty(signature.result);
        }
        self.parameters(signature);
    }

    fn written_type(&self, id: FunctionId) -> QualType {
        let function = &self.unit[id];
        let own = if self.types.is_cxx { function.declared } else { function.ty };
        function.origin.template.map_or(own, |template| self.types[template].pattern)
    }

    pub(super) fn origin_of(&self, tag: QualType) -> Origin {
        match self.types.kind(tag) {
            TypeKind::Record(id) => self.types[id].origin,
            TypeKind::Enum(id) => self.types[id].origin,
            _ => Origin::default(),
        }
    }

    pub(super) fn name(&mut self, leaf: Leaf, origin: Origin, receiver: Receiver) {
        let (mut outermost, mut is_named) =
            (origin, !matches!(leaf, Leaf::Tag(ty) if tag_name(self.types, ty).is_empty()));
        while let Parent::Record(record) = outermost.parent {
            (outermost, is_named) = (self.types[record].origin, !self.types[record].name.is_empty());
        }
        let function = if let Parent::Function(function) = outermost.parent { Some(function) } else { None };
        if let Some(function) = function {
            self.out.push('Z');
            self.encoding(function);
            self.out.push('E');
        }
        let is_nested = self.is_nested(origin.parent);
        if is_nested {
            self.out.push('N');
            self.qualifiers(receiver.qualifiers);
            self.out.push_str(receiver.reference.map_or("", |it| if it == Reference::LValue { "R" } else { "O" }));
        }
        self.components(leaf, origin);
        self.out.push_str(if is_nested { "E" } else { "" });
        match outermost.ordinal.checked_sub(1).filter(|_| function.is_some() && is_named) {
            Some(number @ ..10) => _ = write!(self.out, "_{number}"),
            Some(number) => _ = write!(self.out, "__{number}_"),
            None => {}
        }
    }

    pub(super) fn is_nested(&self, parent: Parent) -> bool {
        matches!(parent, Parent::Namespace(_) | Parent::Record(_)) && !self.is_std(parent)
    }

    fn is_std(&self, parent: Parent) -> bool {
        matches!(parent, Parent::Namespace(id)
            if self.types[id].parent == Parent::File && self.session.names.bytes(self.types[id].name) == b"std")
    }

    /// A name without the `N` and `E` around it.
    pub(super) fn components(&mut self, leaf: Leaf, origin: Origin) {
        let write = |this: &mut Self| {
            this.prefix(origin.parent);
            this.unqualified(leaf, origin);
        };
        let Some(template) = origin.template else { return write(self) };
        self.substitutable(Component::Template(template), write);
        self.template_arguments(origin.arguments, Some(template), matches!(leaf, Leaf::Function(_)));
    }

    pub(super) fn prefix(&mut self, parent: Parent) {
        match parent {
            Parent::File | Parent::Function(_) => {}
            _ if self.is_std(parent) => self.out.push_str("St"),
            Parent::Namespace(id) => self.substitutable(Component::Namespace(id), |this| {
                this.prefix(this.types[id].parent);
                match this.types[id].name {
                    Name::EMPTY => this.source_name("_GLOBAL__N_1"),
                    name => this.source(name),
                }
            }),
            Parent::Record(id) => {
                let ty = self.types.record_type(id);
                self.substitutable(Component::Type(ty), |this| this.components(Leaf::Tag(ty), this.types[id].origin));
            }
        }
    }

    pub(super) fn source(&mut self, name: Name) {
        self.source_name(&self.session.names.text(name));
    }

    /// Whether the name of a `static` entity needs an `L`, as nothing around it makes it internal.
    fn marks_internal(&self, mut parent: Parent) -> bool {
        while let Parent::Namespace(id) = parent
            && !self.types[id].name.is_empty()
        {
            parent = self.types[id].parent;
        }
        parent == Parent::File
    }

    pub(super) fn unqualified(&mut self, leaf: Leaf, origin: Origin) {
        let is_internal = match leaf {
            Leaf::Function(id) => self.unit[id].linkage == Linkage::Internal && self.unit[id].body.is_some(),
            Leaf::Var(id) => self.unit[id].linkage == Linkage::Internal,
            Leaf::Tag(_) | Leaf::Template(_) => false,
        };
        if is_internal && self.marks_internal(origin.parent) {
            self.out.push('L');
        }
        match leaf {
            Leaf::Function(id) => self.function_name(id),
            Leaf::Var(id) => self.source(self.unit[id].name),
            Leaf::Template(id) => self.source(self.types[id].name),
            Leaf::Tag(ty) => match tag_name(self.types, ty) {
                Name::EMPTY => self.unnamed_tag(ty, origin),
                name => self.source(name),
            },
        }
    }

    fn function_name(&mut self, id: FunctionId) {
        let function = &self.unit[id];
        // With no virtual bases, the variants for a whole object and for a base are one function.
        let variant = if function.linkage == Linkage::External { 1 } else { 2 };
        let Some(signature) = self.types.signature(self.written_type(id)) else { return };
        let name = self.session.names.text(function.name);
        let operator = name.strip_prefix("operator").unwrap_or_default();
        match function.role {
            Role::Constructor if let Some(base) = function.inherited_from => {
                self.prefixed(&format!("CI{variant}"), self.types.record_type(base));
            }
            Role::Constructor => _ = write!(self.out, "C{variant}"),
            Role::Destructor => _ = write!(self.out, "D{variant}"),
            Role::Conversion => self.prefixed("cv", signature.result),
            role => {
                match (operator_code(operator, signature.params.len() + usize::from(role == Role::Method)), operator) {
                    (Some(code), _) => self.out.push_str(code),
                    (None, literal) if literal.starts_with("\"\"") => {
                        self.out.push_str("li");
                        self.source_name(&literal[2..]);
                    }
                    _ => self.source_name(&name),
                }
            }
        }
    }

    fn unnamed_tag(&mut self, ty: QualType, origin: Origin) {
        let lambda = self.types.record(ty).and_then(|id| self.types[id].lambda).and_then(|it| self.types.signature(it));
        let number = origin.ordinal.checked_sub(1).map(|number| number.to_string()).unwrap_or_default();
        let is_numbered = match lambda {
            Some(_) => self.unit.numbers_its_lambdas(origin.parent),
            None => self.unit.shares_its_locals(origin.parent),
        };
        match (lambda, is_numbered) {
            _ if !self.types.is_cxx => self.source_name(&format!("$_{}", ty.index())),
            (_, false) => self.source_name(&format!("$_{}", origin.ordinal)),
            (None, true) => _ = write!(self.out, "Ut{number}_"),
            (Some(signature), true) => {
                let (types, last) = (self.types, self.types.list(signature.params).last());
                let pack = match last.and_then(|&last| types.expansion_pattern(Argument::Type(last))) {
                    Some(Argument::Type(pattern)) => Some(types.referent(pattern).unwrap_or(pattern).unqualified()),
                    _ => None,
                };
                let outer = std::mem::replace(&mut self.lambda_pack, pack);
                self.out.push_str("Ul");
                self.parameters(signature);
                self.lambda_pack = outer;
                _ = write!(self.out, "E{number}_");
            }
        }
    }
}
