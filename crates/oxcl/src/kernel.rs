//! The kernels of a source, as the host must call them.

use oxcl_ast::{Function, FunctionFlags, KernelAttribute, Opaque, TypeKind, Unit, Var};
use oxcl_base::{AddressSpace, Names};

/// A kernel that a source defines.
///
/// ```
/// use oxcl::ParameterKind;
///
/// let compiler = oxcl::Compiler::new(["-fsyntax-only"])?;
/// let compilation = compiler.compile("scale.cl", "kernel void scale(global float *data, float2 by) {}");
/// let [kernel] = compilation.kernels() else { panic!("{compilation}") };
/// assert_eq!(kernel.name, "scale");
/// assert_eq!(kernel.parameters[0].type_name, "global float *");
/// assert_eq!(kernel.parameters[1].kind, ParameterKind::Value { size: 8 });
/// # Ok::<(), oxcl::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// As it is declared.
    pub name: String,
    /// In order.
    pub parameters: Vec<Parameter>,
    /// From the `reqd_work_group_size` attribute.
    pub required_work_group_size: Option<[u32; 3]>,
}

/// A parameter of a [`Kernel`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Empty if it has none.
    pub name: String,
    /// Its type as source text, with the source's typedefs, such as `const global real *`.
    pub type_name: String,
    /// What to pass for it.
    pub kind: ParameterKind,
}

/// What the host passes for a [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A scalar, a vector, a struct or a union.
    Value {
        /// In bytes, on the target.
        size: u64,
    },
    /// A buffer, through a `global` pointer.
    Global,
    /// A buffer, through a `constant` pointer.
    Constant,
    /// The size of some `local` memory.
    Local,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
    /// A pipe.
    Pipe,
    /// A queue on the device.
    Queue,
}

pub(crate) fn kernels(unit: &Unit, names: &Names) -> Vec<Kernel> {
    let describe = |function: &Function| Kernel {
        name: names.text(function.name).into_owned(),
        parameters: unit[function.params].iter().map(|&id| parameter(unit, names, &unit[id])).collect(),
        required_work_group_size: function.attributes.iter().find_map(|attribute| match *attribute {
            KernelAttribute::RequiredWorkGroupSize(size) => Some(size),
            _ => None,
        }),
    };
    let is_defined_kernel =
        |function: &&Function| function.flags.contains(FunctionFlags::KERNEL | FunctionFlags::DEFINED);
    unit.functions.iter().filter(is_defined_kernel).map(describe).collect()
}

fn parameter(unit: &Unit, names: &Names, var: &Var) -> Parameter {
    let kind = match unit.types.kind(var.ty) {
        TypeKind::Pointer(target) | TypeKind::Reference(target, _) => match target.space() {
            Some(AddressSpace::Constant) => ParameterKind::Constant,
            Some(AddressSpace::Local) => ParameterKind::Local,
            _ => ParameterKind::Global,
        },
        TypeKind::Image(_) => ParameterKind::Image,
        TypeKind::Pipe(..) => ParameterKind::Pipe,
        TypeKind::Opaque(Opaque::Sampler) => ParameterKind::Sampler,
        TypeKind::Opaque(Opaque::Queue) => ParameterKind::Queue,
        _ => ParameterKind::Value { size: unit.types.size(var.ty) },
    };
    Parameter {
        name: names.text(var.name).into_owned(),
        type_name: unit.types.display(var.ty.unqualified(), names),
        kind,
    }
}
