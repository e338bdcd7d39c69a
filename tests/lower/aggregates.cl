// RUN: execute
// RUN: execute --target=spirv32

typedef struct { int a, b; } Pair;
typedef struct { char c; Pair p[2]; float3 v; long tail; } Nested;
typedef union { uint word; uchar bytes[4]; float number; } Word;
typedef struct __attribute__((packed)) { char c; int i; short s; } Packed;

Pair swapped(Pair p) { return (Pair){p.b, p.a}; }
int spoil(Nested n) { n.p[1].b = 99; return n.p[1].b + n.c; }

// The target of an assignment may be read while its new value is made.
// LAUNCH: self_assignment
// ARG: int[8] -> 2 1 1 2 1 2 2 1
kernel void self_assignment(global Pair *out) {
    Pair p = {1, 2};
    out[0] = p = (Pair){p.b, p.a};
    p = swapped(p);
    out[1] = p;
    p = p;
    out[2] = p;
    out[3] = swapped(swapped(swapped(p)));
}

// LAUNCH: by_value
// ARG: int[3] -> 106 4 0
kernel void by_value(global int *out) {
    Nested n = {7, {{1, 2}, {3, 4}}};
    out[0] = spoil(n);
    out[1] = n.p[1].b;
    out[2] = n.tail + (int)n.v.z;
}

// LAUNCH: partial_initialisers
// ARG: int[] = 5 0 0 0 0 0 0 0 0 0 -> 0 5 0 6 0 0 0 0 5 0
kernel void partial_initialisers(global int *io) {
    int x = io[0];
    int a[6] = {[1] = x, [3] = x + 1};
    Pair p[2] = {[1].a = x};
    for (int i = 0; i < 6; i++) io[i] = a[i];
    io[6] = p[0].a, io[7] = p[0].b, io[8] = p[1].a, io[9] = p[1].b;
}

// An initialiser runs again in each turn of a loop, also when it is copied from constant memory.
// LAUNCH: fresh_each_turn
// ARG: int[3] -> 22 23 24
kernel void fresh_each_turn(global int *out) {
    for (int i = 0; i < 3; i++) {
        int big[24] = {1, 2, 3, [23] = 20}, zero[3] = {0};
        big[i]++;
        zero[i]++;
        out[i] = big[i] + big[23] + zero[0] + zero[1] + zero[2] - 1;
        big[23] = 0;
    }
}

// LAUNCH: unions
// ARG: uint[4] -> 4 0x04ff0201 0x3f800000 9
kernel void unions(global uint *out) {
    Word w = {0x04030201};
    out[0] = w.bytes[3];
    w.bytes[2] = 255;
    out[1] = w.word;
    out[2] = (Word){.number = 1.0f}.word;
    Word narrow = {.bytes = {9}};
    out[3] = narrow.word;
}

// LAUNCH: packed
// ARG: uchar[] = 1 2 0 0 0 3 0 0 0 0 0 0 0 0 -> 1 2 0 0 0 3 0 1 5 1 0 0 3 0
kernel void packed(global Packed *io) {
    io[1] = io[0];
    io[1].i += 256 + io[0].s;
}

// LAUNCH: temporaries
// ARG: int[] = 1 0 0 -> 4 6 3
kernel void temporaries(global int *io) {
    Pair a = {3, 4}, b = {5, 6};
    int c = io[0];
    io[0] = (c ? a : b).b;
    io[1] = (c ? swapped(b) : a).a;
    io[2] = (io[2]++, a).a;
}

// LAUNCH: argument
// ARG: int[1] -> 30
// ARG: int = 10 2
kernel void argument(global int *out, Pair p) {
    p.b++;
    *out = p.a * p.b;
}
