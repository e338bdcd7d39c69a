//! The macros that describe the language, the options and the target.
//!
//! None is defined until its name is met. Then the lists below are walked, which only the few names that look
//! reserved ever cause.

use oxcl_base::{Arch, Options, Target, Version};

pub(crate) fn value(options: &Options, name: &[u8]) -> Option<String> {
    let name = str::from_utf8(name).ok()?;
    if options.extensions.supports(name) {
        return Some("1".to_owned());
    }
    // `long double` is `double`.
    if let Some(property) = name.strip_prefix("__LDBL_") {
        return value(options, format!("__DBL_{property}").as_bytes());
    }
    let mut found = None;
    if name.starts_with('_') || name.starts_with("CL_VERSION_") || name.starts_with("FP_FAST_") {
        for_each(options, &mut |known, value| {
            if known == name {
                found = Some(value.to_owned());
            }
        });
    }
    found
}

pub(crate) fn names(options: &Options, mut visit: impl FnMut(&str)) {
    options.extensions.supported().for_each(&mut visit);
    for_each(options, &mut |name, _| visit(name));
}

fn for_each(options: &Options, define: &mut impl FnMut(&str, &str)) {
    for (name, value) in CONSTANT {
        define(name, value);
    }
    language(options, define);
    sizes(&options.target, define);
    machine(&options.target, define);
}

