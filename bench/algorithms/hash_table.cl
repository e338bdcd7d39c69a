// An open-addressing hash set, half full: atomic insertion, then look-ups that probe for different lengths.
static uint scramble(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

kernel void clear(global uint *table) { table[get_global_id(0)] = 0; }

kernel void insert(global uint *table, uint mask, global const uint *keys) {
    uint key = keys[get_global_id(0)];
    for (uint at = scramble(key);; at++) {
        uint old = atomic_cmpxchg(table + (at & mask), 0u, key);
        if (old == 0 || old == key) return;
    }
}

kernel void contains(global const uint *table, uint mask, global const uint *keys, global uchar *found) {
    size_t i = get_global_id(0);
    uint at = scramble(keys[i]);
    while (table[at & mask] != 0 && table[at & mask] != keys[i]) at++;
    found[i] = table[at & mask] != 0;
}
