//! The stages of a build: source or SPIR-V to a module, modules to one, and that to something the CPU can run.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::OnceLock,
};

use opencl_sys::*;
use oxcl_base::{Diagnostic, Overlay, Session, Sources, Span};
use oxcl_compile::report::{self, Style};
use oxcl_ir::{Linkage, Module};

use super::{binary, options::CompileOptions};
use crate::{describe_panic, host};

/// What a successful build leaves.
pub struct Product {
    pub kind: cl_program_binary_type,
    /// Set once it is an executable that has been built.
    pub code: Option<oxcl_cpu::Program>,
    pub module: Module,
    /// What the module's spans point into, kept under `-g`.
    pub sources: Option<Sources>,
    /// Few applications ask for it, so it is written when one does.
    pub(super) binary: OnceLock<Result<Vec<u8>, String>>,
}

impl Product {
    pub(super) fn new(module: Module, kind: cl_program_binary_type) -> Self {
        Self { kind, code: None, module, sources: None, binary: OnceLock::new() }
    }

    pub fn kernels(&self) -> &[oxcl_cpu::Kernel] {
        self.code.as_ref().map_or(&[], |code| code.kernels())
    }

    pub fn binary(&self) -> Result<&[u8], &String> {
        let write = || {
            let mut build = Build::default();
            let bytes = build.run(|build| binary::write(&self.module, self.kind).map_err(|it| build.report(&it)).ok());
            bytes.ok_or(build.log)
        };
        self.binary.get_or_init(write).as_deref()
    }
}

pub fn read_spirv(bytes: &[u8], constants: &[(u32, u64)]) -> Result<Module, String> {
    let module = oxcl_spirv::read(bytes, constants).map_err(|error| error.to_string())?;
    if module.types.target().address_bits != 64 {
        return Err("the module has 32-bit addresses, but the device has 64-bit ones".to_owned());
    }
    Ok(module)
}

/// A stage that fails returns `None`, and the log says why.
#[derive(Default)]
pub struct Build {
    pub log: String,
    style: Style,
    /// What spans point into, if the module came straight from a source.
    session: Option<Session>,
}

impl Build {
    /// Gives the stages what they count on, and the application's thread may lack: a stack for the most deeply nested
    /// source, and the default floating-point mode.
    pub fn run<T>(&mut self, stages: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        // It costs nothing until it is touched, but the system refuses more than could ever be.
        let stack_bytes = (host::address_space() / 16).min(host::memory() as usize / 2).min(1 << 30);
        let run = || host::with_default_float_mode(|| stacker::grow(stack_bytes, || stages(self)));
        panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| self.fail([describe_panic(&*panic)]))
    }

    pub fn report(&mut self, diagnostics: &[Diagnostic]) {
        let session = self.session.as_ref();
        self.log.extend(diagnostics.iter().map(|diagnostic| report::render(session, diagnostic, self.style)));
    }

    fn fail<T>(&mut self, messages: impl IntoIterator<Item = String>) -> Option<T> {
        self.report(&messages.into_iter().map(|message| Diagnostic::error(Span::NONE, message)).collect::<Vec<_>>());
        None
    }

    pub fn compile(&mut self, source: &[u8], options: CompileOptions, headers: &Overlay) -> Option<Module> {
        let CompileOptions { mut settings, path } = options;
        self.style = Style { has_colour: settings.colour == Some(true), omits_excerpts: settings.omits_excerpts };
        self.report(&settings.notices);
        if !headers.is_empty() {
            settings.preprocessor.include_dirs.insert(0, ".".into());
        }
        let outcome = oxcl_compile::compile(&settings, headers, &path, settings.is_cxx, source.to_vec());
        self.session = Some(outcome.session);
        self.report(&outcome.diagnostics);
        outcome.module
    }

    pub fn read_spirv(&mut self, bytes: &[u8], constants: &[(u32, u64)], options: &CompileOptions) -> Option<Module> {
        let mut module = match read_spirv(bytes, constants) {
            Ok(module) => module,
            Err(error) => return self.fail([error]),
        };
        module.math = options.settings.math.with_implications();
        for kernel in module.functions.iter_mut().filter_map(|function| function.kernel.as_deref_mut()) {
            kernel.uniform_work_group_size |= options.settings.uniform_work_group_size == Some(true);
        }
        Some(module)
    }

    pub fn link(&mut self, modules: Vec<Module>) -> Option<Module> {
        oxcl_ir::link(modules).map_or_else(|messages| self.fail(messages), Some)
    }

    pub fn make_executable(&mut self, mut module: Module) -> Option<Product> {
        // Nothing links with an executable, and most of a large program is often functions that no kernel calls.
        for function in module.functions.iter_mut().filter(|it| it.kernel.is_none() && it.body.is_some()) {
            function.linkage = Linkage::Internal;
        }
        oxcl_ir::opt::prune(&mut module);
        oxcl_ir::optimize(&mut module);
        let code = oxcl_cpu::Program::new(module.clone()).map_err(|diagnostics| self.report(&diagnostics)).ok()?;
        let sources = self.session.take().filter(|session| session.options.debug_info).map(|session| session.sources);
        Some(Product { code: Some(code), sources, ..Product::new(module, CL_PROGRAM_BINARY_TYPE_EXECUTABLE) })
    }
}
