// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify -verify-ignore-unexpected=note %s

struct Pair { int a, b; };
struct Fixed { const int a; };
struct Unknown;
int next(int);

void arithmetic(int i, float f, struct Pair s, global int *g, global float *h, global void *v) {
    f++;
    i = !f + (f && g) + (g - g) + 2[g];
    v += 2;
    i = 0 < i < 8; // expected-error {{this compares the result of another comparison}}
    i = f % 2; // expected-error {{invalid operands to '%': 'float' and 'int'}}
    i = f << 1; // expected-error {{invalid operands to '<<': 'float' and 'int'}}
    i = ~f; // expected-error {{invalid operand to '~': 'float'}}
    i = s + 1; // expected-error {{invalid operands to '+': 'struct Pair' and 'int'}}
    g = g + g; // expected-error {{invalid operands to '+': 'global int *' and 'global int *'}}
    g = -g; // expected-error {{invalid operand to '-': 'global int *'}}
    g += f; // expected-error {{invalid operands to '+=': 'global int *' and 'float'}}
    i = g - h; // expected-error {{invalid operands to '-': 'global int *' and 'global float *'}}
    i = g == h; // expected-warning {{comparing pointers of different types, 'global int *' and 'global float *'}}
    i = g == 1; // expected-warning {{comparing a pointer with an integer: 'global int *' and 'int'}}
    i = g[f]; // expected-error {{a subscript must be an integer, not 'float'}}
    i = i[i]; // expected-error {{only an array, a pointer or a vector takes a subscript, not 'int'}}
    i = *i; // expected-error {{'*' needs a pointer, not 'int'}}
    i = i ^^ i; // expected-error {{'^^' is a reserved operator in OpenCL}}
}

void conditions(int i, float f, struct Pair s, global int *g) {
    while (f) {}
    i = i ?: 2;
    s = i ? s : s;
    i = f ? 1 : 2; // expected-error {{the condition of '?:' cannot be of the floating-point type 'float'}}
    if (s) {} // expected-error {{a condition must be a scalar, not 'struct Pair'}}
    s = i ? s : 0; // expected-error {{invalid operands to '?:': 'struct Pair' and 'int'}}
}

void objects(int i, constant int *c, struct Fixed fixed, struct Pair s, global struct Unknown *unknown) {
    const int k = 1;
    int a[2];
    k = 2; // expected-error {{cannot modify this expression: its type 'const int' is const}}
    *c = 1; // expected-error {{cannot modify this expression: it is in the constant address space}}
    a = 0; // expected-error {{cannot modify this expression: it is an array}}
    fixed = fixed; // expected-error {{cannot modify this expression: 'struct Fixed' has a const field}}
    (int)i = 1; // expected-error {{cannot modify this expression: it is a value, not an object}}
    i++++; // expected-error {{cannot modify this expression: it is a value, not an object}}
    int *p = &1; // expected-error {{cannot take the address of a temporary value of type 'int'}}
    i = s.c; // expected-error {{'struct Pair' has no member called 'c'}}
    i = s->a; // expected-error {{'->' needs a pointer, not 'struct Pair'}}
    i = (&s).a; // expected-error {{'private struct Pair *' has no members: it is not a struct, a union or a vector}}
    unknown++; // expected-error {{the target of this pointer arithmetic has the incomplete type 'struct Unknown'}}
    *unknown; // expected-error {{this value has the incomplete type 'struct Unknown'}}
    i = sizeof(struct Unknown); // expected-error {{this operand has the incomplete type 'struct Unknown'}}
}

void calls(int i) {
    next(); // expected-error {{too few arguments: 'next' takes 1 argument, but the call has 0}}
    next(1, 2); // expected-error {{too many arguments: 'next' takes 1 argument, but the call has 2}}
    i(); // expected-error {{a value of type 'int' cannot be called}}
    nxet(1); // expected-error {{call to undeclared function 'nxet'}}
    i = sizeof(&next); // expected-error {{cannot take the address of a function: OpenCL has no function pointers}}
}
