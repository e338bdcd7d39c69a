//! Decides what an output needs of LLVM, the device libraries and the linker, and runs them.

use oxcl_base::{Arch, Diagnostic, Options, Session, Span, Warning};
use oxcl_ir::Module;

use crate::{
    Config, Output, Result, amdgpu, fault,
    text::{self, Style},
    worker::{Job, Library, Worker},
};

pub struct Emitted {
    pub output: Vec<u8>,
    /// What `--resource-usage` asks for.
    pub report: Option<String>,
}

/// Faults and LLVM's warnings go to the session.
pub fn emit(session: &mut Session, module: &Module, config: &Config, output: Output) -> Option<Emitted> {
    let style = Style {
        strict_aliasing: !config.relaxes_aliasing,
        is_for_back_end: !matches!(output, Output::Text | Output::Bitcode),
        defines_builtins: config.links_device_libraries(&session.options.target),
    };
    let emitted = text::write(module, &session.options, &session.sources, style)
        .and_then(|body| finish(session, module, config, output, &body).map_err(|fault| vec![*fault]));
    emitted.map_err(|faults| faults.into_iter().for_each(|fault| _ = session.diagnostics.report(fault))).ok()
}

fn finish(session: &mut Session, module: &Module, config: &Config, output: Output, body: &str) -> Result<Emitted> {
    let target = session.options.target.clone();
    let layout = text::data_layout(&target).ok_or_else(|| {
        let help = "-fsyntax-only works for every target; docs/targets.md lists those that get code";
        fault(format!("oxcl cannot write code for '{}'", target.triple), help)
    })?;
    if target.arch == Arch::Amdgcn && output == Output::CodeObject && target.cpu.is_none() {
        return Err(fault("a code object needs a processor", "name it as in -mcpu=gfx1030; rocminfo prints yours"));
    }
    let job = job(&session.options, config, output)?;
    if output == Output::Text && job.passes.is_empty() && job.libraries.is_empty() && config.resource_usage.is_none() {
        let flag = (target.arch == Arch::Amdgcn).then(|| amdgpu::version_flag(None, config.code_object_version));
        let text = text::header(&target.triple, &layout) + body + &flag.unwrap_or_default();
        return Ok(Emitted { output: text.into_bytes(), report: None });
    }

    let worker = Worker::find().map_err(|mut error| {
        if output == Output::Text {
            error.note(Span::NONE, "LLVM IR text needs no LLVM with -O0 and -nogpulib");
        }
        error
    })?;
    // LLVM's own layout for a target changes between versions, so the worker writes it. SPIR has no machine to ask.
    let header = if job.needs_machine { String::new() } else { text::header(&target.triple, &layout) };
    let text = header + body;
    let reply = worker.run(&job, &text)?;
    for warning in reply.warnings {
        session.diagnostics.report(Diagnostic::warning(Warning::Backend, Span::NONE, warning));
    }
    // What `-mllvm -print-after-all` and its kin print.
    eprint!("{}", reply.log);

    let report = config.resource_usage.map(|format| match job.output {
        Output::Object => amdgpu::resource_usage(&reply.output, &target, format),
        _ => {
            amdgpu::resource_usage(&worker.run(&Job { output: Output::Object, ..job }, &text)?.output, &target, format)
        }
    });
    let report = report.transpose()?;
    let output = if output == Output::CodeObject { amdgpu::link(&reply.output, module, config)? } else { reply.output };
    Ok(Emitted { output, report })
}

fn job(options: &Options, config: &Config, output: Output) -> Result<Job> {
    let target = &options.target;
    if config.arguments.iter().any(|argument| argument.trim_start_matches('-') == "misched=si") {
        let message = "-mllvm -misched=si makes LLVM crash or hang";
        return Err(fault(message, "choose that scheduler with -Xclang -target-feature -Xclang +si-scheduler"));
    }
    let mut libraries: Vec<_> = config.builtin_bitcode.iter().map(|path| Library::general(path.clone())).collect();
    let mut device_libraries = None;
    if config.links_device_libraries(target) {
        let folder = amdgpu::find_device_libraries(config)?;
        libraries.extend(amdgpu::device_libraries(&folder, options));
        device_libraries = Some(folder);
    }
    let is_llvm_ir = matches!(output, Output::Text | Output::Bitcode);
    let skips_passes = config.skips_passes || is_llvm_ir && options.opt_level == 0;
    Ok(Job {
        keeps_order: false,
        triple: target.triple.clone(),
        cpu: target.processor().unwrap_or_default().to_owned(),
        features: text::features(target).join(","),
        needs_machine: target.arch != Arch::Spir,
        arguments: config.arguments.clone(),
        libraries,
        device_libraries,
        attributes: text::common_attributes(options).into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        code_object_version: config.code_object_version,
        passes: if skips_passes { String::new() } else { format!("default<O{}>", options.opt_level) },
        level: options.opt_level,
        output: if output == Output::CodeObject { Output::Object } else { output },
    })
}
