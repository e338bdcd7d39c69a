//! Calls (C99 6.5.2.2).

use oxcl_ast::{ExprId, ExprKind, FunctionFlags, FunctionId, QualType, Scalar, Signature, TypeKind};
use oxcl_base::{List, Span};
use smallvec::SmallVec;

use super::{Argument, Overloads, Pending, Purpose, Resolution};
use crate::{Sema, message::count};

/// How many candidates a failed call lists.
const MOST_CANDIDATES: usize = 8;

impl Sema<'_, '_> {
    pub(crate) fn build_call(&mut self, callee: ExprId, args: &[ExprId], span: Span) -> ExprId {
        if self.is_error(callee) || args.iter().any(|&arg| self.is_error(arg)) {
            return self.error_expr(span);
        }
        if self.cxx
            && let Some(call) = self.cxx_call(callee, args, span)
        {
            return call;
        }
        if let ExprKind::Function(function) = self.unit[callee].kind {
            return self.call_function(function, args, span);
        }
        if let Some(Pending::Overloads(overloads)) = self.pending(callee) {
            let overloads = overloads.clone();
            return match overloads.family {
                Some(family) if overloads.functions.is_empty() => {
                    self.call_builtin(family, args, self.span_of(callee), span)
                }
                _ => self.call_overloaded(&overloads, args, self.span_of(callee), span),
            };
        }
        let callee = self.rvalue(callee);
        let types = &self.unit.types;
        match (self.kind_of(callee), types.pointee(self.ty(callee)).and_then(|pointee| types.signature(pointee))) {
            (TypeKind::Error, _) => callee,
            (TypeKind::Block(_), _) => self.call_block(callee, args, span),
            (_, Some(signature)) => match self.convert_arguments(signature, None, Some(callee), args, span) {
                Some(operands) => {
                    let ty = self
                        .unit
                        .types
                        .referent(signature.result)
                        .map_or(signature.result, |it| self.unit.types.pointer_to(it));
                    let call = self.prvalue(ExprKind::IndirectCall(operands), ty, span);
                    self.referred(call, signature.result)
                }
                None => self.error_expr(span),
            },
            _ => invalid!(self, span, "a value of type {} cannot be called", callee),
        }
    }

    pub(crate) fn call_function(&mut self, function: FunctionId, args: &[ExprId], span: Span) -> ExprId {
        self.unit[function].flags |= FunctionFlags::REFERENCED;
        self.check_notices(function, span);
        let Some(signature) = self.unit.types.signature(self.unit[function].ty) else { return self.error_expr(span) };
        if signature.variadic && self.is_declared_printf(function) {
            return self.call_declared_printf(args, span);
        }
        self.use_function(function, span);
        self.index_call(function);
        let result = signature.result;
        match self.convert_arguments(signature, Some(function), None, args, span) {
            Some(args)
                if self.unit.types.is_void(result)
                    || self.require_complete(result, span, "the result of this call") =>
            {
                self.prvalue(ExprKind::Call { function, args }, result, span)
            }
            _ => self.error_expr(span),
        }
    }

    /// `first`, and then each argument as its parameter takes it.
    pub(super) fn convert_arguments(
        &mut self,
        signature: Signature,
        function: Option<FunctionId>,
        first: Option<ExprId>,
        args: &[ExprId],
        span: Span,
    ) -> Option<List<ExprId>> {
        let wanted = signature.params.len();
        if args.len() < wanted || (args.len() > wanted && !signature.variadic) {
            self.refuse_argument_count(wanted, function, args, span);
            return None;
        }
        let params = function.map_or(List::EMPTY, |function| self.unit[function].params);
        let mut converted: SmallVec<[ExprId; 16]> = first.into_iter().collect();
        for (index, &arg) in args.iter().enumerate() {
            let value = match self.unit.types.list(signature.params).get(index) {
                Some(&ty) => {
                    let parameter = self.unit[params].get(index).map_or(Span::NONE, |&param| self.unit[param].span);
                    self.convert(arg, ty, Purpose::Pass(parameter))
                }
                None => self.promote_argument(arg),
            };
            if self.is_error(value) {
                return None;
            }
            converted.push(value);
        }
        Some(self.unit.expr_lists.add(converted))
    }

