//! The extensions and optional features that a target supports.

use crate::{Arch, Language, Target, Version};

// The targets that support an entry without being told to. SPIR, SPIR-V and x86 support them all.
const GCN: u8 = 1;
const R600: u8 = 2;
/// The R600 family from Evergreen on.
const EVERGREEN: u8 = 4;
const PTX: u8 = 8;
const GPUS: u8 = GCN | EVERGREEN | PTX;
const COMPILER: u8 = GCN | R600 | PTX;

macro_rules! extensions {
    ($($since:ident, $targets:expr => $($name:ident)+;)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        enum Id { $($($name,)+)* }

        /// Each name, with the first version that has it and its targets.
        const KNOWN: &[(&str, Version, u8)] = &[$($((stringify!($name), Version::$since, $targets),)+)*];

        #[inline]
        fn id(name: &str) -> Option<Id> {
            match name {
                $($(stringify!($name) => Some(Id::$name),)+)*
                _ => None,
            }
        }
    };
}

extensions! {
    V1_0, COMPILER => cl_clang_storage_class_specifiers __cl_clang_bitfields __cl_clang_function_pointers
        __cl_clang_non_portable_kernel_param_types __cl_clang_variadic_functions;
    V1_0, GPUS => cl_khr_byte_addressable_store
        cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
        cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics;
    V1_0, GCN | PTX => cl_khr_fp64;
    V1_0, GCN => cl_khr_fp16 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_3d_image_writes
        cl_amd_media_ops cl_amd_media_ops2;
    V1_0, 0 => __opencl_c_int64 cl_khr_gl_msaa_sharing cl_intel_bfloat16_conversions;

    V1_1, 0 => cles_khr_int64;

    V1_2, 0 => cl_khr_depth_images cl_intel_device_side_avc_motion_estimation
        cl_intel_subgroups cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long
        cl_intel_subgroup_buffer_prefetch cl_intel_subgroup_local_block_io;

    V2_0, GCN => cl_khr_subgroups cl_khr_mipmap_image cl_khr_mipmap_image_writes
        __opencl_c_images __opencl_c_read_write_images __opencl_c_pipes __opencl_c_device_enqueue
        __opencl_c_program_scope_global_variables __opencl_c_work_group_collective_functions
        __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst
        __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices;
    V2_0, GCN | PTX => __opencl_c_generic_address_space;
    V2_0, 0 => cl_khr_srgb_image_writes cl_khr_extended_bit_ops cl_intel_required_subgroup_size
        cl_khr_subgroup_ballot cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types
        cl_khr_subgroup_named_barrier cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_non_uniform_vote
        cl_khr_subgroup_rotate cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative
        cl_khr_integer_dot_product
        __opencl_c_integer_dot_product_input_4x8bit __opencl_c_integer_dot_product_input_4x8bit_packed
        cl_khr_kernel_clock __opencl_c_kernel_clock_scope_device __opencl_c_kernel_clock_scope_work_group
        __opencl_c_kernel_clock_scope_sub_group
        __opencl_c_ext_image_raw10_raw12 __opencl_c_ext_image_unorm_int_2_101010
        __opencl_c_ext_image_unsigned_10x6_12x4_14x2
        cl_ext_float_atomics
        __opencl_c_ext_fp16_global_atomic_load_store __opencl_c_ext_fp16_local_atomic_load_store
        __opencl_c_ext_fp16_global_atomic_add __opencl_c_ext_fp16_local_atomic_add
        __opencl_c_ext_fp16_global_atomic_min_max __opencl_c_ext_fp16_local_atomic_min_max
        __opencl_c_ext_fp32_global_atomic_add __opencl_c_ext_fp32_local_atomic_add
        __opencl_c_ext_fp32_global_atomic_min_max __opencl_c_ext_fp32_local_atomic_min_max
        __opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_local_atomic_add
        __opencl_c_ext_fp64_global_atomic_min_max __opencl_c_ext_fp64_local_atomic_min_max;

    V3_0, GCN | PTX => __opencl_c_fp64;
    V3_0, GCN => __opencl_c_3d_image_writes;
    V3_0, 0 => __opencl_c_subgroups;
}

const _: () = assert!(KNOWN.len() <= 128);

const fn set(ids: &[Id]) -> u128 {
    match ids {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u32 | set(rest),
    }
}

/// What OpenCL C 3.1 made part of the language.
const CORE_IN_3_1: u128 = set(&[
    Id::cl_khr_extended_bit_ops,
    Id::cl_khr_integer_dot_product,
    Id::__opencl_c_integer_dot_product_input_4x8bit,
    Id::__opencl_c_integer_dot_product_input_4x8bit_packed,
    Id::__opencl_c_subgroups,
    Id::cl_khr_subgroup_extended_types,
    Id::cl_khr_subgroup_rotate,
    Id::cl_khr_subgroup_shuffle,
    Id::cl_khr_subgroup_shuffle_relative,
]);

const DOUBLE_ATOMICS: u128 = set(&[
    Id::__opencl_c_ext_fp64_global_atomic_add,
    Id::__opencl_c_ext_fp64_local_atomic_add,
    Id::__opencl_c_ext_fp64_global_atomic_min_max,
    Id::__opencl_c_ext_fp64_local_atomic_min_max,
]);

