//! Template parameters and template arguments (C++17 17.1, 17.3).

use oxcl_ast::{Argument, ParameterKind, QualType, Term, TypeKind};
use oxcl_base::{List, Name, Span};
use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    cxx::{
        keyword::Keyword as X,
        template::{Arguments, Head, HeadId, Parameter},
    },
    eval::Value,
    scope::{Entity, NameKind, ScopeKind, Sort},
    tokens::{Parse, SyntaxError},
};

/// The most parameters that one template can have.
const MOST_PARAMETERS: usize = 1024;

impl Sema<'_, '_> {
    /// Enters the scope of a template whose parameters are about to be declared.
    pub(super) fn begin_head(&mut self) -> HeadId {
        let (scope, horizon) = (self.scopes.enter(ScopeKind::Template), self.scopes.horizon());
        let (inner, depth) = (self.scopes.current(), self.scopes[scope].depth);
        self.scopes[inner].depth = depth.saturating_add(1);
        self.cpp.heads.push_and_get_key(Head { parameters: Vec::new(), scope, depth, horizon, own: List::EMPTY })
    }

    /// Adds a parameter to a head, and binds its name to an unknown.
    pub(super) fn add_template_parameter(&mut self, head: HeadId, parameter: Parameter) {
        let Head { depth, own, ref parameters, .. } = self.cpp.heads[head];
        let term = Term::Parameter { depth, index: parameters.len() as u16 };
        let mut argument = match parameter.kind {
            ParameterKind::Type => Argument::Type(self.unit.types.dependent(term)),
            _ => Argument::Term(self.unit.types.intern_term(term)),
        };
        if parameter.is_pack {
            argument = self.expansion_of(argument);
        }
        let all: Arguments = self.unit.types.arguments(own).iter().copied().chain([argument]).collect();
        self.cpp.heads[head].own = self.unit.types.intern_arguments(&all);
        self.cpp.heads[head].parameters.push(parameter);
        if !parameter.name.is_empty() {
            if let Some((_, earlier)) = self.earlier_declaration(parameter.name) {
                self.redefinition(parameter.name, parameter.span, earlier, " as a template parameter");
            }
            let argument = if parameter.is_pack {
                Argument::Pack(self.unit.types.intern_arguments(&[argument]))
            } else {
                argument
            };
            let entity = self.parameter_entity(parameter, argument);
            self.scopes.declare(NameKind::Ordinary, parameter.name, parameter.span, entity);
        }
    }

