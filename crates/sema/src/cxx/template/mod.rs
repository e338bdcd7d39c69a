//! Templates: their parameters, and the binding of those to arguments (C++17 17.1 to 17.3).

mod builtin;
mod deduce;
mod function;
mod guide;
mod instance;
mod order;

pub(super) use builtin::Builtin;
pub(super) use function::Refusal;
pub(super) use guide::Guide;
use oxcl_ast::{
    Argument, FunctionId, ParameterKind, Parent, QualType, Template, TemplateId, TemplateParameter, Term, TypeKind,
};
use oxcl_base::{List, Name, Span, id};
use smallvec::SmallVec;

use super::{pack::Element, replay::SavedId, trace::Subject};
use crate::{
    Sema,
    check::Tag,
    eval,
    message::count,
    scope::{Entity, Horizon, NameKind, ScopeId, ScopeKind, Sort},
};

id!(pub(crate) struct HeadId);

pub(super) type Arguments = SmallVec<[Argument; 4]>;

/// One `template <...>`. Each declaration of a template has its own, with its own names.
pub(crate) struct Head {
    pub parameters: Vec<Parameter>,
    /// The scope that it stands in.
    pub scope: ScopeId,
    /// How many templates with unknown arguments it is inside of.
    pub depth: u16,
    /// What was declared before it.
    pub horizon: Horizon,
    /// Its parameters as arguments.
    pub own: List<Argument>,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: Name,
    pub span: Span,
    pub kind: ParameterKind,
    pub is_pack: bool,
    pub declaration: Option<SavedId>,
    pub default: Option<SavedId>,
}

/// Tokens that stand under a head.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub head: HeadId,
    pub saved: SavedId,
    pub horizon: Horizon,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TemplateKind {
    Class(Tag),
    Alias,
    Variable,
    Function,
    Builtin(Builtin),
}

impl TemplateKind {
    pub fn makes_types(self) -> bool {
        !matches!(self, Self::Variable | Self::Function)
    }
}

/// A template, or a partial specialisation of one.
pub(crate) struct TemplateInfo {
    pub kind: TemplateKind,
    pub head: HeadId,
    /// For each parameter, from whichever declaration gave one.
    pub defaults: Vec<Option<Source>>,
    /// A function's first declaration, or the arguments that a partial specialisation writes after its name.
    pub declaration: Option<Source>,
    pub definition: Option<Source>,
    /// Where a class's attributes stand, if it has any.
    pub key: Option<SavedId>,
    /// Its definition says `class`, so its members start out private.
    pub starts_private: bool,
    /// A function template, declared with its parameters unknown.
    pub prototype: Option<FunctionId>,
    /// Its declarator starts at its parameters, as those of a lambda and a deduction guide do.
    pub is_nameless: bool,
    pub partials: Vec<TemplateId>,
    /// What a partial specialisation matches.
    pub specialized: List<Argument>,
    /// The definitions of members that stand outside the class, with their names.
    pub outside: Vec<(Name, Source)>,
    pub guides: Vec<Entity>,
}

impl Sema<'_, '_> {
    pub(super) fn new_template(
        &mut self,
        kind: TemplateKind,
        head: HeadId,
        name: Name,
        span: Span,
        parent: Parent,
    ) -> TemplateId {
        let parameters = &self.cpp.heads[head].parameters;
        let public = parameters.iter().map(|it| TemplateParameter { kind: it.kind, is_pack: it.is_pack }).collect();
        let defaults = vec![None; parameters.len()];
        self.unit.types.templates.push(Template { name, span, parent, parameters: public, pattern: QualType::ERROR });
        *self.cpp.template_names.get_mut(name) = true;
        let (declaration, definition, starts_private, prototype, is_nameless, partials, specialized, outside, guides) =
            Default::default();
        let info = TemplateInfo {
            kind,
            head,
            defaults,
            declaration,
            definition,
            key: None,
            starts_private,
            prototype,
            is_nameless,
            partials,
            specialized,
            outside,
            guides,
        };
        let id = self.cpp.templates.push_and_get_key(info);
        self.adopt_defaults(id, head);
        id
    }