    #[cold]
    fn refuse_argument_count(&mut self, wanted: usize, function: Option<FunctionId>, args: &[ExprId], span: Span) {
        let closing = Span::new(oxcl_base::Loc(span.end.0 - 1), 1);
        let (at, how) = args.get(wanted).map_or((closing, "few"), |&extra| (self.span_of(extra), "many"));
        let (wanted, given) = (count(wanted, "argument"), args.len());
        let function = function.map(|function| (self.unit[function].name, self.unit[function].span));
        let subject = function.map_or("this function".to_owned(), |(name, _)| text!(self, "{}", name));
        let diagnostic = error!(self, at, "too {how} arguments: {subject} takes {wanted}, but the call has {given}");
        if let Some((_, declared)) = function.filter(|(_, declared)| !declared.is_none()) {
            diagnostic.note(declared, "it is declared here");
        }
    }

    /// The default argument promotions.
    pub(crate) fn promote_argument(&mut self, arg: ExprId) -> ExprId {
        let arg = self.rvalue(arg);
        match self.kind_of(arg) {
            TypeKind::Scalar(Scalar::Half | Scalar::Float) => {
                self.convert_scalar(arg, if self.double_is_default() { QualType::DOUBLE } else { QualType::FLOAT })
            }
            TypeKind::Void => invalid!(self, self.span_of(arg), "an argument cannot be of type 'void'"),
            _ => self.promote(arg),
        }
    }

    fn call_overloaded(&mut self, overloads: &Overloads, args: &[ExprId], name_span: Span, span: Span) -> ExprId {
        let described: SmallVec<[Argument; 8]> = args.iter().map(|&arg| self.describe_argument(arg)).collect();
        let mut functions = overloads.functions.clone();
        let disabled = self.drop_disabled(&mut functions);
        // Only the best builtins can win, and a function of the user's replaces one with the same parameters.
        for builtin in overloads.family.map(|family| self.best_builtins(family, &described)).unwrap_or_default() {
            if !overloads.functions.iter().any(|&own| self.same_parameters(self.unit[own].ty, self.unit[builtin].ty)) {
                functions.push(builtin);
            }
        }
        let types = &self.unit.types;
        let signatures = functions.iter().map(|&function| types.signature(self.unit[function].ty));
        if signatures.clone().any(|signature| signature.is_none()) {
            return self.error_expr(span);
        }
        let candidates = signatures.flatten().map(|signature| (types.list(signature.params), signature.variadic));
        let (message, shown): (_, Vec<_>) = match self.resolve(candidates, &described) {
            Resolution::Best(index) => return self.call_function(functions[index], args, span),
            Resolution::Ambiguous(tied) => (
                text!(self, "call to {} is ambiguous", overloads.name),
                tied.iter().map(|&index| functions[index]).collect(),
            ),
            Resolution::None => (
                text!(self, "no matching function for call to {}", overloads.name),
                functions.iter().rev().copied().collect(),
            ),
        };
        let arguments = self.describe_arguments(args);
        let notes: Vec<_> =
            shown.iter().take(MOST_CANDIDATES).map(|&function| self.describe_candidate(function)).collect();
        let diagnostic = self.report(oxcl_base::Diagnostic::error(name_span, message));
        diagnostic.label(span, format!("the arguments are ({arguments})")).notes = [notes, disabled].concat();
        self.error_expr(span)
    }

    /// The types of some arguments, between commas.
    pub(crate) fn describe_arguments(&self, args: &[ExprId]) -> String {
        let spell = |&arg: &ExprId| match self.unit.types.element(self.ty(arg)) {
            Some(element) => format!("{} *", self.spell(element)),
            None => self.spell(self.ty(arg).unqualified()),
        };
        args.iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    fn describe_candidate(&self, function: FunctionId) -> oxcl_base::Note {
        let (function, names) = (&self.unit[function], &self.session.names);
        let declaration = self.unit.types.declaration(function.ty, &names.text(function.name), names);
        oxcl_base::Note { span: function.span, message: format!("candidate: {declaration}") }
    }
}
