// RUN: oxcl -fsyntax-only -fstrict-opencl-extensions -verify %s
// RUN: oxcl -fsyntax-only -verify=loose %s
// loose-no-diagnostics

#pragma OPENCL EXTENSION acme_tiles : begin
struct Tile { int side; };
typedef struct Tile Tile;
typedef uint4 Corners;
enum Edge { top };
constant int tiles = 4;
int area(Tile tile);
// expected-note@+1 {{candidate unavailable as it requires OpenCL extension 'acme_tiles' to be enabled}}
__attribute__((overloadable)) long grow(long by);
__attribute__((overloadable)) long shrink(long by);
int all_tiles(Tile tile) { return area(tile) * tiles; }
#pragma OPENCL EXTENSION acme_tiles : end
#pragma OPENCL EXTENSION acme_tiles : end // expected-warning {{has no 'begin' to end}}

__attribute__((overloadable)) void grow(void); // expected-note {{candidate: void grow(void)}}
__attribute__((overloadable)) int shrink(int by);

#pragma OPENCL EXTENSION acme_tiles : enable
typedef Tile Square;

long enabled(struct Tile tile, Corners corners) {
    _Static_assert(sizeof shrink(1L) == 8, "");
    return area(tile) + tiles + grow(1);
}

#pragma OPENCL EXTENSION acme_tiles : disable

void disabled(void) {
    struct Tile a; // expected-error {{use of type 'struct Tile' requires acme_tiles extension to be enabled}}
    const Tile *b; // expected-error {{use of type 'Tile' (aka 'struct Tile') requires acme_tiles}}
    Square c;      // expected-error {{requires acme_tiles}}
    enum Edge d;   // expected-error {{requires acme_tiles}}
    uint4 standard_types_stay_free;
    area(a);       // expected-error {{use of declaration 'area' requires acme_tiles extension to be enabled}}
    int e = tiles; // expected-error {{use of declaration 'tiles' requires}}
    grow(1);       // expected-error {{no matching function for call to 'grow'}}
    shrink(1L);
}
