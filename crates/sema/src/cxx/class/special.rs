//! The special members that a class gets without asking (C++17 15.1, 15.4, 15.8).
//!
//! They are declared when lookup first wants them. Whether one is deleted, trivial or `noexcept` is learnt by
//! building its body with errors trapped, and looking at what came out.

use oxcl_ast::{
    ExprKind, Function, FunctionFlags, FunctionId, Linkage, Node, Origin, Parent, QualType, Qualifiers, Receiver,
    RecordId, Reference, Role, Signature, Storage, TypeKind, Var,
};
use oxcl_base::{AddressSpace, Name, Span};

use super::ClassFlags as C;
use crate::{
    Sema,
    cxx::{
        check::{Noexcept, Traits},
        lookup::Wanted,
    },
    scope::{Entity, NameKind, Visibility},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Special {
    Default,
    Copy,
    Move,
    CopyAssign,
    MoveAssign,
    Destroy,
}

/// What a defaulted function turned out to be.
#[derive(Clone, Copy, Default)]
pub(crate) struct Status {
    pub is_deleted: bool,
    pub is_trivial: bool,
    pub is_noexcept: bool,
}

impl Sema<'_, '_> {
    /// Which special member a function is, if any.
    pub(in crate::cxx) fn classify_special(&self, id: FunctionId) -> Option<Special> {
        let (function, types) = (&self.unit[id], &self.unit.types);
        let Parent::Record(record) = function.origin.parent else { return None };
        let params = types.list(types.signature(function.declared)?.params);
        let required = self.required_arguments(id);
        let own = params.first().and_then(|&first| match types.kind(first) {
            TypeKind::Reference(referent, kind) if types.record(referent) == Some(record) => Some(kind),
            TypeKind::Record(value) if value == record => Some(Reference::LValue),
            _ => None,
        });
        match (function.role, own) {
            (Role::Destructor, _) => Some(Special::Destroy),
            (Role::Constructor, Some(Reference::LValue)) if required <= 1 => Some(Special::Copy),
            (Role::Constructor, Some(Reference::RValue)) if required <= 1 => Some(Special::Move),
            (Role::Constructor, _) if required == 0 => Some(Special::Default),
            _ if function.name != self.cpp.words.assignment => None,
            (_, own) => {
                own.map(|kind| if kind == Reference::LValue { Special::CopyAssign } else { Special::MoveAssign })
            }
        }
    }

    /// Declares the implicit members that go by `name`, once the class is complete.
    #[inline]
    pub(in crate::cxx) fn declare_implicit_members(&mut self, record: RecordId, name: Name) {
        let words = &self.cpp.words;
        let flag = match name {
            _ if name == words.constructor => C::CONSTRUCTORS_DECLARED,
            _ if name == words.assignment => C::ASSIGNMENTS_DECLARED,
            _ if name == words.destructor => C::DESTRUCTOR_DECLARED,
            _ => return,
        };
        if !self.class(record).flags.contains(flag) && self.unit.types[record].layout.is_some() {
            self.class_mut(record).flags |= flag;
            self.declare_missing(record, flag);
        }
    }

    fn declare_missing(&mut self, record: RecordId, which: C) {
        let scope = match self.class(record).scope {
            Some(scope) => scope,
            None => self.scope_for_library_record(record),
        };
        let words = &self.cpp.words;
        let own =
            |name| self.scopes.bindings_in(scope, name, crate::scope::Horizon::NONE).map(|binding| binding.entity);
        let has_constructor = own(words.constructor).next().is_some();
        let declared: Vec<Special> = [words.constructor, words.assignment, words.destructor]
            .into_iter()
            .flat_map(own)
            .filter_map(|entity| if let Entity::Function(id) = entity { Some(id) } else { None })
            .filter(|&id| {
                !self.info(id).traits.contains(Traits::IMPLICIT)
                    && self.unit[id].origin.parent == Parent::Record(record)
            })
            .filter_map(|id| self.info(id).special)
            .collect();
        let is_lambda = self.unit.types[record].lambda.is_some();
        let moves = declared.contains(&Special::Move) || declared.contains(&Special::MoveAssign);
        let may_move = declared.iter().all(|&special| special == Special::Default);
        let wanted: &[(Special, bool, bool)] = match which {
            C::CONSTRUCTORS_DECLARED => &[
                (Special::Default, !has_constructor, is_lambda),
                (Special::Copy, true, moves),
                (Special::Move, may_move, false),
            ],
            C::ASSIGNMENTS_DECLARED => {
                &[(Special::CopyAssign, true, moves || is_lambda), (Special::MoveAssign, may_move && !is_lambda, false)]
            }
            _ => &[(Special::Destroy, true, false)],
        };
        for &(special, is_wanted, is_deleted) in wanted {
            if is_wanted && !declared.contains(&special) {
                let (name, id) = self.implicit_member(record, special);
                self.info_mut(id).traits.set(Traits::DELETED, is_deleted);
                let visibility = std::mem::replace(&mut self.scopes[scope].visibility, Visibility::Public);
                self.scopes.declare_in(scope, NameKind::Ordinary, name, self.unit[id].span, Entity::Function(id));
                self.scopes[scope].visibility = visibility;
            }
        }
    }

    fn scope_for_library_record(&mut self, record: RecordId) -> crate::scope::ScopeId {
        self.apart(|this| {
            this.scopes.leave_to(crate::scope::Scopes::FILE);
            this.open_class(record, false);
            for field in this.unit.types[record].fields.clone() {
                this.bind_field(field, &Entity::Field);
            }
            this.scopes.current()
        })
    }

    fn implicit_member(&mut self, record: RecordId, special: Special) -> (Name, FunctionId) {
        let class = self.class_type(record).in_space(self.features.default_pointee_space());
        let (words, types) = (&self.cpp.words, &mut self.unit.types);
        let (name, role) = match special {
            Special::Default | Special::Copy | Special::Move => (words.constructor, Role::Constructor),
            Special::CopyAssign | Special::MoveAssign => (words.assignment, Role::Method),
            Special::Destroy => (words.destructor, Role::Destructor),
        };
        let result = if role == Role::Method {
            types.intern(TypeKind::Reference(class, Reference::LValue))
        } else {
            QualType::VOID
        };
        let param = match special {
            Special::Copy | Special::CopyAssign => {
                Some(TypeKind::Reference(class.qualified(Qualifiers::CONST), Reference::LValue))
            }
            Special::Move | Special::MoveAssign => Some(TypeKind::Reference(class, Reference::RValue)),
            Special::Default | Special::Destroy => None,
        };
        let param = param.map(|kind| types.intern(kind));
        let id = self.synthesized_member(record, name, role, result, param.as_slice());
        self.info_mut(id).special = Some(special);
        (name, id)
    }

    /// A member whose body the checker makes.
    fn synthesized_member(
        &mut self,
        record: RecordId,
        name: Name,
        role: Role,
        result: QualType,
        params: &[QualType],
    ) -> FunctionId {
        let span = self.unit.types[record].span;
        let qualifiers = Qualifiers::NONE.with_space(self.features.default_pointee_space());
        let receiver = Receiver { qualifiers, reference: None };
        let signature = Signature { result, params: self.unit.types.intern_list(params), variadic: false, receiver };
        let declared = self.unit.types.intern(TypeKind::Function(signature));
        let flags = FunctionFlags::OVERLOADABLE | FunctionFlags::INLINE_HINT | FunctionFlags::CONSTEXPR;
        let function = Function::new(name, span, declared, Linkage::Inline, flags);
        let id = self.add_function(Function { role, origin: Origin::within(Parent::Record(record)), ..function });
        let vars =
            params.iter().map(|ty| Var::new(Name::EMPTY, span, ty.in_space(AddressSpace::Private), Storage::Parameter));
        let vars: Vec<_> = vars.map(|var| self.unit.vars.push_and_get_key(var)).collect();
        self.attach_parameters(id, &vars);
        let info = self.info_mut(id);
        (info.traits, info.noexcept) = (Traits::DEFAULTED | Traits::IMPLICIT, Noexcept::Implicit);
        id
    }

    /// The constructor that `record` makes from one of a base.
    pub(in crate::cxx) fn inherited_constructor(&mut self, record: RecordId, base: FunctionId) -> FunctionId {
        if let Some(&known) = self.cpp.inherited.get(&(record, base)) {
            return known;
        }
        let types = &self.unit.types;
        let params =
            types.signature(self.unit[base].declared).map(|it| types.list(it.params).to_vec()).unwrap_or_default();
        let id =
            self.synthesized_member(record, self.cpp.words.constructor, Role::Constructor, QualType::VOID, &params);
        if let oxcl_ast::Parent::Record(owner) = self.unit[base].origin.parent {
            self.unit[id].inherited_from = Some(owner);
        }
        let defaults = self.info(base).defaults.clone();
        let info = self.info_mut(id);
        (info.inherits, info.defaults) = (Some(base), defaults);
        self.cpp.inherited.insert((record, base), id);
        id
    }

    pub(in crate::cxx) fn status(&mut self, id: FunctionId) -> Status {
        let info = self.info(id);
        if let Some(status) = info.status {
            return status;
        }
        if !info.traits.contains(Traits::DEFAULTED) || info.traits.contains(Traits::DELETED) {
            return Status { is_deleted: info.traits.contains(Traits::DELETED), ..Status::default() };
        }
        self.info_mut(id).status = Some(Status::default());
        let body = self.apart(|this| this.trapping(|this| this.unevaluated(|this| this.memberwise_body(id))));
        let status = match body {
            Ok(Some((statements, is_plain))) => {
                let calls: Vec<_> = statements.iter().flat_map(|&stmt| self.calls_in(Node::Stmt(stmt))).collect();
                let is_noexcept = calls.iter().all(|&callee| self.is_noexcept(callee));
                Status { is_deleted: false, is_trivial: is_plain && calls.is_empty(), is_noexcept }
            }
            _ => Status { is_deleted: true, ..Status::default() },
        };
        let status = match self.info(id).traits.contains(Traits::DEFAULTED_LATE) {
            true => Status { is_trivial: false, ..status },
            false => status,
        };
        self.info_mut(id).status = Some(status);
        status
    }

    /// The functions that evaluating a node may call.
    pub(in crate::cxx) fn calls_in(&self, node: Node) -> Vec<FunctionId> {
        let (mut calls, mut stack) = (Vec::new(), vec![node]);
        while let Some(node) = stack.pop() {
            if let Node::Expr(expr) = node
                && let ExprKind::Call { function, .. } | ExprKind::Construct { function, .. } = self.unit[expr].kind
            {
                calls.push(function);
            }
            self.unit.for_each_child(node, |child| stack.push(child));
        }
        calls
    }

    /// The functions of one special kind that a class has.
    pub(in crate::cxx) fn special_members(&mut self, record: RecordId, special: Special) -> Vec<FunctionId> {
        let words = &self.cpp.words;
        let name = match special {
            Special::Default | Special::Copy | Special::Move => words.constructor,
            Special::CopyAssign | Special::MoveAssign => words.assignment,
            Special::Destroy => words.destructor,
        };
        let members = self.own_members(record, name, Wanted::Anything).into_iter();
        let functions =
            members.filter_map(|member| if let Entity::Function(id) = member.entity { Some(id) } else { None });
        functions.filter(|&id| self.info(id).special == Some(special)).collect()
    }

    /// Reports the use of a deleted function.
    pub(in crate::cxx) fn is_usable(&mut self, id: FunctionId, span: Span) -> bool {
        if !self.status(id).is_deleted {
            return true;
        }
        let (name, declared) = (self.function_name(id), self.unit[id].span);
        let why = match self.info(id).traits {
            traits if traits.contains(Traits::IMPLICIT | Traits::DELETED) => {
                "the class declares a move, or is a lambda"
            }
            traits if traits.contains(Traits::DELETED) => "it is deleted here",
            _ => "a base or a field of this class cannot do its part",
        };
        error!(self, span, "'{name}' is deleted").note(declared, why);
        false
    }
}
