// RUN: oxcl -fsyntax-only -verify -Wundef %s

#define ONE 1
#define EMPTY
#if !(2 + 3 * 4 == 14 && -7 / 2 == -3 && (1 << 40) > 0 && -1 > 0u && 'a' == 97 && '\xff' < 0 && (ONE ? 2 : 3) == 2)
#error arithmetic
#elif !defined ONE || !defined(EMPTY) || defined TWO || !true
#error defined
#elif !__has_builtin(__builtin_expect) || __has_builtin(sqrt) || !__has_attribute(packed) || __has_attribute(shiny)
#error queries
#elif !__has_include("Inputs/guarded.h") || __has_include(<absent.h>)
#error headers
#elif 0 && 1 / 0
#error not evaluated
#else
#warning reached // expected-warning {{reached}}
#endif

#if 0
#  if anything ( goes
#  nonsense
   it's not even tokens /* and a comment hides
#else
   */
#  endif
#error skipped
#endif

#if TWO // expected-warning {{'TWO' is not defined, and counts as 0}}
#endif
#if 1 / 0 // expected-error {{division by zero}}
#endif
#if 1.5 // expected-error {{floating constant}}
#endif
#if (1 // expected-error {{expected ')'}}
#endif
#if ABSENT(1) // expected-error {{function-like macro 'ABSENT' is not defined}}
#else
#else // expected-error {{#else after #else}}
#endif extra // expected-warning {{extra tokens after #endif}}
#endif // expected-error {{#endif without #if}}
#ifdef ONE // expected-error {{this conditional has no #endif}}
