//! What all memory objects have in common, and making buffers and pipes.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    answer::Answer,
    argument::{In, ObjectCallback, Out},
    queue::WaitList,
};
use crate::{
    Result,
    context::Context,
    memory::{Address, Flags, Memory, View, check_map_flags},
    object::{Handle, Object},
    queue::{Command, Queue},
    require,
};

/// Whether there is a list. No property is defined for this device, so it can only be empty.
pub fn has_properties(list: &In<cl_mem_properties>) -> Result<bool> {
    require(list.get(0).is_none_or(|name| name == 0), CL_INVALID_PROPERTY).map(|()| !list.is_null())
}

/// Checks that a command on `queue` may use `memory`, with the host's access given as `CL_MAP_*` flags.
pub fn check_use(queue: &Queue, memory: &Memory, access: cl_map_flags) -> Result {
    queue.context.require_same(&memory.context)?;
    memory.flags.check_host_access(access)
}

pub fn create_buffer(
    context: Arc<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: Out<c_void>,
) -> Result<Arc<Memory>> {
    Memory::buffer(context, false, Flags::new(flags)?, size, host.address())
}

pub fn create_buffer_with_properties(
    context: Arc<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: Out<c_void>,
) -> Result<Arc<Memory>> {
    Memory::buffer(context, has_properties(&properties)?, Flags::new(flags)?, size, host.address())
}

pub fn create_sub_buffer(
    buffer: Arc<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: In<c_void>,
) -> Result<Arc<Memory>> {
    require(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let cl_buffer_region { origin, size } = region.cast().value()?;
    buffer.sub_buffer(Flags::new(flags)?, origin, size)
}

pub fn create_pipe(
    context: Arc<Context>,
    flags: cl_mem_flags,
    packet_size: cl_uint,
    capacity: cl_uint,
    properties: In<cl_pipe_properties>,
) -> Result<Arc<Memory>> {
    require(properties.is_null(), CL_INVALID_VALUE)?;
    Memory::pipe(context, Flags::of_pipe(flags)?, packet_size, capacity)
}

pub fn pipe_info(memory: Arc<Memory>, name: cl_pipe_info) -> Result<Answer> {
    let pipe = memory.as_pipe().ok_or(CL_INVALID_MEM_OBJECT)?;
    Ok(match name {
        CL_PIPE_PACKET_SIZE => pipe.packet_size.into(),
        CL_PIPE_MAX_PACKETS => pipe.capacity.into(),
        CL_PIPE_PROPERTIES => Answer::default(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn info(memory: Arc<Memory>, name: cl_mem_info) -> Result<Answer> {
    let host = if memory.flags.has(CL_MEM_USE_HOST_PTR) { memory.address } else { Address::NULL };
    Ok(match name {
        CL_MEM_TYPE if memory.as_pipe().is_some() => CL_MEM_OBJECT_PIPE.into(),
        CL_MEM_TYPE => memory.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.shape.object_type()).into(),
        CL_MEM_FLAGS => memory.flags.bits().into(),
        CL_MEM_SIZE => memory.size.into(),
        CL_MEM_HOST_PTR => host.into(),
        CL_MEM_MAP_COUNT => (memory.mapping_count() as u32).into(),
        CL_MEM_REFERENCE_COUNT => memory.references().into(),
        CL_MEM_CONTEXT => memory.context.handle().into(),
        CL_MEM_ASSOCIATED_MEMOBJECT => memory.parent().map_or(Handle::NULL, |(parent, _)| parent.handle()).into(),
        CL_MEM_OFFSET => memory.parent().map_or(0, |(_, offset)| offset).into(),
        CL_MEM_USES_SVM_POINTER => memory.context.shared_bytes_at(host).is_some().into(),
        CL_MEM_PROPERTIES => Answer::list(memory.has_properties.then_some(0_u64)),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn set_destructor(memory: Arc<Memory>, notify: ObjectCallback, data: Out<c_void>) -> Result {
    memory.destructors.add(notify.ok_or(CL_INVALID_VALUE)?.bind(data.address()));
    Ok(())
}

/// Nothing is copied: the application gets the object's own bytes, and the command only orders.
pub fn map(memory: &Memory, view: View, command: Command, after: WaitList, event: Out<cl_event>) -> Result<Address> {
    after.submit(command, event)?;
    memory.note_mapping(view.start());
    Ok(view.start())
}

pub fn check_map(queue: &Queue, memory: &Memory, flags: cl_map_flags) -> Result {
    check_map_flags(flags)?;
    check_use(queue, memory, flags)
}

pub fn unmap(queue: &Arc<Queue>, memory: Arc<Memory>, mapped: Out<c_void>) -> Result<Command> {
    check_use(queue, &memory, 0)?;
    memory.end_mapping(mapped.address())?;
    Ok(Command::empty(CL_COMMAND_UNMAP_MEM_OBJECT))
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> Result {
    require(flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0, CL_INVALID_VALUE)
}

pub fn migrate(queue: &Arc<Queue>, count: cl_uint, list: In<cl_mem>, flags: cl_mem_migration_flags) -> Result<Command> {
    require(count > 0 && !list.is_null(), CL_INVALID_VALUE)?;
    check_migration_flags(flags)?;
    list.handles(count).try_for_each(|handle| check_use(queue, &*handle.object()?, 0))?;
    Ok(Command::empty(CL_COMMAND_MIGRATE_MEM_OBJECTS))
}
