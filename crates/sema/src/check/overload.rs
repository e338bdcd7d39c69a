//! Overload resolution (C++17 16.3), for builtins and `overloadable` functions alike.
//!
//! In C, the conversions that assignment merely warns about are viable too, and rank last.

use std::cmp::Ordering;

use oxcl_ast::{ExprId, ExprKind, Opaque, QualType, Scalar, TypeKind};
use smallvec::SmallVec;

use super::convert::{Pointees, contains};
use crate::Sema;

/// All that resolution knows of an argument, so equal ones resolve alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Argument {
    /// Canonical and unqualified, with an array as a pointer.
    pub ty: QualType,
    pub is_null: bool,
    /// What a bit-field is promoted to by its width.
    pub by_width: Option<Scalar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Identity,
    /// A pointee gains qualifiers, or moves to the generic address space.
    Qualification,
    Promotion,
    Conversion,
    PointerToBool,
    /// A scalar becomes a vector.
    Splat,
    /// What only C allows: from `void *`, or dropping qualifiers.
    Lax,
    /// What C warns about: between pointers to different types.
    Mismatch,
    Ellipsis,
}

/// How an argument becomes a parameter.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub rank: Rank,
    /// For a pointer, the parameter's pointee.
    pub pointee: Option<QualType>,
}

pub(crate) enum Resolution {
    Best(usize),
    Ambiguous(Vec<usize>),
    None,
}

/// Picks the one candidate that is better than every other.
pub(crate) fn tournament<C>(
    viable: &[(usize, C)],
    mut compare: impl FnMut(&(usize, C), &(usize, C)) -> Option<Ordering>,
) -> Resolution {
    let Some(mut best) = viable.first() else { return Resolution::None };
    for candidate in &viable[1..] {
        if compare(candidate, best) == Some(Ordering::Less) {
            best = candidate;
        }
    }
    let tied = viable.iter().filter(|other| other.0 == best.0 || compare(best, other) != Some(Ordering::Less));
    let tied: SmallVec<[usize; 4]> = tied.map(|(index, _)| *index).collect();
    if tied.len() == 1 { Resolution::Best(best.0) } else { Resolution::Ambiguous(tied.into_vec()) }
}

/// `Less` if some part is `Less` and none is `Greater`; `None` if they disagree.
pub(crate) fn dominance(parts: impl Iterator<Item = Ordering>) -> Option<Ordering> {
    parts
        .filter(|part| part.is_ne())
        .try_fold(Ordering::Equal, |so_far, part| (so_far != part.reverse()).then_some(part))
}

impl Sema<'_, '_> {
    pub(crate) fn describe_argument(&mut self, arg: ExprId) -> Argument {
        let ty = self.ty(arg);
        let ty = self.unit.types.element(ty).map_or(ty, |element| self.unit.types.pointer_to(element));
        let is_null = matches!(self.unit[arg].kind, ExprKind::Int(_) | ExprKind::Zero) && self.is_null_pointer(arg);
        let by_width = self.members.has_bit_fields.then(|| self.unit.types.scalar(self.promoted_bit_field(arg)?));
        Argument { ty: self.unit.types.canonical(ty).unqualified(), is_null, by_width: by_width.flatten() }
    }

    /// Each candidate is its parameters' types, and whether `...` follows.
    pub(crate) fn resolve<'c>(
        &self,
        candidates: impl Iterator<Item = (&'c [QualType], bool)>,
        args: &[Argument],
    ) -> Resolution {
        let fits = |(params, variadic): (&[QualType], bool)| -> Option<SmallVec<[Fit; 6]>> {
            if args.len() < params.len() || (args.len() > params.len() && !variadic) {
                return None;
            }
            let ellipsis = Some(Fit { rank: Rank::Ellipsis, pointee: None });
            args.iter()
                .enumerate()
                .map(|(index, &arg)| params.get(index).map_or(ellipsis, |&to| self.fit(arg, to)))
                .collect()
        };
        let viable: Vec<_> =
            candidates.enumerate().filter_map(|(index, candidate)| Some((index, fits(candidate)?))).collect();
        tournament(&viable, |(_, a), (_, b)| {
            let pairs = a.iter().zip(b);
            // A candidate that needs a mismatch loses, however well it takes the other arguments.
            let is_mismatch = |fit: &Fit| fit.rank == Rank::Mismatch;
            match dominance(pairs.clone().map(|(a, b)| is_mismatch(a).cmp(&is_mismatch(b)))) {
                Some(Ordering::Equal) => dominance(pairs.map(|(&a, &b)| self.compare_fits(a, b))),
                order => order,
            }
        })
    }

