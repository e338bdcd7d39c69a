//! Kernel objects: making them, setting their arguments, and asking about them.

use std::{
    ffi::{c_char, c_void},
    sync::Arc,
};

use opencl_sys::*;
use oxcl_cpu::ParamKind;
use oxcl_ir::AccessMode;

use super::{
    answer::Answer,
    argument::{In, Out},
};
use crate::{
    Result,
    device::{self, Device},
    kernel::Kernel,
    memory::Address,
    object::{Handle, Object},
    program::Program,
    queue::Queue,
    require,
};

pub fn create(program: Arc<Program>, name: In<c_char>) -> Result<Arc<Kernel>> {
    let (executable, name) = (program.executable()?, name.text().ok_or(CL_INVALID_VALUE)?);
    let code = executable.kernels().iter().find(|code| code.name().as_bytes() == name).ok_or(CL_INVALID_KERNEL_NAME)?;
    Ok(Kernel::new(program, executable.clone(), code.clone()))
}

pub fn create_all(program: Arc<Program>, room: cl_uint, list: Out<cl_kernel>, count: Out<cl_uint>) -> Result {
    let executable = program.executable()?;
    let kernels = executable.kernels();
    require(list.is_null() || room as usize >= kernels.len(), CL_INVALID_VALUE)?;
    list.set_all(
        kernels.iter().map(|code| Kernel::new(program.clone(), executable.clone(), code.clone()).retain().raw()),
    );
    count.set(kernels.len() as cl_uint);
    Ok(())
}

pub fn clone(kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    Ok(kernel.duplicate())
}

pub fn set_argument(kernel: Arc<Kernel>, index: cl_uint, size: usize, value: In<c_void>) -> Result {
    let handle = || {
        require(size == size_of::<Handle>(), CL_INVALID_ARG_SIZE)?;
        Ok::<_, cl_int>(value.cast().handles(1).next().unwrap_or(Handle::NULL))
    };
    match *kernel.parameter(index)? {
        ParamKind::Value { size: wanted } => {
            require(size == wanted, CL_INVALID_ARG_SIZE)?;
            kernel.set_value(index, value.bytes(size).map_err(|_| CL_INVALID_ARG_VALUE)?);
        }
        ParamKind::Local => require(value.is_null(), CL_INVALID_ARG_VALUE).map(|()| kernel.set_local(index, size))?,
        ParamKind::Global | ParamKind::Constant if handle()? == Handle::NULL => {
            kernel.set_pointer(index, Address::NULL)
        }
        ParamKind::Global | ParamKind::Constant | ParamKind::Image(_) | ParamKind::Pipe => {
            kernel.set_memory(index, &handle()?.object()?)?
        }
        ParamKind::Sampler => kernel.set_sampler(index, &*handle()?.object()?)?,
        ParamKind::Queue => {
            let queue = handle()?.object::<Queue>().ok().filter(|queue| queue.device_bytes.is_some());
            kernel.set_value(index, &queue.ok_or(CL_INVALID_DEVICE_QUEUE)?.token().to_le_bytes());
        }
    }
    Ok(())
}

pub fn set_svm_argument(kernel: Arc<Kernel>, index: cl_uint, pointer: In<c_void>) -> Result {
    require(matches!(kernel.parameter(index)?, ParamKind::Global | ParamKind::Constant), CL_INVALID_ARG_VALUE)?;
    kernel.set_pointer(index, pointer.address());
    Ok(())
}

/// A kernel can reach all shared memory without being told of it.
pub fn set_exec_info(_: Arc<Kernel>, name: cl_kernel_exec_info, size: usize, value: In<c_void>) -> Result {
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => {
            require(size.is_multiple_of(size_of::<usize>()) && (size == 0 || !value.is_null()), CL_INVALID_VALUE)
        }
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM if size == size_of::<cl_bool>() => {
            require(value.cast::<cl_bool>().value()? == CL_FALSE, CL_INVALID_OPERATION)
        }
        _ => Err(CL_INVALID_VALUE),
    }
}

