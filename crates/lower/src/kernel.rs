//! What drivers learn about a kernel: its arguments and its attributes.

use oxcl_ast::{FunctionId, KernelAttribute, QualType, TypeKind};
use oxcl_base::{AddressSpace, Arch};
use oxcl_ir::{ArgInfo, Kernel, Module, VecTypeHint};

use crate::{context::Context, types::access_mode};

impl Context<'_> {
    pub fn kernel_info(&mut self, module: &mut Module, id: FunctionId) -> Kernel {
        let unit = self.unit;
        let mut kernel = Kernel {
            args: unit[unit[id].params].iter().map(|&param| self.arg_info(unit[param].ty)).collect(),
            uniform_work_group_size: self.session.options.uniform_work_group_size,
            ..Kernel::default()
        };
        for attribute in &unit[id].attributes {
            match *attribute {
                KernelAttribute::RequiredWorkGroupSize(size) => kernel.required_work_group_size = Some(size),
                KernelAttribute::WorkGroupSizeHint(size) => kernel.work_group_size_hint = Some(size),
                KernelAttribute::RequiredSubGroupSize(size) => kernel.required_sub_group_size = Some(size),
                KernelAttribute::VecTypeHint(ty) => {
                    let signed = unit.types.lanes(ty).is_some_and(|(element, _)| element.is_signed_integer());
                    kernel.vec_type_hint = Some(VecTypeHint { ty: self.memory_type(module, ty), signed });
                }
                _ => {}
            }
        }
        kernel
    }

    /// As `clGetKernelArgInfo` has it: qualifiers are those of what a pointer points to, and stand apart from the name.
    fn arg_info(&self, ty: QualType) -> ArgInfo {
        let types = &self.unit.types;
        let mut info = ArgInfo::default();
        match types.kind(ty) {
            TypeKind::Pointer(pointee) | TypeKind::Reference(pointee, _) => {
                info.is_const = pointee.is_const() || pointee.space() == Some(AddressSpace::Constant);
                (info.is_volatile, info.is_restrict) = (pointee.is_volatile(), ty.is_restrict());
            }
            TypeKind::Image(image) => info.access = Some(access_mode(image.access)),
            TypeKind::Pipe(_, access) => (info.access, info.is_pipe) = (Some(access_mode(access)), true),
            _ => {}
        }
        info.type_name = self.arg_type_name(ty);
        info.base_type_name = self.arg_type_name(types.canonical(ty));
        info
    }

    fn arg_type_name(&self, ty: QualType) -> String {
        let types = &self.unit.types;
        match (types.kind(ty), types.alias(ty)) {
            (TypeKind::Pointer(pointee), _) => self.arg_type_name(pointee) + "*",
            (TypeKind::Reference(referent, _), _) => self.arg_type_name(referent) + "&",
            (TypeKind::Pipe(packet, _), _) => self.arg_type_name(packet),
            (_, Some(alias)) => self.text(alias.name),
            (TypeKind::Image(image), None) => image.type_name(),
            (_, None) => types.display(ty.unqualified(), &self.session.names),
        }
    }

    /// The attributes that only LLVM's back ends read, under their names there.
    pub fn target_attributes(&self, id: FunctionId, is_entry: bool) -> Vec<(String, String)> {
        let has_amdgpu_entry = is_entry && matches!(self.session.options.target.arch, Arch::Amdgcn | Arch::R600);
        let lower = |attribute: &KernelAttribute| {
            let (key, value) = match *attribute {
                KernelAttribute::Target(features) => ("target", self.text(features)),
                _ if !has_amdgpu_entry => return None,
                // Zero asks for the default.
                KernelAttribute::AmdgpuFlatWorkGroupSize(min @ 1.., max) => {
                    ("amdgpu-flat-work-group-size", format!("{min},{max}"))
                }
                KernelAttribute::AmdgpuWavesPerEu(min @ 1.., Some(max @ 1..)) => {
                    ("amdgpu-waves-per-eu", format!("{min},{max}"))
                }
                KernelAttribute::AmdgpuWavesPerEu(min @ 1.., _) => ("amdgpu-waves-per-eu", min.to_string()),
                KernelAttribute::AmdgpuNumSgpr(count @ 1..) => ("amdgpu-num-sgpr", count.to_string()),
                KernelAttribute::AmdgpuNumVgpr(count @ 1..) => ("amdgpu-num-vgpr", count.to_string()),
                KernelAttribute::AmdgpuMaxNumWorkGroups([x, y, z]) => {
                    ("amdgpu-max-num-workgroups", format!("{x},{y},{z}"))
                }
                _ => return None,
            };
            Some((key.to_owned(), value))
        };
        self.unit[id].attributes.iter().filter_map(lower).collect()
    }
}
