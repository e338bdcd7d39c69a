// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=spir
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=spir64
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=amdgcn-amd-amdhsa
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=nvptx64
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=x86_64-linux-gnu
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=x86_64-pc-windows-msvc
// RUN: %S/Inputs/like-clang %s -cl-std=CL2.0 -Xclang -cl-ext=+all --target=aarch64-linux-gnu
// RUN: oxcl -w -O0 -S -emit-llvm -cl-std=CL2.0 --target=x86_64-pc-windows-msvc %s -o - | check
// CHECK: @"?pipes@@$$J0YAXU?$ocl_pipe@H$00@__clang@@U?$ocl_pipe@H$0A@@2@

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define O __attribute__((overloadable))
struct S { int a; }; typedef struct { int b; } T; union U { int c; }; enum E { A }; typedef enum {B} F;
O void scalars(bool a, char b, signed char c, uchar d, short e, ushort f, int g, uint h, long i, ulong j, half k, float l, double m) {}
O float none(void) { return 0; }
O float4 vectors(float4 a, float4 b, int2 c, char3 d, half8 e, ulong16 f, double2 g, float2 h, long2 i, float8 j, long k, long2 l, half8 m) { return a; }
O void pointers(global int *a, global int *b, local int *c, constant int *d, private int *e, generic int *f, const global int *g, volatile local float4 *h, global void *i) {}
O void qualified(global int *const a, global int *restrict b, global int *volatile c, const volatile global int *d, const int e, global int *f) {}
O void nested(global int **a, global int *const *b, global int *global *c, global int (*d)[4], const global float (*e)[2][11]) {}
O struct S tags(struct S a, T b, union U c, enum E d, F e, global struct S *f, global T *g, struct S h) { return a; }
O void images(read_only image2d_t a, write_only image2d_t b, read_write image3d_t c, read_only image2d_t d, image1d_buffer_t e, image2d_array_depth_t f) {}
O void handles(sampler_t a, event_t b, clk_event_t c, queue_t d, reserve_id_t e, ndrange_t f, event_t *g, clk_event_t *h) {}
O void pipes(read_only pipe int a, write_only pipe int b, read_only pipe float4 c, read_only pipe struct S d, read_only pipe int e) {}
O void atomics(volatile global atomic_int *a, atomic_float *b, memory_order c, memory_scope d, volatile local atomic_flag *e) {}
O global int *pointer(global int *a) { return a; }
O enum E enumerated(int a) { return A; }
O half halves(half a, global half *b) { return a; }
O void numbered(__attribute__((address_space(7))) int *a) {}
O static int hidden(int a) { return a; }
O void many(char2 a, char3 b, char4 c, char8 d, char16 e, int2 f, int3 g, int4 h, int8 i, int16 j, uint2 k, uint3 l, uint2 m, char2 n) {}
kernel void k(global float4 *p) { p[get_global_id(hidden(0))] = fmax(p[0], 1.0f); }
