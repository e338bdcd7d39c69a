//! What C passes in and gets back.
//!
//! An [`In`], an [`Out`] or a [`Callback`] can only come from the application, which vouches for it: unless null, a
//! pointer has as many items behind it as the call's other arguments say.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char, c_void},
    slice,
    sync::Arc,
};

use opencl_sys::*;

use crate::{
    Result,
    context::ErrorSink,
    device::{Device, Platform},
    memory::Address,
    object::{Handle, Notify, Object},
    queue::StatusCallback,
    require,
};

pub trait FromC: Sized {
    type C;

    /// # Safety
    /// `value` is what the specification requires of the application.
    unsafe fn from_c(value: Self::C) -> Result<Self>;
}

macro_rules! from_c {
    ($([$($generics:tt)*] $type:ty = |$value:ident: $c:ty| $convert:expr;)*) => {$(
        impl<$($generics)*> FromC for $type {
            type C = $c;

            unsafe fn from_c($value: $c) -> Result<Self> {
                $convert
            }
        }
    )*};
}

from_c! {
    [] i32 = |number: i32| Ok(number);
    [] u32 = |number: u32| Ok(number);
    [] u64 = |number: u64| Ok(number);
    [] usize = |number: usize| Ok(number);
    [] bool = |number: cl_bool| Ok(number != CL_FALSE);
    [T] In<T> = |pointer: *const T| Ok(In(pointer));
    [T] Out<T> = |pointer: *mut T| Ok(Out(pointer));
    [F] Option<Callback<F>> = |function: Option<F>| Ok(function.map(Callback));
    // SAFETY: the caller's promise.
    [] Handle = |raw: *mut c_void| Ok(unsafe { Handle::new(raw) });
    // SAFETY: the same.
    [T: Object] Arc<T> = |raw: *mut c_void| unsafe { Handle::new(raw) }.object();
    [] Device = |raw: *mut c_void| require(raw == Device::handle().raw(), CL_INVALID_DEVICE).map(|()| Device);
    // Null is the default platform.
    [] Platform = |raw: *mut c_void| {
        require(raw.is_null() || raw == Platform::handle().raw(), CL_INVALID_PLATFORM).map(|()| Platform)
    };
}

pub trait ToC {
    /// The value to return, and the error code.
    fn to_c(self) -> (*mut c_void, cl_int);
}

impl<T: Object> ToC for Arc<T> {
    fn to_c(self) -> (*mut c_void, cl_int) {
        (self.retain().raw(), CL_SUCCESS)
    }
}

/// An object that is returned even with an error.
impl<T: Object> ToC for (Arc<T>, Result) {
    fn to_c(self) -> (*mut c_void, cl_int) {
        (self.0.retain().raw(), self.1.err().unwrap_or(CL_SUCCESS))
    }
}

impl ToC for Address {
    fn to_c(self) -> (*mut c_void, cl_int) {
        (self.pointer(), CL_SUCCESS)
    }
}

pub struct In<T>(*const T);
pub struct Out<T>(*mut T);

impl<T> In<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn cast<U>(&self) -> In<U> {
        In(self.0.cast())
    }

    pub fn field<U>(&self, offset: usize) -> In<U> {
        In(self.0.wrapping_byte_add(offset).cast())
    }

    pub fn address(&self) -> Address {
        // SAFETY: see the module's comment.
        unsafe { Address::new(self.0.cast()) }
    }

    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: see the module's comment. A kernel argument, for one, need not be aligned.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }

    pub fn value(&self) -> Result<T> {
        self.get(0).ok_or(CL_INVALID_VALUE)
    }

    /// Nothing, if the pointer is null.
    pub fn items(&self, count: usize) -> impl Iterator<Item = T> {
        (0..count).map_while(|index| self.get(index))
    }

    /// Whether there is a list just when there is something in it.
    pub fn agrees_with(&self, count: cl_uint) -> bool {
        self.is_null() == (count == 0)
    }

    pub fn bytes(&self, size: usize) -> Result<&[u8]> {
        require(!self.is_null() && isize::try_from(size).is_ok(), CL_INVALID_VALUE)?;
        // SAFETY: see the module's comment.
        Ok(unsafe { slice::from_raw_parts(self.0.cast(), size) })
    }
}

