//! Declarators (C99 6.7.5). They are read into layers, from the name outwards, and the type is then built inwards.

use oxcl_ast::{ExprId, QualType, Qualifiers, Reference, Role, TypeKind, VarId};
use oxcl_base::{List, Name, Span};
use oxcl_preprocess::TokenKind as T;
use smallvec::SmallVec;

use super::{Attribute, Place, Specifiers};
use crate::{
    Sema,
    cxx::{DeclaratorExtras, FunctionExtras, SpecifierWords},
    keyword::Keyword as K,
    scope::ScopeKind,
    tokens::{Parse, SyntaxError},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    Required,
    Optional,
    Abstract,
}

#[derive(Clone)]
pub(crate) struct Declarator {
    pub name: Name,
    /// The name, or where it would be.
    pub span: Span,
    pub ty: QualType,
    /// The parameters, if the name is declared as a function.
    pub params: Option<List<VarId>>,
    /// The qualifiers between the brackets of an array parameter.
    pub array_qualifiers: Qualifiers,
    /// From `__asm("label")`.
    pub symbol: Option<Name>,
    pub attributes: Vec<Attribute>,
    pub cxx: DeclaratorExtras,
}

impl Declarator {
    #[inline]
    pub fn new(span: Span, ty: QualType) -> Self {
        let (params, array_qualifiers, symbol, attributes, cxx) = Default::default();
        Self { name: Name::EMPTY, span, ty, params, array_qualifiers, symbol, attributes, cxx }
    }
}

#[derive(Clone, Copy)]
enum Layer {
    Pointer(Qualifiers),
    Block(Qualifiers),
    Array(Option<ExprId>),
    Reference(Reference),
    MemberPointer(QualType, Qualifiers),
    Function { params: List<VarId>, variadic: bool, extras: FunctionExtras },
}

type Layers = SmallVec<[(Layer, Span); 4]>;

impl Sema<'_, '_> {
    pub(crate) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parse<Declarator> {
        let span = if naming == Naming::Required { self.span() } else { specifiers.span };
        let mut declarator = Declarator::new(span, specifiers.ty);
        declarator.cxx.may_initialize = specifiers.words.contains(SpecifierWords::MAY_INITIALIZE);
        if specifiers.words.contains(SpecifierWords::NO_TYPE) {
            declarator.cxx.role = Role::Constructor;
        }
        let mut layers = Layers::new();
        self.layers(&mut declarator, &mut layers, naming)
            .inspect_err(|_| _ = self.scopes.lost.insert(declarator.name))?;
        if self.at(T::Ident) || self.at(T::LBracket) {
            self.declarator_suffix(&mut declarator)?;
        }
        declarator.ty = declarator.cxx.target.unwrap_or(declarator.ty);
        for &(layer, span) in layers.iter().rev() {
            declarator.ty = self.wrap(declarator.ty, layer, span, declarator.span);
        }
        if let Some(&(Layer::Function { params, extras, .. }, _)) = layers.first() {
            (declarator.params, declarator.cxx.function) = (Some(params), extras);
        }
        declarator.ty = self.apply_type_attributes(declarator.ty, &mut declarator.attributes);
        if let Some(pipe) = specifiers.pipe {
            declarator.ty = self.build_pipe(declarator.ty, specifiers.access, pipe);
        } else if let Some(access) = specifiers.access {
            self.refuse_access_qualifier(declarator.ty, access);
        }
        Ok(declarator)
    }

    fn wrap(&mut self, inner: QualType, layer: Layer, span: Span, name: Span) -> QualType {
        let (ty, qualifiers) = match layer {
            Layer::Pointer(qualifiers) => (self.build_pointer(inner, span), qualifiers),
            Layer::Block(qualifiers) => (self.build_block_type(inner, span), qualifiers),
            Layer::Array(len) => (self.build_array(inner, len, span), Qualifiers::NONE),
            Layer::Reference(kind) => (self.build_reference(inner, kind, span), Qualifiers::NONE),
            Layer::MemberPointer(class, qualifiers) => (self.build_member_pointer(inner, class, span), qualifiers),
            Layer::Function { params, variadic, extras } if self.cxx => {
                (self.cxx_function_type(inner, params, variadic, extras, name), Qualifiers::NONE)
            }
            Layer::Function { params, variadic, .. } => {
                (self.build_function_type(inner, params, variadic, name), Qualifiers::NONE)
            }
        };
        let ty = self.limit_depth(ty, span);
        self.qualify(ty, qualifiers, span)
    }

    fn declarator_suffix(&mut self, declarator: &mut Declarator) -> Parse<()> {
        if self.eat_keyword(K::Asm) {
            let open = self.open(T::LParen)?;
            declarator.symbol = Some(self.string_bytes()?);
            self.close(T::RParen, open)?;
        }
        self.attributes(&mut declarator.attributes)
    }

