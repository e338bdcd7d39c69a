// A few mirrored spheres: each ray tests them all, and bounces until it misses.
typedef struct { float3 origin, direction; } Ray;
typedef struct { float distance; int sphere; } Hit;

static Hit nearest(Ray ray, constant float4 *spheres, int count) {
    Hit hit = {INFINITY, -1};
    for (int i = 0; i < count; i++) {
        float3 to_centre = spheres[i].xyz - ray.origin;
        float along = dot(to_centre, ray.direction);
        float inside = spheres[i].w * spheres[i].w - dot(to_centre, to_centre) + along * along;
        if (inside <= 0) continue;
        float distance = along - sqrt(inside);
        if (distance > 0.01f && distance < hit.distance) hit = (Hit){distance, i};
    }
    return hit;
}

kernel void render(constant float4 *spheres, int count, global float *image) {
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    Ray ray = {(float3)(0), normalize((float3)((x + 0.5f) / side - 0.5f, (y + 0.5f) / side - 0.5f, 1))};
    float light = 0, weight = 1;
    for (int bounce = 0; bounce < 3; bounce++) {
        Hit hit = nearest(ray, spheres, count);
        if (hit.sphere < 0) break;
        ray.origin += hit.distance * ray.direction;
        float3 normal = normalize(ray.origin - spheres[hit.sphere].xyz);
        light += weight * fmax(normal.y, 0.1f);
        weight *= 0.5f;
        ray.direction -= 2 * dot(ray.direction, normal) * normal;
    }
    image[y * side + x] = light;
}
