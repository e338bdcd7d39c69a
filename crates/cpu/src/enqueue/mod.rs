//! Kernels that enqueue kernels.
//!
//! A work-item cannot wait for what it enqueues, so a child may always start after its parent's whole range has run.
//! That meets every `CLK_ENQUEUE_FLAGS_*`, and makes all device queues alike. The thread that ran the host's launch
//! runs its descendants one after another, each on all cores.

#![allow(unsafe_code)]

mod graph;

use std::{
    slice,
    sync::{Mutex, MutexGuard, PoisonError},
};

use graph::{Graph, Id, Profile, ROOT};
use oxcl_base::AddressSpace;
use oxcl_ir::{FuncId, Function, Intrinsic, Module, ParamFlags, Type};
use rustc_hash::FxHashMap;

use crate::{
    Arg, Error, Kernel, LOCAL_BYTES, Launch, MAX_WORK_GROUP_SIZE, SUB_GROUP_SIZE,
    context::{ALIGN, Context},
    grid::{good_local_size, volume},
    request::Request,
};

/// `CLK_ENQUEUE_FAILURE`. OpenCL asks for no finer codes.
const FAILURE: u64 = -101_i64 as u64;
const NULL_EVENT: u64 = u64::MAX;

/// The kernels of a program's blocks, by the index of their function.
pub type Blocks = FxHashMap<u64, Kernel>;

/// The functions that a module enqueues, each with whether it has the parameters of a block's kernel.
pub fn block_functions(module: &Module) -> FxHashMap<FuncId, bool> {
    let fits = |function: &Function| {
        let is_local = |param: &oxcl_ir::Param| {
            let (_, space) =
                module.types.as_pointer(param.ty).filter(|_| !param.flags.contains(ParamFlags::BY_VALUE))?;
            Some(space == AddressSpace::Local)
        };
        let mut params = function.params.iter().map(is_local);
        function.result == Type::VOID && params.next() == Some(Some(false)) && params.all(|it| it == Some(true))
    };
    module.enqueued_functions().map(|id| (id, fits(&module.functions[id]))).collect()
}

/// `ndrange_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Range {
    dims: u32,
    offset: [u64; 3],
    global: [u64; 3],
    /// Zeros leave the choice to the driver.
    local: [u64; 3],
}

impl Range {
    /// A launch over this range that is otherwise `like` another, if the range is valid.
    fn launch<'a>(self, like: Launch<'a>) -> Option<Launch<'a>> {
        let dims = Some(self.dims).filter(|dims| (1..=3).contains(dims))?;
        let used =
            |sizes: [u64; 3], rest| std::array::from_fn(|dim| if dim < dims as usize { sizes[dim] } else { rest });
        let (offset, global) = (used(self.offset, 0), used(self.global, 1));
        let local = Some(used(self.local, 1)).filter(|local| local[0] > 0);
        let is_valid = (0..3).all(|dim| offset[dim].checked_add(global[dim]).is_some())
            && volume(global) < u64::MAX
            && local.is_none_or(|local| (1..=MAX_WORK_GROUP_SIZE).contains(&volume(local)));
        is_valid.then_some(Launch { dims, offset, global, local, ..like })
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Aligned([u8; ALIGN as usize]);

struct Child<'a> {
    kernel: &'a Kernel,
    launch: Launch<'a>,
    captures: Vec<Aligned>,
    local_sizes: Vec<u64>,
}

/// A launch from the host, and all that descends from it.
pub struct Family<'a> {
    blocks: &'a Blocks,
    launch: Launch<'a>,
    /// With the command that is running.
    graph: Mutex<(Graph<Child<'a>>, Id)>,
}

impl<'a> Family<'a> {
    pub fn new(blocks: &'a Blocks, launch: Launch<'a>) -> Self {
        Self { blocks, launch, graph: Mutex::new((Graph::default(), ROOT)) }
    }

