//! Events: the status of a command, or one that the application sets, and what waits for it.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicI32, AtomicU64, AtomicUsize, Ordering},
    },
};

use opencl_sys::*;

use super::{Fault, Queue, Work};
use crate::{
    Result,
    context::Context,
    describe_panic, host, lock,
    object::{Handle, Header, Object, object},
    require,
};

pub type StatusCallback = Box<dyn FnOnce(Handle, cl_int) + Send>;

#[repr(C)]
pub struct Event {
    header: Header,
    pub context: Arc<Context>,
    /// `None` for a user event.
    pub queue: Option<Arc<Queue>>,
    pub kind: cl_command_type,
    pub(super) serial: u64,
    /// It only falls: from `CL_QUEUED` to `CL_COMPLETE`, or on to an error. It changes under the lock.
    status: AtomicI32,
    /// The events that it still waits for, and one more while it is being enqueued.
    waits: AtomicUsize,
    /// An event in its wait list has failed.
    is_doomed: AtomicBool,
    /// When it reached each status, if its queue profiles.
    times: Option<[AtomicU64; 4]>,
    state: Mutex<State>,
    /// For a user event. A command is waited for on its queue.
    ended: Condvar,
}
object!(Event, CL_INVALID_EVENT, is_listed: false);

#[derive(Default)]
struct State {
    work: Option<Work>,
    /// Each with whether it shares this one's failure.
    followers: Vec<(Arc<Event>, bool)>,
    /// Each with the status that it asked for.
    callbacks: Vec<(cl_int, StatusCallback)>,
}

impl Event {
    fn new(context: Arc<Context>, kind: cl_command_type, status: cl_int) -> Self {
        let (queue, serial, is_doomed, times, state, ended) = Default::default();
        let (header, status, waits) = (Header::new(Self::INVALID), status.into(), 1.into());
        Self { header, context, queue, kind, serial, status, waits, is_doomed, times, state, ended }
    }

    pub fn of_user(context: Arc<Context>) -> Arc<Self> {
        Self::new(context, CL_COMMAND_USER, CL_SUBMITTED).share()
    }

    pub(super) fn of_command(queue: Arc<Queue>, serial: u64, kind: cl_command_type, work: Option<Work>) -> Arc<Self> {
        let mut event = Self::new(queue.context.clone(), kind, CL_QUEUED);
        event.times = (queue.flags() & CL_QUEUE_PROFILING_ENABLE != 0).then(Default::default);
        (event.queue, event.serial, event.state) = (Some(queue), serial, State { work, ..State::default() }.into());
        event.note_time(CL_QUEUED);
        event.share()
    }

    pub fn status(&self) -> cl_int {
        self.status.load(Ordering::Acquire)
    }

    pub fn has_ended(&self) -> bool {
        self.status() <= CL_COMPLETE
    }

    /// Sees to it that the event ends without any further call on its queue.
    pub fn flush(&self) {
        if let Some(queue) = self.queue.as_ref().filter(|_| !self.has_ended()) {
            queue.flush();
        }
    }

    pub fn wait(&self) -> Result {
        let outcome = match &self.queue {
            Some(queue) => queue.work_until(|_| self.has_ended()),
            None => {
                let state = self.ended.wait_while(lock(&self.state), |_| !self.has_ended());
                drop(state.unwrap_or_else(PoisonError::into_inner));
                Ok(())
            }
        };
        require(self.status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST).and(outcome)
    }

    pub fn add_callback(&self, wanted: cl_int, callback: StatusCallback) {
        let mut state = lock(&self.state);
        let status = self.status();
        if status > wanted {
            state.callbacks.push((wanted, callback));
            drop(state);
            return self.flush();
        }
        drop(state);
        self.notify(callback, wanted, status);
    }

    /// A callback is told the status that it asked for, or the error.
    fn notify(&self, callback: StatusCallback, wanted: cl_int, status: cl_int) {
        callback(self.handle(), if status < 0 { status } else { wanted });
    }

