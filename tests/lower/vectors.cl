// RUN: execute

// LAUNCH: swizzle_stores
// ARG: int[12] -> 4 3 2 1  4 9 2 8  4 9 7 8
kernel void swizzle_stores(global int4 *out) {
    int4 v = (int4)(1, 2, 3, 4);
    v.wzyx = v;
    out[0] = v;
    v.wy = (int2)(8, 9);
    out[1] = v;
    v.hi.yx.y = 7;
    out[2] = v;
}

// Each work-item writes only its own lanes of shared memory.
// LAUNCH: shared_lanes 2 2
// ARG: int[4] = 0 -> 1 2 1 2
kernel void shared_lanes(global int4 *out) {
    if (get_local_id(0)) out->odd = 2;
    else out->even += 1;
}

// LAUNCH: three_lanes
// ARG: int[] = 1 2 3 -1  0 0 0 -2  0 0 0 0 -> 1 2 3 -1  3 2 1 _  3 16 1 2
kernel void three_lanes(global int3 *io) {
    io[1] = io[0].zyx;
    ((global int4 *)io)[2] = (int4)(io[0].hi.x, sizeof(int3), as_int4(io[0]).lo);
}

// LAUNCH: truth
// ARG: int[] = 0 1 -1 2  0 0 0 0  0 0 0 0  0 0 0 0 -> -1 0 0 0  0 -1 0 -1  6 6 5 6  1 0 1 0
kernel void truth(global int4 *io) {
    int4 v = io[0];
    io[0] = !v;
    io[1] = v && v > 0;
    io[2] = v ? 5 : 6;
    io[3] = (int4)(any(v), all(v), v.y > 0, !v.w);
}

// Narrow lanes are not promoted, and shift counts wrap at the lane's width.
// LAUNCH: narrow
// ARG: uchar[] = 200 129 0 0 0 0 -> 144 2 100 64 201 130
kernel void narrow(global uchar2 *io) {
    uchar2 v = io[0];
    io[0] = v << (uchar2)9;
    io[1] = v >> 1;
    io[2] = ++v;
}

// LAUNCH: subscripts
// ARG: int[] = 2 0 0 0 -> 10 20 31 42
kernel void subscripts(global int4 *io) {
    int i = io->x;
    int4 v = (int4)(10, 20, 30, 40);
    v[i]++;
    v[i + 1] += i;
    *io = v;
}

// LAUNCH: literals
// ARG: float[] = 1 2 0 0 0 0 0 0 -> 2 1 1 2 5 1 2 0
kernel void literals(global float8 *io) {
    float2 p = io->s01;
    *io = (float8)((float4)(p.yx, p), 5, (float3)(p, 0));
}
