//! Objects whose value is known at compile time.

use oxcl_base::{Name, id};

use crate::VarId;

id!(pub struct DataId);

/// The little-endian image of an object. Bytes past the end of `bytes` are zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// The pointers to objects, by byte offset, ascending. Their own bytes are zero.
    /// Any other pointer is the integer in its bytes, where 0 is the null pointer.
    pub pointers: Vec<(u64, Address)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    /// In bytes.
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// A variable with static storage.
    Var(VarId),
    /// A string literal: see [`ExprKind::String`](crate::ExprKind::String).
    String(Name),
    /// An object that lives only while the checker evaluates an expression.
    Scratch(u32),
}

impl Data {
    /// The `size` bytes at `offset`, at most 8, as an unsigned integer.
    pub fn read(&self, offset: u64, size: u32) -> u64 {
        let stored = self.bytes.get(offset as usize..).unwrap_or_default();
        let stored = &stored[..stored.len().min(size as usize)];
        let mut bytes = [0; 8];
        bytes[..stored.len()].copy_from_slice(stored);
        u64::from_le_bytes(bytes)
    }

    pub fn pointer_at(&self, offset: u64) -> Option<Address> {
        let index = self.pointers.binary_search_by_key(&offset, |&(at, _)| at).ok()?;
        Some(self.pointers[index].1)
    }

    pub fn is_zero(&self) -> bool {
        self.pointers.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }
}
