// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -DWRONG %s
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: execute -cl-std=CL2.0

_Static_assert(__builtin_clz(1) == 31 && __builtin_clzl(1) == 63 && __builtin_ctz(8) == 3, "");
_Static_assert(__builtin_popcount(-1) == 32 && __builtin_expect(5, 0) == 5 && __builtin_constant_p(2 * 3), "");
constant float specials[] = {-INFINITY, HUGE_VALF, __builtin_nanf(""), __builtin_nanf("0x21")};

// LAUNCH: floats
// ARG: uint[4] = 0 -> 4286578688 2139095040 2143289344 2143289377
kernel void floats(global uint *out) {
    for (int i = 0; i < 4; i++)
        out[i] = as_uint(specials[i]);
}

// LAUNCH: memory
// ARG: int[] = 1 2 3 4 5 6 7 8 -> 7 8 -1 4 14 6 7 8
kernel void memory(global int *data) {
    int copy[2];
    __builtin_memcpy(copy, data + 6, sizeof copy);
    __builtin_memcpy(data, copy, sizeof copy);
    __builtin_memset(data + 2, 0xff, 4);
    global int *aligned = __builtin_assume_aligned(data, 4);
    __builtin_prefetch(aligned, 0, 3);
    __builtin_nontemporal_store(2 * __builtin_nontemporal_load(aligned), aligned + 4);
}

// LAUNCH: numbers
// ARG: int[8] = 0 -> 1 0 1 44 0 8 1 6
// ARG: int = 2147483647
kernel void numbers(global int *out, int most) {
    char narrow;
    long wide;
    __builtin_assume(most > 0);
    out[0] = __builtin_add_overflow(most, 1, &out[7]);
    out[1] = __builtin_mul_overflow(most, most, &wide);
    out[2] = __builtin_sub_overflow((uchar)200, -100, &narrow);
    out[3] = narrow;
    out[4] = __builtin_constant_p(most);
    vstore3(__builtin_shufflevector((int4)(1, 2, 3, 4), (int4)(5, 6, 7, 8), 7, 0, 5), 0, out + 5);
}

// LAUNCH: more_numbers
// ARG: int[12] = 0 -> 0 1 255 1 29 31 -1 1 1 -4 -1 15360
// ARG: float = 1
kernel void more_numbers(global uint *out, float one) {
    uchar borrow;
    out[0] = __builtin_addc(0xfffffffeu, 1, 1, &out[1]);
    out[2] = __builtin_subcb(0, 0, 1, &borrow);
    out[3] = borrow;
    out[4] = __builtin_clrsb(-3 * (int)one);
    out[5] = __builtin_clrsb(0);
    out[6] = __builtin_isinf_sign(-one / 0);
    out[7] = __builtin_isunordered(NAN, 2.0) & __builtin_isless(one, 1.5);
    out[8] = __builtin_umul_overflow(1 << 16, 1 << 16, &out[9]);
    out[9] = __builtin_elementwise_min((int2)(3, -4), (int2)one).y;
    out[10] = __builtin_elementwise_add_sat(out[9], 9u);
    __builtin_store_halff(one, (global half *)&out[11]);
}

// LAUNCH: atomics
// ARG: int[] = 5 -> 9
// ARG: int[6] = 0 -> 5 7 -1 0 -1 1
kernel void atomics(global atomic_int *cell, global int *out) {
    int expected = 0;
    out[0] = __opencl_atomic_fetch_add(cell, 2, memory_order_relaxed, memory_scope_device);
    out[1] = __opencl_atomic_fetch_min(cell, -1, memory_order_acq_rel, memory_scope_work_group);
    out[2] = __opencl_atomic_load(cell, memory_order_acquire, memory_scope_device);
    out[3] = __opencl_atomic_compare_exchange_strong(cell, &expected, 3, 5, 0, memory_scope_device);
    out[4] = expected;
    out[5] = __opencl_atomic_compare_exchange_weak(cell, &expected, 3, 5, 0, memory_scope_device);
    __opencl_atomic_init(cell, 8);
    __opencl_atomic_store(cell, 9, memory_order_release, memory_scope_device);
}

// LAUNCH: spaces
// ARG: int[3] = 0 -> 1 0 1
kernel void spaces(global int *out) {
    int own, *any = out;
    out[0] = to_global(any) == out;
    out[1] = to_local(any) != NULL;
    out[2] = to_private(&own) == &own;
}

#ifdef WRONG
void wrong(int n, const int *fixed, int4 v, global atomic_int *cell, global atomic_float *real) {
    __builtin_assume(n++);                    // expected-warning {{may have side effects}}
    __builtin_assume_aligned(fixed, 3);       // expected-error {{power of two}}
    __builtin_add_overflow(n, n, fixed);      // expected-error {{a pointer to writable memory}}
    __builtin_add_overflow(n, 1.0f, &n);      // expected-error {{takes an integer here}}
    __builtin_shufflevector(v, v, 0, 8);      // expected-error {{no lane 8}}
    __builtin_shufflevector(v, v, 0, n);      // expected-error {{must be a constant}}
    __builtin_memcpy(specials, fixed, 4);     // expected-error {{a pointer to writable memory}}
    __opencl_atomic_load(fixed, 0, 1);        // expected-error {{a pointer to an atomic object}}
    __opencl_atomic_load(cell, 3, 1);         // expected-warning {{cannot have that memory order}}
    __opencl_atomic_load(cell, 0, 9);         // expected-error {{9 is not a memory scope}}
    __opencl_atomic_fetch_or(real, 1, 0, 1);  // expected-error {{a pointer to an atomic integer}}
    to_global(specials);                      // expected-error {{not 'constant float *'}}
    to_local(n);                              // expected-error {{takes a pointer here}}
}
#endif
