//! ROCm's device libraries: where they are, and which of them the options call for.

use std::{
    fs,
    path::{Path, PathBuf},
};

use oxcl_base::{Arch, Options, Target};

use super::Processor;
use crate::{Config, Result, fault, tools, worker::Library};

impl Config {
    pub fn links_device_libraries(&self, target: &Target) -> bool {
        target.arch == Arch::Amdgcn && target.system() == "amdhsa" && !self.omits_device_libraries
    }
}

/// A flag or a variable that names a place rules the usual places out.
pub(crate) fn find_device_libraries(config: &Config) -> Result<PathBuf> {
    let mut folders = config.device_library_paths.clone();
    if folders.is_empty() {
        let root = config.rocm_path.clone().or_else(|| tools::variable("ROCM_PATH"));
        folders = match (root, tools::variable("HIP_DEVICE_LIB_PATH").filter(|_| config.rocm_path.is_none())) {
            (_, Some(folder)) => vec![folder],
            (Some(root), None) => within(&root),
            (None, None) => usual_roots().iter().flat_map(|root| within(root)).collect(),
        };
    }
    let holds_libraries =
        |folder: &&PathBuf| ["opencl.bc", "ocml.bc", "ockl.bc"].iter().all(|it| folder.join(it).is_file());
    folders.iter().find(holds_libraries).cloned().ok_or_else(|| {
        fault(
            format!("cannot find the ROCm device libraries (opencl.bc, ocml.bc and ockl.bc) in {}", tools::listed(&folders)),
            "install rocm-device-libs, name their folder with --rocm-device-lib-path=, or leave them out with -nogpulib",
        )
    })
}

/// The entries of `folder` whose names start with `prefix`, the highest version first.
fn versions(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let numbered = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let numbers: Vec<u32> = name.strip_prefix(prefix)?.split('.').map_while(|it| it.parse().ok()).collect();
        (!numbers.is_empty()).then(|| (numbers, entry.path()))
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_unstable();
    numbered.into_iter().rev().map(|(_, path)| path).collect()
}

fn usual_roots() -> Vec<PathBuf> {
    let mut roots = vec![PathBuf::from("/opt/rocm")];
    roots.extend(versions("/opt".as_ref(), "rocm-"));
    roots.extend(tools::variable("CONDA_PREFIX"));
    // Fedora's and Debian's places.
    roots.push("/usr/lib64/rocm".into());
    roots.extend(versions("/usr/lib".as_ref(), "llvm-"));
    roots.extend([format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH).into(), "/usr".into()]);
    roots
}

fn within(root: &Path) -> Vec<PathBuf> {
    let compilers = ["lib/llvm/lib/clang", "llvm/lib/clang", "lib/clang"].map(|it| versions(&root.join(it), ""));
    let homes = [root.to_owned()].into_iter().chain(compilers.into_iter().flatten());
    let folders = homes.flat_map(|home| ["amdgcn/bitcode", "lib/amdgcn/bitcode"].map(|it| home.join(it)));
    folders.enumerate().filter(|(index, folder)| *index == 0 || folder.is_dir()).map(|(_, folder)| folder).collect()
}

/// All but the [`abi_library`], each after those that use it. A control library defines one constant.
pub(crate) fn device_libraries(folder: &Path, options: &Options) -> Vec<Library> {
    let (target, math) = (&options.target, options.math);
    let library =
        |name: &str, prefix: &str| Library { path: folder.join(format!("{name}.bc")), prefix: prefix.to_owned() };
    let switch = |name: &str, is_on: bool| {
        library(&format!("oclc_{name}_{}", if is_on { "on" } else { "off" }), &format!("__oclc_{name}"))
    };
    let processor = Processor::of(target);
    let isa = processor.map_or("unknown", |it| it.name.trim_start_matches("gfx"));
    let is_wide = processor.is_none_or(|it| it.wavefront_size(target) == 64);
    vec![
        library("opencl", ""),
        library("ocml", "__ocml_"),
        library("ockl", "__ockl_"),
        library("ocml", "__ocml_"),
        switch("daz_opt", crate::text::flushes_float_subnormals(target, math)),
        switch("finite_only", math.finite_math_only),
        switch("unsafe_math", math.unsafe_math),
        switch("correctly_rounded_sqrt", math.correctly_rounded_divide_sqrt),
        Library { prefix: "__oclc_wavefrontsize".to_owned(), ..switch("wavefrontsize64", is_wide) },
        library(&format!("oclc_isa_version_{isa}"), "__oclc_ISA_version"),
    ]
}

pub(crate) fn abi_library(folder: &Path, code_object_version: u32) -> Library {
    Library {
        path: folder.join(format!("oclc_abi_version_{code_object_version}00.bc")),
        prefix: "__oclc_ABI_version".to_owned(),
    }
}
