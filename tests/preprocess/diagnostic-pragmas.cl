// RUN: oxcl -fsyntax-only -verify %s

#pragma message("building") // expected-warning {{building}}

void levels(int i) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wparentheses"
    if (i = 1) {}
#pragma GCC diagnostic error "-Wparentheses"
    if (i = 2) {} // expected-error {{this condition is an assignment}}
#pragma clang diagnostic pop
    if (i = 3) {} // expected-warning {{this condition is an assignment}}
    _Pragma("clang diagnostic ignored \"-Wparentheses\"") if (i = 4) {}
}

#pragma clang diagnostic ignored "-Wonly-clang-has-this"
#pragma clang diagnostic warning "-Wnonsense" // expected-warning {{unknown warning option '-Wnonsense'}}
