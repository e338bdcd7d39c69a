//! A module that is ready to run.

use std::sync::{Arc, OnceLock};

use oxcl_base::{AddressSpace, Arena, Diagnostic, Span};
use oxcl_ir::{FuncId, FunctionFlags, Module, Reach};

use crate::{
    Config, Error, Kernel, Launch,
    enqueue::{Blocks, block_functions},
    traits,
    traits::Traits,
    variables::Variables,
};

#[derive(Clone)]
pub struct Program {
    kernels: Arc<[Kernel]>,
    variable_bytes: u64,
}

/// What the kernels of a program share.
pub(crate) struct Executable {
    /// With the builtin library expanded.
    pub module: Module,
    pub reach: Reach,
    pub traits: Arena<FuncId, Traits>,
    pub variables: Variables,
    pub config: Config,
}

/// The kernels that the host cannot name.
#[derive(Default)]
pub(crate) struct HiddenKernels {
    /// They run once, before any other.
    constructors: Vec<Kernel>,
    constructed: OnceLock<Result<(), Error>>,
    pub blocks: Blocks,
}

impl Program {
    /// Takes a linked module for a 64-bit SPIR-V target, and follows the environment. It compiles nothing yet.
    pub fn new(module: Module) -> Result<Self, Vec<Diagnostic>> {
        Self::with_config(module, Config::from_environment().map_err(unplaced)?)
    }

    pub fn with_config(mut module: Module, config: Config) -> Result<Self, Vec<Diagnostic>> {
        let variables = module.globals.iter().filter(|global| global.space == AddressSpace::Global);
        let variable_bytes = variables.map(|global| module.types.size(global.ty)).fold(0, u64::saturating_add);
        // Only the library's hints count: a call runs one lane at a time, and inlining delays the first result.
        let hints = FunctionFlags::NO_INLINE | FunctionFlags::ALWAYS_INLINE;
        module.functions.iter_mut().for_each(|function| function.flags.remove(hints));
        oxcl_library::expand(&mut module).map_err(|why| unplaced(why.to_string()))?;

        let reach = Reach::new(&module);
        let traits = traits::survey(&module, &reach)?;
        let variables = Variables::new(&module);
        let variables = variables.ok_or_else(|| unplaced("there is not enough memory for the program's variables"))?;
        let config = Config { isa: config.isa.min(crate::Isa::detect()), ..config };
        let executable = Arc::new(Executable { module, reach, traits, variables, config });

        let functions = &executable.module.functions;
        let kernels = executable.reach.reached_functions().map(|(id, _)| id);
        let kernels = kernels.filter(|&id| functions[id].kernel.is_some() && functions[id].body.is_some());
        let (blocks, mut hidden, mut named) =
            (block_functions(&executable.module), HiddenKernels::default(), Vec::new());
        for id in kernels {
            let kernel = || Kernel::new(executable.clone(), id, Arc::default());
            match blocks.get(&id) {
                Some(&fits) => hidden.blocks.extend(fits.then(|| (id.index() as u64, kernel()))),
                None if functions[id].is_startup() => hidden.constructors.push(kernel()),
                None => named.push(id),
            }
        }
        let hidden = Arc::new(hidden);
        let kernels = named.into_iter().map(|id| Kernel::new(executable.clone(), id, hidden.clone()));
        Ok(Self { kernels: kernels.collect(), variable_bytes })
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The size of the variables in the global address space.
    pub fn variable_bytes(&self) -> u64 {
        self.variable_bytes
    }
}

fn unplaced(message: impl Into<String>) -> Vec<Diagnostic> {
    vec![Diagnostic::error(Span::NONE, message)]
}

impl Executable {
    /// A function and those that it calls, directly or not.
    pub fn reached_from(&self, function: FuncId) -> Vec<FuncId> {
        let mut seen = vec![false; self.module.functions.len()];
        let (mut found, mut done) = (vec![function], 0);
        while let Some(&caller) = found.get(done) {
            let callees = self.reach.functions[caller].iter().flat_map(|uses| &uses.calls).map(|&(callee, _)| callee);
            found.extend(callees.filter(|callee| !std::mem::replace(&mut seen[callee.index()], true)));
            done += 1;
        }
        found
    }
}

impl HiddenKernels {
    /// The caller that runs the constructors gets what they print.
    ///
    /// # Safety
    /// They are free of undefined behaviour.
    #[allow(unsafe_code)]
    pub unsafe fn construct_once(&self) -> Result<Vec<u8>, Error> {
        let mut output = Vec::new();
        let launch = Launch {
            dims: 1,
            offset: [0; 3],
            global: [1; 3],
            local: None,
            args: &[],
            largest_buffer: 0,
            default_queue: 0,
        };
        // SAFETY: a constructor takes no arguments, and the caller vouches for what it does.
        let run =
            || self.constructors.iter().try_for_each(|it| unsafe { it.run(&launch) }.map(|text| output.extend(text)));
        self.constructed.get_or_init(run).clone().map(|()| output)
    }
}
