//! Samplers.

use std::sync::Arc;

use opencl_sys::*;

use crate::{
    Result,
    context::Context,
    object::{Header, Object, object},
};

#[derive(Clone, Copy)]
pub struct Sampling {
    pub is_normalized: bool,
    pub addressing: cl_addressing_mode,
    pub filter: cl_filter_mode,
}

#[repr(C)]
pub struct Sampler {
    header: Header,
    pub context: Arc<Context>,
    pub sampling: Sampling,
    /// As they were given, with the closing zero.
    pub properties: Vec<cl_sampler_properties>,
    /// The `CLK_*` flags, as a kernel sees them.
    pub bits: u32,
}
object!(Sampler, CL_INVALID_SAMPLER, is_listed: true);

impl Sampler {
    pub fn new(context: Arc<Context>, sampling: Sampling, properties: Vec<cl_sampler_properties>) -> Result<Arc<Self>> {
        let bits = oxcl_library::image::sampler(sampling.is_normalized, sampling.addressing, sampling.filter);
        let bits = bits.ok_or(CL_INVALID_VALUE)? as u32;
        Ok(Self { header: Header::new(Self::INVALID), context, sampling, properties, bits }.share())
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.unlist();
    }
}
