//! Enumerations, scoped ones too (C++17 10.2).

use oxcl_ast::{EnumId, Origin, QualType, Scalar, TypeKind};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    check::{Purpose, Tag, TagUse, holds},
    index::Usage,
    parse::{Place, Specifiers},
    scope::{Entity, NameKind, ScopeId, ScopeKind, Sort},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    pub(crate) fn cxx_enum_specifier(&mut self, place: Place, specifiers: &mut Specifiers) -> Parse<QualType> {
        let (keyword, mut attributes) = (self.bump(), Vec::new());
        let is_scoped = self.at_class_key() && self.bump() != Span::NONE;
        self.attributes(&mut attributes)?;
        if self.class_use() == TagUse::Reference || (self.class_use() == TagUse::Declaration && !is_scoped) {
            return self.elaborated_type(Tag::Enum);
        }
        specifiers.declares_tag = true;
        let (name, span) = if self.at_name() { self.name("a name")? } else { (Name::EMPTY, keyword) };
        let base = if self.eat(T::Colon) { Some(self.specifiers(Place::TypeName)?) } else { None };
        let (ty, id) = if self.in_pattern() {
            self.new_tag(Tag::Enum, name, span);
            let Entity::Type(ty) = self.bind_unknown(name, span, None) else { return Err(SyntaxError) };
            (ty, None)
        } else {
            let fixed =
                base.and_then(|base| self.underlying_type(base.ty, base.span)).or(is_scoped.then_some(Scalar::Int));
            self.declare_enum(name, span, is_scoped, fixed).map(|(ty, id)| (ty, Some(id)))?
        };
        if self.at(T::LBrace) {
            let outer = self.scopes.enter(ScopeKind::Enum);
            let scope = self.scopes.current();
            let parsed =
                self.cxx_enumerators(id, ty).and_then(|names| self.attributes(&mut attributes).map(|()| names));
            self.scopes.leave_to(outer);
            self.finish_enum(id, ty, &parsed?, scope, is_scoped, &attributes);
            self.after_tag_body(place)?;
        }
        Ok(ty)
    }

    fn declare_enum(
        &mut self,
        name: Name,
        span: Span,
        is_scoped: bool,
        fixed: Option<Scalar>,
    ) -> Parse<(QualType, EnumId)> {
        let earlier = self.earlier_tag(name, span).map_err(|()| SyntaxError)?;
        let ty = earlier.unwrap_or_else(|| self.new_tag(Tag::Enum, name, span));
        match self.unit.types.kind(ty) {
            TypeKind::Enum(id) if earlier.is_none() => {
                let parent = self.current_parent();
                let ordinal =
                    if name.is_empty() || !self.bodies.is_empty() { self.next_ordinal(parent, name, None) } else { 0 };
                let definition = &mut self.unit.types[id];
                (definition.is_scoped, definition.underlying, definition.origin) =
                    (is_scoped, fixed, Origin { ordinal, ..Origin::within(parent) });
                self.cpp.enum_promotions.extend(fixed.map(|scalar| (id, scalar.promoted())));
                if !name.is_empty() {
                    self.bind(NameKind::Tag, name, span, Entity::Type(ty));
                }
                Ok((ty, id))
            }
            TypeKind::Enum(id)
                if (self.unit.types[id].is_scoped, self.unit.types[id].underlying) == (is_scoped, fixed)
                    && !(self.at(T::LBrace) && self.cpp.enum_scopes.contains_key(&id)) =>
            {
                Ok((ty, id))
            }
            kind => {
                let earlier = if let TypeKind::Enum(id) = kind { self.unit.types[id].span } else { span };
                self.redefinition(name, span, earlier, "");
                Err(SyntaxError)
            }
        }
    }

    /// Until the `}`, an enumerator has the type of its value.
    fn cxx_enumerators(&mut self, id: Option<EnumId>, ty: QualType) -> Parse<Vec<(Name, Span)>> {
        let (open, mut names, mut next) = (self.bump(), Vec::new(), 0);
        self.cpp.enum_scopes.extend(id.map(|id| (id, self.scopes.current())));
        while !self.at(T::RBrace) {
            let (name, span) = self.name("an enumerator")?;
            self.attributes(&mut Vec::new())?;
            let value = if self.eat(T::Eq) { Some(self.unevaluated(Self::conditional_expression)?) } else { None };
            if let Some((_, earlier)) = self.earlier_declaration(name) {
                self.redefinition(name, span, earlier, "");
            }
            let entity = match id {
                Some(id) => {
                    let value = value.map(|value| {
                        if self.is_scoped_enum(self.ty(value)) {
                            self.convert(value, QualType::LONG, Purpose::Initialize)
                        } else {
                            value
                        }
                    });
                    next =
                        value.and_then(|value| self.integer_constant(value, "an enumerator's value")).unwrap_or(next);
                    let scalar = self.add_enumerator(id, name, span, next);
                    next += 1;
                    Entity::Enumerator { ty: QualType::scalar(scalar), value: scalar.wrap((next - 1) as u64) }
                }
                None => self.unknown_entity(oxcl_ast::Term::Member(ty, name), Some(Sort::Value)),
            };
            self.scopes.declare(NameKind::Ordinary, name, span, entity);
            names.push((name, span));
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.close(T::RBrace, open).map(|_| names)
    }

    fn finish_enum(
        &mut self,
        id: Option<EnumId>,
        ty: QualType,
        names: &[(Name, Span)],
        scope: ScopeId,
        is_scoped: bool,
        attributes: &[crate::parse::Attribute],
    ) {
        if let Some(id) = id.filter(|&id| self.unit.types[id].underlying.is_none()) {
            let fits =
                |&scalar: &Scalar| self.unit.types[id].enumerators.iter().all(|&(_, value)| holds(scalar, value));
            let promoted = [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(fits).unwrap_or(Scalar::ULong);
            self.cpp.enum_promotions.insert(id, promoted);
            self.complete_enum(id, attributes);
        }
        for (index, &(name, span)) in names.iter().enumerate() {
            let entity = match id.zip(self.unit.types.scalar(ty)) {
                Some((id, scalar)) => {
                    Entity::Enumerator { ty, value: scalar.wrap(self.unit.types[id].enumerators[index].1 as u64) }
                }
                None => self.unknown_entity(oxcl_ast::Term::Member(ty, name), Some(Sort::Value)),
            };
            self.scopes.declare_in(scope, NameKind::Ordinary, name, span, entity);
            self.index_entity(name, span, entity, Usage::Definition);
            if !is_scoped {
                if let Some((_, earlier)) = self.earlier_declaration(name) {
                    self.redefinition(name, span, earlier, "");
                }
                self.bind(NameKind::Ordinary, name, span, entity);
            }
        }
    }
}
