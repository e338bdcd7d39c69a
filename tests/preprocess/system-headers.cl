// A system header gets no warnings, and the file that includes it still does.
// RUN: oxcl -fsyntax-only -isystem %S/Inputs/system -verify %s
// RUN: oxcl -fsyntax-only -I %S/Inputs/system %s 2>&1 | check

// CHECK: careless.h:1:27: warning: this condition is an assignment
#include <careless.h>
int own(void) {} // expected-warning {{without returning}}
