use std::{cell::RefCell, ffi::c_void};

use crate::client::*;

fn sub_buffer(buffer: cl_mem, flags: cl_mem_flags, origin: usize, size: usize) -> Result<cl_mem, cl_int> {
    create!(clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, untyped(&cl_buffer_region { origin, size })))
}

#[test]
fn bad_buffers_are_refused() {
    let create = |flags, size, host| create!(clCreateBuffer(Client::new().context, flags, size, host));
    assert_eq!(create(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, null_mut()), Err(CL_INVALID_VALUE));
    assert_eq!(create(0, 0, null_mut()), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(create(0, usize::MAX, null_mut()), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(create(CL_MEM_USE_HOST_PTR, 4, null_mut()), Err(CL_INVALID_HOST_PTR));
    let buffer = create(CL_MEM_READ_ONLY, 512, null_mut()).unwrap();
    assert_eq!(sub_buffer(buffer, 0, 4, 4), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(sub_buffer(buffer, 0, 128, usize::MAX), Err(CL_INVALID_VALUE));
    assert_eq!(sub_buffer(buffer, CL_MEM_READ_WRITE, 0, 4), Err(CL_INVALID_VALUE));
    assert_eq!(sub_buffer(sub_buffer(buffer, 0, 0, 256).unwrap(), 0, 0, 4), Err(CL_INVALID_MEM_OBJECT));
}

#[test]
fn a_sub_buffer_outlives_its_parent() {
    let client = Client::new();
    let parent = client.buffer(&(0..64).collect::<Vec<i32>>());
    let part = sub_buffer(parent, 0, 128, 8).unwrap();
    ok!(clReleaseMemObject(parent));
    client.launch(client.kernel("kernel void k(global int *p) { p[get_global_id(0)] *= 2; }", &[part]), &[2]);
    assert_eq!(client.read::<i32>(part), [64, 66]);
}

#[test]
fn host_memory_is_used_in_place_even_if_misaligned() {
    let (client, mut host) = (Client::new(), vec![1.0_f32; 1025]);
    let start = host[1..].as_mut_ptr().cast();
    let buffer = create!(clCreateBuffer(client.context, CL_MEM_USE_HOST_PTR, 4096, start)).unwrap();
    client.launch(client.kernel("kernel void k(global float4 *p) { p[get_global_id(0)] += 1; }", &[buffer]), &[256]);
    let mapped =
        create!(clEnqueueMapBuffer(client.queue, buffer, CL_TRUE, CL_MAP_READ, 8, 4, 0, null(), null_mut())).unwrap();
    assert_eq!(mapped, start.wrapping_byte_add(8));
    assert_eq!((host[0], host[1], host[1024]), (1.0, 2.0, 2.0));
    let unmap = || cl!(clEnqueueUnmapMemObject(client.queue, buffer, mapped, 0, null(), null_mut()));
    assert_eq!([unmap(), unmap()], [CL_SUCCESS, CL_INVALID_VALUE]);
}

#[test]
fn fills_repeat_their_pattern_and_stay_in_range() {
    let client = Client::new();
    for count in [1, 3, 4097, 50_001] {
        let buffer = client.buffer(&vec![7_u64; count + 2]);
        ok!(clEnqueueFillBuffer(client.queue, buffer, untyped(&0x0102_u64), 8, 8, count * 8, 0, null(), null_mut()));
        assert_eq!(client.read::<u64>(buffer), [vec![7], vec![0x0102; count], vec![7]].concat());
    }
}

#[test]
fn rectangles_may_interleave_but_not_overlap() {
    let client = Client::new();
    let buffer = client.buffer(&(0..16).collect::<Vec<u8>>());
    let copy = |to: [usize; 3], region: [usize; 3]| {
        let (queue, from) = (client.queue, [0; 3]);
        cl!(clEnqueueCopyBufferRect(
            queue,
            buffer,
            buffer,
            from.as_ptr(),
            to.as_ptr(),
            region.as_ptr(),
            4,
            0,
            4,
            0,
            0,
            null(),
            null_mut()
        ))
    };
    assert_eq!(copy([1, 1, 0], [2, 2, 1]), CL_MEM_COPY_OVERLAP);
    assert_eq!(copy([2, 3, 0], [2, 2, 1]), CL_INVALID_VALUE);
    assert_eq!(copy([2, usize::MAX / 2, 0], [2, 2, 1]), CL_INVALID_VALUE);
    assert_eq!(copy([2, 1, 0], [2, 3, 1]), CL_SUCCESS);
    assert_eq!(client.read::<u8>(buffer), [0, 1, 2, 3, 4, 5, 0, 1, 8, 9, 4, 5, 12, 13, 8, 9]);

    let (mut host, origin, region) = ([0_u8; 6], [1, 0, 0], [2, 2, 1]);
    let (origin, target) = (origin.as_ptr(), host.as_mut_ptr().cast());
    ok!(clEnqueueReadBufferRect(
        client.queue,
        buffer,
        CL_TRUE,
        origin,
        origin,
        region.as_ptr(),
        8,
        0,
        3,
        0,
        target,
        0,
        null(),
        null_mut()
    ));
    assert_eq!(host, [0, 1, 2, 0, 9, 4]);
}

#[test]
fn destructors_run_in_reverse_once_commands_are_done() {
    thread_local!(static CALLS: RefCell<Vec<usize>> = RefCell::default());
    unsafe extern "C" fn note(_: cl_mem, number: *mut c_void) {
        CALLS.with_borrow_mut(|calls| calls.push(number as usize));
    }
    let client = Client::new();
    let buffer = client.buffer(&[0]);
    (1..3_usize).for_each(|number| ok!(clSetMemObjectDestructorCallback(buffer, Some(note), number as *mut c_void)));
    let kernel = client.kernel("kernel void k(global int *p) { *p = 1; }", &[buffer]);
    client.launch(kernel, &[1]);
    ok!(clReleaseMemObject(buffer));
    assert_eq!(CALLS.take(), []);
    ok!(clFinish(client.queue));
    assert_eq!(CALLS.take(), [2, 1]);
    assert_eq!(client.try_launch(kernel, &[1], &[], &[]), Err(CL_INVALID_MEM_OBJECT));
}

#[test]
fn kernels_follow_pointers_in_shared_memory() {
    #[repr(C)]
    struct Node {
        next: *mut Node,
        value: i64,
    }
    let client = Client::new();
    let allocate = |next, value| {
        let node = cl!(clSVMAlloc(client.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, size_of::<Node>(), 0)).cast::<Node>();
        unsafe { node.write(Node { next, value }) };
        node
    };
    let head = (1..=4).fold(null_mut(), allocate);
    let source = "struct node { global struct node *next; long value; };
        kernel void k(global struct node *head) {
            for (global struct node *n = head->next; n; n = n->next) head->value += n->value;
        }";
    let kernel = client.kernel(source, &[]);
    ok!(clSetKernelArgSVMPointer(kernel, 0, head.cast()));
    client.launch(kernel, &[1]);
    let mut sum = 0_i64;
    ok!(clEnqueueSVMMemcpy(
        client.queue,
        CL_TRUE,
        (&raw mut sum).cast(),
        (&raw const (*head).value).cast(),
        8,
        0,
        null(),
        null_mut()
    ));
    assert_eq!(sum, 10);
    assert!(cl!(clSVMAlloc(client.context, CL_MEM_SVM_ATOMICS, 8, 0)).is_null());
}