    pub fn set_by_user(&self, status: cl_int) -> Result {
        require(self.queue.is_none(), CL_INVALID_EVENT)?;
        require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
        require(self.waits.swap(0, Ordering::AcqRel) == 1, CL_INVALID_OPERATION)?;
        self.advance(status);
        Ok(())
    }

    /// When the command reached `status`, on the device's timer.
    pub fn time(&self, status: cl_int) -> Result<u64> {
        let times = self.times.as_ref().filter(|_| self.status() == CL_COMPLETE);
        Ok(times.ok_or(CL_PROFILING_INFO_NOT_AVAILABLE)?[status as usize].load(Ordering::Relaxed))
    }

    /// If the queue profiles, calls `prepare` and starts the running command's time after it.
    pub fn before_timing(&self, prepare: impl FnOnce()) {
        if self.times.is_some() {
            prepare();
            self.note_time(CL_RUNNING);
        }
    }

    fn note_time(&self, status: cl_int) {
        if let Some(time) = self.times.as_ref().and_then(|times| times.get(status as usize)) {
            time.store(host::now(), Ordering::Relaxed);
        }
    }

    /// Orders this command after `earlier`, however that one ends.
    pub(super) fn follow(self: &Arc<Self>, earlier: &Self) {
        self.wait_for(earlier, false);
    }

    /// Orders this command after `earlier`, and makes it fail if that one does.
    pub(super) fn depend_on(self: &Arc<Self>, earlier: &Self) {
        self.wait_for(earlier, true);
    }

    fn wait_for(self: &Arc<Self>, earlier: &Self, shares_failure: bool) {
        let mut state = lock(&earlier.state);
        if !earlier.has_ended() {
            self.waits.fetch_add(1, Ordering::Relaxed);
            state.followers.push((self.clone(), shares_failure));
        } else if shares_failure && earlier.status() < 0 {
            self.is_doomed.store(true, Ordering::Relaxed);
        }
    }

    /// Returns whether the command has become ready.
    pub(super) fn end_one_wait(&self) -> bool {
        let is_ready = self.waits.fetch_sub(1, Ordering::AcqRel) == 1;
        if is_ready {
            self.advance(CL_SUBMITTED);
        }
        is_ready
    }

    pub(super) fn run(&self) {
        // What the work holds is let go before the command ends, so a buffer's destructor has run by then.
        let work = lock(&self.state).work.take();
        if self.is_doomed.load(Ordering::Relaxed) {
            drop(work);
            return self.advance(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
        self.advance(CL_RUNNING);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work.map_or(Ok(()), |work| work(self))))
            .unwrap_or_else(|panic| Err(Fault { code: CL_OUT_OF_RESOURCES, message: describe_panic(&*panic) }));
        if let (Err(fault), Some(queue)) = (&outcome, &self.queue) {
            queue.record(fault);
        }
        self.advance(outcome.map_or_else(|fault| fault.code, |()| CL_COMPLETE));
    }

    fn advance(&self, status: cl_int) {
        self.note_time(status);
        let mut state = lock(&self.state);
        self.status.store(status, Ordering::Release);
        let due: Vec<_> = state.callbacks.extract_if(.., |(wanted, _)| status <= *wanted).collect();
        let followers = if status <= CL_COMPLETE { mem::take(&mut state.followers) } else { Vec::new() };
        drop(state);
        match &self.queue {
            Some(queue) if status <= CL_COMPLETE => queue.remove(self.serial),
            Some(_) => {}
            None => self.ended.notify_all(),
        }
        for (follower, shares_failure) in followers {
            follower.is_doomed.fetch_or(shares_failure && status < 0, Ordering::Relaxed);
            if let (true, Some(queue)) = (follower.end_one_wait(), &follower.queue) {
                queue.add_ready(follower.clone());
            }
        }
        due.into_iter().for_each(|(wanted, callback)| self.notify(callback, wanted, status));
    }
}
