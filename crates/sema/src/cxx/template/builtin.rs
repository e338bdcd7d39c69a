//! The templates that the compiler provides.

use oxcl_ast::{Argument, ParameterKind, Parent, QualType, TemplateId};
use oxcl_base::{List, Name, Span, Version};

use super::{Head, Parameter, TemplateKind};
use crate::{
    Sema,
    check::Tag,
    scope::{Entity, Horizon, NameKind, Scopes},
};

/// The longest sequence of integers that a program can ask for.
const LONGEST_SEQUENCE: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// C++ for OpenCL 2021, "Address space removal type trait".
    RemoveAddressSpace,
    MakeIntegerSequence,
    TypePackElement,
}

impl Sema<'_, '_> {
    pub(in crate::cxx) fn builtin_template(&mut self, name: Name) -> Option<TemplateId> {
        use ParameterKind::{Template, Type, Value};
        let size = Value(QualType::ULONG);
        let (builtin, kinds): (_, &[_]) = match self.session.names.bytes(name) {
            b"__remove_address_space" if self.features.version >= Version::V3_0 => {
                (Builtin::RemoveAddressSpace, &[(Type, false)])
            }
            b"__make_integer_seq" => (Builtin::MakeIntegerSequence, &[(Template, false), (Type, false), (size, false)]),
            b"__type_pack_element" => (Builtin::TypePackElement, &[(size, false), (Type, true)]),
            _ => return None,
        };
        if let Some(&known) = self.cpp.builtin_templates.get(&name) {
            return Some(known);
        }
        let parameter = |&(kind, is_pack)| Parameter {
            name: Name::EMPTY,
            span: Span::NONE,
            kind,
            is_pack,
            declaration: None,
            default: None,
        };
        let head = Head {
            parameters: kinds.iter().map(parameter).collect(),
            scope: Scopes::FILE,
            depth: 0,
            horizon: Horizon::NONE,
            own: List::EMPTY,
        };
        let head = self.cpp.heads.push_and_get_key(head);
        let id = self.new_template(TemplateKind::Builtin(builtin), head, name, Span::NONE, Parent::File);
        self.cpp.builtin_templates.insert(name, id);
        Some(id)
    }

    pub(super) fn builtin_instance(
        &mut self,
        template: TemplateId,
        builtin: Builtin,
        arguments: List<Argument>,
        span: Span,
    ) -> Option<QualType> {
        match (builtin, self.unit.types.arguments(arguments)) {
            (Builtin::RemoveAddressSpace, &[Argument::Type(operand)]) => {
                let ty = self.class_instance(template, Tag::Struct, arguments, span)?;
                let (record, name) = (self.unit.types.record(ty)?, self.intern("type"));
                self.apart(|this| {
                    this.open_class(record, false);
                    this.bind(NameKind::Ordinary, name, Span::NONE, Entity::Type(operand.without_space()));
                    this.complete_class(record, &[], None);
                });
                return Some(ty);
            }
            (
                Builtin::MakeIntegerSequence,
                &[Argument::Template(sequence), Argument::Type(ty), Argument::Value(_, len)],
            ) if len <= LONGEST_SEQUENCE && self.unit.types.is_integer(ty) => {
                let values = (0..len).map(|value| Argument::Value(ty.unqualified(), value));
                let written: Vec<_> = std::iter::once(Argument::Type(ty)).chain(values).collect();
                let written = self.unit.types.intern_arguments(&written);
                return if let Entity::Type(ty) = self.specialize(sequence, written, span)? { Some(ty) } else { None };
            }
            (Builtin::TypePackElement, &[Argument::Value(_, index), Argument::Pack(pack)]) => {
                if let Some(&Argument::Type(ty)) = self.unit.types.arguments(pack).get(index as usize) {
                    return Some(ty);
                }
            }
            _ => {}
        }
        error!(self, span, "an argument of {} is out of range", self.unit.types[template].name);
        None
    }
}
