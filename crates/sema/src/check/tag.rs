//! The tags of structs, unions and enumerations (C99 6.7.2.3).

use oxcl_ast::{Enum, QualType, Record, TypeKind};
use oxcl_base::{Name, Span};

use crate::{
    Sema,
    index::{Symbol, Usage},
    parse::Specifiers,
    scope::{Entity, NameKind, ScopeKind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Struct,
    Union,
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TagUse {
    /// `struct S *p;`
    Reference,
    /// `struct S;`
    Declaration,
    Definition,
}

impl Sema<'_, '_> {
    /// The type that a tag names. For a definition it is incomplete, and of the right kind.
    pub(crate) fn declare_tag(&mut self, tag: Tag, name: Name, span: Span, usage: TagUse) -> QualType {
        let earlier = match usage {
            _ if name.is_empty() => None,
            TagUse::Reference => self.scopes.find(NameKind::Tag, name),
            _ => self.scopes.find_here(NameKind::Tag, name),
        };
        let Some((Entity::Type(ty), at)) = earlier.map(|binding| (binding.entity, binding.span)) else {
            let ty = self.new_tag(tag, name, span);
            if !name.is_empty() {
                if self.scopes.kind() == ScopeKind::Prototype && !self.cxx {
                    warning!(self, Visibility, span, "{} is new here, and unknown outside this function", ty);
                }
                self.scopes.declare(NameKind::Tag, name, span, Entity::Type(ty));
            }
            return ty;
        };
        let types = &self.unit.types;
        let (earlier_tag, is_defined) = match types.kind(ty) {
            TypeKind::Record(record) => {
                (if types[record].is_union { Tag::Union } else { Tag::Struct }, self.members.is_begun(record))
            }
            TypeKind::Enum(id) => (Tag::Enum, !types[id].enumerators.is_empty()),
            _ => return ty,
        };
        if earlier_tag != tag {
            error!(self, span, "the tag {} belongs to {}", name, ty).note(at, "it is declared here");
        } else if usage == TagUse::Definition && is_defined {
            self.redefinition(name, span, at, "");
        } else {
            let usage = if usage == TagUse::Definition { Usage::Definition } else { Usage::Reference };
            self.index_symbol(name, span, Symbol::Type(ty), usage);
            return ty;
        }
        self.new_tag(tag, name, span)
    }

    pub(crate) fn new_tag(&mut self, tag: Tag, name: Name, span: Span) -> QualType {
        let types = &mut self.unit.types;
        let kind = if tag == Tag::Enum {
            TypeKind::Enum(types.enums.push_and_get_key(Enum::new(name, span)))
        } else {
            TypeKind::Record(types.records.push_and_get_key(Record::new(name, span, tag == Tag::Union)))
        };
        types.intern(kind)
    }

    /// Lets the first typedef of an unnamed tag name it.
    pub(crate) fn name_unnamed_tag(&mut self, ty: QualType, name: Name) {
        let types = &mut self.unit.types;
        let slot = match types.kind(ty) {
            TypeKind::Record(record) => &mut types[record].typedef_name,
            TypeKind::Enum(id) => &mut types[id].typedef_name,
            _ => return,
        };
        if slot.is_empty() {
            *slot = name;
        }
    }

    /// A declaration with no declarator.
    pub(crate) fn declare_nothing(&mut self, specifiers: &Specifiers) {
        if specifiers.inline.is_some() {
            self.refuse_function_specifiers(specifiers);
        } else if (!specifiers.declares_tag && !specifiers.ty.is_error()) || specifiers.storage.is_some() {
            warning!(self, MissingDeclarations, specifiers.span, "this declaration declares no name");
        }
    }
}
