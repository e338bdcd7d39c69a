//! Declaration specifiers (C99 6.7.1 to 6.7.4), with OpenCL's qualifiers.

use oxcl_ast::{Access, Image, QualType, Qualifiers, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Span, Version};
use oxcl_preprocess::{Token, TokenKind as T};

use super::{Attribute, AttributeKind, Naming};
use crate::{
    Sema,
    cxx::SpecifierWords,
    index::{Symbol, Usage},
    keyword::{IMAGES, Keyword as K},
    scope::Entity,
    tokens::{Parse, SyntaxError},
};

/// Where a declaration stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    File,
    Block,
    Parameter,
    Field,
    TypeName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StorageClass {
    Typedef,
    Extern,
    Static,
}

pub(crate) struct Specifiers {
    pub ty: QualType,
    pub span: Span,
    pub storage: Option<StorageClass>,
    pub storage_span: Span,
    pub inline: Option<Span>,
    pub kernel: Option<Span>,
    /// An access qualifier that no image or pipe has taken.
    pub access: Option<(Access, Span)>,
    /// With `pipe`, `ty` is the packet's type.
    pub pipe: Option<Span>,
    /// The type comes from the initialiser.
    pub deduced: bool,
    /// They declare or define a tag, so the declaration needs no declarator.
    pub declares_tag: bool,
    pub attributes: Vec<Attribute>,
    pub words: SpecifierWords,
}

impl Specifiers {
    pub fn of(ty: QualType, span: Span) -> Self {
        let (storage, storage_span, inline, kernel, access, pipe, attributes) = Default::default();
        Self {
            ty,
            span,
            storage,
            storage_span,
            inline,
            kernel,
            access,
            pipe,
            deduced: false,
            declares_tag: false,
            attributes,
            words: SpecifierWords::empty(),
        }
    }
}

/// The words that name a type, in any order.
#[derive(Default)]
struct TypeWords {
    base: Option<QualType>,
    /// `short` is -1, and `long` counts up.
    length: i8,
    signed: Option<bool>,
    span: Span,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.length == 0 && self.signed.is_none()
    }
}

impl Sema<'_, '_> {
    /// Whether `token` can begin a type name.
    #[inline]
    pub(crate) fn begins_type(&mut self, token: Token) -> bool {
        token.kind == T::Ident
            && match self.keywords.get(token.name) {
                Some(keyword) => keyword.begins_type(),
                None => matches!(self.lookup(token.name), Some(Entity::Type(_))),
            }
    }

    /// Whether a type name begins here, where an expression could too.
    pub(crate) fn at_type(&mut self) -> bool {
        if self.cxx { self.at_type_id(false) } else { self.begins_type(self.token()) }
    }

    /// Whether a declaration begins here, where a statement could too.
    #[inline]
    pub(crate) fn at_declaration(&mut self) -> bool {
        if self.cxx {
            return self.at_cxx_declaration();
        }
        if !self.at(T::Ident) {
            return false;
        }
        match self.keyword() {
            Some(keyword) => keyword.begins_declaration(),
            None => match self.lookup(self.token().name) {
                Some(entity) => matches!(entity, Entity::Type(_)),
                None => self.at_unknown_type(Place::Block),
            },
        }
    }

    /// At a name that is no type, whether it was meant as one.
    fn at_unknown_type(&mut self, place: Place) -> bool {
        match self.peek(1).kind {
            T::Ident => true,
            T::Star if place == Place::Block => self.peek(2).kind == T::Ident && self.peek(3).kind == T::Eq,
            T::Star => true,
            _ => matches!(place, Place::TypeName | Place::Field | Place::Parameter),
        }
    }

    pub(crate) fn type_name(&mut self) -> Parse<QualType> {
        let specifiers = self.specifiers(Place::TypeName)?;
        Ok(self.declarator(&specifiers, Naming::Abstract)?.ty)
    }

