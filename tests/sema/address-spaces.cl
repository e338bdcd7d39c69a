// A pointer in the wrong address space: the error names both spaces, and the notes say where each came from.
// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify=expected,old %s
// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify=expected,new %s
// RUN: not oxcl -cl-std=CL1.2 -fsyntax-only %s 2>&1 | check

void clear(global int *p); // expected-note {{global comes from this parameter}}
void plain(int *p); // old-note {{private comes from this parameter}}
void nested(local int **p); // expected-note {{local comes from this parameter}}
struct View { constant int *data; }; // expected-note {{constant comes from this declaration}}

kernel void passing(global int *out) { // old-note {{global comes from this declaration}}
    local int tile[4]; // expected-note {{local comes from this declaration}}
    // CHECK: help: declare both with the same address space, or copy the data to global memory
    clear(tile); // expected-error {{changes the address space of the pointer from local to global}}
    // CHECK: help: a pointer that names no address space points to private: declare it with 'global'
    plain(out + 1); // old-error {{changes the address space of the pointer from global to private}}
}

void assigning(struct View view) {
    global int *target; // expected-note {{global comes from this declaration}}
    target = view.data; // expected-error {{changes the address space of the pointer from constant to global}}
}

local int *returning( // expected-note {{local comes from this function's result}}
    global int *p) { // expected-note {{global comes from this declaration}}
    return p; // expected-error {{changes the address space of the pointer from global to local}}
}

void nesting(global int **p) { // expected-note 2 {{global comes from this declaration}}
    nested(p); // expected-error {{changes the address space of a nested pointer from global to local}}
    constant int **q = p; // expected-error {{changes the address space of a nested pointer from global to constant}}
    q = (constant int **)p; // expected-warning {{this cast changes the address space of a nested pointer}}
}

void mixing(global int *g, // expected-note 3 {{global comes from this declaration}}
            local int *l) { // expected-note 2 {{local comes from this declaration}}
    l = (local int *)g; // expected-error {{casting 'global int *' to 'local int *' changes the address space}}
    int same = g == l; // expected-error {{point into address spaces that do not overlap}}
    same = *(same ? g : l); // expected-error {{point into address spaces that do not overlap}}
}

#if __OPENCL_C_VERSION__ == 200
void narrowing(int *any) { // new-note {{generic comes from this declaration}}
    global int *cast = (global int *)any;
    global int *g = any; // new-error {{changes the address space of the pointer from generic to global}}
}
#endif
