// RUN: oxcl -O0 -S %s -o - | check
// RUN: oxcl -O0 -c %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -DEMPTY %s -o - | spirv-val --target-env opencl1.2 -

// CHECK: OpCapability Linkage
// CHECK-NOT: LinkageAttributes "{{hidden|twice|sqrt|never_used}}
// CHECK-DAG: LinkageAttributes "weights" Import
// CHECK-DAG: LinkageAttributes "bias" Export
// CHECK-DAG: LinkageAttributes "elsewhere" Import
// CHECK-DAG: LinkageAttributes "shared" Export
// CHECK-NOT: LinkageAttributes

#ifndef EMPTY
extern constant float weights[];
constant float bias = 1;
float elsewhere(float), never_used(float);

static float hidden(float x) { return sqrt(x); }
inline float twice(float x) { return 2 * x; }
float shared(int i) { return elsewhere(twice(hidden(weights[i]))) + bias; }
#endif
