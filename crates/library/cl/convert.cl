// Conversions that processors lack. A directed one rounds to nearest, and then steps to the neighbour if that went
// the wrong way.

#include "library.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// What to add to the bits of a number that was rounded to nearest, given whether that raised or lowered its magnitude.
static int correction(int mode, bool is_negative, bool grew, bool shrank) {
    bool outward = mode == (is_negative ? DOWN : UP), inward = (mode != NEAREST_EVEN) & !outward;
    return (outward & shrank) - (inward & grew);
}

// The same for rounding to odd, after which rounding to a narrower type is as good as rounding once.
static int correction_to_odd(bool is_odd, bool grew, bool shrank) { return is_odd ? 0 : shrank - grew; }

half round_f32_to_f16(float x, int mode) {
    half nearest = (half)x;
    float a = fabs(x), back = fabs((float)nearest);
    return as_half((ushort)(as_ushort(nearest) + correction(mode, x < 0.0f, back > a, back < a)));
}

float round_f64_to_f32(double x, int mode) {
    float nearest = (float)x;
    double a = fabs(x), back = fabs((double)nearest);
    return as_float(as_uint(nearest) + correction(mode, x < 0.0, back > a, back < a));
}

float odd_f32_of_f64(double x) {
    float nearest = (float)x;
    double a = fabs(x), back = fabs((double)nearest);
    return as_float(as_uint(nearest) + correction_to_odd(as_uint(nearest) & 1, back > a, back < a));
}

// Each half of a 64-bit integer is exact as a double, and so is what their sum loses.
static double sum_of_halves(double high, uint low, private double *lost_magnitude) {
    double whole = high * 0x1p32, sum = whole + (double)low, lost = whole - sum + (double)low;
    *lost_magnitude = sum < 0.0 ? -lost : lost;
    return sum;
}

static double directed_f64(double high, uint low, int mode) {
    double lost, sum = sum_of_halves(high, low, &lost);
    return as_double(as_long(sum) + correction(mode, sum < 0.0, lost < 0.0, lost > 0.0));
}

static float directed_f32(double high, uint low, int mode) {
    double lost, sum = sum_of_halves(high, low, &lost);
    long odd = as_long(sum) + correction_to_odd(as_long(sum) & 1, lost < 0.0, lost > 0.0);
    return round_f64_to_f32(as_double(odd), mode);
}

double round_s64_to_f64(long x, int mode) { return directed_f64((int)(x >> 32), (uint)x, mode); }
double round_u64_to_f64(ulong x, int mode) { return directed_f64((uint)(x >> 32), (uint)x, mode); }
float round_s64_to_f32(long x, int mode) { return directed_f32((int)(x >> 32), (uint)x, mode); }
float round_u64_to_f32(ulong x, int mode) { return directed_f32((uint)(x >> 32), (uint)x, mode); }
