// One precision's types and layout, under names that serve both.

#include "../library.h"

#if BITS == 32
#define REAL float
#define WORD uint
#define SIGNED_WORD int
#define FRACTION_BITS 23
#define BIAS 127
#define BY_PRECISION(for_float, for_double) for_float
#else
#define REAL double
#define WORD ulong
#define SIGNED_WORD long
#define FRACTION_BITS 52
#define BIAS 1023
#define BY_PRECISION(for_float, for_double) for_double
#endif

typedef REAL real;
typedef PASTE(REAL, 2) real2;
typedef PASTE(REAL, 3) real3;
typedef PASTE(REAL, 4) real4;
typedef WORD word;
typedef SIGNED_WORD signed_word;

#define ROUTINE(name) PASTE(name##_f, BITS)
#define VECTOR_ROUTINE(name, lanes) PASTE(name##_v##lanes##f, BITS)

#define as_real(bits) PASTE(as_, REAL)((word)(bits))
#define as_word(x) PASTE(as_, WORD)(x)

#define SIGN_BIT ((word)1 << (BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define TWO_TO(n) as_real((word)((n) + BIAS) << FRACTION_BITS)
#define SMALLEST_NORMAL TWO_TO(1 - BIAS)
#define INFINITE TWO_TO(BIAS + 1)
#define NOT_A_NUMBER as_real((word)(4 * BIAS + 3) << (FRACTION_BITS - 1))

// Adding this rounds a number to an integer, and leaves that in the low bits of the sum.
#define ROUNDER BY_PRECISION(0x1.8p23, 0x1.8p52)

// Conditions that evaluate both sides, so that routines stay free of branches.
static bool both(bool a, bool b) { return a & b; }
static bool either(bool a, bool b) { return a | b; }

// Both keep a NaN in `x`.
static real at_most(real x, real limit) { return limit < x ? limit : x; }
static real at_least(real x, real limit) { return limit > x ? limit : x; }

// Negates `x` if the top bit of `bits` is set.
static real flip_sign(real x, word bits) { return as_real(as_word(x) ^ (bits & SIGN_BIT)); }

// It compares numbers, not bits, so that a subnormal counts as zero wherever arithmetic takes it for one.
static bool is_finite_and_not_zero(real x) { return both(fabs(x) > 0.0, fabs(x) < INFINITE); }

// x 2^n for |n| <= 2 BIAS - 2, from the low bits of `biased`, which hold n + 2 BIAS. For x near 1 it rounds once.
static real scale_biased(real x, word biased) {
    word first = biased >> 1 << FRACTION_BITS;
    return x * as_real(first) * as_real((biased << FRACTION_BITS) - first);
}

// Writes a positive normal `x` as m 2^exponent, with m in [least, 2 least).
static real split_normal(real x, real least, private int *exponent) {
    word above = as_word(x) - as_word(least);
    *exponent = (int)((signed_word)above >> FRACTION_BITS);
    return as_real((above & FRACTION_MASK) + as_word(least));
}

// The same for any positive finite `x`.
static real split(real x, real least, private int *exponent) {
    bool is_subnormal = x < SMALLEST_NORMAL;
    real m = split_normal(is_subnormal ? x * TWO_TO(BITS) : x, least, exponent);
    *exponent -= is_subnormal ? BITS : 0;
    return m;
}
