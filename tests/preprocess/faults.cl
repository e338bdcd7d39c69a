// RUN: oxcl -E -verify %s

#define // expected-error {{macro name missing}}
#define 1 // expected-error {{must be an identifier}}
#define defined // expected-error {{cannot be used as a macro name}}
#define A(x, x) // expected-error {{duplicate macro parameter}}
#define B(x // expected-error {{expected ',' or ')'}}
#define C(x) #y // expected-error {{'#' is not followed by a macro parameter}}
#define D(x) x ## // expected-error {{'##' cannot end}}
#defien E // expected-error {{invalid preprocessing directive}}
#line ten // expected-error {{needs a line number}}
#include nothing // expected-error {{expected "FILE" or <FILE>}}
_Pragma(once) // expected-error {{_Pragma takes a string literal}}

#define SIZE 1 // expected-note {{previous definition}}
#define SAME 1 + 1
#define SAME 1  +  1
#define SIZE 2 // expected-warning {{'SIZE' macro redefined}}

#define JOIN(a, b) a ## b // expected-note 3 {{defined here}}
JOIN(+, -) // expected-error {{pasting forms '+-', which is not one token}}
JOIN(1) // expected-error {{too few arguments (1, not 2)}}
JOIN(1, 2, 3) // expected-error {{too many arguments (3, not 2)}}
JOIN(1, // expected-error {{missing ')' in the call of macro 'JOIN'}}
