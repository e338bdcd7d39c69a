//! Expressions whose type or value depends on template parameters. Each is only a term that says how it was written.

use oxcl_ast::{Argument, ExprId, ExprKind, QualType, Term, TypeKind};
use oxcl_base::Span;
use smallvec::SmallVec;

use crate::{Sema, check::Pending};

impl Sema<'_, '_> {
    /// Whether this is the definition of a template, as opposed to an instance or ordinary code.
    #[inline]
    pub(crate) fn in_pattern(&self) -> bool {
        self.scopes[self.scopes.current()].depth > 0
    }

    /// Whether this is the definition of a template or an instance of one.
    #[inline]
    pub(crate) fn in_template(&self) -> bool {
        self.scopes[self.scopes.current()].is_templated
    }

    #[inline]
    pub(crate) fn is_dependent(&self, expr: ExprId) -> bool {
        self.unit.types.is_dependent(self.ty(expr))
    }

    pub(crate) fn any_dependent(&self, exprs: &[ExprId]) -> bool {
        exprs.iter().any(|&expr| match self.pending(expr) {
            Some(&Pending::Braces(items)) => self.any_dependent(&self.unit[items]),
            Some(&Pending::Designated { value, .. }) => self.any_dependent(&[value]),
            _ => self.is_dependent(expr),
        })
    }

    /// Where it is used as a value in the way of C, it becomes an error that nobody hears of.
    pub(super) fn dependent_expr(&mut self, term: Term, span: Span) -> ExprId {
        let expr = self.add_pending(Pending::Dependent, span);
        self.unit[expr].ty = self.unit.types.dependent(term);
        expr
    }

    pub(crate) fn dependent_operation(
        &mut self,
        operator: &'static str,
        ty: Option<QualType>,
        operands: &[ExprId],
        span: Span,
    ) -> ExprId {
        let mut arguments: SmallVec<[Argument; 4]> =
            ty.map(|ty| Argument::Type(self.unit.types.canonical(ty))).into_iter().collect();
        arguments.extend(operands.iter().map(|&operand| self.as_argument(operand)));
        let arguments = self.unit.types.intern_arguments(&arguments);
        self.dependent_expr(Term::Operation(operator, arguments), span)
    }

    /// An operand of a dependent expression. Of one that is neither dependent nor constant, only its type is kept.
    pub(super) fn as_argument(&mut self, expr: ExprId) -> Argument {
        let ty = self.unit.types.canonical(self.ty(expr));
        let term = match (self.unit.types.kind(ty), self.pending(expr), self.unit[expr].kind) {
            (TypeKind::Dependent(term), ..) => return Argument::Term(term),
            (_, Some(Pending::Candidates(candidates)), _) => {
                let (name, arguments) = (Term::Name(candidates.name), candidates.arguments);
                let name_term = self.unit.types.intern_term(name);
                arguments.map_or(name, |arguments| Term::Specialization(Argument::Term(name_term), arguments))
            }
            (_, Some(&Pending::Braces(items)), _) => {
                let items = self.unit[items].to_vec();
                let list = self.dependent_operation("{}", None, &items, self.span_of(expr));
                return self.as_argument(list);
            }
            (_, _, ExprKind::Var(var)) if let Some(index) = self.parameter_position(var) => {
                Term::FunctionParameter(index)
            }
            _ => {
                if self.unit.types.is_integer(ty) {
                    let value = self.rvalue(expr);
                    if let Some(value) = self.try_integer(value) {
                        return Argument::Value(ty.unqualified(), value as u64);
                    }
                }
                Term::Operation("value", self.unit.types.intern_arguments(&[Argument::Type(ty)]))
            }
        };
        Argument::Term(self.unit.types.intern_term(term))
    }

    /// Which parameter `var` is, while its function's declarator is being parsed.
    pub(super) fn parameter_position(&self, var: oxcl_ast::VarId) -> Option<u16> {
        let var = &self.unit[var];
        (var.storage == oxcl_ast::Storage::Parameter && var.owner.is_none()).then_some(var.origin.ordinal as u16)
    }
}
