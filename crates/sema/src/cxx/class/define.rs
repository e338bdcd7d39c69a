//! Defining a class: its bases and fields, and what follows from them once it is complete (C++17 12, 13).

use std::mem;

use oxcl_ast::{FieldId, Origin, Parent, QualType, RecordId, Reference, TypeKind};
use oxcl_base::{Name, Span};

use super::{Base, ClassFlags as C, Late, Special};
use crate::{
    Sema,
    check::{Builder, FieldDeclaration, Tag},
    cxx::{
        check::Traits,
        lookup::{Member, Wanted},
    },
    parse::Attribute,
    scope::{Entity, NameKind, ScopeKind, Visibility},
};

impl Sema<'_, '_> {
    /// An incomplete class that nothing binds yet.
    pub(in crate::cxx) fn new_class(&mut self, tag: Tag, name: Name, span: Span, parent: Parent) -> RecordId {
        let ty = self.new_tag(tag, name, span);
        let record = self.unit.types.record(ty).unwrap_or(RecordId::new(self.unit.types.records.len() - 1));
        let is_counted = name.is_empty() || matches!(parent, Parent::Function(_));
        let ordinal = if is_counted { self.next_ordinal(parent, name, None) } else { 0 };
        self.unit.types[record].origin = Origin { ordinal, ..Origin::within(parent) };
        record
    }

    /// Enters the scope of a class whose definition begins.
    pub(in crate::cxx) fn open_class(&mut self, record: RecordId, is_class: bool) {
        self.scopes.enter(ScopeKind::Class);
        let scope = self.scopes.current();
        self.scopes[scope].owner = Some(Parent::Record(record));
        self.members.begin_definition(record);
        let class = self.class_mut(record);
        class.flags |= C::BEGUN;
        (class.scope, class.visibility) =
            (Some(scope), if is_class { Visibility::Private } else { Visibility::Public });
        let (name, span) = (self.unit.types[record].name, self.unit.types[record].span);
        if !name.is_empty() {
            self.scopes.declare(NameKind::Tag, name, span, Entity::Type(self.class_type(record)));
        }
    }

    /// Binds a name in the scope that is being declared into, with the visibility in force there.
    pub(in crate::cxx) fn bind(&mut self, kind: NameKind, name: Name, span: Span, entity: Entity) {
        let scope = self.declaring_scope();
        self.scopes.declare_in(scope, kind, name, span, entity);
    }

    pub(in crate::cxx) fn set_visibility(&mut self, record: RecordId, visibility: Visibility) {
        self.class_mut(record).visibility = visibility;
        if let Some(scope) = self.class(record).scope {
            self.scopes[scope].visibility = visibility;
        }
    }

    pub(in crate::cxx) fn add_base(
        &mut self,
        record: RecordId,
        ty: QualType,
        visibility: Visibility,
        is_dependent: bool,
        span: Span,
    ) {
        if ty.is_error() || self.unit.types.is_dependent(ty) || !self.require_complete(ty, span, "this base") {
            return self.members.mark_damaged(record);
        }
        let types = &self.unit.types;
        let problem = match types.record(ty) {
            None => "it is not a class",
            Some(base) if types[base].is_union || types[record].is_union => "a union neither has a base nor is one",
            Some(base) if self.class(base).flags.contains(C::FINAL) => "it is final",
            Some(base) if self.class(record).bases.iter().any(|it| it.record == base) => "it is a direct base already",
            Some(base) if self.class(record).base_count + self.class(base).base_count >= crate::limits::BASES => {
                _ = self.past_limit(format!("this class has more than {} bases", crate::limits::BASES));
                return;
            }
            Some(base) => {
                self.class_mut(record).base_count += self.class(base).base_count + 1;
                let field = self.append_field(
                    record,
                    FieldDeclaration::new(Name::EMPTY, span, ty.unqualified()),
                    visibility,
                    true,
                );
                return self.class_mut(record).bases.push(Base { record: base, field, visibility, is_dependent });
            }
        };
        error!(self, span, "{} cannot be a base: {problem}", ty);
        self.members.mark_damaged(record);
    }

    /// The field gets its offset when the class is complete.
    pub(in crate::cxx) fn append_field(
        &mut self,
        record: RecordId,
        declaration: FieldDeclaration,
        visibility: Visibility,
        is_base: bool,
    ) -> FieldId {
        let field = self.add_field(&mut Builder::new(record), FieldDeclaration { is_base, ..declaration });
        let ty = self.unit.types[field].ty;
        self.class_mut(record).fields.push((FieldDeclaration { ty, ..declaration }, visibility));
        field
    }

    /// Binds the name of a field, or the names within an anonymous one.
    pub(in crate::cxx) fn bind_field(&mut self, field: FieldId, entity: &impl Fn(FieldId) -> Entity) {
        let oxcl_ast::Field { name, span, ty, .. } = self.unit.types[field];
        if name.is_empty() {
            let inner = self.unit.types.record(ty).map(|inner| self.unit.types[inner].fields.clone());
            return inner.into_iter().flatten().for_each(|field| self.bind_field(field, entity));
        }
        match self.earlier_declaration(name) {
            Some((Entity::Field(_), _)) | None => {}
            Some((_, earlier)) => self.redefinition(name, span, earlier, ""),
        }
        self.bind(NameKind::Ordinary, name, span, entity(field));
    }

