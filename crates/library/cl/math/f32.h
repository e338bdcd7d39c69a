// Written by derive.py: change that, and run it.

// NAME is the nearest number. NAME_LOW is the nearest to what that leaves, and NAME_LOWER to the rest.
#define LN2 (0x1.62e43p-1)
#define LN2_LOW (-0x1.05c61p-29)
#define LOG2_E (0x1.715476p+0)
#define LOG2_E_LOW (0x1.4ae0cp-26)
#define LOG10_E (0x1.bcb7b2p-2)
#define LOG10_E_LOW (-0x1.5b235ep-27)
#define LOG10_2 (0x1.344136p-2)
#define LOG10_2_LOW (-0x1.ec10cp-27)
#define LOG2_10 (0x1.a934fp+1)
#define PI (0x1.921fb6p+1)
#define PI_LOW (-0x1.777a5cp-24)
#define HALF_PI (0x1.921fb6p+0)
#define HALF_PI_LOW (-0x1.777a5cp-25)
#define HALF_PI_LOWER (-0x1.ee59dap-50)
#define INVERSE_PI (0x1.45f306p-2)
#define INVERSE_PI_LOW (0x1.b9391p-27)
#define TWO_THIRDS (0x1.555556p-1)
#define TWO_THIRDS_LOW (-0x1.555556p-26)
#define LOG_SQRT_2PI (0x1.d67f1cp-1)
#define LOG_SQRT_2PI_LOW (0x1.0c97d6p-26)
#define SQRT_HALF (0x1.6a09e6p-1)
#define INVERSE_CBRT_2 (0x1.965feap-1)

// exp(r) = 1 + r + r^2 P(r), with P on [-0.3473, 0.3473]. Error: 2^-28.1.
static real exp_tail(real x) {
    real p = 0x1.6a82ccp-10;
    p = fma(p, x, 0x1.123992p-7);
    p = fma(p, x, 0x1.55588p-5);
    p = fma(p, x, 0x1.555492p-3);
    p = fma(p, x, 0x1.fffffcp-2);
    return p;
}

// exp(r) = 1 + r + r^2 P(r), with P on [-0.3473, 0.3473]. Error: 2^-31.1.
static real expm1_tail(real x) {
    real p = 0x1.9e8a86p-13;
    p = fma(p, x, 0x1.6d3a92p-10);
    p = fma(p, x, 0x1.1112cep-7);
    p = fma(p, x, 0x1.5554f8p-5);
    p = fma(p, x, 0x1.555554p-3);
    p = fma(p, x, 0x1p-1);
    return p;
}

// 2^r = 1 + r P(r), with P on [-0.501, 0.501]. Error: 2^-28.0.
static real exp2_tail(real x) {
    real p = 0x1.426372p-13;
    p = fma(p, x, 0x1.5eff08p-10);
    p = fma(p, x, 0x1.3b2be6p-7);
    p = fma(p, x, 0x1.c6af8ep-5);
    p = fma(p, x, 0x1.ebfbep-3);
    p = fma(p, x, 0x1.62e43p-1);
    return p;
}

// 10^r = 1 + r P(r), with P on [-0.1508, 0.1508]. Error: 2^-28.2.
static real exp10_tail(real x) {
    real p = 0x1.a70b3ep-3;
    p = fma(p, x, 0x1.1565ccp-1);
    p = fma(p, x, 0x1.2bd8b8p+0);
    p = fma(p, x, 0x1.046fa2p+1);
    p = fma(p, x, 0x1.53524cp+1);
    p = fma(p, x, 0x1.26bb1cp+1);
    return p;
}

// sinh(r) = r + r^3 P(r^2), with P on [0, 0.1206]. Error: 2^-26.1.
static real sinh_tail(real x) {
    real p = 0x1.122966p-7;
    p = fma(p, x, 0x1.5554aep-3);
    return p;
}

// cosh(r) = 1 + r^2 P(r^2), with P on [0, 0.1206]. Error: 2^-33.3.
static real cosh_tail(real x) {
    real p = 0x1.6d4f4p-10;
    p = fma(p, x, 0x1.5554e6p-5);
    p = fma(p, x, 0x1p-1);
    return p;
}

// log(1 + f) = f + f^2 P(f), with P on [-0.2939, 0.4152]. Error: 2^-24.9.
static real log_tail(real x) {
    real p = 0x1.66396p-4;
    p = fma(p, x, -0x1.2561dap-3);
    p = fma(p, x, 0x1.319a66p-3);
    p = fma(p, x, -0x1.5352c6p-3);
    p = fma(p, x, 0x1.98cffep-3);
    p = fma(p, x, -0x1.0004c2p-2);
    p = fma(p, x, 0x1.5556fcp-2);
    p = fma(p, x, -0x1.fffffap-2);
    return p;
}

// 2 atanh(s) = 2s + 2/3 s^3 + s^5 P(s^2), with P on [0, 0.02947]. Error: 2^-36.8.
static real wide_log_tail(real x) {
    real p = 0x1.dfa27ap-3;
    p = fma(p, x, 0x1.24527cp-2);
    p = fma(p, x, 0x1.999ap-2);
    return p;
}

