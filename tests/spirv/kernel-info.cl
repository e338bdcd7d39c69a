// RUN: oxcl -cl-kernel-arg-info -S %s -o - | check
// RUN: oxcl -cl-kernel-arg-info -c %s -o - | spirv-val --target-env opencl1.2 -

// CHECK: OpEntryPoint Kernel [[K:%[0-9]+]] "scale"
// CHECK: OpExecutionMode [[K]] LocalSize 8 4 1
// CHECK: OpExecutionMode [[K]] LocalSizeHint 2 2 2
// CHECK: OpExecutionMode [[K]] VecTypeHint 262149
// CHECK: OpString "kernel_arg_type.scale.real*,float*,uint,Pair,"
// CHECK: OpString "kernel_arg_type_qual.scale.volatile,restrict const,,,"
// CHECK: OpName [[OUT:%[0-9]+]] "out"
// CHECK: OpName [[IN:%[0-9]+]] "in"
// CHECK: OpName [[PAIR:%[0-9]+]] "pair"
// CHECK-DAG: OpDecorate [[OUT]] Volatile
// CHECK-DAG: OpDecorate [[IN]] FuncParamAttr NoAlias
// CHECK-DAG: OpDecorate [[PAIR]] FuncParamAttr ByVal

typedef float real;
typedef struct { int a, b; } Pair;

__attribute__((reqd_work_group_size(8, 4, 1), work_group_size_hint(2, 2, 2), vec_type_hint(float4)))
kernel void scale(volatile global real *out, const global float *restrict in, unsigned int n, Pair pair) {
    out[n] = in[pair.a] * pair.b;
}
