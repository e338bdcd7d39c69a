//! Shared virtual memory. All of it is fine-grained here, so mapping and migrating only order.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    argument::{FreeCallback, In, Out},
    buffer::{copy_apart, fill_with},
    memory::check_migration_flags,
};
use crate::{
    Result,
    memory::{Address, Rect, View, check_map_flags},
    object::Object,
    queue::{Command, Queue},
    require,
};

fn line(start: Address, size: usize) -> Result<View> {
    View::of_host(start, Rect::line(0, size)?)
}

pub fn free(
    queue: &Arc<Queue>,
    count: cl_uint,
    list: Out<*mut c_void>,
    callback: FreeCallback,
    data: Out<c_void>,
) -> Result<Command> {
    let list = list.as_in::<*const c_void>();
    require(list.agrees_with(count), CL_INVALID_VALUE)?;
    let addresses: Vec<_> = list.pointers(count).map(|pointer| pointer.address()).collect();
    let (queue, data) = (queue.clone(), data.address());
    Ok(Command::new(CL_COMMAND_SVM_FREE, move || match callback {
        Some(callback) => callback.call(queue.handle(), &addresses, data),
        None => addresses.into_iter().for_each(|address| queue.context.free_shared(address)),
    }))
}

pub fn copy(_: &Arc<Queue>, is_blocking: bool, to: Out<c_void>, from: In<c_void>, size: usize) -> Result<Command> {
    if size == 0 {
        return Ok(Command::empty(CL_COMMAND_SVM_MEMCPY).blocking(is_blocking));
    }
    Ok(copy_apart(CL_COMMAND_SVM_MEMCPY, line(from.address(), size)?, line(to.address(), size)?)?.blocking(is_blocking))
}

pub fn fill(
    _: &Arc<Queue>,
    target: Out<c_void>,
    pattern: In<c_void>,
    pattern_size: usize,
    size: usize,
) -> Result<Command> {
    let start = target.address();
    fill_with(CL_COMMAND_SVM_MEMFILL, line(start, size)?, start.number(), pattern.bytes(pattern_size)?)
}

pub fn map(_: &Arc<Queue>, is_blocking: bool, flags: cl_map_flags, start: Out<c_void>, size: usize) -> Result<Command> {
    require(!start.is_null() && size > 0, CL_INVALID_VALUE)?;
    check_map_flags(flags)?;
    Ok(Command::empty(CL_COMMAND_SVM_MAP).blocking(is_blocking))
}

pub fn unmap(_: &Arc<Queue>, start: Out<c_void>) -> Result<Command> {
    require(!start.is_null(), CL_INVALID_VALUE).map(|()| Command::empty(CL_COMMAND_SVM_UNMAP))
}

pub fn migrate(
    queue: &Arc<Queue>,
    count: cl_uint,
    list: Out<*const c_void>,
    sizes: In<usize>,
    flags: cl_mem_migration_flags,
) -> Result<Command> {
    require(count > 0 && !list.is_null(), CL_INVALID_VALUE)?;
    check_migration_flags(flags)?;
    for (index, start) in list.as_in::<*const c_void>().pointers(count).enumerate() {
        let room = queue.context.shared_bytes_at(start.address()).unwrap_or(0);
        require(sizes.get(index).unwrap_or(0) <= room, CL_INVALID_VALUE)?;
    }
    Ok(Command::empty(CL_COMMAND_SVM_MIGRATE_MEM))
}
