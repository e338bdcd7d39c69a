// RUN: oxcl -cl-std=CL2.0 -emit-ir %s -o - | ir --specialize | check
// RUN: execute -cl-std=CL2.0

typedef struct { char tag; float4 v; int n[2]; } Record;
typedef union { uint words[2]; uchar bytes[8]; ulong whole; float real; } Bits;
typedef struct __attribute__((packed)) { uchar a; uint b; } Odd;

static void bump(int *p) { ++*p; }

// Copies keep a vector whole.
// CHECK-LABEL: kernel @records
// CHECK-NOT: {{slot|copy}}
// CHECK: <4 x f32> = load
// CHECK-NOT: copy
// LAUNCH: records
// ARG: int[24] = 1 2 3 4 5 6 7 8 9 10 11 12 -> _ _ _ _ _ _ _ _ _ _ _ _ 1 2 3 4 5 6 7 8 9 11 11 12
kernel void records(global Record *io) {
    Record first = io[0], second = first;
    bump(&second.n[1]);
    io[1] = second;
}

// CHECK-LABEL: kernel @unions
// CHECK-NOT: slot
// LAUNCH: unions
// ARG: uint[4] = 0x11223344 -> 0x1122ff44 0x22 0x7f 0x7f1122ff
kernel void unions(global uint *io) {
    Bits bits = {{io[0]}};
    bits.bytes[1] = 0xff;
    bits.whole |= 0x7fUL << 32;
    io[0] = as_uint(bits.real);
    io[1] = bits.bytes[2];
    io[2] = bits.words[1];
    io[3] = ((Odd *)&bits)->b;
}

// A pointer in a struct frees its target once the struct is gone.
// CHECK-LABEL: kernel @chained
// CHECK-NOT: slot
// CHECK: store(%a0, i32 8)
kernel void chained(global int *out) {
    int values[2] = {3, 7};
    struct { int *p; } holder = {values};
    bump(holder.p + 1);
    *out = values[1];
}

// A large array with a variable index stays. `volatile` alone keeps nothing in memory.
// CHECK-LABEL: kernel @stays
// CHECK: slot %s0: [40 x i32]
// CHECK-NOT: {{slot|volatile}}
// LAUNCH: stays
// ARG: int[] = 2 -> 39
kernel void stays(global int *io) {
    int indexed[40] = {10, 20, 30};
    volatile int watched[2];
    watched[1] = 9;
    *io = indexed[*io] + watched[1];
}

// A small array becomes selects, even where the index runs on into the next field.
// CHECK-LABEL: kernel @selected
// CHECK-NOT: slot
// CHECK: = select
// LAUNCH: selected 4
// ARG: int[] = 0 1 2 3 -> 41 73 104 136
kernel void selected(global int *io) {
    struct { int first[3], last; } table = {{10, 20, 30}, 40};
    int *middle = (int *)&table + 2, at = io[get_global_id(0)];
    middle[at - 2] += 1;
    io[get_global_id(0)] = 3 * middle[at - 2] + 8 + (table.first[1] & 1) * 2 + (table.first[2] & 1) * 3 + (table.last & 1) * 5;
}
