// The error function and its complement.

// 1.5 ulp.
real ROUTINE(erf)(real x) {
    real a = at_most(fabs(x), BY_PRECISION(4.0, 6.0));
    real near = fma(a, erf_tail(a * a), a), far = 1.0 - exp(log_erfc(at_least(a - 1.0, 0.0)));
    return copysign(a < 1.0 ? near : far, x);
}

// 7 ulp.
real ROUTINE(erfc)(real x) {
    real a = at_most(fabs(x), BY_PRECISION(10.5, 27.5));
    real scaled = scaled_erfc((a - 3.0) / (a + 3.0)) / fma(2.0, a, 1.0);
    real right = wide_exp(exact_product(a, -a)) * scaled, left = 2.0 - right, result = x < 0.0 ? left : right;
    return a < TWO_TO(-FRACTION_BITS - 3) ? 1.0 : result;
}
