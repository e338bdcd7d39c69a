// The gamma function and its logarithm. Floats go through double.

#if BITS == 32

// 0.51 ulp.
float tgamma_f32(float x) { return (float)tgamma((double)x); }
// 0.51 ulp, or 2^-56 absolute beside the zeros below -2.
float lgamma_f32(float x) { return (float)lgamma((double)x); }
float lgamma_r_f32(float x, private int *sign) { return (float)lgamma_r((double)x, sign); }

#else

#define STIRLING_LEAST 10.0

static wide log_of_wide(wide x) { return wide_add(wide_log(x.hi), make_wide(x.lo / x.hi, 0.0)); }

// Stirling's series, arranged so that nothing overflows before the result does.
static wide stirling(wide z) {
    wide logarithm = log_of_wide(z), main = wide_multiply(z, wide_add(logarithm, make_wide(-1.0, 0.0)));
    double inverse = 1.0 / z.hi;
    wide small = wide_add(WIDE(LOG_SQRT_2PI), make_wide(inverse * stirling_tail(inverse * inverse), 0.0));
    return wide_add(main, wide_add(small, wide_scale(logarithm, -0.5)));
}

// log |gamma(x)| for a finite x that is no pole. Near 0, gamma(x) = gamma(x + n) / (x (x + 1) ... (x + n - 1)). Far
// below, gamma(x) = -pi / (x sin(pi x) gamma(-x)).
static wide log_gamma(double x) {
    bool reflects = x < -STIRLING_LEAST;
    wide z = make_wide(reflects ? -x : x, 0.0);
    wide of_reflection = wide_multiply(exact_product(x, sinpi(x)), WIDE(INVERSE_PI));
    wide divisor = reflects ? of_reflection : make_wide(1.0, 0.0);
    while (z.hi < STIRLING_LEAST) {
        divisor = wide_multiply(divisor, z);
        z = wide_add(z, make_wide(1.0, 0.0));
    }
    wide large = stirling(z), magnitude = divisor.hi < 0.0 ? wide_negate(divisor) : divisor;
    return wide_add(reflects ? wide_negate(large) : large, wide_negate(log_of_wide(magnitude)));
}

static bool is_pole(double x) { return both(x <= 0.0, trunc(x) == x); }

// Between -1 and 0, between -3 and -2, and so on.
static bool gamma_is_negative(double x) { return both(x < 0.0, floor(0.5 * floor(x)) != 0.5 * floor(x)); }

// 1 ulp above -10, and 3.5 below.
double tgamma_f64(double x) {
    double magnitude = wide_exp(log_gamma(at_most(x, 172.0))), usual = gamma_is_negative(x) ? -magnitude : magnitude;
    double at_pole = x == 0.0 ? copysign(INFINITE, x) : NOT_A_NUMBER;
    return is_pole(x) ? at_pole : usual;
}

// 1.6 ulp, or 2^-56 absolute beside the zeros below -2.
double lgamma_f64(double x) {
    double result = log_gamma(x).hi;
    if (fabs(x - 1.0) <= 0.125) result = fma(x - 1.0, lgamma_near_1(x - 1.0), 0.0);
    if (fabs(x - 2.0) <= 0.125) result = (x - 2.0) * lgamma_near_2(x - 2.0);
    // Wide arithmetic turns an overflow into NaN.
    return either(is_pole(x), both(isnan(result), !isnan(x))) ? INFINITE : result;
}

double lgamma_r_f64(double x, private int *sign) {
    int usual = gamma_is_negative(x) ? -1 : 1;
    *sign = is_pole(x) ? 0 : usual;
    return lgamma(x);
}

#endif
