// RUN: oxcl -E -P %s | check

#define SELF SELF + 1
#define PING PONG ping
#define PONG PING pong
// CHECK: recursion: SELF + 1; PING pong ping;
recursion: SELF; PING;

#define TWICE(x) ((x) * 2)
#define CALL(f, x) f(x)
#define ALIAS TWICE
// CHECK-NEXT: rescan: ((((1) * 2)) * 2); ((a) * 2); ((b) * 2); TWICE;
rescan: TWICE(TWICE(1)); CALL(TWICE, a); ALIAS(b); TWICE;

#define TEXT(x) #x
#define VALUE_TEXT(x) TEXT(x)
#define FOUR 4
// CHECK-NEXT: strings: "FOUR"; "4"; "a + b"; "\"q\\n\" '\\''"; "";
strings: TEXT(FOUR); VALUE_TEXT(FOUR); TEXT(  a   + /* gone */ b ); TEXT("q\n" '\''); TEXT();

#define JOIN(a, b) a ## b
#define VALUE_JOIN(a, b) JOIN(a, b)
// CHECK-NEXT: pastes: floatFOUR; float4; <<=; left; right; ; 1e3f; 4;
pastes: JOIN(float, FOUR); VALUE_JOIN(float, FOUR); JOIN(<<, =); JOIN(left,); JOIN(, right); JOIN(,); JOIN(1e, 3f); JOIN(FO, UR);

#define LOG(format, ...) printf(format, ## __VA_ARGS__)
#define NAMED(rest...) f(rest)
#define OPTIONAL(first, ...) g(first __VA_OPT__(,) __VA_ARGS__)
// CHECK-NEXT: variadic: printf("a"); printf("b", 1, (2, 3)); f(1, 2); g(1 ); g(1 , 2);
variadic: LOG("a"); LOG("b", 1, (2, 3)); NAMED(1, 2); OPTIONAL(1); OPTIONAL(1, 2);

// Tokens that meet after an expansion stay apart.
#define MINUS -
#define SAME(x) x
// CHECK-NEXT: apart: - -; a b; / /;
apart: -MINUS; SAME(a)SAME(b); SAME(/)/;

#pragma push_macro("FOUR")
#undef FOUR
#define FOUR 5
// CHECK-NEXT: pushed: 5;
pushed: FOUR;
#pragma pop_macro("FOUR")
// CHECK-NEXT: popped: 4; 0 1;
popped: FOUR; __COUNTER__ __COUNTER__;

#define UNROLL(n) _Pragma(TEXT(unroll n))
// CHECK-NEXT: #pragma unroll 4
// CHECK-NEXT: loop;
UNROLL(FOUR) loop;