    /// Takes the default arguments that another declaration gives.
    pub(super) fn adopt_defaults(&mut self, template: TemplateId, head: HeadId) {
        let Head { parameters, horizon, .. } = &self.cpp.heads[head];
        for (default, parameter) in self.cpp.templates[template].defaults.iter_mut().zip(parameters) {
            *default = default.or(parameter.default.map(|saved| Source { head, saved, horizon: *horizon }));
        }
    }

    pub(super) fn has_same_parameters(&self, template: TemplateId, head: HeadId) -> bool {
        let theirs =
            self.cpp.heads[head].parameters.iter().map(|it| TemplateParameter { kind: it.kind, is_pack: it.is_pack });
        self.unit.types[template].parameters.iter().copied().eq(theirs)
    }

    /// A source that sees everything declared so far.
    pub(super) fn source(&self, head: HeadId, saved: SavedId) -> Source {
        Source { head, saved, horizon: self.scopes.horizon() }
    }

    /// What a parameter's name means, given its argument.
    pub(super) fn parameter_entity(&mut self, parameter: Parameter, argument: Argument) -> Entity {
        let sort = match parameter.kind {
            ParameterKind::Type => None,
            ParameterKind::Value(_) => Some(Sort::Value),
            ParameterKind::Template => Some(Sort::TypeTemplate),
        };
        match argument {
            Argument::Type(ty) => Entity::Type(ty),
            Argument::Value(ty, value) => Entity::Enumerator { ty, value },
            Argument::Template(id) => Entity::Template(id),
            Argument::Term(term) => Entity::Unknown(term, sort.unwrap_or(Sort::Value)),
            Argument::Pack(pack) => {
                let element = |index| {
                    let argument = self.unit.types.arguments(pack)[index];
                    let pattern = self.unit.types.expansion_pattern(argument);
                    Element {
                        entity: self.parameter_entity(parameter, pattern.unwrap_or(argument)),
                        is_open: pattern.is_some(),
                    }
                };
                let elements = (0..pack.len()).map(element).collect();
                self.new_pack(parameter.name, sort, elements)
            }
        }
    }

    /// Parses a source with the first parameters of its head bound to `arguments`.
    pub(super) fn replay<R>(
        &mut self,
        template: TemplateId,
        source: Source,
        arguments: &[Argument],
        parse: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let scope = self.scopes.add(ScopeKind::Template, self.cpp.heads[source.head].scope);
        (self.scopes[scope].horizon, self.scopes[scope].template) = (source.horizon, Some(template));
        for (index, &argument) in arguments.iter().enumerate() {
            if let Some(&parameter) = self.cpp.heads[source.head].parameters.get(index).filter(|it| !it.name.is_empty())
            {
                let entity = self.parameter_entity(parameter, argument);
                self.scopes.declare_in(scope, NameKind::Ordinary, parameter.name, parameter.span, entity);
            }
        }
        if arguments.iter().any(|&argument| self.unit.types.is_dependent_argument(argument)) {
            self.scopes[scope].depth = self.cpp.heads[source.head].depth + 1;
        }
        self.splice(source.saved, Some(scope), parse)
    }

    /// The written arguments, by parameter. `None` if an open expansion leaves that unknown.
    fn gather(&mut self, template: TemplateId, written: &[Argument]) -> Option<SmallVec<[Option<Argument>; 4]>> {
        let mut slots = SmallVec::new();
        let mut rest = written;
        for index in 0..self.unit.types[template].parameters.len() {
            let taken = match (self.unit.types[template].parameters[index].is_pack, rest) {
                (true, _) => Some(Argument::Pack(self.unit.types.intern_arguments(std::mem::take(&mut rest)))),
                (false, &[first, ..]) if self.unit.types.expansion_pattern(first).is_some() => return None,
                (false, _) => rest.split_off_first().copied(),
            };
            slots.push(taken);
        }
        slots.extend(
            rest.iter().filter(|&&extra| self.unit.types.expansion_pattern(extra).is_none()).map(|&extra| Some(extra)),
        );
        Some(slots)
    }

