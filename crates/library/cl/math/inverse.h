// The inverse trigonometric functions.

// asin(a) for a <= 1/2, and beyond that acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
static real reduced_asin(real a) {
    real far_square = fma(-0.5, a, 0.5), far = sqrt(far_square);
    real z = a > 0.5 ? far_square : a * a, s = a > 0.5 ? far : a;
    return fma(s * z, asin_tail(z), s);
}

static real subtract_from(wide whole, real part) { return whole.hi - (part - whole.lo); }

// 2.4 ulp.
real ROUTINE(asin)(real x) {
    real near = reduced_asin(fabs(x)), far = fma(-2.0, near, HALF_PI) + HALF_PI_LOW;
    return copysign(fabs(x) > 0.5 ? far : near, x);
}

// 1.5 ulp.
real ROUTINE(acos)(real x) {
    real angle = reduced_asin(fabs(x)), near = subtract_from(WIDE(HALF_PI), copysign(angle, x));
    real right = 2.0 * angle, left = subtract_from(WIDE(PI), right), far = x < 0.0 ? left : right;
    return fabs(x) > 0.5 ? far : near;
}

// For a ratio in [0, 1].
static real reduced_atan(real ratio) {
    real z = ratio * ratio;
    return fma(ratio * z, atan_tail(z), ratio);
}

// 2 ulp.
real ROUTINE(atan)(real x) {
    real a = fabs(x), inverse = 1.0 / a, flat = reduced_atan(a > 1.0 ? inverse : a);
    return copysign(a > 1.0 ? subtract_from(WIDE(HALF_PI), flat) : flat, x);
}

// 2.5 ulp. It measures from the nearest axis, which lies 0, 1 or 2 quarter turns round.
real ROUTINE(atan2)(real y, real x) {
    real up = fabs(y), across = fabs(x);
    bool is_steep = up > across, is_left = signbit(x);
    real ratio = (is_steep ? across : up) / (is_steep ? up : across), of_equals = up == 0.0 ? 0.0 : 1.0;
    real angle = reduced_atan(up == across ? of_equals : ratio), quarters = is_steep ? 1.0 : is_left ? 2.0 : 0.0;
    return copysign(fma(quarters, HALF_PI, fma(quarters, HALF_PI_LOW, is_steep != is_left ? -angle : angle)), y);
}

static real in_half_turns(real angle) { return copysign(times(angle, WIDE(INVERSE_PI)), angle); }

// 3.5 ulp.
real ROUTINE(asinpi)(real x) { return in_half_turns(asin(x)); }
// 2.5 ulp.
real ROUTINE(acospi)(real x) { return in_half_turns(acos(x)); }
// 3 ulp.
real ROUTINE(atanpi)(real x) { return in_half_turns(atan(x)); }
// 3.5 ulp.
real ROUTINE(atan2pi)(real y, real x) { return in_half_turns(atan2(y, x)); }
