// RUN: oxcl -O0 -emit-ir %s | check ALL
// RUN: oxcl -O0 -emit-ir -fwhole-program %s | check REACHED
// RUN: execute -fwhole-program

// ALL: @spare
// REACHED-NOT: @spare
int spare(int x) { return x; }
int twice(int x) { return 2 * x; }

// LAUNCH: doubles
// ARG: int[] = 4 -> 8
kernel void doubles(global int *io) { *io = twice(*io); }