    /// One argument for each parameter: checked, converted, or taken from the default.
    pub(super) fn complete_arguments(
        &mut self,
        template: TemplateId,
        slots: &[Option<Argument>],
        span: Span,
    ) -> Option<List<Argument>> {
        let (name, head) = (self.unit.types[template].name, self.cpp.templates[template].head);
        let wanted = self.cpp.heads[head].parameters.len();
        if slots.len() > wanted {
            let most = count(wanted, "template argument");
            let declared = self.unit.types[template].span;
            error!(self, span, "{} takes at most {most}", name).note(declared, "it is declared here");
            return None;
        }
        let mut done = Arguments::new();
        for index in 0..wanted {
            let parameter = self.cpp.heads[head].parameters[index];
            let argument = match (slots.get(index).copied().flatten(), self.cpp.templates[template].defaults[index]) {
                (Some(given), _) => given,
                (None, _) if parameter.is_pack => Argument::Pack(List::EMPTY),
                (None, Some(default)) => {
                    let subject = Subject::Arguments(template, self.unit.types.intern_arguments(&done));
                    self.traced(subject, span, |this| {
                        this.substituting(|this| this.replay(template, default, &done, Self::default_template_argument))
                    })?
                }
                (None, None) => {
                    let position = index + 1;
                    error!(self, span, "{} has no argument for its template parameter {position}", name)
                        .note(parameter.span, "the parameter is declared here");
                    return None;
                }
            };
            done.push(self.check_argument(template, parameter, argument, &done, span)?);
        }
        Some(self.unit.types.intern_arguments(&done))
    }

    fn check_argument(
        &mut self,
        template: TemplateId,
        parameter: Parameter,
        argument: Argument,
        earlier: &[Argument],
        span: Span,
    ) -> Option<Argument> {
        let wanted = match (parameter.kind, argument) {
            (_, Argument::Type(ty)) if ty.is_error() => return None,
            (_, Argument::Pack(pack)) => {
                let mut elements = self.unit.types.arguments(pack).to_vec();
                for element in &mut elements {
                    *element = self.check_argument(template, parameter, *element, earlier, span)?;
                }
                return Some(Argument::Pack(self.unit.types.intern_arguments(&elements)));
            }
            (ParameterKind::Type, Argument::Type(_))
            | (ParameterKind::Value(_) | ParameterKind::Template, Argument::Term(_)) => {
                return Some(argument);
            }
            (ParameterKind::Template, Argument::Template(id)) if self.cpp.templates[id].kind.makes_types() => {
                return Some(argument);
            }
            (ParameterKind::Template, Argument::Type(ty)) if let Some(template) = self.template_of(ty) => {
                return Some(template);
            }
            (ParameterKind::Value(ty), Argument::Value(from, bits)) => {
                let to = self.parameter_type(template, parameter, ty, earlier)?;
                return self.convert_value_argument(from, bits, to, span);
            }
            (ParameterKind::Type, _) => "a type",
            (ParameterKind::Value(_), _) => "a constant",
            (ParameterKind::Template, _) => "a class or alias template",
        };
        let diagnostic = error!(self, span, "this template argument must be {wanted}");
        diagnostic.note(parameter.span, "the parameter is declared here");
        if matches!(argument, Argument::Term(_)) {
            diagnostic.help("write 'typename' before a dependent name that is a type");
        }
        None
    }

    /// The template that the name of a class also stands for inside that class.
    pub(super) fn template_of(&self, ty: QualType) -> Option<Argument> {
        match (self.unit.types.record(ty), self.unit.types.term_of(ty)) {
            (Some(record), _) => self.unit.types[record].origin.template.map(Argument::Template),
            (_, Some(Term::Specialization(template, _))) => Some(template),
            _ => None,
        }
    }

