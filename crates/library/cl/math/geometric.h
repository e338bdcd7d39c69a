// OpenCL C's "Geometric Functions". Lengths are within 2 ulp, and the parts of a normalised vector within 3.5.

// Unfused, so that a vector crossed with itself gives zero.
real3 VECTOR_ROUTINE(cross, 3)(real3 p, real3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; }
real4 VECTOR_ROUTINE(cross, 4)(real4 p, real4 q) { return (real4)(cross(p.xyz, q.xyz), 0.0); }

real ROUTINE(length)(real p) { return fabs(p); }
real ROUTINE(distance)(real p, real q) { return fabs(p - q); }
real ROUTINE(normalize)(real p) { return fabs(p) > 0.0 ? copysign(1.0, p) : p; }

// Whether a sum of squares has overflowed, or lost digits to underflow.
static bool needs_scaling(real squares) {
    word least = as_word(TWO_TO(BITS - BIAS));
    return as_word(squares) - least >= as_word(INFINITE) - least;
}

static real largest_2(real2 p) { return fmax(fabs(p.x), fabs(p.y)); }
static real largest_3(real3 p) { return fmax(largest_2(p.xy), fabs(p.z)); }
static real largest_4(real4 p) { return fmax(largest_2(p.xy), largest_2(p.zw)); }

// Zero vectors are too common to leave to a RARE routine.
#define GEOMETRIC(n)                                                                                                   \
    real VECTOR_ROUTINE(length, n)(real##n p) {                                                                        \
        real squares = dot(p, p), unit = 1.0;                                                                          \
        if (needs_scaling(squares)) {                                                                                  \
            real scale = scale_for_squares(largest_##n(p));                                                            \
            p *= scale;                                                                                                \
            squares = dot(p, p);                                                                                       \
            unit = inverse_of_scale(scale);                                                                            \
        }                                                                                                              \
        return sqrt(squares) * unit;                                                                                   \
    }                                                                                                                  \
                                                                                                                       \
    real VECTOR_ROUTINE(distance, n)(real##n p, real##n q) { return length(p - q); }                                   \
                                                                                                                       \
    real##n VECTOR_ROUTINE(normalize, n)(real##n p) {                                                                  \
        real squares = dot(p, p);                                                                                      \
        if (needs_scaling(squares)) {                                                                                  \
            real largest = largest_##n(p);                                                                             \
            real##n direction = isinf(p) ? copysign((real##n)1.0, p) : 0.0 * p;                                        \
            p *= scale_for_squares(largest);                                                                           \
            p = isinf(largest) ? direction : p;                                                                        \
            squares = dot(p, p);                                                                                       \
            squares = squares == 0.0 ? 1.0 : squares;                                                                  \
        }                                                                                                              \
        return p * rsqrt(squares);                                                                                     \
    }

GEOMETRIC(2)
GEOMETRIC(3)
GEOMETRIC(4)

#if BITS == 32
float fast_length_f32(float p) { return fabs(p); }
float fast_distance_f32(float p, float q) { return fabs(p - q); }
float fast_normalize_f32(float p) { return normalize(p); }

#define FAST_GEOMETRIC(n)                                                                                              \
    float fast_length_v##n##f32(float##n p) { return sqrt(dot(p, p)); }                                                \
    float fast_distance_v##n##f32(float##n p, float##n q) { return fast_length(p - q); }                               \
    float##n fast_normalize_v##n##f32(float##n p) {                                                                    \
        float squares = dot(p, p);                                                                                     \
        return p * rsqrt(squares == 0.0 ? 1.0 : squares);                                                              \
    }

FAST_GEOMETRIC(2)
FAST_GEOMETRIC(3)
FAST_GEOMETRIC(4)
#endif
