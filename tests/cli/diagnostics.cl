// RUN: not oxcl -fsyntax-only %s 2>&1 | check
// RUN: not oxcl -fsyntax-only -fno-caret-diagnostics %s 2>&1 | check BRIEF
// RUN: not oxcl -fsyntax-only -fcolor-diagnostics %s 2>&1 | check COLOUR
// RUN: not oxcl -fsyntax-only -ferror-limit=1 %s 2>&1 | check LIMIT
// RUN: not oxcl -fsyntax-only -fdiagnostics-format=sarif %s 2>&1 | check SARIF

// CHECK: In file included from {{.*}}diagnostics.cl:[[@LINE+1]]:
#include "Inputs/faulty.h"
// CHECK-NEXT: faulty.h:3:27: error: '*' needs a pointer, not 'int'
// CHECK-NEXT: 3 | int twice(int n) { return TWICE(n); }
// CHECK-NEXT: | ^
// CHECK-NEXT: faulty.h:2:23: note: expanded from macro 'TWICE'
// CHECK: faulty.h:1:18: note: expanded from macro 'LOAD'

// CHECK: diagnostics.cl:[[@LINE+3]]:42: error: use of undeclared identifier 'cuont'
// CHECK: help: did you mean 'count'?
// CHECK-NEXT: 2 errors generated.
int next(int count) { /* "é" */ return  cuont + 1; }

// BRIEF: error: use of undeclared identifier 'cuont'
// BRIEF-NEXT: help:
// COLOUR: {{\x1b\[31m}}error:
// LIMIT: fatal error: too many errors, stopping now
// LIMIT-NOT: cuont

// SARIF-NOT: generated
// SARIF-DAG: "version": "2.1.0"
// SARIF-DAG: "text": "expanded from macro 'LOAD'"
// SARIF-DAG: "text": "use of undeclared identifier 'cuont'\nhelp: did you mean 'count'?"
// SARIF-DAG: "startColumn": 41
// SARIF-DAG: "text": "count"
