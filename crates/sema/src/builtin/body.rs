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
        self.scopes = Scopes::default();
        self.session.diagnostics.levels.silent = true;
        self.pragmas.fp_contract = false;
        self.pragmas.set_enabled("cl_khr_fp16", true);
        self.pragmas.set_enabled("cl_khr_fp64", true);
        while let Some(function) = self.builtins.undefined.pop() {
            self.define_builtin(function);
        }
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
