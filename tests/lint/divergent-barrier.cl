// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -Wdivergent-barrier -verify -Xclang -verify-ignore-unexpected=note %s
// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -Wopencl %s 2>&1 | check

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// CHECK: :[[@LINE+6]]:{{.*}} warning: only some work-items of a group may reach this call of 'barrier' [-Wdivergent-barrier]
// CHECK: :[[@LINE+4]]:{{.*}} note: this condition depends on the work-item's id
// CHECK: :[[@LINE+2]]:{{.*}} note: the id comes from here
kernel void direct(int n) {
    int i = get_global_id(0);
    if (i < n)
        SYNC; // expected-warning {{only some work-items}}
    SYNC;
}

kernel void after_return(int n) {
    if (get_global_id(0) >= n) return;
    SYNC; // expected-warning {{only some work-items}}
}

kernel void loops(global int *data, int n) {
    for (int i = get_local_id(0); i < n; i += 64) SYNC; // expected-warning {{only some work-items}}
    for (int i = 0; i < n; i++) {
        SYNC; // expected-warning {{only some work-items}}
        if (data[get_global_id(0)] == i) break;
    }
    for (int i = 0; i < n; i++) {
        SYNC;
        if (get_local_id(0) > i) continue;
        SYNC; // expected-warning {{only some work-items}}
    }
    for (int left = n; left > 0; left -= get_local_id(0)) SYNC; // expected-warning {{only some work-items}}
    SYNC;
}

kernel void through_control(local int *tile, global int *data) {
    int flag = 0;
    if (get_local_id(0) == 0) flag = 1;
    switch (flag) {
    case 1: *data = work_group_reduce_add(1); // expected-warning {{this call of 'work_group_reduce_add'}}
    }
    if (flag) async_work_group_copy(tile, data, 4, 0); // expected-warning {{this call of 'async_work_group_copy'}}
}

static int lane(void) { return get_local_id(0) % 32; }
static void meet(void) { SYNC; }
static void meet_if(int unused, int go) { if (go) meet(); }
static void outer(void);
static void inner(void);

kernel void calls(int n) {
    if (lane()) meet(); // expected-warning {{may call 'meet', which holds a barrier}}
    meet_if(lane(), n);
    meet_if(n, lane()); // expected-warning {{may reach the barrier in 'meet_if'}}
    if (lane()) outer(); // expected-warning {{may call 'outer'}}
}

static void outer(void) { inner(); }
static void inner(void) { SYNC; }

// None of these is a mistake.
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void correct(global int *data, int n) {
    local int shared;
    int i = get_local_id(0);
    if (i == 0) shared = data[i];
    SYNC;
    if (shared) SYNC;
    if (work_group_any(i > n)) SYNC;
    if (get_global_id(0) - i < n && get_global_id(0) / 64 < n) SYNC;
    if (get_global_id(1) >= n || get_group_id(0) >= n) return;
    for (; i < n; i += 64) {
        if (data[i]) break;
    }
    for (i = 0; i < n; i++) {
        switch (get_local_id(0)) {
        case 0: data[i]++; break;
        }
        SYNC;
    }
    if (get_local_id(0) < n) {
        if (0) SYNC;
    }
}

#pragma clang diagnostic ignored "-Wdivergent-barrier"
kernel void silenced(void) {
    if (get_local_id(0)) SYNC;
}
