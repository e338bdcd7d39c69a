// RUN: oxcl -emit-ir %s -o - | check
// RUN: execute

// CHECK-LABEL: kernel @idle
// CHECK-NOT: {{branch|phi}}
// LAUNCH: idle
// ARG: int[] = 9 -> 1
kernel void idle(global int *io) {
    int unused = 0;
    for (int i = 0; i < 1000; i++);
    for (uint i = *io; i != 0; i--) unused += i;
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < i; j++);
    *io = 1;
}

// The second loop needs the count of the first.
// CHECK-LABEL: kernel @counted
// CHECK-COUNT-2: branch
// LAUNCH: counted
// ARG: int[] = 9 -> 11
kernel void counted(global int *io) {
    int i = 0, n = *io, sum = 0;
    while (i < n) i++;
    for (; i > 4; i--) sum += 2;
    *io = sum + 1;
}

// Here the first loop starts where the second ended, one round before.
// LAUNCH: around
// ARG: int[] = 0 -> 7
kernel void around(global int *io) {
    int start = 0;
    for (int round = 0; round < 2; round++) {
        for (int i = start; i < 5; i++) ++*io;
        for (start = 0; start < 3; start++);
    }
}

// These may never end.
// CHECK-LABEL: kernel @endless
// CHECK-COUNT-3: branch
kernel void endless(uint n) {
    for (uint i = 0; i <= n; i++);
    for (uint i = 0; i != n; i += 2);
    for (uint i = 0; i != i + n; i++);
}
