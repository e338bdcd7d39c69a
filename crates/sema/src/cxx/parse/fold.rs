//! Fold expressions (C++17 8.1.6).

use oxcl_ast::{ExprId, ExprKind, LogicalOp, QualType};
use oxcl_base::Span;
use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    check::Infix,
    cxx::pack::PatternStart,
    parse::infix,
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    /// What stands between parentheses: an expression, or a fold.
    pub(crate) fn expression_or_fold(&mut self) -> Parse<ExprId> {
        let (first_start, span) = (self.pattern_start(), self.span());
        let first = if self.at(T::Ellipsis) { None } else { Some(self.expression()?) };
        if let Some(first) = first.filter(|_| infix(self.token().kind).is_none()) {
            return Ok(first);
        }
        let is_right_fold = first.is_some() && self.names_pack_since(first_start);
        let mut operator = if first.is_some() { Some((self.token().kind, self.bump())) } else { None };
        let ellipsis = self.open(T::Ellipsis)?;
        let (mut last, mut last_start) = (None, first_start);
        if first.is_none() || !self.at(T::RParen) {
            if infix(self.token().kind).is_none() || operator.is_some_and(|(kind, _)| kind != self.token().kind) {
                return Err(self.expected("the operator of the fold"));
            }
            operator = Some((self.token().kind, self.bump()));
            last_start = self.pattern_start();
            last = Some(self.cast_expression()?);
        }
        let Some((op, at)) = operator.and_then(|(kind, at)| Some((infix(kind)?.0, at))) else {
            return Err(SyntaxError);
        };
        let is_right_fold = is_right_fold && (last.is_none() || !self.names_pack_since(last_start));
        let (mut operands, is_open) = self.fold_operands(
            if is_right_fold { first_start } else { last_start },
            is_right_fold && last.is_some(),
            ellipsis,
        )?;
        if is_right_fold {
            operands.extend(last)
        } else {
            operands.splice(..0, first).for_each(drop)
        }
        if is_open {
            return Ok(self.dependent_operation("fold", None, &operands, self.since(span)));
        }
        let folded = match is_right_fold {
            true => operands.into_iter().rev().reduce(|right, left| self.build_infix(op, left, right, at)),
            false => operands.into_iter().reduce(|left, right| self.build_infix(op, left, right, at)),
        };
        Ok(folded.unwrap_or_else(|| match op {
            Infix::Logical(op) => self.int_literal((op == LogicalOp::And).into(), QualType::BOOL, at),
            Infix::Comma => self.prvalue(ExprKind::Zero, QualType::VOID, at),
            _ => invalid!(
                self,
                at,
                "a fold of an empty pack needs a first value, unless its operator is '&&', '||' or ','"
            ),
        }))
    }

    /// The elements of a fold's pattern, and whether there may be any number of them.
    fn fold_operands(&mut self, start: PatternStart, has_later_value: bool, at: Span) -> Parse<(Vec<ExprId>, bool)> {
        // The temporaries of a value that was parsed after the pattern must outlast its trial.
        let kept = if has_later_value { self.cpp.here.temporaries.clone() } else { Vec::new() };
        let (mut operands, mut any_open) = (Vec::new(), false);
        self.expand(start, at, |this, is_open| {
            any_open |= is_open;
            this.count_operator()?;
            this.cast_expression().map(|operand| operands.push(operand))
        })?;
        let missing: Vec<_> = kept.into_iter().filter(|var| !self.cpp.here.temporaries.contains(var)).collect();
        self.cpp.here.temporaries.extend(missing);
        Ok((operands, any_open))
    }
}
