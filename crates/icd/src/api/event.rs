//! Events.

use std::{ffi::c_void, sync::Arc};

use opencl_sys::*;

use super::{
    answer::Answer,
    argument::{EventCallback, In, Out},
};
use crate::{
    Result,
    context::Context,
    object::{Handle, Object},
    queue::Event,
    require,
};

/// At least one event, and all of one context.
pub fn list(count: cl_uint, list: &In<cl_event>) -> Result<Vec<Arc<Event>>> {
    require(count > 0 && !list.is_null(), CL_INVALID_VALUE)?;
    let events: Vec<Arc<Event>> = list.objects(count)?;
    events.iter().try_for_each(|event| event.context.require_same(&events[0].context))?;
    Ok(events)
}

pub fn wait(count: cl_uint, handles: In<cl_event>) -> Result {
    let events = list(count, &handles)?;
    // While this thread works on one queue, the others go on by themselves.
    let queue = |event: &Event| event.queue.as_ref().map(Arc::as_ptr);
    events.iter().filter(|event| queue(event) != queue(&events[0])).for_each(|event| event.flush());
    let mut outcome = Ok(());
    for event in &events {
        outcome = outcome.and(event.wait());
    }
    outcome
}

pub fn info(event: Arc<Event>, name: cl_event_info) -> Result<Answer> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => event.queue.as_ref().map_or(Handle::NULL, |queue| queue.handle()).into(),
        CL_EVENT_CONTEXT => event.context.handle().into(),
        CL_EVENT_COMMAND_TYPE => event.kind.into(),
        CL_EVENT_REFERENCE_COUNT => event.references().into(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => {
            // Programs poll without flushing, and other drivers let them.
            event.flush();
            event.status().into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn profiling_info(event: Arc<Event>, name: cl_profiling_info) -> Result<Answer> {
    let status = match name {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(CL_INVALID_VALUE),
    };
    event.time(status).map(Answer::from)
}

pub fn set_callback(event: Arc<Event>, status: cl_int, notify: EventCallback, data: Out<c_void>) -> Result {
    require(matches!(status, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    event.add_callback(status, notify.ok_or(CL_INVALID_VALUE)?.bind(data.address()));
    Ok(())
}

pub fn create(context: Arc<Context>) -> Result<Arc<Event>> {
    Ok(Event::of_user(context))
}

pub fn set_status(event: Arc<Event>, status: cl_int) -> Result {
    event.set_by_user(status)
}