    pub(in crate::cxx) fn complete_class(&mut self, record: RecordId, attributes: &[Attribute], packing: Option<u32>) {
        let fields = mem::take(&mut self.class_mut(record).fields);
        let flags = self.flags_from_fields(record, &fields) | self.flags_from_functions(record);
        self.class_mut(record).flags |= flags;
        let declarations: Vec<_> = fields.iter().map(|field| field.0).collect();
        self.lay_out_class(record, &declarations, attributes, packing);
    }

    fn flags_from_fields(&mut self, record: RecordId, fields: &[(FieldDeclaration, Visibility)]) -> C {
        let (mut flags, mut holders, mut visibility_of_data) = (C::EMPTY, 0, None);
        for (&(declaration, visibility), id) in fields.iter().zip(self.unit.types[record].fields.clone()) {
            let types = &self.unit.types;
            let (element, is_base) = (types.innermost_element(declaration.ty), types[id].is_base);
            let inner = types.record(element).map_or(C::empty(), |inner| self.class(inner).flags);
            flags |= inner & C::INHERITED;
            if is_base {
                flags |= C::SHARES_PADDING | (inner & C::CONVERTS);
                holders += u32::from(!inner.contains(C::EMPTY));
            } else if *visibility_of_data.get_or_insert(visibility) != visibility {
                flags |= C::MIXED_LAYOUT;
            }
            if !(is_base && inner.contains(C::EMPTY)) && declaration.width != Some(0) {
                flags.remove(C::EMPTY);
            }
            if visibility != Visibility::Public {
                flags |= C::NOT_AGGREGATE | C::SHARES_PADDING;
            }
            if let TypeKind::Reference(_, kind) = types.kind(element) {
                flags |= C::OWN_DEFAULT | C::OWN_ASSIGNMENT | C::SHARES_PADDING | C::MIXED_LAYOUT;
                flags.set(C::OWN_COPY, flags.contains(C::OWN_COPY) || kind == Reference::RValue);
            }
            if element.is_const() {
                flags |= C::OWN_DEFAULT | C::OWN_ASSIGNMENT;
            }
            if self.cpp.default_initializers.contains_key(&id) {
                flags |= C::OWN_DEFAULT | C::SHARES_PADDING;
            }
            if self.cpp.mutable_fields.contains(&id) {
                flags |= C::HAS_MUTABLE;
            }
            let stays = types.record(element).is_some_and(|inner| types[inner].stays_in_place);
            self.unit.types[record].stays_in_place |= stays;
        }
        if holders + u32::from(visibility_of_data.is_some()) > 1 {
            flags |= C::MIXED_LAYOUT;
        }
        flags
    }

    fn flags_from_functions(&mut self, record: RecordId) -> C {
        let words = &self.cpp.words;
        let names = [words.constructor, words.assignment, words.destructor];
        let mut flags = C::empty();
        flags.set(C::CONVERTS, !self.own_members(record, words.conversion, Wanted::Anything).is_empty());
        if !self.class(record).constructing_bases.is_empty() || self.unit.types[record].lambda.is_some() {
            flags |= C::NOT_AGGREGATE | C::OWN_DEFAULT;
        }
        flags.set(C::OWN_ASSIGNMENT, self.unit.types[record].lambda.is_some());
        let (mut is_deleted, mut is_defaulted, mut is_provided) = (false, false, false);
        for (name, own) in names.into_iter().zip([C::OWN_DEFAULT, C::OWN_ASSIGNMENT, C::OWN_DESTRUCTION]) {
            for Member { entity, .. } in self.own_members(record, name, Wanted::Anything) {
                let is_constructor = own == C::OWN_DEFAULT;
                let Entity::Function(id) = entity else {
                    flags |= own
                        | if is_constructor { C::OWN_COPY | C::NOT_AGGREGATE | C::SHARES_PADDING } else { C::empty() };
                    continue;
                };
                let (special, traits) = (self.info(id).special, self.info(id).traits);
                let has_body = !traits.intersects(Traits::DEFAULTED | Traits::DELETED);
                flags |= own;
                if is_constructor && (has_body || traits.contains(Traits::EXPLICIT)) {
                    flags |= C::NOT_AGGREGATE;
                }
                if is_constructor || special.is_some() {
                    flags |= C::SHARES_PADDING;
                }
                match special {
                    Some(Special::Copy | Special::Move) => {
                        flags |= C::OWN_COPY | C::OWN_ASSIGNMENT;
                        is_deleted |= traits.contains(Traits::DELETED);
                        is_defaulted |= traits.contains(Traits::DEFAULTED);
                        is_provided |= has_body;
                    }
                    Some(Special::MoveAssign) => flags |= C::OWN_COPY,
                    Some(Special::Destroy) => is_provided |= has_body,
                    _ => {}
                }
            }
        }
        self.unit.types[record].stays_in_place |= is_provided || (is_deleted && !is_defaulted);
        flags
    }

    /// Checks the bodies and initialisers that waited for the outermost class to be complete (12.2/6).
    pub(in crate::cxx) fn check_late_parts(&mut self) {
        for late in mem::take(&mut self.cpp.here.late) {
            match late {
                Late::Body(function) => self.define_function(function, Span::NONE),
                Late::DefaultArguments(function) => self.check_default_arguments(function),
                Late::Initializer(field) => {
                    self.apart(|this| _ = this.unevaluated(|this| this.default_member_value(field, None)))
                }
            }
        }
    }
}
