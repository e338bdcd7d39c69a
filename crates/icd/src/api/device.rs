//! `clGetDeviceInfo`.
#![allow(non_upper_case_globals)]

use std::ffi::CStr;

use opencl_sys::*;

use super::{answer::Answer, platform};
use crate::{
    Result,
    device::{self, Device, Platform},
    host,
    object::Handle,
    queue::Queue,
};

// cl_ext_float_atomics.
const SINGLE_FP_ATOMIC_CAPABILITIES: cl_device_info = 0x4231;
const DOUBLE_FP_ATOMIC_CAPABILITIES: cl_device_info = 0x4232;
const HALF_FP_ATOMIC_CAPABILITIES: cl_device_info = 0x4233;
/// Load and store, add, and min and max: first in global memory, then in local.
const ALL_FP_ATOMICS: cl_bitfield = 0b111 | 0b111 << 16;

const FLOAT_CONFIG: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

const SPIRV_INSTRUCTION_SETS: &[&CStr] = &[c"OpenCL.std"];
const SPIRV_EXTENSIONS: &[&CStr] = &[
    c"SPV_EXT_shader_atomic_float_add",
    c"SPV_EXT_shader_atomic_float_min_max",
    c"SPV_KHR_bit_instructions",
    c"SPV_KHR_expect_assume",
    c"SPV_KHR_integer_dot_product",
    c"SPV_KHR_linkonce_odr",
    c"SPV_KHR_no_integer_wrap_decoration",
    c"SPV_KHR_subgroup_rotate",
];
const SPIRV_CAPABILITIES: &[spirv::Capability] = {
    use spirv::Capability::*;
    &[
        Addresses,
        AtomicFloat32AddEXT,
        AtomicFloat32MinMaxEXT,
        AtomicFloat64AddEXT,
        AtomicFloat64MinMaxEXT,
        BitInstructions,
        DeviceEnqueue,
        DotProduct,
        DotProductInput4x8Bit,
        DotProductInput4x8BitPacked,
        ExpectAssumeKHR,
        Float16,
        Float16Buffer,
        Float64,
        GenericPointer,
        GroupNonUniform,
        GroupNonUniformRotateKHR,
        GroupNonUniformShuffle,
        GroupNonUniformShuffleRelative,
        Groups,
        Image1D,
        ImageBasic,
        ImageBuffer,
        ImageReadWrite,
        Int16,
        Int64,
        Int64Atomics,
        Int8,
        Kernel,
        Linkage,
        LiteralSampler,
        Pipes,
        Sampled1D,
        SampledBuffer,
        SubgroupDispatch,
        UniformDecoration,
        Vector16,
    ]
};

pub fn info(_: Device, name: cl_device_info) -> Result<Answer> {
    identity(name)
        .or_else(|| limit(name))
        .or_else(|| arithmetic(name))
        .or_else(|| support(name))
        .ok_or(CL_INVALID_VALUE)
}

fn identity(name: cl_device_info) -> Option<Answer> {
    let uuid = |text: &str| Answer::list((0..4_u8).map(|salt| crc32fast::hash(&[text.as_bytes(), &[salt]].concat())));
    Some(match name {
        CL_DEVICE_TYPE => CL_DEVICE_TYPE_CPU.into(),
        CL_DEVICE_PLATFORM => Platform::handle().into(),
        CL_DEVICE_NAME => format!("oxcl on {}", host::processor().name).into(),
        CL_DEVICE_VENDOR => "oxcl".into(),
        CL_DEVICE_VENDOR_ID | CL_DEVICE_NODE_MASK => 0_u32.into(),
        CL_DEVICE_PROFILE => "FULL_PROFILE".into(),
        CL_DEVICE_VERSION => device::VERSION_TEXT.into(),
        CL_DEVICE_NUMERIC_VERSION => device::VERSION.into(),
        CL_DRIVER_VERSION => env!("CARGO_PKG_VERSION").into(),
        CL_DEVICE_UUID => uuid(&host::processor().name),
        CL_DRIVER_UUID => uuid(device::VERSION_TEXT),
        CL_DEVICE_LUID => 0_u64.into(),
        CL_DEVICE_LUID_VALID => false.into(),
        // The specification's way to say "none".
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => "v0000-01-01-00".into(),
        CL_DEVICE_MAX_COMPUTE_UNITS => (oxcl_cpu::compute_units() as u32).into(),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => host::processor().megahertz.into(),
        CL_DEVICE_ADDRESS_BITS => usize::BITS.into(),
        CL_DEVICE_REFERENCE_COUNT => 1_u32.into(),
        CL_DEVICE_PARENT_DEVICE => Handle::NULL.into(),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => 0_u32.into(),
        CL_DEVICE_PARTITION_PROPERTIES => 0_isize.into(),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => 0_u64.into(),
        CL_DEVICE_PARTITION_TYPE => Answer::default(),
        _ => return None,
    })
}

