//! Images: texels in rows and slices, in the same plain layout that mapping shows.
#![allow(non_upper_case_globals)]

use std::sync::Arc;

use opencl_sys::*;
use oxcl_ir::ImageDim;
use oxcl_library::image::{self, Descriptor, Format};

use super::{Address, Flags, Memory, Rect, Storage, View, texel};
use crate::{Result, context::Context, device, object::Object, require};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub dim: ImageDim,
    pub is_array: bool,
}

impl Shape {
    const ALL: [(cl_mem_object_type, Self); 6] = [
        (CL_MEM_OBJECT_IMAGE1D, Self { dim: ImageDim::D1, is_array: false }),
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, Self { dim: ImageDim::D1, is_array: true }),
        (CL_MEM_OBJECT_IMAGE1D_BUFFER, Self { dim: ImageDim::Buffer, is_array: false }),
        (CL_MEM_OBJECT_IMAGE2D, Self { dim: ImageDim::D2, is_array: false }),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, Self { dim: ImageDim::D2, is_array: true }),
        (CL_MEM_OBJECT_IMAGE3D, Self { dim: ImageDim::D3, is_array: false }),
    ];

    pub fn of(object_type: cl_mem_object_type) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == object_type).map(|&(_, shape)| shape)
    }

    pub fn object_type(self) -> cl_mem_object_type {
        Self::ALL.iter().find(|(_, shape)| *shape == self).expect("a shape comes from the table").0
    }

    /// How many of width, height and depth it has.
    pub fn sides(self) -> usize {
        self.dim.count().into()
    }

    pub fn has_slices(self) -> bool {
        self.is_array || self.dim == ImageDim::D3
    }

    fn longest_side(self) -> usize {
        match self.dim {
            ImageDim::Buffer => device::IMAGE_BUFFER_TEXELS,
            ImageDim::D1 | ImageDim::D2 => device::IMAGE_SIDE,
            ImageDim::D3 => device::IMAGE_SIDE_3D,
        }
    }

    /// The steps of the second and third coordinates. In a 1D array, the second counts slices.
    fn steps(self, [row, slice]: [usize; 2]) -> [usize; 2] {
        match (self.sides(), self.is_array) {
            (1, true) if slice != 0 => [slice, 0],
            _ if self.has_slices() => [row, slice],
            _ => [row, 0],
        }
    }
}

pub fn supported_formats(flags: cl_mem_flags, shape: Shape) -> impl Iterator<Item = Format> {
    let is_written = flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE) != 0 || flags & CL_MEM_READ_ONLY == 0;
    image::formats()
        .filter(move |it| (it.is_writable() || !is_written) && (shape.dim == ImageDim::D2 || !it.is_depth()))
}

/// What the application asks for.
pub struct ImageRequest {
    pub flags: Flags,
    pub has_properties: bool,
    pub format: Format,
    pub shape: Shape,
    /// Width, height and depth, of which those that the shape lacks are ignored.
    pub size: [usize; 3],
    pub layers: usize,
    /// Of `host` or `parent`; 0 leaves no gap.
    pub pitches: [usize; 2],
    pub host: Address,
    pub parent: Option<Arc<Memory>>,
}

pub struct Image {
    pub shape: Shape,
    pub format: Format,
    pub texel_size: usize,
    /// The bounds of the three coordinates that commands use, where the layer follows the last side.
    pub bounds: [usize; 3],
    /// Of rows and of slices.
    pub pitches: [usize; 2],
    /// What a kernel is passed the address of.
    pub descriptor: Descriptor,
}

impl ImageRequest {
    fn bounds(&self) -> Result<[usize; 3]> {
        let (sides, mut bounds) = (self.shape.sides(), [1; 3]);
        bounds[..sides].copy_from_slice(&self.size[..sides]);
        require(bounds.iter().all(|side| (1..=self.shape.longest_side()).contains(side)), CL_INVALID_IMAGE_SIZE)?;
        if self.shape.is_array {
            require((1..=device::IMAGE_LAYERS).contains(&self.layers), CL_INVALID_IMAGE_SIZE)?;
            bounds[sides] = self.layers;
        }
        Ok(bounds)
    }

    /// Fills in the pitches that are 0, and checks the others.
    fn pitches(&self, [row, slice]: [usize; 2], texel_size: usize) -> Result<[usize; 2]> {
        let rows = if self.shape.sides() > 1 { self.size[1] } else { 1 };
        let given = [row, if self.shape.has_slices() { slice } else { 0 }];
        let rect = Rect::new([0; 3], [self.size[0] * texel_size, rows, 1], given);
        let pitches = rect.map_err(|_| CL_INVALID_IMAGE_DESCRIPTOR)?.pitches();
        require(pitches.iter().all(|pitch| pitch.is_multiple_of(texel_size)), CL_INVALID_IMAGE_DESCRIPTOR)?;
        Ok(pitches)
    }

