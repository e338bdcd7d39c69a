// RUN: oxcl -emit-ir %s -o - | ir --specialize | check
// RUN: execute

constant int weights[4] = {3, 5, 7, 11};

// Nested loops go, the triangular one too, and the array and the table with them.
// CHECK-LABEL: kernel @nested
// CHECK-NOT: {{slot|phi|branch|weights}}
// LAUNCH: nested
// ARG: int[] = 1 -> 53
kernel void nested(global int *io) {
    int sums[4] = {0};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j <= i; j++) sums[i] += weights[j];
    *io += sums[0] + sums[1] + sums[2] + sums[3];
}

// CHECK-LABEL: kernel @halving
// CHECK-COUNT-3: work_group_barrier
// CHECK-NOT: work_group_barrier
// LAUNCH: halving 8 8
// ARG: int[] = 1 2 3 4 5 6 7 8 -> 36
kernel void halving(global int *io) {
    for (uint step = 4; step > 0; step >>= 1) {
        if (get_local_id(0) < step) io[get_local_id(0)] += io[get_local_id(0) + step];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// Every copy keeps its other exit, and the value that leaves by it.
// CHECK-LABEL: kernel @search
// CHECK: = phi(b0: i32 0, {{.*}}: i32 1, {{.*}}: i32 2, {{.*}}: i32 3)
// LAUNCH: search
// ARG: int[] = 1 1 0 -> 2
// LAUNCH: search
// ARG: int[] = 1 1 1 -> 3
kernel void search(global int *io) {
    int at = 0;
    while (at < 3 && io[at]) at++;
    *io = at;
}

// CHECK-LABEL: kernel @hints
// CHECK: dont_unroll
// CHECK: i32 1000)
// CHECK: store({{.*}}, i32 39)
kernel void hints(global int *out) {
#pragma unroll 1
    for (int i = 0; i < 2; i++) out[i] = 1;
    for (int i = 0; i < 1000; i++) out[i] += 2;
#pragma unroll
    for (int i = 0; i < 40; i++) out[i] = i;
}
