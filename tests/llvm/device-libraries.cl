// The options choose the control libraries. A library that nothing needs, here ockl.bc, is not even opened.
// RUN: %S/Inputs/make-libraries "my rocm/amdgcn/bitcode"
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -cl-std=CL2.0 "--rocm-path=my rocm" -S -emit-llvm %s -o - | check PLAIN CHECK
// RUN: env "ROCM_PATH=my rocm" oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx90a -cl-std=CL2.0 -cl-fast-relaxed-math \
// RUN:   -S -emit-llvm %s -o - | check FAST CHECK
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -cl-std=CL2.0 "--rocm-device-lib-path=my rocm/amdgcn/bitcode" \
// RUN:   -mwavefrontsize64 -mcode-object-version=5 -cl-fp32-correctly-rounded-divide-sqrt -cl-finite-math-only \
// RUN:   -S -emit-llvm %s -o - | check CHOSEN CHECK
// PLAIN: store i32 6200000,
// FAST: store i32 6110111,
// CHOSEN: store i32 5211010,
// CHECK: store i32 1234,
// CHECK: store i32 5678,
// CHECK-NOT: unused

// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -cl-std=CL2.0 "--rocm-path=my rocm" %s 2>&1 | check OLD
// OLD: error: LLVM 22 cannot link 'my rocm/amdgcn/bitcode/oclc_isa_version_1100.bc'
// OLD: too old for this processor
// RUN: cp %s "my rocm/amdgcn/bitcode/opencl.bc"
// RUN: not env OXCL_LLVM=15 oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx90a -cl-std=CL2.0 "--rocm-path=my rocm" %s 2>&1 | check NEW
// NEW: error: LLVM 15 cannot link 'my rocm/amdgcn/bitcode/opencl.bc'
// NEW: at least as new as the one that wrote it

kernel void controls(global int *out, float x) {
    out[0] = tgamma(x);
    out[2] = hadd(out[1], 1);
    out[4] = get_fence((void *)out);
}
