//! Declaring variables and parameters (C99 6.2.2, 6.7, 6.9.2).

use oxcl_ast::{
    ExprId, ExprKind, FunctionFlags, Linkage, Opaque, QualType, Qualifiers, Storage, TypeKind, Var, VarFlags, VarId,
};
use oxcl_base::{AddressSpace, Span};

use super::Mark;
use crate::{
    Sema,
    index::{Symbol, Usage},
    parse::{AttributeKind, Declarator, Specifiers, StorageClass},
    scope::{Entity, NameKind},
};

/// An automatic aggregate of at least this many bytes is copied from a constant, if its initialiser is one.
const SMALLEST_COPIED: u64 = 64;

/// The attributes that apply to variables, fields and typedefs.
#[derive(Default)]
pub(crate) struct ObjectAttributes {
    pub align: Option<u32>,
    pub packed: bool,
    pub flags: VarFlags,
}

impl Sema<'_, '_> {
    pub(crate) fn object_attributes(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> ObjectAttributes {
        let mut found = ObjectAttributes::default();
        for attribute in specifiers.attributes.iter().chain(&declarator.attributes) {
            match attribute.kind {
                AttributeKind::Aligned(align) => found.align = found.align.max(Some(align)),
                AttributeKind::Packed => found.packed = true,
                AttributeKind::Notice(_) => {}
                AttributeKind::Unused => found.flags |= VarFlags::MAYBE_UNUSED,
                AttributeKind::Function(FunctionFlags::WEAK) => found.flags |= VarFlags::WEAK,
                AttributeKind::Function(FunctionFlags::KEEP) => found.flags |= VarFlags::KEEP,
                AttributeKind::Kernel(_)
                | AttributeKind::Unroll(_)
                | AttributeKind::Function(FunctionFlags::OVERLOADABLE) => {
                    error!(self, attribute.span, "the {} attribute does not apply to this declaration", attribute.name);
                }
                _ => {
                    _ = warning!(
                        self,
                        IgnoredAttributes,
                        attribute.span,
                        "{} applies only to functions",
                        attribute.name
                    )
                }
            }
        }
        found
    }

    pub(crate) fn refuse_function_specifiers(&mut self, specifiers: &Specifiers) {
        for (span, word) in [
            (specifiers.inline.filter(|_| !self.cxx || !self.bodies.is_empty()), "inline"),
            (specifiers.kernel, "kernel"),
        ] {
            if let Some(span) = span {
                error!(self, span, "only a function can be '{word}'");
            }
        }
    }

    /// The type that a parameter declared as `ty` really has (C99 6.7.5.3).
    fn adjust_parameter(&mut self, ty: QualType, span: Span) -> QualType {
        match self.unit.types.element(ty) {
            Some(element) => {
                self.unit.types.pointer_to(element.in_space(element.space().unwrap_or(AddressSpace::Private)))
            }
            None if self.is_function(ty) => self.build_pointer(ty, span),
            None => ty,
        }
    }

    pub(crate) fn declare_parameter(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> VarId {
        let Declarator { name, span, .. } = *declarator;
        let ty = self.adjust_parameter(declarator.ty, span).qualified(declarator.array_qualifiers);
        let ty = if self.check_parameter_type(ty, span) { ty.in_space(AddressSpace::Private) } else { QualType::ERROR };
        let mut var = Var::new(name, span, ty, Storage::Parameter);
        var.flags |= self.object_attributes(specifiers, declarator).flags;
        let id = self.unit.vars.push_and_get_key(var);
        if !name.is_empty() {
            if let Some((_, earlier)) = self.earlier_declaration(name) {
                self.redefinition(name, span, earlier, " as a parameter");
            }
            self.scopes.declare(NameKind::Ordinary, name, span, Entity::Var(id));
        }
        id
    }

    pub(crate) fn declare_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_init: bool,
    ) -> VarId {
        let var = self.describe_variable(specifiers, declarator, has_init);
        self.enter_variable(var, has_init)
    }

    /// What one declaration says about a variable.
    pub(crate) fn describe_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_init: bool,
    ) -> Var {
        let Declarator { name, span, mut ty, symbol, .. } = *declarator;
        let owner = self.bodies.last().map(|body| body.function);
        let is_extern =
            specifiers.storage == Some(StorageClass::Extern) || (self.cpp.here.implies_extern && owner.is_none());
        let is_static = owner.is_none() || specifiers.storage.is_some();
        let kind = self.unit.types.kind(ty);
        if let TypeKind::Block(_) = kind {
            ty = ty.qualified(Qualifiers::CONST);
        }
        self.refuse_function_specifiers(specifiers);
        let space = ty.space().unwrap_or(match (is_static, kind) {
            (true, TypeKind::Opaque(Opaque::Sampler)) => AddressSpace::Constant,
            (true, _) if self.features.global_variables => AddressSpace::Global,
            _ => AddressSpace::Private,
        });
        if is_extern && has_init && owner.is_none() && !(self.cxx && ty.is_const()) {
            warning!(self, ExternInitializer, span, "this variable is 'extern', but has an initializer");
        }
        let is_valid = self.check_variable(specifiers, declarator, space, has_init);

        let storage = if is_static || space != AddressSpace::Private { Storage::Static } else { Storage::Automatic };
        let attributes = self.object_attributes(specifiers, declarator);
        let mut var =
            Var { align: attributes.align, symbol, owner, ..Var::new(name, span, ty.in_space(space), storage) };
        var.flags = attributes.flags;
        var.flags.set(VarFlags::DEFINED, !is_extern || has_init);
        var.flags.set(VarFlags::INVALID, !is_valid || ty.is_error());
        if is_extern || (owner.is_none() && specifiers.storage.is_none()) {
            (var.linkage, var.owner) = (Linkage::External, None);
        }
        var
    }

