//! The one platform and its one device: their limits, and what they support.

use opencl_sys::{CL_INVALID_DEVICE, CL_INVALID_PLATFORM, cl_version, make_version};

use crate::{
    host,
    object::{Handle, Header},
};

pub struct Platform;
pub struct Device;

impl Platform {
    pub fn handle() -> Handle {
        static HEADER: Header = Header::new(CL_INVALID_PLATFORM);
        Handle::of(&HEADER)
    }
}

impl Device {
    pub fn handle() -> Handle {
        static HEADER: Header = Header::new(CL_INVALID_DEVICE);
        Handle::of(&HEADER)
    }
}

pub const VERSION: cl_version = make_version(3, 1, 0);
pub const VERSION_TEXT: &str = concat!("OpenCL 3.1 oxcl ", env!("CARGO_PKG_VERSION"));

/// Of every buffer and sub-buffer, in bytes: that of `long16`.
pub const ALIGNMENT: usize = 128;
pub const WORK_GROUP_SIZE: usize = oxcl_cpu::MAX_WORK_GROUP_SIZE as usize;
pub const SUB_GROUP_SIZE: usize = oxcl_cpu::SUB_GROUP_SIZE as usize;
pub const LOCAL_BYTES: u64 = oxcl_cpu::LOCAL_BYTES;
pub const PIPE_PACKET_BYTES: u32 = 1 << 16;

/// The default and the largest `CL_QUEUE_SIZE`. What limits a device queue is its number of commands, not this.
pub const DEVICE_QUEUE_BYTES: u32 = 1 << 18;
pub const MAX_DEVICE_QUEUE_BYTES: u32 = 1 << 26;

/// The most texels along a side of a 1D or 2D image, and of a 3D one.
pub const IMAGE_SIDE: usize = 16384;
pub const IMAGE_SIDE_3D: usize = 2048;
pub const IMAGE_LAYERS: usize = 2048;
pub const IMAGE_BUFFER_TEXELS: usize = 1 << 27;

pub fn largest_allocation() -> u64 {
    (host::memory() / 4).max(128 << 20) & !(ALIGNMENT as u64 - 1)
}

const V1: cl_version = make_version(1, 0, 0);

/// The extensions of the API alone.
pub const API_EXTENSIONS: &[(&str, cl_version)] = &[
    ("cl_khr_icd", V1),
    ("cl_khr_create_command_queue", V1),
    ("cl_khr_device_uuid", V1),
    ("cl_khr_extended_versioning", V1),
    ("cl_khr_il_program", V1),
    ("cl_khr_spirv_linkonce_odr", V1),
    ("cl_khr_spirv_no_integer_wrap_decoration", V1),
    ("cl_khr_spirv_queries", V1),
    ("cl_khr_suggested_local_work_size", V1),
    ("cl_ext_cxx_for_opencl", V1),
];

/// The extensions that kernels see as macros.
pub const LANGUAGE_EXTENSIONS: &[(&str, cl_version)] = &[
    ("cl_khr_byte_addressable_store", V1),
    ("cl_khr_fp16", V1),
    ("cl_khr_fp64", V1),
    ("cl_khr_global_int32_base_atomics", V1),
    ("cl_khr_global_int32_extended_atomics", V1),
    ("cl_khr_local_int32_base_atomics", V1),
    ("cl_khr_local_int32_extended_atomics", V1),
    ("cl_khr_int64_base_atomics", V1),
    ("cl_khr_int64_extended_atomics", V1),
    ("cl_khr_3d_image_writes", V1),
    ("cl_khr_depth_images", V1),
    ("cl_khr_image2d_from_buffer", V1),
    ("cl_khr_expect_assume", V1),
    ("cl_khr_extended_async_copies", V1),
    ("cl_khr_extended_bit_ops", V1),
    ("cl_khr_integer_dot_product", make_version(2, 0, 0)),
    ("cl_khr_subgroup_extended_types", V1),
    ("cl_khr_subgroup_rotate", V1),
    ("cl_khr_subgroup_shuffle", V1),
    ("cl_khr_subgroup_shuffle_relative", V1),
    ("cl_ext_float_atomics", V1),
];

/// The optional features of OpenCL C 3.0.
pub const FEATURES: &[&str] = &[
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

pub const LANGUAGES: [(u32, u32); 6] = [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0), (3, 1)];

/// The newest version of SPIR-V is 1 point this.
pub const SPIRV_MINOR: u32 = 6;
