// RUN: not env OXCL_LLVM=3 oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c %s 2>&1 | check NO-LLVM
// NO-LLVM: error: this output needs libLLVM 3 (OXCL_LLVM says so), and there is none in {{.*}}/usr/lib
// NO-LLVM: install LLVM 15 to 22
// RUN: not env OXCL_LLVM=%s oxcl --target=spir64 -c %s 2>&1 | check NOT-LLVM
// NOT-LLVM: error: cannot load '{{.*}}faults.cl' as libLLVM
// RUN: not env OXCL_LLVM=none oxcl --target=spir64 -S -emit-llvm %s 2>&1 | check TEXT
// TEXT: needs no LLVM with -O0
// RUN: env OXCL_LLVM=none ROCM_PATH=none oxcl doctor | check DOCTOR
// DOCTOR: missing libLLVM
// DOCTOR: missing ROCm device libraries

// RUN: not env OXCL_LLVM=15 oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1200 -nogpulib -c %s 2>&1 | check OLD
// OLD: error: -mcpu=gfx1200 needs LLVM 18 or later, and this is LLVM 15
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 --rocm-path=nowhere %s 2>&1 | check NO-LIBRARIES
// NO-LIBRARIES: error: cannot find the ROCm device libraries {{.*}} in nowhere/amdgcn/bitcode
// NO-LIBRARIES: -nogpulib
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -DALONE --ld-path=nothing %s 2>&1 | check NO-LINKER
// NO-LINKER: error: --ld-path names 'nothing', which is not a program

// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1109 %s 2>&1 | check CPU
// CPU: error: unknown AMD GPU processor 'gfx1109'
// CPU-NEXT: use one of gfx1100, gfx1101, gfx1102, gfx1103;
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx1100:xnack+ %s 2>&1 | check ID
// ID: error: invalid target ID 'gfx1100:xnack+'
// RUN: not oxcl --target=amdgcn-amd-amdhsa -nogpulib %s 2>&1 | check NO-CPU
// NO-CPU: error: a code object needs a processor
// RUN: not oxcl --target=x86_64-linux-gnu -mcpu=nonsense -S %s 2>&1 | check X86-CPU
// X86-CPU: error: LLVM does not know the processor 'nonsense'
// RUN: not oxcl --target=i686 -S -emit-llvm %s 2>&1 | check NO-CODE
// NO-CODE: error: oxcl cannot write code for 'i686-unknown-unknown'

// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c -mllvm -misched=si %s 2>&1 | check SCHEDULER
// SCHEDULER: +si-scheduler
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c -mllvm -nonsense %s 2>&1 | check OPTION
// OPTION: error: LLVM stopped before it finished
// OPTION: Unknown command line argument '-nonsense'
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c -DDEATH %s 2>&1 | check DEATH
// DEATH: error: LLVM stopped before it finished
// DEATH: Cannot select
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c -DLARGE %s 2>&1 | check LARGE
// LARGE: error: {{.*}}local memory (400000) exceeds limit (65536)
// RUN: not oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib %s 2>&1 | check UNDEFINED
// RUN: sh -c 'test -z "$(ls)"'

int missing(void);
ulong only_on_x86(void) __asm("llvm.x86.rdtsc");

kernel void k(global int *out) {
#if defined(DEATH)
    *out = only_on_x86();
#elif defined(LARGE)
    volatile local int tile[100000];
    *out = tile[*out];
#elif !defined(ALONE)
    // UNDEFINED: faults.cl:[[@LINE+1]]:12: error: undefined symbol 'missing' in a code object
    *out = missing();
#endif
}
