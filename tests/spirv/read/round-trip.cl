// What a driver needs to know of a module survives the trip.
// RUN: oxcl -cl-std=CL2.0 -cl-kernel-arg-info --target=spirv64v1.6 -c %s -o - | from-spirv | check
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv | check PLAIN

// CHECK: variable @elsewhere: [4 x i32] in constant imported
// CHECK: function @imported({{.*}}) -> i32 imported
// CHECK: function @replaceable() -> i32 exported {{.*}}weak
// CHECK: function @exported({{.*}}) -> i32 exported
// CHECK: add({{.*}}) no_signed_wrap
// CHECK: kernel @k({{.*}} "out", {{.*}} no_alias align 4 "in", {{.*}} by_value align 4 "pair",
// CHECK-NEXT: required_work_group_size 8 4 1
// CHECK-NEXT: vec_type_hint <4 x f32>
// CHECK-NEXT: argument "real*" "float*" volatile
// CHECK-NEXT: argument "uint*" "int*" const restrict
// CHECK: argument "image2d_t" "image2d_t" read_only
// CHECK: fill({{.*}}, i8 0, i64 160)
// CHECK: unroll_by 4
// CHECK: intrinsic read_image_u
// CHECK: intrinsic work_group_barrier(i32 2, i32 1)

// Without the strings, the types tell what they can.
// PLAIN: argument "float*" "float*" volatile
// PLAIN-NEXT: argument "int*" "int*" restrict
// PLAIN-NEXT: argument "uchar" "uchar"
// PLAIN-NEXT: argument "struct Pair" "struct Pair"

typedef float real;
typedef struct { int a, b; } Pair;
extern constant int elsewhere[4];
int imported(int);
__attribute__((weak)) int replaceable(void) { return 1; }
int exported(int n) { return imported(n) + elsewhere[n]; }

__attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(float4)))
kernel void k(volatile global real *out, const global uint *restrict in, uchar n, Pair pair, read_only image2d_t image) {
    int cleared[40] = {0};
#pragma unroll 4
    for (int i = 0; i < n; i++)
        cleared[in[i]] = read_imageui(image, (int2)i).x;
    out[get_global_id(1)] = cleared[pair.a];
    barrier(CLK_GLOBAL_MEM_FENCE);
}
