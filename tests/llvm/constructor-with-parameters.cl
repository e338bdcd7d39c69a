// RUN: oxcl --target=spir64 -O0 -S -emit-llvm %s -o - | check
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O0 -S -emit-llvm %s -o - | check

// A loader has no arguments to give, so this kernel is an ordinary one despite its name.
// CHECK: define {{.*}} @_GLOBAL__sub_I_lookalike(
// CHECK-NOT: llvm.global_ctors
// CHECK-NOT: device-init
kernel void _GLOBAL__sub_I_lookalike(global int *out) { *out = 1; }
