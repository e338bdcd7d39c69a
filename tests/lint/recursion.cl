// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -Wrecursion -verify %s
// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -Werror %s

int factorial(int n) {
    return n ? n * factorial(n - 1) : 1; // expected-warning {{'factorial' calls itself, which OpenCL does not allow}}
}

int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); } // expected-warning {{'odd' calls itself through 'even'}}
int odd(int n) { return n != 0 && even(n - 1); } // expected-note {{'odd' calls 'even' here}}

int leaf(int n) { return sizeof(leaf(n)); }
int left(int n) { return leaf(n); }
int diamond(int n) { return left(n) + leaf(n) + factorial(n); }

// The block runs as a new launch, not as a call.
kernel void again(int n) {
    if (n) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ again(n - 1); });
}
