//! Calls to the table's overloads. Each distinct list of argument types is resolved once.

use oxcl_ast::{ExprId, Function, FunctionFlags, FunctionId, Linkage};
use oxcl_base::Span;
use oxcl_defs::Meaning;
use smallvec::SmallVec;

use super::{FamilyId, custom::Call};
use crate::{
    Sema,
    check::{Argument, Resolution},
};

impl Sema<'_, '_> {
    pub(crate) fn call_builtin(&mut self, family: FamilyId, args: &[ExprId], name_span: Span, span: Span) -> ExprId {
        let super::Family { entry, custom, is_compilers_own, .. } = self.builtins.families[family];
        if let Some(custom) = custom {
            self.use_library_name(entry, name_span);
            return self.call_custom(custom, Call { name: entry.name(), args, span });
        }
        let key = (family, args.iter().map(|&arg| self.describe_argument(arg)).collect::<SmallVec<_>>());
        let function = match self.builtins.chosen.get(&key) {
            Some(&function) => function,
            None => match self.resolve_builtin(family, &key.1) {
                Resolution::Best(index) => {
                    let function = self.builtin_function(family, index);
                    self.builtins.chosen.insert(key, function);
                    function
                }
                failure => {
                    self.refuse_builtin_call(family, &failure, args, name_span);
                    return self.error_expr(span);
                }
            },
        };
        let call = self.call_function(function, args, span);
        match self.unit[function].builtin {
            Some(id) if is_compilers_own => {
                let overload = self.builtins.library.table().overload(id);
                self.fold_compilers_own(overload, call).unwrap_or_else(|| self.error_expr(span))
            }
            _ => call,
        }
    }

    /// Among the overloads that no pragma holds back.
    pub(super) fn resolve_builtin(&self, family: FamilyId, args: &[Argument]) -> Resolution {
        let candidates = &self.builtins.families[family].candidates;
        if !self.session.options.strict_extensions {
            return self.resolve(candidates.iter().map(|it| (&it.params[..], it.variadic)), args);
        }
        let is_enabled = |&index: &usize| self.awaited_pragmas(candidates[index].overload.condition()).is_empty();
        let enabled: Vec<_> = (0..candidates.len()).filter(is_enabled).collect();
        match self.resolve(enabled.iter().map(|&it| (&candidates[it].params[..], candidates[it].variadic)), args) {
            // A pointer must not change its type because the overload that it was meant for is disabled.
            Resolution::Best(index)
                if !self.takes_soundly(&candidates[enabled[index]], args)
                    && candidates.iter().any(|candidate| self.takes_soundly(candidate, args)) =>
            {
                Resolution::None
            }
            Resolution::Best(index) => Resolution::Best(enabled[index]),
            Resolution::Ambiguous(tied) => Resolution::Ambiguous(tied.into_iter().map(|it| enabled[it]).collect()),
            Resolution::None => Resolution::None,
        }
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
}
