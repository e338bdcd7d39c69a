//! The worker's side: parse, link libraries, optimise, emit.

use std::{
    io::{self, BufRead, Read, Write},
    mem,
    path::Path,
};

use rustc_hash::FxHashSet;
use serde_json::json;

use super::{
    Job, Library,
    api::{Linkage, Llvm, Machine, Module, exit_at_once},
};
use crate::{
    Result, amdgpu, fault,
    text::header,
    tools::{INSTALL_LLVM, LLVM_VERSIONS},
};

pub(super) fn serve(library: &Path) -> ! {
    let (head, output) = match answer(library) {
        Ok((output, llvm)) => {
            let warnings = llvm.reports.lock().map(|it| it.warnings.clone()).unwrap_or_default();
            (json!({ "size": output.len(), "version": llvm.version(), "warnings": warnings }), output)
        }
        Err(error) => (json!({ "error": error.message, "help": error.help }), &[][..]),
    };
    let mut stream = io::stdout().lock();
    let written = writeln!(stream, "{head}").and_then(|()| stream.write_all(output)).and_then(|()| stream.flush());
    exit_at_once(written.is_err().into())
}

fn answer(library: &Path) -> Result<(&'static [u8], &'static Llvm)> {
    let (mut stream, mut line, mut text) = (io::stdin().lock(), String::new(), Vec::new());
    let read = stream.read_line(&mut line).and_then(|_| stream.read_to_end(&mut text));
    let job = read.ok().and_then(|_| Job::from_json(&serde_json::from_str(&line).ok()?));
    let job =
        job.ok_or_else(|| fault("the oxcl executable is of another release than its caller", "install them together"))?;

    let llvm = Llvm::load(library)
        .map_err(|cause| fault(format!("cannot load '{}' as libLLVM: {cause}", library.display()), INSTALL_LLVM))?;
    if llvm.version() < *LLVM_VERSIONS.start() {
        return Err(fault(
            format!("'{}' is older than LLVM {}", library.display(), LLVM_VERSIONS.start()),
            INSTALL_LLVM,
        ));
    }
    let mut run = Run { llvm, version: llvm.version(), job, machine: None, layout: None };
    Ok((run.compile(text)?, llvm))
}

struct Run {
    llvm: &'static Llvm,
    version: u32,
    job: Job,
    machine: Option<Machine>,
    layout: Option<String>,
}

impl Run {
    fn compile(&mut self, mut text: Vec<u8>) -> Result<&'static [u8]> {
        let llvm = self.llvm;
        if self.job.triple.starts_with("amdgcn") {
            amdgpu::check_llvm_version(&self.job.cpu, self.job.code_object_version, self.version)?;
            text.extend(amdgpu::version_flag(Some(self.version), self.job.code_object_version).into_bytes());
        }
        if self.job.needs_machine {
            self.choose_machine()?;
        } else if !self.job.arguments.is_empty() {
            llvm.set_options(&self.job.arguments);
        }
        if let Some(layout) = &self.layout {
            // The parser reads the layout before anything else, and needs it for default alignments.
            text.splice(..0, header(&self.job.triple, layout).into_bytes());
        }
        let refused = |cause: String| {
            let help =
                if self.version < *LLVM_VERSIONS.end() { "a newer LLVM may take it: see 'oxcl doctor'" } else { "" };
            fault(format!("LLVM {} refuses this program: {}", self.version, cause.trim_end()), help)
        };
        let module = llvm.parse(&text).map_err(refused)?;
        llvm.verify(&module).map_err(refused)?;

