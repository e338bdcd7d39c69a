// Powers and roots.

// A float's error reaches the bounds below only for x near 1 with a huge exponent; elsewhere it is about 1 ulp, as a
// double's always is.

// |x|^y, given `usual` for a finite x other than zero. It is NaN for 0^0 and inf^0.
static real with_power_limits(real x, real y, real usual) {
    real logarithm = (x == 0.0 ? -INFINITE : fabs(x)) * y;
    return is_finite_and_not_zero(x) ? usual : at_least(logarithm, 0.0);
}

static wide wide_of_int(int n) {
    real hi = (real)n;
    return make_wide(hi, BY_PRECISION((float)((double)n - (double)hi), 0.0));
}

// 3 ulp. Zeros are too common to leave to a RARE routine.
real ROUTINE(pow)(real x, real y) {
    real magnitude = wide_exp(wide_scale(wide_log(fabs(x)), y));
    if (both(both(x > 0.0, x < INFINITE), isfinite(y))) return magnitude;
    magnitude = with_power_limits(x, y, magnitude);
    magnitude = either(y == 0.0, either(x == 1.0, both(x == -1.0, isinf(y)))) ? 1.0 : magnitude;
    real half_y = 0.5 * y, with_sign = trunc(half_y) != half_y ? copysign(magnitude, x) : magnitude;
    real of_fraction = both(x < 0.0, x > -INFINITE) ? NOT_A_NUMBER : magnitude;
    return trunc(y) == y ? with_sign : of_fraction;
}

// 3 ulp.
real ROUTINE(powr)(real x, real y) {
    real magnitude = with_power_limits(x, y, wide_exp(wide_scale(wide_log(x), y)));
    return x < 0.0 ? NOT_A_NUMBER : magnitude;
}

// 3 ulp.
real ROUTINE(pown)(real x, int n) {
    real magnitude = with_power_limits(x, (real)n, wide_exp(wide_multiply(wide_log(fabs(x)), wide_of_int(n))));
    real result = n & 1 ? copysign(magnitude, x) : magnitude;
    return n == 0 ? 1.0 : result;
}

// 1 ulp.
real ROUTINE(rootn)(real x, int n) {
    wide degree = wide_of_int(n);
    real inverse = 1.0 / degree.hi, residue = fma(-inverse, degree.lo, fma(-inverse, degree.hi, 1.0));
    real usual = wide_exp(wide_multiply(wide_log(fabs(x)), make_wide(inverse, residue * inverse)));
    real magnitude = with_power_limits(x, inverse, usual), of_even = either(n == 0, x < 0.0) ? NOT_A_NUMBER : magnitude;
    return n & 1 ? copysign(magnitude, x) : of_even;
}

#if BITS == 32
// Its error grows with |y log2(x)|, to 300 ulp.
float native_powr_f32(float x, float y) { return exp2(y * log2(x)); }
#else
// 1.5 ulp. For floats, the back end has a quicker way.
double rsqrt_f64(double x) { return 1.0 / sqrt(x); }
#endif

// 0.6 ulp. Newton's method from a guess at the inverse root, which needs no division.
real ROUTINE(cbrt)(real x) {
    int exponent;
    real m = split(fabs(x), 1.0, &exponent);
    // Multiplying by 2^16 / 3 divides by 3. The offset keeps the dividend positive.
    int third = ((exponent + 1200) * 21846 >> 16) - 400, left = exponent - 3 * third;
    real a = m * TWO_TO(left), of_left = left == 1 ? INVERSE_CBRT_2 : INVERSE_CBRT_2 * INVERSE_CBRT_2;
    real inverse = inverse_cbrt_guess(m) * (left == 0 ? 1.0 : of_left);
#if BITS == 64
    inverse = fma(inverse * (1.0 / 3.0), fma(-a * inverse, inverse * inverse, 1.0), inverse);
#endif
    real slope = inverse * inverse, root = a * slope;
    wide square = exact_product(root, root);
    root = fma(fma(-square.lo, root, fma(-square.hi, root, a)), slope * (1.0 / 3.0), root);
    real result = copysign(root * TWO_TO(third), x);
    return is_finite_and_not_zero(x) ? result : x;
}

// A power of two that brings `largest` near 2. Both it and its inverse are normal.
static real scale_for_squares(real largest) {
    real bounded = clamp(largest, 2.0 * SMALLEST_NORMAL, TWO_TO(BIAS));
    return as_real(as_word(1.0) + as_word(2.0) - (as_word(bounded) & ~FRACTION_MASK));
}

static real inverse_of_scale(real scale) { return as_real(2 * as_word(1.0) - as_word(scale)); }

// 1.3 ulp.
real ROUTINE(hypot)(real x, real y) {
    real scale = scale_for_squares(at_least(fabs(x), fabs(y))), a = x * scale, b = y * scale;
    real result = sqrt(fma(a, a, b * b)) * inverse_of_scale(scale);
    return either(isinf(x), isinf(y)) ? INFINITE : result;
}
