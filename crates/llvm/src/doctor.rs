//! `oxcl doctor`: what was found of the things that LLVM's outputs need.

use std::fmt::Write;

use oxcl_base::{Language, Options, Target};

use crate::{
    Config, Result, amdgpu,
    tools::{self, LLVM_VERSIONS},
    worker::{Job, Worker},
};

/// A report with one entry for each thing. Each is tried, not only found.
pub fn doctor(config: &Config) -> String {
    let mut report =
        format!("oxcl {}: checking, SPIR-V and unoptimised LLVM IR need nothing else\n", env!("CARGO_PKG_VERSION"));
    let entries = [
        ("libLLVM", "bitcode, optimised LLVM IR, machine code", llvm()),
        (
            "ld.lld",
            "the rare code objects that oxcl cannot link itself",
            tools::linker(config.linker.as_deref()).map(|it| it.display().to_string()),
        ),
        ("ROCm device libraries", "builtins on AMD GPUs", device_libraries(config)),
    ];
    for (name, purpose, finding) in entries {
        _ = match finding {
            Ok(found) => writeln!(report, "\nok       {name}, for {purpose}\n         {found}"),
            Err(fault) => {
                let lines =
                    [&fault.message].into_iter().chain(fault.notes.iter().map(|it| &it.message)).chain(&fault.help);
                let lines: Vec<_> = lines.flat_map(|text| text.lines()).collect();
                writeln!(report, "\nmissing  {name}, for {purpose}\n         {}", lines.join("\n         "))
            }
        };
    }
    report
}

fn llvm() -> Result<String> {
    let worker = Worker::find()?;
    let version = worker.run(&Job { output: crate::Output::Text, ..Job::default() }, "")?.version;
    let caveat = if LLVM_VERSIONS.contains(&version) { "" } else { ", newer than oxcl has been tested with" };
    Ok(format!("{} (LLVM {version}{caveat})", worker.llvm.display()))
}

fn device_libraries(config: &Config) -> Result<String> {
    const USES_EACH: &str = "declare i64 @_Z13get_global_idj(i32)\ndeclare float @__ocml_sin_f32(float)\n\
        define void @f() {\n  call i64 @_Z13get_global_idj(i32 0)\n  call float @__ocml_sin_f32(float 0.0)\n  ret void\n}";
    let folder = amdgpu::find_device_libraries(config)?;
    let target =
        Target { cpu: Some("gfx900".to_owned()), ..Target::from_triple("amdgcn-amd-amdhsa").unwrap_or_default() };
    let job = Job {
        triple: target.triple.clone(),
        cpu: "gfx900".to_owned(),
        needs_machine: true,
        libraries: amdgpu::device_libraries(&folder, &Options::new(Language::default(), target)),
        device_libraries: Some(folder.clone()),
        ..Job::default()
    };
    match Worker::find() {
        Ok(worker) => worker.run(&job, USES_EACH).map(|_| folder.display().to_string()),
        Err(_) => Ok(format!("{} (not tried, for want of libLLVM)", folder.display())),
    }
}
