//! Enumeration specifiers (C99 6.7.2.2).

use oxcl_ast::{EnumId, QualType, TypeKind};
use oxcl_preprocess::TokenKind as T;

use super::{Place, Specifiers};
use crate::{
    Sema,
    check::{Tag, TagUse},
    tokens::Parse,
};

impl Sema<'_, '_> {
    pub(super) fn enum_specifier(&mut self, place: Place, specifiers: &mut Specifiers) -> Parse<QualType> {
        let mut attributes = Vec::new();
        let (name, span) = if self.peek(1).kind == T::Colon {
            (oxcl_base::Name::EMPTY, self.bump())
        } else {
            self.tag_head(&mut attributes)?
        };
        let next = self.peek(1);
        let fixed = if self.at(T::Colon) && self.begins_type(next) {
            self.bump();
            let base = self.specifiers(Place::TypeName)?;
            self.underlying_type(base.ty, base.span)
        } else {
            None
        };
        let usage = self.tag_use(place);
        specifiers.declares_tag = usage != TagUse::Reference;
        let ty = self.declare_tag(Tag::Enum, name, span, usage);
        let TypeKind::Enum(id) = self.unit.types.kind(ty) else { return Ok(ty) };
        if fixed.is_some() {
            self.unit.types[id].underlying = fixed;
        }
        if usage == TagUse::Definition {
            let parsed = self.enumerators(id, ty).and_then(|()| self.attributes(&mut attributes));
            self.complete_enum(id, &attributes);
            parsed?;
            self.after_tag_body(place)?;
        }
        Ok(ty)
    }

    fn enumerators(&mut self, id: EnumId, ty: QualType) -> Parse<()> {
        let open = self.bump();
        if self.at(T::RBrace) {
            error!(self, self.span(), "an enumeration needs at least one enumerator");
        }
        let mut next = 0;
        while !self.at(T::RBrace) {
            let (name, span) = self.name("an enumerator")?;
            self.attributes(&mut Vec::new())?;
            let value = if self.eat(T::Eq) { Some(self.conditional_expression()?) } else { None };
            next = self.declare_enumerator(id, ty, name, span, value, next) + 1;
            if self.at_name() {
                let after = self.previous().after();
                error!(self, after, "expected ',' between enumerators").fix(after, ",");
            } else if !self.eat(T::Comma) {
                break;
            }
        }
        self.close(T::RBrace, open).map(drop)
    }
}
