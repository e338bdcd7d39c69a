// Every body is checked, though only what a kernel reaches is compiled.
// RUN: oxcl -fsyntax-only -verify %s
// RUN: oxcl -c -verify %s
// RUN: oxcl -c -O0 -verify %s

static inline int never_called(float4 v) {
    return v; // expected-error {{the types are incompatible}}
}

kernel void entry(global int *out) {
    if (0)
        *out = absent; // expected-error {{undeclared identifier 'absent'}}
}
