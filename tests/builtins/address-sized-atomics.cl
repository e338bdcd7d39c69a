// With 32-bit addresses, these types need no 64-bit atomics.
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=narrow --target=spirv32 %s
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=narrow --target=spir %s
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=narrow --target=r600 %s
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=narrow --target=nvptx %s
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=narrow --target=i686 %s
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=wide --target=spirv64 %s
// RUN: oxcl -cl-std=CL2.0 -cl-ext=-all -fsyntax-only -verify=wide --target=nvptx64 %s

// narrow-no-diagnostics
void f(global atomic_size_t *size);
// wide-error@-1 {{needs the extension 'cl_khr_int64_base_atomics' and the extension 'cl_khr_int64_extended_atomics'}}