    /// Binds a variable's name, merging it with an earlier declaration of the same object.
    pub(crate) fn enter_variable(&mut self, var: Var, has_init: bool) -> VarId {
        let Var { name, span, .. } = var;
        let here = self.earlier_declaration(name);
        let mut earlier = None;
        if var.owner.is_none() {
            // A builtin function has linkage too.
            earlier = self.linked_declaration(name).or_else(|| {
                Some((self.library_entity(name).filter(|_| !self.cxx || self.scopes.at_file_scope())?, Span::NONE))
            });
        }
        let id = match (earlier, here) {
            (Some((Entity::Var(id), _)), _) if self.unit[id].owner.is_none() => self.merge_variable(id, var, has_init),
            (Some((_, at)), _) | (_, Some((_, at))) => {
                self.redefinition(name, span, at, "");
                self.unit.vars.push_and_get_key(var)
            }
            (None, None) => {
                let id = self.unit.vars.push_and_get_key(var);
                if var.owner.is_none() {
                    self.unit.globals.push(id);
                    self.note_linked(name, Entity::Var(id));
                }
                id
            }
        };
        self.scopes.declare(NameKind::Ordinary, name, span, Entity::Var(id));
        self.index_symbol(name, span, Symbol::Var(id), if has_init { Usage::Definition } else { Usage::Declaration });
        id
    }

    /// The entity that a declaration of `name` with linkage would declare again.
    pub(crate) fn linked_declaration(&mut self, name: oxcl_base::Name) -> Option<(Entity, Span)> {
        if self.cxx && !self.bodies.is_empty() {
            let outer = self.scopes.bindings_in(self.nearest_namespace(), name, crate::scope::Horizon::NONE).next();
            return outer.map(|binding| (binding.entity, binding.span)).or_else(|| self.earlier_declaration(name));
        }
        let visible = self.earlier_declaration(name).or_else(|| self.scopes.find_at_file_scope(name));
        visible.or_else(|| Some((*self.scopes.hidden_externals.get(&name)?, Span::NONE)))
    }

    /// Remembers a new entity with linkage for when its scope has ended.
    pub(crate) fn note_linked(&mut self, name: oxcl_base::Name, entity: Entity) {
        if !self.bodies.is_empty() {
            self.scopes.hidden_externals.insert(name, entity);
        }
    }

