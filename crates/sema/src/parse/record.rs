//! Struct and union specifiers (C99 6.7.2.1, 6.7.2.3).

use oxcl_ast::{QualType, RecordId};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::{Attribute, Naming, Place, Specifiers};
use crate::{
    Sema,
    check::{FieldDeclaration, Tag, TagUse},
    keyword::Keyword as K,
    tokens::Parse,
};

impl Sema<'_, '_> {
    pub(super) fn record_specifier(&mut self, place: Place, specifiers: &mut Specifiers) -> Parse<QualType> {
        let tag = if self.at_keyword(K::Union) { Tag::Union } else { Tag::Struct };
        let mut attributes = Vec::new();
        let (name, span) = self.tag_head(&mut attributes)?;
        let usage = self.tag_use(place);
        specifiers.declares_tag = usage != TagUse::Reference;
        let ty = self.declare_tag(tag, name, span, usage);
        let Some(record) = self.unit.types.record(ty) else { return Ok(ty) };
        if usage != TagUse::Definition && !attributes.is_empty() {
            self.members.early_attributes.entry(record).or_default().append(&mut attributes);
        } else if usage == TagUse::Definition {
            attributes.extend(self.members.early_attributes.remove(&record).into_iter().flatten());
            let open = self.bump();
            let packing = self.pragmas.packing;
            let fields = self.fields(record);
            let closed = self.close(T::RBrace, open).and_then(|_| self.attributes(&mut attributes));
            self.complete_record(record, fields, &attributes, packing);
            closed?;
            self.after_tag_body(place)?;
        }
        Ok(ty)
    }

    /// The keyword, attributes and name. Only a definition may have no name.
    pub(super) fn tag_head(&mut self, attributes: &mut Vec<Attribute>) -> Parse<(Name, Span)> {
        let keyword = self.bump();
        self.attributes(attributes)?;
        if self.at(T::LBrace) { Ok((Name::EMPTY, keyword)) } else { self.name("a tag or '{'") }
    }

    pub(super) fn tag_use(&self, place: Place) -> TagUse {
        match self.token().kind {
            T::LBrace => TagUse::Definition,
            T::Semi if matches!(place, Place::File | Place::Block) => TagUse::Declaration,
            _ => TagUse::Reference,
        }
    }

    fn fields(&mut self, record: RecordId) -> Vec<FieldDeclaration> {
        let mut fields = Vec::new();
        self.members.begin_definition(record);
        while !self.at(T::RBrace) && !self.at_end() {
            let (start, scope) = (self.cursor(), self.scopes.current());
            if self.field_declaration(&mut fields).is_err() {
                self.scopes.leave_to(scope);
                self.skip_construct(start);
                self.members.mark_damaged(record);
            }
        }
        fields
    }

    fn field_declaration(&mut self, fields: &mut Vec<FieldDeclaration>) -> Parse<()> {
        while self.eat_keyword(K::Extension) {}
        if self.at(T::Pragma) {
            self.pragma_outside_function();
            return Ok(());
        }
        if self.at_keyword(K::StaticAssert) {
            return self.static_assertion();
        }
        if self.eat(T::Semi) {
            warning!(self, ExtraSemi, self.previous(), "extra ';' among fields");
            return Ok(());
        }
        let specifiers = self.specifiers(Place::Field)?;
        if self.eat(T::Semi) {
            fields.extend(self.anonymous_member(&specifiers));
            return Ok(());
        }
        loop {
            let naming = if self.at(T::Colon) { Naming::Abstract } else { Naming::Required };
            let mut declarator = self.declarator(&specifiers, naming)?;
            let width = if self.eat(T::Colon) { Some(self.conditional_expression()?) } else { None };
            self.attributes(&mut declarator.attributes)?;
            fields.push(self.check_field(&specifiers, &declarator, width));
            if !self.eat(T::Comma) {
                break;
            }
        }
        if self.at(T::RBrace) {
            let after = self.previous().after();
            warning!(self, Extension, after, "expected ';' after the last field").fix(after, ";");
            return Ok(());
        }
        self.expect_semicolon("after a field")
    }
}
