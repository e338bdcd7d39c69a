//! Handles: how the application names and owns the driver's objects.
//!
//! A handle is the address of a value in an `Arc`, and each reference that the application holds is one strong
//! count. The value starts with a [`Header`], through which the ICD loader finds the driver.
#![allow(unsafe_code)]

use std::{
    ffi::c_void,
    mem, ptr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicI32, AtomicU32, Ordering::Relaxed},
    },
};

use opencl_sys::{cl_icd::cl_icd_dispatch, cl_int};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Result, api::DISPATCH, lock, require};

#[repr(C)]
pub struct Header {
    dispatch: &'static cl_icd_dispatch,
    /// The [`Object::INVALID`] of the type, which is unique to it. It is wiped when the object dies.
    kind: AtomicI32,
    /// Those that the application holds.
    references: AtomicU32,
}

impl Header {
    pub const fn new(kind: cl_int) -> Self {
        Self { dispatch: &DISPATCH, kind: AtomicI32::new(kind), references: AtomicU32::new(0) }
    }
}

impl Drop for Header {
    fn drop(&mut self) {
        self.kind.store(0, Relaxed);
    }
}

/// The handles of the live objects whose types are [`Object::IS_LISTED`].
static LISTED: Mutex<FxHashSet<usize>> = Mutex::new(FxHashSet::with_hasher(FxBuildHasher));

/// What the application calls an object. Only the C layer makes one, from what it is passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle(*mut c_void);

impl Handle {
    pub const NULL: Self = Self(ptr::null_mut());

    /// # Safety
    /// `raw` is null, or an object of some OpenCL driver, or only ever looked up as a listed type.
    pub unsafe fn new(raw: *mut c_void) -> Self {
        Self(raw)
    }

    pub fn of<T>(object: &T) -> Self {
        Self(ptr::from_ref(object).cast_mut().cast())
    }

    pub fn raw(self) -> *mut c_void {
        self.0
    }

    pub fn object<T: Object>(self) -> Result<Arc<T>> {
        let listed = T::IS_LISTED.then(|| lock(&LISTED));
        require(listed.as_ref().is_none_or(|listed| listed.contains(&self.0.addr())), T::INVALID)?;
        let header = self.0.cast_const().cast::<Header>();
        // SAFETY: every driver's objects start with a dispatch table, and only ours go on to be read as a header.
        // Its kind then proves that this is a `T`, all of which live in an `Arc`.
        unsafe {
            require(!header.is_null() && ptr::eq(*header.cast(), &DISPATCH), T::INVALID)?;
            require((*header).kind.load(Relaxed) == T::INVALID, T::INVALID)?;
            Arc::increment_strong_count(header.cast::<T>());
            Ok(Arc::from_raw(header.cast()))
        }
    }
}

/// # Safety
/// Implement it through [`object!`], which checks the layout. Every value must be made by [`Object::share`].
pub unsafe trait Object: Send + Sync + Sized {
    /// The error for a handle that is not one of these.
    const INVALID: cl_int;
    /// Whether handles are looked up before they are followed. Kernel arguments need that: a host program that sets
    /// a number where a buffer belongs gets an error, not a crash.
    const IS_LISTED: bool;

    fn header(&self) -> &Header;

    fn share(self) -> Arc<Self> {
        let shared = Arc::new(self);
        if Self::IS_LISTED {
            lock(&LISTED).insert(shared.handle().0.addr());
        }
        shared
    }

    /// A listed type calls this first when it is dropped.
    fn unlist(&self) {
        lock(&LISTED).remove(&self.handle().0.addr());
    }

    fn handle(&self) -> Handle {
        Handle::of(self)
    }

    fn references(&self) -> u32 {
        self.header().references.load(Relaxed)
    }

    /// Gives this reference to the application.
    fn retain(self: Arc<Self>) -> Handle {
        self.header().references.fetch_add(1, Relaxed);
        Handle(Arc::into_raw(self).cast_mut().cast())
    }

    /// Takes one of the application's references back.
    fn release(self: Arc<Self>) -> Result {
        let counted = self.header().references.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        require(counted.is_ok(), Self::INVALID)?;
        // SAFETY: `retain` leaked one strong count for the reference that was just counted off.
        unsafe { Arc::decrement_strong_count(Arc::as_ptr(&self)) };
        Ok(())
    }
}

/// Makes an [`Object`] of a `repr(C)` struct whose first field is `header`.
macro_rules! object {
    ($type:ty, $invalid:expr, is_listed: $is_listed:expr) => {
        const _: () = assert!(std::mem::offset_of!($type, header) == 0);

        // SAFETY: the header comes first, as asserted.
        #[allow(unsafe_code)]
        unsafe impl $crate::object::Object for $type {
            const INVALID: opencl_sys::cl_int = $invalid;
            const IS_LISTED: bool = $is_listed;

            fn header(&self) -> &$crate::object::Header {
                &self.header
            }
        }
    };
}
pub(crate) use object;

/// A function of the application's, which is told an object's handle.
pub type Notify = Box<dyn FnOnce(Handle) + Send>;

/// What to call when an object dies.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Notify>>);

impl Destructors {
    pub fn add(&self, destructor: Notify) {
        lock(&self.0).push(destructor);
    }

    /// The last one added goes first.
    pub fn run(&self, object: Handle) {
        let destructors = mem::take(&mut *lock(&self.0));
        destructors.into_iter().rev().for_each(|destructor| destructor(object));
    }
}
