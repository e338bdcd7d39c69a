#define SCALED(x) \
    ((x) * scale)

// A comment.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void multiply(global half *data, float scale) {
    data[get_global_id(0)] = SCALED(data[get_global_id(0)]);
}
