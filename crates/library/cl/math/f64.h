// Written by derive.py: change that, and run it.

// NAME is the nearest number. NAME_LOW is the nearest to what that leaves, and NAME_LOWER to the rest.
#define LN2 (0x1.62e42fefa39efp-1)
#define LN2_LOW (0x1.abc9e3b39803fp-56)
#define LOG2_E (0x1.71547652b82fep+0)
#define LOG2_E_LOW (0x1.777d0ffda0d24p-56)
#define LOG10_E (0x1.bcb7b1526e50ep-2)
#define LOG10_E_LOW (0x1.95355baaafad3p-57)
#define LOG10_2 (0x1.34413509f79ffp-2)
#define LOG10_2_LOW (-0x1.9dc1da994fd21p-59)
#define LOG2_10 (0x1.a934f0979a371p+1)
#define PI (0x1.921fb54442d18p+1)
#define PI_LOW (0x1.1a62633145c07p-53)
#define HALF_PI (0x1.921fb54442d18p+0)
#define HALF_PI_LOW (0x1.1a62633145c07p-54)
#define HALF_PI_LOWER (-0x1.f1976b7ed8fbcp-110)
#define INVERSE_PI (0x1.45f306dc9c883p-2)
#define INVERSE_PI_LOW (-0x1.6b01ec5417056p-56)
#define TWO_THIRDS (0x1.5555555555555p-1)
#define TWO_THIRDS_LOW (0x1.5555555555555p-55)
#define LOG_SQRT_2PI (0x1.d67f1c864beb5p-1)
#define LOG_SQRT_2PI_LOW (-0x1.65b5a1b7ff5dfp-55)
#define SQRT_HALF (0x1.6a09e667f3bcdp-1)
#define INVERSE_CBRT_2 (0x1.965fea53d6e3dp-1)

// exp(r) = 1 + r + r^2 P(r), with P on [-0.3473, 0.3473]. Error: 2^-57.7.
static real exp_tail(real x) {
    real xx = x * x;
    real even = 0x1.28aee2b218886p-22;
    even = fma(even, xx, 0x1.a0199888aa574p-16);
    even = fma(even, xx, 0x1.6c16c184b5d9dp-10);
    even = fma(even, xx, 0x1.5555555550606p-5);
    real odd = 0x1.adddb7867d3e3p-26;
    odd = fma(odd, xx, 0x1.71def0627d807p-19);
    odd = fma(odd, xx, 0x1.a01a013eea808p-13);
    odd = fma(odd, xx, 0x1.11111111248ccp-7);
    return fma(fma(fma(odd, x, even), x, 0x1.5555555555504p-3), x, 0x1.000000000000ap-1);
}

// exp(r) = 1 + r + r^2 P(r), with P on [-0.3473, 0.3473]. Error: 2^-61.4.
static real expm1_tail(real x) {
    real xx = x * x;
    real even = 0x1.1f123238ff628p-29;
    even = fma(even, xx, 0x1.27e510d23cf6fp-22);
    even = fma(even, xx, 0x1.a01a01945f8aep-16);
    even = fma(even, xx, 0x1.6c16c16c17efep-10);
    even = fma(even, xx, 0x1.5555555555558p-5);
    real odd = 0x1.af5d06a0d5d21p-26;
    odd = fma(odd, xx, 0x1.71ddf95411f16p-19);
    odd = fma(odd, xx, 0x1.a01a01af8839bp-13);
    odd = fma(odd, xx, 0x1.111111110f743p-7);
    return fma(fma(fma(odd, x, even), x, 0x1.5555555555559p-3), x, 0x1p-1);
}

// 2^r = 1 + r P(r), with P on [-0.501, 0.501]. Error: 2^-57.6.
static real exp2_tail(real x) {
    real xx = x * x;
    real even = 0x1.e816604cd767fp-32;
    even = fma(even, xx, 0x1.b5260986bbc2ap-24);
    even = fma(even, xx, 0x1.ffcbfbfa8506dp-17);
    even = fma(even, xx, 0x1.5d87fe78b3595p-10);
    even = fma(even, xx, 0x1.c6b08d704a0d6p-5);
    real odd = 0x1.e613854b30c1ap-28;
    odd = fma(odd, xx, 0x1.62bfccc8bd4fep-20);
    odd = fma(odd, xx, 0x1.4309130c70187p-13);
    odd = fma(odd, xx, 0x1.3b2ab6fba0fb3p-7);
    return fma(fma(fma(odd, x, even), x, 0x1.ebfbdff82c59dp-3), x, 0x1.62e42fefa39efp-1);
}

