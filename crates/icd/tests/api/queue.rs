use std::{
    ffi::c_void,
    sync::mpsc::{self, Sender},
    time::Duration,
};

use crate::client::*;

const APPEND: &str = "kernel void k(global int *p, int digit) { *p = *p * 10 + digit; }";

fn append(client: &Client, kernel: cl_kernel, digit: i32, after: &[cl_event]) -> cl_event {
    set(kernel, 1, digit);
    client.try_launch(kernel, &[1], &[], after).unwrap()
}

/// Blocks until a callback says that `event` has ended. It never waits on the queue.
fn watch(event: cl_event) -> impl FnOnce() -> cl_int {
    unsafe extern "C" fn tell(_: cl_event, status: cl_int, sender: *mut c_void) {
        unsafe { Box::from_raw(sender.cast::<Sender<cl_int>>()) }.send(status).unwrap();
    }
    let (sender, receiver) = mpsc::channel::<cl_int>();
    ok!(clSetEventCallback(event, CL_COMPLETE, Some(tell), Box::into_raw(Box::new(sender)).cast()));
    move || receiver.recv_timeout(Duration::from_secs(60)).unwrap()
}

#[test]
fn commands_run_in_order_with_the_arguments_that_they_were_given() {
    let client = Client::new();
    let buffer = client.buffer(&[0]);
    let kernel = client.kernel(APPEND, &[buffer]);
    (1..=5).for_each(|digit| _ = append(&client, kernel, digit, &[]));
    assert_eq!(client.read::<i32>(buffer), [12345]);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let client = Client::new();
    let (buffer, gate) = (client.buffer(&[0]), create!(clCreateUserEvent(client.context)).unwrap());
    let kernel = client.kernel("kernel void k(global int *p) { ++*p; }", &[buffer]);
    ok!(clEnqueueBarrierWithWaitList(client.queue, 1, &gate, null_mut()));
    (0..100_000).for_each(|_| client.launch(kernel, &[1]));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(client.read::<i32>(buffer), [100_000]);
}

#[test]
fn an_out_of_order_queue_passes_a_blocked_command_but_not_a_barrier() {
    let client = Client::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (buffer, gate) = (client.buffer(&[0]), create!(clCreateUserEvent(client.context)).unwrap());
    let kernel = client.kernel(APPEND, &[buffer]);
    let blocked = append(&client, kernel, 2, &[gate]);
    let free = append(&client, kernel, 1, &[]);
    ok!(clEnqueueBarrier(client.queue));
    let last = append(&client, kernel, 3, &[]);
    ok!(clWaitForEvents(1, &free));
    assert_eq!([status(blocked), status(last)], [CL_QUEUED; 2]);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(cl!(clSetUserEventStatus(gate, CL_COMPLETE)), CL_INVALID_OPERATION);
    ok!(clFinish(client.queue));
    assert_eq!(client.read::<i32>(buffer), [123]);
}

#[test]
fn a_wait_reaches_into_a_queue_that_was_never_flushed() {
    let first = Client::new();
    let (second, buffer) = (first.with_queue(0), first.buffer(&[0]));
    let kernel = first.kernel(APPEND, &[buffer]);
    (1..=6).fold(vec![], |after, digit| {
        vec![append(if digit % 2 == 0 { &second } else { &first }, kernel, digit, &after)]
    });
    assert_eq!(second.read::<i32>(buffer), [123_456]);
}

#[test]
fn a_callback_or_polling_is_enough_to_get_work_done() {
    let client = Client::new();
    let kernel = client.kernel(APPEND, &[client.buffer(&[0])]);
    assert_eq!(watch(append(&client, kernel, 1, &[]))(), CL_COMPLETE);
    let polled = append(&client, kernel, 2, &[]);
    while status(polled) != CL_COMPLETE {
        std::thread::yield_now();
    }
}

#[test]
fn failure_spreads_to_what_waits_for_it() {
    let client = Client::new();
    let (buffer, gate) = (client.buffer(&[0]), create!(clCreateUserEvent(client.context)).unwrap());
    let kernel = client.kernel(APPEND, &[buffer]);
    let first = append(&client, kernel, 1, &[gate]);
    let second = append(&client, kernel, 2, &[first]);
    let ending = watch(second);
    ok!(clSetUserEventStatus(gate, -1));
    assert!(ending() < 0);
    assert_eq!(cl!(clWaitForEvents(1, &second)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_eq!(client.read::<i32>(buffer), [0]);
}

#[test]
fn bad_wait_lists_are_refused() {
    let client = Client::new();
    let foreign = create!(clCreateUserEvent(Client::new().context)).unwrap();
    assert_eq!(cl!(clEnqueueMarkerWithWaitList(client.queue, 1, &foreign, null_mut())), CL_INVALID_CONTEXT);
    assert_eq!(cl!(clEnqueueMarkerWithWaitList(client.queue, 1, null(), null_mut())), CL_INVALID_EVENT_WAIT_LIST);
    assert_eq!(
        cl!(clEnqueueMarkerWithWaitList(client.queue, 1, &client.queue, null_mut())),
        CL_INVALID_EVENT_WAIT_LIST
    );
}

#[test]
fn profiles_are_in_order_on_the_hosts_timer() {
    let (client, mut times) = (Client::new().with_queue(CL_QUEUE_PROFILING_ENABLE), [0; 7]);
    ok!(clGetHostTimer(device(), &mut times[0]));
    let event = append(&client, client.kernel(APPEND, &[client.buffer(&[0])]), 1, &[]);
    let early = cl!(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, null_mut(), null_mut()));
    assert_eq!(early, CL_PROFILING_INFO_NOT_AVAILABLE);
    ok!(clFinish(client.queue));
    for (time, name) in times[1..].iter_mut().zip(CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE) {
        *time = info!(clGetEventProfilingInfo(event, name)).value();
    }
    ok!(clGetHostTimer(device(), &mut times[6]));
    assert!(times.is_sorted(), "{times:?}");
}

#[test]
fn a_native_kernel_gets_the_address_of_its_buffer() {
    #[repr(C)]
    struct Block(i64, *mut i64);
    unsafe extern "C" fn add(block: *mut c_void) {
        unsafe { *(*block.cast::<Block>()).1 += (*block.cast::<Block>()).0 };
    }
    let client = Client::new();
    let buffer = client.buffer(&[40_i64]);
    let block = Block(2, buffer.cast());
    let mut place = untyped(&block.1).cast_const();
    ok!(clEnqueueNativeKernel(
        client.queue,
        Some(add),
        untyped(&block),
        16,
        1,
        &buffer,
        &mut place,
        0,
        null(),
        null_mut()
    ));
    assert_eq!(client.read::<i64>(buffer), [42]);
}