/// oxcl answers to clang's name too: sources test it before they use the extensions that both have.
#[rustfmt::skip]
const CONSTANT: &[(&str, &str)] = &[
    ("__oxcl__", "1"),
    ("__oxcl_major__", env!("CARGO_PKG_VERSION_MAJOR")),
    ("__oxcl_minor__", env!("CARGO_PKG_VERSION_MINOR")),
    ("__oxcl_patchlevel__", env!("CARGO_PKG_VERSION_PATCH")),
    ("__VERSION__", concat!("\"oxcl ", env!("CARGO_PKG_VERSION"), "\"")),
    ("__clang__", "1"), ("__clang_major__", "22"), ("__clang_minor__", "1"), ("__clang_patchlevel__", "0"),
    ("__clang_version__", "\"22.1.0\""),
    ("__GNUC__", "4"), ("__GNUC_MINOR__", "2"), ("__GNUC_PATCHLEVEL__", "1"),
    ("__STDC__", "1"), ("__STDC_HOSTED__", "1"), ("__STRICT_ANSI__", "1"), ("__GNUC_STDC_INLINE__", "1"),
    ("CL_VERSION_1_0", "100"), ("CL_VERSION_1_1", "110"), ("CL_VERSION_1_2", "120"),
    ("CL_VERSION_2_0", "200"), ("CL_VERSION_3_0", "300"),

    ("__ENDIAN_LITTLE__", "1"), ("__LITTLE_ENDIAN__", "1"), ("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__"),
    ("__ORDER_LITTLE_ENDIAN__", "1234"), ("__ORDER_BIG_ENDIAN__", "4321"), ("__ORDER_PDP_ENDIAN__", "3412"),

    ("__ATOMIC_RELAXED", "0"), ("__ATOMIC_CONSUME", "1"), ("__ATOMIC_ACQUIRE", "2"), ("__ATOMIC_RELEASE", "3"),
    ("__ATOMIC_ACQ_REL", "4"), ("__ATOMIC_SEQ_CST", "5"),
    ("__OPENCL_MEMORY_SCOPE_WORK_ITEM", "0"), ("__OPENCL_MEMORY_SCOPE_WORK_GROUP", "1"),
    ("__OPENCL_MEMORY_SCOPE_DEVICE", "2"), ("__OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES", "3"),
    ("__OPENCL_MEMORY_SCOPE_SUB_GROUP", "4"),
    ("__MEMORY_SCOPE_SYSTEM", "0"), ("__MEMORY_SCOPE_DEVICE", "1"), ("__MEMORY_SCOPE_WRKGRP", "2"),
    ("__MEMORY_SCOPE_WVFRNT", "3"), ("__MEMORY_SCOPE_SINGLE", "4"),

    ("__CHAR_BIT__", "8"), ("__SCHAR_MAX__", "127"), ("__SHRT_MAX__", "32767"), ("__INT_MAX__", "2147483647"),
    ("__LONG_MAX__", "9223372036854775807L"), ("__LONG_LONG_MAX__", "9223372036854775807LL"),
    ("__INTMAX_MAX__", "9223372036854775807L"), ("__UINTMAX_MAX__", "18446744073709551615UL"),
    ("__INTMAX_TYPE__", "long int"), ("__UINTMAX_TYPE__", "long unsigned int"),
    ("__SHRT_WIDTH__", "16"), ("__INT_WIDTH__", "32"), ("__LONG_WIDTH__", "64"),
    ("__SIZEOF_SHORT__", "2"), ("__SIZEOF_INT__", "4"), ("__SIZEOF_LONG__", "8"), ("__SIZEOF_LONG_LONG__", "8"),
    ("__SIZEOF_FLOAT__", "4"), ("__SIZEOF_DOUBLE__", "8"),
    ("__INT8_TYPE__", "signed char"), ("__INT16_TYPE__", "short"), ("__INT32_TYPE__", "int"),
    ("__INT64_TYPE__", "long int"),
    ("__UINT8_TYPE__", "unsigned char"), ("__UINT16_TYPE__", "unsigned short"), ("__UINT32_TYPE__", "unsigned int"),
    ("__UINT64_TYPE__", "long unsigned int"),
    ("__INT8_MAX__", "127"), ("__INT16_MAX__", "32767"), ("__INT32_MAX__", "2147483647"),
    ("__INT64_MAX__", "9223372036854775807L"),
    ("__UINT8_MAX__", "255"), ("__UINT16_MAX__", "65535"), ("__UINT32_MAX__", "4294967295U"),
    ("__UINT64_MAX__", "18446744073709551615UL"),

    ("__FLT_RADIX__", "2"), ("__FLT_MANT_DIG__", "24"), ("__FLT_DIG__", "6"), ("__FLT_DECIMAL_DIG__", "9"),
    ("__FLT_MIN_EXP__", "(-125)"), ("__FLT_MAX_EXP__", "128"),
    ("__FLT_MIN_10_EXP__", "(-37)"), ("__FLT_MAX_10_EXP__", "38"),
    ("__FLT_MIN__", "1.17549435e-38F"), ("__FLT_MAX__", "3.40282347e+38F"),
    ("__FLT_EPSILON__", "1.19209290e-7F"), ("__FLT_DENORM_MIN__", "1.40129846e-45F"),
    ("__FLT_HAS_DENORM__", "1"), ("__FLT_HAS_INFINITY__", "1"), ("__FLT_HAS_QUIET_NAN__", "1"),
    ("__DBL_HAS_DENORM__", "1"), ("__DBL_HAS_INFINITY__", "1"), ("__DBL_HAS_QUIET_NAN__", "1"),
    ("__DBL_MANT_DIG__", "53"), ("__DBL_DIG__", "15"), ("__DBL_DECIMAL_DIG__", "17"),
    ("__DBL_MIN_EXP__", "(-1021)"), ("__DBL_MAX_EXP__", "1024"),
    ("__DBL_MIN_10_EXP__", "(-307)"), ("__DBL_MAX_10_EXP__", "308"),
    ("__DBL_MIN__", "2.2250738585072014e-308"), ("__DBL_MAX__", "1.7976931348623157e+308"),
    ("__DBL_EPSILON__", "2.2204460492503131e-16"), ("__DBL_DENORM_MIN__", "4.9406564584124654e-324"),
];

