// Exponential and hyperbolic functions. Each writes its argument as n log(2) + r, with |r| <= log(2) / 2.

// Beyond these, e^x is 0 or infinite.
#define EXP_LEAST BY_PRECISION(-104.5, -746.0)
#define EXP_MOST BY_PRECISION(89.0, 710.0)

// Leaves in a sum's low bits what `scale_biased` takes.
#define SCALE_ROUNDER (ROUNDER + 2 * BIAS)

static real minus_multiple(real x, real n, wide step) { return fma(n, -step.lo, fma(n, -step.hi, x)); }

// 1.1 ulp.
real ROUTINE(exp)(real x) {
    x = at_most(at_least(x, EXP_LEAST), EXP_MOST);
    real shifted = fma(x, LOG2_E, SCALE_ROUNDER), r = minus_multiple(x, shifted - SCALE_ROUNDER, WIDE(LN2));
    return scale_biased(fma(fma(exp_tail(r), r, 1.0), r, 1.0), as_word(shifted));
}

// 1.1 ulp.
real ROUTINE(exp2)(real x) {
    x = at_most(at_least(x, -BIAS - BITS), BIAS + 1);
    real shifted = x + SCALE_ROUNDER, r = x - (shifted - SCALE_ROUNDER);
    return scale_biased(fma(exp2_tail(r), r, 1.0), as_word(shifted));
}

// 1.3 ulp.
real ROUTINE(exp10)(real x) {
    x = at_most(at_least(x, BY_PRECISION(-46.0, -325.0)), BY_PRECISION(39.0, 309.0));
    real shifted = fma(x, LOG2_10, SCALE_ROUNDER), r = minus_multiple(x, shifted - SCALE_ROUNDER, WIDE(LOG10_2));
    return scale_biased(fma(exp10_tail(r), r, 1.0), as_word(shifted));
}

// Errs by well under half an ulp before its last rounding, so a result that can be exact is.
static real wide_exp(wide x) {
    real hi = at_most(at_least(x.hi, EXP_LEAST), EXP_MOST), lo = hi == x.hi ? x.lo : 0.0;
    real shifted = fma(hi, LOG2_E, SCALE_ROUNDER), n = shifted - SCALE_ROUNDER;
    real r = fma(n, -LN2, hi), r_low = fma(n, -LN2_LOW, lo);
    wide head = ordered_sum(1.0, r);
    real tail = fma(r * r, exp_tail(r), head.lo);
    return scale_biased(head.hi + fma(r_low, head.hi + tail, tail), as_word(shifted));
}

// For x in [-40, EXP_MOST]. It works with half of 2^n, since the whole may overflow.
static real bounded_expm1(real x) {
    real shifted = fma(x, LOG2_E, ROUNDER + (BIAS - 1)), n = shifted - (ROUNDER + (BIAS - 1));
    real r = minus_multiple(x, n, WIDE(LN2)), small = fma(r * r, expm1_tail(r), r);
    real half_scale = as_real(as_word(shifted) << FRACTION_BITS);
    real large = 2.0 * fma(half_scale, small, half_scale - 0.5);
    return n == 0.0 ? small : large;
}

// 2 ulp.
real ROUTINE(expm1)(real x) { return copysign(bounded_expm1(at_most(at_least(x, -40.0), EXP_MOST)), x); }

// What the addition formulas need, for |x| = n log(2) + r.
struct hyperbolic_parts {
    real n, sinh_r, cosh_r_minus_1;
    // Of n log(2), and divided by 4 against overflow.
    real sinh_n, cosh_n;
};

static void split_hyperbolic(real x, private struct hyperbolic_parts *parts) {
    real a = at_most(fabs(x), EXP_MOST + 1.0), shifted = fma(a, LOG2_E, ROUNDER + (BIAS - 3));
    parts->n = shifted - (ROUNDER + (BIAS - 3));
    real r = minus_multiple(a, parts->n, WIDE(LN2)), z = r * r;
    parts->sinh_r = fma(r * z, sinh_tail(z), r);
    parts->cosh_r_minus_1 = z * cosh_tail(z);
    real rising = as_real(as_word(shifted) << FRACTION_BITS);
    real falling = as_real(2 * as_word(0.125) - as_word(at_most(rising, TWO_TO(BITS))));
    parts->sinh_n = rising - falling;
    parts->cosh_n = rising + falling;
}

// 2 ulp.
real ROUTINE(sinh)(real x) {
    struct hyperbolic_parts p;
    split_hyperbolic(x, &p);
    real large = 4.0 * (p.sinh_n + fma(p.cosh_n, p.sinh_r, p.sinh_n * p.cosh_r_minus_1));
    return copysign(p.n == 0.0 ? p.sinh_r : large, x);
}

// 2.2 ulp.
real ROUTINE(cosh)(real x) {
    struct hyperbolic_parts p;
    split_hyperbolic(x, &p);
    return 4.0 * (p.cosh_n + fma(p.sinh_n, p.sinh_r, p.cosh_n * p.cosh_r_minus_1));
}

// 2.6 ulp.
real ROUTINE(tanh)(real x) {
    real t = bounded_expm1(at_most(2.0 * fabs(x), 40.0));
    return copysign(t / (t + 2.0), x);
}