// 10^r = 1 + r P(r), with P on [-0.1508, 0.1508]. Error: 2^-57.6.
static real exp10_tail(real x) {
    real xx = x * x;
    real even = 0x1.f84d2ea6b403dp-13;
    even = fma(even, xx, 0x1.48996d765821ep-8);
    even = fma(even, xx, 0x1.16e4df150980bp-4);
    even = fma(even, xx, 0x1.1429ffd21302ep-1);
    even = fma(even, xx, 0x1.0470591de2b72p+1);
    real odd = 0x1.2f6d2cfa8032p-10;
    odd = fma(odd, xx, 0x1.4116654ddfcdbp-6);
    odd = fma(odd, xx, 0x1.a7ed709d3acb1p-3);
    odd = fma(odd, xx, 0x1.2bd7609fd63bbp+0);
    return fma(fma(fma(odd, x, even), x, 0x1.53524c73cea7p+1), x, 0x1.26bb1bbb55516p+1);
}

// sinh(r) = r + r^3 P(r^2), with P on [0, 0.1206]. Error: 2^-61.7.
static real sinh_tail(real x) {
    real p = 0x1.af601d50368bcp-26;
    p = fma(p, x, 0x1.71ddf79dc7193p-19);
    p = fma(p, x, 0x1.a01a01b0251a7p-13);
    p = fma(p, x, 0x1.111111110f624p-7);
    p = fma(p, x, 0x1.5555555555559p-3);
    return p;
}

// cosh(r) = 1 + r^2 P(r^2), with P on [0, 0.1206]. Error: 2^-58.0.
static real cosh_tail(real x) {
    real p = 0x1.28b2163fedc34p-22;
    p = fma(p, x, 0x1.a01994b180ab9p-16);
    p = fma(p, x, 0x1.6c16c18653461p-10);
    p = fma(p, x, 0x1.555555554fd31p-5);
    p = fma(p, x, 0x1.000000000000cp-1);
    return p;
}

// 2 atanh(s) = 2s + s^3 P(s^2), with P on [0, 0.02947]. Error: 2^-59.5.
static real log_tail(real x) {
    real p = 0x1.2f119608ab321p-3;
    p = fma(p, x, 0x1.39a09380969ccp-3);
    p = fma(p, x, 0x1.746649c1812b5p-3);
    p = fma(p, x, 0x1.c71c51d784e51p-3);
    p = fma(p, x, 0x1.249249422a8cdp-2);
    p = fma(p, x, 0x1.999999997f9f5p-2);
    p = fma(p, x, 0x1.5555555555593p-1);
    return p;
}

// 2 atanh(s) = 2s + 2/3 s^3 + s^5 P(s^2), with P on [0, 0.02947]. Error: 2^-66.3.
static real wide_log_tail(real x) {
    real p = 0x1.0e4a562f2cc72p-3;
    p = fma(p, x, 0x1.0f7f1a8d6d796p-3);
    p = fma(p, x, 0x1.3b1ef4be48a6ap-3);
    p = fma(p, x, 0x1.745ce9b41e5bp-3);
    p = fma(p, x, 0x1.c71c722ded0f8p-3);
    p = fma(p, x, 0x1.2492492457783p-2);
    p = fma(p, x, 0x1.9999999999b33p-2);
    return p;
}

// m^(-1/3) = P(m), with P on [1, 2]. Error: 2^-17.4.
static real inverse_cbrt_guess(real x) {
    real p = -0x1.16c7d6596326ep-6;
    p = fma(p, x, 0x1.3f94c2e5a7279p-3);
    p = fma(p, x, -0x1.3212a1273890ep-1);
    p = fma(p, x, 0x1.3e61de743818fp+0);
    p = fma(p, x, -0x1.90e27f24b8da3p+0);
    p = fma(p, x, 0x1.c7f217c0316f4p+0);
    return p;
}

