//! What lambdas capture (C++17 8.1.5.2).

use oxcl_ast::{
    Category, Element, ExprId, ExprKind, FieldId, Parent, QualType, Qualifiers, RecordId, Reference, TypeKind,
    VarFlags, VarId,
};
use oxcl_base::Span;

use super::Form;
use crate::{
    Sema,
    check::{FieldDeclaration, Purpose},
    cxx::class::ClassFlags,
    scope::Visibility,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Capture {
    Copy,
    Reference,
}

#[derive(Default)]
pub(crate) struct Closure {
    /// How the variables that the list does not name are captured. `None` too once the lambda has ended.
    pub default: Option<Capture>,
    /// For each field, its variable and, for `name = value`, its value.
    pub captures: Vec<(VarId, FieldId, Option<ExprId>)>,
}

impl Sema<'_, '_> {
    fn current_closure(&self) -> Option<RecordId> {
        let Parent::Record(record) = self.unit[self.body_function()?].origin.parent else { return None };
        self.unit.types[record].lambda.map(|_| record)
    }

    pub(in crate::cxx) fn in_lambda(&self) -> bool {
        self.current_closure().is_some()
    }

    /// Gives a closure a field for a variable. A reference capture of `this` copies the pointer.
    pub(in crate::cxx) fn add_capture(
        &mut self,
        record: RecordId,
        var: VarId,
        how: Capture,
        value: Option<ExprId>,
        span: Span,
    ) -> FieldId {
        let oxcl_ast::Var { name, ty, .. } = self.unit[var];
        let is_this = name == self.cpp.words.this;
        let seen = self.type_seen_outside(record, var);
        let ty = match (how, self.unit.types.pointee(seen).filter(|_| is_this)) {
            _ if value.is_some() => ty.without_space(),
            (Capture::Copy, Some(object)) => object.without_space(),
            (Capture::Reference, Some(_)) => seen.unqualified(),
            (Capture::Reference, None) if is_this => self.unit.types.pointer_to(seen),
            (Capture::Reference, None) => self.unit.types.intern(TypeKind::Reference(seen, Reference::LValue)),
            (Capture::Copy, None) => seen.without_space(),
        };
        self.try_complete(ty, span);
        let declaration = FieldDeclaration { captures: Some(var), ..FieldDeclaration::new(name, span, ty) };
        let field = self.append_field(record, declaration, Visibility::Private, false);
        self.cpp.closures.entry(record).or_default().captures.push((var, field, value));
        field
    }

    /// The type that naming `var` has just outside a lambda: a copy in an enclosing one has that one's qualifiers.
    fn type_seen_outside(&self, record: RecordId, var: VarId) -> QualType {
        let types = &self.unit.types;
        let own = types.referent(self.unit[var].ty).unwrap_or(self.unit[var].ty);
        let Parent::Function(function) = types[record].origin.parent else { return own };
        let Parent::Record(outer) = self.unit[function].origin.parent else { return own };
        let Some(closure) = self.cpp.closures.get(&outer).filter(|_| {
            self.unit[var].owner != Some(function) || self.unit[var].flags.contains(VarFlags::INIT_CAPTURE)
        }) else {
            return own;
        };
        let receiver = self.declared_signature(function).map(|it| it.receiver.qualifiers).unwrap_or_default();
        match closure.captures.iter().find(|capture| capture.0 == var) {
            Some(&(_, field, _)) => types.referent(types[field].ty).unwrap_or(types[field].ty.qualified(receiver)),
            None if closure.default == Some(Capture::Copy) && self.unit[var].name != self.cpp.words.this => {
                self.type_seen_outside(outer, var).qualified(receiver)
            }
            None => self.type_seen_outside(outer, var),
        }
    }

    /// The type of `*this` in a lambda that has a copy of it.
    pub(super) fn captured_object_type(&self, this: VarId) -> Option<QualType> {
        let &(_, field, _) =
            self.cpp.closures.get(&self.current_closure()?)?.captures.iter().find(|capture| capture.0 == this)?;
        let (ty, receiver) = (self.unit.types[field].ty, self.declared_signature(self.body_function()?)?.receiver);
        self.unit.types.pointee(ty).or(Some(ty.qualified(receiver.qualifiers)))
    }

    /// An automatic variable of another function than this one.
    pub(super) fn outer_variable(&mut self, id: VarId, span: Span) -> ExprId {
        let (var, record) = (self.unit[id], self.current_closure());
        let closure = record.and_then(|record| self.cpp.closures.get(&record));
        let (known, default) = (
            closure.and_then(|it| it.captures.iter().find(|capture| capture.0 == id)).map(|it| it.1),
            closure.and_then(|it| it.default),
        );
        if let Some(constant) = self.outer_constant(id, span) {
            return constant;
        }
        let field = match (known, record.zip(default)) {
            (Some(field), _) => field,
            _ if self.cpp.here.unevaluated > 0
                || (var.flags.contains(VarFlags::DEPENDENT)
                    || (self.unit.types.is_dependent(var.ty) && var.ty.is_const())) =>
            {
                return self.lvalue(ExprKind::Var(id), var.ty, span);
            }
            (None, Some((record, how))) => self.add_capture(
                record,
                id,
                if var.name == self.cpp.words.this { Capture::Reference } else { how },
                None,
                span,
            ),
            _ => {
                let why = if record.is_some() {
                    "this lambda does not capture"
                } else {
                    "only a lambda can use an enclosing function's variable such as"
                };
                let diagnostic = error!(self, span, "{why} {}", var.name);
                diagnostic.note(var.span, "it is declared here").help =
                    record.map(|_| "name it between '[' and ']', or write '[&]' or '[=]'".to_owned());
                return self.error_expr(span);
            }
        };
        let Some(&this) = self.body_function().and_then(|function| self.unit[self.unit[function].params].first())
        else {
            return self.error_expr(span);
        };
        let object = self.object_of(this, span);
        if self.unit.types[field].record != record.unwrap_or(self.unit.types[field].record) {
            self.error_expr(span)
        } else {
            self.build_field(object, field, span)
        }
    }

    /// The closure object, made where the lambda stands.
    pub(in crate::cxx) fn build_closure(&mut self, record: RecordId, span: Span) -> ExprId {
        let closure = self.cpp.closures.entry(record).or_default();
        closure.default = None;
        let captures = closure.captures.clone();
        self.complete_class(record, &[], None);
        let mut elements = Vec::new();
        for (index, (var, field, value)) in (0..).zip(captures) {
            let value = value.unwrap_or_else(|| self.captured_value(var, field, span));
            elements.push(Element { index, value });
        }
        let ty = if elements.iter().any(|element| self.is_error(element.value)) {
            QualType::ERROR
        } else {
            self.unit.types.record_type(record)
        };
        let elements = self.unit.elements.add(elements);
        self.prvalue(ExprKind::Aggregate(elements), ty, span)
    }

    fn captured_value(&mut self, var: VarId, field: FieldId, span: Span) -> ExprId {
        let ty = self.unit.types[field].ty;
        let source = match (self.unit[var].name == self.cpp.words.this, self.unit.types.pointee(ty)) {
            (true, Some(_)) => self.build_this(span),
            (true, None) => self.this_object(span, true).unwrap_or_else(|| self.error_expr(span)),
            (false, _) => self.build_var(var, span),
        };
        if self.unit.types.element(ty).is_some() && !self.is_error(source) && !self.is_dependent(source) {
            return self.copied_array(source, span);
        }
        self.initialize_object(ty, &[source], Form::Direct, Purpose::Initialize, span)
    }

    /// A prvalue with the elements of an array, for a capture or a structured binding.
    pub(in crate::cxx) fn copied_array(&mut self, array: ExprId, span: Span) -> ExprId {
        let ty = self.ty(array);
        let TypeKind::Array(element, Some(len)) = self.unit.types.kind(ty) else { return self.error_expr(span) };
        if !self.has_class_flag(ty, ClassFlags::OWN_COPY) {
            return self.cast_node(oxcl_ast::Cast::Load, array, ty);
        }
        let category = if self.unit[array].category == Category::LValue { Category::LValue } else { Category::XValue };
        let (address, element) = (self.address_of(array, span), element.with_qualifiers(Qualifiers::NONE));
        self.with_value(address, |this, read| {
            let mut elements = Vec::new();
            for index in 0..len as u32 {
                let (pointer, position) = (read(this), this.size_literal(index.into(), span));
                let whole = this.lvalue(ExprKind::Deref(pointer), ty, span);
                let source = this.build_index(whole, position, span);
                this.unit[source].category = category;
                let value = match this.unit.types.element(element) {
                    Some(_) => this.copied_array(source, span),
                    None => this.initialize_object(element, &[source], Form::Direct, Purpose::Initialize, span),
                };
                elements.push(Element { index, value });
            }
            let elements = this.unit.elements.add(elements);
            this.prvalue(ExprKind::Aggregate(elements), ty, span)
        })
    }
}
