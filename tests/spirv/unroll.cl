// RUN: oxcl -S %s -o - | check
// RUN: oxcl -S --target=spirv64v1.4 %s -o - | check CHECK COUNT
// RUN: oxcl -c %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -O0 --target=spirv64v1.4 %s -o - | spirv-val -

kernel void k(global int *out, int n) {
    // CHECK: OpLoopMerge {{.*}} Unroll
#pragma unroll
    for (int i = 0; i < n; i++)
        out[i] = 1;
    // CHECK: OpLoopMerge {{.*}} DontUnroll
#pragma unroll 1
    do
        out[n] = 2;
    while (--n > 3);
    // COUNT: OpLoopMerge {{.*}} PartialCount 4
#pragma unroll 4
    for (;; n++)
        if (out[n])
            return;
}
