//! The extensions and optional features that a target supports.

use crate::{Language, Target};

/// Every extension and feature that `-cl-ext` can switch.
const KNOWN: &[&str] = &[
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_3d_image_writes",
    "cl_khr_gl_msaa_sharing",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_read_write_images",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_pipes",
    "__opencl_c_device_enqueue",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extensions(u128);

impl Extensions {
    /// What `target` supports when no option says otherwise.
    pub fn of(_target: &Target, _language: Language) -> Self {
        Self(u128::MAX)
    }

    pub fn is_known(name: &str) -> bool {
        KNOWN.contains(&name)
    }

    pub fn supports(&self, name: &str) -> bool {
        KNOWN.iter().position(|&known| known == name).is_some_and(|index| self.0 >> index & 1 == 1)
    }
}
