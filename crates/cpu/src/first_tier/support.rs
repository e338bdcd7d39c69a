//! The operations for which Cranelift has no instruction. Each gives the bits of the one that the other tier uses.

use half::f16;

pub extern "C" fn half_to_float(bits: u32) -> f32 {
    f16::from_bits(bits as u16).to_f32()
}

pub extern "C" fn float_to_half(value: f32) -> u32 {
    f16::from_f32(value).to_bits().into()
}

pub extern "C" fn fma32(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

pub extern "C" fn fma64(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
pub extern "C" fn rsqrt_estimate(value: f32) -> f32 {
    use std::arch::x86_64::{_mm_cvtss_f32, _mm_rsqrt14_ss, _mm_set_ss};
    _mm_cvtss_f32(_mm_rsqrt14_ss(_mm_set_ss(value), _mm_set_ss(value)))
}
