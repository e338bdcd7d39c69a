// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify -verify-ignore-unexpected=note %s

int plain = 1; // expected-error {{a variable at program scope must be in the constant address space}}
global int shared; // expected-error {{a variable at program scope must be in the constant address space}}
constant int unset; // expected-error {{a constant variable must be initialized}}
sampler_t changing = 0; // expected-error {{a sampler at program scope must be 'const' or 'constant'}}
// expected-error@+1 {{a variable of type 'constant event_t' cannot be static or at program scope}}
constant event_t event = 0;

void (*callback)(void); // expected-error {{OpenCL has no pointers to functions}}
void variadic(int count, ...); // expected-error {{OpenCL has no variadic functions}}
void main(void); // expected-error {{a function cannot be called 'main'}}
struct Bits { int low : 4; }; // expected-error {{OpenCL has no bit-fields}}
struct Placed { global int a; }; // expected-error {{a field is in its object's address space, so it cannot name one}}
struct Handles { sampler_t sampler; }; // expected-error {{a field cannot have type 'sampler_t'}}
global int result(void); // expected-error {{a function's result cannot have an address space}}
void placed(global int n); // expected-error {{a parameter is always private, so it cannot be global}}
image2d_t picture(void); // expected-error {{a function cannot return 'read_only image2d_t'}}
void pictures(image2d_t *p); // expected-error {{there are no pointers to 'read_only image2d_t'}}
void access(read_only int n); // expected-error {{only an image or a pipe takes an access qualifier}}
void both(read_only write_only image2d_t image); // expected-error {{a declaration takes one access qualifier}}
// expected-error@+1 {{a read_write image needs OpenCL C 2.0 or the __opencl_c_read_write_images feature, which OpenCL C 1.2 lacks here}}
void later(read_write image2d_t image);
void precise(half h); // expected-error {{declaring function parameter of type 'half' is not allowed}}

typedef size_t Index;
struct Flagged { bool flag; };
struct Linked { global int *next; };
kernel int answer(void); // expected-error {{a kernel must return void}}
static kernel void hidden(void) {} // expected-error {{a kernel cannot be static}}
// expected-error@+1 {{a kernel cannot take 'private int *': a pointer from the host is to global, constant or local memory}}
kernel void by_private(int *p);
// expected-error@+1 {{a kernel cannot take 'global int *global *': a pointer to a pointer needs OpenCL C 2.0}}
kernel void by_nested(global int *global *p);
// expected-error@+1 {{a kernel cannot take 'Index' (aka 'ulong'): its size may differ between the host and the device}}
kernel void by_size(Index n);
// expected-error@+1 {{a kernel cannot take 'struct Flagged': the size of bool may differ between the host and the device}}
kernel void by_flag(struct Flagged s);
// expected-error@+1 {{a kernel cannot take 'struct Linked': a pointer inside a struct needs OpenCL C 2.0}}
kernel void by_link(struct Linked s);
kernel void by_pointer(global struct Linked *s, global bool *b, local size_t *n);
// expected-error@+1 {{only a kernel takes the 'reqd_work_group_size' attribute}}
__attribute__((reqd_work_group_size(1, 1, 1))) void helper(void);
// expected-error@+1 {{an argument of 'reqd_work_group_size' must be greater than 0}}
__attribute__((reqd_work_group_size(0, 1, 1))) kernel void empty(void);
// expected-error@+1 {{'vec_type_hint' needs a vector or a scalar that vectors hold, not 'bool'}}
__attribute__((vec_type_hint(bool))) kernel void hinted(void);

void ordinary(global half *h) {
    local int a; // expected-error {{only a kernel can declare a local variable}}
    constant int b = 1; // expected-error {{only a kernel can declare a constant variable}}
    static int c; // expected-error {{in OpenCL C 1.2, a variable in a function cannot be static}}
    register int d; // expected-error {{OpenCL C 1.2 has no 'register' storage class}}
    image2d_t image; // expected-error {{only a parameter can have type 'read_only image2d_t'}}
    half value; // expected-error {{declaring variable of type 'half' is not allowed}}
    float f = *h; // expected-error {{loading a value of type 'half' is not allowed}}
    h = &h[1];
}

kernel void entry(int n) {
    local int a[4];
    constant int b = 1;
    // expected-error@+1 {{a local variable cannot have an initializer: assign to it, then call barrier()}}
    local int c = 1;
    constant int d = n; // expected-error {{this initializer must be a constant}}
    global int e; // expected-error {{a variable in a function cannot be in the global address space}}
    local event_t waiting; // expected-error {{an 'event_t' must be private}}
    if (n) {
        local int inner; // expected-error {{a local variable must be declared in the kernel's outermost scope}}
    }
}
