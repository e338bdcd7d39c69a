//! Matching patterns against types and values, to find template arguments (C++17 17.8.2).

use oxcl_ast::{Argument, Category, ExprId, QualType, Qualifiers, Reference, Term, TypeKind};
use smallvec::SmallVec;

use super::{Arguments, HeadId};
use crate::{
    Sema,
    check::{Pending, contains},
};

pub(super) struct Deduction {
    depth: u16,
    pub slots: SmallVec<[Option<Argument>; 4]>,
    /// The parameters whose arguments were written, and so take no part.
    pub fixed: SmallVec<[bool; 8]>,
    is_pack: SmallVec<[bool; 8]>,
    /// The first elements of a pack, if they were written.
    pub prefix: Option<(usize, Arguments)>,
    /// Whether `T&&` may become an lvalue reference.
    pub forwards: bool,
    /// Two arguments that one parameter was to have.
    pub conflict: Option<(usize, Argument, Argument)>,
}

/// How far a pattern may differ from what it matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Exact,
    /// As a conversion may bridge: the pattern may have more qualifiers, and at the top be a base.
    Loose,
}

impl Sema<'_, '_> {
    pub(super) fn new_deduction(&self, head: HeadId) -> Deduction {
        let head = &self.cpp.heads[head];
        let len = head.parameters.len();
        Deduction {
            depth: head.depth,
            slots: SmallVec::from_elem(None, len),
            fixed: SmallVec::from_elem(false, len),
            is_pack: head.parameters.iter().map(|parameter| parameter.is_pack).collect(),
            prefix: None,
            forwards: true,
            conflict: None,
        }
    }

