// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

int2 place(void) { return (int2)(get_global_id(0) % 16, get_global_id(0) / 16); }

TEST(fill, write_only image2d_t unorm_int8, write_only image2d_t unsigned_int8, write_only image2d_t signed_int16) {
    write_imagef(unorm_int8, place(), (float4)(place().x & 1, 0, 1, 0));
    write_imageui(unsigned_int8, place(), (uint4)(200, place().x, place().y, 300));
    write_imagei(signed_int16, place(), (int4)(-200, place().x, place().y, -40000));
}

float red(read_only image2d_t image, sampler_t sampler, float2 at) { return read_imagef(image, sampler, at).x; }

TEST(sample, read_only image2d_t unorm_int8, read_only image2d_t unsigned_int8, read_only image2d_t signed_int16) {
    const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    int2 at = place();
    CHECK(read_imagef(unorm_int8, at).x == (at.x & 1));
    CHECK(red(unorm_int8, nearest, (float2)(100, 0)) == 1);
    CHECK(fabs(red(unorm_int8, smooth, (float2)(1, 0.5f)) - 0.5f) < 0.01f);
    CHECK(all(read_imageui(unsigned_int8, nearest, at) == (uint4)(200, at.x, at.y, 255)));
    CHECK(all(read_imagei(signed_int16, at) == (int4)(-200, at.x, at.y, -32768)));
    CHECK(get_image_width(unorm_int8) == 16 && get_image_height(unorm_int8) == 8);
    CHECK(all(get_image_dim(unorm_int8) == (int2)(16, 8)));
    CHECK(get_image_channel_order(unorm_int8) == CLK_RGBA);
    CHECK(get_image_channel_data_type(signed_int16) == CLK_SIGNED_INT16);
}

TEST(volume, read_only image3d_t signed_int32) {
    CHECK(get_image_depth(signed_int32) == 4 && all(get_image_dim(signed_int32) == (int4)(16, 8, 4, 0)));
}
