// Many spheres in a bounding-volume hierarchy, which each ray walks with a private stack.
// Node n has the children 2n and 2n + 1, and the nodes from `count` on are the spheres.
typedef struct { float4 low, high; } Box;

kernel void depth(global const Box *boxes, global const float4 *spheres, int count, global float *image) {
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    float3 direction = normalize((float3)((x + 0.5f) / side - 0.5f, (y + 0.5f) / side - 0.5f, 1));
    float3 inverse = 1 / direction;
    float best = 100;
    int stack[24], top = 0;
    stack[top++] = 1;
    while (top > 0) {
        int node = stack[--top];
        if (node >= count) {
            float4 sphere = spheres[node - count];
            float along = dot(sphere.xyz, direction);
            float3 aside = sphere.xyz - along * direction;
            float inside = sphere.w * sphere.w - dot(aside, aside);
            if (inside > 0) best = fmin(best, along - sqrt(inside));
            continue;
        }
        float3 a = boxes[node].low.xyz * inverse, b = boxes[node].high.xyz * inverse;
        float3 enter = fmin(a, b), leave = fmax(a, b);
        if (fmax(fmax(enter.x, enter.y), enter.z) <= fmin(fmin(leave.x, leave.y), fmin(leave.z, best))) {
            stack[top++] = 2 * node + 1;
            stack[top++] = 2 * node;
        }
    }
    image[y * side + x] = best;
}
