//! Programs: where each came from, and the state of its last build.
//!
//! A build runs on the calling thread, and ends before the call returns. It stops at oxcl's IR: a kernel becomes
//! machine code when it is first launched.

mod binary;
mod build;
mod options;

use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use opencl_sys::*;
use oxcl_base::Overlay;
use oxcl_compile::flags;
use oxcl_ir::Module;
use oxcl_spirv::SpecConstant;

use self::{build::Build, options::LinkOptions};
pub use self::{build::Product, options::CompileOptions};
use crate::{
    Result,
    context::Context,
    lock,
    object::{Header, Object, object},
    require,
};

pub enum Origin {
    Source(Vec<u8>),
    Spirv(Spirv),
    Binary(Arc<Product>),
    Linker,
}

pub struct Spirv {
    pub bytes: Vec<u8>,
    constants: Vec<SpecConstant>,
    /// The bits that the application has given to constants, by id.
    values: Mutex<Vec<(u32, u64)>>,
}

#[repr(C)]
pub struct Program {
    header: Header,
    pub context: Arc<Context>,
    pub origin: Origin,
    /// The kernel objects that are alive.
    pub kernels: AtomicUsize,
    state: Mutex<State>,
}
object!(Program, CL_INVALID_PROGRAM, is_listed: false);

pub struct State {
    pub status: cl_build_status,
    pub options: Vec<u8>,
    pub log: String,
    pub product: Option<Arc<Product>>,
}

impl Program {
    fn new(context: Arc<Context>, origin: Origin) -> Arc<Self> {
        let product = if let Origin::Binary(product) = &origin { Some(product.clone()) } else { None };
        let state = State { status: CL_BUILD_NONE, options: Vec::new(), log: String::new(), product }.into();
        Self { header: Header::new(Self::INVALID), context, origin, kernels: 0.into(), state }.share()
    }

    pub fn from_source(context: Arc<Context>, source: Vec<u8>) -> Arc<Self> {
        Self::new(context, Origin::Source(source))
    }

    pub fn from_spirv(context: Arc<Context>, bytes: &[u8]) -> Result<Arc<Self>> {
        let constants = oxcl_spirv::spec_constants(bytes).inspect_err(|error| context.report(&error.to_string()));
        let constants = constants.map_err(|_| CL_INVALID_VALUE)?;
        Ok(Self::new(context, Origin::Spirv(Spirv { bytes: bytes.to_vec(), constants, values: Mutex::default() })))
    }

    pub fn from_binary(context: Arc<Context>, bytes: &[u8]) -> Result<Arc<Self>> {
        let read = Build::default().run(|_| binary::read(bytes).inspect_err(|message| context.report(message)).ok());
        let (module, kind) = read.ok_or(CL_INVALID_BINARY)?;
        let product = Product { binary: Ok(bytes.to_vec()).into(), ..Product::new(module, kind) };
        Ok(Self::new(context, Origin::Binary(product.into())))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn executable(&self) -> Result<Arc<Product>> {
        self.state().product.clone().filter(|product| product.code.is_some()).ok_or(CL_INVALID_PROGRAM_EXECUTABLE)
    }

    pub fn specialize(&self, id: u32, value: &[u8]) -> Result {
        let Origin::Spirv(spirv) = &self.origin else { return Err(CL_INVALID_PROGRAM) };
        let constant = spirv.constants.iter().find(|constant| constant.id == id).ok_or(CL_INVALID_SPEC_ID)?;
        require(value.len() == constant.size as usize, CL_INVALID_VALUE)?;
        let mut values = lock(&spirv.values);
        values.retain(|&(other, _)| other != id);
        values.push((id, value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))));
        Ok(())
    }

    pub fn build(&self, options: &[u8]) -> Result {
        self.build_with(options, CompileOptions::parse(options))
    }

    /// `text` is only recorded.
    pub fn build_with(&self, text: &[u8], options: flags::Result<CompileOptions>) -> Result {
        require(!matches!(self.origin, Origin::Linker), CL_INVALID_OPERATION)?;
        let errors = [CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE];
        self.attempt(text, options, errors, |build, mut options| {
            options.settings.whole_program = true;
            let module = self.module(build, options, &Overlay::default())?;
            let mut product = build.make_executable(module)?;
            if let Origin::Binary(loaded) = &self.origin
                && loaded.kind == product.kind
            {
                product.binary = loaded.binary.clone();
            }
            Some(product)
        })
    }

    pub fn compile(&self, options: &[u8], headers: &Overlay) -> Result {
        require(matches!(self.origin, Origin::Source(_) | Origin::Spirv(_)), CL_INVALID_OPERATION)?;
        let errors = [CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE];
        self.attempt(options, CompileOptions::parse(options), errors, |build, options| {
            Some(Product::new(self.module(build, options, headers)?, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT))
        })
    }

    /// Once linking has begun there is a program, even if only to hold the log. It comes with how the link ended.
    pub fn link(context: Arc<Context>, options: &[u8], inputs: &[Arc<Self>]) -> Result<(Arc<Self>, Result)> {
        let parsed = LinkOptions::parse(options).map_err(|_| CL_INVALID_LINKER_OPTIONS)?;
        let module = |input: &Arc<Self>| {
            context.require_same(&input.context)?;
            let product = input.state().product.clone().filter(|it| it.kind != CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
            product.map(|product| product.module.clone()).ok_or(CL_INVALID_OPERATION)
        };
        let modules = inputs.iter().map(module).collect::<Result<_>>()?;
        let program = Self::new(context, Origin::Linker);
        let errors = [CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE];
        let outcome = program.attempt(options, Ok(parsed), errors, |build, options| {
            let module = build.link(modules)?;
            match options.creates_library {
                true => Some(Product::new(module, CL_PROGRAM_BINARY_TYPE_LIBRARY)),
                false => build.make_executable(module),
            }
        });
        Ok((program, outcome))
    }

    fn module(&self, build: &mut Build, options: CompileOptions, headers: &Overlay) -> Option<Module> {
        match &self.origin {
            Origin::Source(source) => build.compile(source, options, headers),
            Origin::Spirv(spirv) => build.read_spirv(&spirv.bytes, &lock(&spirv.values), &options),
            Origin::Binary(product) => Some(product.module.clone()),
            Origin::Linker => None,
        }
    }

    /// Runs a build, and records how it went. The errors are those for bad options, and for any other failure.
    fn attempt<O>(
        &self,
        text: &[u8],
        options: flags::Result<O>,
        [bad_options, failure]: [cl_int; 2],
        stages: impl FnOnce(&mut Build, O) -> Option<Product>,
    ) -> Result {
        require(self.kernels.load(Relaxed) == 0, CL_INVALID_OPERATION)?;
        let before = mem::replace(&mut self.state().status, CL_BUILD_IN_PROGRESS);
        require(before != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION)?;

        let (mut build, mut error) = (Build::default(), failure);
        let product = build.run(|build| match options {
            Ok(options) => stages(build, options),
            Err(diagnostic) => {
                build.report(&[*diagnostic]);
                error = bad_options;
                None
            }
        });
        let outcome = require(product.is_some(), error);
        let status = if product.is_some() { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR };
        *self.state() = State { status, options: text.to_vec(), log: build.log, product: product.map(Arc::new) };
        outcome
    }
}
