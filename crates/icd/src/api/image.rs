//! Images, and the commands on them.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;
use oxcl_ir::ImageDim;
use oxcl_library::image::Format;

use super::{
    answer::Answer,
    argument::{In, Out},
    buffer::{copy_apart, transfer},
    memory::{self, check_map, check_use, has_properties},
    queue::WaitList,
};
use crate::{
    Result,
    context::Context,
    memory::{self as objects, Address, Flags, ImageRequest, Memory, Rect, Shape, View},
    object::{Handle, Object},
    queue::{Command, Queue},
    require,
};

/// A request for an image of one texel, with no parent.
fn request(flags: cl_mem_flags, format: In<cl_image_format>, kind: u32, host: Out<c_void>) -> Result<ImageRequest> {
    let format = format.get(0).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    Ok(ImageRequest {
        flags: Flags::new(flags)?,
        has_properties: false,
        format: Format { order: format.image_channel_order, data_type: format.image_channel_data_type },
        shape: Shape::of(kind).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?,
        size: [1; 3],
        layers: 1,
        pitches: [0; 2],
        host: host.address(),
        parent: None,
    })
}

fn describe(
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Out<c_void>,
) -> Result<ImageRequest> {
    require(!format.is_null(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let it = description.get(0).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    require(it.num_mip_levels == 0 && it.num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR)?;
    let parent =
        description.field(std::mem::offset_of!(cl_image_desc, buffer)).handles(1).find(|it| *it != Handle::NULL);
    Ok(ImageRequest {
        size: [it.image_width, it.image_height, it.image_depth],
        layers: it.image_array_size,
        pitches: [it.image_row_pitch, it.image_slice_pitch],
        parent: parent.map(Handle::object).transpose().map_err(|_| CL_INVALID_IMAGE_DESCRIPTOR)?,
        ..request(flags, format, it.image_type, host)?
    })
}

pub fn create(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Out<c_void>,
) -> Result<Arc<Memory>> {
    Memory::new_image(context, describe(flags, format, description, host)?)
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Out<c_void>,
) -> Result<Arc<Memory>> {
    let has_properties = has_properties(&properties)?;
    Memory::new_image(context, ImageRequest { has_properties, ..describe(flags, format, description, host)? })
}

/// The calls of OpenCL 1.0 have one code for a bad size and a bad pitch.
fn create_old(context: Arc<Context>, request: ImageRequest) -> Result<Arc<Memory>> {
    let image = Memory::new_image(context, request);
    image.map_err(|error| if error == CL_INVALID_IMAGE_DESCRIPTOR { CL_INVALID_IMAGE_SIZE } else { error })
}

pub fn create_2d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: Out<c_void>,
) -> Result<Arc<Memory>> {
    let request = request(flags, format, CL_MEM_OBJECT_IMAGE2D, host)?;
    create_old(context, ImageRequest { size: [width, height, 1], pitches: [row_pitch, 0], ..request })
}

pub fn create_3d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: Out<c_void>,
) -> Result<Arc<Memory>> {
    let request = request(flags, format, CL_MEM_OBJECT_IMAGE3D, host)?;
    require(depth > 1, CL_INVALID_IMAGE_SIZE)?;
    create_old(context, ImageRequest { size: [width, height, depth], pitches: [row_pitch, slice_pitch], ..request })
}

pub fn supported_formats(
    _: Arc<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    room: cl_uint,
    list: Out<cl_image_format>,
    count: Out<cl_uint>,
) -> Result {
    Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    require(room > 0 || list.is_null(), CL_INVALID_VALUE)?;
    let shape = Shape::of(kind).ok_or(CL_INVALID_VALUE)?;
    let for_c = |it: Format| cl_image_format { image_channel_order: it.order, image_channel_data_type: it.data_type };
    list.set_all(objects::supported_formats(flags, shape).take(room as usize).map(for_c));
    count.set(objects::supported_formats(flags, shape).count() as cl_uint);
    Ok(())
}

