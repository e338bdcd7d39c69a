//! Programs.

use std::{
    ffi::{OsStr, c_char, c_void},
    os::unix::ffi::OsStrExt,
    sync::Arc,
};

use opencl_sys::*;
use oxcl_base::Overlay;

use super::{
    answer::Answer,
    argument::{In, ObjectCallback, Out},
};
use crate::{
    Result,
    context::Context,
    device::Device,
    object::Object,
    program::{Origin, Program},
    require,
};

pub fn create_with_source(
    context: Arc<Context>,
    count: cl_uint,
    strings: Out<*const c_char>,
    lengths: In<usize>,
) -> Result<Arc<Program>> {
    require(count > 0 && !strings.is_null(), CL_INVALID_VALUE)?;
    let mut source = Vec::new();
    for (index, string) in strings.as_in::<*const c_char>().pointers(count).enumerate() {
        let text = match lengths.get(index) {
            None | Some(0) => string.text().ok_or(CL_INVALID_VALUE)?,
            Some(length) => string.bytes(length)?,
        };
        // A length often counts the closing zero.
        source.extend(text.iter().take_while(|&&byte| byte != 0));
    }
    Ok(Program::from_source(context, source))
}

pub fn create_with_il(context: Arc<Context>, il: In<c_void>, length: usize) -> Result<Arc<Program>> {
    Program::from_spirv(context, il.bytes(length)?)
}

pub fn create_with_binary(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    lengths: In<usize>,
    binaries: Out<*const u8>,
    statuses: Out<cl_int>,
) -> Result<Arc<Program>> {
    devices.check_devices(count)?;
    let binary = binaries.as_in::<*const u8>().pointers(count).next().ok_or(CL_INVALID_VALUE)?;
    let length = lengths.get(0).filter(|&length| length > 0).ok_or(CL_INVALID_VALUE);
    let program = length.and_then(|length| Program::from_binary(context, binary.bytes(length)?));
    statuses.set_all((0..count).map(|_| program.as_ref().err().copied().unwrap_or(CL_SUCCESS)));
    program
}

/// The device has no built-in kernel, so any name is wrong.
pub fn create_with_built_in_kernels(
    _: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    _: In<c_char>,
) -> Result<Arc<Program>> {
    devices.check_devices(count).and(Err(CL_INVALID_VALUE))
}

pub fn set_specialization_constant(program: Arc<Program>, id: cl_uint, size: usize, value: In<c_void>) -> Result {
    program.specialize(id, value.bytes(size).unwrap_or_default())
}

/// Checks the arguments that every kind of build has. Returns what to call with the outcome once it has begun.
fn begin(
    count: cl_uint,
    devices: In<cl_device_id>,
    notify: ObjectCallback,
    data: Out<c_void>,
) -> Result<impl FnOnce(&Program, Result) -> Result> {
    devices.check_devices(count)?;
    require(notify.is_some() || data.is_null(), CL_INVALID_VALUE)?;
    Ok(move |program: &Program, outcome: Result| {
        if let Some(notify) = notify.filter(|_| outcome != Err(CL_INVALID_OPERATION)) {
            notify.bind(data.address())(program.handle());
        }
        outcome
    })
}

pub fn build(
    program: Arc<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    notify: ObjectCallback,
    data: Out<c_void>,
) -> Result {
    let end = begin(count, devices, notify, data)?;
    end(&program, program.build(options.text().unwrap_or_default()))
}

