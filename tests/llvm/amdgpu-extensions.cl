// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -cl-std=CL2.0 -S %s -o - | check CHECK CDNA
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -cl-std=CL2.0 -S %s -o - | check CHECK RDNA
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -cl-std=CL2.0 -O0 -S -emit-llvm %s -o - | check IR
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -cl-std=CL2.0 -DWRONG -c %s 2>&1 | check WRONG

// Address 0 is in use in local memory, so its null pointer is not 0.
// IR: @nulls = {{.*}}ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
local int *global nulls[2];

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
float whole_quad(float) __asm("llvm.amdgcn.wqm.f32");

// CHECK-LABEL: lanes:
// CHECK-DAG: row_shr:1
// CHECK-DAG: v_readfirstlane_b32
// CHECK-DAG: v_dot4_u32_u8
// CHECK-DAG: s_wqm_b
// CHECK-DAG: v_add3_u32 v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}, 7 ; 100% $
// IR: fence syncscope("agent") release
kernel void lanes(global uint *io, uint n) {
    uint i = __builtin_amdgcn_workitem_id_x(), x = io[i];
    x = __builtin_amdgcn_update_dpp(0u, x, 0x111, 15, 15, false) ^ __builtin_amdgcn_readfirstlane(x);
    x = __builtin_amdgcn_udot4(x, n, 0, false);
    __asm("v_add3_u32 %0, %0, %[n], %2 ; 100%% $" : "+v"(x) : [n] "s"(n), "n"(7));
    io[i] = whole_quad(x * 3.0f);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
#ifdef WRONG
    // WRONG: error: {{.*}}invalid instruction
    __asm volatile("v_no_such_thing");
#endif
}

// CHECK-LABEL: matrices:
// CDNA: v_mfma_f32_16x16x4f32
// RDNA: v_wmma_f32_16x16x16_f16
// CHECK: .max_flat_workgroup_size: 128
// IR: "amdgpu-flat-work-group-size"="64,128" "amdgpu-waves-per-eu"="2,4" "amdgpu-num-vgpr"="64"
__attribute__((amdgpu_flat_work_group_size(64, 128), amdgpu_waves_per_eu(2, 4), amdgpu_num_vgpr(64)))
kernel void matrices(global float8 *sum, global half16 *in) {
#ifdef __GFX11__
    *sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(in[0], in[1], *sum);
#else
    sum->lo = __builtin_amdgcn_mfma_f32_16x16x4f32(in->s0, in->s1, sum->lo, 0, 0, 0);
#endif
}
