// RUN: oxcl -emit-ir %s -o - | ir --flatten -O | check
// RUN: oxcl -emit-ir %s -o - | ir --flatten -O | execute

// CHECK-LABEL: kernel @nested
// CHECK-NOT: {{branch|phi}}
// LAUNCH: nested 4
// ARG: int[] = -2 0 5 50 -> 2 -1 15 49
kernel void nested(global int *io) {
    int x = io[get_global_id(0)];
    if (x < 0) x = -x;
    else if (x > 0 && 100 / x > 5) x *= 3;
    else x -= 1;
    io[get_global_id(0)] = x;
}

// Two conditions become one branch, behind which the load stays.
// CHECK-LABEL: kernel @guarded
// CHECK: branch
// CHECK-NOT: branch
// CHECK: = load
// LAUNCH: guarded
// ARG: int[] = 7 -> 0
// ARG: int = 9
kernel void guarded(global int *io, int at) { *io = at >= 0 && at < 1 ? io[at] : 0; }
