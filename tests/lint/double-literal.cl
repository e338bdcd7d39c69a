// RUN: oxcl -fsyntax-only -Wdouble-literal -verify %s
// RUN: oxcl -fsyntax-only -Wdouble-literal %s 2>&1 | check
// RUN: oxcl -fsyntax-only -Wdouble-literal -Werror -cl-single-precision-constant %s
// RUN: oxcl -fsyntax-only -Wall -Werror %s

#define GAIN 1.5

kernel void k(global float *out, global double *wide, float x, double y, int n) {
    // CHECK: write 0.5f
    out[0] = x * 0.5; // expected-warning {{this 'double' literal makes 'float' arithmetic 'double'}}
    // CHECK: write M_PI_F
    out[1] = 2 * M_PI * x + x; // expected-warning {{'double' literal}}
    // CHECK: give the literal the suffix 'f', or cast it to 'float'
    out[2] *= GAIN; // expected-warning {{'double' literal}}
    // CHECK: write 1e-3f
    if (x < 1e-3) out[3] = 0; // expected-warning {{'double' literal}}
    out[4] = exp(-x / sqrt(n * 2.0)); // expected-warning {{'double' literal}}

    out[5] = 0.5;
    out[6] = x * 0.5f + x * 2 + x * (float)0.1;
    out[7] = x * y + 0.5;
    out[8] = (double)x * 0.1;
    out[9] = n * 0.5;
    wide[0] = x * 0.1;
}
