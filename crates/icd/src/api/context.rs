//! Contexts.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    answer::Answer,
    argument::{ErrorCallback, In, ObjectCallback, Out},
    platform::check_device_type,
};
use crate::{
    Result,
    context::Context,
    device::{Device, Platform},
    object::Object,
    require,
};

fn new(properties: In<cl_context_properties>, notify: ErrorCallback, data: Out<c_void>) -> Result<Arc<Context>> {
    require(notify.is_some() || data.is_null(), CL_INVALID_VALUE)?;
    let properties = properties.properties(CL_INVALID_PROPERTY)?;
    for &[name, value] in properties.as_chunks().0 {
        match name {
            CL_CONTEXT_PLATFORM => require(value as usize == Platform::handle().raw().addr(), CL_INVALID_PLATFORM)?,
            CL_CONTEXT_INTEROP_USER_SYNC => require(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?,
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    Ok(Context::new(properties, notify.map(|notify| notify.bind(data.address()))))
}

pub fn create(
    properties: In<cl_context_properties>,
    count: cl_uint,
    devices: In<cl_device_id>,
    notify: ErrorCallback,
    data: Out<c_void>,
) -> Result<Arc<Context>> {
    require(count > 0, CL_INVALID_VALUE)?;
    devices.check_devices(count)?;
    new(properties, notify, data)
}

pub fn create_from_type(
    properties: In<cl_context_properties>,
    types: cl_device_type,
    notify: ErrorCallback,
    data: Out<c_void>,
) -> Result<Arc<Context>> {
    let context = new(properties, notify, data)?;
    check_device_type(types).map(|()| context)
}

pub fn info(context: Arc<Context>, name: cl_context_info) -> Result<Answer> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => context.references().into(),
        CL_CONTEXT_NUM_DEVICES => 1_u32.into(),
        CL_CONTEXT_DEVICES => Device::handle().into(),
        CL_CONTEXT_PROPERTIES => Answer::list(context.properties.iter().copied()),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn set_destructor(context: Arc<Context>, notify: ObjectCallback, data: Out<c_void>) -> Result {
    context.destructors.add(notify.ok_or(CL_INVALID_VALUE)?.bind(data.address()));
    Ok(())
}
