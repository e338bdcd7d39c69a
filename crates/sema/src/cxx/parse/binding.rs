//! Structured bindings (C++17 11.5).

use oxcl_ast::{Argument, Category, ExprId, QualType, Reference, Term, TypeKind, VarId};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    cxx::check::Form,
    parse::{Specifiers, Statements},
    scope::{Entity, NameKind, Part},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    pub(super) fn at_structured_binding(&mut self) -> bool {
        let bracket = usize::from(matches!(self.token().kind, T::Amp | T::AmpAmp));
        (if bracket == 0 { self.token() } else { self.peek(1) }).kind == T::LBracket
            && self.peek(bracket + 1).kind == T::Ident
    }

    /// `auto [a, b] = value`.
    pub(super) fn structured_binding(
        &mut self,
        specifiers: &Specifiers,
        given: Option<ExprId>,
        out: &mut Statements,
    ) -> Parse<()> {
        let mut ty = self.pointer_operators(specifiers.ty)?;
        let (open, mut names) = (self.bump(), vec![self.name("a name")?]);
        while self.eat(T::Comma) {
            names.push(self.name("a name")?);
        }
        let span = open.to(self.close(T::RBracket, open)?);
        let initializer = if let Some(value) = given {
            Some((Form::Copy, smallvec::smallvec![value]))
        } else {
            self.cxx_initializer()?
        };
        let Some((form, args)) =
            initializer.filter(|_| self.placeholder(ty) == Some(Term::Auto(false)) && specifiers.storage.is_none())
        else {
            error!(self, span, "a structured binding is declared with 'auto' and an initializer, and no storage class");
            return Err(SyntaxError);
        };
        if let [array] = args[..]
            && self.unit.types.referent(ty).is_none()
            && self.unit.types.element(self.ty(array)).is_some()
        {
            ty = self.ty(array).without_space().qualified(ty.qualifiers());
        }
        let whole = self.declare_hidden(ty, Some((form, &args)), span, out);
        let parts = self.decompose(whole, names.len(), span, out);
        for (index, (name, span)) in names.into_iter().enumerate() {
            if let Some((_, earlier)) = self.earlier_declaration(name) {
                self.redefinition(name, span, earlier, "");
            }
            self.scopes.declare(
                NameKind::Ordinary,
                name,
                span,
                parts.get(index).copied().unwrap_or(Entity::Var(whole)),
            );
        }
        Ok(())
    }

    /// The parts of an array, a vector, a tuple or a class. None if it is dependent or wrong.
    fn decompose(&mut self, whole: VarId, count: usize, span: Span, out: &mut Statements) -> Vec<Entity> {
        let declared = self.unit[whole].ty;
        let ty = self.unit.types.referent(declared).unwrap_or(declared);
        let elements = |len: u64| {
            (0..len.min(count as u64 + 1) as u32).map(|index| Entity::Part(whole, Part::Element(index))).collect()
        };
        let parts: Vec<_> = match self.unit.types.kind(ty) {
            _ if ty.is_error() || self.unit.types.is_dependent(ty) => return Vec::new(),
            TypeKind::Array(_, len) => elements(len.unwrap_or(0)),
            TypeKind::Vector(_, len) => elements(len.into()),
            TypeKind::Record(mut record) if self.require_complete(ty, span, "this object") => {
                match self.tuple_size(ty, span) {
                    Some(len) if len == count => {
                        (0..len).map(|index| self.tuple_part(whole, ty, index, span, out)).collect()
                    }
                    Some(len) => elements(len as u64),
                    None => {
                        let types = &self.unit.types;
                        while types[record].fields.iter().all(|&field| types[field].is_base)
                            && let Some(base) =
                                self.class(record).bases.iter().find(|base| types.data_size(types[base.field].ty) > 0)
                        {
                            record = base.record;
                        }
                        types[record]
                            .fields
                            .iter()
                            .filter(|&&field| !types[field].is_base)
                            .map(|&field| Entity::Part(whole, Part::Field(field)))
                            .collect()
                    }
                }
            }
            _ => Vec::new(),
        };
        if parts.len() != count {
            error!(self, span, "{} does not come apart into {count} names", ty.unqualified());
            self.invalidate(whole);
        }
        parts
    }

    /// `std::name<arguments>::member`.
    fn standard_member(&mut self, name: &str, arguments: &[Argument], member: &str, span: Span) -> Option<Entity> {
        let Entity::Template(template) = self.standard_name(name)? else { return None };
        let (written, member) = (self.unit.types.intern_arguments(arguments), self.intern(member));
        let Entity::Type(class) = self.specialize(template, written, span)? else { return None };
        self.try_complete(class, span);
        self.lookup_member(self.unit.types.record(class)?, member).first()
    }

    fn tuple_size(&mut self, ty: QualType, span: Span) -> Option<usize> {
        let tuple = Argument::Type(self.unit.types.canonical(ty).unqualified());
        let value = self.standard_member("tuple_size", &[tuple], "value", span)?;
        let value = self.entity_expression(value, Name::EMPTY, span);
        self.integer_constant(value, "the size of a tuple").map(|len| len as usize)
    }

    /// A reference to `get<index>(whole)`.
    fn tuple_part(&mut self, whole: VarId, ty: QualType, index: usize, span: Span, out: &mut Statements) -> Entity {
        let position = Argument::Value(self.size_type(), index as u64);
        let (name, written, object) =
            (self.intern("get"), self.unit.types.intern_arguments(&[position]), self.build_var(whole, span));
        if !matches!(self.unit.types.kind(self.unit[whole].ty), TypeKind::Reference(_, Reference::LValue)) {
            self.unit[object].category = Category::XValue;
        }
        let found = self.unit.types.record(ty).map(|record| self.lookup_member(record, name)).unwrap_or_default();
        let (owner, args) = if found.is_empty() { (None, &[object][..]) } else { (Some(object), &[][..]) };
        let callee = self.candidates_expression(name, found, Some(written), owner, owner.is_none(), span);
        let value = self.build_call(callee, args, span);
        let element = match self.standard_member(
            "tuple_element",
            &[position, Argument::Type(self.unit.types.canonical(ty).unqualified())],
            "type",
            span,
        ) {
            Some(Entity::Type(element)) => self.qualify(element, ty.qualifiers().cvr(), span),
            _ => self.invalid_type(span, text!(self, "'std::tuple_element' gives no type for {}", ty.unqualified())),
        };
        let reference = self.build_reference(
            element,
            if self.unit[value].category == Category::LValue { Reference::LValue } else { Reference::RValue },
            span,
        );
        Entity::Part(self.declare_hidden(reference, Some((Form::Copy, &[value])), span, out), Part::Whole(element))
    }
}
