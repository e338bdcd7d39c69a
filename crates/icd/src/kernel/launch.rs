//! Turns a kernel, its arguments as they are now, and a range into a command.

use std::sync::Arc;

use opencl_sys::*;
use oxcl_cpu::{Arg, Launch};
use smallvec::SmallVec;

use super::{Argument, Kernel};
use crate::{
    Result, device, host, lock,
    memory::Memory,
    queue::{Command, Event, Fault},
    require,
};

/// A launch may compile, and runs on whichever thread waits for it. With less stack than the first, it gets the second.
const LEAST_STACK: usize = 1 << 20;
const SPARE_STACK: usize = 16 << 20;

/// The sizes beyond `dims` are 1, and the offsets 0.
#[derive(Clone, Copy)]
pub struct Range {
    pub dims: u32,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

fn widen(sizes: [usize; 3]) -> [u64; 3] {
    sizes.map(|size| size as u64)
}

impl Kernel {
    pub fn required_local_size(&self) -> Option<[usize; 3]> {
        self.declaration().required_work_group_size.map(|sizes| sizes.map(|size| size as usize))
    }

    /// Returns the range with the local size that the kernel requires, if it has none of its own.
    fn check_range(&self, range: Range) -> Result<Range> {
        let Range { offset, global, .. } = range;
        require((0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some()), CL_INVALID_GLOBAL_OFFSET)?;
        require(global.into_iter().try_fold(1, usize::checked_mul).is_some(), CL_INVALID_GLOBAL_WORK_SIZE)?;
        let required = self.required_local_size();
        let Some(local) = range.local.or(required) else { return Ok(range) };
        require(required.is_none_or(|required| required == local), CL_INVALID_WORK_GROUP_SIZE)?;
        require(local.iter().all(|&size| size <= device::WORK_GROUP_SIZE), CL_INVALID_WORK_ITEM_SIZE)?;
        require((1..=device::WORK_GROUP_SIZE).contains(&local.iter().product()), CL_INVALID_WORK_GROUP_SIZE)?;
        let is_uniform = (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
        require(is_uniform || !self.declaration().uniform_work_group_size, CL_INVALID_WORK_GROUP_SIZE)?;
        Ok(Range { local: Some(local), ..range })
    }

    fn bind_arguments(&self) -> Result<Vec<Argument<Arc<Memory>>>> {
        let bind = |argument: &Option<Argument<_>>| {
            Ok(match argument.as_ref().ok_or(CL_INVALID_KERNEL_ARGS)? {
                Argument::Memory(memory) => {
                    Argument::Memory(std::sync::Weak::upgrade(memory).ok_or(CL_INVALID_MEM_OBJECT)?)
                }
                Argument::Value(bytes) => Argument::Value(bytes.clone()),
                Argument::Pointer(address) => Argument::Pointer(*address),
                Argument::Local(size) => Argument::Local(*size),
                Argument::Sampler(bits) => Argument::Sampler(*bits),
            })
        };
        lock(&self.arguments).iter().map(bind).collect()
    }

    /// The local size that a launch without one would get.
    pub fn suggested_local_size(&self, range: Range) -> Result<[usize; 3]> {
        require(!range.global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE)?;
        let range = self.check_range(range)?;
        self.bind_arguments()?;
        Ok(range
            .local
            .unwrap_or_else(|| self.code.local_size(range.dims, widen(range.global)).map(|size| size as usize)))
    }

    pub fn launch(&self, kind: cl_command_type, range: Range) -> Result<Command> {
        let arguments = self.bind_arguments()?;
        if range.global.contains(&0) {
            return Ok(Command::empty(kind));
        }
        let range = self.check_range(range)?;
        require(self.local_bytes() <= device::LOCAL_BYTES, CL_OUT_OF_RESOURCES)?;
        let context = &self.program.context;
        let reach = |argument: &Argument<Arc<Memory>>| match argument {
            Argument::Memory(memory) => memory.size,
            // Nothing says how far the application's own memory goes.
            Argument::Pointer(address) if !address.is_null() && context.shared_bytes_at(*address).is_none() => {
                usize::MAX
            }
            _ => 0,
        };
        let largest_buffer = arguments.iter().map(reach).fold(context.largest_shared(), usize::max);
        let (code, default_queue) = (self.code.clone(), context.default_device_queue().map_or(0, |it| it.token()));
        Ok(Command::fallible(kind, move |event| {
            stacker::maybe_grow(LEAST_STACK, SPARE_STACK, || {
                run(&code, range, &arguments, largest_buffer, default_queue, event)
            })
        }))
    }
}

fn run(
    code: &oxcl_cpu::Kernel,
    range: Range,
    arguments: &[Argument<Arc<Memory>>],
    largest_buffer: usize,
    default_queue: u64,
    event: &Event,
) -> std::result::Result<(), Fault> {
    let args: SmallVec<[Arg; 8]> = arguments.iter().map(for_engine).collect();
    let (offset, global, local) = (widen(range.offset), widen(range.global), range.local.map(widen));
    let launch = Launch {
        dims: range.dims,
        offset,
        global,
        local,
        args: &args,
        largest_buffer: largest_buffer as u64,
        default_queue,
    };
    event.before_timing(|| code.prepare_for_timing(&launch));
    // SAFETY: the arguments match the parameters and keep their memory alive. That the kernel stays within that
    // memory is the application's promise.
    #[allow(unsafe_code)]
    let outcome = unsafe { code.run(&launch) };
    let printed = outcome
        .map_err(|error| Fault { code: CL_OUT_OF_RESOURCES, message: format!("kernel '{}': {error}", code.name()) })?;
    if !printed.is_empty() {
        host::print(&printed);
    }
    Ok(())
}

fn for_engine(argument: &Argument<Arc<Memory>>) -> Arg<'_> {
    match argument {
        Argument::Value(bytes) => Arg::Value(bytes),
        Argument::Pointer(address) => Arg::Pointer(address.pointer()),
        Argument::Local(size) => Arg::Local(*size as u64),
        Argument::Sampler(bits) => Arg::Sampler(*bits),
        Argument::Memory(memory) if let Some(pipe) = memory.as_pipe() => {
            Arg::Pointer(std::ptr::from_ref(pipe).cast_mut().cast())
        }
        Argument::Memory(memory) => match &memory.image {
            None => Arg::Pointer(memory.address.pointer()),
            Some(image) => Arg::Image {
                descriptor: std::ptr::from_ref(&image.descriptor).cast(),
                order: image.format.order,
                data_type: image.format.data_type,
            },
        },
    }
}
