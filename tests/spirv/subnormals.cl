// RUN: oxcl -cl-denorms-are-zero -c %s -o - | from-spirv | execute
// RUN: oxcl -c %s -o - | from-spirv | check

// CHECK: fadd({{.*}}, f32 9e-44)

// A constant is flushed, with its sign, only where arithmetic takes it.
// LAUNCH: k
// ARG: uint[] = 0 0x3f800000 0 0 -> 0 0x80000000 0x00800000 64
kernel void k(global float *x) {
    x[0] += as_float(64);
    x[1] *= -0x1p-140f;
    x[2] += FLT_MIN;
    x[3] = as_float(64);
}
