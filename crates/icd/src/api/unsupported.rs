//! The calls of features that the device does not have. The loader would jump through an empty slot, so each gives the
//! error that the specification names for that case.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    answer::Answer,
    argument::{In, ObjectCallback, Out},
};
use crate::{
    Result,
    memory::Address,
    object::Handle,
    program::Program,
    queue::{Command, Queue},
};

pub fn set_program_release_callback(_: Arc<Program>, _: ObjectCallback, _: Out<c_void>) -> Result {
    Err(CL_INVALID_OPERATION)
}

// No context comes from OpenGL or EGL.

pub fn from_gl<A, B>(_: Handle, _: A, _: B) -> Result<Address> {
    Err(CL_INVALID_CONTEXT)
}

pub fn from_gl_texture(_: Handle, _: cl_mem_flags, _: u32, _: i32, _: u32) -> Result<Address> {
    Err(CL_INVALID_CONTEXT)
}

pub fn from_gl_sync(_: Handle, _: Handle) -> Result<Address> {
    Err(CL_INVALID_CONTEXT)
}

pub fn from_egl_image(_: Handle, _: Handle, _: Handle, _: cl_mem_flags, _: In<isize>) -> Result<Address> {
    Err(CL_INVALID_CONTEXT)
}

pub fn acquire_or_release(_: &Arc<Queue>, _: cl_uint, _: In<cl_mem>) -> Result<Command> {
    Err(CL_INVALID_CONTEXT)
}

pub fn gl_object_info(_: Handle, _: Out<u32>, _: Out<u32>) -> Result {
    Err(CL_INVALID_GL_OBJECT)
}

pub fn gl_texture_info(_: Handle, _: u32) -> Result<Answer> {
    Err(CL_INVALID_GL_OBJECT)
}

pub fn gl_context_info(_: In<cl_context_properties>, _: u32) -> Result<Answer> {
    Err(CL_INVALID_OPERATION)
}
