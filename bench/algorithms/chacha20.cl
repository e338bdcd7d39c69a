// The ChaCha20 stream cipher (RFC 8439), one 64-byte block for each work-item.
static void quarter_round(uint *x, int a, int b, int c, int d) {
    x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 16u);
    x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 12u);
    x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 8u);
    x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 7u);
}

kernel void encrypt(constant uint *state, global uint *text) {
    uint block = get_global_id(0), x[16];
    for (int i = 0; i < 16; i++) x[i] = i == 12 ? block : state[i];
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++) text[16 * block + i] ^= x[i] + (i == 12 ? block : state[i]);
}
