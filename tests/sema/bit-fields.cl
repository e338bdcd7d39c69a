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

int __attribute__((overloadable)) chosen(int x) { return 1; }
int __attribute__((overloadable)) chosen(long x) { return 2; }
int __attribute__((overloadable)) chosen(float x) { return 3; }

// That promotion beats a conversion when an overload is chosen.
// LAUNCH: overloads
// ARG: int[] = 0 0 0 -> 1 1 1
kernel void overloads(global int *o) {
    struct Widths s = {1, 1, 1, 1};
    o[0] = chosen(s.narrow);
    o[1] = chosen(s.small);
    o[2] = chosen(++s.narrow);
}

struct __attribute__((packed)) Tight {
    char first;
    int crosses : 30;
    long nine_bytes : 64;
    uint last : 2;
};

#pragma pack(2)
struct Paired {
    char first;
    int crosses : 30;
};
#pragma pack()

struct Spaced {
    char first;
    int moved : 4 __attribute__((aligned(8)));
};

_Static_assert(sizeof(struct Tight) == 13 && _Alignof(struct Tight) == 1, "");
_Static_assert(sizeof(struct Paired) == 6 && _Alignof(struct Paired) == 2, "");
_Static_assert(sizeof(struct Spaced) == 16, "");

constant struct Tight tight = {1, -2, -0x123456789abcdef, 3};
constant long folded[] = {tight.crosses, tight.nine_bytes, tight.last};

// LAUNCH: packing
// ARG: long[6] = 0 -> -2 -81985529216486895 3 -2 -81985529216486894 3
kernel void packing(global long *o) {
    constant struct Tight *from = &tight + o[0];
    struct Tight copy = {0, from->crosses, from->nine_bytes, from->last};
    copy.nine_bytes += 1;
    o[0] = folded[0], o[1] = folded[1], o[2] = folded[2];
    o[3] = copy.crosses, o[4] = copy.nine_bytes, o[5] = copy.last;
}

#ifdef __cplusplus
constexpr long changed() {
    Tight value{1, -2, 5, 3};
    value.nine_bytes -= 7;
    value.last++;
    return value.crosses * 100 + value.nine_bytes * 10 + value.last;
}
static_assert(changed() == -220);
#endif
