// Samplers. No coordinate, not even a NaN, reaches outside an image: where OpenCL leaves the colour open, it is the
// border's or the edge's.

static int addressing_of(int sampler) { return sampler & (CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT); }

// Whether coordinates are held to the edge. With the other modes, each texel is tested.
static bool stops_at_edge(int sampler) {
    int mode = addressing_of(sampler);
    bool filters_freely = both(mode == CLK_ADDRESS_NONE, sampler & CLK_FILTER_LINEAR);
    return either(filters_freely, either(mode == CLK_ADDRESS_CLAMP_TO_EDGE, mode == CLK_ADDRESS_MIRRORED_REPEAT));
}

// In texels, with repetition taken out.
SPECIALIZED float unnormalize(int sampler, float s, int size) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return s;
    if (addressing_of(sampler) == CLK_ADDRESS_REPEAT) s -= floor(s);
    if (addressing_of(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) s = fabs(s - 2.0 * rint(0.5 * s));
    return s * (float)size;
}

static int wrap(int sampler, int i, int size) {
    if (addressing_of(sampler) != CLK_ADDRESS_REPEAT) return i;
    i += i < 0 ? size : 0;
    return i - (i >= size ? size : 0);
}

// Any place further out would give the same colour.
static float near_image(float u, int size) { return clamp(u, -2.0, (float)size); }

SPECIALIZED int nearest_texel(int sampler, float s, int size) {
    return wrap(sampler, (int)floor(near_image(unnormalize(sampler, s, size), size)), size);
}

static int rounded_layer(IMAGE_PARAMETERS, float4 at) {
    return (int)clamp(rint(axes == 1 ? at.y : at.z), 0.0, (float)(image[LAYERS] - 1));
}

// The integer coordinates of the texel that holds `at`.
SPECIALIZED int4 nearest_place(IMAGE_PARAMETERS, int sampler, float4 at) {
    int layer = is_array ? rounded_layer(IMAGE, at) : 0;
    int x = nearest_texel(sampler, at.x, image[WIDTH]);
    int y = axes > 1 ? nearest_texel(sampler, at.y, image[HEIGHT]) : layer;
    int z = axes > 2 ? nearest_texel(sampler, at.z, image[DEPTH]) : layer;
    return (int4)(x, y, z, 0);
}

static int held(int sampler, int i, int size) { return stops_at_edge(sampler) ? clamp(i, 0, size - 1) : i; }

// For coordinates that `held` has seen. `z` is the layer of an array.
SPECIALIZED uint4 channels_at(IMAGE_PARAMETERS, int sampler, int x, int y, int z) {
    bool inside = stops_at_edge(sampler) || is_inside(IMAGE, x, y, z);
    return cut_channels(type, load_words(image, texel_bits(order, type), index_of(IMAGE, x, y, z), inside));
}

SPECIALIZED uint4 nearest_channels(IMAGE_PARAMETERS, int sampler, int4 at) {
    int z = is_array ? layer_of(IMAGE, at) : held(sampler, at.z, image[DEPTH]);
    return channels_at(IMAGE, sampler, held(sampler, at.x, image[WIDTH]), held(sampler, at.y, image[HEIGHT]), z);
}

SPECIALIZED float4 read_floats(IMAGE_PARAMETERS, int sampler, int4 at) {
    return finish_color(order, type, decode_channels(order, type, nearest_channels(IMAGE, sampler, at)));
}

SPECIALIZED uint4 read_integers(IMAGE_PARAMETERS, int sampler, int4 at) {
    uint4 channels = nearest_channels(IMAGE, sampler, at);
    return in_rgba_order(order, is_signed(type) ? as_uint4(with_signs(type, channels)) : channels, 1);
}

// The two texels on either side of a coordinate, and the bits of the second one's weight.
SPECIALIZED int4 neighbours(int sampler, float s, int size) {
    float u = near_image(unnormalize(sampler, s, size) - 0.5, size), before = floor(u);
    int first = wrap(sampler, (int)before, size), second = wrap(sampler, (int)before + 1, size);
    return (int4)(held(sampler, first, size), held(sampler, second, size), as_int(u - before), 0);
}

static float4 blend(float4 first, float4 second, int4 pair) {
    float weight = as_float(pair.z);
    return fma(second, weight, first * (1.0 - weight));
}

SPECIALIZED float4 filter_row(IMAGE_PARAMETERS, int sampler, int4 xs, int y, int z) {
    uint4 first, second;
    if (stops_at_edge(sampler) && texel_bits(order, type) <= 32) {
        int left = max(min(xs.x, image[WIDTH] - 2), 0);
        uint2 pair = load_pair(image, texel_bits(order, type), index_of(IMAGE, left, y, z));
        first = cut_channels(type, xs.x == left ? pair.x : pair.y);
        second = cut_channels(type, xs.y == left ? pair.x : pair.y);
    } else {
        first = channels_at(IMAGE, sampler, xs.x, y, z);
        second = channels_at(IMAGE, sampler, xs.y, y, z);
    }
    return blend(decode_channels(order, type, first), decode_channels(order, type, second), xs);
}

static float4 filter_plane(IMAGE_PARAMETERS, int sampler, int4 xs, int4 ys, int z) {
    return blend(filter_row(IMAGE, sampler, xs, ys.x, z), filter_row(IMAGE, sampler, xs, ys.y, z), ys);
}

// One routine for each number of axes, so that a kernel takes in only the taps that it needs.
#define SAMPLE(n, filtered)                                                                                            \
    SPECIALIZED float4 sample_##n##d(IMAGE_PARAMETERS, int sampler, float4 at) {                                       \
        if (!(sampler & CLK_FILTER_LINEAR)) return read_floats(IMAGE, sampler, nearest_place(IMAGE, sampler, at));    \
        int4 xs = neighbours(sampler, at.x, image[WIDTH]), ys = 0, zs = 0;                                             \
        if (n > 1) ys = neighbours(sampler, at.y, image[HEIGHT]);                                                      \
        if (n > 2) zs = neighbours(sampler, at.z, image[DEPTH]);                                                       \
        int layer = is_array ? rounded_layer(IMAGE, at) : 0;                                                           \
        return finish_color(order, type, filtered);                                                                    \
    }

SAMPLE(1, filter_row(IMAGE, sampler, xs, 0, layer))
SAMPLE(2, filter_plane(IMAGE, sampler, xs, ys, layer))
SAMPLE(3, blend(filter_plane(IMAGE, sampler, xs, ys, zs.x), filter_plane(IMAGE, sampler, xs, ys, zs.y), zs))
