// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib --resource-usage %s | check
// RUN: test -s resource-usage.hsaco
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib --resource-usage=json -S %s | python3 -m json.tool | check JSON
// RUN: not oxcl --resource-usage %s 2>&1 | check OTHER
// OTHER: error: --resource-usage needs an AMD GPU

// The occupancy is the one that LLVM reckons with.
// RUN: sh -c 'for cpu in gfx803 gfx900 gfx90a gfx950 gfx1010 gfx1030 "gfx1030 -mcumode" gfx1100 "gfx1200 -mwavefrontsize64"; do \
// RUN:   oxcl --target=amdgcn-amd-amdhsa -nogpulib -mcpu=$cpu --resource-usage %s | grep -o "[0-9]*/" | tr -d / > ours && \
// RUN:   clang-22 --target=amdgcn-amd-amdhsa -nogpulib -mcpu=$cpu -S %s -o - | sed -n "s/^; Occupancy: //p" > theirs && \
// RUN:   diff theirs ours || { echo $cpu; exit 1; }; done'

// CHECK: kernel VGPRs AGPRs SGPRs LDS scratch VGPR spills SGPR spills wavefront occupancy limited by
// CHECK-NEXT: small {{[0-9]+}} 0 {{[0-9]+}} 0 0 0 0 64 10/10 -
kernel void small(global int *out) { *out = 1; }

// CHECK-NEXT: vectors 101 {{.*}} 2/10 VGPRs
kernel void vectors(void) { __asm volatile("" ::: "v100"); }

// CHECK-NEXT: scalars {{.*}} 8/10 SGPRs
kernel void scalars(void) { __asm volatile("" ::: "s90"); }

// CHECK-NEXT: shared {{.*}} 20000 {{40[0-9]}} 0 0 64 3/10 LDS
// JSON: "lds_bytes": 20000,
// JSON-NEXT: "limited_by": [
// JSON-NEXT: "LDS"
// JSON: "name": "shared",
// JSON-NEXT: "occupancy": 3,
kernel void shared(int i) {
    volatile local int tile[5000];
    volatile int stack[100];
    tile[i] = stack[i];
}

// CHECK-NEXT: large {{.*}} 8/10 work-group size
__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void large(global int *out) { *out = 1; }
