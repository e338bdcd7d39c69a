//! The commands on buffers.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    argument::{In, Out},
    memory::{self, check_map, check_use},
    queue::WaitList,
};
use crate::{
    Result,
    memory::{Address, Memory, Rect, View},
    queue::{Command, Queue},
    require,
};

pub fn transfer(kind: cl_command_type, from: View, to: View) -> Command {
    Command::new(kind, move || to.copy_from(&from))
}

pub fn copy_apart(kind: cl_command_type, from: View, to: View) -> Result<Command> {
    from.require_apart(&to).map(|()| transfer(kind, from, to))
}

/// `target` is a whole number of patterns, and starts at `position`.
pub fn fill_with(kind: cl_command_type, target: View, position: usize, pattern: &[u8]) -> Result<Command> {
    let is_aligned = position.is_multiple_of(pattern.len()) && target.extent()[0].is_multiple_of(pattern.len());
    require(pattern.len().is_power_of_two() && pattern.len() <= 128 && is_aligned, CL_INVALID_VALUE)?;
    let pattern = pattern.to_vec();
    Ok(Command::new(kind, move || target.fill(&pattern)))
}

pub fn read(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    is_blocking: bool,
    offset: usize,
    size: usize,
    host: Out<c_void>,
) -> Result<Command> {
    check_use(queue, &buffer, CL_MAP_READ)?;
    let (inner, outer) = (buffer.line(offset, size)?, View::of_host(host.address(), Rect::line(0, size)?)?);
    Ok(transfer(CL_COMMAND_READ_BUFFER, inner, outer).blocking(is_blocking))
}

pub fn write(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    is_blocking: bool,
    offset: usize,
    size: usize,
    host: In<c_void>,
) -> Result<Command> {
    check_use(queue, &buffer, CL_MAP_WRITE)?;
    let (inner, outer) = (buffer.line(offset, size)?, View::of_host(host.address(), Rect::line(0, size)?)?);
    Ok(transfer(CL_COMMAND_WRITE_BUFFER, outer, inner).blocking(is_blocking))
}

pub fn copy(
    queue: &Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
) -> Result<Command> {
    check_use(queue, &from, 0).and(check_use(queue, &to, 0))?;
    copy_apart(CL_COMMAND_COPY_BUFFER, from.line(from_offset, size)?, to.line(to_offset, size)?)
}

pub fn fill(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    pattern: In<c_void>,
    pattern_size: usize,
    offset: usize,
    size: usize,
) -> Result<Command> {
    check_use(queue, &buffer, 0)?;
    fill_with(CL_COMMAND_FILL_BUFFER, buffer.line(offset, size)?, offset, pattern.bytes(pattern_size)?)
}

pub fn read_rect(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: Out<c_void>,
) -> Result<Command> {
    check_use(queue, &buffer, CL_MAP_READ)?;
    let inner = buffer.rect(rect(&origin, &region, [row_pitch, slice_pitch])?)?;
    let outer = View::of_host(host.address(), rect(&host_origin, &region, [host_row_pitch, host_slice_pitch])?)?;
    Ok(transfer(CL_COMMAND_READ_BUFFER_RECT, inner, outer).blocking(is_blocking))
}

pub fn write_rect(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: In<c_void>,
) -> Result<Command> {
    check_use(queue, &buffer, CL_MAP_WRITE)?;
    let inner = buffer.rect(rect(&origin, &region, [row_pitch, slice_pitch])?)?;
    let outer = View::of_host(host.address(), rect(&host_origin, &region, [host_row_pitch, host_slice_pitch])?)?;
    Ok(transfer(CL_COMMAND_WRITE_BUFFER_RECT, outer, inner).blocking(is_blocking))
}

pub fn copy_rect(
    queue: &Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    from_origin: In<usize>,
    to_origin: In<usize>,
    region: In<usize>,
    from_row_pitch: usize,
    from_slice_pitch: usize,
    to_row_pitch: usize,
    to_slice_pitch: usize,
) -> Result<Command> {
    check_use(queue, &from, 0).and(check_use(queue, &to, 0))?;
    let source = rect(&from_origin, &region, [from_row_pitch, from_slice_pitch])?;
    let target = rect(&to_origin, &region, [to_row_pitch, to_slice_pitch])?;
    require(!Arc::ptr_eq(&from, &to) || source.pitches() == target.pitches(), CL_INVALID_VALUE)?;
    copy_apart(CL_COMMAND_COPY_BUFFER_RECT, from.rect(source)?, to.rect(target)?)
}

fn rect(origin: &In<usize>, region: &In<usize>, pitches: [usize; 2]) -> Result<Rect> {
    Rect::in_buffer(origin.triple()?, region.triple()?, pitches)
}

pub fn map(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    is_blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    count: cl_uint,
    list: In<cl_event>,
    event: Out<cl_event>,
) -> Result<Address> {
    check_map(&queue, &buffer, flags)?;
    require(size > 0, CL_INVALID_VALUE)?;
    let command = Command::empty(CL_COMMAND_MAP_BUFFER).blocking(is_blocking);
    memory::map(&buffer, buffer.line(offset, size)?, command, WaitList::new(&queue, count, list)?, event)
}
