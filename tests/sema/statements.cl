// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify -verify-ignore-unexpected=note %s

void jumps(int i) {
    goto skip;
    int passed = 1;
skip:
    goto nowhere; // expected-error {{there is no label called 'nowhere'}}
skip: // expected-error {{redefinition of 'skip' as a label}}
    goto inside; // expected-error {{cannot jump into a statement expression}}
    i = ({ inside: i; });
    break; // expected-error {{'break' is not inside a loop or a switch}}
    continue; // expected-error {{'continue' is not inside a loop}}
    default:; // expected-error {{this label is not inside a switch}}
}

void switches(int i, float f) {
    const int three = 3;
    switch (i) {
        while (i--) {
        case 1 ... 2:
        case three:
            continue;
        }
    case 2: // expected-error {{this switch already has a case for 2}}
    case i: // expected-error {{a case label must be a constant}}
    default:
    default:; // expected-error {{this switch already has a default label}}
    }
    switch (f) {} // expected-error {{a switch needs an integer, not 'float'}}
}

void nothing(void) { return 1; } // expected-error {{'nothing' returns void, so it cannot return a value}}
int something(void) { return; } // expected-error {{'something' must return a value of type 'int'}}

void hints(int i) {
#pragma OPENCL FP_CONTRACT OFF
#pragma unroll 2 * 2
    for (;;) {}
    __attribute__((opencl_unroll_hint)) do {} while (0);
#pragma unroll
    i++; // expected-error {{expected a loop after the unroll hint}}
// expected-error@+1 {{an unroll count must be a constant}}
#pragma unroll i
    for (;;) {}
#pragma unroll
// expected-error@+1 {{this loop already has an unroll hint}}
#pragma nounroll
    for (;;) {}
    // expected-error@+1 {{an argument of 'opencl_unroll_hint' must be greater than 0}}
    __attribute__((opencl_unroll_hint(0))) while (i) {}
// expected-error@+1 {{FP_CONTRACT must be outside functions, or first in a block}}
#pragma OPENCL FP_CONTRACT ON
}
