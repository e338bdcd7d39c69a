// The integer functions, compiled once for each BITS of 8, 16, 32 and 64. Sums that may wrap are unsigned.

#include "library.h"

#if BITS == 8
typedef char S;
typedef uchar U;
typedef ushort Doubled;
#elif BITS == 16
typedef short S;
typedef ushort U;
typedef uint Doubled;
#elif BITS == 32
typedef int S;
typedef uint U;
typedef ulong Doubled;
#else
typedef long S;
typedef ulong U;
#endif

#define ROUTINE(name) PASTE(name##_i, BITS)
#define ALL_ONES ((U)-1)

// The signed limit on the side of `x`.
static S limit_toward(S x) { return (x >> (BITS - 1)) ^ (ALL_ONES >> 1); }

// C would multiply two `ushort`s as `int`s, which may overflow.
static U wrapping_product(U a, U b) { return (a + 0u) * b; }

U ROUTINE(u_abs)(U x) { return x; }
U ROUTINE(s_abs_diff)(S x, S y) { return (U)max(x, y) - (U)min(x, y); }
U ROUTINE(u_abs_diff)(U x, U y) { return max(x, y) - min(x, y); }

S ROUTINE(s_clamp)(S x, S least, S most) { return min(max(x, least), most); }
U ROUTINE(u_clamp)(U x, U least, U most) { return min(max(x, least), most); }

U ROUTINE(u_add_sat)(U x, U y) { return min(x, (U)~y) + y; }
U ROUTINE(u_sub_sat)(U x, U y) { return max(x, y) - y; }

S ROUTINE(s_add_sat)(S x, S y) {
    S sum = (U)x + (U)y, limit = limit_toward(x);
    return (S)((sum ^ x) & (sum ^ y)) < 0 ? limit : sum;
}

S ROUTINE(s_sub_sat)(S x, S y) {
    S difference = (U)x - (U)y, limit = limit_toward(x);
    return (S)((difference ^ x) & (x ^ y)) < 0 ? limit : difference;
}

S ROUTINE(s_hadd)(S x, S y) { return (x & y) + ((x ^ y) >> 1); }
U ROUTINE(u_hadd)(U x, U y) { return (x & y) + ((x ^ y) >> 1); }
S ROUTINE(s_rhadd)(S x, S y) { return (x | y) - ((x ^ y) >> 1); }
U ROUTINE(u_rhadd)(U x, U y) { return (x | y) - ((x ^ y) >> 1); }

S ROUTINE(s_mad_hi)(S a, S b, S c) { return (U)mul_hi(a, b) + (U)c; }
U ROUTINE(u_mad_hi)(U a, U b, U c) { return mul_hi(a, b) + c; }

S ROUTINE(s_mad_sat)(S a, S b, S c) {
    U low = wrapping_product(a, b) + (U)c;
    S high = mul_hi(a, b) + (c >> (BITS - 1)) + (low < (U)c), limit = limit_toward(high);
    return high == (S)low >> (BITS - 1) ? (S)low : limit;
}

U ROUTINE(u_mad_sat)(U a, U b, U c) {
    U sum = add_sat(wrapping_product(a, b), c);
    return mul_hi(a, b) == 0 ? sum : ALL_ONES;
}

// OpenCL C leaves the result open for factors of more than 24 bits, and a whole product is the quickest.
U ROUTINE(u_mul24)(U x, U y) { return wrapping_product(x, y); }
U ROUTINE(u_mad24)(U x, U y, U z) { return wrapping_product(x, y) + z; }

#if BITS < 64
Doubled ROUTINE(u_upsample)(U high, U low) { return (Doubled)high << BITS | low; }
#endif

static U low_bits(uint count) {
    U some = ~((ALL_ONES + 0u) << count);
    return count >= BITS ? ALL_ONES : some;
}

U ROUTINE(bitfield_insert)(U base, U insert, uint offset, uint count) {
    return bitselect(base, (U)((insert + 0u) << offset), (U)((low_bits(count) + 0u) << offset));
}

U ROUTINE(u_bitfield_extract)(U base, uint offset, uint count) { return base >> offset & low_bits(count); }

S ROUTINE(s_bitfield_extract)(U base, uint offset, uint count) {
    S field = (S)((base + 0u) << (BITS - offset - count)) >> (BITS - count);
    return count == 0 ? 0 : field;
}

// Swaps neighbouring groups of `width` bits.
static U swap_groups(U x, int width, ulong low_groups) {
    return (x >> width & (U)low_groups) | (x & (U)low_groups) << width;
}

U ROUTINE(bit_reverse)(U x) {
    x = swap_groups(swap_groups(x, 1, 0x5555555555555555), 2, 0x3333333333333333);
    if (BITS > 8) x = swap_groups(x, 4, 0x0f0f0f0f0f0f0f0f);
    if (BITS > 16) x = swap_groups(x, 8, 0x00ff00ff00ff00ff);
    if (BITS > 32) x = swap_groups(x, 16, 0x0000ffff0000ffff);
    return rotate(x, (U)(BITS / 2));
}
