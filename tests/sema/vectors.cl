// RUN: oxcl -cl-std=CL3.0 -fsyntax-only -verify -verify-ignore-unexpected=note %s

void literals(float2 pair, float4 f, int4 i) {
    f = (float4)(1, pair, 4);
    f = (float4)(1);
    f = (float4){pair, pair};
    float x = (float4)(1, 2, 3, 4).w;
    f = (float4)(1, 2, 3); // expected-error {{'float4' has 4 components, but these operands give 3}}
    f = (float4)(pair, pair, 1); // expected-error {{'float4' has 4 components, but these operands give 5}}
    f = (float4)(i.xy, pair); // expected-error {{initializing 'float2' with 'int2': the types are incompatible}}
    float4 g = {1}; // expected-error {{'float4' has 4 components, but these operands give 1}}
}

void components(float2 pair, float3 three, float4 f, float x) {
    f.lo = f.s32;
    f.rg = three.hi;
    f[1] = pair.odd;
    f.xx = pair; // expected-error {{cannot modify this expression: it names a component twice}}
    x = pair.z; // expected-error {{'z' names a component that 'float2' does not have}}
    pair = f.xg; // expected-error {{'xg' does not name components of a vector}}
    f = f.xyzwx.lo; // expected-error {{'xyzwx' names 5 components, but a vector has 2, 3, 4, 8 or 16}}
    x = x.x; // expected-error {{'float' has no members: it is not a struct, a union or a vector}}
    float *p = &f.x; // expected-error {{cannot take the address of a vector's component}}
}

void conversions(char4 c, int4 i, uint4 u, float4 f, int n) {
    f = 1;
    i = (int4)1.5f;
    i = as_int4(f.xyz);
    i = u; // expected-error {{assigning 'uint4' to 'int4': the types are incompatible}}
    i = (int4)f; // expected-error {{cannot cast 'float4' to 'int4'}}
    n = (int)c; // expected-error {{cannot cast 'char4' to 'int'}}
    n = i; // expected-error {{assigning 'int4' to 'int': the types are incompatible}}
    n = as_int(i); // expected-error {{cannot reinterpret 'int4' (16 bytes) as 'int' (4 bytes)}}
    n = vec_step(&n); // expected-error {{'vec_step' needs a scalar or a vector, not 'private int *'}}
}

void operators(char4 c, int4 i, uint4 u, float4 f, short8 s, int n) {
    f = f * 2 + 1.0f;
    u = u * n;
    c = c << i;
    i = f < 1 && !f;
    i++;
    f = f * 2.0; // expected-error {{invalid operands to '*': 'float4' and 'double'}}
    c = c + 1; // expected-error {{invalid operands to '+': 'char4' and 'int'}}
    i = i * 2u; // expected-error {{invalid operands to '*': 'int4' and 'uint'}}
    i = i + u; // expected-error {{invalid operands to '+': 'int4' and 'uint4'}}
    i = 1 << i; // expected-error {{invalid operands to '<<': 'int' and 'int4'}}
    i = i << s; // expected-error {{invalid operands to '<<': 'int4' and 'short8'}}
    f %= f; // expected-error {{invalid operands to '%=': 'float4' and 'float4'}}
    f++; // expected-error {{cannot increment a value of type 'float4'}}
    n += i; // expected-error {{invalid operands to '+=': 'int' and 'int4'}}
    if (i) {} // expected-error {{a condition must be a scalar, not 'int4'}}
}

void selection(char4 c, int4 i, uint4 u, float4 f) {
    f = i ? 1.0f : f;
    i = i ? 1 : 2;
    // expected-error@+1 {{the condition 'char4' and the result 'float4' must have as many lanes, of the same size}}
    f = c ? f : f;
    i = i ? i : u; // expected-error {{invalid operands to '?:': 'int4' and 'uint4'}}
    i = f ? i : i; // expected-error {{the condition of '?:' cannot be of the floating-point type 'float4'}}
}