    /// Visits the parameters that matching `pattern` could settle.
    fn deducible(&self, pattern: Argument, depth: u16, into_expansions: bool, visit: &mut impl FnMut(usize)) {
        let types = &self.unit.types;
        let mut inner = |argument| self.deducible(argument, depth, into_expansions, visit);
        match (pattern, types.argument_term(pattern)) {
            (_, Some(Term::Parameter { depth: own, index })) if own == depth => visit(index.into()),
            (_, Some(Term::Specialization(template, list))) => {
                inner(template);
                types.arguments(list).iter().for_each(|&argument| inner(argument));
            }
            (_, Some(Term::Array(element, len) | Term::Vector(element, len))) => {
                [Argument::Type(element), len].into_iter().for_each(inner)
            }
            (_, Some(Term::Expansion(pattern))) if into_expansions => inner(pattern),
            (Argument::Type(ty), None) if types.is_dependent(ty) => match types.kind(ty) {
                TypeKind::Pointer(part) | TypeKind::Reference(part, _) | TypeKind::Array(part, _) => {
                    inner(Argument::Type(part))
                }
                TypeKind::Pipe(part, _) | TypeKind::Atomic(part) => inner(Argument::Type(part)),
                TypeKind::MemberPointer(member, class) => {
                    [member, class].into_iter().map(Argument::Type).for_each(inner)
                }
                TypeKind::Function(signature) => {
                    types
                        .list(signature.params)
                        .iter()
                        .chain([&signature.result])
                        .for_each(|&part| inner(Argument::Type(part)));
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn has_open_parameter(&self, d: &Deduction, pattern: QualType) -> bool {
        let mut found = false;
        self.deducible(Argument::Type(pattern), d.depth, true, &mut |index| {
            found |= d.fixed.get(index) == Some(&false)
        });
        found
    }

    fn settle_parameter(&self, d: &mut Deduction, index: usize, value: Argument) -> bool {
        let Some(slot) = d.slots.get_mut(index) else { return false };
        let earlier = *slot.get_or_insert(value);
        let agrees = self.are_alike(earlier, value);
        if !agrees {
            d.conflict = Some((index, earlier, value));
        }
        agrees
    }

    /// The same value may have been deduced under two types.
    fn are_alike(&self, a: Argument, b: Argument) -> bool {
        match (a, b) {
            (Argument::Value(_, a), Argument::Value(_, b)) => a == b,
            (Argument::Pack(a), Argument::Pack(b)) => {
                let (a, b) = (self.unit.types.arguments(a), self.unit.types.arguments(b));
                a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.are_alike(a, b))
            }
            _ => a == b,
        }
    }

    /// Both are canonical.
    pub(super) fn deduce_type(&mut self, d: &mut Deduction, p: QualType, a: QualType, fit: Fit) -> bool {
        let types = &self.unit.types;
        let term = types.term_of(p);
        match term {
            Some(Term::Parameter { depth, index }) if depth == d.depth => {
                let (wanted, given) = (p.qualifiers(), a.qualifiers());
                let fits = match fit {
                    Fit::Exact => given.includes(wanted) && (p.space().is_none() || p.space() == a.space()),
                    Fit::Loose => p.space().is_none() || a.space().is_none() || contains(p.space(), a.space()),
                };
                return fits
                    && self.settle_parameter(
                        d,
                        index.into(),
                        Argument::Type(a.with_qualifiers(given.without(wanted))),
                    );
            }
            Some(Term::Auto(_)) => {
                return self.settle_parameter(
                    d,
                    0,
                    Argument::Type(a.with_qualifiers(a.qualifiers().without(p.qualifiers()))),
                );
            }
            Some(Term::Specialization(..) | Term::Array(..) | Term::Vector(..)) | None => {}
            Some(_) => return true,
        }
        // The qualifiers of an array are those of its element, where they are compared.
        let is_array = matches!(term, Some(Term::Array(..))) || matches!(types.kind(p), TypeKind::Array(..));
        let spaces_differ = p.space().is_some() && a.space().is_some() && p.space() != a.space();
        if fit == Fit::Exact && !is_array && (p.qualifiers().cvr() != a.qualifiers().cvr() || spaces_differ) {
            return false;
        }
        let size = QualType::scalar(types.size_type());
        match (types.kind(p), term, types.kind(a), types.term_of(a)) {
            _ if !types.is_dependent(p) => {
                types.same(p, a) && (fit == Fit::Loose || p.qualifiers().cvr() == a.qualifiers().cvr())
            }
            (_, Some(Term::Specialization(template, list)), ..) => self.deduce_specialization(d, template, list, a),
            (_, Some(Term::Array(element, len)), _, Some(Term::Array(theirs, their_len)))
            | (_, Some(Term::Vector(element, len)), _, Some(Term::Vector(theirs, their_len))) => {
                self.deduce_type(d, element.qualified(p.qualifiers()), theirs.qualified(a.qualifiers()), fit)
                    && self.deduce_argument(d, len, their_len)
            }
            (_, Some(Term::Array(element, len)), TypeKind::Array(theirs, Some(count)), _) => {
                self.deduce_type(d, element.qualified(p.qualifiers()), theirs.qualified(a.qualifiers()), fit)
                    && self.deduce_argument(d, len, Argument::Value(size, count))
            }
            (_, Some(Term::Vector(element, len)), TypeKind::Vector(scalar, count), _) => {
                self.deduce_type(d, element, QualType::scalar(scalar), fit)
                    && self.deduce_argument(d, len, Argument::Value(QualType::INT, count.into()))
            }
            (TypeKind::Array(element, len), _, TypeKind::Array(theirs, their_len), _) => {
                len == their_len
                    && self.deduce_type(d, element.qualified(p.qualifiers()), theirs.qualified(a.qualifiers()), fit)
            }
            (TypeKind::Pointer(p), _, TypeKind::Pointer(a), _) | (TypeKind::Atomic(p), _, TypeKind::Atomic(a), _) => {
                self.deduce_type(d, p, a, fit)
            }
            (TypeKind::Reference(p, kind), _, TypeKind::Reference(a, theirs), _) => {
                kind == theirs && self.deduce_type(d, p, a, Fit::Exact)
            }
            (TypeKind::Pipe(p, access), _, TypeKind::Pipe(a, theirs), _) => {
                access == theirs && self.deduce_type(d, p, a, Fit::Exact)
            }
            (TypeKind::MemberPointer(p, class), _, TypeKind::MemberPointer(a, theirs), _) => {
                self.deduce_type(d, p, a, fit) && self.deduce_type(d, class, theirs, Fit::Exact)
            }
            (TypeKind::Function(p), _, TypeKind::Function(a), _) => {
                let as_arguments =
                    |list| -> Arguments { types.list(list).iter().map(|&ty| Argument::Type(ty)).collect() };
                let (ours, theirs) = (as_arguments(p.params), as_arguments(a.params));
                (p.variadic, p.receiver) == (a.variadic, a.receiver)
                    && self.deduce_type(d, p.result, a.result, Fit::Exact)
                    && self.deduce_list(d, &ours, &theirs, false)
            }
            _ => false,
        }
    }

    fn deduce_specialization(
        &mut self,
        d: &mut Deduction,
        template: Argument,
        list: oxcl_base::List<Argument>,
        a: QualType,
    ) -> bool {
        let types = &self.unit.types;
        let (their_template, their_list) = match (types.record(a), types.term_of(a)) {
            (Some(record), _) if let Some(own) = types[record].origin.template => {
                (Argument::Template(own), types[record].origin.arguments)
            }
            (_, Some(Term::Specialization(template, list))) => (template, list),
            _ => return matches!(template, Argument::Template(id) if !self.is_class_template(id)),
        };
        let (ours, theirs): (Arguments, Arguments) =
            (types.flat_arguments(list).collect(), types.flat_arguments(their_list).collect());
        match template {
            Argument::Template(id) if !self.is_class_template(id) => true,
            // A template parameter may stand for one that has defaults for the rest.
            _ => {
                self.deduce_argument(d, template, their_template)
                    && self.deduce_list(d, &ours, &theirs, matches!(template, Argument::Term(_)))
            }
        }
    }

    fn is_class_template(&self, id: oxcl_ast::TemplateId) -> bool {
        matches!(self.cpp.templates[id].kind, super::TemplateKind::Class(_))
    }

    fn deduce_argument(&mut self, d: &mut Deduction, p: Argument, a: Argument) -> bool {
        match (p, a) {
            (Argument::Type(p), Argument::Type(a)) => self.deduce_type(d, p, a, Fit::Exact),
            (Argument::Term(term), _) => match self.unit.types[term] {
                Term::Parameter { depth, index } if depth == d.depth => {
                    !matches!(a, Argument::Type(_)) && self.settle_parameter(d, index.into(), a)
                }
                _ => true,
            },
            _ => self.are_alike(p, a),
        }
    }

    /// Neither list holds a gathered pack.
    pub(super) fn deduce_list(
        &mut self,
        d: &mut Deduction,
        ours: &[Argument],
        theirs: &[Argument],
        may_leave_some: bool,
    ) -> bool {
        for (index, &p) in ours.iter().enumerate() {
            if let Some(pattern) = self.unit.types.expansion_pattern(p) {
                let rest = &theirs[index..];
                return index + 1 < ours.len()
                    || self.deduce_each(d, pattern, rest.len(), |this, d, at| {
                        let open = this.unit.types.expansion_pattern(rest[at]);
                        this.deduce_argument(d, pattern, open.unwrap_or(rest[at])).then_some(open.is_some())
                    });
            }
            match theirs.get(index) {
                Some(&a) if self.unit.types.expansion_pattern(a).is_none() && self.deduce_argument(d, p, a) => {}
                _ => return false,
            }
        }
        ours.len() == theirs.len() || may_leave_some || self.unit.types.expansion_pattern(theirs[ours.len()]).is_some()
    }

    /// Deduces the packs of `pattern` from `count` things. `one` matches one, and says whether that was open.
    fn deduce_each(
        &mut self,
        d: &mut Deduction,
        pattern: Argument,
        count: usize,
        mut one: impl FnMut(&mut Self, &mut Deduction, usize) -> Option<bool>,
    ) -> bool {
        let mut packs = SmallVec::<[(usize, Option<Argument>, Option<Arguments>); 2]>::new();
        self.deducible(pattern, d.depth, false, &mut |index| {
            if d.is_pack.get(index) == Some(&true) && packs.iter().all(|pack| pack.0 != index) {
                packs.push((index, d.slots[index], Some(Arguments::new())));
            }
        });
        for at in 0..count {
            for &(index, ..) in &packs {
                d.slots[index] =
                    d.prefix.as_ref().filter(|prefix| prefix.0 == index).and_then(|prefix| prefix.1.get(at).copied());
                d.fixed[index] = d.slots[index].is_some();
            }
            let Some(is_open) = one(self, d, at) else { return false };
            for (index, _, elements) in &mut packs {
                match (d.slots[*index], elements.as_mut()) {
                    (Some(element), Some(elements)) => {
                        elements.push(if is_open { self.expansion_of(element) } else { element })
                    }
                    _ => *elements = None,
                }
            }
        }
        packs.into_iter().all(|(index, before, elements)| {
            (d.slots[index], d.fixed[index]) = (before, false);
            let is_short = d.prefix.as_ref().is_some_and(|prefix| prefix.0 == index && prefix.1.len() > count);
            let pack = elements.map(|elements| Argument::Pack(self.unit.types.intern_arguments(&elements)));
            !is_short && pack.is_none_or(|pack| self.settle_parameter(d, index, pack))
        })
    }

    /// Matches a function's parameters against the arguments of a call. Fails with the index of one that does not fit.
    pub(super) fn deduce_call(&mut self, d: &mut Deduction, params: &[QualType], args: &[ExprId]) -> Result<(), usize> {
        let mut next = 0;
        for (index, &param) in params.iter().enumerate() {
            let rest = &args[next.min(args.len())..];
            let fits = match (self.unit.types.expansion_pattern(Argument::Type(param)), rest.first()) {
                (Some(pattern @ Argument::Type(ty)), _) if index + 1 == params.len() => {
                    self.deduce_each(d, pattern, rest.len(), |this, d, at| {
                        this.deduce_passed(d, ty, rest[at]).then_some(false)
                    })
                }
                (Some(_), _) => {
                    next += d.prefix.as_ref().map_or(0, |prefix| prefix.1.len());
                    continue;
                }
                (None, Some(&arg)) => self.deduce_passed(d, param, arg),
                (None, None) => true,
            };
            if !fits {
                return Err(next);
            }
            next += 1;
        }
        Ok(())
    }

    fn deduce_passed(&mut self, d: &mut Deduction, param: QualType, arg: ExprId) -> bool {
        !self.has_open_parameter(d, param) || self.deduce_from_value(d, param, arg)
    }

    /// 17.8.2.1.
    fn deduce_from_value(&mut self, d: &mut Deduction, param: QualType, arg: ExprId) -> bool {
        let p = self.unit.types.referent(param).unwrap_or(param.unqualified());
        let arg = self.single_function(arg);
        match self.pending(arg) {
            Some(&Pending::Braces(items)) => {
                let items = self.unit[items].to_vec();
                return self.deduce_from_list(d, p, &items);
            }
            Some(_) => return true,
            None => {}
        }
        let mut a = self.unit.types.canonical(self.ty(arg));
        match self.unit.types.kind(param) {
            TypeKind::Reference(_, Reference::RValue)
                if self.is_forwarding(d, p) && self.unit[arg].category == Category::LValue =>
            {
                a = self.unit.types.intern(TypeKind::Reference(a, Reference::LValue));
            }
            TypeKind::Reference(..) => {}
            _ => a = self.decayed(a),
        }
        let saved = d.slots.clone();
        if self.deduce_type(d, p, a, Fit::Loose) {
            return true;
        }
        d.slots = saved;
        let types = &self.unit.types;
        let (p, a) = types.pointee(p).zip(types.pointee(a)).unwrap_or((p, a));
        matches!(types.term_of(p), Some(Term::Specialization(..))) && self.deduce_from_base(d, p, a)
    }

    fn is_forwarding(&self, d: &Deduction, referent: QualType) -> bool {
        referent.qualifiers() == Qualifiers::NONE
            && match self.unit.types.term_of(referent) {
                Some(Term::Parameter { depth, .. }) => depth == d.depth && d.forwards,
                term => matches!(term, Some(Term::Auto(_))),
            }
    }

    /// Exactly one of the nearest bases of `a` must fit.
    fn deduce_from_base(&mut self, d: &mut Deduction, p: QualType, a: QualType) -> bool {
        self.try_complete(a, self.span());
        let (start, mut found) = (d.slots.clone(), None);
        let mut classes: Vec<_> = self.unit.types.record(a).into_iter().collect();
        while let Some(record) = classes.pop() {
            for base in self.class(record).bases.clone() {
                d.slots = start.clone();
                if !self.deduce_type(d, p, self.unit.types.record_type(base.record), Fit::Loose) {
                    classes.push(base.record);
                } else if *found.get_or_insert_with(|| d.slots.clone()) != d.slots {
                    return false;
                }
            }
        }
        found.map(|slots| d.slots = slots).is_some()
    }

    fn deduce_from_list(&mut self, d: &mut Deduction, p: QualType, items: &[ExprId]) -> bool {
        let types = &self.unit.types;
        let count = Argument::Value(QualType::scalar(types.size_type()), items.len() as u64);
        let (element, len) = match (types.kind(p), types.term_of(p)) {
            _ if items.is_empty() => return true,
            (_, Some(Term::Array(element, len))) => (element, Some(len)),
            (TypeKind::Array(element, _), _) => (element, None),
            _ if let Some(element) = self.initializer_list_element(p) => (element, None),
            _ => return true,
        };
        len.is_none_or(|len| self.deduce_argument(d, len, count))
            && items.iter().all(|&item| self.deduce_passed(d, element, item))
    }

    /// The type that `auto` within `declared` takes from an initialiser (10.1.7.4.1).
    pub(in crate::cxx) fn deduce_auto(&mut self, declared: QualType, value: ExprId) -> Option<QualType> {
        let one = |value| smallvec::smallvec![value];
        let mut d = Deduction {
            depth: u16::MAX,
            slots: one(None),
            fixed: smallvec::smallvec![false],
            is_pack: SmallVec::new(),
            prefix: None,
            forwards: true,
            conflict: None,
        };
        let fits = self.deduce_from_value(&mut d, self.unit.types.canonical(declared), value);
        if let Some(Argument::Type(ty)) = d.slots[0].filter(|_| fits) { Some(ty) } else { None }
    }
}
