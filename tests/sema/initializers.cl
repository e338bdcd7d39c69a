// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -verify-ignore-unexpected=note %s

struct Pair { int a; float b; };
constant int base = 2;
constant int table[] = {1, [3] = base, base * 2};
constant int *constant third = &table[3];
constant float4 colour = (float4)((float2)(1, 2), 3, 4) * 2;
constant char letter = "abc"[1];
global int counter;
global int *global where = &counter + 1;
int next(int);
constant int called = next(1); // expected-error {{this initializer must be a constant}}
// expected-warning@+2 {{division by zero is undefined}}
// expected-error@+1 {{this initializer must be a constant}}
constant int undefined = 1 / 0;
global int copy = counter; // expected-error {{this initializer must be a constant}}

void lists(int i, struct Pair pair) {
    struct Pair elided[] = {pair, 1, 2, {.b = 3}};
    int ranged[8] = {[2 ... 5] = 7};
    char exact[3] = "abc";
    struct Pair old = {b: 1}; // expected-warning {{'name: value' is obsolete}}
    int older[2] = {[1] 2}; // expected-warning {{a designator without '=' is obsolete}}
    int excess[1] = {1, 2}; // expected-warning {{too many initializers for 'int [1]'}}
    char cut[2] = "abc"; // expected-warning {{this string is longer than its array}}
    int outside[2] = {[2] = 1}; // expected-error {{this designator is outside the array}}
    struct Pair missing = {.c = 1}; // expected-error {{'struct Pair' has no member called 'c'}}
    struct Pair indexed = {[0] = 1}; // expected-error {{'struct Pair' has no elements to designate}}
    struct Pair bare = 1; // expected-error {{initializing 'struct Pair' with 'int': the types are incompatible}}
    // expected-error@+1 {{an array is initialized by a braced list, not by a value of type 'int [8]'}}
    int copied[8] = ranged;
    // expected-error@+1 {{an array is initialized by a braced list, not by a value of type 'constant char [4]'}}
    int text[] = "abc";
    atomic_int early = 1; // expected-error {{only a global atomic variable can have an initializer: call atomic_init}}
}
