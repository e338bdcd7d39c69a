// Functions that take a number apart, classify it or pick one. All are exact.

bool ROUTINE(isnan)(real x) { return x != x; }
bool ROUTINE(isinf)(real x) { return fabs(x) == INFINITE; }
bool ROUTINE(isfinite)(real x) { return fabs(x) < INFINITE; }
bool ROUTINE(isnormal)(real x) { return both(fabs(x) >= SMALLEST_NORMAL, fabs(x) < INFINITE); }
bool ROUTINE(signbit)(real x) { return (signed_word)as_word(x) < 0; }

real ROUTINE(nan)(word code) { return as_real(as_word(NOT_A_NUMBER) | (code & FRACTION_MASK)); }

// With a whole half added, the number just under a half would round up.
real ROUTINE(round)(real x) { return trunc(x + copysign(as_real(as_word(0.5) - 1), x)); }

real ROUTINE(fdim)(real x, real y) { return x <= y ? 0.0 : x - y; }

real ROUTINE(maxmag)(real x, real y) {
    real tied = fmax(x, y), not_x = fabs(y) > fabs(x) ? y : tied;
    return fabs(x) > fabs(y) ? x : not_x;
}

real ROUTINE(minmag)(real x, real y) {
    real tied = fmin(x, y), not_x = fabs(y) < fabs(x) ? y : tied;
    return fabs(x) < fabs(y) ? x : not_x;
}

real ROUTINE(nextafter)(real x, real y) {
    word step = (x < y) == (x > 0.0) ? 1 : -1;
    real next = x == 0.0 ? copysign(as_real(1), y) : as_real(as_word(x) + step);
    next = x == y ? y : next;
    return isunordered(x, y) ? x + y : next;
}

real ROUTINE(modf)(real x, private real *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0.0 : x - trunc(x), x);
}

real ROUTINE(fract)(real x, private real *whole) {
    *whole = floor(x);
    real fraction = at_most(x - floor(x), as_real(as_word(1.0) - 1));
    return either(isinf(x), x == 0.0) ? copysign(0.0, x) : fraction;
}

real ROUTINE(frexp)(real x, private int *exponent) {
    int found;
    real m = copysign(split(fabs(x), 0.5, &found), x);
    bool has_exponent = is_finite_and_not_zero(x);
    *exponent = has_exponent ? found : 0;
    return has_exponent ? m : x;
}

int ROUTINE(ilogb)(real x) {
    int exponent;
    split(fabs(x), 1.0, &exponent);
    exponent = x == 0.0 ? FP_ILOGB0 : exponent;
    return isfinite(x) ? exponent : INT_MAX;
}

real ROUTINE(logb)(real x) {
    int exponent;
    split(fabs(x), 1.0, &exponent);
    real finite = x == 0.0 ? -INFINITE : (real)exponent;
    return isfinite(x) ? finite : fabs(x);
}

real ROUTINE(ldexp)(real x, int k) {
    int exponent;
    real m = copysign(split(fabs(x), 1.0, &exponent), x);
    exponent = clamp(exponent + clamp(k, -4 * BIAS, 4 * BIAS), -BIAS - BITS, BIAS + 1);
    real scaled = scale_biased(m, exponent + 2 * BIAS);
    return is_finite_and_not_zero(x) ? scaled : x;
}
