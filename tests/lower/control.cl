// RUN: execute -w

// LAUNCH: switches 6
// ARG: int[] = 0 1 5 500 -7 2000 -> 11 10 100 1000 7 7
kernel void switches(global int *io) {
    int x = io[get_global_id(0)], sum = 0;
    switch (x) {
        sum = 12345;
    case 0: sum += 1;
    case 1: sum += 10; break;
    default: sum = 7; break;
    case 3 ... 6: sum = 100; break;
    case 100 ... 1000: sum = 1000;
    }
    io[get_global_id(0)] = sum;
}

// LAUNCH: into_a_loop 3
// ARG: int[] = 1 4 5 -> 1 22 23
kernel void into_a_loop(global int *io) {
    int n = io[get_global_id(0)], turns = (n + 1) / 2, sum = 0;
    switch (n % 2) {
    case 0:
        do {
            sum += 10;
        case 1:
            sum += 1;
        } while (--turns > 0);
    }
    io[get_global_id(0)] = sum;
}

// A label brings code to life that a constant condition rules out.
// LAUNCH: revived
// ARG: int[1] -> 3
kernel void revived(global int *out) {
    int turns = 0;
    if (0) {
    again:
        turns++;
    }
    if (turns < 3) goto again;
    *out = turns;
}

// LAUNCH: continues
// ARG: int[2] -> 4 2
kernel void continues(global int *out) {
    int sum = 0, turns = 0;
    for (int i = 0; i < 5; i++) {
        switch (i % 2) { case 0: continue; default: break; }
        sum += i;
    }
    do { if (++turns < 5) continue; } while (turns < 2);
    out[0] = sum, out[1] = turns;
}

int count(global int *counter, int value) { ++*counter; return value; }

// LAUNCH: short_circuits
// ARG: int[4] = 0 -> 6 0 1 5
kernel void short_circuits(global int *out) {
    out[1] = count(out, 0) && count(out, 1);
    out[2] = count(out, 0) || count(out, 2) || count(out, 3);
    out[3] = count(out, 5) ?: count(out, 6);
    count(out, 1) ? (void)count(out, 0) : (void)count(out, 0);
    (void)sizeof(count(out, 0));
}

// LAUNCH: leaves_an_expression 2
// ARG: int[] = 0 1 -> 12 1
kernel void leaves_an_expression(global int *io) {
    global int *own = io + get_global_id(0);
    *own = 2 + ({ if (*own) return; 10; });
}

kernel void inner(global int *out, int value) { *out = value; }

// LAUNCH: calls_a_kernel
// ARG: int[1] -> 8
kernel void calls_a_kernel(global int *out) { inner(out, 8); }
