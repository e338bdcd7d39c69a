//! The declaration specifiers that C++ adds (C++17 10.1).

use oxcl_ast::{QualType, Role, Term};
use oxcl_preprocess::TokenKind as T;

use super::path::Mode;
use crate::{
    Sema,
    cxx::keyword::Keyword as X,
    keyword::Keyword as K,
    parse::{Place, Specifiers},
    scope::Entity,
    tokens::Parse,
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct SpecifierWords: u8 {
        const CONSTEXPR = 1 << 0;
        const EXPLICIT = 1 << 1;
        const FRIEND = 1 << 2;
        const MUTABLE = 1 << 3;
        /// They name no type, as before a constructor.
        const NO_TYPE = 1 << 4;
        /// A `(` after the declared name may open an initialiser.
        const MAY_INITIALIZE = 1 << 5;
    }
}

impl Sema<'_, '_> {
    /// A keyword that only C++ has. Gives the type, if it is one.
    pub(crate) fn cxx_specifier(
        &mut self,
        keyword: X,
        place: Place,
        specifiers: &mut Specifiers,
    ) -> Parse<Option<QualType>> {
        let (name, span) = (self.token().name, self.span());
        match keyword {
            X::Class => return self.nested(|this| this.class_specifier(place, specifiers)).map(Some),
            X::Typename | X::Decltype => {
                let path = self.path(Mode::Expression)?;
                return Ok(Some(self.required_type(&path)));
            }
            X::Namespace | X::Template | X::Using => return Err(self.expected("a type")),
            _ => _ = self.bump(),
        }
        match keyword {
            X::Character(scalar) => return Ok(Some(QualType::scalar(scalar))),
            X::Auto => return Ok(Some(self.auto_type(place))),
            X::Specifier(word) if matches!(place, Place::File | Place::Block | Place::Field) => {
                specifiers.words |= word
            }
            X::Virtual => {
                _ = error!(self, span, "C++ for OpenCL has no virtual functions")
                    .help("use a template, or a switch on a field")
            }
            _ => _ = error!(self, span, "{} is not allowed here", name).fix(span, ""),
        }
        Ok(None)
    }

    /// In a lambda's parameter, `auto` is a template parameter of the lambda's own.
    fn auto_type(&mut self, place: Place) -> QualType {
        if let Some(index) = self.cpp.here.auto_parameter.filter(|_| place == Place::Parameter) {
            let name = self.invented_name(index);
            if let Some(Entity::Type(ty)) = self.lookup_entity(name) {
                return ty;
            }
        }
        self.unit.types.dependent(Term::Auto(false))
    }

    /// The type that the name here stands for. `None`, with nothing consumed, if it is the name being declared.
    pub(crate) fn named_type(&mut self, place: Place, specifiers: &Specifiers) -> Parse<Option<QualType>> {
        let declares_special = matches!(place, Place::File | Place::Field);
        if place == Place::Field && !specifiers.words.contains(SpecifierWords::FRIEND) && self.at_constructor() {
            return Ok(None);
        }
        let start = self.cursor();
        let path = self.path(Mode::Expression)?;
        if let Some(ty) = self.path_type(&path) {
            return Ok(Some(ty));
        }
        let is_declared = match self.token().kind {
            _ if path.role != Role::Free || path.is_member_pointer => true,
            T::Less | T::LParen if declares_special && path.qualifier.is_some() => true,
            T::Ident | T::Star | T::Amp | T::AmpAmp | T::Less => false,
            _ => matches!(place, Place::File | Place::Block) && path.qualifier.is_none(),
        };
        if is_declared {
            self.rewind(start);
            return Ok(None);
        }
        if self.at(T::Less) {
            self.skip_angles();
        }
        Ok(Some(self.refuse_as_type(&path)))
    }

    /// In a class, at its own name before parameters.
    pub(super) fn at_constructor(&mut self) -> bool {
        let class = self.declaring_class();
        self.at_name()
            && class.is_some_and(|record| self.unit.types[record].name == self.token().name)
            && self.looking_ahead(|this| {
                this.bump();
                if this.at(T::Less) {
                    this.skip_angles();
                }
                this.at(T::LParen) && !matches!(this.peek(1).kind, T::Star | T::Amp)
            })
    }

    /// Whether a declarator that needs no type begins here.
    pub(crate) fn at_typeless_declarator(&mut self, place: Place) -> bool {
        matches!(place, Place::File | Place::Field)
            && (self.at(T::Tilde)
                || self.at_keyword(K::Cxx(X::Operator))
                || self.at_constructor()
                || self.at_long_path())
    }
}