    /// An image may share a buffer's bytes, or another image's under a channel order of the same layout.
    fn check_parent(&self, context: &Context, parent: &Memory) -> Result {
        context.require_same(&parent.context)?;
        let is_fit = match &parent.image {
            None => {
                parent.is_buffer()
                    && matches!(self.shape, Shape { dim: ImageDim::Buffer | ImageDim::D2, is_array: false })
            }
            Some(image) => {
                let plain = |order| match order {
                    CL_sRGBA => CL_RGBA,
                    CL_sBGRA => CL_BGRA,
                    CL_DEPTH => CL_R,
                    order => order,
                };
                let (ours, theirs) = (self.format, image.format);
                let is_alike = plain(ours.order) == plain(theirs.order) && ours.data_type == theirs.data_type;
                require(is_alike, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
                self.shape == image.shape && self.bounds()? == image.bounds
            }
        };
        require(is_fit, CL_INVALID_IMAGE_DESCRIPTOR)
    }
}

impl Memory {
    pub fn new_image(context: Arc<Context>, request: ImageRequest) -> Result<Arc<Self>> {
        let ImageRequest { mut flags, format, shape, host, .. } = request;
        require(texel::is_defined(format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        let bounds = request.bounds()?;
        let mut given = request.pitches;
        if let Some(parent) = &request.parent {
            request.check_parent(&context, parent)?;
            flags = flags.within(parent.flags)?;
            require(host.is_null(), CL_INVALID_HOST_PTR)?;
            given = parent.image.as_ref().map_or(given, |image| image.pitches);
        } else {
            flags.check_host_pointer(host)?;
            require(
                shape.dim != ImageDim::Buffer && (!host.is_null() || given == [0; 2]),
                CL_INVALID_IMAGE_DESCRIPTOR,
            )?;
        }
        // A format that kernels cannot write is still of use in a read-write image.
        let access = if flags.has(CL_MEM_WRITE_ONLY) { CL_MEM_WRITE_ONLY } else { CL_MEM_READ_ONLY };
        require(supported_formats(access, shape).any(|known| known == format), CL_IMAGE_FORMAT_NOT_SUPPORTED)?;
        let texel_size = format.texel_size().ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)?;

        let given = request.pitches(given, texel_size)?;
        let is_in_place = request.parent.is_some() || flags.has(CL_MEM_USE_HOST_PTR);
        let pitches = if is_in_place { given } else { request.pitches([0; 2], texel_size)? };
        let slices = if shape.has_slices() { bounds[shape.sides().min(2)] } else { 1 };
        let size = pitches[1].saturating_mul(slices);
        require(size as u64 <= device::largest_allocation(), CL_INVALID_IMAGE_SIZE)?;
        let storage = match request.parent {
            Some(parent) if size > parent.size => return Err(CL_INVALID_IMAGE_SIZE),
            Some(parent) => Storage::Part { parent, offset: 0 },
            None => Storage::new(flags, size, host)?,
        };

        let sides = std::array::from_fn(|side| if side < shape.sides() { bounds[side] } else { 1 });
        let layers = if shape.is_array { slices } else { 1 };
        let descriptor = Descriptor::new(storage.address().number(), format, sides, layers, pitches[0], pitches[1]);
        let descriptor = descriptor.ok_or(CL_INVALID_IMAGE_SIZE)?;
        let mut memory = Self::new(context, flags, size, storage);
        memory.has_properties = request.has_properties;
        memory.image = Some(Image { shape, format, texel_size, bounds, pitches, descriptor });
        let memory = memory.share();
        if !is_in_place && flags.has(CL_MEM_COPY_HOST_PTR) {
            let whole = memory.texels([0; 3], bounds)?;
            whole.copy_from(&View::of_host(host, Rect::new([0; 3], whole.extent(), shape.steps(given))?)?);
        }
        Ok(memory)
    }

    pub fn as_image(&self) -> Result<&Image> {
        self.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)
    }

    /// A view of an image.
    pub fn texels(self: &Arc<Self>, origin: [usize; 3], region: [usize; 3]) -> Result<View> {
        let image = self.as_image()?;
        require((0..3).all(|axis| origin[axis].saturating_add(region[axis]) <= image.bounds[axis]), CL_INVALID_VALUE)?;
        let in_bytes = |[x, y, z]: [usize; 3]| [x * image.texel_size, y, z];
        View::of(self, Rect::new(in_bytes(origin), in_bytes(region), image.shape.steps(image.pitches))?)
    }
}

impl Image {
    /// As the API gives it: 0 if there is only one slice.
    pub fn slice_pitch(&self) -> usize {
        if self.shape.has_slices() { self.pitches[1] } else { 0 }
    }

    /// The application's side of a read or write of `texels`.
    pub fn host_view(&self, host: Address, texels: &View, pitches: [usize; 2]) -> Result<View> {
        require(self.shape.has_slices() || pitches[1] == 0, CL_INVALID_VALUE)?;
        View::of_host(host, Rect::new([0; 3], texels.extent(), self.shape.steps(pitches))?)
    }

    /// How many 32-bit words `clEnqueueFillImage` is given.
    pub fn colour_words(&self) -> usize {
        if self.format.is_depth() { 1 } else { 4 }
    }

    pub fn encode(&self, colour: &[u32]) -> Vec<u8> {
        crate::host::with_default_float_mode(|| texel::encode(self.format, colour))
    }
}