pub fn compile(
    program: Arc<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    header_count: cl_uint,
    headers: In<cl_program>,
    names: Out<*const c_char>,
    notify: ObjectCallback,
    data: Out<c_void>,
) -> Result {
    let end = begin(count, devices, notify, data)?;
    let names = names.as_in::<*const c_char>();
    require(headers.agrees_with(header_count) && names.agrees_with(header_count), CL_INVALID_VALUE)?;
    let mut files = Overlay::default();
    let named: Vec<_> = headers.handles(header_count).zip(names.pointers(header_count)).collect();
    // Of two with one name, the first counts.
    for (handle, name) in named.into_iter().rev() {
        let header = handle.object::<Program>()?;
        program.context.require_same(&header.context)?;
        let Origin::Source(text) = &header.origin else { return Err(CL_INVALID_OPERATION) };
        files.insert(OsStr::from_bytes(name.text().ok_or(CL_INVALID_VALUE)?).as_ref(), text.clone());
    }
    end(&program, program.compile(options.text().unwrap_or_default(), &files))
}

pub fn link(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    input_count: cl_uint,
    inputs: In<cl_program>,
    notify: ObjectCallback,
    data: Out<c_void>,
) -> Result<(Arc<Program>, Result)> {
    let end = begin(count, devices, notify, data)?;
    require(input_count > 0 && !inputs.is_null(), CL_INVALID_VALUE)?;
    let inputs: Vec<_> = inputs.objects(input_count)?;
    let (program, outcome) = Program::link(context, options.text().unwrap_or_default(), &inputs)?;
    let outcome = end(&program, outcome);
    Ok((program, outcome))
}

/// Calls `read` with the binary, which is empty before the first build.
fn with_binary<T>(program: &Program, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
    let product = program.state().product.clone();
    let binary = product.as_deref().map_or(Ok(&[][..]), |product| product.binary());
    binary.map(read).inspect_err(|message| program.context.report(message)).map_err(|_| CL_OUT_OF_RESOURCES)
}

pub fn info(program: Arc<Program>, name: cl_program_info, room: usize, value: Out<c_void>, size: Out<usize>) -> Result {
    // This query alone reads its value: a list of places to write to.
    if name == CL_PROGRAM_BINARIES {
        require(value.is_null() || room >= size_of::<usize>(), CL_INVALID_VALUE)?;
        size.set(size_of::<usize>());
        return value.as_in().target().map_or(Ok(()), |target| with_binary(&program, |bytes| target.set_bytes(bytes)));
    }
    let answer = match (name, &program.origin) {
        (CL_PROGRAM_REFERENCE_COUNT, _) => program.references().into(),
        (CL_PROGRAM_CONTEXT, _) => program.context.handle().into(),
        (CL_PROGRAM_NUM_DEVICES, _) => 1_u32.into(),
        (CL_PROGRAM_DEVICES, _) => Device::handle().into(),
        (CL_PROGRAM_SOURCE, Origin::Source(text)) => Answer::text(text),
        (CL_PROGRAM_SOURCE, _) => "".into(),
        (CL_PROGRAM_IL, Origin::Spirv(spirv)) => Answer::bytes(&spirv.bytes),
        (CL_PROGRAM_IL, _) => Answer::default(),
        (CL_PROGRAM_BINARY_SIZES, _) => with_binary(&program, <[u8]>::len)?.into(),
        (CL_PROGRAM_NUM_KERNELS, _) => program.executable()?.kernels().len().into(),
        (CL_PROGRAM_KERNEL_NAMES, _) => {
            program.executable()?.kernels().iter().map(|kernel| kernel.name()).collect::<Vec<_>>().join(";").into()
        }
        (CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, _) => {
            program.executable().map(|_| false.into())?
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    answer.deliver(room, value, size)
}

pub fn build_info(program: Arc<Program>, _: Device, name: cl_program_build_info) -> Result<Answer> {
    let state = program.state();
    let product = state.product.as_deref();
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => state.status.into(),
        CL_PROGRAM_BUILD_OPTIONS => Answer::text(&state.options),
        CL_PROGRAM_BUILD_LOG => state.log.as_str().into(),
        CL_PROGRAM_BINARY_TYPE => product.map_or(CL_PROGRAM_BINARY_TYPE_NONE, |product| product.kind).into(),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            product.and_then(|it| it.code.as_ref()).map_or(0, |code| code.variable_bytes() as usize).into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}
