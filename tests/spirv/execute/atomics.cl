// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

global atomic_int sum = ATOMIC_VAR_INIT(5), lowest, highest, by_exchange;
global atomic_uint unsigned_lowest = ATOMIC_VAR_INIT(~0u), unsigned_highest, ored, xored;
global atomic_uint anded = ATOMIC_VAR_INIT(~0u);
global atomic_long wide;
global atomic_float real;
global atomic_flag flag = ATOMIC_FLAG_INIT;
global atomic_int winners;

TEST(update) {
    int i = get_global_id(0);
    atomic_fetch_add(&sum, 3);
    atomic_fetch_sub_explicit(&sum, 1, memory_order_relaxed);
    atomic_fetch_min_explicit(&lowest, i - 100, memory_order_acq_rel, memory_scope_device);
    atomic_fetch_max(&highest, i - 100);
    atomic_fetch_min(&unsigned_lowest, (uint)(i - 100));
    atomic_fetch_max(&unsigned_highest, (uint)(i - 100));
    atomic_fetch_or(&ored, 1u << i % 20);
    atomic_fetch_and(&anded, ~(1u << i % 20));
    atomic_fetch_xor(&xored, i + 1u);
    atomic_fetch_add(&wide, 1L << 33);
    if (!atomic_flag_test_and_set(&flag))
        atomic_fetch_add(&winners, 1);

    int seen = atomic_load_explicit(&by_exchange, memory_order_acquire);
    while (!atomic_compare_exchange_weak(&by_exchange, &seen, seen + 2)) {}
    float old = atomic_load(&real);
    while (!atomic_compare_exchange_strong_explicit(&real, &old, old + 0.5f, memory_order_release,
                                                    memory_order_relaxed)) {}
}

TEST(results) {
    CHECK(atomic_load(&sum) == 5 + 2 * GLOBAL_SIZE);
    CHECK(atomic_load(&lowest) == -100 && atomic_load(&highest) == 27);
    CHECK(atomic_load(&unsigned_lowest) == 0 && atomic_load(&unsigned_highest) == ~0u);
    CHECK(atomic_load(&ored) == 0xfffff && atomic_load(&anded) == 0xfff00000);
    CHECK(atomic_load(&xored) == GLOBAL_SIZE);
    CHECK(atomic_load(&wide) == 1L << 40);
    CHECK(atomic_load(&winners) == 1);
    CHECK(atomic_load(&by_exchange) == 2 * GLOBAL_SIZE);
    CHECK(atomic_load(&real) == GLOBAL_SIZE / 2);
}

TEST(one_object_each) {
    global atomic_int *mine = (global atomic_int *)scratch + get_global_id(0);
    atomic_init(mine, 7);
    CHECK(atomic_exchange(mine, 8) == 7);
    int expected = 9;
    CHECK(!atomic_compare_exchange_strong(mine, &expected, 10) && expected == 8);
    CHECK(atomic_compare_exchange_strong(mine, &expected, 10) && atomic_load(mine) == 10);
    atomic_store_explicit(mine, 0, memory_order_release);

    global atomic_flag *my_flag = (global atomic_flag *)mine;
    CHECK(!atomic_flag_test_and_set(my_flag) && atomic_flag_test_and_set(my_flag));
    atomic_flag_clear(my_flag);
    CHECK(!atomic_flag_test_and_set_explicit(my_flag, memory_order_acquire));

    global atomic_float *my_real = (global atomic_float *)mine;
    atomic_store(my_real, 1.5f);
    CHECK(atomic_exchange(my_real, 2.5f) == 1.5f && atomic_load(my_real) == 2.5f);
}

TEST(variable_order_and_scope) {
    local atomic_int count;
    memory_order order = scratch[1000] ? memory_order_relaxed : memory_order_seq_cst;
    memory_scope scope = scratch[1000] ? memory_scope_device : memory_scope_work_group;
    cl_mem_fence_flags fence = scratch[1000] ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE;
    if (get_local_id(0) == 0)
        atomic_store_explicit(&count, 0, order, scope);
    work_group_barrier(fence, scope);
    atomic_fetch_add_explicit(&count, 1, order, scope);
    atomic_work_item_fence(fence, order, scope);
    work_group_barrier(fence);
    CHECK(atomic_load_explicit(&count, order, scope) == LOCAL_SIZE);
}
