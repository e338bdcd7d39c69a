//! A type with its qualifiers, in one word.

use std::fmt;

use oxcl_base::AddressSpace;

use crate::Scalar;

/// `const`, `volatile`, `restrict` and the address space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    /// The largest `N` of `address_space(N)`.
    pub const MAX_NUMBERED_SPACE: u8 = 25;
    const CVR_MASK: u8 = 7;

    #[inline]
    pub fn space(self) -> Option<AddressSpace> {
        Some(match self.0 >> 3 {
            0 => return None,
            1 => AddressSpace::Private,
            2 => AddressSpace::Global,
            3 => AddressSpace::Constant,
            4 => AddressSpace::Local,
            5 => AddressSpace::Generic,
            code => AddressSpace::Numbered(code - 6),
        })
    }

    #[inline]
    pub fn with_space(self, space: AddressSpace) -> Self {
        let code = match space {
            AddressSpace::Private => 1,
            AddressSpace::Global => 2,
            AddressSpace::Constant => 3,
            AddressSpace::Local => 4,
            AddressSpace::Generic => 5,
            AddressSpace::Numbered(number) => number + 6,
        };
        Self(self.cvr().0 | code << 3)
    }

    /// Without the address space.
    #[inline]
    pub fn cvr(self) -> Self {
        Self(self.0 & Self::CVR_MASK)
    }

    /// Whether every `const`, `volatile` and `restrict` of `other` is here too.
    #[inline]
    pub fn includes(self, other: Self) -> bool {
        other.cvr().0 & !self.0 == 0
    }

    /// Both sets. The address space of `other`, if it has one, wins.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(if other == other.cvr() { self.0 } else { self.cvr().0 } | other.0)
    }

    /// Without the qualifiers of `other`, and without an address space if `other` has one.
    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(if other == other.cvr() { self.0 } else { self.cvr().0 } & !other.0)
    }
}

/// An index into [`Types`](crate::Types) and the qualifiers, those of a typedef or an array's element included.
/// Two are `==` when they are spelled alike; compare meanings with `Types::same` or `Types::canonical`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct QualType(u32);

impl QualType {
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const CHAR: Self = Self::scalar(Scalar::Char);
    pub const INT: Self = Self::scalar(Scalar::Int);
    pub const UINT: Self = Self::scalar(Scalar::UInt);
    pub const LONG: Self = Self::scalar(Scalar::Long);
    pub const ULONG: Self = Self::scalar(Scalar::ULong);
    pub const FLOAT: Self = Self::scalar(Scalar::Float);
    pub const DOUBLE: Self = Self::scalar(Scalar::Double);
    pub const VOID: Self = Self::new(Scalar::ALL.len());
    /// The type of whatever has been reported as wrong. It fits everywhere, in silence.
    pub const ERROR: Self = Self::new(Scalar::ALL.len() + 1);
    pub(crate) const MAX_TYPES: usize = 1 << 24;

    #[inline]
    pub(crate) const fn new(index: usize) -> Self {
        Self((index as u32) << 8)
    }

    #[inline]
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::new(scalar as usize)
    }

    /// Dense, and blind to qualifiers: a key for side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize >> 8
    }

    #[inline]
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers(self.0 as u8)
    }

    #[inline]
    pub fn unqualified(self) -> Self {
        Self(self.0 & !0xff)
    }

    /// With exactly these qualifiers.
    #[inline]
    pub fn with_qualifiers(self, qualifiers: Qualifiers) -> Self {
        Self(self.unqualified().0 | u32::from(qualifiers.0))
    }

    /// With these qualifiers as well.
    #[inline]
    pub fn qualified(self, qualifiers: Qualifiers) -> Self {
        self.with_qualifiers(self.qualifiers().union(qualifiers))
    }

    /// Every lvalue and every pointee has one; a prvalue has none.
    #[inline]
    pub fn space(self) -> Option<AddressSpace> {
        self.qualifiers().space()
    }

    #[inline]
    pub fn in_space(self, space: AddressSpace) -> Self {
        self.with_qualifiers(self.qualifiers().with_space(space))
    }

    #[inline]
    pub fn without_space(self) -> Self {
        self.with_qualifiers(self.qualifiers().cvr())
    }

    #[inline]
    pub fn is_const(self) -> bool {
        self.qualifiers().includes(Qualifiers::CONST)
    }

    #[inline]
    pub fn is_volatile(self) -> bool {
        self.qualifiers().includes(Qualifiers::VOLATILE)
    }

    #[inline]
    pub fn is_restrict(self) -> bool {
        self.qualifiers().includes(Qualifiers::RESTRICT)
    }

    #[inline]
    pub fn is_error(self) -> bool {
        self.unqualified() == Self::ERROR
    }
}

impl fmt::Debug for QualType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "QualType({}, {:?})", self.index(), self.qualifiers())
    }
}