        self.link_libraries(&module)?;
        if !self.job.passes.is_empty() {
            self.run_passes(&module, &self.job.passes)?;
        }
        let output =
            llvm.write(&module, self.machine, self.job.output).map_err(|cause| fault(format!("LLVM: {cause}"), ""))?;
        match self.take_errors() {
            errors if errors.is_empty() => Ok(output),
            errors => Err(fault(errors, "")),
        }
    }

    fn choose_machine(&mut self) -> Result<()> {
        let (llvm, job) = (self.llvm, &mut self.job);
        let back_end = match job.triple.split('-').next().unwrap_or_default() {
            "amdgcn" | "r600" => "AMDGPU",
            "nvptx" | "nvptx64" => "NVPTX",
            "aarch64" | "arm64" => "AArch64",
            _ => "X86",
        };
        llvm.enable(back_end);
        if job.keeps_order {
            job.arguments.extend(["-enable-misched=false", "-pre-RA-sched=source"].map(str::to_owned));
        }
        if !job.arguments.is_empty() {
            llvm.set_options(&job.arguments);
        }
        if job.cpu == Job::HOST_CPU {
            (job.cpu, job.features) = llvm.host();
        }
        let machine = llvm.machine(&job.triple, &job.cpu, &job.features, job.level);
        let machine = machine
            .map_err(|cause| fault(format!("this libLLVM has no {back_end} back end: {cause}"), INSTALL_LLVM))?;
        (self.machine, self.layout) = (Some(machine), Some(llvm.layout(machine)));
        Ok(())
    }

    fn run_passes(&self, module: &Module, passes: &str) -> Result<()> {
        self.llvm
            .run_passes(module, passes, self.machine, self.job.level)
            .map_err(|cause| fault(format!("LLVM: {cause}"), ""))
    }

    fn take_errors(&self) -> String {
        const MOST: usize = 20;
        let mut errors = self.llvm.reports.lock().map(|mut it| mem::take(&mut it.errors)).unwrap_or_default();
        errors.dedup();
        errors.truncate(MOST);
        errors.join("\n")
    }

    fn undefined(&self, module: &Module) -> Vec<String> {
        let symbols =
            self.llvm.symbols(module).into_iter().filter(|&it| !self.llvm.is_defined(it) && self.llvm.is_used(it));
        symbols.map(|it| self.llvm.name(it)).filter(|name| !name.starts_with("llvm.")).collect()
    }

    /// Takes what the module uses from each library, as private copies that are compiled with the module's options.
    fn link_libraries(&self, module: &Module) -> Result<()> {
        let (llvm, job) = (self.llvm, &self.job);
        if job.libraries.is_empty() {
            return Ok(());
        }
        let mut libraries = job.libraries.clone();
        if let Some(folder) = &job.device_libraries {
            libraries.push(amdgpu::abi_library(
                folder,
                amdgpu::code_object_version(Some(self.version), job.code_object_version),
            ));
            // The calls that stand for `printf` need the libraries too.
            if self.undefined(module).iter().any(|name| name == "printf") {
                self.run_passes(module, "amdgpu-printf-runtime-binding")?;
            }
        }
        let own: FxHashSet<_> = llvm.symbols(module).into_iter().filter(|&it| llvm.is_defined(it)).collect();
        let is_claimed = |name: &str| libraries.iter().any(|it| !it.prefix.is_empty() && name.starts_with(&it.prefix));
        for library in &libraries {
            let may_hold = |name: &String| {
                if library.prefix.is_empty() { !is_claimed(name) } else { name.starts_with(&library.prefix) }
            };
            if self.undefined(module).iter().any(may_hold) {
                self.link(module, library)?;
            }
        }

        for symbol in llvm.symbols(module).into_iter().filter(|it| llvm.is_defined(*it) && !own.contains(it)) {
            if llvm.has_linkage(symbol, Linkage::LinkOnce) {
                llvm.set_linkage(symbol, Linkage::Internal);
            }
            for key in ["denormal-fp-math", "denormal-fp-math-f32"] {
                llvm.change_attribute(symbol, key, |mode| mode.filter(|it| !it.contains("dynamic")).map(str::to_owned));
            }
            for (key, value) in &job.attributes {
                llvm.change_attribute(symbol, key, |_| Some(value.clone()));
            }
            llvm.change_attribute(symbol, "target-features", |needed| {
                let lists: Vec<_> = [&job.features[..]].into_iter().chain(needed).filter(|it| !it.is_empty()).collect();
                (!lists.is_empty()).then(|| lists.join(","))
            });
        }
        Ok(())
    }

    fn link(&self, module: &Module, library: &Library) -> Result<()> {
        let llvm = self.llvm;
        let failure = |cause: String| {
            let is_rocms = self.job.device_libraries.as_ref().is_some_and(|folder| library.path.starts_with(folder));
            let help = match (is_rocms, library.path.is_file()) {
                (true, false) => {
                    "these device libraries are too old for this processor or code object version: install newer ones"
                }
                (_, true) => "bitcode needs an LLVM at least as new as the one that wrote it: see 'oxcl doctor'",
                (false, false) => "",
            };
            let path = library.path.display();
            fault(format!("LLVM {} cannot link '{path}': {cause}{}", self.version, self.take_errors()), help)
        };
        let bitcode = llvm.open_bitcode(&library.path).map_err(failure)?;
        if let Some(layout) = &self.layout {
            llvm.retarget(&bitcode, &self.job.triple, layout);
        }
        if library.prefix.is_empty() && self.job.triple.starts_with("amdgcn") {
            // Libraries that older clangs built spell out the generic address space in their symbols.
            let wanted: FxHashSet<_> = self.undefined(module).into_iter().collect();
            for symbol in llvm.symbols(&bitcode) {
                let modern = Some(llvm.name(symbol))
                    .filter(|name| name.contains("PU3AS0"))
                    .map(|name| name.replace("PU3AS0", "P"));
                modern.filter(|name| wanted.contains(name)).inspect(|name| llvm.rename(symbol, name));
            }
        }
        // The linker takes such a definition only if something uses it.
        for symbol in llvm.symbols(&bitcode).into_iter().filter(|&it| llvm.is_defined(it)) {
            if llvm.has_linkage(symbol, Linkage::External) || llvm.has_linkage(symbol, Linkage::Weak) {
                llvm.set_linkage(symbol, Linkage::LinkOnce);
            }
        }
        if llvm.link(module, bitcode) { Ok(()) } else { Err(failure(String::new())) }
    }
}
