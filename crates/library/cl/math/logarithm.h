// Logarithms and the inverse hyperbolic functions. Each writes its argument as (1 + f) 2^k, with 1 + f within a
// factor of sqrt(2) of 1.

// log(1 + f) is f + f `log_slope(f)`. A float's polynomial is short enough to do without a division.
static real log_slope(real f) {
#if BITS == 32
    return f * log_tail(f);
#else
    real inverse = 1.0 / (2.0 + f), s = f * inverse, z = s * s;
    return fma(z * inverse, log_tail(z), -s);
#endif
}

// log(1 + f) times a constant.
static real scaled_log(real f, wide factor) { return fma(f, factor.hi, f * fma(log_slope(f), factor.hi, factor.lo)); }

// `usual` for a positive finite `x`, and otherwise what every logarithm gives.
static real with_log_limits(real x, real usual) {
    real of_positive = x < INFINITE ? usual : x, of_others = x == 0.0 ? -INFINITE : NOT_A_NUMBER;
    return x > 0.0 ? of_positive : of_others;
}

// 1.5 ulp.
real ROUTINE(log)(real x) {
    int k;
    real f = split(x, SQRT_HALF, &k) - 1.0;
    return with_log_limits(x, fma((real)k, LN2, fma(f, log_slope(f), f)));
}

// 1.7 ulp.
real ROUTINE(log2)(real x) {
    int k;
    real f = split(x, SQRT_HALF, &k) - 1.0;
    return with_log_limits(x, (real)k + scaled_log(f, WIDE(LOG2_E)));
}

// 2 ulp.
real ROUTINE(log10)(real x) {
    int k;
    real f = split(x, SQRT_HALF, &k) - 1.0;
    return with_log_limits(x, fma((real)k, LOG10_2, fma((real)k, LOG10_2_LOW, scaled_log(f, WIDE(LOG10_E)))));
}

// log(1 + x) + doublings log(2). Where 1 + x has lost digits of x, f is taken from x itself, and what even that
// loses is added to first order.
static real log1p_doubled(real x, int doublings) {
    int k;
    real sum = 1.0 + x, of_sum = split_normal(sum, SQRT_HALF, &k) - 1.0;
    real scale = TWO_TO(-k), of_x = fma(x, scale, scale - 1.0), lost = fma(x, scale, scale - 1.0 - of_x);
    real f = k > FRACTION_BITS ? of_sum : of_x, slight = k > FRACTION_BITS ? 0.0 : fma(-lost, f, lost);
    real n = (real)(k + doublings);
    return with_log_limits(sum, fma(n, LN2, f + fma(f, log_slope(f), fma(n, LN2_LOW, slight))));
}

// 1.4 ulp.
real ROUTINE(log1p)(real x) { return copysign(log1p_doubled(x, 0), x); }

// From here on, x + 1 is x, and asinh(x) and acosh(x) are log(2x).
#define ABSORBS_ONE TWO_TO(FRACTION_BITS + 3)

// 2.5 ulp.
real ROUTINE(asinh)(real x) {
    real a = fabs(x), usual = fma(a, a / (1.0 + sqrt(fma(a, a, 1.0))), a);
    bool is_large = a > ABSORBS_ONE;
    return copysign(log1p_doubled(is_large ? a : usual, is_large), x);
}

// 2.5 ulp.
real ROUTINE(acosh)(real x) {
    real t = x - 1.0, usual = t + sqrt(fma(t, t, 2.0 * t));
    bool is_large = x > ABSORBS_ONE;
    real result = log1p_doubled(is_large ? x : usual, is_large);
    return x < 1.0 ? NOT_A_NUMBER : result;
}

// 2.8 ulp.
real ROUTINE(atanh)(real x) {
    real a = fabs(x);
    return copysign(0.5 * log1p_doubled(2.0 * a / (1.0 - a), 0), x);
}

// log(x) with 6 bits to spare for floats and 10 for doubles, for a positive finite x: 2 atanh(s), s = f / (2 + f).
static wide wide_log(real x) {
    int k;
    real f = split(x, SQRT_HALF, &k) - 1.0, inverse = 1.0 / (2.0 + f);
    real s = f * inverse, s_low = fma(-s, f, fma(-2.0, s, f)) * inverse, z = s * s;
    wide whole = wide_scale(WIDE(LN2), (real)k), head = ordered_sum(whole.hi, 2.0 * s);
    // The derivative of 2 atanh(s) is 2 / (1 - z).
    real rest = fma(s_low, fma(2.0, fma(z, z, z), 2.0), whole.lo + head.lo);
#if BITS == 32
    return ordered_sum(head.hi, fma(s * z, fma(z, wide_log_tail(z), TWO_THIRDS), rest));
#else
    wide factor = ordered_sum(TWO_THIRDS, fma(z, wide_log_tail(z), TWO_THIRDS_LOW));
    wide tail = wide_multiply(wide_scale(exact_product(s, s), s), factor), sum = ordered_sum(head.hi, tail.hi);
    return make_wide(sum.hi, sum.lo + (rest + tail.lo));
#endif
}
