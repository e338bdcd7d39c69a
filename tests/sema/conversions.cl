// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -verify-ignore-unexpected=note %s

struct Pair { int a, b; };
enum Colour { Red, Green };
void take(global int *p);

void scalars(int i, float f, struct Pair s, enum Colour e) {
    i = f;
    f = e;
    e = i;
    bool b = f;
    i = s; // expected-error {{assigning 'struct Pair' to 'int': the types are incompatible}}
    s = i; // expected-error {{assigning 'int' to 'struct Pair': the types are incompatible}}
    s = (struct Pair)i; // expected-error {{cannot cast 'int' to 'struct Pair'}}
    f = (float)s; // expected-error {{cannot cast 'struct Pair' to 'float'}}
    i = take(0); // expected-error {{assigning 'void' to 'int': the types are incompatible}}
}

void null_pointers(global int *g, constant int *c) {
    const int zero = 0;
    take(0);
    take(zero);
    take(NULL);
    take((void *)0);
    c = NULL;
    c = g == NULL ? c : 0;
    take(1); // expected-error {{passing 'int' to a parameter of type 'global int *' mixes an integer and a pointer}}
    // expected-error@+1 {{passing 'local void *' to a parameter of type 'global int *' changes the address space of the pointer from local to global}}
    take((local void *)0);
    // expected-error@+1 {{casting 'generic void *' to 'constant int *' changes the address space of the pointer from generic to constant}}
    c = (constant int *)NULL;
}

void pointers(global int *g, global float *f, global uint *u, const global int *k, global void *v, int i) {
    g = v;
    v = f;
    k = g;
    g = f; // expected-error {{assigning 'global float *' to 'global int *' mixes pointers to different types}}
    // expected-warning@+1 {{assigning 'global uint *' to 'global int *' mixes pointers to signed and unsigned types}}
    g = u;
    g = k; // expected-warning {{assigning 'const global int *' to 'global int *' discards qualifiers}}
    g = i; // expected-error {{assigning 'int' to 'global int *' mixes an integer and a pointer}}
    i = g; // expected-error {{assigning 'global int *' to 'int' mixes an integer and a pointer}}
    bool b = g;
    float x = (float)g; // expected-error {{cannot cast 'global int *' to 'float'}}
    // expected-error@+1 {{initializing 'generic enum Colour *' with 'private int *' mixes pointers to different types}}
    enum Colour *colour = &i;
}

void handles(event_t event, queue_t queue, clk_event_t other, sampler_t sampler, image2d_t image) {
    event_t none = 0;
    event = (event_t)0;
    queue = 0;
    int same = queue == 0 || other == CLK_NULL_EVENT;
    event = 0; // expected-error {{assigning 'int' to 'event_t': the types are incompatible}}
    event_t one = 1; // expected-error {{initializing 'event_t' with 'int': the types are incompatible}}
    event_t null = NULL; // expected-error {{initializing 'event_t' with 'generic void *': the types are incompatible}}
    same = other == 0; // expected-error {{invalid operands to '==': 'clk_event_t' and 'int'}}
    same = sampler; // expected-error {{assigning 'sampler_t' to 'int': the types are incompatible}}
    // expected-error@+1 {{cannot modify this expression: an object of type 'sampler_t' keeps its first value}}
    sampler = 1;
    same = (image, 1); // expected-error {{invalid operands to ',': 'read_only image2d_t' and 'int'}}
    sampler_t wide = 1L; // expected-error {{a sampler is made from a 32-bit integer, not 'long'}}
}
