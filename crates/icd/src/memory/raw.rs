//! Bytes that kernels and the application share, and so no Rust reference ever points to.
#![allow(unsafe_code)]

use std::{ffi::c_void, ptr};

use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;

use crate::{Result, require};

/// An address in an [`Allocation`], or one that the application vouches for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(usize);

impl Address {
    pub const NULL: Self = Self(0);

    /// # Safety
    /// The bytes that the driver is asked to touch through it are there for as long as OpenCL says.
    pub unsafe fn new(pointer: *const c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn pointer<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }

    pub fn number(self) -> usize {
        self.0
    }

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    /// Only a [`View`](super::View) calls this, with a range that it has checked and keeps alive.
    pub(super) fn copy_from(self, source: Self, size: usize) {
        if self != source {
            // SAFETY: see above. Buffers made over the application's memory may overlap, which `copy` allows.
            unsafe { ptr::copy(source.pointer::<u8>(), self.pointer(), size) };
        }
    }

    /// The caller is as for `copy_from`.
    pub(super) fn read(self, place: &mut [u8]) {
        Self(place.as_mut_ptr().expose_provenance()).copy_from(self, place.len());
    }

    /// Repeats `pattern` over `size` bytes, which is a multiple of its length. The caller is as for `copy_from`.
    pub(super) fn fill(self, pattern: &[u8], size: usize) {
        /// The filled part doubles until it is this long, so that the source of each copy stays in the cache.
        const LONGEST_COPY: usize = 16 << 10;
        if size == 0 {
            return;
        }
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            // SAFETY: see above.
            return unsafe { self.pointer::<u8>().write_bytes(pattern[0], size) };
        }
        // SAFETY: see above; `size` is at least the pattern's length.
        unsafe { ptr::copy(pattern.as_ptr(), self.pointer(), pattern.len()) };
        let (mut filled, mut step) = (pattern.len(), pattern.len());
        while filled < size {
            self.plus(filled).copy_from(self, step.min(size - filled));
            filled += step;
            step = if step < LONGEST_COPY { filled } else { step };
        }
    }
}

/// Zeroed, aligned memory. A large one costs nothing until it is touched.
pub struct Allocation {
    block: Address,
    start: Address,
    size: usize,
}

impl Allocation {
    pub fn new(size: usize, alignment: usize) -> Result<Self> {
        /// Many kernels read a little past the end of a buffer, and GPUs let them.
        const SLACK: usize = 256;
        const HUGE_PAGE: usize = 2 << 20;
        let is_huge = size >= 2 * HUGE_PAGE;
        // SAFETY: any size may be asked for.
        let block = Address(unsafe { libc::calloc(size.saturating_add(alignment + SLACK), 1) }.expose_provenance());
        require(!block.is_null(), CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        let start = Address(block.0.next_multiple_of(alignment));
        if is_huge {
            let first = Address(start.0.next_multiple_of(HUGE_PAGE));
            let length = (start.0 + size - first.0) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the range lies in the block, and advice changes no contents.
            unsafe { libc::madvise(first.pointer(), length, libc::MADV_HUGEPAGE) };
        }
        Ok(Self { block, start, size })
    }

    pub fn address(&self) -> Address {
        self.start
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it came from `calloc`, and whatever uses it holds its owner.
        unsafe { libc::free(self.block.pointer()) };
    }
}
