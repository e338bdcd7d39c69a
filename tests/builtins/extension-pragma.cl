// RUN: oxcl -cl-std=CL1.1 -fsyntax-only -Wextension-pragma -verify %s
// RUN: oxcl -cl-std=CL1.1 -fsyntax-only -Wextension-pragma %s 2>&1 | check
// RUN: oxcl -cl-std=CL1.1 -fsyntax-only -Wall -Wno-unused-variable -Werror %s

// CHECK: add '#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable'
void early(global long *total, global int *small) {
    atom_inc(total); // expected-warning {{'atom_inc' is used before a pragma enables the cl_khr_int64_base_atomics}}
    atom_inc(small);
    double2 wide; // expected-warning {{type 'double2' is used before a pragma enables the cl_khr_fp64 extension}}
}

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

void late(global long *total) {
    atom_inc(total);
    double2 wide;
}
