//! Code that reads as one thing and means another.

use oxcl_ast::{BinaryOp as B, Cast, ExprFlags, ExprId, ExprKind, LogicalOp, StmtId, StmtKind, SwitchId, UnaryOp};
use oxcl_base::{Diagnostic, Span, Warning};
use oxcl_preprocess::TokenKind as T;

use crate::{Sema, check::Infix};

impl Sema<'_, '_> {
    /// What an operand is, unless parentheses make that plain.
    #[inline]
    fn bare(&self, operand: ExprId) -> ExprKind {
        let expr = &self.unit[operand];
        if expr.flags.contains(ExprFlags::PARENTHESIZED) { ExprKind::Error } else { expr.kind }
    }

    /// Before an operator is applied to its operands as written.
    #[inline]
    pub(crate) fn warn_about_operator(&mut self, op: Infix, left: ExprId, right: ExprId, at: Span) {
        let is_operation =
            |operand| matches!(self.bare(operand), ExprKind::Binary(..) | ExprKind::Logical(..) | ExprKind::Unary(..));
        match op {
            Infix::Assign if self.is_on(Warning::SelfAssign) => self.warn_if_same(left, right, at),
            Infix::Assign | Infix::Update(_) | Infix::Comma | Infix::Binary(B::Add | B::Sub | B::Mul) => {}
            _ if is_operation(left) || is_operation(right) => self.check_precedence(op, left, right, at),
            _ => {}
        }
    }

    fn warn_if_same(&mut self, target: ExprId, value: ExprId, at: Span) {
        if let (ExprKind::Var(a), ExprKind::Var(b)) = (self.unit[target].kind, self.unit[value].kind)
            && a == b
            && !self.ty(target).is_volatile()
            && ![at, self.span_of(target), self.span_of(value)].iter().any(|span| span.start.is_in_macro())
        {
            warning!(self, SelfAssign, at, "{} is assigned to itself", self.unit[a].name);
        }
    }

    fn check_precedence(&mut self, op: Infix, left: ExprId, right: ExprId, at: Span) {
        use ExprKind::{Binary, Logical};
        if let (Infix::Binary(B::Lt | B::Le | B::Gt | B::Ge), Binary(inner, ..)) = (op, self.bare(left))
            && inner.is_comparison()
        {
            warning!(self, ChainedComparison, at, "this compares the result of another comparison")
                .help("to test a range, write 'a < b && b < c'");
        }
        let is_mask =
            |kind| matches!(kind, Binary(op, ..) if op.is_comparison() || matches!(op, B::And | B::Or | B::Xor));
        for (operand, other) in [(left, right), (right, left)] {
            let (warning, inner, outer) = match (op, self.bare(operand)) {
                (Infix::Binary(outer @ (B::And | B::Or | B::Xor)), Binary(inner, ..))
                    if inner.is_comparison() && !is_mask(self.bare(other)) =>
                {
                    (Warning::Parentheses, inner.spelling(), outer.spelling())
                }
                (Infix::Binary(outer @ (B::Shl | B::Shr)), Binary(inner @ (B::Add | B::Sub), ..)) => {
                    (Warning::ShiftOpParentheses, inner.spelling(), outer.spelling())
                }
                (Infix::Binary(outer), ExprKind::Unary(UnaryOp::Not, negated))
                    if (outer.is_comparison() || outer == B::And)
                        && operand == left
                        && !self.is_truth(negated)
                        && !self.is_truth(other) =>
                {
                    (Warning::LogicalNotParentheses, "!", outer.spelling())
                }
                _ if at.start.is_in_macro() => continue,
                (Infix::Binary(outer @ (B::Or | B::Xor)), Binary(inner @ (B::And | B::Xor), ..)) if inner != outer => {
                    (Warning::BitwiseOpParentheses, inner.spelling(), outer.spelling())
                }
                (Infix::Logical(LogicalOp::Or), Logical(LogicalOp::And, ..)) => {
                    (Warning::LogicalOpParentheses, "&&", "||")
                }
                _ => continue,
            };
            if self.is_on(warning) {
                let span = self.span_of(operand);
                self.report(Diagnostic::warning(warning, at, format!("'{inner}' is applied before '{outer}'")))
                    .label(span, "this comes first")
                    .help("if that is meant, say so with parentheses")
                    .fix(span.before(), "(")
                    .fix(span.after(), ")");
            }
        }
    }

    /// Whether an operand, as written, can only be 0 or 1.
    fn is_truth(&self, operand: ExprId) -> bool {
        let expr = self.unit[operand];
        match expr.kind {
            ExprKind::Cast(Cast::Arithmetic | Cast::NotNull, inner) if !expr.flags.contains(ExprFlags::EXPLICIT) => {
                self.is_truth(inner)
            }
            ExprKind::Binary(B::And | B::Or | B::Xor, a, b) => self.is_truth(b) && self.is_truth(a),
            ExprKind::Binary(op, ..) => op.is_comparison(),
            ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Conditional { .. } => true,
            _ => self.unit.types.same(expr.ty, oxcl_ast::QualType::BOOL),
        }
    }

    /// Just after the `)` of an `if`.
    #[inline]
    pub(crate) fn warn_if_body_is_empty(&mut self) {
        if !self.at(T::Semi) || self.span().start.is_in_macro() || self.previous().start.is_in_macro() {
            return;
        }
        // A macro that expands to nothing, or a line of its own, shows that no body is meant.
        let between = self.session.sources.text(self.previous().after().to(self.span().before()));
        if between.is_some_and(|text| text.iter().all(|byte| b" \t".contains(byte))) {
            let next = self.peek(1);
            if self.keyword_of(next) != Some(crate::keyword::Keyword::Else) {
                let span = self.span();
                warning!(self, EmptyBody, span, "this ';' is the whole body of the 'if'").fix(span, "");
            }
        }
    }

    /// For the body of an `if` that has no `else`.
    #[inline]
    pub(crate) fn warn_if_else_dangles(&mut self, then: StmtId) {
        if let StmtKind::If { otherwise: Some(otherwise), .. } = self.unit[then].kind {
            warning!(self, DanglingElse, self.unit[otherwise].span, "this 'else' branch belongs to the inner 'if'")
                .help("add braces to show it");
        }
    }

    pub(crate) fn warn_about_switch(&mut self, id: SwitchId) {
        let value = self.unit[id].value;
        if self.unit[id].default.is_none()
            && let Some(Some(first)) = self.unhandled_enumerator(id)
            && self.try_integer(value).is_none()
        {
            warning!(self, Switch, self.span_of(value), "this switch has no case for {}", first)
                .help("add the cases, or 'default:'");
        }
    }
}
