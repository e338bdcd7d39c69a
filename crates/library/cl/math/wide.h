// Numbers of twice the precision, as unevaluated sums `hi + lo` (Dekker, 1971).

typedef real2 wide;

static wide make_wide(real hi, real lo) { return (wide)(lo, hi); }

#define WIDE(name) make_wide(name, name##_LOW)

// Exact if |large| >= |small|.
static wide ordered_sum(real large, real small) {
    real sum = large + small;
    return make_wide(sum, large - sum + small);
}

static wide exact_sum(real a, real b) {
    real sum = a + b, part = sum - a;
    return make_wide(sum, (a - (sum - part)) + (b - part));
}

static wide exact_product(real a, real b) {
    real product = a * b;
    return make_wide(product, fma(a, b, -product));
}

static wide wide_negate(wide a) { return make_wide(-a.hi, -a.lo); }

static wide wide_add(wide a, wide b) {
    wide sum = exact_sum(a.hi, b.hi);
    return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

static wide wide_scale(wide a, real b) {
    wide product = exact_product(a.hi, b);
    return make_wide(product.hi, fma(a.lo, b, product.lo));
}

static wide wide_multiply(wide a, wide b) {
    wide product = wide_scale(a, b.hi);
    return make_wide(product.hi, fma(a.hi, b.lo, product.lo));
}

// a b, rounded about once.
static real times(real a, wide b) { return fma(a, b.hi, a * b.lo); }
