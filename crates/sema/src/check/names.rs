//! Names in expressions and types: lookup, and what to say when it fails.

use oxcl_ast::{ExprId, ExprKind, FunctionFlags, QualType, Storage, VarFlags, VarId};
use oxcl_base::{AddressSpace, Name, Span, nearest};

use super::{Overloads, Pending};
use crate::{
    Sema,
    index::Usage,
    message::suggest,
    scope::{Entity, NameKind},
};

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn lookup(&mut self, name: Name) -> Option<Entity> {
        match self.scopes.find(NameKind::Ordinary, name) {
            Some(binding) => Some(binding.entity),
            None if self.cxx => self.lookup_entity(name),
            None => self.library_entity(name),
        }
    }

    /// What `name` already means in the current scope. At file scope that includes the standard types and constants.
    pub(crate) fn earlier_declaration(&mut self, name: Name) -> Option<(Entity, Span)> {
        match self.scopes.find_here(NameKind::Ordinary, name) {
            Some(binding) => Some((binding.entity, binding.span)),
            None if self.scopes.at_file_scope() => Some((self.library_type_or_constant(name)?, Span::NONE)),
            None => None,
        }
    }

    #[cold]
    pub(crate) fn redefinition(&mut self, name: Name, span: Span, earlier: Span, how: &str) {
        let diagnostic = error!(self, span, "redefinition of {}{how}", name);
        if earlier.is_none() {
            diagnostic.help("OpenCL defines this name: choose another");
        } else {
            diagnostic.note(earlier, "the earlier declaration is here");
        }
    }

    #[inline]
    pub(crate) fn build_name(&mut self, name: Name, entity: Entity, span: Span) -> ExprId {
        self.index_entity(name, span, entity, Usage::Reference);
        match entity {
            Entity::Var(var) => self.build_var(var, span),
            Entity::Enumerator { ty, value } => {
                // An enumerator takes its final type when its enumeration is complete.
                let scalar = self.unit.types.scalar(ty);
                self.int_literal(value, scalar.map_or(ty, QualType::scalar), span)
            }
            Entity::Function(function) if !self.unit[function].flags.contains(FunctionFlags::OVERLOADABLE) => {
                if self.overloadable_names.get(name) {
                    return self.build_overloads(name, span);
                }
                self.prvalue(ExprKind::Function(function), self.unit[function].ty, span)
            }
            Entity::Function(_) => self.build_overloads(name, span),
            Entity::Family(family) => {
                let overloads = Overloads { name, functions: Default::default(), family: Some(family) };
                self.add_pending(Pending::Overloads(overloads), span)
            }
            _ => invalid!(self, span, "expected an expression, found the type {}", name),
        }
    }

    /// The user's `overloadable` functions join the builtins of that name. Any other function hides them.
    fn build_overloads(&mut self, name: Name, span: Span) -> ExprId {
        let functions = self.visible_functions(name);
        let family = if let Some(Entity::Family(family)) = self.library_entity(name) { Some(family) } else { None };
        self.add_pending(Pending::Overloads(Overloads { name, functions, family }), span)
    }

    /// The functions called `name` in the innermost scope that declares it.
    fn visible_functions(&self, name: Name) -> smallvec::SmallVec<[oxcl_ast::FunctionId; 4]> {
        let scope = self.scopes.find(NameKind::Ordinary, name).map(|binding| binding.scope);
        let bindings = self.scopes.all(name).take_while(|binding| Some(binding.scope) == scope);
        bindings.filter_map(|binding| if let Entity::Function(id) = binding.entity { Some(id) } else { None }).collect()
    }

    #[inline]
    pub(crate) fn build_var(&mut self, id: VarId, span: Span) -> ExprId {
        self.use_var(id, span);
        if self.cxx {
            return self.cxx_variable(id, span);
        }
        let var = &mut self.unit[id];
        var.flags |= VarFlags::REFERENCED;
        let var = *var;
        if var.flags.contains(VarFlags::INVALID) {
            return self.error_expr(span);
        }
        if self.bodies.len() > 1 && (var.storage != Storage::Static || var.ty.space() == Some(AddressSpace::Local)) {
            return self.build_captured(id, span);
        }
        self.lvalue(ExprKind::Var(id), var.ty, span)
    }

    #[cold]
    pub(crate) fn undeclared(&mut self, name: Name, span: Span, is_called: bool) -> ExprId {
        if (!self.scopes.lost.contains(&name) || self.cpp.here.trap.is_some()) && !self.explain_unavailable(name, span)
        {
            let near = self.near_name(name, false);
            let what = if is_called { "call to undeclared function" } else { "use of undeclared identifier" };
            suggest(error!(self, span, "{what} {}", name), span, near);
        }
        self.error_expr(span)
    }

    #[cold]
    pub(crate) fn unknown_type(&mut self, name: Name, span: Span) -> QualType {
        if let Some(binding) = self.scopes.find(NameKind::Tag, name)
            && let Entity::Type(ty) = binding.entity
        {
            let spelling = self.spell(ty);
            error!(self, span, "{} is a tag, not a type name", name)
                .help(format!("write '{spelling}'"))
                .fix(span, spelling);
            return ty;
        }
        if !self.explain_unavailable(name, span) {
            let near = self.near_name(name, true);
            suggest(error!(self, span, "unknown type name {}", name), span, near);
        }
        QualType::ERROR
    }

    fn near_name(&self, name: Name, is_type: bool) -> Option<String> {
        // Each suggestion reads every name in sight, so a flood of errors must not ask for one each.
        const MOST_SUGGESTIONS: u32 = 50;
        if self.session.diagnostics.error_count() > MOST_SUGGESTIONS || self.cpp.here.trap.is_some() {
            return None;
        }
        let names = &self.session.names;
        let own = self
            .scopes
            .visible()
            .filter(|(_, entity)| matches!(entity, Entity::Type(_)) == is_type)
            .map(|(name, _)| name);
        let keywords =
            self.keywords.iter().filter(|(_, keyword)| keyword.is_some_and(|it| it.begins_declaration() == is_type));
        let own = own.chain(keywords.map(|(name, _)| name)).map(|name| names.text(name));
        nearest(&names.text(name), own.chain(self.library_names(is_type).map(Into::into))).map(Into::into)
    }
}
