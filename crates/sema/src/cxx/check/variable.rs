//! Variables and static members: their first values, and their ends (C++17 6.6, 9.7, 12.2.3.2).

use oxcl_ast::{
    Cast, ExprId, ExprKind, Linkage, Origin, Parent, QualType, Qualifiers, StmtKind, Storage, TypeKind, UnaryOp, Var,
    VarFlags, VarId,
};
use oxcl_base::{AddressSpace, Name, Span};

use super::Form;
use crate::{
    Sema,
    check::Purpose,
    cxx::{class::ClassFlags, parse::SpecifierWords as W},
    parse::{Declarator, Specifiers, Statements, StorageClass},
    scope::{Entity, Horizon, NameKind},
};

impl Sema<'_, '_> {
    /// Declares a variable whose type is known. An `instance` of a variable template has no name to bind.
    pub(in crate::cxx) fn declare_cxx_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_init: bool,
        instance: Option<Origin>,
    ) -> VarId {
        let is_constexpr = specifiers.words.contains(W::CONSTEXPR);
        let is_object = self.unit.types.referent(declarator.ty).is_none();
        let ty = if is_constexpr && is_object { declarator.ty.qualified(Qualifiers::CONST) } else { declarator.ty };
        let declarator = Declarator { ty, ..declarator.clone() };
        if specifiers.words.intersects(W::EXPLICIT | W::MUTABLE | W::FRIEND) {
            error!(self, declarator.span, "a variable cannot be 'explicit', 'mutable' or 'friend'");
        }
        let (scope, is_class) =
            (self.declaring_scope(), self.unit.types.record(self.unit.types.innermost_element(ty)).is_some());
        let in_class = self.scopes[scope].record().is_some() && declarator.cxx.qualifier.is_none();
        let is_inline = specifiers.inline.is_some() || (in_class && is_constexpr);
        if in_class && instance.is_none() {
            let is_fixed = ty.is_const() || ty.space() == Some(AddressSpace::Constant);
            let parent = self.scopes[scope].record().map(|record| self.unit.types[record].origin.parent);
            if let Some(Parent::Function(_)) = parent {
                error!(self, declarator.span, "a class inside a function cannot have a static data member");
            } else if has_init && !is_inline && !is_fixed && !ty.is_error() {
                error!(self, declarator.span, "only a 'const' or 'inline' static member is initialized in its class");
            }
        }
        let is_constructed =
            is_class && ty.space() == Some(AddressSpace::Constant) && specifiers.storage != Some(StorageClass::Extern);
        let mut var = self.describe_variable(
            specifiers,
            &declarator,
            has_init
                || is_constructed
                || (in_class && ty.space() == Some(AddressSpace::Constant))
                || self.unit.types.is_dependent(ty) && ty.space() == Some(AddressSpace::Constant),
        );
        var.flags.set(VarFlags::CONSTEXPR, is_constexpr);
        var.origin = instance.unwrap_or(Origin::within(if var.owner.is_none() && !self.bodies.is_empty() {
            self.parent_of(self.nearest_namespace())
        } else {
            self.current_parent()
        }));
        if let Parent::Record(_) = var.origin.parent {
            var.linkage = Linkage::External;
            var.flags.set(VarFlags::DEFINED, has_init || is_inline || !in_class);
        } else if var.owner.is_none()
            && specifiers.storage.is_none()
            && ty.is_const()
            && !is_inline
            && instance.is_none()
        {
            var.linkage = Linkage::Internal;
        }
        if var.linkage == Linkage::External && var.flags.contains(VarFlags::DEFINED) {
            let is_shared = is_inline || (in_class && has_init) || self.in_template();
            var.linkage = if self.is_in_unnamed_namespace(scope) {
                Linkage::Internal
            } else if is_shared {
                Linkage::Inline
            } else {
                Linkage::External
            };
        }
        let is_plain = var.origin.parent == Parent::File && var.linkage != Linkage::Internal && instance.is_none();
        var.flags.set(
            VarFlags::MANGLED,
            var.storage == Storage::Static
                && !is_plain
                && !(self.cpp.here.is_extern_c && var.owner.is_none() && !in_class),
        );
        if var.storage == Storage::Static && var.owner.is_some() {
            var.origin.ordinal = self.next_ordinal(var.origin.parent, var.name, None);
        }
        match (instance, declarator.cxx.qualifier) {
            (Some(origin), _) => self.enter_instance(var, origin),
            (None, Some(_)) => self.define_declared_variable(var, has_init),
            (None, None) => self.enter_variable(var, has_init),
        }
    }

    /// It is found while its own initialiser is checked.
    fn enter_instance(&mut self, var: Var, origin: Origin) -> VarId {
        let id = self.unit.vars.push_and_get_key(var);
        self.unit.globals.push(id);
        self.cpp.instances.extend(origin.template.map(|template| ((template, origin.arguments), Entity::Var(id))));
        id
    }

    /// `int Class::member = 1;`
    fn define_declared_variable(&mut self, new: Var, has_init: bool) -> VarId {
        let earlier = self
            .scopes
            .bindings_in(self.declaring_scope(), new.name, Horizon::NONE)
            .find(|it| it.kind == NameKind::Ordinary);
        let Some(Entity::Var(id)) = earlier.map(|binding| binding.entity) else {
            error!(self, new.span, "{} is not a static member, nor a variable of this namespace", new.name);
            return self.unit.vars.push_and_get_key(Var { flags: new.flags | VarFlags::INVALID, ..new });
        };
        let old = self.unit[id];
        // A constant that the class initialises may be defined again outside it, to no effect.
        let is_repeat = old.flags.contains(VarFlags::DEFINED) && matches!(old.origin.parent, Parent::Record(_));
        if is_repeat && (!has_init || self.in_template()) {
            return self.unit.vars.push_and_get_key(Var { flags: VarFlags::INVALID, ..new });
        }
        let merged = self.merge_variable(id, new, has_init);
        self.unit[merged].linkage = new.linkage;
        merged
    }

    /// Gives a variable its first value, and arranges for its destruction. The statements go to `out`.
    pub(in crate::cxx) fn initialize_cxx_variable(
        &mut self,
        id: VarId,
        initializer: Option<(Form, &[ExprId])>,
        out: &mut Statements,
    ) {
        let Var { ty, span, flags, storage, .. } = self.unit[id];
        let is_unknown =
            self.unit.types.is_dependent(ty) || initializer.is_some_and(|(_, args)| self.any_dependent(args));
        if is_unknown
            && (ty.is_const()
                || flags.contains(VarFlags::CONSTEXPR)
                || matches!(self.unit.types.kind(ty), TypeKind::Array(_, None)))
        {
            self.unit[id].flags |= VarFlags::DEPENDENT;
        }
        if is_unknown || flags.contains(VarFlags::INVALID) || !flags.contains(VarFlags::DEFINED) {
            return self.cpp.here.temporaries.clear();
        }
        let sized = if initializer.is_some() { self.unit.types.element(ty).unwrap_or(ty) } else { ty };
        if !self.require_complete(sized, span, "this variable") {
            return self.invalidate(id);
        }
        let value = match initializer {
            Some((form, args)) => Some(self.initialize_object(
                ty,
                args,
                form,
                Purpose::Initialize,
                args.first().filter(|_| form == Form::Copy).map_or(span, |&it| self.span_of(it)),
            )),
            // C++ for OpenCL, "Construction, initialization and destruction".
            None if ty.space() == Some(AddressSpace::Local) => None,
            None => self.missing_initializer(id),
        };
        if value.is_some_and(|value| self.is_error(value)) {
            self.cpp.here.temporaries.clear();
            let has_no_use = ty.is_const() || self.unit.types.layout(ty).is_none() || self.is_handle(ty);
            return self.unit[id].flags.set(VarFlags::INVALID, has_no_use);
        }
        if let (Some(value), TypeKind::Array(_, None)) = (value, self.unit.types.kind(ty)) {
            self.unit[id].ty = self.ty(value).with_qualifiers(ty.qualifiers());
        }
        match (storage, value) {
            (Storage::Static, Some(value)) => self.initialize_static(id, value, out),
            (Storage::Static, None) => {}
            _ => return self.initialize_automatic(id, value, out),
        }
        if !self.bodies.is_empty() {
            out.push(self.add_stmt(StmtKind::Declare(id), span));
        }
    }

    fn missing_initializer(&mut self, id: VarId) -> Option<ExprId> {
        let Var { ty, span, name, .. } = self.unit[id];
        let value = self.default_initialize(ty, span);
        let is_fixed = ty.is_const() || ty.space() == Some(AddressSpace::Constant);
        if self.unit.types.referent(ty).is_some()
            || (is_fixed && value.is_none() && !self.has_class_flag(ty, ClassFlags::EMPTY))
        {
            let what = if is_fixed { "constant" } else { "reference" };
            return Some(invalid!(self, span, "the {what} {} must be initialized", name));
        }
        value.or_else(|| is_fixed.then(|| self.prvalue(ExprKind::Zero, ty, span)))
    }

    fn initialize_automatic(&mut self, id: VarId, value: Option<ExprId>, out: &mut Statements) {
        let Var { ty, span, flags, .. } = self.unit[id];
        let mut extended = Vec::new();
        if !self.cpp.here.temporaries.is_empty() {
            value.inspect(|&value| self.extended_temporaries(ty, value, &mut extended));
        }
        let mut actions = Vec::new();
        for path in extended {
            if let Some(ExprKind::Temporary(var)) = path.last().map(|&last| self.unit[last].kind) {
                self.cpp.here.temporaries.retain(|&other| other != var);
                actions.extend(self.unit[var].cleanup.take());
            }
        }
        if let Some(value) = value {
            let value = self.full_expression(value);
            self.unit[id].init = Some(value);
            if flags.contains(VarFlags::CONSTEXPR) && !self.in_pattern() {
                match self.evaluate_variable(id, value) {
                    Ok(data) if self.unit[data].pointers.is_empty() => {
                        self.unit[id].init = Some(self.constant_expression(data, ty, span))
                    }
                    Ok(_) => {}
                    Err(failure) => {
                        self.refuse_non_constant(value, "the initializer of a constexpr variable", failure);
                        self.invalidate(id);
                    }
                }
            } else if matches!(self.unit[value].kind, ExprKind::Aggregate(_))
                && !self.has_class_flag(ty, ClassFlags::INHERITED)
            {
                self.set_initial_value(id, value, None);
            }
        }
        actions.extend(self.destruction(ty, span, &|this| this.lvalue(ExprKind::Var(id), this.unit[id].ty, span)));
        if (value.is_some() || !actions.is_empty()) && !self.bodies.is_empty() {
            self.body().enter_region(span, "the scope of an initialized variable");
        }
        out.push(self.add_stmt(StmtKind::Declare(id), span));
        out.extend(actions.into_iter().map(|action| self.add_stmt(StmtKind::Defer(action), span)));
    }

    fn initialize_static(&mut self, id: VarId, value: ExprId, out: &mut Statements) {
        let Var { ty, span, flags, owner, .. } = self.unit[id];
        if self.is_handle(ty) {
            return self.set_initial_value(id, value, None);
        }
        let mut extended = Vec::new();
        self.extended_temporaries(ty, value, &mut extended);
        extended.into_iter().for_each(|path| self.make_static(&path, id, out));
        let value = self.full_expression(value);
        if self.has_mutable_member(ty) {
            self.unit[id].flags |= VarFlags::DYNAMIC;
        }
        match self.evaluate_variable(id, value) {
            Ok(data) => return self.unit[id].init = Some(self.prvalue(ExprKind::Constant(data), ty, span)),
            Err(_) if self.in_pattern() => return,
            Err(failure)
                if flags.contains(VarFlags::CONSTEXPR)
                    || ty.space() == Some(AddressSpace::Constant)
                    || self.is_in_class_constant(id) =>
            {
                self.refuse_non_constant(value, "this initializer", failure);
                return self.invalidate(id);
            }
            Err(_) => self.unit[id].flags |= VarFlags::DYNAMIC,
        }
        let target = self.lvalue(ExprKind::Var(id), self.unit[id].ty, span);
        let statement = self.initialization(target, value);
        if owner.is_none() {
            return self.cpp.startup.push(statement);
        }
        // Work-items may race here: the language promises nothing, as `__cpp_threadsafe_static_init` is not defined.
        let guard = Var {
            owner,
            ..Var::new(self.intern("guard"), span, QualType::BOOL.in_space(AddressSpace::Global), Storage::Static)
        };
        let (flag_type, guard) = (guard.ty, self.unit.vars.push_and_get_key(guard));
        let [tested, target] = [(); 2].map(|()| self.lvalue(ExprKind::Var(guard), flag_type, span));
        let (done, yes) = (self.rvalue(tested), self.int_literal(1, QualType::BOOL, span));
        let (condition, mark) =
            (self.prvalue(ExprKind::Unary(UnaryOp::Not, done), QualType::BOOL, span), self.initialization(target, yes));
        let both = self.unit.stmt_lists.add([statement, mark]);
        let then = self.add_stmt(StmtKind::Block(both), span);
        out.push(self.add_stmt(StmtKind::If { condition, then, otherwise: None }, span));
    }

    fn is_in_class_constant(&self, id: VarId) -> bool {
        let var = &self.unit[id];
        matches!(var.origin.parent, Parent::Record(record) if self.unit.types[record].layout.is_none())
            && var.ty.is_const()
            && self.unit.types.is_integer(var.ty)
    }

    /// Turns a temporary that a static reference keeps alive into a static object. `path` leads from a pointer to it.
    fn make_static(&mut self, path: &[ExprId], holder: VarId, out: &mut Statements) {
        let Some(ExprKind::Temporary(var)) = path.last().map(|&last| self.unit[last].kind) else { return };
        for &node in path.iter().rev() {
            let expr = self.unit[node];
            match (expr.kind, self.unit.types.pointee(expr.ty)) {
                (ExprKind::Cast(Cast::Pointer, _), _) => break,
                (_, Some(pointee)) if !expr.is_place() => {
                    self.unit[node].ty = self.unit.types.pointer_to(pointee.in_space(AddressSpace::Global))
                }
                _ => self.unit[node].ty = expr.ty.in_space(AddressSpace::Global),
            }
        }
        self.cpp.here.temporaries.retain(|&other| other != var);
        let Var { name, owner, flags, .. } = self.unit[holder];
        let name: Name = self.intern(&format!("{}.temporary", self.session.names.text(name)));
        let old = self.unit[var];
        let ty = old.ty.in_space(AddressSpace::Global).qualified(if flags.contains(VarFlags::CONSTEXPR) {
            Qualifiers::CONST
        } else {
            Qualifiers::NONE
        });
        self.unit[var] = Var {
            name,
            ty,
            owner,
            storage: Storage::Static,
            init: None,
            cleanup: None,
            flags: old.flags | (flags & VarFlags::CONSTEXPR),
            ..old
        };
        self.unit[path[path.len() - 1]].kind = ExprKind::Var(var);
        old.init.inspect(|&value| self.initialize_static(var, value, out));
    }

    /// A variable that the checker makes, of a type that may have a placeholder.
    pub(in crate::cxx) fn declare_hidden(
        &mut self,
        ty: QualType,
        initializer: Option<(Form, &[ExprId])>,
        span: Span,
        out: &mut Statements,
    ) -> VarId {
        let (form, args) = initializer.unwrap_or((Form::Direct, &[]));
        let ty = if self.has_placeholder(ty) { self.deduce_placeholder(ty, args, form, span) } else { ty };
        let (owner, storage, space) = match self.body_function() {
            Some(function) => (Some(function), Storage::Automatic, AddressSpace::Private),
            None => (None, Storage::Static, ty.space().unwrap_or(AddressSpace::Global)),
        };
        let id =
            self.unit.vars.push_and_get_key(Var { owner, ..Var::new(Name::EMPTY, span, ty.in_space(space), storage) });
        self.unit[id].flags.set(VarFlags::INVALID, ty.is_error());
        match args {
            &[array]
                if self.unit.types.element(ty).is_some()
                    && self.unit.types.same(ty, self.ty(array))
                    && storage == Storage::Automatic =>
            {
                let value = self.copied_array(array, span);
                self.initialize_automatic(id, Some(value), out);
            }
            _ => self.initialize_cxx_variable(id, initializer, out),
        }
        id
    }
}
