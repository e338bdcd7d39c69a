//! Kernel objects: a kernel of a built program, and the arguments set so far.

mod launch;

use std::sync::{Arc, Mutex, Weak, atomic::Ordering::Relaxed};

use opencl_sys::*;
use oxcl_cpu::ParamKind;
use oxcl_ir::{AccessMode, Type};
use smallvec::SmallVec;

pub use self::launch::Range;
use crate::{
    Result, lock,
    memory::{Address, Memory, Shape},
    object::{Header, Object, object},
    program::{Origin, Product, Program},
    require,
    sampler::Sampler,
};

/// `M` refers to a memory object. A kernel does not keep one alive, but a launch does.
#[derive(Clone)]
enum Argument<M> {
    Value(SmallVec<[u8; 16]>),
    Memory(M),
    /// Shared virtual memory, or null.
    Pointer(Address),
    Local(usize),
    Sampler(u32),
}

#[repr(C)]
pub struct Kernel {
    header: Header,
    pub program: Arc<Program>,
    pub product: Arc<Product>,
    pub code: oxcl_cpu::Kernel,
    declared_local_bytes: u64,
    arguments: Mutex<Vec<Option<Argument<Weak<Memory>>>>>,
}
object!(Kernel, CL_INVALID_KERNEL, is_listed: false);

impl Kernel {
    pub fn new(program: Arc<Program>, product: Arc<Product>, code: oxcl_cpu::Kernel) -> Arc<Self> {
        program.kernels.fetch_add(1, Relaxed);
        let arguments = vec![None; code.params().len()].into();
        let declared_local_bytes = code.local_bytes();
        Self { header: Header::new(Self::INVALID), program, product, code, declared_local_bytes, arguments }.share()
    }

    pub fn duplicate(&self) -> Arc<Self> {
        let copy = Self::new(self.program.clone(), self.product.clone(), self.code.clone());
        lock(&copy.arguments).clone_from(&lock(&self.arguments));
        copy
    }

    /// Its attributes, and what the source says of its parameters.
    pub fn declaration(&self) -> &oxcl_ir::Kernel {
        self.code.function().kernel.as_deref().expect("it is a kernel")
    }

    /// As OpenCL C spells them. Only a program made from source has any.
    pub fn attributes(&self) -> String {
        let (declared, types) = (self.declaration(), &self.product.module.types);
        let sizes = |name, sizes: Option<[u32; 3]>| sizes.map(|[x, y, z]| format!("{name}({x},{y},{z})"));
        let hint = declared.vec_type_hint.map(|hint| {
            let sign = if hint.signed || types.scalar(hint.ty).is_float() { "" } else { "u" };
            let lanes = if types.is_vector(hint.ty) { types.lanes(hint.ty).to_string() } else { String::new() };
            format!("vec_type_hint({sign}{}{lanes})", scalar_name(types.scalar(hint.ty)))
        });
        let required = sizes("reqd_work_group_size", declared.required_work_group_size);
        let all = [required, sizes("work_group_size_hint", declared.work_group_size_hint), hint];
        let is_from_source = matches!(self.program.origin, Origin::Source(_));
        all.into_iter().flatten().filter(|_| is_from_source).collect::<Vec<_>>().join(" ")
    }

    pub fn parameter(&self, index: u32) -> Result<&ParamKind> {
        self.code.params().get(index as usize).ok_or(CL_INVALID_ARG_INDEX)
    }

    /// What the kernel declares and its arguments ask for, together.
    pub fn local_bytes(&self) -> u64 {
        let size = |argument: &_| if let Some(Argument::Local(size)) = argument { *size as u64 } else { 0 };
        lock(&self.arguments).iter().map(size).fold(self.declared_local_bytes, u64::saturating_add)
    }

    // Each of these is for an index whose parameter is of the matching kind.

    pub fn set_value(&self, index: u32, bytes: &[u8]) {
        self.set(index, Argument::Value(bytes.into()));
    }

    pub fn set_pointer(&self, index: u32, address: Address) {
        self.set(index, Argument::Pointer(address));
    }

    pub fn set_local(&self, index: u32, size: usize) {
        self.set(index, Argument::Local(size));
    }

    pub fn set_sampler(&self, index: u32, sampler: &Sampler) -> Result {
        self.program.context.require_same(&sampler.context)?;
        self.set(index, Argument::Sampler(sampler.bits));
        Ok(())
    }

    pub fn set_memory(&self, index: u32, memory: &Arc<Memory>) -> Result {
        self.program.context.require_same(&memory.context)?;
        if let ParamKind::Image(wanted) = self.parameter(index)? {
            let image = memory.as_image()?;
            require(image.shape == Shape { dim: wanted.dim, is_array: wanted.arrayed }, CL_INVALID_MEM_OBJECT)?;
            let is_allowed = match wanted.access {
                AccessMode::ReadOnly => !memory.flags.has(CL_MEM_WRITE_ONLY),
                AccessMode::WriteOnly => !memory.flags.has(CL_MEM_READ_ONLY) && image.format.is_writable(),
                AccessMode::ReadWrite => image.format.is_writable(),
            };
            require(is_allowed, CL_INVALID_ARG_VALUE)?;
        } else if *self.parameter(index)? == ParamKind::Pipe {
            require(memory.as_pipe().is_some(), CL_INVALID_MEM_OBJECT)?;
        } else {
            require(memory.is_buffer(), CL_INVALID_MEM_OBJECT)?;
        }
        self.set(index, Argument::Memory(Arc::downgrade(memory)));
        Ok(())
    }

    fn set(&self, index: u32, argument: Argument<Weak<Memory>>) {
        lock(&self.arguments)[index as usize] = Some(argument);
    }
}

fn scalar_name(scalar: Type) -> &'static str {
    match scalar {
        Type::I8 => "char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::F16 => "half",
        Type::F32 => "float",
        _ => "double",
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.kernels.fetch_sub(1, Relaxed);
    }
}