    fn parameter_type(
        &mut self,
        template: TemplateId,
        parameter: Parameter,
        ty: QualType,
        earlier: &[Argument],
    ) -> Option<QualType> {
        let head = self.cpp.templates[template].head;
        match (self.unit.types.term_of(ty), parameter.declaration) {
            _ if !self.unit.types.is_dependent(ty) => Some(ty),
            (Some(Term::Auto(_)), _) | (_, None) => Some(ty),
            (_, Some(saved)) => {
                let source = Source { head, saved, horizon: self.cpp.heads[head].horizon };
                self.substituting(|this| this.replay(template, source, earlier, Self::value_parameter_type))
            }
        }
    }

    fn convert_value_argument(&mut self, from: QualType, bits: u64, to: QualType, span: Span) -> Option<Argument> {
        let types = &self.unit.types;
        let to = types.canonical(to).unqualified();
        let is_null = types.kind(from) == TypeKind::NullPointer;
        match (types.scalar(from), types.kind(to)) {
            _ if types.is_dependent(to) || from == to => return Some(Argument::Value(from, bits)),
            (_, TypeKind::Pointer(_) | TypeKind::MemberPointer(..)) if is_null => return Some(Argument::Value(to, 0)),
            (Some(source), TypeKind::Scalar(target)) if target.is_integer() && !self.is_scoped_enum(from) => {
                let value = eval::widen(bits, source);
                if eval::widen(target.wrap(bits), target) == value {
                    return Some(Argument::Value(to, target.wrap(bits)));
                }
                error!(self, span, "the template argument {value} does not fit in {}", to);
            }
            _ => _ = error!(self, span, "a template argument of type {} cannot become {}", from, to),
        }
        None
    }

    /// The arguments that were written after a template's name, completed. `Ok(None)` if they cannot be told yet.
    pub(super) fn written_arguments(
        &mut self,
        template: TemplateId,
        written: &[Argument],
        span: Span,
    ) -> Result<Option<List<Argument>>, ()> {
        self.gather(template, written)
            .map(|slots| self.complete_arguments(template, &slots, span).ok_or(()))
            .transpose()
    }

    pub(super) fn flattened(&mut self, list: List<Argument>) -> List<Argument> {
        let flat: Arguments = self.unit.types.flat_arguments(list).collect();
        self.unit.types.intern_arguments(&flat)
    }

    /// What `template<written>` names, for any template but a function's.
    pub(super) fn specialize(&mut self, template: TemplateId, written: List<Argument>, span: Span) -> Option<Entity> {
        let kind = self.cpp.templates[template].kind;
        let arguments =
            self.written_arguments(template, &Arguments::from_slice(self.unit.types.arguments(written)), span).ok()?;
        if let Some(&known) = arguments.and_then(|arguments| self.cpp.instances.get(&(template, arguments))) {
            return Some(known);
        }
        let is_known =
            |list| kind == TemplateKind::Alias || !self.unit.types.is_dependent_argument(Argument::Pack(list));
        let Some(arguments) = arguments.filter(|&list| is_known(list)) else {
            let term = Term::Specialization(Argument::Template(template), self.flattened(arguments.unwrap_or(written)));
            if term != Term::Specialization(Argument::Template(template), written) {
                self.unit.types.written_arguments.entry(term).or_insert(written);
            }
            return Some(self.unknown_entity(term, (!kind.makes_types()).then_some(Sort::Value)));
        };
        let entity = match kind {
            TemplateKind::Class(tag) => Entity::Type(self.class_instance(template, tag, arguments, span)?),
            TemplateKind::Alias => Entity::Type(self.alias_instance(template, arguments, span)?),
            TemplateKind::Variable => Entity::Var(self.variable_instance(template, arguments, span)?),
            TemplateKind::Builtin(builtin) => Entity::Type(self.builtin_instance(template, builtin, arguments, span)?),
            TemplateKind::Function => return None,
        };
        self.cpp.instances.insert((template, arguments), entity);
        Some(entity)
    }

    /// `sort` is `None` for a type.
    pub(super) fn unknown_entity(&mut self, term: Term, sort: Option<Sort>) -> Entity {
        match sort {
            Some(sort) => Entity::Unknown(self.unit.types.intern_term(term), sort),
            None => Entity::Type(self.unit.types.dependent(term)),
        }
    }
}
