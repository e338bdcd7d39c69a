// The builtins that are not overloads call the functions that clang's call.
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 --target=spir64
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 --target=amdgcn-amd-amdhsa
// RUN: oxcl -DENQUEUE -cl-std=CL2.0 --target=spir64 -O1 -S -emit-llvm %s -o - | check
// RUN: not oxcl -DENQUEUE -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -nogpulib -S %s 2>&1 | check AMD

kernel void pipes(read_only pipe int in, write_only pipe float4 out, global int *n, image2d_t image) {
    float4 packet = read_imagef(image, CLK_FILTER_LINEAR | CLK_ADDRESS_NONE, (float2)0);
    reserve_id_t id = work_group_reserve_read_pipe(in, 2);
    read_pipe(in, id, 1, n);
    commit_read_pipe(in, id);
    write_pipe(out, &packet);
    printf("%d %v4hlf\n", get_pipe_num_packets(in) + get_pipe_max_packets(out), packet);
    *to_global((int *)n) = 1;
}

#ifdef ENQUEUE
// CHECK: call spir_func i32 @__enqueue_kernel_basic(target("spirv.Queue") %queue, i32 0, ptr {{.*}}byval(%struct.ndrange_t)
// CHECK: call spir_func i32 @__enqueue_kernel_events_varargs({{.*}}, i32 2, ptr
// CHECK: call spir_func i32 @__get_kernel_work_group_size_impl(
// AMD: error: device-side enqueue is not supported in LLVM IR for this target
kernel void parent(global int *out, queue_t queue) {
    clk_event_t done;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ *out = 1; });
    enqueue_kernel(queue, 0, ndrange_1D(4), 0, NULL, &done, ^(local void *a, local void *b) { *out = 2; }, 16u, 32u);
    *out = get_kernel_work_group_size(^{ *out = 3; });
}
#endif
