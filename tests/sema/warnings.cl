// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify -verify-ignore-unexpected=note %s

#define NEXT (i + 1)
#define NOTHING(x)
#define N 0
enum Colour { Red, Green, Blue };
typedef int Count;
typedef int Count; // expected-warning {{repeating the typedef 'Count' belongs to C11}}
extern constant int limit = 1; // expected-warning {{this variable is 'extern', but has an initializer}}
void visit(struct Unseen *p); // expected-warning {{'struct Unseen' is new here, and unknown outside this function}}
__attribute__((deprecated)) void old(void);
__attribute__((warn_unused_result)) int status(void);
__attribute__((noreturn)) void stop(void);

void values(int i, global int *g) {
    i + 1; // expected-warning {{the value of this expression is unused}}
    i == 1; // expected-warning {{the result of this comparison is unused}}
    status(); // expected-warning {{the result of 'status' must be used}}
    old(); // expected-warning {{'old' is deprecated}}
    (void)i;
    NEXT;
    i && (i = 2);
    i = ({ i++; i; });
    uchar narrow = 300; // expected-warning {{converting 'int' to 'uchar' changes 300 to 44}}
    uchar all_ones = -1;
    int whole = 1.5f; // expected-warning {{converting 'float' to 'int' drops this literal's fraction}}
    i = (int)g; // expected-warning {{'int' is too small to hold 'global int *'}}
    g = (global int *)i; // expected-warning {{'int' is smaller than the pointer that it is cast to}}
}

void syntax(int a, int b, enum Colour colour) {
    if (a = b) {} // expected-warning {{this condition is an assignment}}
    if ((a = b)) {}
    a = a & b == 1; // expected-warning {{'==' is applied before '&'}}
    a = a << b + 1; // expected-warning {{'+' is applied before '<<'}}
    a = !a == b; // expected-warning {{'!' is applied before '=='}}
    a = a == 1 & b == 1;
    a = (0 < a) < b;
    if (a); // expected-warning {{this ';' is the whole body of the 'if'}}
    if (a) NOTHING(b);
    if (a) if (b) a++; else b++; // expected-warning {{this 'else' branch belongs to the inner 'if'}}
    switch (colour) { case Red: break; } // expected-warning {{this switch has no case for 'Green'}}
    switch (colour) { case Red: default: break; }
}

int dead_code(int i) {
    int list[4];
    i = i / 0; // expected-warning {{division by zero is undefined}}
    i = list[5]; // expected-warning {{index 5 is outside this array of 4 elements}}
    if (N > 0) i /= N;
    i = N ? i / N : sizeof(list[9]);
    i = N && list[9];
    switch (N) { case 1: i %= N; }
    return i;
    i /= 0;
}

int ends(int i) { if (i) return 1; } // expected-warning {{the function can end here without returning its 'int'}}
// expected-warning@+1 {{the function can end here without returning its 'int'}}
int leaves_loop(int i) { for (;;) if (i) break; }
int both_branches(int i) { if (i) return 1; else return 2; }
int endless(int i) { while (1) if (i) return 1; }
int once(int i) { do { return i; } while (0); }
int stops(int i) { if (i) return 1; stop(); }
int unreachable(int i) { if (i) return 1; __builtin_unreachable(); }
int covers(enum Colour c) { switch (c) { case Red: case Green: return 1; case Blue: return 2; } }
int defaults(int i) { switch (i) { case 1: return 1; default: return 2; } }
// expected-warning@+1 {{the function can end here without returning its 'int'}}
int no_default(int i) { switch (i) { case 1: return 1; } }
