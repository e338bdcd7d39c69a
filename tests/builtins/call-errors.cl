// RUN: oxcl -fsyntax-only -verify -cl-ext=-cl_khr_subgroups,-cl_intel_subgroups,-cl_amd_media_ops %s
// RUN: not oxcl -fsyntax-only -ferror-limit=0 -cl-ext=-cl_khr_subgroups,-cl_intel_subgroups,-cl_amd_media_ops %s 2>&1 | check

kernel void k(global float *sum, global int *count, constant float *table, int n, float x, int4 v, float4 w) {
    size_t id = get_global_id(0);

    min(n, id); // expected-error {{call to 'min' is ambiguous}}
    // CHECK: the arguments are (int, size_t)
    // CHECK: help: the builtin is 'gentype min(gentype, gentype)': cast argument 1 with (size_t)

    sqrt(n); // expected-error {{ambiguous}}
    // CHECK: help: the builtin is 'gentype sqrt(gentype)': cast argument 1 with (float)

    pow(x, 2.0); // expected-error {{ambiguous}}
    // CHECK: cast argument 2 with (float)

    fmax(w, v); // expected-error {{no matching function for call to 'fmax'}}
    // CHECK: pass argument 2 through convert_float4()

    abs(x); // expected-error {{'abs'}}
    // CHECK: help: 'abs' takes integers: call 'fabs'

    atomic_add(sum, x); // expected-error {{no matching function for call to 'atomic_add'}}
    // CHECK: the arguments are (global float *, float)
    // CHECK: help: 'atomic_add' takes integers: for a float, loop on 'atomic_cmpxchg' {{.*}} 'atomic_fetch_add'

    atomic_inc(&n); // expected-error {{no matching function}}
    // CHECK: help: argument 1 must point to global or local memory, not private

    vstore4(w, 0, table); // expected-error {{no matching function}}
    // CHECK: help: argument 3 must point to global, local or private memory, not constant

    cross(w.xy, w.zw); // expected-error {{no matching function}}
    // CHECK: help: argument 1 must be 'float3', 'float4'

    get_image_width(n); // expected-error {{no matching function}}
    // CHECK: help: argument 1 must be an image

    clamp(x, 0.0f); // expected-error {{no matching function}}
    // CHECK: help: the number of arguments is wrong for 'gentype clamp(gentype, gentype, gentype)'

    dot((char4)1, (char4)2); // expected-error {{no matching function}}
    // CHECK: help: 'int dot(char4, char4)' needs the feature '__opencl_c_integer_dot_product_input_4x8bit'
    // CHECK-SAME: -cl-std=CL2.0

    ctz(n); // expected-error {{the function 'ctz' needs OpenCL C 2.0 or later}}
    // CHECK: help: compile with -cl-std=CL2.0

    amd_bitalign(1u, 2u, 3u); // expected-error {{needs the extension 'cl_amd_media_ops'}}
    // CHECK: help: for a device that has it, compile with -cl-ext=+cl_amd_media_ops

    __builtin_amdgcn_s_barrier(); // expected-error {{needs}}
    // CHECK: help: compile with --target=amdgcn-amd-amdhsa

    get_globl_id(0); // expected-error {{undeclared function 'get_globl_id'}}
    // CHECK: help: did you mean 'get_global_id'?

    queue_t queue; // expected-error {{the type 'queue_t' needs OpenCL C 2.0 or later}}
}
