// Each of these is too big for one SPIR-V instruction.
// RUN: oxcl -c -DTABLE %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -DTABLE %s -o - | from-spirv
// RUN: oxcl -c -DSWITCH %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -DSWITCH %s -o - | from-spirv
// RUN: oxcl -c -DSTRUCT %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -DSTRUCT %s -o - | from-spirv

#define TIMES_4(F, n) F(n##0) F(n##1) F(n##2) F(n##3)
#define TIMES_16(F, n) TIMES_4(F, n##0) TIMES_4(F, n##1) TIMES_4(F, n##2) TIMES_4(F, n##3)
#define TIMES_64(F, n) TIMES_16(F, n##0) TIMES_16(F, n##1) TIMES_16(F, n##2) TIMES_16(F, n##3)
#define TIMES_256(F, n) TIMES_64(F, n##0) TIMES_64(F, n##1) TIMES_64(F, n##2) TIMES_64(F, n##3)
#define TIMES_1K(F, n) TIMES_256(F, n##0) TIMES_256(F, n##1) TIMES_256(F, n##2) TIMES_256(F, n##3)
#define TIMES_4K(F, n) TIMES_1K(F, n##0) TIMES_1K(F, n##1) TIMES_1K(F, n##2) TIMES_1K(F, n##3)
#define TIMES_17K(F, n) TIMES_4K(F, n##0) TIMES_4K(F, n##1) TIMES_4K(F, n##2) TIMES_4K(F, n##3) TIMES_1K(F, n##40)

#ifdef TABLE
#define ROW(n) n % 7, 1, 2, 3,
constant int numbers[] = {TIMES_17K(ROW, 1)};
constant float2 pairs[2][70000] = {[1][69999] = 1};
kernel void k(global int *out) { *out = numbers[*out] + pairs[out[1]][out[2]].x; }
#endif

#ifdef SWITCH
#define CASE(n) case n: result = n % 1000; break;
kernel void k(global int *out) {
    int result = 0;
    switch (*out) { TIMES_17K(CASE, 1) }
    *out = result;
}
#endif

#ifdef STRUCT
#define FIELD(n) char c##n; int i##n;
constant struct { TIMES_17K(FIELD, 1) } wide[2] = {{1, 2}, {.i14033333 = 3}};
kernel void k(global int *out) { *out = wide[*out].i14033333; }
#endif