// sin(r) = r + r^3 P(r^2), with P on [0, 0.6317]. Error: 2^-57.7.
static real sin_tail(real x) {
    real p = 0x1.5d75c9aaa0731p-33;
    p = fma(p, x, -0x1.ae5e0222e46fdp-26);
    p = fma(p, x, 0x1.71de34f8e149bp-19);
    p = fma(p, x, -0x1.a01a019b80aa4p-13);
    p = fma(p, x, 0x1.111111110f3ffp-7);
    p = fma(p, x, -0x1.5555555555546p-3);
    return p;
}

// cos(r) = 1 + r^2 P(r^2), with P on [0, 0.6317]. Error: 2^-63.7.
static real cos_tail(real x) {
    real p = -0x1.8f8b768118307p-37;
    p = fma(p, x, 0x1.1ee9a7ac0cc8ap-29);
    p = fma(p, x, -0x1.27e4f7a4f0e0bp-22);
    p = fma(p, x, 0x1.a01a019c24efcp-16);
    p = fma(p, x, -0x1.6c16c16c14bcfp-10);
    p = fma(p, x, 0x1.5555555555549p-5);
    p = fma(p, x, -0x1p-1);
    return p;
}

// asin(r) = r + r^3 P(r^2), with P on [0, 0.25]. Error: 2^-55.9.
static real asin_tail(real x) {
    real xx = x * x;
    real even = -0x1.09df663d6290dp-6;
    even = fma(even, xx, 0x1.abc4d9c9e0d2bp-8);
    even = fma(even, xx, 0x1.c6fd979937af7p-7);
    even = fma(even, xx, 0x1.6e89f4225d9cap-6);
    even = fma(even, xx, 0x1.6db6db4277bbcp-5);
    real odd = 0x1.0571c1a237adfp-5;
    odd = fma(odd, xx, 0x1.3ffc2dadb24a5p-6);
    odd = fma(odd, xx, 0x1.8ec423a40ea0bp-7);
    odd = fma(odd, xx, 0x1.1c6be39bcea8ap-6);
    odd = fma(odd, xx, 0x1.f1c72c3a0a803p-6);
    return fma(fma(fma(odd, x, even), x, 0x1.333333336e837p-4), x, 0x1.555555555539p-3);
}

// atan(r) = r + r^3 P(r^2), with P on [0, 1]. Error: 2^-54.7.
static real atan_tail(real x) {
    real xx = x * x;
    real even = -0x1.54047cec82fdap-16;
    even = fma(even, xx, -0x1.313f386b25be5p-10);
    even = fma(even, xx, -0x1.2d048308cab42p-7);
    even = fma(even, xx, -0x1.a72f14782722ap-6);
    even = fma(even, xx, -0x1.4f46d921d7fc6p-5);
    even = fma(even, xx, -0x1.ad32f48ccfedp-5);
    even = fma(even, xx, -0x1.11089e23d8763p-4);
    even = fma(even, xx, -0x1.745d02336c00bp-4);
    even = fma(even, xx, -0x1.2492491fa247fp-3);
    real odd = 0x1.d3e09218d986cp-13;
    odd = fma(odd, xx, 0x1.f9893e547293cp-9);
    odd = fma(odd, xx, 0x1.1634df40ab15ap-6);
    odd = fma(odd, xx, 0x1.1718f1abc01b8p-5);
    odd = fma(odd, xx, 0x1.7ee4aee12c2fep-5);
    odd = fma(odd, xx, 0x1.e17824c0e805ep-5);
    odd = fma(odd, xx, 0x1.3b12b309e72fbp-4);
    odd = fma(odd, xx, 0x1.c71c709e32d79p-4);
    return fma(fma(fma(odd, x, even), x, 0x1.9999999984111p-3), x, -0x1.555555555544cp-2);
}

