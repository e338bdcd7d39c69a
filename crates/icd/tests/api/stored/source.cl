typedef int score;
constant score table[] = {10, 20, 30, 50};

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void k(global score *out) {
    local score tile[4];
    size_t i = get_local_id(0);
    tile[i] = table[i] + (int)sqrt((float)(i * i));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[3 - i];
}
