//! Command queues.
//!
//! A command is an [`Event`] with work to do. It is *ready* once all that it waits for has ended, and a ready command
//! runs on the first of these threads to come by:
//!
//! - the one that enqueues it, unless it is a kernel;
//! - one that waits on its queue, which would otherwise be idle;
//! - a [helper], once the queue has been flushed and nobody waits on it.
//!
//! So a launch followed by a wait never changes threads, and a program that only works that way has no helper.
//!
//! A queue's lock may be held while an event's is taken, but not the reverse. No work or callback runs under either.

mod event;
mod helper;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use opencl_sys::*;

pub use self::event::{Event, StatusCallback};
use crate::{
    Result,
    context::Context,
    device, lock,
    object::{Header, Object, object},
    require,
};

/// A queue this long starts without being flushed.
const LONGEST_UNFLUSHED: usize = 256;

/// Why a command could not run.
pub struct Fault {
    pub code: cl_int,
    pub message: String,
}

type Work = Box<dyn FnOnce(&Event) -> std::result::Result<(), Fault> + Send>;

pub struct Command {
    kind: cl_command_type,
    work: Option<Work>,
    is_blocking: bool,
}

impl Command {
    /// One that only takes its place in the order.
    pub fn empty(kind: cl_command_type) -> Self {
        Self { kind, work: None, is_blocking: false }
    }

    pub fn new(kind: cl_command_type, work: impl FnOnce() + Send + 'static) -> Self {
        Self::fallible(kind, |_| {
            work();
            Ok(())
        })
    }

    pub fn fallible(
        kind: cl_command_type,
        work: impl FnOnce(&Event) -> std::result::Result<(), Fault> + Send + 'static,
    ) -> Self {
        Self { kind, work: Some(Box::new(work)), is_blocking: false }
    }

    pub fn blocking(self, is_blocking: bool) -> Self {
        Self { is_blocking, ..self }
    }
}

#[repr(C)]
pub struct Queue {
    header: Header,
    pub context: Arc<Context>,
    flags: AtomicU64,
    /// As they were given, with the closing zero.
    pub properties: Vec<cl_queue_properties>,
    /// The `CL_QUEUE_SIZE` of a device queue, which takes no commands from the host.
    pub device_bytes: Option<u32>,
    state: Mutex<State>,
    /// A command has become ready, or has ended.
    changed: Condvar,
}
object!(Queue, CL_INVALID_COMMAND_QUEUE, is_listed: false);

#[derive(Default)]
struct State {
    /// By serial number.
    unfinished: BTreeMap<u64, Arc<Event>>,
    next_serial: u64,
    last_barrier: Option<u64>,
    /// The last marker or barrier that waits for everything before it.
    last_join: u64,
    ready: VecDeque<Arc<Event>>,
    /// It stays so until it is empty.
    is_flushed: bool,
    has_helper: bool,
    /// The threads that are waiting on the queue, and those of them that are asleep.
    waiters: usize,
    sleepers: usize,
    /// The error of a command that failed by itself. The next wait returns it, so that results that were never
    /// computed cannot pass for good ones.
    fault: Option<cl_int>,
}

impl Queue {
    pub const FLAGS: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    pub fn new(
        context: Arc<Context>,
        flags: cl_command_queue_properties,
        properties: Vec<cl_queue_properties>,
    ) -> Result<Arc<Self>> {
        require(flags & !Self::FLAGS == 0, CL_INVALID_VALUE)?;
        Ok(Self::shared(context, flags, properties, None))
    }

    /// To ask for the default one again gives the one that there is.
    pub fn on_device(
        context: &Arc<Context>,
        flags: cl_command_queue_properties,
        properties: Vec<cl_queue_properties>,
        bytes: u64,
    ) -> Result<Arc<Self>> {
        let needed = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        require(flags & !(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE) == needed, CL_INVALID_VALUE)?;
        require(bytes <= device::MAX_DEVICE_QUEUE_BYTES.into(), CL_INVALID_VALUE)?;
        let make = || Self::shared(context.clone(), flags, properties, Some(bytes as u32));
        if flags & CL_QUEUE_ON_DEVICE_DEFAULT == 0 {
            return Ok(make());
        }
        let mut default = lock(&context.default_queue);
        let queue = default.upgrade().unwrap_or_else(make);
        *default = Arc::downgrade(&queue);
        Ok(queue)
    }

    fn shared(
        context: Arc<Context>,
        flags: u64,
        properties: Vec<cl_queue_properties>,
        device_bytes: Option<u32>,
    ) -> Arc<Self> {
        let (header, flags, (state, changed)) = (Header::new(Self::INVALID), flags.into(), Default::default());
        Self { header, context, flags, properties, device_bytes, state, changed }.share()
    }

    /// The `queue_t` that stands for it. Kernels only compare these.
    pub fn token(&self) -> u64 {
        self.handle().raw().addr() as u64
    }

    pub fn require_host(&self) -> Result {
        require(self.device_bytes.is_none(), CL_INVALID_COMMAND_QUEUE)
    }

