// Bit-fields, which an extension allows.
// RUN: execute -cl-std=CL2.0 -cl-ext=+__cl_clang_bitfields
// RUN: execute -cl-std=CLC++2021 -cl-ext=+__cl_clang_bitfields

#pragma OPENCL EXTENSION __cl_clang_bitfields : enable

struct Widths {
    uint narrow : 3;
    uint whole : 32;
    ulong small : 5;
    ulong large : 40;
};

// Whatever its type, one whose values all fit an int is promoted to that.
// LAUNCH: promotion
// ARG: int[] = 1 0 0 0 0 0 0 0 0 0 0 0 -> 1 1 0 1 0 0 1 0 1 4 8 5
kernel void promotion(global int *o) {
    struct Widths s;
    s.narrow = s.whole = s.small = s.large = o[0];
    o[0] = s.narrow - 5 < 0;
    o[1] = -s.narrow < 0;
    o[2] = s.whole - 5 < 0;
    o[3] = s.small > -1;
    o[4] = (uint)s.narrow - 5 < 0;
    o[5] = s.large - 5 < 0;
    o[6] = (s.narrow = 1) - 5 < 0;
    o[7] = s.narrow++ - 5 < 0;
    o[8] = (o[0] ? -1 : s.narrow) < 0;
    o[9] = sizeof(s.small + 0);
    o[10] = sizeof(s.large + 0);
    s.narrow = 6;
    s.narrow /= -2;
    o[11] = s.narrow;
}
