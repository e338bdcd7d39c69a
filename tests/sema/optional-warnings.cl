// RUN: oxcl -cl-std=CL1.2 -Wall -Wextra -Wconversion -Wshadow -fsyntax-only -verify -verify-ignore-unexpected=note %s

static void forgotten(void) {} // expected-warning {{unused function 'forgotten'}}
static void __attribute__((unused)) spare(void) {}

int unused(int used, int extra) { // expected-warning {{unused parameter 'extra'}}
    int never; // expected-warning {{unused variable 'never'}}
    int __attribute__((unused)) excused;
    int only_set; // expected-warning {{the variable 'only_set' is set, but never used}}
    only_set = used;
    int sum;
    sum += used; // expected-warning {{the variable 'sum' is read here, but never given a value}}
again: // expected-warning {{unused label 'again'}}
    used = used; // expected-warning {{'used' is assigned to itself}}
    {
        int used = sum; // expected-warning {{'used' hides another variable}}
        return used;
    }
}

void quiet(void) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-variable"
    int silenced;
#pragma clang diagnostic pop
    int heard; // expected-warning {{unused variable 'heard'}}
}

void numbers(global int *i, global uint *u, global uchar *c, long l, float f, double d) {
    *i = l; // expected-warning {{converting 'long' to 'int' loses bits}}
    *c = *i; // expected-warning {{converting 'int' to 'uchar' loses bits}}
    *c = *i & 0xff;
    *c = *u >> 24;
    *c = c[0] + c[1];
    *u = *i; // expected-warning {{converting 'int' to 'uint' can change the sign}}
    *i = f; // expected-warning {{converting 'float' to 'int' drops the fraction}}
    f = d; // expected-warning {{converting 'double' to 'float' loses precision}}
    f = 0.5;
    *i = *i < *u; // expected-warning {{comparing integers of different signs, 'int' and 'uint'}}
    *i = *c < *u;
    *i = *u < 1;
    *i = i[0] & i[1] | i[2]; // expected-warning {{'&' is applied before '|'}}
    *i = i[0] && i[1] || i[2]; // expected-warning {{'&&' is applied before '||'}}
}