pub fn info(kernel: Arc<Kernel>, name: cl_kernel_info) -> Result<Answer> {
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => kernel.code.name().into(),
        CL_KERNEL_NUM_ARGS => (kernel.code.params().len() as u32).into(),
        CL_KERNEL_REFERENCE_COUNT => kernel.references().into(),
        CL_KERNEL_CONTEXT => kernel.program.context.handle().into(),
        CL_KERNEL_PROGRAM => kernel.program.handle().into(),
        CL_KERNEL_ATTRIBUTES => kernel.attributes().into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn argument_info(kernel: Arc<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Answer> {
    let kind = kernel.parameter(index)?;
    let declared = kernel.declaration().args.get(index as usize).ok_or(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    Ok(match name {
        CL_KERNEL_ARG_NAME => kernel.code.function().params[index as usize].name.as_str().into(),
        CL_KERNEL_ARG_TYPE_NAME => declared.type_name.as_str().into(),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => Answer::from(match kind {
            ParamKind::Global | ParamKind::Image(_) | ParamKind::Pipe => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ParamKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ParamKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
            ParamKind::Value { .. } | ParamKind::Sampler | ParamKind::Queue => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => Answer::from(match declared.access {
            None => CL_KERNEL_ARG_ACCESS_NONE,
            Some(AccessMode::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            Some(AccessMode::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            Some(AccessMode::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let bit = |is_set: bool, flag: u32| u64::from(if is_set { flag } else { 0 });
            let bits = bit(declared.is_const, CL_KERNEL_ARG_TYPE_CONST)
                | bit(declared.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT)
                | bit(declared.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE)
                | bit(declared.is_pipe, CL_KERNEL_ARG_TYPE_PIPE);
            bits.into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// There is one device, so null names it too.
fn check_device(device: Handle) -> Result {
    require(device == Handle::NULL || device == Device::handle(), CL_INVALID_DEVICE)
}

fn largest_work_group(kernel: &Kernel) -> usize {
    let required = kernel.required_local_size().and_then(|sizes| sizes.into_iter().try_fold(1, usize::checked_mul));
    required.unwrap_or(usize::MAX).min(device::WORK_GROUP_SIZE)
}

pub fn work_group_info(kernel: Arc<Kernel>, device: Handle, name: cl_kernel_work_group_info) -> Result<Answer> {
    check_device(device)?;
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => largest_work_group(&kernel).into(),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Answer::list(kernel.required_local_size().unwrap_or_default()),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => device::SUB_GROUP_SIZE.into(),
        CL_KERNEL_LOCAL_MEM_SIZE => kernel.local_bytes().into(),
        CL_KERNEL_PRIVATE_MEM_SIZE => kernel.code.private_bytes().into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn sub_group_info(
    kernel: Arc<Kernel>,
    device: Handle,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: In<c_void>,
    room: usize,
    value: Out<c_void>,
    size: Out<usize>,
) -> Result {
    const WORD: usize = size_of::<usize>();
    check_device(device)?;
    let words = |bytes: usize| Some(bytes / WORD).filter(|count| (1..=3).contains(count) && bytes.is_multiple_of(WORD));
    let product = || {
        let count = words(input_size).filter(|_| !input.is_null()).ok_or(CL_INVALID_VALUE)?;
        input.cast().items(count).try_fold(1, usize::checked_mul).ok_or(CL_INVALID_VALUE)
    };
    let answer = match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product().map(|_| device::SUB_GROUP_SIZE)?.into(),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => product()?.div_ceil(device::SUB_GROUP_SIZE).into(),
        CL_KERNEL_MAX_NUM_SUB_GROUPS => largest_work_group(&kernel).div_ceil(device::SUB_GROUP_SIZE).into(),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0_usize.into(),
        // The room for the answer says how many dimensions are wanted.
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT if input_size == WORD => {
            let items = product()?.saturating_mul(device::SUB_GROUP_SIZE);
            let sizes = if (1..=largest_work_group(&kernel)).contains(&items) { [items, 1, 1] } else { [0; 3] };
            Answer::list(sizes.into_iter().take(words(room).unwrap_or(3)))
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    answer.deliver(room, value, size)
}
