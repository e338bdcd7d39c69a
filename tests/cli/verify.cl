// RUN: oxcl -fsyntax-only -verify %s
// RUN: not oxcl -fsyntax-only -verify=expected,wrong %s 2>&1 | check WRONG
// RUN: not oxcl -fsyntax-only -verify -DEXTRA %s 2>&1 | check EXTRA
// RUN: oxcl -fsyntax-only -verify -verify-ignore-unexpected=warning -DEXTRA %s
// RUN: not oxcl -fsyntax-only -verify=none %s 2>&1 | check NONE

// expected-error@Inputs/undeclared.h:1 {{'absent'}}
#include "Inputs/undeclared.h"

void places(int n) { // #places
    a++;

    // expected-error@-2 {{'a'}}
    // expected-error@+1 2 {{undeclared}}
    n = b + c;
    n = d + e + f; // expected-error 1+ {{undeclared}} expected-warning 0-1 {{may be absent}}
    n = long_name; // expected-error-re {{identifier '{{[a-z]+_[a-z]+}}'}}
    int n; // expected-error {{redefinition}} expected-note@#places {{earlier}}
    anywhere++;
    // expected-error@* {{'anywhere'}}
#if 0
    // expected-error {{left out with its group}}
#endif
#ifdef EXTRA
    // EXTRA: error: warning seen but not expected: surprise
#warning surprise
#endif
    // WRONG: error: error expected but not seen: never said
    // wrong-error {{never said}}
}
// NONE: no expectations found
