// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

TEST(work_group) {
    int id = get_local_id(0);
    CHECK(work_group_all(id < LOCAL_SIZE) && !work_group_all(id != 3));
    CHECK(work_group_any(id == 3) && !work_group_any(id < 0));
    CHECK(work_group_broadcast(id * 2.0f, 5) == 10);
    CHECK(work_group_broadcast(id, 6, 0) == 6 && work_group_broadcast(id, 7, 0, 0) == 7);
    CHECK(work_group_reduce_add(id) == LOCAL_SIZE * (LOCAL_SIZE - 1) / 2);
    CHECK(work_group_reduce_min(id - 5) == -5 && work_group_reduce_min((uint)(id - 5)) == 0);
    CHECK(work_group_reduce_max(id - 5L) == 26 && work_group_reduce_max((ulong)(id - 5)) == ~0UL);
    CHECK(work_group_scan_inclusive_add(0.5f) == (id + 1) * 0.5f);
    CHECK(work_group_scan_exclusive_add(2) == 2 * id);
    CHECK(work_group_scan_inclusive_max(-(float)id) == 0);
}

TEST(sub_group) {
    uint id = get_sub_group_local_id(), size = get_sub_group_size();
    CHECK(id < size && size <= get_max_sub_group_size());
    CHECK(get_sub_group_id() < get_num_sub_groups() && get_num_sub_groups() == get_enqueued_num_sub_groups());
    CHECK(sub_group_all(id < size) && sub_group_any(id == 0) && !sub_group_all(id != 0));
    CHECK(sub_group_broadcast(id + 7, 1) == 8);
    CHECK(sub_group_reduce_add(id) == size * (size - 1) / 2);
    CHECK(sub_group_reduce_min((int)id - 2) == -2 && sub_group_reduce_max(id - 2) == ~0u);
    CHECK(sub_group_scan_inclusive_add(1.0f) == id + 1 && sub_group_scan_exclusive_add(1) == id);

    local uint ids[LOCAL_SIZE];
    ids[get_local_id(0)] = id;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(ids[get_local_id(0) ^ 1] == (id ^ 1));
}

TEST(async_copies) {
    local int tile[LOCAL_SIZE], strided[LOCAL_SIZE / 2];
    int id = get_local_id(0);
    global int *mine = scratch + get_group_id(0) * LOCAL_SIZE;
    mine[id] = id * 3;
    barrier(CLK_GLOBAL_MEM_FENCE);
    event_t copies[2];
    copies[0] = async_work_group_copy(tile, mine, LOCAL_SIZE, 0);
    copies[1] = async_work_group_strided_copy(strided, mine, LOCAL_SIZE / 2, 2, 0);
    wait_group_events(2, copies);
    CHECK(tile[LOCAL_SIZE - 1 - id] == (LOCAL_SIZE - 1 - id) * 3 && strided[id / 2] == id / 2 * 6);
}
