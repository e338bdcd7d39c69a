//! Why a builtin cannot be used, in one short message with the cure. No message lists the overloads.

use oxcl_ast::{ExprId, QualType, TypeKind};
use oxcl_base::{Diagnostic, Extensions, Intrinsic, Language, Name, Span};
use oxcl_defs::{Kind, Meaning, Missing, Operation};

use super::{Candidate, FamilyId, extension::disabled_candidate};
use crate::{
    Sema,
    check::{Argument, Rank, Resolution},
};

/// "a", "a or b", "a, b or c". Repeats are dropped, and a long list is cut short.
fn alternatives(items: impl IntoIterator<Item = String>) -> String {
    const MOST_SHOWN: usize = 8;
    let mut distinct: Vec<String> = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    if distinct.len() > MOST_SHOWN {
        let others = distinct.drain(MOST_SHOWN - 1..).count();
        distinct.push(format!("{others} others"));
    }
    match distinct.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => distinct.concat(),
    }
}

impl<'a> Sema<'a, '_> {
    /// If the library has `name` under other options, reports what it needs.
    pub(crate) fn explain_unavailable(&mut self, name: Name, span: Span) -> bool {
        let Some(entry) = self.builtins.library.table().lookup(self.session.names.bytes(name)) else { return false };
        let (kind, missing) = (entry.kind().name(), self.with_environment(|environment| entry.missing(environment)));
        if missing.cost() > 0 {
            let cure = self.options_that_supply(&missing);
            error!(self, span, "the {kind} {} needs {missing}", name).help = cure;
        } else if self.library_entry(name).is_none() {
            let flag =
                if entry.kind() == Kind::Function { "-fdeclare-opencl-builtins" } else { "-finclude-default-header" };
            error!(self, span, "the {kind} {} is undeclared, since the options leave out OpenCL's library", name)
                .help(format!("pass {flag}"));
        } else {
            return false;
        }
        true
    }

    fn options_that_supply(&self, missing: &Missing<'_>) -> Option<String> {
        let language = self.session.options.language;
        let first_version = missing.absent.iter().filter_map(|name| Extensions::since(name)).max().max(missing.since);
        let newer = first_version.filter(|&version| version > language.version).and_then(|version| {
            Language::NAMES.iter().find(|(_, other)| other.cxx == language.cxx && other.version >= version)
        });
        let mut flags: Vec<_> = newer.iter().map(|(name, _)| format!("-cl-std={name}")).collect();
        let mut extensions = Vec::new();
        for &name in &missing.absent {
            match name {
                "__AMDGCN__" => flags.push("--target=amdgcn-amd-amdhsa".to_owned()),
                "__R600__" => flags.push("--target=r600".to_owned()),
                _ if !name.starts_with("__") || Extensions::is_known(name) => extensions.push(format!("+{name}")),
                _ if name.to_ascii_lowercase().starts_with("__gfx") => flags.push("another -mcpu".to_owned()),
                _ => {}
            }
        }
        if extensions.is_empty() {
            flags.dedup();
            return (!flags.is_empty()).then(|| format!("compile with {}", flags.join(" and ")));
        }
        flags.push(format!("-cl-ext={}", extensions.join(",")));
        Some(format!("for a device that has it, compile with {}", flags.join(" ")))
    }

    #[cold]
    pub(super) fn refuse_builtin_call(&mut self, family: FamilyId, failure: &Resolution, args: &[ExprId], at: Span) {
        let described: Vec<_> = args.iter().map(|&arg| self.describe_argument(arg)).collect();
        let super::Family { entry, ref candidates, .. } = self.builtins.families[family];
        // A tie between two wrong pointer types is no ambiguity worth the name.
        let is_ambiguous = matches!(failure, Resolution::Ambiguous(tied)
            if tied.iter().any(|&index| self.takes_soundly(&candidates[index], &described)));
        let message = match is_ambiguous {
            true => format!("call to '{}' is ambiguous", entry.name()),
            false => format!("no matching function for call to '{}'", entry.name()),
        };
        let mut diagnostic = Diagnostic::error(at, message);
        if let (Some(&first), Some(&last)) = (args.first(), args.last()) {
            let verb = if args.len() == 1 { "the argument is" } else { "the arguments are" };
            diagnostic.label(self.span_over(first, last), format!("{verb} ({})", self.describe_arguments(args)));
        }
        let is_explained = self.blame_pragma(&mut diagnostic, family, &described)
            || (!is_ambiguous && self.blame_options(&mut diagnostic, family, &described))
            || self.blame_float(&mut diagnostic, family, &described)
            || self.suggest_casts(&mut diagnostic, family, args, &described);
        if !is_explained {
            diagnostic.help(self.describe_mismatch(family, &described));
        }
        self.report(diagnostic);
    }

    /// How the worst of the arguments converts, if `candidate` can take them all.
    fn worst_rank(&self, candidate: &Candidate<'_>, args: &[Argument]) -> Option<Rank> {
        let mut ranks = args.iter().zip(&candidate.params).map(|(&arg, &to)| self.fit(arg, to).map(|fit| fit.rank));
        ranks.try_fold(Rank::Identity, |worst, rank| Some(worst.max(rank?))).filter(|_| candidate.takes(args.len()))
    }

    pub(super) fn takes_soundly(&self, candidate: &Candidate<'_>, args: &[Argument]) -> bool {
        self.worst_rank(candidate, args).is_some_and(|rank| rank < Rank::Mismatch)
    }

    /// The call would be right once an extension is enabled.
    fn blame_pragma(&self, diagnostic: &mut Diagnostic, family: FamilyId, args: &[Argument]) -> bool {
        let candidates = &self.builtins.families[family].candidates;
        let Resolution::Best(best) = self.resolve(candidates.iter().map(|it| (&it.params[..], it.variadic)), args)
        else {
            return false;
        };
        let awaited = self.awaited_pragmas(candidates[best].overload.condition());
        if awaited.is_empty() {
            return false;
        }
        // As in clang, a candidate that only a wrong pointer type would reach is still a candidate.
        let alike = candidates.iter().filter(|candidate| {
            self.worst_rank(candidate, args).is_some()
                && self.awaited_pragmas(candidate.overload.condition()) == awaited
        });
        const MOST_NOTES: usize = 4;
        diagnostic.notes = alike.take(MOST_NOTES).map(|_| disabled_candidate(diagnostic.span, &awaited)).collect();
        self.suggest_pragmas(diagnostic, &awaited);
        true
    }

    /// The call would be right in a newer version, or with an extension that the target lacks.
    fn blame_options(&mut self, diagnostic: &mut Diagnostic, family: FamilyId, args: &[Argument]) -> bool {
        let mut ways = Vec::new();
        for overload in self.builtins.families[family].entry.overloads() {
            let missing = self.with_environment(|environment| overload.condition().missing(environment));
            let is_option = |name: &&str| !name.starts_with("__") || Extensions::is_known(name);
            if missing.cost() == 0 || !missing.absent.iter().all(is_option) || !missing.is_additive() {
                continue;
            }
            let candidate = self.candidate(overload);
            let rank = self.worst_rank(&candidate, args).filter(|&rank| rank < Rank::Splat);
            ways.extend(rank.map(|rank| (rank, overload, missing)));
        }
        let Some((_, overload, missing)) = ways.into_iter().min_by_key(|(rank, _, missing)| (*rank, missing.cost()))
        else {
            return false;
        };
        let cure = self.options_that_supply(&missing).map(|cure| format!(": {cure}")).unwrap_or_default();
        diagnostic.help(format!("'{overload}' needs {missing}{cure}"));
        true
    }

    /// The integer functions that people expect to take floats.
    fn blame_float(&self, diagnostic: &mut Diagnostic, family: FamilyId, args: &[Argument]) -> bool {
        let types = &self.unit.types;
        let Some(first) = args.first().map(|arg| types.pointee(arg.ty).unwrap_or(arg.ty).unqualified()) else {
            return false;
        };
        let Some((real, _)) = types.lanes(first).filter(|(element, _)| element.is_float()) else { return false };
        let overload = self.builtins.families[family].candidates[0].overload;
        let Meaning::Operation(Operation::Intrinsic(op), _) = overload.meaning() else { return false };
        let (name, real) = (overload.name(), real.name());
        let fetch = match op {
            Intrinsic::SAbs | Intrinsic::UAbs => {
                diagnostic.fix(diagnostic.span, "fabs").help(format!("'{name}' takes integers: call 'fabs'"));
                return true;
            }
            Intrinsic::AtomicAdd => "add",
            Intrinsic::AtomicSub => "sub",
            Intrinsic::AtomicSMin | Intrinsic::AtomicUMin => "min",
            Intrinsic::AtomicSMax | Intrinsic::AtomicUMax => "max",
            _ => return false,
        };
        if overload.parameters().any(|ty| matches!(ty.base, oxcl_defs::Base::Atomic(_))) {
            return false;
        }
        diagnostic.help(format!(
            "'{name}' takes integers: for a {real}, loop on 'atomic_cmpxchg' with its bits, or call \
             'atomic_fetch_{fetch}' on an 'atomic_{real}' (OpenCL C 2.0 with cl_ext_float_atomics)"
        ));
        true
    }

    /// Names the first argument that no overload takes after those before it, and what would do there.
    fn describe_mismatch(&self, family: FamilyId, args: &[Argument]) -> String {
        let all = &self.builtins.families[family].candidates;
        let forms = |candidates: &[&Candidate<'_>]| {
            alternatives(candidates.iter().map(|candidate| format!("'{}'", candidate.overload.family())))
        };
        let mut left: Vec<_> = all.iter().filter(|candidate| candidate.takes(args.len())).collect();
        if left.is_empty() {
            return format!("the number of arguments is wrong for {}", forms(&all.iter().collect::<Vec<_>>()));
        }
        for (index, &arg) in args.iter().enumerate() {
            let rank = |candidate: &Candidate<'_>| match candidate.params.get(index) {
                Some(&to) => self.fit(arg, to).map(|fit| fit.rank).filter(|&rank| rank < Rank::Mismatch),
                None => Some(Rank::Identity),
            };
            if left.iter().all(|candidate| rank(candidate).is_none()) {
                let wanted = self.describe_wanted(arg, left.iter().map(|candidate| candidate.params[index]));
                return format!("argument {} must {wanted}", index + 1);
            }
            left.retain(|candidate| rank(candidate).is_some());
        }
        format!("give the arguments the exact types of {}", forms(&left))
    }

    /// Completes "the argument must".
    fn describe_wanted(&self, arg: Argument, params: impl Iterator<Item = QualType> + Clone) -> String {
        let types = &self.unit.types;
        let is_image = |ty| matches!(types.kind(ty), TypeKind::Image(_));
        if params.clone().all(is_image) && !is_image(arg.ty) {
            return "be an image".to_owned();
        }
        let pointees = params.clone().filter_map(|param| types.pointee(param));
        let Some(given) = types.pointee(arg.ty).filter(|_| pointees.clone().next().is_some()) else {
            return format!("be {}", alternatives(params.map(|param| text!(self, "{}", param))));
        };
        let alike: Vec<_> = pointees.clone().filter(|&to| types.same(to, given) || types.is_void(to)).collect();
        if alike.is_empty() {
            return format!("point to {}", alternatives(pointees.map(|to| text!(self, "{}", to.unqualified()))));
        }
        if alike.iter().all(|to| !to.qualifiers().includes(given.qualifiers())) {
            return format!("not point to {} memory", if given.is_const() { "const" } else { "volatile" });
        }
        let spaces = alternatives(alike.iter().filter_map(|to| to.space()).map(|space| space.to_string()));
        format!("point to {spaces} memory, not {}", given.space().map(|space| space.to_string()).unwrap_or_default())
    }
}
