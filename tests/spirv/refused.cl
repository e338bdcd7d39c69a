// What SPIR-V cannot express is an error at its place.
// RUN: oxcl -cl-std=CL2.0 -c -verify %s

// Recursion that no kernel reaches may be meant for another module, or for nobody.
int unreached(int n) { return n ? n * unreached(n - 1) : 1; }

int even(int n);
int odd(int n) {
    return n && even(n - 1) * 2; // expected-error {{recursion: 'even' calls itself through 'odd'}}
}
int even(int n) { return !n || odd(n - 1) * 2; }

kernel void parity(global int *io) { *io = even(*io); } // expected-note {{kernel 'parity' reaches this call}}

typedef struct Ring { constant struct Ring *next; } Ring;
constant Ring ring = {&ring}; // expected-error {{cannot initialise 'ring' with pointers that lead back to it}}

kernel void others(global int *io) {
    __asm__ volatile("nop"); // expected-error {{inline assembly}}
    *io = sub_group_clustered_reduce_add(*io, io[1]); // expected-error {{constant power of two}}
}
