// Texels in memory. A texel is loaded as words, cut into channels, decoded, and put in RGBA order; and the reverse.

static int channel_count(int order) {
    switch (order) {
    case CLK_R: case CLK_A: case CLK_INTENSITY: case CLK_LUMINANCE: case CLK_DEPTH: return 1;
    case CLK_RG: case CLK_RA: return 2;
    default: return 4;
    }
}

static int channel_bits(int type) {
    switch (type) {
    case CLK_SNORM_INT8: case CLK_UNORM_INT8: case CLK_SIGNED_INT8: case CLK_UNSIGNED_INT8: return 8;
    case CLK_SIGNED_INT32: case CLK_UNSIGNED_INT32: case CLK_FLOAT: return 32;
    default: return 16;
    }
}

static bool is_snorm(int type) { return either(type == CLK_SNORM_INT8, type == CLK_SNORM_INT16); }
static bool is_unorm(int type) { return either(type == CLK_UNORM_INT8, type == CLK_UNORM_INT16); }
static bool is_signed(int type) { return both(type >= CLK_SIGNED_INT8, type <= CLK_SIGNED_INT32); }
static bool is_srgb(int order) { return either(order == CLK_sRGBA, order == CLK_sBGRA); }

static uint greatest_unsigned(int bits) { return UINT_MAX >> (32 - bits); }

// The integer that stands for 1.0 in a normalised channel.
static float unit_of(int type) { return (float)(int)greatest_unsigned(channel_bits(type) - is_snorm(type)); }

static int texel_bits(int order, int type) { return channel_bits(type) * channel_count(order); }

// The channels in memory order, without their signs. Those that the texel lacks mean nothing.
SPECIALIZED uint4 cut_channels(int type, uint4 words) {
    int bits = channel_bits(type);
    if (bits == 8) return (uint4)(words.x & 0xff, words.x >> 8 & 0xff, words.x >> 16 & 0xff, words.x >> 24);
    if (bits == 16) return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
    return words;
}

// Outside the image, all are 0.
SPECIALIZED uint4 load_words(descriptor image, int bits, int index, int inside) {
    global void *texels = texels_of(image);
    uint4 words = 0;
    if (inside) {
        switch (bits) {
        case 8: words.x = ((global uchar *)texels)[index]; break;
        case 16: words.x = ((global ushort *)texels)[index]; break;
        case 32: words.x = ((global uint *)texels)[index]; break;
        case 64: words.xy = vload2(index, (global uint *)texels); break;
        default: words = vload4(index, (global uint *)texels); break;
        }
    }
    return words;
}

typedef ushort __attribute__((aligned(1))) two_uchars;
typedef uint __attribute__((aligned(2))) two_ushorts;
typedef ulong __attribute__((aligned(4))) two_uints;

// A texel of at most 32 bits and the next, in one load, since a gather costs the same for each element however wide.
SPECIALIZED uint2 load_pair(descriptor image, int bits, int index) {
    if (image[WIDTH] == 1) return load_words(image, bits, index, true).xx;
    global void *texels = texels_of(image);
    if (bits == 32) return as_uint2(*(global two_uints *)((global uint *)texels + index));
    uint pair = bits == 8 ? *(global two_uchars *)((global uchar *)texels + index)
                          : *(global two_ushorts *)((global ushort *)texels + index);
    return (uint2)(pair, pair >> bits);
}

