// With -cc1 the library is off until a flag brings it back.
// RUN: oxcl -cc1 -triple spir -verify=types,functions,macros %s
// RUN: oxcl -cc1 -triple spir -verify=types,macros -fdeclare-opencl-builtins %s
// RUN: oxcl -cc1 -triple spir -verify=types,macros -fadd-opencl-builtins %s
// RUN: oxcl -cc1 -triple spir -verify=all -finclude-default-header %s
// RUN: oxcl -cc1 -triple spir -verify=all -finclude-default-header -fdeclare-opencl-builtins %s
// RUN: oxcl --target=spir -fsyntax-only -Xclang -verify=types,functions,macros -cl-no-stdinc %s
// all-no-diagnostics

_Static_assert(sizeof(void *) == 4, "spir has 32-bit pointers");

void use(float x) {
    float4 wide; // types-error {{float4}}
    x = sqrt(x); // functions-error {{sqrt}}
    x = M_PI_F; // macros-error {{M_PI_F}}
}
