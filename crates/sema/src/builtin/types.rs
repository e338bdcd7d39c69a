//! The table's types as the checker's.

use oxcl_ast::{Access, Alias, Image, Opaque, QualType, Qualifiers, Scalar, TypeKind};
use oxcl_base::{Name, Span};
use oxcl_defs::{self as defs, Base, Item, Type, TypeDefinition};

use crate::{
    Sema,
    check::{FieldDeclaration, Tag},
    keyword::IMAGES,
    scope::Entity,
};

impl Sema<'_, '_> {
    #[inline]
    fn library_scalar(&self, scalar: defs::Scalar) -> Scalar {
        use defs::Scalar as S;
        match scalar {
            S::Bool => Scalar::Bool,
            S::Char => Scalar::Char,
            S::UChar => Scalar::UChar,
            S::Short => Scalar::Short,
            S::UShort => Scalar::UShort,
            S::Int => Scalar::Int,
            S::UInt => Scalar::UInt,
            S::Long => Scalar::Long,
            S::ULong => Scalar::ULong,
            S::Half => Scalar::Half,
            S::Float => Scalar::Float,
            S::Double => Scalar::Double,
            S::Size => self.unit.types.size_type(),
            S::Ptrdiff => self.unit.types.size_type().mask(),
        }
    }

    pub(super) fn library_type(&mut self, Type { base, pointer }: Type<'_>) -> QualType {
        let kind = match base {
            Base::Void => TypeKind::Void,
            Base::Scalar(scalar) => TypeKind::Scalar(self.library_scalar(scalar)),
            Base::Vector(scalar, len) => TypeKind::Vector(self.library_scalar(scalar), len.into()),
            Base::Atomic(scalar) => TypeKind::Atomic(QualType::scalar(self.library_scalar(scalar))),
            Base::Image(image, access) => {
                let access = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite][access as usize];
                let found = IMAGES.iter().find(|(name, _)| *name == image.name());
                found.map_or(TypeKind::Error, |&(_, image)| TypeKind::Image(Image { access, ..image }))
            }
            Base::Opaque(opaque) => TypeKind::Opaque(match opaque {
                defs::Opaque::Sampler => Opaque::Sampler,
                defs::Opaque::Event => Opaque::Event,
                defs::Opaque::ClkEvent => Opaque::ClkEvent,
                defs::Opaque::Queue => Opaque::Queue,
                defs::Opaque::ReserveId => Opaque::ReserveId,
                defs::Opaque::Vendor(name) => Opaque::Vendor(self.session.names.intern(name.as_bytes())),
            }),
            Base::Named(name) => {
                let ty = self.named_library_type(name);
                self.unit.types.kind(ty)
            }
        };
        let ty = self.unit.types.intern(kind);
        let Some(pointer) = pointer else { return ty };
        let qualifier = |present, qualifier| if present { qualifier } else { Qualifiers::NONE };
        let qualifiers =
            qualifier(pointer.is_const, Qualifiers::CONST).union(qualifier(pointer.is_volatile, Qualifiers::VOLATILE));
        self.unit.types.pointer_to(ty.qualified(qualifiers).in_space(pointer.space))
    }

    /// A standard type, whatever the user has declared under its name.
    pub(crate) fn named_library_type(&mut self, name: &str) -> QualType {
        let name = self.session.names.intern(name.as_bytes());
        if let Some(Entity::Type(ty)) = self.library_entity(name) { ty } else { self.omitted_library_type(name) }
    }

    /// Without the standard types, a program may declare those that builtins mention. Code needs the same size.
    #[cold]
    fn omitted_library_type(&mut self, name: Name) -> QualType {
        let standard = self.builtins.unnamed_types.get(&name).copied().unwrap_or_else(|| {
            let entry = self.builtins.library.table().lookup(self.session.names.bytes(name));
            let ty = match entry.and_then(|entry| self.with_environment(|environment| entry.resolve(environment))) {
                Some(Item::Type(definition)) => self.define_library_type(name, definition),
                _ => QualType::ERROR,
            };
            self.builtins.unnamed_types.insert(name, ty);
            ty
        });
        let types = &self.unit.types;
        match self.scopes.find_at_file_scope(name) {
            Some((Entity::Type(own), _)) if !self.keep_bodies || types.size(own) == types.size(standard) => own,
            _ => standard,
        }
    }

    /// Every standard type is a typedef, with no place in the source.
    pub(super) fn define_library_type(&mut self, name: Name, definition: TypeDefinition<'_>) -> QualType {
        let ty = match definition {
            TypeDefinition::Alias(ty) => self.library_type(ty),
            TypeDefinition::Enum => {
                let ty = self.new_tag(Tag::Enum, Name::EMPTY, Span::NONE);
                if let TypeKind::Enum(id) = self.unit.types.kind(ty) {
                    self.unit.types[id].underlying = Some(Scalar::UInt);
                }
                ty
            }
            TypeDefinition::Struct(fields) => {
                let fields = fields.into_iter().map(|field| self.library_field(field)).collect();
                let ty = self.new_tag(Tag::Struct, Name::EMPTY, Span::NONE);
                if let Some(record) = self.unit.types.record(ty) {
                    self.complete_record(record, fields, &[], None);
                }
                ty
            }
        };
        self.name_unnamed_tag(ty, name);
        self.unit.types.add_alias(Alias { name, span: Span::NONE, ty, align: None })
    }

    fn library_field(&mut self, field: defs::Field<'_>) -> FieldDeclaration {
        let ty = self.library_type(field.ty);
        let ty = field.length.map_or(ty, |len| self.unit.types.array_of(ty, Some(len.into())));
        FieldDeclaration::new(self.session.names.intern(field.name.as_bytes()), Span::NONE, ty)
    }
}
