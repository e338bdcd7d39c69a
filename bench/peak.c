// This machine's peak arithmetic and read bandwidth, on all cores, with no OpenCL.
//     cc -O2 -march=native -fopenmp bench/peak.c -o peak && ./peak
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A vector is one of the widest registers: a longer one would be kept in memory.
#if defined __AVX512F__
#define REGISTER_BYTES 64
#elif defined __AVX__
#define REGISTER_BYTES 32
#else
#define REGISTER_BYTES 16
#endif
typedef float Vector __attribute__((vector_size(REGISTER_BYTES)));
enum { CHAINS = 8, STEPS = 20000000, VECTORS = (1 << 28) / sizeof(Vector), TRIES = 10 };

// Independent chains of multiply-adds, enough to hide their latency. Gives the operations done.
static double arithmetic(const Vector *data) {
    Vector x[CHAINS], factor = data[CHAINS];
    memcpy(x, data, sizeof x);
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 8
        for (int i = 0; i < CHAINS; i++)
            x[i] = x[i] * factor + factor;
    volatile Vector sum = x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
    return (void)sum, 2.0 * sizeof(Vector) / sizeof(float) * CHAINS * STEPS;
}

// Four streams, which keep more loads in flight than one. Gives the bytes read.
static double bandwidth(const Vector *data) {
    Vector total = {0};
    for (int i = 0; i < VECTORS / 4; i++)
        total += (data[i] + data[i + VECTORS / 4]) + (data[i + VECTORS / 2] + data[i + VECTORS / 4 * 3]);
    volatile Vector sum = total;
    return (void)sum, sizeof(Vector) * (double)VECTORS;
}

static double best_rate(double work(const Vector *), const Vector *data) {
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        double start = omp_get_wtime(), done = 0;
#pragma omp parallel reduction(+ : done)
        done += work(data + (size_t)VECTORS * omp_get_thread_num());
        double rate = done / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    return best * 1e-9;
}

int main(void) {
    size_t bytes = sizeof(Vector) * VECTORS * omp_get_max_threads();
    Vector *data = aligned_alloc(sizeof(Vector), bytes);
    if (!data)
        return 1;
    memset(data, 0x3e, bytes);
    printf("%.0f GFLOPS in float, %.1f GB/s\n", best_rate(arithmetic, data), best_rate(bandwidth, data));
}
