// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify -verify-ignore-unexpected=note %s

#define HOLDS(condition) _Static_assert(condition, #condition)

HOLDS(sizeof(true) == 1 && sizeof('a') == 4 && sizeof(1 < 2) == 4 && sizeof(1.0) == 8);
HOLDS(sizeof(0x80000000) == 4 && sizeof(2147483648) == 8);
HOLDS((char)200 == -56 && '\xff' == -1 && -7 / 2 == -3 && -7 % 2 == -1 && -1 > 0u);
// A shift uses only the low bits of its count.
HOLDS(1 << 33 == 2 && 1L << 33 == 0x200000000);
HOLDS(sizeof(float3) == 16 && _Alignof(double16) == 128 && vec_step(char3) == 4);

struct Plain { char c; int i; };
struct __attribute__((packed)) Packed { char c; int i; };
struct __attribute__((packed)) Early;
struct Early { char c; int i; };
struct Aligned { char c; int i __attribute__((aligned(16))); };
#pragma pack(push, 2)
struct Two { char c; int i; };
#pragma pack(pop)
union Either { char c[5]; int i; };
HOLDS(sizeof(struct Plain) == 8 && sizeof(struct Packed) == 5 && sizeof(struct Early) == 5);
HOLDS(sizeof(struct Aligned) == 32 && __builtin_offsetof(struct Two, i) == 2 && sizeof(union Either) == 8);

// Enumerators are ints, until one is too large for that.
enum Small { One = 1u };
enum High { Top = 0x80000000, Bottom = 1 };
enum Wide { Far = 0x80000000, Below = -1 };
HOLDS(One - 2 < 0 && Bottom - 2 > 0 && sizeof(Below) == 8 && sizeof(enum Small) == 4);

// Each scalar fills a whole vector.
constant float4 splats[] = {1, 2, 3, 4};
HOLDS(sizeof splats == 64);
HOLDS(_Generic(1.0f + 1L, float: 1, default: 0));
HOLDS(sizeof(int) == 8); // expected-error {{static assertion failed: sizeof(int) == 8}}

// No part of an address is known before the program runs.
struct Word { uint bits; };
constant int pointee = 1;
constant union { constant int *pointer; uint halves[2]; struct Word words[2]; } punned = {&pointee};
constant uint low_half = punned.halves[0]; // expected-error {{must be a constant}}
constant uint high_half = punned.halves[1]; // expected-error {{must be a constant}}
constant struct Word high_word = punned.words[1]; // expected-error {{must be a constant}}