    pub(crate) fn merge_variable(&mut self, id: VarId, new: Var, has_init: bool) -> VarId {
        let old = self.unit[id];
        let is_defined = |var: Var| var.flags.contains(VarFlags::DEFINED);
        let problem = match () {
            () if (old.flags | new.flags).contains(VarFlags::INVALID) => return self.unit.vars.push_and_get_key(new),
            () if !self.compatible(old.ty, new.ty) && !self.completes_array(old.ty, new.ty) => {
                text!(self, " as {}, where it was {}", new.ty, old.ty)
            }
            () if (has_init && old.init.is_some()) || (self.cxx && is_defined(old) && is_defined(new)) => String::new(),
            () if is_defined(new) && new.linkage != old.linkage && !self.cxx => " with other linkage".to_owned(),
            () => {
                let ty = if self.unit.types.layout(new.ty).is_some() { new.ty } else { old.ty };
                let span = if has_init { new.span } else { old.span };
                let (flags, align, symbol) =
                    (old.flags | new.flags, old.align.max(new.align), old.symbol.or(new.symbol));
                self.unit[id] = Var { ty, span, flags, align, symbol, ..old };
                return id;
            }
        };
        self.redefinition(new.name, new.span, old.span, &problem);
        self.unit.vars.push_and_get_key(new)
    }

    fn completes_array(&self, old: QualType, new: QualType) -> bool {
        let types = &self.unit.types;
        let is_open = |ty| matches!(types.kind(ty), TypeKind::Array(_, None));
        (is_open(old) || is_open(new))
            && types.element(old).zip(types.element(new)).is_some_and(|(a, b)| self.compatible(a, b))
    }

    pub(crate) fn invalidate(&mut self, var: VarId) {
        self.unit[var].flags |= VarFlags::INVALID;
    }

    /// With a `mark` from before the initialiser was parsed, a constant's tree is dropped once it has been folded.
    pub(crate) fn initialize_variable(&mut self, id: VarId, init: ExprId, mark: Option<Mark>) {
        let Var { ty, span, flags, .. } = self.unit[id];
        if flags.contains(VarFlags::INVALID) {
            return;
        }
        if !self.require_complete(self.unit.types.element(ty).unwrap_or(ty), span, "this variable") {
            return self.invalidate(id);
        }
        let value = self.initialize(ty, init);
        self.set_initial_value(id, value, mark);
    }

    pub(crate) fn set_initial_value(&mut self, id: VarId, mut value: ExprId, mark: Option<Mark>) {
        let Var { ty, storage, .. } = self.unit[id];
        if storage == Storage::Static {
            value = self.require_constant(value);
        } else if self.keep_bodies
            && matches!(self.unit[value].kind, ExprKind::Aggregate(_))
            && self.unit.types.size(self.ty(value)) >= SMALLEST_COPIED
        {
            value = self.fold(value).unwrap_or(value);
        }
        if let TypeKind::Array(_, None) = self.unit.types.kind(ty) {
            self.unit[id].ty = self.ty(value).with_qualifiers(ty.qualifiers());
        }
        if self.is_error(value) {
            // The variable still has a type to check its uses against, but no value to fold.
            if ty.is_const() || storage == Storage::Static || self.is_handle(ty) {
                self.invalidate(id);
            }
            return;
        }
        let folded = self.unit[value];
        if let Some(mark) =
            mark.filter(|&mark| matches!(folded.kind, ExprKind::Constant(_)) && self.declared_nothing_since(mark))
        {
            self.release(mark);
            value = self.unit.exprs.push_and_get_key(folded);
        }
        self.unit[id].init = Some(value);
    }

    pub(crate) fn leave_uninitialized(&mut self, id: VarId) {
        let Var { ty, span, flags, owner, .. } = self.unit[id];
        // A tentative definition may be completed later.
        let is_tentative = owner.is_none() && !self.cxx;
        if flags.contains(VarFlags::DEFINED)
            && !flags.contains(VarFlags::INVALID)
            && !is_tentative
            && !self.require_complete(ty, span, "this variable")
        {
            self.invalidate(id);
        }
    }

    /// Checks what only the end of the unit can settle.
    pub(crate) fn finish_unit(&mut self) {
        if self.cxx {
            self.finish_cxx_unit();
        }
        for index in 0..self.unit.globals.len() {
            let id = self.unit.globals[index];
            let Var { ty, span, flags, .. } = self.unit[id];
            if flags.contains(VarFlags::DEFINED) && !flags.contains(VarFlags::INVALID) {
                match self.unit.types.kind(ty) {
                    TypeKind::Array(element, None) => {
                        self.unit[id].ty = self.unit.types.array_of(element.qualified(ty.qualifiers()), Some(1))
                    }
                    _ => _ = self.require_complete(ty, span, "this variable"),
                }
            }
        }
        self.warn_about_unit();
        self.define_used_builtins();
    }
}
