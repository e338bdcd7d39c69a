//! A kernel: what the API may ask about it, and the way in for a launch.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use oxcl_base::{AddressSpace, Span};
use oxcl_ir::{self as ir, FuncId, ParamFlags, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Error, Launch,
    context::Area,
    enqueue::Family,
    grid::{self, Grid},
    launch,
    program::{Executable, HiddenKernels},
    traits::Traits,
    variant::{Key, Variant},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Value { size: usize },
    Global,
    Constant,
    Local,
    Image(ir::Image),
    Sampler,
    Pipe,
    Queue,
}

/// Clones share their compiled code.
#[derive(Clone)]
pub struct Kernel {
    source: Arc<Source>,
    hidden: Arc<HiddenKernels>,
    variants: Arc<Mutex<FxHashMap<Key, Arc<Variant>>>>,
}

/// What every variant of a kernel is compiled from.
pub(crate) struct Source {
    pub executable: Arc<Executable>,
    pub id: FuncId,
    pub traits: Traits,
    pub params: Vec<ParamKind>,
    /// Where each argument lies, from the first.
    pub offsets: Vec<u64>,
    pub argument_bytes: u64,
}

impl Kernel {
    pub(crate) fn new(executable: Arc<Executable>, id: FuncId, hidden: Arc<HiddenKernels>) -> Self {
        let (types, mut area) = (&executable.module.types, Area::default());
        let describe = |param: &ir::Param| {
            let by_value = types.as_pointer(param.ty).filter(|_| param.flags.contains(ParamFlags::BY_VALUE));
            let ty = by_value.map_or(param.ty, |(pointee, _)| pointee);
            let kind = match types[ty] {
                TypeKind::Pointer { space: AddressSpace::Local, .. } => ParamKind::Local,
                TypeKind::Pointer { space: AddressSpace::Constant, .. } => ParamKind::Constant,
                TypeKind::Pointer { .. } => ParamKind::Global,
                TypeKind::Image(image) => ParamKind::Image(image),
                TypeKind::Sampler => ParamKind::Sampler,
                TypeKind::Pipe(_) => ParamKind::Pipe,
                TypeKind::Queue => ParamKind::Queue,
                _ => ParamKind::Value { size: types.size(ty) as usize },
            };
            (kind, area.reserve(types.size(ty).max(1), types.align(ty).bytes()))
        };
        let (params, offsets) = executable.module.functions[id].params.iter().map(describe).unzip();
        let traits = executable.traits[id];
        let source = Arc::new(Source { executable, id, traits, params, offsets, argument_bytes: area.size });
        Self { source, hidden, variants: Arc::default() }
    }

    pub fn function(&self) -> &ir::Function {
        self.source.function()
    }

    pub fn name(&self) -> &str {
        &self.function().name
    }

    pub fn params(&self) -> &[ParamKind] {
        &self.source.params
    }

    /// The size of the local variables that it declares.
    pub fn local_bytes(&self) -> u64 {
        let Executable { module, reach, .. } = &*self.source.executable;
        let functions = self.source.executable.reached_from(self.source.id).into_iter();
        let uses = functions.filter_map(|function| reach.functions[function].as_ref());
        let globals: FxHashSet<_> = uses.flat_map(|uses| &uses.globals).collect();
        let locals = globals.into_iter().map(|&id| &module.globals[id]).filter(|it| it.space == AddressSpace::Local);
        locals.map(|global| module.types.size(global.ty)).fold(0, u64::saturating_add)
    }

    /// The size of one work-item's arrays, and of its other variables that have an address.
    pub fn private_bytes(&self) -> u64 {
        let module = &self.source.executable.module;
        let functions = self.source.executable.reached_from(self.source.id).into_iter();
        let in_body = |body: &ir::Body| {
            let mut used = FxHashSet::default();
            let insts = body.blocks.iter().flat_map(|block| &block.insts);
            insts.for_each(|&inst| body.for_each_operand(inst, |operand| used.extend(operand.as_slot())));
            used.into_iter().map(|slot| module.types.size(body.slots[slot].ty)).fold(0, u64::saturating_add)
        };
        functions.filter_map(|id| module.functions[id].body.as_ref()).map(in_body).fold(0, u64::saturating_add)
    }