    fn layers(&mut self, declarator: &mut Declarator, layers: &mut Layers, naming: Naming) -> Parse<()> {
        self.attributes(&mut declarator.attributes)?;
        let span = self.span();
        if let Some(layer) = self.pointer_layer(declarator)? {
            self.nested(|this| this.layers(declarator, layers, naming))?;
            layers.push((layer, span));
            return Ok(());
        }
        if self.cxx && self.declarator_id(declarator, naming)? {
        } else if self.at_name() && naming != Naming::Abstract {
            declarator.name = self.token().name;
            declarator.span = self.bump();
        } else if self.at(T::LParen) && (naming == Naming::Required || !self.at_parameters()) {
            let open = self.bump();
            self.nested(|this| this.layers(declarator, layers, naming))?;
            self.close(T::RParen, open)?;
        } else if naming == Naming::Required {
            return Err(self.expected("a name to declare"));
        }
        loop {
            let span = self.span();
            let layer = match self.token().kind {
                T::LBracket if self.at_standard_attribute() => {
                    self.attributes(&mut declarator.attributes)?;
                    continue;
                }
                T::LBracket => self.array_layer(declarator)?,
                T::LParen if self.cxx => {
                    let is_ambiguous = declarator.cxx.may_initialize || naming == Naming::Abstract;
                    if is_ambiguous && !self.at_parameter_clause() {
                        return Ok(());
                    }
                    let (params, variadic, extras) = self.nested(Self::cxx_function_layer)?;
                    Layer::Function { params, variadic, extras }
                }
                T::LParen => self.nested(Self::function_layer)?,
                _ => return Ok(()),
            };
            layers.push((layer, span));
        }
    }

    /// `*`, `^`, `&`, `&&` or `Class::*`, with its qualifiers.
    #[inline]
    fn pointer_layer(&mut self, declarator: &mut Declarator) -> Parse<Option<Layer>> {
        let kind = self.token().kind;
        let class = if self.cxx { self.member_pointer_class() } else { None };
        if class.is_none() {
            if !(matches!(kind, T::Star | T::Caret) || (self.cxx && matches!(kind, T::Amp | T::AmpAmp))) {
                return Ok(None);
            }
            self.bump();
        }
        let qualifiers = self.pointer_qualifiers(declarator)?;
        Ok(Some(match (class, kind) {
            (Some(class), _) => Layer::MemberPointer(class, qualifiers),
            (_, T::Star) => Layer::Pointer(qualifiers),
            (_, T::Caret) => Layer::Block(qualifiers),
            (_, T::Amp) => Layer::Reference(Reference::LValue),
            _ => Layer::Reference(Reference::RValue),
        }))
    }

    /// At a `(` where a declarator may have no name: whether it opens parameters, not a nested declarator.
    fn at_parameters(&mut self) -> bool {
        if self.cxx {
            return self.at_abstract_parameters() || !self.at_abstract_declarator();
        }
        let next = self.peek(1);
        matches!(next.kind, T::RParen | T::Ellipsis)
            || self.keyword_of(next).is_some_and(K::begins_declaration)
            || self.begins_type(next)
    }

    fn pointer_qualifiers(&mut self, declarator: &mut Declarator) -> Parse<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        while let Some(keyword) = self.keyword().filter(|keyword| keyword.is_qualifier()) {
            match keyword {
                K::Attribute => {
                    let mut attributes = Vec::new();
                    self.attributes(&mut attributes)?;
                    let spaces = self.apply_type_attributes(QualType::INT, &mut attributes).qualifiers();
                    qualifiers = self.merge_qualifiers(qualifiers, spaces, self.previous());
                    declarator.attributes.append(&mut attributes);
                }
                K::Access(access) => {
                    let span = self.bump();
                    self.refuse_access_qualifier(QualType::INT, (access, span));
                }
                _ => self.qualifier(keyword, &mut qualifiers),
            }
        }
        Ok(qualifiers)
    }

    fn array_layer(&mut self, declarator: &mut Declarator) -> Parse<Layer> {
        let open = self.bump();
        let start = self.span();
        self.eat_keyword(K::Static);
        let qualifiers = self.pointer_qualifiers(declarator)?;
        self.eat_keyword(K::Static);
        if start != self.span() && self.scopes.kind() != ScopeKind::Prototype {
            error!(self, start, "only an array parameter can have qualifiers between its brackets");
        }
        declarator.array_qualifiers = declarator.array_qualifiers.union(qualifiers);
        let len = if self.at(T::RBracket) { None } else { Some(self.nested(Self::assignment_expression)?) };
        self.close(T::RBracket, open)?;
        Ok(Layer::Array(len))
    }

    fn function_layer(&mut self) -> Parse<Layer> {
        let open = self.bump();
        let outer = self.scopes.enter(ScopeKind::Prototype);
        let mut params = SmallVec::<[VarId; 16]>::new();
        let variadic = self.parameters(&mut params);
        self.scopes.leave_to(outer);
        let variadic = variadic?;
        self.close(T::RParen, open)?;
        Ok(Layer::Function { params: self.unit.var_lists.add(params), variadic, extras: FunctionExtras::default() })
    }

    /// Returns whether they end in `...`.
    fn parameters(&mut self, params: &mut SmallVec<[VarId; 16]>) -> Parse<bool> {
        if self.at(T::RParen) {
            return Ok(false);
        }
        loop {
            if self.eat(T::Ellipsis) {
                return Ok(true);
            }
            let specifiers = self.specifiers(Place::Parameter)?;
            let declarator = self.declarator(&specifiers, Naming::Optional)?;
            if self.unit.types.kind(declarator.ty) != TypeKind::Void {
                params.push(self.declare_parameter(&specifiers, &declarator));
            } else if !(params.is_empty() && declarator.name.is_empty() && self.at(T::RParen)) {
                error!(self, declarator.span, "a parameter cannot have type 'void'");
                let declarator = Declarator { ty: QualType::ERROR, ..declarator };
                params.push(self.declare_parameter(&specifiers, &declarator));
            } else if declarator.ty.qualifiers() != Qualifiers::NONE {
                error!(self, declarator.span, "'void' for no parameters cannot be qualified");
            }
            if self.at(T::Eq) {
                error!(self, self.span(), "C has no default arguments");
                return Err(SyntaxError);
            }
            if !self.eat(T::Comma) {
                return Ok(false);
            }
        }
    }
}
