// Sine, cosine and tangent. Each writes its argument as r plus some quarter turns, with |r| <= pi / 4.

// Up to here, three parts of pi / 2 give r to full precision (Cody and Waite).
#define LARGE_ANGLE BY_PRECISION(0x1p17, 0x1p40)

// The sine and the cosine of r, and the quarter turns in the low bits of a word.
struct angle {
    real sin, cos;
    word quarters;
};

static void set_angle(private struct angle *angle, real r, word quarters) {
    real z = r * r;
    angle->sin = fma(r * z, sin_tail(z), r);
    angle->cos = fma(z, cos_tail(z), 1.0);
    angle->quarters = quarters;
}

static real sine_after(private const struct angle *angle, word quarters) {
    real sin = angle->sin, cos = angle->cos;
    return flip_sign(quarters & 1 ? cos : sin, quarters << (BITS - 2));
}

static real sine_of(private const struct angle *angle) { return sine_after(angle, angle->quarters); }
static real cosine_of(private const struct angle *angle) { return sine_after(angle, angle->quarters + 1); }

static void set_small_angle(private struct angle *angle, real a) {
    real shifted = fma(a, 2.0 * INVERSE_PI, ROUNDER), n = shifted - ROUNDER;
    set_angle(angle, fma(n, -HALF_PI_LOWER, minus_multiple(a, n, WIDE(HALF_PI))), as_word(shifted));
}

// sin(a + quarters pi / 2), for a > 2^17.
RARE double sine_of_large(double a, int quarters);

#if BITS == 64
// Payne and Hanek's method. The digits of 2 / pi that add only whole turns are skipped, and 192 bits of the rest
// are multiplied by the significand. The top two bits of the product count quarter turns.
RARE double sine_of_large(double a, int quarters) {
    if (isinf(a)) return NOT_A_NUMBER;
    ulong m = (as_word(a) & FRACTION_MASK) + FRACTION_MASK + 1;
    int first_bit = (int)(as_word(a) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62, shift = first_bit & 63;

    ulong high = 0, low = 0, carry = 0, later = 0;
    for (int index = 3; index >= 0; index--) {
        ulong digit = two_over_pi_digit((first_bit >> 6) + index), window = digit << shift | later >> 1 >> (63 - shift);
        later = digit;
        low = high;
        high = m * window + carry;
        carry = index == 3 ? 0 : mul_hi(m, window) + (high < carry);
    }

    // What is left, in 2^-64 quarter turns.
    long whole = high << 2 | low >> 62;
    wide left = ordered_sum((double)(whole & ~0x7ffL), (double)(whole & 0x7ff));
    left = wide_multiply(make_wide(left.hi, fma((double)(low << 2), 0x1p-64, left.lo)), WIDE(HALF_PI));
    struct angle angle;
    set_angle(&angle, (left.hi + left.lo) * 0x1p-64, ((high + (1UL << 61)) >> 62) + quarters);
    return sine_of(&angle);
}
#endif

RARE real ROUTINE(large_sin)(real a) { return (real)sine_of_large(a, 0); }
RARE real ROUTINE(large_cos)(real a) { return (real)sine_of_large(a, 1); }
RARE real ROUTINE(large_tan)(real a) { return (real)(sine_of_large(a, 0) / sine_of_large(a, 1)); }

// 1.6 ulp.
real ROUTINE(sin)(real x) {
    struct angle angle;
    set_small_angle(&angle, fabs(x));
    real sine = sine_of(&angle);
    if (fabs(x) > LARGE_ANGLE) sine = ROUTINE(large_sin)(fabs(x));
    return flip_sign(sine, as_word(x));
}

// 1.6 ulp.
real ROUTINE(cos)(real x) {
    struct angle angle;
    set_small_angle(&angle, fabs(x));
    real cosine = cosine_of(&angle);
    if (fabs(x) > LARGE_ANGLE) cosine = ROUTINE(large_cos)(fabs(x));
    return cosine;
}

// The same bits as `sin` and `cos`.
real ROUTINE(sincos)(real x, private real *cosine) {
    struct angle angle;
    set_small_angle(&angle, fabs(x));
    real s = sine_of(&angle), c = cosine_of(&angle);
    if (fabs(x) > LARGE_ANGLE) {
        s = ROUTINE(large_sin)(fabs(x));
        c = ROUTINE(large_cos)(fabs(x));
    }
    *cosine = c;
    return flip_sign(s, as_word(x));
}

// 3.3 ulp.
real ROUTINE(tan)(real x) {
    struct angle angle;
    set_small_angle(&angle, fabs(x));
    real tangent = sine_of(&angle) / cosine_of(&angle);
    if (fabs(x) > LARGE_ANGLE) tangent = ROUTINE(large_tan)(fabs(x));
    return flip_sign(tangent, as_word(x));
}

// Of pi |x|. Both subtractions are exact.
static void set_half_turns(private struct angle *angle, real x) {
    real a = fma(-2.0, rint(0.5 * fabs(x)), fabs(x)), shifted = fma(2.0, a, ROUNDER);
    set_angle(angle, times(fma(-0.5, shifted - ROUNDER, a), WIDE(PI)), as_word(shifted));
}

// Adding 0 turns -0 into 0, which gives the zeros and poles the signs that OpenCL C asks for.

// 1.6 ulp.
real ROUTINE(sinpi)(real x) {
    struct angle angle;
    set_half_turns(&angle, x);
    return flip_sign(sine_of(&angle) + 0.0, as_word(x));
}

// 1.6 ulp.
real ROUTINE(cospi)(real x) {
    struct angle angle;
    set_half_turns(&angle, x);
    return cosine_of(&angle) + 0.0;
}

// 3.3 ulp.
real ROUTINE(tanpi)(real x) {
    struct angle angle;
    set_half_turns(&angle, x);
    return flip_sign((sine_of(&angle) + 0.0) / (cosine_of(&angle) + 0.0), as_word(x));
}
