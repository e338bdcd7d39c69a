#include "absent.h"
#define STAGE(name, ...) void stage_##name(global float *größe) { *größe = (__VA_ARGS__); }
#if defined(WIDE) && WIDE > 1
typedef double8 lanes;
#else
typedef float8 lanes; /* 八 😀 */
#endif
typedef struct Node { struct Node *next; union { int i; float f[2]; }; enum { red, black = 'b' } colour; } Node;
constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
STAGE(one, 1, 2.0f)
static inline __attribute__((overloadable)) int min(Node n) { return n.next->i; }
kernel void k(read_only image2d_t image, global lanes *out) {
    Node n = { .f[1] = read_imagef(image, nearest, (int2)(0, 1)).x, .colour = red };
    switch (min(n)) { case black: goto end; default: out[get_global_id(0)].s0123.hi = min(n.f[0], 1.0f); }
#pragma unroll 2
    for (int i = 0; i < 4; i++) printf("%d \"%s\"\n", ^(int x) { return x + i; }(1), "é");
end: stage_one((global float *)out);
}
