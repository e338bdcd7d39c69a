// `image::Descriptor`, as words. Pitches count texels.

typedef constant int *descriptor;

enum { ORDER, DATA_TYPE, ADDRESS, WIDTH = ADDRESS + 2, HEIGHT, DEPTH, LAYERS, ROW_PITCH, SLICE_PITCH };

static global void *texels_of(descriptor image) { return (global void *)*(constant ulong *)(image + ADDRESS); }

int image_width(descriptor image) { return image[WIDTH]; }
int image_height(descriptor image) { return image[HEIGHT]; }
int image_depth(descriptor image) { return image[DEPTH]; }
size_t image_array_size(descriptor image) { return image[LAYERS]; }
int2 image_dim_2(descriptor image) { return (int2)(image[WIDTH], image[HEIGHT]); }
int4 image_dim_4(descriptor image) { return (int4)(image[WIDTH], image[HEIGHT], image[DEPTH], 0); }

// The parameters that every access starts with. `axes` is 1, 2 or 3; an array's layer is the coordinate after those.
#define IMAGE_PARAMETERS descriptor image, int order, int type, int axes, int is_array
#define IMAGE image, order, type, axes, is_array

// Unused coordinates are 0. Sums wrap for a place outside the image.
static int index_of(IMAGE_PARAMETERS, int x, int y, int z) {
    uint index = x;
    if (axes > 1) index += (uint)y * image[ROW_PITCH];
    if (either(axes > 2, is_array)) index += (uint)z * image[SLICE_PITCH];
    return index;
}

static bool is_inside(IMAGE_PARAMETERS, int x, int y, int z) {
    bool inside = (uint)x < image[WIDTH];
    if (axes > 1) inside = both(inside, (uint)y < image[HEIGHT]);
    if (axes > 2) inside = both(inside, (uint)z < image[DEPTH]);
    return inside;
}

static int layer_of(IMAGE_PARAMETERS, int4 at) { return clamp(axes == 1 ? at.y : at.z, 0, image[LAYERS] - 1); }