// erf(x) = x + x P(x^2), with P on [0, 1]. Error: 2^-55.9.
static real erf_tail(real x) {
    real xx = x * x;
    real even = 0x1.d3bf2a5f9040bp-27;
    even = fma(even, xx, 0x1.b96ae430118b9p-20);
    even = fma(even, xx, 0x1.f9a296477d71cp-14);
    even = fma(even, xx, 0x1.565bcceecc068p-8);
    even = fma(even, xx, 0x1.ce2f21a03f8b2p-4);
    real odd = -0x1.a1ceb44970cffp-31;
    odd = fma(odd, xx, -0x1.5b88e56721705p-23);
    odd = fma(odd, xx, -0x1.f4c8262077386p-17);
    odd = fma(odd, xx, -0x1.c02daeb3ccdf8p-11);
    odd = fma(odd, xx, -0x1.b82ce311a93c8p-6);
    return fma(fma(fma(odd, x, even), x, -0x1.812746b03799dp-2), x, 0x1.06eba8214db68p-3);
}

// log(erfc(1 + t)) = P(t), with P on [0, 5]. Error: 2^-56.2.
static real log_erfc(real x) {
    real xx = x * x;
    real even = 0x1.91e0f01fb771cp-34;
    even = fma(even, xx, 0x1.ea144fc76a672p-28);
    even = fma(even, xx, 0x1.87f80d9fd2a8ep-25);
    even = fma(even, xx, -0x1.2201953d7768dp-19);
    even = fma(even, xx, -0x1.c8a3161357c6fp-16);
    even = fma(even, xx, 0x1.f1ae9d77b1006p-13);
    even = fma(even, xx, 0x1.48c9d348bf818p-7);
    even = fma(even, xx, -0x1.afabc11a2b8fcp-1);
    real odd = -0x1.ec654613a7c14p-39;
    odd = fma(odd, xx, -0x1.24411cfb86897p-30);
    odd = fma(odd, xx, -0x1.e85ed56d4e44cp-26);
    odd = fma(odd, xx, 0x1.e75f6c78e431ap-23);
    odd = fma(odd, xx, 0x1.456eb096e2ebap-17);
    odd = fma(odd, xx, 0x1.b9553e0d2127bp-16);
    odd = fma(odd, xx, -0x1.033f53fdaf52bp-9);
    odd = fma(odd, xx, -0x1.5477f098a38dfp-5);
    return fma(fma(fma(odd, x, even), x, -0x1.51c9b0006c219p+1), x, -0x1.d97fbf27aa2a1p+0);
}

// erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (1 + 2x), with P on [-1, 0.8033]. Error: 2^-54.4.
static real scaled_erfc(real x) {
    real xx = x * x;
    real even = -0x1.2d7149396a159p-28;
    even = fma(even, xx, 0x1.2100095e7d308p-25);
    even = fma(even, xx, -0x1.1bf5272956a4dp-23);
    even = fma(even, xx, 0x1.778afc3dba7cdp-22);
    even = fma(even, xx, -0x1.86b2a6d581f7bp-21);
    even = fma(even, xx, 0x1.4c0e7a02831ddp-18);
    even = fma(even, xx, -0x1.b9120c0132fcbp-14);
    even = fma(even, xx, 0x1.ef1bdc09c7b1p-10);
    even = fma(even, xx, -0x1.8574c4098b1f5p-6);
    even = fma(even, xx, -0x1.e88b803a51cdcp-4);
    even = fma(even, xx, -0x1.85a15c58a9f5cp-5);
    real odd = -0x1.2d7fed258045ep-27;
    odd = fma(odd, xx, 0x1.9021b49bcd5b4p-24);
    odd = fma(odd, xx, -0x1.46253ea1252adp-21);
    odd = fma(odd, xx, 0x1.d1465e6f36d6ap-19);
    odd = fma(odd, xx, -0x1.513132d239f09p-16);
    odd = fma(odd, xx, 0x1.0659e2e7ce504p-13);
    odd = fma(odd, xx, -0x1.98db4dc5d863fp-11);
    odd = fma(odd, xx, 0x1.4b884e31bba1cp-9);
    odd = fma(odd, xx, 0x1.17ca2877f6ffap-4);
    odd = fma(odd, xx, 0x1.098366a5b462dp-3);
    return fma(fma(fma(odd, x, even), x, -0x1.15c084bb9e8f3p-3), x, 0x1.40c522d7e4987p+0);
}

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, with P on [0, 0.0101]. Error: 2^-62.6.
static real stirling_tail(real x) {
    real p = -0x1.c43b5483b6146p-10;
    p = fma(p, x, 0x1.b81590e11ac93p-11);
    p = fma(p, x, -0x1.38119dc555189p-11);
    p = fma(p, x, 0x1.a01a0036b1454p-11);
    p = fma(p, x, -0x1.6c16c16bf9b8p-9);
    p = fma(p, x, 0x1.5555555555554p-4);
    return p;
}

