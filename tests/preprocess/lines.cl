// RUN: oxcl -E %s | check
// Line markers carry positions through -E.
// RUN: oxcl -E -DWRONG %s -o %t.cl
// RUN: not oxcl -fsyntax-only %t.cl 2>&1 | check AGAIN

// CHECK: # [[@LINE+1]] "{{.*}}lines.cl"
constant int here = __LINE__;
// CHECK: constant int spliced
constant int spl\
iced = __LINE__;
// CHECK-NEXT: = 10;

#line 100 "generated.cl"
constant char where[] = __FILE__;
#ifdef WRONG
constant int wrong = absent;
#endif
// CHECK: # 100 "generated.cl"
// CHECK-NEXT: where[] = "generated.cl";
// AGAIN: generated.cl:102:22: error: use of undeclared identifier 'absent'
