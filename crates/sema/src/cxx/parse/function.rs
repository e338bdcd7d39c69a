//! Function declarations, bodies and member initialisers (C++17 11.4, 15.6.2).

use oxcl_ast::{FieldId, FunctionId, Linkage, Parent, QualType, RecordId, Role, StmtId, StmtKind};
use oxcl_base::Span;
use oxcl_preprocess::TokenKind as T;

use super::{Intro, SpecifierWords as W};
use crate::{
    Sema,
    check::Purpose,
    cxx::{
        check::{Declared, Traits},
        class::Late,
        keyword::Keyword as X,
        lookup::Wanted,
        template::Guide,
    },
    index::{Symbol, Usage},
    keyword::Keyword as K,
    parse::{Declarator, Place, Specifiers},
    scope::{Entity, Sort},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    fn at_body(&self) -> bool {
        self.at(T::LBrace) || self.at(T::Colon) || self.at_cxx(X::Try)
    }

    /// Returns whether a body ended the declaration. `class` is the one that it stands in.
    pub(super) fn function_declaration(
        &mut self,
        place: Place,
        specifiers: &Specifiers,
        declarator: &Declarator,
        intro: Intro,
        class: Option<RecordId>,
    ) -> Parse<bool> {
        while self.at_word("override") || self.at_word("final") {
            error!(self, self.span(), "C++ for OpenCL has no virtual functions, so nothing is 'override' or 'final'");
            self.bump();
        }
        if place == Place::Block && self.at_body() {
            error!(self, self.span(), "a function cannot be defined inside another")
                .help("a '}' may be missing before this function");
            return Err(SyntaxError);
        }
        let befriender = class.filter(|_| specifiers.words.contains(W::FRIEND));
        let in_pattern =
            self.declares_into_pattern() || class.is_some_and(|record| self.class(record).pattern.is_some());
        let declared = match in_pattern {
            true => self.declare_in_pattern(specifiers, declarator, intro, befriender),
            false => self.declare_cxx_function(specifiers, declarator, intro, befriender),
        };
        let has_body = self.at_body();
        let Some(declared) = declared else {
            self.scopes.lost.insert(declarator.name);
            if has_body {
                self.skip_definition(self.at(T::Colon))
            } else {
                self.skip_initializer()
            }
            return Ok(has_body);
        };
        let id = declared.function;
        self.index_symbol(
            declarator.name,
            declarator.span,
            Symbol::Function(id),
            if has_body { Usage::Definition } else { Usage::Declaration },
        );
        if intro == Intro::Instantiation && !self.cpp.here.is_extern_template {
            self.export_function(id, declarator.span);
        }
        if !self.in_template() && !self.info(id).defaults.is_empty() {
            if class.is_some() {
                self.cpp.here.late.push(Late::DefaultArguments(id))
            } else {
                self.check_default_arguments(id)
            }
        }
        if has_body || self.at(T::Eq) {
            self.cxx_definition(declared, declarator, intro, class.is_some())?;
        }
        Ok(has_body)
    }

    /// A function within a template's definition, which exists only so that its body can be checked.
    fn declare_in_pattern(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        intro: Intro,
        befriender: Option<RecordId>,
    ) -> Option<Declared> {
        let class = self.declaring_class().filter(|_| befriender.is_none());
        let scope = if class.is_some() { self.declaring_scope() } else { self.nearest_namespace() };
        let function = self.describe_cxx_function(specifiers, declarator, scope);
        self.check_cxx_function(&function, specifiers, declarator, intro).then_some(())?;
        match (class, declarator.cxx.qualifier, declarator.cxx.role) {
            (Some(class), Some(_), _) => self.add_outside_definition(class, declarator.name),
            (Some(class), None, Role::Constructor) => {
                let guide = Guide { pattern: self.unit.types.canonical(declarator.ty) };
                self.class_mut(class).pattern.iter_mut().for_each(|pattern| pattern.constructors.push(guide));
            }
            (_, None, Role::Free) if befriender.is_none() => {
                self.bind_unknown(
                    declarator.name,
                    declarator.span,
                    Some(if intro == Intro::None { Sort::Value } else { Sort::ValueTemplate }),
                );
            }
            _ => {}
        }
        Some(Declared { function: self.add_function(function), template: None })
    }

    fn cxx_definition(
        &mut self,
        Declared { function: id, template }: Declared,
        declarator: &Declarator,
        intro: Intro,
        in_class: bool,
    ) -> Parse<()> {
        let is_templated = self.in_template();
        let traits = self.info(id).traits;
        // An explicit specialisation of a member stands in place of the template's own definition.
        let is_superseded = is_templated
            && declarator.cxx.qualifier.is_some()
            && traits.intersects(Traits::SPECIALIZED | Traits::HAS_BODY);
        if is_superseded || traits.intersects(Traits::HAS_BODY | Traits::IMPLICIT) {
            if !is_superseded {
                let (name, earlier) = (self.function_name(id), self.unit[id].span);
                error!(self, declarator.span, "redefinition of '{name}'")
                    .note(earlier, "the earlier declaration is here");
            }
            if self.at_body() {
                self.skip_definition(self.at(T::Colon))
            } else {
                self.skip_initializer()
            }
            return Ok(());
        }
        self.info_mut(id).traits |= Traits::HAS_BODY;
        self.unit[id].span = declarator.span;
        let params = self.unit[declarator.params.unwrap_or_default()].to_vec();
        self.attach_parameters(id, &params);
        if in_class && self.unit[id].linkage == Linkage::External {
            self.unit[id].linkage = Linkage::Inline;
        }
        if self.eat(T::Eq) {
            return self.default_or_delete(id, in_class);
        }
        let Some(scope) = declarator.cxx.function.scope else {
            return Err(self.expected("';' after a function that a typedef declares"));
        };
        let mut is_lazy = is_templated && !self.in_pattern();
        if let (Some(template), Intro::Head(head, start)) = (template, intro) {
            self.cpp.templates[template].definition = Some(self.source(head, start));
            if self.is_rechecked(head) {
                self.skip_definition(self.at(T::Colon));
                return Ok(());
            }
            is_lazy = false;
        }
        if !is_lazy && !in_class {
            self.scopes.leave_to(scope);
            return self.cxx_function_body(id);
        }
        self.info_mut(id).body = Some(self.save_at(self.cursor(), scope));
        self.skip_definition(self.at(T::Colon));
        if is_lazy {
            self.info_mut(id).traits |= Traits::TEMPLATED
        } else {
            self.cpp.here.late.push(Late::Body(id))
        }
        Ok(())
    }

    /// What follows the `=` after a function's declarator.
    fn default_or_delete(&mut self, id: FunctionId, in_class: bool) -> Parse<()> {
        let span = self.span();
        if self.eat_cxx(X::Delete) {
            self.info_mut(id).traits |= Traits::DELETED;
        } else if !self.eat_keyword(K::Default) {
            if !self.eat(T::Number) {
                return Err(self.expected("'default' or 'delete'"));
            }
            error!(self, span, "C++ for OpenCL has no virtual functions, so none is pure");
        } else if self.in_pattern() {
        } else if self.info(id).special.is_none() {
            error!(
                self,
                span, "only a default, copy or move constructor, an assignment or a destructor can be defaulted"
            );
        } else {
            let info = self.info_mut(id);
            info.traits |= Traits::DEFAULTED | if in_class { Traits::empty() } else { Traits::DEFAULTED_LATE };
            self.unit[id].flags.set(oxcl_ast::FunctionFlags::CONSTEXPR, in_class);
            if self.unit[id].linkage == Linkage::External && self.is_usable(id, span) {
                self.use_cxx_function(id, span);
            }
        }
        Ok(())
    }

    /// The body, in the scope of the parameters.
    pub(in crate::cxx) fn cxx_function_body(&mut self, id: FunctionId) -> Parse<()> {
        let (span, temporaries) = (self.span(), std::mem::take(&mut self.cpp.here.temporaries));
        self.begin_function(id);
        let statements = self.prologue(id).and_then(|mut statements| {
            let block = self.block_in_current_scope()?;
            if statements.is_empty() {
                return Ok(block);
            }
            statements.push(block);
            let statements = self.unit.stmt_lists.add(statements);
            Ok(self.add_stmt(StmtKind::Block(statements), span))
        });
        if !self.in_pattern() {
            self.finish_result(id);
        }
        self.finish_body(statements.as_ref().ok().copied().filter(|_| !self.in_pattern()));
        self.cpp.here.temporaries = temporaries;
        statements.map(drop)
    }

    /// What a constructor or a destructor does to the members.
    fn prologue(&mut self, id: FunctionId) -> Parse<Vec<StmtId>> {
        if self.at_cxx(X::Try) {
            return Err(self.refuse_try());
        }
        let (mut out, span, role) = (Vec::new(), self.unit[id].span, self.unit[id].role);
        let (Parent::Record(record), Some(&this), Role::Constructor | Role::Destructor) =
            (self.unit[id].origin.parent, self.unit[self.unit[id].params].first(), role)
        else {
            return if self.at(T::Colon) {
                Err(self.expected("a body, as only a constructor has member initializers"))
            } else {
                Ok(out)
            };
        };
        let mut given = Vec::new();
        while role == Role::Constructor && self.eat(if self.at(T::Colon) { T::Colon } else { T::Comma }) {
            self.list_element(
                |sema| sema.member_initializer(record, this),
                |_, initializer, _| given.extend(initializer),
            )?;
        }
        let members: Vec<_> = given.iter().filter_map(|&(field, statement)| Some((field?, statement))).collect();
        for (index, &(field, statement)) in members.iter().enumerate() {
            if members[..index].iter().any(|earlier| earlier.0 == field) {
                error!(self, self.unit[statement].span, "this member already has an initializer");
            }
        }
        match given[..] {
            _ if self.in_pattern() || self.members.is_damaged(record) => {}
            [(None, delegation)] => out.push(delegation),
            _ if members.len() < given.len() => {
                _ = error!(self, span, "a constructor that delegates can have no other initializer")
            }
            _ if role == Role::Constructor => self.initialize_members(record, this, &members, span, &mut out),
            _ => self.defer_member_destruction(record, this, span, &mut out),
        }
        Ok(out)
    }

    /// The field or base that it initialises, or none if it delegates. `None` if it is dependent.
    fn member_initializer(
        &mut self,
        record: RecordId,
        this: oxcl_ast::VarId,
    ) -> Parse<Option<(Option<FieldId>, StmtId)>> {
        let (name, span) = (self.token().name, self.span());
        let is_simple = self.at_name() && matches!(self.peek(1).kind, T::LParen | T::LBrace);
        let own = if is_simple {
            self.own_members(record, name, Wanted::Anything).first().map(|member| member.entity)
        } else {
            None
        };
        let (field, ty) = match own {
            Some(Entity::Field(field)) => {
                self.bump();
                self.index_symbol(name, span, Symbol::Field(field), Usage::Reference);
                (Some(field), self.unit.types[field].ty)
            }
            _ if is_simple && self.in_pattern() => {
                self.bump();
                self.lookup_entity(name);
                (None, QualType::ERROR)
            }
            _ => self.initialized_base(record, span)?,
        };
        let Some((form, args)) = self.cxx_initializer()? else { return Err(self.expected("'(' or '{'")) };
        let value =
            self.initialize_object(self.in_object_space(ty, this), &args, form, Purpose::Initialize, self.since(span));
        if self.unit.types.is_dependent(ty) || (ty.is_error() && field.is_none()) || self.in_pattern() {
            self.cpp.here.temporaries.clear();
            return Ok(None);
        }
        let statement = match field {
            Some(field) => self.member_statement(this, field, value),
            None => {
                let object = self.object_of(this, span);
                self.initialization(object, value)
            }
        };
        Ok(Some((field, statement)))
    }

    fn initialized_base(&mut self, record: RecordId, span: Span) -> Parse<(Option<FieldId>, QualType)> {
        let ty = self.type_path()?;
        let named = self.unit.types.record(ty);
        let base = self.class(record).bases.iter().find(|base| Some(base.record) == named).map(|base| base.field);
        if base.is_none()
            && named != Some(record)
            && !ty.is_error()
            && !self.unit.types.is_dependent(ty)
            && !self.in_pattern()
        {
            return Ok((None, self.invalid_type(span, text!(self, "{} is not a direct base of this class", ty))));
        }
        Ok((base, ty))
    }
}
