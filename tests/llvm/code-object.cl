// oxcl's own linker does what lld does.
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 -g %s
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 -g %s --ld-path=ld.lld-22 -o lld.hsaco
// RUN: python3 %S/Inputs/same_image.py code-object.hsaco lld.hsaco | check
// RUN: llvm-dwarfdump-22 --verify code-object.hsaco
// RUN: llvm-objdump-22 -dl code-object.hsaco | check LINES
// RUN: env OXCL_LLVM=15 oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 %s
// RUN: env OXCL_LLVM=15 oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 %s --ld-path=ld.lld-22 -o lld.hsaco
// RUN: python3 %S/Inputs/same_image.py code-object.hsaco lld.hsaco | check

// A table of addresses is left to lld.
// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 -DUNUSUAL %s
// RUN: llvm-readelf-22 -S code-object.hsaco | check UNUSUAL
// RUN: sh -c 'o=$(command -v oxcl); PATH= ROCM_PATH=none "$o" --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 -DUNUSUAL %s 2>&1; test $? = 1' | check NO-LINKER
// UNUSUAL: .got
// NO-LINKER: error: found no linker: ld.lld
// NO-LINKER: install lld

// CHECK-DAG: ('first.kd', ('.rodata',
// CHECK-DAG: ('second', ('.text',
// CHECK-DAG: (('.data', {{[0-9]+}}), ('.bss', 8))
// CHECK-DAG: (('.data.rel.ro', 8), ('.rodata',
constant int primes[] = {2, 3, 5, 7};
constant int *constant ends[] = {primes, primes + 3};
int counters[1000];
global int *current = counters + 2;

// LINES: code-object.cl:[[@LINE+1]]
__attribute__((noinline)) int next(int i) { return *ends[i] + *current++; }

kernel void first(global int *io) { *io = next(*io); }

kernel void second(global int *io) {
    counters[*io] = primes[io[1]];
#ifdef UNUSUAL
    __asm volatile("s_add_u32 s0, s0, counters@gotpcrel32@lo+4" ::: "s0");
#endif
}
