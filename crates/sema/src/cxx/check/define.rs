//! The bodies of functions: when each is checked, and what it returns.

use oxcl_ast::{ExprId, Function, FunctionFlags as F, FunctionId, Linkage, Parent, QualType, StmtKind};
use oxcl_base::Span;

use super::{Form, Noexcept, Traits};
use crate::{
    Sema,
    check::{Pending, Purpose},
    cxx::trace::Subject,
    scope::{Entity, NameKind, ScopeKind},
};

impl Sema<'_, '_> {
    pub(in crate::cxx) fn body_function(&self) -> Option<FunctionId> {
        self.bodies.last().map(|body| body.function)
    }

    /// Makes the current scope, which holds the parameters, that of the function's body.
    pub(in crate::cxx) fn begin_function(&mut self, id: FunctionId) {
        let (scope, function) = (self.scopes.current(), &self.unit[id]);
        let is_lambda =
            matches!(function.origin.parent, Parent::Record(record) if self.unit.types[record].lambda.is_some());
        let this = self.unit[function.params].first().filter(|_| function.role != oxcl_ast::Role::Free && !is_lambda);
        if let Some(&this) = this {
            self.scopes.declare(NameKind::Ordinary, self.cpp.words.this, function.span, Entity::Var(this));
        }
        (self.scopes[scope].kind, self.scopes[scope].owner) = (ScopeKind::Function, Some(Parent::Function(id)));
        self.begin_body(id, Some(self.result_type(id)));
    }

    /// Notes a use of a function, which may be what asks for its body.
    pub(in crate::cxx) fn use_cxx_function(&mut self, id: FunctionId, span: Span) {
        self.unit[id].flags |= F::REFERENCED;
        let traits = self.info(id).traits;
        let is_lazy = traits.intersects(Traits::TEMPLATED | Traits::DEFAULTED) && !traits.contains(Traits::WANTED);
        if is_lazy && self.cpp.here.unevaluated == 0 && !self.in_pattern() && !self.unit[id].flags.contains(F::DEFINED)
        {
            self.info_mut(id).traits |= Traits::WANTED;
            self.want(Entity::Function(id), span);
        }
    }

    /// An explicit instantiation, which other units may call.
    pub(in crate::cxx) fn export_function(&mut self, id: FunctionId, span: Span) {
        if !self.info(id).traits.intersects(Traits::IMPLICIT | Traits::DELETED) {
            self.use_cxx_function(id, span);
            self.define_function(id, span);
            if self.unit[id].linkage == Linkage::Inline {
                self.unit[id].linkage = Linkage::External;
            }
        }
    }

    /// Checks the body now, if there is one that has not been.
    pub(crate) fn define_function(&mut self, id: FunctionId, span: Span) {
        if !self.unit[id].flags.contains(F::DEFINED) {
            self.traced(Subject::Entity(Entity::Function(id)), span, |this| {
                this.apart(|this| this.define_now(id));
                Some(())
            });
        }
    }

    pub(in crate::cxx) fn define_now(&mut self, id: FunctionId) {
        let Function { name, span, origin, flags, .. } = self.unit[id];
        if flags.contains(F::DEFINED) {
            return;
        }
        if self.info(id).traits.contains(Traits::TEMPLATED) && self.info(id).body.is_none() {
            self.apply_outside_definitions(origin.parent, name);
        }
        let traits = self.info(id).traits;
        if traits.contains(Traits::DEFAULTED) && !self.status(id).is_deleted {
            let statements = self.memberwise_body(id).map(|(statements, _)| self.unit.stmt_lists.add(statements));
            self.unit[id].body = statements.map(|list| self.add_stmt(StmtKind::Block(list), span));
            self.unit[id].flags |= F::DEFINED;
        } else if let Some(saved) = self.info_mut(id).body.take() {
            _ = self.splice(saved, None, |this| this.cxx_function_body(id));
        } else if let Some(template) = origin.template.filter(|_| traits.contains(Traits::TEMPLATED))
            && let Some(source) = self.cpp.templates[template].definition
        {
            self.replay_signature(template, source, origin.arguments, |this, declarator| {
                let params = this.unit[declarator.params?].to_vec();
                this.attach_parameters(id, &params);
                this.scopes.leave_to(declarator.cxx.function.scope?);
                this.cxx_function_body(id).ok()
            });
        }
    }

    /// The result of a function, for which `auto` needs the body.
    pub(in crate::cxx) fn known_result(&mut self, id: FunctionId, span: Span) -> QualType {
        if self.has_placeholder(self.result_type(id)) {
            self.define_function(id, span);
            if self.has_placeholder(self.result_type(id)) {
                let name = self.function_name(id);
                return self.invalid_type(span, format!("'{name}' is used before its result type is known"));
            }
        }
        self.result_type(id)
    }

    /// Gives a function that returned nothing its result.
    pub(in crate::cxx) fn finish_result(&mut self, id: FunctionId) {
        let result = self.result_type(id);
        if self.has_placeholder(result) {
            let is_plain = self.unit.types.term_of(result).is_some();
            let result = if is_plain {
                QualType::VOID
            } else {
                self.invalid_type(self.unit[id].span, text!(self, "cannot deduce {} with no 'return'", result))
            };
            self.set_result(id, result);
        }
    }

