// RUN: execute

// LAUNCH: compound
// ARG: int[] = 3 0 0 0 0 0 0 -> 4 -128 44 1 0 6 2147483646
kernel void compound(global int *io) {
    int three = io[0], i = three, negative = -3;
    char c = 127;
    uchar u = 100;
    bool b = false;
    io[0] = i *= 1.5f;
    io[1] = ++c;
    io[2] = u *= three;
    io[3] = b += three;
    io[4] = b -= 1;
    io[5] = three << (30 + three);
    io[6] = negative /= 2u;
}

// The target of a compound assignment is found once.
// LAUNCH: once
// ARG: int[] = 10 20 30 0 -> 15 21 29 3
kernel void once(global int *io) {
    global int *p = io;
    *p++ += 5;
    (*p++)++;
    --*p++;
    *p = p - io;
}

// LAUNCH: conversions
// ARG: long[] = -1 0 0 0 0 0 -> 4294967295 255 1 -2 16777216 0
kernel void conversions(global long *io) {
    long x = io[0];
    io[0] = (uint)x;
    io[1] = (uchar)x;
    io[2] = (bool)(x * 0.25f);
    io[3] = (int)(x * 2.75f);
    io[4] = (float)(16777216 - x);
    io[5] = (char)(x * 256) ? 1 : 0;
}

// LAUNCH: not_a_number
// ARG: int[] = 0x7fc00000 0 0 0 0 -> 1 0 1 0 1
kernel void not_a_number(global int *io) {
    float x = as_float(io[0]);
    io[0] = x != x;
    io[1] = !x;
    io[2] = !(x < 0);
    io[3] = x >= 0;
    io[4] = x && 1;
}

constant int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
constant int *constant rows[] = {&table[1][1], table[0] + 2};

// LAUNCH: pointers
// ARG: int[5] -> 5 3 -2 4 98
kernel void pointers(global int *out) {
    out[0] = *rows[0];
    out[1] = rows[1][0];
    out[2] = rows[1] - rows[0];
    uint one = 1;
    out[3] = *(rows[0] - one);
    out[4] = 1["abc"];
}

// A constant has no memory until its address is taken, which may be in any branch.
// LAUNCH: address_of_constant
// ARG: int[] = 7 0 -> 7 14
kernel void address_of_constant(global int *io) {
    const int x = io[0];
    const int *p = 0;
    if (x < 0) p = &x;
    io[1] = *&x + (p ? 0 : *&x);
}
