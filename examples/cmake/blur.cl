#include "settings.h"

kernel void blur(global const float *in, global float *out, int count) {
    int i = (int)get_global_id(0);
    float sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += in[clamp(i + offset, 0, count - 1)];
    out[i] = sum / (2 * RADIUS + 1);
}
