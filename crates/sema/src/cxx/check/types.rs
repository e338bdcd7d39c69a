//! References, pointers to members, and types with placeholders (C++17 10.1.7, 11.3).

use oxcl_ast::{Argument, Category, ExprFlags, ExprId, ExprKind, QualType, Reference, Scalar, Term, TypeKind};
use oxcl_base::Span;

use super::Form;
use crate::{Sema, check::Pending};

impl Sema<'_, '_> {
    /// A pointee that a template parameter decides gets its address space only once that is known.
    pub(crate) fn with_pointee_space(&self, pointee: QualType) -> QualType {
        let types = &self.unit.types;
        let mut element = types.innermost_element(pointee);
        while let Some(Term::Array(inner, _)) = types.term_of(element) {
            element = inner;
        }
        match (pointee.space(), types.term_of(element)) {
            (None, None | Some(Term::Specialization(..) | Term::Vector(..))) => {
                pointee.in_space(self.features.default_pointee_space())
            }
            _ => pointee,
        }
    }

    pub(crate) fn build_reference(&mut self, referent: QualType, kind: Reference, span: Span) -> QualType {
        match self.unit.types.kind(referent) {
            TypeKind::Reference(inner, Reference::RValue) => self.unit.types.intern(TypeKind::Reference(inner, kind)),
            TypeKind::Reference(..) => referent.unqualified(),
            TypeKind::Void => self.invalid_type(span, "there are no references to 'void'".to_owned()),
            TypeKind::Function(signature)
                if !self.pragmas.is_enabled("__cl_clang_function_pointers")
                    || signature.receiver != Default::default() =>
            {
                self.invalid_type(span, "C++ for OpenCL has no references to functions".to_owned())
            }
            TypeKind::Function(_) => self.unit.types.intern(TypeKind::Reference(referent, kind)),
            _ => self.unit.types.intern(TypeKind::Reference(self.with_pointee_space(referent), kind)),
        }
    }

    pub(crate) fn build_member_pointer(&mut self, member: QualType, class: QualType, span: Span) -> QualType {
        let types = &self.unit.types;
        let message = match types.kind(member) {
            _ if types.record(class).is_none() && !types.is_dependent(class) && !class.is_error() => {
                text!(self, "{} is not a class", class)
            }
            TypeKind::Void | TypeKind::Reference(..) => {
                text!(self, "there are no pointers to members of type {}", member)
            }
            TypeKind::Function(_) if !self.pragmas.is_enabled("__cl_clang_function_pointers") => {
                "C++ for OpenCL has no pointers to member functions".to_owned()
            }
            _ => return self.unit.types.intern(TypeKind::MemberPointer(member, class.unqualified())),
        };
        self.invalid_type(span, message)
    }

    /// An array or a vector whose length depends on template parameters.
    pub(crate) fn dependent_sequence(&mut self, element: QualType, len: ExprId, is_vector: bool) -> QualType {
        let (inner, len) = (self.unit.types.canonical(element).unqualified(), self.as_argument(len));
        let term = if is_vector { Term::Vector(inner, len) } else { Term::Array(inner, len) };
        if element.is_error() { element } else { self.unit.types.dependent(term).with_qualifiers(element.qualifiers()) }
    }

    /// The type of a value that is read from an object of type `ty`.
    pub(crate) fn decayed(&mut self, ty: QualType) -> QualType {
        match (self.unit.types.element(ty), self.unit.types.term_of(ty)) {
            (Some(element), _) => self.unit.types.pointer_to(self.with_pointee_space(element)),
            (_, Some(Term::Array(element, _))) => {
                self.unit.types.pointer_to(self.with_pointee_space(element.qualified(ty.qualifiers())))
            }
            _ if self.is_function(ty) => self.unit.types.pointer_to(ty),
            _ => ty.unqualified(),
        }
    }

    pub(in crate::cxx) fn is_scoped_enum(&self, ty: QualType) -> bool {
        matches!(self.unit.types.kind(ty), TypeKind::Enum(id) if self.unit.types[id].is_scoped)
    }

    /// What an integer or an unscoped enumeration is promoted to (7.6).
    pub(crate) fn promoted_scalar(&self, ty: QualType) -> Option<Scalar> {
        match self.unit.types.kind(ty) {
            TypeKind::Enum(id) if self.unit.types[id].is_scoped => None,
            TypeKind::Enum(id) => Some(self.cpp.enum_promotions.get(&id).copied().unwrap_or(Scalar::Int)),
            _ => self.unit.types.scalar(ty).map(Scalar::promoted),
        }
    }

    /// The `auto` or the class template's name at the heart of `ty`.
    pub(in crate::cxx) fn placeholder(&self, ty: QualType) -> Option<Term> {
        match self.unit.types.kind(ty) {
            _ if !self.unit.types.is_dependent(ty) => None,
            TypeKind::Pointer(inner) | TypeKind::Reference(inner, _) | TypeKind::Array(inner, _) => {
                self.placeholder(inner)
            }
            _ => self.unit.types.term_of(ty).filter(|term| matches!(term, Term::Auto(_) | Term::Deduced(_))),
        }
    }

    pub(crate) fn has_placeholder(&self, ty: QualType) -> bool {
        self.placeholder(ty).is_some()
    }

