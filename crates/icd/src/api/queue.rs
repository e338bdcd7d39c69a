//! Command queues, markers and barriers.

use std::sync::Arc;

use opencl_sys::*;
use smallvec::SmallVec;

use super::{
    answer::Answer,
    argument::{In, Out},
};
use crate::{
    Result,
    context::Context,
    device::{self, Device},
    lock,
    object::{Handle, Object},
    queue::{Command, Event, Queue},
    require,
};

/// A queue, and events of its context for a command to wait for.
pub struct WaitList<'a> {
    queue: &'a Arc<Queue>,
    events: SmallVec<[Arc<Event>; 4]>,
}

impl<'a> WaitList<'a> {
    pub fn new(queue: &'a Arc<Queue>, count: cl_uint, list: In<cl_event>) -> Result<Self> {
        require(list.agrees_with(count), CL_INVALID_EVENT_WAIT_LIST)?;
        let waits = Self { queue, events: list.objects(count).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)? };
        waits.events.iter().try_for_each(|event| queue.context.require_same(&event.context))?;
        Ok(waits)
    }

    pub fn submit(self, command: Command, event: Out<cl_event>) -> Result {
        let submitted = self.queue.submit(command, &self.events)?;
        event.set_all(std::iter::once_with(|| submitted.retain().raw()));
        Ok(())
    }
}

pub fn create(context: Arc<Context>, _: Device, flags: cl_command_queue_properties) -> Result<Arc<Queue>> {
    Queue::new(context, flags, Vec::new())
}

pub fn create_with_properties(context: Arc<Context>, _: Device, list: In<cl_queue_properties>) -> Result<Arc<Queue>> {
    let (properties, mut flags, mut size) = (list.properties(CL_INVALID_VALUE)?, 0, None);
    for &[name, value] in properties.as_chunks().0 {
        match name.try_into() {
            Ok(CL_QUEUE_PROPERTIES) => flags = value,
            Ok(CL_QUEUE_SIZE) => size = Some(value),
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    if flags & CL_QUEUE_ON_DEVICE != 0 {
        return Queue::on_device(&context, flags, properties, size.unwrap_or(device::DEVICE_QUEUE_BYTES.into()));
    }
    require(size.is_none(), CL_INVALID_VALUE)?;
    Queue::new(context, flags, properties)
}

pub fn set_default_on_device(context: Arc<Context>, _: Device, queue: Arc<Queue>) -> Result {
    require(queue.device_bytes.is_some() && Arc::ptr_eq(&context, &queue.context), CL_INVALID_COMMAND_QUEUE)?;
    *lock(&context.default_queue) = Arc::downgrade(&queue);
    Ok(())
}

pub fn release(queue: Arc<Queue>) -> Result {
    if queue.references() == 1 {
        queue.drain()
    } else {
        queue.flush()
    }
    queue.release()
}

pub fn info(queue: Arc<Queue>, name: cl_command_queue_info) -> Result<Answer> {
    Ok(match name {
        CL_QUEUE_CONTEXT => queue.context.handle().into(),
        CL_QUEUE_DEVICE => Device::handle().into(),
        CL_QUEUE_REFERENCE_COUNT => queue.references().into(),
        CL_QUEUE_PROPERTIES => queue.flags().into(),
        CL_QUEUE_PROPERTIES_ARRAY => Answer::list(queue.properties.iter().copied()),
        CL_QUEUE_DEVICE_DEFAULT => queue.context.default_device_queue().map_or(Handle::NULL, |it| it.handle()).into(),
        CL_QUEUE_SIZE => queue.device_bytes.ok_or(CL_INVALID_COMMAND_QUEUE)?.into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn set_property(queue: Arc<Queue>, flags: cl_command_queue_properties, is_on: bool, old: Out<u64>) -> Result {
    queue.change_flags(flags, is_on).map(|flags| old.set(flags))
}

pub fn flush(queue: Arc<Queue>) -> Result {
    queue.require_host().map(|()| queue.flush())
}

pub fn finish(queue: Arc<Queue>) -> Result {
    queue.require_host()?;
    queue.finish()
}

pub fn marker(_: &Arc<Queue>) -> Result<Command> {
    Ok(Command::empty(CL_COMMAND_MARKER))
}

pub fn barrier(_: &Arc<Queue>) -> Result<Command> {
    Ok(Command::empty(CL_COMMAND_BARRIER))
}

pub fn plain_marker(queue: Arc<Queue>, event: Out<cl_event>) -> Result {
    require(!event.is_null(), CL_INVALID_VALUE)?;
    WaitList { queue: &queue, events: SmallVec::new() }.submit(marker(&queue)?, event)
}

pub fn plain_barrier(queue: Arc<Queue>) -> Result {
    queue.submit(barrier(&queue)?, &[]).map(drop)
}

pub fn wait_for_events(queue: Arc<Queue>, count: cl_uint, list: In<cl_event>) -> Result {
    let events = super::event::list(count, &list)?;
    queue.context.require_same(&events[0].context)?;
    queue.submit(barrier(&queue)?, &events).map(drop)
}
