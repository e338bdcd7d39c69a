// RUN: oxcl -g -S %s -o - | check
// RUN: oxcl -g -c %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -g -c %s -o first.spv
// RUN: oxcl -g -c %s -o second.spv
// RUN: cmp first.spv second.spv

// CHECK: [[FILE:%[0-9]+]] = OpString "{{.*}}lines.cl"
// CHECK: [[OTHER:%[0-9]+]] = OpString "generated.cl"
kernel void k(global int *out, int n) {
    for (int i = 0; i < n; i++)
        // CHECK: OpLine [[FILE]] [[@LINE+1]] {{[0-9]+}}
        out[i] = i ^ n;
    // CHECK: OpBitwiseXor
    // CHECK: OpLine [[OTHER]] 100 {{[0-9]+}}
#line 100 "generated.cl"
    *out = 0;
}
