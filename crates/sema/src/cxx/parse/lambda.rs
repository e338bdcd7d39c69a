//! Lambda expressions (C++17 8.1.5).

use oxcl_ast::{
    ExprId, Function, FunctionFlags as F, Linkage, Origin, ParameterKind, Parent, QualType, Qualifiers, RecordId,
    Reference, Role, Storage, Term, Var, VarFlags, VarId,
};
use oxcl_base::{AddressSpace, List, Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::FunctionExtras;
use crate::{
    Sema,
    check::{Purpose, Tag},
    cxx::{
        check::Capture,
        keyword::Keyword as X,
        template::{HeadId, Parameter},
    },
    parse::Declarator,
    scope::{Entity, NameKind, ScopeKind},
    tokens::{Parse, SyntaxError},
};

/// A variable, how it is captured, and its initialiser if the capture declares it.
type WrittenCapture = (VarId, Capture, Option<ExprId>, Span);

impl Sema<'_, '_> {
    /// In a braced list, whether a `[` begins a lambda and not a designator.
    pub(crate) fn at_lambda(&mut self) -> bool {
        self.at(T::LBracket)
            && self.looking_ahead(|this| {
                (this.skip_balanced(), !matches!(this.token().kind, T::Eq | T::Dot | T::LBracket)).1
            })
    }

    pub(super) fn lambda(&mut self) -> Parse<ExprId> {
        if self.bodies.len() > crate::limits::LAMBDA_DEPTH as usize {
            return Err(self.past_limit(format!("lambdas nest more than {} deep", crate::limits::LAMBDA_DEPTH)));
        }
        let (start, pattern, outer) = (self.span(), self.pattern_start(), self.scopes.current());
        let record = self.new_class(Tag::Struct, Name::EMPTY, start, self.current_parent());
        self.unit.types[record].lambda = Some(QualType::VOID);
        self.open_class(record, false);
        self.scopes.leave_to(outer);
        self.scopes.enter(ScopeKind::Block);
        let parsed = self.captures(record).and_then(|()| {
            let here = &mut self.cpp.here;
            let saved = (std::mem::take(&mut here.unevaluated), here.held_access.take());
            let parsed = self.call_operator(record, start);
            (self.cpp.here.unevaluated, self.cpp.here.held_access) = saved;
            parsed
        });
        self.scopes.leave_to(outer);
        parsed?;
        let closure = self.build_closure(record, self.since(start));
        let is_unknown = self.in_pattern() || self.names_placeholder_since(pattern);
        Ok(if is_unknown {
            self.dependent_operation("lambda", Some(self.class_type(record)), &[], self.since(start))
        } else {
            closure
        })
    }

    fn captures(&mut self, record: RecordId) -> Parse<()> {
        let open = self.bump();
        let ends = matches!(self.peek(1).kind, T::Comma | T::RBracket);
        let default = [(T::Eq, Capture::Copy), (T::Amp, Capture::Reference)]
            .into_iter()
            .find(|it| ends && self.eat(it.0))
            .map(|it| it.1);
        self.cpp.closures.entry(record).or_default().default = default;
        let mut is_more = if default.is_some() { self.eat(T::Comma) } else { !self.at(T::RBracket) };
        while is_more {
            self.list_element(Self::capture, |this, capture, _| {
                let Some((var, how, value, span)) = capture else { return };
                if this.cpp.closures[&record].captures.iter().any(|earlier| earlier.0 == var) {
                    error!(this, span, "this is already captured");
                } else if default == Some(how) && value.is_none() && this.this_variable() != Some(var) {
                    error!(this, span, "the default already captures this in the same way");
                }
                this.add_capture(record, var, how, value, span);
            })?;
            is_more = self.eat(T::Comma);
        }
        self.close(T::RBracket, open).map(drop)
    }

    /// `None` if it is wrong, or not known yet.
    fn capture(&mut self) -> Parse<Option<WrittenCapture>> {
        let (span, is_copy) = (self.span(), self.eat(T::Star));
        if is_copy || self.at_cxx(X::This) {
            self.bump();
            let this = self.this_variable();
            if this.is_none() {
                error!(self, span, "there is no 'this' to capture here");
            }
            return Ok(this.map(|this| (this, if is_copy { Capture::Copy } else { Capture::Reference }, None, span)));
        }
        let how = if self.eat(T::Amp) { Capture::Reference } else { Capture::Copy };
        let (name, span) = self.name("a variable to capture")?;
        if let Some((form, args)) = self.cxx_initializer()? {
            let auto = self.unit.types.dependent(Term::Auto(false));
            let declared =
                if how == Capture::Reference { self.build_reference(auto, Reference::LValue, span) } else { auto };
            let ty = self.deduce_placeholder(declared, &args, form, span);
            let value = self.initialize_object(ty, &args, form, Purpose::Initialize, span);
            let mut var = Var::new(name, span, ty.in_space(AddressSpace::Private), Storage::Automatic);
            var.flags |= VarFlags::INIT_CAPTURE | if ty.is_error() { VarFlags::INVALID } else { VarFlags::empty() };
            return Ok(Some((self.unit.vars.push_and_get_key(var), how, Some(value), span)));
        }
        match self.lookup_entity(name) {
            Some(Entity::Var(var) | Entity::Part(var, _)) if self.unit[var].storage != Storage::Static => {
                return Ok(Some((var, how, None, span)));
            }
            Some(Entity::Unknown(..)) => {}
            Some(_) => _ = error!(self, span, "only an automatic variable can be captured, and {} is none", name),
            None => _ = self.undeclared(name, span, false),
        }
        Ok(None)
    }

    pub(super) fn invented_name(&mut self, index: u16) -> Name {
        self.intern(&format!("auto:{}", index + 1))
    }

    /// Skips one parameter. If its type has `auto`, says whether it is a pack.
    fn skip_parameter(&mut self) -> Option<bool> {
        let (mut has_auto, mut is_pack) = (false, false);
        while !matches!(self.token().kind, T::Comma | T::RParen | T::Eq | T::Eof) {
            (has_auto, is_pack) = (has_auto || self.at_cxx(X::Auto), is_pack || self.at(T::Ellipsis));
            if !(self.at(T::Less) && self.skip_angles()) {
                self.skip_balanced();
            }
        }
        self.skip_initializer();
        has_auto.then_some(is_pack)
    }

    pub(super) fn parameter_has_auto(&mut self) -> Option<bool> {
        self.looking_ahead(Self::skip_parameter)
    }

    /// A template parameter for each `auto` among the parameters that follow.
    fn invented_head(&mut self) -> Option<HeadId> {
        let packs = self.looking_ahead(|this| {
            let mut packs = Vec::new();
            while this.eat(if packs.is_empty() && this.at(T::LParen) { T::LParen } else { T::Comma }) {
                packs.extend(this.skip_parameter());
            }
            packs
        });
        let head = (!packs.is_empty()).then(|| self.begin_head())?;
        for (index, is_pack) in (0..u16::MAX).zip(packs) {
            let name = self.invented_name(index);
            self.add_template_parameter(
                head,
                Parameter {
                    name,
                    span: self.span(),
                    kind: ParameterKind::Type,
                    is_pack,
                    declaration: None,
                    default: None,
                },
            );
        }
        Some(head)
    }

    /// The declarator of a lambda or a deduction guide, from its parameters on.
    pub(in crate::cxx) fn nameless_declarator(&mut self) -> Parse<Declarator> {
        let (span, here) = (self.span(), &mut self.cpp.here);
        let outer = (here.auto_parameter.replace(0), std::mem::replace(&mut here.is_lambda_declarator, true));
        let layer = if self.at(T::LParen) { self.cxx_function_layer() } else { self.omitted_parameters() };
        (self.cpp.here.auto_parameter, self.cpp.here.is_lambda_declarator) = outer;
        let (params, variadic, mut extras) = layer?;
        if !extras.is_mutable {
            extras.receiver.qualifiers = extras.receiver.qualifiers.union(Qualifiers::CONST);
        }
        let auto = self.unit.types.dependent(Term::Auto(false));
        let mut declarator = Declarator::new(span, self.cxx_function_type(auto, params, variadic, extras, span));
        (declarator.params, declarator.cxx.function) = (Some(params), extras);
        Ok(declarator)
    }

    fn omitted_parameters(&mut self) -> Parse<(List<VarId>, bool, FunctionExtras)> {
        let outer = self.scopes.enter(ScopeKind::Prototype);
        let mut extras = FunctionExtras { scope: Some(self.scopes.current()), ..FunctionExtras::default() };
        let parsed = self.function_suffix(None, &mut extras);
        self.scopes.leave_to(outer);
        parsed.map(|()| (List::EMPTY, false, extras))
    }

    /// A generic lambda's body is checked here too, which finds what it captures.
    fn call_operator(&mut self, record: RecordId, span: Span) -> Parse<()> {
        let own: Vec<_> =
            self.cpp.closures[&record].captures.iter().filter(|it| it.2.is_some()).map(|it| it.0).collect();
        own.iter().for_each(|&var| {
            self.scopes.declare(NameKind::Ordinary, self.unit[var].name, self.unit[var].span, Entity::Var(var))
        });
        let (head, start) = (self.invented_head(), self.save());
        let declarator = self.nameless_declarator()?;
        let (name, declared) = (self.intern("operator()"), self.with_default_receiver(declarator.ty, Role::Method));
        let (Some(signature), Some(scope), Some(class)) =
            (self.unit.types.signature(declared), declarator.cxx.function.scope, self.class(record).scope)
        else {
            return Err(SyntaxError);
        };
        let parent = self.unit.types[record].origin.parent;
        if self.unit.numbers_its_lambdas(parent) {
            let params = self.unit.types.list(signature.params).to_vec();
            let key = self.unit.types.function(QualType::VOID, &params, signature.variadic);
            self.unit.types[record].origin.ordinal =
                self.next_ordinal(parent, name, Some(self.unit.types.canonical(key)));
        }
        self.unit.types[record].lambda = Some(declared);
        let function =
            Function::new(name, span, declared, Linkage::Inline, F::OVERLOADABLE | F::CONSTEXPR | F::INLINE_HINT);
        let id = self.add_function(Function {
            role: Role::Method,
            origin: Origin::within(Parent::Record(record)),
            ..function
        });
        self.adopt_declarator(id, &declarator, true);
        own.into_iter().for_each(|var| self.unit[var].owner = Some(id));
        let entity =
            head.map_or(Entity::Function(id), |head| Entity::Template(self.nameless_template(id, head, start)));
        self.scopes.declare_in(class, NameKind::Ordinary, name, span, entity);
        self.scopes.leave_to(scope);
        self.cxx_function_body(id)
    }
}
