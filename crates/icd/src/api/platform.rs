//! The platform, and finding its device.

use std::ffi::c_void;

use opencl_sys::*;

use super::{
    answer::Answer,
    argument::{In, Out},
};
use crate::{
    Result,
    device::{self, Device, Platform},
    host,
    object::Handle,
    require,
};

/// Checks the parameters through which a list is returned.
fn check_room(room: cl_uint, list: &Out<*mut c_void>, count: &Out<cl_uint>) -> Result {
    require(if list.is_null() { !count.is_null() } else { room > 0 }, CL_INVALID_VALUE)
}

pub fn ids(room: cl_uint, list: Out<cl_platform_id>, count: Out<cl_uint>) -> Result {
    check_room(room, &list, &count)?;
    list.set(Platform::handle().raw());
    count.set(1);
    Ok(())
}

pub fn extensions() -> impl Iterator<Item = (&'static str, cl_version)> {
    device::API_EXTENSIONS.iter().chain(device::LANGUAGE_EXTENSIONS).copied()
}

pub fn extension_names() -> Answer {
    extensions().map(|(name, _)| name).collect::<Vec<_>>().join(" ").into()
}

pub fn info(_: Platform, name: cl_platform_info) -> Result<Answer> {
    Ok(match name {
        CL_PLATFORM_PROFILE => "FULL_PROFILE".into(),
        CL_PLATFORM_VERSION => device::VERSION_TEXT.into(),
        CL_PLATFORM_NUMERIC_VERSION => device::VERSION.into(),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => "oxcl".into(),
        CL_PLATFORM_EXTENSIONS => extension_names(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => Answer::list(extensions()),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => 1_u64.into(),
        CL_PLATFORM_ICD_SUFFIX_KHR => "OXCL".into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// Succeeds if the device is of one of the types.
pub fn check_device_type(types: cl_device_type) -> Result {
    let ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU;
    let known = ours | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    require(types == CL_DEVICE_TYPE_ALL || types != 0 && types & !known == 0, CL_INVALID_DEVICE_TYPE)?;
    require(types & ours != 0, CL_DEVICE_NOT_FOUND)
}

pub fn device_ids(
    _: Platform,
    types: cl_device_type,
    room: cl_uint,
    list: Out<cl_device_id>,
    count: Out<cl_uint>,
) -> Result {
    check_room(room, &list, &count)?;
    count.set(0);
    check_device_type(types)?;
    list.set(Device::handle().raw());
    count.set(1);
    Ok(())
}

/// A root device is not counted.
pub fn retain_or_release_device(_: Device) -> Result {
    Ok(())
}

/// The device supports no scheme of partition.
pub fn partition<P>(_: Device, _: In<P>, _: cl_uint, _: Out<cl_device_id>, _: Out<cl_uint>) -> Result {
    Err(CL_INVALID_VALUE)
}

/// The compiler holds nothing between builds.
pub fn unload_compiler() -> Result {
    Ok(())
}

pub fn unload_platform_compiler(platform: Handle) -> Result {
    require(platform == Platform::handle(), CL_INVALID_PLATFORM)
}

pub fn host_timer(_: Device, time: Out<cl_ulong>) -> Result {
    require(!time.is_null(), CL_INVALID_VALUE).map(|()| time.set(host::now()))
}

pub fn device_and_host_timer(_: Device, on_device: Out<cl_ulong>, on_host: Out<cl_ulong>) -> Result {
    require(!on_device.is_null() && !on_host.is_null(), CL_INVALID_VALUE)?;
    let now = host::now();
    on_device.set(now);
    on_host.set(now);
    Ok(())
}
