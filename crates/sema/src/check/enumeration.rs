//! Enumerators, and the type that holds them (C99 6.7.2.2).

use oxcl_ast::{EnumId, ExprId, QualType, Scalar};
use oxcl_base::{Name, Span};

use crate::{
    Sema,
    index::Usage,
    parse::{Attribute, AttributeKind},
    scope::{Entity, NameKind},
};

pub(crate) fn holds(scalar: Scalar, value: i128) -> bool {
    crate::eval::widen(scalar.wrap(value as u64), scalar) == value
}

impl Sema<'_, '_> {
    pub(crate) fn underlying_type(&mut self, ty: QualType, span: Span) -> Option<Scalar> {
        let scalar = self.unit.types.scalar(ty).filter(|scalar| scalar.is_integer());
        if scalar.is_none() && !ty.is_error() {
            error!(self, span, "an enumeration's underlying type must be an integer, not {}", ty);
        }
        scalar
    }

    /// Returns the type that holds its value until the enumeration is complete.
    pub(crate) fn add_enumerator(&mut self, id: EnumId, name: Name, span: Span, value: i128) -> Scalar {
        self.unit.types[id].enumerators.push((name, value));
        let fixed = self.unit.types[id].underlying;
        let candidates =
            fixed.map_or(&[Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong][..], |_| fixed.as_slice());
        candidates.iter().copied().find(|&scalar| holds(scalar, value)).unwrap_or_else(|| {
            error!(self, span, "the value {value} does not fit this enumeration");
            candidates[0]
        })
    }

    /// Returns its value, which is `next` unless one is given.
    pub(crate) fn declare_enumerator(
        &mut self,
        id: EnumId,
        ty: QualType,
        name: Name,
        span: Span,
        value: Option<ExprId>,
        next: i128,
    ) -> i128 {
        let value = value.and_then(|value| self.integer_constant(value, "an enumerator's value")).unwrap_or(next);

        let scalar = self.add_enumerator(id, name, span, value);
        if let Some((_, earlier)) = self.earlier_declaration(name) {
            self.redefinition(name, span, earlier, "");
        }
        let ty = if self.unit.types[id].underlying.is_some() { ty } else { QualType::scalar(scalar) };
        let entity = Entity::Enumerator { ty, value: scalar.wrap(value as u64) };
        self.scopes.declare(NameKind::Ordinary, name, span, entity);
        self.index_entity(name, span, entity, Usage::Definition);
        value
    }

    /// Picks the first type that holds every value: unsigned unless one is negative.
    pub(crate) fn complete_enum(&mut self, id: EnumId, attributes: &[Attribute]) {
        let definition = &mut self.unit.types.enums[id];
        let values = || definition.enumerators.iter().map(|&(_, value)| value);
        let is_signed = values().any(|value| value < 0);
        let smallest = if attributes.iter().any(|attribute| attribute.kind == AttributeKind::Packed) { 0 } else { 2 };
        let sizes = [Scalar::SChar, Scalar::Short, Scalar::Int, Scalar::Long];
        let mut candidates =
            sizes[smallest..].iter().map(|&scalar| if is_signed { scalar } else { scalar.to_unsigned() });
        let scalar = candidates.find(|&scalar| values().all(|value| holds(scalar, value))).unwrap_or(Scalar::Long);
        let keep_their_type =
            self.cxx || definition.underlying.is_some() || values().all(|value| holds(Scalar::Int, value));
        definition.underlying.get_or_insert(scalar);
        if keep_their_type {
            return;
        }
        // Once one enumerator is beyond `int`, all take the enumeration's type (C23 6.7.2.2).
        for &(name, value) in &definition.enumerators {
            let span = self.scopes.find(NameKind::Ordinary, name).map_or(Span::NONE, |binding| binding.span);
            let entity = Entity::Enumerator { ty: QualType::scalar(scalar), value: scalar.wrap(value as u64) };
            self.scopes.declare(NameKind::Ordinary, name, span, entity);
        }
    }
}
