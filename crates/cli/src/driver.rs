//! The commands that concern the OpenCL driver: `run`, `exec`, `icd` and `build-driver`.
//!
//! The driver is a shared library beside the executable, and only `run` and `doctor` load it. So compiling pays
//! nothing for it, and the executable builds without it.

use std::{
    env,
    ffi::{CString, OsString, c_char, c_int, c_uint},
    fs,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use oxcl_compile::{
    flags::{Result, error},
    output,
};

use crate::driver_build;

/// `None` unless `arguments` start with one of these commands. Otherwise, whether it succeeded.
pub fn run(arguments: &[OsString]) -> Option<Result<bool>> {
    let (command, rest) = arguments.split_first()?;
    Some(match command.to_str()? {
        "run" => hand_over(arguments),
        "exec" => exec(rest),
        "icd" => register(rest),
        "build-driver" => build(rest),
        _ => return None,
    })
}

/// The driver's part of `oxcl doctor`.
pub fn doctor() -> Result<bool> {
    hand_over(&["doctor".into()])
        .or_else(|missing| output::print(format!("CPU driver: {}\n", missing.message)).map(|()| true))
}

/// From the executable's folder to the driver's, once they are installed.
const INSTALLED: &str = "../lib/oxcl";

fn own_folder() -> Result<PathBuf> {
    let executable = env::current_exe().map_err(|cause| error(format!("cannot find this executable: {cause}")))?;
    Ok(executable.parent().unwrap_or(Path::new(".")).to_owned())
}

fn library() -> Result<PathBuf> {
    let (name, folder) = (driver_build::library_name(), own_folder()?);
    [folder.clone(), folder.join(INSTALLED)].iter().find_map(|it| it.join(&name).canonicalize().ok()).ok_or_else(|| {
        let mut error =
            error(format!("cannot find the driver, {name}, in '{}' or in '{INSTALLED}' from there", folder.display()));
        error.help("run 'oxcl build-driver' to build and install it; in a checkout, 'cargo build --release' builds it");
        error
    })
}

/// Has the driver carry out the command.
#[allow(unsafe_code)]
fn hand_over(arguments: &[OsString]) -> Result<bool> {
    type Entry = unsafe extern "C" fn(c_uint, *const *const c_char) -> c_int;
    let words = [env!("CARGO_PKG_VERSION").as_bytes()].into_iter().chain(arguments.iter().map(|it| it.as_bytes()));
    let words: Vec<_> = words.map(|word| CString::new(word).expect("arguments come from C strings")).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the library is oxcl's own, and every version of it has this entry.
    let status = unsafe {
        libloading::Library::new(library()?).and_then(|driver| {
            Ok(driver.get::<Entry>(b"oxcl_driver_command")?(pointers.len() as c_uint, pointers.as_ptr()))
        })
    };
    status.map(|status| status == 0).map_err(|cause| error(format!("cannot load the driver: {cause}")))
}

/// Prints `usage` if that is what `arguments` ask for.
fn help(arguments: &[OsString], usage: &str) -> Option<Result<bool>> {
    let is_wanted = arguments.first().is_some_and(|first| first == "--help" || first == "-h");
    is_wanted.then(|| output::print(usage).map(|()| true))
}

/// Becomes the command, which then sees no other driver.
fn exec(arguments: &[OsString]) -> Result<bool> {
    const USAGE: &str = "Usage: oxcl exec -- COMMAND [ARGUMENT]...\n\nRuns an OpenCL program on oxcl's driver.\n";
    help(arguments, USAGE).unwrap_or_else(|| {
        let command = arguments.strip_prefix(&["--".into()]).unwrap_or(arguments);
        let (program, rest) = command.split_first().ok_or_else(|| error("no command after 'oxcl exec --'"))?;
        // ocl-icd takes a library's path in the first. Khronos's loader finds no folder there, and reads the second.
        let library = library()?;
        let variables = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"].map(|name| (name, &library));
        let cause = Command::new(program).args(rest).envs(variables).exec();
        Err(error(format!("cannot run '{}': {cause}", program.display())))
    })
}

fn register(arguments: &[OsString]) -> Result<bool> {
    const USAGE: &str = "Usage: oxcl icd DIR\n\nWrites DIR/oxcl.icd, through which the ICD loader finds oxcl's driver.\n\
        The loader reads /etc/OpenCL/vendors, or the folder that OCL_ICD_VENDORS names.\n";
    help(arguments, USAGE).unwrap_or_else(|| {
        let [folder] = arguments else { return Err(error("'oxcl icd' takes one folder, such as /etc/OpenCL/vendors")) };
        let line = [library()?.as_os_str().as_bytes(), b"\n"].concat();
        fs::create_dir_all(folder).map_err(|cause| error(format!("cannot make '{}': {cause}", folder.display())))?;
        output::write(&Path::new(folder).join("oxcl.icd"), &line).map(|()| true)
    })
}

/// `cargo install` installs executables only.
fn build(arguments: &[OsString]) -> Result<bool> {
    const USAGE: &str = "Usage: oxcl build-driver [SOURCE]\n\nBuilds the OpenCL driver with cargo, and installs it for this executable.\n\
        SOURCE is a checkout of the same version of oxcl; by default, the one that this was built from.\n";
    help(arguments, USAGE).unwrap_or_else(|| {
        let source = match arguments {
            [] => driver_build::own_source(),
            [source] => Path::new(source),
            _ => return Err(error("'oxcl build-driver' takes at most one folder")),
        };
        if !source.join("crates/icd/Cargo.toml").is_file() {
            let mut error = error(format!("oxcl's source is not in '{}'", source.display()));
            error.help("clone it, and run 'oxcl build-driver FOLDER'");
            return Err(error);
        }
        let folder = own_folder()?.join(INSTALLED);
        let library = tempfile::tempdir().and_then(|scratch| {
            let target_dir = env::var_os("CARGO_TARGET_DIR").map_or_else(|| scratch.path().to_owned(), PathBuf::from);
            driver_build::install(source, &target_dir, None, &folder)?.canonicalize()
        });
        let library =
            library.map_err(|cause| error(format!("cannot put the driver in '{}': {cause}", folder.display())))?;
        output::print(format!("Installed {}\n", library.display())).map(|()| true)
    })
}
