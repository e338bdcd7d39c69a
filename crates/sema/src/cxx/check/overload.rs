//! Choosing among functions, templates, constructors and built-in operators (C++17 16.3).

use std::cmp::Ordering;

use oxcl_ast::{Argument, ExprId, FunctionId, Parent, QualType, RecordId, Role, TypeKind};
use oxcl_base::{AddressSpace, Diagnostic, List, Note, Span};
use smallvec::SmallVec;

use super::{Form, Traits, sequence::Sequence};
use crate::{
    Sema,
    check::{Resolution, dominance, tournament},
    cxx::{
        class::{ClassFlags, Special},
        lookup::{Member, Wanted},
        template::Refusal,
    },
    scope::Entity,
};

/// How many candidates a failed call lists.
const MOST_NOTES: usize = 6;

#[derive(Clone)]
pub(super) struct Candidate {
    /// `None` for a built-in operator.
    pub function: Option<FunctionId>,
    pub member: Member,
    /// The operands of a built-in operator.
    pub operands: [QualType; 2],
    /// The object's comes first, if there is an object. A static method has none to compare.
    sequences: SmallVec<[Option<Sequence>; 4]>,
    /// From the result of a conversion function to what is wanted.
    pub result: Option<Sequence>,
}

#[derive(Default)]
pub(super) struct Set {
    viable: Vec<(usize, Candidate)>,
    refused: Vec<(Entity, Refusal)>,
}

#[expect(clippy::large_enum_variant, reason = "the large variant is the common one")]
pub(super) enum Choice {
    Best(Candidate),
    Ambiguous(Vec<Candidate>),
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    pub object: Option<ExprId>,
    pub args: &'c [ExprId],
    pub written: Option<List<Argument>>,
    pub span: Span,
    pub allows_explicit: bool,
    /// False where a constructor is itself the one user-defined conversion allowed.
    pub allows_user: bool,
}

impl<'c> Call<'c> {
    pub fn new(object: Option<ExprId>, args: &'c [ExprId], span: Span) -> Self {
        Self { object, args, written: None, span, allows_explicit: true, allows_user: true }
    }
}

impl Set {
    pub fn is_empty(&self) -> bool {
        self.viable.is_empty()
    }

    pub fn has_no_candidates(&self) -> bool {
        self.viable.is_empty() && self.refused.is_empty()
    }

    fn add(&mut self, candidate: Candidate) {
        self.viable.push((self.viable.len(), candidate));
    }

    /// Drops the candidates that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(&Candidate) -> bool) {
        self.viable.retain(|(_, candidate)| keep(candidate));
        self.viable.iter_mut().enumerate().for_each(|(index, entry)| entry.0 = index);
    }
}

impl Sema<'_, '_> {
    pub(super) fn consider(&mut self, set: &mut Set, member: Member, call: Call<'_>) {
        let function = match member.entity {
            Entity::Function(id) if call.written.is_none() => Ok(id),
            Entity::Template(id) if let Some(prototype) = self.cpp.templates[id].prototype => self
                .refuse_early(prototype, call)
                .and_then(|()| self.deduce_function(id, call.written, call.args, call.span)),
            _ => return,
        };
        match function.and_then(|function| self.viable_candidate(function, member, call)) {
            Ok(candidate) => set.add(candidate),
            Err(refusal) => set.refused.push((member.entity, refusal)),
        }
    }

    /// What can be told without deducing anything, which might instantiate what the call does not need.
    fn refuse_early(&mut self, function: FunctionId, call: Call<'_>) -> Result<(), Refusal> {
        match call.object {
            _ if !call.allows_explicit && self.info(function).traits.contains(Traits::EXPLICIT) => {
                Err(Refusal::Explicit)
            }
            Some(object) if self.unit[function].role != Role::Free && !self.takes_object(object, function) => {
                Err(Refusal::Object)
            }
            _ => Ok(()),
        }
    }

    /// A constructor that the compiler writes can also make a `constant` object, at compile time.
    fn takes_object(&mut self, object: ExprId, function: FunctionId) -> bool {
        let is_folded =
            self.ty(object).space() == Some(AddressSpace::Constant) && self.unit[function].role == Role::Constructor;
        (is_folded && self.info(function).traits.contains(Traits::DEFAULTED))
            || self.object_sequence(object, function).is_some()
    }