fn limit(name: cl_device_info) -> Option<Answer> {
    Some(match name {
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 3_u32.into(),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => device::WORK_GROUP_SIZE.into(),
        CL_DEVICE_MAX_WORK_GROUP_SIZES => Answer::list([device::WORK_GROUP_SIZE; 3]),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => device::SUB_GROUP_SIZE.into(),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => ((device::WORK_GROUP_SIZE / device::SUB_GROUP_SIZE) as u32).into(),
        CL_DEVICE_MAX_PARAMETER_SIZE => 4096_usize.into(),
        CL_DEVICE_MAX_CONSTANT_ARGS
        | CL_DEVICE_MAX_SAMPLERS
        | CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => 128_u32.into(),
        CL_DEVICE_PRINTF_BUFFER_SIZE => oxcl_cpu::PRINTF_BYTES.into(),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => 1_usize.into(),

        CL_DEVICE_GLOBAL_MEM_SIZE => host::memory().into(),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => device::largest_allocation().into(),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => (16_u64 << 20).into(),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => (16_usize << 20).into(),
        CL_DEVICE_LOCAL_MEM_SIZE => device::LOCAL_BYTES.into(),
        CL_DEVICE_LOCAL_MEM_TYPE => CL_GLOBAL.into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CL_READ_WRITE_CACHE.into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => host::cache().into(),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT => 64_u32.into(),
        CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => 0_u32.into(),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => (device::ALIGNMENT as u32 * 8).into(),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => (device::ALIGNMENT as u32).into(),

        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => device::IMAGE_SIDE.into(),
        CL_DEVICE_IMAGE3D_MAX_WIDTH | CL_DEVICE_IMAGE3D_MAX_HEIGHT | CL_DEVICE_IMAGE3D_MAX_DEPTH => {
            device::IMAGE_SIDE_3D.into()
        }
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => device::IMAGE_LAYERS.into(),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => device::IMAGE_BUFFER_TEXELS.into(),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => 1_u32.into(),
        _ => return None,
    })
}

fn arithmetic(name: cl_device_info) -> Option<Answer> {
    Some(match name {
        // Work-items are vectorised together, so scalar code fills the registers. Applications that size their own
        // vectors by the native width would only overfill them.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => 1_u32.into(),
        CL_DEVICE_SINGLE_FP_CONFIG => (FLOAT_CONFIG | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT).into(),
        CL_DEVICE_DOUBLE_FP_CONFIG | CL_DEVICE_HALF_FP_CONFIG => FLOAT_CONFIG.into(),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => ATOMICS.into(),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => (ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM).into(),
        SINGLE_FP_ATOMIC_CAPABILITIES | DOUBLE_FP_ATOMIC_CAPABILITIES => ALL_FP_ATOMICS.into(),
        HALF_FP_ATOMIC_CAPABILITIES => 0_u64.into(),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => {
            (CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED).into()
        }
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED => Answer::list([false; 6]),
        _ => return None,
    })
}

fn support(name: cl_device_info) -> Option<Answer> {
    let spirv_minors = 0..=device::SPIRV_MINOR;
    let strings = |names: &[&'static CStr]| Answer::list(names.iter().map(|name| name.as_ptr().expose_provenance()));
    Some(match name {
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_HOST_UNIFIED_MEMORY
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
        | CL_DEVICE_IMAGE_SUPPORT
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_PIPE_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => true.into(),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => false.into(),
        CL_DEVICE_EXECUTION_CAPABILITIES => (CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL).into(),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => Queue::FLAGS.into(),
        CL_DEVICE_SVM_CAPABILITIES => {
            (CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS).into()
        }
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => {
            (CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT).into()
        }
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE => device::DEVICE_QUEUE_BYTES.into(),
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE => device::MAX_DEVICE_QUEUE_BYTES.into(),
        CL_DEVICE_MAX_ON_DEVICE_EVENTS => oxcl_cpu::MAX_DEVICE_COMMANDS.into(),
        CL_DEVICE_PIPE_MAX_PACKET_SIZE => device::PIPE_PACKET_BYTES.into(),
        // Nothing limits these.
        CL_DEVICE_MAX_ON_DEVICE_QUEUES | CL_DEVICE_MAX_PIPE_ARGS | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS => {
            64_u32.into()
        }
        CL_DEVICE_BUILT_IN_KERNELS => "".into(),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Answer::default(),

        CL_DEVICE_EXTENSIONS => platform::extension_names(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => Answer::list(platform::extensions()),
        // The newest version before 3.0 whose every feature the device has.
        CL_DEVICE_OPENCL_C_VERSION => "OpenCL C 2.0 oxcl".into(),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => make_version(2, 0, 0).into(),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            Answer::list(device::LANGUAGES.map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))))
        }
        CL_DEVICE_OPENCL_C_FEATURES => Answer::list(device::FEATURES.iter().map(|&name| (name, make_version(3, 0, 0)))),
        CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT => make_version(1, 0, 0).into(),
        CL_DEVICE_IL_VERSION => {
            spirv_minors.map(|minor| format!("SPIR-V_1.{minor}")).collect::<Vec<_>>().join(" ").into()
        }
        CL_DEVICE_ILS_WITH_VERSION => Answer::list(spirv_minors.map(|minor| ("SPIR-V", make_version(1, minor, 0)))),
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => strings(SPIRV_INSTRUCTION_SETS),
        CL_DEVICE_SPIRV_EXTENSIONS => strings(SPIRV_EXTENSIONS),
        CL_DEVICE_SPIRV_CAPABILITIES => Answer::list(SPIRV_CAPABILITIES.iter().map(|&capability| capability as u32)),
        _ => return None,
    })
}