// lgamma(1 + t) = t P(t), with P on [-0.125, 0.125]. Error: 2^-56.6.
static real lgamma_near_1(real x) {
    real xx = x * x;
    real even = -0x1.4ceb66a68d33ap-4;
    even = fma(even, xx, -0x1.741aaf733c9e3p-4);
    even = fma(even, xx, -0x1.c807d3f8bdda3p-4);
    even = fma(even, xx, -0x1.2703a0c07aeep-3);
    even = fma(even, xx, -0x1.a8b9c17b7e294p-3);
    even = fma(even, xx, -0x1.9a4d55beab0ebp-2);
    real odd = 0x1.34fe6c799af4p-4;
    odd = fma(odd, xx, 0x1.550655d01a9ep-4);
    odd = fma(odd, xx, 0x1.9a0306d193bfbp-4);
    odd = fma(odd, xx, 0x1.010b35e868029p-3);
    odd = fma(odd, xx, 0x1.5b40cb1070e73p-3);
    odd = fma(odd, xx, 0x1.151322ac7d87ep-2);
    return fma(fma(fma(odd, x, even), x, 0x1.a51a6625307d3p-1), x, -0x1.2788cfc6fb619p-1);
}

// lgamma(2 + t) = t P(t), with P on [-0.125, 0.125]. Error: 2^-56.2.
static real lgamma_near_2(real x) {
    real xx = x * x;
    real even = -0x1.784bcbafefd7ep-15;
    even = fma(even, xx, -0x1.d406a336aca9fp-13);
    even = fma(even, xx, -0x1.38ac55958d32fp-10);
    even = fma(even, xx, -0x1.e404fc2505b53p-8);
    even = fma(even, xx, -0x1.13e001a557365p-4);
    real odd = 0x1.a46bf5e2990e5p-14;
    odd = fma(odd, xx, 0x1.0b35567d83562p-11);
    odd = fma(odd, xx, 0x1.7add6f1a48541p-9);
    odd = fma(odd, xx, 0x1.51322ac7d3a3ap-6);
    return fma(fma(fma(odd, x, even), x, 0x1.4a34cc4a60fa6p-2), x, 0x1.b0ee6072093cep-2);
}

// The digits of 2/pi in base 2^64, from the integer part on.
static ulong two_over_pi_digit(int index) {
    switch (index) {
    case 1: return 0xa2f9836e4e441529;
    case 2: return 0xfc2757d1f534ddc0;
    case 3: return 0xdb6295993c439041;
    case 4: return 0xfe5163abdebbc561;
    case 5: return 0xb7246e3a424dd2e0;
    case 6: return 0x06492eea09d1921c;
    case 7: return 0xfe1deb1cb129a73e;
    case 8: return 0xe88235f52ebb4484;
    case 9: return 0xe99c7026b45f7e41;
    case 10: return 0x3991d639835339f4;
    case 11: return 0x9c845f8bbdf9283b;
    case 12: return 0x1ff897ffde05980f;
    case 13: return 0xef2f118b5a0a6d1f;
    case 14: return 0x6d367ecf27cb09b7;
    case 15: return 0x4f463f669e5fea2d;
    case 16: return 0x7527bac7ebe5f17b;
    case 17: return 0x3d0739f78a5292ea;
    case 18: return 0x6bfb5fb11f8d5d08;
    case 19: return 0x56033046fc7b6bab;
    default: return 0;
    }
}
