use crate::client::*;

const PRELUDE: &str =
    "#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, __VA_ARGS__)\n";

fn default_queue(client: &Client) -> cl_command_queue {
    let flags = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let properties = [CL_QUEUE_PROPERTIES.into(), flags, 0];
    create!(clCreateCommandQueueWithProperties(client.context, device(), properties.as_ptr())).unwrap()
}

/// Runs `k` on one work-item, and gives what `clFinish` returns and its buffer of eight `int`.
fn run(source: &str) -> (cl_int, Vec<i32>) {
    let client = Client::new();
    let out = client.buffer(&[0; 8]);
    default_queue(&client);
    client.launch(client.kernel(&format!("{PRELUDE}{source}"), &[out]), &[1]);
    (cl!(clFinish(client.queue)), client.read(out))
}

#[test]
fn a_child_gets_its_range_captures_and_local_memory() {
    let source = "kernel void k(global int *out) {
        size_t offset[] = {10, 20}, size[] = {4, 2}, group[] = {4, 1};
        long16 scale = 3;
        ENQUEUE(ndrange_2D(offset, size, group), ^(local void *room) {
            local int *row = room;
            row[get_local_id(0)] = get_global_id(0) + 100 * get_global_id(1);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_linear_id()] = row[3 - get_local_id(0)] * scale.sf;
        }, 16);
    }";
    assert_eq!(run(source), (CL_SUCCESS, vec![6039, 6036, 6033, 6030, 6339, 6336, 6333, 6330]));
}

#[test]
fn a_command_ends_only_with_its_descendants() {
    let source = "void descend(global int *out, int depth) {
        if (depth) ENQUEUE(ndrange_1D(2), ^{ descend(out, depth - 1); }); else atomic_inc(out);
    }
    kernel void k(global int *out) {
        clk_event_t gate = create_user_event(), tree, marker;
        ENQUEUE(ndrange_1D(1), 1, &gate, &tree, ^{ out[1] = out[2]; descend(out, 10); });
        enqueue_marker(get_default_queue(), 1, &tree, &marker);
        ENQUEUE(ndrange_1D(1), 1, &marker, NULL, ^{ out[3] = out[0]; out[4] = is_valid_event(tree); });
        ENQUEUE(ndrange_1D(1), ^{ out[2] = 7; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
        release_event(tree);
        release_event(marker);
    }";
    assert_eq!(run(source), (CL_SUCCESS, vec![1024, 7, 7, 1024, 0, 0, 0, 0]));
}

#[test]
fn bad_requests_fail_in_the_kernel() {
    let source = "kernel void k(global int *out) {
        clk_event_t none = CLK_NULL_EVENT;
        queue_t nowhere = CLK_NULL_QUEUE;
        out[0] = enqueue_kernel(nowhere, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ out[7] = 1; });
        out[1] = ENQUEUE(ndrange_1D(1 << 20, 1 << 20), ^{ out[7] = 1; });
        out[2] = ENQUEUE(ndrange_1D(1), 1, &none, NULL, ^{ out[7] = 1; });
        out[3] = ENQUEUE(ndrange_1D(1), ^(local void *room) { out[7] = 1; }, 1U << 30);
        out[4] = get_kernel_work_group_size(^{});
    }";
    assert_eq!(run(source), (CL_SUCCESS, vec![-101, -101, -101, -101, 4096, 0, 0, 0]));
}

#[test]
fn an_event_that_fails_or_never_ends_fails_the_launch() {
    for ending in ["set_user_event_status(gate, -1);", ""] {
        let source = "kernel void k(global int *out) {
            clk_event_t gate = create_user_event();
            ENQUEUE(ndrange_1D(1), 1, &gate, NULL, ^{ *out = 1; });";
        assert_eq!(run(&format!("{source}{ending}}}")), (CL_OUT_OF_RESOURCES, vec![0; 8]));
    }
}

#[test]
fn device_queues_and_blocks_are_not_for_the_host() {
    let client = Client::new();
    let queue = default_queue(&client);
    assert_eq!(default_queue(&client), queue);
    assert_eq!(cl!(clEnqueueBarrier(queue)), CL_INVALID_COMMAND_QUEUE);
    let source = "kernel void k(queue_t q) { enqueue_kernel(q, 0, ndrange_1D(1), ^{}); }";
    let program = client.program(source, "-cl-std=CL2.0");
    assert_eq!(info!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)).text(), "k");
    let set = |queue: cl_command_queue| cl!(clSetKernelArg(kernel(program, "k"), 0, 8, untyped(&queue)));
    assert_eq!([set(queue), set(client.queue)], [CL_SUCCESS, CL_INVALID_DEVICE_QUEUE]);
}
