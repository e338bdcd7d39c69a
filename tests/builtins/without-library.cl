// RUN: oxcl -cc1 -triple spir64 -cl-std=CL2.0 -fsyntax-only -verify -DWRONG %s
// RUN: oxcl -cl-no-stdinc -cl-std=CL2.0 -S %s -o - | check

// What a program declares just as OpenCL does is the builtin, and no import.
__attribute__((overloadable)) unsigned long get_global_id(unsigned int);
__attribute__((overloadable)) float sin(float);
int printf(constant char *, ...);

// CHECK-NOT: _Z
// CHECK-DAG: OpExtInst {{.*}} sin
// CHECK-DAG: OpExtInst {{.*}} printf
// CHECK-DAG: OpGenericCastToPtrExplicit
kernel void k(global float *data, global atomic_int *count, sampler_t sampler) {
    data[get_global_id(0)] = sin(*data);
    printf("%p\n", to_global(data));
#ifdef WRONG
    cos(1.0f); // expected-error {{the options leave out OpenCL's library}}
    float4 v;  // expected-error {{the options leave out OpenCL's library}}
#endif
}
