//! The head of a function: linkage, calling convention, and the attributes of it and of its parameters.

use std::fmt::Write;

use oxcl_base::{AddressSpace, Arch, MathOptions};
use oxcl_ir::{FuncId, Function, FunctionFlags, Linkage, Param, ParamFlags};

use super::{Writer, names::quoted};

const FLAGS: [(FunctionFlags, &str); 7] = [
    (FunctionFlags::ALWAYS_INLINE, "alwaysinline"),
    (FunctionFlags::CONVERGENT, "convergent"),
    (FunctionFlags::INLINE, "inlinehint"),
    (FunctionFlags::NO_DUPLICATE, "noduplicate"),
    (FunctionFlags::NO_INLINE, "noinline"),
    (FunctionFlags::NO_RETURN, "noreturn"),
    (FunctionFlags::NO_OPTIMIZE, "optnone"),
];

/// LLVM knows all about its own functions.
fn is_llvm_intrinsic(function: &Function) -> bool {
    function.name.starts_with("llvm.")
}

/// The attributes that every function of a compilation has, the device libraries' included.
pub(crate) fn common(options: &oxcl_base::Options) -> Vec<(&'static str, String)> {
    let (target, math): (_, MathOptions) = (&options.target, options.math);
    let switches = [
        ("less-precise-fpmad", math.mad_enable),
        ("no-infs-fp-math", math.finite_math_only),
        ("no-nans-fp-math", math.finite_math_only),
        ("no-signed-zeros-fp-math", math.no_signed_zeros),
        ("no-trapping-math", true),
    ];
    let mut attributes: Vec<_> = switches.into_iter().filter(|it| it.1).map(|it| (it.0, "true".to_owned())).collect();
    if super::flushes_float_subnormals(target, math) {
        attributes.push(("denormal-fp-math-f32", "preserve-sign,preserve-sign".to_owned()));
    }
    attributes.extend(target.processor().map(|cpu| ("target-cpu", cpu.to_owned())));
    attributes
}

