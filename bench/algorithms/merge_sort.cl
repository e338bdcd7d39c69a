// Merge sort: insertion sort of short runs in private memory, then merges in which each key searches for its rank.
#define RUN 16

kernel void sort_runs(global float *keys) {
    global float *own = keys + get_global_id(0) * RUN;
    float sorted[RUN];
    for (int i = 0; i < RUN; i++) {
        float key = own[i];
        int at = i;
        for (; at > 0 && sorted[at - 1] > key; at--) sorted[at] = sorted[at - 1];
        sorted[at] = key;
    }
    for (int i = 0; i < RUN; i++) own[i] = sorted[i];
}

kernel void merge_runs(global const float *from, global float *to, int run) {
    int i = get_global_id(0);
    int own = i & -run, other = own ^ run;
    float key = from[i];
    int low = 0, high = run;
    while (low < high) {
        int middle = (low + high) / 2;
        float rival = from[other + middle];
        if (rival < key || (rival == key && other < own)) low = middle + 1;
        else high = middle;
    }
    to[min(own, other) + i - own + low] = key;
}
