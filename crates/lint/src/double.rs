//! `-Wdouble-literal`: `x * 0.5`, where `x` and the result are `float`.
//!
//! An operation is reported if one operand is a widened `float` or `half`, the other is `double` only because of
//! literals, and the result is narrowed or compared. Arithmetic whose result stays `double` is taken to be meant.

use oxcl_ast::{Cast, ExprFlags, ExprId, ExprKind, Node, Scalar, Unit};
use oxcl_base::{Diagnostic, Level, Session, Span, Warning};

use crate::Definition;

/// Why an expression has its type.
#[derive(Clone, Copy)]
enum Cause {
    /// It would be an integer or a constant without the literals in [`Walk::literals`] from this index on.
    Literals(usize),
    /// It has been widened from this type.
    Widened(Scalar),
    Other,
}

struct Walk<'a> {
    session: &'a mut Session,
    unit: &'a Unit,
    level: Level,
    literals: Vec<Span>,
}

pub fn check(session: &mut Session, definition: Definition, level: Level) {
    Walk { session, unit: definition.unit, level, literals: Vec::new() }.children(Node::Stmt(definition.body));
}

impl Walk<'_> {
    fn children(&mut self, node: Node) {
        let (unit, known) = (self.unit, self.literals.len());
        unit.for_each_child(node, |child| match child {
            Node::Expr(expr) => _ = self.expr(expr, false),
            Node::Stmt(_) => self.children(child),
        });
        self.literals.truncate(known);
    }

    fn scalar(&self, expr: ExprId) -> Option<Scalar> {
        self.unit.types.scalar(self.unit[expr].ty)
    }

    fn expr(&mut self, id: ExprId, is_narrowed: bool) -> Cause {
        let (unit, first) = (self.unit, self.literals.len());
        let (expr, is_double) = (&unit[id], self.scalar(id) == Some(Scalar::Double));
        let is_explicit = expr.flags.contains(ExprFlags::EXPLICIT);
        match expr.kind {
            ExprKind::Float(_) if is_double && !is_explicit => {
                self.literals.push(expr.span);
                Cause::Literals(first)
            }
            ExprKind::Cast(Cast::Arithmetic, operand) => {
                self.expr(operand, !is_double);
                self.literals.truncate(first);
                match self.scalar(operand).filter(|_| is_double && !is_explicit) {
                    Some(from) if from.is_float() => Cause::Widened(from),
                    Some(_) => Cause::Literals(first),
                    None => Cause::Other,
                }
            }
            ExprKind::Unary(_, operand) if is_double => self.expr(operand, is_narrowed),
            ExprKind::Binary(op, left, right) if self.scalar(left) == Some(Scalar::Double) => {
                let is_narrowed = is_narrowed || op.is_comparison();
                match [left, right].map(|operand| self.expr(operand, is_narrowed)) {
                    [Cause::Literals(_), Cause::Literals(_)] if is_double => Cause::Literals(first),
                    [Cause::Widened(from), Cause::Literals(start)] | [Cause::Literals(start), Cause::Widened(from)] => {
                        if is_narrowed {
                            self.report(expr.span, from, start);
                        }
                        self.literals.truncate(first);
                        Cause::Other
                    }
                    _ => Cause::Other,
                }
            }
            ExprKind::Update { target, value, .. } => {
                self.expr(target, false);
                let narrow = self.scalar(target).filter(|&ty| ty.is_float() && ty != Scalar::Double);
                if let (Cause::Literals(start), Some(from)) = (self.expr(value, narrow.is_some()), narrow) {
                    self.report(expr.span, from, start);
                }
                Cause::Other
            }
            // Such as `sqrt(2.0)`, whose overload the literals choose.
            ExprKind::Call { function, args } if is_double && unit[function].builtin.is_some() && !args.is_empty() => {
                let causes: Vec<Cause> = unit[args].iter().map(|&arg| self.expr(arg, is_narrowed)).collect();
                if causes.iter().all(|it| matches!(it, Cause::Literals(_))) {
                    Cause::Literals(first)
                } else {
                    Cause::Other
                }
            }
            _ => {
                self.children(Node::Expr(id));
                Cause::Other
            }
        }
    }

    fn report(&mut self, operation: Span, from: Scalar, first_literal: usize) {
        let (name, suffix) = (from.name(), if from == Scalar::Float { "f" } else { "h" });
        let mut warning = Diagnostic::warning(Warning::DoubleLiteral, Span::NONE, "");
        let (mut advice, mut can_fix) = (None, true);
        for &span in &self.literals[first_literal..] {
            let text = String::from_utf8_lossy(self.session.sources.text(span).unwrap_or_default());
            let text = text.trim_matches(['(', ')', '-', '+', ' ']);
            let is_spelled_here = !span.touches_macro();
            let has_point =
                text.contains('.') || text.contains(if text.starts_with("0x") { ['p', 'P'] } else { ['e', 'E'] });
            // The checker has converted other constants in place.
            if is_spelled_here && !(has_point && text.ends_with(|last: char| last == '.' || last.is_ascii_digit())) {
                continue;
            }
            let is_bare = is_spelled_here && self.session.sources.text(span).is_some_and(|all| !all.ends_with(b")"));
            can_fix &= is_bare;
            warning.fix(span.after(), suffix);
            advice.get_or_insert_with(|| match text {
                _ if is_spelled_here => (span, format!("write {text}{suffix}")),
                _ if text.starts_with("M_") => (span, format!("write {text}_{}", suffix.to_uppercase())),
                _ => (span, format!("give the literal the suffix '{suffix}', or cast it to '{name}'")),
            });
        }
        let Some((span, advice)) = advice else { return };
        (warning.span, warning.message) = (span, format!("this 'double' literal makes '{name}' arithmetic 'double'"));
        warning.label(operation, "computed in 'double'");
        warning.help(format!("{advice}: 'double' is slow on many devices, and missing on some"));
        warning.fixes.retain(|_| can_fix);
        self.session.diagnostics.report_at(self.level, warning);
    }
}
