// The text of -S assembles to the words of -c, whatever the constants and names.
// RUN: oxcl -cl-std=CL2.0 -g -cl-fast-relaxed-math -O0 --target=spirv64v1.6 -c %s -o direct.spv
// RUN: oxcl -cl-std=CL2.0 -g -cl-fast-relaxed-math -O0 --target=spirv64v1.6 -S %s -o text.s
// RUN: spirv-as --preserve-numeric-ids text.s -o assembled.spv
// RUN: cmp -i 12 direct.spv assembled.spv
// RUN: cat text.s | check

// CHECK: OpString "a \"quoted\\ name"
// CHECK-DAG: OpConstant {{%[0-9]+}} 0.1{{$}}
// CHECK-DAG: OpConstant {{%[0-9]+}} -0x1p+128
// CHECK-DAG: OpConstant {{%[0-9]+}} 0x1.8p-140

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
constant half halves[] = {0, -0.0h, 1.5h, 0x1p-24h, 65504, INFINITY, NAN};
constant float floats[] = {-0.0f, 0.1f, 1e30f, 0x3p-141f, FLT_MAX, FLT_MIN, -INFINITY, NAN};
constant double doubles[] = {-0.0, 0.1, -1e300, 0x1p-1074, DBL_MAX, DBL_MIN, INFINITY, NAN};
constant float *constant middle = floats + 2;

typedef struct Node { global struct Node *next; char tag; } Node;

#line 1 "a \"quoted\\ name"
__attribute__((reqd_work_group_size(1, 2, 3))) kernel void k(global volatile long *io, global Node *node) {
#pragma unroll 3
    for (int i = 0; i < 9; i++)
        switch (io[i]) {
        case -1: *io = 1; break;
        case 1L << 40: *node = *node->next;
        }
    switch (node->tag) {
    case -1: *io = convert_long_sat_rtp(*middle * 3);
    }
}
