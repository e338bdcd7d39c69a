//! Statements (C99 6.8). A label is a statement of its own, so a run of them needs no recursion.

use oxcl_ast::{ExprId, StmtId, StmtKind, Unroll};
use oxcl_base::Span;
use oxcl_preprocess::TokenKind as T;

use super::{AttributeKind, Place, declaration::Statements};
use crate::{
    Sema,
    keyword::Keyword as K,
    scope::ScopeKind,
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    pub(crate) fn block_in_current_scope(&mut self) -> Parse<StmtId> {
        let span = self.span();
        let body = self.block_items()?;
        Ok(self.block_of(body, span))
    }

    pub(crate) fn block_of(&mut self, body: Statements, span: Span) -> StmtId {
        let body = self.unit.stmt_lists.add(body);
        self.add_stmt(StmtKind::Block(body), span)
    }

    /// `{ ... }`, recovering from an error in any item.
    pub(crate) fn block_items(&mut self) -> Parse<Statements> {
        let open = self.open(T::LBrace)?;
        let (scope, fp_contract) = (self.scopes.current(), self.pragmas.fp_contract);
        let mut body = Statements::new();
        let mut deepest = self.operators;
        self.pragmas.block_start = self.span();
        while !self.at(T::RBrace) && !self.at_end() {
            let start = self.cursor();
            if self.sibling(&mut deepest, |this| this.statement(&mut body, true)).is_err() {
                self.scopes.leave_to(scope);
                self.skip_construct(start);
                self.cpp.here.temporaries.clear();
            }
            self.refuse_unexpanded(start.token().span());
        }
        self.operators = deepest;
        self.pragmas.fp_contract = fp_contract;
        self.close(T::RBrace, open)?;
        Ok(body)
    }

    /// Runs `parse` in a scope of its own, and makes one statement of what it adds.
    #[inline]
    pub(crate) fn scoped(&mut self, parse: impl FnOnce(&mut Self, &mut Statements) -> Parse<()>) -> Parse<StmtId> {
        let span = self.span();
        let outer = self.scopes.enter(ScopeKind::Block);
        let (mut body, region) = (Statements::new(), self.body().region());
        let parsed = self.nested(|this| parse(this, &mut body));
        self.body().leave_regions(region);
        self.scopes.leave_to(outer);
        parsed?;
        Ok(match body[..] {
            [only] if !matches!(self.unit[only].kind, StmtKind::Declare(_)) => only,
            _ => self.block_of(body, span),
        })
    }

    /// The body of a loop, or a branch.
    pub(crate) fn substatement(&mut self) -> Parse<StmtId> {
        self.scoped(|this, out| this.statement(out, false))
    }

    /// A statement with its labels, pragmas and attributes. In a block, it may be a declaration.
    fn statement(&mut self, out: &mut Statements, in_block: bool) -> Parse<()> {
        let mut unroll: Option<(Unroll, Span)> = None;
        loop {
            match (self.token().kind, self.keyword()) {
                (T::Pragma, _) => match self.pragma() {
                    Some((Unroll::Unspecified, _)) if unroll.is_some() => {}
                    Some((_, span)) if unroll.is_some_and(|(earlier, _)| earlier != Unroll::Unspecified) => {
                        error!(self, span, "this loop already has an unroll hint");
                    }
                    None if in_block && unroll.is_none() => return Ok(()),
                    hint => unroll = hint.or(unroll),
                },
                (T::Ident, Some(K::Attribute)) if self.statement_attributes(&mut unroll)? => {}
                (T::LBracket, _) if self.at_standard_attribute() && self.statement_attributes(&mut unroll)? => {}
                (T::Ident, Some(K::Extension)) => _ = self.bump(),
                (T::Ident, Some(K::Case | K::Default)) => {
                    out.extend(self.case_label()?);
                    if self.at(T::RBrace) {
                        return Ok(());
                    }
                }
                (T::Ident, None) if self.peek(1).kind == T::Colon => {
                    let (name, span) = (self.token().name, self.bump());
                    self.bump();
                    out.push(self.define_label(name, span));
                    if self.at(T::RBrace) {
                        return Ok(());
                    }
                }
                _ => break,
            }
        }
        if unroll.is_some() && !matches!(self.keyword(), Some(K::For | K::While | K::Do)) {
            error!(self, self.span(), "expected a loop after the unroll hint");
        }
        if self.at_keyword(K::Kernel) {
            error!(self, self.span(), "a kernel cannot be declared inside a function")
                .help("a '}' may be missing before this kernel");
            return Err(SyntaxError);
        }
        if self.at_declaration() {
            return if in_block || self.cxx {
                self.declaration(Place::Block, out)
            } else {
                Err(self.expected("a statement"))
            };
        }
        if !self.eat(T::Semi) {
            let statement = self.unlabeled_statement(unroll.map_or(Unroll::Unspecified, |(unroll, _)| unroll))?;
            out.push(statement);
        }
        Ok(())
    }

    /// Consumes attributes if they belong to a statement, and not to a declaration.
    fn statement_attributes(&mut self, unroll: &mut Option<(Unroll, Span)>) -> Parse<bool> {
        let start = self.cursor();
        while self.eat_keyword(K::Attribute) || self.at_standard_attribute() {
            self.skip_balanced();
        }
        let is_declaration = self.at_declaration();
        self.rewind(start);
        if is_declaration {
            return Ok(false);
        }
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        for attribute in attributes {
            match attribute.kind {
                AttributeKind::Unroll(hint) => *unroll = Some((hint, attribute.span)),
                AttributeKind::Unused | AttributeKind::Function(_) => {}
                _ => _ = error!(self, attribute.span, "{} cannot be applied to a statement", attribute.name),
            }
        }
        Ok(true)
    }

    fn case_label(&mut self) -> Parse<Option<StmtId>> {
        let (is_default, span) = (self.at_keyword(K::Default), self.bump());
        let mut range = None;
        if !is_default {
            let low = self.conditional_expression()?;
            range = Some((low, if self.eat(T::Ellipsis) { self.conditional_expression()? } else { low }));
        }
        self.expect(T::Colon, "after the label")?;
        Ok(self.define_case(range, span))
    }

    fn unlabeled_statement(&mut self, unroll: Unroll) -> Parse<StmtId> {
        let span = self.span();
        let kind = match self.keyword() {
            Some(K::If) => return self.scoped(Self::if_statement),
            Some(K::Switch) => return self.scoped(Self::switch_statement),
            Some(K::While | K::Do | K::For) => return self.scoped(|this, out| this.loop_statement(unroll, out)),
            Some(K::Asm) => self.asm_statement()?,
            Some(K::Cxx(crate::cxx::Keyword::Try)) => return Err(self.refuse_try()),
            Some(K::Break | K::Continue) => {
                let is_break = self.at_keyword(K::Break);
                self.bump();
                self.build_loop_exit(is_break, span)
            }
            Some(K::Goto) => {
                self.bump();
                let (name, label_span) = self.name("a label")?;
                self.build_goto(name, label_span)
            }
            Some(K::Return) => {
                self.bump();
                let value = match self.token().kind {
                    T::Semi => None,
                    T::LBrace if self.cxx => Some(self.braced_list()?),
                    _ => Some(self.expression()?),
                };
                self.build_return(value, span)
            }
            _ if self.at(T::LBrace) => {
                return self.scoped(|this, out| this.block_items().map(|body| out.push(this.block_of(body, span))));
            }
            _ => {
                let value = self.expression()?;
                // The last statement of `({ ... })` gives its value.
                let is_result = self.at(T::Semi) && self.peek(1).kind == T::RBrace && self.peek(2).kind == T::RParen;
                let value = if is_result { self.discard(value) } else { self.unused_value(value) };
                StmtKind::Expr(self.after_discarding(value))
            }
        };
        self.expect_semicolon("after the statement")?;
        Ok(self.add_stmt(kind, span))
    }

    /// `( expression )` after a keyword. An error inside does not cost the statement's body its check.
    /// In C++ there may be declarations too, which go to `out`.
    fn controlling_expression(&mut self, allows_statement: bool, out: &mut Statements) -> Parse<ExprId> {
        let start = self.cursor();
        let open = self.open(T::LParen)?;
        let value = if self.cxx { self.condition_clause(allows_statement, out) } else { self.expression() };
        match value.and_then(|value| self.close(T::RParen, open).map(|_| value)) {
            Ok(value) => Ok(value),
            Err(_) if self.at(T::LBrace) => Ok(self.error_expr(open)),
            Err(_) => self.skip_parentheses(start).map(|()| self.error_expr(open)),
        }
    }

    fn condition(&mut self, allows_statement: bool, out: &mut Statements) -> Parse<ExprId> {
        let value = self.controlling_expression(allows_statement, out)?;
        Ok(self.build_statement_condition(value))
    }

    fn if_statement(&mut self, out: &mut Statements) -> Parse<()> {
        let span = self.bump();
        if self.cxx && self.eat_constexpr() {
            return self.constexpr_if(out);
        }
        let condition = self.condition(true, out)?;
        self.warn_if_body_is_empty();
        let then = self.substatement()?;
        let otherwise = match self.eat_keyword(K::Else) {
            // A chain of `else if` is one level of nesting for each link.
            true if self.at_keyword(K::If) => Some(self.scoped(Self::if_statement)?),
            true => Some(self.substatement()?),
            false => {
                self.warn_if_else_dangles(then);
                None
            }
        };
        out.push(self.add_stmt(StmtKind::If { condition, then, otherwise }, span));
        Ok(())
    }

    fn switch_statement(&mut self, out: &mut Statements) -> Parse<()> {
        let span = self.bump();
        let value = self.controlling_expression(true, out)?;
        self.begin_switch(value);
        let body = self.substatement();
        let kind = self.finish_switch(body.as_ref().ok().copied());
        body?;
        out.extend(kind.map(|kind| self.add_stmt(kind, span)));
        Ok(())
    }

    fn loop_statement(&mut self, unroll: Unroll, out: &mut Statements) -> Parse<()> {
        let (keyword, span) = (self.keyword(), self.bump());
        // The variable that a condition declares.
        let mut prelude = Statements::new();
        let (mut condition, step) = match keyword {
            Some(K::For) if self.cxx && self.at_range_for() => return self.range_for(unroll, span, out),
            Some(K::For) => self.for_clauses(out, &mut prelude)?,
            Some(K::While) => (Some(self.condition(false, &mut prelude)?), None),
            _ => (None, None),
        };
        self.body().loops += 1;
        let body = self.substatement();
        self.body().loops -= 1;
        let (mut body, test_first) = (body?, keyword != Some(K::Do));
        if let Some(condition) = condition.take_if(|_| !prelude.is_empty()) {
            body = self.guarded_body(prelude, condition, body);
        }
        if !test_first {
            if !self.eat_keyword(K::While) {
                return Err(self.expected("'while' after the body of 'do'"));
            }
            condition = Some(self.condition(false, out)?);
            self.expect_semicolon("after 'do ... while'")?;
        }
        out.push(self.add_stmt(StmtKind::Loop { condition, step, body, test_first, unroll }, span));
        Ok(())
    }

    /// Adds the first clause to `out`, and returns the condition and the step.
    fn for_clauses(
        &mut self,
        out: &mut Statements,
        prelude: &mut Statements,
    ) -> Parse<(Option<ExprId>, Option<ExprId>)> {
        let open = self.open(T::LParen)?;
        if self.at_declaration() {
            self.declaration(Place::Block, out)?;
        } else if let Some(first) = self.for_clause(T::Semi)? {
            let first = self.unused_value(first);
            let first = self.after_discarding(first);
            out.push(self.add_stmt(StmtKind::Expr(first), self.span_of(first)));
        }
        let condition = match self.cxx && self.at_declaration() {
            true => {
                Some(self.condition_clause(false, prelude).and_then(|value| self.expect(T::Semi, "").map(|_| value))?)
            }
            false => self.for_clause(T::Semi)?,
        };
        let condition = condition.map(|value| self.build_statement_condition(value));
        let step =
            self.for_clause(T::RParen)?.map(|value| self.unused_value(value)).map(|value| self.after_discarding(value));
        self.close(T::RParen, open)?;
        Ok((condition, step))
    }

    fn for_clause(&mut self, end: T) -> Parse<Option<ExprId>> {
        let value = if self.at(end) || self.at(T::RParen) { None } else { Some(self.expression()?) };
        if end == T::Semi && !self.eat(T::Semi) {
            return Err(self.expected("';' between the clauses of 'for'"));
        }
        Ok(value)
    }
}
