// RUN: execute -cl-ext=+cl_khr_extended_async_copies

// LAUNCH: block 2 2
// ARG: short[] = 0 1 2 3  4 5 6 7  8 9 10 11  12 13 14 15
// ARG: short[8] = 0 -> 5 6 9 10 0 2 8 10
kernel void block(global const short *in, global short *out) {
    local short tile[8];
    event_t done = async_work_group_copy_2D2D(tile, 0, in, 5, sizeof(short), 2, 2, 4, 2, 0);
    done = async_work_group_copy_3D3D(tile, 4, in, 0, sizeof(short), 1, 2, 2, 2, 8, 1, 2, done);
    wait_group_events(1, &done);
    vstore4(vload4(get_local_id(0), tile), get_local_id(0), out);
}
