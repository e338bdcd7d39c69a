//! Temporaries and destructors (C++17 15.2, 15.4).

use oxcl_ast::{Cast, Category, ExprId, ExprKind, QualType, StmtKind, TypeKind, VarId};
use oxcl_base::{AddressSpace, Span};

use crate::{Sema, cxx::class::ClassFlags};

impl Sema<'_, '_> {
    /// What destroys the object that `place` names, unless nothing needs to.
    pub(in crate::cxx) fn destruction(
        &mut self,
        ty: QualType,
        span: Span,
        place: &dyn Fn(&mut Self) -> ExprId,
    ) -> Option<ExprId> {
        if !self.has_class_flag(ty, ClassFlags::OWN_DESTRUCTION) {
            return None;
        }
        let TypeKind::Array(element, len) = self.unit.types.kind(ty) else {
            let object = place(self);
            return self.destructor_call(object, span);
        };
        let model = self.value_of_type(
            self.unit.types.innermost_element(ty).in_space(AddressSpace::Private),
            Category::LValue,
            span,
        );
        self.unevaluated(|this| this.destructor_call(model, span))?;
        let each = self.for_each_index(len.unwrap_or(0), true, span, &|this, index| {
            let action = this.destruction(element, span, &|this| {
                let (array, index) = (place(this), index(this));
                this.build_index(array, index, span)
            });
            let action = action.unwrap_or_else(|| this.error_expr(span));
            this.add_stmt(StmtKind::Expr(action), span)
        });
        let body = self.unit.stmt_lists.add([each]);
        Some(self.prvalue(ExprKind::Statements { body, result: None }, QualType::VOID, span))
    }

    /// Arranges for a new temporary to be destroyed at the end of the full expression.
    pub(crate) fn own_temporary(&mut self, var: VarId) {
        let oxcl_ast::Var { ty, span, .. } = self.unit[var];
        if let Some(action) = self.destruction(ty, span, &|this| this.lvalue(ExprKind::Var(var), ty, span)) {
            self.unit[var].cleanup = Some(action);
            if self.cpp.here.unevaluated == 0 {
                self.cpp.here.temporaries.push(var);
            }
        }
    }

    /// Ends a full expression, which is a prvalue.
    #[inline]
    pub(crate) fn full_expression(&mut self, value: ExprId) -> ExprId {
        if self.cpp.here.temporaries.is_empty() {
            return value;
        }
        let temporaries = self.unit.var_lists.add(self.cpp.here.temporaries.drain(..));
        if self.is_error(value) {
            value
        } else {
            self.prvalue(ExprKind::Cleanups { value, temporaries }, self.ty(value), self.span_of(value))
        }
    }

    #[inline]
    pub(crate) fn discarded_full_expression(&mut self, value: ExprId) -> ExprId {
        let value = self.discard(value);
        self.after_discarding(value)
    }

    /// Ends a full expression whose value has been discarded.
    #[inline]
    pub(crate) fn after_discarding(&mut self, value: ExprId) -> ExprId {
        if self.cpp.here.temporaries.is_empty() {
            return value;
        }
        let value = self.cast_node(Cast::ToVoid, value, QualType::VOID);
        self.full_expression(value)
    }

    /// The value of the last statement of a statement expression, which had been taken as discarded.
    pub(crate) fn kept_value(&mut self, discarded: ExprId) -> ExprId {
        let outer = std::mem::take(&mut self.cpp.here.temporaries);
        let mut value = discarded;
        if let ExprKind::Cleanups { value: inner, temporaries } = self.unit[discarded].kind
            && let ExprKind::Cast(Cast::ToVoid, operand) = self.unit[inner].kind
        {
            (value, self.cpp.here.temporaries) = (operand, self.unit[temporaries].to_vec());
        }
        let value = self.rvalue(value);
        let value = self.full_expression(value);
        self.cpp.here.temporaries = outer;
        value
    }

    /// Runs `work` as a full expression of its own.
    pub(in crate::cxx) fn separately(&mut self, work: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let outer = std::mem::take(&mut self.cpp.here.temporaries);
        let value = work(self);
        let value = self.full_expression(value);
        self.cpp.here.temporaries = outer;
        value
    }

    /// The `Temporary` nodes that live as long as the object of type `ty` that `value` initialises (15.2/6).
    pub(in crate::cxx) fn extended_temporaries(&self, ty: QualType, value: ExprId, out: &mut Vec<Vec<ExprId>>) {
        let types = &self.unit.types;
        if let ExprKind::Aggregate(elements) = self.unit[value].kind {
            for element in &self.unit[elements] {
                let field = types.record(ty).map(|record| types[types[record].fields[element.index as usize]].ty);
                match field.or(types.element(ty)) {
                    Some(_) if self.initializer_list_element(ty).is_some() => {
                        out.extend(self.path_to_temporary(element.value))
                    }
                    Some(inner) => self.extended_temporaries(inner, element.value, out),
                    None => {}
                }
            }
        } else if let Some(path) = types.referent(ty).and_then(|_| self.path_to_temporary(value)) {
            if let Some(&last) = path.last()
                && let ExprKind::Temporary(var) = self.unit[last].kind
            {
                self.unit[var].init.inspect(|&init| self.extended_temporaries(self.unit[var].ty, init, out));
            }
            out.push(path);
        }
    }

    /// The nodes from a pointer down to the temporary that it points into.
    fn path_to_temporary(&self, mut node: ExprId) -> Option<Vec<ExprId>> {
        let mut path = Vec::new();
        loop {
            path.push(node);
            node = match self.unit[node].kind {
                ExprKind::Temporary(_) => return Some(path),
                ExprKind::Cast(Cast::Pointer | Cast::Decay, inner)
                | ExprKind::AddressOf(inner)
                | ExprKind::Comma(_, inner) => inner,
                ExprKind::Member { base, .. } => base,
                ExprKind::Index { base, .. } if self.unit[base].is_place() => base,
                _ => return None,
            };
        }
    }

    /// Evaluates a prvalue once, for an expression that reads it many times.
    pub(in crate::cxx) fn with_value(
        &mut self,
        value: ExprId,
        build: impl FnOnce(&mut Self, &dyn Fn(&mut Self) -> ExprId) -> ExprId,
    ) -> ExprId {
        let (ty, span) = (self.ty(value).in_space(AddressSpace::Private), self.span_of(value));
        let var = self.hidden_var(ty, value, span);
        let first = self.add_expr(ExprKind::Temporary(var), ty, Category::XValue, span);
        let result = build(self, &|this| {
            let place = this.lvalue(ExprKind::Var(var), ty, span);
            this.cast_node(Cast::Load, place, ty)
        });
        self.prvalue(ExprKind::Comma(first, result), self.ty(result), span)
    }
}
