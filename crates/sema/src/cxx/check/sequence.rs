//! Implicit conversion sequences, and which of two is the better (C++17 16.3.3).

use std::cmp::Ordering;

use oxcl_ast::{Category, ExprId, ExprKind, FunctionId, QualType, Reference, Scalar, TypeKind};
use oxcl_base::{AddressSpace, List};

use super::{Form, overload::Choice};
use crate::{
    Sema,
    check::{Fit, Pending, Rank, compare_qualifiers, contains},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Standard,
    User,
    Ellipsis,
}

#[derive(Clone, Copy)]
pub(super) struct Sequence {
    pub tier: Tier,
    /// The constructor or conversion function, unless that is ambiguous or an aggregate is made.
    pub via: Option<FunctionId>,
    /// The standard conversion, or the one after the user's.
    pub fit: Fit,
    /// The steps from a class to its base.
    pub distance: usize,
    pub binding: Option<Binding>,
    pub is_initializer_list: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub referent: QualType,
    /// `None` for the object of a method with no `&` or `&&`.
    pub kind: Option<Reference>,
}

impl Sequence {
    pub const IDENTITY: Self = Self::ranked(Rank::Identity);
    pub const ELLIPSIS: Self = Self { tier: Tier::Ellipsis, ..Self::IDENTITY };

    pub const fn ranked(rank: Rank) -> Self {
        Self {
            tier: Tier::Standard,
            via: None,
            fit: Fit { rank, pointee: None },
            distance: 0,
            binding: None,
            is_initializer_list: false,
        }
    }

    fn convert_to_base(distance: usize) -> Self {
        Self { distance, ..Self::ranked(if distance == 0 { Rank::Identity } else { Rank::Conversion }) }
    }
}

impl Sema<'_, '_> {
    pub(super) fn sequence(&mut self, arg: ExprId, to: QualType, allows_user: bool) -> Option<Sequence> {
        let from = self.ty(arg);
        match (self.unit[arg].kind, self.unit.types.kind(from), self.unit.types.kind(to)) {
            (_, _, TypeKind::Reference(referent, kind)) => {
                self.reference_sequence(arg, to, referent, kind, allows_user)
            }
            (ExprKind::Unresolved(_), ..) => match self.pending(arg)? {
                &Pending::Braces(items) => {
                    let items = self.unit[items].to_vec();
                    self.list_sequence(arg, &items, to, allows_user)
                }
                _ => Some(self.single_function(arg))
                    .filter(|&it| it != arg)
                    .and_then(|it| self.sequence(it, to, allows_user)),
            },
            (_, TypeKind::Record(_), _) | (_, _, TypeKind::Record(_)) => match self.derivation(from, to) {
                Some(distance) => Some(Sequence::convert_to_base(distance)),
                None if allows_user => self.user_sequence(arg, to),
                None => None,
            },
            _ => self.standard_sequence(arg, to),
        }
    }

    /// Between types that are not classes (7).
    pub(super) fn standard_sequence(&mut self, arg: ExprId, to: QualType) -> Option<Sequence> {
        use TypeKind::{Enum, MemberPointer, NullPointer, Pointer};
        let mut described = self.describe_argument(arg);
        described.ty = self.decayed(described.ty);
        let (types, from) = (&self.unit.types, described.ty);
        let rank = match (types.kind(from), types.kind(to)) {
            _ if types.same(from, to) => Rank::Identity,
            (Enum(id), _) if types[id].is_scoped => return None,
            (Enum(id), TypeKind::Scalar(target)) => {
                let is_fixed =
                    types[id].underlying == Some(target) && self.promoted_scalar(from) == Some(target.promoted());
                if is_fixed && target < Scalar::Int {
                    Rank::Qualification
                } else if self.promoted_scalar(from) == Some(target) {
                    Rank::Promotion
                } else {
                    Rank::Conversion
                }
            }
            (NullPointer, Pointer(_) | MemberPointer(..)) => Rank::Conversion,
            (_, NullPointer | MemberPointer(..)) if described.is_null => Rank::Conversion,
            (MemberPointer(..), TypeKind::Scalar(Scalar::Bool)) => Rank::PointerToBool,
            (MemberPointer(a, base), MemberPointer(b, derived))
                if types.same(a, b) && b.qualifiers().includes(a.qualifiers()) =>
            {
                return self.derivation(derived, base).map(Sequence::convert_to_base);
            }
            (Pointer(a), Pointer(b)) => return self.pointer_sequence(a, b),
            _ => return self.fit(described, to).map(|fit| Sequence { fit, ..Sequence::IDENTITY }),
        };
        Some(Sequence::ranked(rank))
    }

