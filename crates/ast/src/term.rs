//! Template arguments, and the types and expressions that depend on template parameters.
//!
//! Terms are interned, so two that are written alike are equal. They are matched in deduction, compared between
//! declarations and mangled into symbols. None is left in the tree that is lowered.

use oxcl_base::{List, Name, id};

use crate::{QualType, TemplateId, TypeKind, Types};

id!(pub struct TermId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// Canonical.
    Type(QualType),
    /// An integer extended as in `ExprKind::Int`, a pointer to a member, or a null pointer.
    Value(QualType, u64),
    Template(TemplateId),
    /// A value or a template that is not known yet.
    Term(TermId),
    /// The arguments of one parameter pack.
    Pack(List<Argument>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The parameter at `index` of the `depth`th template around it whose arguments are not known.
    Parameter {
        depth: u16,
        index: u16,
    },
    /// `auto`, or with `true`, `decltype(auto)`.
    Auto(bool),
    /// The name of a class template, whose arguments an initialiser is to give.
    Deduced(TemplateId),
    /// A template with arguments, among which no pack is gathered.
    Specialization(Argument, List<Argument>),
    /// `scope::name`.
    Member(QualType, Name),
    Decltype(Argument),
    /// An element and a length.
    Array(QualType, Argument),
    Vector(QualType, Argument),
    /// `pattern...`.
    Expansion(Argument),
    /// The parameter of a function, named in its own signature.
    FunctionParameter(u16),
    /// A name that is looked up once the arguments of its call are known.
    Name(Name),
    /// An operator, spelled as in the source, and its operands. A call is `()`, and a conversion is `cast`.
    Operation(&'static str, List<Argument>),
}

impl Types {
    pub fn intern_term(&mut self, term: Term) -> TermId {
        *self.interned_terms.entry(term).or_insert_with(|| self.terms.push_and_get_key(term))
    }

    /// The type that a term stands for.
    pub fn dependent(&mut self, term: Term) -> QualType {
        let term = self.intern_term(term);
        self.intern(TypeKind::Dependent(term))
    }

    pub fn term_of(&self, ty: QualType) -> Option<Term> {
        if let TypeKind::Dependent(term) = self.kind(ty) { Some(self.terms[term]) } else { None }
    }

    /// The term behind a dependent type, value or template.
    pub fn argument_term(&self, argument: Argument) -> Option<Term> {
        match argument {
            Argument::Type(ty) => self.term_of(ty),
            Argument::Term(term) => Some(self.terms[term]),
            _ => None,
        }
    }

    pub fn intern_arguments(&mut self, arguments: &[Argument]) -> List<Argument> {
        if let Some(&known) = self.interned_arguments.get(arguments) {
            return known;
        }
        let list = self.argument_lists.add(arguments.iter().copied());
        self.interned_arguments.insert(arguments.into(), list);
        list
    }

    #[inline]
    pub fn arguments(&self, list: List<Argument>) -> &[Argument] {
        &self.argument_lists[list]
    }

    /// The arguments as they would be written, with those of a pack in its place.
    pub fn flat_arguments(&self, list: List<Argument>) -> impl Iterator<Item = Argument> + '_ {
        self.arguments(list).iter().flat_map(|argument| match *argument {
            Argument::Pack(pack) => self.arguments(pack).iter().copied(),
            _ => std::slice::from_ref(argument).iter().copied(),
        })
    }

    pub fn is_dependent_argument(&self, argument: Argument) -> bool {
        match argument {
            Argument::Type(ty) => self.is_dependent(ty),
            Argument::Term(_) => true,
            Argument::Pack(pack) => self.arguments(pack).iter().any(|&element| self.is_dependent_argument(element)),
            Argument::Value(..) | Argument::Template(_) => false,
        }
    }

    /// The pattern of `pattern...`.
    pub fn expansion_pattern(&self, argument: Argument) -> Option<Argument> {
        if let Term::Expansion(pattern) = self.argument_term(argument)? { Some(pattern) } else { None }
    }
}
