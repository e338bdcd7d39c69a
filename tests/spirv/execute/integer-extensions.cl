// RUN: oxcl -cl-std=CL3.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL3.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL3.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL3.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

TEST(bit_fields) {
    uint bits = 0xabcd1234 + scratch[0];
    CHECK(bitfield_extract_unsigned(bits, 24, 8) == 0xab && bitfield_extract_signed(bits, 24, 8) == -0x55);
    CHECK(bitfield_insert(bits, 7u, 4, 8) == 0xabcd1074);
    CHECK(bit_reverse(bits) == 0x2c48b3d5);
}

TEST(dot_products) {
    uchar4 u = (uchar4)(200, 2, 3, 4) + (uchar)scratch[0];
    char4 s = (char4)(-1, 2, -3, 4) + (char)scratch[0];
    CHECK(dot(u, u) == 40029 && dot(s, s) == 30 && dot(u, s) == -189 && dot(s, u) == -189);
    CHECK(dot_acc_sat(u, u, ~0u - 5) == ~0u && dot_acc_sat(s, u, 10) == -179);
    CHECK(dot_4x8packed_us_int(as_uint(u), as_uint(s)) == -189);
    CHECK(dot_acc_sat_4x8packed_ss_int(as_uint(s), as_uint(s), INT_MAX) == INT_MAX);
}