    fn replace_placeholder(&mut self, ty: QualType, with: QualType, span: Span) -> QualType {
        let replaced = match self.unit.types.kind(ty) {
            TypeKind::Pointer(inner) => {
                let inner = self.replace_placeholder(inner, with, span);
                self.build_pointer(inner, span)
            }
            TypeKind::Reference(inner, kind) => {
                let inner = self.replace_placeholder(inner, with, span);
                self.build_reference(inner, kind, span)
            }
            TypeKind::Array(inner, len) => {
                let inner = self.replace_placeholder(inner, with, span);
                self.unit.types.array_of(inner, len)
            }
            _ => with,
        };
        self.qualify(replaced, ty.qualifiers(), span)
    }

    /// `declared` with its placeholder replaced by what the initialiser gives.
    pub(in crate::cxx) fn deduce_placeholder(
        &mut self,
        declared: QualType,
        args: &[ExprId],
        form: Form,
        span: Span,
    ) -> QualType {
        if args.iter().any(|&arg| self.is_error(arg)) {
            return QualType::ERROR;
        }
        if self.any_dependent(args) {
            let list = self.dependent_operation("{}", None, args, span);
            return self.ty(list);
        }
        let items = |this: &Self, arg| {
            if let Some(&Pending::Braces(items)) = this.pending(arg) { Some(this.unit[items].to_vec()) } else { None }
        };
        let deduced = match (self.placeholder(declared), args) {
            (Some(Term::Deduced(template)), _) => Some(self.deduce_class(template, args, form, span)),
            (_, &[only]) if let Some(items) = items(self, only) => match (form, &items[..]) {
                (Form::Direct, &[_]) => return self.deduce_placeholder(declared, &items, form, span),
                (Form::Copy, &[first, ..]) => self.initializer_list_of(first, span),
                _ => None,
            },
            (Some(Term::Auto(true)), &[only]) => Some(self.declared_type(only)),
            (_, &[only]) => {
                let only = if self.pending(only).is_some() { self.rvalue(only) } else { only };
                if self.is_error(only) { Some(QualType::ERROR) } else { self.deduce_auto(declared, only) }
            }
            _ => None,
        };
        match (deduced, args) {
            (Some(ty), _) => self.replace_placeholder(declared, ty, span),
            (None, &[only]) if self.pending(only).is_none() => {
                self.invalid_type(span, text!(self, "cannot deduce {} from a value of type {}", declared, only))
            }
            (None, _) => {
                self.invalid_type(span, text!(self, "{} needs exactly one expression to take its type from", declared))
            }
        }
    }

    /// `decltype(expr)`.
    pub(in crate::cxx) fn declared_type(&mut self, expr: ExprId) -> QualType {
        if self.is_dependent(expr) {
            let operand = self.as_argument(expr);
            return self.unit.types.dependent(Term::Decltype(operand));
        }
        let expr = self.single_function(expr);
        let expr = if self.pending(expr).is_some() { self.rvalue(expr) } else { expr };
        let node = self.unit[expr];
        if !node.flags.contains(ExprFlags::PARENTHESIZED)
            && let Some((named, ty)) = self.cpp.here.last_name
            && named == expr
        {
            return ty;
        }
        let kind = match (node.category, node.kind) {
            (_, ExprKind::Function(_)) if !node.flags.contains(ExprFlags::PARENTHESIZED) => return node.ty,
            (_, ExprKind::Swizzle { .. } | ExprKind::Lane { .. }) if node.category != Category::LValue => {
                return node.ty.unqualified();
            }
            (Category::PrValue, _) => return node.ty,
            (Category::LValue, _) => Reference::LValue,
            (Category::XValue, _) => Reference::RValue,
        };
        self.unit.types.intern(TypeKind::Reference(node.ty, kind))
    }

    /// The `E` of `std::initializer_list<E>`, a template that the program supplies.
    pub(in crate::cxx) fn initializer_list_element(&self, ty: QualType) -> Option<QualType> {
        let types = &self.unit.types;
        let Argument::Template(template) = self.template_of(ty)? else { return None };
        let is_std =
            matches!(types[template].parent, oxcl_ast::Parent::Namespace(id) if self.is_spelled(types[id].name, "std"));
        let arguments = match (types.record(ty), types.term_of(ty)) {
            _ if !is_std || !self.is_spelled(types[template].name, "initializer_list") => return None,
            (Some(record), _) => types[record].origin.arguments,
            (_, Some(Term::Specialization(_, arguments))) => arguments,
            _ => return None,
        };
        if let &[Argument::Type(element)] = types.arguments(arguments) { Some(element) } else { None }
    }

    fn initializer_list_of(&mut self, first: ExprId, span: Span) -> Option<QualType> {
        let crate::scope::Entity::Template(template) = self.standard_name("initializer_list")? else { return None };
        let element = self.decayed(self.ty(first));
        let written = self.unit.types.intern_arguments(&[Argument::Type(self.unit.types.canonical(element))]);
        if let crate::scope::Entity::Type(ty) = self.specialize(template, written, span)? { Some(ty) } else { None }
    }

    /// What the program has declared as `std::name`.
    pub(in crate::cxx) fn standard_name(&mut self, name: &str) -> Option<crate::scope::Entity> {
        use crate::{
            cxx::lookup::{Qualifier, Wanted},
            scope::{Entity, Scopes},
        };
        let (std, name) = (self.intern("std"), self.intern(name));
        let Entity::Namespace(scope) =
            self.lookup_qualified(Qualifier::Namespace(Scopes::FILE), std, Wanted::Scope).first()?
        else {
            return None;
        };
        self.lookup_qualified(Qualifier::Namespace(scope), name, Wanted::Anything).first()
    }
}
