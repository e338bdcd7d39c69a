// RUN: oxcl -emit-ir %s -o - | ir --specialize | check
// RUN: execute

typedef struct { int a[3]; } Triple;

static int pick(int mode, int x) {
    switch (mode) {
    case 0: return x + 100;
    case 1: return x * 7;
    default: return -x;
    }
}

static int spoil(Triple t, int at) {
    t.a[at] = 0;
    return t.a[0] + t.a[1] + t.a[2];
}

__attribute__((noinline)) static int apart(int x) { return pick(0, x); }
__attribute__((noinline)) static void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }

// A constant argument rules arms out.
// CHECK-LABEL: kernel @pruned
// CHECK-NOT: {{switch|call|100}}
// CHECK: mul(%{{.*}}, i32 7)
// CHECK-NOT: {{switch|call|100}}
// CHECK: return
// LAUNCH: pruned
// ARG: int[] = 3 -> 21
kernel void pruned(global int *io) { *io = pick(1, *io); }

// CHECK-LABEL: kernel @several_returns
// CHECK: switch
// CHECK: = phi(
// LAUNCH: several_returns 3
// ARG: int[] = 5 5 5 -> 105 35 -5
kernel void several_returns(global int *io) { io[get_global_id(0)] = pick(get_global_id(0), io[get_global_id(0)]); }

// The callee changes its own copy.
// LAUNCH: by_value
// ARG: int[] = 1 -> 41
kernel void by_value(global int *io) {
    Triple t = {{10, 20, 11}};
    *io = spoil(t, *io) + t.a[1];
}

// `noinline` holds, except where work-items meet.
// CHECK-LABEL: kernel @kept
// CHECK: intrinsic work_group_barrier
// CHECK: call @apart
// LAUNCH: kept
// ARG: int[] = 1 -> 101
kernel void kept(global int *io) {
    meet();
    *io = apart(*io);
}
