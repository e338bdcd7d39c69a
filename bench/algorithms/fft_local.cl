// Many FFTs of 256 points: a work-group each, in four radix-4 passes through local memory.
#define POINTS 256

static float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

kernel __attribute__((reqd_work_group_size(POINTS / 4, 1, 1)))
void transform(global const float2 *from, global float2 *to, constant float2 *twiddles) {
    local float2 tile[POINTS];
    int id = get_local_id(0), base = get_group_id(0) * POINTS;
    float2 v[4];
    for (int j = 0; j < 4; j++) v[j] = from[base + id + j * POINTS / 4];
    for (int done = 1; done < POINTS; done *= 4) {
        int k = id & (done - 1);
        for (int j = 1; j < 4; j++) v[j] = times(v[j], twiddles[j * k * (POINTS / 4 / done)]);
        float2 even_sum = v[0] + v[2], even_step = v[0] - v[2], odd_sum = v[1] + v[3];
        float2 odd_step = (v[1] - v[3]).yx * (float2)(1, -1);
        int first = 4 * (id - k) + k;
        tile[first] = even_sum + odd_sum;
        tile[first + done] = even_step + odd_step;
        tile[first + 2 * done] = even_sum - odd_sum;
        tile[first + 3 * done] = even_step - odd_step;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 4; j++) v[j] = tile[id + j * POINTS / 4];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int j = 0; j < 4; j++) to[base + id + j * POINTS / 4] = v[j];
}
