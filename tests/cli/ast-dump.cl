// RUN: oxcl -ast-dump %s | check

// CHECK: kernel add 'void (global float *, int)'
// CHECK-NEXT: parameter out
// CHECK: update += 'float'
// CHECK-NEXT: deref 'global float' lvalue
// CHECK: arithmetic 'float'
// CHECK-NEXT: load 'int'
// CHECK-NEXT: name n 'private int' lvalue
kernel void add(global float *out, int n) { *out += n; }