    /// `<parameters>`, whose scope stays open.
    pub(super) fn template_head(&mut self) -> Parse<HeadId> {
        let (open, head) = (self.open(T::Less)?, self.begin_head());
        while !self.at(T::Greater) && !self.at(T::Shr) {
            if self.cpp.heads[head].parameters.len() == MOST_PARAMETERS {
                return Err(self.past_limit(format!("this template has more than {MOST_PARAMETERS} parameters")));
            }
            let parameter = self.nested(Self::template_parameter)?;
            self.add_template_parameter(head, parameter);
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.close_angle(open).map(|()| head)
    }

    fn at_type_parameter(&mut self) -> bool {
        let ends = |kind| matches!(kind, T::Comma | T::Greater | T::Shr | T::Eq | T::Ellipsis);
        (self.at_cxx(X::Class) || self.at_cxx(X::Typename))
            && (ends(self.peek(1).kind) || (self.peek(1).kind == T::Ident && ends(self.peek(2).kind)))
    }

    fn template_parameter(&mut self) -> Parse<Parameter> {
        let mut parameter = Parameter {
            name: Name::EMPTY,
            span: self.span(),
            kind: ParameterKind::Type,
            is_pack: false,
            declaration: None,
            default: None,
        };
        if self.eat_cxx(X::Template) {
            let outer = self.scopes.current();
            self.template_head()?;
            self.scopes.leave_to(outer);
            parameter.kind = ParameterKind::Template;
            if !self.at_type_parameter() {
                return Err(self.expected("'class' or 'typename'"));
            }
        }
        if self.at_type_parameter() {
            self.bump();
            parameter.is_pack = self.eat(T::Ellipsis);
            if self.at_name() {
                (parameter.name, parameter.span) = self.name("a name")?;
            }
        } else {
            let (saved, uses) = (self.save(), self.cpp.here.pack_uses.len());
            let (_, declarator) = self.parameter(None)?;
            if declarator.cxx.is_pack && self.cpp.here.pack_uses.len() > uses {
                error!(
                    self,
                    declarator.span, "a template parameter pack whose types come from another pack is not supported"
                );
                return Err(SyntaxError);
            }
            (parameter.name, parameter.span, parameter.is_pack) =
                (declarator.name, declarator.span, declarator.cxx.is_pack);
            (parameter.kind, parameter.declaration) =
                (ParameterKind::Value(self.checked_parameter_type(declarator.ty, declarator.span)), Some(saved));
        }
        if self.eat(T::Eq) {
            parameter.default = Some(self.save());
            self.template_argument()?;
        }
        Ok(parameter)
    }

    fn checked_parameter_type(&mut self, ty: QualType, span: Span) -> QualType {
        let ty = self.unit.types.canonical(ty).unqualified();
        match self.unit.types.kind(ty) {
            TypeKind::Error
            | TypeKind::Dependent(_)
            | TypeKind::Pointer(_)
            | TypeKind::MemberPointer(..)
            | TypeKind::NullPointer => ty,
            _ if self.unit.types.is_integer(ty) => ty,
            TypeKind::Reference(..) => {
                self.invalid_type(span, "a reference as a template parameter is not supported".to_owned())
            }
            _ => self.invalid_type(span, text!(self, "a template parameter cannot have type {}", ty)),
        }
    }

    pub(in crate::cxx) fn value_parameter_type(&mut self) -> Option<QualType> {
        let (_, declarator) = self.parameter(None).ok()?;
        Some(self.checked_parameter_type(declarator.ty, declarator.span)).filter(|ty| !ty.is_error())
    }

    pub(in crate::cxx) fn default_template_argument(&mut self) -> Option<Argument> {
        self.template_argument().ok().flatten()
    }

    /// Consumes a `>`, which may be the first half of a longer token.
    pub(super) fn close_angle(&mut self, open: Span) -> Parse<()> {
        match self.token().kind {
            T::Shr => self.split_token(T::Greater),
            T::GreaterEq => self.split_token(T::Eq),
            T::ShrEq => self.split_token(T::GreaterEq),
            _ => _ = self.close(T::Greater, open)?,
        }
        Ok(())
    }

    /// `<arguments>`. `None` if one of them was wrong.
    pub(in crate::cxx) fn template_arguments(&mut self) -> Parse<Option<List<Argument>>> {
        let (open, mut arguments, mut is_valid) = (self.bump(), Arguments::new(), true);
        while !matches!(self.token().kind, T::Greater | T::Shr | T::GreaterEq | T::ShrEq) {
            self.list_element(Self::template_argument, |this, argument, is_open| match argument {
                Some(argument) => arguments.push(if is_open { this.expansion_of(argument) } else { argument }),
                None => is_valid = false,
            })?;
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.close_angle(open)?;
        Ok(is_valid.then(|| self.unit.types.intern_arguments(&arguments)))
    }

    fn template_argument(&mut self) -> Parse<Option<Argument>> {
        self.nested(|this| {
            if let Some(argument) = this.lone_argument() {
                return Ok(Some(argument));
            }
            if this.at_type_id(true) {
                let (span, ty) = (this.span(), this.type_name()?);
                return Ok(match (this.unit.types.term_of(ty), this.has_placeholder(ty)) {
                    (Some(Term::Deduced(template)), _) => Some(Argument::Template(template)),
                    (_, true) => {
                        Some(this.invalid_type(span, "a template argument cannot be 'auto'".to_owned())).and(None)
                    }
                    _ => (!ty.is_error()).then(|| Argument::Type(this.unit.types.canonical(ty))),
                });
            }
            let outer = this.cpp.here.angle.replace(this.nesting);
            let value = this
                .unevaluated(|this| this.conditional_expression().map(|value| this.constant_template_argument(value)));
            this.cpp.here.angle = outer;
            value
        })
    }

    /// An argument that is just the name of a type or of an unknown template, as most are.
    fn lone_argument(&mut self) -> Option<Argument> {
        let ends = |kind| matches!(kind, T::Comma | T::Greater | T::Shr | T::Ellipsis);
        if self.at_long_path() {
            let (path, end) = self.peek_path()?;
            let Some(Entity::Unknown(term, Sort::TypeTemplate)) = path.found.first().filter(|_| ends(end.token().kind))
            else {
                return None;
            };
            return self.path(super::path::Mode::Expression).ok().map(|_| Argument::Term(term));
        }
        if !self.at_name() || !ends(self.peek(1).kind) {
            return None;
        }
        let (uses, found) = (
            self.cpp.here.pack_uses.len(),
            self.lookup_unqualified(self.token().name, crate::cxx::lookup::Wanted::Anything),
        );
        let argument = match found.first().filter(|_| found.is_local) {
            Some(Entity::Type(ty)) if !ty.is_error() => Argument::Type(self.unit.types.canonical(ty)),
            Some(Entity::Template(id)) => Argument::Template(id),
            Some(Entity::Unknown(term, _)) => Argument::Term(term),
            _ if let Some(Entity::Unknown(term, Sort::TypeTemplate)) = found.first() => Argument::Term(term),
            _ => {
                self.cpp.here.pack_uses.truncate(uses);
                return None;
            }
        };
        self.bump();
        Some(argument)
    }

    fn constant_template_argument(&mut self, value: oxcl_ast::ExprId) -> Option<Argument> {
        if self.is_dependent(value) {
            return Some(self.as_argument(value));
        }
        let value = self.integer_operand(value);
        let ty = self.unit.types.canonical(self.ty(value));
        match self.evaluate(value) {
            _ if ty.is_error() => {}
            Ok(Value::Int(bits)) => return Some(Argument::Value(ty, bits)),
            Ok(pointer @ Value::Pointer(_)) if !pointer.is_true() => return Some(Argument::Value(ty, 0)),
            Ok(Value::Pointer(_)) => {
                _ = error!(self, self.span_of(value), "an address as a template argument is not supported")
            }
            Ok(_) => _ = error!(self, self.span_of(value), "a template argument cannot have type {}", ty),
            Err(failure) => self.refuse_non_constant(value, "a template argument", failure),
        }
        None
    }
}
