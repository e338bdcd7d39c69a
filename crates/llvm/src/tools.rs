//! Finds libLLVM, the linker and the `oxcl` executable. Nothing is loaded or run here.

use std::{
    env, fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use crate::{Result, fault};

/// From the first version whose pointers have no types to the last that has been tested.
pub const LLVM_VERSIONS: RangeInclusive<u32> = 15..=22;
pub const INSTALL_LLVM: &str = "install LLVM 15 to 22 (libllvm22 on Debian and Ubuntu, llvm-libs on Fedora and Arch), \
    or set OXCL_LLVM to the library's path";

pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn folders_in(name: &str) -> Vec<PathBuf> {
    let list = env::var_os(name).unwrap_or_default();
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

pub fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

fn rocm_root() -> PathBuf {
    variable("ROCM_PATH").unwrap_or_else(|| "/opt/rocm".into())
}

/// What `OXCL_LLVM` names by path or major version. Without it, the newest libLLVM in the range, or else any
/// that is newer still.
pub fn llvm() -> Result<PathBuf> {
    let chosen = variable("OXCL_LLVM");
    let wanted: Option<u32> = chosen.as_ref().and_then(|it| it.to_str()?.parse().ok());
    if let Some(path) = chosen.filter(|_| wanted.is_none()) {
        let missing = || fault(format!("OXCL_LLVM names '{}', which is not a file", path.display()), INSTALL_LLVM);
        return if path.is_file() { Ok(path) } else { Err(missing()) };
    }
    let mut folders = folders_in("LD_LIBRARY_PATH");
    folders.push(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into());
    folders.extend(["/usr/lib64", "/usr/lib", "/usr/local/lib", "/opt/homebrew/opt/llvm/lib"].map(PathBuf::from));
    folders.extend(variable("CONDA_PREFIX").map(|prefix| prefix.join("lib")));
    folders.push(rocm_root().join("llvm/lib"));

    // Probing for names is quicker than reading folders of thousands of libraries, and nearly always enough.
    let newest = wanted.unwrap_or(*LLVM_VERSIONS.end());
    let names = [format!("libLLVM.so.{newest}.1"), format!("libLLVM-{newest}.so")];
    let mut probes = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    if let Some(path) = probes.find(|path| path.is_file()) {
        return Ok(path);
    }
    let files = folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let mut found: Vec<_> =
        files.filter_map(|file| Some((version_in(file.file_name().to_str()?)?, file.path()))).collect();
    found.retain(|(version, path)| {
        wanted.map_or(version >= LLVM_VERSIONS.start(), |it| it == *version) && path.is_file()
    });
    let best = found.into_iter().rev().max_by_key(|&(version, _)| (version <= newest, version));
    best.map(|(_, path)| path).ok_or_else(|| {
        let which = wanted.map_or("15 or later".to_owned(), |version| format!("{version} (OXCL_LLVM says so)"));
        fault(format!("this output needs libLLVM {which}, and there is none in {}", listed(&folders)), INSTALL_LLVM)
    })
}

/// The major version in a name such as `libLLVM-15.so.1` or `libLLVM.so.19.1`.
fn version_in(file: &str) -> Option<u32> {
    let rest = file.strip_prefix("libLLVM-").or_else(|| file.strip_prefix("libLLVM.so."))?;
    rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// `chosen` is the value of `--ld-path`.
pub fn linker(chosen: Option<&Path>) -> Result<PathBuf> {
    const INSTALL: &str =
        "install lld (lld-22 on Debian and Ubuntu), name it with --ld-path=, or stop at an object with -c";
    let mut folders = folders_in("PATH");
    let search = |folders: &[PathBuf], name: &Path| folders.iter().map(|it| it.join(name)).find(|it| it.is_file());
    if let Some(name) = chosen {
        let found = Some(name.to_owned()).filter(|path| path.components().count() > 1 && path.is_file());
        let missing = || fault(format!("--ld-path names '{}', which is not a program", name.display()), INSTALL);
        return found.or_else(|| search(&folders, name)).ok_or_else(missing);
    }
    folders.push(rocm_root().join("llvm/bin"));
    let names = LLVM_VERSIONS.rev().map(|version| format!("ld.lld-{version}"));
    let mut names = std::iter::once(format!("ld.lld{}", env::consts::EXE_SUFFIX)).chain(names);
    names.find_map(|name| search(&folders, name.as_ref())).ok_or_else(|| {
        fault(format!("found no linker: ld.lld or ld.lld-15 to 22 is in none of {}", listed(&folders)), INSTALL)
    })
}

/// The `oxcl` executable, for a process that only holds oxcl as a library.
pub fn executable() -> Result<PathBuf> {
    const HELP: &str = "put oxcl on the PATH, or set OXCL_EXECUTABLE to its path";
    let name = format!("oxcl{}", env::consts::EXE_SUFFIX);
    let candidates: Vec<PathBuf> = match variable("OXCL_EXECUTABLE") {
        Some(path) => vec![path],
        None => {
            let home = own_file().and_then(|file| Some(file.canonicalize().ok()?.parent()?.to_owned()));
            let near = home.into_iter().flat_map(|home| ["", "../bin", "../../bin", ".."].map(|step| home.join(step)));
            near.chain(folders_in("PATH")).map(|folder| folder.join(&name)).collect()
        }
    };
    let missing = || fault(format!("LLVM runs in the oxcl executable, which is not at {}", listed(&candidates)), HELP);
    candidates.iter().find(|path| path.is_file()).cloned().ok_or_else(missing)
}

/// The shared library or program that holds this code.
#[cfg(unix)]
#[allow(unsafe_code)]
fn own_file() -> Option<PathBuf> {
    use std::{ffi, mem::MaybeUninit, os::unix::ffi::OsStrExt};
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` fills `info` in, and the name lasts as long as this code stays loaded.
    let name = unsafe {
        libc::dladdr(own_file as *const ffi::c_void, info.as_mut_ptr());
        ffi::CStr::from_ptr(info.assume_init().dli_fname.as_ref()?)
    };
    Some(PathBuf::from(ffi::OsStr::from_bytes(name.to_bytes()))).filter(|it| it.is_file()).or(env::current_exe().ok())
}

#[cfg(not(unix))]
fn own_file() -> Option<PathBuf> {
    env::current_exe().ok()
}

#[test]
fn versions_come_from_file_names() {
    let names = ["libLLVM-15.so.1", "libLLVM.so.19.1", "libLLVM.so.20.0git", "libLLVMSPIRVLib.so.19", "libLLVM-C.so"];
    assert_eq!(names.map(version_in), [Some(15), Some(19), Some(20), None, None]);
}
