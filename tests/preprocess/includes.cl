// RUN: oxcl -E -P -I %S/Inputs/first -I%S/Inputs/second -include %S/Inputs/forced.h %s | check
// RUN: not oxcl -E %s 2>&1 | check MISSING

// CHECK: forced;
// CHECK-NEXT: guarded;
// CHECK-NEXT: once;
#include "Inputs/guarded.h"
#include "Inputs/guarded.h"
#include "Inputs/once.h"
#include "Inputs/first/../once.h"

// CHECK-NEXT: first 1;
// CHECK-NEXT: second 2;
// CHECK-NEXT: beside "beside.h";
#define ANGLED(name) <name.h>
// MISSING: includes.cl:[[@LINE+1]]:10: fatal error: 'layered.h' file not found
#include ANGLED(layered)
// MISSING: help: add the directory that holds it with -I

// CHECK-NEXT: guarded;
#undef GUARDED_H
#define TEXT(x) #x
#include TEXT(Inputs/guarded.h)