    fn viable_candidate(&mut self, function: FunctionId, member: Member, call: Call<'_>) -> Result<Candidate, Refusal> {
        let signature = self.declared_signature(function).ok_or(Refusal::Invalid)?;
        let (given, wanted) = (call.args.len(), signature.params.len());
        if (given > wanted && !signature.variadic) || (given < wanted && given < self.required_arguments(function)) {
            return Err(Refusal::Count);
        }
        self.refuse_early(function, call)?;
        // A move that could not be defaulted steps aside for the copy (15.8.1/10).
        let info = self.info(function);
        if matches!(info.special, Some(Special::Move | Special::MoveAssign))
            && info.traits.contains(Traits::DEFAULTED)
            && self.status(function).is_deleted
        {
            return Err(Refusal::Explicit);
        }
        let mut sequences = SmallVec::new();
        if let Some(object) = call.object {
            sequences.push(if self.unit[function].role == Role::Free {
                None
            } else {
                self.object_sequence(object, function)
            });
        }
        for (index, &arg) in call.args.iter().enumerate() {
            let sequence = match self.unit.types.list(signature.params).get(index) {
                Some(&param) if self.copies_itself(function, param) => None,
                Some(&param) => self.sequence(arg, param, call.allows_user),
                None => Some(Sequence::ELLIPSIS),
            };
            sequences.push(Some(sequence.ok_or(Refusal::Argument(index))?));
        }
        Ok(Candidate { function: Some(function), member, operands: [QualType::ERROR; 2], sequences, result: None })
    }

    /// No template is instantiated into a constructor that takes its own class by value.
    fn copies_itself(&self, function: FunctionId, param: QualType) -> bool {
        let function = &self.unit[function];
        function.role == Role::Constructor
            && self.unit.types.record(param).map(Parent::Record) == Some(function.origin.parent)
            && self.unit.types.signature(function.declared).is_some_and(|signature| signature.params.len() == 1)
    }

    pub(super) fn consider_builtin(&mut self, set: &mut Set, operands: [QualType; 2], args: &[ExprId]) {
        if set.viable.iter().any(|(_, known)| known.function.is_none() && known.operands == operands) {
            return;
        }
        let sequences: Option<_> =
            args.iter().zip(operands).map(|(&arg, ty)| self.sequence(arg, ty, true).map(Some)).collect();
        if let Some(sequences) = sequences {
            set.add(Candidate {
                function: None,
                member: Member::of(Entity::Type(QualType::ERROR)),
                operands,
                sequences,
                result: None,
            });
        }
    }

    pub(super) fn choose(&mut self, set: &Set) -> Choice {
        match tournament(&set.viable, |(_, a), (_, b)| self.compare_candidates(a, b)) {
            Resolution::Best(index) => Choice::Best(set.viable[index].1.clone()),
            Resolution::Ambiguous(tied) => {
                Choice::Ambiguous(tied.into_iter().map(|index| set.viable[index].1.clone()).collect())
            }
            Resolution::None => Choice::None,
        }
    }

    /// 16.3.3.
    fn compare_candidates(&mut self, a: &Candidate, b: &Candidate) -> Option<Ordering> {
        let compare = |(a, b): (&Option<Sequence>, &Option<Sequence>)| {
            a.as_ref().zip(b.as_ref()).map_or(Ordering::Equal, |(a, b)| self.compare_sequences(a, b))
        };
        let order = dominance(a.sequences.iter().zip(&b.sequences).map(compare))?.then(compare((&a.result, &b.result)));
        let (Some(first), Some(second), Ordering::Equal) = (a.function, b.function, order) else {
            // An operator of the user's with the same operands replaces the built-in one.
            return Some(order.then(a.function.is_none().cmp(&b.function.is_none())));
        };
        let count = a.sequences.len().min(b.sequences.len());
        let order = match (self.unit[first].origin.template, self.unit[second].origin.template) {
            (Some(ours), Some(theirs)) => {
                let has_object = |id: FunctionId| matches!(self.unit[id].origin.parent, Parent::Record(_));
                self.order_templates(
                    ours,
                    theirs,
                    count.saturating_sub(usize::from(has_object(first) && has_object(second))),
                )
            }
            (ours, theirs) => ours.is_some().cmp(&theirs.is_some()),
        };
        // A class's own member hides the one that it has from a base, and the user's function a builtin.
        let is_borrowed = |id: FunctionId, member: Member| {
            self.unit[id].builtin.is_some()
                || member.class.is_some_and(|class| self.unit[id].origin.parent != Parent::Record(class))
        };
        Some(order.then(is_borrowed(first, a.member).cmp(&is_borrowed(second, b.member))))
    }