// Takes channels in RGBA order, and keeps their low bits.
SPECIALIZED void store_channels(IMAGE_PARAMETERS, int4 at, uint4 c) {
    int z = is_array ? layer_of(IMAGE, at) : at.z;
    if (!is_inside(IMAGE, at.x, at.y, z)) return;
    switch (order) {
    case CLK_A: c.x = c.w; break;
    case CLK_RA: c.y = c.w; break;
    case CLK_BGRA: c = c.zyxw; break;
    case CLK_ARGB: c = c.wxyz; break;
    case CLK_ABGR: c = c.wzyx; break;
    }
    int bits = channel_bits(type), index = index_of(IMAGE, at.x, at.y, z);
    if (bits == 8) c.x = (c.x & 0xff) | (c.y & 0xff) << 8 | (c.z & 0xff) << 16 | c.w << 24;
    if (bits == 16) c.xy = (uint2)((c.x & 0xffff) | c.y << 16, (c.z & 0xffff) | c.w << 16);
    global void *texels = texels_of(image);
    switch (texel_bits(order, type)) {
    case 8: ((global uchar *)texels)[index] = c.x; break;
    case 16: ((global ushort *)texels)[index] = c.x; break;
    case 32: ((global uint *)texels)[index] = c.x; break;
    case 64: vstore2(c.xy, index, (global uint *)texels); break;
    default: vstore4(c, index, (global uint *)texels); break;
    }
}

// `one` is the bits of a missing alpha. Zeros from outside the image come out as its border colour.
SPECIALIZED uint4 in_rgba_order(int order, uint4 c, uint one) {
    switch (order) {
    case CLK_R: case CLK_DEPTH: return (uint4)(c.x, 0, 0, one);
    case CLK_A: return (uint4)(0, 0, 0, c.x);
    case CLK_RG: return (uint4)(c.xy, 0, one);
    case CLK_RA: return (uint4)(c.x, 0, 0, c.y);
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    case CLK_BGRA: case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_ABGR: return c.wzyx;
    default: return c;
    }
}

static int4 with_signs(int type, uint4 c) {
    int unused = 32 - channel_bits(type);
    return as_int4(c << unused) >> unused;
}

// From and to [0, 255], within 2^-21 of the curve.
float linear_of_srgb(float c) {
    float curved = 255.0 * srgb_curve(sqrt(c * (1.0 / 255.0))), straight = c * (1.0 / 12.92);
    curved = c == 255.0 ? c : curved;
    return c <= 0.04045 * 255.0 ? straight : curved;
}

// Normalised channels are still to be divided by `unit_of`, which can wait until after filtering.
SPECIALIZED float4 decode_channels(int order, int type, uint4 c) {
    if (type == CLK_FLOAT) return as_float4(c);
    if (type == CLK_HALF_FLOAT) return convert_float4(as_half4(convert_ushort4(c)));
    if (is_snorm(type)) return fmax(convert_float4(with_signs(type, c)), -unit_of(type));
    float4 f = convert_float4(as_int4(c));
    if (is_srgb(order)) return (float4)(linear_of_srgb(f.x), linear_of_srgb(f.y), linear_of_srgb(f.z), f.w);
    return f;
}

SPECIALIZED float4 finish_color(int order, int type, float4 decoded) {
    if (either(is_unorm(type), is_snorm(type))) decoded *= 1.0 / unit_of(type);
    return as_float4(in_rgba_order(order, as_uint4(decoded), as_uint(1.0)));
}

SPECIALIZED void write_floats(IMAGE_PARAMETERS, int4 at, float4 color) {
    uint4 channels = as_uint4(color);
    if (type == CLK_HALF_FLOAT) {
        channels = convert_uint4(as_ushort4(convert_half4(color)));
    } else if (type != CLK_FLOAT) {
        float unit = unit_of(type), least = 0.0;
        if (is_snorm(type)) {
            least = -unit - 1.0;
            color = isnan(color) ? 0.0 : color;
        }
        channels = as_uint4(clamp(color * unit, least, unit) + ROUNDER);
    }
    store_channels(IMAGE, at, channels);
}

// The format alone gives integers their sign, since SPIR-V before 1.4 cannot say which an access means.
SPECIALIZED void write_integers(IMAGE_PARAMETERS, int4 at, uint4 color) {
    int most = greatest_unsigned(channel_bits(type) - is_signed(type));
    store_channels(IMAGE, at, is_signed(type) ? as_uint4(clamp(as_int4(color), ~most, most)) : min(color, (uint)most));
}
