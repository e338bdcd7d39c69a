//! Samplers.

use std::sync::Arc;

use opencl_sys::*;

use super::{answer::Answer, argument::In};
use crate::{
    Result,
    context::Context,
    object::Object,
    sampler::{Sampler, Sampling},
};

pub fn create(
    context: Arc<Context>,
    is_normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Arc<Sampler>> {
    Sampler::new(context, Sampling { is_normalized, addressing, filter }, Vec::new())
}

pub fn create_with_properties(context: Arc<Context>, list: In<cl_sampler_properties>) -> Result<Arc<Sampler>> {
    let properties = list.properties(CL_INVALID_VALUE)?;
    let mut sampling = Sampling { is_normalized: true, addressing: CL_ADDRESS_CLAMP, filter: CL_FILTER_NEAREST };
    for &[name, value] in properties.as_chunks().0 {
        match (name.try_into(), value.try_into()) {
            (Ok(CL_SAMPLER_NORMALIZED_COORDS), Ok(value @ (CL_FALSE | CL_TRUE))) => sampling.is_normalized = value != 0,
            (Ok(CL_SAMPLER_ADDRESSING_MODE), Ok(mode)) => sampling.addressing = mode,
            (Ok(CL_SAMPLER_FILTER_MODE), Ok(mode)) => sampling.filter = mode,
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    Sampler::new(context, sampling, properties)
}

pub fn info(sampler: Arc<Sampler>, name: cl_sampler_info) -> Result<Answer> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => sampler.references().into(),
        CL_SAMPLER_CONTEXT => sampler.context.handle().into(),
        CL_SAMPLER_NORMALIZED_COORDS => sampler.sampling.is_normalized.into(),
        CL_SAMPLER_ADDRESSING_MODE => sampler.sampling.addressing.into(),
        CL_SAMPLER_FILTER_MODE => sampler.sampling.filter.into(),
        CL_SAMPLER_PROPERTIES => Answer::list(sampler.properties.iter().copied()),
        _ => return Err(CL_INVALID_VALUE),
    })
}