    /// The constructors of a class and those that it inherits, for an object of type `ty`.
    pub(super) fn consider_constructors(&mut self, set: &mut Set, record: RecordId, ty: QualType, call: Call<'_>) {
        let object = self.value_of_type(
            ty.in_space(ty.space().unwrap_or(AddressSpace::Private)),
            oxcl_ast::Category::LValue,
            call.span,
        );
        let mut classes = vec![record];
        while let Some(class) = classes.pop() {
            for member in self.own_members(class, self.cpp.words.constructor, Wanted::Anything) {
                let special = match member.entity {
                    Entity::Function(id) if class != record => self.info(id).special,
                    _ => None,
                };
                // A base's special constructors are not inherited, but for a default one that is given arguments.
                if special.is_none_or(|it| it == Special::Default && !call.args.is_empty()) {
                    self.consider(set, Member { class: Some(record), ..member }, Call { object: Some(object), ..call });
                }
            }
            classes.extend(&self.class(class).constructing_bases);
        }
    }

    /// The conversion functions of a class and its bases, but for those that are hidden.
    pub(super) fn conversion_functions(&mut self, ty: QualType) -> Vec<Member> {
        self.try_complete(ty, self.span());
        let mut all: Vec<Member> = Vec::new();
        let mut classes: Vec<_> = self.unit.types.record(ty).into_iter().collect();
        while let Some(record) = classes.pop() {
            if self.class(record).flags.contains(ClassFlags::CONVERTS) {
                let mut own = self.own_members(record, self.cpp.words.conversion, Wanted::Anything);
                let target = |member: &Member| match member.entity {
                    Entity::Template(id) => self.unit.types.signature(self.unit.types[id].pattern).map(|it| it.result),
                    Entity::Function(id) => self.declared_signature(id).map(|it| self.unit.types.canonical(it.result)),
                    _ => None,
                };
                own.retain(|member| all.iter().all(|nearer| target(nearer) != target(member)));
                all.extend(own);
                classes.extend(self.class(record).bases.iter().map(|base| base.record));
            }
        }
        all
    }

    /// The constructor of `to` or the conversion function of `arg` that makes one of the other (16.3.1.4 to 16.3.1.6).
    pub(super) fn choose_user_conversion(&mut self, arg: ExprId, to: QualType, form: Form) -> (Choice, Set) {
        let (mut set, span, args) = (Set::default(), self.span_of(arg), [arg]);
        let made = match self.unit.types.kind(to) {
            TypeKind::Reference(referent, kind) => {
                Self::binds_temporaries(referent, kind).then_some(referent.unqualified())
            }
            _ => Some(to),
        };
        if let Some(ty) = made
            && let Some(record) = self.unit.types.record(ty)
        {
            self.try_complete(ty, span);
            self.consider_constructors(
                &mut set,
                record,
                ty,
                Call { allows_explicit: false, allows_user: false, ..Call::new(None, &args, span) },
            );
        }
        for member in self.conversion_functions(self.ty(arg)) {
            let function = match member.entity {
                Entity::Function(id) => Some(id),
                Entity::Template(id) => self.deduce_conversion(id, to, span),
                _ => None,
            };
            let call = Call { allows_explicit: form == Form::Direct, ..Call::new(Some(arg), &[], span) };
            let Some((function, Ok(candidate))) = function.map(|id| (id, self.viable_candidate(id, member, call)))
            else {
                continue;
            };
            let result = self.known_result(function, span);
            let value = self.result_of_type(result, span);
            let result = self.sequence(value, to, false);
            let is_explicit = self.info(function).traits.contains(Traits::EXPLICIT);
            if result.is_some_and(|it| !is_explicit || it.fit.rank <= crate::check::Rank::Qualification) {
                set.add(Candidate { result, ..candidate });
            }
        }
        (self.choose(&set), set)
    }

