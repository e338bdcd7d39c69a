//! The commands that run kernels.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    argument::{In, NativeKernel, Out},
    memory::check_use,
};
use crate::{
    Result,
    kernel::{Kernel, Range},
    memory::{Address, Flags, Memory},
    queue::{Command, Queue},
    require,
};

fn range(dims: cl_uint, offset: &In<usize>, global: &In<usize>, local: Option<&In<usize>>) -> Result<Range> {
    require((1..=3).contains(&dims), CL_INVALID_WORK_DIMENSION)?;
    let sizes = |list: &In<usize>, beyond: usize| {
        std::array::from_fn(|axis| if axis < dims as usize { list.get(axis).unwrap_or(0) } else { beyond })
    };
    let local = local.filter(|local| !local.is_null()).map(|local| sizes(local, 1));
    Ok(Range { dims, offset: sizes(offset, 0), global: sizes(global, 1), local })
}

pub fn nd_range(
    queue: &Arc<Queue>,
    kernel: Arc<Kernel>,
    dims: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
) -> Result<Command> {
    queue.context.require_same(&kernel.program.context)?;
    kernel.launch(CL_COMMAND_NDRANGE_KERNEL, range(dims, &offset, &global, Some(&local))?)
}

pub fn task(queue: &Arc<Queue>, kernel: Arc<Kernel>) -> Result<Command> {
    queue.context.require_same(&kernel.program.context)?;
    kernel.launch(CL_COMMAND_TASK, Range { dims: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) })
}

pub fn suggest_local_size(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    dims: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    suggestion: Out<usize>,
) -> Result {
    queue.context.require_same(&kernel.program.context)?;
    let local = kernel.suggested_local_size(range(dims, &offset, &global, None)?)?;
    require(!suggestion.is_null(), CL_INVALID_VALUE)?;
    suggestion.set_all(local.into_iter().take(dims as usize));
    Ok(())
}

/// The function gets a copy of the argument block, in which each buffer's handle has become its address.
pub fn native(
    queue: &Arc<Queue>,
    function: NativeKernel,
    block: Out<c_void>,
    size: usize,
    count: cl_uint,
    buffers: In<cl_mem>,
    places: Out<*const c_void>,
) -> Result<Command> {
    let (function, places) = (function.ok_or(CL_INVALID_VALUE)?, places.as_in::<*const c_void>());
    require(
        block.is_null() == (size == 0) && buffers.agrees_with(count) && places.agrees_with(count),
        CL_INVALID_VALUE,
    )?;
    let buffers: Vec<Arc<Memory>> = buffers.objects(count)?;
    let flags = Flags::new(CL_MEM_COPY_HOST_PTR)?;
    let copy =
        (size > 0).then(|| Memory::buffer(queue.context.clone(), false, flags, size, block.address())).transpose()?;
    for (buffer, place) in buffers.iter().zip(places.pointers(count)) {
        check_use(queue, buffer, 0)?;
        let start = buffer.line(0, 0)?.start().number();
        let offset = place.address().number().wrapping_sub(block.address().number());
        copy.as_ref().ok_or(CL_INVALID_VALUE)?.line(offset, size_of::<usize>())?.set(&start.to_ne_bytes());
    }
    Ok(Command::new(CL_COMMAND_NATIVE_KERNEL, move || {
        function.call(copy.as_ref().map_or(Address::NULL, |copy| copy.address));
        drop(buffers);
    }))
}
