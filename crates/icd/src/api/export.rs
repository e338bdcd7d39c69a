//! The symbols that the library exports, and the few calls that return no error code.
#![allow(unsafe_code)]

use std::{
    ffi::{OsString, c_char, c_int, c_void},
    os::unix::ffi::OsStringExt,
    ptr,
    sync::Arc,
};

use opencl_sys::*;

use super::{
    DISPATCH,
    abi::guard,
    argument::{FromC, In},
};
use crate::{context::Context, device::Platform, memory::Address, tool};

// SAFETY, of every block here: the caller passes what the specification says that it must.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    room: cl_uint,
    list: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    DISPATCH.clGetPlatformIDs.map_or(CL_INVALID_OPERATION, |entry| unsafe { entry(room, list, count) })
}

/// The loader exports this name too, so the table holds [`extension_function`], which nothing can interpose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    unsafe { extension_function(name) }
}

/// Runs the command of the `oxcl` executable that `arguments` spell, and returns its exit status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxcl_driver_command(count: cl_uint, arguments: *const *const c_char) -> c_int {
    let command = || {
        let arguments = unsafe { In::from_c(arguments) }?;
        let text = |argument: In<c_char>| OsString::from_vec(argument.text().unwrap_or_default().to_vec());
        Ok(tool::main(arguments.pointers(count).map(text).collect()))
    };
    guard(command).map_or(2, |has_succeeded| c_int::from(!has_succeeded))
}

pub unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    macro_rules! address {
        ($slot:ident) => {
            DISPATCH.$slot.map_or(ptr::null_mut(), |entry| entry as *mut c_void)
        };
    }
    match unsafe { In::from_c(name) }.as_ref().ok().and_then(In::text).unwrap_or_default() {
        b"clIcdGetPlatformIDsKHR" => address!(clGetPlatformIDs),
        // Not an extension, but loaders ask for it here.
        b"clGetPlatformInfo" => address!(clGetPlatformInfo),
        b"clCreateCommandQueueWithPropertiesKHR" => address!(clCreateCommandQueueWithProperties),
        b"clCreateProgramWithILKHR" => address!(clCreateProgramWithIL),
        b"clGetKernelSubGroupInfoKHR" => address!(clGetKernelSubGroupInfo),
        b"clGetKernelSuggestedLocalWorkSizeKHR" => address!(clGetKernelSuggestedLocalWorkSize),
        _ => ptr::null_mut(),
    }
}

pub unsafe extern "C" fn platform_extension_function(platform: cl_platform_id, name: *const c_char) -> *mut c_void {
    if platform == Platform::handle().raw() { unsafe { extension_function(name) } } else { ptr::null_mut() }
}

pub unsafe extern "C" fn svm_allocate(context: cl_context, flags: u64, size: usize, alignment: cl_uint) -> *mut c_void {
    let allocate = || unsafe { Arc::<Context>::from_c(context) }?.allocate_shared(flags, size, alignment as usize);
    guard(allocate).unwrap_or(Address::NULL).pointer()
}

pub unsafe extern "C" fn svm_free(context: cl_context, pointer: *mut c_void) {
    _ = guard(|| unsafe { Arc::<Context>::from_c(context).map(|context| context.free_shared(Address::new(pointer))) });
}