    /// The deduction guide that fits best.
    pub(in crate::cxx) fn best_guide(&mut self, guides: &[Member], args: &[ExprId], span: Span) -> Option<FunctionId> {
        let mut set = Set::default();
        guides.iter().for_each(|&guide| self.consider(&mut set, guide, Call::new(None, args, span)));
        if let Choice::Best(best) = self.choose(&set) { best.function } else { None }
    }

    /// Reports that no candidate is the best. `what` is such as "call to 'f'".
    #[cold]
    pub(super) fn refuse_choice(&mut self, choice: Choice, set: &Set, what: &str, call: Call<'_>, at: Span) -> ExprId {
        if set.refused.iter().any(|(_, refusal)| matches!(refusal, Refusal::Invalid))
            && self.cpp.here.trap.is_none()
            && self.session.diagnostics.has_errors()
        {
            return self.error_expr(call.span);
        }
        let is_ambiguous = matches!(choice, Choice::Ambiguous(_));
        let mut diagnostic = Diagnostic::error(
            at,
            if is_ambiguous { format!("{what} is ambiguous") } else { format!("no matching function for {what}") },
        );
        if self.cpp.here.trap.is_none() {
            diagnostic.label(call.span, format!("the arguments are ({})", self.describe_operands(call.args)));
            diagnostic.notes = match choice {
                Choice::Ambiguous(tied) => tied
                    .iter()
                    .filter_map(|it| it.function)
                    .take(MOST_NOTES)
                    .map(|it| self.candidate_note(it, ""))
                    .collect(),
                _ => set
                    .refused
                    .iter()
                    .filter_map(|(entity, refusal)| self.refusal_note(*entity, refusal, call))
                    .take(MOST_NOTES)
                    .collect(),
            };
        }
        self.report(diagnostic);
        self.error_expr(call.span)
    }

    fn describe_operands(&self, args: &[ExprId]) -> String {
        let spell = |&arg: &ExprId| {
            if self.pending(arg).is_some() { "{...}".to_owned() } else { self.describe_arguments(&[arg]) }
        };
        args.iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    fn candidate_note(&self, id: FunctionId, why: &str) -> Note {
        let declaration =
            self.unit.types.declaration(self.unit[id].declared, &self.function_name(id), &self.session.names);
        let is_special = !matches!(self.unit[id].role, Role::Free | Role::Method);
        let shown = if is_special { declaration.trim_start_matches("void ") } else { &declaration };
        Note { span: self.unit[id].span, message: format!("candidate: {shown}{why}") }
    }

    fn refusal_note(&self, entity: Entity, refusal: &Refusal, call: Call<'_>) -> Option<Note> {
        let (function, head) = match entity {
            Entity::Function(id) if !self.info(id).traits.contains(Traits::IMPLICIT) => (id, None),
            Entity::Template(id) => (self.cpp.templates[id].prototype?, Some(self.cpp.templates[id].head)),
            _ => return None,
        };
        let parameter = |index: usize| {
            head.map(|head| text!(self, "{}", self.cpp.heads[head].parameters[index].name)).unwrap_or_default()
        };
        let show = |argument| self.unit.types.display_argument(argument, &self.session.names);
        let why = match *refusal {
            Refusal::Count => "it takes another number of arguments".to_owned(),
            Refusal::Argument(index) => format!("argument {} does not fit", index + 1),
            Refusal::Object => format!(
                "it does not take an object of type '{}'",
                self.spell(self.ty(call.object.or(call.args.first().copied())?))
            ),
            Refusal::Explicit => "it is explicit".to_owned(),
            Refusal::Conflict(index, a, b) => {
                format!("{} would be both '{}' and '{}'", parameter(index), show(a), show(b))
            }
            Refusal::Undeduced(index) => format!("nothing decides {}", parameter(index)),
            Refusal::Substitution(ref error) => error.message.clone(),
            Refusal::Invalid => return None,
        };
        let mut note = self.candidate_note(function, &format!(": {why}"));
        if head.is_some() {
            note.message = format!("candidate template '{}': {why}", self.function_name(function));
        }
        Some(note)
    }
}
