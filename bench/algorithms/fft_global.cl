// One radix-2 pass of a long Stockham FFT, with twiddle factors computed on the spot.
kernel void pass(global const float2 *from, global float2 *to, int done) {
    int i = get_global_id(0), count = get_global_size(0), k = i & (done - 1);
    float angle = -M_PI_F * k / done, c, s = sincos(angle, &c);
    float2 a = from[i], b = from[i + count];
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    to[2 * i - k] = a + b;
    to[2 * i - k + done] = a - b;
}
