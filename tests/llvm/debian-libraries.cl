// Real libraries, found in their usual place: Debian's, with the LLVM that they were built for.
// RUN: env -u ROCM_PATH OXCL_LLVM=15 oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -O3 %s
// RUN: llvm-objdump-22 -d debian-libraries.hsaco | check
// RUN: env -u ROCM_PATH OXCL_LLVM=15 oxcl doctor | check DOCTOR
// DOCTOR: ok libLLVM
// DOCTOR-NEXT: (LLVM 15)
// DOCTOR: ok ld.lld
// DOCTOR: ok ROCm device libraries
// DOCTOR-NEXT: amdgcn/bitcode

// CHECK-DAG: v_exp_f32
// CHECK-DAG: image_sample
// CHECK: s_barrier
// CHECK: global_atomic_smax
kernel void total(read_only image2d_t in, global int *largest) {
    local float tile[64];
    float4 texel = read_imagef(in, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP, (float2)get_global_id(0));
    tile[get_local_id(0)] = exp(length(texel));
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(largest, convert_int_sat(tile[63 - get_local_id(0)]));
}
