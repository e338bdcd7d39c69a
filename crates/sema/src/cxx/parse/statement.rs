//! The statements that C++ adds or changes (C++17 9).

use oxcl_ast::{BinaryOp, ExprId, QualType, Reference, StmtId, StmtKind, Term, TypeKind, UnaryOp, Unroll, VarId};
use oxcl_base::Span;
use oxcl_preprocess::TokenKind as T;

use super::SpecifierWords as W;
use crate::{
    Sema,
    check::{Infix, Prefix},
    cxx::{check::Form, keyword::Keyword as X},
    keyword::Keyword as K,
    parse::{Naming, Place, Statements},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    /// What stands in the parentheses of `if`, `switch` or `while`. The declarations go to `out`.
    pub(crate) fn condition_clause(&mut self, allows_statement: bool, out: &mut Statements) -> Parse<ExprId> {
        if allows_statement && (self.at(T::Semi) || self.at_cxx_declaration()) && self.next_separator() == T::Semi {
            if !self.eat(T::Semi) {
                self.cxx_declaration(Place::Block, out)?;
            }
            return self.condition_clause(false, out);
        }
        if self.at_cxx_declaration() {
            let specifiers = self.specifiers(Place::Block)?;
            let declarator = self.declarator(&specifiers, Naming::Required)?;
            if !matches!(self.token().kind, T::Eq | T::LBrace) {
                return Err(self.expected("the initializer of the variable in this condition"));
            }
            let var = self.cxx_variable_declaration(&specifiers, &declarator, None, None, out)?;
            return Ok(self.build_var(var, declarator.span));
        }
        let value = self.expression()?;
        if !(allows_statement && self.eat(T::Semi)) {
            return Ok(value);
        }
        out.push(self.expression_statement(value));
        self.condition_clause(false, out)
    }

    /// A loop's body, after the declarations of its condition and a `break` if that fails.
    pub(crate) fn guarded_body(&mut self, mut prelude: Statements, condition: ExprId, body: StmtId) -> StmtId {
        let span = self.span_of(condition);
        let (fails, then) = (
            self.prvalue(oxcl_ast::ExprKind::Unary(UnaryOp::Not, condition), self.ty(condition), span),
            self.add_stmt(StmtKind::Break, span),
        );
        prelude.extend([self.add_stmt(StmtKind::If { condition: fails, then, otherwise: None }, span), body]);
        self.block_of(prelude, span)
    }

    pub(crate) fn eat_constexpr(&mut self) -> bool {
        self.eat_cxx(X::Specifier(W::CONSTEXPR))
    }

    /// The rest of `if constexpr`. An instance does not look into the branch that it does not take.
    pub(crate) fn constexpr_if(&mut self, out: &mut Statements) -> Parse<()> {
        let open = self.open(T::LParen)?;
        let value = self.condition_clause(true, out)?;
        self.close(T::RParen, open)?;
        let is_unknown = self.is_dependent(value);
        let value = self.condition_value(value);
        let holds = self.integer_constant(value, "the condition of 'if constexpr'").map(|value| value != 0);
        self.cpp.here.temporaries.clear();
        for branch in [true, false] {
            if !branch && !self.eat_keyword(K::Else) {
                break;
            }
            let is_templated = self.in_template();
            if holds == Some(branch) || is_unknown {
                out.push(self.substatement()?);
            } else if is_templated {
                self.skip_statement()?;
            } else {
                // Its `return` statements have no say in the result's type.
                let function = self.body().function;
                let ty = self.unit[function].ty;
                let outer = std::mem::replace(&mut self.cpp.here.is_discarded, true);
                let parsed = self.unevaluated(Self::substatement);
                (self.unit[function].ty, self.cpp.here.is_discarded) = (ty, outer);
                parsed?;
            }
        }
        Ok(())
    }

    pub(crate) fn refuse_try(&mut self) -> SyntaxError {
        error!(self, self.span(), "C++ for OpenCL has no exceptions");
        SyntaxError
    }

    /// At the `(` after `for`.
    pub(crate) fn at_range_for(&mut self) -> bool {
        self.at(T::LParen) && self.looking_ahead(|this| (this.bump(), this.next_separator()).1) == T::Colon
    }

    /// `for (declaration : range) body` (9.5.4). The range is parsed first, as the declaration needs its elements.
    pub(crate) fn range_for(&mut self, unroll: Unroll, span: Span, out: &mut Statements) -> Parse<()> {
        let (open, declaration) = (self.bump(), self.cursor());
        while !self.eat(T::Colon) {
            self.skip_balanced();
        }
        let range = self.initializer()?;
        self.close(T::RParen, open)?;
        let (after, at) = (self.cursor(), self.span_of(range));
        let ends = self.range_ends(range, out);
        let apply = |this: &mut Self, build: &dyn Fn(&mut Self, ExprId) -> ExprId| {
            let value = ends.map(|(begin, _)| this.build_var(begin, at)).unwrap_or(range);
            if ends.is_some() {
                build(this, value)
            } else if this.any_dependent(&[range]) {
                this.dependent_operation("*", None, &[], at)
            } else {
                this.error_expr(at)
            }
        };
        let test = apply(self, &|this, begin| {
            let end = ends.map_or(begin, |(_, end)| this.build_var(end, at));
            this.build_infix(Infix::Binary(BinaryOp::Ne), begin, end, at)
        });
        let condition = Some(self.build_statement_condition(test));
        let step = apply(self, &|this, begin| this.build_prefix(Prefix::Step(BinaryOp::Add), begin, at));
        let step = Some(self.discarded_full_expression(step));
        self.body().loops += 1;
        let body = self.scoped(|this, body| {
            this.rewind(declaration);
            let (specifiers, element) = (
                this.specifiers(Place::Block)?,
                apply(this, &|this, begin| this.build_prefix(Prefix::Deref, begin, at)),
            );
            if this.at_structured_binding() {
                this.structured_binding(&specifiers, Some(element), body)?;
            } else {
                let declarator = this.declarator(&specifiers, Naming::Required)?;
                this.cxx_variable_declaration(&specifiers, &declarator, Some(element), None, body)?;
            }
            this.open(T::Colon)?;
            this.rewind(after);
            this.substatement().map(|statement| body.push(statement))
        });
        self.body().loops -= 1;
        out.push(self.add_stmt(StmtKind::Loop { condition, step, body: body?, test_first: true, unroll }, span));
        Ok(())
    }

    /// Declares the range and its two iterators. `None` if it is dependent or wrong.
    fn range_ends(&mut self, range: ExprId, out: &mut Statements) -> Option<(VarId, VarId)> {
        let (span, auto) = (self.span_of(range), self.unit.types.dependent(Term::Auto(false)));
        let reference = self.build_reference(auto, Reference::RValue, span);
        let holder = self.declare_hidden(reference, Some((Form::Copy, &[range])), span, out);
        let ty = self.unit.types.referent(self.unit[holder].ty).filter(|&ty| !self.unit.types.is_dependent(ty))?;
        self.require_complete(ty, span, "this range").then_some(())?;
        let names = ["begin", "end"].map(|name| self.intern(name));
        let members = names
            .map(|name| self.unit.types.record(ty).map(|record| self.lookup_member(record, name)).unwrap_or_default());
        let has_members = members.iter().all(|found| !found.is_empty());
        let mut ends = Vec::new();
        for (name, found) in names.into_iter().zip(members) {
            let object = self.build_var(holder, span);
            let value = match self.unit.types.kind(ty) {
                TypeKind::Array(_, len) => {
                    let offset = self.size_literal(if ends.is_empty() { 0 } else { len? }, span);
                    self.build_binary(BinaryOp::Add, object, offset, span)
                }
                _ if has_members => {
                    let callee = self.build_found_member(object, found, name, None, span);
                    self.build_call(callee, &[], span)
                }
                _ => {
                    let callee = self.candidates_expression(name, Default::default(), None, None, true, span);
                    let call = self.trapping(|this| this.build_call(callee, &[object], span));
                    call.unwrap_or_else(|_| {
                        invalid!(
                            self,
                            span,
                            "{} is not a range: it is no array, and has no 'begin' and 'end'",
                            ty.unqualified()
                        )
                    })
                }
            };
            (self.ty(value) != QualType::ERROR).then_some(())?;
            ends.push(self.declare_hidden(auto, Some((Form::Copy, &[value])), span, out));
        }
        Some((ends[0], ends[1]))
    }
}