pub fn info(memory: Arc<Memory>, name: cl_image_info) -> Result<Answer> {
    let image = memory.as_image()?;
    let bound = |axis: usize, is_there: bool| Answer::from(if is_there { image.bounds[axis] } else { 0 });
    let sides = image.shape.sides();
    Ok(match name {
        CL_IMAGE_FORMAT => Answer::list([image.format.order, image.format.data_type]),
        CL_IMAGE_ELEMENT_SIZE => image.texel_size.into(),
        CL_IMAGE_ROW_PITCH => image.pitches[0].into(),
        CL_IMAGE_SLICE_PITCH => image.slice_pitch().into(),
        CL_IMAGE_WIDTH => bound(0, true),
        CL_IMAGE_HEIGHT => bound(1, sides > 1),
        CL_IMAGE_DEPTH => bound(2, sides > 2),
        CL_IMAGE_ARRAY_SIZE => bound(sides, image.shape.is_array),
        CL_IMAGE_BUFFER => memory.parent().map_or(Handle::NULL, |(parent, _)| parent.handle()).into(),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => 0_u32.into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

fn texels(
    queue: &Queue,
    image: &Arc<Memory>,
    access: cl_map_flags,
    origin: &In<usize>,
    region: &In<usize>,
) -> Result<View> {
    image.as_image()?;
    check_use(queue, image, access)?;
    image.texels(origin.triple()?, region.triple()?)
}

pub fn read(
    queue: &Arc<Queue>,
    image: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host: Out<c_void>,
) -> Result<Command> {
    let inner = texels(queue, &image, CL_MAP_READ, &origin, &region)?;
    let outer = image.as_image()?.host_view(host.address(), &inner, [row_pitch, slice_pitch])?;
    Ok(transfer(CL_COMMAND_READ_IMAGE, inner, outer).blocking(is_blocking))
}

pub fn write(
    queue: &Arc<Queue>,
    image: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host: In<c_void>,
) -> Result<Command> {
    let inner = texels(queue, &image, CL_MAP_WRITE, &origin, &region)?;
    let outer = image.as_image()?.host_view(host.address(), &inner, [row_pitch, slice_pitch])?;
    Ok(transfer(CL_COMMAND_WRITE_IMAGE, outer, inner).blocking(is_blocking))
}

pub fn copy(
    queue: &Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    from_origin: In<usize>,
    to_origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    require(from.as_image()?.format == to.as_image()?.format, CL_IMAGE_FORMAT_MISMATCH)?;
    let (source, target) =
        (texels(queue, &from, 0, &from_origin, &region)?, texels(queue, &to, 0, &to_origin, &region)?);
    copy_apart(CL_COMMAND_COPY_IMAGE, source, target)
}

/// The buffer's side of a copy to or from `texels`, which lie in `image`.
fn packed(queue: &Queue, buffer: &Arc<Memory>, offset: usize, image: &Memory, texels: &View) -> Result<View> {
    let is_own = image.parent().is_some_and(|(parent, _)| parent.handle() == buffer.handle());
    require(!is_own || image.as_image()?.shape.dim != ImageDim::Buffer, CL_INVALID_MEM_OBJECT)?;
    check_use(queue, buffer, 0)?;
    buffer.rect(Rect::new([offset, 0, 0], texels.extent(), [0; 2])?)
}

pub fn copy_to_buffer(
    queue: &Arc<Queue>,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    origin: In<usize>,
    region: In<usize>,
    offset: usize,
) -> Result<Command> {
    let source = texels(queue, &image, 0, &origin, &region)?;
    let target = packed(queue, &buffer, offset, &image, &source)?;
    Ok(transfer(CL_COMMAND_COPY_IMAGE_TO_BUFFER, source, target))
}

pub fn copy_from_buffer(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    image: Arc<Memory>,
    offset: usize,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let target = texels(queue, &image, 0, &origin, &region)?;
    Ok(transfer(CL_COMMAND_COPY_BUFFER_TO_IMAGE, packed(queue, &buffer, offset, &image, &target)?, target))
}

pub fn fill(
    queue: &Arc<Queue>,
    image: Arc<Memory>,
    colour: In<c_void>,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let (target, image) = (texels(queue, &image, 0, &origin, &region)?, image.as_image()?);
    require(!colour.is_null(), CL_INVALID_VALUE)?;
    let texel = image.encode(&colour.cast().items(image.colour_words()).collect::<Vec<_>>());
    Ok(Command::new(CL_COMMAND_FILL_IMAGE, move || target.fill(&texel)))
}

pub fn map(
    queue: Arc<Queue>,
    memory: Arc<Memory>,
    is_blocking: bool,
    flags: cl_map_flags,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    count: cl_uint,
    list: In<cl_event>,
    event: Out<cl_event>,
) -> Result<Address> {
    let (view, image) = (texels(&queue, &memory, 0, &origin, &region)?, memory.as_image()?);
    check_map(&queue, &memory, flags)?;
    require(!row_pitch.is_null() && (!slice_pitch.is_null() || !image.shape.has_slices()), CL_INVALID_VALUE)?;
    row_pitch.set(image.pitches[0]);
    slice_pitch.set(image.slice_pitch());
    let command = Command::empty(CL_COMMAND_MAP_IMAGE).blocking(is_blocking);
    memory::map(&memory, view, command, WaitList::new(&queue, count, list)?, event)
}
