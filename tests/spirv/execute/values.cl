// RUN: oxcl -cl-std=CL1.2 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL1.2 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL1.2 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL1.2 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

TEST(conversions) {
    int zero = scratch[0];
    CHECK(convert_uchar_sat(zero - 5) == 0 && convert_uchar_sat(zero + 300) == 255);
    CHECK(convert_char_sat(zero + 200u) == 127 && convert_char_sat(zero - 200) == -128);
    CHECK(convert_uint_sat(zero - 1) == 0 && convert_int_sat(~0u + zero) == INT_MAX);
    CHECK(convert_ulong_sat((char)(zero - 1)) == 0 && convert_long_sat(~0u + zero) == 0xffffffffL);
    CHECK(convert_ushort_sat(zero + 70000u) == 65535 && convert_ulong(zero - 1) == ~0UL);
    CHECK(convert_int_rtp(zero + 1.2f) == 2 && convert_int_rtn(zero - 1.2f) == -2 && convert_int_rte(zero + 2.5f) == 2);
    CHECK(convert_short_sat(zero + 1e9f) == 32767 && convert_uint_sat_rte(zero - 3.0f) == 0);
    CHECK(convert_float_rtz(zero + 16777219) == 16777218.0f && convert_float_rtp(zero + 16777217u) == 16777218.0f);
}

TEST(dimensions) {
    uint beyond = 3 + scratch[0];
    CHECK(get_global_size(scratch[0]) == GLOBAL_SIZE && get_local_size(scratch[0] + 1) == 1);
    CHECK(get_global_id(beyond) == 0 && get_num_groups(beyond) == 1 && get_local_size(7) == 1);
    CHECK(get_work_dim() == 1 && get_global_offset(0) == 0);
}

TEST(no_contraction) {
    float a = 1 + 0x1p-12f + scratch[0];
    float square = a * a;
    CHECK(square - (1 + 0x1p-11f) == 0);
}

kernel void store_id(global int *out) { out[get_global_id(0)] = get_global_id(0); }

TEST(kernel_as_function) {
    store_id(scratch + 8);
    CHECK(scratch[8 + get_global_id(0)] == get_global_id(0));
}

TEST(irreducible_flow) {
    int n = get_global_id(0), steps = 0;
    if (n & 1)
        goto odd;
    while (n > 0) {
        steps += 10;
        n--;
    odd:
        steps++;
        n--;
    }
    CHECK(steps == get_global_id(0) / 2 * 11 + get_global_id(0) % 2);
}

TEST(wide_switch_and_hints) {
    int total = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma nounroll
        for (long j = scratch[0]; j < 2; j++) {
            switch ((j << 32) - i) {
            case -1: total += 1; break;
            case 1L << 32: total += 10; continue;
            case 0xffffffffL: total += 100;
            default: total += 1000;
            }
        }
    }
    CHECK(total == 6111);
}
