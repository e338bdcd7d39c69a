//! `oxcl run`: builds a file, gives a kernel its arguments, launches it, and shows what it did.

use std::{
    ffi::{OsStr, OsString},
    fs,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use opencl_sys::*;
use oxcl_base::{Diagnostic, Span, nearest};
use oxcl_compile::{
    flags::{Result, error},
    output::{self, note, print},
};

use super::{
    argument::{Contents, Parameter},
    npy,
    options::{HELP, Options},
};
use crate::{
    context::Context,
    device,
    kernel::{Kernel, Range},
    program::Program,
    queue::Queue,
};

/// Returns whether the kernel ran. If not, the reason has been shown.
pub fn main(words: &[OsString]) -> Result<bool> {
    if words.iter().any(|word| word == "--help" || word == "-h") {
        return print(HELP).map(|()| true);
    }
    let Options { compile, kernel, global, local, offset, saves, repeats, explains, values } = Options::parse(words)?;
    let context = Context::new(Vec::new(), Some(Box::new(|message| note(&format!("oxcl: error: {message}\n")))));
    let path = compile.path.clone();
    let text = fs::read(&path).map_err(|cause| error(format!("cannot read '{}': {cause}", path.display())))?;

    let start = Instant::now();
    let is_spirv = path.extension().is_some_and(|extension| extension == "spv");
    let program = if is_spirv { Program::from_spirv(context, &text) } else { Ok(Program::from_source(context, text)) };
    let Ok(program) = program else { return Ok(false) };
    let built = program.build_with(b"", Ok(compile));
    let build_time = start.elapsed();
    note(&program.state().log);
    if built.is_err() {
        return Ok(false);
    }

    let kernel = choose_kernel(program, kernel.as_deref(), &path)?;
    let parameters: Vec<_> = (0..kernel.code.params().len()).map(|index| Parameter::new(&kernel, index)).collect();
    let saves = saves.iter().map(|(name, path)| Ok((find_memory(&kernel, &parameters, name)?, path)));
    let saves = saves.collect::<Result<Vec<_>>>()?;
    let (global, contents) = set_arguments(&parameters, &match_values(&kernel, &parameters, &values)?, global)?;
    let range = range(&global, local, offset)?;
    let mut times = Vec::new();
    for _ in 0..repeats {
        contents.iter().flatten().for_each(Contents::reset);
        let Some(time) = launch(&kernel, range)? else { return Ok(false) };
        times.push(time);
    }

    for (parameter, contents) in parameters.iter().zip(&contents).filter(|(parameter, _)| parameter.is_output) {
        contents.iter().try_for_each(|it| print(format!("{} = {}\n", parameter.name, it.current().show(it.lanes))))?;
    }
    for (index, path) in saves {
        contents[index].iter().try_for_each(|contents| output::save(path, &npy::encode(&contents.current())))?;
    }
    if explains {
        print(explain(&kernel))?;
    }
    let fastest = times[1..].iter().min().map(|time| format!("; fastest of {repeats}, {time:.1?}")).unwrap_or_default();
    note(&format!("built in {build_time:.1?}; compiled and ran in {:.1?}{fastest}\n", times[0]));
    Ok(true)
}

fn choose_kernel(program: Arc<Program>, name: Option<&str>, path: &Path) -> Result<Arc<Kernel>> {
    let product = program.executable().expect("it has been built");
    let (kernels, path) = (product.kernels(), path.display());
    let names = kernels.iter().map(|kernel| kernel.name()).collect::<Vec<_>>().join(", ");
    let code = match (name, kernels) {
        (_, []) => Err(format!("'{path}' has no kernel")),
        (None, [only]) => Ok(only),
        (None, _) => Err(format!("'{path}' has several kernels; choose one with --kernel: {names}")),
        (Some(name), _) => {
            kernels.iter().find(|it| it.name() == name).ok_or(format!("'{path}' has no kernel '{name}', only {names}"))
        }
    };
    Ok(Kernel::new(program, product.clone(), code.map_err(error)?.clone()))
}

/// An error that also shows the kernel's signature.
fn with_signature(kernel: &Kernel, parameters: &[Parameter], message: String) -> Box<Diagnostic> {
    let list: Vec<_> = parameters.iter().map(|it| format!("{} {}", it.type_name, it.name)).collect();
    let mut diagnostic = error(message);
    diagnostic.help(format!("the kernel is {}({})", kernel.code.name(), list.join(", ")));
    diagnostic
}

fn find(kernel: &Kernel, parameters: &[Parameter], name: &str) -> Result<usize> {
    parameters.iter().position(|parameter| parameter.name == name).ok_or_else(|| {
        let meant = nearest(name, parameters.iter().map(|parameter| parameter.name.as_str()));
        let guess = meant.map(|meant| format!("; did you mean '{meant}'?")).unwrap_or_default();
        with_signature(kernel, parameters, format!("there is no parameter '{name}'{guess}"))
    })
}

fn find_memory(kernel: &Kernel, parameters: &[Parameter], name: &str) -> Result<usize> {
    let index = find(kernel, parameters, name)?;
    let parameter = &parameters[index];
    parameter.is_memory().then_some(index).ok_or_else(|| blame(parameter, "only a buffer or an image can be saved"))
}

fn blame(parameter: &Parameter, reason: &str) -> Box<Diagnostic> {
    error(format!("parameter '{}' of type '{}': {reason}", parameter.name, parameter.type_name))
}

/// The value of each parameter, in order.
fn match_values<'a>(
    kernel: &Kernel,
    parameters: &[Parameter],
    values: &'a [(String, OsString)],
) -> Result<Vec<&'a OsStr>> {
    let mut matched = vec![None; parameters.len()];
    for (name, value) in values {
        let index = find(kernel, parameters, name)?;
        if matched[index].replace(value.as_os_str()).is_some() {
            return Err(blame(&parameters[index], "it is given twice"));
        }
    }
    let missing = |parameter: &Parameter| {
        let Parameter { name, type_name, .. } = parameter;
        with_signature(
            kernel,
            parameters,
            format!("parameter '{name}' of type '{type_name}' needs a value: add {name}=..."),
        )
    };
    matched.into_iter().zip(parameters).map(|(value, parameter)| value.ok_or_else(|| missing(parameter))).collect()
}