    fn lock(&self) -> MutexGuard<'_, (Graph<Child<'a>>, Id)> {
        self.graph.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs what has been enqueued, and what that enqueues. Appends what they print to `output`.
    ///
    /// # Safety
    /// They touch only memory that they may.
    pub unsafe fn run_descendants(&self, mut output: Vec<u8>) -> Result<Vec<u8>, Error> {
        let next = || {
            let (graph, running) = &mut *self.lock();
            graph.start().inspect(|&(id, _)| *running = id)
        };
        for (id, child) in std::iter::from_fn(next) {
            if let Some(mut child) = child {
                let captures = Arg::Pointer(child.captures.as_mut_ptr().cast());
                let args: Vec<_> =
                    [captures].into_iter().chain(child.local_sizes.into_iter().map(Arg::Local)).collect();
                // SAFETY: `child` checked the range and the arguments, and the caller vouches for the rest.
                output = unsafe { child.kernel.run_range(&Launch { args: &args, ..child.launch }, self, output) }?;
            }
            // SAFETY: the caller vouches for the places that kernels named.
            unsafe { store(self.lock().0.finish(id)) };
        }
        match &self.lock().0 {
            graph if graph.unfinished > 0 => Err(Error::Child("waits for an event that never ends")),
            graph if graph.has_failed => Err(Error::Child("waited for an event that failed")),
            _ => Ok(output),
        }
    }

    /// # Safety
    /// `range` points to an `ndrange_t`, and `captures` to `size` bytes.
    unsafe fn child(
        &self,
        range: u64,
        [function, captures, size, align]: [u64; 4],
        sizes: &[u64],
    ) -> Option<Child<'a>> {
        let kernel = self.blocks.get(&function).filter(|kernel| kernel.params().len() == 1 + sizes.len())?;
        let local_bytes = sizes.iter().try_fold(0_u64, |sum, &size| sum.checked_add(size).filter(|_| size > 0))?;
        if local_bytes > LOCAL_BYTES || align > ALIGN {
            return None;
        }
        let size = if captures == 0 { 0 } else { size as usize };
        let mut copy = vec![Aligned([0; _]); size.div_ceil(size_of::<Aligned>())];
        if size > 0 {
            // SAFETY: the copy has room, and the caller vouches for the source.
            unsafe { std::ptr::copy_nonoverlapping(captures as *const u8, copy.as_mut_ptr().cast(), size) };
        }
        // SAFETY: the caller vouches for it.
        let launch = unsafe { (range as *const Range).read_unaligned() }.launch(self.launch)?;
        Some(Child { kernel, launch, captures: copy, local_sizes: sizes.to_vec() })
    }

    /// # Safety
    /// `list` is null or points to `count` events, and `event` is null or has room for one.
    unsafe fn submit(&self, queue: u64, [count, list, event]: [u64; 3], child: Option<Child<'a>>) -> Option<()> {
        if queue == 0 || (count == 0) != (list == 0) || (child.is_none() && count == 0) {
            return None;
        }
        // SAFETY: the caller vouches for the list.
        let after = if list == 0 { &[] } else { unsafe { slice::from_raw_parts(list as *const Id, count as usize) } };
        let (graph, running) = &mut *self.lock();
        let id = graph.add_command(*running, child, after)?;
        match event {
            0 => graph.release(id),
            // SAFETY: the caller vouches for the room.
            _ => unsafe { (event as *mut Id).write(id) },
        }
        Some(())
    }

    /// # Safety
    /// The addresses among the operands are valid, as OpenCL demands.
    unsafe fn serve(&self, Request { op, operands }: Request<'_>) -> u64 {
        use Intrinsic::*;
        let status = |outcome: Option<()>| outcome.map_or(FAILURE, |()| 0);
        // SAFETY: the caller vouches for each address that is followed.
        unsafe {
            match (op, operands) {
                (
                    EnqueueKernel,
                    &[queue, _, range, count, list, event, kernel, captures, size, align, ref sizes @ ..],
                ) => {
                    let child = self.child(range, [kernel, captures, size, align], sizes);
                    return status(child.and_then(|child| self.submit(queue, [count, list, event], Some(child))));
                }
                (EnqueueMarker, &[queue, count, list, event]) => {
                    return status(self.submit(queue, [count, list, event], None));
                }
                (KernelSubGroupCount, &[range, ..]) => {
                    let launch = (range as *const Range).read_unaligned().launch(self.launch);
                    let local =
                        launch.map(|it| it.local.unwrap_or_else(|| good_local_size(it.global.map(|n| n.max(1)))));
                    return local.map_or(0, volume).div_ceil(SUB_GROUP_SIZE);
                }
                (CreateUserEvent, _) => return self.lock().0.add_user_event().unwrap_or(NULL_EVENT),
                (IsValidEvent, &[event]) => return self.lock().0.has(event).into(),
                (RetainEvent, &[event]) => self.lock().0.retain(event),
                (ReleaseEvent, &[event]) => self.lock().0.release(event),
                (SetUserEventStatus, &[event, status]) => store(self.lock().0.set_user_event(event, status != 0)),
                (CaptureEventProfilingInfo, &[event, _, address]) => store(self.lock().0.profile(event, address)),
                _ => return FAILURE,
            }
        }
        0
    }
}

/// # Safety
/// Each address has room for two words.
unsafe fn store(profiles: impl IntoIterator<Item = Profile>) {
    // SAFETY: the caller vouches for that.
    profiles.into_iter().for_each(|(address, nanos)| unsafe { (address as *mut [u64; 2]).write_unaligned(nanos) });
}

/// What kernels call.
///
/// # Safety
/// `request` is the address of a [`Request`], with the operands that OpenCL allows.
pub unsafe extern "C" fn call(context: &Context, request: u64, _: u64) -> u64 {
    // SAFETY: the family outlives its launches, and the caller vouches for the request.
    unsafe { (*context.family.cast::<Family<'_>>()).serve(Request::read(request)) }
}
