// RUN: oxcl -cl-std=CL3.1 -cl-ext=-all -fstrict-opencl-extensions -pedantic -Werror -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL3.0 -cl-ext=-all -pedantic -fsyntax-only -verify %s

#if __OPENCL_C_VERSION__ == 310
_Static_assert(CL_VERSION_3_1 == 310, "");
#endif

#if __OPENCL_C_VERSION__ == 300
void enqueue(queue_t queue);   // expected-error {{needs the feature '__opencl_c_device_enqueue'}}
void reserve(reserve_id_t id); // expected-error {{needs the feature '__opencl_c_pipes'}}
#endif

kernel void promoted(global uint *out, uchar4 bytes) {
    out[0] = bit_reverse(out[0]);               // expected-error {{needs the extension 'cl_khr_extended_bit_ops'}}
    out[1] = dot(bytes, bytes);                 // expected-error {{no matching function for call to 'dot'}}
    out[2] = sub_group_shuffle(out[2], 1);      // expected-error {{'cl_khr_subgroup_shuffle'}}
    out[3] = sub_group_shuffle_up(out[3], 1);   // expected-error {{'cl_khr_subgroup_shuffle_relative'}}
    out[4] = sub_group_rotate(out[4], 1);       // expected-error {{'cl_khr_subgroup_rotate'}}
    out[5] = sub_group_reduce_add(bytes.x);     // expected-error {{'sub_group_reduce_add' needs}}
    printf("%zu\n", get_global_id(0));          // expected-warning {{came with OpenCL C 3.1}}
}
