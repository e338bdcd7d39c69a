// RUN: oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL %s -DOWN_TYPES
// RUN: oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL %s -finclude-default-header
// RUN: oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL1.2 %s -DOWN_TYPES
// RUN: oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL1.2 %s -finclude-default-header
// RUN: oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL2.0 %s -DOWN_TYPES
// RUN: oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fadd-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL2.0 %s -finclude-default-header
//
// A wrong expectation fails, and so do the right ones where pragmas do not bind.
// RUN: not oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -fstrict-opencl-extensions \
// RUN:   -cl-std=CL1.2 %s -DOWN_TYPES -DWRONG
// RUN: not oxcl -cc1 -triple spir -verify -pedantic -fsyntax-only -fdeclare-opencl-builtins -cl-std=CL %s -DOWN_TYPES

#ifdef OWN_TYPES
typedef unsigned int uint;
typedef __SIZE_TYPE__ size_t;
typedef float float4 __attribute__((ext_vector_type(4)));
typedef int int2 __attribute__((ext_vector_type(2)));
typedef int int4 __attribute__((ext_vector_type(4)));
#if __OPENCL_C_VERSION__ >= 200
typedef enum { memory_order_relaxed } memory_order;
typedef struct { int rank; } ndrange_t;
#endif
#endif

kernel void core(global float4 *out, global const int4 *in, read_only image2d_t image, sampler_t sampler) {
    size_t id = get_global_id(0);
    prefetch(in, 2);
    out[id] = cos(convert_float4_rtz(max(in[id], 0))) + read_imagef(image, sampler, (int2)(0, 1));
#ifdef WRONG
    out[id] = 0; // expected-error {{no matching function}}
#endif
}

void count_early(volatile global int *total) {
    atom_add(total, 1);
#if __OPENCL_C_VERSION__ < 110
    // expected-error@-2 {{no matching function for call to 'atom_add'}}
    // expected-note@-3 2 {{candidate unavailable as it requires OpenCL extension 'cl_khr_global_int32_base_atomics' to be enabled}}
#endif
}

#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable

void count(volatile global int *total, volatile global long *large) {
    atom_add(total, 1);
    atom_add(large, 1);
    // expected-error@-1 {{no matching function for call to 'atom_add'}}
    // expected-note@-2 2 {{extension 'cl_khr_int64_base_atomics' to be enabled}}
}

// With `double` and `half` disabled, an integer has one way to go.
#if __OPENCL_C_VERSION__ < 120
float root(int x) { return sqrt(x); }
#endif

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

void enabled(void) {
    half h = 1;
    double d = sqrt(2.0) + fabs(h);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#pragma OPENCL EXTENSION cl_khr_fp64 : disable

void disabled(global half *packed) {
    half h; // expected-error {{declaring variable of type 'half' is not allowed}}
    vstore_half(1.0f, 0, packed);
    double d;
#if __OPENCL_C_VERSION__ < 120
    // expected-error@-2 {{use of type 'double' requires cl_khr_fp64 extension to be enabled}}
#endif
}

// expected-error@+1 {{use of type 'read_only image2d_msaa_t' requires cl_khr_gl_msaa_sharing extension to be enabled}}
void samples(image2d_msaa_t image);

void volume(write_only image3d_t image);
#if __OPENCL_C_VERSION__ < 200
// expected-error@-2 {{requires cl_khr_3d_image_writes extension to be enabled}}
#endif

#if __OPENCL_C_VERSION__ >= 200
void later(global atomic_int *flag, read_only pipe int in, int *packet, queue_t queue) {
    atomic_load_explicit(flag, memory_order_relaxed);
    read_pipe(in, packet);
    ndrange_t range = ndrange_1D(4);
    enqueue_kernel(queue, 0, range, ^{});
    sub_group_reserve_read_pipe(in, 1); // expected-error {{requires cl_khr_subgroups extension to be enabled}}
    atomic_long *wide; // expected-error {{cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics extensions}}
}

#pragma OPENCL EXTENSION cl_khr_subgroups : enable
uint lanes(void) { return get_sub_group_size(); }

#pragma OPENCL EXTENSION all : disable
uint lanes_again(void) { return get_sub_group_size(); }
// expected-error@-1 {{no matching function for call to 'get_sub_group_size'}}
// expected-note@-2 {{candidate unavailable}}
#endif

#pragma OPENCL EXTENSION all : enable // expected-warning {{'all' can only be disabled}}