    /// The local size of a launch that gives none. Unless the kernel requires one, it divides `global`.
    pub fn local_size(&self, _dims: u32, global: [u64; 3]) -> [u64; 3] {
        let required = self.function().kernel.as_ref().and_then(|kernel| kernel.required_work_group_size);
        required.map_or_else(|| grid::good_local_size(global), |size| size.map(u64::from))
    }

    /// Runs the whole range and all that it enqueues, on this thread and others, and gives what was printed.
    ///
    /// # Safety
    /// The arguments match [`Kernel::params`], the local size is valid, and the kernel touches only memory that it may.
    #[allow(unsafe_code)]
    pub unsafe fn run(&self, launch: &Launch<'_>) -> Result<Vec<u8>, Error> {
        let family = Family::new(&self.hidden.blocks, *launch);
        // SAFETY: the caller vouches for the program and the launch.
        unsafe { family.run_descendants(self.run_range(launch, &family, self.hidden.construct_once()?)?) }
    }

    /// Leaves what the kernel enqueues with its `family`, and appends what it prints to `output`.
    ///
    /// # Safety
    /// As for [`Kernel::run`].
    #[allow(unsafe_code)]
    pub(crate) unsafe fn run_range(
        &self,
        launch: &Launch<'_>,
        family: &Family<'_>,
        output: Vec<u8>,
    ) -> Result<Vec<u8>, Error> {
        if launch.global.contains(&0) {
            return Ok(output);
        }
        let (grid, variant) = self.plan(launch);
        // SAFETY: the caller vouches for the launch.
        unsafe { launch::run(&variant, &grid, launch, family, output) }
    }

    /// Compiles now, so that the time of a launch says what the next ones will take: once the kernel is hot, this waits
    /// for the optimising tier. Any error is left for [`Kernel::run`]. The range is not empty.
    pub fn prepare_for_timing(&self, launch: &Launch<'_>) {
        let (_, variant) = self.plan(launch);
        if variant.optimised().is_none() {
            if self.variants().values().any(|it| it.is_hot()) {
                variant.optimise();
            }
            _ = variant.make_ready(grid::volume(launch.global));
        }
    }

    fn plan(&self, launch: &Launch<'_>) -> (Grid, Arc<Variant>) {
        let grid = Grid::new(launch, self.source.traits, || self.local_size(launch.dims, launch.global));
        let variant = self.variant(Key::new(&self.source, launch, &grid));
        (grid, variant)
    }

    fn variants(&self) -> MutexGuard<'_, FxHashMap<Key, Arc<Variant>>> {
        self.variants.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn variant(&self, key: Key) -> Arc<Variant> {
        let mut variants = self.variants();
        if let Some(variant) = variants.get(&key) {
            return variant.clone();
        }
        let sibling =
            variants.values().find(|other| other.key.handles == key.handles && other.key.merged == key.merged);
        let variant =
            Arc::new(Variant::new(self.source.clone(), key.clone(), sibling.map(Arc::as_ref), variants.len()));
        variants.insert(key, variant.clone());
        variant
    }

    /// Tells, for people to read, how the launches so far ran. `place` names a line of the source.
    pub fn explain(&self, place: &dyn Fn(Span) -> Option<String>) -> String {
        let mut variants: Vec<_> = self.variants().values().cloned().collect();
        variants.sort_by_key(|variant| variant.number);
        variants.iter().map(|variant| variant.explain(place)).collect()
    }
}

impl Source {
    pub fn function(&self) -> &ir::Function {
        &self.executable.module.functions[self.id]
    }
}