/// With the feature-test macros of C++17, for the features that oxcl has.
#[rustfmt::skip]
const CXX: &[(&str, &str)] = &[
    ("__cplusplus", "201703L"), ("__GNUG__", "4"), ("__GXX_EXPERIMENTAL_CXX0X__", "1"), ("__GXX_WEAK__", "1"),
    ("__CHAR16_TYPE__", "unsigned short"), ("__CHAR32_TYPE__", "unsigned int"), ("__WCHAR_TYPE__", "int"),
    ("__cpp_aggregate_bases", "201603L"), ("__cpp_aggregate_nsdmi", "201304L"), ("__cpp_alias_templates", "200704L"),
    ("__cpp_attributes", "200809L"), ("__cpp_binary_literals", "201304L"), ("__cpp_capture_star_this", "201603L"),
    ("__cpp_constexpr", "201603L"), ("__cpp_decltype", "200707L"), ("__cpp_decltype_auto", "201304L"),
    ("__cpp_deduction_guides", "201703L"), ("__cpp_delegating_constructors", "200604L"),
    ("__cpp_digit_separators", "201309L"), ("__cpp_enumerator_attributes", "201411L"),
    ("__cpp_fold_expressions", "201603L"), ("__cpp_generic_lambdas", "201304L"),
    ("__cpp_guaranteed_copy_elision", "201606L"), ("__cpp_hex_float", "201603L"), ("__cpp_if_constexpr", "201606L"),
    ("__cpp_inheriting_constructors", "201511L"), ("__cpp_init_captures", "201304L"),
    ("__cpp_initializer_lists", "200806L"), ("__cpp_inline_variables", "201606L"), ("__cpp_lambdas", "200907L"),
    ("__cpp_namespace_attributes", "201411L"), ("__cpp_nested_namespace_definitions", "201411L"),
    ("__cpp_nontype_template_parameter_auto", "201606L"), ("__cpp_nsdmi", "200809L"),
    ("__cpp_range_based_for", "201603L"), ("__cpp_ref_qualifiers", "200710L"),
    ("__cpp_return_type_deduction", "201304L"), ("__cpp_rvalue_references", "200610L"),
    ("__cpp_static_assert", "201411L"), ("__cpp_structured_bindings", "201606L"),
    ("__cpp_template_template_args", "201611L"), ("__cpp_unicode_characters", "200704L"),
    ("__cpp_user_defined_literals", "200809L"), ("__cpp_variable_templates", "201304L"),
    ("__cpp_variadic_templates", "200704L"), ("__cpp_variadic_using", "201611L"),
];

fn language(options: &Options, define: &mut impl FnMut(&str, &str)) {
    let version = options.language.version;
    let number = match version {
        Version::V1_0 => "100",
        Version::V1_1 => "110",
        Version::V1_2 => "120",
        Version::V2_0 => "200",
        Version::V3_0 => "300",
        Version::V3_1 => "310",
    };
    if options.language.cxx {
        CXX.iter().for_each(|(name, value)| define(name, value));
        define("__OPENCL_CPP_VERSION__", if version == Version::V2_0 { "100" } else { "202100" });
        define("__CL_CPP_VERSION_1_0__", "100");
        define("__CL_CPP_VERSION_2021__", "202100");
    } else {
        define("__STDC_VERSION__", "199901L");
        define("__OPENCL_C_VERSION__", number);
    }
    if version >= Version::V3_1 {
        define("CL_VERSION_3_1", "310");
    }
    if options.standard_types {
        // The device's version. With no device at hand, it is the least that runs this language.
        define("__OPENCL_VERSION__", number);
        if !options.extensions.supports("__opencl_c_generic_address_space") {
            define("__opencl_c_named_address_space_builtins", "1");
        }
    }
    if !options.language.cxx && options.has_feature("__opencl_c_device_enqueue") {
        define("__BLOCKS__", "1");
    }
    if options.math.fast_relaxed_math {
        define("__FAST_RELAXED_MATH__", "1");
        define("__FAST_MATH__", "1");
    }
    define("__FINITE_MATH_ONLY__", if options.math.finite_math_only { "1" } else { "0" });
    define(if options.opt_level == 0 { "__NO_INLINE__" } else { "__OPTIMIZE__" }, "1");
}

fn sizes(target: &Target, define: &mut impl FnMut(&str, &str)) {
    let mut each = |names: &[&str], narrow, wide| {
        names.iter().for_each(|name| define(name, if target.address_bits == 64 { wide } else { narrow }));
    };
    each(&["__SIZEOF_POINTER__", "__SIZEOF_SIZE_T__", "__SIZEOF_PTRDIFF_T__"], "4", "8");
    each(&["__POINTER_WIDTH__", "__SIZE_WIDTH__", "__PTRDIFF_WIDTH__"], "32", "64");
    each(&["__INTPTR_WIDTH__", "__UINTPTR_WIDTH__"], "32", "64");
    each(&["__SIZE_TYPE__", "__UINTPTR_TYPE__"], "unsigned int", "long unsigned int");
    each(&["__PTRDIFF_TYPE__", "__INTPTR_TYPE__"], "int", "long int");
    each(&["__SIZE_MAX__", "__UINTPTR_MAX__"], "4294967295U", "18446744073709551615UL");
    each(&["__PTRDIFF_MAX__", "__INTPTR_MAX__"], "2147483647", "9223372036854775807L");
}

