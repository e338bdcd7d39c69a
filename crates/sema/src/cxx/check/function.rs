//! Declaring functions, methods and function templates (C++17 10, 12.2.1, 16.2, 17.5.6).

use oxcl_ast::{
    Argument, Function, FunctionFlags as F, FunctionId, Linkage, Origin, Parent, QualType, RecordId, Role, Signature,
    Storage, TemplateId, TypeKind, Var, VarId,
};
use oxcl_base::{AddressSpace, Span};
use smallvec::SmallVec;

use crate::{
    Sema,
    cxx::{
        access::Friend,
        class::{Special, Status},
        lookup::{Qualifier, Wanted},
        parse::{Intro, SpecifierWords as W},
        replay::SavedId,
        template::TemplateKind,
    },
    parse::{Declarator, Specifiers, StorageClass},
    scope::{Entity, Horizon, NameKind, ScopeId, ScopeKind},
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        const EXPLICIT = 1 << 0;
        const DELETED = 1 << 1;
        const DEFAULTED = 1 << 2;
        /// Defaulted outside its class, so it is not trivial.
        const DEFAULTED_LATE = 1 << 3;
        const IMPLICIT = 1 << 4;
        /// Its body is checked only if it is used.
        const TEMPLATED = 1 << 5;
        /// An explicit specialisation, which no template's definition replaces.
        const SPECIALIZED = 1 << 6;
        const WANTED = 1 << 7;
        /// Some declaration of it is a definition.
        const HAS_BODY = 1 << 8;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Noexcept {
    #[default]
    No,
    Yes,
    /// It is if all that it calls is.
    Implicit,
    /// A condition that nothing has asked about yet.
    Later(SavedId),
}

#[derive(Default)]
pub(crate) struct FunctionInfo {
    pub traits: Traits,
    pub special: Option<Special>,
    pub status: Option<Status>,
    /// The base's constructor that this one forwards to.
    pub inherits: Option<FunctionId>,
    pub noexcept: Noexcept,
    /// By parameter, not counting `this`.
    pub defaults: Vec<Option<SavedId>>,
    /// A body that is still to be checked.
    pub body: Option<SavedId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    /// For a template, its prototype.
    pub function: FunctionId,
    pub template: Option<TemplateId>,
}

impl Sema<'_, '_> {
    #[inline]
    pub(in crate::cxx) fn info(&self, id: FunctionId) -> &FunctionInfo {
        self.cpp.functions.get(&id).unwrap_or(&self.cpp.plain_function)
    }

    pub(in crate::cxx) fn info_mut(&mut self, id: FunctionId) -> &mut FunctionInfo {
        self.cpp.functions.entry(id).or_default()
    }

    pub(in crate::cxx) fn declared_signature(&self, id: FunctionId) -> Option<Signature> {
        self.unit.types.signature(self.unit[id].declared)
    }

    pub(in crate::cxx) fn required_arguments(&self, id: FunctionId) -> usize {
        let (types, defaults) = (&self.unit.types, &self.info(id).defaults);
        let params = self.declared_signature(id).map_or(&[][..], |signature| types.list(signature.params));
        let is_required = |&(index, &param): &(usize, &QualType)| {
            defaults.get(index).is_none_or(Option::is_none) && types.expansion_pattern(Argument::Type(param)).is_none()
        };
        params.iter().enumerate().filter(is_required).count()
    }

    /// As a message shows it: `ns::Class<int>::method`.
    pub(in crate::cxx) fn function_name(&self, id: FunctionId) -> String {
        let (function, types, names) = (&self.unit[id], &self.unit.types, &self.session.names);
        let class =
            if let Parent::Record(record) = function.origin.parent { types[record].name } else { function.name };
        let own = match function.role {
            Role::Constructor => names.text(class).into_owned(),
            Role::Destructor => format!("~{}", names.text(class)),
            Role::Conversion => format!("operator {}", self.spell(self.result_type(id))),
            Role::Free | Role::Method => names.text(function.name).into_owned(),
        };
        types.qualified_name(&own, function.origin, names)
    }

    /// `this` is in the default address space unless the method names another.
    pub(in crate::cxx) fn with_default_receiver(&mut self, ty: QualType, role: Role) -> QualType {
        match self.unit.types.signature(ty) {
            Some(mut signature) if role != Role::Free && signature.receiver.qualifiers.space().is_none() => {
                signature.receiver.qualifiers =
                    signature.receiver.qualifiers.with_space(self.features.default_pointee_space());
                self.unit.types.intern(TypeKind::Function(signature))
            }
            _ => ty,
        }
    }

    /// Whether a declarator of type `ty` declares `id` again, apart from its result.
    pub(in crate::cxx) fn is_same_signature(&mut self, id: FunctionId, ty: QualType) -> bool {
        let ty = self.with_default_receiver(ty, self.unit[id].role);
        let types = &self.unit.types;
        let [old, new] = [self.unit[id].declared, ty].map(|ty| types.signature(types.canonical(ty)));
        old.zip(new).is_some_and(|(old, new)| {
            (old.params, old.variadic, old.receiver) == (new.params, new.variadic, new.receiver)
                && (self.unit[id].role != Role::Conversion || old.result == new.result)
        })
    }

    /// Adds a function, and gives it the type that has `this` first.
    pub(in crate::cxx) fn add_function(&mut self, function: Function) -> FunctionId {
        let id = self.unit.functions.push_and_get_key(function);
        if let Some(signature) = self.declared_signature(id) {
            self.set_result(id, signature.result);
        }
        id
    }

    pub(in crate::cxx) fn set_result(&mut self, id: FunctionId, result: QualType) {
        let Some(signature) = self.declared_signature(id) else { return };
        let mut params = SmallVec::<[QualType; 8]>::from_slice(self.unit.types.list(signature.params));
        if let (Parent::Record(record), true) = (self.unit[id].origin.parent, self.unit[id].role != Role::Free) {
            let object = self.class_type(record).with_qualifiers(signature.receiver.qualifiers);
            params.insert(0, self.unit.types.pointer_to(object));
        }
        self.unit[id].ty = self.unit.types.function(result.unqualified(), &params, signature.variadic);
    }

    pub(in crate::cxx) fn attach_parameters(&mut self, id: FunctionId, params: &[VarId]) {
        let types = &self.unit.types;
        let first =
            types.signature(self.unit[id].ty).and_then(|signature| types.list(signature.params).first().copied());
        let this = (self.unit[id].role != Role::Free).then(|| {
            let ty = first.unwrap_or(QualType::ERROR).in_space(AddressSpace::Private);
            self.unit.vars.push_and_get_key(Var::new(self.cpp.words.this, self.unit[id].span, ty, Storage::Parameter))
        });
        self.unit[id].params = self.unit.var_lists.add(this.into_iter().chain(params.iter().copied()));
    }

    /// Takes the default arguments and the `noexcept` of one declaration, and perhaps its parameters.
    pub(in crate::cxx) fn adopt_declarator(&mut self, id: FunctionId, declarator: &Declarator, takes_parameters: bool) {
        let params = self.unit[declarator.params.unwrap_or_default()].to_vec();
        for (index, &param) in params.iter().enumerate() {
            if let Some(saved) = self.cpp.default_arguments.remove(&param) {
                let defaults = &mut self.info_mut(id).defaults;
                defaults.resize(params.len(), None);
                if defaults[index].replace(saved).is_some() {
                    error!(self, self.unit[param].span, "this parameter already has a default argument");
                }
            }
        }
        if let Some(noexcept) = declarator.cxx.function.noexcept {
            self.info_mut(id).noexcept = noexcept;
        } else if self.unit[id].role == Role::Destructor {
            self.info_mut(id).noexcept = Noexcept::Yes;
        }
        if takes_parameters {
            self.attach_parameters(id, &params);
        }
    }

    /// What one declaration says about a function that belongs to `scope`.
    pub(in crate::cxx) fn describe_cxx_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        scope: ScopeId,
    ) -> Function {
        let mut function = self.describe_function(specifiers, declarator);
        let (parent, is_static) = (self.parent_of(scope), specifiers.storage == Some(StorageClass::Static));
        let is_member = matches!(parent, Parent::Record(_));
        let name = self.session.names.bytes(function.name);
        let is_allocation = name.starts_with(b"operator new") || name.starts_with(b"operator delete");
        function.role = match declarator.cxx.role {
            Role::Free if is_member && !is_static && !is_allocation => Role::Method,
            role => role,
        };
        function.origin = Origin::within(parent);
        function.flags.set(F::CONSTEXPR, specifiers.words.contains(W::CONSTEXPR));
        let has_c_linkage = function.is_kernel() || (self.cpp.here.is_extern_c && !is_member && !is_static);
        function.flags.set(F::OVERLOADABLE, !has_c_linkage || function.flags.contains(F::OVERLOADABLE));
        function.linkage = match () {
            () if is_static && !is_member => Linkage::Internal,
            () if has_c_linkage && (function.is_kernel() || specifiers.inline.is_none()) => Linkage::External,
            () if self.is_in_unnamed_namespace(scope) => Linkage::Internal,
            () if specifiers.inline.is_some() || function.flags.contains(F::CONSTEXPR) => Linkage::Inline,
            () if self.in_template() => Linkage::Inline,
            () => Linkage::External,
        };
        function.declared = self.with_default_receiver(function.declared, function.role);
        function
    }

    pub(in crate::cxx) fn is_in_unnamed_namespace(&self, scope: ScopeId) -> bool {
        self.scopes.outwards(scope).any(
            |id| matches!(self.scopes[id].owner, Some(Parent::Namespace(it)) if self.unit.types[it].name.is_empty()),
        )
    }

    /// `befriender` is the class whose friend it is. `None` after an error.
    pub(in crate::cxx) fn declare_cxx_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        intro: Intro,
        befriender: Option<RecordId>,
    ) -> Option<Declared> {
        let (written_in, is_qualified) = (self.declaring_scope(), declarator.cxx.qualifier.is_some());
        let is_local =
            !matches!(self.scopes[written_in].kind, ScopeKind::File | ScopeKind::Namespace | ScopeKind::Class);
        let scope = match declarator.cxx.qualifier {
            Some(Qualifier::Namespace(scope)) => scope,
            None if is_local || befriender.is_some() => self.nearest_namespace(),
            _ => written_in,
        };
        let function = self.describe_cxx_function(specifiers, declarator, scope);
        if !self.check_cxx_function(&function, specifiers, declarator, intro) {
            return None;
        }
        let names_instance =
            declarator.cxx.arguments.is_some() || matches!(intro, Intro::Specialization | Intro::Instantiation);
        let earlier = match names_instance {
            true => Some(self.instance_named(scope, declarator, intro)?),
            false => self.earlier_cxx_function(scope, &function, declarator, intro).ok()?,
        };
        let declared = match earlier {
            Some(earlier) => self.merge_cxx_function(earlier, function, declarator, intro)?,
            None if is_qualified => {
                error!(self, declarator.span, "this matches no declaration in its class or namespace")
                    .help("its parameters and qualifiers must be the same");
                return None;
            }
            None => self.first_declaration(function, specifiers, declarator, intro),
        };
        let entity = declared.template.map_or(Entity::Function(declared.function), Entity::Template);
        if !names_instance && !is_qualified {
            self.bind_function(scope, declarator, entity, befriender.is_some() || is_local);
        }
        if is_local {
            self.bind(NameKind::Ordinary, declarator.name, declarator.span, entity);
        }
        if let Some(record) = befriender {
            let class = self.class_mut(record);
            class.friends.push(declared.template.map_or(Friend::Function(declared.function), Friend::Template));
            class.friend_functions.extend((!names_instance).then_some((declarator.name, entity)));
        }
        self.check_function(declared.function, specifiers, declarator);
        self.watch_function(declared.function, specifiers, declarator, earlier.is_none());
        Some(declared)
    }

    fn bind_function(&mut self, scope: ScopeId, declarator: &Declarator, entity: Entity, is_hidden: bool) {
        let mut bindings = self.scopes.bindings_in(scope, declarator.name, Horizon::NONE);
        if !bindings.any(|it| it.entity == entity && (is_hidden || it.kind == NameKind::Ordinary)) {
            drop(bindings);
            let kind = if is_hidden { NameKind::Friend } else { NameKind::Ordinary };
            self.scopes.declare_in(scope, kind, declarator.name, declarator.span, entity);
        }
    }

    fn first_declaration(
        &mut self,
        function: Function,
        specifiers: &Specifiers,
        declarator: &Declarator,
        intro: Intro,
    ) -> Declared {
        let Function { name, span, origin, flags, declared, .. } = function;
        let id = self.add_function(function);
        self.adopt_declarator(id, declarator, true);
        let is_templated = self.in_template();
        let traits = &mut self.info_mut(id).traits;
        traits.set(Traits::EXPLICIT, specifiers.words.contains(W::EXPLICIT));
        traits.set(Traits::TEMPLATED, is_templated);
        if !flags.contains(F::OVERLOADABLE) {
            self.cpp.c_functions.insert(name, id);
        }
        let Intro::Head(head, start) = intro else {
            self.info_mut(id).special = self.classify_special(id);
            return Declared { function: id, template: None };
        };
        let template = self.new_template(TemplateKind::Function, head, name, span, origin.parent);
        self.unit.types[template].pattern = self.unit.types.canonical(declared);
        let source = self.source(head, start);
        let info = &mut self.cpp.templates[template];
        (info.declaration, info.prototype) = (Some(source), Some(id));
        Declared { function: id, template: Some(template) }
    }

    /// The function or template that a declaration declares again. Fails if the name means something else.
    fn earlier_cxx_function(
        &mut self,
        scope: ScopeId,
        new: &Function,
        declarator: &Declarator,
        intro: Intro,
    ) -> Result<Option<Declared>, ()> {
        let bindings = self.scopes.bindings_in(scope, new.name, Horizon::NONE).filter(|it| it.kind != NameKind::Tag);
        let bindings: SmallVec<[(Entity, Span); 4]> = bindings.map(|it| (it.entity, it.span)).collect();
        for (entity, at) in bindings {
            let declared = match (entity, intro) {
                (Entity::Function(_), Intro::Head(..)) => continue,
                (Entity::Function(function), _) => Declared { function, template: None },
                (Entity::Template(id), _) if let Some(function) = self.cpp.templates[id].prototype => {
                    let result = |ty| self.unit.types.signature(self.unit.types.canonical(ty)).map(|it| it.result);
                    let is_alike = matches!(intro, Intro::Head(head, _) if self.has_same_parameters(id, head));
                    if !is_alike || result(self.unit[function].declared) != result(declarator.ty) {
                        continue;
                    }
                    Declared { function, template: Some(id) }
                }
                _ => {
                    self.redefinition(new.name, new.span, at, " as a different kind of thing");
                    return Err(());
                }
            };
            // What a using-declaration brought in is hidden, not declared again.
            if self.unit[declared.function].origin.parent == new.origin.parent
                && self.is_same_signature(declared.function, declarator.ty)
            {
                return Ok(Some(declared));
            }
        }
        match self.cpp.c_functions.get(&new.name).copied().filter(|_| !new.flags.contains(F::OVERLOADABLE)) {
            Some(function) if self.is_same_signature(function, declarator.ty) => {
                Ok(Some(Declared { function, template: None }))
            }
            Some(other) => {
                let what = if new.is_kernel() { "a kernel" } else { "a function with C linkage" };
                let earlier = self.unit[other].span;
                error!(self, new.span, "{what} cannot be overloaded").note(earlier, "the other one is here");
                Err(())
            }
            None => Ok(None),
        }
    }

    /// The member or the instance that a specialisation, an instantiation or a friend declaration names.
    fn instance_named(&mut self, scope: ScopeId, declarator: &Declarator, intro: Intro) -> Option<Declared> {
        let Declarator { name, span, ty, .. } = *declarator;
        if let Intro::Head(..) = intro {
            error!(self, span, "a function template cannot be partially specialized").help("overload it instead");
            return None;
        }
        let members = match self.scopes[scope].record() {
            Some(record) => self.own_members(record, name, Wanted::Anything),
            None => self.lookup_qualified(Qualifier::Namespace(scope), name, Wanted::Anything).members,
        };
        let mut fitting = Vec::new();
        for member in members {
            match member.entity {
                Entity::Function(function)
                    if member.class.is_some()
                        && declarator.cxx.arguments.is_none()
                        && self.is_same_signature(function, ty) =>
                {
                    return Some(Declared { function, template: None });
                }
                Entity::Template(id) if self.is_overloadable(member.entity) => {
                    fitting.extend(
                        self.deduce_declared(id, declarator.cxx.arguments, ty, span).map(|function| (id, function)),
                    );
                }
                _ => {}
            }
        }
        let best = self.most_specialized(&fitting, |this, a, b| this.order_templates(a.0, b.0, usize::MAX - 1).is_le());
        if best.is_none() {
            let how = if fitting.is_empty() { "no template" } else { "more than one template" };
            error!(self, span, "{how} called {} has an instance of this type", name);
        }
        best.map(|(_, function)| Declared { function, template: None })
    }

    fn merge_cxx_function(
        &mut self,
        earlier: Declared,
        new: Function,
        declarator: &Declarator,
        intro: Intro,
    ) -> Option<Declared> {
        let (id, types) = (earlier.function, &self.unit.types);
        let result = |ty| types.signature(types.canonical(ty)).map(|it| it.result);
        let (old, in_class) = (&self.unit[id], self.declaring_class());
        let is_instance = old.origin.template.is_some();
        let problem = match () {
            () if result(old.declared) != result(new.declared) => {
                text!(self, " with type {}, where it was {}", new.declared, old.declared)
            }
            () if declarator.cxx.qualifier.is_none()
                && !is_instance
                && in_class.is_some_and(|it| old.origin.parent == Parent::Record(it)) =>
            {
                " in its class".to_owned()
            }
            () if new.linkage == Linkage::Internal && old.linkage == Linkage::External => " as static".to_owned(),
            () if (old.flags ^ new.flags).contains(F::CONSTEXPR) && !is_instance && intro != Intro::Instantiation => {
                ": all its declarations or none must be 'constexpr'".to_owned()
            }
            () if intro == Intro::Specialization && old.flags.contains(F::DEFINED) => {
                ", after it has been instantiated".to_owned()
            }
            () => {
                let old = &mut self.unit.functions[id];
                old.flags |= new.flags - F::OVERLOADABLE;
                old.symbol = old.symbol.or(new.symbol);
                old.attributes.retain(|kept| !new.attributes.contains(kept));
                old.attributes.extend(new.attributes);
                if old.linkage == Linkage::External
                    || (intro == Intro::Specialization && old.linkage == Linkage::Inline)
                {
                    old.linkage = if old.is_kernel() { Linkage::External } else { new.linkage };
                }
                if intro == Intro::Specialization {
                    let info = self.info_mut(id);
                    info.traits = (info.traits & Traits::EXPLICIT) | Traits::SPECIALIZED;
                    info.body = None;
                }
                self.adopt_declarator(id, declarator, false);
                if let (Some(template), Intro::Head(head, _)) = (earlier.template, intro) {
                    self.adopt_defaults(template, head);
                }
                return Some(earlier);
            }
        };
        let (name, at) = (self.function_name(id), self.unit[id].span);
        error!(self, new.span, "'{name}' is declared again{problem}").note(at, "the earlier declaration is here");
        None
    }
}
