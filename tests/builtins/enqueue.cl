// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -DWRONG %s
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL3.0 --target=spirv32 -O0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -S %s -o - | check

kernel void parent(global uint *out, char bytes) {
    queue_t queue = get_default_queue();
    ndrange_t range = ndrange_1D(8);
    clk_event_t events[2];
    void (^tiled)(local void *, local void *) = ^(local void *a, local void *b) { out[0] = a == b; };

    // CHECK-COUNT-4: OpEnqueueKernel
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ out[0] = 1; });
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, tiled, bytes, 64L);
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, 0, NULL, &events[0], ^{});
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, 1, events, 0, tiled, 4, 4);

    // CHECK: OpGetKernelWorkGroupSize
    // CHECK: OpGetKernelPreferredWorkGroupSizeMultiple
    // CHECK: OpGetKernelNDrangeSubGroupCount
    // CHECK: OpGetKernelNDrangeMaxSubGroupSize
    out[1] = get_kernel_work_group_size(tiled);
    out[2] = get_kernel_preferred_work_group_size_multiple(^{});
    out[3] = get_kernel_sub_group_count_for_ndrange(range, tiled);
    out[4] = get_kernel_max_sub_group_size_for_ndrange(range, tiled);
#ifdef WRONG
    enqueue_kernel(0, 0, range, ^{});                    // expected-error {{takes a 'queue_t' here}}
    enqueue_kernel(queue, 0, 8, ^{});                    // expected-error {{takes a 'ndrange_t' here}}
    enqueue_kernel(queue, 0, range);                     // expected-error {{too few arguments}}
    enqueue_kernel(queue, 0, range, 1);                  // expected-error {{takes a block here}}
    enqueue_kernel(queue, 0, range, tiled, 4);           // expected-error {{has 2 parameters, but the call gives 1 size}}
    enqueue_kernel(queue, 0, range, tiled, 4, 1.0f);     // expected-error {{takes an integer here}}
    enqueue_kernel(queue, 0, range, 1, out, NULL, ^{});  // expected-error {{a pointer to 'clk_event_t'}}
    get_kernel_work_group_size(^(local int *tile) {});   // expected-error {{must be a 'local void *'}}
#endif
}