// m^(-1/3) = P(m), with P on [1, 2]. Error: 2^-17.4.
static real inverse_cbrt_guess(real x) {
    real p = -0x1.16c7cp-6;
    p = fma(p, x, 0x1.3f94b8p-3);
    p = fma(p, x, -0x1.32129ep-1);
    p = fma(p, x, 0x1.3e61dep+0);
    p = fma(p, x, -0x1.90e28p+0);
    p = fma(p, x, 0x1.c7f218p+0);
    return p;
}

// sin(r) = r + r^3 P(r^2), with P on [0, 0.6317]. Error: 2^-27.8.
static real sin_tail(real x) {
    real p = -0x1.991acep-13;
    p = fma(p, x, 0x1.1106c4p-7);
    p = fma(p, x, -0x1.555544p-3);
    return p;
}

// cos(r) = 1 + r^2 P(r^2), with P on [0, 0.6317]. Error: 2^-32.7.
static real cos_tail(real x) {
    real p = 0x1.99dc82p-16;
    p = fma(p, x, -0x1.6c0c1p-10);
    p = fma(p, x, 0x1.55554ap-5);
    p = fma(p, x, -0x1p-1);
    return p;
}

// asin(r) = r + r^3 P(r^2), with P on [0, 0.25]. Error: 2^-27.6.
static real asin_tail(real x) {
    real p = 0x1.595cap-5;
    p = fma(p, x, 0x1.8c3e22p-6);
    p = fma(p, x, 0x1.747bbap-5);
    p = fma(p, x, 0x1.330204p-4);
    p = fma(p, x, 0x1.5555c8p-3);
    return p;
}

// atan(r) = r + r^3 P(r^2), with P on [0, 1]. Error: 2^-25.8.
static real atan_tail(real x) {
    real p = 0x1.7ebc6ap-9;
    p = fma(p, x, -0x1.0c20f2p-6);
    p = fma(p, x, 0x1.61f496p-5);
    p = fma(p, x, -0x1.3552bp-4);
    p = fma(p, x, 0x1.b4df3cp-4);
    p = fma(p, x, -0x1.230a9cp-3);
    p = fma(p, x, 0x1.9978ecp-3);
    p = fma(p, x, -0x1.5554dcp-2);
    return p;
}

// erf(x) = x + x P(x^2), with P on [0, 1]. Error: 2^-29.4.
static real erf_tail(real x) {
    real p = 0x1.4771d4p-14;
    p = fma(p, x, -0x1.a3515ap-11);
    p = fma(p, x, 0x1.53f224p-8);
    p = fma(p, x, -0x1.b7f71ap-6);
    p = fma(p, x, 0x1.ce2ce6p-4);
    p = fma(p, x, -0x1.81273ep-2);
    p = fma(p, x, 0x1.06eba8p-3);
    return p;
}

// log(erfc(1 + t)) = P(t), with P on [0, 3]. Error: 2^-26.9.
static real log_erfc(real x) {
    real p = 0x1.3a9928p-13;
    p = fma(p, x, -0x1.bb8c62p-10);
    p = fma(p, x, 0x1.3e58c4p-7);
    p = fma(p, x, -0x1.532c2ep-5);
    p = fma(p, x, -0x1.afb028p-1);
    p = fma(p, x, -0x1.51c99cp+1);
    p = fma(p, x, -0x1.d97fcp+0);
    return p;
}

// erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (1 + 2x), with P on [-1, 0.5556]. Error: 2^-24.5.
static real scaled_erfc(real x) {
    real xx = x * x;
    real even = -0x1.d8552cp-12;
    even = fma(even, xx, 0x1.c9dc8ep-10);
    even = fma(even, xx, -0x1.8223f4p-6);
    even = fma(even, xx, -0x1.e8c1eap-4);
    even = fma(even, xx, -0x1.8598dp-5);
    real odd = -0x1.494f86p-10;
    odd = fma(odd, xx, 0x1.71d2f8p-9);
    odd = fma(odd, xx, 0x1.1798f2p-4);
    odd = fma(odd, xx, 0x1.09845p-3);
    return fma(fma(fma(odd, x, even), x, -0x1.15c084p-3), x, 0x1.40c522p+0);
}

// ((c + 0.055) / 1.055)^2.4 = P(sqrt(c)), with P on [0.2, 1]. Error: 2^-22.2.
static real srgb_curve(real x) {
    real p = 0x1.2e215ap-7;
    p = fma(p, x, -0x1.2ef61ap-4);
    p = fma(p, x, 0x1.978842p-1);
    p = fma(p, x, 0x1.63130ap-3);
    p = fma(p, x, 0x1.13d55ap-4);
    p = fma(p, x, 0x1.b09646p-6);
    p = fma(p, x, 0x1.c366bp-11);
    p = fma(p, x, 0x1.a3ede8p-11);
    return p;
}
