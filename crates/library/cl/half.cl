// The functions on halves that would come out wrong if computed as floats and rounded, as all the others are.

#include "library.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define SIGN_BIT 0x8000
#define INFINITE 0x7c00
#define QUIET_NAN 0x7e00
#define SMALLEST_NORMAL 0x0400

static half of_bits(int bits) { return as_half((ushort)bits); }
static ushort magnitude(half x) { return as_ushort(x) & ~SIGN_BIT; }

half negate_f16(half x) { return of_bits(as_ushort(x) ^ SIGN_BIT); }
half fabs_f16(half x) { return of_bits(magnitude(x)); }
half copysign_f16(half x, half y) { return of_bits(magnitude(x) | (as_ushort(y) & SIGN_BIT)); }
half nan_f16(ushort code) { return of_bits(QUIET_NAN | (code & 0x1ff)); }

bool isnormal_f16(half x) { return (ushort)(magnitude(x) - SMALLEST_NORMAL) < INFINITE - SMALLEST_NORMAL; }

// The sum is exact as a double, unless the product is too small to matter.
half fma_f16(half a, half b, half c) { return (half)fma((double)a, (double)b, (double)c); }

half nextafter_f16(half x, half y) {
    float from = x, to = y;
    int step = (from < to) == (from > 0.0f) ? 1 : -1;
    int next = from == 0.0f ? (as_ushort(y) & SIGN_BIT) | 1 : as_ushort(x) + step;
    next = from == to ? as_ushort(y) : next;
    return of_bits(isunordered(from, to) ? QUIET_NAN : next);
}

half fract_f16(half x, private half *whole) {
    float floored, fraction = fract((float)x, &floored);
    *whole = (half)floored;
    return (half)(fraction > 0x1.ffcp-1f ? 0x1.ffcp-1f : fraction);
}
