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

// The angle of the point (across, up), given the lesser of the two over the greater.
static real first_quadrant_angle(real ratio, bool is_steep) {
    real z = ratio * ratio, flat = fma(ratio * z, atan_tail(z), ratio), steep = subtract_from(WIDE(HALF_PI), flat);
    return is_steep ? steep : flat;
}

// 2 ulp.
real ROUTINE(atan)(real x) {
    real a = fabs(x), inverse = 1.0 / a;
    return copysign(first_quadrant_angle(a > 1.0 ? inverse : a, a > 1.0), x);
}

// 2.5 ulp.
real ROUTINE(atan2)(real y, real x) {
    real up = fabs(y), across = fabs(x);
    bool is_steep = up > across;
    real ratio = (is_steep ? across : up) / (is_steep ? up : across), of_equals = up == 0.0 ? 0.0 : 1.0;
    real right = first_quadrant_angle(up == across ? of_equals : ratio, is_steep);
    real left = subtract_from(WIDE(PI), right);
    return copysign(signbit(x) ? left : right, y);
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
