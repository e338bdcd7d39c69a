//! The metadata of a kernel, as SPIR 2.0 defines it.

use std::fmt::Write;

use oxcl_base::AddressSpace;
use oxcl_ir::{AccessMode, ArgInfo, Function, Kernel, Param, ParamFlags, TypeKind};

use super::{Writer, names::quoted};

impl Writer<'_> {
    /// What stands between a kernel's attributes and its body.
    pub(super) fn kernel_metadata(&mut self, function: &Function, kernel: &Kernel) -> String {
        let string = |text: &str| format!("!{}", quoted(text));
        let strings = |of: fn(&ArgInfo) -> String| kernel.args.iter().map(|arg| string(&of(arg))).collect();
        let integers = |numbers: &[u32]| numbers.iter().map(|number| format!("i32 {number}")).collect();
        let spaces: Vec<u32> = function.params.iter().map(|param| self.argument_space(param)).collect();
        let mut lists: Vec<(&str, Vec<String>)> = vec![
            ("kernel_arg_addr_space", integers(&spaces)),
            ("kernel_arg_access_qual", strings(access)),
            ("kernel_arg_type", strings(|arg| arg.type_name.clone())),
            ("kernel_arg_base_type", strings(|arg| arg.base_type_name.clone())),
            ("kernel_arg_type_qual", strings(ArgInfo::qualifiers)),
        ];
        if self.options.kernel_arg_info {
            lists.push(("kernel_arg_name", function.params.iter().map(|param| string(&param.name)).collect()));
        }
        lists.extend(kernel.vec_type_hint.map(|hint| {
            (
                "vec_type_hint",
                vec![format!("{} undef", self.type_names[hint.ty]), format!("i32 {}", u8::from(hint.signed))],
            )
        }));
        lists.extend(kernel.work_group_size_hint.map(|size| ("work_group_size_hint", integers(&size))));
        lists.extend(kernel.required_work_group_size.map(|size| ("reqd_work_group_size", integers(&size))));
        lists.extend(kernel.required_sub_group_size.map(|size| ("intel_reqd_sub_group_size", integers(&[size]))));

        let mut text = String::new();
        for (name, items) in lists {
            _ = write!(text, " !{name} {}", self.tuple(items));
        }
        text
    }

    /// In SPIR's numbering, whatever the target.
    fn argument_space(&self, param: &Param) -> u32 {
        match self.module.types[param.ty] {
            _ if param.flags.contains(ParamFlags::BY_VALUE) => 0,
            TypeKind::Image(_) | TypeKind::Pipe(_) | TypeKind::Pointer { space: AddressSpace::Global, .. } => 1,
            TypeKind::Pointer { space: AddressSpace::Constant, .. } => 2,
            TypeKind::Pointer { space: AddressSpace::Local, .. } => 3,
            TypeKind::Pointer { space: AddressSpace::Generic, .. } => 4,
            _ => 0,
        }
    }
}

fn access(arg: &ArgInfo) -> String {
    let word = match arg.access {
        None => "none",
        Some(AccessMode::ReadOnly) => "read_only",
        Some(AccessMode::WriteOnly) => "write_only",
        Some(AccessMode::ReadWrite) => "read_write",
    };
    word.to_owned()
}
