// RUN: oxcl -fsyntax-only -verify -DWRONG %s
// RUN: oxcl -fsyntax-only -Wno-format -Werror -DWRONG %s -verify=quiet -DQUIET
// RUN: oxcl -c %s -o - | spirv-val -
// RUN: execute
// RUN: execute --target=spirv32
// quiet-no-diagnostics

// LAUNCH: formats
// PRINTS: -3 ff c text 50%  1.50
// PRINTS: 8 -2 5000000000
// PRINTS: 1,2,3,4 0.5,0.5
kernel void formats(void) {
    printf("%hd %x %c %s 50%% %5.2f\n", (short)-3, 255, 'c', "text", 1.5f);
    printf("%zu %td %lld\n", sizeof(long), (ptrdiff_t)-2, 5000000000L);
    printf("%v4hhd %.1v2hlf\n", (char4)(1, 2, 3, 4), (float2)0.5f);
}

#ifdef WRONG
void wrong(int n, long wide, float4 v, global char *name) {
    printf("%d", wide);     // expected-warning {{'%d' does not print a value of type 'long'}}
    printf("%f", n);        // expected-warning {{'%f' does not print}}
    printf("%s", n);        // expected-warning {{'%s' does not print}}
    printf("%v2hlf", v);    // expected-warning {{'%v2hlf' does not print a value of type 'float4'}}
    printf("%v5hlf", v);    // expected-warning {{a vector has 2, 3, 4, 8 or 16 lanes}}
    printf("%hlf", 1.0f);   // expected-warning {{length modifier does not go}}
    printf("%n", &n);       // expected-warning {{no such specifier}}
    printf("100%");         // expected-warning {{the format ends inside it}}
    printf("%d %*d", n, n); // expected-warning {{no value is left for '%*d'}}
    printf("%d", n, n);     // expected-warning {{the format prints 1 value, but the call has 2}}
    printf("");             // expected-warning {{this format is empty}}
#ifndef QUIET
    printf();               // expected-error {{too few arguments}}
    printf(name);           // expected-error {{from global to constant}} expected-note@-14 {{global comes from}}
#endif
}
#endif