    pub(crate) fn specifiers(&mut self, place: Place) -> Parse<Specifiers> {
        let mut specifiers = Specifiers::of(QualType::ERROR, self.span());
        let (mut words, mut qualifiers) = (TypeWords::default(), Qualifiers::NONE);
        while self.at(T::Ident) || (self.at(T::ColonColon) && words.is_empty()) || self.at_standard_attribute() {
            match self.keyword() {
                None if self.at(T::LBracket) => self.attributes(&mut specifiers.attributes)?,
                None if self.cxx && words.is_empty() => {
                    words.span = self.span();
                    words.base = self.named_type(place, &specifiers)?;
                    if words.base.is_none() {
                        break;
                    }
                }
                Some(K::Cxx(keyword)) if keyword.begins_declaration() => {
                    if keyword.begins_type() && !words.is_empty() {
                        break;
                    }
                    words.span = self.span();
                    words.base = self.cxx_specifier(keyword, place, &mut specifiers)?.or(words.base);
                }
                None if words.is_empty() => {
                    let (name, span) = (self.token().name, self.span());
                    words.base = Some(match self.lookup(name) {
                        Some(Entity::Type(ty)) => {
                            self.index_symbol(name, span, Symbol::Type(ty), Usage::Reference);
                            ty
                        }
                        _ if self.at_unknown_type(place) => {
                            // In `(const x, ...)` it is the type that is missing.
                            if matches!(self.peek(1).kind, T::Comma | T::RParen) {
                                self.scopes.lost.insert(name);
                            }
                            self.unknown_type(name, span)
                        }
                        _ => break,
                    });
                    words.span = self.bump();
                }
                Some(K::Access(access)) => self.access_qualifier(access, &mut specifiers),
                Some(K::Attribute) => self.attributes(&mut specifiers.attributes)?,
                Some(K::Pipe) => {
                    if !words.is_empty() {
                        error!(self, self.span(), "'pipe' comes before the type of its packets");
                    }
                    specifiers.pipe = Some(self.bump());
                }
                // Only GNU C reserves the plain spelling, so a program may declare it as a name.
                Some(K::Typeof) if !words.is_empty() && self.session.names.bytes(self.token().name) == b"typeof" => {
                    *self.keywords.get_mut(self.token().name) = None;
                }
                Some(keyword) if keyword.is_qualifier() => self.qualifier(keyword, &mut qualifiers),
                Some(keyword) if keyword.begins_type() => {
                    self.type_word(keyword, place, &mut words, &mut specifiers)?
                }
                Some(K::StaticAssert) | None => break,
                Some(keyword) if keyword.begins_declaration() => self.storage_word(keyword, place, &mut specifiers)?,
                Some(_) => break,
            }
        }
        if self.cxx && words.is_empty() && self.at_typeless_declarator(place) {
            (words.base, specifiers.words) = (Some(QualType::VOID), specifiers.words | SpecifierWords::NO_TYPE);
        } else if self.cxx
            && matches!(place, Place::File | Place::Block)
            && specifiers.storage != Some(StorageClass::Typedef)
        {
            specifiers.words |= SpecifierWords::MAY_INITIALIZE;
        }
        if words.is_empty() {
            words.base = Some(self.missing_type(place, &specifiers)?);
        }
        specifiers.span = self.since(specifiers.span);
        let mut ty = self.type_of_words(&words);
        if let TypeKind::Image(image) = self.unit.types.kind(ty) {
            ty = self.image_type(ty, image, specifiers.access.take(), words.span);
        }
        self.use_type(ty, words.span);
        ty = self.qualify(ty, qualifiers, specifiers.span);
        specifiers.ty = self.apply_type_attributes(ty, &mut specifiers.attributes);
        Ok(specifiers)
    }

    #[cold]
    fn missing_type(&mut self, place: Place, specifiers: &Specifiers) -> Parse<QualType> {
        let has_other_words = specifiers.span != self.span();
        let declarator_follows = self.at_name() || matches!(self.token().kind, T::Star | T::LParen);
        if !(has_other_words || (declarator_follows && place == Place::File)) {
            return Err(self.expected(match place {
                Place::Parameter => "a parameter",
                Place::Field => "a field",
                Place::TypeName => "a type",
                Place::File | Place::Block => "a declaration",
            }));
        }
        if !self.at(T::Semi) {
            let span = if declarator_follows { self.span() } else { specifiers.span };
            warning!(self, ImplicitInt, span, "this declaration names no type").help("C99 has no implicit 'int'");
        }
        Ok(QualType::INT)
    }