/// From 3.0 on, the first of each pair needs the second (OpenCL C 3.0, "Features").
const DEPENDENCIES: [(Id, Id); 9] = [
    (Id::__opencl_c_3d_image_writes, Id::__opencl_c_images),
    (Id::__opencl_c_read_write_images, Id::__opencl_c_images),
    (Id::__opencl_c_pipes, Id::__opencl_c_generic_address_space),
    (Id::__opencl_c_device_enqueue, Id::__opencl_c_generic_address_space),
    (Id::__opencl_c_device_enqueue, Id::__opencl_c_program_scope_global_variables),
    (Id::__opencl_c_fp64, Id::cl_khr_fp64),
    (Id::cl_khr_fp64, Id::__opencl_c_fp64),
    (Id::__opencl_c_3d_image_writes, Id::cl_khr_3d_image_writes),
    (Id::cl_khr_3d_image_writes, Id::__opencl_c_3d_image_writes),
];

/// The extensions and features that one compilation has. Each is also a predefined macro.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extensions {
    version: Version,
    /// What the target and `-cl-ext` ask for, whatever the version.
    requested: u128,
    supported: u128,
    /// Names that `-cl-ext` added, such as those that a vendor's definition file tests.
    others: Vec<String>,
}

fn known_where(test: impl Fn(Version, u8) -> bool) -> u128 {
    KNOWN.iter().rev().fold(0, |bits, &(_, since, targets)| bits << 1 | u128::from(test(since, targets)))
}

impl Extensions {
    /// What `target` supports when no option says otherwise.
    pub fn of(target: &Target, language: Language) -> Self {
        let of_family = |family: u8| known_where(|_, targets| targets & family != 0);
        let requested = match target.arch {
            Arch::Spirv | Arch::Spir | Arch::X86 => u128::MAX,
            Arch::Amdgcn => of_family(GCN),
            Arch::R600 if target.is_evergreen_or_later() => of_family(R600 | EVERGREEN),
            Arch::R600 => of_family(R600),
            Arch::Nvptx => of_family(PTX),
            Arch::Aarch64 => 0,
        };
        let mut extensions = Self { version: language.version, requested, supported: 0, others: Vec::new() };
        extensions.settle();
        extensions
    }

    fn settle(&mut self) {
        let core = set(&[Id::__opencl_c_int64]) | if self.version >= Version::V3_1 { CORE_IN_3_1 } else { 0 };
        self.supported = self.requested & known_where(|since, _| since <= self.version) | core;
        if !self.has(Id::cl_khr_fp64) {
            self.supported &= !DOUBLE_ATOMICS;
        }
    }

    /// Applies one item of `-cl-ext`. The name `all` stands for every one.
    pub fn set(&mut self, name: &str, is_supported: bool) {
        let bits = if name == "all" { u128::MAX } else { id(name).map_or(0, |id| set(&[id])) };
        self.requested = if is_supported { self.requested | bits } else { self.requested & !bits };
        self.others.retain(|other| other != name && (name != "all" || is_supported));
        self.others.extend((bits == 0 && is_supported).then(|| name.to_owned()));
        self.settle();
    }

    /// Each supported feature, with one that it needs and lacks.
    pub fn unmet_dependencies(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let is_unmet =
            |&(feature, needed): &(Id, Id)| self.version >= Version::V3_0 && self.has(feature) && !self.has(needed);
        DEPENDENCIES.into_iter().filter(is_unmet).map(|(one, other)| (KNOWN[one as usize].0, KNOWN[other as usize].0))
    }

    pub fn is_known(name: &str) -> bool {
        id(name).is_some()
    }

    pub fn known() -> impl Iterator<Item = &'static str> {
        KNOWN.iter().map(|&(name, ..)| name)
    }

    /// The first version in which a known name can be supported.
    pub fn since(name: &str) -> Option<Version> {
        id(name).map(|id| KNOWN[id as usize].1)
    }

    /// The version from which an extension needs no pragma, because it is a part of the language, optional or not.
    pub fn core_since(name: &str) -> Option<Version> {
        use Id::*;
        Some(match id(name)? {
            cl_khr_byte_addressable_store
            | cl_khr_global_int32_base_atomics
            | cl_khr_global_int32_extended_atomics
            | cl_khr_local_int32_base_atomics
            | cl_khr_local_int32_extended_atomics => Version::V1_1,
            cl_khr_fp64 => Version::V1_2,
            cl_khr_3d_image_writes | cl_khr_depth_images => Version::V2_0,
            id if CORE_IN_3_1 & set(&[id]) != 0 => Version::V3_1,
            _ => return None,
        })
    }

    #[inline]
    fn has(&self, id: Id) -> bool {
        self.supported >> id as u32 & 1 == 1
    }

    #[inline]
    pub fn supports(&self, name: &str) -> bool {
        id(name).map_or_else(|| self.others.iter().any(|other| other == name), |id| self.has(id))
    }

    pub fn supported(&self) -> impl Iterator<Item = &str> {
        let known = KNOWN.iter().enumerate().filter(|(index, _)| self.supported >> index & 1 == 1);
        known.map(|(_, &(name, ..))| name).chain(self.others.iter().map(String::as_str))
    }
}
