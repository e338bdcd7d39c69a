//! Makes C entry points of Rust functions.
//!
//! Each adaptor converts the arguments, stops a panic, and returns the result in one of the API's four manners. The
//! C signature follows from the Rust one, so the compiler checks every function against its slot in the dispatch table.
#![allow(unsafe_code)]

use std::{
    ffi::c_void,
    panic::{self, AssertUnwindSafe},
    ptr::{self, NonNull},
    sync::Arc,
};

use opencl_sys::{CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_event, cl_int, cl_uint};

use super::{
    answer::Answer,
    argument::{FromC, Out, ToC},
    queue::WaitList,
};
use crate::{
    Result,
    queue::{Command, Queue},
};

pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(CL_OUT_OF_RESOURCES))
}

fn status(work: impl FnOnce() -> Result) -> cl_int {
    guard(work).err().unwrap_or(CL_SUCCESS)
}

/// The one value of a function item's type.
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "an entry point must be a function, not a closure or a pointer") };
    // SAFETY: the type has no bytes, is `Copy`, and the adaptor that leads here was given a value of it.
    unsafe { NonNull::dangling().read() }
}

/// A Rust function that can be called from C as a `Self::C`, in the manner `M`.
pub trait Entry<M, Arguments> {
    type C;
    const C: Self::C;
}

pub struct Call;
pub struct Create;
pub struct Query;
pub struct Enqueue;

/// For `fn(...) -> Result`, which returns its error code.
pub const fn call<A, F: Entry<Call, A> + Copy>(_: F) -> Option<F::C> {
    Some(F::C)
}

/// For `fn(...) -> Result<impl ToC>`, which returns its value, and its error code through one more parameter.
pub const fn create<A, F: Entry<Create, A> + Copy>(_: F) -> Option<F::C> {
    Some(F::C)
}

/// For `fn(...) -> Result<Answer>`, which has the three parameters of a `clGet...Info` after its own.
pub const fn query<A, F: Entry<Query, A> + Copy>(_: F) -> Option<F::C> {
    Some(F::C)
}

/// For `fn(&Arc<Queue>, ...) -> Result<Command>`, which has a wait list and an event after its own parameters.
pub const fn enqueue<A, F: Entry<Enqueue, A> + Copy>(_: F) -> Option<F::C> {
    Some(F::C)
}

// SAFETY, of every block in this macro: the application passes what the specification says that it must.
macro_rules! entries {
    ($($a:ident: $A:ident),*) => {
        impl<F: Fn($($A),*) -> Result + Copy, $($A: FromC),*> Entry<Call, ($($A,)*)> for F {
            type C = unsafe extern "C" fn($($A::C),*) -> cl_int;
            const C: Self::C = {
                unsafe extern "C" fn entry<F: Fn($($A),*) -> Result + Copy, $($A: FromC),*>($($a: $A::C),*) -> cl_int {
                    status(|| conjure::<F>()($(unsafe { $A::from_c($a) }?),*))
                }
                entry::<F, $($A),*>
            };
        }

        impl<F: Fn($($A),*) -> Result<R> + Copy, R: ToC, $($A: FromC),*> Entry<Create, ($($A,)*)> for F {
            type C = unsafe extern "C" fn($($A::C,)* *mut cl_int) -> *mut c_void;
            const C: Self::C = {
                unsafe extern "C" fn entry<F: Fn($($A),*) -> Result<R> + Copy, R: ToC, $($A: FromC),*>(
                    $($a: $A::C,)* code: *mut cl_int,
                ) -> *mut c_void {
                    let outcome = guard(|| conjure::<F>()($(unsafe { $A::from_c($a) }?),*).map(R::to_c));
                    let (value, status) = outcome.unwrap_or_else(|error| (ptr::null_mut(), error));
                    unsafe { Out::new(code) }.set(status);
                    value
                }
                entry::<F, R, $($A),*>
            };
        }

        impl<F: Fn($($A),*) -> Result<Answer> + Copy, $($A: FromC),*> Entry<Query, ($($A,)*)> for F {
            type C = unsafe extern "C" fn($($A::C,)* usize, *mut c_void, *mut usize) -> cl_int;
            const C: Self::C = {
                unsafe extern "C" fn entry<F: Fn($($A),*) -> Result<Answer> + Copy, $($A: FromC),*>(
                    $($a: $A::C,)* room: usize, value: *mut c_void, size: *mut usize,
                ) -> cl_int {
                    let (value, size) = unsafe { (Out::new(value), Out::new(size)) };
                    status(|| conjure::<F>()($(unsafe { $A::from_c($a) }?),*)?.deliver(room, value, size))
                }
                entry::<F, $($A),*>
            };
        }

        impl<F: Fn(&Arc<Queue>, $($A),*) -> Result<Command> + Copy, $($A: FromC),*> Entry<Enqueue, ($($A,)*)> for F {
            type C = unsafe extern "C" fn(*mut c_void, $($A::C,)* cl_uint, *const cl_event, *mut cl_event) -> cl_int;
            const C: Self::C = {
                unsafe extern "C" fn entry<F: Fn(&Arc<Queue>, $($A),*) -> Result<Command> + Copy, $($A: FromC),*>(
                    queue: *mut c_void, $($a: $A::C,)* count: cl_uint, list: *const cl_event, event: *mut cl_event,
                ) -> cl_int {
                    status(|| {
                        let (queue, list, event) = unsafe { (Arc::from_c(queue)?, FromC::from_c(list)?, Out::new(event)) };
                        let after = WaitList::new(&queue, count, list)?;
                        after.submit(conjure::<F>()(&queue, $(unsafe { $A::from_c($a) }?),*)?, event)
                    })
                }
                entry::<F, $($A),*>
            };
        }
    };
}

macro_rules! entries_of_each_length {
    () => { entries!(); };
    ($first:ident: $First:ident $(, $a:ident: $A:ident)*) => {
        entries!($first: $First $(, $a: $A)*);
        entries_of_each_length!($($a: $A),*);
    };
}

entries_of_each_length!(a: A1, b: A2, c: A3, d: A4, e: A5, f: A6, g: A7, h: A8, i: A9, j: A10, k: A11);
