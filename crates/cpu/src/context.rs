//! What compiled code knows about its launch, and how a thread's scratch memory is laid out.
//!
//! A thread's scratch holds, in order: the [`Context`], the kernel's arguments, local memory, the private memory of
//! the functions, and the frames in which work-items wait at barriers.

use std::sync::Mutex;

/// The alignment of every part of the scratch: that of `long16`.
pub const ALIGN: u64 = 128;

/// Where the arguments start, from the start of the context.
pub const ARGUMENTS: u64 = (size_of::<Context>() as u64).next_multiple_of(ALIGN);

/// A function of the driver that compiled code calls.
pub type HostFunction = unsafe extern "C" fn(&Context, u64, u64) -> u64;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Context {
    pub dims: u64,
    pub global_size: [u64; 3],
    pub global_offset: [u64; 3],
    pub enqueued_local_size: [u64; 3],
    pub num_groups: [u64; 3],
    /// Smaller than the enqueued one in the last group of a non-uniform range.
    pub local_size: [u64; 3],
    pub group_id: [u64; 3],
    /// The global id of the group's first work-item.
    pub first_id: [u64; 3],
    /// The program-scope variables.
    pub variables: *mut u8,
    pub local: *mut u8,
    pub private: *mut u8,
    pub frames: *mut u8,
    pub end: *mut u8,
    pub printf: HostFunction,
    pub clock: HostFunction,
    pub pipe: HostFunction,
    pub enqueue: HostFunction,
    pub default_queue: u64,
    /// The launch's [`Family`](crate::enqueue::Family).
    pub family: *const (),
    /// What `printf` has written.
    pub output: *const Mutex<Vec<u8>>,
}

/// The byte offset of a field of the [`Context`], or of one dimension of it.
macro_rules! field {
    ($name:ident) => {
        ::std::mem::offset_of!($crate::context::Context, $name) as i32
    };
    ($name:ident[$dim:expr]) => {
        $crate::context::field!($name) + 8 * $dim as i32
    };
}
pub(crate) use field;

/// Hands out aligned places in a block of memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    pub size: u64,
    /// The strictest alignment asked for, less one.
    pub align_mask: u64,
}

impl Area {
    /// Sizes saturate, so that one too large fails when it is allocated.
    pub fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let start = self.size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        self.size = start.saturating_add(size);
        self.align_mask |= align - 1;
        start
    }

    /// The distance between two of these in an array.
    pub fn stride(&self) -> u64 {
        self.size.checked_next_multiple_of(self.align_mask + 1).unwrap_or(u64::MAX)
    }
}

/// How much scratch a compiled kernel needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// For the variables that the kernel declares. Local arguments follow them.
    pub local: Area,
    pub private: Area,
    /// For each call of the work-item code.
    pub frame: Area,
    /// How many work-items one such call runs.
    pub width: u32,
}
