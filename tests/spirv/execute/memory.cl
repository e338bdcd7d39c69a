// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | from-spirv
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -O0 --target=spirv32v1.6 -c %s -o - | from-spirv
#include "Inputs/check.h"

typedef struct Node {
    int value;
    constant struct Node *next;
} Node;

constant Node last = {3, 0};
constant Node middle[2] = {{9, 0}, {2, &last}};
constant Node first = {1, &middle[1]};
constant char *constant names[] = {"zero", "one", &"twenty-two"[7]};
global int counts[4] = {5, 6, 7, 8};
global int *global third = counts + 2;
generic int *global anywhere = &counts[3];

TEST(tables_of_pointers) {
    int digits = 0;
    for (constant Node *node = &first + scratch[0]; node; node = node->next)
        digits = digits * 10 + node->value;
    CHECK(digits == 123);
    CHECK(names[1 + scratch[0]][2] == 'e' && names[2 + scratch[0]][1] == 'w');
    CHECK(*third == 7 && *anywhere == 8);
}

// Too long for one OpConstantComposite.
constant struct {
    char before;
    ushort values[70000];
    int after;
} big = {1, {[0] = 2, [32768] = 3, [65536] = 4, [69999] = 5}, 6};

TEST(long_table) {
    constant ushort *values = big.values + scratch[0];
    CHECK(values[0] == 2 && values[32768] == 3 && values[65536] == 4 && values[69999] == 5 && values[7] == 0);
    CHECK(big.values[69999 + scratch[0]] == 5 && (&big)[scratch[0]].after == 6);
}

typedef struct {
    char tag;
    int items[0];
} Header;

typedef struct __attribute__((packed)) {
    char tag;
    int value;
} Packed;

TEST(layouts) {
    global int *mine = scratch + 16 + 8 * get_global_id(0);
    global Header *header = (global Header *)mine;
    header[1].tag = 1;
    header[1].items[2] = 77;
    CHECK(mine[1] == 1 && mine[4] == 77);
    global Packed *packed = (global Packed *)(mine + 5);
    packed[1].value = 0x11223344;
    CHECK(((global uchar *)packed)[6] == 0x44);
}

TEST(cleared_arrays) {
    int at = get_global_id(0);
    for (int round = 0; round < 2; round++) {
        int small[128] = {0}, large[2000] = {1};
        CHECK(small[at] == 0 && large[at + 1800] == 0 && large[scratch[0]] == 1);
        small[at] = large[at + 1800] = 1;
    }
}

TEST(generic_pointers) {
    local int shared;
    int own = 0;
    int *all[] = {scratch, &shared, &own};
    CHECK(to_global(all[0]) == scratch && to_local(all[1]) == &shared && to_private(all[2]) == &own);
    char *bytes = (char *)&own;
    *(private char *)bytes = 9;
    CHECK(own == 9 && bytes != NULL);
}
