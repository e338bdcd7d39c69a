//! Typed 32-bit ids, and the vectors that they index.

use std::{fmt, hash::Hash, marker::PhantomData, ops::Index, ops::IndexMut};

/// A vector indexed by one kind of id.
pub type Arena<Id, T> = typed_index_collections::TiVec<Id, T>;

/// Declares a 32-bit id. `Option<Id>` is 32 bits too.
#[macro_export]
macro_rules! id {
    ($(#[$meta:meta])* $vis:vis struct $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(::std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(::std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            pub const fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> usize {
                id.index()
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    };
}

/// A run of items in a [`Pool`].
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

// Derives would demand these traits of `T`.
impl<T> Copy for List<T> {}
impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for List<T> {}
impl<T> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range()
    }
}
impl<T> Hash for List<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.range().hash(state);
    }
}
impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}
impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.range().fmt(f)
    }
}

/// Many short lists in one allocation.
#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    #[inline]
    pub fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        self.0.extend(items);
        List { start: start as u32, len: (self.0.len() - start) as u32, item: PhantomData }
    }

    /// A mark to give to [`Pool::release`].
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    /// Drops every list added since `mark`.
    pub fn release(&mut self, mark: usize) {
        self.0.truncate(mark);
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.range()]
    }
}
