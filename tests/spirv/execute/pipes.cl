// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

TEST(write_each, write_only pipe int numbers) {
    int number = get_global_id(0);
    CHECK(write_pipe(numbers, &number) == 0);
    CHECK(get_pipe_max_packets(numbers) == 256);
}

TEST(count, read_only pipe int numbers) {
    CHECK(get_pipe_num_packets(numbers) == GLOBAL_SIZE);
}

TEST(read_each, read_only pipe int numbers) {
    int number = -1;
    CHECK(read_pipe(numbers, &number) == 0);
    CHECK(number >= 0 && number < GLOBAL_SIZE && atomic_inc(scratch + number) == 0);
}

TEST(read_none, read_only pipe int numbers) {
    CHECK(read_pipe(numbers, scratch) != 0);
    CHECK(!is_valid_reserve_id(reserve_read_pipe(numbers, 1)));
}

TEST(write_pair, write_only pipe int pairs) {
    if (get_global_id(0) == 0) {
        reserve_id_t room = reserve_write_pipe(pairs, 2);
        CHECK(is_valid_reserve_id(room));
        int first = 11, second = 22;
        CHECK(write_pipe(pairs, room, 1, &second) == 0 && write_pipe(pairs, room, 0, &first) == 0);
        commit_write_pipe(pairs, room);
    }
}

TEST(read_pair, read_only pipe int pairs) {
    if (get_global_id(0) == 0) {
        reserve_id_t packets = reserve_read_pipe(pairs, 2);
        int pair[2];
        CHECK(read_pipe(pairs, packets, 0, &pair[0]) == 0 && read_pipe(pairs, packets, 1, &pair[1]) == 0);
        commit_read_pipe(pairs, packets);
        CHECK(pair[0] == 11 && pair[1] == 22);
    }
}

TEST(write_as_group, write_only pipe int runs) {
    int id = get_local_id(0), square = id * id;
    reserve_id_t room = work_group_reserve_write_pipe(runs, LOCAL_SIZE);
    CHECK(is_valid_reserve_id(room) && write_pipe(runs, room, id, &square) == 0);
    work_group_commit_write_pipe(runs, room);
}

TEST(read_as_group, read_only pipe int runs) {
    int id = get_local_id(0), square = -1;
    reserve_id_t packets = work_group_reserve_read_pipe(runs, LOCAL_SIZE);
    CHECK(read_pipe(runs, packets, id, &square) == 0 && square == id * id);
    work_group_commit_read_pipe(runs, packets);
}
