// RUN: oxcl -S %s -o - | check CHECK EXACT
// RUN: oxcl -S -cl-finite-math-only %s -o - | check FINITE
// RUN: oxcl -S -cl-fast-relaxed-math %s -o - | check FAST
// RUN: oxcl -c -cl-fast-relaxed-math %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -cl-finite-math-only --target=spirv64v1.6 %s -o %t
// RUN: spirv-val %t
// RUN: cat %t | from-spirv | check NEWEST

// NEWEST: mul_add({{.*}}) no_nan no_inf
// NEWEST: intrinsic sqrt({{.*}}) no_nan no_inf

// CHECK: OpEntryPoint Kernel {{%[0-9]+}} "fused"
// CHECK-NEXT: OpEntryPoint Kernel [[APART:%[0-9]+]] "apart"
// CHECK-NEXT: OpExecutionMode [[APART]] ContractionOff
// EXACT-NOT: FPFastMathMode
// CHECK: OpExtInst {{.*}} mad
// FINITE: FPFastMathMode NotNaN|NotInf{{$}}
// FAST: FPFastMathMode NotNaN|NotInf|NSZ|AllowRecip|Fast

kernel void fused(global float *x) { x[0] = x[0] * x[1] + x[2]; }

__attribute__((noinline)) static float unfused(float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
    return a * b + c;
}

kernel void apart(global float *x) { x[0] = unfused(x[0], x[1], sqrt(x[2])); }