    pub fn flags(&self) -> cl_command_queue_properties {
        self.flags.load(Relaxed)
    }

    /// Returns the old ones. A change of order first waits for the queue to empty.
    pub fn change_flags(self: &Arc<Self>, flags: cl_command_queue_properties, is_on: bool) -> Result<u64> {
        require(flags & !Self::FLAGS == 0, CL_INVALID_VALUE)?;
        if flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            self.finish()?;
        }
        Ok(if is_on { self.flags.fetch_or(flags, Relaxed) } else { self.flags.fetch_and(!flags, Relaxed) })
    }

    /// Gives a command its place in the queue's own order.
    fn insert(self: &Arc<Self>, command: Command, after: &[Arc<Event>]) -> Arc<Event> {
        let mut state = lock(&self.state);
        let event = Event::of_command(self.clone(), state.next_serial, command.kind, command.work);
        state.next_serial += 1;
        if self.flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
            state.unfinished.values().next_back().inspect(|last| event.follow(last));
        } else if after.is_empty() && matches!(command.kind, CL_COMMAND_MARKER | CL_COMMAND_BARRIER) {
            state.unfinished.range(state.last_join..).for_each(|(_, earlier)| event.follow(earlier));
            state.last_join = event.serial;
        } else {
            state
                .last_barrier
                .and_then(|serial| state.unfinished.get(&serial))
                .inspect(|barrier| event.follow(barrier));
        }
        if command.kind == CL_COMMAND_BARRIER {
            state.last_barrier = Some(event.serial);
        }
        state.unfinished.insert(event.serial, event.clone());
        state.is_flushed |= state.unfinished.len() > LONGEST_UNFLUSHED;
        self.call_for_help(state);
        event
    }

    /// The events in `after` must be of the same context.
    pub fn submit(self: &Arc<Self>, command: Command, after: &[Arc<Event>]) -> Result<Arc<Event>> {
        self.require_host()?;
        let is_blocking = command.is_blocking;
        let is_kernel = matches!(command.kind, CL_COMMAND_NDRANGE_KERNEL | CL_COMMAND_TASK | CL_COMMAND_NATIVE_KERNEL);
        let event = self.insert(command, after);
        for earlier in after {
            event.depend_on(earlier);
            // Nobody may ever wait on the other queue, nor on this one when a user event is set.
            if !earlier.has_ended() && earlier.queue.as_ref().is_none_or(|queue| !Arc::ptr_eq(queue, self)) {
                earlier.flush();
                self.flush();
            }
        }
        match event.end_one_wait() {
            true if is_kernel => self.add_ready(event.clone()),
            true => event.run(),
            false => {}
        }
        if is_blocking {
            event.wait()?;
        }
        Ok(event)
    }

    pub fn flush(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        state.is_flushed = !state.unfinished.is_empty();
        self.call_for_help(state);
    }

    pub fn finish(self: &Arc<Self>) -> Result {
        let end = lock(&self.state).next_serial;
        self.work_until(|state| state.unfinished.keys().next().is_none_or(|&first| first >= end))
    }

    /// Runs what is ready, and leaves the rest to a helper.
    pub fn drain(self: &Arc<Self>) {
        _ = self.work_until(|state| state.ready.is_empty());
    }

    fn work_until(self: &Arc<Self>, is_done: impl Fn(&State) -> bool) -> Result {
        let mut state = lock(&self.state);
        state.waiters += 1;
        while !is_done(&state) {
            if let Some(event) = state.ready.pop_front() {
                drop(state);
                event.run();
                drop(event);
                state = lock(&self.state);
            } else {
                state.sleepers += 1;
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.sleepers -= 1;
            }
        }
        state.waiters -= 1;
        // Waiting implies a flush.
        state.is_flushed = !state.unfinished.is_empty();
        let fault = state.fault.take();
        self.call_for_help(state);
        fault.map_or(Ok(()), Err)
    }

    fn add_ready(self: &Arc<Self>, event: Arc<Event>) {
        let mut state = lock(&self.state);
        state.ready.push_back(event);
        self.wake(&state);
        self.call_for_help(state);
    }

    fn remove(&self, serial: u64) {
        let mut state = lock(&self.state);
        state.unfinished.remove(&serial);
        state.is_flushed &= !state.unfinished.is_empty();
        self.wake(&state);
    }

    fn record(&self, fault: &Fault) {
        lock(&self.state).fault = Some(fault.code);
        self.context.report(&fault.message);
    }

    fn wake(&self, state: &State) {
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
    }

    fn call_for_help(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        if state.is_flushed && !state.ready.is_empty() && state.waiters == 0 && !state.has_helper {
            state.has_helper = true;
            drop(state);
            helper::start(self.clone());
        }
    }

    /// What a helper does for the queue.
    fn help(&self) {
        let next = || {
            let mut state = lock(&self.state);
            state.has_helper = !state.ready.is_empty();
            state.ready.pop_front()
        };
        std::iter::from_fn(next).for_each(|event| event.run());
    }
}
