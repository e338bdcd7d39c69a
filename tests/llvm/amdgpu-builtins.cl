// Each __builtin_amdgcn_* function that a processor is said to have becomes an instruction there.
// RUN: sh -ec 'for cpu in gfx803 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200 "gfx1100 -mwavefrontsize64" "gfx1200 -mwavefrontsize64"; do \
// RUN:   flags="--target=amdgcn-amd-amdhsa -nogpulib -mcpu=$cpu"; \
// RUN:   case $cpu in *64) wanted="wmma.*w64";; *) wanted="__builtin_amdgcn_(?!wmma.*w64|fence)";; esac; \
// RUN:   oxcl builtins --json $flags | python3 %S/Inputs/call_builtins.py "$wanted" > calls.cl; \
// RUN:   oxcl $flags -O0 -S calls.cl; \
// RUN:   if grep "llvm[.]" calls.s; then exit 1; fi; done'
