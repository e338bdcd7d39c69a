//! What the host hands a kernel for an image or a sampler.

/// The values of `cl_channel_order`.
pub mod order {
    pub const R: u32 = 0x10B0;
    pub const A: u32 = 0x10B1;
    pub const RG: u32 = 0x10B2;
    pub const RA: u32 = 0x10B3;
    pub const RGBA: u32 = 0x10B5;
    pub const BGRA: u32 = 0x10B6;
    pub const ARGB: u32 = 0x10B7;
    pub const INTENSITY: u32 = 0x10B8;
    pub const LUMINANCE: u32 = 0x10B9;
    pub const DEPTH: u32 = 0x10BD;
    pub const SRGBA: u32 = 0x10C1;
    pub const SBGRA: u32 = 0x10C2;
    pub const ABGR: u32 = 0x10C3;
}

/// The values of `cl_channel_type`.
pub mod data_type {
    pub const SNORM_INT8: u32 = 0x10D0;
    pub const SNORM_INT16: u32 = 0x10D1;
    pub const UNORM_INT8: u32 = 0x10D2;
    pub const UNORM_INT16: u32 = 0x10D3;
    pub const SIGNED_INT8: u32 = 0x10D7;
    pub const SIGNED_INT16: u32 = 0x10D8;
    pub const SIGNED_INT32: u32 = 0x10D9;
    pub const UNSIGNED_INT8: u32 = 0x10DA;
    pub const UNSIGNED_INT16: u32 = 0x10DB;
    pub const UNSIGNED_INT32: u32 = 0x10DC;
    pub const HALF_FLOAT: u32 = 0x10DD;
    pub const FLOAT: u32 = 0x10DE;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Format {
    pub order: u32,
    pub data_type: u32,
}

impl Format {
    /// In bytes. `None` for a format that kernels cannot use.
    pub fn texel_size(self) -> Option<usize> {
        use {data_type::*, order::*};
        let channel_size = match self.data_type {
            SNORM_INT8 | UNORM_INT8 | SIGNED_INT8 | UNSIGNED_INT8 => 1,
            SNORM_INT16 | UNORM_INT16 | SIGNED_INT16 | UNSIGNED_INT16 | HALF_FLOAT => 2,
            SIGNED_INT32 | UNSIGNED_INT32 | FLOAT => 4,
            _ => return None,
        };
        let channels = match (self.order, self.data_type) {
            (INTENSITY | LUMINANCE, SIGNED_INT8..=UNSIGNED_INT32) => return None,
            (R | A | INTENSITY | LUMINANCE, _) | (DEPTH, UNORM_INT16 | FLOAT) => 1,
            (RG | RA, _) => 2,
            (RGBA, _) | (SRGBA | SBGRA, UNORM_INT8) => 4,
            (BGRA | ARGB | ABGR, _) if channel_size == 1 => 4,
            _ => return None,
        };
        Some(channels * channel_size)
    }

    pub fn is_writable(self) -> bool {
        !matches!(self.order, order::SRGBA | order::SBGRA)
    }

    /// Such a format serves only 2D images and arrays of them.
    pub fn is_depth(self) -> bool {
        self.order == order::DEPTH
    }
}

/// Every format that kernels can read.
pub fn formats() -> impl Iterator<Item = Format> {
    let of_order = |order| (data_type::SNORM_INT8..=data_type::FLOAT).map(move |data_type| Format { order, data_type });
    (order::R..=order::ABGR).flat_map(of_order).filter(|format| format.texel_size().is_some())
}

/// An image argument is the address of one of these. `cl/image/descriptor.h` reads it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Descriptor {
    pub format: Format,
    address: u64,
    size: [i32; 3],
    layers: i32,
    /// In texels, as is the next.
    row_pitch: i32,
    slice_pitch: i32,
}

impl Descriptor {
    /// Unused sizes are 1, and so is `layers` without an array. Pitches are in bytes; `slice_pitch` also steps through
    /// layers. `None` for an unknown format, an empty image, a pitch that is no whole number of texels, or an image
    /// that spans 2^31 texels or more.
    pub fn new(
        address: usize,
        format: Format,
        size: [usize; 3],
        layers: usize,
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Option<Self> {
        let texel_size = format.texel_size()?;
        let in_texels =
            |pitch: usize| i32::try_from(pitch / texel_size).ok().filter(|_| pitch.is_multiple_of(texel_size));
        let count = |count: usize| i32::try_from(count).ok().filter(|&count| count > 0);
        let (row_pitch, slice_pitch, layers) = (in_texels(row_pitch)?, in_texels(slice_pitch)?, count(layers)?);
        let size @ [width, height, depth] = [count(size[0])?, count(size[1])?, count(size[2])?];
        let last_row =
            (depth.max(layers) - 1).checked_mul(slice_pitch)?.checked_add((height - 1).checked_mul(row_pitch)?)?;
        last_row.checked_add(width)?;
        Some(Self { format, address: address as u64, size, layers, row_pitch, slice_pitch })
    }
}

/// A sampler argument: its `CLK_*` flags, from a `cl_addressing_mode` and a `cl_filter_mode`.
pub fn sampler(is_normalized: bool, addressing_mode: u32, filter_mode: u32) -> Option<u64> {
    const CL_ADDRESS_NONE: u32 = 0x1130;
    const CL_FILTER_NEAREST: u32 = 0x1140;
    let addressing = addressing_mode.checked_sub(CL_ADDRESS_NONE).filter(|&index| index < 5)?;
    let filter = filter_mode.checked_sub(CL_FILTER_NEAREST).filter(|&index| index < 2)?;
    Some((u32::from(is_normalized) | addressing << 1 | 0x10 << filter).into())
}
