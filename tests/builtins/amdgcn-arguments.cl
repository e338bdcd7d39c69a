// RUN: oxcl --target=amdgcn-amd-amdhsa -mcpu=gfx900 -fsyntax-only -verify %s

int f(int n) {
    const int pattern = 1 << 4;
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup", "local");
    __builtin_amdgcn_fence(__ATOMIC_RELAXED, "agent"); // expected-error {{a fence's order must be}}
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "world"); // expected-error {{"agent", "workgroup"}}
    __builtin_amdgcn_s_sleep(n); // expected-error {{this argument of '__builtin_amdgcn_s_sleep' must be a constant}}
    __builtin_amdgcn_permlane64(n); // expected-error {{needs}}
    return __builtin_amdgcn_ds_swizzle(n, pattern | 3);
}
