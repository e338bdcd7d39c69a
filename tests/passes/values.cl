// RUN: oxcl -cl-std=CL2.0 -emit-ir %s -o - | ir --specialize | check
// RUN: execute -cl-std=CL2.0

// CHECK-LABEL: kernel @repeats
// CHECK: = load
// CHECK: = mul
// CHECK-NOT: {{load|mul}}
// LAUNCH: repeats
// ARG: int[] = 3 0 0 -> 3 15 33
// ARG: local 4
// ARG: int = 5
kernel void repeats(global int *io, local int *other, int n) {
    io[1] = io[0] * n;
    *other = 1;
    io[2] = n * io[0] + io[1] + io[0];
}

// A store that may overlap, a barrier and a loop that writes each call for a fresh load.
// CHECK-LABEL: kernel @reloads
// CHECK-COUNT-4: = load(%a0)
// LAUNCH: reloads
// ARG: int[] = 3 0 0 -> 8 0 32
// ARG: int = 0
kernel void reloads(global int *io, int n) {
    int sum = *io;
    io[n] = 7;
    sum += *io;
    barrier(CLK_GLOBAL_MEM_FENCE);
    sum += *io;
    for (int i = 0; i < n + 2; i++) {
        sum += *io;
        io[n] = 8;
    }
    io[2] = sum;
}

// CHECK-LABEL: kernel @decided
// CHECK: branch
// CHECK-NOT: {{branch|i32 99}}
kernel void decided(global int *out, int n) {
    if (n > 3) {
        out[0] = 1;
        if (!(n > 3)) out[1] = 99;
    }
}

// The product leaves the loop. The load must not: the loop may never run.
// CHECK-LABEL: kernel @invariant
// CHECK: = mul(%a2, %a2)
// CHECK: = phi
// CHECK: = load
// LAUNCH: invariant
// ARG: int[] = 1 -> 0
// ARG: int = 0
// ARG: int = 1000
kernel void invariant(global int *io, int rounds, int n) {
    int sum = 0;
    for (int i = 0; i < rounds; i++) sum += io[n * n];
    *io = sum;
}

static int walk(const int *p, const int *end) {
    int sum = 0;
    while (p != end) sum += *p++;
    return sum;
}

// CHECK-LABEL: kernel @spaces
// CHECK-NOT: generic
// CHECK: *global i32 = phi
// CHECK-NOT: generic
// LAUNCH: spaces
// ARG: int[] = 3 4 5 -> 12
kernel void spaces(global int *io) { *io = walk(io, io + *io); }

// CHECK-LABEL: kernel @mixed_spaces
// CHECK: *generic i32 = {{phi|select}}
// LAUNCH: mixed_spaces 2
// ARG: int[] = 3 4 -> 9 4
kernel void mixed_spaces(global int *io) {
    int own = 9;
    int *chosen = get_global_id(0) ? (int *)(io + 1) : (int *)&own;
    io[get_global_id(0)] = *chosen;
}

// A cycle with two entries gets one header, which switches.
// CHECK-LABEL: kernel @irreducible
// CHECK: switch
// LAUNCH: irreducible 2
// ARG: int[] = 0 2 -> 126 190
kernel void irreducible(global int *io) {
    int x = io[get_global_id(0)];
    if (x) goto twice;
    do {
        x += 1;
    twice:
        x *= 2;
    } while (x < 100);
    io[get_global_id(0)] = x;
}
