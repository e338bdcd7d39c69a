// 0/1 knapsack: a work-group for each problem, a work-item for each capacity, and two barriers for each thing.
#define CAPACITIES 256

kernel void pack(global const int2 *things, int count, global int *best) {
    local int values[CAPACITIES];
    int capacity = get_local_id(0), value = 0;
    things += get_group_id(0) * count;
    for (int i = 0; i < count; i++) {
        values[capacity] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (capacity >= things[i].x) value = max(value, values[capacity - things[i].x] + things[i].y);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    best[get_global_id(0)] = value;
}
