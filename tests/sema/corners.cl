// Corners of the language that only running can check.
// RUN: execute -cl-std=CL2.0
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 -c %s -o - | spirv-val -

// LAUNCH: captures
// ARG: int[] = 5 0 0 -> 5 16 6
kernel void captures(global int *data) {
    int list[2] = {data[0], data[0] + 1};
    local int shared;
    shared = 5;
    int (^sum)(void) = ^{ return list[0] + list[1] + shared; };
    static int (^const next)(int) = ^(int n) { return n + 1; };
    list[0] = shared = 100;
    data[1] = sum();
    data[2] = next(data[0]);
}

#define SWAP(a, b) ({ typeof(a) old = a; a = b; b = old; })

// LAUNCH: gnu
// ARG: int[] = 1 2 0 0 -> 2 1 7 9
kernel void gnu(global int *data) {
    int a = data[0], b = data[1];
    SWAP(a, b);
    struct { int x, y; } point = {.y = 7};
    // The plain spelling is not reserved.
    int typeof = 9;
    data[0] = a, data[1] = b, data[2] = point.x ?: point.y, data[3] = typeof;
}

kernel void chooses(read_only image2d_t a, read_only image2d_t b, sampler_t s, sampler_t t, global float4 *out, int n) {
    *out = read_imagef(n ? a : b, n > 1 ? s : t, (int2)n);
}