    pub(crate) fn cxx_return(&mut self, value: Option<ExprId>, span: Span) -> StmtKind {
        let function = self.body().function;
        let declared = self.declared_signature(function).map_or(QualType::ERROR, |signature| signature.result);
        let is_deduced = self.has_placeholder(declared);
        if is_deduced
            && (self.in_pattern()
                || self.cpp.here.is_discarded
                || value.is_some_and(|value| self.any_dependent(&[value])))
        {
            self.cpp.here.temporaries.clear();
            return StmtKind::Return(None);
        }
        if is_deduced {
            self.deduce_result(function, declared, value, span);
        }
        let (result, name) = (self.result_type(function), self.unit[function].name);
        let value = match (value, self.unit.types.is_void(result)) {
            (None, true) => return StmtKind::Return(None),
            (None, _) if result.is_error() || self.unit.types.is_dependent(result) => return StmtKind::Return(None),
            (Some(value), _) if self.is_error(value) || self.any_dependent(&[value]) => value,
            _ if result.is_error() || self.unit.types.is_dependent(result) => self.error_expr(span),
            (None, false) => invalid!(self, span, "{} must return a value of type {}", name, result),
            (Some(value), true) if self.unit.types.is_void(self.ty(value)) && self.pending(value).is_none() => value,
            (Some(_), true) => invalid!(self, span, "{} returns void, so it cannot return a value", name),
            (Some(value), false) => {
                self.move_if_local(value, result);
                self.initialize_object(result, &[value], Form::Copy, Purpose::Return, span)
            }
        };
        StmtKind::Return(Some(self.full_expression(value)))
    }

    fn deduce_result(&mut self, function: FunctionId, declared: QualType, value: Option<ExprId>, span: Span) {
        let deduced = match value {
            Some(value) if matches!(self.pending(value), Some(Pending::Braces(_))) => {
                self.invalid_type(span, "a result type cannot be deduced from a braced list".to_owned())
            }
            Some(value) => self.deduce_placeholder(declared, &[value], Form::Copy, span).unqualified(),
            None => QualType::VOID,
        };
        let earlier = self.result_type(function);
        if self.has_placeholder(earlier) {
            self.set_result(function, deduced);
        } else if !self.unit.types.same(earlier, deduced) && !earlier.is_error() && !deduced.is_error() {
            error!(self, span, "this returns {}, but an earlier statement returns {}", deduced, earlier);
        }
    }

    /// A returned local object is moved from, if it can be (15.8.3).
    fn move_if_local(&mut self, value: ExprId, result: QualType) {
        let oxcl_ast::ExprKind::Var(var) = self.unit[value].kind else { return };
        let is_local = self.unit[var].storage != oxcl_ast::Storage::Static && !self.ty(value).is_volatile();
        if is_local && self.unit.types.record(result).is_some() && self.unit.types.record(self.ty(value)).is_some() {
            let moved = self.stand_in(value);
            self.unit[moved].category = oxcl_ast::Category::XValue;
            if self.can_initialize(result, &[moved], Form::Copy).is_some() {
                self.unit[value].category = oxcl_ast::Category::XValue;
            }
        }
    }

    pub(in crate::cxx) fn is_noexcept(&mut self, id: FunctionId) -> bool {
        match self.info(id).noexcept {
            Noexcept::Yes => true,
            Noexcept::No if !self.info(id).traits.contains(Traits::DEFAULTED) => false,
            Noexcept::No | Noexcept::Implicit => self.status(id).is_noexcept,
            Noexcept::Later(saved) => {
                self.info_mut(id).noexcept = Noexcept::No;
                let holds = self.apart(|this| {
                    this.splice(saved, None, |this| this.constant_condition("the operand of 'noexcept'"))
                });
                let holds = matches!(holds, Ok(Some(true)));
                self.info_mut(id).noexcept = if holds { Noexcept::Yes } else { Noexcept::No };
                holds
            }
        }
    }

    /// Checks default arguments where they are declared, whether or not a call uses them.
    pub(in crate::cxx) fn check_default_arguments(&mut self, id: FunctionId) {
        let Some(signature) = self.declared_signature(id).filter(|_| !self.info(id).defaults.is_empty()) else {
            return;
        };
        let mut has_default = false;
        for index in 0..signature.params.len() {
            let ty = self.unit.types.list(signature.params)[index];
            match self.info(id).defaults[index] {
                Some(saved) => {
                    has_default = true;
                    self.apart(|this| this.unevaluated(|this| this.default_argument(saved, ty, Span::NONE)));
                }
                None if has_default => {
                    let param = self.unit[self.unit[id].params]
                        [index + usize::from(self.unit[id].role != oxcl_ast::Role::Free)];
                    error!(
                        self,
                        self.unit[param].span, "this parameter needs a default argument, as the one before it has one"
                    );
                }
                None => {}
            }
        }
    }

    /// The kernel that initialises the objects at program scope that are not constants. Its name marks it as such.
    pub(in crate::cxx) fn define_startup_kernel(&mut self) {
        let statements = std::mem::take(&mut self.cpp.startup);
        let Some(&first) = statements.first() else { return };
        let span = self.unit[first].span;
        let file = self.session.sources.position(span.start).map(|at| at.name.to_owned()).unwrap_or_default();
        let file = file
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let (name, ty) =
            (self.intern(&format!("_GLOBAL__sub_I_{file}")), self.unit.types.function(QualType::VOID, &[], false));
        let mut function = Function::new(name, span, ty, Linkage::External, F::KERNEL | F::DEFINED);
        let statements = self.unit.stmt_lists.add(statements);
        function.body = Some(self.add_stmt(StmtKind::Block(statements), span));
        self.unit.functions.push(function);
    }
}
