//! Image formats on the host's side: which ones OpenCL defines, and the bytes of a fill colour in each.
#![allow(non_upper_case_globals)]

use half::f16;
use opencl_sys::*;
use oxcl_library::image::Format;

/// Whether the specification allows the pair ("Image Format Descriptor"), supported or not.
pub fn is_defined(Format { order, data_type }: Format) -> bool {
    let is_byte = matches!(data_type, CL_UNORM_INT8 | CL_SNORM_INT8 | CL_SIGNED_INT8 | CL_UNSIGNED_INT8);
    let is_packed = matches!(data_type, CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010);
    let is_real = matches!(data_type, CL_SNORM_INT8..=CL_UNORM_INT16 | CL_HALF_FLOAT | CL_FLOAT);
    let is_plain = is_real || matches!(data_type, CL_SIGNED_INT8..=CL_UNSIGNED_INT32);
    match order {
        CL_R | CL_A | CL_Rx | CL_RG | CL_RA | CL_RGx => is_plain,
        CL_RGBA => is_plain || data_type == CL_UNORM_INT_101010_2,
        CL_RGB | CL_RGBx => is_packed,
        CL_ARGB | CL_BGRA | CL_ABGR => is_byte,
        CL_INTENSITY | CL_LUMINANCE => is_real,
        CL_DEPTH => matches!(data_type, CL_UNORM_INT16 | CL_FLOAT),
        CL_sRGB | CL_sRGBx | CL_sRGBA | CL_sBGRA => data_type == CL_UNORM_INT8,
        _ => false,
    }
}

/// The texel that `write_image` would store, in a supported format. `colour` holds red, green, blue and alpha, as floats or integers.
pub fn encode(Format { order, data_type }: Format, colour: &[u32]) -> Vec<u8> {
    const ALPHA: usize = 3;
    let real = |channel: usize| match (f32::from_bits(colour[channel]), order) {
        (linear, CL_sRGBA | CL_sBGRA) if channel != ALPHA => to_srgb(linear),
        (value, _) => value,
    };
    let unsigned =
        |channel, bits: u32| (real(channel).clamp(0.0, 1.0) * ((1 << bits) - 1) as f32).round_ties_even() as u32;
    let signed = |channel, bits: u32| {
        let largest = ((1 << (bits - 1)) - 1) as f32;
        (real(channel) * largest).round_ties_even().clamp(-largest - 1.0, largest) as i32 as u32
    };
    let store = |channel: usize| match data_type {
        CL_UNORM_INT8 => (unsigned(channel, 8), 1),
        CL_UNORM_INT16 => (unsigned(channel, 16), 2),
        CL_SNORM_INT8 => (signed(channel, 8), 1),
        CL_SNORM_INT16 => (signed(channel, 16), 2),
        CL_SIGNED_INT8 => ((colour[channel] as i32).clamp(-0x80, 0x7f) as u32, 1),
        CL_SIGNED_INT16 => ((colour[channel] as i32).clamp(-0x8000, 0x7fff) as u32, 2),
        CL_UNSIGNED_INT8 => (colour[channel].min(0xff), 1),
        CL_UNSIGNED_INT16 => (colour[channel].min(0xffff), 2),
        CL_HALF_FLOAT => (f16::from_f32(real(channel)).to_bits().into(), 2),
        _ => (colour[channel], 4),
    };
    let channels: &[usize] = match order {
        CL_A => &[ALPHA],
        CL_RG => &[0, 1],
        CL_RA => &[0, ALPHA],
        CL_RGBA | CL_sRGBA => &[0, 1, 2, ALPHA],
        CL_BGRA | CL_sBGRA => &[2, 1, 0, ALPHA],
        CL_ARGB => &[ALPHA, 0, 1, 2],
        CL_ABGR => &[ALPHA, 2, 1, 0],
        _ => &[0],
    };
    channels
        .iter()
        .map(|&channel| store(channel))
        .flat_map(|(word, size)| word.to_le_bytes().into_iter().take(size))
        .collect()
}

/// OpenCL C 3.0, "Conversion Rules for sRGBA and sBGRA Images".
fn to_srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
