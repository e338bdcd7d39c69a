// Bitonic sort: long strides in global memory, one launch each, and the short ones together in local memory.
#define GROUP 256

kernel void merge_far(global uint *keys, uint run, uint stride) {
    uint id = get_global_id(0);
    uint low = 2 * id - (id & (stride - 1));
    uint a = keys[low], b = keys[low + stride];
    bool ascending = (low & run) == 0;
    keys[low] = ascending ? min(a, b) : max(a, b);
    keys[low + stride] = ascending ? max(a, b) : min(a, b);
}

kernel void merge_near(global uint *keys, uint first_run, uint last_run) {
    local uint tile[2 * GROUP];
    uint id = get_local_id(0), base = get_group_id(0) * 2 * GROUP;
    tile[id] = keys[base + id];
    tile[id + GROUP] = keys[base + id + GROUP];
    for (uint run = first_run; run <= last_run; run *= 2) {
        for (uint stride = min(run / 2, (uint)GROUP); stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * id - (id & (stride - 1));
            uint a = tile[low], b = tile[low + stride];
            if ((a > b) == (((base + low) & run) == 0)) {
                tile[low] = b;
                tile[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[base + id] = tile[id];
    keys[base + id + GROUP] = tile[id + GROUP];
}