/// Returns the global size, and each parameter's memory.
fn set_arguments(
    parameters: &[Parameter],
    values: &[&OsStr],
    mut global: Option<Vec<usize>>,
) -> Result<(Vec<usize>, Vec<Option<Contents>>)> {
    let mut contents: Vec<_> = parameters.iter().map(|_| None).collect();
    let mut order: Vec<_> = (0..parameters.len()).collect();
    order.sort_by_key(|&index| parameters[index].needs_global_size(values[index]));
    for index in order {
        let (parameter, value) = (&parameters[index], values[index]);
        if global.is_none() && parameter.needs_global_size(value) {
            return Err(blame(parameter, &format!("it has no size; write {}:1024, or give --global", value.display())));
        }
        let memory = parameter.set(value, global.as_deref().unwrap_or_default()).map_err(|it| blame(parameter, &it))?;
        global = global.or_else(|| memory.as_ref().map(|memory| parameter.natural_global_size(memory)));
        contents[index] = memory;
    }
    Ok((global.unwrap_or(vec![1]), contents))
}

fn range(global: &[usize], local: Option<Vec<usize>>, offset: Option<Vec<usize>>) -> Result<Range> {
    if [&local, &offset].into_iter().flatten().any(|sizes| sizes.len() != global.len()) {
        return Err(error(format!("--local and --offset need as many dimensions as the global size, {global:?}")));
    }
    let pad = |sizes: &[usize], rest| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(rest));
    let (offset, local) = (pad(&offset.unwrap_or_default(), 0), local.map(|local| pad(&local, 1)));
    Ok(Range { dims: global.len() as u32, offset, global: pad(global, 1), local })
}

/// `None` if the kernel failed, which the context has then reported.
fn launch(kernel: &Kernel, range: Range) -> Result<Option<Duration>> {
    let default = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let _for_children = Queue::on_device(&kernel.program.context, default, Vec::new(), 0);
    let command =
        kernel.launch(CL_COMMAND_NDRANGE_KERNEL, range).map_err(|code| error(refusal(kernel, range, code)))?;
    let start = Instant::now();
    let queue = Queue::new(kernel.program.context.clone(), 0, Vec::new());
    Ok(queue.and_then(|queue| queue.submit(command.blocking(true), &[])).ok().map(|_| start.elapsed()))
}

fn refusal(kernel: &Kernel, range: Range, code: cl_int) -> String {
    let required = kernel.required_local_size();
    let local = range.local.or(required).unwrap_or([1; 3]);
    let show = |sizes: [usize; 3]| sizes.map(|size| size.to_string())[..range.dims as usize].join(",");
    match (code, required) {
        (CL_OUT_OF_RESOURCES, _) => {
            format!("a work-group may have at most {} bytes of local memory", device::LOCAL_BYTES)
        }
        (CL_INVALID_GLOBAL_OFFSET | CL_INVALID_GLOBAL_WORK_SIZE, _) => "the global size is too large".to_owned(),
        (_, Some([x, y, z])) if [x, y, z] != local => format!("the kernel requires the local size {x},{y},{z}"),
        _ if local.into_iter().fold(1, usize::saturating_mul) > device::WORK_GROUP_SIZE => {
            format!("a work-group may have at most {} work-items", device::WORK_GROUP_SIZE)
        }
        _ => format!(
            "the local size {} does not divide the global size {}; from -cl-std=CL2.0 on, it need not",
            show(local),
            show(range.global)
        ),
    }
}

fn explain(kernel: &Kernel) -> String {
    let place = |span: Span| {
        let position = kernel.product.sources.as_ref()?.position(span.start)?;
        Some(format!("{}:{}", position.name, position.line))
    };
    kernel.code.explain(&place)
}
