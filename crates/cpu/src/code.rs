//! Machine code in executable memory.

#![allow(unsafe_code)]

use memmap2::{Mmap, MmapMut};

use crate::{
    Error,
    context::{Context, Needs},
};

/// A kernel in work-group form.
pub struct Code {
    memory: Mmap,
    entry: usize,
    pub needs: Needs,
    /// Data that the code points to.
    _table: Box<[usize]>,
}

impl Code {
    /// `memory` holds a function at `entry` that takes the context.
    pub fn new(memory: MmapMut, entry: usize, needs: Needs, table: Box<[usize]>) -> Result<Self, Error> {
        let memory = memory.make_exec().map_err(|error| Error::Compile(format!("no executable memory: {error}")))?;
        Ok(Self { memory, entry, needs, _table: table })
    }

    /// Runs one work-group.
    ///
    /// # Safety
    /// `context` starts a scratch that meets this code's needs, and the kernel is free of undefined behaviour.
    #[inline]
    pub unsafe fn run(&self, context: *mut Context) {
        // SAFETY: `new` was given a function of this type at `entry`, and the caller vouches for what it does.
        unsafe {
            let function: unsafe extern "C" fn(*mut Context) =
                std::mem::transmute(self.memory.as_ptr().add(self.entry));
            function(context);
        }
    }
}
