// Remainders, all exact. One division and one fused multiply-add give the remainder while the quotient is short.

#define LONG_QUOTIENT TWO_TO(FRACTION_BITS - 2)
// `remquo` reports this many bits of the quotient.
#define QUOTIENT_BITS 7

// For a, b >= 0 with a short quotient. That may round up to an integer, which shows as a negative remainder.
static real short_remainder(real a, real b, private real *quotient) {
    real q = trunc(a / b), r = fma(-q, b, a);
    bool overshot = r < 0.0;
    *quotient = overshot ? q - 1.0 : q;
    r = overshot ? r + b : r;
    return a < b ? a : r;
}

// A dividend with the same remainder and the same low bits of the quotient, which is short.
RARE real ROUTINE(shorten_quotient)(real a, real b) {
    if (either(isinf(a), b == 0.0)) return NOT_A_NUMBER;
    while (a / b >= LONG_QUOTIENT) {
        real ignored;
        a = short_remainder(a, ldexp(b, ilogb(a) - ilogb(b) - (FRACTION_BITS - 3 - QUOTIENT_BITS)), &ignored);
    }
    return a;
}

static real truncated_remainder(real a, real b, private real *quotient) {
    if (a / b >= LONG_QUOTIENT) a = ROUTINE(shorten_quotient)(a, b);
    return short_remainder(a, b, quotient);
}

static real nearest_remainder(real x, real y, private int *low_bits) {
    real b = fabs(y), quotient, r = truncated_remainder(fabs(x), b, &quotient);
    int q = (int)as_word(quotient + ROUNDER);
    bool rounds_up = either(r > b - r, both(r == b - r, q & 1));
    q = (q + rounds_up) & ((1 << QUOTIENT_BITS) - 1);
    q = signbit(x) != signbit(y) ? -q : q;
    *low_bits = isnan(r) ? 0 : q;
    return flip_sign(rounds_up ? r - b : r, as_word(x));
}

real ROUTINE(fmod)(real x, real y) {
    real ignored;
    return copysign(truncated_remainder(fabs(x), fabs(y), &ignored), x);
}

real ROUTINE(remainder)(real x, real y) {
    int ignored;
    return nearest_remainder(x, y, &ignored);
}

real ROUTINE(remquo)(real x, real y, private int *quotient) { return nearest_remainder(x, y, quotient); }
