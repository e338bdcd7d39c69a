//! What this version and target add to the language, worked out once.

use oxcl_base::{AddressSpace, Options, Span, Version};

use crate::Sema;

pub(crate) struct Features {
    pub version: Version,
    pub generic_space: bool,
    pub global_variables: bool,
    pub blocks: bool,
    pub pipes: bool,
    pub images: bool,
    pub read_write_images: bool,
    pub writes_to_3d_images: bool,
    pub double: bool,
}

impl Features {
    pub fn new(options: &Options) -> Self {
        let (version, supports) = (options.language.version, |name| options.extensions.supports(name));
        Self {
            version,
            generic_space: options.has_feature("__opencl_c_generic_address_space"),
            global_variables: options.has_feature("__opencl_c_program_scope_global_variables"),
            blocks: options.has_feature("__opencl_c_device_enqueue") && !options.language.cxx,
            pipes: options.has_feature("__opencl_c_pipes"),
            images: version < Version::V3_0 || supports("__opencl_c_images"),
            read_write_images: options.has_feature("__opencl_c_read_write_images"),
            writes_to_3d_images: version == Version::V2_0 || supports("cl_khr_3d_image_writes"),
            double: supports("cl_khr_fp64"),
        }
    }

    /// Where a pointer points when its declaration does not say.
    pub fn default_pointee_space(&self) -> AddressSpace {
        if self.generic_space { AddressSpace::Generic } else { AddressSpace::Private }
    }
}

impl Sema<'_, '_> {
    /// Reports the use of something that came with 2.0 and is optional from 3.0 on.
    pub(crate) fn missing_feature(&mut self, span: Span, what: &str, feature: &str) {
        let language = self.session.options.language;
        let help = if language.version < Version::V2_0 {
            "compile with -cl-std=CL2.0, or with -cl-std=CL3.0 for a device that has this feature".to_owned()
        } else {
            format!("if the device has it, pass -cl-ext=+{feature}")
        };
        error!(self, span, "{what} needs OpenCL C 2.0 or the {feature} feature, which {language} lacks here")
            .help(help);
    }

    /// Checks that values of type `half` may be used here. `what` is the use, such as "loading a value of".
    pub(crate) fn require_half(&mut self, span: Span, what: &str, ty: oxcl_ast::QualType) -> bool {
        if self.pragmas.is_enabled("cl_khr_fp16") {
            return true;
        }
        let help = if self.session.options.extensions.supports("cl_khr_fp16") {
            "add '#pragma OPENCL EXTENSION cl_khr_fp16 : enable', or use vload_half and vstore_half"
        } else {
            "the target lacks cl_khr_fp16: use vload_half and vstore_half"
        };
        error!(self, span, "{what} type {} is not allowed", ty.unqualified()).help(help);
        false
    }

    /// Whether literals and promotions give `double`. Before 1.2 that takes the pragma.
    pub(crate) fn double_is_default(&self) -> bool {
        self.features.double && (self.features.version >= Version::V1_2 || self.pragmas.is_enabled("cl_khr_fp64"))
    }
}