impl<T: Copy + Default + PartialEq> In<T> {
    /// A list of names and values, with the zero that ends it. A name may stand only once.
    pub fn properties(&self, error: cl_int) -> Result<Vec<T>> {
        let mut list = Vec::new();
        while let Some(name) = self.get(list.len()) {
            require(list.iter().step_by(2).all(|&earlier| earlier != name), error)?;
            list.push(name);
            if name == T::default() {
                break;
            }
            list.extend(self.get(list.len()));
        }
        Ok(list)
    }
}

impl<T> In<*const T> {
    pub fn pointers(&self, count: cl_uint) -> impl Iterator<Item = In<T>> {
        self.items(count as usize).map(In)
    }
}

impl In<*mut u8> {
    pub fn target(&self) -> Option<Out<u8>> {
        self.get(0).map(Out)
    }
}

impl In<usize> {
    pub fn triple(&self) -> Result<[usize; 3]> {
        self.cast().value()
    }
}

impl In<c_char> {
    pub fn text(&self) -> Option<&[u8]> {
        // SAFETY: see the module's comment.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }
}

impl In<*mut c_void> {
    pub fn handles(&self, count: cl_uint) -> impl Iterator<Item = Handle> {
        // SAFETY: see the module's comment.
        self.items(count as usize).map(|raw| unsafe { Handle::new(raw) })
    }

    pub fn objects<T: Object, C: FromIterator<Arc<T>>>(&self, count: cl_uint) -> Result<C> {
        self.handles(count).map(Handle::object).collect()
    }

    /// Checks an optional list of devices.
    pub fn check_devices(&self, count: cl_uint) -> Result {
        require(self.agrees_with(count), CL_INVALID_VALUE)?;
        require(self.handles(count).all(|device| device == Device::handle()), CL_INVALID_DEVICE)
    }
}

impl<T> Out<T> {
    /// # Safety
    /// As for [`FromC::from_c`].
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Several lists that are only read are not declared `const`.
    pub fn as_in<U>(&self) -> In<U> {
        In(self.0.cast())
    }

    pub fn address(&self) -> Address {
        self.as_in::<T>().address()
    }

    /// Like the other writes, it does nothing if the pointer is null.
    pub fn set(&self, value: T) {
        self.set_all([value]);
    }

    /// `values` is not run if the pointer is null.
    pub fn set_all(&self, values: impl IntoIterator<Item = T>) {
        if !self.is_null() {
            // SAFETY: see the module's comment.
            values
                .into_iter()
                .enumerate()
                .for_each(|(index, value)| unsafe { self.0.add(index).write_unaligned(value) });
        }
    }

    pub fn set_bytes(&self, bytes: &[u8]) {
        if !self.is_null() {
            // SAFETY: see the module's comment.
            unsafe { self.0.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        }
    }
}

/// A function of the application's. Each method binds it to its user data.
pub struct Callback<F>(F);

pub type ObjectCallback = Option<Callback<unsafe extern "C" fn(*mut c_void, *mut c_void)>>;
pub type EventCallback = Option<Callback<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>>;
pub type ErrorCallback = Option<Callback<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>>;
pub type FreeCallback =
    Option<Callback<unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void)>>;
pub type NativeKernel = Option<Callback<unsafe extern "C" fn(*mut c_void)>>;

// SAFETY, of each call below: the function gets the arguments that the specification promises it.

impl Callback<unsafe extern "C" fn(*mut c_void, *mut c_void)> {
    pub fn bind(self, data: Address) -> Notify {
        Box::new(move |object| unsafe { (self.0)(object.raw(), data.pointer()) })
    }
}

impl Callback<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)> {
    pub fn bind(self, data: Address) -> StatusCallback {
        Box::new(move |event, status| unsafe { (self.0)(event.raw(), status, data.pointer()) })
    }
}

impl Callback<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)> {
    pub fn bind(self, data: Address) -> ErrorSink {
        Box::new(move |message| {
            let text = format!("{message}\0");
            unsafe { (self.0)(text.as_ptr().cast(), std::ptr::null(), 0, data.pointer()) }
        })
    }
}

impl Callback<unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void)> {
    pub fn call(self, queue: Handle, addresses: &[Address], data: Address) {
        let mut pointers: Vec<_> = addresses.iter().map(|address| address.pointer()).collect();
        unsafe { (self.0)(queue.raw(), pointers.len() as cl_uint, pointers.as_mut_ptr(), data.pointer()) }
    }
}

impl Callback<unsafe extern "C" fn(*mut c_void)> {
    pub fn call(self, arguments: Address) {
        unsafe { (self.0)(arguments.pointer()) }
    }
}