fn machine(target: &Target, define: &mut impl FnMut(&str, &str)) {
    let is_wide = target.address_bits == 64;
    let architecture: &[&str] = match (target.arch, is_wide) {
        (Arch::Spirv, false) => &["__SPIRV", "__SPIRV__", "__SPIRV32", "__SPIRV32__", "__IMAGE_SUPPORT__"],
        (Arch::Spirv, true) => &["__SPIRV", "__SPIRV__", "__SPIRV64", "__SPIRV64__", "__IMAGE_SUPPORT__"],
        (Arch::Spir, false) => &["__SPIR", "__SPIR__", "__SPIR32", "__SPIR32__", "__IMAGE_SUPPORT__"],
        (Arch::Spir, true) => &["__SPIR", "__SPIR__", "__SPIR64", "__SPIR64__", "__IMAGE_SUPPORT__"],
        (Arch::Amdgcn, _) => {
            &["__AMD__", "__AMDGPU__", "__AMDGCN__", "__HAS_FMAF__", "__HAS_LDEXPF__", "__HAS_FP64__", "FP_FAST_FMA"]
        }
        (Arch::R600, _) => &["__AMD__", "__AMDGPU__", "__R600__"],
        (Arch::Nvptx, _) => &["__PTX__", "__NVPTX__"],
        (Arch::X86, false) => &["__i386", "__i386__"],
        (Arch::X86, true) => &["__x86_64", "__x86_64__", "__amd64", "__amd64__"],
        (Arch::Aarch64, _) => &["__aarch64__", "__AARCH64EL__"],
    };
    let system: &[&str] = match target.system() {
        "linux" => &["__linux", "__linux__", "__gnu_linux__", "__unix", "__unix__"],
        "windows" if target.environment() == "cygnus" => &["__CYGWIN__"],
        _ if target.is_windows() && is_wide => &["_WIN32", "_WIN64"],
        _ if target.is_windows() => &["_WIN32"],
        _ if target.triple.contains("-apple-") => &["__APPLE__"],
        _ => &[],
    };
    let model: &[&str] = if is_wide { &["_LP64", "__LP64__"] } else { &[] };
    architecture.iter().chain(system).chain(model).for_each(|name| define(name, "1"));

    let (Some(cpu), Some(processor), Arch::Amdgcn | Arch::R600) = (&target.cpu, target.processor(), target.arch) else {
        return;
    };
    define(&format!("__{}__", processor.replace('-', "_")), "1");
    if target.arch == Arch::Amdgcn {
        define("__amdgcn_processor__", &format!("\"{processor}\""));
        define("__amdgcn_target_id__", &format!("\"{cpu}\""));
        for (name, sign) in cpu.split(':').skip(1).filter_map(|it| it.split_at_checked(it.len().checked_sub(1)?)) {
            define(&format!("__amdgcn_feature_{name}__"), if sign == "+" { "1" } else { "0" });
        }
        // OpenCL C, "Preprocessor Directives and Macros". Clang leaves this one to the driver.
        if !["gfx94", "gfx95", "gfx9-4", "gfx125"].iter().any(|imageless| processor.starts_with(imageless)) {
            define("__IMAGE_SUPPORT__", "1");
        }
        // The family is `gfx9` in both `gfx90a` and `gfx9-generic`.
        let plain = || processor.get(..processor.len().checked_sub(2)?);
        let family = processor.split_once('-').map(|(family, _)| family).or_else(plain);
        if let Some(number) = family.and_then(|family| family.strip_prefix("gfx")) {
            define(&format!("__GFX{number}__"), "1");
            let is_old = matches!(number, "6" | "7" | "8");
            if !is_old || matches!(processor, "gfx600" | "gfx701" | "gfx702" | "gfx801") {
                define("FP_FAST_FMAF", "1");
            }
            let cumode = target.features.iter().rfind(|it| it.ends_with("cumode")).map(|it| it.starts_with('+'));
            define("__AMDGCN_CUMODE__", if is_old || number == "9" || cumode == Some(true) { "1" } else { "0" });
        }
    }
}
