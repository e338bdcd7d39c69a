//! Calls to the table's overloads. Each distinct list of argument types is resolved once.

use oxcl_ast::{ExprId, Function, FunctionFlags, FunctionId, Linkage};
use oxcl_base::Span;
use oxcl_defs::Meaning;
use smallvec::SmallVec;

use super::FamilyId;
use crate::{
    Sema,
    check::{Argument, Resolution},
};

impl Sema<'_, '_> {
    pub(crate) fn call_builtin(&mut self, family: FamilyId, args: &[ExprId], name_span: Span, span: Span) -> ExprId {
        if let Some(custom) = self.builtins.families[family].custom {
            return self.call_custom(custom, self.builtins.families[family].entry.name(), args, span);
        }
        let key = (family, args.iter().map(|&arg| self.describe_argument(arg)).collect::<SmallVec<_>>());
        if let Some(&function) = self.builtins.chosen.get(&key) {
            return self.call_function(function, args, span);
        }
        match self.resolve_builtin(family, &key.1) {
            Resolution::Best(index) => {
                let function = self.builtin_function(family, index);
                self.builtins.chosen.insert(key, function);
                self.call_function(function, args, span)
            }
            failure => self.refuse_builtin_call(family, failure, args, name_span, span),
        }
    }

    fn resolve_builtin(&self, family: FamilyId, args: &[Argument]) -> Resolution {
        let candidates = &self.builtins.families[family].candidates;
        self.resolve(candidates.iter().map(|candidate| (&candidate.params[..], candidate.variadic)), args)
    }

    /// The overloads that no other of the family beats, to compete with the user's own.
    pub(crate) fn best_builtins(&mut self, family: FamilyId, args: &[Argument]) -> Vec<FunctionId> {
        let best = match self.resolve_builtin(family, args) {
            Resolution::Best(index) => vec![index],
            Resolution::Ambiguous(tied) => tied,
            Resolution::None => Vec::new(),
        };
        best.into_iter().map(|index| self.builtin_function(family, index)).collect()
    }

    fn builtin_function(&mut self, family: FamilyId, index: usize) -> FunctionId {
        let candidate = &self.builtins.families[family].candidates[index];
        if let Some(function) = candidate.function {
            return function;
        }
        let (overload, params, variadic) = (candidate.overload, candidate.params.clone(), candidate.variadic);
        let result = self.library_type(overload.result());
        let (name, ty) = (
            self.session.names.intern(overload.name().as_bytes()),
            self.unit.types.function(result, &params, variadic),
        );
        let function = Function::new(name, Span::NONE, ty, Linkage::External, FunctionFlags::OVERLOADABLE);
        let function = self.unit.functions.push_and_get_key(Function { builtin: Some(overload.id), ..function });
        self.builtins.families[family].candidates[index].function = Some(function);
        if let Meaning::Body(_) = overload.meaning() {
            self.builtins.undefined.push(function);
        }
        function
    }

    #[cold]
    fn refuse_builtin_call(
        &mut self,
        family: FamilyId,
        failure: Resolution,
        args: &[ExprId],
        name_span: Span,
        span: Span,
    ) -> ExprId {
        let family = &self.builtins.families[family];
        let (name, arguments) = (family.entry.name(), self.describe_arguments(args));
        let mut forms: Vec<_> =
            family.candidates.iter().map(|candidate| candidate.overload.family().to_string()).collect();
        forms.dedup();
        let message = match failure {
            Resolution::None => format!("no matching function for call to '{name}'"),
            _ => format!("call to '{name}' is ambiguous"),
        };
        error!(self, name_span, "{message}")
            .label(span, format!("the arguments are ({arguments})"))
            .help(forms.join("; "));
        self.error_expr(span)
    }
}
