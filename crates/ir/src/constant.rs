//! Interned constants, which initialise globals and serve as operands in every function.

use std::ops::Index;

use oxcl_base::id;

use crate::{FuncId, GlobalId, Type, Types, eval, interner::Interner};

id!(pub struct Const);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// The bits of a `bool`, integer or float, with zeros above the type's width. With a pointer or an opaque
    /// type, that integer cast to the type; for a sampler, its `CLK_*` flags.
    Bits(u64),
    /// A null pointer or handle, or a vector or aggregate of zeros and nulls. Never a scalar number.
    Zero,
    /// Some value, which may differ at each use.
    Undef,
    /// One constant for each member of a vector, array or struct.
    Aggregate(Box<[Const]>),
    /// A whole array of integer or float scalars, little-endian.
    Bytes(Box<[u8]>),
    /// The address of a global plus a number of bytes, cast to the constant's type: a pointer into the global's
    /// address space or the generic one, or an integer.
    Address { global: GlobalId, offset: i64 },
    /// The kernel of a block, for the enqueue intrinsics. Its type is a generic pointer to `i8`.
    Function(FuncId),
}

#[derive(Clone, Default)]
pub struct Constants(Interner<Const, (Type, ConstKind)>);

impl Constants {
    /// Interns `kind` as it is. The other constructors also put it in its one canonical form.
    #[inline]
    pub fn intern(&mut self, ty: Type, kind: ConstKind) -> Const {
        self.0.intern((ty, kind))
    }

    /// A `bool`, integer or float scalar, from the low bits of `bits`.
    #[inline]
    pub fn scalar(&mut self, ty: Type, bits: u64) -> Const {
        self.intern(ty, ConstKind::Bits(eval::truncate(ty, bits)))
    }

    pub fn zero(&mut self, ty: Type) -> Const {
        self.intern(ty, if ty.bits().is_some() { ConstKind::Bits(0) } else { ConstKind::Zero })
    }

    pub fn undef(&mut self, ty: Type) -> Const {
        self.intern(ty, ConstKind::Undef)
    }

    pub fn aggregate(&mut self, ty: Type, members: impl Into<Box<[Const]>>) -> Const {
        let members = members.into();
        let all_zero = members.iter().all(|&member| self.is_zero(member));
        self.intern(ty, if all_zero { ConstKind::Zero } else { ConstKind::Aggregate(members) })
    }

    pub fn bytes(&mut self, ty: Type, bytes: impl Into<Box<[u8]>>) -> Const {
        let bytes = bytes.into();
        self.intern(ty, if bytes.iter().all(|&byte| byte == 0) { ConstKind::Zero } else { ConstKind::Bytes(bytes) })
    }

    /// A scalar, or a vector with that scalar in every lane.
    pub fn splat(&mut self, types: &Types, ty: Type, bits: u64) -> Const {
        let lane = self.scalar(types.scalar(ty), bits);
        if types.is_vector(ty) { self.aggregate(ty, vec![lane; types.lanes(ty).into()]) } else { lane }
    }

    #[inline]
    pub fn type_of(&self, constant: Const) -> Type {
        self.0.items[constant].0
    }

    /// The bits of a scalar, zero-extended.
    #[inline]
    pub fn bits(&self, constant: Const) -> Option<u64> {
        if let ConstKind::Bits(bits) = self[constant] { Some(bits) } else { None }
    }

    /// The bits of a scalar, sign-extended.
    pub fn signed(&self, constant: Const) -> Option<i64> {
        let ty = self.type_of(constant);
        ty.bits().and(self.bits(constant)).map(|bits| eval::signed(ty, bits))
    }

    /// Whether this is what [`Constants::zero`] gives.
    pub fn is_zero(&self, constant: Const) -> bool {
        match self[constant] {
            ConstKind::Bits(0) => self.type_of(constant).bits().is_some(),
            ConstKind::Zero => true,
            _ => false,
        }
    }

    /// A lane, element or field, however the whole is stored.
    pub fn member(&mut self, types: &Types, whole: Const, index: u64) -> Option<Const> {
        let whole_type = self.type_of(whole);
        let ty = types.member(whole_type, index).filter(|_| Some(index) < types.member_count(whole_type))?;
        match &self[whole] {
            ConstKind::Zero => Some(self.zero(ty)),
            ConstKind::Undef => Some(self.undef(ty)),
            ConstKind::Aggregate(members) => members.get(index as usize).copied(),
            ConstKind::Bytes(bytes) => {
                let element = bytes.chunks_exact(types.size(ty) as usize).nth(index as usize)?;
                Some(self.scalar(ty, eval::little_endian(element)))
            }
            _ => None,
        }
    }

    /// Every constant, each after its members.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Const> + use<> {
        (0..self.0.items.len()).map(Const::new)
    }
}

impl Index<Const> for Constants {
    type Output = ConstKind;

    #[inline]
    fn index(&self, constant: Const) -> &ConstKind {
        &self.0.items[constant].1
    }
}
