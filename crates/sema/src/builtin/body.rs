//! The builtins that the table defines in OpenCL C. Only those that are called are ever parsed.

use oxcl_ast::{FunctionFlags, FunctionId, Linkage, Storage, Var};
use oxcl_base::{AddressSpace, Span};
use oxcl_defs::Meaning;

use crate::{Sema, scope::Scopes};

impl Sema<'_, '_> {
    /// Runs at the end of the unit, in a scope that none of the user's names can reach.
    pub(crate) fn define_used_builtins(&mut self) {
        if !self.keep_bodies || self.session.diagnostics.has_errors() {
            return;
        }
        self.adopt_declared_builtins();
        (self.scopes, self.cxx) = (Scopes::new(false), false);
        let was_silent = std::mem::replace(&mut self.session.diagnostics.levels.silent, true);
        let was_strict = std::mem::take(&mut self.session.options.strict_extensions);
        self.builtins.chosen.clear();
        self.pragmas.fp_contract = false;
        self.pragmas.set_enabled("cl_khr_fp16", true);
        self.pragmas.set_enabled("cl_khr_fp64", true);
        while let Some(function) = self.builtins.undefined.pop() {
            self.define_builtin(function);
        }
        self.session.diagnostics.levels.silent = was_silent;
        self.session.options.strict_extensions = was_strict;
    }

    /// A function that the program declares just as the table has it, and never defines, is that builtin.
    fn adopt_declared_builtins(&mut self) {
        const TELLING: FunctionFlags =
            FunctionFlags::OVERLOADABLE.union(FunctionFlags::REFERENCED).union(FunctionFlags::DEFINED);
        for id in (0..self.unit.functions.len()).map(FunctionId::new) {
            let function = &self.unit[id];
            let is_open = function.builtin.is_none() && function.symbol.is_none();
            if is_open && function.flags & TELLING == TELLING - FunctionFlags::DEFINED {
                self.adopt(id);
            }
        }
    }

    fn adopt(&mut self, id: FunctionId) -> Option<()> {
        let entry = self.builtins.library.table().lookup(self.session.names.bytes(self.unit[id].name))?;
        let overload = entry.overloads().find(|&overload| {
            let params: Vec<_> = overload.parameters().map(|ty| self.library_type(ty)).collect();
            let result = self.library_type(overload.result());
            let ty = self.unit.types.function(result, &params, overload.is_variadic());
            self.unit.types.same(ty, self.unit[id].ty)
        })?;
        self.unit[id].builtin = Some(overload.id);
        self.builtins.undefined.push(id);
        Some(())
    }

    fn define_builtin(&mut self, id: FunctionId) -> Option<()> {
        let overload = self.builtins.library.table().overload(self.unit[id].builtin?);
        let Meaning::Body(body) = overload.meaning() else { return None };
        let signature = self.unit.types.signature(self.unit[id].ty)?;
        let types = self.unit.types.list(signature.params).to_vec();
        let params = overload.family().parameters().zip(types).map(|((_, name), ty)| {
            let name = self.session.names.intern(name.as_bytes());
            self.unit.vars.push_and_get_key(Var::new(
                name,
                Span::NONE,
                ty.in_space(AddressSpace::Private),
                Storage::Parameter,
            ))
        });
        let function = &mut self.unit.functions[id];
        function.params = self.unit.var_lists.add(params);
        function.linkage = Linkage::Internal;
        function.flags |= FunctionFlags::ALWAYS_INLINE;
        let tokens = self.preprocessor.tokenize(self.session, &format!("<definition of {overload}>"), &body.text());
        self.continue_with(tokens);
        self.function_body(id, Some(signature.result)).ok().map(drop)
    }
}
