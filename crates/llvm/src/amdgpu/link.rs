//! Links an object into a code object, which is an ELF shared object. What is unusual is left to lld.

use std::{fs, io, process::Command};

use object::{Object, ObjectSymbol};
use oxcl_base::Span;
use oxcl_ir::{Module, Reach};

use crate::{Config, Result, fault, tools};

pub(crate) fn link(object: &[u8], module: &Module, config: &Config) -> Result<Vec<u8>> {
    refuse_undefined_symbols(object, module, config)?;
    let linker = match (&config.linker, super::shared_object::link(object)) {
        (None, Ok(linked)) => return Ok(linked),
        (None, Err(unusual)) => tools::linker(None).map_err(|mut error| {
            error.note(Span::NONE, format!("oxcl's own linker does not handle {unusual}"));
            error
        })?,
        (Some(chosen), _) => tools::linker(Some(chosen))?,
    };
    let run = || -> io::Result<_> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("kernel.o"), object)?;
        let arguments = ["--no-undefined", "-shared", "--threads=1", "kernel.o", "-o", "kernel.hsaco"];
        let done = Command::new(std::path::absolute(&linker)?).current_dir(&folder).args(arguments).output()?;
        match done.status.success() {
            true => fs::read(folder.path().join("kernel.hsaco")),
            false => {
                Err(io::Error::other(format!("{}\n{}", done.status, String::from_utf8_lossy(&done.stderr).trim_end())))
            }
        }
    };
    run().map_err(|cause| fault(format!("'{}' failed: {cause}", linker.display()), "--ld-path= chooses another linker"))
}

/// The linker would refuse them too, but could not point at the source.
fn refuse_undefined_symbols(object: &[u8], module: &Module, config: &Config) -> Result<()> {
    let Ok(file) = object::File::parse(object) else { return Ok(()) };
    let undefined = file.symbols().filter(|symbol| symbol.is_undefined() && !symbol.is_weak());
    let names: Vec<&str> = undefined.filter_map(|symbol| symbol.name().ok()).filter(|name| !name.is_empty()).collect();
    let Some(&first) = names.first() else { return Ok(()) };

    let reach = Reach::new(module);
    let calls = reach.reached_functions().flat_map(|(_, uses)| &uses.calls);
    let call = calls.map(|&(callee, span)| (&module.functions[callee].name, span)).find(|(name, _)| *name == first);
    let variable = module.globals.iter().find(|global| global.name == first).map(|global| global.span);
    let help = match config.omits_device_libraries {
        true => {
            "a builtin needs the device libraries: leave out -nogpulib; otherwise define it, or stop at an object with -c"
        }
        false => "define it in this file, or stop at an object with -c",
    };
    let mut error = fault(format!("undefined symbol '{first}' in a code object"), help);
    error.span = call.map(|(_, span)| span).or(variable).unwrap_or(Span::NONE);
    if names.len() > 1 {
        error.note(Span::NONE, format!("also undefined: {}", names[1..].join(", ")));
    }
    Err(error)
}
