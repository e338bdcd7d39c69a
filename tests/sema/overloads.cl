// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -verify-ignore-unexpected=note %s

#define OVERLOAD __attribute__((overloadable))
#define PICKS(call, type) _Static_assert(__builtin_types_compatible_p(__typeof__(call), type), #call)

char OVERLOAD number(int);
short OVERLOAD number(double);
int OVERLOAD number(float4);

char OVERLOAD space(global int *);
short OVERLOAD space(int *);
int OVERLOAD space(const int *);

char OVERLOAD store(global int *, int);
short OVERLOAD store(global uint *, uint);

void calls(short s, long l, float4 f, global int *g, local int *t, const local int *k, global uint *u, constant int *c) {
    PICKS(number(s), char);
    PICKS(number(1.0f), short);
    PICKS(number(f), int);
    PICKS(space(g), char);
    PICKS(space(t), short);
    PICKS(space(k), int);
    // A mismatched pointer outweighs a better fit for the number.
    PICKS(store(u, 1), short);
    PICKS(store(g, 1u), char);
    PICKS(atomic_add(u, 1), uint);
    number(l); // expected-error {{call to 'number' is ambiguous}}
    number(f.xy); // expected-error {{no matching function for call to 'number'}}
    space(c); // expected-error {{no matching function for call to 'space'}}
}

// expected-error@+1 {{redefinition of 'number' with type 'int (int)', where it was 'char (int)'}}
int OVERLOAD number(int);
void plain(int);
// expected-error@+1 {{redefinition of 'plain': all its declarations or none must be 'overloadable'}}
void OVERLOAD plain(int);
