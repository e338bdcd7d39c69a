//! Declaring functions (C99 6.7.4, 6.7.5.3, 6.9.1).

use std::mem::discriminant;

use oxcl_ast::{Function, FunctionFlags as F, FunctionId, Linkage, QualType};

use crate::{
    Sema,
    index::{Symbol, Usage},
    parse::{AttributeKind, Declarator, Specifiers, StorageClass},
    scope::{Entity, NameKind},
};

impl Sema<'_, '_> {
    pub(crate) fn result_type(&self, function: FunctionId) -> QualType {
        self.unit.types.signature(self.unit[function].ty).map_or(QualType::ERROR, |signature| signature.result)
    }

    /// What one declaration says about a function.
    pub(crate) fn describe_function(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Function {
        let linkage = match (specifiers.storage, specifiers.inline, specifiers.kernel) {
            (Some(StorageClass::Static), ..) => Linkage::Internal,
            (None, Some(_), None) => Linkage::Inline,
            _ => Linkage::External,
        };
        let mut function =
            Function::new(declarator.name, declarator.span, declarator.ty.unqualified(), linkage, F::empty());
        function.params = declarator.params.unwrap_or_default();
        function.symbol = declarator.symbol;
        function.flags.set(F::KERNEL, specifiers.kernel.is_some());
        function.flags.set(F::INLINE_HINT, specifiers.inline.is_some());
        for attribute in specifiers.attributes.iter().chain(&declarator.attributes) {
            match &attribute.kind {
                &AttributeKind::Function(flags) => function.flags |= flags,
                AttributeKind::Kernel(kernel) => function.attributes.push(kernel.clone()),
                AttributeKind::Unroll(_) => {
                    _ = error!(self, attribute.span, "{} applies only to loops", attribute.name)
                }
                _ => {}
            }
        }
        function
    }

    pub(crate) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_definition: bool,
    ) -> FunctionId {
        let Declarator { name, span, .. } = *declarator;
        let function = self.describe_function(specifiers, declarator);
        if function.flags.contains(F::OVERLOADABLE) {
            *self.overloadable_names.get_mut(name) = true;
        }
        let is_bound = |this: &Self, id| {
            this.scopes.all(name).any(|it| it.entity == Entity::Function(id) && it.scope == this.scopes.current())
        };
        let earlier = self.earlier_function(&function);
        let id = match earlier {
            Ok(Some(id)) => self.merge_function(id, function, is_definition),
            Ok(None) => {
                let id = self.unit.functions.push_and_get_key(function);
                self.note_linked(name, Entity::Function(id));
                id
            }
            Err(()) => self.unit.functions.push_and_get_key(Function { ty: QualType::ERROR, ..function }),
        };
        self.check_function(id, specifiers, declarator);
        self.index_symbol(
            name,
            span,
            Symbol::Function(id),
            if is_definition { Usage::Definition } else { Usage::Declaration },
        );
        self.watch_function(id, specifiers, declarator, earlier == Ok(None));
        if !is_bound(self, id) {
            self.scopes.declare(NameKind::Ordinary, name, span, Entity::Function(id));
        }
        id
    }

    /// The function that `new` declares again, if any. Fails if the name means something else.
    fn earlier_function(&mut self, new: &Function) -> Result<Option<FunctionId>, ()> {
        match self.linked_declaration(new.name) {
            None => Ok(None),
            Some((Entity::Function(id), _)) if !self.overloadable_names.get(new.name) => Ok(Some(id)),
            Some((Entity::Function(_), _)) => {
                // At most one function of a name is not overloadable.
                let is_plain = |function: &Function| !function.flags.contains(F::OVERLOADABLE);
                let mut functions = self
                    .scopes
                    .all(new.name)
                    .filter_map(|it| if let Entity::Function(id) = it.entity { Some(id) } else { None });
                Ok(functions.find(|&id| {
                    self.same_parameters(self.unit[id].ty, new.ty) || (is_plain(&self.unit[id]) && is_plain(new))
                }))
            }
            Some((_, at)) => {
                self.redefinition(new.name, new.span, at, " as a different kind of thing");
                Err(())
            }
        }
    }

    fn merge_function(&mut self, id: FunctionId, new: Function, is_definition: bool) -> FunctionId {
        let old = &self.unit[id];
        let problem = match () {
            () if old.ty.is_error() || new.ty.is_error() => {
                return self.unit.functions.push_and_get_key(Function { ty: QualType::ERROR, ..new });
            }
            () if !self.compatible(old.ty, new.ty) => text!(self, " with type {}, where it was {}", new.ty, old.ty),
            () if is_definition && old.flags.contains(F::DEFINED) => String::new(),
            () if new.linkage == Linkage::Internal && old.linkage != Linkage::Internal => " as static".to_owned(),
            () if (old.flags ^ new.flags).contains(F::OVERLOADABLE) && !self.cxx => {
                ": all its declarations or none must be 'overloadable'".to_owned()
            }
            () => {
                let old = &mut self.unit.functions[id];
                old.flags |= new.flags;
                old.symbol = old.symbol.or(new.symbol);
                old.attributes
                    .retain(|kept| new.attributes.iter().all(|added| discriminant(added) != discriminant(kept)));
                old.attributes.extend(new.attributes);
                // In C, one declaration that is not plain `inline` makes the definition external.
                old.linkage = match (old.linkage, new.linkage) {
                    (Linkage::Inline, Linkage::External) | (Linkage::External, Linkage::Inline) if self.cxx => {
                        Linkage::Inline
                    }
                    (Linkage::Inline, linkage) | (linkage, _) => linkage,
                };
                if is_definition {
                    (old.span, old.ty, old.params) = (new.span, new.ty, new.params);
                }
                return id;
            }
        };
        self.redefinition(new.name, new.span, self.unit[id].span, &problem);
        self.unit.functions.push_and_get_key(Function { ty: QualType::ERROR, ..new })
    }
}
