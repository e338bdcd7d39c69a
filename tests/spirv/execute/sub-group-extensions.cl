// RUN: oxcl -cl-std=CL2.0 -Dcl_intel_subgroups -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -Dcl_intel_subgroups -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -Dcl_intel_subgroups -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -Dcl_intel_subgroups -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

TEST(votes_and_ballots) {
    uint id = get_sub_group_local_id(), size = get_sub_group_size();
    CHECK(!sub_group_elect() == (id != 0));
    CHECK(sub_group_non_uniform_all_equal(size) && !sub_group_non_uniform_all_equal(id));
    uint4 odd = sub_group_ballot(id & 1);
    CHECK((odd.x & 15) == 10 && sub_group_ballot_bit_count(odd) == size / 2);
    CHECK(!sub_group_inverse_ballot(odd) == !(id & 1) && sub_group_ballot_bit_extract(odd, 3));
    CHECK(sub_group_ballot_inclusive_scan(odd) == (id + 1) / 2 && sub_group_ballot_exclusive_scan(odd) == id / 2);
    CHECK(sub_group_ballot_find_lsb(odd) == 1 && sub_group_ballot_find_msb(odd) == size - 1);
    CHECK(get_sub_group_eq_mask().x == 1u << id && get_sub_group_lt_mask().x == (1u << id) - 1);
    CHECK(sub_group_non_uniform_broadcast(id * 2, 3) == 6);
    CHECK(sub_group_non_uniform_broadcast(id * 2, 2 + scratch[0]) == 4);
    if (id & 1) {
        CHECK(sub_group_broadcast_first(id) == 1);
        CHECK(sub_group_non_uniform_all(id & 1) && !sub_group_non_uniform_any(id == 0));
    }
}

TEST(arithmetic) {
    uint id = get_sub_group_local_id(), size = get_sub_group_size();
    if (id & 1) {
        CHECK(sub_group_non_uniform_reduce_add(1) == size / 2);
        CHECK(sub_group_non_uniform_scan_inclusive_mul(2.0f) == 1 << (id + 1) / 2);
        CHECK(sub_group_non_uniform_reduce_min((int)id - 3) == -2 && sub_group_non_uniform_reduce_min(id - 3) == 0);
        CHECK(sub_group_non_uniform_reduce_and(id) == 1 && sub_group_non_uniform_reduce_or(id) == size - 1);
        CHECK(sub_group_non_uniform_reduce_logical_or(id == 3) && !sub_group_non_uniform_reduce_logical_and(id == 3));
    }
    CHECK(sub_group_clustered_reduce_add(id, 2) == (id | 1) * 2 - 1);
    CHECK(sub_group_clustered_reduce_max((short)id, 4) == (id | 3));
}

TEST(shuffles) {
    uint id = get_sub_group_local_id(), size = get_sub_group_size();
    CHECK(sub_group_shuffle(id * 1.5f, size - 1 - id) == (size - 1 - id) * 1.5f);
    CHECK(sub_group_shuffle_xor(id, 1) == (id ^ 1));
    uint up = sub_group_shuffle_up(id, 1), down = sub_group_shuffle_down(id, 1);
    CHECK((id == 0 || up == id - 1) && (id == size - 1 || down == id + 1));
    CHECK(sub_group_rotate(id, 1) == (id + 1) % size);
    CHECK(sub_group_clustered_rotate(id, 1, 2) == (id ^ 1));
    CHECK(intel_sub_group_shuffle(id, id ^ 2) == (id ^ 2) && intel_sub_group_shuffle_xor(id, 3) == (id ^ 3));
    CHECK(intel_sub_group_shuffle_down(id, id + size, 2) == id + 2);

    global uint *block = (global uint *)scratch + 64 + (get_global_id(0) - id) * 2;
    intel_sub_group_block_write2(block, (uint2)(id, id + 100));
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(block[size + id] == id + 100 && intel_sub_group_block_read(block) == id);
}