    /// Between pointers to these types.
    pub(super) fn pointer_sequence(&mut self, from: QualType, to: QualType) -> Option<Sequence> {
        if !contains(to.space(), from.space()) || !to.qualifiers().includes(from.qualifiers()) {
            return None;
        }
        let (rank, distance) = match () {
            () if self.adds_only_qualifiers(from, to) => (Rank::Qualification, 0),
            () if self.unit.types.is_void(to) && !self.is_function(from) => (Rank::Conversion, usize::MAX),
            () => (Rank::Conversion, self.derivation(from, to)?),
        };
        Some(Sequence { fit: Fit { rank, pointee: Some(to) }, distance, ..Sequence::IDENTITY })
    }

    /// Below the top, a level may gain qualifiers only if every level above it is `const` (7.5).
    fn adds_only_qualifiers(&self, from: QualType, to: QualType) -> bool {
        let types = &self.unit.types;
        types.same(from, to)
            || types.pointee(from).zip(types.pointee(to)).is_some_and(|(a, b)| {
                to.is_const()
                    && a.space() == b.space()
                    && b.qualifiers().includes(a.qualifiers())
                    && self.adds_only_qualifiers(a, b)
            })
    }

    /// Whether a reference can name this place, as it cannot a bit-field or a vector's component.
    pub(super) fn is_addressable(&self, place: ExprId) -> bool {
        match self.unit[place].kind {
            ExprKind::Swizzle { .. } | ExprKind::Lane { .. } => false,
            ExprKind::Member { field, .. } => self.unit.types[field].bits.is_none(),
            ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } | ExprKind::Comma(_, target) => {
                self.is_addressable(target)
            }
            _ => true,
        }
    }

    pub(super) fn binds_temporaries(referent: QualType, kind: Reference) -> bool {
        (kind == Reference::RValue || (referent.is_const() && !referent.is_volatile()))
            && contains(referent.space(), Some(AddressSpace::Private))
    }

    /// 11.6.3.
    fn reference_sequence(
        &mut self,
        arg: ExprId,
        to: QualType,
        referent: QualType,
        kind: Reference,
        allows_user: bool,
    ) -> Option<Sequence> {
        let bound = |sequence| Sequence { binding: Some(Binding { referent, kind: Some(kind) }), ..sequence };
        if let Some(only) = self.lone_related_item(arg, referent) {
            return self.sequence(only, to, allows_user);
        }
        let arg = self.single_function(arg);
        let oxcl_ast::Expr { ty: from, category, .. } = self.unit[arg];
        if let Some(distance) = self.derivation(from, referent).filter(|_| self.pending(arg).is_none()) {
            let takes_rvalues = kind == Reference::RValue || (referent.is_const() && !referent.is_volatile());
            let is_viable = match category {
                _ if self.is_function(from) => true,
                _ if !referent.qualifiers().includes(from.qualifiers()) => false,
                Category::LValue if kind == Reference::RValue => false,
                _ if category == Category::PrValue || !self.is_addressable(arg) => {
                    Self::binds_temporaries(referent, kind)
                }
                _ => (category == Category::LValue || takes_rvalues) && contains(referent.space(), from.space()),
            };
            return is_viable.then(|| bound(Sequence::convert_to_base(distance)));
        }
        if self.unit.types.record(from).is_some() {
            return if allows_user { self.user_sequence(arg, to).map(bound) } else { None };
        }
        Self::binds_temporaries(referent, kind)
            .then(|| self.sequence(arg, referent.unqualified(), allows_user))?
            .map(bound)
    }

    fn user_sequence(&mut self, arg: ExprId, to: QualType) -> Option<Sequence> {
        match self.choose_user_conversion(arg, to, Form::Copy).0 {
            Choice::Best(best) => {
                Some(Sequence { tier: Tier::User, via: best.function, ..best.result.unwrap_or(Sequence::IDENTITY) })
            }
            Choice::Ambiguous(_) => Some(Sequence { tier: Tier::User, ..Sequence::IDENTITY }),
            Choice::None => None,
        }
    }

    /// 16.3.3.1.5.
    fn list_sequence(&mut self, list: ExprId, items: &[ExprId], to: QualType, allows_user: bool) -> Option<Sequence> {
        let listed = self.initializer_list_element(to);
        let is_class = self.unit.types.record(to).is_some();
        let element = match (self.unit.types.kind(to), items) {
            _ if listed.is_some() => listed,
            (TypeKind::Array(element, len), _) if len.is_none_or(|len| items.len() as u64 <= len) => Some(element),
            (TypeKind::Array(..), _) => return None,
            (TypeKind::Record(_), &[only])
                if self.pending(only).is_none() && self.derivation(self.ty(only), to).is_some() =>
            {
                Some(to)
            }
            (TypeKind::Record(_) | TypeKind::Vector(..), _) => None,
            (_, []) => Some(to),
            (_, &[only]) if self.pending(only).is_none() => Some(to),
            _ => return None,
        };
        let Some(element) = element else {
            let sequence = if is_class {
                Sequence { tier: Tier::User, ..Sequence::IDENTITY }
            } else {
                Sequence::ranked(Rank::Conversion)
            };
            let via = (allows_user || !is_class).then(|| self.try_list(list, to))??;
            return Some(Sequence { via, ..sequence });
        };
        let mut worst = Sequence::IDENTITY;
        for &item in items {
            let sequence = self.sequence(item, element, true)?;
            if self.compare_sequences(&sequence, &worst).is_gt() {
                worst = sequence;
            }
        }
        Some(Sequence { is_initializer_list: listed.is_some(), binding: None, ..worst })
    }

    /// `Some` if the list can initialise a `to`, with the constructor if it takes one.
    fn try_list(&mut self, list: ExprId, to: QualType) -> Option<Option<FunctionId>> {
        let &Pending::Braces(items) = self.pending(list)? else { return None };
        let items = self.original_list(items);
        if let Some(&known) = self.cpp.list_trials.get(&(items, to)) {
            return known;
        }
        let outcome = self.can_initialize(to, &[list], Form::Direct).map(|value| match self.unit[value].kind {
            ExprKind::Construct { function, .. } => Some(function),
            _ => None,
        });
        // All empty lists are one list, whose outcome depends on where it stands.
        if !items.is_empty() {
            self.cpp.list_trials.insert((items, to), outcome);
        }
        outcome
    }

    pub(super) fn original_list(&self, items: List<ExprId>) -> List<ExprId> {
        self.cpp.list_originals.get(&items).copied().unwrap_or(items)
    }

    /// How an object becomes the `this` of a method (16.3.1).
    pub(super) fn object_sequence(&mut self, object: ExprId, function: FunctionId) -> Option<Sequence> {
        let oxcl_ast::Expr { ty, category, .. } = self.unit[object];
        let receiver = self.declared_signature(function)?.receiver;
        let referent = ty.with_qualifiers(receiver.qualifiers);
        let ignores_cv = matches!(self.unit[function].role, oxcl_ast::Role::Constructor | oxcl_ast::Role::Destructor);
        let fits_category = match receiver.reference {
            Some(Reference::LValue) => category == Category::LValue || (referent.is_const() && !referent.is_volatile()),
            Some(Reference::RValue) => category != Category::LValue,
            None => true,
        };
        let is_viable = fits_category
            && (ignores_cv || receiver.qualifiers.includes(ty.qualifiers()))
            && contains(referent.space(), ty.space().or(Some(AddressSpace::Private)));
        is_viable
            .then_some(Sequence { binding: Some(Binding { referent, kind: receiver.reference }), ..Sequence::IDENTITY })
    }

    /// `Less` if `a` is the better.
    pub(super) fn compare_sequences(&self, a: &Sequence, b: &Sequence) -> Ordering {
        let order = b.is_initializer_list.cmp(&a.is_initializer_list).then(a.tier.cmp(&b.tier));
        let is_comparable = a.tier == Tier::Standard
            || (a.tier == Tier::User
                && a.via == b.via
                && (a.via.is_some()
                    || a.binding.zip(b.binding).is_some_and(|(a, b)| self.unit.types.same(a.referent, b.referent))));
        if order.is_ne() || !is_comparable {
            return order;
        }
        let by_distance = if a.distance > 0 && b.distance > 0 { a.distance.cmp(&b.distance) } else { Ordering::Equal };
        let order = a.fit.rank.cmp(&b.fit.rank).then(by_distance).then_with(|| self.compare_fits(a.fit, b.fit));
        let Some((a, b)) = a.binding.zip(b.binding) else { return order };
        let by_kind = a
            .kind
            .zip(b.kind)
            .map_or(Ordering::Equal, |(a, b)| (a == Reference::LValue).cmp(&(b == Reference::LValue)));
        let same_type = self.unit.types.same(a.referent, b.referent);
        order.then(by_kind).then(if same_type { compare_qualifiers(a.referent, b.referent) } else { Ordering::Equal })
    }
}
