//! Calling conventions: how each target wants a result and the parameters to look in the IR.
//!
//! LLVM leaves this half of a convention to the front end, and it needs the source's types: the IR no longer knows
//! the members of a union. The answers match clang's, so that its libraries can be called.

mod aarch64;
mod amdgpu;
mod x86_64;

use oxcl_ast::{QualType, TypeKind};
use oxcl_base::Arch;
use oxcl_ir::{Align, Module, Type};
use smallvec::SmallVec;

use crate::context::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    /// `void`, or a struct with nothing in it.
    Ignored,
    /// As the value that it is.
    Direct,
    /// Its bytes, as one value of this type.
    As(Type),
    /// Its bytes as this struct. A parameter becomes one parameter for each field.
    Fields(Type),
    /// By address, and the call makes the callee's copy.
    ByValue(Align),
    /// By the address of a copy that the caller makes, or of room for the result.
    Indirect(Align),
}

impl Passing {
    pub fn is_in_memory(self) -> bool {
        matches!(self, Self::ByValue(_) | Self::Indirect(_))
    }
}

pub(crate) fn classify(
    cx: &mut Context,
    module: &mut Module,
    result: QualType,
    params: &[QualType],
    is_entry: bool,
) -> (Passing, SmallVec<[Passing; 8]>) {
    let target = &cx.session.options.target;
    let convention = match target.arch {
        Arch::Amdgcn | Arch::R600 if is_entry => Convention::AmdgpuKernel,
        // A driver sets a kernel's arguments one by one, so none is split or changes its type.
        _ if is_entry => Convention::Spir,
        Arch::Amdgcn | Arch::R600 => Convention::Amdgpu,
        Arch::Nvptx => Convention::Nvptx,
        Arch::X86 if target.address_bits == 64 && target.is_windows() => Convention::Windows,
        Arch::X86 if target.address_bits == 64 => Convention::SystemV,
        Arch::Aarch64 => Convention::Aarch64,
        Arch::Spirv | Arch::Spir | Arch::X86 => Convention::Spir,
    };
    let mut classifier = Classifier { cx, module, convention, integer_registers: 0, vector_registers: 0 };
    let is_void = classifier.cx.unit.types.is_void(result);
    let result = if is_void { Passing::Ignored } else { classifier.classify(result, true) };
    classifier.integer_registers = u32::from(result.is_in_memory() && convention == Convention::SystemV);
    classifier.vector_registers = 0;
    (result, params.iter().map(|&param| classifier.classify(param, false)).collect())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    Spir,
    Amdgpu,
    AmdgpuKernel,
    Nvptx,
    SystemV,
    Windows,
    Aarch64,
}

struct Classifier<'a, 'u> {
    cx: &'a mut Context<'u>,
    module: &'a mut Module,
    convention: Convention,
    /// How many the parameters so far have taken.
    integer_registers: u32,
    vector_registers: u32,
}

/// A scalar, vector or handle within an object.
#[derive(Clone, Copy)]
struct Leaf {
    offset: u64,
    ty: QualType,
}

impl Classifier<'_, '_> {
    fn classify(&mut self, ty: QualType, is_result: bool) -> Passing {
        let is_aggregate = self.cx.unit.types.is_aggregate(ty);
        match self.convention {
            _ if self.cx.stays_in_place(ty) => Passing::Indirect(self.cx.align(ty)),
            Convention::Amdgpu => self.amdgpu(ty, is_result),
            Convention::SystemV => self.system_v(ty, is_result),
            Convention::Aarch64 => self.aarch64(ty, is_result),
            _ if !is_aggregate => Passing::Direct,
            Convention::AmdgpuKernel => self.amdgpu_kernel(ty),
            Convention::Windows => self.windows(ty),
            Convention::Nvptx if is_result => Passing::As(self.memory_type(ty)),
            _ if is_result => Passing::Indirect(self.cx.align(ty)),
            _ => Passing::ByValue(self.cx.align(ty)),
        }
    }

    fn memory_type(&mut self, ty: QualType) -> Type {
        self.cx.memory_type(self.module, ty)
    }

    fn size(&self, ty: QualType) -> u64 {
        self.cx.unit.types.size(ty)
    }

    /// The leaves of a small object, every member of a union included. `None` if there are more than a few.
    fn leaves(&self, ty: QualType) -> Option<Vec<Leaf>> {
        const MOST_VISITS: usize = 1024;
        let types = &self.cx.unit.types;
        let (mut leaves, mut stack) = (Vec::new(), vec![Leaf { offset: 0, ty }]);
        for _ in 0..MOST_VISITS {
            let Some(Leaf { offset, ty }) = stack.pop() else { return Some(leaves) };
            match types.kind(ty) {
                TypeKind::Array(element, len) => {
                    let indices = (0..len.unwrap_or(0).min(MOST_VISITS as u64)).rev();
                    stack.extend(
                        indices.map(|index| Leaf { offset: offset + index * types.size(element), ty: element }),
                    );
                }
                TypeKind::Record(record) => {
                    let fields = types[record].fields.iter().rev().map(|&field| &types[field]);
                    stack.extend(fields.map(|field| Leaf { offset: offset + field.offset, ty: field.ty }));
                }
                _ => leaves.push(Leaf { offset, ty }),
            }
        }
        None
    }
}

/// The narrowest integer that holds `bytes`, of which there are at most 8.
fn integer_for(bytes: u64) -> Type {
    Type::int(bytes.next_power_of_two() as u32 * 8)
}