    /// Consumes a qualifier other than an access qualifier or an attribute.
    pub(crate) fn qualifier(&mut self, keyword: K, qualifiers: &mut Qualifiers) {
        let (name, span) = (self.token().name, self.bump());
        let added = match (keyword, keyword.space()) {
            (K::Const, _) => Qualifiers::CONST,
            (K::Volatile, _) => Qualifiers::VOLATILE,
            (K::Restrict, _) => Qualifiers::RESTRICT,
            (_, Some(AddressSpace::Generic)) if !self.features.generic_space => {
                return self.missing_feature(span, "the generic address space", "__opencl_c_generic_address_space");
            }
            (_, Some(space)) => Qualifiers::NONE.with_space(space),
            _ => return,
        };
        if qualifiers.union(added) == *qualifiers {
            warning!(self, DuplicateDeclSpecifier, span, "{} is repeated", name);
        }
        *qualifiers = self.merge_qualifiers(*qualifiers, added, span);
    }

    fn access_qualifier(&mut self, access: Access, specifiers: &mut Specifiers) {
        let span = self.bump();
        match specifiers.access.replace((access, span)) {
            Some((earlier, _)) if earlier == access => {
                warning!(self, DuplicateDeclSpecifier, span, "this access qualifier is repeated");
            }
            Some(_) => _ = error!(self, span, "a declaration takes one access qualifier"),
            None => {}
        }
    }

    fn storage_word(&mut self, keyword: K, place: Place, specifiers: &mut Specifiers) -> Parse<()> {
        let (name, span) = (self.token().name, self.bump());
        let class = match keyword {
            K::Alignas => return self.alignment_specifier(span, &mut specifiers.attributes),
            K::Auto | K::Register | K::ThreadLocal => {
                let language = self.session.options.language;
                error!(self, span, "{language} has no {} storage class", name).fix(span, "");
                return Ok(());
            }
            _ if matches!(place, Place::Parameter | Place::TypeName) || (place == Place::Field && !self.cxx) => {
                error!(self, span, "{} is not allowed here", name).fix(span, "");
                return Ok(());
            }
            K::Typedef => StorageClass::Typedef,
            K::Extern => StorageClass::Extern,
            K::Static => StorageClass::Static,
            _ => {
                match keyword {
                    K::Inline => specifiers.inline = Some(span),
                    K::Kernel => specifiers.kernel = Some(span),
                    _ => specifiers.attributes.push(Attribute { kind: AttributeKind::NO_RETURN, name, span }),
                }
                return Ok(());
            }
        };
        let is_too_new = class != StorageClass::Typedef && self.features.version < Version::V1_2;
        if is_too_new && !self.pragmas.is_enabled("cl_clang_storage_class_specifiers") {
            error!(self, span, "the {} storage class needs OpenCL C 1.2", name).help("compile with -cl-std=CL1.2");
        }
        match specifiers.storage {
            Some(earlier) if earlier == class => {
                _ = warning!(self, DuplicateDeclSpecifier, span, "{} is repeated", name)
            }
            Some(_) => _ = error!(self, span, "{} conflicts with the storage class before it", name),
            None => (specifiers.storage, specifiers.storage_span) = (Some(class), span),
        }
        Ok(())
    }

    fn type_word(&mut self, keyword: K, place: Place, words: &mut TypeWords, specifiers: &mut Specifiers) -> Parse<()> {
        let (name, span) = (self.token().name, self.span());
        let fits = match keyword {
            K::Short => words.length == 0,
            K::Long => matches!(words.length, 0 | 1),
            K::Signed | K::Unsigned => words.signed != Some(keyword == K::Unsigned),
            _ => words.base.is_none(),
        };
        if !fits {
            error!(self, span, "{} cannot be combined with the type before it", name);
        }
        words.span = span;
        let base = match keyword {
            K::Struct | K::Union if self.cxx => self.nested(|this| this.class_specifier(place, specifiers))?,
            K::Enum if self.cxx => self.nested(|this| this.cxx_enum_specifier(place, specifiers))?,
            K::Struct | K::Union => self.nested(|this| this.record_specifier(place, specifiers))?,
            K::Enum => self.nested(|this| this.enum_specifier(place, specifiers))?,
            K::Typeof => self.nested(Self::typeof_specifier)?,
            _ => {
                self.bump();
                match keyword {
                    K::Short | K::Long if fits => words.length += if keyword == K::Long { 1 } else { -1 },
                    K::Signed | K::Unsigned => words.signed = Some(keyword == K::Signed),
                    _ => {}
                }
                match self.keyword_type(keyword, name, span, specifiers) {
                    Some(base) => base,
                    None => return Ok(()),
                }
            }
        };
        words.base.get_or_insert(base);
        Ok(())
    }

