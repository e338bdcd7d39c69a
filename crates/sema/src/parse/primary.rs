//! Primary expressions (C99 6.5.1), and the builtins that take a type.

use oxcl_ast::{ExprId, QualType};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    check::Designator,
    keyword::Keyword as K,
    scope::{Entity, ScopeKind},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    #[inline]
    pub(super) fn identifier(&mut self) -> Parse<ExprId> {
        let (name, span) = (self.token().name, self.span());
        let entity = self.lookup(name);
        if let Some(Entity::Type(_)) = entity {
            error!(self, span, "expected an expression, found the type {}", name);
            return Err(SyntaxError);
        }
        self.bump();
        Ok(match entity {
            Some(entity) => self.build_name(name, entity, span),
            None => self.undeclared(name, span, self.at(T::LParen)),
        })
    }

    pub(super) fn parenthesized(&mut self) -> Parse<ExprId> {
        let open = self.bump();
        let inner = match self.at(T::LBrace) {
            true => self.statement_expression()?,
            false if self.cxx => self.expression_or_fold()?,
            false => self.expression()?,
        };
        let span = open.to(self.close(T::RParen, open)?);
        Ok(self.build_parentheses(inner, span))
    }

    fn statement_expression(&mut self) -> Parse<ExprId> {
        let span = self.span();
        if self.bodies.is_empty() {
            error!(self, span, "a statement expression must be inside a function");
            return Err(SyntaxError);
        }
        let outer = self.scopes.enter(ScopeKind::Block);
        let (region, temporaries) = (self.body().region(), std::mem::take(&mut self.cpp.here.temporaries));
        self.body().enter_region(span, "a statement expression");
        let body = self.block_items();
        self.body().leave_regions(region);
        self.cpp.here.temporaries = temporaries;
        self.scopes.leave_to(outer);
        Ok(self.build_statements(&body?, self.since(span)))
    }

    pub(super) fn other_primary(&mut self) -> Parse<ExprId> {
        let token = self.token();
        match token.kind {
            T::Char => {
                self.bump();
                Ok(self.build_character(token))
            }
            T::Str => {
                let bytes = self.string_bytes()?;
                Ok(self.build_string(bytes, self.since(token.span())))
            }
            T::Caret if self.features.blocks || matches!(self.peek(1).kind, T::LBrace | T::LParen) => {
                self.nested(Self::block_literal)
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// The bytes of adjacent string literals.
    pub(crate) fn string_bytes(&mut self) -> Parse<Name> {
        if !self.at(T::Str) {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        while self.at(T::Str) {
            self.append_string(self.token(), &mut bytes);
            self.bump();
        }
        Ok(self.session.names.intern(&bytes))
    }

    pub(super) fn keyword_expression(&mut self, keyword: K) -> Parse<ExprId> {
        let span = self.span();
        let operands = match keyword {
            K::True | K::False => {
                self.bump();
                return Ok(self.int_literal((keyword == K::True).into(), QualType::BOOL, span));
            }
            K::FunctionName => {
                self.bump();
                if self.cxx && self.in_pattern() {
                    return Ok(self.dependent_operation("__func__", None, &[], span));
                }
                let name = self.bodies.first().map_or(Name::EMPTY, |body| self.unit[body.function].name);
                return Ok(self.build_string(name, span));
            }
            K::Extension => {
                self.bump();
                return self.cast_expression();
            }
            K::AsType | K::ConvertVector => Self::conversion_operands,
            K::Offsetof => Self::offsetof_operands,
            K::TypesCompatible => Self::compatibility_operands,
            K::ChooseExpr => Self::choice_operands,
            K::Selection => Self::selection_operands,
            _ => return Err(self.expected("an expression")),
        };
        self.bump();
        let open = self.open(T::LParen)?;
        let result = operands(self, keyword, span)?;
        self.unit[result].span = span.to(self.close(T::RParen, open)?);
        Ok(result)
    }

    fn comma(&mut self) -> Parse<()> {
        self.expect(T::Comma, "").map(drop)
    }

    fn conversion_operands(&mut self, keyword: K, span: Span) -> Parse<ExprId> {
        let operand = self.assignment_expression()?;
        self.comma()?;
        let ty = self.type_name()?;
        Ok(match keyword {
            K::AsType => self.build_reinterpretation(ty, operand, span),
            _ => self.build_vector_conversion(ty, operand, span),
        })
    }

    fn offsetof_operands(&mut self, _: K, span: Span) -> Parse<ExprId> {
        let ty = self.type_name()?;
        self.comma()?;
        let (name, name_span) = self.name("a field name")?;
        let mut path = vec![Designator::Field(name, name_span)];
        while matches!(self.token().kind, T::Dot | T::LBracket) {
            path.push(self.designator()?);
        }
        Ok(self.build_offsetof(ty, &path, span))
    }

    fn compatibility_operands(&mut self, _: K, span: Span) -> Parse<ExprId> {
        let first = self.type_name()?;
        self.comma()?;
        let second = self.type_name()?;
        if first.is_error() || second.is_error() {
            return Ok(self.error_expr(span));
        }
        let compatible = self.compatible(first.unqualified(), second.unqualified());
        Ok(self.int_literal(compatible.into(), QualType::INT, span))
    }

    fn choice_operands(&mut self, _: K, span: Span) -> Parse<ExprId> {
        let condition = self.assignment_expression()?;
        self.comma()?;
        let then = self.assignment_expression()?;
        self.comma()?;
        let otherwise = self.assignment_expression()?;
        Ok(match self.integer_constant(condition, "the condition") {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.error_expr(span),
        })
    }

    /// `_Generic` (C11 6.5.1.1).
    fn selection_operands(&mut self, _: K, span: Span) -> Parse<ExprId> {
        let control = self.assignment_expression()?;
        let control = self.rvalue(control);
        let (mut chosen, mut default) = (None, None);
        self.comma()?;
        loop {
            let start = self.span();
            let ty = if self.eat_keyword(K::Default) { None } else { Some(self.type_name()?) };
            self.expect(T::Colon, "")?;
            let value = self.assignment_expression()?;
            let slot = match ty {
                None => &mut default,
                Some(ty) if self.compatible(ty, self.ty(control)) => &mut chosen,
                Some(_) => &mut None,
            };
            if slot.replace(value).is_some() {
                error!(self, start, "an earlier association already covers this type");
            }
            if !self.eat(T::Comma) {
                break;
            }
        }
        Ok(match chosen.or(default) {
            _ if self.is_error(control) => control,
            Some(value) => value,
            None => invalid!(self, span, "no association covers {}", control),
        })
    }
}
