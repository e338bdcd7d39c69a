// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -verify-ignore-unexpected=note %s

typedef int (^Step)(int);
Step outer = ^(int n) { return n; };
Step make(void); // expected-error {{a function cannot return 'Step' (aka 'int (^)(int)')}}
struct Holder { Step step; }; // expected-error {{a field cannot have type 'Step' (aka 'int (^)(int)')}}

kernel void blocks(int n) {
    local int tile;
    int list[2] = {n, n};
    Step add = ^(int m) { return m + n + list[1] + outer(tile); };
    static Step fixed = ^(int m) { return m; };
    Step unset; // expected-error {{a block variable must be initialized}}
    Step several[2]; // expected-error {{there are no arrays of 'Step' (aka 'int (^)(int)')}}
    // expected-error@+1 {{initializing 'Step' (aka 'int (^)(int)') with 'void (^)(void)': the types are incompatible}}
    Step wrong = ^{};
    // expected-error@+1 {{cannot modify this expression: its type 'const Step' (aka 'int (^const)(int)') is const}}
    add = outer;
    // expected-error@+1 {{'?:' cannot choose between values of type 'Step' (aka 'int (^)(int)')}}
    n = (n ? add : outer)(1);
    ^{ n = 1; }(); // expected-error {{cannot modify this expression: it is a captured copy}}
    ^{ tile = 1; }(); // expected-error {{cannot modify this expression: it is a captured copy}}
    ^{ add(1); }(); // expected-error {{a block cannot capture another block, such as 'add'}}
    ^{ if (n) return 1; return 1.0f; }(); // expected-error {{this returns 'float', but an earlier 'return' gave 'int'}}
    for (;;) ^{ break; }(); // expected-error {{'break' is not inside a loop or a switch}}
}
