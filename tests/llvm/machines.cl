// RUN: oxcl --target=x86_64-linux-gnu -march=haswell -S %s -o - | check X86
// RUN: env OXCL_LLVM=15 oxcl --target=x86_64-linux-gnu -march=haswell -S %s -o - | check X86
// RUN: oxcl --target=aarch64-linux-gnu -S %s -o - | check ARM
// RUN: oxcl --target=nvptx64 -mcpu=sm_70 -S %s -o - | check PTX
// RUN: oxcl --target=r600 -mcpu=cypress -S %s -o - | check R600
// RUN: env OXCL_LLVM=15 oxcl --target=r600 -mcpu=cypress -S %s -o - | check R600
// RUN: oxcl --target=r600 -mcpu=cypress -c %s
// RUN: llvm-readelf-22 -h machines.o | check OBJECT
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=fiji -nogpulib -S %s -o - | check GFX8
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx90a:xnack-:sramecc+ -mcode-object-version=5 -nogpulib -S %s -o - | check GFX9
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -mwavefrontsize64 -mcumode -nogpulib -S %s -o - | check GFX10
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1200 -nogpulib -O0 -S %s -o - | check GFX12
// RUN: oxcl --target=amdgcn -mcpu=gfx90a:xnack- -E -dM %s | check MACROS
// MACROS-DAG: #define __IMAGE_SUPPORT__ 1
// MACROS-DAG: #define FP_FAST_FMAF 1
// MACROS-DAG: #define __AMDGCN_CUMODE__ 1
// MACROS-DAG: #define __amdgcn_feature_xnack__ 0

// X86: vfmadd
// ARM: fmla
// PTX: .entry scale(
// R600: MULADD_IEEE
// OBJECT: Flags: {{.*}}cypress
// GFX8: amdgcn-amd-amdhsa--gfx803
// GFX8: .amdhsa_float_denorm_mode_32 0
// GFX9: amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-
// GFX9: .amdhsa_code_object_version 5
// GFX9: .amdhsa_float_denorm_mode_32 3
// GFX10: .amdhsa_wavefront_size32 0
// GFX10: .amdhsa_workgroup_processor_mode 0
// GFX12: .amdhsa_wavefront_size32 1
kernel void scale(global float4 *io, float factor) { io[0] = io[0] * factor + io[1]; }
