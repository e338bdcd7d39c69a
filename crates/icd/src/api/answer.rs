//! The bytes that a `clGet...Info` returns.

use std::ffi::c_void;

use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_version};
use smallvec::SmallVec;

use super::argument::Out;
use crate::{Result, memory::Address, object::Handle, require};

#[derive(Default)]
pub struct Answer(SmallVec<[u8; 32]>);

impl Answer {
    pub fn bytes(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    /// Adds the closing zero.
    pub fn text(bytes: &[u8]) -> Self {
        let mut answer = Self::bytes(bytes);
        answer.0.push(0);
        answer
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self(items.into_iter().flat_map(|item| item.into().0).collect())
    }

    pub fn deliver(self, room: usize, value: Out<c_void>, size: Out<usize>) -> Result {
        require(value.is_null() || room >= self.0.len(), CL_INVALID_VALUE)?;
        value.set_bytes(&self.0);
        size.set(self.0.len());
        Ok(())
    }
}

macro_rules! answers {
    ($($type:ty = |$value:ident| $answer:expr;)*) => {$(
        impl From<$type> for Answer {
            fn from($value: $type) -> Self {
                $answer
            }
        }
    )*};
}

answers! {
    i32 = |number| Self::bytes(&number.to_ne_bytes());
    u32 = |number| Self::bytes(&number.to_ne_bytes());
    u64 = |number| Self::bytes(&number.to_ne_bytes());
    isize = |number| Self::bytes(&number.to_ne_bytes());
    usize = |number| Self::bytes(&number.to_ne_bytes());
    bool = |truth| u32::from(truth).into();
    Handle = |handle| handle.raw().addr().into();
    Address = |address| address.number().into();
    &str = |text| Self::text(text.as_bytes());
    String = |text| Self::text(text.as_bytes());
    // A `cl_name_version`.
    (&str, cl_version) = |pair| {
        let mut answer = Self::list([pair.1.into(), Self::bytes(pair.0.as_bytes())]);
        answer.0.resize(size_of::<cl_version>() + CL_NAME_VERSION_MAX_NAME_SIZE, 0);
        answer
    };
}
