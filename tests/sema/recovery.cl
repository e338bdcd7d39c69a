// Each mistake gives one error, and what follows it is still checked.
// RUN: oxcl -fsyntax-only -verify -verify-ignore-unexpected=note %s
// RUN: not oxcl -fsyntax-only %s 2>&1 | check

struct Point { int x, y; } // expected-error {{expected ';' after this definition}}
struct Size { int width height; int depth; }; // expected-error {{expected ';' after a field}}

int untyped(const scale, struct Size size) { // expected-error {{unknown type name 'scale'}}
    return scale * size.height * size.depth;
}

void statements(int count, struct Point point) {
    int list[4 4]; // expected-error {{expected ']'}}
    list[0] = 1;
    count = 1 // expected-error {{expected ';' after the statement}}
    count = (count + ); // expected-error {{expected an expression}}
    if (count + ) { // expected-error {{expected an expression}}
        // CHECK: help: did you mean 'count'?
        cuont++; // expected-error {{use of undeclared identifier 'cuont'}}
    }
    // CHECK: help: did you mean 'float4'?
    flaot4 colour = 1; // expected-error {{unknown type name 'flaot4'}}
    colour.x = -colour.y * 2;
    // CHECK: help: did you mean 'get_global_id'?
    count = get_gobal_id(0) + 1; // expected-error {{call to undeclared function 'get_gobal_id'}}
    count = point.x); // expected-error {{')' before ';' closes nothing}}

// CHECK: help: a '}' may be missing before this kernel
kernel void next(void) {} // expected-error {{a kernel cannot be declared inside a function}}
// expected-error {{expected '}', found the end of the file}}