    fn keyword_type(
        &mut self,
        keyword: K,
        name: oxcl_base::Name,
        span: Span,
        specifiers: &mut Specifiers,
    ) -> Option<QualType> {
        Some(match keyword {
            K::Void => QualType::VOID,
            K::Bool => QualType::BOOL,
            K::Char => QualType::CHAR,
            K::Int => QualType::INT,
            K::Half => QualType::scalar(Scalar::Half),
            K::Float => QualType::FLOAT,
            K::Double => self.double_type(span),
            K::Image(index) => self.image_keyword(IMAGES[usize::from(index)].1, name, span),
            K::AutoType => {
                specifiers.deduced = true;
                QualType::INT
            }
            K::UnsupportedType => {
                error!(self, span, "{} is not part of OpenCL", name);
                QualType::ERROR
            }
            _ => return None,
        })
    }

    fn type_of_words(&mut self, words: &TypeWords) -> QualType {
        let base = words.base.unwrap_or(QualType::INT);
        let scalar = match (base, words.length, words.signed) {
            (_, 0, None) | (QualType::ERROR, ..) => return base,
            (QualType::CHAR, 0, _) => Scalar::SChar,
            (QualType::INT, length, _) => {
                [Scalar::Short, Scalar::Int, Scalar::Long, Scalar::LongLong][(length + 1) as usize]
            }
            (QualType::DOUBLE, 1, None) if self.cxx => Scalar::LongDouble,
            (QualType::DOUBLE, 1, None) => return base,
            _ => {
                error!(self, words.span, "{} cannot be short, long, signed or unsigned in this way", base);
                return QualType::ERROR;
            }
        };
        QualType::scalar(if words.signed == Some(false) { scalar.to_unsigned() } else { scalar })
    }

    fn image_keyword(&mut self, image: Image, name: oxcl_base::Name, span: Span) -> QualType {
        let missing = match () {
            () if !self.features.images => "__opencl_c_images",
            () if image.multisampled && !self.session.options.extensions.supports("cl_khr_gl_msaa_sharing") => {
                "cl_khr_gl_msaa_sharing"
            }
            () => return self.unit.types.intern(TypeKind::Image(image)),
        };
        error!(self, span, "use of type {} requires {missing} support", name);
        QualType::ERROR
    }

    fn typeof_specifier(&mut self) -> Parse<QualType> {
        self.bump();
        let open = self.open(T::LParen)?;
        let ty = if self.at_type() {
            self.type_name()?
        } else {
            let operand = self.unevaluated(Self::expression)?;
            self.type_of_operand(operand)
        };
        self.close(T::RParen, open)?;
        Ok(ty)
    }

    /// After the `}` of a struct, union or enumeration, catches a missing `;` before it misleads.
    pub(crate) fn after_tag_body(&mut self, place: Place) -> Parse<()> {
        let next_declaration = match self.keyword() {
            Some(keyword) => !keyword.is_qualifier() && self.token().starts_line(),
            None if self.at(T::Ident) => {
                self.begins_type(self.token()) && matches!(self.peek(1).kind, T::Ident | T::Star)
            }
            None => matches!(self.token().kind, T::Eof | T::RBrace | T::LBrace | T::Pragma),
        };
        if next_declaration && place != Place::TypeName {
            let after = self.previous().after();
            error!(self, after, "expected ';' after this definition").fix(after, ";");
            if place == Place::Parameter {
                return Err(SyntaxError);
            }
            self.assume_semicolon();
        }
        Ok(())
    }
}
