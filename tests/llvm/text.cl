// Unoptimised text needs no LLVM.
// RUN: env OXCL_LLVM=none oxcl --target=spir64 -O0 -S -emit-llvm -cl-std=CL2.0 -cl-kernel-arg-info %s -o t.ll
// RUN: llvm-as-22 t.ll
// RUN: cat t.ll | check CHECK PRECISE
// RUN: oxcl --target=spir64 -O2 -disable-llvm-passes -S -emit-llvm -cl-std=CL2.0 -cl-fast-relaxed-math %s -o - | check FAST
// RUN: oxcl --target=spir64 -O2 -fno-strict-aliasing -S -emit-llvm -cl-std=CL2.0 %s -o - | check RELAXED
// RUN: oxcl --target=spir64 -O2 -g -c -emit-llvm -cl-std=CL2.0 %s
// RUN: llvm-dis-22 text.bc -o - | check DEBUG
// RUN: oxcl --target=spirv64 -O0 -S -emit-llvm -cl-std=CL2.0 %s -o - | check SPIRV
// SPIRV: target triple = "spirv64-unknown-unknown"
// SPIRV: call spir_func void @_Z7barrierj(

// CHECK: target triple = "spir64-unknown-unknown"
// CHECK-DAG: @"a \22quoted\22\0Aname" = {{.*}}addrspace(2) constant [2 x float] [float 0.5, float 0x3FB99999A0000000], align 4
// CHECK-DAG: @scale.tile = internal addrspace(3) global [64 x float] undef, align 4
constant float weights[] __asm("a \"quoted\"\nname") = {0.5f, 0.1f};

// CHECK: define dso_local spir_kernel void @scale(ptr addrspace(1) noalias noundef align 4 %out,
// CHECK-SAME: target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) #[[KERNEL:[0-9]+]]
// CHECK-SAME: !kernel_arg_addr_space ![[SPACES:[0-9]+]] {{.*}} !kernel_arg_type ![[TYPES:[0-9]+]]
// CHECK-SAME: !kernel_arg_type_qual ![[QUALIFIERS:[0-9]+]] !kernel_arg_name ![[NAMES:[0-9]+]] !reqd_work_group_size
// PRECISE: fdiv float {{.*}}, !fpmath
// PRECISE: call float @llvm.fmuladd.f32(
// FAST: load float, {{.*}}, !tbaa
// FAST: fdiv fast float
// FAST: "no-nans-fp-math"="true"
// RELAXED: define
// RELAXED-NOT: !tbaa
// DEBUG: !DILocation(line: [[@LINE+6]],
// CHECK: br label {{.*}}, !llvm.loop
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void scale(global float *restrict out, constant uint *n, read_only image2d_t image) {
    local float tile[64];
    size_t i = get_local_id(0);
    tile[i] = out[i] / weights[i & 1] * out[0] + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (uint j = 0; j < *n; j++) out[i] += tile[j];
}

// CHECK: declare {{.*}}spir_func void @_Z7barrierj(i32) #[[BARRIER:[0-9]+]]
// CHECK-DAG: attributes #[[KERNEL]] = { convergent norecurse nounwind {{.*}}"uniform-work-group-size"="false" }
// CHECK-DAG: attributes #[[BARRIER]] = { convergent nounwind
// CHECK-DAG: ![[SPACES]] = !{i32 1, i32 2, i32 1}
// CHECK-DAG: ![[TYPES]] = !{!"float*", !"uint*", !"image2d_t"}
// CHECK-DAG: ![[QUALIFIERS]] = !{!"restrict", !"const", !""}
// CHECK-DAG: ![[NAMES]] = !{!"out", !"n", !"image"}
// CHECK-DAG: !{!"llvm.loop.unroll.count", i32 4}
