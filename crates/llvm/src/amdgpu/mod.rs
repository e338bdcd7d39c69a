//! What AMD's GPUs need beyond LLVM: their processors, ROCm's device libraries, linking, and resource usage.

mod libraries;
mod link;
mod processor;
mod shared_object;
mod usage;

pub(crate) use self::{
    libraries::{abi_library, device_libraries, find_device_libraries},
    link::link,
    processor::{Processor, features},
    usage::resource_usage,
};
pub use self::{processor::check_target, usage::UsageFormat};
use crate::{Result, fault, tools};

/// `llvm` is the major version of the reader; `None` is the newest.
pub(crate) fn code_object_version(llvm: Option<u32>, chosen: Option<u32>) -> u32 {
    chosen.unwrap_or(match llvm {
        Some(..=17) => 4,
        Some(18..=19) => 5,
        _ => 6,
    })
}

/// The lines that tell LLVM the version. They take the metadata number that the text leaves free.
pub(crate) fn version_flag(llvm: Option<u32>, chosen: Option<u32>) -> String {
    let key = if matches!(llvm, Some(..=17)) { "amdgpu_code_object_version" } else { "amdhsa_code_object_version" };
    format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{key}\", i32 {}00}}\n", code_object_version(llvm, chosen))
}

/// An LLVM that does not know a processor or a version would carry on with another.
pub(crate) fn check_llvm_version(cpu: &str, code_object_version: Option<u32>, llvm: u32) -> Result<()> {
    let processor = Processor::named(cpu).map(|it| (it.since_llvm, format!("-mcpu={cpu}")));
    let since_llvm = |version| match version {
        ..5 => 15,
        5 => 17,
        _ => 19,
    };
    let version = code_object_version.map(|it| (since_llvm(it), format!("-mcode-object-version={it}")));
    match processor.into_iter().chain(version).find(|(needed, _)| *needed > llvm) {
        Some((needed, flag)) => {
            Err(fault(format!("{flag} needs LLVM {needed} or later, and this is LLVM {llvm}"), tools::INSTALL_LLVM))
        }
        None => Ok(()),
    }
}
