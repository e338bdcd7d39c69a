//! Finds routines in the archive that the build wrote. Nothing is read before it is asked for.

use oxcl_ir::{FunctionFlags, Type, Types};
use smallvec::SmallVec;

use crate::code::{SPACES, ty};

static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/routines"));

#[derive(Clone, Copy)]
pub struct Routine {
    pub name: &'static [u8],
    pub flags: FunctionFlags,
    /// One of [`crate::code::shape`].
    pub shape: usize,
    /// How many instructions it has.
    pub length: usize,
    /// Its result type, and all that follows.
    pub rest: Reader,
}

impl Routine {
    pub fn find(name: &[u8]) -> Option<Routine> {
        let (words, _) = ARCHIVE.as_chunks::<4>();
        let offsets = &words[1..=u32::from_le_bytes(words[0]) as usize];
        let reader = |offset: &[u8; 4]| Reader(&ARCHIVE[u32::from_le_bytes(*offset) as usize..]);
        let found = offsets.binary_search_by_key(&name, |offset| reader(offset).text()).ok()?;
        let mut rest = reader(&offsets[found]);
        let (name, flags) = (rest.text(), FunctionFlags::from_bits_retain(rest.number() as u16));
        Some(Routine { name, flags, shape: rest.number(), length: rest.number(), rest })
    }

    /// For a name that the library is known to define.
    pub fn named(name: &(impl AsRef<[u8]> + ?Sized)) -> Routine {
        let name = name.as_ref();
        Self::find(name).unwrap_or_else(|| panic!("the library lacks '{}'", name.escape_ascii()))
    }
}

#[derive(Clone, Copy)]
pub struct Reader(&'static [u8]);

impl Reader {
    pub fn bits(&mut self) -> u64 {
        let length = self.0.iter().take_while(|&&byte| byte >= 0x80).count() + 1;
        self.take(length).iter().rfold(0, |bits, &byte| bits << 7 | u64::from(byte & 0x7f))
    }

    pub fn number(&mut self) -> usize {
        self.bits() as usize
    }

    pub fn text(&mut self) -> &'static [u8] {
        let length = self.number();
        self.take(length)
    }

    fn take(&mut self, length: usize) -> &'static [u8] {
        self.0.split_off(..length).expect("the archive is whole")
    }

    /// With more than one of `lanes`, each scalar stands for a vector.
    pub fn ty(&mut self, types: &mut Types, lanes: u8) -> Type {
        match self.number() {
            ty::SCALAR => match Type::new(self.number()) {
                scalar if lanes == 1 || scalar == Type::VOID => scalar,
                scalar => types.vector(scalar, lanes),
            },
            ty::VECTOR => types.vector(Type::new(self.number()), self.number() as u8),
            ty::POINTER => {
                let (space, pointee) = (SPACES[self.number()], self.ty(types, lanes));
                types.pointer(pointee, space)
            }
            tag => unreachable!("{tag} is no type"),
        }
    }

    pub fn types(&mut self, types: &mut Types, lanes: u8) -> SmallVec<[Type; 8]> {
        (0..self.number()).map(|_| self.ty(types, lanes)).collect()
    }
}
