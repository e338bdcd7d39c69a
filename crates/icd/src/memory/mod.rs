//! Memory objects: buffers, sub-buffers, images and pipes. The device works in host memory, so nothing is ever staged.

mod flags;
mod image;
mod raw;
mod texel;
mod view;

use std::sync::{Arc, Mutex};

use opencl_sys::*;
use oxcl_cpu::Pipe;

pub use self::{
    flags::{Flags, check_map_flags},
    image::{Image, ImageRequest, Shape, supported_formats},
    raw::{Address, Allocation},
    view::{Rect, View},
};
use crate::{
    Result,
    context::Context,
    device, lock,
    object::{Destructors, Header, Object, object},
    require,
};

#[repr(C)]
pub struct Memory {
    header: Header,
    pub context: Arc<Context>,
    pub flags: Flags,
    pub address: Address,
    pub size: usize,
    /// Whether it was made with a list of properties, which can only be empty.
    pub has_properties: bool,
    pub image: Option<Image>,
    pub destructors: Destructors,
    /// What each mapping that is still open returned.
    mappings: Mutex<Vec<Address>>,
    storage: Storage,
}
object!(Memory, CL_INVALID_MEM_OBJECT, is_listed: true);

enum Storage {
    Owned(Allocation),
    Application(Address),
    Part { parent: Arc<Memory>, offset: usize },
    Pipe(Box<Pipe>),
}

impl Storage {
    fn new(flags: Flags, size: usize, host: Address) -> Result<Self> {
        match flags.has(CL_MEM_USE_HOST_PTR) {
            true => Ok(Self::Application(host)),
            false => Allocation::new(size, device::ALIGNMENT).map(Self::Owned),
        }
    }

    fn address(&self) -> Address {
        match self {
            Self::Owned(allocation) => allocation.address(),
            Self::Application(address) => *address,
            Self::Part { parent, offset } => parent.address.plus(*offset),
            Self::Pipe(_) => Address::NULL,
        }
    }
}

impl Memory {
    fn new(context: Arc<Context>, flags: Flags, size: usize, storage: Storage) -> Self {
        let (has_properties, image, destructors, mappings) = Default::default();
        let (header, address) = (Header::new(Self::INVALID), storage.address());
        Self { header, context, flags, address, size, has_properties, image, destructors, mappings, storage }
    }

    pub fn buffer(
        context: Arc<Context>,
        has_properties: bool,
        flags: Flags,
        size: usize,
        host: Address,
    ) -> Result<Arc<Self>> {
        require(size > 0 && size as u64 <= device::largest_allocation(), CL_INVALID_BUFFER_SIZE)?;
        flags.check_host_pointer(host)?;
        require(context.shared_bytes_at(host).is_none_or(|room| size <= room), CL_INVALID_BUFFER_SIZE)?;
        let mut buffer = Self::new(context, flags, size, Storage::new(flags, size, host)?);
        buffer.has_properties = has_properties;
        let buffer = buffer.share();
        if flags.has(CL_MEM_COPY_HOST_PTR) {
            buffer.line(0, size)?.copy_from(&View::of_host(host, Rect::line(0, size)?)?);
        }
        Ok(buffer)
    }

    pub fn pipe(context: Arc<Context>, flags: Flags, packet_size: u32, capacity: u32) -> Result<Arc<Self>> {
        require((1..=device::PIPE_PACKET_BYTES).contains(&packet_size) && capacity > 0, CL_INVALID_PIPE_SIZE)?;
        let size = u64::from(packet_size) * u64::from(capacity);
        require(size <= device::largest_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        let pipe = Pipe::new(packet_size, capacity).map_err(|_| CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        Ok(Self::new(context, flags, size as usize, Storage::Pipe(pipe.into())).share())
    }

    pub fn as_pipe(&self) -> Option<&Pipe> {
        if let Storage::Pipe(pipe) = &self.storage { Some(pipe) } else { None }
    }

    pub fn is_buffer(&self) -> bool {
        self.image.is_none() && self.as_pipe().is_none()
    }

    pub fn sub_buffer(self: Arc<Self>, flags: Flags, offset: usize, size: usize) -> Result<Arc<Self>> {
        require(self.is_buffer() && self.parent().is_none(), CL_INVALID_MEM_OBJECT)?;
        let flags = flags.within(self.flags)?;
        self.line(offset, size)?;
        require(size > 0, CL_INVALID_BUFFER_SIZE)?;
        require(offset.is_multiple_of(device::ALIGNMENT), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
        Ok(Self::new(self.context.clone(), flags, size, Storage::Part { parent: self, offset }).share())
    }

    /// The object that this one was made from, and where in it this one starts.
    pub fn parent(&self) -> Option<(&Self, usize)> {
        if let Storage::Part { parent, offset } = &self.storage { Some((parent, *offset)) } else { None }
    }

    fn root(&self) -> &Self {
        self.parent().map_or(self, |(parent, _)| parent.root())
    }

    /// A view of a buffer.
    pub fn rect(self: &Arc<Self>, rect: Rect) -> Result<View> {
        require(self.is_buffer(), CL_INVALID_MEM_OBJECT)?;
        View::of(self, rect)
    }

    pub fn line(self: &Arc<Self>, offset: usize, size: usize) -> Result<View> {
        self.rect(Rect::line(offset, size)?)
    }

    pub fn note_mapping(&self, address: Address) {
        lock(&self.mappings).push(address);
    }

    pub fn end_mapping(&self, address: Address) -> Result {
        let mut mappings = lock(&self.mappings);
        let index = mappings.iter().rposition(|&mapped| mapped == address).ok_or(CL_INVALID_VALUE)?;
        mappings.swap_remove(index);
        Ok(())
    }

    pub fn mapping_count(&self) -> usize {
        lock(&self.mappings).len()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.unlist();
        self.destructors.run(self.handle());
    }
}