    /// The standard conversion from an argument to a parameter, if there is one.
    pub(crate) fn fit(&self, arg: Argument, to: QualType) -> Option<Fit> {
        use TypeKind::{Enum, Pointer, Vector};
        let types = &self.unit.types;
        let rank = match (types.kind(arg.ty), types.kind(to)) {
            _ if types.same(arg.ty, to) => Rank::Identity,
            (TypeKind::Scalar(_) | Enum(_), TypeKind::Scalar(target)) => {
                let from = types.scalar(arg.ty)?;
                let promoted = if from == Scalar::Float { Scalar::Double } else { from.promoted() };
                let is_promotion = target == promoted || target == from || arg.by_width == Some(target);
                if is_promotion { Rank::Promotion } else { Rank::Conversion }
            }
            (TypeKind::Scalar(_) | Enum(_), Enum(_)) if !self.cxx => Rank::Conversion,
            (TypeKind::Scalar(_) | Enum(_), Vector(..)) => Rank::Splat,
            (Pointer(_), TypeKind::Scalar(Scalar::Bool)) => Rank::PointerToBool,
            (Pointer(from), Pointer(to)) if !arg.is_null => {
                return Some(Fit { rank: self.pointer_rank(from, to)?, pointee: Some(to) });
            }
            (_, Pointer(_) | TypeKind::Opaque(Opaque::Queue)) if arg.is_null => Rank::Conversion,
            (TypeKind::Scalar(_), TypeKind::Opaque(Opaque::Event)) if arg.is_null => Rank::Conversion,
            (TypeKind::Scalar(from), TypeKind::Opaque(Opaque::Sampler)) if from.is_integer() => Rank::Conversion,
            _ => return None,
        };
        Some(Fit { rank, pointee: None })
    }

    fn pointer_rank(&self, from: QualType, to: QualType) -> Option<Rank> {
        if !contains(to.space(), from.space()) {
            return None;
        }
        let keeps_qualifiers = to.qualifiers().includes(from.qualifiers());
        let rank = match self.relate_pointees(from, to) {
            Pointees::NestedSpace(..) => return None,
            Pointees::Compatible if keeps_qualifiers => Rank::Qualification,
            Pointees::Void if keeps_qualifiers && self.unit.types.is_void(to) => Rank::Conversion,
            Pointees::Void if keeps_qualifiers => Rank::Lax,
            Pointees::NestedQualifiers if !self.cxx => return None,
            _ => Rank::Mismatch,
        };
        (rank < Rank::Lax || !self.cxx).then_some(rank)
    }

    /// `Less` if `a` is the better conversion.
    pub(crate) fn compare_fits(&self, a: Fit, b: Fit) -> Ordering {
        a.rank.cmp(&b.rank).then_with(|| match (a.pointee, b.pointee) {
            (Some(a), Some(b)) if self.unit.types.same(a, b) => compare_qualifiers(a, b),
            _ => Ordering::Equal,
        })
    }
}

/// `Less` if `a` is the less qualified.
pub(crate) fn compare_qualifiers(a: QualType, b: QualType) -> Ordering {
    let covers = |more: QualType, less: QualType| {
        more.qualifiers().includes(less.qualifiers()) && contains(more.space(), less.space())
    };
    covers(a, b).cmp(&covers(b, a))
}