impl Writer<'_> {
    pub(super) fn visibility(&self, is_kernel: bool, is_defined: bool) -> &'static str {
        match self.target.arch {
            // A code object offers its kernels and nothing else, and has no table to reach other symbols through.
            Arch::Amdgcn if is_kernel => "protected ",
            Arch::Amdgcn => "hidden ",
            Arch::X86 | Arch::Aarch64 if !is_defined => "",
            _ => "dso_local ",
        }
    }

    pub(super) fn convention(&self, is_kernel: bool) -> &'static str {
        match (self.target.arch, is_kernel) {
            (Arch::Amdgcn | Arch::R600, true) => "amdgpu_kernel ",
            (Arch::Nvptx, true) => "ptx_kernel ",
            (Arch::X86 | Arch::Aarch64, true) if self.style.is_for_back_end => "",
            (_, true) => "spir_kernel ",
            (Arch::Spir, false) => "spir_func ",
            (_, false) => "",
        }
    }

    /// What both a call and a declaration have before the name: `spir_func signext i8`.
    pub(super) fn callee_result(&self, function: &Function) -> String {
        let ty = &self.type_names[function.result];
        if is_llvm_intrinsic(function) {
            return ty.clone();
        }
        let extension = extension(function.result_flags);
        format!(
            "{}{extension}{}{ty}",
            self.convention(function.kernel.is_some()),
            if extension.is_empty() { "" } else { " " }
        )
    }

    /// The read-only memory in which a parameter arrives, if the function must make its own copy.
    pub(super) fn borrowed_from(&self, function: &Function, param: &Param) -> Option<u8> {
        let space = if function.kernel.is_some() { AddressSpace::Constant } else { AddressSpace::Private };
        (self.is_amdgpu() && param.flags.contains(ParamFlags::BY_VALUE)).then(|| self.target.space_number(space))
    }

    /// A parameter's type and attributes.
    pub(super) fn parameter(&self, function: &Function, param: &Param) -> String {
        let mut text = self.type_names[param.ty].clone();
        if is_llvm_intrinsic(function) {
            return text;
        }
        let pointee = self.module.types.as_pointer(param.ty).map_or("", |(pointee, _)| &self.type_names[pointee]);
        if let Some(space) = self.borrowed_from(function, param) {
            text = format!("ptr addrspace({space}) byref({pointee})");
        } else if param.flags.contains(ParamFlags::BY_VALUE) {
            _ = write!(text, " byval({pointee})");
        } else if param.flags.contains(ParamFlags::STRUCT_RETURN) {
            _ = write!(text, " sret({pointee})");
        }
        let words = [
            if param.flags.contains(ParamFlags::NO_ALIAS) { "noalias" } else { "" },
            if param.flags.contains(ParamFlags::READ_ONLY) { "readonly" } else { "" },
            if function.kernel.is_some() && !self.is_sealed(param.ty) { "noundef" } else { "" },
            extension(param.flags),
        ];
        words.iter().filter(|word| !word.is_empty()).for_each(|word| text.extend([" ", word]));
        // Other compilers' callers promise no alignment for a copy that they pass.
        let is_aligned =
            function.kernel.is_some() || param.flags.intersects(ParamFlags::BY_VALUE | ParamFlags::STRUCT_RETURN);
        param.align.filter(|_| is_aligned).inspect(|align| _ = write!(text, " align {}", align.bytes()));
        text
    }

    /// From `define` or `declare` to the attribute group. A declaration has no `names`.
    pub(super) fn head(&mut self, id: FuncId, names: Option<&[String]>, cannot_recurse: bool) -> String {
        let function = &self.module.functions[id];
        let is_defined = names.is_some();
        let visibility = self.visibility(function.kernel.is_some(), is_defined);
        let linkage = match function.linkage {
            _ if is_llvm_intrinsic(function) => String::new(),
            Linkage::LinkOnce if is_defined && function.flags.contains(FunctionFlags::LIBRARY) => {
                "internal ".to_owned()
            }
            Linkage::Internal => "internal ".to_owned(),
            _ if function.flags.contains(FunctionFlags::WEAK) => {
                format!("{} {visibility}", if is_defined { "weak" } else { "extern_weak" })
            }
            Linkage::LinkOnce if is_defined => format!("linkonce_odr {visibility}"),
            _ => visibility.to_owned(),
        };
        let params = function.params.iter().enumerate().map(|(index, param)| match names {
            Some(names) => format!("{} {}", self.parameter(function, param), names[index]),
            None => self.parameter(function, param),
        });
        let (keyword, params) = (if is_defined { "define" } else { "declare" }, params.collect::<Vec<_>>().join(", "));
        let head =
            format!("{keyword} {linkage}{} {}({params})", self.callee_result(function), self.symbols.functions[id]);
        if is_llvm_intrinsic(function) {
            return head;
        }
        let attributes = self.function_attributes(function, is_defined && cannot_recurse);
        format!("{head} #{}", self.attribute_groups.number(attributes))
    }

    fn function_attributes(&self, function: &Function, cannot_recurse: bool) -> String {
        let mut flags = function.flags;
        if flags.contains(FunctionFlags::LIBRARY) {
            flags.remove(FunctionFlags::NO_INLINE);
        }
        let mut text = String::new();
        FLAGS.iter().filter(|it| flags.contains(it.0)).for_each(|it| text.extend([" ", it.1]));
        text += if cannot_recurse { " norecurse nounwind" } else { " nounwind" };
        if flags.contains(FunctionFlags::CONST) {
            text += " readnone willreturn";
        } else if flags.contains(FunctionFlags::PURE) {
            text += " readonly willreturn";
        }

        let mut keyed = common(self.options);
        let mut features = super::features(self.target);
        for (key, value) in &function.target_attributes {
            match key.as_str() {
                "target" => apply_target_attribute(value, &mut keyed, &mut features),
                _ => _ = write!(text, " {}={}", quoted(key), quoted(value)),
            }
        }
        keyed.extend((!features.is_empty()).then(|| ("target-features", features.join(","))));
        if let Some(kernel) = &function.kernel {
            const FLAT_SIZE: &str = "amdgpu-flat-work-group-size";
            // ROCm runs a kernel of this kind when it loads the code object.
            keyed.extend((self.is_amdgpu() && function.is_startup()).then(|| ("device-init", String::new())));
            keyed.push(("uniform-work-group-size", kernel.uniform_work_group_size.to_string()));
            if self.is_amdgpu() && function.target_attributes.iter().all(|(key, _)| key != FLAT_SIZE) {
                let size =
                    kernel.required_work_group_size.map(|size| size.iter().fold(1_u32, |a, &b| a.saturating_mul(b)));
                // ROCm's OpenCL runtime offers groups of up to 256.
                keyed.push((FLAT_SIZE, size.map_or("1,256".to_owned(), |size| format!("{size},{size}"))));
            }
        }
        keyed.iter().for_each(|(key, value)| _ = write!(text, " \"{key}\"={}", quoted(value)));
        text
    }
}

/// `__attribute__((target("arch=NAME,feature,no-feature")))`.
fn apply_target_attribute(value: &str, keyed: &mut Vec<(&str, String)>, features: &mut Vec<String>) {
    for item in value.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        match (item.split_once('='), item.strip_prefix("no-")) {
            (Some(("arch", cpu)), _) => {
                keyed.retain(|&(key, _)| key != "target-cpu");
                keyed.push(("target-cpu", cpu.to_owned()));
            }
            (Some(_), _) => {}
            (None, Some(feature)) => features.push(format!("-{feature}")),
            (None, None) => features.push(format!("+{item}")),
        }
    }
}

fn extension(flags: ParamFlags) -> &'static str {
    match () {
        _ if flags.contains(ParamFlags::SIGN_EXTEND) => "signext",
        _ if flags.contains(ParamFlags::ZERO_EXTEND) => "zeroext",
        _ => "",
    }
}
