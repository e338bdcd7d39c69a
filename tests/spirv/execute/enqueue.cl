// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

TEST(parent) {
    if (get_global_id(0) != 0)
        return;
    queue_t queue = get_default_queue();
    const kernel_enqueue_flags_t wait = CLK_ENQUEUE_FLAGS_WAIT_KERNEL;

    int factor = 3 + scratch[1000];
    float4 offsets = (float4)(1, 2, 3, 4);
    void (^fill)(void) = ^{ scratch[get_global_id(0)] = factor * get_global_id(0) + offsets.z; };
    CHECK(get_kernel_work_group_size(fill) > 0);
    CHECK(get_kernel_preferred_work_group_size_multiple(fill) > 0);
    CHECK(enqueue_kernel(queue, wait, ndrange_1D(GLOBAL_SIZE), fill) == CLK_SUCCESS);

    void (^reverse)(local void *, local void *) = ^(local void *first, local void *second) {
        local int *a = first, *b = second;
        int id = get_local_id(0);
        a[id] = id;
        b[id] = 100 * id;
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[200 + get_global_id(0)] = a[7 - id] + b[7 - id];
    };
    CHECK(enqueue_kernel(queue, wait, ndrange_1D(16, 8), reverse, 32u, 64u) == CLK_SUCCESS);

    size_t origin[2] = {1, 2}, all[2] = {4, 6}, group[2] = {2, 3};
    enqueue_kernel(queue, wait, ndrange_2D(origin, all, group), ^{
        atomic_add(scratch + 300, get_global_id(0) * 1000 + get_global_id(1));
        scratch[301] = get_local_size(0) * 10 + get_local_size(1);
    });
    size_t box[3] = {2, 3, 4};
    enqueue_kernel(queue, wait, ndrange_3D(box), ^{ atomic_inc(scratch + 302); });

    clk_event_t start = create_user_event(), stored, marked;
    CHECK(is_valid_event(start));
    enqueue_kernel(queue, wait, ndrange_1D(1), 1, &start, &stored, ^{ scratch[400] = 6; });
    CHECK(enqueue_marker(queue, 1, &stored, &marked) == CLK_SUCCESS);
    enqueue_kernel(queue, wait, ndrange_1D(1), 1, &marked, NULL, ^{ scratch[400] *= 7; });
    retain_event(start);
    set_user_event_status(start, CL_COMPLETE);
    release_event(start);
    release_event(start);
    release_event(stored);
    release_event(marked);
}

TEST(results) {
    int i = get_global_id(0);
    CHECK(scratch[i] == 3 * i + 3);
    CHECK(scratch[200 + i % 16] == 101 * (7 - i % 8));
    CHECK(scratch[300] == 6 * (1 + 2 + 3 + 4) * 1000 + 4 * (2 + 3 + 4 + 5 + 6 + 7) && scratch[301] == 23);
    CHECK(scratch[302] == 24);
    CHECK(scratch[400] == 42);
}

TEST(called_block) {
    int base = get_global_id(0);
    int (^add)(int) = ^(int more) { return base + more; };
    CHECK(add(5) == get_global_id(0) + 5);
}
